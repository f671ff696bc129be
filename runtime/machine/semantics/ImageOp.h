//===- ImageOp.h - What a step that moves texels needs to know ------------===//
//
// Only its descriptors say how wide an image instruction's texels are and how
// many a lane needs. So it has an ordinary global access for each width, with
// that access's probes, and runs one of those for each *tap*: each of the
// texels that a filter blends. To observers it is these accesses.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_SEMANTICS_IMAGEOP_H
#define WAVECC_RUNTIME_MACHINE_SEMANTICS_IMAGEOP_H

#include "runtime/machine/ImageDescriptor.h"
#include "runtime/machine/semantics/MemoryOp.h"
#include "llvm/ADT/ArrayRef.h"

namespace wavecc::sim {

/// In bytes.
constexpr uint8_t TexelWidths[] = {1, 2, 4, 8, 12, 16};
/// Six gradients and three coordinates.
constexpr unsigned LongestImageAddress = 9;

struct ImageOp {
  /// One of its accesses. They differ only in their widths.
  const MemoryOp *Access = nullptr;
  const GpuInfo *Gpu = nullptr;

  /// A row for each register. A buffer has its index and its offset.
  std::array<Ref, LongestImageAddress> Address = {};
  /// The first row of the result, or of what is stored.
  Ref Data = 0;
  Ref Resource = 0, Sampler = 0;
  /// A 16-bit result clears the rest of its register.
  bool FillsRegisters = false;

  /// The operands of the accesses: two rows of addresses, and four of texels.
  Ref TexelAddresses = 0, Texels = 0;
  /// For each of TexelWidths, steps that end as a block's do.
  std::array<std::vector<Step>, std::size(TexelWidths)> Transfers;
};

/// What Wave::Tap points to while one of those accesses runs. The first tap
/// runs even if no lane needs it.
struct TexelTap {
  const ImageOp &Op;
  const TexelFormat &Format;
  /// The instruction's EXEC. The access has only the lanes that need the tap.
  uint64_t Lanes;
  /// How many of ImageOp::Address count.
  unsigned AddressRows;
  unsigned Number = 0;
  /// The lanes in which it is blended with other taps.
  uint64_t BlendedLanes = 0;
};

/// The place among the instruction's data of \p Component, as tap \p Tap
/// supplies it. A place is a register, or a half with HasHalfData.
std::optional<unsigned> placeOfComponent(const Instruction &I,
                                         unsigned Component, unsigned Tap = 0);
/// The same for a store, which may fill in the components that it lacks.
std::optional<unsigned> placeOfStoredComponent(const ImageOp &Op,
                                               unsigned Component);

Handler imageHandler(const Instruction &I);

} // namespace wavecc::sim

#endif
