// --static works for OpenCL, and for targets that the simulator lacks.
// RUN: wavecc-compare --static %s --offload-arch=gfx1201 --offload-arch=gfx906 \
// RUN:   -cl-std=CL2.0 | FileCheck %s
// CHECK:      gfx1201: the compiled code, stock -> wavecc
// CHECK-NEXT: kernel instructions VGPRs scratch B LDS B flat occupancy
// CHECK-NEXT: empty 1 -> 1
// The flat store is in the function that the kernel calls.
// CHECK-NEXT: caller {{.*}} 1024 -> 1024 1 -> 0
// CHECK-NEXT: all kernels
// CHECK:      gfx906: the compiled code
// CHECK-NOT:  verdict

// RUN: wavecc-compare --static %s -cl-std=CL2.0 --json | python3 -m json.tool \
// RUN:   | FileCheck %s --check-prefix=JSON
// JSON:      "verdict": null
// JSON:      "arch": "gfx942"
// JSON:      "name": "caller"
// JSON:      "stock": {
// JSON-NEXT: "code": {
// JSON:      "flat_accesses": 1
// JSON:      "wavecc": {
// JSON:      "flat_accesses": 0
// JSON:      "pass": "address-spaces"

kernel void empty(void) {}

__attribute__((noinline)) void put(volatile int *Slot, int Value) {
  *Slot = Value;
}

kernel void caller(global int *Out) {
  local int Shared[256];
  put(&Shared[get_local_id(0)], Out[0]);
  barrier(CLK_LOCAL_MEM_FENCE);
  Out[1] = Shared[3];
}
