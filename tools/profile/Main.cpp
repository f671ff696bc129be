//===- Main.cpp - wavecc-profile: where kernels spend their time ----------===//

#include "support/OpenCLBuilds.h"
#include "support/compile/Compiler.h"
#include "support/system/Environment.h"
#include "support/system/Files.h"
#include "tools/profile/Reports.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

using namespace wavecc;
using namespace wavecc::profile;

static void checkTemporary(std::error_code Code) {
  if (Code)
    fail("cannot make a temporary file: " + Code.message() +
         "; set TMPDIR to a writable folder");
}

namespace {
struct Outcome {
  /// Empty if wavecc-run did not come as far as the program.
  std::string Json;
  int WaitStatus = 0;
};

/// Has kernels that the program compiles while it runs get source lines, and
/// keeps OpenCL's sources for as long as it lives.
class RunTimeSources {
public:
  RunTimeSources() {
    setEnv(compile::FlagsVariable,
           "-gline-tables-only " + getEnv(compile::FlagsVariable).str());
    if (!getEnv(KeepVariable).empty())
      return;
    checkTemporary(sys::fs::createUniqueDirectory("wavecc-profile", Folder));
    setEnv(KeepVariable, Folder);
  }
  RunTimeSources(const RunTimeSources &) = delete;
  ~RunTimeSources() {
    if (!Folder.empty())
      consumeError(errorCodeToError(sys::fs::remove_directories(Folder)));
  }

private:
  SmallString<128> Folder;
};
} // namespace

static void writeOutput(StringRef Path, function_ref<void(raw_ostream &)> Write,
                        sys::fs::OpenFlags Flags = sys::fs::OF_None) {
  if (Path.empty())
    return;
  std::error_code Failure;
  raw_fd_ostream Out(Path, Failure, Flags);
  if (!Failure) {
    Write(Out);
    Out.flush();
    Failure = Out.error();
  }
  if (Failure)
    fail("cannot write '" + Path + "': " + Failure.message());
}

/// Finds a bad path before a long run, and keeps what the files hold until
/// there is something to put in its place.
static void checkOutputs(const Options &Chosen, StringRef Input) {
  std::vector<StringRef> Taken = {Input};
  for (StringRef Path : {Chosen.JsonPath.c_str(), Chosen.HtmlPath.c_str(),
                         Chosen.TextPath.c_str()}) {
    // Opening a pipe would wait for its reader, and closing it would end that.
    if (sys::fs::get_file_type(Path) == sys::fs::file_type::fifo_file)
      continue;
    if (sys::fs::is_regular_file(Path) && any_of(Taken, [&](StringRef Other) {
          return sys::fs::equivalent(Path, Other);
        }))
      fail("'" + Path + "' is " +
           (sys::fs::equivalent(Path, Input) ? "the input" : "another output") +
           ", and would be overwritten");
    writeOutput(Path, [](raw_ostream &) {}, sys::fs::OF_Append);
    Taken.push_back(Path);
  }
}

static Outcome runProgram(const Options &Chosen, StringRef Simulator) {
  SmallString<128> Path;
  checkTemporary(sys::fs::createTemporaryFile("wavecc-profile", "json", Path));
  Command Words = {Simulator.str(), ("--timing=" + Path).str(), "--progress"};
  append_range(Words, Chosen.ForSimulator);
  Words.emplace_back("--");
  append_range(Words, Chosen.Program);
  std::vector<char *> Arguments;
  for (std::string &Word : Words)
    Arguments.push_back(Word.data());
  Arguments.push_back(nullptr);

  Expected<int> WaitStatus = runInForeground([&] {
    execv(Arguments[0], Arguments.data());
    fail("cannot run '" + Simulator + "': " + errnoAsErrorCode().message());
  });
  std::string Json = readFile(Path);
  unlink(Path.c_str());
  if (!WaitStatus)
    fail(toString(WaitStatus.takeError()));
  return {std::move(Json), *WaitStatus};
}

static Outcome readSaved(StringRef Path) {
  auto File = MemoryBuffer::getFileAsStream(Path);
  if (!File)
    fail("cannot read '" + Path + "': " + File.getError().message());
  return {(*File)->getBuffer().str()};
}

static std::string describeEnd(int WaitStatus) {
  std::string How =
      WIFSIGNALED(WaitStatus)
          ? std::string("was ended by a signal (") +
                strsignal(WTERMSIG(WaitStatus)) + ")"
          : "ended with status " + std::to_string(WEXITSTATUS(WaitStatus));
  return "The program " + How + ". These are the launches that finished.";
}

int main(int Count, char **Arguments) {
  const Options Chosen = parseOptions(Count, Arguments);
  const bool Runs = Chosen.SavedPath.empty();
  std::string Input = Runs ? Chosen.Program.front() : Chosen.SavedPath;
  if (Runs && !Input.empty())
    if (ErrorOr<std::string> Found = sys::findProgramByName(Input))
      Input = *Found;
  checkOutputs(Chosen, Input);

  std::optional<RunTimeSources> Sources;
  if (Runs)
    Sources.emplace();
  const std::string Self = sys::fs::getMainExecutable(Arguments[0], &Count);
  const auto [Json, WaitStatus] =
      Runs ? runProgram(Chosen,
                        joinPath(sys::path::parent_path(Self), "wavecc-run"))
           : readSaved(Input);
  if (Json.empty() && WaitStatus) {
    // Otherwise it has said why.
    if (WIFSIGNALED(WaitStatus))
      errs() << "wavecc-profile: error: wavecc-run left no prediction: "
             << strsignal(WTERMSIG(WaitStatus)) << '\n';
    Sources.reset();
    return endAs(WaitStatus);
  }
  Expected<Prediction> All = readPrediction(Json);
  if (!All)
    fail((Runs ? "cannot read what wavecc-run predicted"
               : "'" + Input + "' is not a prediction") +
         ": " + toString(All.takeError()));
  writeOutput(Chosen.JsonPath, [&](raw_ostream &OS) { OS << Json; });

  Profile Whole = makeProfile(*All, Chosen.Shown, Input);
  Sources.reset();
  Whole.Title = Runs ? quoteCommand(Chosen.Program) : Input;
  if (WaitStatus)
    Whole.Notes.push_back(describeEnd(WaitStatus));
  std::vector<Finding> Findings = findingsOf(Whole);
  // The page is first, since a pipe's reader may not take all of the text.
  writeOutput(Chosen.HtmlPath,
              [&](raw_ostream &OS) { writeHtml(Whole, Findings, OS); });
  writeOutput(Chosen.TextPath.empty() ? "-" : Chosen.TextPath,
              [&](raw_ostream &OS) {
                // The program's last line may lack its end.
                OS << (Runs && Chosen.TextPath.empty() ? "\n" : "");
                writeText(Whole, Findings, OS);
              });
  return endAs(WaitStatus);
}
