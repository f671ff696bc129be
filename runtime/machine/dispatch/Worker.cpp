//===- Worker.cpp - One host thread's share of a launch -------------------===//

#include "runtime/machine/dispatch/Worker.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/Support/MathExtras.h"
#include <cfenv>
#include <thread>

using namespace llvm;
using namespace std::chrono_literals;

namespace wavecc::sim {

/// In instructions.
constexpr int32_t SliceLength = 4096;
/// Waking another thread takes about as long as this many instructions.
constexpr uint64_t LongRun = 2000;
/// Neighbouring blocks tend to share cache lines, so they are taken in runs.
constexpr uint64_t BlocksPerRun = 32;

/// More blocks start when rounds of waiting have scored PollingLimit. Waves
/// that poll, but also write, are more likely to be at work.
constexpr unsigned PollingLimit = 1024, IdleRound = 128, BusyRound = 1;
/// Hashing every register is dear beside one round.
constexpr uint64_t RoundsPerStateHash = 64;

Worker::Worker(Grid &G, WorkerCache &Cache)
    : G(G), K(G.K), Cache(Cache), Number(G.join()),
      Port(K.Memory, K.Request.By, K.constants(), G.Options.Checks),
      Observers(G.Observers, K, Number, Port,
                [&G](Error Finding) { G.fail(std::move(Finding)); }),
      Entry(&Cache.Routes.find(K.Gpu, G.Entry, {})) {
  const Launch &L = K.Request;
  uint64_t Waves = K.wavesIn(L.Block);
  unsigned WaveSlots = K.Gpu.Limits.Simds * std::max(L.WavesPerSimd, 1u);
  MaxResident = L.Cooperative ? K.Blocks
                              : K.Gpu.Product.Multiprocessors *
                                    divideCeil(WaveSlots, Waves);
}

void Worker::stop(FaultKind Kind, const Twine &Headline, const Workgroup &Group,
                  const ScheduledWave &W, uint64_t Pc, const Twine &Details) {
  unsigned Lane = std::countr_zero(W.State->exec()) % MaxLanes;
  G.fail(makeFault(Kind, Headline, Site(K, Group.Info.Number, W.Number, Lane),
                   Pc, Details));
}

/// Returns false if no block is left to run.
bool Worker::findNextBlock() {
  for (;; ++NextBlock, --BlocksInHand) {
    if (!BlocksInHand)
      std::tie(NextBlock, BlocksInHand) =
          G.takeBlocks(HasWaited ? 1 : BlocksPerRun);
    if (!BlocksInHand || G.runs(NextBlock))
      return BlocksInHand;
  }
}

bool Worker::admit() {
  if (!findNextBlock())
    return false;
  bool IsPrepared = Cache.SpareGroup && SpareIsPrepared;
  std::unique_ptr<Workgroup> Group = Cache.SpareGroup
                                         ? std::move(Cache.SpareGroup)
                                         : std::make_unique<Workgroup>();
  if (Error E = IsPrepared ? Error::success() : Group->prepare(K, Port)) {
    G.fail(std::move(E));
    return false;
  }
  unsigned Slot =
      FreeSlots.empty() ? Resident.size() : FreeSlots.pop_back_val();
  Group->start(K, NextBlock, Slot, *Entry, G.Options.ReverseOrder);
  Observers.Group = &Group->Info;
  Observers.notify<Events::Workgroups, &Observer::startWorkgroup>();
  ++NextBlock;
  --BlocksInHand;
  WavesStarted += Group->Waves.size();
  Resident.push_back(std::move(Group));
  return true;
}

[[gnu::always_inline]] inline void
Worker::retire(std::unique_ptr<Workgroup> Group) {
  assert(Observers.Group == &Group->Info && "a block ends in its own turn");
  Observers.notify<Events::Workgroups, &Observer::endWorkgroup>();
  FreeSlots.push_back(Group->Info.Slot);
  Cache.SpareGroup = std::move(Group);
  SpareIsPrepared = true;
}

Route &Worker::follow(Route &From, bool Which) {
  if (!From.Next[Which]) [[unlikely]] {
    const TranslatedBlock &B = *From.Code;
    From.Next[Which] = &Cache.Routes.find(
        K.Gpu, G.blockAt(B.Targets[Which], B.ExitMode), From.Waits.After);
  }
  return *From.Next[Which];
}

Route &Worker::jumpTarget(Route &From, Wave &W) {
  uint64_t Address = W.read<uint64_t>(sgprRef(sreg::NextPc)) - K.LoadAddress;
  Mode InMode = {W.Sgpr[sreg::NextMode]};
  Route *&Known = From.JumpTargets[Address];
  if (!Known || Known->Code->EntryMode.Bits != InMode.Bits)
    Known =
        &Cache.Routes.find(K.Gpu, G.blockAt(Address, InMode), From.Waits.After);
  return *Known;
}

/// Returns false if an observer has ended the launch.
[[gnu::cold, gnu::noinline]] bool Worker::noteFirstRun(Route &R) {
  Cache.Routes.noteFirstRun(R);
  Observers.notify<Events::FirstRuns, &Observer::firstRun>(R.info());
  return !Port.MustStop;
}

[[gnu::cold, gnu::noinline]] void Worker::reportAccess(const Workgroup &Group,
                                                       const ScheduledWave &W) {
  if (const std::optional<Violation> &V = Port.FirstViolation)
    G.fail(reportViolation(*V, Site(K, Group.Info.Number, W.Number, V->Lane)));
}

void Worker::reportExit(Workgroup &Group, ScheduledWave &W,
                        const TranslatedBlock &B) {
  if (B.How == Exit::Undecodable)
    return stop(FaultKind::BadCode,
                B.Targets[0] < K.Code.Image.size()
                    ? "the bytes here are no instruction"
                    : "a jump left the code object",
                Group, W, B.Targets[0]);
  uint64_t Pc = B.Instructions.back().Address;
  if (B.How == Exit::Trap)
    return stop(FaultKind::Trap, "the kernel trapped", Group, W, Pc);
  std::string Text = K.Instructions->print(Pc);
  stop(FaultKind::Unsupported,
       "unsupported instruction " + StringRef(Text).split(' ').first, Group, W,
       Pc);
}

/// Takes the rarer exits. Returns null unless the wave can go straight on.
Route *Worker::followExit(Workgroup &Group, ScheduledWave &W, Route &R) {
  switch (R.How) {
  case Exit::Indirect:
    return &jumpTarget(R, *W.State);
  case Exit::End:
    W.Status = ScheduledWave::Done;
    --Group.RunningWaves;
    Observers.notify<Events::Waves, &Observer::endWave>();
    Advanced = true;
    return nullptr;
  case Exit::GridBarrier:
    W.Status = ScheduledWave::AtGridBarrier;
    Observers.notify<Events::GridBarrier, &Observer::arriveAtGridBarrier>();
    W.GridBarrierTicket = G.arriveAtBarrier(W.State->Sgpr[sreg::Temporary]);
    W.Next = &follow(R, false);
    Advanced = true;
    return nullptr;
  case Exit::Interrupt:
    G.interrupt();
    Port.refresh();
    Advanced = true;
    return G.hasFailed() ? nullptr : &follow(R, false);
  default:
    reportExit(Group, W, *R.Code);
    return nullptr;
  }
}

/// Returns how much of the slice it used.
[[gnu::always_inline]] inline int64_t
Worker::runSlice(Workgroup &Group, ScheduledWave &Scheduled) {
  Wave &W = *Scheduled.State;
  W.Clock = Cache.Clock;
  int64_t Used = 0, Instructions = 0;
  Route *R = Scheduled.Next;
  do {
    if (!R->Runs++ && !noteFirstRun(*R)) [[unlikely]]
      return Used;
    R->Steps->Run(W, R->Steps);
    if (Port.MustStop) [[unlikely]] {
      reportAccess(Group, Scheduled);
      return Used;
    }
    W.Clock += R->Cycles;
    Used += R->Weight;
    Instructions += R->Instructions;
    const uint32_t *Condition = W.registerAt(R->Condition);
    if (R->How == Exit::BranchOn32Bits || R->How == Exit::BranchOn64Bits)
        [[likely]] {
      // A branch here, unlike an index, lets the host predict the next block.
      if (Condition[0] || (R->How == Exit::BranchOn64Bits && Condition[1]))
        R = &follow(*R, true);
      else
        R = &follow(*R, false);
    } else if (R->How == Exit::Barrier) {
      Scheduled.Status = ScheduledWave::AtBarrier;
      ++Group.WavesAtBarrier;
      R = &follow(*R, false);
      break;
    } else {
      R = R->How == Exit::Jump ? &follow(*R, false)
                               : followExit(Group, Scheduled, *R);
    }
  } while (R && Used < SliceLength);
  if (R)
    Scheduled.Next = R;
  Cache.Clock = W.Clock;
  Executed += Instructions;
  Polled |= Used != Instructions;
  return Used;
}

/// Returns false if the wave has to wait, or has ended.
[[gnu::always_inline]] inline bool Worker::makeReady(Workgroup &Group,
                                                     ScheduledWave &W) {
  if (W.Status == ScheduledWave::New) {
    Group.wake(K, W);
    Observers.notify<Events::Waves, &Observer::startWave>();
  } else if (W.Status == ScheduledWave::AtGridBarrier) [[unlikely]] {
    Polled = true;
    if (!G.barrierHasOpened(W.GridBarrierTicket))
      return false;
    W.Status = ScheduledWave::Ready;
    Observers.notify<Events::GridBarrier, &Observer::leaveGridBarrier>();
  }
  return W.Status == ScheduledWave::Ready;
}

bool Worker::openBarrier(Workgroup &Group) {
  if (!Group.openBarrier())
    return false;
  Observers.notify<Events::BarrierOpening, &Observer::openBarrier>();
  return true;
}

/// Lets every wave run, through as many barriers as its slice allows.
void Worker::runTurn(Workgroup &Group) {
  int64_t Budget = int64_t(SliceLength) * Group.RunningWaves;
  Observers.Group = &Group.Info;
  do {
    for (ScheduledWave &W : Group.Waves) {
      Observers.Wave = W.Number;
      if (!makeReady(Group, W))
        continue;
      Budget -= runSlice(Group, W);
      if (G.hasFailed())
        return;
    }
  } while (openBarrier(Group) && Budget > 0);
  if (G.charge(Executed - std::exchange(Charged, Executed)))
    return;
  const ScheduledWave &W = Group.leastAdvanced();
  stop(FaultKind::InstructionLimit,
       "the kernel passed the limit of " + Twine(G.Options.InstructionLimit) +
           " instructions",
       Group, W, W.Next->Code->Address);
}

/// Starts the map afresh, but for the places where waves now stand.
void Worker::forgetRoutes() {
  Cache.Routes.collect(Observers);
  RouteMap Old = std::exchange(Cache.Routes, {});
  auto Renew = [&](Route *&R) {
    R = &Cache.Routes.find(K.Gpu, *R->Code, *R->Before);
  };
  Renew(Entry);
  for (std::unique_ptr<Workgroup> &Group : Resident)
    for (ScheduledWave &W : Group->Waves)
      Renew(W.Next);
}

void Worker::runRound() {
  Polled = Advanced = Port.Wrote = false;
  Port.refresh();
  bool AnyEnded = false;
  for (std::unique_ptr<Workgroup> &Group : Resident) {
    if (G.hasFailed())
      return;
    runTurn(*Group);
    if (!Group->RunningWaves) {
      retire(std::move(Group));
      AnyEnded = true;
    }
  }
  if (AnyEnded) {
    std::erase(Resident, nullptr);
    PollingScore = 0;
  }
}

/// Doubles the resident blocks if they have waited long enough.
void Worker::admitMoreIfPolling() {
  bool IsIdle = !Port.Wrote && !Advanced;
  if (Polled || Search.FoundAt)
    PollingScore += IsIdle ? IdleRound : BusyRound;
  if (Polled && IsIdle)
    std::this_thread::yield();
  if (PollingScore < PollingLimit)
    return;
  PollingScore = 0;
  HasWaited = true;
  size_t Wanted = std::min(2 * Resident.size(), MaxResident);
  while (Resident.size() < Wanted && admit())
    Advanced = true;
}

void Worker::reportDeadlock() {
  const Workgroup &Group = *Resident.front();
  const ScheduledWave &W = Group.leastAdvanced();
  stop(FaultKind::Deadlock,
       "deadlock: every running wave repeats itself or waits, and memory no "
       "longer changes",
       Group, W, W.Next->Code->Address,
       G.hasBlocksLeft() ? "\n  note:        some blocks cannot start, because "
                           "the device is full"
                         : "");
}

void Worker::watchForDeadlock() {
  if (Port.Wrote || Advanced) {
    Search = {};
    return;
  }
  if (++Search.QuietRounds % RoundsPerStateHash)
    return;
  uint64_t State = 0;
  for (const std::unique_ptr<Workgroup> &Group : Resident)
    State = hash_combine(State, Group->hashState(K));
  if (State != Search.Reference) {
    if (++Search.Tries >= Search.Window)
      Search = {Search.QuietRounds, State, 0, 2 * Search.Window};
    return;
  }
  Search.Tries = 0;
  if (!Search.FoundAt)
    Search.FoundAt = Grid::Time::clock::now();
  if (Resident.size() < MaxResident && (BlocksInHand || G.hasBlocksLeft()))
    return;
  if (G.isDeadlocked(Number, *Search.FoundAt))
    reportDeadlock();
  else
    std::this_thread::sleep_for(1ms);
}

void Worker::run(function_ref<void()> OnLongRun) {
  // The program may have changed its rounding, or been linked with fast math.
  std::fenv_t Saved;
  std::fegetenv(&Saved);
  std::fesetenv(FE_DFL_ENV);
  while (!G.hasFailed() && (!Resident.empty() || admit())) {
    runRound();
    if (OnLongRun && (Executed > LongRun || Polled) && !G.keepsToOneThread())
      std::exchange(OnLongRun, nullptr)();
    if (Cache.Routes.isFull() && !G.hasFailed())
      forgetRoutes();
    if (Resident.empty() || G.hasFailed())
      continue;
    admitMoreIfPolling();
    watchForDeadlock();
  }
  std::fesetenv(&Saved);
  Cache.Routes.collect(Observers);
  Observers.notify<Events::Totals, &Observer::endThread>(
      ThreadTotals{WavesStarted, Port.BytesMoved});
  G.leave(Number);
}

} // namespace wavecc::sim
