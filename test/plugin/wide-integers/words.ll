; RUN: %gpu-opt -passes=wavecc-wide-integers %s | FileCheck %s

; CHECK-LABEL: @carry(
; CHECK-COUNT-2: call {{.*}}uadd.with.overflow.i32
; CHECK-NOT: add i64
; CHECK: ret i64
define i64 @carry(i32 %a, i32 %b, i1 %in) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %c = zext i1 %in to i64
  %part = add i64 %x, %y
  %sum = add i64 %part, %c
  %out = lshr i64 %sum, 32
  ret i64 %out
}

; CHECK-LABEL: @borrow(
; CHECK-COUNT-2: call {{.*}}usub.with.overflow.i32
; CHECK: sext i1
define i64 @borrow(i32 %a, i32 %b, i1 %in) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %c = sext i1 %in to i64
  %part = sub i64 %x, %y
  %sum = add i64 %part, %c
  %out = ashr i64 %sum, 32
  ret i64 %out
}

; CHECK-LABEL: @carries_two(
; CHECK-NOT: overflow
; CHECK: ret i64
define i64 @carries_two(i32 %a, i32 %b, i2 %in) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %c = zext i2 %in to i64
  %part = add i64 %x, %y
  %sum = add i64 %part, %c
  %out = lshr i64 %sum, 32
  ret i64 %out
}

; CHECK-LABEL: @carries_or_borrows(
; CHECK-NOT: overflow
; CHECK: ret i64
define i64 @carries_or_borrows(i32 %a, i32 %b, i1 %in) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %c = zext i1 %in to i64
  %part = sub i64 %x, %y
  %sum = add i64 %part, %c
  %out = ashr i64 %sum, 32
  ret i64 %out
}

; CHECK-LABEL: @rotation(
; CHECK-COUNT-2: llvm.fshr.i32({{.*}}, i32 21)
define i64 @rotation(i64 %x) {
  %r = call i64 @llvm.fshl(i64 %x, i64 %x, i64 11)
  ret i64 %r
}

; CHECK-LABEL: @left_alone(
; CHECK-COUNT-3: llvm.fshl.i64
define i64 @left_alone(i64 inreg %uniform, i64 %by) {
  %scalar = call i64 @llvm.fshl(i64 %uniform, i64 %uniform, i64 11)
  %variable = call i64 @llvm.fshl(i64 %scalar, i64 %scalar, i64 %by)
  %swap = call i64 @llvm.fshl(i64 %variable, i64 %variable, i64 32)
  ret i64 %swap
}
