//===- PerThread.cpp - Entry points for a per-thread default stream -------===//
//
// Under -fgpu-default-stream=per-thread, HIP's headers call NAME_spt for NAME.
//===----------------------------------------------------------------------===//

#include "runtime/api/Stream.h"

using wavecc::api::orPerThread;

#define TWIN(Name, Parameters, ...)                                            \
  [[gnu::visibility("default")]] hipError_t Name##_spt Parameters {            \
    Target = orPerThread(Target);                                              \
    return Name(__VA_ARGS__);                                                  \
  }

extern "C" {

TWIN(hipEventRecord, (hipEvent_t Marker, hipStream_t Target), Marker, Target)
TWIN(hipGraphLaunch, (hipGraphExec_t Graph, hipStream_t Target), Graph, Target)
TWIN(hipLaunchCooperativeKernel,
     (const void *Kernel, dim3 Grid, dim3 Block, void **Arguments,
      uint32_t LdsBytes, hipStream_t Target),
     Kernel, Grid, Block, Arguments, LdsBytes, Target)
TWIN(hipLaunchHostFunc, (hipStream_t Target, hipHostFn_t Function, void *Data),
     Target, Function, Data)
TWIN(hipLaunchKernel,
     (const void *Kernel, dim3 Grid, dim3 Block, void **Arguments,
      size_t LdsBytes, hipStream_t Target),
     Kernel, Grid, Block, Arguments, LdsBytes, Target)
TWIN(hipStreamAddCallback,
     (hipStream_t Target, hipStreamCallback_t Function, void *Data,
      unsigned Flags),
     Target, Function, Data, Flags)
TWIN(hipStreamBeginCapture, (hipStream_t Target, hipStreamCaptureMode Mode),
     Target, Mode)
TWIN(hipStreamEndCapture, (hipStream_t Target, hipGraph_t *Out), Target, Out)
TWIN(hipStreamGetCaptureInfo,
     (hipStream_t Target, hipStreamCaptureStatus *Status,
      unsigned long long *Id),
     Target, Status, Id)
TWIN(hipStreamGetCaptureInfo_v2,
     (hipStream_t Target, hipStreamCaptureStatus *Status,
      unsigned long long *Id, hipGraph_t *Graph,
      const hipGraphNode_t **Frontier, size_t *Count),
     Target, Status, Id, Graph, Frontier, Count)
TWIN(hipStreamGetFlags, (hipStream_t Target, unsigned *Flags), Target, Flags)
TWIN(hipStreamGetPriority, (hipStream_t Target, int *Priority), Target,
     Priority)
TWIN(hipStreamIsCapturing, (hipStream_t Target, hipStreamCaptureStatus *Status),
     Target, Status)
TWIN(hipStreamQuery, (hipStream_t Target), Target)
TWIN(hipStreamSynchronize, (hipStream_t Target), Target)
TWIN(hipStreamWaitEvent,
     (hipStream_t Target, hipEvent_t Marker, unsigned Flags), Target, Marker,
     Flags)

} // extern "C"
