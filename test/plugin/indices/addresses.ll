; RUN: %gpu-llc -mcpu=gfx1100 %s | FileCheck %s

; CHECK-LABEL: signed:
; CHECK: v_mad_i64_i32 {{.*}}, 4, v
define float @signed(ptr addrspace(1) %a, i32 %i) "target-cpu"="gfx1100" {
  %w = sext i32 %i to i64
  %p = getelementptr float, ptr addrspace(1) %a, i64 %w
  %v = load float, ptr addrspace(1) %p
  ret float %v
}

; CHECK-LABEL: unsigned:
; CHECK: v_mad_u64_u32 {{.*}}, 8, v
define double @unsigned(ptr addrspace(1) %a, i32 %i) "target-cpu"="gfx1100" {
  %w = zext i32 %i to i64
  %p = getelementptr double, ptr addrspace(1) %a, i64 %w
  %v = load double, ptr addrspace(1) %p
  ret double %v
}

; CHECK-LABEL: wide_index:
; CHECK-NOT: v_mad
; CHECK: global_load
define float @wide_index(ptr addrspace(1) %a, i64 %i) "target-cpu"="gfx1100" {
  %p = getelementptr float, ptr addrspace(1) %a, i64 %i
  %v = load float, ptr addrspace(1) %p
  ret float %v
}

; CHECK-LABEL: small_offset:
; CHECK-NOT: v_mad
; CHECK: global_store{{.*}}, s[
define amdgpu_kernel void @small_offset(ptr addrspace(1) %a) "target-cpu"="gfx1100" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %a, i32 %t
  store float 0.0, ptr addrspace(1) %p
  ret void
}
