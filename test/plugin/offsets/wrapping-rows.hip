// A row of int indices that may wrap is loaded from one address, behind a test.
// RUN: %asm --offload-arch=gfx942 -fno-wavecc-launch %s \
// RUN:   -Rpass=wavecc-offsets -Rpass-missed=wavecc-offsets 2> %t.remarks | FileCheck %s
// RUN: grep indices %t.remarks | FileCheck %s --check-prefix=SAYS --implicit-check-not=remark
// RUN: wavecc -O3 -fno-wavecc-launch --offload-arch=gfx942,gfx90a,gfx1100 %s -o %t
// RUN: %run-program

#include <hip/hip_runtime.h>

#include <climits>
#include <cstdio>

using Word = unsigned;

template <int From, int To, typename Element, typename Action>
__device__ Word hashRow(Element *Middle, Word First, Action Between) {
  Word Hash = 0;
#pragma unroll
  for (int K = From; K < To; ++K) {
    Hash = Hash * 31 + Middle[int(First + K)];
    Between(Hash);
  }
  return Hash;
}

#define KERNEL(Name, Element, From, To, ...)                                   \
  extern "C" __global__ void Name(Element *Middle, Word First, Word *Out) {    \
    int Left = (To) - (From);                                                  \
    Out[threadIdx.x] = hashRow<From, To>(Middle, First + threadIdx.x,          \
                                         [&](Word Hash) { __VA_ARGS__; });     \
  }

// SAYS: remark: a wave whose indices do not wrap saves 7 addresses
// CHECK-LABEL: {{^}}words:
// CHECK-COUNT-2: global_load_dwordx4
KERNEL(words, Word, 0, 8)

// SAYS: remark: a wave whose indices do not wrap saves 8 addresses
KERNEL(bytes, unsigned char, -3, 6)

// SAYS: remark: indices that may wrap keep an address each, because too few registers
KERNEL(tooLong, Word, 0, 60)

KERNEL(tooShort, Word, 0, 6)
KERNEL(storesBetween, Word, 0, 8, Out[Hash] = 0)
KERNEL(waitsBetween, Word, 0, 8, __syncthreads())
KERNEL(leavesBetween, Word, 0, 8, if (!Hash) __builtin_amdgcn_endpgm())
KERNEL(directed, Word, 0, 8, if (!--Left) __builtin_amdgcn_sched_barrier(0))
KERNEL(isVolatile, volatile Word, 0, 8)

extern "C" __global__ void cannotWrap(Word *Middle, Word *Out) {
  Out[threadIdx.x] = hashRow<0, 8>(Middle, 3 * threadIdx.x, [](Word) {});
}

// The test would have to wait for the index.
extern "C" __global__ void loadedIndex(Word *Middle, Word *Out) {
  Out[threadIdx.x] = hashRow<0, 8>(Middle, Out[threadIdx.x], [](Word) {});
}

// The object stays in the frame, although its block is split ahead of it.
// SAYS: remark: a wave whose indices do not wrap saves 7 addresses
// CHECK-LABEL: {{^}}lateObject:
// CHECK: .amdhsa_uses_dynamic_stack 0
extern "C" __global__ void lateObject(Word *Middle, Word First, Word *Out) {
  Word Hash = hashRow<0, 8>(Middle, First + threadIdx.x, [](Word) {});
  auto *Table = static_cast<Word *>(__builtin_alloca(1 << 15));
  for (Word K = 0; K < 1 << 13; ++K)
    Table[K] = Hash + K;
  Out[threadIdx.x] = Table[Hash % (1 << 13)];
}

int main() {
  unsigned char *Buffer = nullptr;
  Word *Out = nullptr;
  if (hipMallocManaged(&Buffer, 1UL << 32) || hipMallocManaged(&Out, 8))
    return 1;
  unsigned char *Middle = Buffer + (1UL << 31);
  for (int K = 0; K < 64; ++K)
    Middle[INT_MAX - K] = 1 + K, Middle[INT_MIN + K] = 101 + K;
  // The wrap falls before, at and behind each place of either lane's row.
  for (Word First = INT_MAX - 12U; First < INT_MAX + 12U; ++First) {
    bytes<<<1, 2>>>(Middle, First, Out);
    if (hipDeviceSynchronize())
      return 1;
    for (Word Lane : {0, 1}) {
      Word Hash = 0;
      for (int K = -3; K < 6; ++K)
        Hash = Hash * 31 + Middle[int(First + Lane + K)];
      if (Out[Lane] != Hash)
        return std::printf("lane %u is wrong from %#x\n", Lane, First);
    }
  }
}
