; RUN: %gpu-opt -passes=wavecc-bytes %s | FileCheck %s

; CHECK-LABEL: @saturates(
; CHECK-COUNT-2: llvm.ssub.sat.v2i16
; CHECK: llvm.amdgcn.perm
; CHECK-NOT: x i8>
; CHECK: ret i32
define i32 @saturates(i32 %a, i32 %b) #0 {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %d = call <4 x i8> @llvm.ssub.sat(<4 x i8> %x, <4 x i8> %y)
  %r = bitcast <4 x i8> %d to i32
  ret i32 %r
}

; Nibbles less eight.
; CHECK-LABEL: @cannot_overflow(
; CHECK: [[SUM:%.*]] = add i32 %nibbles, [[#0x78787878]]
; CHECK-NEXT: xor i32 [[SUM]], -2139062144
define i32 @cannot_overflow(i32 %a) #0 {
  %nibbles = and i32 %a, u0x0f0f0f0f
  %x = bitcast i32 %nibbles to <4 x i8>
  %d = call <4 x i8> @llvm.sadd.sat(<4 x i8> %x, <4 x i8> splat (i8 -8))
  %r = bitcast <4 x i8> %d to i32
  ret i32 %r
}

; CHECK-LABEL: @one_half_unset(
; CHECK: freeze <2 x i16> %halves
define i8 @one_half_unset(i16 %upper) #0 {
  %halves = insertelement <2 x i16> poison, i16 %upper, i64 1
  %x = bitcast <2 x i16> %halves to <4 x i8>
  %d = add <4 x i8> %x, splat (i8 1)
  %r = extractelement <4 x i8> %d, i64 2
  ret i8 %r
}

; CHECK-LABEL: @may_overflow(
; CHECK: llvm.sadd.sat.v2i16
define i32 @may_overflow(i32 %a) #0 {
  %positive = and i32 %a, u0x7f7f7f7f
  %x = bitcast i32 %positive to <4 x i8>
  %d = call <4 x i8> @llvm.sadd.sat(<4 x i8> %x, <4 x i8> splat (i8 8))
  %r = bitcast <4 x i8> %d to i32
  ret i32 %r
}

; CHECK-LABEL: @mask(
; CHECK: llvm.amdgcn.perm(i32 -1, i32 -1,
define <4 x i8> @mask(ptr %p) #0 {
  %x = load <4 x i8>, ptr %p
  %t = icmp ne <4 x i8> %x, zeroinitializer
  %m = sext <4 x i1> %t to <4 x i8>
  ret <4 x i8> %m
}

; CHECK-LABEL: @ordered_mask(
; CHECK: icmp ugt <4 x i8>
define <4 x i8> @ordered_mask(ptr %p) #0 {
  %x = load <4 x i8>, ptr %p
  %t = icmp ugt <4 x i8> %x, splat (i8 9)
  %m = sext <4 x i1> %t to <4 x i8>
  ret <4 x i8> %m
}

; CHECK-LABEL: @not_packed(
; CHECK: add <4 x i8>
define <4 x i8> @not_packed(i8 %a) #0 {
  %x = insertelement <4 x i8> splat (i8 1), i8 %a, i32 0
  %s = add <4 x i8> %x, splat (i8 3)
  ret <4 x i8> %s
}

; CHECK-LABEL: @uniform(
; CHECK: add <4 x i8>
define <4 x i8> @uniform(i32 inreg %a) #0 {
  %x = bitcast i32 %a to <4 x i8>
  %s = add <4 x i8> %x, splat (i8 3)
  ret <4 x i8> %s
}

; CHECK-LABEL: @indexed_in_loop(
; CHECK: phi <4 x i32>
; CHECK-NOT: {{insert|extract}}element <16 x i8>
; CHECK: ret <16 x i8>
define <16 x i8> @indexed_in_loop(i32 %n) #0 {
entry:
  br label %loop
loop:
  %counts = phi <16 x i8> [ poison, %entry ], [ %next, %loop ]
  %i = phi i32 [ %n, %entry ], [ %j, %loop ]
  %old = extractelement <16 x i8> %counts, i32 %i
  %j = zext i8 %old to i32
  %next = insertelement <16 x i8> %counts, i8 0, i32 %i
  %done = icmp eq i32 %j, 0
  br i1 %done, label %exit, label %loop
exit:
  ret <16 x i8> %next
}

; CHECK-LABEL: @partly_set(
; CHECK: freeze <16 x i8> %some
define i8 @partly_set(i8 %a, i32 %i) #0 {
  %some = insertelement <16 x i8> poison, i8 %a, i32 5
  %r = extractelement <16 x i8> %some, i32 %i
  ret i8 %r
}

; CHECK-LABEL: @two_words(
; CHECK: extractelement <8 x i8>
define i8 @two_words(<8 x i8> %v, i32 %i) #0 {
  %r = extractelement <8 x i8> %v, i32 %i
  ret i8 %r
}

attributes #0 = { "target-cpu"="gfx942" }
