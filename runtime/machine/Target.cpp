//===- Target.cpp - The GPUs that the machine simulates -------------------===//

#include "runtime/machine/Target.h"

namespace wavecc::sim {

llvm::ArrayRef<Target> allTargets() {
  // An MI300X, one die of an MI250X and a Radeon RX 7900 XTX.
  static constexpr Target Targets[] = {
      {"gfx942", Generation::Gfx942, 64, 304, 4, 8, 512, 65536, 2100, 5300},
      {"gfx90a", Generation::Gfx90a, 64, 110, 4, 8, 512, 65536, 1700, 1638},
      {"gfx1100", Generation::Gfx11, 32, 48, 4, 16, 1536, 131072, 2500, 960},
  };
  return Targets;
}

const Target *findTarget(llvm::StringRef Name) {
  for (const Target &T : allTargets())
    if (T.Name == Name)
      return &T;
  return nullptr;
}

} // namespace wavecc::sim
