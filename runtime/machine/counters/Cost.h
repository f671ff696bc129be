//===- Cost.h - Count instructions and estimate cycles --------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_COUNTERS_COST_H
#define WAVECC_RUNTIME_MACHINE_COUNTERS_COST_H

#include "runtime/machine/Counters.h"
#include "runtime/machine/Target.h"
#include "runtime/machine/semantics/Block.h"

namespace wavecc::sim {

/// For one wave that runs \p B once. EstimatedCycles has only the issue cost.
Counters countBlock(const Block &B, const Target &Gpu, unsigned Lanes);

/// What is known only once the waves have run.
struct MemoryActivity {
  uint64_t VectorStalls = 0;
  uint64_t ShortStalls = 0;
  uint64_t BytesMoved = 0;
};

/// In cycles of one SIMD, summed over all that take part.
uint64_t estimateCycles(uint64_t IssueCycles, const MemoryActivity &Memory,
                        unsigned WavesPerSimd);

} // namespace wavecc::sim

#endif
