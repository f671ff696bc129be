// Constants that fold as the GPU computes them leave no shield behind.
// RUN: %asm -nogpuinc -nogpulib -I %root/test/compare/Inputs -emit-llvm \
// RUN:   --offload-arch=gfx942 -ffp-contract=off -fno-wavecc-coarsen %s \
// RUN:   | FileCheck %s --implicit-check-not=llvm.expect \
// RUN:     --implicit-check-not=arithmetic.fence --implicit-check-not=@llvm.amdgcn.softwqm \
// RUN:     --implicit-check-not=wavecc.operands

#include "tiny-hip.h"

// CHECK-LABEL: define {{.*}} @ordinary.wavecc
// CHECK-DAG: fmul float %{{.*}}, 2.500000e-01
// CHECK-DAG: store i32 6
// CHECK-DAG: lshr i32 %{{.*}}, 4
extern "C" __global__ void ordinary(float *Out, unsigned *Words, int N) {
  Out[thread()] *= 1.F / N;
  Words[thread()] = unsigned(N * 1.5F);
  Words[thread() + 64] = Words[thread() + 64] >> N;
}

// CHECK-LABEL: define {{.*}} @sum.wavecc
// CHECK-NOT: br
// CHECK: fadd float %{{.*}}, 0.000000e+00
extern "C" __global__ void sum(float *Out, int N) {
  float Total = 0;
  for (int K = 0; K < N / 2; ++K)
    Total += Out[K * 64 + thread()];
  Out[thread()] = Total;
}

// A float of either sign, a negative one that gives 0 anyway, whole numbers that
// fit, and a product too long for a float to hold exactly.
// CHECK-LABEL: define {{.*}} @conversions.wavecc
extern "C" __global__ void conversions(unsigned long *Out, const float *In,
                                       const int *Whole, int N) {
  Out += thread();
  float X = In[thread()];
  int K = Whole[thread()];
  Out[0] = static_cast<unsigned long>(__builtin_fminf(X, N));
  Out[64] = unsigned(__builtin_fminf(X, -N));
  Out[128] = int(float(short(K)) * -N + 1);
  Out[192] = unsigned(float(K) * -N);
}

void launch(float *Out, unsigned *Words, unsigned long *Wide, int *Whole) {
  ordinary<<<1, 64>>>(Out, Words, 4);
  sum<<<1, 64>>>(Out, 8);
  conversions<<<1, 64>>>(Wide, Out, Whole, 3);
}
