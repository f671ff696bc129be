// A barrier that a block of one wave skips still keeps accesses in order.
// RUN: %build-program
// RUN: %variants --arch=gfx942 %t | FileCheck %s
// RUN: %variants --arch=gfx90a %t | FileCheck %s
// RUN: %variants --arch=gfx1100 %t | FileCheck %s
// RUN: wavecc -O3 %s --offload-arch=gfx942 --offload-device-only -S -emit-llvm \
// RUN:   -o - | FileCheck %s --check-prefix=IR

// IR-LABEL: define {{.*}} @byBound(
// IR: store i32 %{{.*}}, ptr addrspace(3)
// IR: fence syncscope("wavefront") acq_rel
// IR: load i32, ptr addrspace(3)

#include <hip/hip_runtime.h>

#include <utility>

constexpr unsigned Threads = 32;

// Stock Clang merges two equal tests, and then reorders accesses itself. So only
// a vote, which is always a barrier, may stand in both places.
#define EXCHANGE(Name, Bounds, First, Second)                                  \
  extern "C" __global__ void Bounds Name(unsigned *Out, int Waves) {           \
    __shared__ unsigned Cells[Threads + 1];                                    \
    unsigned T = threadIdx.x;                                                  \
    Cells[T] = 1;                                                              \
    First;                                                                     \
    Cells[T + 1] = T + 100;                                                    \
    Second;                                                                    \
    Out[blockIdx.x * blockDim.x + T] = Cells[T];                               \
  }

// CHECK: byVote ran 0 original, 1 clone
EXCHANGE(byVote, , if (__syncthreads_or(T == 999)) return,
         if (__syncthreads_or(T == 1000)) return)
// CHECK: byShape ran 0 original, 1 clone
EXCHANGE(byShape, , __syncthreads(), if (blockDim.x > warpSize) __syncthreads())
// CHECK: byArgument ran 0 original, 1 clone
EXCHANGE(byArgument, , __syncthreads(), if (Waves > 1) __syncthreads())
// CHECK: byBound ran 1 original, 0 clone
EXCHANGE(byBound, __launch_bounds__(32), __syncthreads(),
         if (blockDim.x > 32) __syncthreads())

// Stock Clang gives assembly each lane's own value, whatever the constraint.
extern "C" __global__ void ownOperand(unsigned *Out) {
  asm("v_mov_b32 %0, %1" : "=v"(Out[threadIdx.x]) : "r"(threadIdx.x + 99));
}

static unsigned *Out;

static void check() {
  if (hipDeviceSynchronize())
    std::exit(1);
  for (unsigned T = 1; T < Threads; ++T)
    if (std::exchange(Out[T], 0) != T + 99)
      std::exit(2);
}

int main() {
  if (hipMallocManaged(&Out, Threads * sizeof *Out))
    return 1;
  byVote<<<1, Threads>>>(Out, 1);
  check();
  byShape<<<1, Threads>>>(Out, 1);
  check();
  byArgument<<<1, Threads>>>(Out, 1);
  check();
  // No route but the runtime's own leads past the clones.
  hipFunction_t Original;
  int Waves = 1;
  void *Arguments[] = {&Out, &Waves};
  if (hipGetFuncBySymbol(&Original, reinterpret_cast<void *>(byBound)) ||
      hipModuleLaunchKernel(Original, 1, 1, 1, Threads, 1, 1, 0, nullptr,
                            Arguments, nullptr))
    return 1;
  check();
  ownOperand<<<1, Threads>>>(Out);
  check();
}
