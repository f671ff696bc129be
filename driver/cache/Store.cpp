//===- Store.cpp - Precompiled headers on disk ----------------------------===//
//
// An entry counts once its manifest exists, which is written last and in one
// step. Readers take no lock: they check the manifest, the header and all it
// was made from. A writer locks the entry's folder, and a kill unlocks it.
//===----------------------------------------------------------------------===//

#include "driver/cache/Store.h"

#include "support/system/Process.h"

#include "llvm/ADT/StringExtras.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace wavecc {
namespace {

class FolderLock {
public:
  FolderLock(const std::string &Folder, std::chrono::milliseconds Timeout)
      : Descriptor(open(Folder.c_str(), O_DIRECTORY | O_CLOEXEC)) {
    constexpr auto Pause = 20ms;
    while (Descriptor >= 0) {
      Held = flock(Descriptor, LOCK_EX | LOCK_NB) == 0;
      if (Held || errno != EWOULDBLOCK || Timeout <= 0ms || wasInterrupted())
        break;
      std::this_thread::sleep_for(Pause);
      Timeout -= Pause;
    }
  }
  FolderLock(const FolderLock &) = delete;
  ~FolderLock() {
    if (Descriptor >= 0)
      close(Descriptor);
  }
  bool isHeld() const { return Held; }

private:
  int Descriptor;
  bool Held = false;
};

std::string manifestPath(StringRef Folder) {
  return joinPath(Folder, "manifest");
}

/// A line with the hash of the rest, then lines of a kind and a value.
std::string formatManifest(const CacheEntry &Entry) {
  std::string Text = "hash " + Entry.Hash + "\n";
  Text += "obstacle " + Entry.WhyUnusable + "\n";
  for (const std::string &Header : Entry.Headers)
    Text += "header " + Header + "\n";
  for (const std::string &Name : Entry.Lookups)
    Text += "lookup " + Name + "\n";
  for (const std::string &Path : Entry.Watched)
    Text += "stamp " + stampOf(Path) + " " + Path + "\n";
  return hashOf(Text) + "\n" + Text;
}

std::optional<CacheEntry> loadEntry(const std::string &Folder) {
  std::string Manifest = readFile(manifestPath(Folder));
  auto [Checksum, Text] = StringRef(Manifest).split('\n');
  if (Checksum != hashOf(Text))
    return std::nullopt;

  CacheEntry Entry{Folder};
  for (StringRef Line : split(Text, '\n')) {
    auto [Kind, Value] = Line.split(' ');
    if (Kind == "hash")
      Entry.Hash = Value;
    else if (Kind == "obstacle")
      Entry.WhyUnusable = Value;
    else if (Kind == "header")
      Entry.Headers.push_back(Value.str());
    else if (Kind == "lookup")
      Entry.Lookups.push_back(Value.str());
    else if (auto [Stamp, Path] = Value.split(' ');
             Kind == "stamp" && Stamp != stampOf(Path))
      return std::nullopt;
  }
  if (!Entry.Hash.empty() && Entry.Hash != hashOfFile(Entry.pchPath()))
    return std::nullopt;
  // The folder's date is when the entry was last used.
  utimensat(AT_FDCWD, Folder.c_str(), nullptr, 0);
  return Entry;
}

void emptyFolder(StringRef Folder) {
  for (const std::string &Name : listFolder(Folder))
    unlink(joinPath(Folder, Name).c_str());
}

struct Usage {
  std::string Folder;
  sys::TimePoint<> LastUsed;
  uint64_t Size = 0;
};

/// Only folders named like an entry count, so nothing else is ever removed.
std::vector<Usage> listEntries(StringRef CacheFolder) {
  std::vector<Usage> Entries;
  for (const std::string &Name : listFolder(CacheFolder)) {
    sys::fs::file_status Status;
    Usage Entry{joinPath(CacheFolder, Name)};
    if (!Name.starts_with(CacheEntryPrefix) ||
        Name.size() != CacheEntryPrefix.size() + HashLength ||
        sys::fs::status(Entry.Folder, Status, false) || !is_directory(Status))
      continue;
    Entry.LastUsed = Status.getLastModificationTime();
    Entry.Size = Status.getSize();
    for (const std::string &File : listFolder(Entry.Folder))
      if (!sys::fs::status(joinPath(Entry.Folder, File), Status))
        Entry.Size += Status.getSize();
    Entries.push_back(std::move(Entry));
  }
  return Entries;
}

} // namespace

std::optional<CacheEntry>
Store::obtain(StringRef Key, function_ref<bool(CacheEntry &)> Build) {
  std::string Folder =
      joinPath(Settings.Folder, CacheEntryPrefix + hashOf(Key));
  if (std::optional<CacheEntry> Entry = loadEntry(Folder))
    return Entry;

  if (sys::fs::exists(Folder) && !sys::fs::is_directory(Folder))
    unlink(Folder.c_str());
  if (sys::fs::create_directories(Folder) || !sys::fs::can_write(Folder))
    return std::nullopt;
  // A builder that has been suspended must not hold everyone up for ever.
  FolderLock Lock(Folder, 30s);
  if (!Lock.isHeld())
    return std::nullopt;
  if (std::optional<CacheEntry> Entry = loadEntry(Folder))
    return Entry;

  emptyFolder(Folder);
  Built = true;
  CacheEntry Entry{Folder};
  if (Build(Entry) &&
      !errorToBool(writeFile(manifestPath(Folder), formatManifest(Entry))))
    return Entry;
  emptyFolder(Folder);
  rmdir(Folder.c_str());
  return std::nullopt;
}

void Store::discard(const CacheEntry &Entry) {
  unlink(manifestPath(Entry.Folder).c_str());
}

void Store::trim(uint64_t Limit) const {
  std::vector<Usage> Entries = listEntries(Settings.Folder);
  sort(Entries,
       [](const Usage &A, const Usage &B) { return A.LastUsed > B.LastUsed; });
  uint64_t Total = 0;
  for (const Usage &Entry : Entries) {
    Total += Entry.Size;
    if (Total <= Limit)
      continue;
    if (FolderLock Lock(Entry.Folder, 0ms); Lock.isHeld()) {
      emptyFolder(Entry.Folder);
      rmdir(Entry.Folder.c_str());
    }
  }
}

uint64_t Store::size() const {
  uint64_t Total = 0;
  for (const Usage &Entry : listEntries(Settings.Folder))
    Total += Entry.Size;
  return Total;
}

} // namespace wavecc
