//===- PendingWork.h - Work that the host has not seen end ----------------===//
//
// The simulator ends most commands before their call returns. On a GPU they
// would still be under way, and a program that asks expects to hear so. So a
// command counts as pending until it is settled: the host waits for it, polls
// it a few times, leaves the devices alone for a while, or could have learnt of
// its end from a later command. Only the answers to polls depend on this.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_DEVICE_PENDINGWORK_H
#define WAVECC_RUNTIME_DEVICE_PENDINGWORK_H

#include "runtime/device/Scheduler.h"

#include "llvm/ADT/SmallVector.h"

namespace wavecc::device {

/// All members may be called from any thread.
class PendingWork {
public:
  /// How far one queue's commands are settled.
  struct Progress;
  /// So many commands of each of some queues.
  using Frontier =
      llvm::SmallVector<std::pair<std::shared_ptr<Progress>, uint64_t>, 2>;
  struct Timeline;
  using TimelineRef = std::shared_ptr<Timeline>;

  explicit PendingWork(bool MustBeRepeatable);

  static TimelineRef addQueue(const Device &Owner, QueueKind Kind);

  /// All that a command would follow if \p Queue got it now.
  Frontier ahead(const Timeline &Queue);
  Frontier workOf(const Device &Owner);

  void addCommand(const TimelineRef &Queue);
  /// For what takes no time itself. Returns all that it follows.
  Frontier addMarker(const TimelineRef &Queue, const Frontier &Awaited = {});
  /// The call that submitted a command is about to return.
  void noteSubmitted();

  void settle(const Frontier &Ended);
  bool isSettled(const Frontier &Asked);
  /// The same, but it counts towards settling.
  bool poll(const Frontier &Asked);

private:
  using Clock = std::chrono::steady_clock;

  // These are called with the lock held.
  Frontier findAhead(const Timeline &Queue) const;
  void advance(const TimelineRef &Queue, const Frontier &Awaited);
  void settleIfLeftAlone();

  const Clock::duration Patience;
  std::mutex Lock;
  /// The queues that may have pending work, the longest busy first.
  std::vector<TimelineRef> Busy;
  Clock::time_point LastSubmitted;
};

} // namespace wavecc::device

#endif // WAVECC_RUNTIME_DEVICE_PENDINGWORK_H
