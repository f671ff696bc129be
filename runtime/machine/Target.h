//===- Target.h - The GPUs that the machine simulates ---------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_TARGET_H
#define WAVECC_RUNTIME_MACHINE_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace wavecc::sim {

enum class Generation : uint8_t { Gfx90a, Gfx942, Gfx11 };

struct Target {
  llvm::StringRef Name;
  Generation Gen;
  /// The default; a gfx11 kernel's descriptor may ask for 64.
  unsigned WaveSize;
  /// As HIP counts them: a gfx11 workgroup processor is one.
  unsigned ComputeUnits;
  unsigned ClockMHz;

  static constexpr unsigned MaxLdsBytesPerBlock = 65536;
  static constexpr unsigned MaxThreadsPerBlock = 1024;

  bool isGfx11() const { return Gen == Generation::Gfx11; }
};

llvm::ArrayRef<Target> allTargets();

/// Returns null unless \p Name is a simulated processor, such as "gfx942".
const Target *findTarget(llvm::StringRef Name);

} // namespace wavecc::sim

#endif
