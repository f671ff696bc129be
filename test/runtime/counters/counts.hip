// RUN: wavecc -fno-wavecc -O3 --offload-arch=gfx90a %s -o %t
// RUN: wavecc-run --threads=1 --stats=%t.json %t
// RUN: FileCheck %s < %t.json
// Counts do not depend on the number of threads.
// RUN: wavecc-run --threads=4 --stats=%t.again.json %t
// RUN: diff %t.json %t.again.json

#include <hip/hip_runtime.h>

// ROCm's rocprofiler-compute publishes an MI200's counters for such a copy: 24
// instructions a wave, of which 10 VALU, 3 SALU, 4 SMEM, 2 VMEM and 1 branch.
extern "C" __global__ void copy(double *From, double *, double *To, int Count, int) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Count)
    To[Index] = From[Index];
}
// CHECK-LABEL: "name": "copy"
// CHECK:      "waves": 1000,
// CHECK:      "total": 24000,
// CHECK-NEXT: "valu": 10000,
// CHECK-NEXT: "salu": 3000,
// CHECK-NEXT: "smem": 4000,
// CHECK-NEXT: "vmem": 2000,
// CHECK-NEXT: "lds": 0,
// CHECK-NEXT: "branch": 1000,
// CHECK-NEXT: "flat": 0,
// CHECK-NEXT: "scratch": 0
// CHECK:      "memory_round_trips": 1000,

// Written out, so that the counts follow from the source. The first wait
// retires two loads, the second none and the third one.
extern "C" __global__ void mixed(int *Data) {
  asm volatile("global_load_dword v10, %0, off\n"
               "flat_load_dword v11, %0\n"
               "s_waitcnt vmcnt(0) lgkmcnt(0)\n"
               "global_store_dword %0, v10, off\n"
               "s_waitcnt vmcnt(0)\n"
               "ds_swizzle_b32 v11, v11\n"
               "global_load_dword v10, %0, off\n"
               "s_waitcnt vmcnt(0) lgkmcnt(0)" ::"v"(Data)
               : "v10", "v11");
}
// CHECK-LABEL: "name": "mixed"
// CHECK:      "launches": 2,
// CHECK:      "vmem": 8,
// CHECK-NEXT: "lds": 2,
// CHECK-NEXT: "branch": 0,
// CHECK-NEXT: "flat": 2,
// CHECK:      "memory_round_trips": 4,

extern "C" __global__ void spill(int *Data) {
  int Array[1024];
  Array[threadIdx.x] = 1;
  *Data = Array[threadIdx.y];
}
// CHECK-LABEL: "name": "spill"
// CHECK:      "vmem": 3,
// CHECK:      "scratch": 2

int main() {
  constexpr int Count = 64000;
  double *From, *To;
  if (hipMalloc(&From, Count * sizeof *From) || hipMalloc(&To, Count * sizeof *To))
    return 1;
  copy<<<Count / 256, 256>>>(From, nullptr, To, Count, 0);
  mixed<<<1, 64>>>(reinterpret_cast<int *>(To));
  mixed<<<1, 64>>>(reinterpret_cast<int *>(To));
  spill<<<1, 64>>>(reinterpret_cast<int *>(To));
  return hipDeviceSynchronize();
}
