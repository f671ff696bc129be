; a[x][y], a[x][y+1], a[x+1][y] and a[x+1][y+1], where x + 1 may wrap.
; RUN: %gpu-opt -passes=wavecc-offsets %s | FileCheck %s

@global = addrspace(1) global [32 x [32 x float]] zeroinitializer
@lds = internal addrspace(3) global [32 x [32 x float]] poison

; CHECK-LABEL: @global_unsigned(
; CHECK: load float, ptr addrspace(1) %p00
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(1) %p00, i64 4
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(1) %p00, i64 128
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(1) %p00, i64 132
define void @global_unsigned(i32 %x, i32 %y) {
  %x1 = add i32 %x, 1
  %y1 = add i32 %y, 1
  %wx = zext i32 %x to i64
  %wy = zext i32 %y to i64
  %wx1 = zext i32 %x1 to i64
  %wy1 = zext i32 %y1 to i64
  %p00 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(1) @global, i64 0, i64 %wx, i64 %wy
  %v00 = load float, ptr addrspace(1) %p00
  %p01 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(1) @global, i64 0, i64 %wx, i64 %wy1
  %v01 = load float, ptr addrspace(1) %p01
  %p10 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(1) @global, i64 0, i64 %wx1, i64 %wy
  %v10 = load float, ptr addrspace(1) %p10
  %p11 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(1) @global, i64 0, i64 %wx1, i64 %wy1
  %v11 = load float, ptr addrspace(1) %p11
  ret void
}

; CHECK-LABEL: @global_signed(
; CHECK: load float, ptr addrspace(1) %p00
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(1) %p00, i64 4
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(1) %p00, i64 128
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(1) %p00, i64 132
define void @global_signed(i32 %x, i32 %y) {
  %x1 = add i32 %x, 1
  %y1 = add i32 %y, 1
  %wx = sext i32 %x to i64
  %wy = sext i32 %y to i64
  %wx1 = sext i32 %x1 to i64
  %wy1 = sext i32 %y1 to i64
  %p00 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(1) @global, i64 0, i64 %wx, i64 %wy
  %v00 = load float, ptr addrspace(1) %p00
  %p01 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(1) @global, i64 0, i64 %wx, i64 %wy1
  %v01 = load float, ptr addrspace(1) %p01
  %p10 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(1) @global, i64 0, i64 %wx1, i64 %wy
  %v10 = load float, ptr addrspace(1) %p10
  %p11 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(1) @global, i64 0, i64 %wx1, i64 %wy1
  %v11 = load float, ptr addrspace(1) %p11
  ret void
}

; CHECK-LABEL: @lds_unsigned(
; CHECK: load float, ptr addrspace(3) %p00
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(3) %p00, i32 4
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(3) %p00, i32 128
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(3) %p00, i32 132
define void @lds_unsigned(i32 %x, i32 %y) {
  %x1 = add i32 %x, 1
  %y1 = add i32 %y, 1
  %wx = zext i32 %x to i64
  %wy = zext i32 %y to i64
  %wx1 = zext i32 %x1 to i64
  %wy1 = zext i32 %y1 to i64
  %p00 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(3) @lds, i64 0, i64 %wx, i64 %wy
  %v00 = load float, ptr addrspace(3) %p00
  %p01 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(3) @lds, i64 0, i64 %wx, i64 %wy1
  %v01 = load float, ptr addrspace(3) %p01
  %p10 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(3) @lds, i64 0, i64 %wx1, i64 %wy
  %v10 = load float, ptr addrspace(3) %p10
  %p11 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(3) @lds, i64 0, i64 %wx1, i64 %wy1
  %v11 = load float, ptr addrspace(3) %p11
  ret void
}

; CHECK-LABEL: @stack_unsigned(
; CHECK: load float, ptr addrspace(5) %p00
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(5) %p00, i32 4
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(5) %p00, i32 128
; CHECK: getelementptr inbounds nuw i8, ptr addrspace(5) %p00, i32 132
define void @stack_unsigned(i32 %x, i32 %y) {
  %a = alloca [32 x [32 x float]], addrspace(5)
  %x1 = add i32 %x, 1
  %y1 = add i32 %y, 1
  %wx = zext i32 %x to i64
  %wy = zext i32 %y to i64
  %wx1 = zext i32 %x1 to i64
  %wy1 = zext i32 %y1 to i64
  %p00 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(5) %a, i64 0, i64 %wx, i64 %wy
  %v00 = load float, ptr addrspace(5) %p00
  %p01 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(5) %a, i64 0, i64 %wx, i64 %wy1
  %v01 = load float, ptr addrspace(5) %p01
  %p10 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(5) %a, i64 0, i64 %wx1, i64 %wy
  %v10 = load float, ptr addrspace(5) %p10
  %p11 = getelementptr inbounds [32 x [32 x float]], ptr addrspace(5) %a, i64 0, i64 %wx1, i64 %wy1
  %v11 = load float, ptr addrspace(5) %p11
  ret void
}
