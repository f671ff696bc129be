// Each kind of output that a HIP source can give.
// RUN: rm -rf %t && mkdir %t && cd %t

// One executable holds wave64 beside wave32, and is an ordinary binary.
// RUN: wavecc %bare %s --offload-arch=gfx942,gfx1100 --offload-arch=gfx90a:xnack- -o main
// RUN: llvm-strings main | FileCheck %s --check-prefix=FAT
// RUN: llvm-readelf -d main | %without-conda-path | FileCheck %s --check-prefix=NEEDS --implicit-check-not=PATH
// FAT-DAG: hipv4-amdgcn-amd-amdhsa--gfx1100
// FAT-DAG: hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-
// FAT-DAG: hipv4-amdgcn-amd-amdhsa--gfx942
// NEEDS: Shared library: [libamdhip64.so.{{[0-9]+}}]

// RUN: wavecc %bare %s --offload-arch=gfx942 --offload-device-only -S -o - | FileCheck %s --check-prefix=ASM
// ASM: .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
// ASM: global_store_dword
// RUN: wavecc %bare %s --offload-arch=gfx942 --offload-device-only -S -emit-llvm -o - | FileCheck %s --check-prefix=IR
// IR: define {{.*}}amdgpu_kernel void @_Z4fillPi

// RUN: wavecc %bare %s --offload-arch=gfx942,gfx1100 --genco -o bundle
// RUN: clang-offload-bundler -list -type=o -input=bundle | FileCheck %s --check-prefix=BUNDLE
// BUNDLE-DAG: --gfx942
// BUNDLE-DAG: --gfx1100
// RUN: wavecc %bare %s --offload-arch=gfx942 --genco --no-gpu-bundle-output -o elf
// RUN: llvm-readelf -h elf | FileCheck %s --check-prefix=ELF
// ELF: DYN (Shared object file)
// ELF: AMDGPU

// The root's bundler takes entries as ROCm 6 spells them.
// RUN: %rocm/llvm/bin/clang-offload-bundler -type=o -input=/dev/null -input=elf -output=by-hand \
// RUN:   -targets=host-x86_64-unknown-linux,hipv4-amdgcn-amd-amdhsa-gfx942
// RUN: clang-offload-bundler -type=o -unbundle -input=by-hand -output=back -targets=hipv4-amdgcn-amd-amdhsa--gfx942
// RUN: cmp elf back
// RUN: wavecc %bare %s --offload-host-only -c -o host.o && llvm-nm host.o | grep 'U __hip_fatbin$'

// Running the targets side by side changes nothing.
// RUN: wavecc %bare -c %s --offload-arch=gfx942,gfx1100 -o a.o -parallel-jobs=1 && mv a.o serial.o
// RUN: wavecc %bare -c %s --offload-arch=gfx942,gfx1100 -o a.o -parallel-jobs=2 && cmp a.o serial.o

// A shared library, a program that needs the runtime only through it, and
// Clang's own static libraries.
// RUN: wavecc %bare %s -Dmain=run --offload-arch=gfx942 -fPIC -shared -o libk.so
// RUN: echo 'int run(); int main() { return run(); }' > user.cpp
// RUN: %rocm/llvm/bin/clang++ user.cpp libk.so -o user
// RUN: wavecc %bare %s --offload-arch=gfx942 --emit-static-lib -o libk.a
// RUN: llvm-nm libk.a | FileCheck %s --check-prefix=STATIC
// STATIC: T main

__global__ void fill(int *Out) { *Out = 7; }

volatile float Wide = 1;
int main() { return static_cast<__bf16>(Wide) != 1; }
