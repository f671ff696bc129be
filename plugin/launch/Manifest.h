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
  /// It may reach a variable of which each code object has its own copy.
  bool UsesVariables = false;
};

/// Tells the host compile of a device module's clones. Of those whose guards
/// hold, the host launches the first.
void publishClones(llvm::Module &Device, llvm::ArrayRef<CloneRecord> Clones);

/// The clones of one unit on one target.
using Manifest = std::vector<CloneRecord>;

/// Empty if the manifest is absent, damaged or another release's.
Manifest manifestOfCodeObject(llvm::StringRef CodeObject);

/// With -fgpu-rdc: what the device compiles of this unit left in the driver's
/// folder, for each target. Empty unless every target left something.
std::vector<Manifest> manifestsFromDriver(const llvm::Module &Host);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_MANIFEST_H
