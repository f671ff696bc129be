// The plugins in plain Clang and lld, and each pass by name in opt.

// DEFINE: %{clang} = clang -O3 -nogpuinc -nogpulib --offload-arch=gfx942 --offload-device-only \
// DEFINE:   -I %root/test/compare/Inputs -fplugin=%frontend -fpass-plugin=%passes %s
// RUN: %{clang} -S -o - | FileCheck %s --check-prefixes=CHECK,ON
// RUN: %{clang} -S -o - -O1 | FileCheck %s --check-prefix=ON
// RUN: %{clang} -S -o - -Xclang -load -Xclang %passes -mllvm -wavecc-disable=address-spaces \
// RUN:   | FileCheck %s --check-prefixes=CHECK,OFF

// RUN: clang -O3 -nogpuinc -nogpulib --offload-arch=gfx942 --offload-device-only -fgpu-rdc -c \
// RUN:   -I %root/test/compare/Inputs --no-gpu-bundle-output -emit-llvm %s -o %t.bc
// RUN: ld.lld -shared --load-pass-plugin=%passes -plugin-opt=mcpu=gfx942 %t.bc -o %t.so
// RUN: llvm-objdump -d %t.so | FileCheck %s --check-prefixes=CHECK,ON

// RUN: %opt %t.bc -verify-each -passes=wavecc-prepare,wavecc-restrict,wavecc-aggregates,wavecc-address-spaces,wavecc-offsets,wavecc-cluster,wavecc-sink \
// RUN:   | FileCheck %s --check-prefix=IR

// Host code is left alone.
// RUN: echo 'int f(int *p, int c) { return c ? p[c + 1] : 0; }' > %t.c
// RUN: clang -O2 -S %t.c -o %t.plain.s
// RUN: clang -O2 -S %t.c -o %t.plugin.s -fplugin=%frontend -fpass-plugin=%passes
// RUN: diff %t.plain.s %t.plugin.s

#include "tiny-hip.h"

// The sum is sign-extended after the addition, and no offset is split off.
// CHECK-LABEL: narrow{{>?}}:
// CHECK: v_add_u16
// CHECK-NOT: offset:4
// CHECK: s_endpgm
extern "C" __global__ void narrow(float *Middle, const signed char *Index) {
  signed char C = Index[thread()];
  Middle[++C] = 0;
}

// ON: ds_write
// OFF: flat_store
// IR: store volatile i32 1, ptr addrspace(3)
extern "C" __global__ void lds() {
  __shared__ int Tile[64];
  static_cast<volatile int *>(Tile)[thread()] = 1;
}
