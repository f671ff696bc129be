// Which launches of one file get a clone, and that no program can tell.
// RUN: %hipcc --offload-arch=gfx942,gfx1100 --offload-compress %s -o %t
// RUN: %variants --arch=gfx942 %t | FileCheck %s
// RUN: %variants --arch=gfx1100 %t | FileCheck %s
// RUN: sed s/libamdhip64.so.6/libamdhip64.so.7/ %t > %t.hip7 && chmod +x %t.hip7
// RUN: %variants %t.hip7 | FileCheck %s
// RUN: %hipcc --offload-arch=gfx90a -O3 -g -fgpu-default-stream=per-thread \
// RUN:   -fvisibility=hidden -flto -fuse-ld=lld %s -o %t.per-thread
// RUN: %variants %t.per-thread | FileCheck %s

// The program's expectations are those of stock Clang.
// RUN: %hipcc --offload-arch=gfx942 -fno-wavecc %s -o %t.stock
// RUN: %variants %t.stock | FileCheck %s --check-prefix=STOCK
// STOCK-COUNT-12: original, 0 clone

// It needs the same libraries, and only entry points that ROCm 6 has.
// RUN: llvm-readelf --needed-libs %t > %t.libraries
// RUN: llvm-readelf --needed-libs %t.stock | diff - %t.libraries
// RUN: llvm-nm -D %t %t.per-thread | FileCheck %s --check-prefix=SYMBOLS
// SYMBOLS: U hipKernelNameRefByPtr@hip_4.2
// SYMBOLS: U hipStreamIsCapturing@hip_4.3
// SYMBOLS: U hipStreamIsCapturing_spt@hip_5.3

// A profiler shows a readable name. The simulator's files give the original's.
// RUN: llvm-strings %t | llvm-cxxfilt | FileCheck %s --check-prefix=NAME
// NAME: plain(int*) (.wavecc.64x1x1.{{[0-9a-f]+}})
// RUN: wavecc-run --stats=%t.stats --trace=%t.trace %t
// RUN: FileCheck %s --check-prefix=STATS < %t.stats
// STATS:      "name": "_Z5plainPi",
// STATS-NEXT: "variant": "64x1x1",
// RUN: FileCheck %s --check-prefix=TRACE --implicit-check-not=.wavecc. < %t.trace
// TRACE: "_Z5plainPi"
// RUN: not wavecc-run %t overrun 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: kernel: plain(int*), variant 64x1x1

#include "Fill.h"

#include <hip/hip_ext.h>

static int *Out;

__global__ void plain(int *Out) { fill(Out); }
static __global__ void viaMacro(int *Out) { fill(Out); }
template <int Base> __global__ void templated(int *Out) { fill(Out, Base); }
template <typename Body> __global__ void apply(Body Work) { Work(); }

void formsOfLaunch() {
  // CHECK: plain ran 2 original, 1 clone
  plain<<<4, 64>>>(Out);
  FILLED(64, 0);
  UNSEEN(plain<<<8, 32>>>(Out));
  FILLED(32, 0);
  UNSEEN(plain<<<4, dim3(64, 2)>>>(Out));
  FILLED(64, 0);

  // CHECK-NEXT: viaMacro ran 0 original, 2 clone
  hipLaunchKernelGGL(viaMacro, dim3(2), dim3(128), 0, 0, Out);
  FILLED(128, 0);
  hipLaunchKernelGGL(viaMacro, dim3(16), dim3(16), 0, 0, Out);
  FILLED(16, 0);

  // CHECK-NEXT: templated<7> ran 0 original, 1 clone
  templated<7><<<4, 64>>>(Out);
  FILLED(64, 7);

  // CHECK-NEXT: apply<{{.*}}> ran 0 original, 1 clone
  apply<<<4, 64>>>([Into = Out] __device__ { fill(Into, 9); });
  FILLED(64, 9);
}

struct Empty {};
struct Sizes {
  char Tag;
  int Stride;
};

__global__ void strided(Empty, bool, int *Out, Sizes Given, short First) {
  int Offset = int(blockIdx.x * blockDim.x + threadIdx.x) * Given.Stride;
  Out[Offset] = (First + Offset) / int(blockDim.x);
}

// The guard finds its argument among others of every kind.
void arguments() {
  // CHECK-NEXT: strided ran 1 original, 1 clone
  for (int Stride : {1, -1}) {
    short First = Stride < 0 ? Count - 1 : 0;
    strided<<<4, 64>>>({}, true, Out + First, {1, Stride}, First);
    FILLED(64, 0);
  }
}

__global__ void refused(int *Out) { fill(Out); }
__global__ __launch_bounds__(64) void bounded(int *Out) { fill(Out); }

void errors() {
  int Version = 0;
  OK(hipRuntimeGetVersion(&Version));
  bool IsSeven = Version >= 70'000'000;
  hipError_t BadShape =
      IsSeven ? hipErrorInvalidConfiguration : hipErrorInvalidValue;

  // CHECK-NEXT: refused ran 0 original, 1 clone
  EQUAL(hipSetDevice(99), hipErrorInvalidDevice);
  refused<<<4, 64, 0, hipStreamPerThread>>>(Out);
  EQUAL(hipGetLastError(), IsSeven ? hipErrorInvalidDevice : hipSuccess);
  FILLED(64, 0);
  refused<<<1, 2048>>>(Out);
  EQUAL(hipGetLastError(), BadShape);
  UNSEEN(refused<<<4, 0>>>(Out); EQUAL(hipGetLastError(), BadShape));
  refused<<<0, 64>>>(Out);
  EQUAL(hipGetLastError(), BadShape);
  refused<<<1U << 26, 64>>>(Out);
  EQUAL(hipGetLastError(), hipErrorInvalidConfiguration);
  refused<<<4, 64, 1 << 20>>>(Out);
  EQUAL(hipGetLastError(), hipErrorInvalidValue);
  hipStream_t Gone;
  OK(hipStreamCreate(&Gone));
  OK(hipStreamDestroy(Gone));
  refused<<<4, 64, 0, Gone>>>(Out);
  EQUAL(hipGetLastError(), hipErrorInvalidValue);

  // CHECK-NEXT: bounded ran 0 original, 1 clone
  bounded<<<4, 64>>>(Out);
  FILLED(64, 0);
  bounded<<<2, 128>>>(Out);
  EQUAL(hipGetLastError(), hipErrorLaunchFailure);
}

__global__ void beside(int *Out) { fill(Out); }
__global__ void captured(int *Out) { fill(Out); }

/// Ends the capture of one launch, and runs it with another block.
void runUpdated(hipStream_t Stream) {
  hipGraph_t Graph;
  hipGraphNode_t Node;
  hipKernelNodeParams Launch;
  hipGraphExec_t Ready;
  size_t Nodes = 1;
  OK(hipStreamEndCapture(Stream, &Graph));
  OK(hipGraphGetNodes(Graph, &Node, &Nodes));
  OK(hipGraphKernelNodeGetParams(Node, &Launch));
  UNSEEN(EXPECT(Launch.func == captured));
  Launch.gridDim = 8;
  Launch.blockDim = 32;
  OK(hipGraphKernelNodeSetParams(Node, &Launch));
  OK(hipGraphInstantiate(&Ready, Graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(Ready, Stream));
  FILLED(32, 0);
}

void graphs() {
  hipStream_t Stream, Other;
  OK(hipStreamCreate(&Stream));
  OK(hipStreamCreate(&Other));
  // CHECK-NEXT: beside ran 0 original, 2 clone
  // CHECK-NEXT: captured ran 2 original, 1 clone
  OK(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  captured<<<4, 64, 0, Stream>>>(Out);
  for (hipStream_t Uncaptured : {hipStream_t(), Other}) {
    beside<<<4, 64, 0, Uncaptured>>>(Out);
    OK(hipGetLastError());
  }
  runUpdated(Stream);

  OK(hipStreamBeginCapture(hipStreamPerThread, hipStreamCaptureModeGlobal));
#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
  captured<<<4, 64>>>(Out);
#else
  captured<<<4, 64, 0, hipStreamPerThread>>>(Out);
#endif
  runUpdated(hipStreamPerThread);

  captured<<<4, 64, 0, Stream>>>(Out);
  FILLED(64, 0);
}

__global__ void configured(int *Out) { fill(Out); }

__device__ __noinline__ int fromFirstThread(int Value) {
  __shared__ int Slot;
  if (threadIdx.x == 0)
    Slot = Value;
  __syncthreads();
  return Slot;
}

__global__ void callsSharing(int *Out) {
  fill(Out, fromFirstThread(int(threadIdx.x) + 3));
}

void attributes() {
  // CHECK-NEXT: configured ran 0 original, 1 clone
  const auto *Handle = reinterpret_cast<const void *>(configured);
  OK(hipFuncSetAttribute(Handle, hipFuncAttributeMaxDynamicSharedMemorySize,
                         1024));
  hipFuncAttributes Answer;
  OK(hipFuncGetAttributes(&Answer, Handle));
  EQUAL(Answer.maxDynamicSharedSizeBytes, 1024);
  EQUAL(Answer.maxThreadsPerBlock, 1024);
  configured<<<4, 64, 1024>>>(Out);
  FILLED(64, 0);
}

void withoutClones() {
  // CHECK-NEXT: callsSharing ran 1 original, 0 clone
  callsSharing<<<4, 64>>>(Out);
  FILLED(64, 3);
}

__global__ void pointedTo(int *Out) { fill(Out); }

void throughPointers() {
  // CHECK-NEXT: pointedTo ran 1 original, 5 clone
  pointedTo<<<4, 64>>>(Out);
  FILLED(64, 0);
  void (*volatile Pointer)(int *) = nullptr;
  UNSEEN(Pointer = pointedTo);
  Pointer<<<4, 64>>>(Out);
  FILLED(64, 0);
  void *Arguments[] = {&Out};
  OK(hipLaunchKernel(reinterpret_cast<void *>(Pointer), 4, 64, Arguments, 0,
                     nullptr));
  FILLED(64, 0);
  OK(hipLaunchCooperativeKernel(reinterpret_cast<void *>(Pointer), 4, 64,
                                Arguments, 0, nullptr));
  FILLED(64, 0);
  hipExtLaunchKernelGGL(Pointer, dim3(4), dim3(64), 0, nullptr, nullptr,
                        nullptr, 0, Out);
  FILLED(64, 0);
  Pointer<<<8, 32>>>(Out);
  FILLED(32, 0);

  EQUAL(hipLaunchKernel(reinterpret_cast<void *>(Pointer), 4, 64, nullptr, 0,
                        nullptr),
        hipErrorInvalidValue);
  EQUAL(hipLaunchKernel(nullptr, 4, 64, Arguments, 0, nullptr),
        hipErrorInvalidDeviceFunction);
  EQUAL(hipLaunchCooperativeKernel(reinterpret_cast<void *>(Pointer), 1 << 20,
                                   64, Arguments, 0, nullptr),
        hipErrorCooperativeLaunchTooLarge);
}

int main(int Words, char **) {
  Out = deviceArray<int>(Count);
  if (Words > 1)
    plain<<<5, 64>>>(Out);
  formsOfLaunch();
  arguments();
  errors();
  graphs();
  attributes();
  withoutClones();
  throughPointers();
}
