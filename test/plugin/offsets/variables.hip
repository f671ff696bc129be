// Neighbours in a variable share one computation of its address.
// RUN: %asm --offload-arch=gfx942 %s | FileCheck %s
// RUN: %asm --offload-arch=gfx1100 %s | FileCheck %s

#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void

__constant__ int Table[4096];
__device__ int Data[4096];
__device__ char Bytes[7];

// CHECK-LABEL: {{^}}uniformIndex:
// CHECK:       s_getpc_b64
// CHECK-NOT:   s_getpc_b64
// CHECK:       s_endpgm
KERNEL uniformIndex(int *Out, int I) { *Out = Table[I + 1] * Table[I + 5]; }

// CHECK-LABEL: {{^}}laneIndex:
// CHECK:       s_getpc_b64
// CHECK-NOT:   s_getpc_b64
// CHECK:       s_endpgm
KERNEL laneIndex(int *Out) {
  int I = Out[threadIdx.x];
  Out[threadIdx.x] = Data[I + 1] + Data[I + 5] + Data[I + 9];
}

// Unrolled, this loop's base lies inside the variable.
// CHECK-LABEL: {{^}}unrolled:
// CHECK:       s_getpc_b64
// CHECK-NOT:   s_getpc_b64
// CHECK:       s_endpgm
KERNEL unrolled(int *Out) {
  int Sum = 0;
  for (int I = 0; I < 4096; I += 4)
    Sum += Table[I + 1];
  *Out = Sum;
}

// CHECK-LABEL: {{^}}oneAccess:
// CHECK-NOT:   s_and_b32 {{.*}}, -2
// CHECK:       s_endpgm
KERNEL oneAccess(int *Out, int I) { *Out = Table[I + 1]; }

// CHECK-LABEL: {{^}}mayBeOdd:
// CHECK-NOT:   s_and_b32 {{.*}}, -2
// CHECK:       s_endpgm
KERNEL mayBeOdd(int *Out, long I) {
  *Out = Bytes[I] + Bytes[I + 2] + Bytes[I + 4];
}
