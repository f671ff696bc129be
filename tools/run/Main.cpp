//===- Main.cpp - wavecc-run: run a HIP program on the simulator ----------===//

#include "runtime/record/FindingLog.h"
#include "runtime/record/PredictionLog.h"
#include "runtime/record/Statistics.h"
#include "support/OffloadBundle.h"
#include "support/targets/GpuInfo.h"
#include "tools/run/Failure.h"
#include "tools/run/Options.h"
#include "tools/run/Program.h"
#include "tools/run/SearchPath.h"
#include "tools/run/SharedFile.h"
#include "tools/run/TimingSummary.h"

#include <sys/personality.h>

using namespace llvm;
using namespace wavecc;
using namespace wavecc::runner;

namespace {

/// Is created before the program starts, so that a bad path is found early.
class OutputFile {
public:
  /// Does nothing if \p Path is empty.
  explicit OutputFile(StringRef Path) : Path(Path) {
    std::error_code Failure;
    if (!Path.empty())
      Out.emplace(Path, Failure);
    checkWritten(Path, Failure);
  }

  void write(function_ref<void(raw_ostream &)> Write) {
    if (!Out)
      return;
    Write(*Out);
    Out->flush();
    checkWritten(Path, Out->error());
  }

private:
  StringRef Path;
  std::optional<raw_fd_ostream> Out;
};

} // namespace

/// Returns whether there were any.
static bool collectFindings(const SimulatorSettings &Chosen, int WaitStatus,
                            OutputFile &Json) {
  record::CollectedFindings All(readSharedFile(Chosen.FindingLog));
  Json.write([&](raw_ostream &Out) {
    All.writeJson(Chosen.FurtherChecks, shellStatusOf(WaitStatus), Out);
  });
  size_t Count = All.Findings.size();
  if (Count &&
      (Chosen.KeepGoing || shellStatusOf(WaitStatus) != CheckFailedStatus))
    errs() << "wavecc-run: " << Count << (Count == 1 ? " finding" : " findings")
           << "; the program ended with status " << shellStatusOf(WaitStatus)
           << '\n';
  return Count;
}

/// For a program that has chosen none.
static const GpuInfo &defaultTarget(const SimulatorSettings &Chosen) {
  return Chosen.Arch.empty() ? defaultGpu()
                             : gpuNamed(processorOf(Chosen.Arch));
}

static Prediction collectPredictions(const SimulatorSettings &Chosen,
                                     OutputFile &Json) {
  Prediction All =
      record::readPredictions(readSharedFile(Chosen.PredictionLog));
  if (All.Board.empty())
    All.Board = Chosen.Board.empty() ? defaultBoard(defaultTarget(Chosen)).Name
                                     : Chosen.Board;
  Json.write([&](raw_ostream &Out) { All.writeJson(Out); });
  if (predictionPath().empty())
    printSummary(All, errs());
  return All;
}

/// Stays beside the program, to read the logs of all its processes at the end.
static int runAndCollect(SimulatorSettings Chosen, const Program &Wanted) {
  OutputFile Statistics(statisticsPath()), Findings(findingsPath()),
      Predictions(predictionPath());
  if (!statisticsPath().empty())
    Chosen.StatisticsLog = createSharedFile();
  if (!Chosen.FurtherChecks.empty())
    Chosen.FindingLog = createSharedFile();
  if (predictsTime())
    Chosen.PredictionLog = createSharedFile();
  Chosen.toEnvironment();
  int WaitStatus = runAsChild(Wanted);

  Prediction Times;
  if (predictsTime())
    Times = collectPredictions(Chosen, Predictions);
  Statistics.write([&](raw_ostream &Out) {
    record::writeStatistics(readSharedFile(Chosen.StatisticsLog),
                            defaultTarget(Chosen).Name, Times, Out);
  });
  if (!Chosen.FindingLog.empty() &&
      collectFindings(Chosen, WaitStatus, Findings) &&
      !wasInterrupted(WaitStatus))
    return CheckFailedStatus;
  return endAs(WaitStatus);
}

/// Host pointers in traced buffers are recognised by their usual addresses,
/// and which lines the timing model samples depends on theirs.
static void disableAddressRandomisation() {
  constexpr unsigned long QueryOnly = 0xffffffff;
  personality(personality(QueryOnly) | ADDR_NO_RANDOMIZE);
}

int main(int Count, char **Arguments) {
  Program Wanted = findProgram(parseOptions(Count, Arguments));
  SimulatorSettings Chosen = settingsFromOptions(Wanted.Path);
  putSimulatorFirst(Arguments[0], Wanted.Path);
  if (!Chosen.Trace.empty() || Chosen.DumpLaunch || predictsTime())
    disableAddressRandomisation();
  if (!statisticsPath().empty() || !Chosen.FurtherChecks.empty() ||
      predictsTime())
    return runAndCollect(Chosen, Wanted);
  Chosen.toEnvironment();
  becomeProgram(Wanted);
}
