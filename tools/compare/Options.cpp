//===- Options.cpp - wavecc-compare's command line ------------------------===//

#include "tools/compare/Options.h"

#include "support/OffloadBundle.h"
#include "support/compile/Compiler.h"
#include "support/system/Paths.h"
#include "support/targets/GpuInfo.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc::compare {

StringRef helpText() {
  return R"(Usage: wavecc-compare [OPTIONS] SOURCE... [FLAGS...] [-- ARGUMENTS...]
       wavecc-compare [OPTIONS] PROGRAM [-- ARGUMENTS...]

Builds a program with stock Clang and with wavecc, runs both on the simulator,
predicts their time on a GPU, and compares their device buffers, output and exit
status. FLAGS go to the compiler and ARGUMENTS to the program. Kernels that it
compiles while it runs, with OpenCL or hipRTC, are built both ways too. For
those alone, name the PROGRAM itself.

  --static              only compare the compiled code; needs no main()
  --only-samples        only predict the time, of a full-size problem
  --gpu                 only measure the time, on this machine's GPU
  --gpu=simulator       try that out without one; the times are the CPU's
  --rounds=N            with --gpu, time each build N times (default: 10)
  --board=NAME          predict for this board, such as mi210
  --no-prediction       do not predict the time
  --json[=FILE]         write the report as JSON (default: standard output)
  --html[=FILE]         write it as one page (default: wavecc-compare.html)
  --markdown[=FILE]     write its times as a table (default: standard output)
  --arch=TARGET         the one target to compare (default: each
                        --offload-arch, or gfx942)
  --timeout=SECONDS     end a run after this long
  --max-instructions=N  end a run when a launch executes this many
  --threads=N           simulate on N threads; only 1, the default, repeats
                        the order of atomics from run to run
  --no-checks           run without the simulator's checks
  --help, --version

Exit status: 0 same, 1 different, 2 error, 3 undecided. Without a verdict
it is 0 or 2.
)";
}

static constexpr unsigned DefaultRounds = 10, MostRounds = 10'000;

static Error chooseMode(Mode Wanted, Options &Parsed) {
  if (Parsed.Does != Mode::Verdict && Parsed.Does != Wanted)
    return createStringError(
        "--static, --only-samples and --gpu exclude one another");
  Parsed.Does = Wanted;
  return Error::success();
}

/// Takes wavecc-compare's own option from the front of \p Rest, if it has one.
static Expected<bool> takeOwnOption(ArrayRef<const char *> &Rest,
                                    Options &Parsed) {
  const StringRef Word = Rest.front();
  auto [Name, Value] = Word.split('=');
  const StringRef Next = Rest.size() > 1 ? Rest[1] : "";
  auto TakeNextIf = [&](bool Fits) {
    if (Fits && Name == Word) {
      Value = Next;
      Rest = Rest.drop_front();
    }
  };

  if (Word == "--static" || Word == "--only-samples") {
    if (Error E = chooseMode(Word == "--static" ? Mode::Static : Mode::Samples,
                             Parsed))
      return E;
  } else if (Name == "--gpu") {
    Parsed.MeasuresSimulator = Value == "simulator";
    if (Name != Word && !Parsed.MeasuresSimulator)
      return createStringError("--gpu takes only 'simulator', not '" + Value +
                               "'; HIP_VISIBLE_DEVICES chooses among GPUs");
    if (Error E = chooseMode(Mode::Measure, Parsed))
      return E;
  } else if (Name == "--rounds") {
    TakeNextIf(!Next.empty());
    if (Value.getAsInteger(10, Parsed.Rounds) || Parsed.Rounds < 2 ||
        Parsed.Rounds > MostRounds)
      return createStringError("--rounds needs a number from 2 to " +
                               Twine(MostRounds) + ", not '" + Value + "'");
  } else if (Name == "--board") {
    TakeNextIf(!Next.empty());
    if (Error E = parseBoard(Value).moveInto(Parsed.Hardware))
      return E;
  } else if (Word == "--no-prediction") {
    Parsed.Predicts = false;
  } else if (Name == "--markdown") {
    TakeNextIf(Next == "-" || Next.ends_with(".md"));
    Parsed.MarkdownFile = Value.empty() ? "-" : Value;
  } else if (Word == "--help" || Word == "-h") {
    Parsed.Help = true;
  } else if (Word == "--version") {
    Parsed.Version = true;
  } else if (Word == "--no-checks") {
    Parsed.SimulatorFlags.push_back(Word.str());
  } else if (Name == "--json") {
    TakeNextIf(Next == "-" || Next.ends_with(".json"));
    Parsed.JsonFile = Value.empty() ? "-" : Value;
  } else if (Name == "--html") {
    TakeNextIf(Next == "-" || Next.ends_with(".html") ||
               Next.ends_with(".htm"));
    Parsed.HtmlFile = Value.empty() ? "wavecc-compare.html" : Value;
  } else if (Name == "--arch") {
    TakeNextIf(!Next.empty());
    if (Value.empty())
      return createStringError("--arch needs a target, such as gfx942");
    Parsed.Arch = Value;
    Parsed.ArchOrigin = "--arch=" + Parsed.Arch;
  } else if (is_contained({"--timeout", "--threads", "--max-instructions"},
                          Name)) {
    TakeNextIf(!Next.empty());
    uint64_t Number = 0;
    if (Value.getAsInteger(10, Number) || Number == 0)
      return createStringError(Name + " needs a positive number, not '" +
                               Value + "'");
    if (Name == "--timeout")
      Parsed.TimeoutSeconds = std::min<uint64_t>(Number, UINT_MAX);
    else
      Parsed.SimulatorFlags.push_back((Name + "=" + Value).str());
    Parsed.LimitsInstructions |= Name == "--max-instructions";
  } else {
    return false;
  }
  Rest = Rest.drop_front();
  return true;
}

void addDefaultTarget(CommandLine &Line, StringRef Arch) {
  if (!Line.has({OPT_offload_arch_EQ}) &&
      !Line.value(OPT_mcpu_EQ).starts_with("gfx"))
    Line.Arguments.push_back(
        {OPT_offload_arch_EQ, {"--offload-arch=" + Arch.str()}, {Arch.str()}});
}

static Error checkDestinationsDiffer(const Options &Parsed) {
  const std::pair<StringRef, StringRef> Reports[] = {
      {"--json", Parsed.JsonFile},
      {"--html", Parsed.HtmlFile},
      {"--markdown", Parsed.MarkdownFile}};
  for (auto [Index, One] : enumerate(Reports))
    for (const auto &Other : drop_begin(Reports, Index + 1))
      if (!One.second.empty() && One.second == Other.second)
        return createStringError(One.first + " and " + Other.first +
                                 " cannot both write to '" + One.second + "'");
  return Error::success();
}

static Error settleTiming(Options &Parsed) {
  if (Parsed.Rounds && Parsed.Does != Mode::Measure)
    return createStringError("--rounds needs --gpu");
  if (!Parsed.Rounds)
    Parsed.Rounds = DefaultRounds;
  if (Parsed.isStatic() && (Parsed.Hardware || !Parsed.MarkdownFile.empty()))
    return createStringError(
        "--static has no times, for --board or --markdown");
  if (!Parsed.Predicts && (Parsed.Hardware || Parsed.Does == Mode::Samples))
    return createStringError(
        "--no-prediction excludes --board and --only-samples");
  const Board *Hardware = Parsed.Hardware;
  if (Hardware && Parsed.Arch.empty()) {
    Parsed.Arch = Hardware->Processor;
    Parsed.ArchOrigin =
        ("--board=" + Hardware->Name + ", a " + Parsed.Arch + ",").str();
  }
  if (Hardware && processorOf(Parsed.Arch) != Hardware->Processor)
    return createStringError("--board=" + Hardware->Name + " is a " +
                             Hardware->Processor + ", not a " + Parsed.Arch);
  return Error::success();
}

/// Takes the only input for the program itself, if it can be run.
static Error findPrebuilt(Options &Parsed) {
  CommandLine &Line = Parsed.Compiler;
  if (!hasSingleElement(Line.inputs()))
    return Error::success();
  const Argument &Input = *Line.inputs().begin();
  const StringRef Path = Input.Values.front();
  if (Input.IsSource || !sys::fs::can_execute(Path) ||
      is_contained({".o", ".a", ".so"}, sys::path::extension(Path)))
    return Error::success();
  if (Parsed.isStatic() || Parsed.Does == Mode::Measure)
    return createStringError("--static and --gpu need sources, and '" + Path +
                             "' is a program");
  for (const Argument &A : Line.Arguments)
    if (A.Id != OPT_INPUT && A.Id != OPT_offload_arch_EQ)
      return createStringError(
          "'" + Path + "' is a program, so nothing is compiled with " +
          A.Words.front() + "; its arguments go after '--', and flags for " +
          "its kernels in " + compile::FlagsVariable);
  Parsed.Prebuilt = absolutePath(Path);
  return Error::success();
}

static Error readCompilerWords(ArrayRef<const char *> Words, Options &Parsed) {
  CommandLine &Line = Parsed.Compiler;
  if (Error E = parseCommandLine(Words, Personality::Hipcc).moveInto(Line))
    return E;
  // They are part of the line now, and must not be appended a second time.
  unsetenv("HIPCC_COMPILE_FLAGS_APPEND");
  unsetenv("HIPCC_LINK_FLAGS_APPEND");
  // These choose what to make. Two builds at once would also share their files.
  erase_if(Line.Arguments, [](const Argument &A) {
    return is_contained({OPT_o, OPT_c, OPT_S, OPT_E, OPT_fsyntax_only,
                         OPT_emit_llvm, OPT_shared, OPT_offload_device_only,
                         OPT_offload_host_only, OPT_save_temps_EQ, OPT_MD,
                         OPT_MMD, OPT_MF, OPT_MT, OPT_MQ, OPT_MP},
                        A.Id);
  });

  for (const Argument &Input : Line.inputs())
    if (!sys::fs::is_regular_file(Input.Values.front()))
      return createStringError("no such file: '" + Input.Values.front() +
                               "' (the program's own arguments go after '--')");
  if (Error E = findPrebuilt(Parsed))
    return E;
  // Host code can only compile kernels with the help of a library.
  const bool MayCompileKernels =
      !Parsed.Prebuilt.empty() ||
      (!Parsed.isStatic() && Line.has({OPT_INPUT}) && Line.has({OPT_l}));
  if (!Line.hasHipSources() && !Line.hasOpenCLSources() && !MayCompileKernels)
    return createStringError(
        "no HIP or OpenCL source file; see wavecc-compare --help");
  if (!Parsed.isStatic() &&
      all_of(Line.inputs(), std::mem_fn(&Argument::isOpenCL)))
    return createStringError(
        "OpenCL kernels cannot run by themselves: name their host "
        "program too, or use --static");
  if (!Line.UsePlugin)
    return createStringError("with -fno-wavecc, both builds would be stock's");

  // A measurement is for the GPU that is found.
  if (Parsed.Does != Mode::Measure)
    addDefaultTarget(Line, Parsed.Arch.empty() ? defaultGpu().Name
                                               : StringRef(Parsed.Arch));
  return Error::success();
}

Error parseOptions(ArrayRef<const char *> Arguments, Options &Parsed) {
  ArrayRef<const char *> Rest =
      Arguments.take_until([](StringRef Word) { return Word == "--"; });
  if (Rest.size() < Arguments.size())
    append_range(Parsed.ProgramArguments,
                 Arguments.drop_front(Rest.size() + 1));

  SmallVector<const char *> ForCompiler;
  while (!Rest.empty()) {
    Expected<bool> IsOwn = takeOwnOption(Rest, Parsed);
    if (!IsOwn)
      return IsOwn.takeError();
    if (!*IsOwn)
      ForCompiler.push_back(Rest.consume_front());
  }
  if (Parsed.Help || Parsed.Version)
    return Error::success();
  if (Error E = checkDestinationsDiffer(Parsed))
    return E;
  if (Error E = settleTiming(Parsed))
    return E;
  return readCompilerWords(ForCompiler, Parsed);
}

} // namespace wavecc::compare
