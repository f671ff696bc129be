// Every remainder, and counts below the factor.
// RUN: %build-program
// RUN: grep -q 'iterations at a time' %t.remarks
// RUN: %run-program

#include <hip/hip_runtime.h>

#include "cases.h"

/// Each element depends on the one before, and on the order of the sums.
static BOTH __forceinline__ void filter(float *Row, int Count) {
  for (int I = 0; I < Count; ++I)
    Row[I + 1] = Row[I + 1] * 0.37F + Row[I];
}

__global__ void filterRows(float *Rows, int Count) {
  filter(Rows + threadIdx.x * Words, Count);
}

int main() {
  float Expected[Threads * Words];
  float *Found = nullptr;
  bool Right = hipMallocManaged(&Found, sizeof Expected) == hipSuccess;
  for (int Count = -1; Right && Count < 14; ++Count) {
    for (unsigned I = 0; I < Threads * Words; ++I)
      Found[I] = Expected[I] = float(noise() % 1000) / 7;
    filterRows<<<1, Threads>>>(Found, Count);
    Right = hipDeviceSynchronize() == hipSuccess;
    for (unsigned T = 0; T < Threads; ++T)
      filter(Expected + T * Words, Count);
    for (unsigned I = 0; I < Threads * Words; ++I)
      Right &= Found[I] == Expected[I];
  }
  return !Right;
}
