; RUN: %gpu-opt -passes=wavecc-aggregates %s | FileCheck %s

declare void @reads(ptr readonly captures(none))
declare void @keeps(ptr readonly)
declare void @writes(ptr captures(none))

; CHECK-LABEL: @only_read(
; CHECK-NEXT: %[[FLAT:.*]] = addrspacecast ptr addrspace(4) %arg to ptr
; CHECK-NEXT: call void @reads(ptr %[[FLAT]])
define amdgpu_kernel void @only_read(ptr addrspace(4) byref([999 x i32]) align 4 %arg) {
  %copy = alloca [999 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %copy, ptr addrspace(4) %arg, i64 3996, i1 false)
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  call void @reads(ptr %flat)
  ret void
}

; CHECK-LABEL: @address_kept(
; CHECK: memcpy
define amdgpu_kernel void @address_kept(ptr addrspace(4) byref([999 x i32]) align 4 %arg) {
  %copy = alloca [999 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %copy, ptr addrspace(4) %arg, i64 3996, i1 false)
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  call void @keeps(ptr %flat)
  ret void
}

; CHECK-LABEL: @written(
; CHECK: memcpy
define amdgpu_kernel void @written(ptr addrspace(4) byref([999 x i32]) align 4 %arg) {
  %copy = alloca [999 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %copy, ptr addrspace(4) %arg, i64 3996, i1 false)
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  call void @writes(ptr %flat)
  ret void
}

; CHECK-LABEL: @stricter_alignment(
; CHECK: memcpy
define amdgpu_kernel void @stricter_alignment(ptr addrspace(4) byref([999 x i32]) align 4 %arg) {
  %copy = alloca [999 x i32], align 16, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %copy, ptr addrspace(4) %arg, i64 3996, i1 false)
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  call void @reads(ptr %flat)
  ret void
}

; CHECK-LABEL: @source_may_change(
; CHECK: memcpy
define amdgpu_kernel void @source_may_change(ptr addrspace(1) align 4 %from) {
  %copy = alloca [999 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) %copy, ptr addrspace(1) %from, i64 3996, i1 false)
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  call void @reads(ptr %flat)
  ret void
}

; CHECK-LABEL: @pieces_from_other_places(
; CHECK: memcpy
define amdgpu_kernel void @pieces_from_other_places(ptr addrspace(4) byref([999 x i32]) align 4 %arg) {
  %copy = alloca [999 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %copy, ptr addrspace(4) %arg, i64 3996, i1 false)
  %first = load i32, ptr addrspace(4) %arg
  %second = getelementptr inbounds i8, ptr addrspace(5) %copy, i32 4
  store i32 %first, ptr addrspace(5) %second
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  call void @reads(ptr %flat)
  ret void
}
