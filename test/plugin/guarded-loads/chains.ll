; RUN: %gpu-opt -passes=wavecc-guarded-loads %s | FileCheck %s

; CHECK-LABEL: @three_checks(
; CHECK: ballot
; CHECK: straight:
; CHECK-COUNT-3: load i32
; CHECK: guarded:
define amdgpu_kernel void @three_checks(ptr addrspace(1) %a, i32 %n) {
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %c0 = icmp slt i32 %i0, %n
  br i1 %c0, label %body0, label %join0
body0:
  %p0 = getelementptr i32, ptr addrspace(1) %a, i32 %i0
  %v0 = load i32, ptr addrspace(1) %p0
  store i32 %v0, ptr addrspace(1) %a
  br label %join0
join0:
  %i1 = add i32 %i0, 256
  %c1 = icmp slt i32 %i1, %n
  br i1 %c1, label %body1, label %join1
body1:
  %p1 = getelementptr i32, ptr addrspace(1) %a, i32 %i1
  %v1 = load i32, ptr addrspace(1) %p1
  store i32 %v1, ptr addrspace(1) %a
  br label %join1
join1:
  %i2 = add i32 %i0, 512
  %c2 = icmp slt i32 %i2, %n
  br i1 %c2, label %body2, label %join2
body2:
  %p2 = getelementptr i32, ptr addrspace(1) %a, i32 %i2
  %v2 = load i32, ptr addrspace(1) %p2
  store i32 %v2, ptr addrspace(1) %a
  br label %join2
join2:
  ret void
}

; CHECK-LABEL: @barrier_between(
; CHECK-NOT: straight
; CHECK: ret void
define amdgpu_kernel void @barrier_between(ptr addrspace(1) %a, i32 %n) {
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %c0 = icmp slt i32 %i0, %n
  br i1 %c0, label %body0, label %join0
body0:
  %p0 = getelementptr i32, ptr addrspace(1) %a, i32 %i0
  %v0 = load i32, ptr addrspace(1) %p0
  store i32 %v0, ptr addrspace(1) %a
  br label %join0
join0:
  %i1 = add i32 %i0, 256
  %c1 = icmp slt i32 %i1, %n
  br i1 %c1, label %body1, label %join1
body1:
  %p1 = getelementptr i32, ptr addrspace(1) %a, i32 %i1
  %v1 = load i32, ptr addrspace(1) %p1
  store i32 %v1, ptr addrspace(1) %a
  br label %join1
join1:
  %i2 = add i32 %i0, 512
  call void @llvm.amdgcn.s.barrier()
  %c2 = icmp slt i32 %i2, %n
  br i1 %c2, label %body2, label %join2
body2:
  %p2 = getelementptr i32, ptr addrspace(1) %a, i32 %i2
  %v2 = load i32, ptr addrspace(1) %p2
  store i32 %v2, ptr addrspace(1) %a
  br label %join2
join2:
  ret void
}

; CHECK-LABEL: @bound_is_loaded_late(
; CHECK-NOT: straight
; CHECK: ret void
define amdgpu_kernel void @bound_is_loaded_late(ptr addrspace(1) %a, i32 %n) {
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %c0 = icmp slt i32 %i0, %n
  br i1 %c0, label %body0, label %join0
body0:
  %p0 = getelementptr i32, ptr addrspace(1) %a, i32 %i0
  %v0 = load i32, ptr addrspace(1) %p0
  store i32 %v0, ptr addrspace(1) %a
  br label %join0
join0:
  %i1 = add i32 %i0, 256
  %c1 = icmp slt i32 %i1, %n
  br i1 %c1, label %body1, label %join1
body1:
  %p1 = getelementptr i32, ptr addrspace(1) %a, i32 %i1
  %v1 = load i32, ptr addrspace(1) %p1
  store i32 %v1, ptr addrspace(1) %a
  br label %join1
join1:
  %i2 = add i32 %i0, 512
  %m = load i32, ptr addrspace(1) %a
  %c2 = icmp slt i32 %i2, %m
  br i1 %c2, label %body2, label %join2
body2:
  %p2 = getelementptr i32, ptr addrspace(1) %a, i32 %i2
  %v2 = load i32, ptr addrspace(1) %p2
  store i32 %v2, ptr addrspace(1) %a
  br label %join2
join2:
  ret void
}

; CHECK-LABEL: @bound_needs_a_division(
; CHECK-NOT: straight
; CHECK: ret void
define amdgpu_kernel void @bound_needs_a_division(ptr addrspace(1) %a, i32 %n) {
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %c0 = icmp slt i32 %i0, %n
  br i1 %c0, label %body0, label %join0
body0:
  %p0 = getelementptr i32, ptr addrspace(1) %a, i32 %i0
  %v0 = load i32, ptr addrspace(1) %p0
  store i32 %v0, ptr addrspace(1) %a
  br label %join0
join0:
  %i1 = add i32 %i0, 256
  %c1 = icmp slt i32 %i1, %n
  br i1 %c1, label %body1, label %join1
body1:
  %p1 = getelementptr i32, ptr addrspace(1) %a, i32 %i1
  %v1 = load i32, ptr addrspace(1) %p1
  store i32 %v1, ptr addrspace(1) %a
  br label %join1
join1:
  %i2 = add i32 %i0, 512
  %m = sdiv i32 1000, %n
  %c2 = icmp slt i32 %i2, %m
  br i1 %c2, label %body2, label %join2
body2:
  %p2 = getelementptr i32, ptr addrspace(1) %a, i32 %i2
  %v2 = load i32, ptr addrspace(1) %p2
  store i32 %v2, ptr addrspace(1) %a
  br label %join2
join2:
  ret void
}

; An early copy of the sum might round otherwise.
; CHECK-LABEL: @bound_may_fuse(
; CHECK-NOT: straight
; CHECK: ret void
define amdgpu_kernel void @bound_may_fuse(ptr addrspace(1) %a, i32 %n, float %x) {
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %c0 = icmp slt i32 %i0, %n
  br i1 %c0, label %body0, label %join0
body0:
  %p0 = getelementptr i32, ptr addrspace(1) %a, i32 %i0
  %v0 = load i32, ptr addrspace(1) %p0
  store i32 %v0, ptr addrspace(1) %a
  br label %join0
join0:
  %i1 = add i32 %i0, 256
  %c1 = icmp slt i32 %i1, %n
  br i1 %c1, label %body1, label %join1
body1:
  %p1 = getelementptr i32, ptr addrspace(1) %a, i32 %i1
  %v1 = load i32, ptr addrspace(1) %p1
  store i32 %v1, ptr addrspace(1) %a
  br label %join1
join1:
  %i2 = add i32 %i0, 512
  %sum = fadd contract float %x, 1.0
  %m = fptosi float %sum to i32
  %c2 = icmp slt i32 %i2, %m
  br i1 %c2, label %body2, label %join2
body2:
  %p2 = getelementptr i32, ptr addrspace(1) %a, i32 %i2
  %v2 = load i32, ptr addrspace(1) %p2
  store i32 %v2, ptr addrspace(1) %a
  br label %join2
join2:
  ret void
}
