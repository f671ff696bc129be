// Stock Clang refuses a local table of __shared__ addresses.
// RUN: not %asm --offload-arch=gfx942 -I %S/Inputs -fno-wavecc %s 2>&1 | FileCheck %s
// CHECK: unsupported expression in static initializer
// RUN: wavecc -O0 %s -o %t -I %S/Inputs --offload-arch=gfx942
// RUN: wavecc-run %t
// RUN: wavecc -O2 -g -fgpu-rdc %s -o %t -I %S/Inputs --offload-arch=gfx1100
// RUN: wavecc-run %t

#include <hip/hip_runtime.h>

#include "cases.h"

CASE(array) {
  SHARED uint32_t A[Threads], B[Threads];
  uint32_t *Buffers[2] = {A, B};
  A[T] = 1;
  B[T] = 2;
  Own[1] = Buffers[Own[0] & 1][T];
}

CASE(constantStructs) {
  SHARED uint32_t A[Threads + 4];
  struct View {
    int Scale;
    uint32_t *Data;
  };
  const View Views[] = {{3, A + 4}, {5, A + 4}, {7, nullptr}};
  A[T + 4] = T;
  const View &V = Views[Own[0] % 3];
  Own[1] = V.Data ? V.Scale * V.Data[T] : 9;
}

int main() { return !allCasesPass(); }
