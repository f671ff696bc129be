// Programs that stock Clang gets wrong.
// RUN: %build-program
// RUN: %run-program

#include <hip/hip_runtime.h>

#include "cases.h"

CASE(maskedFactor) {
  uint64_t Total = uint64_t(Own[0]) << 20;
  Total += uint64_t(Own[1] & 0xffffff) * 77777;
  Total += uint64_t(Own[2] & 0xffffff) * (Own[3] & 0xffffff);
  Own[4] = Total;
  Own[5] = Total >> 32;
}

CASE(copyBetweenLdsArrays) {
  struct Triple {
    uint32_t Values[3];
  };
  SHARED Triple A[Threads], B[Threads];
  A[T] = {{Own[0], Own[1], Own[2]}};
  const Triple *From = Own[3] & 1 ? A + T : reinterpret_cast<Triple *>(Own + 8);
  B[T] = *From;
  Own[4] = B[T].Values[Own[5] % 3];
}

int main() { return !allCasesPass(); }
