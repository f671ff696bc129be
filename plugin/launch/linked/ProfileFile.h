//===- ProfileFile.h - Add a run to a profile -----------------------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_LINKED_PROFILEFILE_H
#define WAVECC_PLUGIN_LAUNCH_LINKED_PROFILEFILE_H

#include "plugin/launch/linked/RecordedKernel.h"

namespace wavecc::linked {

/// Appends the kernels from \p First on. Returns null, or else the cause of a
/// failure, after which the file holds what it did before.
const char *appendRun(const char *Path, const RecordedKernel *First);

} // namespace wavecc::linked

#endif // WAVECC_PLUGIN_LAUNCH_LINKED_PROFILEFILE_H
