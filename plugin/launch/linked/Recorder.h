//===- Recorder.h - Collect a program's launches for its profile ----------===//

#ifndef WAVECC_PLUGIN_LAUNCH_LINKED_RECORDER_H
#define WAVECC_PLUGIN_LAUNCH_LINKED_RECORDER_H

#include "plugin/launch/linked/Tables.h"

namespace wavecc::linked {

/// Ignores a kernel that this program or library has not listed.
void recordLaunch(const void *Handle, const Launch &Made, bool IsInGraph);

} // namespace wavecc::linked

#endif // WAVECC_PLUGIN_LAUNCH_LINKED_RECORDER_H
