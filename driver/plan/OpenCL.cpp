//===- OpenCL.cpp - Clang's commands for OpenCL ---------------------------===//

#include "driver/plan/Parts.h"
#include "support/system/Process.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc::plan {
namespace {

constexpr StringLiteral DeviceTriple = "amdgcn-amd-amdhsa";

Step clangStep(const Context &C, StringRef Target, StringRef Output,
               const Command &More) {
  Command Defaults = commonDefaults(C);
  Defaults.push_back(("--target=" + DeviceTriple).str());
  if (!Target.empty()) {
    Defaults.push_back(("-mcpu=" + Target).str());
    addWavefrontMacros(Defaults, C.Line, wavefrontSize(Target, C.Line));
  }
  addPlugin(Defaults, C);
  add(Defaults, More);
  if (C.Found.DeviceLibraries.Path.empty() || Target.empty())
    Defaults.push_back("-nogpulib");
  else
    Defaults.push_back("--rocm-device-lib-path=" +
                       C.Found.DeviceLibraries.Path);

  Command Words = {C.Found.Clang.Path};
  addQuietly(Words, Defaults);
  addUserArguments(Words, C.Line,
                   {OPT_o, OPT_mcpu_EQ, OPT_offload_device_only,
                    OPT_gpu_bundle_output, OPT_no_gpu_bundle_output});
  if (!Output.empty())
    add(Words, {"-o", Output.str()});
  return {Words};
}

/// Whether the OpenCL sources may call printf, macros and headers considered.
bool mayCallPrintf(const Context &C, StringRef Target) {
  CommandLine Scan = C.Line;
  erase_if(Scan.Arguments, [](const Argument &A) {
    StringRef Word = A.Words.front();
    return Word.starts_with("-M") || Word.starts_with("-Wp,-M");
  });
  Scan.Arguments.push_back({OPT_E, {"-E"}});
  Scan.Arguments.push_back({OPT_w, {"-w"}});
  // A pipe can be read only once.
  if (any_of(Scan.inputs(), [](const Argument &A) {
        return !sys::fs::is_regular_file(A.Values.front());
      }))
    return true;
  Scan.remove({OPT__HASH_HASH_HASH, OPT_P, OPT_save_temps_EQ});
  std::optional<std::string> Text = expectedToOptional(
      outputOf(clangStep({Scan, C.Found}, Target, "", {}).Words));
  if (!Text)
    return true;

  // Clang's own header declares it.
  bool InClangsHeader = false;
  for (StringRef Line : split(*Text, '\n')) {
    if (Line.starts_with("# "))
      InClangsHeader = Line.contains("/include/opencl-c");
    else if (!InClangsHeader && Line.contains("printf"))
      return true;
  }
  return false;
}

/// Bitcode that is linked with one source joins it before the optimiser, which
/// then sees the whole program. Returns the flags that take the inputs' place.
Command mergeBitcode(CommandLine &Line) {
  auto IsBitcode = [](const Argument &A) {
    return A.Id == OPT_INPUT && A.Language.empty() &&
           StringRef(A.Values.front()).ends_with(".bc");
  };
  Command Flags;
  if (count_if(Line.inputs(), std::not_fn(IsBitcode)) != 1 ||
      !Line.hasOpenCLSources())
    return Flags;
  for (const Argument &A : make_filter_range(Line.Arguments, IsBitcode))
    add(Flags, {"-Xclang", "-mlink-bitcode-file", "-Xclang", A.Values.front()});
  erase_if(Line.Arguments, IsBitcode);
  return Flags;
}

Step openCLStep(const Context &Given, StringRef Target, StringRef Output) {
  CommandLine Line = Given.Line;
  Command More = Given.links() ? mergeBitcode(Line) : Command();
  const Context C{Line, Given.Found};
  // Clang can instead link the libraries after optimising, but then none of
  // their functions is inlined.
  if (C.Line.lastPhase() >= Phase::Compile && C.Line.hasOpenCLSources() &&
      !C.Line.has({OPT_no_offloadlib}) && mayCallPrintf(C, Target))
    add(More, {"-include", joinPath(C.Found.Home, "include/opencl-printf.h")});
  // Only kernels can be called in a whole program. Clang would otherwise keep a
  // callable copy of each, and warn about the local memory that it uses.
  bool ShowsAssembly = C.Line.has({OPT_S}) && !C.Line.has({OPT_emit_llvm});
  if (ShowsAssembly || (C.links() && hasSingleElement(C.Line.inputs())))
    add(More, {"-Xclang", "-mllvm", "-Xclang", "-amdgpu-internalize-symbols"});
  // At -O0 a declaration of printf outlives its calls.
  if (C.links())
    add(More, {"-Xlinker", "--gc-sections"});
  return clangStep(C, Target, Output, More);
}

/// Clang would name the dependency file and its rule after a part of the
/// bundle.
void nameDependencies(CommandLine &Line, StringRef Output) {
  if (!Line.has({OPT_MD, OPT_MMD}))
    return;
  SmallString<128> List(Output);
  sys::path::replace_extension(List, "d");
  if (!Line.has({OPT_MF}))
    Line.Arguments.push_back({OPT_MF, {"-MF", std::string(List)}});
  if (!Line.has({OPT_MT, OPT_MQ}))
    Line.Arguments.push_back({OPT_MQ, {"-MQ", Output.str()}});
}

} // namespace

Expected<std::vector<Step>> openCLSteps(const Context &C, StringRef Output,
                                        StringRef TempFolder) {
  if (C.Line.hasHipSources())
    return createStringError(
        "OpenCL and HIP sources cannot be compiled together; use a "
        "command for each");
  if (C.Targets.size() <= 1 || C.Line.lastPhase() < Phase::Compile)
    return std::vector{
        openCLStep(C, C.Targets.empty() ? "" : *C.Targets.begin(), Output)};
  if (!C.links() || C.Line.has({OPT_no_gpu_bundle_output}))
    return createStringError("this output from OpenCL holds one target, and " +
                             join(C.Targets, ", ") +
                             " are given; use a command for each");

  CommandLine Line = C.Line;
  nameDependencies(Line, Output);
  std::vector<Step> Steps;
  std::string Entries = "-targets=host-x86_64-unknown-linux-gnu";
  // Aligned to pages, as Clang's own bundles of HIP code are.
  Command Bundle = {C.Found.tool("clang-offload-bundler"), "-type=o",
                    "-bundle-align=4096", ("-output=" + Output).str(),
                    "-input=/dev/null"};
  for (const std::string &Target : C.Targets) {
    std::string Part = joinPath(TempFolder, Twine(Steps.size()) + ".hsaco");
    Steps.push_back(openCLStep({Line, C.Found}, Target, Part));
    Entries += (",hipv4-" + DeviceTriple + "--" + Target).str();
    Bundle.push_back("-input=" + Part);
  }
  Bundle.push_back(Entries);
  Steps.push_back({Bundle});
  return Steps;
}

} // namespace wavecc::plan
