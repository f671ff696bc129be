; Only an address that is known to be even is masked.
; RUN: %gpu-opt -passes=wavecc-offsets %s | FileCheck %s

@words = addrspace(1) global [64 x i32] zeroinitializer, align 4
@shared = addrspace(3) global [64 x i32] poison, align 4

; CHECK-LABEL: @even(
; CHECK: call ptr addrspace(1) @llvm.ptrmask{{.*}}@words, i64 2), i64 -2)
define amdgpu_kernel void @even(i64 %i) {
  %p = getelementptr i8, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @words, i64 2), i64 %i
  %q = getelementptr i8, ptr addrspace(1) %p, i64 8
  store i8 1, ptr addrspace(1) %p
  store i8 2, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @odd(
; CHECK-NOT: ptrmask
; CHECK: ret void
define amdgpu_kernel void @odd(i64 %i) {
  %p = getelementptr i8, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @words, i64 3), i64 %i
  %q = getelementptr i8, ptr addrspace(1) %p, i64 8
  store i8 1, ptr addrspace(1) %p
  store i8 2, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @lds(
; CHECK-NOT: ptrmask
; CHECK: ret void
define amdgpu_kernel void @lds(i32 %i) {
  %p = getelementptr i8, ptr addrspace(3) @shared, i32 %i
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  store i8 1, ptr addrspace(3) %p
  store i8 2, ptr addrspace(3) %q
  ret void
}
