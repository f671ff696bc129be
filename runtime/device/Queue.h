//===- Queue.h - Commands that a device runs in order, and events ---------===//

#ifndef WAVECC_RUNTIME_DEVICE_QUEUE_H
#define WAVECC_RUNTIME_DEVICE_QUEUE_H

#include "runtime/device/Launch.h"
#include "runtime/device/PendingWork.h"
#include "runtime/device/Scheduler.h"
#include "runtime/device/Transfer.h"

namespace wavecc::device {

enum class CommandKind : uint8_t;
class StreamCheck;
struct TrackedCommand;
struct TrackedQueue;

/// A place in a queue. One that was never recorded counts as reached.
class Event {
public:
  using Clock = std::chrono::steady_clock;

  bool isRecorded() const { return Owner; }
  /// If so, the host is taken to know.
  bool isReached() const;
  /// The same, but for the program's query: see PendingWork.h.
  bool poll() const;
  /// Whether the host has seen, by a wait or a poll, that it is reached.
  bool isSettled() const;
  /// Returns the fault of the event's device, if it has one.
  llvm::Error wait() const;
  /// When the event was reached, which it must be.
  Clock::time_point time() const;

private:
  friend class Queue;

  void noteReached() const;

  Device *Owner = nullptr;
  /// Null unless streams are checked.
  std::shared_ptr<TrackedCommand> Tracked;
  SyncPoint Place;
  PendingWork::Frontier Follows;
  std::shared_ptr<Clock::time_point> Time;
};

/// Copies are the same queue, and its commands outlive the last of them. All
/// members may be called from any thread.
class Queue {
public:
  /// For Device.
  Queue(Device &Owner, QueueKind Kind);

  Device &device() const { return *Owner; }

  void launch(Launch Work) const;
  void copy(const Copy &Work) const;
  void fill(const Fill &Work) const;
  void writeValue(const WordValue &Work) const;
  void waitForValue(const WordCondition &Work) const;
  /// For a function of the program's, which may wait for anything.
  void callBack(std::function<void()> Function) const;
  /// For a function of the API's own, which must not wait.
  void call(std::function<void()> Function) const;
  /// The same, for one that frees the buffer at \p Base.
  void release(const void *Base, std::function<void()> Function) const;

  Event recordEvent() const;
  /// Holds later commands back. \p Awaited may be another device's.
  void waitForEvent(const Event &Awaited) const;

  // A graph's nodes run one at a time, but the program may rely only on its
  // edges. These tell the check of streams so.
  bool isChecked() const { return Tracked != nullptr; }
  /// The same queue, but its commands count as ordered only among themselves
  /// and after what it follows. It must be checked.
  Queue branch(const std::string &Name) const;
  /// Later commands count as ordered after those that \p Branches have now.
  void follow(llvm::ArrayRef<Queue> Branches) const;
  /// Has the host count as having waited for the queue, without a wait.
  void assumeFinished() const;

  /// Whether a command submitted now would start at once. If so, the host is
  /// taken to know.
  bool isIdle() const;
  /// The same, but for the program's query: see PendingWork.h.
  bool poll() const;
  /// Waits for all that such a command would wait for. Returns the device's
  /// fault, if it has one.
  llvm::Error finish() const;

private:
  using TrackedRef = std::shared_ptr<TrackedCommand>;

  /// Null unless streams are checked.
  TrackedRef track(CommandKind Kind) const;
  template <typename Function>
  void submit(const TrackedRef &Command, Function Run,
              std::optional<std::chrono::milliseconds> Timeout = {}) const;
  SyncPoint submitTask(const TrackedRef &Command, Task Work) const;
  std::function<void()> signalToHost() const;
  std::function<void()> signalThrough(const void *Written) const;
  Scheduler &scheduler() const;
  PendingWork &pending() const;
  StreamCheck &check() const;

  Device *Owner;
  TaskQueueRef Tasks;
  PendingWork::TimelineRef Timeline;
  std::shared_ptr<TrackedQueue> Tracked;
};

} // namespace wavecc::device

#endif // WAVECC_RUNTIME_DEVICE_QUEUE_H
