//===- Arguments.h - Lay out a kernel's argument block --------------------===//

#ifndef WAVECC_RUNTIME_LOADER_ARGUMENTS_H
#define WAVECC_RUNTIME_LOADER_ARGUMENTS_H

#include "support/CodeObject.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace wavecc::loader {

using ArgumentBlock = std::vector<uint8_t>;

/// Copies the explicit arguments from \p Pointers, one for each, or else from
/// \p Packed, which is laid out as the kernel expects. Fails if one is null.
std::optional<ArgumentBlock> packArguments(const KernelMetadata &Kernel,
                                           void *const *Pointers,
                                           const void *Packed);

bool hasLocalArguments(const KernelMetadata &Kernel);

/// The caller gives a size for each of OpenCL's local-memory arguments. This
/// turns them into addresses, and returns how much LDS they add.
uint64_t placeLocalArguments(const KernelMetadata &Kernel,
                             ArgumentBlock &Block);

struct LaunchShape {
  /// In work-items.
  std::array<uint32_t, 3> Grid = {1, 1, 1};
  std::array<uint32_t, 3> Block = {1, 1, 1};
  /// OpenCL's: the first work-item's global ID, and get_work_dim().
  std::array<uint64_t, 3> Offset = {};
  unsigned Dimensions = 3;

  uint32_t blocksAlong(unsigned Axis) const {
    return (Grid[Axis] - 1) / Block[Axis] + 1;
  }
  std::array<uint32_t, 3> blocks() const {
    return {blocksAlong(0), blocksAlong(1), blocksAlong(2)};
  }
  /// These saturate.
  uint64_t blockCount() const;
  uint64_t blockThreads() const;
};

/// The buffers that a kernel can ask the runtime for.
enum class Service { Printf, Hostcall, Heap, GridSync };

/// \p Provide is called only for the services that the kernel uses.
void setHiddenArguments(const KernelMetadata &Kernel, const LaunchShape &Shape,
                        uint32_t DynamicLdsBytes,
                        llvm::function_ref<void *(Service)> Provide,
                        ArgumentBlock &Block);

} // namespace wavecc::loader

#endif // WAVECC_RUNTIME_LOADER_ARGUMENTS_H
