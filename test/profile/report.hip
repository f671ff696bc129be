// The figures of a program that uses HIP's own headers. Code from those is
// charged to the line that calls it.
// RUN: wavecc -g -O3 --offload-arch=gfx90a -fno-wavecc-coarsen %s -o %t
// RUN: %profile --json=%t.json --board=mi210 --timing-effort=2 %t > %t.txt
// RUN: FileCheck %s < %t.txt --implicit-check-not=.h:
// CHECK:      the program's own output
// CHECK:      Predicted for mi210 (gfx90a), not measured: {{.*}} us in kernels.
// CHECK-NOT:  Note: {{The model|Blocks|Compile|Source}}
// CHECK:      time share launches each of limit limited by kernel
// CHECK-NEXT: us {{[0-9]+}}% 2 {{.*}} us {{[0-9]+}}% {{.*}} gather
// CHECK-NEXT: fill(
// CHECK-NEXT: fill(
// CHECK:      {{^}}gather
// CHECK-NEXT: limited by {{.*}}, which takes {{.*}} us of {{.*}} us ({{[0-9]+}}%)
// CHECK-NEXT: rates {{.*}}B/s at memory, {{.*}}B/s at L2
// CHECK-NEXT: grid 104 blocks of 256 threads; 100% of the GPU has work
// CHECK-NEXT: occupancy up to 32 of 32 waves a multiprocessor; {{.*}} 1,024 B of LDS
// CHECK:      time instrs asked moved L1 hit L2 hit conflicts idle line source

// A saved prediction gives the same report, but for the program's output.
// RUN: wavecc-profile --from=%t.json > %t.again
// RUN: tail -n +3 %t.txt | diff - %t.again

// RUN: wavecc-profile --from=%t.json --kernel=gath --rows=1 --instructions \
// RUN:   --counters | FileCheck %s --check-prefix=ONE --implicit-check-not=fill
// ONE:       line instruction
// ONE-NEXT:  report.hip:{{[0-9]+}} global_load_dword
// ONE-EMPTY:
// ONE-NEXT:  SQ_WAVES 832
// ONE:       SQ_INSTS_VMEM_RD 832
// ONE:       SQ_LDS_BANK_CONFLICT 4,992

// RUN: wavecc-profile --from=%t.json --rows=1 | grep 'and 2 more kernels'
// RUN: wavecc-profile --from=%t.json --kernel=absent \
// RUN:   | grep 'No name matches --kernel, among 3 kernels'

// RUN: %profile --only-samples --arch=gfx90a %t large | grep 'Blocks were skipped'

#include <algorithm>
#include <cstdio>
#include <hip/hip_runtime.h>

// 53,248 threads each ask for 4 bytes of a line of 64.
// CHECK-NEXT: 213 kB 3.41 MB 0% {{.*}} report.hip:[[#@LINE+6]] Tile[threadIdx.x] = std::max
// CHECK:      Findings
// CHECK:      1. gather: each lane reads another cache line here
// CHECK-NEXT: report.hip:[[#@LINE+3]]
__global__ void gather(float *Out, const float *In) {
  __shared__ float Tile[256];
  Tile[threadIdx.x] = std::max(__ldg(&In[(blockIdx.x * 256 + threadIdx.x) * 32]), 1.0f);
  __syncthreads();
  float Value = *static_cast<volatile float *>(&Tile[threadIdx.x * 4 % 256]);
  if (threadIdx.x % 4 == 0)
    Out[blockIdx.x * 64 + threadIdx.x / 4] = Value;
}

__global__ void fill(float *Out) { *Out = 1; }
__global__ void fill(int *Out) { *Out = 1; }

int main(int Count, char **) {
  float *Out, *In;
  (void)hipMalloc(&Out, 1 << 20);
  (void)hipMalloc(&In, 1 << 23);
  gather<<<104, 256>>>(Out, In);
  gather<<<104, 256>>>(Out, In);
  fill<<<Count > 1 ? 1 << 20 : 1, 64>>>(Out);
  fill<<<1, 64>>>(reinterpret_cast<int *>(Out));
  puts("the program's own output");
  return hipDeviceSynchronize();
}
