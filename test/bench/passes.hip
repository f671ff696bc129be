// The benchmark credits a gain to the pass that earns it, and takes no figures
// from a program that fails.
// RUN: python3 %root/bench/bench.py passes --arch=gfx1100 %s | FileCheck %s
// RUN: env WRONG=1 not python3 %root/bench/bench.py passes %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WRONG

// CHECK:      not GPU timings
// CHECK:      {{^}}passes [[TOTAL:0\.[0-9]+]] [[VALU:0\.[0-9]+]] [[CYCLES:0\.[0-9]+]]{{$}}
// CHECK-NEXT: geometric mean [[TOTAL]] [[VALU]] [[CYCLES]]
// CHECK-DAG:  {{^}}idioms {{(\+[1-9][0-9.]+% +){3}changes}} 1 of 1
// CHECK-DAG:  {{^}}shuffles +0.00% +0.00% +0.00% changes 0 of 1

// WRONG-NOT: {{^}}passes
// WRONG:     error: status 1 from wavecc-run {{.*}}passes-fno-wavecc
// WRONG-NOT: geometric mean

#include <hip/hip_runtime.h>

#include <cstdlib>

__global__ void reverseBytes(unsigned *Word, unsigned Order) {
  Word[threadIdx.x] = __byte_perm(Word[threadIdx.x], 0, Order);
}

int main() {
  unsigned *Word;
  if (hipMallocManaged(&Word, 64 * sizeof *Word))
    return 2;
  *Word = 0x11223344;
  // Not a constant, so that no clone takes a share of the gain.
  const volatile unsigned Order = getenv("WRONG") ? 0x3210 : 0x0123;
  reverseBytes<<<1, 64>>>(Word, Order);
  return hipDeviceSynchronize() || *Word != 0x44332211;
}
