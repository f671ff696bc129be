; RUN: %gpu-opt -passes=wavecc-cluster %s | FileCheck %s

declare void @unknown()

; CHECK-LABEL: @block_stride(
; CHECK: %v = load
; CHECK-NEXT: store float
define float @block_stride(ptr addrspace(1) %p) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %s = zext i16 %side to i32
  %q = getelementptr inbounds float, ptr addrspace(1) %p, i32 %s
  store float 0.0, ptr addrspace(1) %p
  %v = load float, ptr addrspace(1) %q
  ret float %v
}

; CHECK-LABEL: @flat_stride(
; CHECK: %v = load
; CHECK-NEXT: store float
define float @flat_stride(ptr %p) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %s = zext i16 %side to i32
  %q = getelementptr inbounds float, ptr %p, i32 %s
  store float 0.0, ptr %p
  %v = load float, ptr %q
  ret float %v
}

; CHECK-LABEL: @lds_stride(
; CHECK: %v = load
; CHECK-NEXT: store float
define float @lds_stride(ptr addrspace(3) %p) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %s = zext i16 %side to i32
  %q = getelementptr inbounds float, ptr addrspace(3) %p, i32 %s
  store float 0.0, ptr addrspace(3) %p
  %v = load float, ptr addrspace(3) %q
  ret float %v
}

; CHECK-LABEL: @scratch_stride(
; CHECK: %v = load
; CHECK-NEXT: store float
define float @scratch_stride(ptr addrspace(5) %p) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %s = zext i16 %side to i32
  %q = getelementptr inbounds float, ptr addrspace(5) %p, i32 %s
  store float 0.0, ptr addrspace(5) %p
  %v = load float, ptr addrspace(5) %q
  ret float %v
}

; CHECK-LABEL: @stride_may_be_zero(
; CHECK: store float
; CHECK: %v = load
define float @stride_may_be_zero(ptr addrspace(1) %p, i16 %n) {
  %s = zext i16 %n to i32
  %q = getelementptr inbounds float, ptr addrspace(1) %p, i32 %s
  store float 0.0, ptr addrspace(1) %p
  %v = load float, ptr addrspace(1) %q
  ret float %v
}

; In LDS, 2^30 floats are 0 bytes.
; CHECK-LABEL: @stride_may_wrap_to_zero(
; CHECK: store float
; CHECK: %v = load
define float @stride_may_wrap_to_zero(ptr addrspace(3) %p, i32 %n) {
  %s = or i32 %n, 1073741824
  %q = getelementptr float, ptr addrspace(3) %p, i32 %s
  store float 0.0, ptr addrspace(3) %p
  %v = load float, ptr addrspace(3) %q
  ret float %v
}

; CHECK-LABEL: @overlapping_widths(
; CHECK: store float
; CHECK: %v = load
define double @overlapping_widths(ptr addrspace(1) %p, i16 %n) {
  %wide = zext i16 %n to i64
  %s = xor i64 %wide, -1
  %q = getelementptr inbounds float, ptr addrspace(1) %p, i64 %s
  store float 0.0, ptr addrspace(1) %p
  %v = load double, ptr addrspace(1) %q
  ret double %v
}

; CHECK-LABEL: @other_base(
; CHECK: store float
; CHECK: %v = load
define float @other_base(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store float 0.0, ptr addrspace(1) %p
  %v = load float, ptr addrspace(1) %q
  ret float %v
}

; CHECK-LABEL: @barrier_between(
; CHECK: store float
; CHECK: %v = load
define float @barrier_between(ptr addrspace(1) %p) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %s = zext i16 %side to i32
  %q = getelementptr inbounds float, ptr addrspace(1) %p, i32 %s
  store float 0.0, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.barrier()
  %v = load float, ptr addrspace(1) %q
  ret float %v
}

; CHECK-LABEL: @fence_between(
; CHECK: store float
; CHECK: %v = load
define float @fence_between(ptr addrspace(1) %p) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %s = zext i16 %side to i32
  %q = getelementptr inbounds float, ptr addrspace(1) %p, i32 %s
  store float 0.0, ptr addrspace(1) %p
  fence syncscope("workgroup") acquire
  %v = load float, ptr addrspace(1) %q
  ret float %v
}

; CHECK-LABEL: @atomic_between(
; CHECK: store float
; CHECK: %v = load
define float @atomic_between(ptr addrspace(1) %p) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %s = zext i16 %side to i32
  %q = getelementptr inbounds float, ptr addrspace(1) %p, i32 %s
  store float 0.0, ptr addrspace(1) %p
  atomicrmw add ptr addrspace(3) null, i32 1 monotonic
  %v = load float, ptr addrspace(1) %q
  ret float %v
}

; CHECK-LABEL: @call_between(
; CHECK: store float
; CHECK: %v = load
define float @call_between(ptr addrspace(1) %p) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %s = zext i16 %side to i32
  %q = getelementptr inbounds float, ptr addrspace(1) %p, i32 %s
  store float 0.0, ptr addrspace(1) %p
  call void @unknown()
  %v = load float, ptr addrspace(1) %q
  ret float %v
}

; CHECK-LABEL: @volatile(
; CHECK: store float
; CHECK: %v = load
define float @volatile(ptr addrspace(1) %p) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %s = zext i16 %side to i32
  %q = getelementptr inbounds float, ptr addrspace(1) %p, i32 %s
  store float 0.0, ptr addrspace(1) %p
  %v = load volatile float, ptr addrspace(1) %q
  ret float %v
}

; CHECK-LABEL: @buffer(
; CHECK: buffer.load{{.*}}i32 %next
; CHECK-NEXT: buffer.store
; CHECK-NEXT: buffer.load{{.*}}i32 %half
define void @buffer(ptr addrspace(8) %r, i32 %at) {
  %next = add i32 %at, 4
  %half = add i32 %at, 2
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 0, ptr addrspace(8) %r, i32 %at, i32 0, i32 0)
  %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %next, i32 0, i32 0)
  %w = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %half, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: @register_budget(
; CHECK: store float
; CHECK: %v = load
define <64 x float> @register_budget(ptr addrspace(1) %p) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %s = zext i16 %side to i32
  %q = getelementptr inbounds float, ptr addrspace(1) %p, i32 %s
  store float 0.0, ptr addrspace(1) %p
  %v = load <64 x float>, ptr addrspace(1) %q
  ret <64 x float> %v
}
