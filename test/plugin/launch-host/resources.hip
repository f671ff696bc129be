// A clone is launched only if every target has it, and on none does it need
// more than its original.
// RUN: %by-hand --offload-arch=gfx942,gfx1100 %s -o %t \
// RUN:   -Rpass-missed=wavecc-launch 2>&1 | FileCheck %s --check-prefix=REMARK \
// RUN:   --implicit-check-not=remark:
// RUN: %variants %t | FileCheck %s

#include "Expect.h"

#define KERNEL extern "C" __global__ void

template <int Count> __device__ void useLds(int *Out) {
  __shared__ volatile int Shared[Count];
  Shared[threadIdx.x] = 1;
  *Out = Shared[*Out];
}

__device__ void useScratch(int *Out) {
  volatile int Local[64];
  Local[*Out] = 1;
}

__device__ void useRegisters() { asm volatile("" ::: "v200"); }

KERNEL same(int *) {}
KERNEL same_clone(int *) {}
KERNEL moreLds(int *Out) { useLds<64>(Out); }
KERNEL moreLds_clone(int *Out) { useLds<128>(Out); }
KERNEL lessLds(int *Out) { useLds<1024>(Out); }
KERNEL lessLds_clone(int *Out) { useLds<64>(Out); }
KERNEL moreScratch(int *) {}
KERNEL moreScratch_clone(int *Out) { useScratch(Out); }
KERNEL fewerWaves(int *) {}
KERNEL __launch_bounds__(64) fewerWaves_clone(int *) { useRegisters(); }
KERNEL lessScratch(int *Out) { useScratch(Out); }
KERNEL __launch_bounds__(64) lessScratch_clone(int *) { useRegisters(); }
KERNEL queried(int *Out) { useScratch(Out); }
KERNEL __launch_bounds__(64) queried_clone(int *) { useRegisters(); }
KERNEL __launch_bounds__(32) bounded(int *) {}
KERNEL bounded_clone(int *) {}
KERNEL oneTarget(int *) {}
KERNEL oneTarget_clone(int *) {}
KERNEL listedOnly(int *) {}

__device__ char Clones[] = "same 64 0 0  moreLds 64 0 0  lessLds 64 0 0 "
                           "moreScratch 64 0 0  fewerWaves 64 0 0 "
                           "lessScratch 64 0 0  queried 64 0 0  bounded 64 0 0 "
#ifdef __gfx942__
                           "oneTarget 64 0 0 "
#endif
                           "listedOnly 64 0 0";

int main() {
  int *Out = deviceArray<int>(1);
  OK(hipMemset(Out, 0, sizeof(int)));
  // CHECK: same ran 0 original, 1 clone
  same<<<1, 64>>>(Out);
  // CHECK-NEXT: moreLds ran 1 original, 0 clone
  // REMARK: resources.hip:[[@LINE+1]]:{{.*}} remark: the clone 'test' is never launched: on gfx1100 it needs 512 bytes of LDS, against 256
  moreLds<<<1, 64>>>(Out);
  // CHECK-NEXT: moreScratch ran 1 original, 0 clone
  // REMARK: remark: {{.*}} bytes of scratch, against 0
  moreScratch<<<1, 64>>>(Out);
  // CHECK-NEXT: fewerWaves ran 1 original, 0 clone
  // REMARK: remark: {{.*}} on gfx1100 its occupancy is 7 waves, against 16
  fewerWaves<<<1, 64>>>(Out);
  // CHECK-NEXT: lessScratch ran 0 original, 1 clone
  lessScratch<<<1, 64>>>(Out);
  int Blocks = 0;
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&Blocks, queried, 64, 0));
  // CHECK-NEXT: queried ran 1 original, 0 clone
  // REMARK: remark: {{.*}} may ask for the kernel's occupancy, and the clone's may be lower
  queried<<<1, 64>>>(Out);
  // REMARK: remark: {{.*}} 64 threads exceed the launch bound of 32
  bounded<<<1, 64>>>(Out);
  EQUAL(hipGetLastError(), hipErrorLaunchFailure);
  // CHECK-NEXT: oneTarget ran 1 original, 0 clone
  // REMARK: remark: {{.*}} it does not exist for gfx1100
  oneTarget<<<1, 64>>>(Out);
  // CHECK-NEXT: listedOnly ran 1 original, 0 clone
  // REMARK: remark: {{.*}} it does not exist for gfx1100
  listedOnly<<<1, 64>>>(Out);

  // The clone would have room for what the original must be refused.
  // CHECK-NEXT: lessLds ran 0 original, 1 clone
  lessLds<<<1, 64, 60 * 1024>>>(Out);
  OK(hipGetLastError());
  lessLds<<<1, 64, 60 * 1024 + 1>>>(Out);
  EQUAL(hipGetLastError(), hipErrorInvalidValue);
}
