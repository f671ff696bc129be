//===- Uniformity.h - Where LLVM's notion of uniform is too weak ----------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_UNIFORMITY_H
#define WAVECC_PLUGIN_ANALYSIS_UNIFORMITY_H

#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace wavecc {

/// LLVM calls a value uniform although some lanes skipped its definition, if it
/// is undefined for them. One of those may be the first, which scalar code
/// reads.
inline bool hasPartlyDefinedValues(llvm::Function &F,
                                   const llvm::UniformityInfo &Uniformity) {
  return any_of(instructions(F), [&](llvm::Instruction &I) {
    return llvm::isa<llvm::PHINode>(I) && Uniformity.isUniform(&I) &&
           any_of(I.operand_values(), llvm::IsaPred<llvm::UndefValue>);
  });
}

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_UNIFORMITY_H
