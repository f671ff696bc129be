//===- StreamCheck.cpp - Find commands that nothing orders ----------------===//

#include "runtime/device/StreamCheck.h"
#include "runtime/device/Platform.h"

using namespace llvm;

namespace wavecc::device {
namespace {

using sim::MemoryKind;
using sim::Touch;

// For a program that never waits, older commands are forgotten beyond so many,
// or beyond so many spans and several times those of the largest command.
constexpr size_t MaxPending = 2048;
constexpr size_t MaxPendingSpans = 1 << 16, LargestCommands = 4;

/// A write of no more than this may be a flag that someone polls.
constexpr uint64_t FlagBytes = 8;

constexpr Touch Writes[] = {Touch::Store, Touch::CoherentStore, Touch::Atomic};

bool isLoad(Touch How) {
  return How == Touch::Load || How == Touch::CoherentLoad;
}

/// Whether a coherent load may be meant to see this write while it is made.
bool mayBeSignal(const TrackedCommand &Writer,
                 const sim::TouchedMemory &Touched,
                 const sim::TouchedSpan &Written) {
  if (Writer.Kind == CommandKind::Launch)
    return Touched.HidesCoherentStores;
  return Writer.Kind != CommandKind::Release &&
         Written.touchedBytes() <= FlagBytes;
}

/// How a command has written to memory that the host can poll.
enum class HostWrites { None, Data, Flag };

HostWrites findHostWrites(const sim::DeviceMemory &Memory,
                          const sim::TouchedMemory &Touched) {
  HostWrites Found = HostWrites::None;
  for (Touch How : Writes)
    for (const sim::TouchedSpan &Written : Touched[How]) {
      // Under this check a buffer starts a page, unless it is registered.
      std::optional<sim::Allocation> Holder = Memory.find(Written.Begin);
      MemoryKind Kind = Holder ? Holder->Kind : MemoryKind::Registered;
      if (Kind == MemoryKind::Device || Kind == MemoryKind::Image)
        continue;
      // Small results are common in managed memory, and flags are not.
      bool MayBePolled = Kind != MemoryKind::Managed || Touched.Acquires ||
                         How == Touch::CoherentStore;
      bool IsFenced = Kind != MemoryKind::Managed && Touched.Acquires;
      if (IsFenced || (MayBePolled && Written.touchedBytes() <= FlagBytes))
        return HostWrites::Flag;
      Found = HostWrites::Data;
    }
  return Found;
}

} // namespace

StreamCheck::StreamCheck(const sim::DeviceMemory &Memory,
                         sim::FindingSink &Sink)
    : Memory(Memory), Findings(Memory, Sink), Copies(Memory),
      Guard(std::bind_front(&StreamCheck::onHostAccess, this)) {}

StreamCheck::QueueRef StreamCheck::addQueue(Device &Owner, QueueKind Kind) {
  std::lock_guard Held(Lock);
  std::string Name = "the null stream";
  if (Kind != QueueKind::Default)
    Name = "stream " + utostr(++QueuesCreated) +
           (Kind == QueueKind::NonBlocking ? " (non-blocking)" : "");
  if (Owner.platform().Settings.Devices > 1)
    Name += " of device " + utostr(Owner.ordinal());
  return Queues.emplace_back(
      std::make_shared<TrackedQueue>(&Owner, Kind, std::move(Name)));
}

static void appendEnds(CommandList &Ends, const TrackedQueue &Queue) {
  if (Queue.Last)
    Ends.push_back(Queue.Last);
  append_range(Ends, Queue.InBranches);
}

CommandList StreamCheck::findAhead(const TrackedQueue &Queue) const {
  CommandList Ahead;
  appendEnds(Ahead, Queue);
  // Another thread may have used the real queue since the branch began.
  if (Queue.Trunk && Queue.Trunk->Last)
    Ahead.push_back(Queue.Trunk->Last);
  if (Queue.Kind == QueueKind::NonBlocking)
    return Ahead;
  for (const QueueRef &Other : Queues)
    if (Other->Owner == Queue.Owner &&
        waitForEachOther(Other->Kind, Queue.Kind))
      appendEnds(Ahead, *Other);
  return Ahead;
}

CommandList StreamCheck::ahead(const TrackedQueue &Queue) {
  std::lock_guard Held(Lock);
  return findAhead(Queue);
}

CommandList StreamCheck::workOf(const Device &Owner) {
  std::lock_guard Held(Lock);
  CommandList All;
  for (const QueueRef &Each : Queues)
    if (Each->Owner == &Owner)
      appendEnds(All, *Each);
  return All;
}

CommandRef StreamCheck::lastOf(const TrackedQueue &Queue) {
  std::lock_guard Held(Lock);
  return Queue.Last;
}

void StreamCheck::tellHost(const VectorClock &Known) {
  Host.join(Known);
  Copies.forgetBefore(Host);
  // A command that is under way may have been submitted before this was known.
  if (Unfinished)
    return;
  std::erase_if(Pending, [&](const Ended &Old) {
    bool IsKnown = Old.Command->isBefore(Host);
    PendingSpans -= IsKnown ? Old.Spans : 0;
    return IsKnown;
  });
  std::erase_if(Queues, [&](const QueueRef &Each) {
    return Each.use_count() == 1 &&
           (!Each->Last || Host.includes(Each->Last->Clock));
  });
}

void StreamCheck::noteEnded(const CommandList &Commands) {
  std::lock_guard Held(Lock);
  VectorClock Known;
  for (const CommandRef &Each : Commands)
    Known.join(Each->Clock);
  if (Host.includes(Known))
    return;
  tellHost(Known);
  guardIfIdle();
}

void StreamCheck::submit(TrackedQueue &Queue, const CommandRef &Command) {
  std::lock_guard Held(Lock);
  Command->Owner = Queue.Owner;
  Command->QueueName = Queue.Name;
  Command->Clock = Host;
  append_range(Command->After, findAhead(Queue));
  Queue.Last = Command;
  Queue.InBranches.clear();
  if (Queue.Trunk)
    Queue.Trunk->InBranches.push_back(Command);
  ++Unfinished;
}

void StreamCheck::start(const CommandRef &Command) {
  std::lock_guard Held(Lock);
  VectorClock &Clock = Command->Clock;
  for (const CommandRef &Earlier : std::exchange(Command->After, {}))
    Clock.join(Earlier->Clock);
  if (Command->Kind == CommandKind::Marker)
    return;
  // It extends any chain that it follows all of, so there are only as many
  // chains as commands that have been unordered at once.
  size_t &Chain = Command->Chain;
  while (Clock[Chain] != Started[Chain])
    ++Chain;
  Command->Position = Started[Chain] + 1;
  Clock.raise(Chain, Command->Position);
  Started.raise(Chain, Command->Position);
  Running.push_back(Command);
  Guard.lift();
  if (Command->Kind == CommandKind::Callback)
    tellHost(Clock);
}

/// Orders a command after those whose flags it may have waited for.
void StreamCheck::followSignals(Ended &New) {
  VectorClock &Clock = New.Command->Clock;
  if (New.Command->Kind == CommandKind::WaitForValue)
    return Clock.join(Started);
  constexpr Touch Polls[] = {Touch::CoherentLoad, Touch::Atomic};
  bool HasPolled =
      any_of(Polls, [&](Touch How) { return !New.Touched[How].empty(); });
  // The host may have held it back until now.
  if (HasPolled || New.Command->Kind == CommandKind::Callback)
    Clock.join(Host);
  if (!HasPolled || !New.Touched.Acquires)
    return;
  // What these have written is not known yet.
  for (const CommandRef &Other : Running)
    Clock.join(Other->Clock);
  for (const Ended &Old : reverse(Pending)) {
    // A flag that is cleared together with other memory is no signal.
    bool IsLaunch = Old.Command->Kind == CommandKind::Launch;
    for (Touch Poll : Polls)
      for (Touch Write : Writes) {
        if (Old.Command->isBefore(Clock))
          break;
        auto Met = sim::findOverlap(Old.Touched[Write], New.Touched[Poll]);
        if (Met &&
            (IsLaunch || (Old.Command->Kind != CommandKind::Fill &&
                          mayBeSignal(*Old.Command, Old.Touched, *Met->First))))
          Clock.join(Old.Command->Clock);
      }
  }
}

Error StreamCheck::compare(const Ended &Old, const Ended &New) {
  if (New.Command->GridBarrier &&
      New.Command->GridBarrier == Old.Command->GridBarrier)
    return Error::success();
  for (Touch OldUse : sim::AllTouches)
    for (Touch NewUse : sim::AllTouches) {
      auto IsPlain = [](Touch How) {
        return How == Touch::Load || How == Touch::Store;
      };
      if ((isLoad(OldUse) && isLoad(NewUse)) ||
          (!IsPlain(OldUse) && !IsPlain(NewUse)))
        continue;
      auto Met = sim::findOverlap(Old.Touched[OldUse], New.Touched[NewUse]);
      if (!Met ||
          (NewUse == Touch::CoherentLoad &&
           mayBeSignal(*Old.Command, Old.Touched, *Met->First)) ||
          (OldUse == Touch::CoherentLoad &&
           mayBeSignal(*New.Command, New.Touched, *Met->Second)))
        continue;
      if (Error End = Findings.reportUnordered(
              {*Old.Command, Old.Touched, OldUse, *Met->First},
              {*New.Command, New.Touched, NewUse, *Met->Second}, Met->Address))
        return End;
    }
  return Error::success();
}

void StreamCheck::remember(Ended New) {
  if (!New.Spans)
    return;
  // Whatever is unordered with an earlier round of a loop is so with this one.
  auto Repeated = find_if(Pending, [&](const Ended &Old) {
    return Old.Hash == New.Hash && Old.Command->isBefore(New.Command->Clock);
  });
  if (Repeated != Pending.end()) {
    PendingSpans -= Repeated->Spans;
    Pending.erase(Repeated);
  }
  PendingSpans += New.Spans;
  LargestSpans = std::max(LargestSpans, New.Spans);
  Pending.push_back(std::move(New));
  while (Pending.size() > MaxPending ||
         PendingSpans >
             std::max(MaxPendingSpans, LargestCommands * LargestSpans)) {
    PendingSpans -= Pending.front().Spans;
    Pending.pop_front();
  }
}

Error StreamCheck::end(const CommandRef &Command) {
  Ended New{Command, std::exchange(Command->Touched, {})};
  New.Hash =
      hash_combine(Command->Kind, Command->Kernel.get(), New.Touched.hash());
  for (Touch How : sim::AllTouches)
    New.Spans += New.Touched[How].size();

  std::lock_guard Held(Lock);
  --Unfinished;
  if (Command->Kind == CommandKind::Marker)
    return Error::success();
  erase(Running, Command);
  followSignals(New);
  for (const Ended &Old : Pending)
    if (!Old.Command->isBefore(Command->Clock) &&
        !Command->isBefore(Old.Command->Clock))
      if (Error End = compare(Old, New))
        return End;

  bool MaySignal = Command->Kind == CommandKind::Launch ||
                   Command->Kind == CommandKind::WriteValue;
  HostWrites Written =
      MaySignal ? findHostWrites(Memory, New.Touched) : HostWrites::None;
  // A page that is protected by mistake could make a system call fail.
  if (Written != HostWrites::None)
    Copies.forgetBefore(Command->Clock);
  Copies.note(Command, New.Touched);
  remember(std::move(New));
  if (Written == HostWrites::Flag)
    tellHost(Command->Clock);
  guardIfIdle();
  return Error::success();
}

/// A command may touch any page, on any thread.
void StreamCheck::guardIfIdle() {
  if (Running.empty())
    Guard.protect(Copies.pages());
}

void StreamCheck::onHostAccess(uint64_t Address, bool IsWrite, uint64_t Pc) {
  std::unique_lock Held(Lock);
  CommandRef Copy = Copies.take(Address, IsWrite);
  guardIfIdle();
  Held.unlock();
  if (Copy)
    Copy->Owner->runUnlessFaulted([&] {
      return Findings.reportHostAccess(*Copy, HostStack::ofFault(Pc), IsWrite,
                                       Address);
    });
}

} // namespace wavecc::device
