//===- SinkGuard.h - The condition under which any use is reached ---------===//

#ifndef WAVECC_PLUGIN_PASSES_CONTROL_SINKGUARD_H
#define WAVECC_PLUGIN_PASSES_CONTROL_SINKGUARD_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm {
class DominatorTree;
} // namespace llvm

namespace wavecc {

/// Looks ahead from the end of Fork through the branches that follow it.
class SinkGuard {
public:
  /// A use: in a block, or by a phi of Block on the edge from From.
  struct Site {
    llvm::BasicBlock *Block;
    llvm::BasicBlock *From = nullptr;
  };

  /// Where instructions are about to go.
  using Moves = llvm::DenseMap<const llvm::Instruction *, llvm::BasicBlock *>;

  /// Fork dominates every site.
  SinkGuard(llvm::BasicBlock &Fork, llvm::ArrayRef<Site> Sites,
            const llvm::DominatorTree &Dominators, const Moves &Planned);

  /// Whether some path that can be foreseen at the fork reaches no site.
  bool canSkip();
  /// Whether the guard is true on every path to this other use.
  bool covers(Site Other) const;
  /// Computes the guard before the fork's branch.
  llvm::Instruction *build();

private:
  llvm::Value *needOnEdge(llvm::BasicBlock &From, llvm::BasicBlock &To,
                          unsigned Depth);
  llvm::Value *needAtEnd(llvm::BasicBlock &Block, unsigned Depth);
  llvm::Value *atFork(llvm::Value *V, unsigned Depth);

  llvm::BasicBlock &Fork;
  const llvm::DominatorTree &Dominators;
  const Moves &Planned;
  llvm::SmallVector<Site> Sites;
  llvm::SmallPtrSet<llvm::BasicBlock *, 16> LeadToSite;
  /// The conditions on the way from the fork, and whether each held.
  llvm::SmallVector<std::pair<llvm::Value *, bool>> Path;
  bool TooFar = false;
  /// Null during the dry run of canSkip.
  llvm::IRBuilderBase *Builder = nullptr;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_PASSES_CONTROL_SINKGUARD_H
