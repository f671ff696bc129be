//===- Target.cpp - The GPUs that the machine simulates -------------------===//

#include "runtime/machine/Target.h"

namespace wavecc::sim {

llvm::ArrayRef<Target> allTargets() {
  // An MI300X, one die of an MI250X and a Radeon RX 7900 XTX.
  static constexpr Target Targets[] = {
      {"gfx942", Generation::Gfx942, 64, 304, 2100},
      {"gfx90a", Generation::Gfx90a, 64, 110, 1700},
      {"gfx1100", Generation::Gfx11, 32, 48, 2500},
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
