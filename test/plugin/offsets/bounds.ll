; What shows that ext(i + 1) is ext(i) + 1, and what does not.
; RUN: %gpu-opt -passes=wavecc-offsets %s | FileCheck %s

@table = addrspace(1) global [4096 x float] zeroinitializer
@weak = weak addrspace(1) global [4096 x float] zeroinitializer
@elsewhere = external addrspace(1) global [4096 x float]
@dynamic = external addrspace(3) global [0 x float]

; CHECK-LABEL: @known_size(
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(1) %p, i64 4
define void @known_size(i32 %i) {
  %j = add i32 %i, 1
  %wi = zext i32 %i to i64
  %wj = zext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) @table, i64 %wi
  %q = getelementptr inbounds float, ptr addrspace(1) @table, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; The access itself lies inside the object.
; CHECK-LABEL: @known_size_without_inbounds(
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(1) %p, i64 4
define void @known_size_without_inbounds(i32 %i) {
  %j = add i32 %i, 1
  %wi = zext i32 %i to i64
  %wj = zext i32 %j to i64
  %p = getelementptr float, ptr addrspace(1) @table, i64 %wi
  %q = getelementptr float, ptr addrspace(1) @table, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @no_wrap_flag(
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(1) %p, i64 4
define void @no_wrap_flag(i32 %i, ptr addrspace(1) %a) {
  %j = add nuw i32 %i, 1
  %wi = zext i32 %i to i64
  %wj = zext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wi
  %q = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @wrong_flag(
; CHECK: store float 1.0{{.*}}, ptr addrspace(1) %q
define void @wrong_flag(i32 %i, ptr addrspace(1) %a) {
  %j = add nsw i32 %i, 1
  %wi = zext i32 %i to i64
  %wj = zext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wi
  %q = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @pointer_argument(
; CHECK: store float 1.0{{.*}}, ptr addrspace(1) %q
define void @pointer_argument(i32 %i, ptr addrspace(1) %a) {
  %j = add i32 %i, 1
  %wi = sext i32 %i to i64
  %wj = sext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wi
  %q = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @interposable(
; CHECK: store float 1.0{{.*}}, ptr addrspace(1) %q
define void @interposable(i32 %i) {
  %j = add i32 %i, 1
  %wi = zext i32 %i to i64
  %wj = zext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) @weak, i64 %wi
  %q = getelementptr inbounds float, ptr addrspace(1) @weak, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @declaration(
; CHECK: store float 1.0{{.*}}, ptr addrspace(1) %q
define void @declaration(i32 %i) {
  %j = add i32 %i, 1
  %wi = zext i32 %i to i64
  %wj = zext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) @elsewhere, i64 %wi
  %q = getelementptr inbounds float, ptr addrspace(1) @elsewhere, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @extern_shared(
; CHECK: store float 1.0{{.*}}, ptr addrspace(3) %q
define void @extern_shared(i16 %i) {
  %j = add i16 %i, 1
  %wi = zext i16 %i to i64
  %wj = zext i16 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(3) @dynamic, i64 %wi
  %q = getelementptr inbounds float, ptr addrspace(3) @dynamic, i64 %wj
  store float 0.0, ptr addrspace(3) %p
  store float 1.0, ptr addrspace(3) %q
  ret void
}

; 255 + 1 is 0, and both elements exist.
; CHECK-LABEL: @index_narrower_than_bound(
; CHECK: store float 1.0{{.*}}, ptr addrspace(1) %q
define void @index_narrower_than_bound(i8 %i) {
  %j = add i8 %i, 1
  %wi = zext i8 %i to i64
  %wj = zext i8 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) @table, i64 %wi
  %q = getelementptr inbounds float, ptr addrspace(1) @table, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @chained(
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(1) %p, i64 256
define void @chained(i32 %x, i32 %y) {
  %x1 = add i32 %x, 1
  %wx = zext i32 %x to i64
  %wx1 = zext i32 %x1 to i64
  %sy = sext i32 %y to i64
  %zy = zext i32 %y to i64
  %row = getelementptr inbounds [64 x float], ptr addrspace(1) @table, i64 %wx
  %p = getelementptr inbounds float, ptr addrspace(1) %row, i64 %sy
  store float 0.0, ptr addrspace(1) %p
  %row1 = getelementptr inbounds [64 x float], ptr addrspace(1) @table, i64 %wx1
  %q = getelementptr inbounds float, ptr addrspace(1) %row1, i64 %zy
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; With x = -1 only the first store runs, and &a[x] lies outside the array.
; CHECK-LABEL: @base_may_lie_outside(
; CHECK: getelementptr i8, ptr addrspace(3) %p, i32 -4
; CHECK-NOT: inbounds
; CHECK: ret
define void @base_may_lie_outside(ptr addrspace(3) %a, i32 %x, i1 %c) {
  %x1 = add i32 %x, 1
  %p = getelementptr inbounds float, ptr addrspace(3) %a, i32 %x1
  store float 0.0, ptr addrspace(3) %p
  br i1 %c, label %more, label %exit
more:
  %q = getelementptr inbounds float, ptr addrspace(3) %a, i32 %x
  store float 1.0, ptr addrspace(3) %q
  br label %exit
exit:
  ret void
}

; Neither access is sure to run before the other, so neither bounds its index.
; CHECK-LABEL: @separate_paths(
; CHECK: store float 1.0{{.*}}, ptr addrspace(1) %q
define void @separate_paths(i32 %i, i1 %c) {
  %j = add i32 %i, 1
  %wi = zext i32 %i to i64
  %wj = zext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) @table, i64 %wi
  %q = getelementptr inbounds float, ptr addrspace(1) @table, i64 %wj
  br i1 %c, label %left, label %right
left:
  store float 0.0, ptr addrspace(1) %p
  ret void
right:
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @step_of_a_row(
; CHECK: %[[N:.*]] = sext i32 %n to i64
; CHECK: %[[STEP:.*]] = mul i64 %[[N]], 4
; CHECK: getelementptr inbounds i8, ptr addrspace(1) %p, i64 %[[STEP]]
; CHECK: store float 2.0{{.*}}, ptr addrspace(1) %r
define void @step_of_a_row(ptr addrspace(1) %a, i32 %i, i32 %n) {
  %row = mul nsw i32 %i, %n
  %w = sext i32 %row to i64
  %p = getelementptr inbounds float, ptr addrspace(1) %a, i64 %w
  store float 0.0, ptr addrspace(1) %p
  %j = add nsw i32 %i, 1
  %next = mul nsw i32 %j, %n
  %wnext = sext i32 %next to i64
  %q = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wnext
  store float 1.0, ptr addrspace(1) %q
  %k = add nsw i32 %i, 2
  %wraps = mul i32 %k, %n
  %wwraps = sext i32 %wraps to i64
  %r = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wwraps
  store float 2.0, ptr addrspace(1) %r
  ret void
}
