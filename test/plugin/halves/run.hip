// HIP's own functions on every half and bfloat16, beside each kind of number.
// RUN: %build-program -fno-wavecc-launch
// RUN: FileCheck %s < %t.remarks
// RUN: %run-program

// CHECK-DAG: rounding to bfloat16 needs no branch
// CHECK-DAG: minimum or maximum of halves needs no branch

#include "sweeps.h"

#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>

__device__ uint16_t Halves[16] = {
    0,      0x8000, 1,      0x83ff, 0x3c00, 0xbc00, 0x7bff, 0xfbff,
    0x7c00, 0xfc00, 0x7c01, 0xfdff, 0x7e00, 0xfe00, 0x7fff, 0xffff};
__device__ uint16_t Bfloats[8] = {0x8000, 1,      0x3f81, 0x7f7f,
                                  0xff80, 0x7f81, 0xffc0, 0x7fff};
__device__ uint16_t LowerHalves[8] = {0,      1,      0x7ffe, 0x7fff,
                                      0x8000, 0x8001, 0xfffe, 0xffff};

template <typename... Small> BOTH uint64_t join(Small... Each) {
  uint64_t All = 0;
  ((All = All << 16 | *reinterpret_cast<uint16_t *>(&Each)), ...);
  return All;
}

GPU_SWEEP(extrema, 16 << 16) {
  __half X = __ushort_as_half(I), Y = __ushort_as_half(Halves[I >> 16]);
  return join(__hmax(X, Y), __hmax(Y, X), __hmin(X, Y), __hmin(Y, X));
}

GPU_SWEEP(chains, 1 << 16) {
  auto At = [&](int Place) {
    return __ushort_as_half(Halves[I >> 4 * Place & 15]);
  };
  __half First = __hmax(At(0), At(1));
  return join(First, __hmax(__hmax(First, At(2)), At(3)),
              __hmin(__hmin(At(0), At(1)), __hmax(At(2), At(3))),
              __hmax_nan(At(2), At(1)));
}

GPU_SWEEP(rounding, 8 << 16) {
  float X = __uint_as_float(I << 16 | LowerHalves[I >> 16]);
  return join(__float2bfloat16(X), hip_bfloat16(-X));
}

GPU_SWEEP(arithmetic, 8 << 16) {
  __hip_bfloat16 X = __ushort_as_bfloat16(I);
  __hip_bfloat16 Y = __ushort_as_bfloat16(Bfloats[I >> 16]);
  float Long = __uint_as_float(uint32_t(Bfloats[I >> 16]) << 16 | 0xc000);
  return join(__hadd(X, Y), __hfma(__hmul(X, Y), Y, X), __hmax(X, Y),
              __float2bfloat16(Long * __bfloat162float(X)));
}

int main() { return !allSweepsPass(); }
