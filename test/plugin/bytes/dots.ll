; DEFINE: %{for} = sh -c 'sed "s/CPU/$0/" %s'
; DEFINE: %{pass} = %gpu-opt -passes='function(expand-reductions),wavecc-bytes'
; RUN: %{for} gfx942 | %{pass} | FileCheck %s --check-prefixes=CHECK,CDNA --implicit-check-not='call {{.*}}dot4'
; RUN: %{for} gfx1100 | %{pass} | FileCheck %s --check-prefixes=CHECK,RDNA --implicit-check-not='call {{.*}}dot4'
; RUN: %{for} gfx900 | %{pass} | not grep dot4

; CHECK-LABEL: @signed(
; CDNA: call i32 @llvm.amdgcn.sdot4(
; RDNA: call i32 @llvm.amdgcn.sudot4(i1 true, i32 {{.*}}, i1 true,
define i32 @signed(<4 x i8> %a, <4 x i8> %b) #0 {
  %x = sext <4 x i8> %a to <4 x i32>
  %y = sext <4 x i8> %b to <4 x i32>
  %p = mul <4 x i32> %x, %y
  %r = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  ret i32 %r
}

; CHECK-LABEL: @unsigned(
; CHECK: call i32 @llvm.amdgcn.udot4(
define i32 @unsigned(<4 x i8> %a, <4 x i8> %b) #0 {
  %x = zext <4 x i8> %a to <4 x i32>
  %y = zext <4 x i8> %b to <4 x i32>
  %p = mul <4 x i32> %x, %y
  %r = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  ret i32 %r
}

; CHECK-LABEL: @mixed(
; RDNA: call i32 @llvm.amdgcn.sudot4(i1 false, i32 {{.*}}, i1 true,
define i32 @mixed(<4 x i8> %a, <4 x i8> %b) #0 {
  %x = zext <4 x i8> %a to <4 x i32>
  %y = sext <4 x i8> %b to <4 x i32>
  %p = mul <4 x i32> %x, %y
  %r = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  ret i32 %r
}

; CHECK-LABEL: @crossed(
define i32 @crossed(<4 x i8> %a, <4 x i8> %b) #0 {
  %c = shufflevector <4 x i8> %b, <4 x i8> poison, <4 x i32> <i32 1, i32 0, i32 2, i32 3>
  %x = sext <4 x i8> %a to <4 x i32>
  %y = sext <4 x i8> %c to <4 x i32>
  %p = mul <4 x i32> %x, %y
  %r = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  ret i32 %r
}

; CHECK-LABEL: @long_total(
define i64 @long_total(<4 x i8> %a, <4 x i8> %b) #0 {
  %x = sext <4 x i8> %a to <4 x i64>
  %y = sext <4 x i8> %b to <4 x i64>
  %p = mul <4 x i64> %x, %y
  %r = call i64 @llvm.vector.reduce.add(<4 x i64> %p)
  ret i64 %r
}

; CHECK-LABEL: @one_product_twice(
define i32 @one_product_twice(<4 x i8> %a) #0 {
  %c = shufflevector <4 x i8> %a, <4 x i8> poison, <4 x i32> <i32 1, i32 1, i32 2, i32 3>
  %x = sext <4 x i8> %c to <4 x i32>
  %p = mul <4 x i32> %x, %x
  %r = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  ret i32 %r
}

; Negative products lose their sign.
; CHECK-LABEL: @narrow_products(
define i32 @narrow_products(<4 x i8> %a, <4 x i8> %b) #0 {
  %x = sext <4 x i8> %a to <4 x i16>
  %y = sext <4 x i8> %b to <4 x i16>
  %p = mul <4 x i16> %x, %y
  %w = zext <4 x i16> %p to <4 x i32>
  %r = call i32 @llvm.vector.reduce.add(<4 x i32> %w)
  ret i32 %r
}

; CHECK-LABEL: @nine_bits(
define i32 @nine_bits(<4 x i32> %same) #0 {
  %w = shufflevector <4 x i32> %same, <4 x i32> poison, <4 x i32> zeroinitializer
  %s = lshr <4 x i32> %w, <i32 0, i32 8, i32 16, i32 24>
  %x = and <4 x i32> %s, splat (i32 511)
  %p = mul <4 x i32> %x, %x
  %r = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  ret i32 %r
}

attributes #0 = { "target-cpu"="CPU" }
