//===- LdsRules.h - The banks of LDS, and how blocks share it -------------===//

#ifndef WAVECC_SUPPORT_TARGETS_LDSRULES_H
#define WAVECC_SUPPORT_TARGETS_LDSRULES_H

#include "support/targets/GpuInfo.h"

namespace wavecc {

inline constexpr unsigned LdsBankBytes = 4;

/// Consecutive words lie in consecutive banks, of which there are this many.
unsigned ldsBanks(const GpuInfo &Gpu);

/// The most LDS that a block which has \p Bytes could have instead, with as
/// many blocks on a multiprocessor. It is never less than \p Bytes. Registers
/// are left out, since they can only allow more.
uint64_t ldsAtSameOccupancy(const GpuInfo &Gpu, unsigned WaveSize,
                            unsigned Threads, uint64_t Bytes);

} // namespace wavecc

#endif // WAVECC_SUPPORT_TARGETS_LDSRULES_H
