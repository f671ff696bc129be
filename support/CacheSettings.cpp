//===- CacheSettings.cpp - Where the caches lie, and how large they grow --===//

#include "support/CacheSettings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace llvm;

namespace wavecc {

Expected<CacheSettings> CacheSettings::read() {
  SmallString<256> Folder(StringRef(std::getenv("WAVECC_CACHE_DIR")));
  if (Folder.empty() && sys::path::cache_directory(Folder))
    sys::path::append(Folder, "wavecc");
  if (!Folder.empty() && !sys::fs::make_absolute(Folder))
    sys::path::remove_dots(Folder);
  CacheSettings Settings{std::string(Folder), DefaultLimit};

  StringRef Given = std::getenv("WAVECC_CACHE_SIZE");
  if (Given.empty())
    return Settings;
  StringRef Number =
      Given.take_while([](char C) { return isDigit(C) || C == '.'; });
  std::string Unit = Given.substr(Number.size()).trim().rtrim("iBb").upper();
  // The power of 1024 is the place of the unit in this string.
  size_t Power = Unit.empty() ? 0 : StringRef("?KMGT").find(Unit.front());
  double Count = 0;
  if (Number.getAsDouble(Count) || Unit.size() > 1 || Power == StringRef::npos)
    return createStringError(
        "WAVECC_CACHE_SIZE is '" + Given +
        "'; give a size such as 500M or 2G, or 0 for no cache");
  // The cap keeps the conversion defined.
  Settings.SizeLimit = static_cast<uint64_t>(
      std::min(std::ldexp(Count, static_cast<int>(10 * Power)), 0x1p62));
  return Settings;
}

void logCacheUse(const Twine &Line) {
  StringRef Path = std::getenv("WAVECC_CACHE_LOG");
  if (Path.empty())
    return;
  std::error_code Code;
  raw_fd_ostream Stream(Path, Code, sys::fs::OF_Append);
  if (Code)
    return;
  Stream << (Line + "\n").str();
  Stream.flush();
  Stream.clear_error();
}

} // namespace wavecc
