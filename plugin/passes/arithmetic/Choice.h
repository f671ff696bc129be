//===- Choice.h - What a few branches and selects choose in each case -----===//

#ifndef WAVECC_PLUGIN_PASSES_ARITHMETIC_CHOICE_H
#define WAVECC_PLUGIN_PASSES_ARITHMETIC_CHOICE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/ValueHandle.h"

#include <optional>

namespace llvm {
class BasicBlock;
class DominatorTree;
class Instruction;
class PHINode;
} // namespace llvm

namespace wavecc {

/// A phi at the end of a few blocks without a loop. LLVM arranges the tests of
/// one function in many ways, so a pass asks what is chosen in each case rather
/// than matching a shape.
class Choice {
public:
  /// Answers a comparison for one case, or nothing if the case leaves it open.
  using Case = llvm::function_ref<std::optional<bool>(llvm::Value *Test)>;

  static std::optional<Choice> at(llvm::PHINode &Phi,
                                  const llvm::DominatorTree &Dominators);

  llvm::PHINode &phi() const;
  /// The first branch. A case may speak only of values that dominate it.
  llvm::Instruction &start() const;

  /// The phi's value in that case, behind every select that the case decides
  /// and every bitcast. Null if it leaves a branch open.
  llvm::Value *resultIn(Case Answer) const;

  /// Puts Result in place of each phi, and removes the branches that served
  /// nothing else.
  static void
  replaceAll(llvm::ArrayRef<Choice> Choices,
             llvm::function_ref<llvm::Value *(unsigned Index)> Result);

private:
  Choice(llvm::PHINode &Phi, llvm::BasicBlock &Head);

  llvm::WeakVH Phi, Head, Join;
};

llvm::Value *withoutBitCasts(llvm::Value *V);

} // namespace wavecc

#endif // WAVECC_PLUGIN_PASSES_ARITHMETIC_CHOICE_H
