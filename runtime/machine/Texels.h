//===- Texels.h - Convert between texels and an instruction's components --===//

#ifndef WAVECC_RUNTIME_MACHINE_TEXELS_H
#define WAVECC_RUNTIME_MACHINE_TEXELS_H

#include "runtime/machine/ImageDescriptor.h"

namespace wavecc::sim {

/// As it lies in memory, followed by zeros.
using Texel = std::array<uint32_t, 4>;
/// Red, green, blue and alpha: integers if the format is one of those, and
/// otherwise the bits of floats.
using Colour = std::array<uint32_t, 4>;

Colour unpackTexel(const TexelFormat &Format, const Texel &Packed);
/// Rounds to nearest and saturates. A normalised NaN becomes zero.
Texel packTexel(const TexelFormat &Format, const Colour &Value);

} // namespace wavecc::sim

#endif
