; RUN: %gpu-opt -passes=wavecc-address-spaces %s | FileCheck %s
; RUN: %gpu-llc -mcpu=gfx942 %s | FileCheck %s --check-prefix=ASM
; RUN: %gpu-llc -mcpu=gfx1100 %s | FileCheck %s --check-prefix=ASM

; CHECK-LABEL: @width_and_order(
; CHECK-NEXT: store volatile i16 1, ptr addrspace(3) %l
; CHECK-NEXT: load volatile i64, ptr addrspace(3) %l
; CHECK-NEXT: ret
define amdgpu_kernel void @width_and_order(ptr addrspace(3) %l) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  store volatile i16 1, ptr %p
  %v = load volatile i64, ptr %p
  ret void
}

; ASM-LABEL: lds_then_global:
; ASM: ds_{{write|store}}_b32
; ASM-NOT: _store
; ASM: s_waitcnt lgkmcnt(0)
; ASM-NOT: {{buffer_|ds_}}
; ASM: global_store
define amdgpu_kernel void @lds_then_global(ptr addrspace(3) %l, ptr addrspace(1) %g) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  %q = addrspacecast ptr addrspace(1) %g to ptr
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %q
  ret void
}

; ASM-LABEL: global_then_lds:
; ASM: global_store
; ASM: s_waitcnt{{ vmcnt\(0\)|_vscnt}}
; ASM: ds_{{write|store}}_b32
define amdgpu_kernel void @global_then_lds(ptr addrspace(3) %l, ptr addrspace(1) %g) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  %q = addrspacecast ptr addrspace(1) %g to ptr
  store volatile i32 2, ptr %q
  store volatile i32 1, ptr %p
  ret void
}

; One wave needs no barrier, but the wait is still needed.
; ASM-LABEL: single_wave:
; ASM: ds_{{write|store}}_b32
; ASM-NOT: _store
; ASM: s_waitcnt lgkmcnt(0)
; ASM: global_store
define amdgpu_kernel void @single_wave(ptr addrspace(3) %l, ptr addrspace(1) %g) "amdgpu-flat-work-group-size"="1,32" {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  %q = addrspacecast ptr addrspace(1) %g to ptr
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %q
  ret void
}

; CHECK-LABEL: @wait_around_a_loop(
; CHECK: fence
; CHECK-NEXT: load volatile i32, ptr addrspace(1) %g
; CHECK-NEXT: store volatile i32 %v, ptr addrspace(3) %l
define amdgpu_kernel void @wait_around_a_loop(ptr addrspace(3) %l, ptr addrspace(1) %g) {
  %p = addrspacecast ptr addrspace(3) %l to ptr
  br label %loop
loop:
  %v = load volatile i32, ptr addrspace(1) %g
  store volatile i32 %v, ptr %p
  %done = icmp eq i32 %v, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
