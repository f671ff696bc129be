//===- Capture.h - Whether a launch goes into a graph ---------------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_LINKED_CAPTURE_H
#define WAVECC_PLUGIN_LAUNCH_LINKED_CAPTURE_H

#include "plugin/launch/linked/Hip.h"

namespace wavecc::linked {

/// The value of hipStreamLegacy.
inline constexpr uintptr_t LegacyStream = 1;

/// Where the query fails, so will the launch, whose own error then replaces
/// this one.
template <bool PerThread> bool mayBeCapturing(void *Stream) {
  int Status = 0;
  if constexpr (PerThread)
    return hipStreamIsCapturing_spt(Stream, &Status) || Status;
  // The null stream and hipStreamLegacy cannot be captured, and asking about
  // them is an error while another stream is.
  return reinterpret_cast<uintptr_t>(Stream) > LegacyStream &&
         (hipStreamIsCapturing(Stream, &Status) || Status);
}

} // namespace wavecc::linked

#endif // WAVECC_PLUGIN_LAUNCH_LINKED_CAPTURE_H
