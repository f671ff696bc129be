// RUN: %build-program
// RUN: grep -q 'load moved above a store' %t.remarks
// RUN: %run-program

#include <hip/hip_runtime.h>

#include "cases.h"

CASE(blockStrideInLds) {
  SHARED uint32_t Tile[Threads * 4];
  for (unsigned K = 0; K < 4; ++K)
    Tile[T + K * BLOCK_SIZE] = Own[K];
  for (unsigned Round = 0; Round < Own[4] % 3; ++Round)
    for (unsigned K = 0; K < 4; ++K)
      Tile[T + K * BLOCK_SIZE] *= 3 + K;
  for (unsigned K = 0; K < 4; ++K)
    Own[K] = Tile[T + K * BLOCK_SIZE];
}

CASE(strideOfAtLeastOne) {
  unsigned Stride = Own[0] % 4 + 1;
  for (unsigned K = 0; K < 6; ++K)
    Own[1 + K * Stride] *= 3;
}

CASE(strideMayBeZero) {
  unsigned Stride = Own[0] % 4;
  for (unsigned K = 0; K < 6; ++K)
    Own[1 + K * Stride] *= 3;
}

CASE(strideCheckedFirst) {
  int Stride = int(Own[0]) % 4;
  if (Stride > 0)
    for (int K = 0; K < 6; ++K)
      Own[1 + K * Stride] *= 3;
}

CASE(rowsOfAProduct) {
  unsigned Row = Own[0] % 3, Width = Own[1] % 4;
  for (unsigned K = 0; K < 4; ++K)
    Own[(Row + K) * Width + 2] += K + 1;
}

CASE(evenAndOdd) {
  unsigned I = Own[0] % 8, J = Own[1] % 8;
  Own[2 * I] += 1;
  Own[2 * J + 1] += 2;
  Own[2 * J] += 3;
}

CASE(narrowIndexWraps) {
  auto *Bytes = reinterpret_cast<uint8_t *>(Own);
  unsigned I = Own[0];
  for (unsigned K = 0; K < 5; ++K)
    Bytes[(I + 32 * K) % 128] += K + 1;
}

CASE(widthsOverlap) {
  using Pun [[gnu::may_alias, gnu::aligned(4)]] = uint64_t;
  unsigned Stride = Own[0] % 2 + 1;
  for (unsigned K = 0; K < 4; ++K)
    *reinterpret_cast<Pun *>(Own + 1 + K * Stride) *= 0x100000003U;
}

CASE(neighboursInScratch) {
  uint32_t A[600];
  for (unsigned I = 0; I < 600; ++I)
    A[I] = I + Own[0];
  unsigned I = Own[1] % 500;
  for (unsigned K = 0; K < 4; ++K)
    A[I + K] *= A[I + K + 1];
  Own[2] = A[I + Own[3] % 4];
}

int main() { return !allCasesPass(); }
