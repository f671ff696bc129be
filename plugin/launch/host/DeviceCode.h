//===- DeviceCode.h - The clones that a unit's host code may launch -------===//

#ifndef WAVECC_PLUGIN_LAUNCH_HOST_DEVICECODE_H
#define WAVECC_PLUGIN_LAUNCH_HOST_DEVICECODE_H

#include "plugin/launch/Manifest.h"
#include "support/CodeObject.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

#include <optional>

namespace wavecc {

/// A clone that every target has, with a guard that is enough for them all.
struct SharedClone : CloneRecord {
  /// With more, the runtime might refuse only one of the clone and the
  /// original, or fewer of the clone's blocks might fit.
  std::optional<uint64_t> MaxDynamicLds;
  /// Fewer of its blocks may fit on the GPU at once than of the original's.
  bool MayHaveFewerWaves = false;
};

/// The code objects of all targets. With -fgpu-rdc there are none yet.
std::optional<llvm::StringRef> embeddedBundle(const llvm::Module &Host);

/// The manifests and the kernels' metadata, for each target of a host module.
class DeviceCode {
public:
  explicit DeviceCode(const llvm::Module &Host);

  /// In the order in which to try them. \p ReportUnusable hears why another is
  /// left out.
  std::vector<SharedClone>
  clonesOf(llvm::StringRef Kernel,
           llvm::function_ref<void(const llvm::Twine &)> ReportUnusable) const;

private:
  struct Target {
    /// Empty with -fgpu-rdc, as is Kernels: no code has been generated yet.
    std::string Id;
    llvm::StringMap<KernelMetadata> Kernels;
    /// By the name of the original.
    llvm::StringMap<Manifest> Clones;
  };

  Target &addTarget(Manifest Clones);
  void readBundle(llvm::StringRef Bytes);
  /// Adds that target's guard to \p Clone, or says why it cannot run there.
  static llvm::Error addRequirementsOf(SharedClone &Clone, const Target &Gpu);

  std::vector<Target> Targets;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_HOST_DEVICECODE_H
