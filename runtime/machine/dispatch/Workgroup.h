//===- Workgroup.h - One block's waves, LDS and scratch -------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_DISPATCH_WORKGROUP_H
#define WAVECC_RUNTIME_MACHINE_DISPATCH_WORKGROUP_H

#include "runtime/machine/checks/WaitCheck.h"
#include "runtime/machine/dispatch/Kernel.h"
#include "llvm/Support/Memory.h"

namespace wavecc::sim {

struct ScheduledWave {
  enum StatusType : uint8_t { Ready, AtBarrier, AtGridBarrier, Done };

  Wave *State = nullptr;
  const LinkedBlock *Next = nullptr;
  WaitState Pending = nullptr;
  StatusType Status = Ready;
  /// Its place in the block.
  unsigned Number = 0;
  uint64_t GridBarrierTicket = 0;
};

/// Is used for one block after another, and keeps its memory in between.
class Workgroup {
public:
  /// Fails if there is no memory for it.
  llvm::Error start(const Kernel &K, uint64_t BlockNumber, MemoryPort &Port,
                    bool Reverse);

  /// Opens the barrier if every wave that has not ended waits at it.
  bool openBarrier();

  /// Of all that decides what the waves do next, except global memory.
  uint64_t hashState(const Kernel &K) const;

  Site siteOf(const Kernel &K, const ScheduledWave &W, unsigned Lane) const;

  Index3 Index = {};
  llvm::SmallVector<ScheduledWave, 4> Waves;
  unsigned RunningWaves = 0;

private:
  Index3 Size = {};
  std::vector<uint32_t> ThreadIds;
  llvm::sys::OwningMemoryBlock Registers, Lds, Scratch;
};

} // namespace wavecc::sim

#endif
