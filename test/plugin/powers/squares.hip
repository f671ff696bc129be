// RUN: %asm --offload-arch=gfx942 %s -Rpass=wavecc-powers -o /dev/null \
// RUN:   -Rpass-missed=wavecc-powers 2>&1 | FileCheck %s \
// RUN:   --implicit-check-not=remark -DSAYS='calls the library, since x * x'
// RUN: wavecc -O3 -ffast-math --offload-arch=gfx942 %s -o %t \
// RUN:   -Rpass=wavecc-powers 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark -DSAYS='is x * x'
// RUN: wavecc-run %t

#include "../Inputs/sweeps.h"

static __device__ float counted(float X, float Y) {
  __builtin_amdgcn_s_sleep(1);
  return powf(X, Y);
}
static __device__ float reversed(float X, float Y) { return powf(Y, X); }

__global__ void others(float *X) {
  X[0] = powf(X[0], 2.5f) + counted(X[1], 2) + reversed(X[2], 2);
}

SWEEP(squares, 1 << 10) {
  float X = int(I) - 512;
  // CHECK: :[[#@LINE+1]]:{{.*}} remark: pow(x, 2) [[SAYS]]
  uint64_t Sum = powf(X, 2);
  // CHECK: :[[#@LINE+1]]:{{.*}} remark: pow(x, 2) [[SAYS]]
  Sum += uint64_t(pow(X + 1, 2));
  // CHECK: :[[#@LINE+1]]:{{.*}} remark: pow(x, 2) [[SAYS]]
  return Sum + uint64_t(pow(X * 1000, 2.0));
}

int main() { return !allSweepsPass(); }
