; A second run changes nothing more.
; RUN: %gpu-opt -passes=wavecc-atomics,wavecc-atomics %s | FileCheck %s
; RUN: %gpu-opt -passes=wavecc-atomics -wavecc-disable=atomics %s \
; RUN:   | FileCheck %s --check-prefix=OFF
; OFF-NOT: ballot

; CHECK-LABEL: @difference(
; CHECK: ballot.i64(i1 true)
; CHECK-NOT: ballot.i64(i1 true)
; CHECK-COUNT-4: update.dpp
; CHECK-NOT: sub i32
; CHECK: inverse.ballot.i64(i64 1)
; CHECK: atomicrmw sub ptr addrspace(1) %p, i32 %{{.*}} syncscope("agent")
; CHECK-NOT: ballot
; CHECK: atomicrmw sub ptr addrspace(1) %p, i32 %v syncscope("agent")
define void @difference(ptr addrspace(1) inreg %p, i32 %v) #0 {
  atomicrmw sub ptr addrspace(1) %p, i32 %v syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: @left_alone(
; CHECK-NOT: ballot
; CHECK: ret i32
define i32 @left_alone(ptr addrspace(1) inreg %p, ptr addrspace(1) %own, ptr inreg %flat, i32 %v, i32 inreg %same, float %f, i16 %half) #0 {
  atomicrmw add ptr addrspace(1) %own, i32 %v monotonic
  atomicrmw add ptr %flat, i32 %v monotonic
  atomicrmw add ptr addrspace(1) %p, i32 %same monotonic
  atomicrmw add ptr addrspace(1) %p, i32 %v release
  atomicrmw add ptr addrspace(1) %p, i16 %half monotonic
  atomicrmw volatile add ptr addrspace(1) %p, i32 %v monotonic
  atomicrmw fadd ptr addrspace(1) %p, float %f monotonic
  atomicrmw nand ptr addrspace(1) %p, i32 %v monotonic
  atomicrmw xchg ptr addrspace(1) %p, i32 %v monotonic
  %used = atomicrmw add ptr addrspace(1) %p, i32 %v monotonic
  ret i32 %used
}

; CHECK-LABEL: @first_thread(
; CHECK-NOT: ballot
; CHECK: ret void
define void @first_thread(ptr addrspace(1) inreg %p, i32 %v, i32 %thread) #0 {
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %add, label %done
add:
  atomicrmw add ptr addrspace(1) %p, i32 %v monotonic
  br label %done
done:
  ret void
}

; Each lane left the loop with its own address.
; CHECK-LABEL: @address_from_divergent_loop(
; CHECK-NOT: ballot
; CHECK: ret void
define void @address_from_divergent_loop(ptr addrspace(1) inreg %p, i32 %v) #0 {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  %slot = getelementptr i32, ptr addrspace(1) %p, i32 %count
  %again = icmp ult i32 %next, %v
  br i1 %again, label %loop, label %exit
exit:
  atomicrmw add ptr addrspace(1) %slot, i32 %v monotonic
  ret void
}

attributes #0 = { convergent "target-cpu"="gfx942" }
