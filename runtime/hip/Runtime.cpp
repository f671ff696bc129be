//===- Runtime.cpp - The process's platform and its devices ---------------===//

#include "runtime/hip/Runtime.h"
#include "runtime/hip/Registry.h"

namespace wavecc::hip {

Runtime::Runtime() {
  while (Devices.size() < Platform.Settings.Devices)
    Devices.push_back(&Platform.addDevice());
}

unsigned &currentOrdinal() {
  thread_local unsigned Ordinal = 0;
  return Ordinal;
}

const GpuInfo *preferredTarget(llvm::ArrayRef<BundleEntry> Bundle) {
  for (const GpuInfo &Candidate : simulatedGpus())
    if (selectEntry(Bundle, Candidate.Name))
      return &Candidate;
  return nullptr;
}

const GpuInfo &Runtime::target(llvm::ArrayRef<BundleEntry> Wanted) {
  std::call_once(TargetChosen, [&] {
    const GpuInfo *Target =
        findSimulatedGpu(processorOf(Platform.Settings.Arch));
    if (!Target)
      Target = targetOfProgram();
    if (!Target)
      Target = preferredTarget(Wanted);
    for (device::Device *Gpu : Devices)
      Gpu->setTarget(Target ? *Target : defaultGpu());
  });
  return Devices.front()->target();
}

} // namespace wavecc::hip
