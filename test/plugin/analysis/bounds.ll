; RUN: %gpu-opt -passes='print<wavecc-bounds>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --match-full-lines

; CHECK-LABEL: wavecc-bounds of @global_id:
; CHECK: %i: [0, 256 * gridDim.x - 1]
; CHECK-NEXT: if gridDim.x in [1, 2147483647]
; CHECK-NEXT: if -256 * gridDim.x + 2147483648 >= 0
define amdgpu_kernel void @global_id() #0 !reqd_work_group_size !0 {
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %block, 8
  %i = add i32 %first, %t
  ret void
}

; CHECK-LABEL: wavecc-bounds of @flags_are_not_trusted:
; CHECK: %i: [0, 256 * gridDim.x - 1]
; CHECK-NEXT: if gridDim.x in [1, 2147483647]
; CHECK-NEXT: if -256 * gridDim.x + 2147483648 >= 0
define amdgpu_kernel void @flags_are_not_trusted() #0 !reqd_work_group_size !0 {
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl nsw i32 %block, 8
  %i = add nsw i32 %first, %t
  ret void
}

; CHECK-LABEL: wavecc-bounds of @product_of_arguments:
; CHECK-NEXT: %area: [mul(arg0, arg1), mul(arg0, arg1)]
; CHECK-NEXT: if arg0 in [0, 2147483647]
; CHECK-NEXT: if arg1 in [0, 2147483647]
; CHECK-NEXT: if -mul(arg0, arg1) + 2147483647 >= 0
define amdgpu_kernel void @product_of_arguments(i32 %w, i32 %h) {
  %area = mul i32 %w, %h
  ret void
}

; CHECK-LABEL: wavecc-bounds of @member_of_an_argument:
; CHECK-NEXT: %n: [arg0@4, arg0@4]
define amdgpu_kernel void @member_of_an_argument(ptr addrspace(4) byref({i32, i32}) %s) {
  %field = getelementptr i8, ptr addrspace(4) %s, i64 4
  %n = load i32, ptr addrspace(4) %field
  ret void
}

; CHECK-LABEL: wavecc-bounds of @loaded_value_may_wrap:
; CHECK: %next: [-2147483648, 2147483647]
; CHECK-NOT: if {{.*}}
define amdgpu_kernel void @loaded_value_may_wrap(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  %next = add i32 %x, 1
  ret void
}

; Even small launches would overflow, so nothing is assumed.
; CHECK-LABEL: wavecc-bounds of @hash_is_meant_to_wrap:
; CHECK-NEXT: %hash: [-2147483648, 2147483647]
; CHECK-NOT: if {{.*}}
define amdgpu_kernel void @hash_is_meant_to_wrap(i32 %seed) {
  %hash = mul i32 %seed, 1103515245
  ret void
}

; CHECK-LABEL: wavecc-bounds of @only_unsigned_test_bounds_both_ends:
; CHECK: %checked: [0, arg1 - 1]
; CHECK: %half.checked: [-2147483648, arg1 - 1]
define amdgpu_kernel void @only_unsigned_test_bounds_both_ends(ptr addrspace(1) %p, i32 %n) {
  %x = load i32, ptr addrspace(1) %p
  %below = icmp ult i32 %x, %n
  br i1 %below, label %unsigned, label %else
unsigned:
  %checked = freeze i32 %x
  ret void
else:
  %less = icmp slt i32 %x, %n
  br i1 %less, label %signed, label %exit
signed:
  %half.checked = freeze i32 %x
  ret void
exit:
  ret void
}

; CHECK-LABEL: wavecc-bounds of @counter_stays_below_its_limit:
; CHECK-NEXT: %k: [0, max(0, arg0 - 1)]
define amdgpu_kernel void @counter_stays_below_its_limit(i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %k, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: wavecc-bounds of @counter_meets_its_limit:
; CHECK-NEXT: %k: [0, max(0, arg0 - 1)]
; CHECK: if arg0 - 1 >= 0
define amdgpu_kernel void @counter_meets_its_limit(i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %k, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: wavecc-bounds of @counter_may_step_over_its_limit:
; CHECK-NEXT: %k: [-2147483648, {{214748364[67]}}]
define amdgpu_kernel void @counter_may_step_over_its_limit(i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %k, 2
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Only a launch in which the quotient is zero could show that this does not wrap.
; CHECK-LABEL: wavecc-bounds of @unbounded_term:
; CHECK: %sum: [-2147483648, 2147483647]
; CHECK-NOT: if {{.*}}
define amdgpu_kernel void @unbounded_term(ptr addrspace(1) %p, i32 %n) #0 {
  %loaded = load i32, ptr addrspace(1) %p
  %blocks = lshr i32 %n, 5
  %sum = add i32 %loaded, %blocks
  ret void
}

; The second element lies at byte 8 of the argument, not at byte 4.
; CHECK-LABEL: wavecc-bounds of @truncated_vector:
; CHECK-NOT: {{.*}}arg0@4{{.*}}
define amdgpu_kernel void @truncated_vector(<2 x i64> %wide) {
  %narrow = trunc <2 x i64> %wide to <2 x i32>
  %second = extractelement <2 x i32> %narrow, i64 1
  ret void
}

attributes #0 = { "uniform-work-group-size"="true" }
!0 = !{i32 256, i32 1, i32 1}
