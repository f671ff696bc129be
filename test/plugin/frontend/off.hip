// RUN: %asm --offload-arch=gfx942 %s | FileCheck %s
// RUN: wavecc -c --offload-arch=gfx942 -Werror %s -o %t.o
// RUN: not %asm --offload-arch=gfx942 -DMISPLACED %s 2>&1 | FileCheck %s --check-prefix=ERROR

// The mark survives into the device link.
// RUN: wavecc -O3 -fgpu-rdc --offload-arch=gfx942 -shared -fPIC %s -o %t.so -Rpass=wavecc 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RDC --implicit-check-not='LDS memory'

#include <hip/hip_runtime.h>

// CHECK-LABEL: off:
// CHECK: flat_store
extern "C" [[wavecc::off]] __global__ void off() {
  __shared__ int Tile[64];
  static_cast<volatile int *>(Tile)[threadIdx.x] = 1;
}

// CHECK-LABEL: {{^_Z.*}}offTemplate{{.*}}:
// CHECK: flat_store
template <typename T> __attribute__((wavecc_off)) __global__ void offTemplate() {
  __shared__ T Tile[64];
  static_cast<volatile T *>(Tile)[threadIdx.x] = 1;
}
template __global__ void offTemplate<int>();

// CHECK-LABEL: on:
// CHECK: ds_write
extern "C" __global__ void on() {
  __shared__ int Tile[64];
  // RDC: off.hip:[[@LINE+1]]:{{.*}}flat access now goes to LDS memory
  static_cast<volatile int *>(Tile)[threadIdx.x] = 1;
}

#ifdef MISPLACED
// ERROR: error: 'wavecc::off' attribute only applies to functions
[[wavecc::off]] int Variable;
#endif
