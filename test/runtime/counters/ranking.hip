// The estimate prefers the better kernel of each pair, and still does with any
// one weight halved or doubled.
// RUN: wavecc -fno-wavecc -O3 --offload-arch=gfx942,gfx1100 %s -o %t
// RUN: python3 %S/Inputs/rankings.py %t
// RUN: env WAVECC_SIM_WEIGHTS=fast=2 not wavecc-run %t 2>&1 | FileCheck %s
// CHECK: 'fast=2' is not a term

#include <hip/hip_runtime.h>

#define PAIR(Name, ...)                                                        \
  extern "C" __global__ void Name##Worse(int *Data, int Zero) {                \
    constexpr bool IsBetter = false;                                           \
    __VA_ARGS__;                                                               \
  }                                                                            \
  extern "C" __global__ void Name##Better(int *Data, int Zero) {               \
    constexpr bool IsBetter = true;                                            \
    __VA_ARGS__;                                                               \
  }

__device__ int *forgetAddressSpace(int *Pointer) {
  asm("" : "+s"(Pointer));
  return Pointer;
}
PAIR(flat, __shared__ int Tile[64]; Tile[threadIdx.x] = Zero; __syncthreads();
     Data[threadIdx.x] = (IsBetter ? Tile : forgetAddressSpace(Tile))[63 - threadIdx.x])

PAIR(narrow, int Sum = 0, Gap = IsBetter ? 1 : 64;
     for (int N = 0; N < 4; ++N) Sum += Data[threadIdx.x * 4 + N * Gap];
     Data[threadIdx.x] = Sum)

/// Without IsBetter, each address needs the load before it.
PAIR(serial, int Sum = 0;
     for (int N = 0; N < 4; ++N) {
       int Offset = IsBetter ? Zero : Sum;
       asm("" : "+v"(Offset));
       Sum += Data[threadIdx.x + Offset + 64 * N];
     }
     Data[threadIdx.x] = Sum)

PAIR(scratch, int Table[200];
     for (int N = 0; N < 4; ++N) Table[N] = Zero * N;
     Data[threadIdx.x] = IsBetter ? Zero * (threadIdx.x % 4) : Table[threadIdx.x % 4])

PAIR(division, Data[threadIdx.x] /= IsBetter ? 7 : Zero + 7)

int main() {
  int *Data;
  if (hipMalloc(&Data, 4096))
    return 1;
  for (auto *Kernel : {flatWorse, flatBetter, narrowWorse, narrowBetter, serialWorse,
                       serialBetter, scratchWorse, scratchBetter, divisionWorse,
                       divisionBetter}) {
    if (hipMemset(Data, 0, 4096))
      return 1;
    Kernel<<<1, 64>>>(Data, 0);
  }
  return hipDeviceSynchronize();
}
