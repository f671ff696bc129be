// Kernels that random ones seldom resemble. Each goes wrong without one of the
// checks that a clone relies on.
//
// RUN: %generated --replay=%s --walks=8 --lazy-stock | FileCheck %s
// CHECK: 12 kernels ran a clone
// CHECK: 12 kernels: wavecc gets 0 wrong

#include "Kernels.h"

// A limit that is negative lets every unsigned index pass.
extern "C" __global__ void offsets_1_64x1x1(PARAMETERS) {
  u32 V = 0;
  const u32 I = threadIdx.x << 24;
  if (I < (u32)(S32a - 3))
    V = PEEK(((const u64 *)Far)[I]);
  Own[EVERY_THREAD] = V;
}
extern "C" void launch_offsets_1_64x1x1(Request L, PARAMETERS) {
  LAUNCH(offsets_1_64x1x1, 64, ARGUMENTS);
}

// The same for a counter.
extern "C" __global__ void offsets_2_64x1x1(PARAMETERS) {
  u32 V = 0;
  u32 I = threadIdx.x;
  do {
    V += 8 * PEEK(((const u64 *)Far)[I]) + 1;
    I += 1 << 28;
  } while (I < (u32)(S32a - 3) && V % 8 < 7);
  Own[EVERY_THREAD] = V;
}
extern "C" void launch_offsets_2_64x1x1(Request L, PARAMETERS) {
  LAUNCH(offsets_2_64x1x1, 64, ARGUMENTS);
}

// A counter wraps, and is below its limit again.
extern "C" __global__ void offsets_3_64x1x1(PARAMETERS) {
  u32 V = 0;
  for (s32 I = threadIdx.x; I < S32a && V % 8 < 7; I += 0x60000000u) {
    TRIP;
    V += 8 * PEEK(Far[I]) + 1;
  }
  Own[EVERY_THREAD] = V;
}
extern "C" void launch_offsets_3_64x1x1(Request L, PARAMETERS) {
  LAUNCH(offsets_3_64x1x1, 64, ARGUMENTS);
}

// The quotient changes in the middle of a wave.
extern "C" __global__ void offsets_4_64x1x1(PARAMETERS) {
  u32 V = 0;
  const u32 Row = (threadIdx.x + 64 * U32a) / 96;
  for (u32 I = 0; I < 4; ++I)
    V = V * 5 + PEEK(((const u32 *)Far)[Row * 64 + I * 7]);
  Own[EVERY_THREAD] = V;
}
extern "C" void launch_offsets_4_64x1x1(Request L, PARAMETERS) {
  LAUNCH(offsets_4_64x1x1, 64, ARGUMENTS);
}
