//===- BankCost.h - What the accesses to an array cost in LDS's banks -----===//

#ifndef WAVECC_PLUGIN_PASSES_MEMORY_BANKCOST_H
#define WAVECC_PLUGIN_PASSES_MEMORY_BANKCOST_H

#include "plugin/passes/memory/ArrayLayout.h"

namespace wavecc {

/// A guess from the first wave of the first block, in the first trip of each
/// loop. Accesses whose lanes it cannot tell are left out.
class BankCost {
public:
  BankCost(const SharedArray &Array, llvm::Function &Kernel,
           llvm::FunctionAnalysisManager &FAM);

  /// For a wave, in cycles of the banks. One is worth about a vector
  /// instruction, since the SIMDs share the banks.
  struct Cycles {
    double Total = 0;
    /// The part that lanes spend waiting for each other.
    double Conflicts = 0;
  };
  Cycles in(const ArrayLayout &Layout) const;

  /// The bytes of one word in each bank.
  int64_t span() const;

private:
  /// Loads, or stores, that differ by constants. The back end may merge them.
  struct Neighbours {
    /// For each lane, the offset without its constant; nothing if it is off.
    llvm::SmallVector<std::optional<int64_t>, 0> Lanes;
    /// The constant and the width of each instruction, in ascending order.
    llvm::SmallVector<std::pair<int64_t, int64_t>> Pieces;
    double Times = 0;
  };
  /// For each lane, as above.
  using Addresses = llvm::SmallVector<std::optional<int64_t>, 64>;

  Addresses addressesOf(const Neighbours &Group, int64_t Constant,
                        const ArrayLayout &Layout) const;
  bool canMerge(const Neighbours &Group, size_t First, int64_t Width,
                const ArrayLayout &Layout) const;
  Cycles cyclesOf(const Addresses &Lanes, int64_t Width) const;

  int64_t Bytes;
  unsigned Banks;
  std::vector<Neighbours> Groups;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_PASSES_MEMORY_BANKCOST_H
