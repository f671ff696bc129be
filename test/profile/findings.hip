// Each fault gets its finding, on its line, and its clean twin gets none.
// The board is small, so that few blocks fill it. wavecc would cure the
// conflicts in LDS itself.
// RUN: %compile -g --offload-arch=gfx1102 -fno-wavecc-lds-layout %s -o %t
// RUN: %profile --only-samples --json=%t.json %t > /dev/null
// RUN: sh -c 'for name in $(sed -n "s/^__global__ void \([a-zA-Z]*\).*/\1/p" %s); \
// RUN:   do echo "== $name"; wavecc-profile --from=%t.json --kernel=$name | \
// RUN:   sed "1,/^Findings/d"; done' > %t.txt
// RUN: FileCheck %s < %t.txt --implicit-check-not='{{^[0-9]\. }}'

#include "tiny-hip.h"

constexpr unsigned Block = 256, Multiprocessors = 16;
constexpr unsigned Blocks = 16 * Multiprocessors;

__device__ unsigned id() { return block() * Block + thread(); }

template <typename T> __device__ T iterate(T X, unsigned Steps) {
  T A = X, B = X + 1, C = X + 2, D = X + 3;
#pragma unroll 8
  for (unsigned N = 0; N < Steps; ++N)
    A = A * X + X, B = B * X + X, C = C * X + X, D = D * X + X;
  return A + B + C + D;
}

// CHECK-LABEL: == stridedRead
// CHECK:      1. stridedRead: each lane reads another cache line here
// CHECK-NEXT: findings.hip:[[#@LINE+5]] float Value = In[id() * 32];
// CHECK-NEXT: A wave asks for 128 B and moves 4.10 kB of cache lines.
// CHECK-NEXT: At stake: about
// CHECK-NEXT: Cure: Let consecutive threads use consecutive addresses
__global__ void stridedRead(float *Out, const float *In) {
  float Value = In[id() * 32];
  Out[id()] = Value;
}

// CHECK-LABEL: == stridedWrite
// CHECK:      1. stridedWrite: neighbouring lanes do not write neighbouring
__global__ void stridedWrite(float *Out) { Out[id() * 8] = 1; }

// CHECK-LABEL: == unalignedCopy
// CHECK-NEXT: None.
__global__ void unalignedCopy(float *Out, const float *In) {
  Out[id() + 1] = In[id() + 1];
}

template <unsigned Width> __device__ float sumRow(unsigned Steps) {
  __shared__ volatile float Tile[32][Width];
  Tile[thread() / 32][thread() % 32] = 1;
  float Sum = 0;
#pragma unroll 8
  for (unsigned N = 0; N < Steps; ++N)
    Sum += Tile[thread() % 32][N % 8];
  return Sum;
}

// CHECK-LABEL: == sameBank
// CHECK:      1. sameBank: lanes queue for the same bank of LDS here
// CHECK-NEXT: findings.hip:[[#@LINE-6]] Sum += Tile
// CHECK-NEXT: An access takes 32 cycles of LDS, where 1 would do.
__global__ void sameBank(float *Out, unsigned Steps) {
  Out[id()] = sumRow<32>(Steps);
}

// CHECK-LABEL: == padded
// CHECK-NEXT: None.
__global__ void padded(float *Out, unsigned Steps) {
  Out[id()] = sumRow<33>(Steps);
}

// The same conflicts and idle lanes cost nothing while memory is the limit.
// CHECK-LABEL: == hiddenByMemory
// CHECK-NEXT: None.
using Wide = float __attribute__((ext_vector_type(4)));
__global__ void hiddenByMemory(Wide *Out, const Wide *In) {
  Wide Value = In[id()];
  Value.x += sumRow<32>(1);
  if (thread() % 8 == 0)
    Value.y = iterate(Value.y, 4);
  Out[id()] = Value;
}

// CHECK-LABEL: == localArray
// CHECK:      1. localArray: spilled registers or local arrays go through
// CHECK:      Each thread keeps 1,0{{..}} bytes in scratch memory
__global__ void localArray(float *Out, unsigned Steps) {
  volatile float Values[256];
  for (unsigned N = 0; N < Steps; ++N)
    Values[N] = N;
  Out[id()] = Values[Steps / 2];
}

// CHECK-LABEL: == divergent
// CHECK:      1. divergent: many lanes are idle here
// CHECK:      On average 4 of a wave's 32 lanes work.
__global__ void divergent(float *Out, float X, unsigned Steps) {
  if (thread() % 8 == 0)
    Out[id()] = iterate(X + thread(), Steps);
}

// CHECK-LABEL: == narrowBlocks
// CHECK:      1. narrowBlocks: blocks of 8 threads leave lanes idle
// CHECK:      Cure: Make the block's size a multiple of 32.
__global__ void narrowBlocks(float *Out, float X, unsigned Steps) {
  Out[id()] = iterate(X + thread(), Steps);
}

// CHECK-LABEL: == onDoubles
// CHECK:      1. onDoubles: this arithmetic is on doubles, at which this GPU
// CHECK-NEXT: A = A * X + X
__global__ void onDoubles(float *Out, float X, unsigned Steps) {
  Out[id()] = iterate<double>(X + thread(), Steps);
}

// CHECK-LABEL: == smallGrid
// CHECK:      1. smallGrid: the grid is too small for this GPU
// CHECK-NEXT: It has 2 blocks for 16 multiprocessors.
__global__ void smallGrid(float *Out, float X, unsigned Steps) {
  Out[id()] = iterate(X + thread(), Steps);
}

// CHECK-LABEL: == withTail
// CHECK:      1. withTail: the last blocks run on a GPU that is partly empty
// CHECK-NEXT: It has 17 blocks, which run 16 at a time. The last of 2 rounds
__global__ void withTail(float *Out, float X, unsigned Steps) {
  Out[id()] = iterate(X + thread(), Steps);
}

// The twin of the last five.
// CHECK-LABEL: == onFloats
// CHECK-NEXT: None.
__global__ void onFloats(float *Out, float X, unsigned Steps) {
  Out[id()] = iterate(X + thread(), Steps);
}

// CHECK-LABEL: == oneCounter
// CHECK:      1. oneCounter: atomics queue for the same addresses here
// CHECK-NEXT: findings.hip:[[#@LINE+2]] __atomic_fetch_add
__global__ void oneCounter(unsigned *Counts, unsigned Mask) {
  __atomic_fetch_add(&Counts[id() & Mask], 1, __ATOMIC_RELAXED);
}

// CHECK-LABEL: == ownCounters
// CHECK-NEXT: None.
__global__ void ownCounters(unsigned *Counts, unsigned Mask) {
  __atomic_fetch_add(&Counts[id() & Mask], 1, __ATOMIC_RELAXED);
}

// CHECK-LABEL: == sharedCounter
// CHECK:      1. sharedCounter: atomics queue for one address or bank of LDS
__global__ void sharedCounter(unsigned *Out, unsigned Mask) {
  __shared__ unsigned Counts[Block];
  for (unsigned N = 0; N < 16; ++N)
    Out[id()] += __atomic_fetch_add(&Counts[thread() & Mask], 1, __ATOMIC_RELAXED);
}

/// Each load waits for the one before it.
__device__ void chase(unsigned *Next) {
  unsigned At = thread() % 32;
  for (unsigned N = 0; N < 24; ++N)
    At += __atomic_load_n(&Next[At], __ATOMIC_RELAXED);
  if (At == ~0U)
    *Next = 0;
}

// CHECK-LABEL: == muchLds
// CHECK:      1. muchLds: too few waves hide latency, because of LDS
// CHECK-NEXT: holds 16 of 64 waves. Each block takes 65,536 of its
__global__ void muchLds(unsigned *Next) { chase(Next); }

// CHECK-LABEL: == manyRegisters
// CHECK:      1. manyRegisters: too few waves hide latency, because of registers
// CHECK-NEXT: holds 16 of 64 waves. Each thread takes 241 VGPRs.
__attribute__((amdgpu_flat_work_group_size(1, Block)))
__global__ void manyRegisters(unsigned *Next) {
  asm volatile("" ::: "v240");
  chase(Next);
}

// CHECK-LABEL: == oddBlocks
// CHECK:      1. oddBlocks: too few waves hide latency, because of the block's
// CHECK-NEXT: holds 32 of 64 waves. There is room for 48, but not
__global__ void oddBlocks(unsigned *Next) {
  asm volatile("" ::: "v79");
  chase(Next);
}

// CHECK-LABEL: == fewWaves
// CHECK:      1. fewWaves: the grid is too small to hide latency
__global__ void fewWaves(unsigned *Next) { chase(Next); }

// The twin of the last four.
// CHECK-LABEL: == manyWaves
// CHECK-NEXT: None.
__global__ void manyWaves(unsigned *Next) { chase(Next); }

// Few waves are enough for arithmetic.
// CHECK-LABEL: == busyAnyway
// CHECK-NEXT: None.
__global__ void busyAnyway(float *Out, float X, unsigned Steps) {
  Out[id()] = iterate(X + thread(), Steps);
}

// CHECK-LABEL: == emptyBlocks
// CHECK:      1. emptyBlocks: waves end as fast as the GPU can start them
__global__ void emptyBlocks() {}

// CHECK-LABEL: == oftenLaunched
// CHECK:      1. oftenLaunched: these launches are too short to be worth their
// CHECK-NEXT: Each of 20 costs 2.95 us
__global__ void oftenLaunched(float *Out) { Out[id()] += 1; }

// CHECK-LABEL: == onceLaunched
// CHECK-NEXT: None.
__global__ void onceLaunched(float *Out) { Out[id()] += 1; }

int main() {
  constexpr unsigned Large = 32 * Blocks, AllLds = 65536;
  auto Floats = [] { return allocate<float>(32 * Blocks * Block + 1); };
  auto Wides = [] { return allocate<Wide>(Large * Block); };
  float *Out = Floats();
  auto *Words = allocate<unsigned>(Large * Block);
  stridedRead<<<Blocks, Block>>>(Out, Floats());
  stridedWrite<<<4 * Blocks, Block>>>(Floats());
  unalignedCopy<<<Large, Block>>>(Floats(), Floats());
  sameBank<<<Blocks, Block>>>(Out, 32);
  padded<<<Blocks, Block>>>(Out, 32);
  hiddenByMemory<<<Large, Block>>>(Wides(), Wides());
  localArray<<<Blocks, Block>>>(Out, 16);
  divergent<<<Blocks, Block>>>(Out, 0, 128);
  narrowBlocks<<<4 * Blocks, 8>>>(Out, 0, 256);
  onDoubles<<<Blocks, Block>>>(Out, 0, 16);
  smallGrid<<<2, Block>>>(Out, 0, 2048);
  withTail<<<Multiprocessors + 1, Block>>>(Out, 0, 2048);
  onFloats<<<Blocks, Block>>>(Out, 0, 128);
  oneCounter<<<Blocks, Block>>>(Words, 1);
  ownCounters<<<Large, Block>>>(Words, ~0U);
  sharedCounter<<<Blocks, Block>>>(Words, 1);

  auto *Zeros = allocate<unsigned>(32);
  muchLds<<<Blocks, Block, AllLds>>>(Zeros);
  manyRegisters<<<Blocks, Block>>>(Zeros);
  oddBlocks<<<Blocks / 4, 4 * Block>>>(Zeros);
  fewWaves<<<Multiprocessors, Block>>>(Zeros);
  manyWaves<<<Blocks, Block>>>(Zeros);
  busyAnyway<<<Blocks, Block, AllLds>>>(Out, 0, 128);
  emptyBlocks<<<Large, Block>>>();
  for (unsigned N = 0; N < 20; ++N)
    oftenLaunched<<<1, Block>>>(Out);
  onceLaunched<<<1, Block>>>(Out);
  return hipDeviceSynchronize();
}
