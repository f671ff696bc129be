; RUN: %gpu-opt -passes=wavecc-sink %s | FileCheck %s

; CHECK-LABEL: @past_an_early_exit(
; CHECK: use:
; CHECK-NEXT: load float
define void @past_an_early_exit(ptr addrspace(1) %p, i1 %a, i1 %b) {
  %v = load float, ptr addrspace(1) %p
  br i1 %a, label %exit, label %next
next:
  br i1 %b, label %use, label %exit
use:
  store float %v, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @two_branches(
; CHECK: sink.guarded:
; CHECK-NEXT: fdiv
; CHECK-NEXT: fdiv
; CHECK: phi float [ %e, %sink.guarded ], [ poison,
define void @two_branches(ptr addrspace(1) %p, float %x, i32 %c) {
  %d = fdiv float 1.0, %x
  %e = fdiv float %d, %x
  %one = icmp eq i32 %c, 1
  br i1 %one, label %first, label %next
first:
  store float %e, ptr addrspace(1) %p
  br label %exit
next:
  %many = icmp sgt i32 %c, 7
  br i1 %many, label %second, label %exit
second:
  store volatile float %e, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @past_a_loop(
; CHECK: use:
; CHECK-NEXT: load <4 x float>
define void @past_a_loop(ptr addrspace(1) %p, i32 %n, i1 %b) {
entry:
  %v = load <4 x float>, ptr addrspace(1) %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %next
next:
  br i1 %b, label %use, label %exit
use:
  store <4 x float> %v, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @not_into_a_loop(
; CHECK-NEXT: entry:
; CHECK-NEXT: fdiv
define void @not_into_a_loop(ptr addrspace(1) %p, float %x, i32 %n) {
entry:
  %v = fdiv float 1.0, %x
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %use, label %latch
use:
  store float %v, ptr addrspace(1) %p
  br label %latch
latch:
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @clobber(
; CHECK: load float
; CHECK: br i1 %b
define void @clobber(ptr addrspace(1) %p, i1 %b, ptr addrspace(1) %q) {
  %v = load float, ptr addrspace(1) %p
  store float 0.0, ptr addrspace(1) %q
  br i1 %b, label %use, label %exit
use:
  store float %v, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @barrier(
; CHECK: fdiv
; CHECK: br i1 %b
define void @barrier(ptr addrspace(1) %p, i1 %b, float %x) {
  %v = fdiv float 1.0, %x
  call void @llvm.amdgcn.s.barrier()
  br i1 %b, label %use, label %exit
use:
  store float %v, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @convergent_operation_between(
; CHECK: load float
; CHECK: br i1 %b
define void @convergent_operation_between(ptr addrspace(1) %p, i1 %b) {
  %v = load float, ptr addrspace(1) %p
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 %b)
  br i1 %b, label %use, label %exit
use:
  store i64 %lanes, ptr addrspace(3) null
  store float %v, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @convergent_work(
; CHECK: readfirstlane
; CHECK: br i1 %b
define void @convergent_work(ptr addrspace(1) %p, i1 %b, float %x) {
  %d = fdiv float 1.0, %x
  %v = call float @llvm.amdgcn.readfirstlane.f32(float %d)
  br i1 %b, label %use, label %exit
use:
  store float %v, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @volatile_load(
; CHECK: load volatile float
; CHECK: br i1 %b
define void @volatile_load(ptr addrspace(1) %p, i1 %b) {
  %v = load volatile float, ptr addrspace(1) %p
  br i1 %b, label %use, label %exit
use:
  store float %v, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; Two inputs would stay live in place of one result.
; CHECK-LABEL: @more_registers(
; CHECK: fdiv
; CHECK: br i1 %b
define void @more_registers(ptr addrspace(1) %p, i1 %b, float %x, float %y) {
  %v = fdiv float %x, %y
  store i32 0, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) %p
  store i32 2, ptr addrspace(1) %p
  store i32 3, ptr addrspace(1) %p
  store i32 4, ptr addrspace(1) %p
  store i32 5, ptr addrspace(1) %p
  store i32 6, ptr addrspace(1) %p
  store i32 7, ptr addrspace(1) %p
  store i32 8, ptr addrspace(1) %p
  store i32 9, ptr addrspace(1) %p
  store i32 10, ptr addrspace(1) %p
  store i32 11, ptr addrspace(1) %p
  br i1 %b, label %use, label %exit
use:
  store float %v, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; One of the two uses is always reached, so a guard would only cost.
; CHECK-LABEL: @opposite_branches(
; CHECK-NOT: sink.
; CHECK: ret void
define void @opposite_branches(ptr addrspace(1) %p, float %x, i32 %c) {
  %d = fdiv float 1.0, %x
  %e = fdiv float %d, %x
  %other = icmp ne i32 %c, 0
  br i1 %other, label %first, label %next
first:
  store float %e, ptr addrspace(1) %p
  br label %next
next:
  %zero = icmp eq i32 %c, 0
  br i1 %zero, label %second, label %exit
second:
  store volatile float %e, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; A copy of the difference beside the product would fuse with it, and could
; disagree with the branch.
; CHECK-LABEL: @condition_may_fuse(
; CHECK-NOT: {{sink.guarded|fsub}}
; CHECK: next:
define void @condition_may_fuse(ptr addrspace(1) %p, float %x, float %limit, i1 %one) {
  %product = fmul contract float %x, %x
  store volatile float %product, ptr addrspace(1) %p
  %d = fdiv float 1.0, %x
  %e = fdiv float %d, %x
  br i1 %one, label %first, label %next
first:
  store float %e, ptr addrspace(1) %p
  br label %exit
next:
  %excess = fsub contract float %product, %limit
  %above = fcmp oge float %excess, 0.0
  br i1 %above, label %second, label %exit
second:
  store volatile float %e, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}
