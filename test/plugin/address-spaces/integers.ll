; RUN: %gpu-opt -passes=wavecc-address-spaces %s | FileCheck %s

@tile = internal addrspace(3) global [64 x i32] poison, align 16

; CHECK-LABEL: @round_up(
; CHECK: load i32, ptr addrspace(3)
define i32 @round_up(i16 %n) {
  %wide = zext i16 %n to i64
  %a = add i64 %wide, ptrtoint (ptr addrspacecast (ptr addrspace(3) @tile to ptr) to i64)
  %b = add i64 %a, 15
  %c = and i64 %b, -16
  %p = inttoptr i64 %c to ptr
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @tag_bit(
; CHECK: load i32, ptr addrspace(1)
define i32 @tag_bit(ptr addrspace(1) %g) {
  %f = addrspacecast ptr addrspace(1) %g to ptr
  %a = ptrtoint ptr %f to i64
  %b = xor i64 %a, 4
  %p = inttoptr i64 %b to ptr
  %v = load i32, ptr %p
  ret i32 %v
}

; The distance between two pointers leads to any space.
; CHECK-LABEL: @unbounded_offset(
; CHECK: load i32, ptr %p
define i32 @unbounded_offset(i64 %n) {
  %a = add i64 %n, ptrtoint (ptr addrspacecast (ptr addrspace(3) @tile to ptr) to i64)
  %p = inttoptr i64 %a to ptr
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @offset_of_a_whole_window(
; CHECK: load i32, ptr %p
define i32 @offset_of_a_whole_window() {
  %a = add i64 4294967296, ptrtoint (ptr addrspacecast (ptr addrspace(3) @tile to ptr) to i64)
  %p = inttoptr i64 %a to ptr
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @mask_of_the_window(
; CHECK: load i32, ptr %p
define i32 @mask_of_the_window() {
  %a = and i64 4294967295, ptrtoint (ptr addrspacecast (ptr addrspace(3) @tile to ptr) to i64)
  %p = inttoptr i64 %a to ptr
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @drift_in_a_loop(
; CHECK: store i32 0, ptr %p
define void @drift_in_a_loop(i64 %end) {
entry:
  br label %loop
loop:
  %a = phi i64 [ ptrtoint (ptr addrspacecast (ptr addrspace(3) @tile to ptr) to i64), %entry ], [ %next, %loop ]
  %next = add i64 %a, 65536
  %done = icmp eq i64 %next, %end
  br i1 %done, label %exit, label %loop
exit:
  %p = inttoptr i64 %a to ptr
  store i32 0, ptr %p
  ret void
}

; The integer of an LDS pointer is an offset, and no flat address.
; CHECK-LABEL: @segment_offset(
; CHECK: load i32, ptr %p
define i32 @segment_offset(ptr addrspace(3) %l) {
  %a = ptrtoint ptr addrspace(3) %l to i64
  %p = inttoptr i64 %a to ptr
  %v = load i32, ptr %p
  ret i32 %v
}
