//===- Plan.cpp - Turn a hipcc command line into Clang's ------------------===//

#include "driver/plan/Plan.h"

#include "driver/plan/Parts.h"
#include "support/LaunchProfile.h"
#include "support/system/Files.h"
#include "support/targets/GpuInfo.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace clang::options;
using namespace wavecc::plan;

namespace wavecc {
namespace {

/// Whether a build system is trying the compiler out, which it does without the
/// project's flags.
bool isProbe(const CommandLine &Line) {
  std::string Folder = absolutePath(".");
  StringRef ForCMake = StringRef(Folder).rsplit("/CMakeFiles/").second;
  if (ForCMake.contains("/CompilerId") ||
      ForCMake.starts_with("CMakeScratch/") || ForCMake.starts_with("CMakeTmp"))
    return true;
  return any_of(Line.inputs(), [](const Argument &Input) {
    std::string Path = absolutePath(Input.Values.front());
    bool ForAutoconf = sys::path::stem(Path) == "conftest";
    return ForAutoconf || StringRef(Path).contains("/meson-private/");
  });
}

Expected<TargetSet> chooseTargets(const Context &C) {
  const CommandLine &Line = C.Line;
  bool HasDeviceSources = Line.hasHipSources() || Line.hasOpenCLSources();
  // Flags that a project passes to every command may say `native`.
  if (!HasDeviceSources && !C.isRelocatable() && !C.OffloadsOpenMP &&
      !Line.has({OPT_offload_targets_EQ}))
    return TargetSet();

  bool InputsDecide = !C.Inputs.Relocatable.empty();
  Expected<TargetSet> Targets = namedTargets(Line, C.Found, !InputsDecide);
  if (!Targets)
    return Targets;
  if (InputsDecide)
    return targetsForLink(C.Inputs, *Targets);
  if (!Targets->empty() || !HasDeviceSources || Line.isHostOnly())
    return Targets;

  Targets = installedTargets(Line, C.Found);
  // Clang will reject an unknown option, which may be a misspelt target.
  bool MakesCode = !Line.has({OPT_UNKNOWN}) &&
                   (Line.lastPhase() >= Phase::Compile || Line.isDeviceOnly());
  if (!Targets || !Targets->empty() || !MakesCode)
    return Targets;
  // Where CMake looks for a default target, there must be none to find.
  if (StringRef(absolutePath(".")).ends_with("/CompilerIdHIP"))
    return Targets;
  if (isProbe(Line))
    return TargetSet{defaultGpu().Name.str()};
  return noTargetError();
}

/// Clang never sees these flags, so it cannot say that it has no use for them.
void warnOfUnusedFlags(const Context &C) {
  const CommandLine &Line = C.Line;
  if (!Line.hasSources() || Line.hasHipSources() || Line.hasOpenCLSources() ||
      Line.lastPhase() < Phase::Compile || C.OffloadsOpenMP ||
      Line.has({OPT_w, OPT_Qunused_arguments, OPT_offload_targets_EQ}) ||
      any_of(Line.all(OPT_W_Joined), [](const Argument &A) {
        return A.Words.front() == "-Wno-unused-command-line-argument";
      }))
    return;
  auto Warn = [](StringRef Flag) {
    WithColor::warning(errs(), "wavecc")
        << "'" << Flag << "' has no effect, since no source is compiled as "
        << "HIP; put '-x hip' before one that is\n";
  };
  if (Line.Genco)
    Warn("--genco");
  // Makefiles for hipcc give the same flags to C files.
  bool IsUsual = Line.Mode == Personality::Hipcc &&
                 none_of(Line.inputs(),
                         [](const Argument &A) { return A.Language == "c++"; });
  const Argument *Target = Line.last({OPT_offload_arch_EQ});
  if (Target && !IsUsual && C.Inputs.Relocatable.empty())
    Warn(Target->Words.front());
}

/// Whether a file that Clang would hand to the linker holds a kernel's source.
bool isUnrecognisedSource(const Argument &Input) {
  StringRef Path = Input.Values.front();
  file_magic Magic;
  if (Input.IsSource || !sys::fs::is_regular_file(Path) ||
      identify_magic(Path, Magic) || Magic != file_magic::unknown)
    return false;
  std::string Text = readFile(Path);
  return !StringRef(Text).contains('\0') &&
         any_of(std::array{"__global__ ", "__device__ ", "kernel void ",
                           "<hip/hip_runtime.h>"},
                [&](StringRef Mark) { return StringRef(Text).contains(Mark); });
}

Error checkInputs(const CommandLine &Line) {
  for (const Argument &Input : Line.inputs()) {
    StringRef Path = Input.Values.front();
    if (Input.IsSource && sys::fs::is_regular_file(Path) &&
        sys::fs::equivalent(Path, Line.value(OPT_o)))
      return createStringError("the output would overwrite the source '" +
                               Path + "'; give -o another name");
    if (isUnrecognisedSource(Input))
      return createStringError(
          "'" + Path +
          "' looks like a source, but its extension names no language; put "
          "'-x hip' or '-x cl' before it");
  }
  return Error::success();
}

} // namespace

Expected<Plan> makePlan(const CommandLine &Given, const Installation &Found,
                        StringRef TempFolder) {
  if (Error E = checkInputs(Given))
    return E;
  const CommandLine Line = withHeadersAsText(Given);
  Context C{Line, Found};
  Plan Result;
  Result.Output = Line.value(OPT_o);
  if (any_of(Line.inputs(),
             [](const Argument &A) { return A.Language == "hip-header"; })) {
    if (Error E = hipHeaderSteps(C, TempFolder).moveInto(Result.Steps))
      return E;
    return Result;
  }

  if (C.links())
    C.Inputs = inspectLinkInputs(Line);
  std::string OffloadCause = openMPOffloadCause(C, TempFolder);
  C.OffloadsOpenMP = !OffloadCause.empty();
  if (C.OffloadsOpenMP && Line.UsePlugin)
    return createStringError(
        "OpenMP offloading is not supported, and " + OffloadCause +
        "; compile with -fopenmp alone to run target regions on the host, or "
        "pass -fno-wavecc to leave it to stock Clang and LLVM's libomptarget");
  warnOfUnusedFlags(C);
  if (Error E = chooseTargets(C).moveInto(C.Targets))
    return E;
  if (Line.UsePlugin && (Line.hasHipSources() || Line.hasOpenCLSources() ||
                         C.isRelocatable() || Line.watchesHipCalls()))
    if (Error E = checkPlugin(Found))
      return E;
  // One message, and not one for each target.
  if (Line.UsePlugin && Line.hasHipSources())
    for (const std::string &Profile : Line.Profiles)
      if (Error E = checkLaunchProfile(Profile))
        return E;

  if (Result.Output.empty() && C.links())
    Result.Output = "a.out";
  Result.DisabledInLink = join(Line.DisabledPasses, ",");
  if (C.isRelocatable() && C.launchesClones())
    Result.Manifests =
        std::to_string(C.Targets.size()) + ":" + TempFolder.str();
  if (!Line.hasOpenCLSources() && !C.Inputs.HasDeviceObjects)
    Result.Steps = hipSteps(C, TempFolder);
  else if (Error E =
               openCLSteps(C, Result.Output, TempFolder).moveInto(Result.Steps))
    return E;
  assert(!Result.Steps.empty() && "even a line with no input runs Clang");
  return Result;
}

} // namespace wavecc
