//===- CacheSettings.h - Where the caches lie, and how large they grow ----===//

#ifndef WAVECC_SUPPORT_CACHESETTINGS_H
#define WAVECC_SUPPORT_CACHESETTINGS_H

#include "llvm/Support/Error.h"

namespace wavecc {

struct CacheSettings {
  static constexpr uint64_t MiB = 1 << 20;
  static constexpr uint64_t DefaultLimit = 2048 * MiB;
  /// With less room than one compile needs, the cache would only cost time.
  static constexpr uint64_t SmallestLimit = 32 * MiB;

  std::string Folder;
  uint64_t SizeLimit = 0;

  /// Reads the environment.
  static llvm::Expected<CacheSettings> read();
  bool isOn() const { return !Folder.empty() && SizeLimit >= SmallestLimit; }
};

/// Appends \p Line to the file that WAVECC_CACHE_LOG names, if it names one.
void logCacheUse(const llvm::Twine &Line);

} // namespace wavecc

#endif // WAVECC_SUPPORT_CACHESETTINGS_H
