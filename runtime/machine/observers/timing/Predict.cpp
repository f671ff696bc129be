//===- Predict.cpp - Scale the timed multiprocessors up to the launch -----===//
//
// A launch takes as long as its busiest multiprocessor. The generations that
// were left out are taken to be like the timed ones, and blocks to take time in
// proportion to their instructions.
//===----------------------------------------------------------------------===//

#include "runtime/machine/observers/timing/Predict.h"
#include "runtime/machine/observers/timing/Multiprocessor.h"

using namespace llvm;

namespace wavecc::sim {
namespace {

/// For a multiprocessor with all its rounds.
struct Estimate {
  double Cycles = 0;
  Amounts<Resource> Busy;
  /// The instructions that those are for, and those of its whole blocks.
  double Traced = 0, Executed = 0;
};

} // namespace

static Estimate estimate(TimedCode &Code, const Placement &Where,
                         const LaunchSamples &Samples,
                         ArrayRef<uint64_t> Numbers) {
  Estimate Result;
  size_t Tail = Where.Rounds % Where.Resident;
  size_t InGenerations = Numbers.size() - Tail;
  std::vector<const BlockTrace *> Blocks;
  double Timed = 0;
  for (uint64_t Number : Numbers) {
    // A block of the tail stands only for itself.
    double Scale = Blocks.size() < InGenerations
                       ? double(Where.Rounds - Tail) / double(InGenerations)
                       : 1;
    Blocks.push_back(&Samples.Timed.at(Number));
    Timed += double(Blocks.back()->Traced);
    Result.Traced += double(Blocks.back()->Traced) * Scale;
    Result.Executed += double(Blocks.back()->Executed) * Scale;
  }
  MultiprocessorRun Run = timeMultiprocessor(Code, Where, Blocks);
  double PerBlock = Run.Ends[InGenerations - 1] / double(InGenerations);
  Result.Cycles =
      Run.Ends.back() + double(Where.Rounds - Numbers.size()) * PerBlock;
  Result.Busy.add(Run.Busy, Result.Traced / Timed);
  // A block takes as long to start, whatever it goes on to do.
  Result.Busy[Resource::Dispatch] = Run.Busy[Resource::Dispatch] *
                                    double(Where.Rounds) /
                                    double(Numbers.size());
  return Result;
}

/// Of all blocks. The survey stands for those that were skipped.
static double allInstructions(const Placement &Where,
                              const LaunchSamples &Samples) {
  auto Skipped = double(Where.Blocks - Samples.Blocks);
  return double(Samples.Instructions) +
         (Skipped ? Skipped * double(Samples.SurveyInstructions) /
                        double(Samples.SurveyBlocks)
                  : 0);
}

static Estimate scaledTo(double Instructions, const Estimate &Sample) {
  Estimate Result = {Sample.Cycles * Instructions / Sample.Traced};
  Result.Busy.add(Sample.Busy, Instructions / Sample.Traced);
  return Result;
}

static Estimate estimateBusiest(TimedCode &Code, const Placement &Where,
                                const SamplingPlan &Plan,
                                const LaunchSamples &Samples) {
  SmallVector<Estimate, 1> Timed;
  for (ArrayRef<uint64_t> Blocks : Plan.Multiprocessors)
    Timed.push_back(estimate(Code, Where, Samples, Blocks));
  Estimate Slowest = std::ranges::max(Timed, {}, &Estimate::Cycles);
  double Work = std::max(allInstructions(Where, Samples) / Where.sharers(),
                         double(Samples.LongestBlock));
  if (Plan.Multiprocessors[0].size() != Where.Rounds)
    return scaledTo(Work, Slowest);
  // Each was timed with all its blocks, and stands for itself. The one with the
  // most instructions is the best guide to any that has more.
  Estimate Longest = std::ranges::max(Timed, {}, &Estimate::Executed);
  return std::ranges::max({scaledTo(Slowest.Executed, Slowest),
                           scaledTo(std::max(Work, Longest.Executed), Longest)},
                          {}, &Estimate::Cycles);
}

/// Shares \p Nanoseconds out among the instructions, in proportion to \p By.
static void shareOut(std::map<uint64_t, Metrics> &Instructions,
                     double Nanoseconds, ArrayRef<double> By) {
  double Sum = sum_of(By);
  for (auto [Counted, Part] : zip(make_second_range(Instructions), By))
    Counted[Metric::TimeNs] += Sum ? Nanoseconds * Part / Sum : 0;
}

/// \p WavesNs is the time that the waves account for, and \p AtomicsNs what
/// contention between multiprocessors adds.
static std::map<uint64_t, Metrics>
countInstructions(const TimedCode &Code, const LaunchSamples &Samples,
                  double Scale, double WavesNs, double AtomicsNs) {
  std::map<uint64_t, std::pair<const Instruction *, uint64_t>> Executed;
  for (auto [Block, Runs] : Samples.Runs)
    for (const Instruction &I : Block->Instructions)
      Executed.try_emplace(I.Address, &I, 0).first->second.second += Runs;

  std::map<uint64_t, Metrics> Result;
  std::vector<double> WaveCycles, Atomics;
  for (auto [Address, Entry] : Executed) {
    auto [Source, Runs] = Entry;
    double Times = double(Runs) * Scale;
    Metrics &Counted = Result[Address];
    Counted.add(instructionMix(*Source, Code.Lanes), Times);
    WaveCycles.push_back(0);
    if (const TimedInstruction *Timed = Code.find(Address);
        Timed && Timed->Executions) {
      Counted.add(Timed->Counted, Times / double(Timed->Executions));
      WaveCycles.back() = Timed->WaveCycles * Times / double(Timed->Executions);
    }
    bool IsAtomic = Source->Does == Action::Atomic && Source->isVectorMemory();
    Atomics.push_back(IsAtomic ? Times + Counted[Metric::AtomicConflicts] : 0);
  }
  shareOut(Result, WavesNs, WaveCycles);
  shareOut(Result, AtomicsNs, Atomics);
  return Result;
}

LaunchPrediction predict(const TimingRequest &Request, const GpuInfo &Gpu,
                         const Placement &Where, const SamplingPlan &Plan,
                         const LaunchSamples &Samples) {
  const Board &Hardware = Request.Model.Hardware;
  CacheOutcome Caches =
      Request.Model.Caches->run(Where, Plan.Lines, Samples.Window);
  TimedCode Code(Hardware, Gpu, Request.Fit.WaveSize, Caches);
  Estimate Busiest = estimateBusiest(Code, Where, Plan, Samples);

  PredictedLaunches Totals;
  Amounts<Resource> &Busy = Totals.BusyNs;
  double CycleNs = 1000.0 / Hardware.Product.ClockMHz;
  Busy.add(Busiest.Busy, CycleNs);
  Busy[Resource::Power] =
      Hardware.PowerLimitedMHz
          ? Busiest.Busy[Resource::Power] * 1000 / Hardware.PowerLimitedMHz
          : 0;
  Busy[Resource::L2Channel] = Caches.ChannelCycles * CycleNs;
  // However the samples fell, the waves wait for the busiest resource.
  double WavesNs =
      std::max(Busiest.Cycles * CycleNs, *max_element(Busy.Values));
  Busy[Resource::Atomics] = double(Samples.HottestLine) *
                            Hardware.AtomicCycles * CycleNs *
                            double(Where.Blocks) / double(Plan.Window);
  Busy[Resource::Launch] = Hardware.Dispatch.LaunchNs;
  double AtomicsNs = std::max(Busy[Resource::Atomics] - WavesNs, 0.0);
  WavesNs += Busy[Resource::Launch];

  Totals.Launches = 1;
  Totals.TimeNs = Totals.LongestNs = Totals.LastNs = WavesNs + AtomicsNs;
  Totals.FilledNs = Totals.TimeNs * Where.sharers() / Where.Multiprocessors;
  Totals.Blocks = Where.Blocks;
  Totals.BlocksRun = Samples.Blocks;
  Totals.BlocksTimed = Plan.Timed.size();
  Totals.Waves = Samples.Blocks == Where.Blocks
                     ? Samples.Waves
                     : Where.Blocks * Where.WavesPerBlock;
  Totals.Fit = Request.Fit;
  double Scale = allInstructions(Where, Samples) / double(Samples.Instructions);
  return {Totals, countInstructions(Code, Samples, Scale, WavesNs, AtomicsNs)};
}

} // namespace wavecc::sim
