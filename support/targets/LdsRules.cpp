//===- LdsRules.cpp - The banks of LDS, and how blocks share it -----------===//

#include "support/targets/LdsRules.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace llvm;

namespace wavecc {

static constexpr unsigned UsualLdsBytes = 64 << 10;

/// The designs that gave a block more LDS also doubled its banks.
static bool hasLargeLds(const GpuInfo &Gpu) {
  return Gpu.Limits.LdsBytesPerBlock > UsualLdsBytes;
}

unsigned ldsBanks(const GpuInfo &Gpu) { return hasLargeLds(Gpu) ? 64 : 32; }

/// A block's LDS is rounded up to a multiple of this.
static unsigned ldsGranule(const GpuInfo &Gpu) {
  if (hasLargeLds(Gpu))
    return Gpu.Limits.LdsBytesPerBlock / 128;
  return Gpu.has(GpuFeature::Wave32) ? 1024 : 512;
}

uint64_t ldsAtSameOccupancy(const GpuInfo &Gpu, unsigned WaveSize,
                            unsigned Threads, uint64_t Bytes) {
  const MultiprocessorLimits &Limits = Gpu.Limits;
  uint64_t BlocksByWaves = Limits.Simds * Limits.WavesPerSimd /
                           divideCeil(std::max(Threads, 1U), WaveSize);
  uint64_t Most = Limits.LdsBytesPerBlock;
  // With -mcumode a block has only half of a workgroup processor. And the
  // hardware rounds up, where a query of occupancy may not.
  for (unsigned Parts : {1U, Limits.LdsBytes / Limits.LdsBytesPerBlock})
    for (unsigned Granule : {1U, ldsGranule(Gpu)}) {
      uint64_t Pool = Limits.LdsBytes / Parts;
      uint64_t BlocksByLds = Pool / alignTo(Bytes ? Bytes : 1, Granule);
      uint64_t Blocks = std::min(BlocksByWaves / Parts, BlocksByLds);
      if (Blocks)
        Most = std::min(Most, alignDown(Pool / Blocks, Granule));
    }
  return std::max(Most, Bytes);
}

} // namespace wavecc
