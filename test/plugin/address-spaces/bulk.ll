; Copies, fills, atomics, intrinsics and comparisons.
; RUN: %gpu-opt -passes=wavecc-address-spaces %s | FileCheck %s

@tile = internal addrspace(3) global [64 x i32] poison, align 16

; CHECK-LABEL: @destination(
; CHECK: memcpy.p3.p0.i64(ptr addrspace(3) align 16 @tile, ptr align 4 %from, i64 %n, i1 false), !tbaa ![[TBAA:[0-9]+]], !tbaa.struct ![[STRUCT:[0-9]+]], !alias.scope ![[SCOPE:[0-9]+]], !noalias ![[OTHER:[0-9]+]]
define void @destination(ptr %from, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 addrspacecast (ptr addrspace(3) @tile to ptr), ptr align 4 %from, i64 %n, i1 false), !tbaa !0, !tbaa.struct !3, !alias.scope !4, !noalias !7
  ret void
}

; CHECK-LABEL: @source(
; CHECK: memmove.p0.p1.i64(ptr align 2 %to, ptr addrspace(1) align 8 %g,
define void @source(ptr %to, ptr addrspace(1) %g, i64 %n) {
  %from = addrspacecast ptr addrspace(1) %g to ptr
  call void @llvm.memmove.p0.p0.i64(ptr align 2 %to, ptr align 8 %from, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @both(
; CHECK: memcpy.p5.p4.i64(ptr addrspace(5) %s, ptr addrspace(4) %c,
define void @both(ptr addrspace(5) %s, ptr addrspace(4) %c, i64 %n) {
  %to = addrspacecast ptr addrspace(5) %s to ptr
  %from = addrspacecast ptr addrspace(4) %c to ptr
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @one_pointer_twice(
; CHECK: memmove.p3.p3.i64(ptr addrspace(3) %l, ptr addrspace(3) %l,
define void @one_pointer_twice(ptr addrspace(3) %l, i64 %n) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 %n, i1 false)
  ret void
}

; Address 0 is a valid one in LDS, so nonnull must go.
; CHECK-LABEL: @fill(
; CHECK: memset.p3.i64(ptr addrspace(3) align 4 %l, i8 1, i64 %n, i1 false), !tbaa ![[TBAA]]
define void @fill(ptr addrspace(3) %l, i64 %n) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  call void @llvm.memset.p0.i64(ptr nonnull align 4 %p, i8 1, i64 %n, i1 false), !tbaa !0
  ret void
}

; CHECK-LABEL: @volatile_intrinsics_stay(
; CHECK: memset.p0.i64(
; CHECK: memcpy.p0.p0.i64(
define void @volatile_intrinsics_stay(ptr addrspace(3) %l, ptr %from) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 true)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %from, i64 8, i1 true)
  ret void
}

; CHECK-LABEL: @atomics(
; CHECK: atomicrmw volatile add ptr addrspace(3) %l, i32 1 syncscope("workgroup") monotonic
; CHECK: cmpxchg ptr addrspace(3) %l, i32 0, i32 1 acquire monotonic
define void @atomics(ptr addrspace(3) %l) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  %a = atomicrmw volatile add ptr %p, i32 1 syncscope("workgroup") monotonic
  %b = cmpxchg ptr %p, i32 0, i32 1 acquire monotonic
  ret void
}

; The stored pointer is data, and keeps its type.
; CHECK-LABEL: @pointer_as_value(
; CHECK: store ptr %p, ptr addrspace(3) %l
define void @pointer_as_value(ptr addrspace(3) %l) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  store ptr %p, ptr %p
  ret void
}

; CHECK-LABEL: @target_intrinsic(
; CHECK-NEXT: ret i1 true
define i1 @target_intrinsic() {
  %r = call i1 @llvm.amdgcn.is.shared(ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  ret i1 %r
}

; CHECK-LABEL: @null_is_not_shared(
; CHECK: call i1 @llvm.amdgcn.is.shared(ptr %p)
define i1 @null_is_not_shared(i1 %c) {
  %p = select i1 %c, ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr null
  %r = call i1 @llvm.amdgcn.is.shared(ptr %p)
  ret i1 %r
}

; CHECK-LABEL: @compare_with_null(
; CHECK: icmp eq ptr addrspace(3) %l, addrspacecast (ptr null to ptr addrspace(3))
define i1 @compare_with_null(ptr addrspace(3) %l) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  %r = icmp eq ptr %p, null
  ret i1 %r
}

; Null sorts first in flat memory, and as -1 it must in LDS too.
; CHECK-LABEL: @order_with_possible_null(
; CHECK: icmp slt ptr addrspace(3) %l, %m
define i1 @order_with_possible_null(ptr addrspace(3) %l, ptr addrspace(3) %m) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  %q = addrspacecast ptr addrspace(3) %m to ptr
  %r = icmp ult ptr %p, %q
  ret i1 %r
}

; CHECK-LABEL: @compare_across_spaces(
; CHECK: icmp eq ptr %p, %q
define i1 @compare_across_spaces(ptr addrspace(3) %l, ptr addrspace(5) %s) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  %q = addrspacecast ptr addrspace(5) %s to ptr
  %r = icmp eq ptr %p, %q
  ret i1 %r
}

; CHECK-LABEL: @choice_of_spaces(
; CHECK: load i32, ptr %r
define i32 @choice_of_spaces(ptr addrspace(3) %l, ptr addrspace(1) %g, i1 %c) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  %q = addrspacecast ptr addrspace(1) %g to ptr
  %r = select i1 %c, ptr %p, ptr %q
  %v = load i32, ptr %r
  ret i32 %v
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2}
!2 = !{!"root"}
!3 = !{i64 0, i64 4, !0}
!4 = !{!5}
!5 = distinct !{!5, !6}
!6 = distinct !{!6}
!7 = !{!8}
!8 = distinct !{!8, !6}
