//===- RecordedKernel.h - A kernel whose launches a program records -------===//
//
// The host pass writes these as the program's data, like those of Tables.h.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_LINKED_RECORDEDKERNEL_H
#define WAVECC_PLUGIN_LAUNCH_LINKED_RECORDEDKERNEL_H

#include <cstdint>

namespace wavecc::linked {

struct Cases;

/// A signed integer within one of the kernel's arguments.
struct Field {
  uint64_t Argument, Offset, Bytes;
};

/// With the six sides of the block and the grid, they fill a mask of 64 bits.
inline constexpr unsigned MaxFields = 58;

struct RecordedKernel {
  const void *Handle;
  /// Its line in the profile, without the newline.
  const char *Title;
  const Field *Fields;
  uint64_t FieldCount;

  /// Null until its first launch.
  Cases *Seen;
  /// The next in its bucket of the table of handles, and the next of all.
  RecordedKernel *NextInBucket, *Next;
};

} // namespace wavecc::linked

#endif // WAVECC_PLUGIN_LAUNCH_LINKED_RECORDEDKERNEL_H
