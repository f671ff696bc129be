//===- Plan.cpp - Turn a hipcc command line into Clang's ------------------===//
//
// Clang's command has three parts: defaults, which the user can override; the
// user's own arguments; and what has to come after those, such as search paths.
//===----------------------------------------------------------------------===//

#include "driver/Plan.h"

#include "driver/Launchers.h"
#include "driver/LinkInputs.h"
#include "driver/Targets.h"
#include "support/PassNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc {
namespace {

constexpr StringLiteral DeviceTriple = "amdgcn-amd-amdhsa";

struct Context {
  const CommandLine &Line;
  const Installation &Found;
  LinkInputs Inputs;
  TargetSet Targets;

  bool links() const { return Line.lastPhase() == Phase::Link; }
  bool isRelocatable() const {
    return Line.isOn(OPT_fgpu_rdc, OPT_fno_gpu_rdc) ||
           !Inputs.Relocatable.empty();
  }
};

void add(Command &Words, const Command &More) { append_range(Words, More); }

/// Adds flags of wavecc's own. One that this command turns out not to need must
/// not draw a warning, which -Werror would make fatal.
void addQuietly(Command &Words, const Command &More) {
  Words.push_back("--start-no-unused-arguments");
  add(Words, More);
  Words.push_back("--end-no-unused-arguments");
}

/// Adds the user's arguments, except those that wavecc has read and restates.
void addUserArguments(Command &Words, const CommandLine &Line,
                      OptionIds AlsoRestated = {}) {
  StringRef Language;
  for (const Argument &A : Line.Arguments) {
    if (is_contained({OPT_offload_arch_EQ, OPT_no_offload_arch_EQ,
                      OPT_offload_arch_tool_EQ, OPT_rocm_path_EQ,
                      OPT_hip_path_EQ, OPT_rocm_device_lib_path_EQ},
                     A.Id) ||
        is_contained(AlsoRestated, A.Id))
      continue;
    if (A.Id == OPT_INPUT && A.Language != Language) {
      Language = A.Language;
      add(Words, {"-x", Language.empty() ? "none" : Language.str()});
    }
    add(Words, A.Words);
  }
}

/// Clang 22 no longer defines these macros, and HIP 6 and rocPRIM depend on
/// them. Each flag is preceded by \p Scope, if there is one.
void addWavefrontMacros(Command &Words, const CommandLine &Line, unsigned Size,
                        const std::string &Scope = "") {
  for (std::string Macro :
       {"__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"}) {
    if (Line.defines(Macro))
      continue;
    if (!Scope.empty())
      Words.push_back(Scope);
    Words.push_back("-D" + Macro + "=" + std::to_string(Size));
  }
}

void addPlugin(Command &Words, const Context &C) {
  if (!C.Line.UsePlugin)
    return;
  add(Words, {"-fplugin=" + C.Found.frontendPlugin(),
              "-fpass-plugin=" + C.Found.passesPlugin()});
  // Plain -mllvm would also reach lld, which does not know the option.
  if (!C.Line.DisabledPasses.empty())
    add(Words,
        {"-Xclang", "-mllvm", "-Xclang",
         ("-" + DisableOption + "=" + join(C.Line.DisabledPasses, ",")).str()});
}

/// Where device code is generated in the linker, Clang passes on neither the
/// plugin nor the requests for remarks.
void addDeviceLinkFlags(Command &Words, const Context &C) {
  if (C.Line.UsePlugin)
    add(Words,
        {"-Xoffload-linker", "--load-pass-plugin=" + C.Found.passesPlugin()});
  for (auto [Id, Name] : {std::pair{OPT_Rpass_EQ, "remarks"},
                          {OPT_Rpass_missed_EQ, "remarks-missed"},
                          {OPT_Rpass_analysis_EQ, "remarks-analysis"}})
    if (C.Line.has({Id}))
      add(Words, {"-Xoffload-linker",
                  ("-plugin-opt=-pass-" + Twine(Name) + "=" + C.Line.value(Id))
                      .str()});
}

Command sdkFlags(const Installation &Found) {
  Command Flags = {"--rocm-path=" + Found.Hip.Path,
                   "--hip-path=" + Found.Hip.Path,
                   "--hip-version=" + Found.HipVersion.getAsString()};
  if (!Found.DeviceLibraries.Path.empty())
    Flags.push_back("--rocm-device-lib-path=" + Found.DeviceLibraries.Path);
  // Clang searches the SDK last, after a stale /usr/include/hip. But moving
  // /usr/include itself forward would break the C++ library's #include_next.
  if (realPath(Found.includeFolder()) != "/usr/include")
    add(Flags, {"-isystem", Found.includeFolder()});
  return Flags;
}

/// The defaults that HIP and OpenCL share.
Command commonDefaults(const Context &C) {
  Command Flags;
  if (C.Line.Mode == Personality::Hipcc &&
      !C.Line.has({OPT_O, OPT_O0, OPT_O4, OPT_Ofast, OPT_cl_opt_disable}))
    Flags.push_back("-O3");
  if (unsigned Version = C.Found.codeObjectVersion(); Version < 6)
    Flags.push_back("-mcode-object-version=" + std::to_string(Version));
  return Flags;
}

Command hipDefaults(const Context &C) {
  Command Flags = commonDefaults(C);
  bool HasDeviceCode = C.Line.hasHipSources() || C.isRelocatable();
  // With -fopenmp, a target would also turn OpenMP offloading on.
  if (HasDeviceCode || C.Line.has({OPT_offload_targets_EQ}) ||
      C.Line.Mode != Personality::Hipcc)
    for (const std::string &Target : C.Targets)
      Flags.push_back("--offload-arch=" + Target);

  if (C.Line.hasHipSources()) {
    addPlugin(Flags, C);
    // The host pass has always seen 64, whatever the targets.
    addWavefrontMacros(Flags, C.Line, 64, "-Xarch_host");
    for (const std::string &Target : C.Targets)
      addWavefrontMacros(Flags, C.Line, wavefrontSize(Target, C.Line),
                         "-Xarch_" + Target);
  }
  if (C.isRelocatable() ||
      C.Line.has({OPT_offload_new_driver, OPT_foffload_lto_EQ}))
    addDeviceLinkFlags(Flags, C);
  return Flags;
}

/// Host code with __bf16 calls conversions that libgcc has only since GCC 13.
Command builtinsLibrary(const Context &C) {
  std::string Path = realPath(C.Found.tool(
      formatv("../lib/clang/{0}/lib/linux/libclang_rt.builtins-{1}.a",
              C.Found.ClangVersion.getMajor(),
              Triple(LLVM_HOST_TRIPLE).getArchName())
          .str()));
  if (Path.empty() || C.Line.has({OPT_nostdlib, OPT_nodefaultlibs, OPT_r,
                                  OPT_emit_static_lib, OPT_target}))
    return {};
  return {"-Xlinker", Path};
}

Command hipOverrides(const Context &C) {
  Command Flags = sdkFlags(C.Found);
  add(Flags, launcherFlags(C.Line, C.Found));
  if (C.Line.Genco) {
    Flags.push_back("--offload-device-only");
  } else if (C.Line.hasHipSources() && C.Targets.empty()) {
    Flags.push_back("--offload-host-only");
  }
  if (C.Inputs.NeedsNewDriver)
    Flags.push_back("--offload-new-driver");
  if (!C.links())
    return Flags;

  if (C.Line.Mode == Personality::Hipcc || C.isRelocatable() ||
      C.Line.has({OPT_hip_link})) {
    Flags.push_back("--hip-link");
    add(Flags, builtinsLibrary(C));
  }
  // The second is for shared libraries that need the runtime in their turn.
  if (!C.Line.has({OPT_emit_static_lib}))
    add(Flags, {"-L" + C.Found.Runtime.Path, "-Xlinker",
                "-rpath-link=" + C.Found.Runtime.Path});
  if (!C.Inputs.Relocatable.empty())
    Flags.push_back("-fgpu-rdc");

  return Flags;
}

/// Whether Clang's driver has more to do than to run the jobs it lists.
bool needsClangsDriver(const CommandLine &Line) {
  return Line.has({OPT_v, OPT__HASH_HASH_HASH, OPT_fdriver_only, OPT_time,
                   OPT_save_temps_EQ, OPT_MJ, OPT_MV, OPT_gen_reproducer,
                   OPT_fproc_stat_report, OPT_fproc_stat_report_EQ,
                   OPT_working_directory, OPT_dumpversion, OPT_dumpmachine}) ||
         any_of(Line.Arguments, [](const Argument &A) {
           StringRef Word = A.Words.front();
           return Word == "-" || Word.starts_with("-ccc-") ||
                  Word.ltrim('-').starts_with("print-");
         });
}

bool allowsSplitting(const Context &C) {
  // For a relocatable link, Clang writes input files of its own while it plans.
  return !needsClangsDriver(C.Line) && !(C.links() && C.isRelocatable());
}

Step hipStep(const Context &C) {
  Command Words = {C.Found.Clang.Path};
  if (C.Line.Mode != Personality::Clang)
    Words.push_back("--driver-mode=g++");
  // `wavecc -v` and `-print-search-dirs` must not turn into a link.
  if (!C.Line.has({OPT_INPUT, OPT_l, OPT_Wl_COMMA, OPT_Xlinker})) {
    addUserArguments(Words, C.Line);
    addQuietly(Words, sdkFlags(C.Found));
    return {Words};
  }
  addQuietly(Words, hipDefaults(C));
  addUserArguments(Words, C.Line);
  addQuietly(Words, hipOverrides(C));
  return {Words, C.Line.hasHipSources() && allowsSplitting(C)};
}

/// Compiles each source by itself and then links, where that lets the compiles
/// use the header cache and changes nothing else.
std::vector<Step> hipSteps(const Context &C, StringRef Scratch) {
  // Files that these write are named after the object.
  bool HasSideOutputs = C.Line.has(
      {OPT_MD, OPT_MMD, OPT_coverage, OPT_ftest_coverage, OPT_fprofile_arcs,
       OPT_gsplit_dwarf, OPT_gsplit_dwarf_EQ, OPT_ftime_trace, OPT_fstack_usage,
       OPT_fsave_optimization_record, OPT_fsave_optimization_record_EQ});
  if (!C.links() || !C.isRelocatable() || !C.Line.hasHipSources() ||
      HasSideOutputs || needsClangsDriver(C.Line))
    return {hipStep(C)};

  CommandLine Options = C.Line;
  Options.Arguments.push_back({OPT_fgpu_rdc, {"-fgpu-rdc"}});
  Options.Arguments.push_back({OPT_Qunused_arguments, {"-Qunused-arguments"}});
  CommandLine Link = Options;
  Options.remove({OPT_INPUT, OPT_o});
  Options.Arguments.push_back({OPT_c, {"-c"}});

  std::vector<Step> Steps;
  for (Argument &Input : Link.Arguments) {
    if (!Input.IsSource)
      continue;
    std::string Object = joinPath(Scratch, "unit" + Twine(Steps.size()) + ".o");
    CommandLine Compile = Options;
    Compile.Arguments.push_back(Input);
    Compile.Arguments.push_back({OPT_o, {"-o", Object}, {Object}});
    Steps.push_back(hipStep({Compile, C.Found, C.Inputs, C.Targets}));
    Input = {OPT_INPUT, {Object}, {Object}};
  }
  Steps.push_back(hipStep({Link, C.Found, C.Inputs, C.Targets}));
  return Steps;
}

Step openCLStep(const Context &C, StringRef Target, StringRef Output) {
  Command Defaults = commonDefaults(C);
  Defaults.push_back(("--target=" + DeviceTriple).str());
  if (!Target.empty()) {
    Defaults.push_back(("-mcpu=" + Target).str());
    addWavefrontMacros(Defaults, C.Line, wavefrontSize(Target, C.Line));
  }
  // printf turns into calls to the libraries only after they are first linked.
  add(Defaults, {"-Xclang", "-mlink-builtin-bitcode-postopt"});
  addPlugin(Defaults, C);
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

/// One target gives a code object, and several give a bundle of them.
Expected<std::vector<Step>> openCLSteps(const Context &C, StringRef Output,
                                        StringRef Scratch) {
  if (C.Line.hasHipSources())
    return failure("OpenCL and HIP sources cannot be compiled together; use a "
                   "command for each");
  if (C.Targets.size() <= 1 || C.Line.lastPhase() < Phase::Compile)
    return std::vector{
        openCLStep(C, C.Targets.empty() ? "" : *C.Targets.begin(), Output)};
  if (!C.links() || C.Line.has({OPT_no_gpu_bundle_output}))
    return failure("this output from OpenCL holds one target, and " +
                   join(C.Targets, ", ") +
                   " are given; use a command for each");

  std::vector<Step> Steps;
  std::string Entries = "-targets=host-x86_64-unknown-linux-gnu";
  Command Bundle = {C.Found.tool("clang-offload-bundler"), "-type=o",
                    "-bundle-align=4096", ("-output=" + Output).str(),
                    "-input=/dev/null"};
  for (const std::string &Target : C.Targets) {
    std::string Part = joinPath(Scratch, Twine(Steps.size()) + ".hsaco");
    Steps.push_back(openCLStep(C, Target, Part));
    Entries += (",hipv4-" + DeviceTriple + "--" + Target).str();
    Bundle.push_back("-input=" + Part);
  }
  Bundle.push_back(Entries);
  Steps.push_back({Bundle});
  return Steps;
}

Expected<TargetSet> chooseTargets(const Context &C) {
  const CommandLine &Line = C.Line;
  bool HasDeviceSources = Line.hasHipSources() || Line.hasOpenCLSources();
  // Flags that a project passes to every command may say `native`.
  if (!HasDeviceSources && !C.isRelocatable() &&
      !Line.has({OPT_offload_targets_EQ, OPT_fopenmp}))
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
  bool MakesCode = Line.lastPhase() >= Phase::Compile || Line.isDeviceOnly();
  if (!Targets || !Targets->empty() || !MakesCode)
    return Targets;
  // CMake tries a compiler out without the project's targets. Where it does so
  // to learn a default target, there must be none to learn.
  std::string Folder = absolutePath(".");
  StringRef Probe = StringRef(Folder).rsplit("/CMakeFiles/").second;
  if (Probe.ends_with("/CompilerIdHIP"))
    return Targets;
  if (Probe.contains("/CompilerId") || Probe.starts_with("CMakeScratch/") ||
      Probe.starts_with("CMakeTmp"))
    return TargetSet{"gfx942"};
  return noTargetError();
}

} // namespace

Expected<Command> flagsForClang(CommandLine Line, const Installation &Found,
                                bool ForLink) {
  if (!ForLink)
    Line.Arguments.push_back({OPT_INPUT, {}, {}, "hip", true});
  Context C{Line, Found};
  if (Error E = namedTargets(Line, Found).moveInto(C.Targets))
    return E;
  Command Flags = hipDefaults(C);
  add(Flags, sdkFlags(Found));
  if (ForLink)
    add(Flags, {"--driver-mode=g++", "--hip-link", "-L" + Found.Runtime.Path,
                "-lamdhip64"});
  return Flags;
}

Expected<Plan> makePlan(const CommandLine &Line, const Installation &Found,
                        StringRef Scratch) {
  Context C{Line, Found};
  if (C.links())
    C.Inputs = inspectLinkInputs(Line);
  if (Error E = chooseTargets(C).moveInto(C.Targets))
    return E;
  if (Line.UsePlugin &&
      (Line.hasHipSources() || Line.hasOpenCLSources() || C.isRelocatable()))
    if (Error E = checkPlugin(Found))
      return E;

  Plan Result;
  Result.Output = Line.value(OPT_o);
  if (Result.Output.empty() && C.links())
    Result.Output = "a.out";
  Result.DisabledInLink = join(Line.DisabledPasses, ",");
  if (!Line.hasOpenCLSources() && !C.Inputs.HasDeviceObjects)
    Result.Steps = hipSteps(C, Scratch);
  else if (Error E =
               openCLSteps(C, Result.Output, Scratch).moveInto(Result.Steps))
    return E;
  return Result;
}

} // namespace wavecc
