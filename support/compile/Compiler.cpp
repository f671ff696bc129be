//===- Compiler.cpp - Run wavecc from inside another's program ------------===//
//
// A request's files go to a private folder, whose name reaches neither the log
// nor the code. The compiler gets only a few variables of the environment, so
// those and the request make the cache's key. What else it depends on, it has
// to read from files, and the watcher lists them.
//===----------------------------------------------------------------------===//

#include "support/compile/Compiler.h"

#include "support/compile/HiddenProcess.h"
#include "support/compile/ResultCache.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <climits>
#include <dlfcn.h>

using namespace llvm;

namespace wavecc::compile {
namespace {

/// LD_LIBRARY_PATH and LD_PRELOAD are not among these: they are meant for the
/// program, and may name another LLVM or C library.
constexpr const char *PassedVariables[] = {"PATH",
                                           "ROCM_PATH",
                                           "HIP_PATH",
                                           "HIP_CLANG_PATH",
                                           "HIP_LIB_PATH",
                                           "HIP_DEVICE_LIB_PATH",
                                           "DEVICE_LIB_PATH",
                                           "CPATH",
                                           "C_INCLUDE_PATH",
                                           "CPLUS_INCLUDE_PATH",
                                           "SOURCE_DATE_EPOCH",
                                           "TZ"};

/// An array has no destructor, so a program can compile in one of its own.
char LibraryPath[PATH_MAX];

/// The loader's name for the library may be relative, so this must run before
/// the program changes its working folder.
[[gnu::constructor]] void findLibrary() {
  Dl_info Self = {};
  if (!dladdr(LibraryPath, &Self) || !realpath(Self.dli_fname, LibraryPath))
    LibraryPath[0] = '\0';
}

std::string compilerPath() {
  return (sys::path::parent_path(sys::path::parent_path(homeFolder())) +
          "/bin/wavecc")
      .str();
}

/// A request with what the program's environment adds to it.
struct Job {
  const Request &Wanted;
  std::vector<std::string> Flags;
  std::vector<std::string> Environment;
};

std::string keyOf(const Job &Next) {
  BLAKE3 Hasher;
  auto Add = [&](StringRef Text) {
    Hasher.update(utostr(Text.size()) + ":");
    Hasher.update(Text);
  };
  Add(homeFolder());
  for (const auto *Words : {&Next.Flags, &Next.Environment}) {
    Add(utostr(Words->size()));
    for_each(*Words, Add);
  }
  for (const auto *Files : {&Next.Wanted.Inputs, &Next.Wanted.Headers}) {
    Add(utostr(Files->size()));
    for (const File &Each : *Files) {
      Add(Each.Name);
      Add(Each.Contents);
    }
  }
  return toHex(Hasher.final(), /*LowerCase=*/true);
}

/// LLVM's way to name a folder would draw from the program's rand().
Expected<std::string> makePrivateFolder() {
  SmallString<128> Parent, Real;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Parent);
  std::error_code Code = sys::fs::real_path(Parent, Real);
  std::string Folder = (Real + "/wavecc-XXXXXX").str();
  if (!Code && !mkdtemp(Folder.data()))
    Code = errnoAsErrorCode();
  if (Code)
    return createStringError("cannot make temporary files in '" + Parent +
                             "': " + Code.message() +
                             "; set TMPDIR to a writable folder");
  return Folder;
}

/// Writes \p Files below \p Folder, so deep that no ".." leads out of it.
/// Returns what to put before their names.
Expected<std::string> writeFiles(ArrayRef<File> Files, std::string Folder) {
  size_t Depth = 0;
  for (const File &Each : Files)
    Depth = std::max<size_t>(Depth, count(split(Each.Name, '/'), ".."));
  for (Folder += '/'; Depth > 0; --Depth)
    Folder += "_/";
  for (const File &Each : Files) {
    std::string Path = Folder + Each.Name;
    std::error_code Code =
        sys::fs::create_directories(sys::path::parent_path(Path));
    int Descriptor = -1;
    if (!Code)
      Code = sys::fs::openFileForWrite(Path, Descriptor);
    if (!Code)
      Code = writeAndClose(Descriptor, Each.Contents);
    if (Code)
      return createStringError("cannot write a temporary file for '" +
                               Each.Name + "': " + Code.message());
  }
  return Folder;
}

std::string without(StringRef Text, StringRef Part) {
  return join(split(Text, Part), "");
}

Expected<Result> runIn(const std::string &Folder, const Job &Next) {
  std::string Inputs, Headers;
  if (Error E =
          writeFiles(Next.Wanted.Inputs, Folder + "/input").moveInto(Inputs))
    return E;
  if (Error E = writeFiles(Next.Wanted.Headers, Folder + "/include")
                    .moveInto(Headers))
    return E;

  std::vector<std::string> Words = {compilerPath(),
                                    "--start-no-unused-arguments",
                                    "-I" + Headers,
                                    "-ffile-prefix-map=" + Inputs + "=",
                                    "-ffile-prefix-map=" + Headers + "=",
                                    "-ffile-compilation-dir=.",
                                    "--end-no-unused-arguments"};
  append_range(Words, Next.Flags);
  // Precompiled headers would hide from the watcher what they were made from.
  append_range(Words, std::array{"-fno-wavecc-cache", "-o"});
  Words.push_back(Folder + "/output");
  for (const File &Input : Next.Wanted.Inputs)
    Words.push_back(Inputs + Input.Name);

  HiddenProcess Compiler{.Words = std::move(Words),
                         .Environment = Next.Environment,
                         .Folder = Folder,
                         .Printed = Folder + "/log",
                         .Watcher = (homeFolder() + "/wavecc-watcher.so").str(),
                         .AccessLog = Folder + "/accesses"};
  Compiler.Environment.push_back("TMPDIR=" + Folder);
  Expected<int> Status = runHidden(Compiler);
  if (!Status)
    return Status.takeError();

  std::string Log = readWholeFile(Compiler.Printed).value_or("");
  Result Made{.Log = without(without(Log, Inputs), Headers)};
  if (*Status == 0)
    Made.Output = readWholeFile(Folder + "/output");
  if (*Status == 0 && !Made.Output)
    Made.Log += "wavecc: error: with these options there is no output\n";
  else if (*Status != 0 && Made.Log.empty())
    Made.Log = "wavecc: error: the compiler ended with status " +
               itostr(*Status) + "\n";
  return Made;
}

Expected<Result> obtain(const Job &Next) {
  if (homeFolder().empty())
    return createStringError(
        "cannot find the compiler, as '" + Twine(LibraryPath) +
        "' is not in its installation's lib/wavecc; link to the library "
        "instead of copying it");
  Expected<CacheSettings> Settings = CacheSettings::read();
  if (!Settings)
    return Settings.takeError();
  bool UsesCache =
      Settings->isOn() && !is_contained(Next.Flags, "-fno-wavecc-cache");
  const ResultCache Cache(*Settings);
  const std::string Key = keyOf(Next);
  const std::string Name =
      Next.Wanted.Inputs.empty() ? "" : Next.Wanted.Inputs.front().Name;
  if (std::optional<Result> Found =
          UsesCache ? Cache.find(Key) : std::nullopt) {
    logCacheUse(Name + " (at run time): hit");
    return *Found;
  }

  Expected<std::string> Folder = makePrivateFolder();
  if (!Folder)
    return Folder.takeError();
  scope_exit Remover([&] {
    consumeError(errorCodeToError(sys::fs::remove_directories(*Folder)));
  });
  Expected<Result> Made = runIn(*Folder, Next);
  if (!Made || !Made->Output || !UsesCache)
    return Made;
  Error Refusal = Cache.store(
      Key, *Made, readWholeFile(*Folder + "/accesses").value_or(""), *Folder);
  logCacheUse(
      Name + " (at run time): " +
      (Refusal ? "not kept, as " + toString(std::move(Refusal)) : "built"));
  return Made;
}

} // namespace

Result runCompiler(const Request &Wanted) {
  Job Next{Wanted, Wanted.Flags};
  append_range(Next.Flags, splitFlags(std::getenv(FlagsVariable)));
  for (const char *Name : PassedVariables)
    if (const char *Value = std::getenv(Name))
      Next.Environment.push_back((Twine(Name) + "=" + Value).str());
  Expected<Result> Made = obtain(Next);
  if (!Made)
    return {.Log = "wavecc: error: " + toString(Made.takeError()) + "\n"};
  return std::move(*Made);
}

StringRef homeFolder() {
  // Other libraries' constructors run before those of a preloaded one.
  if (!LibraryPath[0])
    findLibrary();
  StringRef Folder = sys::path::parent_path(LibraryPath);
  while (!Folder.empty() && !Folder.ends_with("/lib/wavecc"))
    Folder = sys::path::parent_path(Folder);
  return Folder;
}

std::vector<std::string> splitFlags(StringRef Text) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

} // namespace wavecc::compile
