//===- Store.h - Precompiled headers on disk ------------------------------===//

#ifndef WAVECC_DRIVER_CACHE_STORE_H
#define WAVECC_DRIVER_CACHE_STORE_H

#include "support/CacheSettings.h"
#include "support/system/Files.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>

namespace wavecc {

/// The name of an entry's folder is this and the hash of its key.
inline constexpr llvm::StringLiteral CacheEntryPrefix = "headers-";

/// One precompiled header, in a folder of its own.
struct CacheEntry {
  std::string Folder;
  /// Of the precompiled header. Empty if there is none.
  std::string Hash;
  /// Why there is none, such as a warning that each compile has to repeat.
  std::string WhyUnusable;
  /// What it holds, in the order and spelling of a dependency file.
  std::vector<std::string> Headers;
  /// The names that those look up in the include path.
  std::vector<std::string> Lookups;
  /// Files and folders whose change makes it stale.
  std::vector<std::string> Watched;

  std::string sourcePath() const { return joinPath(Folder, "prefix.h"); }
  std::string pchPath() const { return joinPath(Folder, "prefix.pch"); }
};

class Store {
public:
  explicit Store(CacheSettings Settings) : Settings(std::move(Settings)) {}

  /// The entry for \p Key. If it is missing, stale or damaged, \p Build fills
  /// in a new one, while other processes that want it wait.
  std::optional<CacheEntry>
  obtain(llvm::StringRef Key, llvm::function_ref<bool(CacheEntry &)> Build);
  bool hasBuilt() const { return Built; }

  static void discard(const CacheEntry &Entry);
  /// Removes the entries used longest ago until the rest fit in \p Limit.
  void trim(uint64_t Limit) const;
  uint64_t size() const;

private:
  CacheSettings Settings;
  bool Built = false;
};

} // namespace wavecc

#endif // WAVECC_DRIVER_CACHE_STORE_H
