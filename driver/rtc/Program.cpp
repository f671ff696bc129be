//===- Program.cpp - A source, and what it was compiled to ----------------===//

#include "driver/rtc/Program.h"

#include "driver/rtc/NameExpressions.h"
#include "driver/rtc/Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <climits>

using namespace llvm;

namespace wavecc::rtc {
namespace {

/// ROCm's name for it, which programs may include.
constexpr const char *BuiltInHeader = "hiprtc_runtime.h";

/// A program's name is any text, such as a kernel's long signature.
bool canNameFile(StringRef Name) {
  return !Name.empty() && !Name.ends_with("/") && Name.size() <= NAME_MAX &&
         !is_contained({".", ".."}, sys::path::filename(Name));
}

/// Keeps \p Macros from the half of the declarations that ROCm preprocesses
/// ahead of time, so that -Dn=4 or -DT=float does no more harm than there.
compile::File makeBuiltInHeader(ArrayRef<std::string> Macros) {
  std::string Hide, Restore;
  for (const std::string &Macro : Macros) {
    Hide += formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n", Macro);
    Restore += formatv("#pragma pop_macro(\"{0}\")\n", Macro);
  }
  return {BuiltInHeader, "#pragma once\n#pragma clang system_header\n" + Hide +
                             "#include <wavecc-rtc-core.h>\n" + Restore +
                             "#include <wavecc-rtc-functions.h>\n"};
}

/// What ROCm puts before the program's options. wavecc has -O3 by itself.
std::vector<std::string> defaultOptions() {
  std::vector<std::string> Words = {"-Wno-gnu-line-marker",
                                    "-Wno-missing-prototypes"};
  if (HipMajor < 7)
    Words.push_back("-std=c++14");
  if (const char *Mode = std::getenv("GPU_ENABLE_WGP_MODE");
      Mode && is_contained({"0", "false"}, StringRef(Mode)))
    Words.push_back("-mcumode");
  append_range(Words, optionsFromEnvironment("HIPRTC_COMPILE_OPTIONS_APPEND"));
  return Words;
}

/// Clang names a unit's static symbols after its path, which would differ from
/// run to run.
std::string unitIdOf(const compile::Request &Wanted) {
  std::string Text = join(Wanted.Flags, " ");
  for (const compile::File &Each :
       concat<const compile::File>(Wanted.Inputs, Wanted.Headers))
    Text += Each.Name + Each.Contents;
  return utohexstr(xxh3_64bits(Text));
}

/// ROCm's LLVM runs inside the program, so that is where its dumps appear.
bool asksLLVMToPrint(ArrayRef<std::string> Flags) {
  return any_of(zip(Flags, Flags.drop_front()), [](const auto &Pair) {
    const auto &[Option, Value] = Pair;
    return Option == "-mllvm" &&
           StringRef(Value).ltrim('-').starts_with("print");
  });
}

} // namespace

Program::Program(compile::File Source, std::vector<compile::File> Headers)
    : Source(std::move(Source)), Headers(std::move(Headers)) {
  if (!canNameFile(this->Source.Name))
    this->Source.Name = "CompileSource";
}

bool Program::addNameExpression(StringRef Expression) {
  StringRef Bare = bareExpression(Expression);
  if (!Bare.empty())
    LoweredNames.try_emplace(Bare.str());
  return !Bare.empty();
}

const char *Program::loweredName(StringRef Expression) const {
  auto Found = LoweredNames.find(std::string_view(bareExpression(Expression)));
  if (Found == LoweredNames.end() || Found->second.empty())
    return nullptr;
  return Found->second.c_str();
}

Expected<compile::Request> Program::makeRequest(ArrayRef<std::string> Given,
                                                bool IsRelocatable) const {
  std::vector<std::string> Words = defaultOptions();
  append_range(Words, Given);
  Expected<Options> Parsed = parseOptions(Words);
  if (!Parsed)
    return Parsed.takeError();
  if (Parsed->Target.empty())
    if (Error E = targetOfCurrentDevice().moveInto(Parsed->Target))
      return E;

  compile::Request Wanted{
      .Flags = {"-x", "hip", "-c", "--offload-device-only",
                "--no-gpu-bundle-output", "--offload-arch=" + Parsed->Target,
                "-isystem", (compile::homeFolder() + "/rtc/include").str()},
      .Inputs = {Source},
      .Headers = {makeBuiltInHeader(Parsed->Macros)}};
  if (Parsed->HasBuiltIns)
    append_range(Wanted.Flags, std::array{"-D__HIPCC_RTC__", "-nogpuinc",
                                          "-include", BuiltInHeader});
  append_range(Wanted.Flags, Parsed->Flags);
  Wanted.Flags.push_back(IsRelocatable ? "-fgpu-rdc" : "-fno-gpu-rdc");
  append_range(Wanted.Headers, Headers);
  Wanted.Inputs.front().Contents +=
      declareNames(to_vector(make_first_range(LoweredNames)), IsRelocatable);
  Wanted.Flags.insert(Wanted.Flags.begin(), "-cuid=" + unitIdOf(Wanted));
  return Wanted;
}

Error Program::lowerNames(StringRef Output) {
  if (LoweredNames.empty())
    return Error::success();
  Expected<std::vector<std::string>> Names = readLoweredNames(Output);
  if (!Names)
    return Names.takeError();
  if (Names->size() != LoweredNames.size())
    return createStringError("a name expression must name one thing");
  for (auto [Entry, Name] : zip_equal(LoweredNames, *Names)) {
    if (Name.empty())
      return createStringError("the name expression '" + Entry.first +
                               "' is not a function or variable of the device");
    Entry.second = Name;
  }
  return Error::success();
}

bool Program::compile(ArrayRef<std::string> Given) {
  Code.clear();
  Bitcode.clear();
  for (auto &[Expression, Name] : LoweredNames)
    Name.clear();

  bool IsRelocatable = is_contained(Given, "-fgpu-rdc");
  Expected<compile::Request> Wanted = makeRequest(Given, IsRelocatable);
  if (!Wanted) {
    Log = formatError(Wanted.takeError());
    return false;
  }
  compile::Result Made = compile::runCompiler(*Wanted);
  Log = std::move(Made.Log);
  if (asksLLVMToPrint(Wanted->Flags))
    std::fputs(Log.c_str(), stderr);
  if (!Made.Output)
    return false;
  if (Error E = lowerNames(*Made.Output)) {
    Log += formatError(std::move(E));
    return false;
  }
  (IsRelocatable ? Bitcode : Code) = std::move(*Made.Output);
  return true;
}

} // namespace wavecc::rtc
