//===- Neighbours.h - How values differ between neighbouring threads ------===//

#ifndef WAVECC_PLUGIN_LAUNCH_COARSENING_NEIGHBOURS_H
#define WAVECC_PLUGIN_LAUNCH_COARSENING_NEIGHBOURS_H

#include "plugin/launch/bounds/Bounds.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace llvm {
class GetElementPtrInst;
class ICmpInst;
class PostDominatorTree;
} // namespace llvm

namespace wavecc {

/// A value across a group: Factor threads in a row, from a multiple of Factor.
struct Variation {
  enum Form : uint8_t {
    /// One computation serves the group.
    Shared,
    /// Thread k has thread 0's value plus k * Stride, wrapped to its type.
    Linear,
    Unrelated,
  };

  Form Kind = Unrelated;
  int64_t Stride = 0;
  bool operator==(const Variation &) const = default;
};

/// The blocks after a branch on which a group may disagree, up to where its
/// ways meet again. Each thread runs them by itself.
struct PrivateRegion {
  /// Only its terminator belongs to the region.
  llvm::BasicBlock *Head;
  llvm::BasicBlock *Join;
  llvm::SmallSetVector<llvm::BasicBlock *, 8> Blocks;
};

/// What a group of threads can do as one, and under which conditions.
class Neighbours {
public:
  /// Groups lie along that axis of the block. Without one, a group has the
  /// threads with one threadIdx, from neighbouring blocks along x.
  Neighbours(llvm::Function &Kernel, std::optional<unsigned> Axis,
             unsigned Factor, llvm::FunctionAnalysisManager &FAM);

  /// False if some branch has no region of one entry and one exit.
  [[nodiscard]] bool analyse();

  Variation of(const llvm::Value *V) const;
  bool isPrivate(const llvm::BasicBlock *Block) const;
  /// Whether the group's loads or stores lie side by side.
  bool isConsecutive(llvm::Instruction &Access) const;
  /// Adds to \p Result what the analysis took for granted of the launch.
  void writeGuardTo(Guard &Result) const;

  /// Whether V is the id that tells a group's threads apart.
  bool isIdInGroup(const llvm::Value *V) const;

  const std::optional<unsigned> Axis;
  const unsigned Factor;
  std::vector<PrivateRegion> Regions;
  /// Comparisons of ids, such as `i < n`. Branches treat them as shared, so a
  /// wave must first test that each of its groups agrees on them. The flag says
  /// that the group does if its first and last threads do.
  llvm::MapVector<llvm::ICmpInst *, bool> Agreements;

private:
  /// What a conclusion needs of the launch.
  struct Needs {
    /// Whether it may need anything at all.
    bool MayAsk = true;
    AssumptionSet Assumed{};
    std::vector<Formula> Multiples{};
    /// The phis for which a claim is taken for granted while it is proved.
    llvm::SmallPtrSet<const llvm::Value *, 4> MultiplePhis{}, AlignedPhis{};
  };

  llvm::BasicBlock *visitAll();
  Variation derive(llvm::Instruction &I);
  Variation deriveArithmetic(llvm::Instruction &I);
  Variation deriveAddress(llvm::GetElementPtrInst &Address);
  Variation derivePhi(llvm::PHINode &Phi) const;
  bool isRoundedAway(llvm::Instruction &I);
  bool isDecidedForGroup(llvm::ICmpInst &Test, Needs &Needed);
  bool agreesOn(llvm::Value *Condition,
                llvm::SmallVectorImpl<llvm::ICmpInst *> &Tests);
  bool addRegion(llvm::BasicBlock *Head);

  bool isMultiple(llvm::Value *V, Needs &Needed, unsigned Depth = 0);
  bool isAligned(llvm::Value *V, Needs &Needed, unsigned Depth = 0);
  bool isNonNegative(llvm::Value *V, llvm::Instruction &At, Needs &Needed);
  bool staysInRange(llvm::Value *V, bool Signed, llvm::Instruction &At,
                    Needs &Needed, unsigned Depth = 0);
  bool grant(const Needs &Needed);

  llvm::Function &Kernel;
  const llvm::DataLayout &DL;
  const llvm::DominatorTree &Dominators;
  const llvm::PostDominatorTree &PostDominators;
  Bounds Ranges;
  llvm::DenseMap<const llvm::Value *, Variation> Known;
  /// Phis whose back edge has refuted what their first value suggested.
  llvm::SmallPtrSet<const llvm::PHINode *, 8> Refuted;
  Needs Granted;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_COARSENING_NEIGHBOURS_H
