; RUN: %gpu-opt -passes=wavecc-unroll %s | FileCheck %s

; CHECK-LABEL: @counted(
; CHECK-COUNT-5: load float
define amdgpu_kernel void @counted(ptr addrspace(1) %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi float [ 0.0, %entry ], [ %sum, %loop ]
  %p = getelementptr float, ptr addrspace(1) %a, i32 %i
  %v = load float, ptr addrspace(1) %p
  %sum = fadd float %s, %v
  %j = add nuw i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  store float %sum, ptr addrspace(1) %a
  ret void
}

; CHECK-LABEL: @barrier(
; CHECK: load float
; CHECK-NOT: load float
; CHECK: ret void
define amdgpu_kernel void @barrier(ptr addrspace(1) %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi float [ 0.0, %entry ], [ %sum, %loop ]
  %p = getelementptr float, ptr addrspace(1) %a, i32 %i
  %v = load float, ptr addrspace(1) %p
  %sum = fadd float %s, %v
  call void @llvm.amdgcn.s.barrier()
  %j = add nuw i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  store float %sum, ptr addrspace(1) %a
  ret void
}

; CHECK-LABEL: @convergent(
; CHECK: load float
; CHECK-NOT: load float
; CHECK: ret void
define amdgpu_kernel void @convergent(ptr addrspace(1) %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi float [ 0.0, %entry ], [ %sum, %loop ]
  %p = getelementptr float, ptr addrspace(1) %a, i32 %i
  %v = load float, ptr addrspace(1) %p
  %sum = fadd float %s, %v
  call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %j = add nuw i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  store float %sum, ptr addrspace(1) %a
  ret void
}

; CHECK-LABEL: @pragma(
; CHECK: load float
; CHECK-NOT: load float
; CHECK: ret void
define amdgpu_kernel void @pragma(ptr addrspace(1) %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi float [ 0.0, %entry ], [ %sum, %loop ]
  %p = getelementptr float, ptr addrspace(1) %a, i32 %i
  %v = load float, ptr addrspace(1) %p
  %sum = fadd float %s, %v
  %j = add nuw i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  store float %sum, ptr addrspace(1) %a
  ret void
}

; CHECK-LABEL: @for_size(
; CHECK: load float
; CHECK-NOT: load float
; CHECK: ret void
define amdgpu_kernel void @for_size(ptr addrspace(1) %a, i32 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi float [ 0.0, %entry ], [ %sum, %loop ]
  %p = getelementptr float, ptr addrspace(1) %a, i32 %i
  %v = load float, ptr addrspace(1) %p
  %sum = fadd float %s, %v
  %j = add nuw i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  store float %sum, ptr addrspace(1) %a
  ret void
}

; CHECK-LABEL: @few_iterations(
; CHECK: load float
; CHECK-NOT: load float
; CHECK: ret void
define amdgpu_kernel void @few_iterations(ptr addrspace(1) %a, i32 %n) {
entry:
  %few = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi float [ 0.0, %entry ], [ %sum, %loop ]
  %p = getelementptr float, ptr addrspace(1) %a, i32 %i
  %v = load float, ptr addrspace(1) %p
  %sum = fadd float %s, %v
  %j = add nuw i32 %i, 1
  %more = icmp ult i32 %j, %few
  br i1 %more, label %loop, label %exit
exit:
  store float %sum, ptr addrspace(1) %a
  ret void
}

; CHECK-LABEL: @count_differs_between_lanes(
; CHECK: load float
; CHECK-NOT: load float
; CHECK: ret void
define amdgpu_kernel void @count_differs_between_lanes(ptr addrspace(1) %a, i32 %n) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi float [ 0.0, %entry ], [ %sum, %loop ]
  %p = getelementptr float, ptr addrspace(1) %a, i32 %i
  %v = load float, ptr addrspace(1) %p
  %sum = fadd float %s, %v
  %j = add nuw i32 %i, 1
  %more = icmp ult i32 %j, %t
  br i1 %more, label %loop, label %exit
exit:
  store float %sum, ptr addrspace(1) %a
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
