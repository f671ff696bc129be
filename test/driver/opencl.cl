// RUN: rm -rf %t && mkdir %t && cd %t

// printf must leave no undefined symbol, at any level of optimisation.
// DEFINE: %{linked} = -o k.hsaco && llvm-readelf -h --dyn-syms k.hsaco | FileCheck %s
// RUN: wavecc %s --offload-arch=gfx942 %{linked}
// RUN: wavecc %s --offload-arch=gfx1100 -cl-std=CL2.0 %{linked}
// RUN: wavecc %s -mcpu=gfx90a -O0 %{linked}
// RUN: wavecc %s --offload-arch=gfx942 -cl-fast-relaxed-math -cl-denorms-are-zero -fno-wavecc %{linked}
// RUN: wavecc %s --offload-arch=gfx942 -c -o k.o && wavecc k.o %{linked}
// RUN: cp %s kernel.txt && wavecc -x cl kernel.txt --offload-arch=gfx942 --genco %{linked}
// CHECK: DYN (Shared object file)
// CHECK: 0: {{.*}} UND
// CHECK-NOT: UND
// CHECK: report.kd
// CHECK-NOT: UND

// The libraries are inlined, and local memory draws no warning.
// RUN: wavecc %s --offload-arch=gfx942 -Werror -S -o - | FileCheck %s --check-prefix=ASM --implicit-check-not=s_swappc
// ASM: .amdhsa_kernel report

// Functions may lie in other files.
// RUN: echo 'void missing(void) { printf("other"); }' > other.cl
// RUN: wavecc %s other.cl -DMISSING --offload-arch=gfx942 %{linked}

// RUN: wavecc %s --offload-arch=gfx942,gfx1100 -MMD -o bundle && grep -A1 '^bundle:' bundle.d | grep opencl.cl
// RUN: clang-offload-bundler -list -type=o -input=bundle | FileCheck %s --check-prefix=BUNDLE
// BUNDLE-DAG: --gfx942
// BUNDLE-DAG: --gfx1100
// RUN: not wavecc %s --offload-arch=gfx942,gfx1100 -S 2>&1 | FileCheck %s --check-prefix=ONE
// ONE: error: this output from OpenCL holds one target, and gfx1100, gfx942 are given

// RUN: not wavecc %s --offload-arch=gfx942 -DMISSING -o bad.hsaco 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not test -e bad.hsaco
// MISSING: undefined {{.*}}symbol: missing

void missing(void);

kernel void report(global float *Data) {
  local float Shared[64];
  size_t Id = get_global_id(0);
  Shared[Id] = Data[Id];
  barrier(CLK_LOCAL_MEM_FENCE);
  Data[Id] = Shared[63 - Id];
  printf("%f\n", sin(Data[Id]));
#if __OPENCL_C_VERSION__ >= 200
  Data[Id] = work_group_reduce_add(Data[Id]);
#endif
#ifdef MISSING
  missing();
#endif
}
