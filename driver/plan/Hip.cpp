//===- Hip.cpp - Clang's commands for HIP, C and C++ ----------------------===//

#include "driver/plan/Parts.h"
#include "driver/toolchain/CompilerCaches.h"
#include "support/system/Environment.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc::plan {
namespace {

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

/// Clones that no host code can launch would only take up room. Assembly and IR
/// of the device alone are for reading, and keep them.
void dropUnusableClones(Command &Words, const Context &C) {
  bool IsForReading =
      C.Line.isDeviceOnly() && C.Line.has({OPT_S, OPT_emit_llvm});
  bool CompilesHostFirst = C.links() && C.isRelocatable();
  if (C.Line.UsePlugin && !IsForReading &&
      (CompilesHostFirst || !C.launchesClones()))
    add(Words, {"-Xclang", "-mllvm", "-Xclang", "-wavecc-max-clones=0"});
}

/// Only one target is asked, so that each place is reported once.
void requestWaveSizeWarning(Command &Words, const Context &C) {
  const WarningRequest &Request = C.Line.WaveSizeWarning;
  auto Target = find_if(C.Targets, [&](const std::string &Name) {
    return wavefrontSize(Name, C.Line) == 64;
  });
  if (!Request.IsOn || !C.Line.UsePlugin || Target == C.Targets.end())
    return;
  std::string Flag = "-fplugin-arg-wavecc-wave-size";
  if (Request.IsError)
    Flag += *Request.IsError ? "=error" : "=no-error";
  add(Words, {"-Xarch_" + *Target, Flag});
}

/// conda-forge's Clang sees only its own C and C++ libraries. Where the system
/// has those, set-up leaves configuration files for them here. Otherwise empty.
std::string systemConfigFolder(const Installation &Found) {
  return realPath(Found.tool("../lib/wavecc-system"));
}

/// Whoever supplies the device code by hand calls it __hip_fatbin, and cannot
/// know the hash that Clang would append.
bool omitsUnitHash(const Context &C) {
  return C.Line.hasHipSources() && C.Line.isHostOnly() && !C.isRelocatable();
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
  if (std::string Folder = systemConfigFolder(Found); !Folder.empty())
    Flags.push_back("--config-user-dir=" + Folder);
  return Flags;
}

Command hipDefaults(const Context &C) {
  Command Flags = commonDefaults(C);
  bool HasDeviceCode = C.Line.hasHipSources() || C.isRelocatable();
  // With -fopenmp, a target would also turn OpenMP offloading on.
  if (HasDeviceCode || C.OffloadsOpenMP || C.Line.has({OPT_offload_targets_EQ}))
    for (const std::string &Target : C.Targets)
      Flags.push_back("--offload-arch=" + Target);

  if (C.Line.hasHipSources()) {
    addPlugin(Flags, C);
    requestWaveSizeWarning(Flags, C);
    dropUnusableClones(Flags, C);
    if (C.Line.UsePlugin && C.Line.DisabledPasses.contains("launch"))
      add(Flags,
          {"-Xclang", "-mllvm", "-Xclang", "-wavecc-find-launches=false"});
    if (C.Line.UsePlugin && C.Targets.size() == 1)
      add(Flags, {"-Xclang", "-mllvm", "-Xclang", "-wavecc-one-target"});
    // The host pass has always seen 64, whatever the targets.
    addWavefrontMacros(Flags, C.Line, 64, "-Xarch_host");
    for (const std::string &Target : C.Targets)
      addWavefrontMacros(Flags, C.Line, wavefrontSize(Target, C.Line),
                         "-Xarch_" + Target);
    if (omitsUnitHash(C))
      Flags.push_back("-fuse-cuid=none");
  } else if (C.Line.watchesHipCalls() && C.Line.hasSources()) {
    // Plain C and C++ can launch kernels and update the nodes of graphs too.
    addPlugin(Flags, C);
  }
  if (C.isRelocatable() ||
      C.Line.has({OPT_offload_new_driver, OPT_foffload_lto_EQ}))
    addDeviceLinkFlags(Flags, C);
  // GNU ld reads bitcode through a plugin, which not every Clang comes with.
  if (C.links() && C.Line.isOn(OPT_flto_EQ, OPT_fno_lto) &&
      !sys::fs::exists(C.Found.tool("../lib/LLVMgold.so")))
    Flags.push_back("-fuse-ld=lld");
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

/// With no ROCm, a program that needs the runtime starts only under wavecc-run.
/// One that makes no use of HIP, as a build system's probes, must not need it.
Command runtimeIfUsed(const Context &C) {
  if (C.Found.hasRocm() ||
      C.Line.has({OPT_nostdlib, OPT_r, OPT_emit_static_lib, OPT_no_hip_rt}))
    return {};
  return {"-no-hip-rt", "-Wl,--push-state,--as-needed,-lamdhip64,--pop-state"};
}

/// The libraries that the system lacks are lent from conda-forge's, and only a
/// program that uses one gets a path to them.
Command pathToLentLibraries(const Context &C) {
  std::string Folder = systemConfigFolder(C.Found);
  if (Folder.empty())
    return {};
  Folder = joinPath(Folder, "lib");
  auto IsLent = [&](const Argument &A) {
    return sys::fs::exists(joinPath(Folder, "lib" + A.Values.front() + ".so"));
  };
  if (!C.usesOpenMP() && none_of(C.Line.all(OPT_l), IsLent))
    return {};
  return {"-L" + Folder, "-Xlinker", "-rpath=" + Folder};
}

/// Projects pass these to every compile. Clang 22 applies them to device code
/// too, which has no support for them.
void keepFromDevice(Command &Flags, const CommandLine &Line) {
  auto Undo = [&](OptionIds Ids, const Command &Opposites) {
    if (Line.has(Ids))
      for (const std::string &Opposite : Opposites)
        add(Flags, {"-Xarch_device", Opposite});
  };
  // --coverage has no opposite, but what it stands for has.
  if (Line.has({OPT_coverage}))
    add(Flags, {"-fprofile-arcs", "-ftest-coverage"});
  Undo({OPT_coverage, OPT_fprofile_arcs, OPT_ftest_coverage},
       {"-fno-profile-arcs", "-fno-test-coverage"});
  Undo({OPT_fprofile_instr_generate, OPT_fprofile_instr_generate_EQ},
       {"-fno-profile-instr-generate", "-fno-coverage-mapping"});
  Undo({OPT_fprofile_generate, OPT_fprofile_generate_EQ},
       {"-fno-profile-generate"});
  Undo({OPT_fcf_protection_EQ}, {"-fcf-protection=none"});
}

/// Given -fno-gpu-sanitize, Clang 22 hides every other option from the device
/// too, such as -D and -O.
CommandLine withoutGpuSanitize(CommandLine Line) {
  if (!Line.isOn(OPT_fno_gpu_sanitize, OPT_fgpu_sanitize))
    return Line;
  Line.remove({OPT_fno_gpu_sanitize, OPT_fgpu_sanitize});
  for (Argument &A : Line.Arguments)
    if (A.Id == OPT_fsanitize_EQ || A.Id == OPT_fsanitize_coverage)
      A.Words.insert(A.Words.begin(), "-Xarch_host");
  // A device link sees them all the same, and says that it ignores them.
  if (Line.lastPhase() == Phase::Link)
    Line.Arguments.push_back({OPT_W_Joined, {"-Wno-option-ignored"}});
  return Line;
}

Command hipOverrides(const Context &C) {
  Command Flags = sdkFlags(C.Found);
  if (C.Line.hasHipSources())
    keepFromDevice(Flags, C.Line);
  // Clang cannot link relocatable device code to host code that is bitcode, and
  // llvm-objcopy cannot edit that.
  if (C.Line.hasHipSources() && (C.isRelocatable() || omitsUnitHash(C)) &&
      !C.links() && C.Line.has({OPT_flto_EQ}))
    Flags.push_back("-fno-lto");
  add(Flags, compilerCacheFlags(C.Line, C.Found));
  if (C.Line.Genco) {
    Flags.push_back("--offload-device-only");
  } else if (C.Line.hasHipSources() && C.Targets.empty()) {
    Flags.push_back("--offload-host-only");
  }
  if (C.Inputs.NeedsNewDriver)
    Flags.push_back("--offload-new-driver");
  // Headers alone are not linked, whatever a configuration file gives the
  // linker.
  if (C.Line.lastPhase() == Phase::Compile && !C.Line.hasHipSources() &&
      !C.Line.has({OPT_c, OPT_S, OPT_emit_ast, OPT__precompile}))
    Flags.push_back("-c");
  if (!C.links())
    return Flags;

  if (C.Line.Mode == Personality::Hipcc || C.isRelocatable() ||
      C.Line.has({OPT_hip_link}) || C.Line.hasHipSources()) {
    // It would make Clang take OpenMP's device code for HIP's.
    if (!C.OffloadsOpenMP)
      Flags.push_back("--hip-link");
    add(Flags, builtinsLibrary(C));
    add(Flags, runtimeIfUsed(C));
  }
  // The second is for shared libraries that need the runtime in their turn.
  if (!C.Line.has({OPT_emit_static_lib})) {
    add(Flags, {"-L" + C.Found.Runtime.Path, "-Xlinker",
                "-rpath-link=" + C.Found.Runtime.Path});
    add(Flags, pathToLentLibraries(C));
  }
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
           return Word.starts_with("-ccc-") ||
                  Word.ltrim('-').starts_with("print-");
         });
}

/// In a job, whose streams are held back in files, /dev/stdout is such a file.
bool namesOwnStream(StringRef Output) {
  return Output != "/dev/null" &&
         (sys::fs::equivalent(Output, "/proc/self/fd/1") ||
          sys::fs::equivalent(Output, "/proc/self/fd/2"));
}

bool canRunAsJobs(const Context &C) {
  if (namesOwnStream(C.Line.value(OPT_o)))
    return false;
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
    // CMake loads its packages from the installation that -v names, and those
    // of an SDK without a runtime do not work.
    if (!C.Found.hasRocm())
      addQuietly(Words, {"--hip-path=" + C.Found.rocmRoot()});
    return {Words};
  }
  addQuietly(Words, hipDefaults(C));
  if (C.Line.hasHipSources())
    addUserArguments(Words, withoutGpuSanitize(C.Line), {OPT_coverage});
  else if (C.isRelocatable())
    addUserArguments(Words, withoutGpuSanitize(C.Line));
  else
    addUserArguments(Words, C.Line);
  addQuietly(Words, hipOverrides(C));
  return {Words, C.Line.hasHipSources() && canRunAsJobs(C)};
}

void addInput(CommandLine &Line, const std::string &Path) {
  Line.Arguments.push_back({OPT_INPUT, {Path}, {Path}});
}

/// Without the hash, every object defines the same two symbols. They stand for
/// the one __hip_fatbin, so the objects are to share them.
void shareUnitSymbols(std::vector<Step> &Steps, const Context &C) {
  if (!omitsUnitHash(C) || !C.Line.has({OPT_c}) ||
      C.Line.lastPhase() != Phase::Compile ||
      C.Line.has({OPT_S, OPT_emit_llvm, OPT_emit_ast, OPT__precompile,
                  OPT__HASH_HASH_HASH, OPT_fdriver_only}) ||
      any_of(C.Line.all(OPT_Xclang), [](const Argument &A) {
        return StringRef(A.Values.front()).starts_with("-emit-");
      }))
    return;
  for (const Argument &Input : C.Line.inputs()) {
    std::string Object =
        C.Line.has({OPT_o})
            ? C.Line.value(OPT_o).str()
            : (sys::path::stem(Input.Values.front()) + ".o").str();
    bool IsStream =
        Object == "-" || namesOwnStream(Object) ||
        (sys::fs::exists(Object) && !sys::fs::is_regular_file(Object));
    if (Input.isHip() && !IsStream)
      Steps.push_back(
          {{C.Found.tool("llvm-objcopy"), "--weaken-symbol=__hip_cuid_",
            "--weaken-symbol=__hip_gpubin_handle", absolutePath(Object)}});
  }
}

/// Moves the compiles of \p Link into steps of their own, which can use the
/// header cache.
void compileSeparately(CommandLine &Link, std::vector<Step> &Steps,
                       const Context &C, StringRef TempFolder) {
  Link.Arguments.push_back(C.isRelocatable()
                               ? Argument{OPT_fgpu_rdc, {"-fgpu-rdc"}}
                               : Argument{OPT_hip_link, {"--hip-link"}});
  Link.Arguments.push_back({OPT_Qunused_arguments, {"-Qunused-arguments"}});
  CommandLine Options = Link;
  Options.remove({OPT_INPUT, OPT_o});
  Options.Arguments.push_back({OPT_c, {"-c"}});

  for (Argument &Input : Link.Arguments) {
    if (!Input.IsSource)
      continue;
    std::string Object =
        joinPath(TempFolder, "unit" + Twine(Steps.size()) + ".o");
    CommandLine Compile = Options;
    Compile.Arguments.push_back(Input);
    Compile.Arguments.push_back({OPT_o, {"-o", Object}, {Object}});
    Context Unit{Compile, C.Found, C.Inputs, C.Targets};
    Steps.push_back(hipStep(Unit));
    shareUnitSymbols(Steps, Unit);
    Input = {OPT_INPUT, {Object}, {Object}};
  }
}

} // namespace

std::vector<Step> hipSteps(const Context &C, StringRef TempFolder) {
  std::vector<Step> Steps;
  CommandLine Link = C.Line;
  if (C.links() && omitsUnitHash(C) &&
      count_if(Link.inputs(), [](auto &A) { return A.isHip(); }) > 1) {
    compileSeparately(Link, Steps, C, TempFolder);
    Steps.push_back(hipStep({Link, C.Found, C.Inputs, C.Targets}));
    return Steps;
  }
  if (!C.links() || !C.isRelocatable()) {
    Steps.push_back(hipStep(C));
    shareUnitSymbols(Steps, C);
    return Steps;
  }

  // Files that these write are named after the object.
  bool HasSideOutputs = Link.has(
      {OPT_MD, OPT_MMD, OPT_coverage, OPT_ftest_coverage, OPT_fprofile_arcs,
       OPT_gsplit_dwarf, OPT_gsplit_dwarf_EQ, OPT_ftime_trace, OPT_fstack_usage,
       OPT_fsave_optimization_record, OPT_fsave_optimization_record_EQ});
  if (Link.hasHipSources() && !HasSideOutputs && !needsClangsDriver(Link))
    compileSeparately(Link, Steps, C, TempFolder);

  // Clang finds the device code of archives there, but not their symbols.
  for (StringRef Folder : split(getEnv("LIBRARY_PATH"), ':'))
    if (!Folder.empty())
      Link.Arguments.push_back({OPT_L, {"-L", Folder.str()}, {Folder.str()}});
  // Naming an archive again changes nothing for the host.
  for (const std::string &Archive : C.Inputs.HiddenArchives)
    addInput(Link, Archive);
  // Clang links the device code of archives only along with some object's.
  if (!C.Inputs.Relocatable.empty() &&
      none_of(Link.inputs(), [](const Argument &A) {
        return A.isHip() || A.Values.front().ends_with(".o");
      })) {
    std::string Empty = joinPath(TempFolder, "empty.o");
    Steps.push_back(
        {{C.Found.Clang.Path, "-c", "-x", "c", "/dev/null", "-o", Empty}});
    addInput(Link, Empty);
  }
  Steps.push_back(hipStep({Link, C.Found, C.Inputs, C.Targets}));
  return Steps;
}

} // namespace wavecc::plan

Expected<wavecc::Command> wavecc::flagsForClang(CommandLine Line,
                                                const Installation &Found,
                                                bool ForLink) {
  using namespace plan;
  if (!ForLink)
    Line.Arguments.push_back({OPT_INPUT, {""}, {""}, "hip", true});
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
