; RUN: %gpu-opt -passes=wavecc-aggregates %s | FileCheck %s

declare void @unknown(ptr addrspace(5))

; The padding after the tag is never written, and must not poison the tag.
; CHECK-LABEL: @straddle(
; CHECK-NOT: alloca
; CHECK: freeze i24 undef
; CHECK-NOT: load
; CHECK: ret i64
define i64 @straddle(i8 %tag, i64 %pair) {
  %s = alloca { i8, { i32, i32 } }, addrspace(5)
  store i8 %tag, ptr addrspace(5) %s
  %v = getelementptr inbounds i8, ptr addrspace(5) %s, i32 4
  store i64 %pair, ptr addrspace(5) %v, align 4
  %r = load i64, ptr addrspace(5) %s, align 4
  ret i64 %r
}

; CHECK-LABEL: @padding_is_data(
; CHECK-NEXT: lshr i32 %word, 0
; CHECK: lshr i32 %word, 16
; CHECK-NOT: load
; CHECK: ret i8
define i8 @padding_is_data(i32 %word) {
  %s = alloca { i8, i32 }, addrspace(5)
  store i32 %word, ptr addrspace(5) %s
  %hole = getelementptr inbounds i8, ptr addrspace(5) %s, i32 2
  %r = load i8, ptr addrspace(5) %hole
  ret i8 %r
}

; CHECK-LABEL: @array_of_structs(
; CHECK-NOT: alloca
; CHECK: select i1 %{{.*}}, i32 %a, i32 %b
define i32 @array_of_structs(i32 %a, i32 %b, i32 %j) {
  %h = alloca [2 x { float, i32 }], addrspace(5)
  %first = getelementptr inbounds i8, ptr addrspace(5) %h, i32 4
  %second = getelementptr inbounds i8, ptr addrspace(5) %h, i32 12
  store i32 %a, ptr addrspace(5) %first
  store i32 %b, ptr addrspace(5) %second
  %at = getelementptr inbounds { float, i32 }, ptr addrspace(5) %h, i32 %j, i32 1
  %r = load i32, ptr addrspace(5) %at
  ret i32 %r
}

; CHECK-LABEL: @choice_of_arrays(
; CHECK-NOT: alloca
; CHECK: ret float
define float @choice_of_arrays(i1 %c, i32 %i, float %x) {
  %a = alloca [2 x float], addrspace(5)
  %b = alloca [2 x float], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %a, i8 0, i32 8, i1 false)
  %p = select i1 %c, ptr addrspace(5) %a, ptr addrspace(5) %b
  %at = getelementptr inbounds float, ptr addrspace(5) %p, i32 %i
  store float %x, ptr addrspace(5) %at
  %r = load float, ptr addrspace(5) %a
  ret float %r
}

; CHECK-LABEL: @choice_with_a_stranger(
; CHECK: alloca
define void @choice_with_a_stranger(i1 %c, ptr addrspace(5) %other) {
  %a = alloca { i32, float }, addrspace(5)
  %p = select i1 %c, ptr addrspace(5) %a, ptr addrspace(5) %other
  store i32 1, ptr addrspace(5) %p
  ret void
}

; CHECK-LABEL: @escapes(
; CHECK: alloca
define void @escapes(i64 %x) {
  %s = alloca { i32, i32 }, addrspace(5)
  store i64 %x, ptr addrspace(5) %s
  call void @unknown(ptr addrspace(5) %s)
  ret void
}

; CHECK-LABEL: @address_as_integer(
; CHECK: alloca
define i32 @address_as_integer(i64 %x) {
  %s = alloca { i32, i32 }, addrspace(5)
  store i64 %x, ptr addrspace(5) %s
  %r = ptrtoint ptr addrspace(5) %s to i32
  ret i32 %r
}

; CHECK-LABEL: @volatile_keeps_its_width(
; CHECK: store volatile i64
define void @volatile_keeps_its_width(i64 %x) {
  %s = alloca { i32, i32 }, addrspace(5)
  store volatile i64 %x, ptr addrspace(5) %s
  ret void
}

; CHECK-LABEL: @copy_of_unknown_length(
; CHECK: alloca
define void @copy_of_unknown_length(ptr %from, i32 %n) {
  %s = alloca { i32, i32 }, addrspace(5)
  call void @llvm.memcpy.p5.p0.i32(ptr addrspace(5) %s, ptr %from, i32 %n, i1 false)
  ret void
}

; CHECK-LABEL: @too_many_elements(
; CHECK: alloca
define i32 @too_many_elements(i32 %j) {
  %h = alloca [64 x { float, i32 }], addrspace(5)
  %at = getelementptr inbounds { float, i32 }, ptr addrspace(5) %h, i32 %j, i32 1
  %r = load i32, ptr addrspace(5) %at
  ret i32 %r
}

; The second load must stay behind the store.
; CHECK-LABEL: @local_or_other(
; CHECK: br i1
; CHECK: store i32 5, ptr %other
; CHECK: br i1
; CHECK: load i32
define i32 @local_or_other(i1 %c, ptr %other) {
  %zero = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %zero
  %flat = addrspacecast ptr addrspace(5) %zero to ptr
  %p = select i1 %c, ptr %other, ptr %flat
  %a = load i32, ptr %p
  store i32 5, ptr %other
  %b = load i32, ptr %p
  %r = add i32 %a, %b
  ret i32 %r
}
