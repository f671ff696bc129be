//===- CommandLine.cpp - What a hipcc command line asks for ---------------===//
//
// Clang's own option table tells options from their values and from inputs, so
// `-MT foo.cpp` names no source and `-o -fno-wavecc` switches nothing off.
//===----------------------------------------------------------------------===//

#include "driver/options/CommandLine.h"

#include "support/PassNames.h"
#include "support/system/Environment.h"
#include "support/system/Process.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc {
namespace {

using WordList = SmallVector<const char *, 64>;

constexpr std::pair<StringLiteral, Query> Queries[] = {
    {"--help", Query::Help},
    {"-help", Query::Help},
    {"-h", Query::Help},
    {"--version", Query::Version},
    {"--short-version", Query::ShortVersion},
    {"--cxxflags", Query::CompileFlags},
    {"--ldflags", Query::LinkFlags},
    {"--wavecc-info", Query::Info},
    {"--wavecc-identity", Query::Identity},
    {"--wavecc-clear-cache", Query::ClearCache},
};

/// hipcc's old spellings that take a value, and what Clang calls them now.
constexpr std::pair<StringLiteral, StringLiteral> Renamed[] = {
    {"--amdgpu-target=", "--offload-arch="},
    {"--amdhsa-code-object-version=", "-mcode-object-version="},
};

/// Handles -fwavecc[-NAME] and -fno-wavecc[-NAME].
bool takeSwitch(StringRef Word, CommandLine &Line) {
  bool On = Word.consume_front("-fwavecc");
  if (!On && !Word.consume_front("-fno-wavecc"))
    return false;
  if (Word.empty()) {
    Line.UsePlugin = On;
    return true;
  }
  if (!Word.consume_front("-"))
    return false;
  if (Word == "cache") {
    Line.UseHeaderCache = On;
    return true;
  }
  if (Word == "graph-clones") {
    Line.ClonesInGraphs = On;
    return true;
  }
  if (Word == "profile-generate") {
    Line.RecordsLaunches = On;
    return true;
  }
  if (Word == "profile-use" && !On) {
    Line.Profiles.clear();
    return true;
  }
  if (none_of(passNames(), [&](const PassName &P) { return P.Name == Word; }))
    return false;
  if (On)
    Line.DisabledPasses.erase(Word.str());
  else
    Line.DisabledPasses.insert(Word.str());
  return true;
}

/// Handles the forms of -Wwavecc-wave-size, as Clang does those of its own.
bool takeWarning(StringRef Word, WarningRequest &Request) {
  if (!Word.consume_back("wavecc-wave-size"))
    return false;
  if (Word == "-W" || Word == "-Wno-")
    Request.IsOn = Word == "-W";
  else if (Word == "-Werror=")
    Request = {.IsOn = true, .IsError = true};
  else if (Word == "-Wno-error=")
    Request.IsError = false;
  else
    return false;
  return true;
}

/// Handles \p Word if it is an option that Clang must not see.
Expected<bool> takeOwnOption(StringRef Word, CommandLine &Line) {
  for (auto [Spelling, Requested] : Queries) {
    if (Word == Spelling) {
      Line.Requested = Requested;
      return true;
    }
  }
  if (Word.consume_front("--wavecc-default-targets=")) {
    Line.DefaultTargets = Word;
    return true;
  }
  if (auto [Name, File] = Word.split('='); Name == "-fwavecc-profile-use") {
    if (File.empty())
      return createStringError("'" + Word + "' needs a file: " + Name +
                               "=FILE");
    if (!is_contained(Line.Profiles, File))
      Line.Profiles.push_back(File.str());
    return true;
  }
  if (Word.starts_with("-fwavecc-profile-generate="))
    return createStringError("-fwavecc-profile-generate takes no file; set "
                             "WAVECC_PROFILE=FILE when the program runs");
  if (Word == "--genco") {
    Line.Genco = true;
    return true;
  }
  if (Word.starts_with("-parallel-jobs=") ||
      Word.starts_with("--parallel-jobs=")) {
    if (Word.split('=').second.getAsInteger(10, Line.ParallelJobs) ||
        Line.ParallelJobs == 0)
      return createStringError("'" + Word +
                               "' needs a number of jobs, 1 or more");
    return true;
  }
  // These have had no effect on AMD GPUs for years, and hipcc accepts them.
  if (Word == "-use-staticlib" || Word == "-use-sharedlib" ||
      Word.starts_with("--hipcc-"))
    return true;
  return takeSwitch(Word, Line) || takeWarning(Word, Line.WaveSizeWarning);
}

/// Clang diagnoses unknown options itself, except those meant for wavecc.
Error checkUnknownOption(StringRef Word) {
  std::vector<std::string> Known = {
      "--genco", "-parallel-jobs=", "--wavecc-default-targets=",
      "-fwavecc-profile-use=", "-fno-wavecc-profile-use"};
  for (auto [Spelling, Requested] : Queries)
    if (Requested != Query::Help && Requested != Query::Version)
      Known.push_back(Spelling.str());
  for (std::string Prefix : {"-fwavecc", "-fno-wavecc"}) {
    Known.push_back(Prefix);
    Known.push_back(Prefix + "-cache");
    Known.push_back(Prefix + "-graph-clones");
    Known.push_back(Prefix + "-profile-generate");
    for (const PassName &Pass : passNames())
      Known.push_back(Prefix + "-" + Pass.Name.str());
  }

  size_t NameLength = std::min(Word.find('='), Word.size() - 1) + 1;
  bool IsOurs = Word.contains_insensitive("wavecc");
  // Any other word may as well be a slip for one of Clang's options.
  unsigned MostEdits = IsOurs ? 4 : 2;
  StringRef Nearest =
      nearestWord(Word.take_front(NameLength), Known, MostEdits);
  if (!Nearest.empty())
    return createStringError(
        "unknown argument '" + Word + "'; did you mean '" + Nearest +
        (Nearest.ends_with("=") ? Word.substr(NameLength) : "") + "'?");
  if (IsOurs)
    return createStringError(
        "unknown argument '" + Word +
        "'; 'wavecc --help' lists wavecc's options and passes");
  return Error::success();
}

bool isLinkable(StringRef Path) {
  file_magic Magic;
  // Reading a pipe would take its first bytes away from Clang.
  return sys::fs::is_regular_file(Path) && !identify_magic(Path, Magic) &&
         is_contained({file_magic::archive, file_magic::elf_relocatable,
                       file_magic::elf_shared_object},
                      Magic);
}

void classifyInput(Argument &Input, StringRef GivenLanguage, bool CxxIsHip,
                   Personality Mode) {
  StringRef Path = Input.Values.front();
  // `-x hip main.cpp helper.o` can only mean that helper.o is to be linked.
  if (isLinkable(Path))
    return;
  StringRef Extension = sys::path::extension(Path);
  StringRef Cxx = CxxIsHip ? "hip" : "c++";
  Input.Language =
      !GivenLanguage.empty()
          ? GivenLanguage
          : StringSwitch<StringRef>(Extension)
                .CaseLower(".hip", "hip")
                .CaseLower(".hipi", "hip-cpp-output")
                .CaseLower(".cl", "cl")
                .CaseLower(".clcpp", "clcpp")
                .Case(".c", Mode == Personality::ClangXX ? "" : "c")
                .Case(".C", Cxx)
                .CasesLower({".cpp", ".cxx", ".cc", ".cu", ".cuh"}, Cxx)
                .Default("");
  Input.IsSource =
      !Input.Language.empty() || Path == "-" ||
      is_contained({".c",  ".c++", ".C++",  ".cp",  ".i",    ".ii",  ".cui",
                    ".h",  ".H",   ".hh",   ".hpp", ".hxx",  ".s",   ".S",
                    ".ll", ".bc",  ".cppm", ".ccm", ".cxxm", ".c++m"},
                   Extension);
}

bool isHeader(const Argument &Input) {
  if (!Input.Language.empty())
    return StringRef(Input.Language).ends_with("-header");
  return is_contained({".h", ".H", ".hh", ".hpp", ".hxx"},
                      sys::path::extension(Input.Values.front()));
}

/// Marks a header that is precompiled for HIP sources. CMake gives its command
/// the sources' flags, and so their -x, before that of the header.
void markHipHeader(CommandLine &Line, bool CxxIsHip) {
  if (!hasSingleElement(Line.inputs()) || Line.lastPhase() < Phase::Compile)
    return;
  bool SourcesAreHip = CxxIsHip;
  for (const Argument &A : Line.all(OPT_x))
    if (!StringRef(A.Values.front()).ends_with("-header"))
      SourcesAreHip = A.Values.front() == "hip";
  Argument &Input = *find_if(
      Line.Arguments, [](const Argument &A) { return A.Id == OPT_INPUT; });
  if (SourcesAreHip && isHeader(Input) && Input.Language != "c-header")
    Input.Language = "hip-header";
}

/// sccache starts every command that it runs with -x and the language that it
/// has guessed from the extension, which would turn HIP into plain C++.
bool startsWithSccachesGuess(const CommandLine &Line) {
  if (Line.Arguments.empty() || Line.Arguments.front().Id != OPT_x ||
      !is_contained({"c++", "cu", "cuda"},
                    Line.Arguments.front().Values.front()))
    return false;
  bool HasTarget = Line.has({OPT_offload_arch_EQ}) ||
                   !getEnv("HCC_AMDGPU_TARGET").empty() ||
                   !Line.DefaultTargets.empty() || sys::fs::exists("/dev/kfd");
  return HasTarget && is_contained(ancestorPrograms(), "sccache");
}

/// Gives each input its language, and drops the -x options that said so.
void classifyInputs(CommandLine &Line) {
  bool CxxIsHip = Line.Mode == Personality::Hipcc &&
                  getEnv("HIP_COMPILE_CXX_AS_HIP") != "0";
  if (CxxIsHip && startsWithSccachesGuess(Line))
    Line.Arguments.erase(Line.Arguments.begin());
  std::string Given;
  for (Argument &A : Line.Arguments) {
    if (A.Id == OPT_x)
      Given = A.Values.front() == "none" ? "" : A.Values.front();
    else if (StringRef(A.Words.front()).starts_with("-fopenmp-targets="))
      CxxIsHip = false;
    else if (A.Id == OPT_INPUT)
      classifyInput(A, Given, CxxIsHip, Line.Mode);
  }
  markHipHeader(Line, CxxIsHip);
  Line.remove({OPT_x});
}

void addInput(StringRef Path, CommandLine &Line) {
  std::string Word = Path.starts_with("-") && Path != "-" ? "./" : "";
  Word += Path;
  Line.Arguments.push_back({OPT_INPUT, {Word}, {Word}});
}

Expected<CommandLine> parseWords(WordList Words, Personality Mode) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  if (Error E = cl::ExpansionContext(Allocator, cl::TokenizeGNUCommandLine)
                    .expandResponseFiles(Words))
    return E;

  CommandLine Line;
  Line.Mode = Mode;
  Line.DefaultTargets = getEnv("WAVECC_DEFAULT_TARGETS");
  for (unsigned Index = 0; Index < Words.size();) {
    StringRef Word = Words[Index];
    Expected<bool> IsOwn = takeOwnOption(Word, Line);
    if (!IsOwn)
      return IsOwn.takeError();
    if (*IsOwn || Word.empty()) {
      ++Index;
      continue;
    }
    for (auto [Old, New] : Renamed)
      if (Word.consume_front(Old))
        Words[Index] = Saver.save(New + Word).data();

    ArrayRef<const char *> Next = ArrayRef(Words).drop_front(Index);
    if (Word == "--") {
      for (StringRef Path : Next.drop_front())
        addInput(Path, Line);
      break;
    }
    std::optional<Argument> Parsed = readArgument(Next, ClangOption);
    if (!Parsed)
      return createStringError("argument to '" + Word + "' is missing");
    if (Parsed->Id == OPT_UNKNOWN)
      if (Error E = checkUnknownOption(Word))
        return E;
    Index += Parsed->Words.size();
    Line.Arguments.push_back(std::move(*Parsed));
  }
  classifyInputs(Line);
  return Line;
}

} // namespace

bool CommandLine::hasSources() const {
  return any_of(inputs(), [](const Argument &A) { return A.IsSource; });
}

bool CommandLine::hasHipSources() const {
  return any_of(inputs(), [](const Argument &A) { return A.isHip(); });
}

bool CommandLine::hasOpenCLSources() const {
  return any_of(inputs(), [](const Argument &A) { return A.isOpenCL(); });
}

static ID offloadSide(const CommandLine &Line) {
  const Argument *A = Line.last({OPT_offload_device_only, OPT_offload_host_only,
                                 OPT_offload_host_device});
  return A ? A->Id : OPT_offload_host_device;
}

bool CommandLine::isDeviceOnly() const {
  return Genco || offloadSide(*this) == OPT_offload_device_only;
}

bool CommandLine::isHostOnly() const {
  return !Genco && offloadSide(*this) == OPT_offload_host_only;
}

Phase CommandLine::lastPhase() const {
  if (has({OPT_M, OPT_MM}))
    return Phase::Dependencies;
  if (has({OPT_E}))
    return Phase::Preprocess;
  if (has({OPT_fsyntax_only, OPT__analyze}))
    return Phase::Check;
  if (has({OPT_c, OPT_S, OPT_emit_ast, OPT__precompile}) ||
      (isDeviceOnly() && hasHipSources()) ||
      (hasSources() && all_of(inputs(), isHeader)))
    return Phase::Compile;
  return Phase::Link;
}

Expected<CommandLine> parseCommandLine(ArrayRef<const char *> Words,
                                       Personality Mode) {
  WordList All(Words);
  Expected<CommandLine> Line = parseWords(All, Mode);
  if (!Line || Mode != Personality::Hipcc)
    return Line;

  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  bool Describes =
      Line->Requested == Query::Info || Line->Requested == Query::Identity;
  if (Line->hasSources() || Describes)
    cl::TokenizeGNUCommandLine(getEnv("HIPCC_COMPILE_FLAGS_APPEND"), Saver,
                               All);
  if (Line->lastPhase() == Phase::Link)
    cl::TokenizeGNUCommandLine(getEnv("HIPCC_LINK_FLAGS_APPEND"), Saver, All);
  return All.size() == Words.size() ? std::move(Line) : parseWords(All, Mode);
}

StringRef nearestWord(StringRef Word, ArrayRef<std::string> Candidates,
                      unsigned MostEdits) {
  StringRef Nearest;
  unsigned Best = MostEdits + 1;
  for (StringRef Candidate : Candidates) {
    unsigned Edits = Word.edit_distance(Candidate, true, MostEdits);
    if (Edits < Best) {
      Best = Edits;
      Nearest = Candidate;
    }
  }
  return Nearest;
}

} // namespace wavecc
