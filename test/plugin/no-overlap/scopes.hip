// What the clone for separate buffers may move, and what it must not.
// RUN: %asm --offload-arch=gfx942 -emit-llvm %s -fno-wavecc-coarsen -fno-wavecc-unroll \
// RUN:   -Xclang -mllvm -Xclang -wavecc-always-separate | FileCheck %s

#include <hip/hip_runtime.h>

#define KERNEL(Name, ...)                                                      \
  extern "C" __global__ void Name(float *Out, float *In, int N) {              \
    int I = threadIdx.x;                                                       \
    _Pragma("nounroll") for (int K = 0; K < N; ++K) { __VA_ARGS__ }            \
  }                                                                            \
  void start_##Name(float *Out, float *In, int N) {                            \
    Name<<<1, 256>>>(Out, In, N);                                              \
  }

// The store leaves the loop.
// CHECK-LABEL: define {{.*}} @plain.wavecc.256x1x1_apart
// CHECK:       phi float
// CHECK-NOT:   store
// CHECK:       fadd
// CHECK-NOT:   store
// CHECK:       br {{.*}} !llvm.loop
KERNEL(plain, Out[I] += In[K];)

// Another thread reads the sum after each barrier.
// CHECK-LABEL: define {{.*}} @barrier.wavecc.256x1x1_apart
// CHECK:       fadd
// CHECK:       store float
// CHECK:       s.barrier
// CHECK:       br {{.*}} !llvm.loop
KERNEL(barrier, Out[I] += In[K]; __syncthreads();)

// CHECK-LABEL: define {{.*}} @isVolatile.wavecc.256x1x1_apart
// CHECK:       load volatile
// CHECK-NOT:   !noalias
// CHECK-SAME:  {{$}}
KERNEL(isVolatile, Out[I] += In[K] + ((volatile float *)In)[0];)

// The loaded index may lead anywhere, so the sum must be in memory by then.
// CHECK-LABEL: define {{.*}} @gathers.wavecc.256x1x1_apart
// CHECK:       fadd
// CHECK:       store float
// CHECK:       br {{.*}} !llvm.loop
KERNEL(gathers, Out[I] += In[int(In[K])];)
