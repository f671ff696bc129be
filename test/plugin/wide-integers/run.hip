// Long sums and differences in each spelling, and rotations.
// RUN: %build-program -fno-wavecc-launch
// RUN: FileCheck %s < %t.remarks
// RUN: %run-program

// CHECK-DAG: 64-bit sum is a word and a carry
// CHECK-DAG: 64-bit rotation uses two v_alignbit_b32

#include "sweeps.h"

constexpr unsigned Limbs = 4;

/// Step takes two words and the carry, which it updates.
template <typename Carry, typename Step>
BOTH uint64_t chain(uint32_t I, Step Next) {
  Carry Between = I & 1;
  uint64_t Mixed = 0;
  for (unsigned Limb = 0; Limb < Limbs; ++Limb)
    Mixed = Mixed * 0x10000001b3 +
            Next(noise(I, Limb), noise(I, Limbs + Limb), Between);
  return Mixed ^ Between;
}

#define CHAIN(Name, Carry, Wide, Sum, Out)                                     \
  SWEEP(Name, 1 << 14) {                                                       \
    return chain<Carry>(I, [](uint32_t A, uint32_t B, Carry &C) {              \
      Wide W = Sum;                                                            \
      C = Out;                                                                 \
      return uint32_t(W);                                                      \
    });                                                                        \
  }

CHAIN(sum, uint64_t, uint64_t, C + A + B, W >> 32)
CHAIN(sumOfSums, uint32_t, uint64_t, uint64_t(A + B) + C, W >> 32)
CHAIN(withConstant, uint32_t, uint64_t, uint64_t(A) + 0xfffffffe + C, W >> 32)
CHAIN(difference, uint32_t, uint64_t, uint64_t(A) - B - C, W >> 32 & 1)
CHAIN(bySign, uint64_t, uint64_t, uint64_t(A - B) - C, W >> 63)
CHAIN(signedCarry, int64_t, int64_t, C + A - B, W >> 32)
CHAIN(negation, uint32_t, uint64_t, 0 - uint64_t(A) - C, W >> 40 & 1)
CHAIN(wholeUpperWord, uint32_t, uint64_t, uint64_t(A) - B - (C & 1), W >> 32)

/// By whole bytes, and by the amounts beside them.
template <unsigned By = 1> BOTH uint64_t turns(uint64_t X, uint64_t Y) {
  if constexpr (By == 64)
    return 0;
  else
    return turns<By + (By % 8 == 1 ? 6 : 1)>(X, Y) * 3 + (X << By | Y >> (64 - By)) +
           __builtin_rotateright64(X & 0x00ffffff0000ff00, By);
}

SWEEP(rotations, 1 << 10) {
  return turns(noise(I, 0) * 0x100000003ULL, noise(I, 1) * 0x700000001ULL);
}

int main() { return !allSweepsPass(); }
