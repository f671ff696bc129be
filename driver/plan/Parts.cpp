//===- Parts.cpp - What the plans for HIP and OpenCL share ----------------===//

#include "driver/plan/Parts.h"

#include "support/PassNames.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc::plan {

bool Context::usesOpenMP() const {
  const Argument *Last =
      Line.last({OPT_fopenmp, OPT_fopenmp_EQ, OPT_fno_openmp});
  return Last && Last->Id != OPT_fno_openmp;
}

bool Context::launchesClones() const {
  if (!Line.UsePlugin || Line.DisabledPasses.contains("launch") ||
      !Line.hasHipSources() || Line.isDeviceOnly() ||
      Line.isOn(OPT_fno_hip_new_launch_api, OPT_fhip_new_launch_api))
    return false;
  // The new driver registers kernels in the link, out of the host pass's reach.
  // With --offload-targets, there may be more targets than wavecc counts.
  return !isRelocatable() ||
         !(Inputs.NeedsNewDriver || Line.has({OPT_offload_targets_EQ}) ||
           Line.isOn(OPT_offload_new_driver, OPT_no_offload_new_driver));
}

void addQuietly(Command &Words, const Command &More) {
  Words.push_back("--start-no-unused-arguments");
  add(Words, More);
  Words.push_back("--end-no-unused-arguments");
}

void addUserArguments(Command &Words, const CommandLine &Line,
                      OptionIds AlsoRestated) {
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

void addWavefrontMacros(Command &Words, const CommandLine &Line, unsigned Size,
                        const std::string &Scope) {
  assert((Size == 32 || Size == 64) && "no GPU has such waves");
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
  if (C.Line.ClonesInGraphs)
    add(Words, {"-Xclang", "-mllvm", "-Xclang", "-wavecc-graph-clones"});
  if (C.Line.RecordsLaunches)
    add(Words, {"-Xclang", "-mllvm", "-Xclang", "-wavecc-profile-generate"});
  if (C.Line.hasHipSources())
    for (const std::string &Profile : C.Line.Profiles)
      add(Words,
          {"-Xclang", "-mllvm", "-Xclang", "-wavecc-profile-use=" + Profile,
           "-Xclang", "-fdepfile-entry=" + Profile});
  if (!C.Line.DisabledPasses.empty())
    add(Words,
        {"-Xclang", "-mllvm", "-Xclang",
         ("-" + DisableOption + "=" + join(C.Line.DisabledPasses, ",")).str()});
}

Command commonDefaults(const Context &C) {
  Command Flags;
  if (C.Line.Mode == Personality::Hipcc &&
      !C.Line.has({OPT_O, OPT_O0, OPT_O4, OPT_Ofast, OPT_cl_opt_disable}))
    Flags.push_back("-O3");
  if (unsigned Version = C.Found.codeObjectVersion();
      Version < DefaultCodeObjectVersion)
    Flags.push_back("-mcode-object-version=" + std::to_string(Version));
  return Flags;
}

} // namespace wavecc::plan
