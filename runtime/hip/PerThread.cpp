//===- PerThread.cpp - Entry points for a per-thread default stream -------===//
//
// Under -fgpu-default-stream=per-thread, HIP's headers call NAME_spt for NAME.
//===----------------------------------------------------------------------===//

#include "runtime/hip/Stream.h"

using namespace wavecc::hip;

/// How a lookup of an entry point names the default stream that it wants.
enum DefaultStream : uint8_t { Unspecified, Legacy, PerThread };

static hipError_t findEntryPoint(const char *Name, void **Function, int Version,
                                 uint64_t Wanted,
                                 hipDriverProcAddressQueryResult *Status) {
  if (!Name || Wanted > PerThread)
    return result(hipErrorInvalidValue);
  if (Wanted == PerThread) {
    // Not every entry point has such a form, and that is no error.
    hipError_t Earlier = hipGetLastError();
    hipError_t Code = hipGetProcAddress((Name + std::string("_spt")).c_str(),
                                        Function, Version, 0, Status);
    (void)hipGetLastError();
    (void)result(Earlier);
    if (!Code)
      return result(Code);
  }
  return hipGetProcAddress(Name, Function, Version, 0, Status);
}

#define PER_THREAD(Name, Parameters, ...)                                      \
  [[gnu::visibility("default")]] hipError_t Name##_spt Parameters {            \
    Target = orPerThread(Target);                                              \
    return Name(__VA_ARGS__);                                                  \
  }

extern "C" {

PER_THREAD(hipEventRecord, (hipEvent_t Marker, hipStream_t Target), Marker,
           Target)
PER_THREAD(hipGraphLaunch, (hipGraphExec_t Graph, hipStream_t Target), Graph,
           Target)
PER_THREAD(hipLaunchCooperativeKernel,
           (const void *Kernel, dim3 Grid, dim3 Block, void **Arguments,
            uint32_t LdsBytes, hipStream_t Target),
           Kernel, Grid, Block, Arguments, LdsBytes, Target)
PER_THREAD(hipLaunchHostFunc,
           (hipStream_t Target, hipHostFn_t Function, void *Data), Target,
           Function, Data)
PER_THREAD(hipLaunchKernel,
           (const void *Kernel, dim3 Grid, dim3 Block, void **Arguments,
            size_t LdsBytes, hipStream_t Target),
           Kernel, Grid, Block, Arguments, LdsBytes, Target)
PER_THREAD(hipStreamAddCallback,
           (hipStream_t Target, hipStreamCallback_t Function, void *Data,
            unsigned Flags),
           Target, Function, Data, Flags)
PER_THREAD(hipStreamBeginCapture,
           (hipStream_t Target, hipStreamCaptureMode Mode), Target, Mode)
PER_THREAD(hipStreamEndCapture, (hipStream_t Target, hipGraph_t *Out), Target,
           Out)
PER_THREAD(hipStreamGetCaptureInfo,
           (hipStream_t Target, hipStreamCaptureStatus *Status,
            unsigned long long *Id),
           Target, Status, Id)
PER_THREAD(hipStreamGetCaptureInfo_v2,
           (hipStream_t Target, hipStreamCaptureStatus *Status,
            unsigned long long *Id, hipGraph_t *Graph,
            const hipGraphNode_t **Dependencies, size_t *Count),
           Target, Status, Id, Graph, Dependencies, Count)
PER_THREAD(hipStreamGetFlags, (hipStream_t Target, unsigned *Flags), Target,
           Flags)
PER_THREAD(hipStreamGetPriority, (hipStream_t Target, int *Priority), Target,
           Priority)
PER_THREAD(hipStreamIsCapturing,
           (hipStream_t Target, hipStreamCaptureStatus *Status), Target, Status)
PER_THREAD(hipStreamQuery, (hipStream_t Target), Target)
PER_THREAD(hipStreamSynchronize, (hipStream_t Target), Target)
PER_THREAD(hipStreamWaitEvent,
           (hipStream_t Target, hipEvent_t Marker, unsigned Flags), Target,
           Marker, Flags)

WAVECC_NEWER_ENTRY_POINT(hipGetProcAddress_spt, const char *Name,
                         void **Function, int Version, uint64_t Wanted,
                         hipDriverProcAddressQueryResult *Status) {
  return findEntryPoint(Name, Function, Version,
                        Wanted == Unspecified ? PerThread : Wanted, Status);
}

// Their status has the same values as that of hipGetProcAddress.

WAVECC_NEWER_ENTRY_POINT(hipGetDriverEntryPoint, const char *Name,
                         void **Function, uint64_t Wanted,
                         hipDriverProcAddressQueryResult *Status) {
  return findEntryPoint(Name, Function, INT_MAX, Wanted, Status);
}

WAVECC_NEWER_ENTRY_POINT(hipGetDriverEntryPoint_spt, const char *Name,
                         void **Function, uint64_t Wanted,
                         hipDriverProcAddressQueryResult *Status) {
  return hipGetProcAddress_sptEntry(Name, Function, INT_MAX, Wanted, Status);
}

} // extern "C"
