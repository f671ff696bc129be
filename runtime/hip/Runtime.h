//===- Runtime.h - The process's platform and its devices -----------------===//

#ifndef WAVECC_RUNTIME_HIP_RUNTIME_H
#define WAVECC_RUNTIME_HIP_RUNTIME_H

#include "runtime/hip/Hip.h"
#include "runtime/process/Process.h"
#include "support/OffloadBundle.h"

namespace wavecc::hip {

/// What ROCm states as the limits of a grid.
inline constexpr uint32_t MaxGridBlocks[] = {INT32_MAX, 65536, 65536};

/// Set up from the environment. A fault on the device ends the process, so no
/// call into the device layer ever returns one.
class Runtime {
public:
  Runtime();

  /// Unless --arch names it, the devices' target is chosen when first asked
  /// for: one that the program has code for, or else that \p Wanted has.
  const GpuInfo &target(llvm::ArrayRef<BundleEntry> Wanted = {});

  device::Platform &Platform = process::platform();
  std::vector<device::Device *> Devices;

private:
  std::once_flag TargetChosen;
};

inline Runtime &runtime() { return global<Runtime>(); }
inline device::Platform &platform() { return runtime().Platform; }

inline int deviceCount() { return int(runtime().Devices.size()); }
inline bool isDevice(int Ordinal) {
  return Ordinal >= 0 && Ordinal < deviceCount();
}
inline device::Device &deviceAt(unsigned Ordinal) {
  return *runtime().Devices[Ordinal];
}

/// Each thread has its own, and starts with device 0.
unsigned &currentOrdinal();
inline device::Device &currentDevice() { return deviceAt(currentOrdinal()); }

/// The T of one device. Like global's, it is never destroyed.
template <typename T> T &perDevice(unsigned Ordinal = currentOrdinal()) {
  return global<std::array<T, MaxDevices>>()[Ordinal];
}

inline void waitForDevice(unsigned Ordinal = currentOrdinal()) {
  llvm::cantFail(deviceAt(Ordinal).finish());
}

/// Whether it names one of the devices.
inline bool isDevice(const hipMemLocation &Location) {
  return Location.type == hipMemLocationTypeDevice && isDevice(Location.id);
}

using process::reportRefusal;
using process::stopRun;

inline hipError_t checkDevice(int Ordinal) {
  return isDevice(Ordinal) ? hipSuccess : hipErrorInvalidDevice;
}

/// Ends an entry point that answers a query about the device \p Ordinal.
template <typename T>
hipError_t answerFor(int Ordinal, T *Out,
                     const std::type_identity_t<T> &Value) {
  return Out && !isDevice(Ordinal) ? result(hipErrorInvalidDevice)
                                   : answer(Out, Value);
}

/// The first simulated target that \p Bundle has code for, or null.
const GpuInfo *preferredTarget(llvm::ArrayRef<BundleEntry> Bundle);

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_RUNTIME_H
