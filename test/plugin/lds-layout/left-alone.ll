; RUN: %gpu-opt -passes=wavecc-lds-layout -pass-remarks-missed=wavecc %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=remark: --implicit-check-not=.padded \
; RUN:   --implicit-check-not=.swizzled

; CHECK: remark: {{.*}} 'unbounded' keeps its bank conflicts, because this access may lie outside it
@unbounded.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @unbounded(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @unbounded.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %p = getelementptr inbounds float, ptr addrspace(3) @unbounded.t, i32 %n
  %v = load float, ptr addrspace(3) %p
  ret void
}

; By one byte.
; CHECK: remark: {{.*}} 'overrun' keeps its bank conflicts, because this access may lie outside it
@overrun.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @overrun(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @overrun.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %p = getelementptr i8, ptr addrspace(3) %column, i32 125
  %v = load float, ptr addrspace(3) %p, align 1
  ret void
}

; CHECK: remark: {{.*}} 'no_remainder' keeps its bank conflicts, because this access may lie outside it
@no_remainder.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @no_remainder(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @no_remainder.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %quotient = udiv i32 %n, 24
  %product = mul i32 %quotient, 24
  %rest = add i32 %product, %n
  %p = getelementptr float, ptr addrspace(3) @no_remainder.t, i32 %rest
  %v = load float, ptr addrspace(3) %p
  ret void
}

; CHECK: remark: {{.*}} 'straddles' keeps its bank conflicts, because no layout that keeps each access whole
@straddles.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @straddles(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @straddles.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %byte = and i32 %n, 2047
  %p = getelementptr i8, ptr addrspace(3) @straddles.t, i32 %byte
  %v = load i16, ptr addrspace(3) %p, align 1
  ret void
}

; CHECK: remark: {{.*}} 'cleared' keeps its bank conflicts, because no layout that keeps each access whole
@cleared.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @cleared(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @cleared.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  call void @llvm.memset.p3.i32(ptr addrspace(3) @cleared.t, i8 0, i32 4096, i1 false)
  ret void
}

; CHECK: remark: {{.*}} 'length' keeps its bank conflicts, because its address is used for more than accesses
@length.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @length(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @length.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  call void @llvm.memset.p3.i32(ptr addrspace(3) @length.t, i8 0, i32 %n, i1 false)
  ret void
}

; CHECK: remark: {{.*}} 'stored' keeps its bank conflicts, because its address is used for more than accesses
@stored.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @stored(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @stored.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  store ptr addrspace(3) %column, ptr addrspace(1) %out
  ret void
}

; CHECK: remark: {{.*}} 'compared' keeps its bank conflicts, because its address is used for more than accesses
@compared.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @compared(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @compared.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %same = icmp eq ptr addrspace(3) %column, @compared.t
  ret void
}

; CHECK: remark: {{.*}} 'number' keeps its bank conflicts, because its address is part of a constant
@number.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @number(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @number.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  store i32 ptrtoint (ptr addrspace(3) @number.t to i32), ptr addrspace(1) %out
  ret void
}

; CHECK: remark: {{.*}} 'chosen' keeps its bank conflicts, because this address is not the array's plus an index
@chosen.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @chosen(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @chosen.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %first = icmp eq i32 %n, 0
  %p = select i1 %first, ptr addrspace(3) @chosen.t, ptr addrspace(3) %column
  %v = load float, ptr addrspace(3) %p
  ret void
}

define void @writes() {
  store float 2.0, ptr addrspace(3) @callee.t
  ret void
}
; CHECK: remark: {{.*}} 'callee' keeps its bank conflicts, because a function that is called here may use it
@callee.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @callee(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @callee.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  call void @writes()
  ret void
}

; CHECK: remark: {{.*}} 'assembly' keeps its bank conflicts, because this code may count on the addresses in LDS
@assembly.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @assembly(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @assembly.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %v = call float asm sideeffect "ds_read_b32 $0, $1", "=v,v"(i32 %n)
  ret void
}

; CHECK: remark: {{.*}} 'size' keeps its bank conflicts, because this code may count on the addresses in LDS
@size.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @size(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @size.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  %bytes = call i32 @llvm.amdgcn.groupstaticsize()
  ret void
}

; Its size rules out a swizzle.
; CHECK: remark: {{.*}} 'room' keeps its bank conflicts, because padding might cost occupancy
@room.t = internal addrspace(3) global [4095 x float] poison, align 16
define amdgpu_kernel void @room(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !1 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @room.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  ret void
}

; There is no conflict.
@rows.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @rows(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr float, ptr addrspace(3) @rows.t, i32 %x
  store float 1.0, ptr addrspace(3) %row
  ret void
}

; Nor is there for one lane.
@one_lane.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @one_lane(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %x, 0
  br i1 %first, label %write, label %end
write:
  %column = getelementptr [32 x float], ptr addrspace(3) @one_lane.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  br label %end
end:
  ret void
}

; Blocks at the edge of this grid may have another shape.
@any_block.t = internal addrspace(3) global [32 x [32 x float]] poison, align 16
define amdgpu_kernel void @any_block(ptr addrspace(1) %out, i32 %n) #1 !reqd_work_group_size !0 {
  %x = call range(i32 0, 32) i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr [32 x float], ptr addrspace(3) @any_block.t, i32 %x
  store float 1.0, ptr addrspace(3) %column
  ret void
}

attributes #0 = { "uniform-work-group-size"="true" "wavecc-clone"="kernel" }
attributes #1 = { "uniform-work-group-size"="false" }
!0 = !{i32 32, i32 32, i32 1}
!1 = !{i32 32, i32 8, i32 1}
