//===- Judge.cpp - Run both builds and reach a verdict --------------------===//
//
// Two runs settle "same", or six if kernels store what may be pointers. A
// difference has to survive more before it is called "different": further runs
// of both builds, stock in another order and at other addresses, and builds in
// which neither rounding nor uninitialised locals are left to the compiler.
// Then passes are switched off to find the one that brings it in. Last, the
// simulator's further checks look for a bug of the program's own.
//===----------------------------------------------------------------------===//

#include "tools/compare/Judge.h"

#include "support/OffloadBundle.h"
#include "support/PassNames.h"
#include "tools/compare/Addresses.h"
#include "tools/compare/Baseline.h"
#include "tools/compare/Bugs.h"
#include "tools/compare/Counts.h"
#include "tools/compare/Element.h"
#include "tools/compare/KernelCode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

#include <deque>

using namespace llvm;

namespace wavecc::compare {
namespace {

/// One comparison of a stock build with a wavecc build.
class Trial {
public:
  Trial(const Options &Given, Workspace &Space, TargetReport &Target,
        Strictness Level)
      : Given(Given), Space(Space), Target(Target), Level(Level) {}

  Expected<Finding> decide();
  /// Adds the first differing element, if the difference is in a buffer.
  Error findElement(Difference &Where);
  /// Adds the pass that brings a certain difference in.
  Error blame(Finding &Found);
  /// Adds what the simulator's further checks find in either build.
  Error findBugs(Finding &Found);

  /// Whether the output and the exit status show nothing of a difference.
  bool differsOnlyInBuffers() const;

  const Run &stock() const { return Base.Stock; }
  const Run &wavecc() const { return Wavecc; }

private:
  Expected<Run> run(RunRequest Request);
  Expected<Placements> runInBothPlaces(const Variant &Of,
                                       bool Reversed = false);
  Expected<Run> runStockAgain(bool Reversed);
  Expected<Run> runAgainstStock(const Variant &Of);
  Expected<bool> differsWithout(std::vector<std::string> Passes);
  Expected<std::vector<Bug>> check(const Variant &Of,
                                   const std::string &Checks);
  std::set<uint64_t> differingAddresses(const Difference &Where) const;
  Error addRunTimeKernels();
  std::optional<Finding> checkBaseline() const;
  Finding findingWithoutMismatch(size_t IgnoredLines) const;
  Expected<Finding> examineMismatch();

  const Options &Given;
  Workspace &Space;
  TargetReport &Target;
  Strictness Level;
  Baseline Base;
  /// Once they have been needed.
  std::optional<Placements> StockAddresses;
  Run Wavecc;
};

} // namespace

Expected<Run> Trial::run(RunRequest Request) {
  // Wrong code may never end, so no launch may far outlast all of stock's.
  constexpr uint64_t Slack = 20'000'000, Factor = 20;
  for (const auto &[Name, Counts] : Base.Stock.Counts)
    Request.InstructionLimit += Slack + Factor * Counts[Metric::Instructions];
  Request.Of.Level = Level;
  Request.Arch = Target.Arch;
  Request.ExpectedLaunches = Base.Stock.Launches.size();
  return Space.run(Request);
}

Expected<Placements> Trial::runInBothPlaces(const Variant &Of, bool Reversed) {
  Placements Runs;
  for (const bool Moved : {false, true})
    if (Error E = run({.Of = Of,
                       .Reversed = Reversed,
                       .Moved = Moved,
                       .ListsAddresses = true})
                      .moveInto(Moved ? Runs.Moved : Runs.Usual))
      return E;
  return Runs;
}

/// Runs a build, and if need be compares its address-like words with stock's.
Expected<Run> Trial::runAgainstStock(const Variant &Of) {
  Expected<Run> Result = run({.Of = Of});
  if (!Result || !Base.needsAddresses(*Result))
    return Result;
  if (!StockAddresses)
    if (Error E = runInBothPlaces({.Stock = true}).moveInto(StockAddresses))
      return E;
  Expected<Placements> Own = runInBothPlaces(Of);
  if (!Own)
    return Own.takeError();
  Result->Addresses = compareAddresses(*StockAddresses, *Own);
  return Result;
}

/// The host's pointers need not repeat: its heap depends on threads, timings
/// and the simulator's own work. So they too are compared by what they mean.
Expected<Run> Trial::runStockAgain(bool Reversed) {
  Expected<Run> Result = run({.Of = {.Stock = true}, .Reversed = Reversed});
  if (!Result || !StockAddresses ||
      !storesHostAddresses(StockAddresses->Usual) ||
      !Base.needsAddresses(*Result))
    return Result;
  Expected<Placements> Own = runInBothPlaces({.Stock = true}, Reversed);
  if (!Own)
    return Own.takeError();
  Result->Addresses = compareAddresses(*StockAddresses, *Own);
  return Result;
}

/// How a run ended, with the last thing that the program said.
static std::string endingWithLastLine(const Run &R) {
  std::string Text = describeEnding(R);
  const StringRef Said = StringRef(R.Streams[R.Streams[1].empty() ? 0 : 1]);
  if (!R.Stop && !Said.trim().empty()) {
    const StringRef Trimmed = Said.rtrim();
    Text += ", after printing:\n";
    Text += Trimmed.substr(Trimmed.rfind('\n') + 1).take_front(LongestQuote);
  }
  return Text;
}

/// The verdict, if stock's run is nothing to compare with.
std::optional<Finding> Trial::checkBaseline() const {
  const Run &Stock = Base.Stock;
  if (Stock.End.TimedOut ||
      (Stock.Stop && Stock.Stop->Kind == "instruction-limit"))
    return Finding{Verdict::Undecided,
                   "the stock build did not finish within the limit; give the "
                   "program a smaller problem, or raise the limit"};
  if (Stock.Stop && Stock.Stop->Kind == "unsupported")
    return Finding{Verdict::Error, "the simulator cannot run this program:\n" +
                                       Stock.Stop->Report};
  if (!Stock.Stop && !Stock.End.crashed())
    return std::nullopt;
  if (Wavecc.Stop || Wavecc.End.crashed())
    return Finding{Verdict::Error, "the program fails in both builds:\n" +
                                       endingWithLastLine(Stock)};
  return Finding{Verdict::Undecided,
                 "only the stock build fails, so there is nothing to compare "
                 "with:\n" +
                     endingWithLastLine(Stock)};
}

Finding Trial::findingWithoutMismatch(size_t IgnoredLines) const {
  if (Wavecc.End.TimedOut)
    return {Verdict::Undecided, "the wavecc build did not finish in time"};
  if (Wavecc.Stop)
    return {Verdict::Error, "the simulator cannot run the wavecc build:\n" +
                                Wavecc.Stop->Report};
  if (Wavecc.Refusal)
    return {Verdict::Undecided,
            "both builds behave alike, but the simulator refused a call, so "
            "they may not have done their real work:\n" +
                Wavecc.Refusal->Report};
  if (Wavecc.Launches.empty())
    return {Verdict::Undecided,
            "the program launched no kernel, so none was compared. It ended "
            "with " +
                endingWithLastLine(Wavecc)};

  Finding Same = {Verdict::Same,
                  "the device buffers after " +
                      counted(Wavecc.Launches.size(), "launch", "launches") +
                      ", the output and the exit status agree"};
  if (IgnoredLines)
    Same.Notes.push_back("Ignored " + counted(IgnoredLines, "line", "lines") +
                         " of output in which the host prints a timing or "
                         "another number that changes from run to run.");
  if (Wavecc.End.Status != 0)
    Same.Notes.push_back("Both builds end with " + endingWithLastLine(Wavecc));
  return Same;
}

static std::string explain(Doubt Because) {
  switch (Because) {
  case Doubt::Order:
    return "the builds differ, but stock also differs from itself there when "
           "its blocks run in another order. That is what atomics on floats, "
           "atomic queues and races do";
  case Doubt::Host:
    return "the host gives the two builds' kernels different work. It may "
           "choose by occupancy, register counts or timings";
  case Doubt::Layout:
    return "the builds differ, but stock also differs from itself there when "
           "its code and heaps lie at other addresses. That is what a pointer "
           "does that is hashed, cut short or stored unaligned";
  case Doubt::Pointer:
    return "the builds store other pointers, and nothing says whether they "
           "mean the same. Each build lays out its stack, LDS, arguments, "
           "constants and device heap in its own way";
  default:
    return "the builds differ, but so do two runs of one build. Fix the "
           "program's random seed, or whatever else it reads that changes";
  }
}

static std::string explain(const Difference &Where) {
  if (Where.In == Difference::Buffer)
    return "a kernel leaves other values in a buffer";
  return Where.In == Difference::Ending ? "the two builds end differently"
                                        : "the two builds print other things";
}

Expected<Finding> Trial::examineMismatch() {
  if (Error E = runStockAgain(/*Reversed=*/false).moveInto(Base.Repeated))
    return E;
  if (Error E = runStockAgain(/*Reversed=*/true).moveInto(Base.Reversed))
    return E;
  // A block may wait for an earlier one, which then never starts.
  if (const auto &Stop = Base.Reversed->Stop;
      Base.Reversed->End.TimedOut ||
      (Stop && is_contained({"deadlock", "instruction-limit"}, Stop->Kind)))
    Base.Reversed.reset();
  if (Base.compare(Wavecc).isCertain())
    if (Error E =
            run({.Of = {.Stock = true}, .Moved = true}).moveInto(Base.Moved))
      return E;

  const Comparison Result = Base.compare(Wavecc);
  if (!Result.First)
    return findingWithoutMismatch(Result.IgnoredLines);
  auto [Where, Because] = *Result.First;
  if (Because == Doubt::None) {
    Expected<Run> Again = runAgainstStock({});
    if (!Again)
      return Again.takeError();
    if (!Base.compare(*Again).isCertain())
      Because = Doubt::Unrepeatable;
  }
  if (Because != Doubt::None)
    return Finding{Verdict::Undecided, explain(Because), Where};

  if (Where.In == Difference::Ending && Wavecc.Stop &&
      Wavecc.Stop->Kind == "instruction-limit" && Given.LimitsInstructions)
    return Finding{Verdict::Undecided,
                   "the wavecc build did not finish within the limit", Where};
  if (!Wavecc.Stop && any_of(Target.Kernels, [&](const Kernel &K) {
        return K.Name == Where.Kernel && readsClock(K);
      }))
    return Finding{Verdict::Undecided,
                   "the builds differ in a kernel that reads the clock, which "
                   "other code moves otherwise",
                   Where};

  Finding Different = {Verdict::Different, explain(Where), Where};
  if (Where.In != Difference::Ending &&
      describeEnding(Wavecc) != describeEnding(Base.Stock))
    Different.Notes.push_back("Later, the wavecc build ends with " +
                              endingWithLastLine(Wavecc));
  return Different;
}

Error Trial::addRunTimeKernels() {
  Expected<std::vector<TargetReport>> Built =
      readKernels(Space.builtAtRunTime({{.Stock = true}, {}}));
  if (!Built)
    return Built.takeError();
  for (const TargetReport &Each : *Built)
    if (targetIdMatches(Each.Arch, Target.Arch))
      append_range(Target.Kernels, Each.Kernels);
  return Error::success();
}

Expected<Finding> Trial::decide() {
  if (Error E =
          Space.build({{.Stock = true, .Level = Level}, {.Level = Level}}))
    return E;
  if (Error E = run({.Of = {.Stock = true}}).moveInto(Base.Stock))
    return E;
  if (!Base.Stock.End.TimedOut)
    if (Error E = runAgainstStock({}).moveInto(Wavecc))
      return E;
  if (Level == Strictness::AsGiven)
    if (Error E = addRunTimeKernels())
      return E;
  Base.KernelsMayPrint = any_of(Target.Kernels, mayPrint);
  if (std::optional<Finding> Unusable = checkBaseline())
    return *Unusable;
  if (const Comparison Result = Base.compare(Wavecc); !Result.First)
    return findingWithoutMismatch(Result.IgnoredLines);
  return examineMismatch();
}

bool Trial::differsOnlyInBuffers() const {
  Run Rest = Wavecc;
  Rest.Launches = Base.Stock.Launches;
  Rest.Addresses = {};
  return !Base.compare(Rest).isCertain();
}

/// The offsets of the address-like words that may be reported as differing.
std::set<uint64_t> Trial::differingAddresses(const Difference &Where) const {
  const std::vector<TracedLaunch> &Launches = Base.Stock.Launches;
  const size_t Index =
      std::ranges::find(Launches, Where.LaunchNumber, &TracedLaunch::Number) -
      Launches.begin();
  const auto *Words = Wavecc.Addresses.mismatchesIn(Index, Where.BufferName);
  if (!Words)
    return {};
  const std::optional<Mismatch> First = Base.compare(Wavecc).First;
  return First && First->Because == Doubt::Pointer ? Words->Unknown
                                                   : Words->Different;
}

Error Trial::findElement(Difference &Where) {
  if (Where.In != Difference::Buffer)
    return Error::success();
  Both<std::unique_ptr<MemoryBuffer>> Dumps;
  for (bool Stock : {true, false}) {
    Expected<Run> Dumped =
        run({.Of = {.Stock = Stock}, .DumpLaunch = Where.LaunchNumber});
    if (!Dumped)
      return Dumped.takeError();
    // A program that does not repeat itself may not get there again.
    auto File = Dumped->Dumps.find(Where.BufferName);
    if (File == Dumped->Dumps.end())
      return Error::success();
    auto Contents = MemoryBuffer::getFile(File->second, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
    if (!Contents)
      return createFileError(File->second, Contents.getError());
    (Stock ? Dumps.Stock : Dumps.Wavecc) = std::move(*Contents);
  }
  Where.FirstElement = firstDifferingElement(
      {Dumps.Stock->getBuffer(), Dumps.Wavecc->getBuffer()}, Where.Kernel,
      Where.Argument, differingAddresses(Where));
  return Error::success();
}

Expected<bool> Trial::differsWithout(std::vector<std::string> Passes) {
  Expected<Run> Other = runAgainstStock({.PassesOff = std::move(Passes)});
  if (!Other)
    return Other.takeError();
  return Base.compare(*Other).isCertain();
}

/// Bisects the pipeline. Switching passes off one by one would also blame each
/// pass that only prepares the ground for the faulty one.
Error Trial::blame(Finding &Found) {
  assert(Found.Is == Verdict::Different && Found.Where &&
         "only a certain difference has a pass to blame");
  std::vector<std::string> Passes;
  for (const PassName &Pass : passNames())
    if (!Given.Compiler.DisabledPasses.contains(Pass.Name.str()))
      Passes.push_back(Pass.Name.str());

  // The first High passes are enough for a difference; fewer than Low are not.
  size_t Low = 0, High = Passes.size();
  while (Low < High) {
    const size_t Middle = (Low + High) / 2;
    Expected<bool> Differs =
        differsWithout({Passes.begin() + Middle, Passes.end()});
    if (!Differs)
      return Differs.takeError();
    if (*Differs)
      High = Middle;
    else
      Low = Middle + 1;
  }
  if (High == 0) {
    Found.Notes.emplace_back(
        "No pass is to blame: the builds differ with all of them off. Look for "
        "code that tests which compiler builds it, or for an index that wraps "
        "in a narrow type, which stock Clang 22 miscompiles.");
    return Error::success();
  }

  const std::string &Pass = Found.Where->Pass = Passes[High - 1];
  Expected<bool> StillDiffers = differsWithout({Pass});
  if (!StillDiffers)
    return StillDiffers.takeError();
  Found.Notes.push_back(
      *StillDiffers ? "-fno-wavecc-" + Pass +
                          " alone does not remove the difference. Add it and "
                          "compare again to find the next pass."
                    : "With -fno-wavecc-" + Pass + " the difference is gone.");
  return Error::success();
}

Expected<std::vector<Bug>> Trial::check(const Variant &Of,
                                        const std::string &Checks) {
  Expected<Run> Checked = run({.Of = Of, .Checks = Checks});
  if (!Checked)
    return Checked.takeError();
  // Half a run would pass for a clean one, or blame the other build alone.
  if (Checked->End.TimedOut)
    return createStringError("the program did not finish in time under "
                             "wavecc-run --check=" +
                             Checks + ". Raise --timeout.");
  return std::move(Checked->Bugs);
}

Error Trial::findBugs(Finding &Found) {
  const bool IsSame = Found.Is == Verdict::Same;
  if (is_contained(Given.SimulatorFlags, "--no-checks") ||
      (!IsSame && !Found.Where) || Wavecc.End.TimedOut)
    return Error::success();
  const std::string Checks = IsSame ? "races" : "all";
  Both<std::vector<Bug>> Bugs;
  if (Error E = check({}, Checks).moveInto(Bugs.Wavecc))
    return E;
  if (IsSame && Bugs.Wavecc.empty())
    return Error::success();
  if (Error E = check({.Stock = true}, Checks).moveInto(Bugs.Stock))
    return E;
  addBugs(Bugs.Stock, Bugs.Wavecc, Found);
  return Error::success();
}

namespace {

/// A freedom of the compiler's that may account for a difference.
struct Freedom {
  Strictness TakenAwayBy;
  StringLiteral ReasonIfCause, NoteIfNotCause;
};

} // namespace

static constexpr Freedom Freedoms[] = {
    {Strictness::ExactRounding,
     "the builds differ only where the compiler is free to fuse or reorder "
     "arithmetic: with -fno-fast-math -ffp-contract=off they compute the same "
     "bits",
     "Rounding is not the cause: these findings are from builds with "
     "-ffp-contract=off."},
    {Strictness::ZeroedLocals,
     "a kernel seems to store uninitialised bytes, such as a local struct's "
     "padding: with -ftrivial-auto-var-init=zero -ffp-contract=off the builds "
     "compute the same bits",
     "Neither rounding nor an uninitialised local is the cause: these findings "
     "are from builds with -ffp-contract=off -ftrivial-auto-var-init=zero."},
};

/// Takes one freedom after another away. The findings come from the last builds
/// that differ, as an earlier difference may be harmless and hide the real one.
static Error tightenUntilSure(const Options &Given, Workspace &Space,
                              TargetReport &Target, Trial &AsBuilt,
                              Finding &Found) {
  std::deque<Trial> Stricter;
  Trial *Decisive = &AsBuilt;
  for (const Freedom &Next : Freedoms) {
    // Bytes that change what the program does are not mere padding.
    if (Next.TakenAwayBy == Strictness::ZeroedLocals &&
        !Decisive->differsOnlyInBuffers())
      break;
    Trial &Again =
        Stricter.emplace_back(Given, Space, Target, Next.TakenAwayBy);
    Expected<Finding> Result = Again.decide();
    if (!Result)
      return Result.takeError();
    if (Result->Is == Verdict::Same) {
      Found = {Verdict::Undecided, Next.ReasonIfCause.str(), Found.Where};
      return Decisive->findElement(*Found.Where);
    }
    if (Result->Is == Verdict::Different) {
      Found = std::move(*Result);
      Found.Notes.push_back(Next.NoteIfNotCause.str());
      Decisive = &Again;
    }
  }
  if (Error E = Decisive->findElement(*Found.Where))
    return E;
  return Decisive->blame(Found);
}

static Error locate(const Options &Given, Workspace &Space,
                    TargetReport &Target, Trial &AsBuilt, Finding &Found) {
  if (!Found.Where)
    return Error::success();
  if (Found.Is != Verdict::Different)
    return AsBuilt.findElement(*Found.Where);
  if (Found.Where->In == Difference::Ending && AsBuilt.wavecc().Stop)
    return AsBuilt.blame(Found);
  return tightenUntilSure(Given, Space, Target, AsBuilt, Found);
}

static bool ranKernelsToEnd(const Run &R) {
  return !R.Launches.empty() && !R.Stop && !R.End.TimedOut && !R.End.crashed();
}

/// Fills in \p Found step by step, so that a failure loses only what is left.
static Error investigate(const Options &Given, Workspace &Space,
                         TargetReport &Target, Finding &Found, bool &BothRan) {
  Trial AsBuilt(Given, Space, Target, Strictness::AsGiven);
  if (Error E = AsBuilt.decide().moveInto(Found))
    return E;
  BothRan =
      ranKernelsToEnd(AsBuilt.stock()) && ranKernelsToEnd(AsBuilt.wavecc());
  addCounts(AsBuilt.stock(), AsBuilt.wavecc(), Target.Kernels);
  if (Error E = locate(Given, Space, Target, AsBuilt, Found))
    return E;
  if (Error E = AsBuilt.findBugs(Found))
    Found.Notes.push_back("The program was not checked for bugs of its own: " +
                          toString(std::move(E)));
  return Error::success();
}

bool judge(const Options &Given, Workspace &Space, TargetReport &Target) {
  Finding Found;
  bool BothRan = false;
  if (Error E = investigate(Given, Space, Target, Found, BothRan)) {
    if (Found.Reason.empty())
      Found.Reason = toString(std::move(E));
    else
      Found.Notes.push_back("The search for the cause stopped early: " +
                            toString(std::move(E)));
  }
  Target.Outcome = std::move(Found);
  return BothRan;
}

} // namespace wavecc::compare
