; DEFINE: %{for} = sh -c 'sed "s/CPU/$0/" %s'
; DEFINE: %{pass} = %gpu-opt -passes=wavecc-division
; RUN: %{for} gfx942 | %{pass} | FileCheck %s --check-prefixes=CHECK,DOUBLE
; RUN: %{for} gfx1100 | %{pass} | FileCheck %s --check-prefixes=CHECK,FIXED
; RUN: %{for} gfx906 | %{pass} | FileCheck %s --check-prefixes=CHECK,FIXED
; RUN: %{for} gfx942 | %{pass} -wavecc-disable=division | FileCheck %s --check-prefix=OFF
; OFF-NOT: rcp

; The back end accepts every sequence on the targets that the simulator lacks.
; RUN: %{for} gfx900 | %{pass} | llc -mcpu=gfx900 -verify-machineinstrs -filetype=null
; RUN: %{for} gfx1201 | %{pass} | llc -mcpu=gfx1201 -verify-machineinstrs -filetype=null

; CHECK-LABEL: @shared(
; DOUBLE: rcp.f64
; FIXED: rcp.f32
; FIXED: readfirstlane
; CHECK-NOT: {{rcp|div|rem}}
; CHECK: ret i32
define i32 @shared(i32 %x, i32 %y, i32 inreg %d) #0 {
  %q = sdiv i32 %x, %d
  %r = srem i32 %x, %d
  %p = sdiv i32 %y, %d
  %sum = add i32 %q, %r
  %all = add i32 %sum, %p
  ret i32 %all
}

; CHECK-LABEL: @divergent_divisor(
; CHECK-NOT: {{readfirstlane|udiv}}
; CHECK: ret i32
define i32 @divergent_divisor(i32 %x, i32 %d) #0 {
  %q = udiv i32 %x, %d
  ret i32 %q
}

; CHECK-LABEL: @small(
; CHECK: fptoui float
; CHECK-NEXT: sub i32 0, %d
; CHECK-NEXT: mul.i24
define i32 @small(i32 range(i32 0, 524289) %x, i32 %d) #0 {
  %r = urem i32 %x, %d
  ret i32 %r
}

; CHECK-LABEL: @not_quite_small(
; CHECK-NOT: mul.i24
; CHECK: ret i32
define i32 @not_quite_small(i32 range(i32 0, 524290) %x, i32 %d) #0 {
  %r = urem i32 %x, %d
  ret i32 %r
}

; The select bounds x for the quotient, but not for the remainder.
; CHECK-LABEL: @small_for_one_use(
; CHECK-NOT: mul.i24
; CHECK: ret i32
define i32 @small_for_one_use(i32 noundef %x, i32 noundef range(i32 1, 0) %d) #0 {
  %q = udiv i32 %x, %d
  %small = icmp ult i32 %x, 100
  %some = select i1 %small, i32 %q, i32 0
  %r = urem i32 %x, %d
  %sum = add i32 %some, %r
  ret i32 %sum
}

; CHECK-LABEL: @wide_type_narrow_values(
; CHECK-NOT: {{br|udiv}}
; CHECK: ret i64
define i64 @wide_type_narrow_values(i32 %x, i32 %d) #0 {
  %wide.x = zext i32 %x to i64
  %wide.d = zext i32 %d to i64
  %q = udiv i64 %wide.x, %wide.d
  ret i64 %q
}

; CHECK-LABEL: @narrow_dividend(
; CHECK-NOT: {{br|udiv}}
; CHECK: select i1 %{{.*}}, i64 0, i64
define i64 @narrow_dividend(i32 %x, i64 %d) #0 {
  %wide.x = zext i32 %x to i64
  %q = udiv i64 %wide.x, %d
  ret i64 %q
}

; -2^31 / -1 does not fit in 32 bits.
; CHECK-LABEL: @narrow_values_wide_quotient(
; CHECK: br i1
; CHECK: mul i128
define i64 @narrow_values_wide_quotient(i32 %x, i32 %d) #0 {
  %wide.x = sext i32 %x to i64
  %wide.d = sext i32 %d to i64
  %q = sdiv i64 %wide.x, %wide.d
  ret i64 %q
}

; Only the reciprocal passes the test for zero, and an index gets the short one.
; CHECK-LABEL: @index_in_loop(
; CHECK: rcp
; CHECK-NOT: {{i128|udiv|br i1}}
; CHECK: loop:
; CHECK: divide:
; CHECK-NOT: rcp
; CHECK: freeze i64 %i
; CHECK: br i1
; CHECK-NEXT: {{^$}}
; CHECK-NEXT: {{^[0-9]+:}}
; CHECK-NEXT: readfirstlane.i64(i64 %d)
define void @index_in_loop(ptr %p, i64 %first, i64 inreg %d) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %latch ]
  %zero = icmp eq i64 %d, 0
  br i1 %zero, label %latch, label %divide
divide:
  %q = udiv i64 %i, %d
  store volatile i64 %q, ptr %p
  br label %latch
latch:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @data_in_loop(
; CHECK: readfirstlane.i64
; CHECK: loop:
; CHECK-NOT: {{rcp|urem|br}}
; CHECK: store
define void @data_in_loop(ptr %p, i64 inreg %d) #0 {
entry:
  br label %loop
loop:
  %x = load volatile i64, ptr %p
  %r = urem i64 %x, %d
  store i64 %r, ptr %p
  %done = icmp eq i64 %r, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The first lane of the loop may be one for which %d was never set.
; CHECK-LABEL: @partly_defined_divisor(
; CHECK-NOT: readfirstlane
; CHECK: ret void
define void @partly_defined_divisor(ptr %p, i1 %mine, i32 inreg %value) #0 {
entry:
  br i1 %mine, label %set, label %join
set:
  br label %join
join:
  %d = phi i32 [ %value, %set ], [ poison, %entry ]
  br label %loop
loop:
  %x = load volatile i32, ptr %p
  br i1 %mine, label %divide, label %latch
divide:
  %q = udiv i32 %x, %d
  store i32 %q, ptr %p
  br label %latch
latch:
  %done = icmp eq i32 %x, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @left_to_llvm(
; CHECK-NEXT: udiv i32 %x, 7
; CHECK-NEXT: udiv <2 x i32>
; CHECK-NEXT: udiv i48
define void @left_to_llvm(ptr %p, i32 %x, <2 x i32> %v, <2 x i32> %w, i48 %a, i48 %b) #0 {
  %constant = udiv i32 %x, 7
  %vector = udiv <2 x i32> %v, %w
  %odd = udiv i48 %a, %b
  store volatile i32 %constant, ptr %p
  store volatile <2 x i32> %vector, ptr %p
  store volatile i48 %odd, ptr %p
  ret void
}

; The program may be watching the floating-point flags.
; CHECK-LABEL: @strict(
; CHECK-NEXT: udiv i32
define i32 @strict(i32 %x, i32 %d) strictfp #0 {
  %q = udiv i32 %x, %d
  ret i32 %q
}

attributes #0 = { "target-cpu"="CPU" }
