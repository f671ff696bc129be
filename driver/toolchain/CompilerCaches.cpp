//===- CompilerCaches.cpp - Keep ccache and sccache from going stale ------===//
//
// Both caches key an object on the preprocessed source, so the identity goes
// there. Both also have a direct mode that never runs the compiler, and give it
// up for a source whose headers mention the time of day. So one does, unless
// ccache has been told to ask for the identity itself.
//===----------------------------------------------------------------------===//

#include "driver/toolchain/CompilerCaches.h"

#include "driver/toolchain/Targets.h"
#include "support/system/Environment.h"
#include "support/system/Process.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc {

std::string toolchainIdentity(const Installation &Found) {
  // Contents rather than dates, so that machines can share their objects.
  std::vector<std::string> Files = {executablePath(), Found.passesPlugin(),
                                    Found.frontendPlugin(), Found.Clang.Path};
  std::vector<std::string> Libraries = listFolder(Found.DeviceLibraries.Path);
  sort(Libraries);
  for (const std::string &Name : Libraries)
    Files.push_back(joinPath(Found.DeviceLibraries.Path, Name));

  StringRef Sdk = Found.Hip.Path;
  Sdk.consume_front(Found.Home);
  std::vector<std::string> Parts = {Sdk.str(), Found.fullHipVersion(),
                                    std::to_string(Found.codeObjectVersion())};
  for (const std::string &File : Files)
    Parts.push_back(hashOfFile(File));
  for (const char *Name : {"HIPCC_COMPILE_FLAGS_APPEND", "HCC_AMDGPU_TARGET",
                           "HIP_COMPILE_CXX_AS_HIP", "WAVECC_DEFAULT_TARGETS"})
    Parts.push_back(getEnv(Name).str());
  // The appended flags may name a response file.
  if (auto Appended = expectedToOptional(
          parseCommandLine({"--wavecc-identity"}, Personality::Hipcc))) {
    for (const Argument &A : Appended->Arguments)
      append_range(Parts, A.Words);
    Parts.push_back(Appended->UsePlugin ? join(Appended->DisabledPasses, ",")
                                        : "stock");
  }
  // Without a target, the GPUs in the machine decide.
  if (sys::fs::exists("/dev/kfd"))
    if (auto Installed = expectedToOptional(installedTargets({}, Found)))
      append_range(Parts, *Installed);
  return hashOf(quoteCommand(Parts));
}

Command compilerCacheFlags(const CommandLine &Line, const Installation &Found) {
  if (Line.lastPhase() != Phase::Preprocess)
    return {};
  std::vector<std::string> Callers = ancestorPrograms();
  if (!is_contained(Callers, "ccache") && !is_contained(Callers, "sccache"))
    return {};

  std::string Identity = toolchainIdentity(Found);
  bool UsesProfile = Line.hasHipSources() && !Line.Profiles.empty();
  if (UsesProfile)
    for (const std::string &Profile : Line.Profiles)
      Identity += hashOfFile(Profile);
  Command Flags = {"-D__WAVECC_IDENTITY=\"" + Identity + "\"", "-include",
                   joinPath(Found.Home, "include/identity.h")};
  // ccache asks without this command's arguments, which may name another SDK
  // or a profile.
  std::optional<Installation> Default =
      expectedToOptional(findInstallation({}));
  bool AsksForIdentity =
      !UsesProfile && !is_contained(Callers, "sccache") &&
      getEnv("CCACHE_COMPILERCHECK").contains("--wavecc-identity") && Default &&
      Default->Hip.Path == Found.Hip.Path &&
      Default->DeviceLibraries.Path == Found.DeviceLibraries.Path;
  if (!AsksForIdentity)
    append_range(
        Flags, Command{"-include", joinPath(Found.Home, "include/indirect.h")});
  return Flags;
}

} // namespace wavecc
