//===- Scheduler.cpp - Run the work of each stream in order ---------------===//

#include "runtime/api/Scheduler.h"
#include "runtime/api/Hip.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <set>
#include <thread>
#include <utility>

using namespace std::chrono_literals;

namespace wavecc::api {

using Clock = std::chrono::steady_clock;
using Guard = std::unique_lock<std::mutex>;

struct Queue {
  QueueKind Kind;
  uint64_t Submitted = 0;
  uint64_t Completed = 0;
  /// Not yet started, and left to the background threads.
  std::deque<Task> Pending;
  bool Running = false;
  /// When the running task last called keepWaiting.
  std::optional<Clock::time_point> Stalled;
};

namespace {

constexpr auto IdleThreadLife = 1s;
constexpr auto StallPause = 200us;
/// A task that has not stalled for this long is taken to be working.
constexpr auto StallMemory = 2s;
/// How long the host may wait, with nothing working, before that is a deadlock.
constexpr auto DeadlockDelay = 5s;

struct State {
  std::mutex Lock;
  /// A task has ended or stalled.
  std::condition_variable Changed;
  /// Queues whose first pending task waits only for a background thread.
  std::deque<std::shared_ptr<Queue>> Ready;
  std::condition_variable BecameReady;
  size_t IdleThreads = 0;
  /// The queues with unfinished work.
  std::set<std::shared_ptr<Queue>> Busy;
  unsigned WaitingHostThreads = 0;
  Clock::time_point LastProgress;
};

State &state() { return global<State>(); }

/// The queue whose task this background thread runs.
thread_local Queue *Served = nullptr;

bool reached(const Ticket &Work) {
  return !Work.Owner || Work.Owner->Completed >= Work.Number;
}

std::vector<Ticket> unfinishedAhead(const std::shared_ptr<Queue> &Target) {
  std::vector<Ticket> Ahead;
  for (const std::shared_ptr<Queue> &Other : state().Busy) {
    auto [First, Second] = std::minmax(Target->Kind, Other->Kind);
    if (Other == Target ||
        (First == QueueKind::Null && Second == QueueKind::Blocking))
      Ahead.push_back({Other, Other->Submitted});
  }
  return Ahead;
}

void serve();

/// Each task gets a thread to itself, since it may wait for any other.
void startIfReady(const std::shared_ptr<Queue> &Owner) {
  if (Owner->Running || Owner->Pending.empty() ||
      !std::ranges::all_of(Owner->Pending.front().After, reached))
    return;
  State &Shared = state();
  Owner->Running = true;
  Shared.Ready.push_back(Owner);
  if (Shared.IdleThreads < Shared.Ready.size()) {
    ++Shared.IdleThreads;
    std::thread(serve).detach();
  }
  Shared.BecameReady.notify_one();
}

void runUnlocked(const std::shared_ptr<Queue> &Owner, Task Work, Guard &Held) {
  Owner->Running = true;
  Held.unlock();
  if (Work.Run)
    Work.Run();
  Work = {};
  Held.lock();
  Owner->Running = false;
  Owner->Stalled.reset();
  if (++Owner->Completed == Owner->Submitted)
    state().Busy.erase(Owner);
  state().LastProgress = Clock::now();
  state().Changed.notify_all();
}

void serve() {
  State &Shared = state();
  Guard Held(Shared.Lock);
  while (Shared.BecameReady.wait_for(Held, IdleThreadLife,
                                     [&] { return !Shared.Ready.empty(); })) {
    std::shared_ptr<Queue> Owner = std::move(Shared.Ready.front());
    Shared.Ready.pop_front();
    Task Work = std::move(Owner->Pending.front());
    Owner->Pending.pop_front();
    Served = Owner.get();
    --Shared.IdleThreads;
    runUnlocked(Owner, std::move(Work), Held);
    ++Shared.IdleThreads;
    std::ranges::for_each(Shared.Busy, startIfReady);
  }
  --Shared.IdleThreads;
}

} // namespace

std::shared_ptr<Queue> makeQueue(QueueKind Kind) {
  return std::make_shared<Queue>(Queue{Kind});
}

Ticket submit(const std::shared_ptr<Queue> &Target, Task Work) {
  Guard Held(state().Lock);
  std::erase_if(Work.After, reached);
  std::ranges::move(unfinishedAhead(Target), std::back_inserter(Work.After));
  Ticket Issued{Target, ++Target->Submitted};
  state().Busy.insert(Target);

  bool Ready = Work.After.empty();
  auto Patience = Work.Patience;
  if (Ready && !Patience) {
    runUnlocked(Target, std::move(Work), Held);
    std::ranges::for_each(state().Busy, startIfReady);
    return Issued;
  }
  Target->Pending.push_back(std::move(Work));
  startIfReady(Target);
  if (Ready)
    state().Changed.wait_for(
        Held, *Patience, [&] { return reached(Issued) || Target->Stalled; });
  return Issued;
}

Queue *currentQueue() { return Served; }

bool keepWaiting(Queue *Owner) {
  if (!Owner)
    return false;
  State &Shared = state();
  Guard Held(Shared.Lock);
  Clock::time_point Now = Clock::now();
  if (!std::exchange(Owner->Stalled, Now))
    Shared.Changed.notify_all();
  auto IsWorking = [&](const std::shared_ptr<Queue> &Other) {
    return Other->Running &&
           (!Other->Stalled || Now - *Other->Stalled > StallMemory);
  };
  if (!Shared.WaitingHostThreads || std::ranges::any_of(Shared.Busy, IsWorking))
    Shared.LastProgress = Now;
  if (Now - Shared.LastProgress > DeadlockDelay)
    return false;
  Held.unlock();
  std::this_thread::sleep_for(StallPause);
  return true;
}

std::vector<Ticket> workAhead(const std::shared_ptr<Queue> &Target) {
  Guard Held(state().Lock);
  return unfinishedAhead(Target);
}

bool isDone(const Ticket &Work) {
  Guard Held(state().Lock);
  return reached(Work);
}

void waitFor(const Ticket &Work) {
  // A callback that calls exit() would wait for itself.
  if (Served)
    return;
  Guard Held(state().Lock);
  ++state().WaitingHostThreads;
  state().Changed.wait(Held, [&] { return reached(Work); });
  --state().WaitingHostThreads;
}

void waitForAllQueues() {
  std::vector<Ticket> All;
  Guard Held(state().Lock);
  All.reserve(state().Busy.size());
  for (const std::shared_ptr<Queue> &Each : state().Busy)
    All.push_back({Each, Each->Submitted});
  Held.unlock();
  std::ranges::for_each(All, waitFor);
}

} // namespace wavecc::api
