// The clone runs exactly where the ranges lie apart, down to one element.
// RUN: wavecc -O3 %s -o %t --offload-arch=gfx942,gfx1100 -fno-wavecc-coarsen \
// RUN:   -fverify-intermediate-code -fno-caret-diagnostics \
// RUN:   -Rpass=wavecc-no-overlap -Rpass-missed=wavecc-no-overlap 2> %t.remarks
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: wavecc-run --arch=gfx942 --stats=%t.stats %t && FileCheck %s < %t.stats
// RUN: wavecc-run --arch=gfx1100 --stats=%t.stats %t && FileCheck %s < %t.stats

#include <hip/hip_runtime.h>

#include <numeric>
#include <vector>

constexpr int Size = 400, Middle = 200;

/// One thread, so that overlapping buffers are no race.
#define KERNEL(Name, ...)                                                      \
  __host__ __device__ inline void Name##Body(Views V) { __VA_ARGS__ }          \
  extern "C" __global__ void Name(Views V) { Name##Body(V); }

struct Views {
  int *Out;
  const int *In;
  int N;
};

// It writes Out[0] and reads In[0] to In[7]: 8 of the 41 places overlap.
// REMARK-DAG: :[[@LINE+7]]:{{.*}} pass each other
// CHECK:      "name": "sum",
// CHECK-NEXT: "variant": "1x1x1_apart",
// CHECK-NEXT: "launches": 33,
// CHECK:      "name": "sum",
// CHECK-NEXT: "variant": "{{(1x1x1)?}}",
// CHECK-NEXT: "launches": 8,
KERNEL(sum, for (int K = 0; K < V.N; ++K) *V.Out += V.In[K];)

// Out[0] to Out[2], and In[-8] to In[0].
// CHECK:      "name": "backwards",
// CHECK-NEXT: "variant": "1x1x1_apart",
// CHECK-NEXT: "launches": 30,
KERNEL(backwards, for (int K = 0; K < 3; ++K) V.Out[K] = V.In[0] + V.In[-V.N] * K;)

// REMARK-DAG: :[[@LINE+1]]:{{.*}} the grid and the arguments do not bound them
KERNEL(gathers, for (int K = 0; K < V.N; ++K) *V.Out = V.In[*V.Out - Middle] ;)

// CHECK-NOT: _apart
#define AGREES(Name)                                                           \
  [&] {                                                                        \
    for (int Shift = -20; Shift <= 20; ++Shift) {                              \
      std::vector<int> Wanted(Size);                                           \
      std::iota(Wanted.begin(), Wanted.end(), 0);                              \
      std::copy(Wanted.begin(), Wanted.end(), All);                            \
      Name##Body({&Wanted[Middle + Shift], &Wanted[Middle], N});               \
      Name<<<1, 1>>>({All + Middle + Shift, All + Middle, N});                 \
      if (hipDeviceSynchronize() ||                                            \
          !std::equal(Wanted.begin(), Wanted.end(), All))                      \
        return false;                                                          \
    }                                                                          \
    return true;                                                               \
  }()

int main() {
  int *All;
  if (hipMallocManaged(&All, Size * sizeof(int)))
    return 2;
  const volatile int N = 8;
  return !(AGREES(sum) && AGREES(backwards) && AGREES(gathers));
}
