// A choice of a local object becomes a branch only in a short block.
// RUN: %asm -nogpuinc -nogpulib --offload-arch=gfx1100 -emit-llvm %s -o /dev/null \
// RUN:   -fno-caret-diagnostics -Rpass=wavecc-aggregates -Rpass-missed=wavecc-aggregates \
// RUN:   2>&1 | FileCheck %s

struct Quad {
  float Parts[4];
};

template <int Steps> __attribute__((global)) void sum(float *Out, Quad *In, int N) {
  int I = __builtin_amdgcn_workitem_id_x();
  float Total = 0;
#pragma unroll
  for (int K = 0; K < Steps; ++K)
    Total = Total * Out[K] + 1;
  Quad Other = {{Total, 1, 2, 3}};
  __builtin_memcpy(Out + 4 * I, I < N ? In + I : &Other, sizeof Other);
}

// CHECK: is now a branch
template __attribute__((global)) void sum<2>(float *, Quad *, int);
// CHECK-NOT: is now a branch
// CHECK: a branch would cut a long block in two
template __attribute__((global)) void sum<300>(float *, Quad *, int);
