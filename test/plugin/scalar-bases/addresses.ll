; RUN: %opt -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -passes=wavecc-scalar-bases %s | FileCheck %s

; CHECK-LABEL: @rows(
; CHECK: zext i32
; CHECK-NEXT: %[[AT:.*]] = getelementptr i8, ptr addrspace(1)
; CHECK-NEXT: store i32 1, ptr addrspace(1) %[[AT]]
define amdgpu_kernel void @rows(ptr addrspace(1) %a, i64 %ld, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %w = zext i32 %t to i64
  %first = getelementptr i32, ptr addrspace(1) %a, i64 %w
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  store i32 1, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i64 %ld
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @sum_without_wrap(
; CHECK: zext i32
; CHECK-NEXT: %[[AT:.*]] = getelementptr i8, ptr addrspace(1)
; CHECK-NEXT: store i32 1, ptr addrspace(1) %[[AT]]
define amdgpu_kernel void @sum_without_wrap(ptr addrspace(1) %a, i64 %ld, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %s = add nsw i32 %t, %n
  %w = sext i32 %s to i64
  %first = getelementptr i32, ptr addrspace(1) %a, i64 %w
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  store i32 1, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i64 %ld
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @sum_may_wrap(
; CHECK: store i32 1, ptr addrspace(1) %p
define amdgpu_kernel void @sum_may_wrap(ptr addrspace(1) %a, i64 %ld, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %s = add i32 %t, %n
  %w = sext i32 %s to i64
  %first = getelementptr i32, ptr addrspace(1) %a, i64 %w
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  store i32 1, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i64 %ld
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @flag_for_the_other_extension(
; CHECK: store i32 1, ptr addrspace(1) %p
define amdgpu_kernel void @flag_for_the_other_extension(ptr addrspace(1) %a, i64 %ld, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %s = add nsw i32 %t, %n
  %w = zext i32 %s to i64
  %first = getelementptr i32, ptr addrspace(1) %a, i64 %w
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  store i32 1, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i64 %ld
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @lanes_far_apart(
; CHECK: store i32 1, ptr addrspace(1) %p
define amdgpu_kernel void @lanes_far_apart(ptr addrspace(1) %a, i64 %ld, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %w = zext i32 %t to i64
  %first = getelementptr [8388608 x i8], ptr addrspace(1) %a, i64 %w
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  store i32 1, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i64 %ld
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @step_differs_between_lanes(
; CHECK: store i32 1, ptr addrspace(1) %p
define amdgpu_kernel void @step_differs_between_lanes(ptr addrspace(1) %a, i64 %ld, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %w = zext i32 %t to i64
  %first = getelementptr i32, ptr addrspace(1) %a, i64 %w
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  store i32 1, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i64 %w
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @lanes_leave_at_different_times(
; CHECK: store i32 2, ptr addrspace(1) %p
define amdgpu_kernel void @lanes_leave_at_different_times(ptr addrspace(1) %a, i64 %ld, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %w = zext i32 %t to i64
  %first = getelementptr i32, ptr addrspace(1) %a, i64 %w
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  store i32 1, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i64 %ld
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %t
  br i1 %more, label %loop, label %exit
exit:
  store i32 2, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @global_ids(
; CHECK: %own = add nuw i32
; CHECK: %mixed = add i32
define amdgpu_kernel void @global_ids() {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %side = load i16, ptr addrspace(4) %at
  %size = zext i16 %side to i32
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %first = mul i32 %block, %size
  %own = add i32 %first, %x
  %mixed = add i32 %first, %y
  ret void
}
