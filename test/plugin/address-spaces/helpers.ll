; RUN: %gpu-opt -passes=wavecc-address-spaces %s | FileCheck %s

@tile = internal addrspace(3) global [64 x i32] poison

; Other files may call the original.
; CHECK-LABEL: define i32 @first(ptr %p)
; CHECK-NEXT: load i32, ptr %p
define i32 @first(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define weak i32 @replaceable(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @labelled(ptr %p) {
  call void asm sideeffect "once:", ""()
  %v = load i32, ptr %p
  ret i32 %v
}

define void @clear(ptr %p, i32 %n) {
  store i32 %n, ptr %p
  %done = icmp eq i32 %n, 0
  br i1 %done, label %exit, label %more
more:
  %next = getelementptr inbounds i32, ptr %p, i64 1
  %m = sub i32 %n, 1
  call void @clear(ptr %next, i32 %m)
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @kernel(
; CHECK: call i32 @first.lds(ptr addrspace(3) @tile)
; CHECK: call i32 @first.global(ptr addrspace(1) %g)
; CHECK: call i32 @first.global(ptr addrspace(1) %g)
; CHECK: call i32 @first(ptr %either)
; CHECK: call i32 @replaceable(ptr %f)
; CHECK: call i32 @labelled(ptr %f)
; CHECK: call void @clear.global(
define amdgpu_kernel void @kernel(ptr addrspace(1) %g, i1 %c) {
  %f = addrspacecast ptr addrspace(1) %g to ptr
  %either = select i1 %c, ptr %f, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  call i32 @first(ptr nonnull addrspacecast (ptr addrspace(3) @tile to ptr))
  call i32 @first(ptr %f)
  call i32 @first(ptr %f)
  call i32 @first(ptr %either)
  call i32 @replaceable(ptr %f)
  call i32 @labelled(ptr %f)
  call void @clear(ptr %f, i32 9)
  ret void
}

; CHECK-LABEL: define internal i32 @first.lds(
; CHECK: load i32, ptr addrspace(3) %p
; CHECK-LABEL: define internal i32 @first.global(
; CHECK: load i32, ptr addrspace(1) %p
; CHECK-LABEL: define internal void @clear.global(
; CHECK: store i32 %n, ptr addrspace(1) %p
; CHECK: call void @clear.global(
; CHECK-NOT: define
