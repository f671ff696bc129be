//===- ResultCache.cpp - Kernels that were compiled at run time, on disk --===//
//
// An entry is one file, which appears in one step, so there are no locks. After
// a checksum it holds a row of texts, each behind its length: the format, the
// working folder if that mattered, the log, the output, and then the use, path,
// stamp and fingerprint of each file that the compiler looked at. An equal
// stamp saves reading the file. One that changed just now has none, since it
// could change again within the same tick of the clock.
//===----------------------------------------------------------------------===//

#include "support/compile/ResultCache.h"

#include "support/compile/AccessLog.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <map>
#include <set>
#include <unistd.h>

using namespace llvm;

namespace wavecc::compile {
namespace {

constexpr StringLiteral Format = "wavecc result 2";
constexpr StringLiteral EntryPrefix = "result-";

/// Larger files, such as the compiler, are known by their stamps.
constexpr uint64_t LargestHashedFile = 1 << 20;
/// Some file systems keep times no finer than this.
constexpr int64_t CoarsestTickSeconds = 2;

template <typename T> std::string bytesOf(const T &Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof(Value)};
}

std::string checksumOf(StringRef Data) {
  return bytesOf(xxh3_128bits(arrayRefFromStringRef(Data)));
}

void appendText(std::string &Entry, StringRef Text) {
  Entry += utostr(Text.size()) + ":";
  Entry += Text;
}

StringRef takeText(StringRef &Entry) {
  auto [Digits, Rest] = Entry.split(':');
  size_t Size = 0;
  to_integer(Digits, Size);
  Entry = Rest.substr(Size);
  return Rest.take_front(Size);
}

std::set<std::string> pathsIn(const Twine &Folder) {
  std::set<std::string> Paths;
  std::error_code Code;
  for (sys::fs::directory_iterator Next(Folder, Code), End;
       !Code && Next != End; Next.increment(Code))
    Paths.insert(Next->path());
  return Paths;
}

std::string fingerprintOf(Use Kind, const std::string &Path) {
  if (Kind == Use::List)
    return checksumOf(join(pathsIn(Path), StringRef("", 1)));
  Stamp Now = Stamp::of(Path.c_str());
  if (!S_ISREG(Now.Mode))
    return utostr(Now.Mode);
  if (Now.Size > LargestHashedFile)
    return bytesOf(Now);
  std::optional<std::string> Contents = readWholeFile(Path);
  return Contents ? checksumOf(*Contents) : "unreadable";
}

std::string workingFolder() {
  SmallString<256> Path;
  return sys::fs::real_path(".", Path) ? "" : std::string(Path);
}

/// Whether no result depends on \p Path: it names temporary files, or tells
/// how many jobs to run.
bool isIncidental(StringRef Path, StringRef PrivateFolder) {
  return Path.starts_with(PrivateFolder) || Path == "/dev/null" ||
         Path == "/dev/urandom" || Path.starts_with("/sys/") ||
         (Path.starts_with("/proc/") && !Path.contains("/cwd") &&
          !Path.contains("/root"));
}

using Dependencies = std::map<std::pair<std::string, Use>, Stamp>;

Expected<Dependencies> readAccesses(StringRef Log, StringRef PrivateFolder) {
  Dependencies Found;
  std::set<StringRef> Programs;
  while (Log.size() > sizeof(Access)) {
    Access Record;
    std::memcpy(&Record, Log.data(), sizeof(Record));
    auto [Path, Rest] = Log.substr(sizeof(Record)).split('\0');
    Log = Rest;
    if (Record.Kind == Use::Clock)
      return createStringError("it depends on the time of day");
    // An #include with ".." can lead out of the private folder.
    SmallString<256> Plain(Path);
    if (Path.starts_with(PrivateFolder))
      sys::path::remove_dots(Plain, /*remove_dot_dot=*/true);
    if (isIncidental(Plain, PrivateFolder))
      continue;
    if (Record.Kind == Use::Write)
      return createStringError("it also writes " + Path);
    if (uint64_t Mode = Record.Before.Mode;
        Mode && !S_ISREG(Mode) && !S_ISDIR(Mode))
      return createStringError(Path + " is not a regular file");
    if (Record.Kind == Use::Run) {
      Programs.insert(Path);
      Record.Kind = Use::Read;
    }
    // The first stamp is the one to hold against the file's present state.
    Found.try_emplace({std::string(Plain), Record.Kind}, Record.Before);
  }
  // One is wavecc itself.
  if (Programs.size() < 2)
    return createStringError("Clang could not be watched");
  return Found;
}

Expected<std::string> formatEntry(const Result &Made,
                                  const Dependencies &Used) {
  // The compiler makes some relative paths absolute before it opens them.
  std::string Here = workingFolder();
  bool DependsOnHere = any_of(Used, [&](const auto &Each) {
    return Each.first.first.starts_with(Here);
  });
  if (Here.empty())
    return createStringError("the working folder is gone");

  std::string Entry;
  appendText(Entry, Format);
  appendText(Entry, DependsOnHere ? Here : "");
  appendText(Entry, Made.Log);
  appendText(Entry, Made.Output.value_or(""));
  for (const auto &[What, Before] : Used) {
    const auto &[Path, Kind] = What;
    appendText(Entry, bytesOf(Kind));
    appendText(Entry, Path);
    bool IsRecent =
        std::abs(time(nullptr) - Before.ChangeSeconds) <= CoarsestTickSeconds;
    appendText(Entry, IsRecent || Kind == Use::List ? "" : bytesOf(Before));
    appendText(Entry, fingerprintOf(Kind, Path));
    if (Stamp::of(Path.c_str()) != Before)
      return createStringError(Path + " changed meanwhile");
    if (IsRecent && Before.ChangeNanoseconds == 0 &&
        Before.Size > LargestHashedFile)
      return createStringError(Path + " is too new to trust its date");
  }
  return checksumOf(Entry) + Entry;
}

} // namespace

std::optional<Result> ResultCache::find(StringRef Key) const {
  std::string EntryPath = (Folder + "/" + EntryPrefix + Key).str();
  std::string Contents = readWholeFile(EntryPath).value_or("");
  StringRef Entry = StringRef(Contents).substr(sizeof(XXH128_hash_t));
  if (!Contents.starts_with(checksumOf(Entry)) || takeText(Entry) != Format)
    return std::nullopt;
  if (StringRef Here = takeText(Entry);
      !Here.empty() && Here != workingFolder())
    return std::nullopt;
  StringRef Log = takeText(Entry), Output = takeText(Entry);
  while (!Entry.empty()) {
    Use Kind = takeText(Entry) == bytesOf(Use::List) ? Use::List : Use::Read;
    std::string Path = takeText(Entry).str();
    StringRef OldStamp = takeText(Entry), Fingerprint = takeText(Entry);
    if (OldStamp != bytesOf(Stamp::of(Path.c_str())) &&
        Fingerprint != fingerprintOf(Kind, Path))
      return std::nullopt;
  }
  // The entry's date is when it was last used.
  utimensat(AT_FDCWD, EntryPath.c_str(), nullptr, 0);
  return Result{Output.str(), Log.str()};
}

Error ResultCache::store(StringRef Key, const Result &Made, StringRef Accesses,
                         StringRef PrivateFolder) const {
  Expected<Dependencies> Used = readAccesses(Accesses, PrivateFolder);
  if (!Used)
    return Used.takeError();
  Expected<std::string> Entry = formatEntry(Made, *Used);
  if (!Entry)
    return Entry.takeError();

  std::string Path = (Folder + "/" + EntryPrefix + Key).str();
  std::string Draft = Path + "-XXXXXX";
  if (std::error_code Code = sys::fs::create_directories(Folder))
    return createFileError(Folder, Code);
  int Descriptor = mkostemp(Draft.data(), O_CLOEXEC);
  if (Descriptor < 0)
    return createFileError(Folder, errnoAsErrorCode());
  std::error_code Code = writeAndClose(Descriptor, *Entry);
  if (!Code)
    Code = sys::fs::rename(Draft, Path);
  if (Code) {
    unlink(Draft.c_str());
    return createFileError(Folder, Code);
  }
  trim(SizeLimit);
  return Error::success();
}

void ResultCache::trim(uint64_t Limit) const {
  std::multimap<sys::TimePoint<>, std::pair<std::string, uint64_t>> ByLastUse;
  for (const std::string &Path : pathsIn(Folder))
    if (sys::fs::file_status Status;
        sys::path::filename(Path).starts_with(EntryPrefix) &&
        !sys::fs::status(Path, Status))
      ByLastUse.emplace(Status.getLastModificationTime(),
                        std::pair(Path, Status.getSize()));
  uint64_t Total = 0;
  for (const auto &[Path, Size] : reverse(make_second_range(ByLastUse))) {
    Total += Size;
    if (Total > Limit || Limit == 0)
      unlink(Path.c_str());
  }
}

std::optional<std::string> readWholeFile(const Twine &Path) {
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/true,
                                      /*IsVolatile=*/true);
  if (!Buffer)
    return std::nullopt;
  return (*Buffer)->getBuffer().str();
}

std::error_code writeAndClose(int Descriptor, StringRef Contents) {
  // The stream would not close one of the first three, which a daemon may get.
  raw_fd_ostream Stream(Descriptor, /*shouldClose=*/false, /*unbuffered=*/true);
  Stream << Contents;
  std::error_code Code = Stream.error();
  Stream.clear_error();
  return close(Descriptor) != 0 && !Code ? errnoAsErrorCode() : Code;
}

} // namespace wavecc::compile
