// What the header's functions become, and that the switch stops it.
//
// RUN: %asm --offload-arch=gfx942 %s | FileCheck %s
// RUN: %asm --offload-arch=gfx942 %s -fno-wavecc-idioms -Rpass=wavecc-idioms \
// RUN:   2>&1 | FileCheck %s --check-prefix=OFF --implicit-check-not=remark
// OFF-LABEL: {{^}}disjoint:
// OFF-NOT: wavecc.may.copy

#include <hip/hip_runtime.h>

__device__ void copyRow(float *To, const float *From) { memcpy(To, From, 32); }

extern "C" {

// CHECK-LABEL: {{^}}disjoint:
// CHECK-NOT: {{byte|s_cbranch}}
// CHECK: ScratchSize: 0
__global__ void disjoint(float *__restrict__ To, const float *__restrict__ From) {
  copyRow(To + threadIdx.x * 8, From + threadIdx.x * 8);
}

// CHECK-LABEL: {{^}}local:
// CHECK-NOT: {{byte|s_cbranch}}
// CHECK: ScratchSize: 0
__global__ void local(float *To, const float *From) {
  float Row[8];
  copyRow(Row, From + threadIdx.x * 8);
  Row[3] += 1;
  copyRow(To + threadIdx.x * 8, Row);
}

// CHECK-LABEL: {{^}}mayOverlap:
// CHECK-DAG: global_load_dwordx4
// CHECK-DAG: global_load_ubyte
// CHECK: ScratchSize: 0
__global__ void mayOverlap(float *To, const float *From) {
  copyRow(To + threadIdx.x * 8, From + threadIdx.x * 8);
}

// A test for overlap would put Row in memory.
// CHECK-LABEL: {{^}}overlapsInLocal:
// CHECK: ScratchSize: 0
// CHECK: LDSByteSize: 0
__global__ void overlapsInLocal(float *Data) {
  float Row[9] = {Data[threadIdx.x]};
  copyRow(Row + 1, Row);
  Data[threadIdx.x] = Row[8];
}

// CHECK-LABEL: {{^}}fill:
// CHECK-NOT: store_byte
// CHECK-COUNT-4: global_store_dwordx4
__global__ void fill(int *To, int Value) {
  memset(To + threadIdx.x * 16, Value, 64);
}

// CHECK-LABEL: {{^}}interleave:
// CHECK: global_load
// CHECK-NOT: {{^\s*v_}}
// CHECK: v_perm_b32
// CHECK-NEXT: global_store
__global__ void interleave(uint2 *Pairs) {
  uint2 Pair = Pairs[threadIdx.x];
  Pairs[threadIdx.x].x = __byte_perm(Pair.x, Pair.y, 0x5140);
}
}
