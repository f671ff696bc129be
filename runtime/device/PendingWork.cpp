//===- PendingWork.cpp - Work that the host has not seen end --------------===//

#include "runtime/device/PendingWork.h"

#include "llvm/ADT/STLExtras.h"

using namespace std::chrono_literals;

namespace wavecc::device {

struct PendingWork::Progress {
  uint64_t Submitted = 0, Settled = 0;
  /// Since Settled last rose.
  unsigned Polls = 0;
};

struct PendingWork::Timeline {
  const Device *Owner;
  QueueKind Kind;
  std::shared_ptr<Progress> Own;
  /// Its last command, and all that this follows.
  Frontier Last;
};

namespace {

using Frontier = PendingWork::Frontier;

/// So many polls of a command hear that it is pending.
constexpr unsigned PendingPolls = 8;
/// Bounds the cost of a command in a program that never waits.
constexpr size_t MaxBusyQueues = 64;
/// A repeatable run must not depend on how the system schedules the program.
constexpr auto UsualPatience = 50ms, RepeatablePatience = 500ms;

bool isPending(const Frontier::value_type &Part) {
  return Part.first->Settled < Part.second;
}

void join(Frontier &Into, const Frontier &More) {
  for (const auto &Part : llvm::make_filter_range(More, isPending)) {
    auto *Same = llvm::find_if(
        Into, [&](const auto &Other) { return Other.first == Part.first; });
    if (Same == Into.end())
      Into.push_back(Part);
    else
      Same->second = std::max(Same->second, Part.second);
  }
}

void settleAll(const Frontier &Ended) {
  for (const auto &[Queue, Count] : llvm::make_filter_range(Ended, isPending)) {
    Queue->Settled = Count;
    Queue->Polls = 0;
  }
}

} // namespace

PendingWork::PendingWork(bool MustBeRepeatable)
    : Patience(MustBeRepeatable ? RepeatablePatience : UsualPatience) {}

PendingWork::TimelineRef PendingWork::addQueue(const Device &Owner,
                                               QueueKind Kind) {
  return std::make_shared<Timeline>(&Owner, Kind, std::make_shared<Progress>());
}

Frontier PendingWork::findAhead(const Timeline &Queue) const {
  Frontier Ahead;
  join(Ahead, Queue.Last);
  for (const TimelineRef &Other : Busy)
    if (Other->Owner == Queue.Owner &&
        waitForEachOther(Other->Kind, Queue.Kind))
      join(Ahead, Other->Last);
  return Ahead;
}

Frontier PendingWork::ahead(const Timeline &Queue) {
  std::lock_guard Held(Lock);
  return findAhead(Queue);
}

Frontier PendingWork::workOf(const Device &Owner) {
  std::lock_guard Held(Lock);
  Frontier All;
  for (const TimelineRef &Each : Busy)
    if (Each->Owner == &Owner)
      join(All, Each->Last);
  return All;
}

void PendingWork::settleIfLeftAlone() {
  if (Clock::now() - LastSubmitted < Patience)
    return;
  for (const TimelineRef &Each : std::exchange(Busy, {}))
    settleAll(Each->Last);
}

void PendingWork::advance(const TimelineRef &Queue, const Frontier &Awaited) {
  settleIfLeftAlone();
  if (Busy.size() > MaxBusyQueues)
    settleAll(Busy.front()->Last);
  std::erase_if(Busy, [](const TimelineRef &Each) {
    return llvm::none_of(Each->Last, isPending);
  });
  Queue->Last = findAhead(*Queue);
  join(Queue->Last, Awaited);
  if (!llvm::is_contained(Busy, Queue))
    Busy.push_back(Queue);
}

void PendingWork::addCommand(const TimelineRef &Queue) {
  std::lock_guard Held(Lock);
  advance(Queue, {{Queue->Own, ++Queue->Own->Submitted}});
  LastSubmitted = Clock::now();
}

Frontier PendingWork::addMarker(const TimelineRef &Queue,
                                const Frontier &Awaited) {
  std::lock_guard Held(Lock);
  advance(Queue, Awaited);
  return Queue->Last;
}

void PendingWork::noteSubmitted() {
  std::lock_guard Held(Lock);
  LastSubmitted = Clock::now();
}

void PendingWork::settle(const Frontier &Ended) {
  std::lock_guard Held(Lock);
  settleAll(Ended);
}

bool PendingWork::isSettled(const Frontier &Asked) {
  std::lock_guard Held(Lock);
  return llvm::none_of(Asked, isPending);
}

bool PendingWork::poll(const Frontier &Asked) {
  std::lock_guard Held(Lock);
  settleIfLeftAlone();
  bool IsDue = true;
  for (const auto &Part : llvm::make_filter_range(Asked, isPending))
    IsDue &= ++Part.first->Polls > PendingPolls;
  if (IsDue)
    settleAll(Asked);
  return IsDue;
}

} // namespace wavecc::device
