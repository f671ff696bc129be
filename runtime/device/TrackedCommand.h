//===- TrackedCommand.h - A command, as the check of streams sees it ------===//

#ifndef WAVECC_RUNTIME_DEVICE_TRACKEDCOMMAND_H
#define WAVECC_RUNTIME_DEVICE_TRACKEDCOMMAND_H

#include "runtime/device/HostStack.h"
#include "runtime/device/Scheduler.h"
#include "runtime/loader/Module.h"
#include "runtime/machine/TouchedMemory.h"

namespace wavecc::device {

enum class CommandKind : uint8_t {
  /// Only orders others.
  Marker,
  Launch,
  Copy,
  Fill,
  Release,
  WriteValue,
  WaitForValue,
  Callback,
};

/// For each chain of commands, how many of them are known to have ended.
class VectorClock {
public:
  uint64_t operator[](size_t Chain) const {
    return Chain < Counts.size() ? Counts[Chain] : 0;
  }
  size_t chains() const { return Counts.size(); }
  void raise(size_t Chain, uint64_t Count) {
    Counts.resize(std::max(Counts.size(), Chain + 1));
    Counts[Chain] = std::max(Counts[Chain], Count);
  }
  void join(const VectorClock &Other) {
    for (size_t Chain = 0; Chain < Other.chains(); ++Chain)
      raise(Chain, Other[Chain]);
  }
  bool includes(const VectorClock &Other) const {
    for (size_t Chain = 0; Chain < Other.chains(); ++Chain)
      if (Other[Chain] > (*this)[Chain])
        return false;
    return true;
  }

private:
  llvm::SmallVector<uint64_t, 4> Counts;
};

struct TrackedCommand;
using CommandRef = std::shared_ptr<TrackedCommand>;
using CommandList = llvm::SmallVector<CommandRef, 2>;

/// A queue, or a branch of one.
struct TrackedQueue {
  Device *Owner;
  QueueKind Kind;
  /// For reports.
  std::string Name;
  /// Of a branch, the real queue.
  std::shared_ptr<TrackedQueue> Trunk;
  /// Null until it has had a command.
  CommandRef Last;
  /// The commands of its branches since then.
  CommandList InBranches;
};

struct TrackedCommand {
  bool isBefore(const VectorClock &Later) const {
    return Later[Chain] >= Position;
  }

  CommandKind Kind = CommandKind::Marker;
  Device *Owner = nullptr;
  std::string QueueName;
  HostStack SubmittedAt;
  /// Keeps what a report on a launch needs.
  loader::KernelRef Kernel;
  /// The same for the grids of a group, which order their accesses themselves.
  std::shared_ptr<void> GridBarrier;
  /// The command fills this in as it runs, and the check takes it.
  sim::TouchedMemory Touched;

  /// Those that it directly follows, until it starts.
  CommandList After;
  /// All that happens before it, and once it has started itself.
  VectorClock Clock;
  size_t Chain = 0;
  /// In its chain, from 1.
  uint64_t Position = 0;
};

} // namespace wavecc::device

#endif // WAVECC_RUNTIME_DEVICE_TRACKEDCOMMAND_H
