//===- Installation.cpp - Find Clang, the SDK and the runtime -------------===//
//
// What the user names must work, or it is an error. What is merely installed
// is passed over when it is too old.
//===----------------------------------------------------------------------===//

#include "driver/toolchain/Installation.h"

#include "support/system/Environment.h"
#include "support/system/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc {
namespace {

constexpr VersionTuple OldestHip(6, 3);

/// The version at the start of \p Text, or an empty one.
VersionTuple leadingVersion(StringRef Text) {
  VersionTuple Version;
  StringRef Digits =
      Text.take_while([](char C) { return isDigit(C) || C == '.'; });
  return Version.tryParse(Digits.rtrim('.')) ? VersionTuple() : Version;
}

std::string majorMinor(VersionTuple Version) {
  return VersionTuple(Version.getMajor(), Version.getMinor().value_or(0))
      .getAsString();
}

/// Distributions name the Clang that is not their default after its version.
std::string clangOnPath() {
  for (const std::string &Name :
       {"clang-" + std::to_string(LLVM_VERSION_MAJOR), std::string("clang")})
    if (ErrorOr<std::string> Path = sys::findProgramByName(Name);
        Path && realPath(*Path) != executablePath())
      return realPath(*Path);
  return "";
}

Error findClang(Installation &Found) {
  std::string Versioned = "Clang " + std::to_string(LLVM_VERSION_MAJOR);
  StringRef Folder = getEnv("HIP_CLANG_PATH");
  std::string Named = joinPath(Folder, "clang");
  // In the ROCm-shaped root, clang is wavecc itself.
  if (!Folder.empty() && realPath(Named) != executablePath()) {
    if (!sys::fs::can_execute(Named))
      return createStringError("HIP_CLANG_PATH is '" + Folder +
                               "', which holds no clang; unset it to use " +
                               Versioned);
    Found.Clang = {Named, "named by HIP_CLANG_PATH"};
  } else if (sys::fs::can_execute(WAVECC_LLVM_BIN_DIR "/clang")) {
    Found.Clang = {WAVECC_LLVM_BIN_DIR "/clang", "wavecc was built with it"};
    Found.ClangVersion = leadingVersion(LLVM_VERSION_STRING);
    return Error::success();
  } else if (std::string Path = clangOnPath(); !Path.empty()) {
    Found.Clang = {Path, "found on PATH"};
  } else {
    return createStringError(
        "cannot find " + Versioned +
        "; install it, or set HIP_CLANG_PATH to its folder");
  }

  Expected<std::string> Banner = outputOf({Found.Clang.Path, "--version"});
  if (!Banner)
    return Banner.takeError();
  Found.ClangVersion =
      leadingVersion(StringRef(*Banner).split("clang version ").second);
  return Error::success();
}

/// Reads the version from the headers, since they are what gets compiled.
/// Leaves it empty if \p Root has none.
void readHipVersion(StringRef Root, VersionTuple &Version, std::string &Hash) {
  Version = {};
  auto Header =
      MemoryBuffer::getFile(joinPath(Root, "include/hip/hip_version.h"));
  if (!Header)
    return;
  auto Macro = [&](StringRef Name) {
    StringRef Rest = (*Header)->getBuffer().split(Name).second;
    return Rest.split('\n').first.trim(" \t\r\"").str();
  };
  Version = leadingVersion(Macro("define HIP_VERSION_MAJOR") + "." +
                           Macro("define HIP_VERSION_MINOR") + "." +
                           Macro("define HIP_VERSION_PATCH"));
  Hash = Macro("define HIP_VERSION_GITHASH");
}

std::string homeFolder() {
  return joinPath(
      sys::path::parent_path(sys::path::parent_path(executablePath())),
      "lib/wavecc");
}

bool isInRoot(StringRef Path, StringRef Name) {
  return sys::fs::equivalent(Path, joinPath(homeFolder(), "rocm/" + Name));
}

/// If \p Path is in the folder \p Name of the ROCm-shaped root, the same file
/// in \p Folder. Empty if there is none.
std::string counterpart(StringRef Path, StringRef Name, StringRef Folder) {
  for (StringRef Head = Path; !Head.empty();
       Head = sys::path::parent_path(Head)) {
    if (!isInRoot(Head, Name))
      continue;
    std::string Same = (Folder + Path.substr(Head.size())).str();
    return sys::fs::exists(Same) ? Same : "";
  }
  return "";
}

/// The first of \p Settings that is set. Each is a value and its name. The
/// ROCm-shaped root stands for whatever wavecc finds, so it counts as unset.
std::optional<Choice>
firstSet(std::initializer_list<std::pair<StringRef, StringRef>> Settings) {
  for (auto [Value, Name] : Settings)
    if (!Value.empty() && !isInRoot(Value, ".") && !isInRoot(Value, "lib"))
      return Choice{absolutePath(Value), ("named by " + Name).str()};
  return std::nullopt;
}

std::optional<Choice> namedRocm(const CommandLine &Line) {
  return firstSet({{Line.value(OPT_rocm_path_EQ), "--rocm-path"},
                   {getEnv("ROCM_PATH"), "ROCM_PATH"}});
}

Error findHip(const CommandLine &Line, Installation &Found) {
  std::string Needed =
      "wavecc needs ROCm " + majorMinor(OldestHip) + " or later";
  if (std::optional<Choice> Named =
          firstSet({{Line.value(OPT_hip_path_EQ), "--hip-path"},
                    {Line.value(OPT_rocm_path_EQ), "--rocm-path"},
                    {getEnv("HIP_PATH"), "HIP_PATH"},
                    {getEnv("ROCM_PATH"), "ROCM_PATH"}})) {
    Found.Hip = *Named;
    readHipVersion(Named->Path, Found.HipVersion, Found.HipGitHash);
    if (Found.HipVersion >= OldestHip)
      return Error::success();
    std::string Problem =
        Found.HipVersion.empty()
            ? "is not a HIP SDK: it has no include/hip/hip_version.h"
            : "holds HIP " + majorMinor(Found.HipVersion) +
                  ", which is too old";
    return createStringError(
        "'" + Named->Path + "', " + Named->Reason + ", " + Problem + "; " +
        Needed + ", so name one, or name none and let wavecc find its own");
  }

  for (const Choice &Candidate :
       {Choice{"/opt/rocm", "ROCm's usual place"},
        Choice{"/usr", "the distribution's"},
        Choice{joinPath(Found.Home, "sdk"),
               "wavecc's own, as no usable ROCm is installed"}}) {
    Found.Hip = Candidate;
    readHipVersion(Candidate.Path, Found.HipVersion, Found.HipGitHash);
    if (Found.HipVersion >= OldestHip)
      return Error::success();
    if (!Found.HipVersion.empty())
      Found.Skipped.push_back("HIP " + majorMinor(Found.HipVersion) + " in " +
                              Candidate.Path + " is too old");
  }
  std::string Cause =
      Found.Skipped.empty()
          ? "there is none in /opt/rocm, /usr or " + Found.Hip.Path
          : join(Found.Skipped, ", and ");
  return createStringError("no usable HIP SDK: " + Cause + "; " + Needed +
                           ", so install it, name it with --rocm-path, or run "
                           "scripts/setup in wavecc's sources");
}

/// Libraries from before ROCm 6.3 lack this file.
bool areCurrentLibraries(StringRef Folder) {
  return sys::fs::exists(joinPath(Folder, "oclc_abi_version_600.bc"));
}

/// Where ROCm and the distributions keep the device libraries under \p Root.
std::vector<std::string> libraryFolders(StringRef Root) {
  std::vector<std::string> Folders;
  for (StringRef Relative :
       {"amdgcn/bitcode", "lib/amdgcn/bitcode", "lib64/amdgcn/bitcode"})
    Folders.push_back(joinPath(Root, Relative));
  // Clang reads no later bitcode than its own, and ROCm 6.3 has LLVM 18.
  constexpr int OldestLLVM = 18;
  for (int Major = LLVM_VERSION_MAJOR; Major >= OldestLLVM; --Major) {
    std::string Number = std::to_string(Major);
    for (const std::string &Llvm :
         {"lib/llvm-" + Number, std::string("lib/llvm"), std::string("."),
          std::string("lib64/rocm/llvm")})
      for (StringRef Leaf : {"/amdgcn/bitcode", "/lib/amdgcn/bitcode"})
        Folders.push_back(
            joinPath(Root, Twine(Llvm) + "/lib/clang/" + Number + Leaf));
  }
  return Folders;
}

Error findDeviceLibraries(const CommandLine &Line, Installation &Found) {
  std::string Advice = "; wavecc needs those of ROCm " + majorMinor(OldestHip) +
                       " or later, so ";
  if (std::optional<Choice> Named = firstSet(
          {{Line.value(OPT_rocm_device_lib_path_EQ), "--rocm-device-lib-path"},
           {getEnv("DEVICE_LIB_PATH"), "DEVICE_LIB_PATH"},
           {getEnv("HIP_DEVICE_LIB_PATH"), "HIP_DEVICE_LIB_PATH"}})) {
    Found.DeviceLibraries = *Named;
    if (areCurrentLibraries(Named->Path))
      return Error::success();
    bool HasAny = sys::fs::exists(joinPath(Named->Path, "ocml.bc"));
    return createStringError(
        "'" + Named->Path + "', " + Named->Reason + ", holds " +
        (HasAny ? "device libraries that are too old" : "no device libraries") +
        Advice + "name them, or name none and let wavecc find them");
  }

  std::vector<Choice> Roots = {{Found.Hip.Path, "beside the headers"}};
  std::optional<Choice> Rocm = namedRocm(Line);
  if (Rocm)
    Roots.push_back({Rocm->Path, "in the root " + Rocm->Reason});
  else
    Roots.push_back({joinPath(Found.Home, "sdk"),
                     "wavecc's own, as none are beside the headers"});
  std::string Cause = "there are no device libraries in " + Found.Hip.Path;
  for (const Choice &Root : Roots) {
    for (const std::string &Folder : libraryFolders(Root.Path)) {
      if (areCurrentLibraries(Folder)) {
        Found.DeviceLibraries = {Folder, Root.Reason};
        return Error::success();
      }
      if (sys::fs::exists(joinPath(Folder, "ocml.bc")))
        Cause = "the device libraries in " + Folder + " are too old";
    }
  }
  if (Line.has({OPT_no_offloadlib}))
    return Error::success();
  return createStringError(
      Cause + Advice +
      "install rocm-device-libs, or name their folder with "
      "--rocm-device-lib-path");
}

Error findRuntime(Installation &Found) {
  Choice Simulator = {joinPath(Found.Home, "sim"),
                      "no ROCm runtime is installed; this one is for linking, "
                      "and programs hold no path to it"};
  // Returns whether Folder has a runtime, and notes it.
  auto Try = [&](const Choice &Folder) {
    std::string Library = realPath(joinPath(Folder.Path, "libamdhip64.so"));
    bool IsSimulator =
        sys::path::parent_path(Library) == realPath(Simulator.Path);
    Found.Runtime = IsSimulator ? Simulator : Folder;
    Found.RuntimeVersion =
        leadingVersion(sys::path::filename(Library).split(".so.").second);
    if (IsSimulator)
      Found.RuntimeVersion = {};
    return !Library.empty();
  };

  if (auto Named = firstSet({{getEnv("HIP_LIB_PATH"), "HIP_LIB_PATH"}})) {
    if (Try(*Named))
      return Error::success();
    return createStringError(
        "'" + Named->Path +
        "', named by HIP_LIB_PATH, holds no libamdhip64.so; name "
        "its folder, or unset HIP_LIB_PATH");
  }

  std::string Multiarch =
      ("lib/" + Triple(LLVM_HOST_TRIPLE).getArchName() + "-linux-gnu").str();
  for (const Choice &Root : {Choice{Found.Hip.Path, "beside the headers"},
                             Choice{"/opt/rocm", "ROCm's usual place"},
                             Choice{"/usr", "the distribution's"}}) {
    for (StringRef Leaf : {"lib", "lib64", Multiarch.c_str()}) {
      if (!Try({joinPath(Root.Path, Leaf), Root.Reason}) ||
          Found.Runtime.Path == Simulator.Path)
        continue;
      // Another major version has another ABI than these headers.
      if (Root.Path == Found.Hip.Path ||
          Found.RuntimeVersion.getMajor() == Found.HipVersion.getMajor())
        return Error::success();
    }
  }
  Found.Runtime = Simulator;
  Found.RuntimeVersion = {};
  return Error::success();
}

Expected<VersionTuple> pluginLLVMVersion(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path, false, false);
  if (!Buffer)
    return errorCodeToError(Buffer.getError());
  auto File = object::ObjectFile::createELFObjectFile(**Buffer);
  if (!File)
    return File.takeError();
  for (const object::SectionRef &Section : (*File)->sections())
    if (expectedToOptional(Section.getName()) == ".wavecc.llvm")
      return leadingVersion(
          expectedToOptional(Section.getContents()).value_or(""));
  return createStringError("it does not say which LLVM it was built for");
}

} // namespace

std::string Installation::tool(StringRef Name) const {
  return joinPath(sys::path::parent_path(realPath(Clang.Path)), Name);
}

std::string Installation::fullHipVersion() const {
  return HipVersion.getAsString() + "-" +
         (HipGitHash.empty() ? "0" : HipGitHash);
}

unsigned Installation::codeObjectVersion() const {
  // ROCm 6.3 loads version 6, 6.0 loads 5, and 5 loads 4. A runtime whose name
  // does not tell is taken to be as new as the headers must be.
  if (!RuntimeVersion.getMinor() && RuntimeVersion.getMajor() != 5)
    return 6;
  if (RuntimeVersion >= VersionTuple(6, 3))
    return 6;
  return RuntimeVersion >= VersionTuple(6) ? 5 : 4;
}

StringRef waveccVersion() { return WAVECC_VERSION; }

std::string executablePath() {
  static int Anchor;
  return sys::fs::getMainExecutable("wavecc", &Anchor);
}

Expected<Installation> findInstallation(const CommandLine &Line) {
  StringRef Platform = getEnv("HIP_PLATFORM");
  if (!is_contained({"", "amd", "hcc"}, Platform))
    return createStringError(
        "HIP_PLATFORM is '" + Platform +
        "', but wavecc compiles only for AMD GPUs; set it to 'amd' "
        "or unset it");

  Installation Found;
  Found.Home = homeFolder();
  if (Error E = findClang(Found))
    return E;
  if (Error E = findHip(Line, Found))
    return E;
  if (Error E = findDeviceLibraries(Line, Found))
    return E;
  if (Error E = findRuntime(Found))
    return E;
  return Found;
}

void resolveRootPaths(CommandLine &Line, const Installation &Found) {
  erase_if(Line.Arguments, [&](const Argument &A) {
    return A.Id == OPT_imacros &&
           sys::fs::equivalent(A.Values.front(),
                               joinPath(Found.Home, "include/wavefront.h"));
  });
  if (Found.Hip.Path == joinPath(Found.Home, "sdk") && !Found.hasRocm())
    return;
  for (Argument &A : Line.Arguments) {
    bool IsInclude = A.Id == OPT_I || A.Id == OPT_isystem;
    if (!IsInclude && A.Id != OPT_L && A.Id != OPT_INPUT)
      continue;
    std::string Path =
        IsInclude
            ? counterpart(A.Values.front(), "include", Found.includeFolder())
            : counterpart(A.Values.front(), "lib", Found.Runtime.Path);
    if (Path.empty())
      continue;
    // Clang ignores -I for a system folder, but -isystem would reorder it.
    if (Path == Found.includeFolder())
      A.Id = OPT_I;
    A.Values = {Path};
    A.Words = {Path};
    if (A.Id != OPT_INPUT)
      A.Words.insert(
          A.Words.begin(),
          clang::getDriverOptTable().getOptionPrefixedName(A.Id).str());
  }
}

Error checkPlugin(const Installation &Found) {
  StringRef Advice = "; reinstall wavecc, or pass -fno-wavecc to do without it";
  Expected<VersionTuple> BuiltFor = pluginLLVMVersion(Found.passesPlugin());
  if (!BuiltFor)
    return createStringError("cannot use the plugin " + Found.passesPlugin() +
                             ": " + toString(BuiltFor.takeError()) + Advice);
  if (!sys::fs::exists(Found.frontendPlugin()))
    return createStringError("the plugin " + Found.frontendPlugin() +
                             " is missing" + Advice);
  // LLVM keeps its ABI across patch releases.
  if (majorMinor(*BuiltFor) == majorMinor(Found.ClangVersion))
    return Error::success();
  return createStringError("the plugin was built for LLVM " +
                           BuiltFor->getAsString() + ", but " +
                           Found.Clang.Path + " (" + Found.Clang.Reason +
                           ") is version " + Found.ClangVersion.getAsString() +
                           "; rebuild wavecc, pass -fno-wavecc, or " +
                           (getEnv("HIP_CLANG_PATH").empty()
                                ? "install Clang "
                                : "unset HIP_CLANG_PATH to use Clang ") +
                           majorMinor(*BuiltFor));
}

} // namespace wavecc
