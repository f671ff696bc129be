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

/// More blocks start when rounds of waiting have added up to Patience. Waves
/// that poll, but also write, are more likely to be at work.
constexpr unsigned Patience = 1024, IdleRound = 128, BusyRound = 1;
constexpr uint64_t RoundsPerStateHash = 64;

Worker::Worker(Grid &G, WorkerCache &Cache)
    : G(G), K(G.K), Cache(Cache), Number(G.join()),
      Port(G.Memory, K.constants(), G.Options.Checks) {
  constexpr unsigned SimdsPerUnit = 4;
  const Launch &L = K.Request;
  uint64_t Waves = divideCeil(L.Block[0] * L.Block[1] * L.Block[2], K.Lanes);
  MaxResident =
      L.Cooperative
          ? K.Blocks
          : K.Code.Gpu.ComputeUnits *
                divideCeil(SimdsPerUnit * std::max(L.WavesPerSimd, 1u), Waves);
}

void Worker::stop(FaultKind Kind, const Twine &Headline, const Workgroup &Group,
                  const ScheduledWave &W, uint64_t Pc, const Twine &Details) {
  unsigned Lane = std::countr_zero(W.State->exec()) % MaxLanes;
  G.fail(makeFault(Kind, Headline, Group.siteOf(K, W, Lane), Pc, Details));
}

bool Worker::admit() {
  if (!BlocksInHand)
    std::tie(NextBlock, BlocksInHand) =
        G.takeBlocks(HasWaited ? 1 : BlocksPerRun);
  if (!BlocksInHand)
    return false;
  std::unique_ptr<Workgroup> Group = Cache.SpareGroup
                                         ? std::move(Cache.SpareGroup)
                                         : std::make_unique<Workgroup>();
  if (Error E = Group->start(K, NextBlock, Port, G.Options.ReverseOrder)) {
    G.fail(std::move(E));
    return false;
  }
  ++NextBlock;
  --BlocksInHand;
  Counted.Waves += Group->Waves.size();
  Resident.push_back(std::move(Group));
  return true;
}

const LinkedBlock &Worker::jumpTarget(Wave &W) {
  uint64_t Address =
      W.read<uint64_t>(sgprRef(sreg::NextPc)) - K.Code.loadAddress();
  Mode Entry = {W.Sgpr[sreg::NextMode]};
  const LinkedBlock *&Known = JumpTargets[Address / 4 % JumpTargets.size()];
  if (!Known || Known->Address != Address ||
      Known->EntryMode.Bits != Entry.Bits)
    Known = &K.Code.blockAt(Address, Entry, K.Lanes);
  return *Known;
}

/// Takes the rarer exits of \p B. Returns true if the wave can go straight on.
bool Worker::leaveBlock(Workgroup &Group, ScheduledWave &W,
                        const LinkedBlock &B) {
  uint64_t Pc =
      B.Instructions.empty() ? B.Address : B.Instructions.back().Address;
  switch (B.How) {
  case Exit::End:
    W.Status = ScheduledWave::Done;
    --Group.RunningWaves;
    Advanced = true;
    return false;
  case Exit::Trap:
    stop(FaultKind::Trap, "the kernel trapped", Group, W, Pc);
    return false;
  case Exit::Unsupported:
    stop(
        FaultKind::Unsupported,
        "unsupported instruction " +
            StringRef(Decoder::get(K.Code.Gpu, K.Lanes).print(K.Code.Image, Pc))
                .split(' ')
                .first,
        Group, W, Pc);
    return false;
  case Exit::Undecodable:
    stop(FaultKind::BadCode,
         B.Targets[0] < K.Code.Image.size()
             ? "the bytes here are no instruction"
             : "a jump left the code object",
         Group, W, B.Targets[0]);
    return false;
  case Exit::Barrier:
    W.Status = ScheduledWave::AtBarrier;
    break;
  case Exit::GridBarrier:
    W.Status = ScheduledWave::AtGridBarrier;
    W.GridBarrierTicket = G.arriveAtBarrier(W.State->Sgpr[sreg::Temporary]);
    Advanced = true;
    break;
  default:
    G.interrupt();
    Port.refresh();
    Advanced = true;
  }
  W.Next = &K.Code.successor(B, false, K.Lanes);
  return W.Status == ScheduledWave::Ready && !G.hasFailed();
}

/// Returns how much of the slice it used.
int32_t Worker::runSlice(Workgroup &Group, ScheduledWave &Scheduled) {
  Wave &W = *Scheduled.State;
  W.Clock = Cache.Clock;
  int32_t Used = 0;
  for (bool Continues = true; Continues && Used < SliceLength;) {
    const LinkedBlock &B = *Scheduled.Next;
    if (B.TouchesMemory || Scheduled.Pending) {
      const WaitOutcome &Outcome =
          Cache.Waits.run(K.Code.Gpu, B, B.Id, Scheduled.Pending);
      if (Outcome.User && G.Options.Checks) [[unlikely]] {
        G.fail(reportMissingWait(*Outcome.User, *Outcome.Load,
                                 Group.siteOf(K, Scheduled, 0)));
        break;
      }
      if (Scheduled.Pending != Outcome.After)
        Scheduled.Pending = Outcome.After;
      Counted.MemoryRoundTrips += Outcome.RoundTrips;
      Activity.VectorStalls += Outcome.VectorStalls;
      Activity.ShortStalls += Outcome.ShortStalls;
    }

    for (const Step &S : B.Steps)
      S.Run(W, S);

    if (const auto &V = Port.FirstViolation) [[unlikely]] {
      G.fail(reportViolation(*V, Group.siteOf(K, Scheduled, V->Lane), W,
                             G.Memory));
      break;
    }
    Counted += B.Cost;
    W.Clock += B.Cost.EstimatedCycles;
    Used += B.Weight;
    Polled |= B.Polls;
    if (B.How == Exit::BranchOn32Bits)
      Scheduled.Next =
          &K.Code.successor(B, W.read<uint32_t>(B.Condition), K.Lanes);
    else if (B.How == Exit::BranchOn64Bits)
      Scheduled.Next =
          &K.Code.successor(B, W.read<uint64_t>(B.Condition), K.Lanes);
    else if (B.How == Exit::Jump)
      Scheduled.Next = &K.Code.successor(B, false, K.Lanes);
    else if (B.How == Exit::Indirect)
      Scheduled.Next = &jumpTarget(W);
    else
      Continues = leaveBlock(Group, Scheduled, B);
  }
  Cache.Clock = W.Clock;
  return Used;
}

/// Lets every wave run, through as many barriers as its slice allows.
void Worker::runTurn(Workgroup &Group) {
  int64_t Budget = int64_t(SliceLength) * Group.RunningWaves;
  do {
    for (ScheduledWave &W : Group.Waves) {
      if (W.Status == ScheduledWave::AtGridBarrier) {
        Polled = true;
        if (G.barrierHasOpened(W.GridBarrierTicket))
          W.Status = ScheduledWave::Ready;
      }
      if (W.Status != ScheduledWave::Ready)
        continue;
      Budget -= runSlice(Group, W);
      if (G.hasFailed())
        return;
      if (!G.charge(Counted.Total - std::exchange(Charged, Counted.Total)))
        return stop(FaultKind::InstructionLimit,
                    "the kernel passed the limit of " +
                        Twine(G.Options.InstructionLimit) + " instructions",
                    Group, W, W.Next->Address);
    }
  } while (Group.openBarrier() && Budget > 0);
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
      Cache.SpareGroup = std::move(Group);
      AnyEnded = true;
    }
  }
  if (AnyEnded) {
    std::erase(Resident, nullptr);
    Impatience = 0;
  }
}

/// Doubles the resident blocks if they have waited long enough.
void Worker::relieveWaiting() {
  bool IsIdle = !Port.Wrote && !Advanced;
  if (Polled || Search.FoundAt)
    Impatience += IsIdle ? IdleRound : BusyRound;
  if (Polled && IsIdle)
    std::this_thread::yield();
  if (Impatience < Patience)
    return;
  Impatience = 0;
  HasWaited = true;
  size_t Wanted = std::min(2 * Resident.size(), MaxResident);
  while (Resident.size() < Wanted && admit())
    Advanced = true;
}

void Worker::reportDeadlock() {
  // Blame a wave that spins rather than one that waits for it at a barrier.
  const Workgroup &Group = *Resident.front();
  const ScheduledWave &W =
      *std::ranges::min_element(Group.Waves, {}, &ScheduledWave::Status);
  stop(FaultKind::Deadlock,
       "deadlock: every running wave repeats itself or waits, and memory no "
       "longer changes",
       Group, W, W.Next->Address,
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
    if (OnLongRun && (Counted.Total > LongRun || Polled))
      std::exchange(OnLongRun, nullptr)();
    if (Resident.empty() || G.hasFailed())
      continue;
    relieveWaiting();
    watchForDeadlock();
  }
  std::fesetenv(&Saved);
  Activity.BytesMoved = Port.BytesMoved;
  G.leave(Number, Counted, Activity);
}

} // namespace wavecc::sim
