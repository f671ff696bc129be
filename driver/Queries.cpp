//===- Queries.cpp - --help, --version, --wavecc-info and hipconfig -------===//

#include "driver/Queries.h"

#include "driver/cache/Store.h"
#include "driver/plan/Plan.h"
#include "driver/toolchain/CompilerCaches.h"
#include "driver/toolchain/Targets.h"
#include "support/PassNames.h"
#include "support/compile/ResultCache.h"
#include "support/system/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace wavecc {
namespace {

constexpr StringLiteral HelpStart =
    R"(wavecc compiles HIP and OpenCL for AMD GPUs. It takes hipcc's command line.

Usage: wavecc [options] file...

  wavecc main.hip --offload-arch=gfx942 -o main
  wavecc kernel.cl --offload-arch=gfx1100 -o kernel.hsaco

Targets and outputs:
  --offload-arch=A,B     the GPUs to compile for; by default those in
                         HCC_AMDGPU_TARGET, or else those installed
  --wavecc-default-targets=A,B
                         for build systems: used if neither names a GPU
  --genco                write the device code alone, as an offload bundle
  -fgpu-rdc              let device code refer to other files
  -parallel-jobs=N       run at most N compiles at once

Warnings:
  -Wwavecc-wave-size     warn of code that assumes 32 lanes on a target with 64.
                         -Wall does not ask for it; -Wno- and -Werror= work

Optimisation:
  -Rpass=wavecc          say what the passes did, at the source line
  -Rpass-missed=wavecc   say what they left alone, and why
  -fwavecc-graph-clones  let graphs run clones of kernels. All code that reads
                         or updates kernel nodes must be compiled with it
  -fwavecc-profile-generate
                         make the program record its launches. Each run adds to
                         the file in WAVECC_PROFILE, by default wavecc.profile
  -fwavecc-profile-use=FILE
                         clone kernels for the launches in FILE; may be repeated
  -fno-wavecc            stock Clang: no plugin and no header cache
  -fno-wavecc-NAME       switch one pass off (-fwavecc-NAME undoes it):
)";

constexpr StringLiteral HelpEnd = R"(
Header cache:
  -fno-wavecc-cache      do not use precompiled headers
  --wavecc-clear-cache   empty the cache
  WAVECC_CACHE_DIR       its folder, by default ~/.cache/wavecc
  WAVECC_CACHE_SIZE      its limit, by default 2G; 0 turns it off
  WAVECC_CACHE_LOG       a file that gets a line for each use, or why not

The toolchain:
  --rocm-path=FOLDER     use this ROCm, 6.3 or later; also ROCM_PATH
  --wavecc-info          show which Clang, headers, device libraries and
                         runtime were found, and why
  --wavecc-identity      print a hash of the toolchain, for ccache
  --version, --short-version, --cxxflags, --ldflags
                         as in hipcc

Every other option is Clang's: see 'clang --help'.
)";

constexpr StringLiteral HipconfigHelp = R"(Usage: hipconfig [options]

  -p, --path           the HIP root, which is wavecc's ROCm-shaped root
  -R, --rocmpath       the ROCm root, which is the same
  -C, --cpp_config     flags for a C++ compiler that includes HIP's headers
  -c, --compiler       clang
  -P, --platform       amd
  -r, --runtime        rocclr
  -l, --hipclangpath   the folder that holds clang++
  -v, --version        HIP's version
      --sdk-root       the SDK that wavecc uses
      --device-lib-path  the folder of its device libraries
      --lib-path       the folder of the runtime that programs link to
  -f, --full           all of these; the default
      --check          check that the installation is whole
  -n, --newline        end with a newline
)";

void printHelp() {
  outs() << HelpStart;
  for (const PassName &Pass : passNames())
    outs() << formatv("      {0,-19}{1}\n", Pass.Name, Pass.Summary);
  outs() << HelpEnd;
}

Error printVersion(const CommandLine &Line, const Installation &Found) {
  Expected<std::string> Banner = outputOf({Found.Clang.Path, "--version"});
  if (!Banner)
    return Banner.takeError();
  if (Line.Mode == Personality::Hipcc)
    outs() << "HIP version: " << Found.fullHipVersion() << '\n';
  outs() << *Banner << "wavecc version: " << waveccVersion() << '\n';
  return Error::success();
}

/// The first column of --wavecc-info.
constexpr unsigned TitleWidth = 18;

void printRow(StringRef Title, const Twine &Value, const Twine &Note) {
  outs() << left_justify(Title, TitleWidth) << Value << '\n';
  outs().indent(TitleWidth) << Note << '\n';
}

Error printTargets(const CommandLine &Line, const Installation &Found) {
  Expected<TargetSet> Targets = namedTargets(Line, Found);
  StringRef Reason = "named by --offload-arch or HCC_AMDGPU_TARGET";
  if (Targets && Targets->empty()) {
    Targets = installedTargets(Line, Found);
    Reason = "the GPUs in this machine";
  }
  if (!Targets)
    return Targets.takeError();
  if (Targets->empty())
    printRow("Targets", "none", "there is no AMD GPU, so pass --offload-arch");
  else
    printRow("Targets", join(*Targets, " "), Reason);

  std::vector<std::string> All = supportedProcessors(Found);
  constexpr size_t PerLine = 6;
  for (size_t First = 0; First < All.size(); First += PerLine)
    outs() << left_justify(First ? "" : "Supported", TitleWidth)
           << join(ArrayRef(All).drop_front(First).take_front(PerLine), " ")
           << '\n';
  return Error::success();
}

Error printInfo(const CommandLine &Line, const Installation &Found) {
  printRow("wavecc", executablePath(), "version " + waveccVersion());
  printRow("Clang", Found.Clang.Path,
           "version " + Found.ClangVersion.getAsString() + "; " +
               Found.Clang.Reason);
  std::string Problem = toString(checkPlugin(Found));
  printRow("Plugin", Found.passesPlugin(),
           Problem.empty() ? "built for this Clang" : Problem);
  printRow("Headers", Found.includeFolder(),
           "HIP " + Found.fullHipVersion() + "; " + Found.Hip.Reason);
  for (const std::string &Skipped : Found.Skipped)
    outs().indent(TitleWidth) << Skipped << '\n';
  printRow("Device libraries", Found.DeviceLibraries.Path,
           Found.DeviceLibraries.Reason);
  printRow("Runtime", joinPath(Found.Runtime.Path, "libamdhip64.so"),
           Found.Runtime.Reason);
  printRow("Code objects", "version " + Twine(Found.codeObjectVersion()),
           "the newest that this runtime loads");
  printRow("ROCm-shaped root", Found.rocmRoot(), "for ROCM_PATH");

  Expected<CacheSettings> Cache = CacheSettings::read();
  if (!Cache)
    return Cache.takeError();
  printRow("Header cache", Cache->Folder,
           Cache->isOn() ? formatv("{0} of {1} MiB used",
                                   Store(*Cache).size() / CacheSettings::MiB,
                                   Cache->SizeLimit / CacheSettings::MiB)
                               .str()
                         : "off");
  return printTargets(Line, Found);
}

Error clearCache() {
  Expected<CacheSettings> Cache = CacheSettings::read();
  if (!Cache)
    return Cache.takeError();
  Store(*Cache).trim(0);
  if (!Cache->Folder.empty())
    compile::ResultCache(*Cache).trim(0);
  return Error::success();
}

struct Setting {
  StringLiteral Short;
  StringLiteral Long;
  StringLiteral Title;
  std::string Value;
};

/// In the order that hipconfig prints them.
std::vector<Setting> hipconfigSettings(const Installation &Found) {
  std::string Root = Found.rocmRoot();
  return {
      {"-p", "--path", "HIP_PATH", Root},
      {"-R", "--rocmpath", "ROCM_PATH", Root},
      {"-C", "--cpp_config", "CPP_CONFIG",
       " -D__HIP_PLATFORM_HCC__= -D__HIP_PLATFORM_AMD__= " +
           quoteCommand("-I" + Found.includeFolder())},
      {"-c", "--compiler", "HIP_COMPILER", "clang"},
      {"-P", "--platform", "HIP_PLATFORM", "amd"},
      {"-r", "--runtime", "HIP_RUNTIME", "rocclr"},
      {"-l", "--hipclangpath", "HIP_CLANG_PATH", joinPath(Root, "llvm/bin")},
      {"-v", "--version", "HIP version", Found.fullHipVersion()},
      {"", "--sdk-root", "SDK root", Found.Hip.Path},
      {"", "--device-lib-path", "DEVICE_LIB_PATH", Found.DeviceLibraries.Path},
      {"", "--lib-path", "HIP_LIB_PATH", Found.Runtime.Path},
  };
}

} // namespace

Error answerQuery(const CommandLine &Line) {
  if (Line.Requested == Query::Help) {
    printHelp();
    return Error::success();
  }
  if (Line.Requested == Query::ClearCache)
    return clearCache();

  Expected<Installation> Found = findInstallation(Line);
  if (!Found)
    return Found.takeError();
  switch (Line.Requested) {
  case Query::Version:
    return printVersion(Line, *Found);
  case Query::Info:
    return printInfo(Line, *Found);
  case Query::ShortVersion:
    outs() << Found->fullHipVersion() << '\n';
    break;
  case Query::Identity:
    outs() << toolchainIdentity(*Found) << '\n';
    break;
  case Query::CompileFlags:
  case Query::LinkFlags: {
    Expected<Command> Flags =
        flagsForClang(Line, *Found, Line.Requested == Query::LinkFlags);
    if (!Flags)
      return Flags.takeError();
    outs() << quoteCommand(*Flags) << '\n';
    break;
  }
  case Query::None:
  case Query::Help:
  case Query::ClearCache:
    llvm_unreachable("there is no query, or it needs no installation");
  }
  return Error::success();
}

Error answerHipconfig(ArrayRef<const char *> Words) {
  std::set<StringRef> Given(Words.begin(), Words.end());
  auto Take = [&](StringRef Short, StringRef Long) {
    return Given.erase(Short) + Given.erase(Long) > 0;
  };
  if (Take("-h", "--help")) {
    outs() << HipconfigHelp;
    return Error::success();
  }
  Expected<Installation> Found = findInstallation({});
  if (!Found)
    return Found.takeError();

  bool Newline = Take("-n", "--newline");
  bool Check = Take("--check", "--check");
  bool Full = Take("-f", "--full");
  Full |= Given.empty() && !Check;
  std::string Text;
  for (const Setting &Next : hipconfigSettings(*Found)) {
    bool Wanted = Take(Next.Short, Next.Long);
    if (Full)
      Text += formatv("{0,-15}: {1}\n", Next.Title, Next.Value);
    else if (Wanted)
      Text += Next.Value;
  }
  if (!Given.empty())
    return createStringError("unknown argument '" + *Given.begin() +
                             "'; 'hipconfig --help' lists the options");
  if (Check) {
    if (Error E = checkPlugin(*Found))
      return E;
    Text += "Clang, the plugin, the headers and the device libraries: good\n";
  }
  outs() << Text << (Newline ? "\n" : "");
  return Error::success();
}

void printPaths(const Installation &Found) {
  outs() << "HIP_PATH=" << Found.Hip.Path << "\nHIP_PLATFORM=amd"
         << "\nHIP_COMPILER=clang\nHIP_RUNTIME=rocclr"
         << "\nROCM_PATH=" << Found.Hip.Path
         << "\nHIP_CLANG_PATH=" << sys::path::parent_path(Found.Clang.Path)
         << "\nHIP_INCLUDE_PATH=" << Found.includeFolder()
         << "\nHIP_LIB_PATH=" << Found.Runtime.Path
         << "\nDEVICE_LIB_PATH=" << Found.DeviceLibraries.Path << '\n';
}

} // namespace wavecc
