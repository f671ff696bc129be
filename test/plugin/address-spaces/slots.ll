; RUN: %gpu-opt -passes=wavecc-address-spaces %s | FileCheck %s

@a = internal addrspace(3) global [64 x i32] poison
@b = internal addrspace(3) global [64 x i32] poison
@row = internal addrspace(3) global ptr poison
@shared_row = internal addrspace(3) global ptr poison
@dynamic = external addrspace(3) global [0 x ptr]

declare void @unknown(ptr addrspace(5))

; CHECK-LABEL: @local_array(
; CHECK: load i32, ptr addrspace(3)
define i32 @local_array(i32 %i) {
  %slots = alloca [2 x ptr], addrspace(5)
  %second = getelementptr inbounds ptr, ptr addrspace(5) %slots, i32 1
  store ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr addrspace(5) %slots
  store ptr addrspacecast (ptr addrspace(3) @b to ptr), ptr addrspace(5) %second
  %at = getelementptr inbounds ptr, ptr addrspace(5) %slots, i32 %i
  %p = load ptr, ptr addrspace(5) %at
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @mixed_array(
; CHECK: load i32, ptr %p
define i32 @mixed_array(i32 %i, ptr addrspace(1) %g) {
  %slots = alloca [2 x ptr], addrspace(5)
  %second = getelementptr inbounds ptr, ptr addrspace(5) %slots, i32 1
  %f = addrspacecast ptr addrspace(1) %g to ptr
  store ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr addrspace(5) %slots
  store ptr %f, ptr addrspace(5) %second
  %at = getelementptr inbounds ptr, ptr addrspace(5) %slots, i32 %i
  %p = load ptr, ptr addrspace(5) %at
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @escaped_slot(
; CHECK: load i32, ptr %p
define i32 @escaped_slot() {
  %slot = alloca ptr, addrspace(5)
  store ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr addrspace(5) %slot
  call void @unknown(ptr addrspace(5) %slot)
  %p = load ptr, ptr addrspace(5) %slot
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @half_overwritten(
; CHECK: load i32, ptr %p
define i32 @half_overwritten(i32 %high) {
  %slot = alloca ptr, addrspace(5)
  store ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr addrspace(5) %slot
  %upper = getelementptr inbounds i8, ptr addrspace(5) %slot, i32 4
  store i32 %high, ptr addrspace(5) %upper
  %p = load ptr, ptr addrspace(5) %slot
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @copied_over(
; CHECK: load i32, ptr %p
define i32 @copied_over(ptr addrspace(1) %from, i64 %n) {
  %slot = alloca ptr, addrspace(5)
  store ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr addrspace(5) %slot
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) %slot, ptr addrspace(1) %from, i64 %n, i1 false)
  %p = load ptr, ptr addrspace(5) %slot
  %v = load i32, ptr %p
  ret i32 %v
}

; A null in the slot needs the cast that turns 0 into -1.
; CHECK-LABEL: @null_in_slot(
; CHECK: %[[LDS:.*]] = addrspacecast ptr %p to ptr addrspace(3)
; CHECK: icmp eq ptr addrspace(3) %[[LDS]], addrspacecast (ptr null to ptr addrspace(3))
define i1 @null_in_slot(i32 %i) {
  %slots = alloca [2 x ptr], addrspace(5)
  call void @llvm.memset.p5.i64(ptr addrspace(5) align 8 %slots, i8 0, i64 16, i1 false)
  store ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr addrspace(5) %slots
  %at = getelementptr inbounds ptr, ptr addrspace(5) %slots, i32 %i
  %p = load ptr, ptr addrspace(5) %at
  %r = icmp eq ptr %p, null
  ret i1 %r
}

; CHECK-LABEL: @lds_slot(
; CHECK: store i32 0, ptr addrspace(1)
define amdgpu_kernel void @lds_slot(ptr addrspace(1) %g) {
  %f = addrspacecast ptr addrspace(1) %g to ptr
  store ptr %f, ptr addrspace(3) @row
  call void @llvm.amdgcn.s.barrier()
  %p = load ptr, ptr addrspace(3) @row
  store i32 0, ptr %p
  ret void
}

define void @other_writer(ptr %any) {
  store ptr %any, ptr addrspace(3) @shared_row
  ret void
}

; CHECK-LABEL: @slot_written_elsewhere(
; CHECK: store i32 0, ptr %p
define amdgpu_kernel void @slot_written_elsewhere(ptr addrspace(1) %g) {
  %f = addrspacecast ptr addrspace(1) %g to ptr
  store ptr %f, ptr addrspace(3) @shared_row
  %p = load ptr, ptr addrspace(3) @shared_row
  store i32 0, ptr %p
  ret void
}

; Every extern __shared__ array names the same memory.
; CHECK-LABEL: @dynamic_lds_slot(
; CHECK: store i32 0, ptr %p
define amdgpu_kernel void @dynamic_lds_slot(ptr addrspace(1) %g) {
  %f = addrspacecast ptr addrspace(1) %g to ptr
  store ptr %f, ptr addrspace(3) @dynamic
  %p = load ptr, ptr addrspace(3) @dynamic
  store i32 0, ptr %p
  ret void
}

; A kernel may have left the address of its LDS in global memory.
; CHECK-LABEL: @global_slot(
; CHECK: store i32 0, ptr %p
define amdgpu_kernel void @global_slot(ptr addrspace(1) %g) {
  %p = load ptr, ptr addrspace(1) %g
  store i32 0, ptr %p
  ret void
}
