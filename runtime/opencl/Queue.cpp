//===- Queue.cpp - Command queues, and the events of their commands -------===//

#include "runtime/opencl/Queue.h"

namespace wavecc::opencl {
namespace {

/// Guards what can change in all events and queues. It is never held in a call
/// of the program's or of the device layer.
std::mutex Lock;

/// An event has been placed, or has a new status.
std::condition_variable &changed() {
  static auto *Only = new std::condition_variable;
  return *Only;
}

cl_ulong now() {
  return std::chrono::nanoseconds(
             device::Event::Clock::now().time_since_epoch())
      .count();
}

} // namespace

// A blocking queue waits only for the default one, which OpenCL does not use.
CommandQueue::CommandQueue(ContextRef Owner, const Device &RunsOn,
                           cl_command_queue_properties Properties)
    : Owner(std::move(Owner)), RunsOn(RunsOn), Properties(Properties),
      Commands(RunsOn.gpu().createQueue(device::QueueKind::Blocking)) {}

void CommandQueue::finish() {
  std::unique_lock Guard(Lock);
  const std::deque<EventRef> Awaited = Held;
  Guard.unlock();
  for (const EventRef &Each : Awaited)
    Each->wait();
  // Otherwise the check of streams would keep every branch for ever.
  if (!isInOrder() && Commands.isChecked())
    Commands.follow({});
  llvm::cantFail(Commands.finish());
}

Event::Event(ContextRef Owner)
    : Owner(std::move(Owner)), Type(CL_COMMAND_USER), Status(CL_SUBMITTED) {}

Event::Event(QueueRef Queue, cl_command_type Type,
             std::vector<EventRef> WaitList, Work Run)
    : Owner(Queue->Owner), Queue(std::move(Queue)), Type(Type),
      WaitList(std::move(WaitList)), Run(std::move(Run)), Status(CL_QUEUED) {
  Times[CL_QUEUED] = now();
}

bool Event::followsWholeQueue() const {
  return (Type == CL_COMMAND_MARKER || Type == CL_COMMAND_BARRIER) &&
         WaitList.empty();
}

void Event::holdBehind(Event &Earlier) {
  if (Earlier.IsPlaced)
    return;
  ++Blockers;
  Earlier.Followers.push_back(shared_from_this());
}

void Event::submit() {
  std::unique_lock Guard(Lock);
  for (const EventRef &Each : WaitList)
    holdBehind(*Each);
  for (const EventRef &Earlier : llvm::reverse(Queue->Held)) {
    if (Queue->isInOrder() || followsWholeQueue() ||
        Earlier->Type == CL_COMMAND_BARRIER)
      holdBehind(*Earlier);
    if (Queue->isInOrder())
      break;
  }
  Queue->Held.push_back(shared_from_this());
  if (Blockers)
    return;
  Guard.unlock();
  place();
  placeFollowers();
}

bool Event::resolve(cl_int Outcome) {
  assert(!Queue && Outcome <= CL_COMPLETE && "not the end of a user event");
  {
    std::lock_guard Guard(Lock);
    if (IsPlaced)
      return false;
    IsPlaced = true;
    Fails = Outcome < 0;
    Status = Outcome;
  }
  advance(Outcome);
  placeFollowers();
  return true;
}

void Event::place() {
  // Commands run in order all the same, but a program must not rely on that.
  bool IsUnordered = !Queue->isInOrder() && Queue->Commands.isChecked() &&
                     !followsWholeQueue() && Type != CL_COMMAND_BARRIER;
  const device::Queue Commands =
      IsUnordered ? Queue->Commands.branch("an out-of-order command")
                  : Queue->Commands;
  for (const EventRef &Earlier : std::exchange(WaitList, {})) {
    Fails |= Earlier->Fails;
    if (Earlier->End.isRecorded())
      Commands.waitForEvent(Earlier->End);
  }

  std::unique_lock Guard(Lock);
  Status = CL_SUBMITTED;
  Times[CL_SUBMITTED] = now();
  bool CallsProgram = !Callbacks.empty();
  Guard.unlock();
  // A callback gets a thread of its own, since it may wait for this one.
  auto Call = [&](std::function<void()> Step) {
    if (CallsProgram)
      Commands.callBack(std::move(Step));
    else
      Commands.call(std::move(Step));
  };

  EventRef Self = shared_from_this();
  if (!Fails)
    Call([Self] { Self->advance(CL_RUNNING); });
  if (!Fails && Run)
    Run(Commands);
  device::Event Recorded = Commands.recordEvent();
  Guard.lock();
  End = std::move(Recorded);
  changed().notify_all();
  Guard.unlock();
  Call([Self] {
    Self->Run = nullptr;
    Self->advance(Self->Fails ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                              : CL_COMPLETE);
  });

  Guard.lock();
  IsPlaced = true;
  Queue->Held.erase(llvm::find(Queue->Held, Self));
}

/// And theirs in turn, without recursion: a chain may be of any length.
void Event::placeFollowers() {
  std::deque<EventRef> Ready;
  auto Unblock = [&](Event &Placed) {
    std::lock_guard Guard(Lock);
    for (EventRef &Each : std::exchange(Placed.Followers, {}))
      if (!--Each->Blockers)
        Ready.push_back(std::move(Each));
  };
  for (Unblock(*this); !Ready.empty(); Ready.pop_front()) {
    Ready.front()->place();
    Unblock(*Ready.front());
  }
}

void Event::advance(cl_int Reached) {
  std::unique_lock Guard(Lock);
  Status = Reached;
  Times[std::max(Reached, CL_COMPLETE)] = now();
  changed().notify_all();
  auto Later = llvm::partition_point(
      Callbacks, [&](const Callback &Each) { return Each.Trigger >= Reached; });
  const std::vector<Callback> Due(Callbacks.begin(), Later);
  Callbacks.erase(Callbacks.begin(), Later);
  Guard.unlock();
  for (const Callback &Each : Due)
    Each.Function(handle(), Reached < 0 ? Reached : Each.Trigger,
                  Each.UserData);
}

void Event::addCallback(const Callback &New) {
  std::unique_lock Guard(Lock);
  if (Status > New.Trigger) {
    // They are kept in the order in which they fall due.
    auto IsNoLater = [&](const Callback &Old) {
      return Old.Trigger >= New.Trigger;
    };
    Callbacks.insert(llvm::partition_point(Callbacks, IsNoLater), New);
    return;
  }
  Guard.unlock();
  cl_int Reached = status();
  New.Function(handle(), Reached < 0 ? Reached : New.Trigger, New.UserData);
}

cl_int Event::status() const {
  std::unique_lock Guard(Lock);
  const cl_int Reached = Status;
  const device::Event Awaited = End;
  Guard.unlock();
  if (Reached <= CL_COMPLETE)
    Awaited.isReached();
  return Reached;
}

cl_int Event::wait() const {
  std::unique_lock Guard(Lock);
  auto HasEnded = [&] { return Status <= CL_COMPLETE; };
  changed().wait(Guard, [&] { return HasEnded() || End.isRecorded(); });
  Guard.unlock();
  llvm::cantFail(End.wait());
  Guard.lock();
  changed().wait(Guard, HasEnded);
  return Status;
}

cl_int findEvents(llvm::ArrayRef<cl_event> Handles, const Context *Owner,
                  cl_int Invalid, std::vector<EventRef> &Found) {
  for (cl_event Handle : Handles) {
    EventRef Each = find<Event>(Handle);
    if (!Each)
      return Invalid;
    if (!Owner)
      Owner = Each->Owner.get();
    if (Each->Owner.get() != Owner)
      return CL_INVALID_CONTEXT;
    Found.push_back(std::move(Each));
  }
  return CL_SUCCESS;
}

cl_int enqueue(const QueueRef &Queue, cl_command_type Type,
               const EventParameters &Events, Work Run, bool Blocks) {
  if (!isSoundList(Events.WaitList, Events.Count))
    return CL_INVALID_EVENT_WAIT_LIST;
  std::vector<EventRef> WaitList;
  if (cl_int Code =
          findEvents({Events.WaitList, Events.Count}, Queue->Owner.get(),
                     CL_INVALID_EVENT_WAIT_LIST, WaitList))
    return Code;
  auto Command =
      std::make_shared<Event>(Queue, Type, std::move(WaitList), std::move(Run));
  Command->submit();
  if (Blocks && Command->wait() < 0)
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (Events.Out)
    *Events.Out = publish(Command);
  return CL_SUCCESS;
}

} // namespace wavecc::opencl
