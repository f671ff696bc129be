// In a device link, a clone takes nothing from its original.
// RUN: wavecc -O3 -fgpu-rdc --offload-arch=gfx942 -c %s -DCALLEES -o %t.callees.o
// RUN: wavecc -O3 -fgpu-rdc --offload-arch=gfx942 -c %s -g -o %t.kernels.o
// RUN: wavecc -O3 -fgpu-rdc --offload-arch=gfx942 %t.callees.o %t.kernels.o -o %t
// RUN: %variants %t | FileCheck %s
// RUN: llvm-objcopy --dump-section .hip_fatbin=%t.bundle %t
// RUN: clang-offload-bundler --unbundle --type=o --input=%t.bundle \
// RUN:   --targets=hipv4-amdgcn-amd-amdhsa--gfx942 --output=%t.hsaco
// RUN: llvm-nm %t.hsaco | FileCheck %s --check-prefix=SYMBOLS \
// RUN:   --implicit-check-not=lengthy --implicit-check-not=lds.offset.table
// SYMBOLS: mirrored

#include <hip/hip_runtime.h>

__device__ unsigned lengthy(unsigned Value);
__device__ unsigned mirrored(unsigned Value);
__device__ unsigned mirroredToo(unsigned Value);
extern __device__ unsigned Calls;

__host__ __device__ __forceinline__ unsigned scramble(unsigned Value) {
#pragma unroll
  for (unsigned Round = 1; Round < 700; ++Round)
    Value = (Value ^ Value >> (Round % 13 + 1)) * (2 * Round + 1);
  return Value;
}

#ifdef CALLEES
__device__ unsigned Calls;

__device__ unsigned lengthy(unsigned Value) { return scramble(Value); }

template <int Size>
__device__ __attribute__((noinline)) unsigned exchange(unsigned Value) {
  __shared__ unsigned Tile[Size];
  Tile[threadIdx.x] = Value;
  __syncthreads();
  return Tile[blockDim.x - 1 - threadIdx.x];
}

__device__ __attribute__((noinline)) unsigned mirrored(unsigned Value) {
  atomicAdd(&Calls, 1);
  return exchange<128>(Value);
}

__device__ unsigned mirroredToo(unsigned Value) { return exchange<256>(Value); }
#else
__global__ void first(unsigned *Out) {
  unsigned I = blockIdx.x * blockDim.x + threadIdx.x;
  Out[I] = mirrored(lengthy(I));
}

__global__ void second(unsigned *Out) {
  unsigned I = blockIdx.x * blockDim.x + threadIdx.x;
  Out[I] = mirroredToo(Out[I]) + Calls;
}

// CHECK: first ran 1 original, 1 clone
// CHECK: second ran 1 original, 1 clone
int main() {
  unsigned *Out = nullptr, Launched = 0;
  if (hipMallocManaged(&Out, 128 * sizeof *Out))
    return 1;
  for (unsigned Extra : {0, 64}) {
    unsigned Threads = 64, &Hidden = Threads;
    Hidden += Extra;
    first<<<1, Threads>>>(Out);
    second<<<1, Threads>>>(Out);
    Launched += Threads;
    if (hipDeviceSynchronize())
      return 1;
    for (unsigned I = 0; I < Threads; ++I)
      if (Out[I] != scramble(I) + Launched)
        return 1;
  }
}
#endif
