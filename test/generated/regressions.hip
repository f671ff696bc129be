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
