// A kernel with no visible launch gets what its attributes prove.
// RUN: wavecc -O2 --offload-arch=gfx942 -S -emit-llvm -o - %s -cl-std=CL1.2 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,UNIFORM
// RUN: wavecc -O2 --offload-arch=gfx942 -S -emit-llvm -o - %s -cl-std=CL2.0 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PARTIAL

// The last group of a grid may be smaller, from OpenCL 2.0.
// CHECK-LABEL: define {{.*}}amdgpu_kernel void @required(
// UNIFORM:     store i32 64,
// PARTIAL-NOT: store i32 64,
// CHECK:       ret void
kernel __attribute__((reqd_work_group_size(32, 2, 1))) void
required(global int *Out) {
  *Out = get_local_size(0) * get_local_size(1);
}

// CHECK-LABEL: define {{.*}}amdgpu_kernel void @bounded(
// CHECK:       store i32 1,
// CHECK:       ret void
kernel __attribute__((amdgpu_flat_work_group_size(1, 128))) void
bounded(global int *Out) {
  *Out = get_local_id(0) < 128;
}

// CHECK-LABEL: define {{.*}}amdgpu_kernel void @pastTheBound(
// CHECK:       icmp
// CHECK:       ret void
kernel __attribute__((amdgpu_flat_work_group_size(1, 129))) void
pastTheBound(global int *Out) {
  *Out = get_local_id(0) < 128;
}
