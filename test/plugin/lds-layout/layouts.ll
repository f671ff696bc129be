; RUN: %gpu-opt -passes=wavecc-lds-layout -pass-remarks=wavecc %s 2> %t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t

; CHECK: @padded.t.padded = internal addrspace(3) global [4224 x i8]
; CHECK: @full.t.swizzled = internal addrspace(3) global [16384 x i8]

; REMARK: 'padded' gets 4 bytes of padding after every 128
; CHECK-LABEL: @padded(
; CHECK: [[ROW:%.*]] = mul i32 %x, 132
; CHECK: [[P:%.*]] = getelementptr i8, ptr addrspace(3) @padded.t.padded, i32 [[ROW]]
; CHECK: store float 1.0{{.*}} [[P]], align 4
; The last row is 31 * 132 bytes in.
; CHECK: getelementptr i8, ptr addrspace(3) {{.*}}, i32 4092
@padded.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @padded(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @padded.t, i32 %x
  store float 1.0, ptr addrspace(3) %column, align 16
  %row = getelementptr [32 x float], ptr addrspace(3) @padded.t, i32 31, i32 %x
  %v = load float, ptr addrspace(3) %row
  ret void
}

; An aligned access of 16 bytes needs padding of 16.
; REMARK: 'wide' gets 16 bytes of padding after every 128
; CHECK-LABEL: @wide(
; CHECK: mul i32 %x, 144
; CHECK: store <4 x float> {{.*}}, align 16
@wide.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @wide(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @wide.t, i32 %x
  store <4 x float> zeroinitializer, ptr addrspace(3) %column
  ret void
}

; An index that runs through several rows is mapped at run time.
; REMARK: 'flat' gets 4 bytes
; CHECK-LABEL: @flat(
; CHECK: [[OFFSET:%.*]] = mul i32 %any, 4
; CHECK: lshr i32 [[OFFSET]], 7
@flat.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @flat(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @flat.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %any = and i32 %n, 1023
  %p = getelementptr float, ptr addrspace(3) @flat.t, i32 %any
  %v = load float, ptr addrspace(3) %p
  ret void
}

; A branch bounds the index.
; REMARK: 'guarded' gets 4 bytes
; CHECK-LABEL: @guarded(
@guarded.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @guarded(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @guarded.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %inside = icmp ult i32 %n, 1024
  br i1 %inside, label %read, label %end
read:
  %p = getelementptr float, ptr addrspace(3) @guarded.t, i32 %n
  %v = load float, ptr addrspace(3) %p
  br label %end
end:
  ret void
}

; This is how LLVM writes a remainder beside its quotient.
; REMARK: 'remainder' gets 4 bytes
; CHECK-LABEL: @remainder(
@remainder.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @remainder(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @remainder.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %quotient = udiv i32 %n, 24
  %product = mul i32 %quotient, -24
  %rest = add i32 %product, %n
  %p = getelementptr float, ptr addrspace(3) @remainder.t, i32 %rest
  %v = load float, ptr addrspace(3) %p
  ret void
}

; Four of these blocks fill the LDS.
; REMARK: 'full' is swizzled in units of 4 bytes
; CHECK-LABEL: @full(
; CHECK: xor i32
; CHECK: @full.t.swizzled
@full.t = internal addrspace(3) global [128 x [32 x float]] poison, align 16
define amdgpu_kernel void @full(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !1 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @full.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  ret void
}

; The program may have asked how much LDS this kernel has.
; REMARK: 'original' is swizzled in units of 4 bytes
; CHECK-LABEL: @original(
; CHECK: xor i32
; CHECK: @original.t.swizzled
@original.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @original(ptr addrspace(1) %out, i32 %n) #1 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @original.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  ret void
}

@extern = external addrspace(3) global [0 x float]
; REMARK: 'dynamic' is swizzled in units of 4 bytes
; CHECK-LABEL: @dynamic(
; CHECK: xor i32
; CHECK: @dynamic.t.swizzled
@dynamic.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @dynamic(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @dynamic.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  store float 1.0, ptr addrspace(3) @extern
  ret void
}

; The callee may have LDS of its own.
declare void @unknown()
; REMARK: 'calls' is swizzled in units of 4 bytes
; CHECK-LABEL: @calls(
; CHECK: xor i32
; CHECK: @calls.t.swizzled
@calls.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @calls(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @calls.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  call void @unknown()
  ret void
}

attributes #0 = { "uniform-work-group-size"="true" "wavecc-clone"="kernel" }
attributes #1 = { "uniform-work-group-size"="true" }
!0 = !{i32 32, i32 32, i32 1}
!1 = !{i32 32, i32 8, i32 1}
