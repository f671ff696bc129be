// Several devices: what each has to itself, and what they can share.
// RUN: %hipcc --offload-arch=gfx942 %s -o %t
// RUN: wavecc-run --devices=3 --stats=%t.stats --trace=%t.trace %t
// RUN: FileCheck %s --check-prefix=STATS < %t.stats
// STATS:      "name": "_Z8addOwnToPi",
// STATS-NEXT: "variant"
// STATS-NEXT: "launches": 3,
// RUN: grep -F '"Own (3)"' %t.trace
// RUN: wavecc-run --devices=3 --check=all %t

// RUN: not wavecc-run --devices=2 %t trespass 2>&1 | FileCheck %s --check-prefix=PEER
// PEER: error: global write of 4 bytes in another device's memory
// PEER: note: the kernel runs on device 1, which has no peer access to device 0
// RUN: not wavecc-run --devices=2 --check=streams %t unordered 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNORDERED
// UNORDERED-DAG: the null stream of device 0
// UNORDERED-DAG: the null stream of device 1
// RUN: not wavecc-run --devices=17 %t 2>&1 | grep 'a number from 1 to 16'

#include <hip/hip_runtime.h>

#include "Expect.h"

#include <hip/hip_cooperative_groups.h>
#include <string_view>
#include <thread>

__device__ int Own = 5;
__managed__ int Common;

__global__ void store(int *Out, int Value) { *Out = Value; }
__global__ void addOwnTo(int *Out) { Common += *Out = Own; }

__global__ void swapRanks(int *Ranks, int *Seen) {
  auto All = cooperative_groups::this_multi_grid();
  Ranks[All.thread_rank()] = All.grid_rank() + 1;
  All.sync();
  Seen[All.thread_rank()] = Ranks[All.size() - 1 - All.thread_rank()];
}

int *intOn(int Ordinal) {
  OK(hipSetDevice(Ordinal));
  return deviceArray<int>(1);
}

void ownState() {
  int Count = 0, Ordinal = -1, Seven = 7;
  OK(hipGetDeviceCount(&Count));
  EQUAL(Count, 3);
  EQUAL(hipSetDevice(3), hipErrorInvalidDevice);
  OK(hipSetDevice(1));
  std::thread([&] { OK(hipGetDevice(&Ordinal)); }).join();
  EQUAL(Ordinal, 0);

  OK(hipMemcpyToSymbol(Own, &Seven, sizeof Seven));
  OK(hipDeviceSetLimit(hipLimitStackSize, 2048));
  for (int Each = 0; Each < Count; ++Each) {
    int *Out = intOn(Each);
    addOwnTo<<<1, 1>>>(Out);
    EQUAL(fetch(Out), Each == 1 ? 7 : 5);
    size_t Stack, Free, Total;
    OK(hipDeviceGetLimit(&Stack, hipLimitStackSize));
    EQUAL(Stack, Each == 1 ? 2048 : 1024);
    OK(hipMemGetInfo(&Free, &Total));
    EQUAL(Total - Free, sizeof(int));
    hipPointerAttribute_t Attributes;
    OK(hipPointerGetAttributes(&Attributes, Out));
    EQUAL(Attributes.device, Each);
    char Bus[16];
    OK(hipDeviceGetPCIBusId(Bus, sizeof Bus, Each));
    OK(hipDeviceGetByPCIBusId(&Ordinal, Bus));
    EQUAL(Ordinal, Each);
  }
  EQUAL(Common, 17);

  int *Kept = intOn(0), *Lost = intOn(2);
  OK(hipDeviceReset());
  EQUAL(hipFree(Lost), hipErrorInvalidValue);
  OK(hipFree(Kept));
}

void peers() {
  int *First = intOn(0);
  hipEvent_t Stored;
  OK(hipEventCreate(&Stored));
  store<<<1, 1>>>(First, 3);
  OK(hipEventRecord(Stored));

  int *Second = intOn(1);
  EQUAL(hipEventRecord(Stored), hipErrorInvalidHandle);
  OK(hipStreamWaitEvent(nullptr, Stored));
  OK(hipMemcpyPeerAsync(Second, 1, First, 0, sizeof(int)));
  EQUAL(fetch(Second), 3);

  EQUAL(hipDeviceDisablePeerAccess(0), hipErrorPeerAccessNotEnabled);
  OK(hipDeviceEnablePeerAccess(0, 0));
  EQUAL(hipDeviceEnablePeerAccess(0, 0), hipErrorPeerAccessAlreadyEnabled);
  store<<<1, 1>>>(First, 4);
  EQUAL(fetch(First), 4);
  OK(hipDeviceDisablePeerAccess(0));

  // A stream takes its launches and its pool from its own device.
  hipStream_t OfSecond;
  OK(hipStreamCreate(&OfSecond));
  OK(hipSetDevice(0));
  int *Pooled;
  OK(hipMallocAsync(&Pooled, sizeof(int), OfSecond));
  store<<<1, 1, 0, OfSecond>>>(Pooled, 5);
  OK(hipStreamSynchronize(OfSecond));
  hipMemPool_t Pool;
  OK(hipDeviceGetMemPool(&Pool, 1));
  EQUAL(hipDeviceSetMemPool(0, Pool), hipErrorInvalidDevice);
  hipMemAccessDesc Access{{hipMemLocationTypeDevice, 0},
                          hipMemAccessFlagsProtReadWrite};
  OK(hipMemPoolSetAccess(Pool, &Access, 1));
  store<<<1, 1>>>(Pooled, 6);
  EQUAL(fetch(Pooled), 6);
}

void gridsMeet() {
  constexpr int Threads = 128;
  int *Ranks, *Seen;
  OK(hipHostMalloc(&Ranks, 2 * Threads * sizeof(int)));
  OK(hipHostMalloc(&Seen, 2 * Threads * sizeof(int)));
  void *Arguments[] = {&Ranks, &Seen};
  hipLaunchParams Grids[2];
  for (int Each : {0, 1}) {
    OK(hipSetDevice(Each));
    Grids[Each] = {reinterpret_cast<void *>(swapRanks), 2, Threads / 2,
                   Arguments};
    OK(hipStreamCreate(&Grids[Each].stream));
  }
  OK(hipLaunchCooperativeKernelMultiDevice(Grids, 2, 0));
  for (int Rank = 0; Rank < 2 * Threads; ++Rank)
    EQUAL(Seen[Rank], Rank < Threads ? 2 : 1);
  Grids[1].stream = Grids[0].stream;
  EQUAL(hipLaunchCooperativeKernelMultiDevice(Grids, 2, 0),
        hipErrorInvalidDevice);
}

int main(int Words, char **Arguments) {
  if (Words > 1) {
    int *First = intOn(0);
    store<<<1, 1>>>(First, 1);
    OK(hipSetDevice(1));
    OK(hipDeviceEnablePeerAccess(0, 0));
    if (Arguments[1] == std::string_view("trespass"))
      OK(hipDeviceDisablePeerAccess(0));
    store<<<1, 1>>>(First, 2);
    return hipDeviceSynchronize();
  }
  ownState();
  peers();
  gridsMeet();
}
