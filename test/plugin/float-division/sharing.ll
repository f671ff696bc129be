; RUN: %gpu-opt -passes=wavecc-float-division %s | FileCheck %s

; CHECK-LABEL: @in_loop(
; CHECK: llvm.amdgcn.rcp.f64
; CHECK: loop:
; CHECK-NOT: {{rcp|fdiv}}
; CHECK: llvm.amdgcn.div.fixup.f32(float %{{.*}}, float %d, float %x)
define float @in_loop(float %start, float %d) #0 {
entry:
  br label %loop
loop:
  %x = phi float [ %start, %entry ], [ %q, %loop ]
  %q = fdiv float %x, %d
  %more = fcmp ogt float %q, 1.0
  br i1 %more, label %loop, label %exit
exit:
  ret float %q
}

; CHECK-LABEL: @each_lane_its_own(
; CHECK-COUNT-2: llvm.amdgcn.rcp.f64
; CHECK-NOT: {{rcp|fdiv}}
; CHECK: ret
define <2 x float> @each_lane_its_own(<2 x float> %x, <2 x float> %d) #0 {
  %q = fdiv <2 x float> %x, %d
  %r = fdiv <2 x float> %q, %d
  ret <2 x float> %r
}

; CHECK-LABEL: @constant(
; CHECK-NOT: {{rcp|fdiv}}
; CHECK: ret
define float @constant(float %x) #0 {
  %q = fdiv float %x, 255.0
  ret float %q
}

; CHECK-LABEL: @left_alone(
; CHECK-COUNT-4: fdiv
define float @left_alone(float %x, float %d) #0 {
  %once = fdiv float %x, %d
  %approximate = fdiv afn float %once, 3.0
  %loose = fdiv float %approximate, 3.0, !fpmath !{float 2.5}
  %infinite = fdiv float %loose, 0.0
  ret float %infinite
}

; CHECK-LABEL: @short_of_registers(
; CHECK-COUNT-2: fdiv
define <60 x float> @short_of_registers(<60 x float> %live, float %x, float %d) #0 {
  %q = fdiv float %x, %d
  %r = fdiv float %q, %d
  %all = insertelement <60 x float> %live, float %r, i32 0
  ret <60 x float> %all
}

; CHECK-LABEL: @flushes(
; CHECK: fdiv
define float @flushes(float %x) #0 "denormal-fp-math-f32"="preserve-sign" {
  %q = fdiv float %x, 255.0
  ret float %q
}

; CHECK-LABEL: @slow_doubles(
; CHECK: fdiv
define float @slow_doubles(float %x) "target-cpu"="gfx1100" {
  %q = fdiv float %x, 255.0
  ret float %q
}

attributes #0 = { "target-cpu"="gfx942" }
