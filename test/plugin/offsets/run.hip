// Indices at -1 and UINT_MAX in every address space, and narrow ones that wrap.
// RUN: %build-program
// RUN: grep -q 'global accesses share one base' %t.remarks
// RUN: grep -q 'LDS accesses share one base' %t.remarks
// RUN: grep -q 'scratch accesses share one base' %t.remarks
// RUN: grep -q 'address is computed once' %t.remarks
// RUN: %run-program
// RUN: wavecc -O2 -fgpu-rdc %s -o %t -I %S/../Inputs --offload-arch=gfx942
// RUN: wavecc-run %t

#include <hip/hip_runtime.h>

#include "cases.h"

#ifdef __HIP_DEVICE_COMPILE__
#define DEVICE_ARRAY static __device__
#else
#define DEVICE_ARRAY static
#endif

/// X and Y are -1 or 0, and only X + 1 and Y + 1 are sure to be indices.
template <typename Index, typename Array>
BOTH __forceinline__ void square(Array &A, Index X, Index Y, uint32_t *Own) {
  for (Index I = 0; I < 4; ++I)
    for (Index J = 0; J < 4; ++J)
      A[I][J] = Own[4 * I + J];
  uint32_t Sum = A[X + 1][Y + 1] + 3 * A[X + 2][Y + 1] + 5 * A[X + 1][Y + 2];
  if (Own[17] & 2)
    Sum += A[X + 3][Y + 3];
  if (X != Index(-1))
    Sum += 7 * A[X][Y + 1];
  Own[20] += Sum;
}

template <typename Array>
BOTH __forceinline__ void squares(Array &A, uint32_t *Own) {
  square<unsigned>(A, int(Own[16]) >> 31, int(Own[17]) >> 31, Own);
  square<int>(A, int(Own[18]) >> 31, int(Own[19]) >> 31, Own);
}

CASE(edgesInGlobalMemory) {
  DEVICE_ARRAY uint32_t A[Threads][4][4];
  squares(A[T], Own);
}

CASE(edgesInLds) {
  SHARED uint32_t A[Threads][4][4];
  squares(A[T], Own);
}

CASE(edgesInScratch) {
  uint32_t A[32][32];
  squares(A, Own);
}

CASE(edgesBehindPointer) {
  uint32_t Copy[Words];
  __builtin_memcpy(Copy, Own, sizeof Copy);
  squares(*reinterpret_cast<uint32_t (*)[4][4]>(Own), Copy);
  Own[20] = Copy[20];
}

template <typename Narrow>
BOTH __forceinline__ uint32_t wrapping(const uint32_t *Middle, uint32_t Seed) {
  Narrow C = Seed;
  uint32_t Sum = Middle[C];
  Sum += 3 * Middle[++C];
  Sum += 5 * Middle[Narrow(C + 100)];
  Sum += 7 * Middle[Narrow(C - 128)];
  Sum += 11 * Middle[Narrow(3 - C)];
  return Sum + 13 * Middle[Narrow(Seed + 1) + 1];
}

template <typename Array>
BOTH __forceinline__ void wrapAll(Array &A, uint32_t *Own) {
  for (unsigned I = 0; I < 400; ++I)
    A[I] = I * I;
  for (unsigned I = 0; I < 4; ++I)
    Own[I] = wrapping<int8_t>(A + 128, Own[I]) + wrapping<uint8_t>(A, Own[I]);
}

CASE(narrowInGlobalMemory) {
  DEVICE_ARRAY uint32_t A[Threads][400];
  wrapAll(A[T], Own);
}

// Every thread writes the same values.
CASE(narrowInLds) {
  SHARED uint32_t A[400];
  wrapAll(A, Own);
}

CASE(narrowInScratch) {
  uint32_t A[400];
  wrapAll(A, Own);
}

CASE(shortIndex) {
  DEVICE_ARRAY uint8_t A[1 << 16];
  const uint8_t *Middle = A + (1 << 15);
  A[0] = 1;
  auto C = int16_t(Own[0] | 0x7ffe);
  Own[1] = Middle[int16_t(C + 1)] + 2 * Middle[int16_t(C + 2)];
}

// Every thread writes the same values.
CASE(neighboursInVariable) {
  alignas(2) DEVICE_ARRAY uint8_t A[64];
  for (unsigned I = 0; I < 64; ++I)
    A[I] = 3 * I;
  const uint8_t *Even = A + 2, *Odd = A + 3;
  uint64_t I = Own[0] % 32, J = Own[1] % 32;
  Own[2] = Even[I] + 5 * Even[I + 3] + 7 * Even[I + 8];
  Own[3] = Odd[J] + 5 * Odd[J + 3] + 7 * Odd[J + 8];
}

__global__ void wrapInt(uint8_t *Middle, unsigned I) {
  Middle[int(I + 1)] = 1;
  Middle[int(I + 2)] = 2;
  Middle[int(I)] = 3;
}

static bool wrapsAt32Bits() {
  constexpr int64_t Half = int64_t(1) << 31;
  uint8_t *Bytes = nullptr;
  if (hipMallocManaged(&Bytes, 2 * Half + 16) != hipSuccess)
    return false;
  wrapInt<<<1, 1>>>(Bytes + Half, Half - 1);
  return hipDeviceSynchronize() == hipSuccess && Bytes[0] == 1 &&
         Bytes[1] == 2 && Bytes[2 * Half - 1] == 3;
}

int main() { return !(allCasesPass() && wrapsAt32Bits()); }
