// Every block still runs once, whatever the length of a row. Kernels that may
// count on the order keep it, and so do other GPUs.
// RUN: wavecc -O3 %s -o %t --offload-arch=gfx942,gfx90a -fno-caret-diagnostics \
// RUN:   -fverify-intermediate-code -Rpass=wavecc-block-order -fno-wavecc-coarsen \
// RUN:   2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: %variants --arch=gfx942 %t | grep 'count ran 0 original, 300 clone'

#include <hip/hip_runtime.h>

#define PLACE                                                                  \
  Out[((blockIdx.y * gridDim.x + blockIdx.x) * blockDim.y + threadIdx.y) *     \
          blockDim.x +                                                         \
      threadIdx.x]

// CHECK: remark: neighbouring blocks run on one die
__global__ void count(int *Out) { PLACE += 1 + blockIdx.x; }

// CHECK: remark: neighbouring columns of blocks run on one die
__global__ void sharesInput(int *Out, const int *In, int Steps) {
  int Sum = 0;
  for (int Step = 0; Step < Steps; ++Step)
    Sum += In[Step * gridDim.x + blockIdx.x];
  PLACE = Sum;
}

// CHECK: remark: neighbouring blocks run on one die
__global__ void marches(int *Out, int Steps, int Plane) {
  for (int Step = 0; Step < Steps; ++Step, Out += Plane)
    ++PLACE;
}

__global__ void waits(int *Out) {
  while (blockIdx.x && !((volatile int *)Out)[blockIdx.x - 1])
    ;
  PLACE = 1;
}
__global__ void fences(int *Out) {
  PLACE = 1;
  __threadfence();
}
__global__ void picksDie(int *Out) { PLACE = blockIdx.x % 8; }
__device__ __noinline__ int ownBlock() { return blockIdx.x; }
__global__ void calls(int *Out) { PLACE = ownBlock(); }
__global__ void flat(int *Out) { PLACE = 1; }

void others(int *Out) {
  sharesInput<<<dim3(2, 2), dim3(2, 2)>>>(Out, Out, *Out);
  marches<<<dim3(2, 2), dim3(2, 2)>>>(Out, Out[0], Out[1]);
  waits<<<dim3(2, 2), dim3(2, 2)>>>(Out);
  fences<<<dim3(2, 2), dim3(2, 2)>>>(Out);
  picksDie<<<dim3(2, 2), dim3(2, 2)>>>(Out);
  calls<<<dim3(2, 2), dim3(2, 2)>>>(Out);
  flat<<<dim3(2, 2), 64>>>(Out);
}

int main() {
  constexpr int MostBlocks = 300, Threads = 4;
  int *Out;
  if (hipMallocManaged(&Out, 2 * MostBlocks * Threads * sizeof(int)))
    return 2;
  for (int Blocks = 1; Blocks <= MostBlocks; ++Blocks) {
    std::fill_n(Out, 2 * Blocks * Threads, 0);
    count<<<dim3(Blocks, 2), dim3(2, 2)>>>(Out);
    if (hipDeviceSynchronize())
      return 2;
    for (int I = 0; I < 2 * Blocks * Threads; ++I)
      if (Out[I] != 1 + I / Threads % Blocks)
        return 1;
  }
}
