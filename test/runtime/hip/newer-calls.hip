// Pending work, the extras of graphs, and what HIP has added since version 6.3.
// RUN: %hipcc --offload-arch=gfx942 %s -o %t
// RUN: wavecc-run --threads=1 --stats=%t.stats %t %t.dot
// RUN: FileCheck %s --check-prefix=DOT < %t.dot
// DOT:      graph_0_0 [label="graph_0_0\nKERNEL\nadd(int*, int)\n
// DOT-SAME: <<<(1, 1, 1), (1, 1, 1), 0>>>"];
// DOT-NEXT: graph_0_1 [label="graph_0_1\nMEMSET"];
// DOT-NEXT: graph_0_0 -> graph_0_1;

// A launch through a configuration finds the clone for its block.
// RUN: FileCheck %s --check-prefix=STATS < %t.stats
// STATS:      "name": "_Z6numberPi",
// STATS-NEXT: "variant": "64x1x1",
// STATS-NEXT: "launches": 3,

#include <hip/hip_runtime.h>

#include "Expect.h"

#include <unistd.h>

#if HIP_VERSION_MAJOR < 7
struct hipLaunchAttribute {
  hipLaunchAttributeID id;
  union {
    hipLaunchAttributeValue val;
    char pad[64];
  };
};
typedef struct hipLaunchConfig_st {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  hipStream_t stream;
  hipLaunchAttribute *attrs;
  unsigned numAttrs;
} hipLaunchConfig_t;
struct HIP_LAUNCH_CONFIG {
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ;
  unsigned sharedMemBytes;
  hipStream_t hStream;
  hipLaunchAttribute *attrs;
  unsigned numAttrs;
};
extern "C" {
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *, const void *, void **);
hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *, hipFunction_t,
                                void **, void **);
hipError_t hipMemsetD2D16(void *, size_t, unsigned short, size_t, size_t);
hipError_t hipMemcpyBatchAsync(void **, void **, size_t *, size_t, void *,
                               size_t *, size_t, size_t *, hipStream_t);
hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t *, const void *, int,
                                                    int);
}
#endif

__global__ void add(int *Sum, int Value) { *Sum += Value; }

__global__ void number(int *Out) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  Out[Index] = Index + blockDim.x;
}

__device__ int First, Second;

void refuseBadCopiesOfSymbols() {
  hipGraph_t Graph;
  hipGraphNode_t Node;
  int Value = 0;
  OK(hipGraphCreate(&Graph, 0));
  auto Add = [&](size_t Size) {
    return hipGraphAddMemcpyNodeToSymbol(&Node, Graph, nullptr, 0, &First,
                                         &Value, Size, 0, hipMemcpyDefault);
  };
  EQUAL(Add(0), hipErrorInvalidValue);
  OK(Add(4));
  auto Change = [&](const int *From, hipMemcpyKind Kind) {
    return hipGraphMemcpyNodeSetParamsToSymbol(Node, &First, From, 4, 0, Kind);
  };
  EQUAL(Change(&Second, hipMemcpyDefault), hipErrorInvalidValue);
  EQUAL(Change(&Value, hipMemcpyDeviceToDevice), hipErrorInvalidValue);
  OK(Change(&Value, hipMemcpyDefault));
}

void keepMasksOfUnits() {
  for (uint32_t Given : {0, 5}) {
    hipStream_t Stream;
    uint32_t Mask[10];
    OK(hipExtStreamCreateWithCUMask(&Stream, 1, &Given));
    OK(hipExtStreamGetCUMask(Stream, std::size(Mask), Mask));
    EQUAL(Mask[0], Given ? Given : UINT32_MAX);
  }
}

hipStream_t makeStream() {
  hipStream_t Stream;
  OK(hipStreamCreate(&Stream));
  return Stream;
}

hipEvent_t recordIn(hipStream_t Stream) {
  hipEvent_t Event;
  OK(hipEventCreate(&Event));
  OK(hipEventRecord(Event, Stream));
  return Event;
}

void pendingWork() {
  int *Sum = deviceArray<int>(1);
  hipStream_t First = makeStream(), Second = makeStream();
  hipEvent_t Before = recordIn(First);
  add<<<1, 1, 0, First>>>(Sum, 1);
  hipEvent_t After = recordIn(First);
  OK(hipEventQuery(Before));
  OK(hipStreamQuery(Second));
  EQUAL(hipStreamQuery(First), hipErrorNotReady);
  EQUAL(hipStreamQuery(nullptr), hipErrorNotReady);
  float Time;
  EQUAL(hipEventElapsedTime(&Time, Before, After), hipErrorNotReady);
  OK(hipStreamWaitEvent(Second, After));
  EQUAL(hipStreamQuery(Second), hipErrorNotReady);
  OK(hipStreamSynchronize(Second));
  OK(hipStreamQuery(First));
  OK(hipEventElapsedTime(&Time, Before, After));

  add<<<1, 1, 0, First>>>(Sum, 1);
  int Polls = 0;
  while (hipStreamQuery(First) == hipErrorNotReady)
    ++Polls;
  EQUAL(Polls, 8);

  // ROCm does not wait for a memset of device memory, but does for this copy.
  add<<<1, 1>>>(Sum, 1);
  OK(hipMemset(Sum, 0, sizeof(int)));
  EQUAL(hipStreamQuery(nullptr), hipErrorNotReady);
  EQUAL(fetch(Sum), 0);
  OK(hipStreamQuery(nullptr));

  // What comes before a flag that the host has seen is over.
  int *Flag;
  OK(hipHostMalloc(&Flag, sizeof(int)));
  *Flag = 0;
  add<<<1, 1, 0, First>>>(Sum, 1);
  After = recordIn(First);
  add<<<1, 1, 0, First>>>(Flag, 1);
  while (!*static_cast<volatile int *>(Flag)) {
  }
  OK(hipEventQuery(After));
  EQUAL(hipStreamQuery(First), hipErrorNotReady);
  usleep(550'000);
  OK(hipStreamQuery(First));
}

void configuredLaunches() {
  int *Out = deviceArray<int>(256);
  void *Arguments[] = {&Out};
  hipLaunchConfig_t Config = {};
  Config.gridDim = 4;
  Config.blockDim = 64;
  OK(hipLaunchKernelExC(&Config, reinterpret_cast<void *>(number), Arguments));
  EQUAL(fetch(Out + 255), 255 + 64);

  hipLaunchAttribute Attribute = {hipLaunchAttributeCooperative};
  Config.attrs = &Attribute;
  Config.numAttrs = 1;
  for (int Cooperative : {0, 1}) {
    Attribute.val.cooperative = Cooperative;
    OK(hipLaunchKernelExC(&Config, reinterpret_cast<void *>(number),
                          Arguments));
  }
  Config.gridDim.x = 1 << 20;
  EQUAL(
      hipLaunchKernelExC(&Config, reinterpret_cast<void *>(number), Arguments),
      hipErrorCooperativeLaunchTooLarge);
  Attribute.id = hipLaunchAttributePriority;
  EQUAL(
      hipLaunchKernelExC(&Config, reinterpret_cast<void *>(number), Arguments),
      hipErrorInvalidConfiguration);

  hipFunction_t Function;
  OK(hipGetFuncBySymbol(&Function, reinterpret_cast<void *>(number)));
  HIP_LAUNCH_CONFIG Driver = {8, 1, 1, 32, 1, 1};
  OK(hipDrvLaunchKernelEx(&Driver, Function, Arguments, nullptr));
  EQUAL(fetch(Out + 255), 255 + 32);
  EQUAL(hipDrvLaunchKernelEx(nullptr, Function, Arguments, nullptr),
        hipErrorInvalidValue);
}

void transfersAndQueries() {
  int *Values = deviceArray<int>(4), Got[2] = {};
  OK(hipMemset(Values, 0, 16));
  OK(hipMemsetD2D16(Values, 8, 0x0102, 4, 2));
  void *To[] = {Got, Got + 1, nullptr},
       *From[] = {Values + 1, Values + 2, Values};
  size_t Sizes[] = {4, 4, 4}, Failed;
  EQUAL(hipMemcpyBatchAsync(To, From, Sizes, 3, nullptr, nullptr, 0, &Failed,
                            nullptr),
        hipErrorInvalidValue);
  EQUAL(Failed, 2);
  EQUAL(Got[0], 0);
  EQUAL(Got[1], 0x01020102);

  hip_Memcpy2D Rows = {.srcMemoryType = hipMemoryTypeDevice,
                       .srcDevice = Values,
                       .srcPitch = 2,
                       .dstMemoryType = hipMemoryTypeHost,
                       .dstHost = Got,
                       .WidthInBytes = 4,
                       .Height = 2};
  EQUAL(hipMemcpyParam2D(&Rows), hipErrorInvalidValue);

  size_t Bytes;
  OK(hipOccupancyAvailableDynamicSMemPerBlock(
      &Bytes, reinterpret_cast<void *>(add), 4, 64));
  EQUAL(Bytes, 16384);

#if HIP_VERSION >= 60400000
  hipStreamBatchMemOpParams Steps[2] = {};
  Steps[0].writeValue = {hipStreamMemOpWriteValue32, Values, {9}};
  Steps[1].waitValue = {
      hipStreamMemOpWaitValue32, Values, {9}, hipStreamWaitValueEq};
  OK(hipStreamBatchMemOp(makeStream(), 2, Steps, 0));
  EQUAL(fetch(Values), 9);
#endif
}

void graphExtras(const char *DotFile) {
  int *Sum = deviceArray<int>(2), Value = 3;
  OK(hipMemset(Sum, 0, 8));
  void *Arguments[] = {&Sum, &Value};
  hipGraph_t Graph;
  OK(hipGraphCreate(&Graph, 0));
  hipKernelNodeParams Launch = {.blockDim = 1,
                                .func = reinterpret_cast<void *>(add),
                                .gridDim = 1,
                                .kernelParams = Arguments};
  hipGraphNode_t Kernel, Fill;
  OK(hipGraphAddKernelNode(&Kernel, Graph, nullptr, 0, &Launch));
#if HIP_VERSION_MAJOR < 7
  HIP_MEMSET_NODE_PARAMS Filled = {};
#else
  hipMemsetParams Filled = {};
#endif
  Filled.dst = Sum + 1;
  Filled.value = 7;
  Filled.elementSize = 4;
  Filled.width = Filled.height = 1;
  OK(hipDrvGraphAddMemsetNode(&Fill, Graph, &Kernel, 1, &Filled, nullptr));
  OK(hipGraphDebugDotPrint(Graph, DotFile,
                           hipGraphDebugDotFlagsKernelNodeParams));
  EQUAL(hipGraphDebugDotPrint(Graph, "", 0), hipErrorOperatingSystem);

  hipKernelNodeAttrValue Set = {}, Got = {};
  Set.priority = -1;
  OK(hipGraphKernelNodeSetAttribute(Kernel, hipLaunchAttributePriority, &Set));
  OK(hipGraphKernelNodeGetAttribute(Kernel, hipLaunchAttributePriority, &Got));
  EQUAL(Got.priority, -1);
  EQUAL(hipGraphKernelNodeCopyAttributes(Kernel, Fill), hipErrorInvalidValue);

  int Destroyed = 0;
  hipUserObject_t Object;
  OK(hipUserObjectCreate(
      &Object, &Destroyed, [](void *Count) { ++*static_cast<int *>(Count); }, 1,
      hipUserObjectNoDestructorSync));
  OK(hipGraphRetainUserObject(Graph, Object, 1, hipGraphUserObjectMove));
  hipGraphExec_t Executable;
  OK(hipGraphInstantiateWithFlags(&Executable, Graph, 0));
  OK(hipGraphDestroy(Graph));
  OK(hipGraphLaunch(Executable, nullptr));
  EQUAL(fetch(Sum), 3);
  EQUAL(fetch(Sum + 1), 7);
  EQUAL(Destroyed, 0);
  OK(hipGraphExecDestroy(Executable));
  EQUAL(Destroyed, 1);
}

void hintsOfPages() {
  EQUAL(hipMemAdvise(deviceArray<int>(1), 1, hipMemAdviseSetReadMostly, 0),
        hipErrorInvalidValue);
  char *Managed;
  OK(hipMallocManaged(&Managed, 8192));
  OK(hipMemAdvise(Managed, 1, hipMemAdviseSetReadMostly, 0));
  for (size_t Bytes : {4096, 8192}) {
    int IsSet;
    OK(hipMemRangeGetAttribute(&IsSet, sizeof IsSet,
                               hipMemRangeAttributeReadMostly, Managed, Bytes));
    EQUAL(IsSet, Bytes == 4096);
  }
}

int main(int, char **Arguments) {
  refuseBadCopiesOfSymbols();
  keepMasksOfUnits();
  pendingWork();
  configuredLaunches();
  transfersAndQueries();
  graphExtras(Arguments[1]);
  hintsOfPages();
}
