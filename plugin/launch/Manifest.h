//===- Manifest.h - How the host compile learns of the clones -------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_MANIFEST_H
#define WAVECC_PLUGIN_LAUNCH_MANIFEST_H

#include "plugin/launch/Guard.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace wavecc {

struct CloneRecord {
  /// The symbols of the kernel and of its clone.
  std::string Kernel, Clone;
  Guard Condition;
  /// The most threads in a block that the guard admits.
  unsigned Threads = 0;
  /// It may depend on how many of its blocks run at once.
  bool MayWaitForOtherBlocks = false;
  /// The original's.
  unsigned ArgumentCount = 0;
  /// How many threads along x each of its threads stands for.
  unsigned Coarsening = 1;
};

/// In the name of a clone that a profile asked for.
inline constexpr llvm::StringLiteral ProfileSuffix = "_profile";

enum class Listing : uint8_t {
  Clones,
  /// What to record for a profile. Each kernel stands as its own clone, and the
  /// steps of its guard are the integers that it reads from its arguments.
  Fields,
};

/// Tells the host compile of a device module's clones. Of those whose guards
/// hold, the host launches the first.
void publishClones(llvm::Module &Device, llvm::ArrayRef<CloneRecord> Clones,
                   Listing Kind = Listing::Clones);

/// The clones of one unit on one target.
using Manifest = std::vector<CloneRecord>;

/// Empty if the manifest is absent, damaged or another release's.
Manifest manifestOfCodeObject(llvm::StringRef CodeObject,
                              Listing Kind = Listing::Clones);

/// With -fgpu-rdc: what the device compiles of this unit left in the driver's
/// folder, for each target. Empty unless every target left something.
std::vector<Manifest> manifestsFromDriver(const llvm::Module &Host,
                                          Listing Kind = Listing::Clones);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_MANIFEST_H
