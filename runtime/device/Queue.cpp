//===- Queue.cpp - Turn each command into a task --------------------------===//

#include "runtime/device/Queue.h"
#include "runtime/device/Platform.h"
#include "runtime/device/StreamCheck.h"

using namespace std::chrono_literals;
using std::chrono::milliseconds;

namespace wavecc::device {
namespace {

/// Longer than any run, and too short to overflow the clock.
constexpr milliseconds NoTimeout = 24h * 365;
/// A callback cannot say that it waits, so it is only given a moment.
constexpr milliseconds CallbackTimeout = 100ms;
/// For a kernel that waits in a way that the machine does not recognise.
constexpr milliseconds KernelTimeout = 3s;

std::optional<milliseconds> launchTimeout(const Platform &Parent) {
  bool MayWaitForOthers =
      Parent.Buffers.anyHostVisible() || Parent.Tasks.hasSeveralQueues();
  if (!MayWaitForOthers)
    return std::nullopt;
  return Parent.mustBeRepeatable() ? NoTimeout : KernelTimeout;
}

} // namespace

void Event::noteReached() const {
  if (Owner)
    Owner->platform().Pending.settle(Follows);
  if (Tracked)
    Owner->platform().Streams->noteEnded({Tracked});
}

bool Event::isReached() const {
  if (Owner && !Owner->platform().Tasks.isReached(Place))
    return false;
  noteReached();
  return true;
}

bool Event::poll() const {
  return !Owner || (Owner->platform().Pending.poll(Follows) && isReached());
}

bool Event::isSettled() const {
  return !Owner || (Owner->platform().Pending.isSettled(Follows) &&
                    Owner->platform().Tasks.isReached(Place));
}

llvm::Error Event::wait() const {
  if (!Owner)
    return llvm::Error::success();
  Owner->platform().Tasks.wait(Place);
  noteReached();
  return Owner->fault();
}

Event::Clock::time_point Event::time() const {
  assert(isRecorded() && isReached() && "the event has no time yet");
  return *Time;
}

Queue::Queue(Device &Owner, QueueKind Kind)
    : Owner(&Owner), Tasks(scheduler().createQueue(Owner, Kind)),
      Timeline(PendingWork::addQueue(Owner, Kind)) {
  if (Owner.platform().Streams)
    Tracked = check().addQueue(Owner, Kind);
}

Scheduler &Queue::scheduler() const { return Owner->platform().Tasks; }
StreamCheck &Queue::check() const { return *Owner->platform().Streams; }
PendingWork &Queue::pending() const { return Owner->platform().Pending; }

/// For the next command to call before it does what the host could notice. The
/// host may conclude from that that all earlier work has ended.
std::function<void()> Queue::signalToHost() const {
  return [&Pending = pending(), Earlier = pending().ahead(*Timeline)] {
    Pending.settle(Earlier);
  };
}

/// The same, for one that writes to the buffer at \p Written and no other.
std::function<void()> Queue::signalThrough(const void *Written) const {
  std::optional<Buffer> Found = Owner->platform().Buffers.find(Written);
  if (Found && Found->isHostVisible())
    return signalToHost();
  return [] {};
}

CommandRef Queue::track(CommandKind Kind) const {
  if (!Tracked)
    return nullptr;
  auto Command = std::make_shared<TrackedCommand>(Kind);
  if (Kind != CommandKind::Marker)
    Command->SubmittedAt = HostStack::ofCaller();
  return Command;
}

SyncPoint Queue::submitTask(const CommandRef &Command, Task Work) const {
  if (!Command)
    return scheduler().submit(Tasks, std::move(Work));
  Work.Run = [Run = std::move(Work.Run), Command,
              &Streams = check()](StallHandler OnStall) {
    Streams.start(Command);
    if (Run)
      Run(OnStall);
    llvm::Error End = Streams.end(Command);
    Command->Owner->runUnlessFaulted([&] { return std::move(End); });
    llvm::consumeError(std::move(End));
  };
  return scheduler().submit(Tasks, std::move(Work),
                            [&] { check().submit(*Tracked, Command); });
}

/// \p Run takes the device and a StallHandler, and returns any fault.
template <typename Function>
void Queue::submit(const CommandRef &Command, Function Run,
                   std::optional<milliseconds> Timeout) const {
  auto Guarded = [Gpu = Owner, Run = std::move(Run)](StallHandler OnStall) {
    Gpu->runUnlessFaulted([&] { return Run(*Gpu, OnStall); });
  };
  pending().addCommand(Timeline);
  submitTask(Command, {.Run = std::move(Guarded), .SubmitTimeout = Timeout});
  pending().noteSubmitted();
}

void Queue::launch(Launch Work) const {
  CommandRef Command = track(CommandKind::Launch);
  if (Command) {
    Command->Kernel = Work.Code;
    Command->GridBarrier = Work.Place.Barrier;
  }
  submit(
      Command,
      [Work = std::move(Work), Touched = Command ? &Command->Touched : nullptr,
       Signal = signalToHost()](Device &Gpu, StallHandler OnStall) {
        return execute(Work.RunsOn ? *Work.RunsOn : Gpu, Work, OnStall, Touched,
                       Signal);
      },
      launchTimeout(Owner->platform()));
}

void Queue::copy(const Copy &Work) const {
  CommandRef Command = track(CommandKind::Copy);
  if (Command)
    Command->Touched = touchedBy(Owner->platform(), Work);
  submit(Command, [Work, Signal = signalThrough(Work.To.Base)](Device &Gpu,
                                                               StallHandler) {
    Signal();
    return execute(Gpu.platform(), Work);
  });
}

void Queue::fill(const Fill &Work) const {
  CommandRef Command = track(CommandKind::Fill);
  if (Command)
    Command->Touched = touchedBy(Work);
  submit(Command,
         [Work, Signal = signalThrough(Work.To)](Device &Gpu, StallHandler) {
           Signal();
           return execute(Gpu.platform(), Work);
         });
}

static auto asCommand(std::function<void()> Function) {
  return [Function = std::move(Function)](Device &, StallHandler) {
    Function();
    return llvm::Error(llvm::Error::success());
  };
}

void Queue::writeValue(const WordValue &Work) const {
  CommandRef Command = track(CommandKind::WriteValue);
  auto Address = reinterpret_cast<uint64_t>(Work.Address);
  if (Command)
    Command->Touched[sim::Touch::CoherentStore].push_back(
        {Address, Address + Work.Bytes});
  submit(Command, asCommand([Work, Shadows = Owner->platform().Shadows.get(),
                             Signal = signalToHost()] {
           Signal();
           if (Shadows)
             Shadows->initialise(Work.Address, Work.Bytes);
           store(Work);
         }));
}

void Queue::waitForValue(const WordCondition &Work) const {
  submit(
      track(CommandKind::WaitForValue),
      [Work](Device &, StallHandler OnStall) -> llvm::Error {
        while (!holds(Work))
          if (!OnStall())
            return llvm::make_error<sim::Fault>(
                sim::FaultKind::Deadlock,
                "deadlock: a stream waits for a value that nothing writes");
        return llvm::Error::success();
      },
      NoTimeout);
}

void Queue::callBack(std::function<void()> Function) const {
  submit(track(CommandKind::Callback),
         asCommand([Function = std::move(Function), Signal = signalToHost()] {
           Signal();
           Function();
         }),
         CallbackTimeout);
}

void Queue::call(std::function<void()> Function) const {
  submit(track(CommandKind::Marker), asCommand(std::move(Function)));
}

void Queue::release(const void *Base, std::function<void()> Function) const {
  CommandRef Command = track(CommandKind::Release);
  if (auto Gone = Command ? Owner->platform().Memory.find(Base) : std::nullopt)
    Command->Touched[sim::Touch::Store].push_back({Gone->Base, Gone->end()});
  submit(Command, asCommand(std::move(Function)));
}

Event Queue::recordEvent() const {
  Event Recorded;
  Recorded.Owner = Owner;
  Recorded.Tracked = track(CommandKind::Marker);
  Recorded.Follows = pending().addMarker(Timeline);
  Recorded.Time = std::make_shared<Event::Clock::time_point>();
  Recorded.Place = submitTask(
      Recorded.Tracked,
      {[Time = Recorded.Time](StallHandler) { *Time = Event::Clock::now(); }});
  return Recorded;
}

void Queue::waitForEvent(const Event &Awaited) const {
  assert((!Awaited.Owner || &Awaited.Owner->platform() == &Owner->platform()) &&
         "the event is another platform's");
  CommandRef Command = track(CommandKind::Marker);
  if (Awaited.Tracked)
    Command->After.push_back(Awaited.Tracked);
  pending().addMarker(Timeline, Awaited.Follows);
  submitTask(Command, {.After = {Awaited.Place}});
}

Queue Queue::branch(const std::string &Name) const {
  Queue Branch = *this;
  Branch.Tracked = std::make_shared<TrackedQueue>(
      Owner, Tracked->Kind, Name + " in " + Tracked->Name,
      Tracked->Trunk ? Tracked->Trunk : Tracked);
  return Branch;
}

void Queue::follow(llvm::ArrayRef<Queue> Branches) const {
  CommandRef Command = track(CommandKind::Marker);
  for (const Queue &Branch : Branches)
    if (CommandRef Last = check().lastOf(*Branch.Tracked))
      Command->After.push_back(std::move(Last));
  submitTask(Command, {});
}

void Queue::assumeFinished() const {
  pending().settle(pending().ahead(*Timeline));
  if (Tracked)
    check().noteEnded(check().ahead(*Tracked));
}

bool Queue::isIdle() const {
  CommandList Ahead = Tracked ? check().ahead(*Tracked) : CommandList();
  if (!scheduler().workAhead(Tasks).empty())
    return false;
  if (Tracked)
    check().noteEnded(Ahead);
  return true;
}

bool Queue::poll() const {
  return pending().poll(pending().ahead(*Timeline)) && isIdle();
}

llvm::Error Queue::finish() const {
  pending().settle(pending().ahead(*Timeline));
  CommandList Ahead = Tracked ? check().ahead(*Tracked) : CommandList();
  scheduler().wait(scheduler().workAhead(Tasks));
  if (Tracked)
    check().noteEnded(Ahead);
  return Owner->fault();
}

} // namespace wavecc::device
