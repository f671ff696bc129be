//===- WaitCheck.h - No register is used before its s_waitcnt -------------===//
//
// Loads complete at once here, so a missing wait would go unnoticed. This check
// keeps the loads that real hardware could still have in flight. What a block
// does to that set depends only on the set, so it is worked out once and then
// looked up.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_CHECKS_WAITCHECK_H
#define WAVECC_RUNTIME_MACHINE_CHECKS_WAITCHECK_H

#include "runtime/machine/Target.h"
#include "runtime/machine/semantics/Block.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace wavecc::sim {

/// Which counter covers a load, and so what it takes to be sure of it.
enum class LoadQueue : uint8_t {
  /// vmcnt, in order.
  VectorMemory,
  /// lgkmcnt, in order.
  Lds,
  /// lgkmcnt, in any order.
  ScalarMemory,
};

struct PendingLoad {
  const Instruction *Load;
  LoadQueue Queue;
  /// How many later operations have joined its queue.
  uint8_t Age = 0;
  /// The wave has stalled since, so this load has had time too.
  bool Overlapped = false;
};

struct PendingLoads : llvm::RefCountedBase<PendingLoads> {
  std::vector<PendingLoad> Loads;
  /// Stands for the contents. Never zero.
  uint64_t Hash = 0;
};

/// Null if nothing is pending.
using WaitState = llvm::IntrusiveRefCntPtr<const PendingLoads>;

struct WaitOutcome {
  WaitState After;
  /// Waits that retired a vector load.
  uint32_t RoundTrips = 0;
  /// Waits for a load that no earlier stall has overlapped.
  uint32_t VectorStalls = 0;
  uint32_t ShortStalls = 0;
  /// The first instruction that uses the result of a load too soon.
  const Instruction *User = nullptr;
  const Instruction *Load = nullptr;
};

/// One for each thread. Its memory is bounded.
class WaitCheck {
public:
  /// \p BlockId is not zero, and no other block has ever had it.
  const WaitOutcome &run(const Target &Gpu, const Block &B, uint64_t BlockId,
                         const WaitState &Before) {
    uint64_t Hash = Before ? Before->Hash : 0;
    Entry &E = Cache[(BlockId + Hash) % CacheSize];
    if (E.BlockId != BlockId || E.Hash != Hash)
      E = {BlockId, Hash, simulate(Gpu, B, Before)};
    return E.Outcome;
  }

private:
  static constexpr size_t CacheSize = 4096;

  struct Entry {
    uint64_t BlockId = 0;
    uint64_t Hash = 0;
    WaitOutcome Outcome;
  };

  static WaitOutcome simulate(const Target &Gpu, const Block &B,
                              const WaitState &Before);

  std::array<Entry, CacheSize> Cache;
};

} // namespace wavecc::sim

#endif
