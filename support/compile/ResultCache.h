//===- ResultCache.h - Kernels that were compiled at run time, on disk ----===//

#ifndef WAVECC_SUPPORT_COMPILE_RESULTCACHE_H
#define WAVECC_SUPPORT_COMPILE_RESULTCACHE_H

#include "support/CacheSettings.h"
#include "support/compile/Compiler.h"

namespace wavecc::compile {

class ResultCache {
public:
  explicit ResultCache(const CacheSettings &Settings)
      : Folder(Settings.Folder + "/kernels"),
        SizeLimit(Settings.SizeLimit / 4) {}

  /// The result for \p Key, unless a file that it depends on has changed.
  std::optional<Result> find(llvm::StringRef Key) const;

  /// Keeps \p Made, or says why not. Those of the watcher's \p Accesses that
  /// lie in \p PrivateFolder do not count.
  llvm::Error store(llvm::StringRef Key, const Result &Made,
                    llvm::StringRef Accesses,
                    llvm::StringRef PrivateFolder) const;

  /// Removes the results used longest ago until the rest fit in \p Limit.
  void trim(uint64_t Limit) const;

private:
  std::string Folder;
  uint64_t SizeLimit;
};

/// Maps nothing, so a file that shrinks meanwhile raises no signal.
std::optional<std::string> readWholeFile(const llvm::Twine &Path);

std::error_code writeAndClose(int Descriptor, llvm::StringRef Contents);

} // namespace wavecc::compile

#endif // WAVECC_SUPPORT_COMPILE_RESULTCACHE_H
