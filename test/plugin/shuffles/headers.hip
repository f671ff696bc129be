// The addresses that HIP's headers compute are understood, also in the usual
// loop over warpSize, which LLVM unrolls without being asked.
//
// RUN: %asm -O2 --offload-arch=gfx1100 %s \
// RUN:   | FileCheck %s --implicit-check-not=ds_bpermute

#include <hip/hip_runtime.h>

extern "C" {

// CHECK-LABEL: {{^}}butterfly:
// CHECK-NOT: v_mbcnt
// CHECK: ds_swizzle_b32
// CHECK-COUNT-4: v_add_f32_dpp
__global__ void butterfly(float *Data) {
  float Sum = Data[threadIdx.x];
  for (int Mask = warpSize / 2; Mask > 0; Mask /= 2)
    Sum += __shfl_xor(Sum, Mask);
  Data[threadIdx.x] = Sum;
}

// CHECK-LABEL: {{^}}down:
// CHECK-NOT: v_mbcnt
// CHECK: s_endpgm
__global__ void down(float *Data) {
  float Sum = Data[threadIdx.x];
  for (int Distance = warpSize / 2; Distance > 0; Distance /= 2)
    Sum += __shfl_down(Sum, Distance);
  Data[threadIdx.x] = Sum;
}

// CHECK-LABEL: {{^}}upAndBroadcast:
// CHECK: v_permlane16_b32
// CHECK: v_readlane_b32
__global__ void upAndBroadcast(int *Data, int Lane) {
  Data[threadIdx.x] = __shfl(__shfl_up(Data[threadIdx.x], 3, 8), Lane);
}
}
