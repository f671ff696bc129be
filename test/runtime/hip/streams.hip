// Streams, events, capture and graphs.
// RUN: %hipcc --offload-arch=gfx942 %s -o %t
// RUN: wavecc-run --threads=1 %t | FileCheck %s
// RUN: wavecc-run %t | FileCheck %s
// RUN: not wavecc-run %t hang 2>&1 | FileCheck %s --check-prefix=HANG
// HANG: wavecc-run: error: deadlock
// RUN: not wavecc-run %t stale graph 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: wavecc-run: error: a copy in a graph or stream uses memory that was freed

#include <hip/hip_runtime.h>

#include "Expect.h"

#include <atomic>
#include <filesystem>

// HIP 6.3 lacks these.
#ifndef hipEventRecordExternal
extern "C" hipError_t hipEventRecordWithFlags(hipEvent_t, hipStream_t,
                                              unsigned);
enum { hipEventRecordExternal = 1, hipEventWaitExternal = 1 };
#endif

/// Appends a digit, so that the result spells the order of launches.
__global__ void append(int *Number, int Digit) {
  *Number = *Number * 10 + Digit;
}

__global__ void awaitFlag(int *Flag) {
  while (!__hip_atomic_load(Flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM))
    ;
}

hipStream_t makeStream(unsigned Flags = hipStreamDefault) {
  hipStream_t Stream;
  OK(hipStreamCreateWithFlags(&Stream, Flags));
  return Stream;
}

hipEvent_t makeEvent(unsigned Flags = hipEventDefault) {
  hipEvent_t Event;
  OK(hipEventCreateWithFlags(&Event, Flags));
  return Event;
}

int *pinnedInt() {
  int *Value;
  OK(hipHostMalloc(&Value, sizeof(int)));
  return Value;
}

void handles() {
  hipStream_t Stream = makeStream();
  hipEvent_t Timed = makeEvent(), Untimed = makeEvent(hipEventDisableTiming);
  float Elapsed;
  OK(hipEventQuery(Timed));
  EQUAL(hipEventElapsedTime(&Elapsed, Timed, Timed), hipErrorInvalidHandle);
  OK(hipEventRecord(Timed, Stream));
  OK(hipEventRecord(Untimed, Stream));
  EQUAL(hipEventElapsedTime(&Elapsed, Timed, Untimed), hipErrorInvalidHandle);
  OK(hipStreamDestroy(Stream));
  EQUAL(hipStreamSynchronize(Stream), hipErrorContextIsDestroyed);
  unsigned Flags;
  EQUAL(hipStreamGetFlags(nullptr, &Flags), hipErrorInvalidValue);
  EQUAL(hipStreamDestroy(nullptr), hipErrorInvalidHandle);
  OK(hipEventDestroy(Timed));
  EQUAL(hipEventRecord(Timed), hipErrorInvalidHandle);
}

void kernelWaitsForHost() {
  hipStream_t Held = makeStream(), Follower = makeStream(hipStreamNonBlocking),
              Free = makeStream(hipStreamNonBlocking);
  hipEvent_t Released = makeEvent();
  int *Flag = pinnedInt(), *Number = pinnedInt();
  awaitFlag<<<1, 1, 0, Held>>>(Flag);
  append<<<1, 1>>>(Number, 2);
  OK(hipEventRecord(Released));
  OK(hipStreamWaitEvent(Follower, Released));
  append<<<1, 1, 0, Follower>>>(Number, 3);
  append<<<1, 1, 0, Free>>>(Number, 1);
  OK(hipStreamSynchronize(Free));
  EQUAL(hipStreamQuery(Held), hipErrorNotReady);
  EQUAL(hipEventQuery(Released), hipErrorNotReady);
  EQUAL(*Number, 1);
  *Flag = 1;
  OK(hipStreamSynchronize(Follower));
  EQUAL(*Number, 123);
}

void streamWaitsForStream() {
  hipStream_t First = makeStream(), Second = makeStream();
  int *Flag = deviceArray<int>(1), *Number = deviceArray<int>(1);
  awaitFlag<<<1, 1, 0, First>>>(Flag);
  OK(hipStreamWaitValue32(First, Flag, 7, hipStreamWaitValueEq));
  append<<<1, 1, 0, First>>>(Number, 2);
  OK(hipStreamWriteValue32(Second, Flag, 1, 0));
  append<<<1, 1, 0, Second>>>(Number, 1);
  OK(hipStreamWriteValue32(Second, Flag, 7, 0));
  EQUAL(fetch(Number), 12);
}

void callbackWaitsForHost() {
  hipStream_t Stream = makeStream();
  std::atomic<bool> Open = false;
  int *Number = pinnedInt();
  OK(hipLaunchHostFunc(
      Stream,
      [](void *Gate) {
        while (!*static_cast<std::atomic<bool> *>(Gate))
          ;
      },
      &Open));
  append<<<1, 1, 0, Stream>>>(Number, 1);
  OK(hipStreamAddCallback(
      Stream,
      [](hipStream_t, hipError_t, void *Value) {
        *static_cast<int *>(Value) *= 5;
      },
      Number, 0));
  EQUAL(*Number, 0);
  Open = true;
  OK(hipDeviceSynchronize());
  EQUAL(*Number, 5);
}

void streamsShareThreads() {
  auto Threads = [] {
    using Listing = std::filesystem::directory_iterator;
    return std::distance(Listing("/proc/self/task"), Listing());
  };
  int *Number = deviceArray<int>(1);
  auto Before = Threads();
  for (int Round = 0; Round < 200; ++Round)
    append<<<1, 1, 0, makeStream()>>>(Number, 0);
  EXPECT(Threads() <= Before + 1);
}

hipGraphExec_t instantiate(hipGraph_t Graph) {
  hipGraphExec_t Executable;
  OK(hipGraphInstantiate(&Executable, Graph, nullptr, nullptr, 0));
  return Executable;
}

void captureWithFork() {
  hipStream_t Origin = makeStream(), Side = makeStream();
  hipEvent_t Fork = makeEvent(), Join = makeEvent();
  int *Result = pinnedInt(), *Number;
  auto Capture = [&](int Digit) {
    OK(hipStreamBeginCapture(Origin, hipStreamCaptureModeGlobal));
    OK(hipMallocAsync(&Number, 4, Origin));
    OK(hipMemsetAsync(Number, 0, 4, Origin));
    append<<<1, 1, 0, Origin>>>(Number, 1);
    OK(hipEventRecord(Fork, Origin));
    OK(hipStreamWaitEvent(Side, Fork));
    append<<<1, 1, 0, Side>>>(Number, Digit);
    OK(hipEventRecord(Join, Side));
    OK(hipStreamWaitEvent(Origin, Join));
    OK(hipMemcpyAsync(Result, Number, 4, hipMemcpyDeviceToHost, Origin));
    OK(hipFreeAsync(Number, Origin));
    hipGraph_t Graph;
    OK(hipStreamEndCapture(Origin, &Graph));
    return Graph;
  };
  hipGraph_t Graph = Capture(2);
  size_t Nodes;
  OK(hipGraphGetNodes(Graph, nullptr, &Nodes));
  EQUAL(Nodes, 6);
  hipGraphExec_t Executable = instantiate(Graph);
  OK(hipGraphDestroy(Graph));
  for (int Round = 0; Round < 2; ++Round) {
    EQUAL(*Result, 0);
    OK(hipGraphLaunch(Executable, Side));
    OK(hipStreamSynchronize(Side));
    EQUAL(*Result, 12);
    *Result = 0;
  }
  hipGraphNode_t Culprit;
  hipGraphExecUpdateResult Outcome;
  OK(hipGraphExecUpdate(Executable, Capture(7), &Culprit, &Outcome));
  OK(hipGraphLaunch(Executable, nullptr));
  OK(hipDeviceSynchronize());
  EQUAL(*Result, 17);
}

void spoiledCaptures() {
  hipStream_t Origin = makeStream(), Side = makeStream();
  int *Number = deviceArray<int>(1);
  hipGraph_t Graph;
  void *Pointer;
  EQUAL(hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal),
        hipErrorStreamCaptureUnsupported);
  EQUAL(hipStreamEndCapture(Origin, &Graph), hipErrorIllegalState);

  OK(hipStreamBeginCapture(Origin, hipStreamCaptureModeGlobal));
  EQUAL(hipMalloc(&Pointer, 4), hipErrorStreamCaptureUnsupported);
  EQUAL(hipMemsetAsync(Number, 1, 4, Origin), hipErrorStreamCaptureInvalidated);
  EQUAL(hipStreamEndCapture(Origin, &Graph), hipErrorStreamCaptureInvalidated);

  hipEvent_t Fork = makeEvent();
  OK(hipStreamBeginCapture(Origin, hipStreamCaptureModeRelaxed));
  OK(hipMalloc(&Pointer, 4));
  OK(hipEventRecord(Fork, Origin));
  OK(hipStreamWaitEvent(Side, Fork));
  append<<<1, 1, 0, Side>>>(Number, 1);
  EQUAL(hipStreamEndCapture(Side, &Graph), hipErrorStreamCaptureUnmatched);
  EQUAL(hipStreamEndCapture(Origin, &Graph), hipErrorStreamCaptureUnjoined);
  EQUAL(fetch(Number), 0);
}

void externalEvents() {
  hipStream_t Origin = makeStream();
  hipEvent_t Start = makeEvent(), Stop = makeEvent();
  EQUAL(hipStreamWaitEvent(Origin, Start, hipEventWaitExternal),
        hipErrorInvalidValue);
  OK(hipStreamBeginCapture(Origin, hipStreamCaptureModeGlobal));
  OK(hipEventRecordWithFlags(Start, Origin, hipEventRecordExternal));
  OK(hipStreamWaitEvent(Origin, Start, hipEventWaitExternal));
  OK(hipEventRecordWithFlags(Stop, Origin, hipEventRecordExternal));

  hipStreamCaptureStatus Status;
  const hipGraphNode_t *Last;
  size_t Nodes;
  OK(hipStreamGetCaptureInfo_v2(Origin, &Status, nullptr, nullptr, &Last,
                                &Nodes));
  EQUAL(hipGraphDestroyNode(*Last), hipErrorStreamCaptureUnsupported);

  hipGraph_t Graph;
  OK(hipStreamEndCapture(Origin, &Graph));
  OK(hipGraphGetNodes(Graph, nullptr, &Nodes));
  EQUAL(Nodes, 3);
  float Elapsed;
  EQUAL(hipEventElapsedTime(&Elapsed, Start, Stop), hipErrorInvalidHandle);
  OK(hipGraphLaunch(instantiate(Graph), Origin));
  OK(hipEventSynchronize(Stop));
  OK(hipEventElapsedTime(&Elapsed, Start, Stop));
}

void graphOutlivesBuffer() {
  int *Gone = deviceArray<int>(1), Value = 1;
  hipGraph_t Graph;
  hipGraphNode_t Copy;
  OK(hipGraphCreate(&Graph, 0));
  OK(hipGraphAddMemcpyNode1D(&Copy, Graph, nullptr, 0, Gone, &Value, 4,
                             hipMemcpyHostToDevice));
  OK(hipFree(Gone));
  OK(hipGraphLaunch(instantiate(Graph), nullptr));
}

void explicitGraph() {
  int *Number = deviceArray<int>(1), Digit = 3;
  void *Arguments[] = {&Number, &Digit};
  hipKernelNodeParams Launch = {};
  Launch.func = reinterpret_cast<void *>(append);
  Launch.gridDim = Launch.blockDim = 1;
  Launch.kernelParams = Arguments;

  hipGraph_t Inner, Outer;
  hipGraphNode_t InInner, Last, Child, First;
  OK(hipGraphCreate(&Inner, 0));
  OK(hipGraphCreate(&Outer, 0));
  OK(hipGraphAddKernelNode(&Last, Outer, nullptr, 0, &Launch));
  Digit = 2;
  OK(hipGraphAddKernelNode(&InInner, Inner, nullptr, 0, &Launch));
  Digit = 1;
  OK(hipGraphAddKernelNode(&First, Outer, nullptr, 0, &Launch));
  OK(hipGraphAddChildGraphNode(&Child, Outer, &First, 1, Inner));
  OK(hipGraphAddDependencies(Outer, &Child, &Last, 1));
  EQUAL(hipGraphAddDependencies(Outer, &InInner, &Last, 1),
        hipErrorInvalidValue);

  hipGraphNode_t Twice[] = {First, First}, Refused;
  EQUAL(hipGraphAddEmptyNode(&Refused, Outer, Twice, 2), hipErrorInvalidValue);
  EQUAL(hipGraphAddMemcpyNode1D(&Refused, Outer, nullptr, 0, Number, &Digit, 0,
                                hipMemcpyDefault),
        hipErrorInvalidValue);

  hipGraphExec_t Executable;
  EQUAL(hipGraphInstantiateWithFlags(&Executable, Outer, 1 << 10),
        hipErrorInvalidValue);
  Executable = instantiate(Outer);
  OK(hipGraphLaunch(Executable, nullptr));
  Digit = 9;
  OK(hipGraphExecKernelNodeSetParams(Executable, Last, &Launch));
  OK(hipGraphNodeSetEnabled(Executable, First, false));
  OK(hipGraphLaunch(Executable, nullptr));
  EQUAL(fetch(Number), 12329);
  OK(hipGraphKernelNodeGetParams(Last, &Launch));
  EQUAL(*static_cast<int *>(Launch.kernelParams[1]), 3);

  OK(hipGraphAddDependencies(Outer, &Last, &First, 1));
  EQUAL(hipGraphInstantiateWithFlags(&Executable, Outer, 0),
        hipErrorInvalidValue);
}

hipGraph_t makeGraph() {
  hipGraph_t Graph;
  OK(hipGraphCreate(&Graph, 0));
  return Graph;
}

void fixedForms() {
  int *Device = deviceArray<int>(64), *Host = pinnedInt();
  hipGraph_t Up = makeGraph(), Down = makeGraph(), Outer = makeGraph();
  hipGraphNode_t Upload, Download, Culprit, Fill, Child;
  OK(hipGraphAddMemcpyNode1D(&Upload, Up, nullptr, 0, Device, Host, 4,
                             hipMemcpyHostToDevice));
  OK(hipGraphAddMemcpyNode1D(&Download, Down, nullptr, 0, Host, Device, 4,
                             hipMemcpyDeviceToHost));
  hipGraphExec_t Executable = instantiate(Up);
  hipGraphExecUpdateResult Outcome;
  EQUAL(hipGraphExecUpdate(Executable, Down, &Culprit, &Outcome),
        hipErrorGraphExecUpdateFailure);
  EXPECT(Outcome == hipGraphExecUpdateErrorParametersChanged &&
         Culprit == Download);
  EQUAL(hipGraphExecMemcpyNodeSetParams1D(Executable, Upload, Host, Device, 4,
                                          hipMemcpyDeviceToHost),
        hipErrorInvalidValue);
  OK(hipGraphExecMemcpyNodeSetParams1D(Executable, Upload, Device + 1, Host, 4,
                                       hipMemcpyHostToDevice));
  OK(hipGraphMemcpyNodeSetParams1D(Upload, Host, Device, 4,
                                   hipMemcpyDeviceToHost));
  EQUAL(hipGraphMemcpyNodeSetParams1D(Upload, Device, Device, 4,
                                      hipMemcpyDeviceToDevice),
        hipErrorInvalidValue);
  EQUAL(hipGraphInstantiateWithFlags(&Executable, Up,
                                     hipGraphInstantiateFlagUpload),
        hipErrorInvalidValue);

  hipMemsetParams Rows = {
      .dst = Device, .elementSize = 4, .height = 2, .pitch = 32, .width = 4};
  OK(hipGraphAddMemsetNode(&Fill, Outer, nullptr, 0, &Rows));
  OK(hipGraphAddChildGraphNode(&Child, Outer, nullptr, 0, Up));
  Executable = instantiate(Outer);
  Rows.value = 1;
  OK(hipGraphExecMemsetNodeSetParams(Executable, Fill, &Rows));
  Rows.height = 3;
  EQUAL(hipGraphExecMemsetNodeSetParams(Executable, Fill, &Rows),
        hipErrorInvalidValue);
  OK(hipGraphExecChildGraphNodeSetParams(Executable, Child, Down));
  EQUAL(hipGraphExecChildGraphNodeSetParams(Executable, Child, makeGraph()),
        hipErrorUnknown);
}

void memoryNodes() {
  hipGraph_t Allocating = makeGraph(), Freeing = makeGraph(), Clone;
  hipGraphNode_t Allocation, Free;
  hipMemAllocNodeParams Wanted = {.bytesize = 64};
  auto Add = [&] {
    return hipGraphAddMemAllocNode(&Allocation, Allocating, nullptr, 0,
                                   &Wanted);
  };
  EQUAL(Add(), hipErrorInvalidValue);
  Wanted.poolProps.allocType = hipMemAllocationTypePinned;
  EQUAL(Add(), hipErrorInvalidValue);
  Wanted.poolProps.location = {hipMemLocationTypeDevice, 1};
  EQUAL(Add(), hipErrorInvalidValue);
  Wanted.poolProps.location.id = 0;
  OK(Add());
  EQUAL(hipGraphAddMemFreeNode(&Free, Freeing, nullptr, 0, deviceArray<int>(1)),
        hipErrorInvalidValue);
  OK(hipGraphAddMemFreeNode(&Free, Freeing, nullptr, 0, Wanted.dptr));
  EQUAL(hipGraphAddMemFreeNode(&Free, Allocating, nullptr, 0, Wanted.dptr),
        hipErrorInvalidValue);
  for (hipGraph_t Graph : {Allocating, Freeing}) {
    hipGraphExec_t Executable = instantiate(Graph);
    EQUAL(hipGraphInstantiateWithFlags(&Executable, Graph, 0),
          hipErrorNotSupported);
    EQUAL(hipGraphClone(&Clone, Graph), hipErrorNotSupported);
  }
  EQUAL(hipGraphDestroyNode(Allocation), hipErrorNotSupported);
  EQUAL(hipGraphDestroyNode(Free), hipErrorNotSupported);
  hipGraphNodeParams Changed = {.type = hipGraphNodeTypeMemAlloc,
                                .alloc = Wanted};
  EQUAL(hipGraphNodeSetParams(Allocation, &Changed), hipErrorNotSupported);
}

int main(int Count, char **) {
  if (Count == 3)
    graphOutlivesBuffer();
  if (Count == 2) {
    OK(hipStreamWaitValue32(nullptr, pinnedInt(), 1, hipStreamWaitValueEq));
    OK(hipDeviceSynchronize());
  }
  handles();
  kernelWaitsForHost();
  streamWaitsForStream();
  callbackWaitsForHost();
  streamsShareThreads();
  captureWithFork();
  spoiledCaptures();
  externalEvents();
  explicitGraph();
  fixedForms();
  memoryNodes();
  // CHECK: done
  std::puts("done");
}
