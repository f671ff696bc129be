//===- Scheduler.h - Run the work of each stream in order -----------------===//
//
// Work normally finishes before the call that submits it returns, which makes
// runs repeatable. Only work that turns out to wait for the host, or for
// another stream, carries on in the background, with all that follows it.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_API_SCHEDULER_H
#define WAVECC_RUNTIME_API_SCHEDULER_H

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace wavecc::api {

struct Queue;

/// How a queue is ordered against the null stream's.
enum class QueueKind { Null, Blocking, NonBlocking };

std::shared_ptr<Queue> makeQueue(QueueKind Kind);

/// Stands for a queue's work up to some point. An empty ticket is done.
struct Ticket {
  std::shared_ptr<Queue> Owner;
  uint64_t Number = 0;
};

struct Task {
  std::function<void()> Run;
  std::vector<Ticket> After;
  /// Set if the task may wait for something that the program does later. It
  /// then runs on a thread of its own, and `submit` returns when it ends, calls
  /// `keepWaiting`, or has taken this long.
  std::optional<std::chrono::milliseconds> Patience;
};

Ticket submit(const std::shared_ptr<Queue> &Target, Task Work);

/// The queue whose task this thread runs in the background, or null.
Queue *currentQueue();

/// Called for the running task of \p Owner when it cannot go on yet. Pauses,
/// and returns false once there is no hope that anything comes to its aid.
bool keepWaiting(Queue *Owner);

/// All the work that a task submitted now would have to wait for.
std::vector<Ticket> workAhead(const std::shared_ptr<Queue> &Target);

bool isDone(const Ticket &Work);
void waitFor(const Ticket &Work);
void waitForAllQueues();

} // namespace wavecc::api

#endif // WAVECC_RUNTIME_API_SCHEDULER_H
