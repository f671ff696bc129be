//===- Main.cpp - wavecc, the compiler driver -----------------------------===//
//
// The ROCm-shaped root links several names to this one program: hipcc,
// hipconfig, Clang's and AMD's names for the compiler, the bundler and
// FindHIP's linker helper.
//===----------------------------------------------------------------------===//

#include "driver/Bundler.h"
#include "driver/Queries.h"
#include "driver/cache/Store.h"
#include "driver/jobs/Runner.h"
#include "support/system/Environment.h"

#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace wavecc;

/// The bits of HIPCC_VERBOSE, as hipcc defines them.
enum VerbosityBit { ShowCommands = 1, ShowPaths = 2, ShowArguments = 4 };

/// Prints what the bits of HIPCC_VERBOSE ask for, other than the commands.
static void describe(unsigned Verbosity, ArrayRef<const char *> Words,
                     const Installation &Found) {
  if (Verbosity & ShowPaths)
    printPaths(Found);
  if (Verbosity & ShowArguments)
    outs() << "hipcc-args: "
           << quoteCommand(Command(Words.begin(), Words.end())) << '\n';
}

static Expected<int> compile(CommandLine &Line, ArrayRef<const char *> Words,
                             TemporaryFiles &Temporary) {
  Expected<Installation> Found = findInstallation(Line);
  if (!Found)
    return Found.takeError();
  if (Error E = CacheSettings::read().takeError())
    return E;
  resolveRootPaths(Line, *Found);
  unsigned Verbosity = 0;
  getEnv("HIPCC_VERBOSE").getAsInteger(0, Verbosity);
  describe(Verbosity, Words, *Found);

  if (Error E = Temporary.create())
    return E;
  Expected<Plan> Planned = makePlan(Line, *Found, Temporary.folder());
  if (!Planned)
    return Planned.takeError();
  if (Verbosity & ShowCommands)
    for (const Step &Next : Planned->Steps)
      outs() << "hipcc-cmd: " << quoteCommand(Next.Words) << '\n';
  outs().flush();
  return runPlan(*Planned, Line, *Found, Temporary);
}

static Expected<int> statusOf(Error Outcome) {
  if (Outcome)
    return Outcome;
  return 0;
}

static Personality personalityOf(StringRef Name) {
  if (Name.ends_with("clang++"))
    return Personality::ClangXX;
  if (Name.ends_with("clang") || Name.ends_with("clang-cpp"))
    return Personality::Clang;
  return Personality::Hipcc;
}

static Expected<int> runAs(StringRef Name, ArrayRef<const char *> Words,
                           TemporaryFiles &Temporary) {
  if (Name == "hipconfig")
    return statusOf(answerHipconfig(Words));
  if (Name == "clang-offload-bundler")
    return runBundler(Words);
  // FindHIP passes the folder of the compiler first, unless it knows none.
  if (Name == "hipcc_cmake_linker_helper" && !Words.empty() &&
      sys::fs::is_directory(Words.front()))
    Words = Words.drop_front();

  SmallVector<const char *> All(Words);
  if (Name.ends_with("clang-cpp"))
    All.insert(All.begin(), {"--driver-mode=cpp", "-E"});

  Expected<CommandLine> Line = parseCommandLine(All, personalityOf(Name));
  if (!Line)
    return Line.takeError();
  if (Line->Requested != Query::None)
    return statusOf(answerQuery(*Line));
  return compile(*Line, Words, Temporary);
}

int main(int Count, const char **Words) {
  TemporaryFiles Temporary;
  Expected<int> Status = runAs(sys::path::filename(Words[0]),
                               ArrayRef(Words + 1, Count - 1), Temporary);
  if (!Status)
    WithColor::error(errs(), "wavecc") << toString(Status.takeError()) << '\n';
  outs().flush();
  if (outs().has_error() && !wasInterrupted())
    WithColor::error(errs(), "wavecc")
        << "cannot write the output: " << outs().error().message() << '\n';
  bool Failed = !Status || outs().has_error();
  outs().clear_error();
  return Failed ? 1 : *Status;
}
