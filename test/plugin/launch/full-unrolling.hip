// A constant count must not make `unroll(full)` write a million iterations.
// RUN: %asm --offload-arch=gfx942 -w %s -Rpass=loop-unroll 2>&1 | FileCheck %s \
// RUN:   --implicit-check-not='with 20000 iterations'
// CHECK: completely unrolled loop with 5 iterations

#include <hip/hip_runtime.h>

template <int> __global__ void sum(float *Out, const float *In, int Count) {
  float Sum = 0;
#pragma clang loop unroll(full)
  for (int K = 0; K < Count; ++K)
    Sum += In[threadIdx.x + K];
  Out[threadIdx.x] = Sum;
}

void launch(float *Data) {
  sum<0><<<1, 64>>>(Data, Data, 5);
  sum<1><<<1, 64>>>(Data, Data, 20000);
}
