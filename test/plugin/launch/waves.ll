; RUN: %gpu-opt -passes=wavecc-launch %s | FileCheck %s

; CHECK-LABEL: @full(
; CHECK: store i64 -1
define amdgpu_kernel void @full(ptr addrspace(1) %p) #0 !reqd_work_group_size !0 {
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %all, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @last_wave_partial(
; CHECK: ballot
define amdgpu_kernel void @last_wave_partial(ptr addrspace(1) %p) #0 !reqd_work_group_size !1 {
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %all, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @groups_not_uniform(
; CHECK: ballot
define amdgpu_kernel void @groups_not_uniform(ptr addrspace(1) %p) !reqd_work_group_size !0 {
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %all, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @in_and_after_branch(
; CHECK: %some = call i64 @llvm.amdgcn.ballot
; CHECK: store volatile i64 -1
define amdgpu_kernel void @in_and_after_branch(ptr addrspace(1) %p) #0 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %t, 5
  br i1 %low, label %then, label %after
then:
  %some = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store volatile i64 %some, ptr addrspace(1) %p
  br label %after
after:
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store volatile i64 %all, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @after_early_return(
; CHECK: ballot
define amdgpu_kernel void @after_early_return(ptr addrspace(1) %p) #0 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %t, 5
  br i1 %low, label %leave, label %rest
leave:
  ret void
rest:
  %some = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %some, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @lanes_leave_loop(
; CHECK: ballot
define amdgpu_kernel void @lanes_leave_loop(ptr addrspace(1) %p) #0 !reqd_work_group_size !0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %some = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store volatile i64 %some, ptr addrspace(1) %p
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %t
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @wave_number(
; CHECK: readfirstlane
define amdgpu_kernel void @wave_number(ptr addrspace(1) %p) #0 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %bytes = shl i32 %t, 2
  %wave = lshr i32 %bytes, 8
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %wave
  %v = load i32, ptr addrspace(1) %at
  %square = mul i32 %v, %v
  store i32 %square, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @half_wave_number(
; CHECK-NOT: readfirstlane
; CHECK: ret void
define amdgpu_kernel void @half_wave_number(ptr addrspace(1) %p) #0 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %half = lshr i32 %t, 5
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %half
  %v = load i32, ptr addrspace(1) %at
  %square = mul i32 %v, %v
  store i32 %square, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @carry_into_wave_number(
; CHECK-NOT: readfirstlane
; CHECK: ret void
define amdgpu_kernel void @carry_into_wave_number(ptr addrspace(1) %p, i32 %n) #0 !reqd_work_group_size !0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %moved = add i32 %t, %n
  %wave = lshr i32 %moved, 6
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %wave
  %v = load i32, ptr addrspace(1) %at
  %square = mul i32 %v, %v
  store i32 %square, ptr addrspace(1) %p
  ret void
}

attributes #0 = { "uniform-work-group-size"="true" }
!0 = !{i32 128, i32 1, i32 1}
!1 = !{i32 96, i32 1, i32 1}
