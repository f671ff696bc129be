//===- Workspace.cpp - Build and run variants of the user's program -------===//

#include "tools/compare/Workspace.h"

#include "support/AddressRegions.h"
#include "support/OpenCLBuilds.h"
#include "support/compile/Compiler.h"
#include "support/system/Environment.h"
#include "support/system/Files.h"
#include "tools/compare/Bugs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"

#include <fstream>

using namespace llvm;
using namespace clang::options;

namespace wavecc::compare {

std::string Variant::describe() const {
  std::string Text = Stock ? "stock" : "wavecc";
  if (!PassesOff.empty())
    Text += " without " + join(PassesOff, ", ");
  if (Level == Strictness::ZeroedLocals)
    return Text + " (zeroed locals)";
  return Text + (Level == Strictness::ExactRounding ? " (exact rounding)" : "");
}

Workspace::Workspace(const Options &Given, std::string Tools,
                     TemporaryFiles &Files)
    : Given(Given), Tools(std::move(Tools)), Files(Files),
      RunTimeFlags(getEnv(compile::FlagsVariable)) {}

std::vector<Workspace::Product> Workspace::planProducts() const {
  if (!Given.Prebuilt.empty())
    return {};
  // Without a link there is no main() to miss. The host code is still compiled,
  // since a file without it gets no clones.
  const bool Links =
      !Given.isStatic() || Given.Compiler.isOn(OPT_fgpu_rdc, OPT_fno_gpu_rdc);
  std::vector<Product> Plan;
  Product Linked;
  for (const Argument &Input : Given.Compiler.inputs()) {
    std::string Stem = sys::path::stem(Input.Values.front()).str();
    if (Input.isOpenCL() || (Input.isHip() && !Links)) {
      while (any_of(Plan, [&](auto &P) { return P.Name == Stem + ".hsaco"; }))
        Stem += "_";
      Plan.push_back({Stem + ".hsaco", {&Input}, {"-Qunused-arguments"}});
      if (Input.isHip())
        append_range(Plan.back().Flags, Given.SkipsHost
                                            ? Command{"--genco"}
                                            : Command{"-c", "-fno-lto"});
    } else if (Links) {
      if (Linked.Inputs.empty())
        Linked.Name = Stem;
      Linked.Inputs.push_back(&Input);
    }
  }
  if (Given.isStatic())
    Linked.Flags = {"-shared", "-fPIC"};
  if (!Linked.Inputs.empty())
    Plan.insert(Plan.begin(), Linked);
  return Plan;
}

Command Workspace::variantFlags(const Variant &V) const {
  Command Words;
  if (V.Stock)
    Words.push_back("-fno-wavecc");
  for (const std::string &Pass :
       concat<const std::string>(Given.Compiler.DisabledPasses, V.PassesOff))
    Words.push_back("-fno-wavecc-" + Pass);
  if (V.Level >= Strictness::ZeroedLocals)
    Words.push_back("-ftrivial-auto-var-init=zero");
  if (V.Level >= Strictness::ExactRounding)
    Words.insert(Words.end(), {"-fno-fast-math", "-ffp-contract=off",
                               "-Wno-overriding-option"});
  return Words;
}

Command Workspace::compileCommand(const Variant &V, const Product &P,
                                  StringRef Folder) const {
  const CommandLine &Line = Given.Compiler;
  Command Words = {joinPath(Tools, "wavecc")};
  for (const Argument &A : Line.Arguments) {
    // -std= names the host program's language.
    if ((A.Id == OPT_INPUT && !is_contained(P.Inputs, &A)) ||
        (A.Id == OPT_std_EQ && P.Inputs.front()->isOpenCL() &&
         Line.hasHipSources()))
      continue;
    if (A.Id == OPT_INPUT)
      Words.insert(Words.end(),
                   {"-x", A.Language.empty() ? "none" : A.Language});
    append_range(Words, A.Words);
  }
  append_range(Words, P.Flags);
  if (!Line.UseHeaderCache)
    Words.push_back("-fno-wavecc-cache");
  if (Line.ClonesInGraphs)
    Words.push_back("-fwavecc-graph-clones");
  if (Line.RecordsLaunches)
    Words.push_back("-fwavecc-profile-generate");
  for (const std::string &Profile : Line.Profiles)
    Words.push_back("-fwavecc-profile-use=" + Profile);
  if (V.Level >= Strictness::ExactRounding)
    erase_if(Words, [](StringRef Word) {
      return is_contained(RelaxedOpenCLOptions, Word);
    });
  append_range(Words, variantFlags(V));
  // Stock gets the remark flags too, as they make Clang track source lines.
  Words.insert(Words.end(),
               {"-Rpass=wavecc", "-Rpass-missed=wavecc",
                "-fno-color-diagnostics", "-o", joinPath(Folder, P.Name)});
  return Words;
}

Error Workspace::build(ArrayRef<Variant> Variants) {
  std::vector<Job> Jobs;
  std::vector<const Variant *> Owners;
  std::vector<std::string> Names;
  std::map<Variant, Built> New;
  for (const Variant &V : Variants) {
    if (Builds.contains(V))
      continue;
    const std::string Folder = New[V].Folder = Files.newFile(".build");
    New[V].Kept = Files.newFile(".kernels");
    for (const std::string &Each : {Folder, New[V].Kept})
      if (std::error_code Code = sys::fs::create_directory(Each))
        return createFileError(Each, Code);
    Names.push_back(V.describe());
    for (const Product &P : Products) {
      Jobs.push_back({compileCommand(V, P, Folder), Files.newFile(".out"),
                      Files.newFile(".err")});
      Owners.push_back(&V);
    }
  }

  Expected<std::vector<int>> Statuses =
      runAll(Jobs, [&] { return "building " + join(Names, " and "); });
  if (!Statuses)
    return Statuses.takeError();
  for (auto [Done, Owner, Status] : zip_equal(Jobs, Owners, *Statuses)) {
    const std::string Diagnostics = readFile(Done.Err);
    if (Status != 0)
      return createStringError("the " + Owner->describe() + " build failed:\n" +
                               StringRef(Diagnostics).rtrim());
    New[*Owner].Diagnostics += Diagnostics;
  }
  Builds.merge(New);
  return Error::success();
}

std::vector<std::string> Workspace::products(const Variant &V) const {
  std::vector<std::string> Paths;
  Paths.reserve(Products.size());
  for (const Product &P : Products)
    Paths.push_back(joinPath(Builds.at(V).Folder, P.Name));
  return Paths;
}

/// Sorted.
static std::vector<std::string> keptFiles(StringRef Folder, StringRef Suffix) {
  std::vector<std::string> Names = listFolder(Folder);
  erase_if(Names, [&](StringRef Name) { return !Name.ends_with(Suffix); });
  sort(Names);
  return Names;
}

std::string Workspace::keptFolder() const {
  return joinPath(Files.folder(), "kernels");
}

void Workspace::prepareRunTimeBuilds(const Variant &Of) const {
  // The environment has the same size for every variant, or the stack would
  // move. This is more than the flags that switch all passes off.
  constexpr size_t FlagsWidth = 2048;
  std::string Flags = join(variantFlags(Of), " ");
  Flags.resize(std::max(Flags.size(), FlagsWidth), ' ');
  setEnv(compile::FlagsVariable, RunTimeFlags + " " + Flags);
  setEnv(KeepVariable, keptFolder());
}

Error Workspace::collectRunTimeBuilds(const Variant &Of) const {
  const std::string &Folder = Builds.at(Of).Kept;
  for (StringRef Suffix : {KeptCodeSuffix, KeptLogSuffix})
    for (const std::string &Name : keptFiles(keptFolder(), Suffix))
      if (std::error_code Code = sys::fs::rename(joinPath(keptFolder(), Name),
                                                 joinPath(Folder, Name)))
        return createFileError(Name, Code);
  return Error::success();
}

Both<std::vector<std::string>>
Workspace::builtAtRunTime(const Both<Variant> &Of) const {
  Both<std::vector<std::string>> Paths;
  for (const bool IsStock : {true, false}) {
    const std::string &Folder = Builds.at(Of.of(IsStock)).Kept;
    std::vector<std::string> Names = keptFiles(Folder, KeptCodeSuffix);
    // The host may choose other sources or options for the two. Those come
    // last, and pair off as far as they go.
    std::ranges::sort(Names, {}, [&](const std::string &Name) {
      const std::string Other = joinPath(Builds.at(Of.of(!IsStock)).Kept, Name);
      return std::pair(!sys::fs::exists(Other), StringRef(Name));
    });
    for (const std::string &Name : Names)
      Paths.of(IsStock).push_back(joinPath(Folder, Name));
  }
  const size_t Pairs = std::min(Paths.Stock.size(), Paths.Wavecc.size());
  Paths.Stock.resize(Pairs);
  Paths.Wavecc.resize(Pairs);
  return Paths;
}

std::vector<Remark> Workspace::remarks(const Variant &V) const {
  // A device link's remarks have neither "remark:" nor the name of the pass.
  const Regex Shape("^(.+):([0-9]+):([0-9]+): (.*)$");
  const Regex Tail("^remark: (.*) \\[-Rpass(-missed)?=wavecc-(.*)\\]$");
  const Regex Diagnostic("^(note|warning|remark): ");
  std::set<Remark> Found;
  const std::string &Folder = Builds.at(V).Kept;
  std::string Diagnostics = Builds.at(V).Diagnostics;
  for (const std::string &Name : keptFiles(Folder, KeptLogSuffix))
    Diagnostics += readFile(joinPath(Folder, Name));
  for (StringRef Line : split(Diagnostics, '\n')) {
    SmallVector<StringRef> Parts, Said;
    if (Line.starts_with(" ") || !Shape.match(Line, &Parts))
      continue;
    Remark R = {.File = Parts[1].str(), .Message = Parts[4].str()};
    if (!to_integer(Parts[2], R.Line) || !to_integer(Parts[3], R.Column))
      continue;
    if (Tail.match(Parts[4], &Said)) {
      R.Message = Said[1];
      R.Missed = !Said[2].empty();
      R.Pass = Said[3];
    } else if (Diagnostic.match(Parts[4])) {
      continue;
    }
    Found.insert(std::move(R));
  }

  std::vector<Remark> Remarks(Found.begin(), Found.end());
  std::string File, Text;
  SmallVector<StringRef> Lines;
  for (Remark &R : Remarks) {
    if (R.File != File) {
      File = R.File;
      Text = sys::fs::is_regular_file(File) ? readFile(File) : "";
      Lines = to_vector(split(Text, '\n'));
    }
    if (R.Line >= 1 && R.Line <= Lines.size())
      R.SourceLine = Lines[R.Line - 1].trim();
    if (R.File.starts_with(keptFolder()))
      R.File = sys::path::filename(File);
  }
  return Remarks;
}

Command Workspace::simulator(StringRef Arch) const {
  Command Words = {joinPath(Tools, "wavecc-run"), "--arch=" + Arch.str()};
  append_range(Words, Given.SimulatorFlags);
  if (none_of(Words, [](StringRef W) { return W.starts_with("--threads="); }))
    Words.push_back("--threads=1");
  return Words;
}

Command Workspace::launcherFor(const RunRequest &Request,
                               StringRef Records) const {
  Command Words = simulator(Request.Arch);
  Words.insert(Words.end(), {"--trace=" + joinPath(Records, "trace"),
                             "--stats=" + joinPath(Records, "stats")});
  if (Request.Reversed)
    Words.push_back("--order=reverse");
  if (Request.InstructionLimit && !Given.LimitsInstructions)
    Words.push_back("--max-instructions=" + utostr(Request.InstructionLimit));
  if (!Request.Checks.empty())
    Words.insert(Words.end(), {"--check=" + Request.Checks, "--keep-going",
                               "--findings=" + joinPath(Records, "findings")});
  if (Request.DumpLaunch)
    Words.insert(Words.end(), {"--dump-launch=" + utostr(Request.DumpLaunch),
                               ("--dump-dir=" + Records).str()});
  return Words;
}

Expected<Run> Workspace::runUnder(Command Launcher, const Variant &Of,
                                  unsigned TimeoutSeconds, Activity Describe) {
  assert(!Given.isStatic() && "a static comparison builds no program");
  // Every variant runs from one path, since programs print their own.
  const std::string Home = Builds.at(Of).Folder;
  const std::string Stage = joinPath(Files.folder(), "run");
  Job Program = {std::move(Launcher), Files.newFile(".out"),
                 Files.newFile(".err")};
  Program.Words.push_back(Products.empty()
                              ? Given.Prebuilt
                              : joinPath(Stage, Products.front().Name));
  for (const std::string &Word : Given.ProgramArguments) {
    const bool NamesCodeObject =
        !Products.empty() &&
        any_of(drop_begin(Products),
               [&](const Product &P) { return P.Name == Word; });
    Program.Words.push_back(NamesCodeObject ? joinPath(Stage, Word) : Word);
  }

  prepareRunTimeBuilds(Of);
  if (std::error_code Code = sys::fs::rename(Home, Stage))
    return createFileError(Stage, Code);
  Expected<Ending> End = Runner.run(Program, TimeoutSeconds, Describe);
  const std::error_code MovedBack = sys::fs::rename(Stage, Home);
  if (!End)
    return End.takeError();
  if (MovedBack)
    return createFileError(Stage, MovedBack);
  if (Error E = collectRunTimeBuilds(Of))
    return E;
  return Run{.End = *End,
             .Streams = {readFile(Program.Out), readFile(Program.Err)}};
}

std::string describeStatus(const Run &Ran) {
  std::string Text = Ran.End.crashed()
                         ? "signal " + itostr(Ran.End.Status - SignalStatusBase)
                         : "exit status " + itostr(Ran.End.Status);
  const StringRef Said =
      StringRef(Ran.Streams[Ran.Streams[1].empty() ? 0 : 1]).trim();
  constexpr size_t LongestReport = 2000;
  if (!Ran.End.Status || Said.empty())
    return Text;
  return Text + ", after printing:\n" + Said.take_back(LongestReport).str();
}

static Error readTrace(StringRef Records, Run &Result) {
  std::ifstream Trace(joinPath(Records, "trace"));
  // A run that was killed may leave half a line.
  for (std::string Line; std::getline(Trace, Line) && !Trace.eof();) {
    Expected<TraceRecord> Record = parseTraceRecord(Line);
    if (!Record)
      return Record.takeError();
    if (auto *Problem = std::get_if<TracedProblem>(&*Record)) {
      const bool GoesOn =
          Problem->Kind == "unsupported-call" || Problem->Kind == "no-code";
      std::optional<TracedProblem> &First =
          GoesOn ? Result.Refusal : Result.Stop;
      First = First.value_or(*Problem);
      continue;
    }
    auto &Traced = std::get<TracedLaunch>(*Record);
    std::ranges::sort(Traced.Buffers, {}, &TracedBuffer::Name);
    Result.Launches.push_back(std::move(Traced));
  }
  return Error::success();
}

static Figures figuresOf(const json::Object &Entry) {
  Figures Counts;
  const json::Object *Classes = Entry.getObject("instructions");
  for (const MetricInfo &M : allMetrics()) {
    if (M.Id == Metric::CodeInstructions || M.Id == Metric::CodeOccupancy)
      continue;
    const StringRef Key = M.Id == Metric::Instructions ? "total" : M.JsonKey;
    const json::Object &Holder =
        Classes && Classes->get(Key) ? *Classes : Entry;
    Counts[M.Id] = Holder.getInteger(Key).value_or(0);
  }
  return Counts;
}

static Error readStatistics(StringRef Text, Run &Result) {
  Expected<json::Value> File = json::parse(Text);
  if (!File)
    return File.takeError();
  const json::Object *Top = File->getAsObject();
  const json::Array *Kernels = Top ? Top->getArray("kernels") : nullptr;
  if (!Kernels)
    return createStringError("the simulator's statistics list no kernels");
  for (const json::Value &Value : *Kernels)
    if (const json::Object *Entry = Value.getAsObject()) {
      auto TextOf = [&](StringRef Key) {
        return Entry->getString(Key).value_or("").str();
      };
      Result.Counts[{TextOf("name"), TextOf("variant")}] = figuresOf(*Entry);
    }
  return Error::success();
}

Expected<Run> Workspace::run(const RunRequest &Request) {
  if (Error E = build(Request.Of))
    return E;
  // This name is in the program's environment. A longer one would move the
  // stack, and the program would seem not to repeat itself.
  const std::string Records =
      joinPath(Files.folder(), formatv("records-{0,0+6}", RunCount++).str());
  if (std::error_code Code = sys::fs::create_directory(Records))
    return createFileError(Records, Code);

  setEnv(TraceAddressesVariable, Request.ListsAddresses ? "words" : "hashes");
  if (Request.Moved)
    setEnv(MoveAddressesVariable, "1");
  else
    unsetenv(MoveAddressesVariable);
  std::ifstream Trace;
  size_t Launches = 0;
  auto Describe = [&] {
    if (!Trace.is_open())
      Trace.open(joinPath(Records, "trace"));
    Launches += std::count(std::istreambuf_iterator<char>(Trace), {}, '\n');
    return formatv("running {0} on {1}: launch {2}{3}", Request.Of.describe(),
                   Request.Arch, Launches + 1,
                   Launches < Request.ExpectedLaunches
                       ? " of " + utostr(Request.ExpectedLaunches)
                       : "")
        .str();
  };
  Run Result;
  Error Failure = runUnder(launcherFor(Request, Records), Request.Of,
                           Given.TimeoutSeconds, Describe)
                      .moveInto(Result);
  unsetenv(TraceAddressesVariable);
  unsetenv(MoveAddressesVariable);
  if (Failure)
    return Failure;

  if (Error E = readTrace(Records, Result))
    return E;
  const std::string Dumped = readFile(joinPath(Records, DumpListName));
  size_t Index = 0;
  for (StringRef Name : split(Dumped, '\n'))
    if (!Name.empty())
      Result.Dumps[Name.str()] = joinPath(Records, dumpFileName(Index++));
  const std::string Statistics = readFile(joinPath(Records, "stats"));
  if (Statistics.empty() && Result.End.TimedOut)
    return Result;
  if (Statistics.empty())
    return createStringError("the simulator did not run the program:\n" +
                             StringRef(Result.Streams[1]).rtrim());
  if (Error E = readStatistics(Statistics, Result))
    return E;
  if (!Request.Checks.empty() && !Result.End.TimedOut)
    if (Error E = readBugs(readFile(joinPath(Records, "findings")))
                      .moveInto(Result.Bugs))
      return E;
  return Result;
}

} // namespace wavecc::compare
