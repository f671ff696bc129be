//===- Manifest.h - How the host compile learns of the clones -------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_MANIFEST_H
#define WAVECC_PLUGIN_LAUNCH_MANIFEST_H

#include "plugin/launch/Guard.h"

#include "llvm/ADT/ArrayRef.h"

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

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_MANIFEST_H
