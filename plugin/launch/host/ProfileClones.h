//===- ProfileClones.h - A profile's clone must be no worse than the next -===//

#ifndef WAVECC_PLUGIN_LAUNCH_HOST_PROFILECLONES_H
#define WAVECC_PLUGIN_LAUNCH_HOST_PROFILECLONES_H

#include "plugin/launch/host/DeviceCode.h"

namespace wavecc {

/// Fails if a profile asked for \p Clone, and its finished code has fewer waves
/// or more scratch than one of the \p Later clones that takes the same blocks.
llvm::Error compareWithLaterClones(
    const CloneRecord &Clone, llvm::ArrayRef<CloneRecord> Later,
    const llvm::StringMap<KernelMetadata> &Kernels, llvm::StringRef Target);

/// A constant may keep a clone from being coarsened, and mostly saves less. So
/// the coarsened clones move ahead of a profile's that are not.
void tryCoarsenedFirst(std::vector<SharedClone> &Clones);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_HOST_PROFILECLONES_H
