// Clang 22 miscompiles this kernel, with and without wavecc: instruction
// selection drops the index of the last read of Slots, and takes the first.
//
// XFAIL: *
// RUN: %generated --replay=%s --arch=gfx942 --shrink=0

#include "Kernels.h"

extern "C" __global__ void __launch_bounds__(MaxThreads) kernel_52732_128x1(PARAMETERS) {
  const u32 T = threadIdx.x, N = blockDim.x, G = blockIdx.x * N + T;
  u32 *const Mine = Own + G * OwnWords;
  u32 V0 = Mine[76], V1 = Mine[77], V2 = Mine[78], V3 = Mine[79];
  {
    u32 *Pointer1;
    {
      u32 *&P = Pointer1;
      u32 *Slots2[2];
      Slots2[0] = ((A.Alias + G * OwnWords) + ((T - V2) % 2));
      Slots2[1] = ((A.Alias + G * OwnWords) + ((T - V2) % 2));
      { u32 *Q = ((A.Alias + G * OwnWords) + ((A.Uniform[5] >> 21) % 3 ^ A.Zero)); __builtin_memcpy(&Slots2[((A.Uniform[4] * 61u + 294u) % 2)], &Q, 8); }
      P = Slots2[((V3 ^ V1) % 2)];
    }
    {
      const u32 I3 = ((T * 85u + 232u) % 2), Stride4 = (A.Uniform[4 + blockIdx.x] % 2);
      V0 = V0 * 5 + fold(*(any_u64_4 *)((u8 *)Pointer1 + 8 * (I3 + 1 * Stride4)));
    }
  }
  Done:
  ((any_u32x4_4 *)Results)[G] = u32x4{V0, V1, V2, V3};
}
