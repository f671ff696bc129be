; RUN: %gpu-llc -mcpu=gfx942 %s | FileCheck %s

@table = internal addrspace(4) externally_initialized global [16 x float] zeroinitializer
@elsewhere = external addrspace(1) global [16 x float]
@huge = internal addrspace(1) externally_initialized global [2147483648 x float] zeroinitializer

; CHECK-LABEL: exact_size:
; CHECK: v_lshlrev_b32_e32 [[OFFSET:v[0-9]+]], 2, v0
; CHECK: global_load_dword v0, [[OFFSET]], s[
define float @exact_size(i32 %i) "target-cpu"="gfx942" {
  %w = sext i32 %i to i64
  %p = getelementptr float, ptr addrspace(4) @table, i64 %w
  %v = load float, ptr addrspace(4) %p
  ret float %v
}

; The index may be -1.
; CHECK-LABEL: stepped_back_in:
; CHECK: global_load_dword v0, v[{{.*}}], off
define float @stepped_back_in(i32 %i, i64 %step) "target-cpu"="gfx942" {
  %w = sext i32 %i to i64
  %p = getelementptr float, ptr addrspace(4) @table, i64 %w
  %q = getelementptr i8, ptr addrspace(4) %p, i64 %step
  %v = load float, ptr addrspace(4) %q
  ret float %v
}

; CHECK-LABEL: from_the_middle:
; CHECK: global_load_dword v0, v[{{.*}}], off
define float @from_the_middle(i32 %i) "target-cpu"="gfx942" {
  %w = sext i32 %i to i64
  %p = getelementptr float, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 32), i64 %w
  %v = load float, ptr addrspace(4) %p
  ret float %v
}

; CHECK-LABEL: unknown_size:
; CHECK: global_load_dword v0, v[{{.*}}], off
define float @unknown_size(i32 %i) "target-cpu"="gfx942" {
  %w = sext i32 %i to i64
  %p = getelementptr float, ptr addrspace(1) @elsewhere, i64 %w
  %v = load float, ptr addrspace(1) %p
  ret float %v
}

; CHECK-LABEL: too_large:
; CHECK: global_load_dword v0, v[{{.*}}], off
define float @too_large(i32 %i) "target-cpu"="gfx942" {
  %w = sext i32 %i to i64
  %p = getelementptr float, ptr addrspace(1) @huge, i64 %w
  %v = load float, ptr addrspace(1) %p
  ret float %v
}
