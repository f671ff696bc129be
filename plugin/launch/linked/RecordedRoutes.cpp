//===- RecordedRoutes.cpp - The launch in each of HIP's calls -------------===//
//
// With -fwavecc-profile-generate, waveccRecord_NAME gets the arguments of each
// call of HIP's function NAME, before HIP does.
//===----------------------------------------------------------------------===//

#include "plugin/launch/linked/Capture.h"
#include "plugin/launch/linked/Recorder.h"

namespace wavecc::linked {
namespace {

/// hipLaunchParams.
struct DeviceLaunch {
  const void *Handle;
  Dim3 Grid, Block;
  void **Arguments;
  size_t DynamicLds;
  void *Stream;
};

void recordNode(const KernelNode *Work) {
  if (Work)
    recordLaunch(Work->Handle, {Work->Grid, Work->Block, Work->Arguments},
                 /*IsInGraph=*/true);
}

void recordAll(const DeviceLaunch *List, int Count) {
  for (const DeviceLaunch *Each = List; List && Each < List + Count; ++Each)
    recordLaunch(Each->Handle, {Each->Grid, Each->Block, Each->Arguments},
                 /*IsInGraph=*/false);
}

} // namespace

#define RECORD_LAUNCH(Name, LdsType, PerThread)                                \
  void waveccRecord_##Name(const void *Handle, Dim3 Grid, Dim3 Block,          \
                           void **Arguments, LdsType, void *Stream) {          \
    recordLaunch(Handle, {Grid, Block, Arguments},                             \
                 mayBeCapturing<PerThread>(Stream));                           \
  }

extern "C" {

RECORD_LAUNCH(hipLaunchKernel, size_t, false)
RECORD_LAUNCH(hipLaunchKernel_spt, size_t, true)
RECORD_LAUNCH(hipLaunchCooperativeKernel, unsigned, false)
RECORD_LAUNCH(hipLaunchCooperativeKernel_spt, unsigned, true)

void waveccRecord_hipExtLaunchKernel(const void *Handle, Dim3 Grid, Dim3 Block,
                                     void **Arguments, size_t, void *Stream,
                                     void *, void *, int) {
  recordLaunch(Handle, {Grid, Block, Arguments}, mayBeCapturing<false>(Stream));
}

void waveccRecord_hipLaunchKernelExC(const LaunchConfig *Config,
                                     const void *Handle, void **Arguments) {
  if (Config)
    recordLaunch(Handle, {Config->Grid, Config->Block, Arguments},
                 mayBeCapturing<false>(Config->Stream));
}

void waveccRecord_hipExtLaunchMultiKernelMultiDevice(const DeviceLaunch *List,
                                                     int Count, unsigned) {
  recordAll(List, Count);
}

void waveccRecord_hipLaunchCooperativeKernelMultiDevice(
    const DeviceLaunch *List, int Count, unsigned) {
  recordAll(List, Count);
}

void waveccRecord_hipGraphAddKernelNode(void **, void *, void *const *, size_t,
                                        const KernelNode *Work) {
  recordNode(Work);
}

void waveccRecord_hipGraphAddNode(void **, void *, void *const *, size_t,
                                  const AnyNode *Node) {
  if (Node && Node->Type == AnyNode::KernelType)
    recordNode(&Node->Kernel);
}

void waveccRecord_hipGraphKernelNodeSetParams(void *, const KernelNode *Work) {
  recordNode(Work);
}

void waveccRecord_hipGraphExecKernelNodeSetParams(void *, void *,
                                                  const KernelNode *Work) {
  recordNode(Work);
}

} // extern "C"
} // namespace wavecc::linked
