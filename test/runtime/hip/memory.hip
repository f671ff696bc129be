// Device queries, error state, and every kind of memory and transfer.
// RUN: %hipcc --offload-arch=gfx1100 %s -o %t
// RUN: wavecc-run %t 2>&1 | FileCheck %s --implicit-check-not=wavecc-run

#include <hip/hip_runtime.h>

#include "Expect.h"

#include <numeric>
#include <sys/resource.h>
#include <vector>

__device__ int Table[4] = {1, 2, 3, 4};
__device__ int *Third = &Table[2];
__constant__ int Scale;
__managed__ int Shared = 7;

__global__ void increment(int *Values) { ++Values[threadIdx.x]; }
__global__ void useVariables() { Shared += *Third * Scale; }
__global__ void touch(char *Bytes, size_t At) { Bytes[At] = 9; }

void deviceQueries() {
  hipDeviceProp_t Properties;
  OK(hipGetDeviceProperties(&Properties, 0));
  // With no --arch, the device is the one that the program has code for.
  // CHECK: gfx1100 11.0 wave 32
  std::fprintf(stderr, "%s %d.%d wave %d\n", Properties.gcnArchName,
               Properties.major, Properties.minor, Properties.warpSize);
  int Value;
  OK(hipDeviceGetAttribute(&Value, hipDeviceAttributeMaxSharedMemoryPerBlock,
                           0));
  EQUAL(Value, 65536);
  EQUAL(hipDeviceGetAttribute(&Value, hipDeviceAttribute_t(5000), 0),
        hipErrorInvalidValue);
  EQUAL(hipGetDeviceProperties(&Properties, 1), hipErrorInvalidDevice);
  char BusId[13];
  EQUAL(hipDeviceGetPCIBusId(BusId, 12, 0), hipErrorInvalidValue);
  OK(hipDeviceGetPCIBusId(BusId, 13, 0));
  OK(hipDeviceGetByPCIBusId(&Value, BusId));
  size_t Limit;
  OK(hipDeviceSetLimit(hipLimitStackSize, 2001));
  OK(hipDeviceGetLimit(&Limit, hipLimitStackSize));
  EQUAL(Limit, 2016);
  EQUAL(hipDeviceGetLimit(&Limit, hipLimitPrintfFifoSize),
        hipErrorUnsupportedLimit);
}

void lastError() {
  EQUAL(hipSetDevice(1), hipErrorInvalidDevice);
  EQUAL(hipPeekAtLastError(), hipErrorInvalidDevice);
  EQUAL(hipGetLastError(), hipErrorInvalidDevice);
  OK(hipGetLastError());
  EQUAL(hipSetDevice(1), hipErrorInvalidDevice);
  OK(hipSetDevice(0));
  EQUAL(hipGetLastError(),
        HIP_VERSION_MAJOR < 7 ? hipSuccess : hipErrorInvalidDevice);

  // Said once, however often it is called.
  // CHECK: wavecc-run: hipDestroyExternalMemory is unsupported by the simulator
  EQUAL(hipDestroyExternalMemory(nullptr), hipErrorNotSupported);
  EQUAL(hipDestroyExternalMemory(nullptr), hipErrorNotSupported);
  // CHECK: hipErrorNotSupported: operation not supported
  hipError_t Last = hipGetLastError();
  std::fprintf(stderr, "%s: %s\n", hipGetErrorName(Last),
               hipGetErrorString(Last));
}

void badTransfers() {
  int Host[8] = {}, Other[8];
  void *Pointer = Host;
  OK(hipMalloc(&Pointer, 0));
  EXPECT(!Pointer);
  EQUAL(hipMalloc(&Pointer, size_t(1) << 50), hipErrorOutOfMemory);
  int *Four = deviceArray<int>(4);
  EQUAL(hipMemcpy(Four, Host, 20, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EQUAL(hipMemcpy(Four + 4, Host, 4, hipMemcpyDefault), hipErrorInvalidValue);
  EQUAL(hipMemcpy(Four, nullptr, 4, hipMemcpyDefault), hipErrorInvalidValue);
  EQUAL(hipMemcpy(Four, Host, 4, hipMemcpyKind(7)),
        hipErrorInvalidMemcpyDirection);
  EQUAL(hipMemcpy(Other, Host, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  OK(hipMemcpy(nullptr, nullptr, 0, hipMemcpyDefault));
  EQUAL(hipMemset(Four + 1, 0, 16), hipErrorInvalidValue);
  EQUAL(hipMemset(Host, 0, 4), hipErrorInvalidValue);
  EQUAL(hipMemcpy2D(Four, 2, Host, 4, 4, 2, hipMemcpyDefault),
        hipErrorInvalidPitchValue);
  EQUAL(hipFree(Host), hipErrorInvalidValue);
  OK(hipFree(Four));
  EQUAL(hipFree(Four), hipErrorInvalidValue);
  EQUAL(hipMemcpy(Four, Host, 4, hipMemcpyDefault), hipErrorInvalidValue);
  OK(hipFree(nullptr));
}

hipMemoryType typeOf(const void *Pointer) {
  hipPointerAttribute_t Attributes;
  OK(hipPointerGetAttributes(&Attributes, Pointer));
  return Attributes.type;
}

void hostVisibleMemory() {
  int *Pinned, *Managed, Own[4] = {5, 5, 5, 5};
  OK(hipHostMalloc(&Pinned, sizeof(Own)));
  OK(hipMallocManaged(&Managed, sizeof(Own)));
  EQUAL(typeOf(Own), hipMemoryTypeUnregistered);
  OK(hipHostRegister(Own, sizeof(Own), 0));
  EQUAL(hipHostRegister(Own, sizeof(Own), 0),
        hipErrorHostMemoryAlreadyRegistered);
  for (int *Values : {Pinned, Managed, Own}) {
    Values[3] = 41;
    increment<<<1, 4>>>(Values);
    OK(hipDeviceSynchronize());
    EQUAL(Values[3], 42);
    EQUAL(typeOf(Values + 1),
          Values == Managed ? hipMemoryTypeManaged : hipMemoryTypeHost);
  }
  int Location;
  OK(hipMemPrefetchAsync(Managed, 16, hipCpuDeviceId));
  OK(hipMemRangeGetAttribute(
      &Location, 4, hipMemRangeAttributeLastPrefetchLocation, Managed, 16));
  EQUAL(Location, hipCpuDeviceId);
  EQUAL(hipMemAdvise(Managed, 16, hipMemoryAdvise(50), 0),
        hipErrorInvalidValue);
  OK(hipStreamAttachMemAsync(nullptr, Managed, 0, hipMemAttachGlobal));
  EQUAL(hipStreamAttachMemAsync(nullptr, Managed, 0, hipMemAttachSingle),
        hipErrorInvalidValue);
  EQUAL(hipStreamAttachMemAsync(nullptr, Managed, 8, hipMemAttachGlobal),
        hipErrorInvalidValue);
  unsigned Synchronous = 1;
  OK(hipPointerSetAttribute(&Synchronous, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS,
                            Managed));
  void *Refused;
  EQUAL(hipHostAlloc(&Refused, 4, hipHostMallocCoherent), hipErrorInvalidValue);
  EQUAL(hipExtMallocWithFlags(&Refused, 4, hipMallocSignalMemory),
        hipErrorInvalidValue);
  OK(hipHostUnregister(Own));
  OK(hipMemPrefetchAsync(Own, 16, hipCpuDeviceId));
  EQUAL(hipMemPrefetchAsync(Own, 16, 0), hipErrorNotSupported);
  EQUAL(hipHostUnregister(Own), hipErrorHostMemoryNotRegistered);
}

void pitchedMemory() {
  hipPitchedPtr Volume;
  OK(hipMalloc3D(&Volume, {10, 4, 3}));
  EQUAL(Volume.pitch, 256);
  OK(hipMemset3D(Volume, 0x7f, {9, 3, 3}));
  char Block[2][2][3];
  std::iota(&Block[0][0][0], &Block[0][0][0] + sizeof(Block), 1);
  hipMemcpy3DParms Copy = {};
  Copy.srcPtr = {Block, 3, 3, 2};
  Copy.dstPtr = Volume;
  Copy.dstPos = {4, 1, 1};
  Copy.extent = {3, 2, 2};
  Copy.kind = hipMemcpyHostToDevice;
  OK(hipMemcpy3D(&Copy));
  char All[3][4][10];
  OK(hipMemcpy2D(All, 10, Volume.ptr, Volume.pitch, 10, 12,
                 hipMemcpyDeviceToHost));
  EQUAL(All[1][1][4], 1);
  EQUAL(All[2][2][6], 12);
  EQUAL(All[2][2][7], 0x7f);
  EQUAL(All[2][2][9], 0);
  EQUAL(All[1][3][0], 0);
  Copy.dstPos.z = 2;
  EQUAL(hipMemcpy3D(&Copy), hipErrorInvalidValue);
  Copy.dstPos = {254, 0, 0};
  EQUAL(hipMemcpy3D(&Copy), hipErrorInvalidValue);
  Copy.srcPtr.xsize = 4;
  EQUAL(hipMemcpy3D(&Copy), hipErrorInvalidPitchValue);

  auto *Words = deviceArray<unsigned>(2);
  OK(hipMemsetD32(Words, 0x01020304, 2));
  OK(hipMemsetD16(Words, 0xbeef, 3));
  EQUAL(fetch(Words + 1), 0x0102beef);
}

void variables() {
  int Value = 10;
  OK(hipMemcpyToSymbol(Scale, &Value, 4));
  useVariables<<<1, 1>>>();
  OK(hipDeviceSynchronize());
  EQUAL(Shared, 37);
  OK(hipMemcpyFromSymbol(&Value, Table, 4, 12));
  EQUAL(Value, 4);
  size_t Size;
  OK(hipGetSymbolSize(&Size, Table));
  EQUAL(Size, 16);
  EQUAL(hipMemcpyFromSymbol(&Value, Table, 4, 13), hipErrorInvalidValue);
  EQUAL(hipGetSymbolSize(&Size, Value), hipErrorInvalidSymbol);
}

void streamOrderedMemory() {
  hipMemPool_t Pool;
  OK(hipDeviceGetDefaultMemPool(&Pool, 0));
  int *Values;
  OK(hipMallocAsync(&Values, 64, nullptr));
  increment<<<1, 16>>>(Values);
  EQUAL(fetch(Values + 15), 1);
  OK(hipFreeAsync(Values, nullptr));
  uint64_t Used, Peak;
  OK(hipMemPoolGetAttribute(Pool, hipMemPoolAttrUsedMemCurrent, &Used));
  OK(hipMemPoolGetAttribute(Pool, hipMemPoolAttrUsedMemHigh, &Peak));
  EXPECT(Used == 0 && Peak == 64);

  uint64_t Zero = 0;
  OK(hipMemPoolSetAttribute(Pool, hipMemPoolAttrUsedMemHigh, &Zero));
  OK(hipMemPoolGetAttribute(Pool, hipMemPoolAttrUsedMemHigh, &Used));
  OK(hipMemPoolGetAttribute(Pool, hipMemPoolAttrReservedMemHigh, &Peak));
  EXPECT(Used == 0 && Peak == 64);
  EQUAL(hipMemPoolGetAttribute(Pool, hipMemPoolAttr(0), &Used),
        hipErrorInvalidValue);
  EQUAL(hipMemPoolSetAttribute(Pool, hipMemPoolAttr(0), &Zero),
        hipErrorInvalidValue);

  hipMemPoolProps Properties = {};
  Properties.allocType = hipMemAllocationTypePinned;
  Properties.location.type = hipMemLocationTypeDevice;
  Properties.maxSize = 100;
  hipMemPool_t Small;
  OK(hipMemPoolCreate(&Small, &Properties));
  OK(hipMallocFromPoolAsync(&Values, 64, Small, nullptr));
  EQUAL(hipMallocFromPoolAsync(&Values, 64, Small, nullptr),
        hipErrorOutOfMemory);
  for (hipMemPool_t Each : {Pool, Small})
    for (hipMemPoolAttr Policy : {hipMemPoolReuseFollowEventDependencies,
                                  hipMemPoolReuseAllowOpportunistic,
                                  hipMemPoolReuseAllowInternalDependencies}) {
      int Enabled = -1;
      OK(hipMemPoolGetAttribute(Each, Policy, &Enabled));
      EQUAL(Enabled, 1);
      OK(hipMemPoolSetAttribute(Each, Policy, &Zero));
      OK(hipMemPoolGetAttribute(Each, Policy, &Enabled));
      EQUAL(Enabled, 0);
    }
}

void sparseMemory() {
  constexpr size_t Size = size_t(5) << 30;
  size_t FreeBefore, Free, Total;
  OK(hipMemGetInfo(&FreeBefore, &Total));
  char *Bytes = deviceArray<char>(Size);
  OK(hipMemGetInfo(&Free, &Total));
  EQUAL(FreeBefore - Free, Size);
  for (size_t At : {size_t(0), size_t(1), Size / 2, Size - 2, Size - 1})
    touch<<<1, 1>>>(Bytes, At);
  // A copy stays sparse too, and clears what it must.
  constexpr size_t Part = 300 << 20;
  char *Other = deviceArray<char>(Part + 2);
  for (size_t At : {size_t(0), size_t(1), Part / 4, Part, Part + 1})
    touch<<<1, 1>>>(Other, At);
  OK(hipMemcpy(Other + 1, Bytes + Size / 2 - Part / 2, Part, hipMemcpyDefault));
  EQUAL(fetch(Other) + fetch(Other + 1 + Part / 2) + fetch(Other + Part + 1),
        27);
  EQUAL(fetch(Other + 1) + fetch(Other + Part / 4) + fetch(Other + Part), 0);

  OK(hipMemset(Bytes + 1, 0, Size - 2));
  EQUAL(fetch(Bytes) + fetch(Bytes + Size - 1), 18);
  EQUAL(fetch(Bytes + 1) + fetch(Bytes + Size / 2) + fetch(Bytes + Size - 2),
        0);
  rusage Usage;
  getrusage(RUSAGE_SELF, &Usage);
  EXPECT(Usage.ru_maxrss < 256 * 1024);
  OK(hipDeviceReset());
  EQUAL(hipFree(Bytes), hipErrorInvalidValue);
}

int main() {
  deviceQueries();
  lastError();
  badTransfers();
  hostVisibleMemory();
  pitchedMemory();
  variables();
  streamOrderedMemory();
  sparseMemory();
  // CHECK: done
  std::puts("done");
}
