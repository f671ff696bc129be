//===- Options.cpp - hipRTC's options, and the GPU to compile for ---------===//

#include "driver/rtc/Options.h"

#include "llvm/ADT/StringExtras.h"

#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

using namespace llvm;

namespace wavecc::rtc {
namespace {

constexpr StringLiteral TargetOptions[] = {
    "--offload-arch=", "--gpu-architecture=", "--amdgpu-target=",
    "--cuda-gpu-arch="};

/// The macro that the value of a -D defines, or empty.
StringRef macroOf(StringRef Definition) {
  StringRef Name = Definition.ltrim().take_while(
      [](char C) { return isAlnum(C) || C == '_'; });
  return Name.empty() || isDigit(Name.front()) ? "" : Name;
}

/// The runtime that the program uses, or else the one that it would get. There
/// is no dependency on it, so that a machine without one can compile.
void *findInRuntime(const char *Function) {
  if (void *Found = dlsym(RTLD_DEFAULT, Function))
    return Found;
  for (int Mode : {RTLD_LAZY | RTLD_NOLOAD, RTLD_LAZY})
    for (const std::string &Name :
         {"libamdhip64.so." + itostr(HipMajor), std::string("libamdhip64.so")})
      if (void *Library = dlopen(Name.c_str(), Mode))
        return dlsym(Library, Function);
  return nullptr;
}

} // namespace

Expected<Options> parseOptions(ArrayRef<std::string> Words) {
  Options Parsed;
  bool FollowsDefine = false;
  for (StringRef Word : Words) {
    StringRef Value = Word;
    if (any_of(TargetOptions,
               [&](StringRef Name) { return Value.consume_front(Name); })) {
      if (Value.empty())
        return createStringError("'" + Word + "' needs a GPU, such as gfx942");
      if (Value.contains(',') ||
          (!Parsed.Target.empty() && Parsed.Target != Value))
        return createStringError("hipRTC compiles for one GPU at a time, but "
                                 "the options name several");
      Parsed.Target = Value;
      continue;
    }
    if (Word == "--hiprtc-no-builtin-header") {
      Parsed.HasBuiltIns = false;
      continue;
    }
    // ROCm ignores these too.
    if (Word == "-hip-pch" || Word.empty())
      continue;

    if (FollowsDefine || Value.consume_front("-D") ||
        Value.consume_front("--define-macro="))
      if (StringRef Macro = macroOf(Value); !Macro.empty())
        Parsed.Macros.push_back(Macro.str());
    FollowsDefine = Word == "-D" || Word == "--define-macro";
    Parsed.Flags.push_back(Word.str());
  }
  if (Parsed.Target == "native")
    Parsed.Target.clear();
  return Parsed;
}

std::vector<std::string> optionsFromEnvironment(const char *Name) {
  SmallVector<StringRef> Words;
  SplitString(std::getenv(Name), Words);
  return {Words.begin(), Words.end()};
}

Expected<std::string> targetOfCurrentDevice() {
  auto *GetDevice =
      reinterpret_cast<decltype(hipGetDevice) *>(findInRuntime("hipGetDevice"));
  auto *GetProperties = reinterpret_cast<decltype(hipGetDeviceProperties) *>(
      findInRuntime("hipGetDevicePropertiesR0600"));
  int Device = 0;
  hipDeviceProp_t Properties = {};
  if (GetDevice && GetProperties && GetDevice(&Device) == hipSuccess &&
      GetProperties(&Properties, Device) == hipSuccess)
    return Properties.gcnArchName;
  return createStringError(
      Twine("no target is given and ") +
      (GetDevice ? "HIP finds no GPU" : "there is no HIP runtime to ask") +
      "; name one among the options, such as --offload-arch=gfx942");
}

std::string formatError(Error Cause) {
  return "wavecc: error: " + toString(std::move(Cause)) + "\n";
}

} // namespace wavecc::rtc
