// Each check fires, says where, and fails the run.
// RUN: wavecc -O2 -g --offload-arch=gfx942,gfx90a,gfx1100 %s -o %t
// DEFINE: %{case} =
// DEFINE: %{on} = not wavecc-run --max-instructions=100000000
// DEFINE: %{check} = %t %{case} 2>&1 | FileCheck %s --check-prefix=%{case}
// DEFINE: %{fails} = %{on} --arch=gfx942 %{check} && \
// DEFINE:   %{on} --arch=gfx90a %{check} && %{on} --arch=gfx1100 %{check}

#include <hip/hip_runtime.h>
#include <string_view>

__global__ void write(int *Out, int Shift) {
  Out[int(blockIdx.x * blockDim.x + threadIdx.x) + Shift] = 1;
}
// REDEFINE: %{case} = AFTER
// RUN: %{fails}
// AFTER:      out-of-bounds global write of 4 bytes
// AFTER-NEXT: kernel: write(int*, int)
// AFTER-NEXT: block: (1, 0, 0)
// AFTER-NEXT: thread: (127, 0, 0)
// AFTER-NEXT: instruction: global_store_{{.*}} at 0x
// AFTER-NEXT: source: {{.*}}faults.hip:[[@LINE-9]]:{{[0-9]+}} in write
// AFTER-NEXT: address: 0x
// AFTER-NEXT: nearest: 0 bytes after the 1024-byte allocation of device memory

// RUN: wavecc-run --no-checks %t AFTER

// REDEFINE: %{case} = BEFORE
// RUN: %{fails}
// BEFORE: thread: (0, 0, 0)
// BEFORE: nearest: 8 bytes before the 1024-byte allocation

// REDEFINE: %{case} = FREED
// RUN: %{fails}
// FREED: global write of 4 bytes in freed memory
// FREED: nearest: 0 bytes into the freed 1024-byte allocation

// REDEFINE: %{case} = NULL
// RUN: %{fails}
// NULL: this is a null pointer

// REDEFINE: %{case} = HOST
// RUN: %{fails}
// HOST: this may be a pointer to ordinary host memory

// REDEFINE: %{case} = WILD
// RUN: %{fails}
// WILD: address: 0x8000000000000000

__global__ void readUniform(const int *__restrict__ In, int *Out, int Index) {
  *Out = In[Index];
}
// REDEFINE: %{case} = SCALAR
// RUN: %{fails}
// SCALAR: out-of-bounds global read of 4 bytes
// SCALAR: instruction: s_load_

__global__ void sumUniform(const int *__restrict__ In, int *Out) {
  *Out = In[0] + In[1] + In[2] + In[3];
}
// REDEFINE: %{case} = SCALARS
// RUN: %{fails}
// SCALARS: out-of-bounds global read of 16 bytes

__global__ void readVectors(const float4 *In, float *Out) {
  float4 V = In[threadIdx.x];
  Out[threadIdx.x] = V.x + V.y + V.z + V.w;
}
// REDEFINE: %{case} = VECTOR
// RUN: %{fails}
// VECTOR: out-of-bounds global read of 16 bytes
// VECTOR: thread: (2, 0, 0)
// VECTOR: nearest: 32 bytes into the 40-byte allocation

__global__ void add(int *Cell) { atomicAdd(Cell + threadIdx.x, 1); }
// REDEFINE: %{case} = ATOMIC
// RUN: %{fails}
// ATOMIC: out-of-bounds global atomic of 4 bytes

// REDEFINE: %{case} = MISALIGNED
// RUN: %{fails}
// MISALIGNED: misaligned global atomic of 4 bytes

__global__ void overrunLds(int *Out) {
  extern __shared__ int Tile[];
  Tile[threadIdx.x] = 1;
  __syncthreads();
  *Out = Tile[0];
}
// REDEFINE: %{case} = LDS
// RUN: %{fails}
// LDS: out-of-bounds LDS write of 4 bytes
// LDS: thread: (100, 0, 0)
// LDS: the block has 400 bytes of LDS

__global__ void overrunScratch(int *Out, int Index) {
  volatile int Array[100];
  Array[Index] = 1;
  *Out = Array[threadIdx.x];
}
// REDEFINE: %{case} = SCRATCH
// RUN: %{fails}
// SCRATCH: out-of-bounds scratch write of 4 bytes
// SCRATCH: the thread has {{[0-9]+}} bytes of scratch

#ifdef __GFX11__
#define DWORD "b32"
#else
#define DWORD "dword"
#endif

/// Waits for the first load only, and then uses the second.
__global__ void forgetWait(int *Data) {
  int First, Second;
  asm volatile("global_load_" DWORD " %0, %2, off\n"
               "global_load_" DWORD " %1, %2, off offset:4\n"
               "s_waitcnt vmcnt(1)\n"
               "v_not_b32 %0, %0\n"
               "s_branch 0\n"
               "v_xor_b32 %0, %0, %1"
               : "=&v"(First), "=&v"(Second)
               : "v"(Data));
  *Data = First;
}
// REDEFINE: %{case} = WAIT
// RUN: %{fails}
// WAIT: a register is used before the s_waitcnt for its load
// WAIT: instruction: v_xor_b32
// WAIT: load: global_load_{{.*}} offset:4

__global__ void forgetLdsWait(int *Data) {
  asm volatile("ds_swizzle_b32 %0, %0\n s_waitcnt vmcnt(0)\n v_not_b32 %0, %0"
               : "+v"(*Data));
}
// REDEFINE: %{case} = LDSWAIT
// RUN: %{fails}
// LDSWAIT: used before the s_waitcnt
// LDSWAIT: load: ds_swizzle_b32

/// Scalar loads return in any order, so only a count of zero says anything.
__global__ void countScalarLoads(int *Data) {
  int First, Second;
  asm volatile("s_load_" DWORD " %0, %2, 0\n s_load_" DWORD " %1, %2, 4\n"
               "s_waitcnt lgkmcnt(1)\n s_not_b32 %0, %0"
               : "=&s"(First), "=&s"(Second)
               : "s"(Data)
               : "scc");
}
// REDEFINE: %{case} = SCALARWAIT
// RUN: %{fails}
// SCALARWAIT: used before the s_waitcnt
// SCALARWAIT: instruction: s_not_b32

__global__ void leaveAperture(int *Out) {
  __shared__ int Cell;
  asm volatile("flat_load_" DWORD " %0, %1 offset:16\n s_waitcnt 0"
               : "=v"(*Out)
               : "v"(reinterpret_cast<uintptr_t>(&Cell) - 16));
}
// REDEFINE: %{case} = APERTURE
// RUN: %{fails}
// APERTURE: LDS read of 4 bytes whose base lies outside its aperture
// APERTURE: offset: 16

__global__ void negativeScratchBase(int *Out) {
  volatile int Array[100];
  Array[threadIdx.x] = 1;
  asm volatile("scratch_load_" DWORD " %0, %1, off offset:16\n s_waitcnt 0"
               : "=v"(*Out)
               : "v"(-8));
}
// REDEFINE: %{case} = BASE
// RUN: %{fails}
// BASE: scratch read of 4 bytes whose base lies outside its aperture

/// The lane that has the lock cannot go on until the others have it too.
__global__ void lockInWave(int *Lock) {
  while (atomicCAS(Lock, 0, 1)) {
  }
  __syncthreads();
  atomicExch(Lock, 0);
}
// REDEFINE: %{case} = DEADLOCK
// RUN: %{fails}
// DEADLOCK: deadlock
// DEADLOCK-NEXT: kernel: lockInWave(int*)

__global__ void runAway(volatile int *Count) {
  for (;;)
    *Count = *Count + 1;
}
// RUN: not wavecc-run --max-instructions=50000 %t RUNAWAY 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RUNAWAY
// RUNAWAY: the kernel passed the limit of 50000 instructions

__global__ void unsupported() { asm volatile("s_setkill 1"); }
// REDEFINE: %{case} = UNKNOWN
// RUN: %{fails}
// UNKNOWN:      unsupported instruction s_setkill
// UNKNOWN-NEXT: kernel: unsupported()
// UNKNOWN:      instruction: s_setkill 1 at 0x

__global__ void garbage() { asm volatile(".long 0xffffffff"); }
// REDEFINE: %{case} = GARBAGE
// RUN: %{fails}
// GARBAGE: the bytes here are no instruction

__global__ void call(void (*Function)()) { Function(); }
// REDEFINE: %{case} = JUMP
// RUN: %{fails}
// JUMP: a jump left the code object

/// The compiler reads these three bytes as one dword.
__global__ void readPadded(const char *In, int *Out) {
  using Three [[clang::ext_vector_type(3)]] = char;
  Three Value = reinterpret_cast<const Three *>(In)[threadIdx.x];
  Out[threadIdx.x] = Value.x + Value.y + Value.z;
}

/// And these three dwords as four, since the address is a multiple of eight.
__global__ void readPaddedUniform(const int *__restrict__ In, int *Out) {
  auto *Aligned = static_cast<const int *>(__builtin_assume_aligned(In, 8));
  *Out = Aligned[0] + Aligned[1] + Aligned[2];
}
// RUN: wavecc-run --arch=gfx942 %t PADDING && wavecc-run --arch=gfx1100 %t PADDING

template <typename T> T *allocate(size_t Bytes) {
  T *Memory = nullptr;
  return hipMalloc(&Memory, Bytes) == hipSuccess ? Memory : nullptr;
}

int main(int, char **Arguments) {
  std::string_view Case = Arguments[1];
  int *Data = allocate<int>(1024), OnHost[256];
  if (Case == "AFTER" || Case == "BEFORE")
    write<<<2, 128>>>(Data, Case == "AFTER" ? 1 : -2);
  if (Case == "FREED" && hipFree(Data) == hipSuccess && allocate<int>(1024))
    write<<<1, 1>>>(Data, 0);
  if (Case == "NULL" || Case == "HOST")
    write<<<1, 1>>>(Case == "NULL" ? nullptr : OnHost, 0);
  if (Case == "WILD")
    write<<<1, 64>>>(reinterpret_cast<int *>(uintptr_t(1) << 63), 0);
  if (Case == "SCALARS")
    sumUniform<<<1, 1>>>(allocate<int>(8), Data);
  if (Case == "SCALAR")
    readUniform<<<1, 1>>>(Data, Data, 256);
  if (Case == "VECTOR")
    readVectors<<<1, 3>>>(allocate<float4>(40), allocate<float>(12));
  if (Case == "ATOMIC")
    add<<<1, 257>>>(Data);
  if (Case == "MISALIGNED")
    add<<<1, 1>>>(reinterpret_cast<int *>(reinterpret_cast<char *>(Data) + 2));
  if (Case == "LDS")
    overrunLds<<<1, 128, 400>>>(Data);
  if (Case == "SCRATCH")
    overrunScratch<<<1, 1>>>(Data, 200);
  if (Case == "WAIT")
    forgetWait<<<1, 1>>>(Data);
  if (Case == "LDSWAIT")
    forgetLdsWait<<<1, 1>>>(Data);
  if (Case == "SCALARWAIT")
    countScalarLoads<<<1, 1>>>(Data);
  if (Case == "APERTURE")
    leaveAperture<<<1, 1>>>(Data);
  if (Case == "BASE")
    negativeScratchBase<<<1, 1>>>(Data);
  if (Case == "DEADLOCK")
    lockInWave<<<4, 64>>>(Data);
  if (Case == "RUNAWAY")
    runAway<<<4, 64>>>(Data);
  if (Case == "UNKNOWN")
    unsupported<<<1, 1>>>();
  if (Case == "GARBAGE")
    garbage<<<1, 1>>>();
  if (Case == "JUMP")
    call<<<1, 1>>>(nullptr);
  if (Case == "PADDING") {
    readPadded<<<1, 2>>>(allocate<char>(7), Data);
    readPaddedUniform<<<1, 1>>>(allocate<int>(20) + 2, Data);
  }
  return hipDeviceSynchronize() != hipSuccess;
}
