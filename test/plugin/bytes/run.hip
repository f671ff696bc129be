// Every pair of bytes, in each place of a word and beside noise.
// RUN: %build-program -fno-wavecc-launch
// RUN: FileCheck %s < %t.remarks
// RUN: %run-program

// CHECK-DAG: operation on bytes works on whole words
// CHECK-DAG: products of bytes use v_dot4
// CHECK-DAG: index chooses among words

#include "sweeps.h"

using Signed = int8_t __attribute__((vector_size(4)));
using Unsigned = uint8_t __attribute__((vector_size(4)));
using Eight = uint8_t __attribute__((vector_size(8)));

constexpr uint32_t AllPairs = 4 << 16;

/// Takes its byte from bit Shift of I, and the place from the bits above both.
BOTH uint32_t wordWith(uint32_t I, unsigned Shift) {
  return __builtin_rotateleft32(noise(I, Shift) << 8 | (I >> Shift & 255),
                                8 * (I >> 16));
}

template <typename Bytes> BOTH Bytes as(uint32_t Word) {
  return __builtin_bit_cast(Bytes, Word);
}

template <typename... Bytes> BOTH uint64_t mix(Bytes... Each) {
  uint64_t Sum = 0;
  ((Sum = Sum * 0x10000001b3 + __builtin_bit_cast(uint32_t, Each)), ...);
  return Sum;
}

template <typename Bytes> BOTH uint64_t arithmetic(uint32_t X, uint32_t Y) {
  Bytes A = as<Bytes>(X), B = as<Bytes>(Y);
  return mix(A + B, A - B, __builtin_elementwise_add_sat(A, B),
             __builtin_elementwise_sub_sat(A, B),
             __builtin_elementwise_min(A, B), __builtin_elementwise_max(A, B));
}

SWEEP(anyBytes, AllPairs) {
  uint32_t X = wordWith(I, 0), Y = wordWith(I, 8);
  return arithmetic<Signed>(X, Y) * 3 + arithmetic<Unsigned>(X, Y) +
         mix(as<Signed>(X) == as<Signed>(Y), as<Signed>(X) != 0);
}

SWEEP(knownSigns, AllPairs) {
  uint32_t X = wordWith(I, 0) & 0x7f7f7f7f, Y = wordWith(I, 8) & 0x7f7f7f7f;
  return arithmetic<Signed>(X, Y) + 3 * arithmetic<Unsigned>(X, 0x20a020a0) +
         5 * arithmetic<Signed>(X | 0x80008000, Y | 0x80800000) +
         7 * arithmetic<Signed>(X | 0x80008000, Y | 0x00800080) +
         9 * arithmetic<Signed>(X, 0x20202020);
}

// The back end's own combines go wrong on the bytes of a sign.
SWEEP(shiftedIn, 1 << 14) {
  uint32_t X = int32_t(noise(I, 0)) >> 16, Y = noise(I, 1) & 0x00ff00ff;
  return arithmetic<Signed>(X, Y) + 3 * arithmetic<Unsigned>(Y << 8, X);
}

SWEEP(twoWords, 1 << 14) {
  auto Bytes = [&](unsigned Seed) {
    return __builtin_bit_cast(Eight, noise(I, Seed) * 0x100000003ULL);
  };
  return __builtin_bit_cast(
      uint64_t, __builtin_elementwise_sub_sat(Bytes(0) + Bytes(1), Bytes(2)));
}

template <typename A, typename B> BOTH uint32_t dot(uint32_t I) {
  uint32_t Sum = noise(I, 0);
  for (unsigned Word = 0; Word < 3; ++Word) {
    uint32_t X = noise(I, 1 + Word), Y = noise(I, 4 + Word);
    for (unsigned Place = 0; Place < 4; ++Place)
      Sum += A(X >> 8 * Place) * B(Y >> 8 * Place);
  }
  return Sum;
}

SWEEP(dots, 1 << 14) {
  return mix(dot<int8_t, int8_t>(I), dot<uint8_t, uint8_t>(I + 1),
             dot<uint8_t, int8_t>(I + 2));
}

template <typename Small> BOTH uint64_t histogram(uint32_t I) {
  using Table = Small __attribute__((vector_size(16)));
  constexpr unsigned Size = sizeof(Table) / sizeof(Small);
  Table Counts = {};
  for (unsigned Trip = 0; Trip < I % 19; ++Trip)
    if (uint32_t Draw = noise(I, Trip); Draw & 64)
      Counts[Draw % Size] += Small(Draw >> 8);
  auto All = __builtin_bit_cast(unsigned __int128, Counts);
  return uint64_t(All) + 3 * uint64_t(All >> 64) + Counts[I % Size];
}

SWEEP(indexed, 1 << 12) {
  return histogram<int8_t>(I) + histogram<uint16_t>(I);
}

int main() { return !allSweepsPass(); }
