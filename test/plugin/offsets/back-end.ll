; The back end's own passes keep their exact rewrites, and lose the others.
; RUN: %gpu-llc -mcpu=gfx942 -Xclang -disable-llvm-passes %s -mllvm -print-after=nary-reassociate 2>&1 \
; RUN:   | FileCheck %s

; CHECK-LABEL: @exact_constant(
; CHECK: getelementptr {{.*}}i8, ptr addrspace(1) %{{.*}}, i64 28
define void @exact_constant(ptr addrspace(1) %a, i32 %i) {
  %j = add nsw i32 %i, 7
  %w = sext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) %a, i64 %w
  store float 0.0, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @wrapping_constant(
; CHECK: sext i32 %j to i64
; CHECK-NOT: freeze
; CHECK: ret
define void @wrapping_constant(ptr addrspace(1) %a, i32 %i) {
  %j = add i32 %i, 7
  %w = sext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) %a, i64 %w
  store float 0.0, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @exact_stride(
; CHECK-NOT: sext i32 %k
; CHECK: ret
define void @exact_stride(ptr addrspace(1) %a, i32 %i, i32 %s) {
  %j = mul nsw i32 %i, 3
  %wj = sext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  %k = add nsw i32 %j, %s
  %wk = sext i32 %k to i64
  %q = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wk
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @wrapping_stride(
; CHECK: sext i32 %k to i64
; CHECK: ret
define void @wrapping_stride(ptr addrspace(1) %a, i32 %i, i32 %s) {
  %j = mul nsw i32 %i, 3
  %wj = sext i32 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  %k = add i32 %j, %s
  %wk = sext i32 %k to i64
  %q = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wk
  store float 1.0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @flipped_sign(
; CHECK: sext i8 %k to i64
; CHECK: ret
define void @flipped_sign(ptr addrspace(1) %a, i8 %i, i8 %s) {
  %j = mul i8 %i, 3
  %wj = sext i8 %j to i64
  %p = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wj
  store float 0.0, ptr addrspace(1) %p
  %k = xor i8 %j, -128
  %wk = sext i8 %k to i64
  %q = getelementptr inbounds float, ptr addrspace(1) %a, i64 %wk
  store float 1.0, ptr addrspace(1) %q
  ret void
}
