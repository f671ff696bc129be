//===- Options.cpp - The command line of wavecc-run -----------------------===//

#include "tools/run/Options.h"
#include "runtime/record/Suppressions.h"
#include "support/OffloadBundle.h"
#include "support/targets/Boards.h"
#include "tools/run/Failure.h"
#include "tools/run/SharedFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace wavecc::runner {
namespace {

constexpr unsigned MaxThreads = 1024, MaxEffort = 64;

enum class Order { Forward, Reverse };

cl::OptionCategory Category("Options");
cl::opt<std::string>
    Arch("arch", cl::value_desc("GPU"), cl::cat(Category),
         cl::desc("gfx942, gfx90a, gfx1100, gfx950, gfx1201, gfx1200, gfx1151, "
                  "gfx1150, gfx1101, gfx1102 or gfx1030 (default: the first "
                  "that the program has code for)"));
cl::opt<unsigned> Devices("devices", cl::value_desc("N"), cl::init(1),
                          cl::cat(Category),
                          cl::desc("Simulate N such GPUs (default: 1)"));
cl::opt<unsigned> Threads(
    "threads", cl::value_desc("N"), cl::cat(Category),
    cl::desc("Host threads to use; 1 is deterministic (default: all cores)"));
/// Called --stats, once LLVM's own option of that name is out of the way.
cl::opt<std::string>
    Stats("statistics", cl::value_desc("FILE"), cl::cat(Category),
          cl::desc("Write what each kernel executed, as JSON"));
cl::opt<uint64_t> MaxInstructions(
    "max-instructions", cl::value_desc("N"), cl::cat(Category),
    cl::desc("Stop a launch that executes more than N wave instructions"));
cl::opt<bool> NoChecks("no-checks", cl::cat(Category),
                       cl::desc("Switch the machine's checks off"));
const std::string ChecksHelp = "Further checks: all, or some of " +
                               cantFail(CheckSet::parse("all")).names();
cl::list<std::string> FurtherChecks("check", cl::value_desc("NAME,..."),
                                    cl::cat(Category), cl::desc(ChecksHelp));
cl::opt<bool> KeepGoing(
    "keep-going", cl::cat(Category),
    cl::desc("Go on after a finding of --check, and fail at the end"));
cl::opt<std::string>
    SuppressionsFile("suppressions", cl::value_desc("FILE"), cl::cat(Category),
                     cl::desc("Known findings of --check to leave out"));
cl::opt<std::string>
    Findings("findings", cl::value_desc("FILE"), cl::cat(Category),
             cl::desc("Write the findings of --check, as JSON"));
cl::opt<std::string> Timing(
    "timing", cl::ValueOptional, cl::value_desc("FILE"), cl::cat(Category),
    cl::desc("Predict each kernel's time on a real GPU; with FILE, as JSON"));
cl::opt<std::string>
    BoardName("board", cl::value_desc("NAME"), cl::cat(Category),
              cl::desc("The board that --timing predicts for, such as mi210"));
cl::opt<bool> OnlySamples(
    "only-samples", cl::cat(Category),
    cl::desc("Run only the blocks that --timing looks at; results are wrong"));
cl::opt<unsigned>
    Effort("timing-effort", cl::value_desc("N"), cl::init(1), cl::cat(Category),
           cl::desc("Make the samples of --timing N times as large"));
cl::opt<bool>
    Progress("progress", cl::cat(Category),
             cl::desc("Show how far a long run of --timing has come"));
cl::opt<Order> BlockOrder(
    "order", cl::cat(Category),
    cl::desc("The order in which blocks and waves start"),
    cl::values(clEnumValN(Order::Forward, "forward", "first to last (default)"),
               clEnumValN(Order::Reverse, "reverse", "last to first")));
cl::opt<std::string> Trace(
    "trace", cl::value_desc("FILE"), cl::cat(Category),
    cl::desc("Write each launch with hashes of all buffers, as JSON lines"));
cl::opt<uint64_t>
    DumpLaunch("dump-launch", cl::value_desc("N"), cl::cat(Category),
               cl::desc("Save all buffers after launch N, counted from 1"));
cl::opt<std::string> DumpDirectory("dump-dir", cl::value_desc("DIR"),
                                   cl::cat(Category),
                                   cl::desc("Where --dump-launch saves them"));

/// The program may change its directory.
std::string absolute(StringRef Path) {
  SmallString<256> Full(Path);
  checkWritten(Path, sys::fs::make_absolute(Full));
  return Full.str().str();
}

/// The program gets a copy, since the file may be a pipe or may change.
std::string shareSuppressions(StringRef Path) {
  auto File = MemoryBuffer::getFileAsStream(Path);
  if (!File)
    fail("cannot read '" + Path + "': " + File.getError().message());
  StringRef Contents = (*File)->getBuffer();
  if (Error Cause = record::Suppressions::parse(Contents, Path).takeError())
    fail(toString(std::move(Cause)));
  return createSharedFile(Contents);
}

/// Fails if one of \p Dependants is given without \p Main.
void requireFor(const cl::Option &Main,
                std::initializer_list<const cl::Option *> Dependants) {
  for (const cl::Option *Option : Dependants)
    if (Option->getNumOccurrences() && !Main.getNumOccurrences())
      fail("--" + Option->ArgStr + " needs --" + Main.ArgStr);
}

void chooseTiming(SimulatorSettings &Chosen) {
  requireFor(Timing, {&BoardName, &OnlySamples, &Effort, &Progress});
  if (!Effort || Effort > MaxEffort)
    fail("--timing-effort takes a number from 1 to " + Twine(MaxEffort));
  if (OnlySamples && !FurtherChecks.empty())
    fail("--check would report what --only-samples leaves undone");
  Chosen.TimingEffort = Effort;
  Chosen.OnlySamples = OnlySamples;
  Chosen.ShowsProgress = Progress;
  if (!BoardName.getNumOccurrences())
    return;
  const Board *Found = nullptr;
  if (Error Cause = parseBoard(BoardName).moveInto(Found))
    fail(toString(std::move(Cause)));
  if (Chosen.Arch.empty())
    Chosen.Arch = Found->Processor;
  if (processorOf(Chosen.Arch) != Found->Processor)
    fail("--board=" + BoardName + " is a " + Found->Processor + ", not a " +
         Chosen.Arch);
  Chosen.Board = Found->Name;
}

void chooseChecks(SimulatorSettings &Chosen) {
  requireFor(FurtherChecks, {&KeepGoing, &SuppressionsFile, &Findings});
  if (FurtherChecks.empty())
    return;
  if (Error Cause = CheckSet::parse(join(FurtherChecks, ","))
                        .moveInto(Chosen.FurtherChecks))
    fail(toString(std::move(Cause)));
  Chosen.KeepGoing = KeepGoing;
  if (SuppressionsFile.getNumOccurrences())
    Chosen.Suppressions = shareSuppressions(SuppressionsFile);
}

} // namespace

char **parseOptions(int Count, char **Arguments) {
  auto &Known = cl::getRegisteredOptions();
  Known["stats"]->removeArgument();
  Stats.setArgStr("stats");
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter(
      [](raw_ostream &Out) { Out << "wavecc-run " WAVECC_VERSION "\n"; });

  int End = endOfOptions(Count, Arguments);
  if (!cl::ParseCommandLineOptions(
          End, Arguments,
          "Runs a HIP program on a simulated AMD GPU:\n\n"
          "  wavecc-run [options] PROGRAM ARGS...\n",
          &errs()))
    _exit(UsageStatus);
  if (End == Count)
    fail("no program to run; usage: wavecc-run [options] PROGRAM ARGS...");
  return Arguments + End;
}

SimulatorSettings settingsFromOptions(StringRef ProgramPath) {
  if (Arch.getNumOccurrences() && !findSimulatedGpu(processorOf(Arch)))
    fail("cannot simulate '" + Arch + "'; --arch takes " +
         join(map_range(simulatedGpus(), [](const auto &T) { return T.Name; }),
              ", "));
  if (!Devices || Devices > MaxDevices)
    fail("--devices takes a number from 1 to " + Twine(MaxDevices));
  if (Threads.getNumOccurrences() && (!Threads || Threads > MaxThreads))
    fail("--threads takes a number from 1 to " + Twine(MaxThreads));
  if (DumpDirectory.empty() != !DumpLaunch)
    fail("--dump-launch=N, with N from 1, and --dump-dir go together");
  for (const auto *Option : {&Stats, &Trace, &Findings, &Timing}) {
    if (Option->getNumOccurrences() && Option->empty() && Option != &Timing)
      fail("--" + Option->ArgStr + " needs a file name");
    if (sys::fs::equivalent(*Option, ProgramPath))
      fail("--" + Option->ArgStr + " would overwrite the program");
    if (sys::fs::is_regular_file(*Option) &&
        sys::fs::equivalent(*Option, SuppressionsFile))
      fail("--" + Option->ArgStr + " would overwrite the suppressions");
  }

  SimulatorSettings Chosen;
  Chosen.Arch = Arch;
  Chosen.Devices = Devices;
  Chosen.Threads = Threads;
  Chosen.MaxInstructions = MaxInstructions;
  Chosen.NoChecks = NoChecks;
  Chosen.ReverseOrder = BlockOrder == Order::Reverse;
  chooseChecks(Chosen);
  chooseTiming(Chosen);
  if (!Trace.empty()) {
    Chosen.Trace = absolute(Trace);
    std::error_code Failure;
    raw_fd_ostream Emptied(Chosen.Trace, Failure);
    checkWritten(Trace, Failure);
  }
  if (DumpLaunch) {
    Chosen.DumpLaunch = DumpLaunch;
    Chosen.DumpDirectory = absolute(DumpDirectory);
    checkWritten(DumpDirectory, sys::fs::create_directories(DumpDirectory));
  }
  return Chosen;
}

StringRef statisticsPath() { return Stats; }
StringRef findingsPath() { return Findings; }
bool predictsTime() { return Timing.getNumOccurrences(); }
StringRef predictionPath() { return Timing; }

} // namespace wavecc::runner
