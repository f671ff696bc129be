//===- Compare.cpp - From a command line to reports and a status ----------===//

#include "tools/compare/Compare.h"

#include "support/OffloadBundle.h"
#include "tools/compare/Judge.h"
#include "tools/compare/KernelCode.h"
#include "tools/compare/Measure.h"
#include "tools/compare/Predict.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace wavecc::compare {

static constexpr StringLiteral ToolName = "wavecc-compare";

static int exitStatus(std::optional<Verdict> Outcome) {
  switch (Outcome.value_or(Verdict::Same)) {
  case Verdict::Same:
    return 0;
  case Verdict::Different:
    return 1;
  case Verdict::Error:
    return 2;
  case Verdict::Undecided:
    return 3;
  }
  llvm_unreachable("every verdict has a status");
}

/// Fails now, rather than after the runs, if a report could not be saved.
static Error checkDestination(const std::string &Path, const Options &Given) {
  if (Path.empty() || Path == "-")
    return Error::success();
  for (const Argument &Input : Given.Compiler.inputs())
    if (sys::fs::equivalent(Path, Input.Values.front()))
      return createStringError("the report would overwrite the input '" + Path +
                               "'");
  const std::string Absolute = absolutePath(Path);
  if (sys::fs::is_directory(Path))
    return createFileError(Path, make_error_code(std::errc::is_a_directory));
  if (std::error_code Code = sys::fs::access(
          sys::fs::exists(Path) ? Path : sys::path::parent_path(Absolute),
          sys::fs::AccessMode::Write))
    return createFileError(Path, Code);
  return Error::success();
}

static Error runBuilds(const Options &Given, Workspace &Space,
                       TargetReport &Target) {
  if (Given.Does == Mode::Measure)
    return measure(Given, Space, Target);
  if (Given.Does == Mode::Samples)
    return predict(Given, Space, Given.Hardware, Target);
  if (judge(Given, Space, Target) && Given.Predicts && !wasInterrupted())
    if (Error E = predict(Given, Space, Given.Hardware, Target))
      Target.Time.Notes.push_back("There is no prediction: " +
                                  toString(std::move(E)));
  return Error::success();
}

static Error compareBuilds(Options &Given, StringRef Tools, Report &Result) {
  TemporaryFiles Files;
  if (Error E = Files.create())
    return E;
  if (Given.Does == Mode::Measure)
    if (Error E = chooseGpu(Given, Tools, Files))
      return E;
  Workspace Space(Given, Tools.str(), Files);
  const Variant Stock = {.Stock = true}, Wavecc;
  if (Error E = Space.build({Stock, Wavecc}))
    return E;
  Result.Remarks = Space.remarks(Wavecc);
  if (Error E = readKernels({Space.products(Stock), Space.products(Wavecc)})
                    .moveInto(Result.Targets))
    return E;
  // An object without kernels does not say what its targets were.
  if (Result.Targets.empty() && Given.isStatic() && !Given.SkipsHost) {
    Options DeviceOnly = Given;
    DeviceOnly.SkipsHost = true;
    return compareBuilds(DeviceOnly, Tools, Result);
  }
  if (Result.Targets.empty() &&
      (Given.isStatic() || Given.Does == Mode::Measure ||
       (Given.Prebuilt.empty() && !Given.Compiler.has({options::OPT_l}))))
    return createStringError("the sources have no device code");
  // The program may yet compile some.
  if (Result.Targets.empty())
    for (const Argument &A : Given.Compiler.all(options::OPT_offload_arch_EQ))
      for (const std::string &Names : A.Values)
        for (StringRef Arch : split(Names, ','))
          Result.Targets.push_back({.Arch = Arch.str()});

  erase_if(Result.Targets, [&](const TargetReport &Target) {
    return !Given.Arch.empty() && !targetIdMatches(Target.Arch, Given.Arch);
  });
  if (Result.Targets.empty())
    return createStringError(Given.ArchOrigin +
                             " is none of the --offload-arch " +
                             "targets that the program is built for");
  // A GPU runs only one of the targets that fit it.
  if (Given.Does == Mode::Measure)
    Result.Targets.resize(1);
  for (TargetReport &Target : Result.Targets) {
    if (Given.isStatic() || wasInterrupted())
      break;
    if (!Given.Arch.empty())
      Target.Arch = Given.Arch;
    if (Error E = runBuilds(Given, Space, Target)) {
      Result.Targets.clear();
      return E;
    }
  }
  Result.Remarks = Space.remarks(Wavecc);
  return Error::success();
}

static Error save(const Report &Result, const std::string &Path,
                  void (&Write)(const Report &, raw_ostream &)) {
  if (Path.empty())
    return Error::success();
  // Unlike a rename into place, this also suits /dev/stdout and pipes.
  std::error_code Code;
  raw_fd_ostream Stream(Path, Code);
  if (!Code) {
    Write(Result, Stream);
    Stream.flush();
    Code = Stream.error();
    Stream.clear_error();
  }
  return Code ? createFileError(Path, Code) : Error::success();
}

static void complain(StringRef Message) {
  WithColor::error(errs(), ToolName) << printable(Message) << '\n';
}

int compareMain(ArrayRef<const char *> Words, StringRef Tools) {
  Options Given;
  Report Result;
  if (Error E = parseOptions(Words, Given))
    Result.Failure = toString(std::move(E));
  if (Given.Help || Given.Version) {
    outs() << (Given.Help ? helpText() : "wavecc-compare " WAVECC_VERSION "\n");
    return 0;
  }
  const std::array Destinations = {Given.JsonFile, Given.HtmlFile,
                                   Given.MarkdownFile};
  for (const std::string &Path : Destinations)
    if (Error E = checkDestination(Path, Given)) {
      complain(toString(std::move(E)));
      return exitStatus(Verdict::Error);
    }

  std::vector<StringRef> Sources;
  for (const Argument &Input : Given.Compiler.inputs())
    Sources.push_back(sys::path::filename(Input.Values.front()));
  Result.Title = join(Sources, ", ");
  Result.CommandLine =
      (ToolName + " " + quoteCommand(Command(Words.begin(), Words.end())))
          .str();

  // After a slip on the command line, a file's name is not to be trusted.
  const bool Understood = Result.Failure.empty();
  if (Understood)
    if (Error E = compareBuilds(Given, Tools, Result))
      Result.Failure = toString(std::move(E));
  if (!Result.Failure.empty())
    complain(Result.Failure);
  else if (!is_contained(Destinations, "-"))
    writeText(Result, outs());
  outs().flush();

  Error Unsaved = Understood || Given.JsonFile == "-"
                      ? save(Result, Given.JsonFile, writeJson)
                      : Error::success();
  if (Understood)
    Unsaved =
        joinErrors(std::move(Unsaved),
                   joinErrors(save(Result, Given.HtmlFile, writeHtml),
                              save(Result, Given.MarkdownFile, writeMarkdown)));
  if (Unsaved) {
    complain(toString(std::move(Unsaved)));
    return exitStatus(Verdict::Error);
  }
  return exitStatus(Result.verdict());
}

} // namespace wavecc::compare
