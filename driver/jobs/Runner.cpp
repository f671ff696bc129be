//===- Runner.cpp - Carry out a plan --------------------------------------===//
//
// For HIP, Clang's driver only lists its jobs, and they run from here: side by
// side where one does not read another's output, and with the header cache.
// What they print is held back and shown in Clang's order, up to the first
// failure, so the user sees what Clang alone would have shown.
//===----------------------------------------------------------------------===//

#include "driver/jobs/Runner.h"

#include "driver/cache/HeaderCache.h"
#include "driver/jobs/Dependencies.h"
#include "driver/jobs/JobSlots.h"
#include "support/ManifestFolder.h"
#include "support/PassNames.h"

#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

#include <thread>

using namespace llvm;
using namespace clang::options;

namespace wavecc {
namespace {

struct Context {
  const CommandLine &Line;
  const Installation &Found;
  Scratch &Temporary;
  bool PassesManifests;
  /// A copy of standard input, if a source comes from there.
  std::string Input;
};

struct Task {
  Job What;
  Redirects Printed;
  /// The earlier tasks that must succeed first.
  std::vector<size_t> After;
  pid_t Child = 0;
  std::optional<int> Status;

  bool isRunning() const { return Child && !Status; }
};

/// Leaves /dev/null, /dev/stdout and the like alone.
void removeOutput(StringRef Path) {
  if (Path != "-" && sys::fs::get_file_type(Path, /*Follow=*/false) ==
                         sys::fs::file_type::regular_file)
    consumeError(errorCodeToError(sys::fs::remove(Path)));
}

bool mustFollow(const Job &Later, const Job &Earlier) {
  // Nothing is known of what another tool does without -o.
  auto IsOpaque = [](const Job &J) {
    return !J.Frontend && J.output().empty();
  };
  if (IsOpaque(Later) || IsOpaque(Earlier))
    return true;
  StringRef Output = Earlier.output();
  return !Output.empty() && Output != "-" &&
         any_of(Later.Words,
                [&](StringRef Word) { return Word.contains(Output); });
}

/// Whether \p Host waits for the list of clones that \p Device writes.
bool readsManifestOf(const Job &Host, const Job &Device) {
  return Host.Frontend && !Host.Frontend->has({OPT_fcuda_is_device}) &&
         Device.Frontend && Device.Frontend->has({OPT_fcuda_is_device}) &&
         Host.Frontend->source() == Device.Frontend->source();
}

std::vector<Task> makeTasks(std::vector<Job> Jobs, const Context &C) {
  // Clang looked at a file when it decided about colours.
  bool AddColours =
      errs().has_colors() && variable("NO_COLOR").empty() &&
      !C.Line.has({OPT_fcolor_diagnostics, OPT_fno_color_diagnostics});
  AddColours &= C.Line.value(OPT_fdiagnostics_color_EQ) != "never";

  std::vector<Task> Tasks;
  for (Job &Next : Jobs) {
    if (Next.Frontend && AddColours)
      Next.Frontend->Arguments.push_back(
          {OPT_fcolor_diagnostics, {"-fcolor-diagnostics"}});
    Task New{
        std::move(Next),
        {C.Temporary.newFile(".out"), C.Temporary.newFile(".err"), C.Input}};
    for (auto [Index, Earlier] : enumerate(Tasks))
      if (mustFollow(New.What, Earlier.What) ||
          (C.PassesManifests && readsManifestOf(New.What, Earlier.What)))
        New.After.push_back(Index);
    Tasks.push_back(std::move(New));
  }
  return Tasks;
}

Expected<pid_t> start(const Task &Next, const Context &C) {
  const Job &What = Next.What;
  if (!What.Frontend)
    return spawn(What.Words, Next.Printed);
  Command Plain = What.Frontend->words(
      What.DependencyFile.empty() ? Command() : listFlags(What.DependencyFile));
  if (!C.Line.UsePlugin || !C.Line.UseHeaderCache || !What.Frontend->readsHip())
    return spawn(Plain, Next.Printed);
  return spawnTask([&] {
    return compileWithHeaderCache(What, Plain, Next.Printed,
                                  C.Found.includeFolder());
  });
}

/// Starts what can start. Returns whether a task is waiting only for a slot.
Expected<bool> startTasks(std::vector<Task> &Tasks, JobSlots &Slots,
                          const Context &C) {
  for (Task &Next : Tasks) {
    if (Next.Status.value_or(0) != 0)
      break;
    if (Next.Child ||
        any_of(Next.After, [&](size_t I) { return Tasks[I].Status != 0; }))
      continue;
    if (!Slots.tryAcquire())
      return true;
    if (Error E = start(Next, C).moveInto(Next.Child))
      return E;
  }
  return false;
}

/// Runs tasks until \p Wanted has ended, or an interrupt comes.
Error runUntil(const Task &Wanted, std::vector<Task> &Tasks, JobSlots &Slots,
               const Context &C) {
  while (!Wanted.Status && !wasInterrupted()) {
    Expected<bool> NeedsSlot = startTasks(Tasks, Slots, C);
    if (!NeedsSlot)
      return NeedsSlot.takeError();
    std::optional<Exit> Ended = waitForChild(!*NeedsSlot || !Slots.isShared());
    if (!Ended) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      continue;
    }
    for (Task &Candidate : Tasks) {
      if (Candidate.isRunning() && Candidate.Child == Ended->Child) {
        Candidate.Status = Ended->Status;
        Slots.release();
      }
    }
  }
  return Error::success();
}

/// Says what Clang's driver says when a tool other than itself fails.
void reportToolFailure(const Task &Failed) {
  const Command &Words = Failed.What.Words;
  StringRef Program = sys::path::filename(Words.front());
  StringRef Tool = is_contained(Words, "elf64_amdgpu") ? "amdgcn-link"
                   : Program.contains("bundler")       ? Program
                   : is_contained(Words, "-cc1as")     ? ""
                                                       : "linker";
  if (!Tool.empty())
    WithColor::error(errs(), "clang")
        << Tool << " command failed with exit code " << *Failed.Status
        << " (use -v to see invocation)\n";
}

/// Gives no status if a job crashed, since only Clang's driver can report that.
Expected<std::optional<int>> runTasks(std::vector<Task> &Tasks, JobSlots &Slots,
                                      const Context &C) {
  for (const Task &Next : Tasks) {
    if (Error E = runUntil(Next, Tasks, Slots, C))
      return E;
    if (wasInterrupted())
      return 1;
    if (*Next.Status > 1)
      return std::nullopt;
    outs() << readFile(Next.Printed.Out);
    outs().flush();
    errs() << readFile(Next.Printed.Err);
    if (*Next.Status == 0)
      continue;
    if (!Next.What.Frontend)
      reportToolFailure(Next);
    return *Next.Status;
  }
  return 0;
}

/// Gives no status if Clang's driver has to run \p Words itself.
Expected<std::optional<int>> runAsJobs(const Command &Words, const Context &C) {
  std::optional<JobList> List = listJobs(Words, C.Temporary);
  if (!List)
    return std::nullopt;
  errs() << List->Messages;
  std::vector<DependencyRequest> Requests =
      redirectDependencies(List->Jobs, C.Line, C.Temporary);
  std::vector<Task> Tasks = makeTasks(std::move(List->Jobs), C);

  JobSlots Slots(C.Line.ParallelJobs);
  Expected<std::optional<int>> Status = runTasks(Tasks, Slots, C);
  stopChildren();
  for (const Task &Next : Tasks)
    if (Next.Child && Next.Status != 0)
      removeOutput(Next.What.output());
  if (!Status || wasInterrupted())
    return Status;
  for (const DependencyRequest &Request : Requests) {
    if (Error E = writeDependencies(Request)) {
      // An object without its dependencies would never be rebuilt.
      removeOutput(Tasks.back().What.output());
      return E;
    }
  }
  return Status;
}

/// \p Words, with a response file if they are too long for one command.
Expected<Command> withinSystemLimits(const Command &Words, Scratch &Temporary) {
  if (fitsInOneCommand(Words))
    return Words;
  std::string Text;
  raw_string_ostream Stream(Text);
  for (StringRef Word : drop_begin(Words)) {
    sys::printArg(Stream, Word, true);
    Stream << '\n';
  }
  std::string Path = Temporary.newFile(".rsp");
  if (Error E = writeFile(Path, Text))
    return E;
  return Command{Words.front(), "@" + Path};
}

Expected<int> runStep(const Step &Next, StringRef Output, const Context &C) {
  Expected<Command> Words = withinSystemLimits(Next.Words, C.Temporary);
  if (!Words)
    return Words.takeError();
  if (Next.MaySplit) {
    Expected<std::optional<int>> Status = runAsJobs(*Words, C);
    if (!Status)
      return Status.takeError();
    if (*Status || wasInterrupted())
      return Status->value_or(1);
  }

  std::string Before = stampOf(Output);
  Expected<Exit> Ended = run(*Words, {.In = C.Input});
  if (!Ended)
    return Ended.takeError();
  if (Ended->Status > 128 && stampOf(Output) != Before)
    removeOutput(Output);
  return Ended->Status;
}

/// A child does the reading, so that an interrupt can end it.
Error copyStandardInput(const std::string &Path) {
  Expected<Exit> Ended = run({"cat"}, {.Out = Path});
  if (!Ended)
    return Ended.takeError();
  return Ended->Status == 0 || wasInterrupted()
             ? Error::success()
             : failure("cannot read the standard input");
}

} // namespace

Expected<int> runPlan(const Plan &Planned, const CommandLine &Line,
                      const Installation &Found, Scratch &Temporary) {
  setenv(DisableVariable.str().c_str(), Planned.DisabledInLink.c_str(), 1);
  setenv(ManifestVariable.str().c_str(), Planned.Manifests.c_str(), 1);
  Context C{Line, Found, Temporary, !Planned.Manifests.empty()};
  // A HIP source is read once for each target and once for the host.
  if (any_of(Line.inputs(), [](const Argument &A) {
        return A.isHip() && A.Values.front() == "-";
      })) {
    C.Input = Temporary.newFile(".in");
    if (Error E = copyStandardInput(C.Input))
      return E;
  }
  for (const Step &Next : Planned.Steps) {
    Expected<int> Status = runStep(Next, Planned.Output, C);
    if (!Status || *Status != 0)
      return Status;
  }
  return 0;
}

} // namespace wavecc
