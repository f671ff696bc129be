//===- Platform.h - The platform, its devices, and contexts ---------------===//

#ifndef WAVECC_RUNTIME_OPENCL_PLATFORM_H
#define WAVECC_RUNTIME_OPENCL_PLATFORM_H

#include "runtime/opencl/Object.h"
#include "runtime/process/Process.h"

namespace wavecc::opencl {

cl_platform_id platformHandle();

/// What every device is: the GPU that --arch names, or else the default one.
const GpuInfo &target();
/// Its name, with any features that --arch gives.
const std::string &targetId();

/// Lives as long as the process.
struct Device : ObjectOf<cl_device_id, CL_INVALID_DEVICE> {
  explicit Device(unsigned Index) : Index(Index) {}

  /// The first call starts the simulator. A library that only lists devices,
  /// perhaps in a HIP program, makes none.
  device::Device &gpu() const;

  const unsigned Index;
};

struct Context : ObjectOf<cl_context, CL_INVALID_CONTEXT> {
  using ErrorCallback = void(CL_CALLBACK *)(const char *, const void *, size_t,
                                            void *);

  /// Null unless \p Handle is one of this context's devices.
  const Device *findDevice(cl_device_id Handle) const;
  /// Tells the program's callback, if any, more than \p Code can. Returns that.
  cl_int explain(cl_int Code, const llvm::Twine &Cause) const;

  std::vector<const Device *> Devices;
  /// As given.
  std::vector<cl_context_properties> Properties;
  ErrorCallback OnError = nullptr;
  void *UserData = nullptr;
};

using ContextRef = std::shared_ptr<Context>;

/// The least that the specification allows.
inline constexpr uint64_t MaxAllocationBytes = device::DeviceMemoryBytes / 4;

/// Of every device, with a blank between two.
inline constexpr char CommonExtensions[] =
    "cl_khr_icd cl_khr_fp64 cl_khr_fp16 cl_khr_byte_addressable_store "
    "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
    "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics "
    "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
    "cl_amd_media_ops cl_amd_media_ops2";

} // namespace wavecc::opencl

#endif // WAVECC_RUNTIME_OPENCL_PLATFORM_H
