// Generated kernels that were once miscompiled, shrunk. A kernel's name holds
// the seed of its inputs and the shape of its block.
//
// RUN: %generated --replay=%s | FileCheck %s
// CHECK: kernels: wavecc gets 0 wrong

#include "Kernels.h"

// Strength reduction took the second index for the first plus 8.
extern "C" __global__ void kernel_393_32x1(PARAMETERS) {
  const u32 G = blockIdx.x * blockDim.x + threadIdx.x;
  const s32 X = (G % 4 + 2147483646u) ^ A.Zero;
  Results[G] = Far[(s32)((u32)X + 8)] + 5 * Far[X];
}

// The same, where only the difference of the two constants wraps.
extern "C" __global__ void kernel_87_129x1(PARAMETERS) {
  const u32 G = blockIdx.x * blockDim.x + threadIdx.x;
  const s32 X = (G % 4 + 2147483649u) ^ A.Zero;
  any_u16_2 *Mine = (any_u16_2 *)(Own + G * OwnWords);
  Mine[X + 2147483647] ^= G;
  Mine[(s32)((u32)X + 2147483649u)] = G;
}

// The test for null became a comparison of scratch offsets, true for offset 0.
extern "C" __global__ void kernel_207_32x1(PARAMETERS) {
  const u32 G = blockIdx.x * blockDim.x + threadIdx.x;
  u32 Local[4] = {};
  u32 *Untagged = (u32 *)(((u64)Local | (G & 3)) >> 2 << 2);
  Results[G] = Untagged != nullptr;
}

// The copy was taken not to touch From, because its destination is another
// LDS variable.
extern "C" __global__ void kernel_23450_5x7(PARAMETERS) {
  const u32 T = threadIdx.x + blockDim.x * threadIdx.y;
  __shared__ u32 From[MaxThreads][5], To[MaxThreads][5];
  for (u32 I = 0; I < 5; ++I)
    From[T][I] = T + I + 1;
  __builtin_memcpy(To[T], A.Zero ? Own : From[T], 20);
  __syncthreads();
  Results[blockIdx.x * MaxThreads + T] = To[(T + 1) % 35][T % 5];
}
