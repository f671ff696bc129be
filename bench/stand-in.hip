//===- stand-in.hip - A HIP runtime that only notes what is launched ------===//
//
// It is a file of its own, so that its calls cannot be inlined.
//===----------------------------------------------------------------------===//

#include <hip/hip_runtime.h>

#include <cstring>

namespace {

struct Configuration {
  dim3 Grid, Block;
  size_t LdsBytes = 0;
  hipStream_t Stream = nullptr;
} Pending;

struct Kernel {
  const void *Handle;
  const char *Name;
} Kernels[64];

size_t KernelCount;
const void *Launched;

} // namespace

bool launchedClone() {
  const char *Name = hipKernelNameRefByPtr(Launched, nullptr);
  return Name && std::strstr(Name, ".wavecc.");
}

extern "C" {

void *__hipRegisterFatBinary(void *Wrapper) { return Wrapper; }
void __hipUnregisterFatBinary(void *) {}

void __hipRegisterFunction(void *, const void *Handle, char *,
                           const char *Name) {
  if (KernelCount < sizeof Kernels / sizeof(Kernel))
    Kernels[KernelCount++] = {Handle, Name};
}

const char *hipKernelNameRefByPtr(const void *Handle, hipStream_t) {
  for (const Kernel &Each : Kernels)
    if (Each.Handle == Handle)
      return Each.Name;
  return nullptr;
}

hipError_t __hipPushCallConfiguration(dim3 Grid, dim3 Block, size_t LdsBytes,
                                      hipStream_t Stream) {
  Pending = {Grid, Block, LdsBytes, Stream};
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3 *Grid, dim3 *Block, size_t *LdsBytes,
                                     hipStream_t *Stream) {
  *Grid = Pending.Grid;
  *Block = Pending.Block;
  *LdsBytes = Pending.LdsBytes;
  *Stream = Pending.Stream;
  return hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus *Status) {
  *Status = hipStreamCaptureStatusNone;
  return hipSuccess;
}

hipError_t hipLaunchKernel(const void *Handle, dim3, dim3, void **, size_t,
                           hipStream_t) {
  Launched = Handle;
  return hipSuccess;
}

} // extern "C"
