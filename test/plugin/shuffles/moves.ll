; DEFINE: %{for} = sh -c 'sed "s/CPU/$0/; s/WAVE/$1/" %s'
; DEFINE: %{pass} = %gpu-opt -passes=wavecc-shuffles
; RUN: %{for} gfx906 64 | %{pass} | FileCheck %s --check-prefixes=CHECK,GFX9,WHOLE
; RUN: %{for} gfx1030 32 | %{pass} | FileCheck %s --check-prefixes=CHECK,RDNA,W32,WHOLE
; RUN: %{for} gfx1201 64 | %{pass} | FileCheck %s --check-prefixes=CHECK,RDNA,HALF
; RUN: %{for} gfx803 64 | %{pass} | FileCheck %s --check-prefix=OFF
; RUN: %{for} gfx906 64 | %{pass} -wavecc-disable=shuffles | FileCheck %s --check-prefix=OFF
; OFF-NOT: dpp
; OFF-NOT: swizzle
; OFF-NOT: readlane

; The back end accepts every move on the targets that the simulator lacks.
; RUN: %{for} gfx900 64 | %{pass} | llc -mcpu=gfx900 -verify-machineinstrs -filetype=null
; RUN: %{for} gfx1010 32 | %{pass} | llc -mcpu=gfx1010 -verify-machineinstrs -filetype=null
; RUN: %{for} gfx1201 64 | %{pass} | llc -mcpu=gfx1201 -verify-machineinstrs -filetype=null

; CHECK-LABEL: @reduction_step(
; CHECK-NEXT: update.dpp.i32(i32 poison, i32 %v, i32 177, i32 15, i32 15, i1 true)
; CHECK-NEXT: add i32
define i32 @reduction_step(i32 %v) #0 {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %self = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lane)
  %source = xor i32 %self, 1
  %address = shl i32 %source, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %r = add i32 %v, %moved
  ret i32 %r
}

; This would become v_subrev_u32_dpp, which permutes the wrong operand.
; CHECK-LABEL: @subtracted(
; CHECK-NEXT: ds.swizzle(i32 %v, i32 1055)
define i32 @subtracted(i32 %v) #0 {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %self = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lane)
  %source = xor i32 %self, 1
  %address = shl i32 %source, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %r = sub i32 %v, %moved
  ret i32 %r
}

; CHECK-LABEL: @by_generation(
; GFX9-NEXT: ds.swizzle(i32 %v, i32 4127)
; RDNA-NEXT: update.dpp.i32(i32 poison, i32 %v, i32 356,
define i32 @by_generation(i32 %v) #0 {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %self = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lane)
  %source = xor i32 %self, 4
  %address = shl i32 %source, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %r = call i32 @llvm.smax.i32(i32 %moved, i32 %v)
  ret i32 %r
}

; The top lanes keep their value, which DPP's old operand would also give to a
; lane whose source is inactive.
; CHECK-LABEL: @down_in_rows(
; CHECK-NEXT: [[MOVED:%.*]] = call i32 @llvm.amdgcn.{{update.dpp|permlane16}}.i32(i32 poison, i32 %v, {{.*}}i1 true)
; GFX9-NEXT: [[STAYS:%.*]] = call i1 @llvm.amdgcn.inverse.ballot.i64(
; GFX9-NEXT: select i1 [[STAYS]], i32 %v, i32 [[MOVED]]
; RDNA-NEXT: ret i32 [[MOVED]]
define i32 @down_in_rows(i32 %v) #0 {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %self = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lane)
  %place = and i32 %self, 15
  %top = icmp ugt i32 %place, 13
  %step = select i1 %top, i32 0, i32 2
  %source = add i32 %self, %step
  %address = shl i32 %source, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %moved
}

; Here the address is free, and a select would cost more each time round.
; CHECK-LABEL: @down_in_loop(
; CHECK: ds.bpermute(i32 %address,
define i32 @down_in_loop(i32 %first, i32 %end) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %self = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lane)
  %place = and i32 %self, 31
  %top = icmp ugt i32 %place, 29
  %step = select i1 %top, i32 0, i32 2
  %source = add i32 %self, %step
  %address = shl i32 %source, 2
  br label %loop
loop:
  %v = phi i32 [ %first, %entry ], [ %moved, %loop ]
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %done = icmp eq i32 %moved, %end
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %moved
}

; CHECK-LABEL: @beyond_32(
; GFX9: add i32 %{{[0-9]+}}, 128
; RDNA: ds.bpermute(i32 %address,
define i32 @beyond_32(i32 %v) #0 {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %self = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lane)
  %other = xor i32 %self, 32
  %outside = icmp sge i32 %other, 64
  %source = select i1 %outside, i32 %self, i32 %other
  %address = shl i32 %source, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %moved
}

; CHECK-LABEL: @uniform_lane(
; WHOLE: [[READ:%.*]] = call i32 @llvm.amdgcn.readlane.i32(i32 %v,
; GFX9: ballot.i64(i1 true)
; W32: ballot.i32(i1 true)
; WHOLE: select i1 %{{.*}}, i32 0, i32 [[READ]]
; HALF: ds.bpermute(i32 %address,
define i32 @uniform_lane(i32 %v, i32 inreg %chosen) #0 {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %self = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lane)
  %start = and i32 %self, -64
  %place = and i32 %chosen, 31
  %source = or i32 %place, %start
  %address = shl i32 %source, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %moved
}

; The address is a constant, and the result is needed in a vector register.
; CHECK-LABEL: @constant_lane(
; CHECK: ds.bpermute(i32 12,
define i32 @constant_lane(i32 %v) #0 {
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 12, i32 %v)
  %r = sub i32 %v, %moved
  ret i32 %r
}

; CHECK-LABEL: @uniform_lane_of_any_size(
; CHECK: ds.bpermute(i32 %address,
define i32 @uniform_lane_of_any_size(i32 %v, i32 inreg %chosen) #0 {
  %address = shl i32 %chosen, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %moved
}

; CHECK-LABEL: @counter_after_divergent_loop(
; CHECK: ds.bpermute(i32 %address,
define i32 @counter_after_divergent_loop(i32 %v) #0 {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  %source = and i32 %next, 31
  %done = icmp eq i32 %next, %v
  br i1 %done, label %exit, label %loop
exit:
  %address = shl i32 %source, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %moved
}

; In a block of 3 by 20 threads, this is not the lane's number.
; CHECK-LABEL: @thread_index(
; CHECK: ds.bpermute(i32 %address,
define i32 @thread_index(i32 %v) #0 {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %self = and i32 %thread, 31
  %source = xor i32 %self, 1
  %address = shl i32 %source, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %moved
}

; CHECK-LABEL: @rank_among_some_lanes(
; CHECK: ds.bpermute(i32 %address,
define i32 @rank_among_some_lanes(i32 %v, i32 inreg %mask) #0 {
  %rank = call i32 @llvm.amdgcn.mbcnt.lo(i32 %mask, i32 0)
  %source = xor i32 %rank, 1
  %address = shl i32 %source, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %moved
}

attributes #0 = { convergent "target-cpu"="CPU" "target-features"="+wavefrontsizeWAVE" }
