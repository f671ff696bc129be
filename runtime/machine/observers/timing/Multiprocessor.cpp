//===- Multiprocessor.cpp - Waves that compete to issue -------------------===//
//
// Each wave follows its trace. Whenever a port of a SIMD is free, the oldest
// wave that is ready for it issues. The time at which an access is answered is
// known when it issues, so a wait needs no event of its own.
//===----------------------------------------------------------------------===//

#include "runtime/machine/observers/timing/Multiprocessor.h"
#include "runtime/machine/observers/timing/MemoryPath.h"
#include <bit>
#include <limits>

using namespace llvm;

namespace wavecc::sim {
namespace {

constexpr double Never = std::numeric_limits<double>::infinity();
/// How far a SIMD can run ahead of LDS and of the address path. Little depends
/// on it: the waves wait for the answers anyway.
constexpr double QueueCycles = 64;

struct Answer {
  double Time = 0;
  TimedInstruction *To = nullptr;
};

/// The accesses that one of a wave's wait counters covers, which end in order.
class WaitCounter {
public:
  static constexpr unsigned Largest = 63;

  void add(Answer Next) {
    Next.Time = std::max(Next.Time, allBut(0).Time);
    Latest[++Count % Latest.size()] = Next;
  }
  /// When only \p Left of them are outstanding.
  Answer allBut(unsigned Left) const {
    return Left <= Largest ? Latest[(Count - Left) % Latest.size()] : Answer();
  }

private:
  std::array<Answer, Largest + 1> Latest;
  unsigned Count = 0;
};

struct RunningBlock;

struct RunningWave {
  // The scheduler looks at these three.
  double ReadyAt = 0;
  Port Needs[2] = {};

  unsigned Simd = 0;
  RunningBlock *Block = nullptr;
  const WaveTrace *Trace = nullptr;
  /// What is left of the current code block.
  ArrayRef<TimedInstruction *> Code;
  uint32_t NextVisit = 0, NextEvent = 0, EventsEnd = 0, NextLine = 0;
  unsigned ActiveLanes = 0;
  /// Its time until here has been charged to instructions.
  double ChargedUntil = 0;

  /// By WaitClass, less None.
  WaitCounter Counters[unsigned(WaitClass::Sample)];
  double RegisterReady[TrackedRegisters] = {};

  WaitCounter &counter(WaitClass Class) {
    return Counters[unsigned(Class) - 1];
  }
  void waitFor(Answer Last) {
    if (Last.Time <= ReadyAt)
      return;
    Last.To->WaveCycles += Last.Time - ReadyAt;
    ChargedUntil += Last.Time - ReadyAt;
    ReadyAt = Last.Time;
  }
};

struct RunningBlock {
  std::vector<RunningWave> Waves;
  unsigned Running = 0, LdsArray = 0;
  SmallVector<std::pair<RunningWave *, TimedInstruction *>, 16> AtBarrier;
  /// The latest that a wave has come to the barrier or ended.
  double Latest = 0, End = 0;
};

struct Simd {
  /// Oldest first.
  SmallVector<RunningWave *, 16> Waves;
  double FreeAt[unsigned(Port::Count)] = {}, Busy[unsigned(Port::Count)] = {};
  double PowerCycles = 0;
  /// No wave can issue before this.
  double Next = Never;

  double earliestIssue(const RunningWave &W) const {
    return std::max({W.ReadyAt, FreeAt[unsigned(W.Needs[0])],
                     FreeAt[unsigned(W.Needs[1])]});
  }
};

class Multiprocessor {
public:
  Multiprocessor(TimedCode &Code, const Placement &Where,
                 ArrayRef<const BlockTrace *> Blocks)
      : Code(Code), Core(Code.Hardware.Core), Where(Where), Waiting(Blocks),
        Memory(Code, Where), Simds(Code.Gpu.Limits.Simds),
        Slots(std::min<size_t>(Where.Resident, Blocks.size())) {
    uint16_t LdsCounter = Code.Gpu.Architecture.Waitcnt.Lgkm;
    LargestLdsCount = (1u << std::popcount(LdsCounter)) - 1;
  }

  MultiprocessorRun run();

private:
  void startBlock(RunningBlock &Block, double Earliest);
  void retireBlocks();
  void step(Simd &Own);
  void issue(Simd &Own, RunningWave &W, double Now);
  void access(Simd &Own, RunningWave &W, TimedInstruction &I, double Now);
  const TraceEvent *takeEvent(RunningWave &W, const TimedInstruction &I,
                              bool IsOfLanes);
  void finishInstruction(RunningWave &W, TimedInstruction &I, double Now);
  void advance(RunningWave &W);
  bool enterNextBlock(RunningWave &W);
  void endWave(RunningWave &W);
  void openBarrier(RunningBlock &Block);
  Amounts<Resource> busyCycles() const;

  TimedCode &Code;
  const CoreTiming &Core;
  const Placement &Where;
  ArrayRef<const BlockTrace *> Waiting;
  MemoryPath Memory;
  SmallVector<Simd, 4> Simds;
  std::vector<RunningBlock> Slots;
  /// These wait until the SIMD's step is over.
  SmallVector<RunningBlock *> Ended, Opened;
  Server Dispatcher;
  unsigned NextSimd = 0, LargestLdsCount;
  std::vector<double> Ends;
};

} // namespace

void Multiprocessor::startBlock(RunningBlock &Block, double Earliest) {
  const BlockTrace &Trace = *Waiting.consume_front();
  const DispatchTiming &Rates = Code.Hardware.Dispatch;
  double Cycles =
      Where.sharers() * std::max(1 / Rates.BlocksPerCycle,
                                 Trace.Waves.size() / Rates.WavesPerCycle);
  double Start = Dispatcher.serve(Earliest, Cycles);
  // At first every multiprocessor asks at once, and this one is served last.
  if (Ends.empty())
    Start += Cycles;

  // What the earlier waves left in their counters and registers is over.
  Block.Waves.resize(Where.WavesPerBlock);
  Block.Running = Trace.Waves.size();
  // Each compute unit has an array of LDS. A block that spans both units has
  // its LDS in one of them, and is taken to get the lowest that is free.
  unsigned Slot = &Block - Slots.data();
  unsigned Count = Simds.size() / (Where.IsInCuMode ? Core.ComputeUnits : 1);
  unsigned First = Slot * Count % Simds.size();
  Block.LdsArray = Where.IsInCuMode
                       ? Slot % Core.ComputeUnits
                       : uint64_t(Slot) * Where.LdsBytes * Core.ComputeUnits /
                             Code.Gpu.Limits.LdsBytes;
  for (auto [Path, W] : zip(Trace.Waves, Block.Waves)) {
    W.Simd = First + NextSimd++ % Count;
    for (unsigned N = First; N < First + Count; ++N)
      if (Simds[N].Waves.size() < Simds[W.Simd].Waves.size())
        W.Simd = N;
    Simds[W.Simd].Waves.push_back(&W);
    W.Block = &Block;
    W.Trace = &Path;
    W.Code = {};
    W.NextVisit = W.NextEvent = W.EventsEnd = W.NextLine = 0;
    W.ReadyAt = W.ChargedUntil = Start;
    advance(W);
  }
}

bool Multiprocessor::enterNextBlock(RunningWave &W) {
  const WaveTrace &Trace = *W.Trace;
  assert(W.NextEvent == W.EventsEnd && "each event has its instruction");
  if (W.NextVisit == Trace.Path.size())
    return false;
  const WaveTrace::Visit &Visit = Trace.Path[W.NextVisit++];
  W.Code = Code.of(*Visit.Code);
  W.EventsEnd = Visit.EventsEnd;
  W.ActiveLanes = Visit.ActiveLanes;
  return true;
}

const TraceEvent *Multiprocessor::takeEvent(RunningWave &W,
                                            const TimedInstruction &I,
                                            bool IsOfLanes) {
  if (W.NextEvent == W.EventsEnd)
    return nullptr;
  const TraceEvent &Event = W.Trace->Events[W.NextEvent];
  if (Event.Address != I.Address ||
      IsOfLanes != (Event.Kind == TraceEvent::Lanes))
    return nullptr;
  ++W.NextEvent;
  return &Event;
}

void Multiprocessor::finishInstruction(RunningWave &W, TimedInstruction &I,
                                       double Now) {
  W.Code.consume_front();
  W.ReadyAt = Now + I.Cost.WaveCycles;
  bool Jumps = I.Cost.Ports[0] == Port::Branch &&
               W.NextVisit < W.Trace->Path.size() && W.Code.empty() &&
               W.Trace->Path[W.NextVisit].Code->Instructions.front().Address !=
                   I.Source->nextAddress();
  if (Jumps)
    W.ReadyAt = Now + Core.TakenBranchCycles;
  ++I.Executions;
  I.WaveCycles += W.ReadyAt - std::exchange(W.ChargedUntil, W.ReadyAt);
}

/// Goes on to the next instruction that needs a port.
void Multiprocessor::advance(RunningWave &W) {
  using enum WaitClass;
  while (!W.Code.empty() || enterNextBlock(W)) {
    TimedInstruction &I = *W.Code.front();
    const Instruction &Source = *I.Source;
    if (const TraceEvent *Event = takeEvent(W, I, /*IsOfLanes=*/true))
      W.ActiveLanes = Event->ActiveLanes;
    if (I.Cost.Ports[0] != Port::None) {
      for (uint16_t Register : I.Registers)
        W.ReadyAt = std::max(W.ReadyAt, W.RegisterReady[Register]);
      // A full counter stops the wave.
      if (I.Cost.Ports[0] == Port::Lds)
        W.waitFor(W.counter(Lds).allBut(LargestLdsCount - 1));
      else if (I.Cost.Ports[0] == Port::Memory)
        W.waitFor(W.counter(Source.CountedBy).allBut(WaitCounter::Largest - 1));
      std::ranges::copy(I.Cost.Ports, W.Needs);
      Simds[W.Simd].Next = std::min(Simds[W.Simd].Next, W.ReadyAt);
      return;
    }

    if (Source.Does == Action::Wait)
      for (WaitClass Class :
           {VectorMemory, VectorStore, Lds, ScalarMemory, Sample})
        W.waitFor(W.counter(Class).allBut(Source.Waits.of(Class)));
    finishInstruction(W, I, W.ReadyAt);
    if (Source.Does == Action::Barrier) {
      RunningBlock &Block = *W.Block;
      Block.Latest = std::max(Block.Latest, std::exchange(W.ReadyAt, Never));
      Block.AtBarrier.push_back({&W, &I});
      if (Block.AtBarrier.size() == Block.Running)
        Opened.push_back(&Block);
      return;
    }
  }
  endWave(W);
}

/// A wave keeps its place until its stores are acknowledged.
void Multiprocessor::endWave(RunningWave &W) {
  RunningBlock &Block = *W.Block;
  for (const WaitCounter &Counter : W.Counters)
    W.waitFor(Counter.allBut(0));
  Block.End = std::max(Block.End, W.ReadyAt);
  Block.Latest = std::max(Block.Latest, std::exchange(W.ReadyAt, Never));
  if (!--Block.Running)
    Ended.push_back(&Block);
  else if (Block.AtBarrier.size() == Block.Running)
    Opened.push_back(&Block);
}

void Multiprocessor::openBarrier(RunningBlock &Block) {
  double Now = Block.Latest;
  for (auto [W, Barrier] : std::exchange(Block.AtBarrier, {})) {
    Barrier->WaveCycles += Now - std::exchange(W->ChargedUntil, Now);
    W->ReadyAt = Now;
    advance(*W);
  }
}

void Multiprocessor::retireBlocks() {
  while (!Opened.empty() || !Ended.empty()) {
    if (!Opened.empty()) {
      openBarrier(*Opened.pop_back_val());
      continue;
    }
    RunningBlock &Block = *Ended.pop_back_val();
    for (Simd &Own : Simds)
      erase_if(Own.Waves, [&](RunningWave *W) { return W->Block == &Block; });
    Ends.push_back(Block.End);
    if (!Waiting.empty())
      startBlock(Block, Block.End + Core.TurnaroundCycles);
  }
}

void Multiprocessor::access(Simd &Own, RunningWave &W, TimedInstruction &I,
                            double Now) {
  const Instruction &Source = *I.Source;
  Metrics &Counted = I.Counted;
  MemoryPath::Times Done = {Now, Now};
  unsigned BankCycles = 0;
  if (Source.Pipe == Unit::ScalarMemory)
    Done.Answered += Core.ScalarLatency;
  if (Source.Does == Action::Fence)
    Done.Answered = Memory.fence(W.Simd, Source.Fence, Now);

  while (const TraceEvent *Event = takeEvent(W, I, /*IsOfLanes=*/false)) {
    auto Lines = ArrayRef(W.Trace->Lines).slice(W.NextLine, Event->Lines);
    W.NextLine += Event->Lines;
    if (Event->Kind == TraceEvent::Lds) {
      BankCycles += Event->Cycles;
      Counted[Metric::LdsConflicts] += Event->Conflicts;
    } else if (Event->Kind == TraceEvent::Scalar) {
      Done.Answered = Memory.loadScalar(I, Now, Lines);
    } else {
      // A filter waits for all its taps.
      double Earlier = Source.movesTexels() ? Done.Answered : 0;
      Done = Memory.accessVector(W.Simd, I, Now, *Event, Lines);
      Done.Answered = std::max(Done.Answered, Earlier);
      Counted[Metric::ScratchAccesses] += Event->Kind == TraceEvent::Scratch;
      Counted[Metric::AddressCycles] += Event->Cycles;
      Counted[Metric::AtomicConflicts] += Event->Conflicts;
      Counted[Metric::L1Lookups] += Event->Lookups;
      Counted[Metric::BytesAsked] += Event->BytesAsked;
    }
  }

  auto HoldBack = [&](Port Which, double Accepted) {
    double &FreeAt = Own.FreeAt[unsigned(Which)];
    FreeAt = std::max(FreeAt, Accepted - QueueCycles);
  };
  if (Source.Pipe == Unit::Lds || BankCycles) {
    // A shuffle takes the banks' crossbar without touching them.
    if (!BankCycles)
      BankCycles = Code.Lanes / std::min(Code.Lanes, Core.LdsBanks);
    Counted[Metric::LdsCycles] += BankCycles;
    Counted[Metric::Lds] += Source.Pipe == Unit::Flat;
    MemoryPath::Times Lds =
        Memory.accessLds(W.Simd, W.Block->LdsArray, I.Cost, Now, BankCycles);
    HoldBack(Port::Lds, Lds.Accepted);
    Done.Answered = std::max(Done.Answered, Lds.Answered);
  }
  HoldBack(Port::Memory, Done.Accepted);
  W.counter(Source.CountedBy).add({Done.Answered, &I});
  if (Source.Pipe == Unit::Flat)
    W.counter(WaitClass::Lds).add({Done.Answered, &I});
}

void Multiprocessor::issue(Simd &Own, RunningWave &W, double Now) {
  TimedInstruction &I = *W.Code.front();
  const IssueCost &Cost = I.Cost;
  for (unsigned N = 0; N < 2 && Cost.Ports[N] != Port::None; ++N) {
    Own.FreeAt[unsigned(Cost.Ports[N])] = Now + Cost.PortCycles[N];
    Own.Busy[unsigned(Cost.Ports[N])] += Cost.PortCycles[N];
  }
  Own.PowerCycles += Cost.PowerCycles;
  for (uint16_t Register : ArrayRef(I.Registers).take_front(I.Results))
    W.RegisterReady[Register] = Now + Cost.Latency;
  if (Cost.Ports[0] != Port::Scalar && Cost.Ports[0] != Port::Branch) {
    I.Counted[Metric::LaneSlots] += Code.Lanes;
    I.Counted[Metric::ActiveLanes] += W.ActiveLanes;
  }
  if (I.Source->CountedBy != WaitClass::None)
    access(Own, W, I, Now);
  finishInstruction(W, I, Now);
  advance(W);
}

void Multiprocessor::step(Simd &Own) {
  double Now = Own.Next, Next = Never;
  for (RunningWave *W : Own.Waves) {
    double Earliest = Own.earliestIssue(*W);
    if (Earliest <= Now) {
      issue(Own, *W, Now);
      Earliest = Own.earliestIssue(*W);
    }
    Next = std::min(Next, Earliest);
  }
  Own.Next = Next;
  retireBlocks();
}

Amounts<Resource> Multiprocessor::busyCycles() const {
  Amounts<Resource> Busy;
  for (const Simd &Own : Simds) {
    auto Of = [&](Port Which) { return Own.Busy[unsigned(Which)]; };
    Amounts<Resource> Each;
    // Where matrix instructions take the vector unit, they get the blame.
    bool IsMostlyMatrix = 2 * Of(Port::Matrix) > Of(Port::Vector);
    double Arithmetic = std::max(Of(Port::Vector), Of(Port::Transcendental));
    Each[Resource::VectorAlu] =
        Code.Gpu.has(GpuFeature::Wave32) && IsMostlyMatrix
            ? Arithmetic - Of(Port::Matrix)
            : Arithmetic;
    Each[Resource::MatrixUnit] = Of(Port::Matrix);
    Each[Resource::ScalarAlu] = std::max(Of(Port::Scalar), Of(Port::Branch));
    Each[Resource::Power] = Own.PowerCycles;
    Busy.add(Each, 1.0 / Simds.size());
  }
  Memory.addBusyCycles(Busy);
  Busy[Resource::Dispatch] = Dispatcher.Busy;
  return Busy;
}

MultiprocessorRun Multiprocessor::run() {
  for (RunningBlock &Block : Slots)
    startBlock(Block, 0);
  retireBlocks();
  while (true) {
    Simd &First = *std::ranges::min_element(Simds, {}, &Simd::Next);
    if (First.Next == Never)
      break;
    step(First);
  }
  assert(Waiting.empty() && "no wave waits for ever");
  llvm::sort(Ends);
  return {std::move(Ends), busyCycles()};
}

MultiprocessorRun timeMultiprocessor(TimedCode &Code, const Placement &Where,
                                     ArrayRef<const BlockTrace *> Blocks) {
  return Multiprocessor(Code, Where, Blocks).run();
}

} // namespace wavecc::sim
