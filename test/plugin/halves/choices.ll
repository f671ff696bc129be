; RUN: %gpu-opt -passes=wavecc-halves %s | FileCheck %s

; CHECK-LABEL: @any_float(
; CHECK-NOT: br
; CHECK: fcmp uno
; CHECK-NOT: br
; CHECK: ret i32
define i32 @any_float(i32 %a, float %any) {
entry:
  %wide = shl i32 %a, 16
  %short = bitcast i32 %wide to float
  %product = fmul float %short, %any
  %u = bitcast float %product to i32
  %exponent = and i32 %u, u0x7f800000
  %special = icmp eq i32 %exponent, u0x7f800000
  br i1 %special, label %nan, label %finite
finite:
  %upper = lshr i32 %u, 16
  %odd = and i32 %upper, 1
  %biased = add i32 %u, 32767
  %rounded = add i32 %biased, %odd
  br label %end
nan:
  %lower = and i32 %u, 65535
  %empty = icmp eq i32 %lower, 0
  %marked = or i32 %u, 65536
  %kept = select i1 %empty, i32 %u, i32 %marked
  br label %end
end:
  %r = phi i32 [ %rounded, %finite ], [ %kept, %nan ]
  %result = lshr i32 %r, 16
  ret i32 %result
}

; CHECK-LABEL: @of_bfloats(
; CHECK-NOT: {{br|cmp}}
; CHECK: ret i32
define i32 @of_bfloats(i32 %a, float %any) {
entry:
  %wide = shl i32 %a, 16
  %short = bitcast i32 %wide to float
  %product = fmul float %short, %short
  %u = bitcast float %product to i32
  %exponent = and i32 %u, u0x7f800000
  %special = icmp eq i32 %exponent, u0x7f800000
  br i1 %special, label %nan, label %finite
finite:
  %upper = lshr i32 %u, 16
  %odd = and i32 %upper, 1
  %biased = add i32 %u, 32767
  %rounded = add i32 %biased, %odd
  br label %end
nan:
  %lower = and i32 %u, 65535
  %empty = icmp eq i32 %lower, 0
  %marked = or i32 %u, 65536
  %kept = select i1 %empty, i32 %u, i32 %marked
  br label %end
end:
  %r = phi i32 [ %rounded, %finite ], [ %kept, %nan ]
  %result = lshr i32 %r, 16
  ret i32 %result
}

; CHECK-LABEL: @branch_has_effect(
; CHECK: br i1
; CHECK: store i32
; CHECK: fcmp uno
define i32 @branch_has_effect(i32 %u, ptr %p) {
entry:
  %exponent = and i32 %u, u0x7f800000
  %special = icmp eq i32 %exponent, u0x7f800000
  br i1 %special, label %nan, label %finite
finite:
  %upper = lshr i32 %u, 16
  %odd = and i32 %upper, 1
  %biased = add i32 %u, 32767
  %rounded = add i32 %biased, %odd
  br label %end
nan:
  store i32 1, ptr %p
  %lower = and i32 %u, 65535
  %empty = icmp eq i32 %lower, 0
  %marked = or i32 %u, 65536
  %kept = select i1 %empty, i32 %u, i32 %marked
  br label %end
end:
  %r = phi i32 [ %rounded, %finite ], [ %kept, %nan ]
  %result = lshr i32 %r, 16
  ret i32 %result
}

; CHECK-LABEL: @lower_half_read(
; CHECK: phi
define i32 @lower_half_read(i32 %u) {
entry:
  %exponent = and i32 %u, u0x7f800000
  %special = icmp eq i32 %exponent, u0x7f800000
  br i1 %special, label %nan, label %finite
finite:
  %upper = lshr i32 %u, 16
  %odd = and i32 %upper, 1
  %biased = add i32 %u, 32767
  %rounded = add i32 %biased, %odd
  br label %end
nan:
  %lower = and i32 %u, 65535
  %empty = icmp eq i32 %lower, 0
  %marked = or i32 %u, 65536
  %kept = select i1 %empty, i32 %u, i32 %marked
  br label %end
end:
  %r = phi i32 [ %rounded, %finite ], [ %kept, %nan ]
  %result = lshr i32 %r, 15
  ret i32 %result
}

; CHECK-LABEL: @quiets_nans(
; CHECK: phi
define i32 @quiets_nans(i32 %u) {
entry:
  %exponent = and i32 %u, u0x7f800000
  %special = icmp eq i32 %exponent, u0x7f800000
  br i1 %special, label %nan, label %finite
finite:
  %upper = lshr i32 %u, 16
  %odd = and i32 %upper, 1
  %biased = add i32 %u, 32767
  %rounded = add i32 %biased, %odd
  br label %end
nan:
  %lower = and i32 %u, 65535
  %empty = icmp eq i32 %lower, 0
  %marked = or i32 %u, 4194304
  %kept = select i1 %empty, i32 %u, i32 %marked
  br label %end
end:
  %r = phi i32 [ %rounded, %finite ], [ %kept, %nan ]
  %result = lshr i32 %r, 16
  ret i32 %result
}

; CHECK-LABEL: @maximum(
; CHECK-NOT: br
; CHECK: select i1 {{.*}}, i16 32767,
; CHECK-NEXT: ret i16
define i16 @maximum(i16 %x, i16 %y) {
entry:
  %x.size = and i16 %x, 32767
  %x.nan = icmp ugt i16 %x.size, 31744
  %a = bitcast i16 %x to half
  %b = bitcast i16 %y to half
  %y.nan = fcmp uno half %b, 0.0
  br i1 %x.nan, label %first.nan, label %first.number
first.nan:
  %either = select i1 %y.nan, i16 32767, i16 %y
  br label %end
first.number:
  br i1 %y.nan, label %end, label %numbers
numbers:
  %greater = fcmp ogt half %a, %b
  %max = select i1 %greater, i16 %x, i16 %y
  br label %end
end:
  %r = phi i16 [ %either, %first.nan ], [ %x, %first.number ], [ %max, %numbers ]
  ret i16 %r
}

; CHECK-LABEL: @zero_for_two_nans(
; CHECK: phi
define i16 @zero_for_two_nans(i16 %x, i16 %y) {
entry:
  %x.size = and i16 %x, 32767
  %x.nan = icmp ugt i16 %x.size, 31744
  %a = bitcast i16 %x to half
  %b = bitcast i16 %y to half
  %y.nan = fcmp uno half %b, 0.0
  br i1 %x.nan, label %first.nan, label %first.number
first.nan:
  %either = select i1 %y.nan, i16 0, i16 %y
  br label %end
first.number:
  br i1 %y.nan, label %end, label %numbers
numbers:
  %greater = fcmp ogt half %a, %b
  %max = select i1 %greater, i16 %x, i16 %y
  br label %end
end:
  %r = phi i16 [ %either, %first.nan ], [ %x, %first.number ], [ %max, %numbers ]
  ret i16 %r
}

; CHECK-LABEL: @passes_nan_on(
; CHECK: phi
define i16 @passes_nan_on(i16 %x, i16 %y) {
entry:
  %x.size = and i16 %x, 32767
  %x.nan = icmp ugt i16 %x.size, 31744
  %a = bitcast i16 %x to half
  %b = bitcast i16 %y to half
  %y.nan = fcmp uno half %b, 0.0
  br i1 %x.nan, label %first.nan, label %first.number
first.nan:
  %either = select i1 %y.nan, i16 32767, i16 %x
  br label %end
first.number:
  br i1 %y.nan, label %end, label %numbers
numbers:
  %greater = fcmp ogt half %a, %b
  %max = select i1 %greater, i16 %x, i16 %y
  br label %end
end:
  %r = phi i16 [ %either, %first.nan ], [ %x, %first.number ], [ %max, %numbers ]
  ret i16 %r
}

; CHECK-LABEL: @infinity_too(
; CHECK: phi
define i16 @infinity_too(i16 %x, i16 %y) {
entry:
  %x.size = and i16 %x, 32767
  %x.nan = icmp ugt i16 %x.size, 31743
  %a = bitcast i16 %x to half
  %b = bitcast i16 %y to half
  %y.nan = fcmp uno half %b, 0.0
  br i1 %x.nan, label %first.nan, label %first.number
first.nan:
  %either = select i1 %y.nan, i16 32767, i16 %y
  br label %end
first.number:
  br i1 %y.nan, label %end, label %numbers
numbers:
  %greater = fcmp ogt half %a, %b
  %max = select i1 %greater, i16 %x, i16 %y
  br label %end
end:
  %r = phi i16 [ %either, %first.nan ], [ %x, %first.number ], [ %max, %numbers ]
  ret i16 %r
}
