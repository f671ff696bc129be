// RUN: %build-program
// RUN: %run-program
// RUN: not grep -E '"flat": ?[1-9]' %t.stats

#include <hip/hip_runtime.h>

#include "cases.h"

CASE(volatileInEachSpace) {
  SHARED uint32_t Tile[Threads];
  uint32_t Local[2];
  volatile uint32_t *L = Tile, *S = Local, *G = Own;
  L[T] = G[0];
  S[1] = L[T] + 1;
  G[1] = S[1] * L[T];
  *reinterpret_cast<volatile uint8_t *>(L + T) = 9;
  G[2] = L[T];
}

CASE(carvedBuffer) {
  alignas(16) SHARED char Raw[Threads * 12 + 64];
  uintptr_t At = reinterpret_cast<uintptr_t>(Raw) + (Own[0] & 0) + 3;
  auto *Ints = reinterpret_cast<uint32_t *>((At + 3) / 4 * 4);
  auto *Longs = reinterpret_cast<uint64_t *>(
      (reinterpret_cast<uintptr_t>(Ints + Threads) + 7) & ~uintptr_t(7));
  Ints[T] = Own[1];
  Longs[T] = Own[2] * 0x100000001U;
  Own[3] = Ints[Own[4] % 1 + T] + (Longs[T] >> 7);
}

CASE(alignedByRemainder) {
  SHARED uint32_t Tile[Threads * 8];
  uintptr_t At = reinterpret_cast<uintptr_t>(Tile + T * 8) + (Own[0] & 7);
  if (At % 4)
    At += 4 - At % 4;
  *reinterpret_cast<uint32_t *>(At) = Own[1];
  Own[2] = Tile[T * 8 + ((Own[0] & 7) + 3) / 4];
}

CASE(integerPlusIndex) {
  uintptr_t At = reinterpret_cast<uintptr_t>(Own) + 4 * (Own[0] % Words);
  *reinterpret_cast<uint32_t *>(At) += 5;
}

CASE(taggedPointer) {
  SHARED uint32_t Left[Threads], Right[Threads];
  Left[T] = 1;
  Right[T] = 2;
  uintptr_t Tagged = Own[0] & 1 ? reinterpret_cast<uintptr_t>(Left + T) | 1
                                : reinterpret_cast<uintptr_t>(Right + T);
  Own[1] = *reinterpret_cast<uint32_t *>(Tagged & ~uintptr_t(1)) + (Tagged & 1);
}

CASE(rotatingBuffers) {
  SHARED uint32_t A[Threads], B[Threads], C[Threads];
  uint32_t *Buffers[3] = {A, B, C};
  A[T] = B[T] = C[T] = Own[0];
  for (unsigned I = 0; I < Own[1] % 7; ++I)
    Buffers[(I + 1) % 3][T] += Buffers[I % 3][T] * 3;
  Own[2] = Buffers[Own[3] % 3][T];
}

CASE(arrayOfGlobalPointers) {
  uint32_t *Rows[20];
  for (unsigned I = 0; I < 20; ++I)
    Rows[I] = Own + 1 + Own[I] % 16;
  ++*Rows[Own[0] % 20];
}

CASE(nullInArray) {
  SHARED uint32_t Tile[Threads];
  uint32_t *Maybe[4] = {nullptr, Tile + T, nullptr, Tile + T};
  Tile[T] = 7;
  uint32_t *P = Maybe[Own[0] & 3];
  Own[1] = P ? *P : 3;
}

CASE(viewInLds) {
  struct View {
    uint32_t *Data;
    uint32_t Size;
  };
  SHARED View Views[Threads];
  Views[T] = {Own + 4, Own[0] % 8};
  for (unsigned I = 0; I < Views[T].Size; ++I)
    Views[T].Data[I] += I;
}

OUT_OF_LINE uint32_t *pick(uint32_t *P, unsigned I) { return P + (I & 1); }
OUT_OF_LINE void addTo(uint32_t *To, const uint32_t *From, unsigned N) {
  if (N == 0)
    return;
  addTo(To + 1, From + 1, N - 1);
  *pick(To, 0) += *From;
}

CASE(helpersInEachSpace) {
  SHARED uint32_t Tile[Threads * 2];
  uint32_t Local[2] = {1, 2};
  Tile[2 * T] = Tile[2 * T + 1] = T;
  addTo(Tile + 2 * T, Own, 2);
  addTo(Local, Tile + 2 * T, 2);
  addTo(Own + 2, Local, 2);
  Own[5] = *pick(Tile + 2 * T, Own[4]) + *pick(Own, Own[4]);
}

struct Span {
  uint32_t *Data;
  unsigned Size;
};
OUT_OF_LINE uint32_t sum(Span S) {
  uint32_t Total = 0;
  for (unsigned I = 0; I < S.Size; ++I)
    Total += S.Data[I];
  return Total;
}

CASE(helperTakesStruct) {
  SHARED uint32_t Tile[Threads];
  Tile[T] = Own[0];
  Own[1] = sum({Tile + T, 1}) + sum({Own, Own[2] % 9});
}

OUT_OF_LINE uint32_t readIfAny(uint32_t *P) {
  auto Bits = reinterpret_cast<uintptr_t>(P);
  return Bits == 8 || Bits < 4 ? 0 : *P;
}

// LDS offsets 0 and 8 are in use, and the numbers 0 and 8 are no addresses.
CASE(helperTestsForTags) {
  SHARED uint32_t Tile[Threads];
  Tile[T] = T + 1;
  Own[1] = readIfAny(Own[0] % 8 == 3 ? nullptr : Tile + T) + readIfAny(Own);
}

CASE(copiesThroughSlots) {
  SHARED uint32_t A[Threads * 4], B[Threads * 4];
  uint32_t *Buffers[2] = {A + 4 * T, B + 4 * T};
  uint32_t *P = Buffers[Own[0] & 1];
  __builtin_memset(P, 1, 16);
  __builtin_memcpy(P, Own + 1, Own[1] % 17);
  __builtin_memmove(P + 1, P, 12);
  __builtin_memcpy(Own + 8, P, 16);
}

// The last pointer lies before the array, as in much real code.
CASE(walkBackwards) {
  SHARED uint32_t Tile[Threads * 4];
  uint32_t *Ends[2] = {Tile + 4 * T, Tile + 4 * T + 3};
  unsigned Last = Own[0] & 1;
  for (uint32_t *P = Ends[1]; P >= Ends[Last]; --P)
    *P = ++Own[1];
  Own[2] = *Ends[Last];
}

int main() { return !allCasesPass(); }
