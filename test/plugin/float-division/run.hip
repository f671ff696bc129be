// The quotients that are hardest to round, against the GPU's own sequence.
// RUN: %build-program -fno-wavecc-launch
// RUN: grep -q 'division multiplies by a reciprocal' %t.remarks
// RUN: wavecc-run --arch=gfx942 %t
// RUN: wavecc-run --arch=gfx90a %t

#include "sweeps.h"

constexpr uint32_t Count = 1 << 18;

static __device__ __forceinline__ uint64_t quotients(float X, float Y,
                                                     float By) {
  return uint64_t(__float_as_uint(X / By)) << 32 | __float_as_uint(Y / By);
}

static __device__ __forceinline__ float anyFloat(uint32_t I, uint32_t Seed) {
  return __uint_as_float(noise(I, Seed));
}

__device__ uint32_t Edges[16] = {
    0,          1,          3,          0x7fffff,   0x800000,   0x800001,
    0x3f000000, 0x3f7fffff, 0x3f800000, 0x40000000, 0x7f000000, 0x7f7fffff,
    0x7f800000, 0x7f800005, 0x7fc00000, 0x7fffffff};

GPU_SWEEP(edges, 1 << 10) {
  auto Edge = [](uint32_t N) {
    return __uint_as_float(Edges[N & 15] | N >> 4 << 31);
  };
  return quotients(Edge(I & 31), anyFloat(I, 0), Edge(I >> 5));
}

GPU_SWEEP(anyFloats, Count) {
  return quotients(anyFloat(I, 0), anyFloat(I, 1), anyFloat(I, 2));
}

// Only a subnormal quotient can lie exactly between two floats.
GPU_SWEEP(ties, Count) {
  uint32_t Half = I % 2048 + 1, Odd = I / 2048 * 2 + 1;
  return quotients(__uint_as_float(Odd * Half),
                   __uint_as_float((Odd + 4096) * Half), 2 * Half);
}

// For an odd divisor D of 24 bits, the numbers M of 25 bits for which M * D is
// just beside a multiple of 2^25 give the quotients nearest to a tie.
GPU_SWEEP(nearTies, Count) {
  uint32_t D = 1 << 23 | (I * 0x9e3779b1 >> 9) | 1, Inverse = D;
  for (int Step = 0; Step < 4; ++Step)
    Inverse *= 2 - D * Inverse;
  auto Dividend = [&](uint32_t M) {
    return float(uint32_t((uint64_t(M % (1 << 25)) * D + 1) >> 25));
  };
  return quotients(Dividend(Inverse), Dividend(-Inverse), D);
}

GPU_SWEEP(byConstants, Count) {
  float X = anyFloat(I, 0), Tiny = __uint_as_float(I);
  return quotients(X, Tiny, 255) ^ 3 * quotients(X, Tiny, -98) ^
         5 * quotients(X, Tiny, 3e-41f) ^ 7 * quotients(X, Tiny, 0x1p127f);
}

int main() { return !allSweepsPass(); }
