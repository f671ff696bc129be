//===- RegisterPressure.h - An estimate of the vector registers in use ----===//

#ifndef WAVECC_PLUGIN_ANALYSIS_REGISTERPRESSURE_H
#define WAVECC_PLUGIN_ANALYSIS_REGISTERPRESSURE_H

#include "llvm/Analysis/UniformityAnalysis.h"

namespace wavecc {

/// The 32-bit registers that a value of this type fills. Conditions live in
/// scalar masks, and count for nothing.
unsigned registersFor(llvm::Type *T, const llvm::DataLayout &DL);

/// The most vector registers that are live at once in each block.
class RegisterPressure {
public:
  RegisterPressure(llvm::Function &F, const llvm::UniformityInfo &Uniformity);

  unsigned peakIn(const llvm::BasicBlock &Block) const {
    return BlockPeaks.lookup(&Block);
  }
  unsigned peak() const { return FunctionPeak; }

private:
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> BlockPeaks;
  unsigned FunctionPeak = 0;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_REGISTERPRESSURE_H
