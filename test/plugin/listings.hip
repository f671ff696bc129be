// What the passes together make of whole kernels.
// RUN: %asm --offload-arch=gfx942 %s | FileCheck %s
// RUN: %asm --offload-arch=gfx1100 %s | FileCheck %s

#include <hip/hip_runtime.h>

#if !__has_attribute(wavecc_off)
#error "the attribute must be detectable"
#endif

__device__ float Table[32][32];

// Neighbours merge, so offsets 4 and 132 are the second halves of these.
// CHECK-LABEL: square:
// CHECK-DAG: global_load_{{dwordx2|b64}} {{.*}}, off{{$}}
// CHECK-DAG: global_load_{{dwordx2|b64}} {{.*}}, off offset:128
extern "C" __global__ void square(float *Out, const unsigned *Indices) {
  unsigned X = Indices[threadIdx.x], Y = Indices[threadIdx.x + 64];
  Out[threadIdx.x] = Table[X][Y] * Table[X][Y + 1] + Table[X + 1][Y] * Table[X + 1][Y + 1];
}

// CHECK-LABEL: gridStride:
// CHECK: global_load
// CHECK-NOT: global_store
// CHECK: global_load
// CHECK-NOT: global_store
// CHECK: global_load
// CHECK: global_store
extern "C" __global__ void gridStride(float *Data) {
  size_t Stride = size_t(blockDim.x) * gridDim.x;
  for (int K = 0; K < 3; ++K)
    Data[blockIdx.x * blockDim.x + threadIdx.x + K * Stride] += 1;
}

// CHECK-LABEL: blockStride:
// CHECK: global_load
// CHECK-NOT: vmcnt
// CHECK: global_load
// CHECK-NOT: vmcnt
// CHECK: global_load
extern "C" __global__ void blockStride(float *Data) {
  for (int K = 0; K < 8; ++K)
    Data[int(threadIdx.x) + K * int(blockDim.x)] *= 3;
}
