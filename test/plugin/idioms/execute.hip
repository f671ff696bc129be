// The functions of the SDK's header are recognised, and their replacements give
// what they gave: at odd addresses, for no bytes, and for ranges that overlap.
//
// RUN: wavecc -O2 %s -o %t --offload-arch=gfx942,gfx1100 \
// RUN:   -fverify-intermediate-code -Rpass=wavecc-idioms \
// RUN:   -Rpass-missed=wavecc-idioms 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=fingerprint
// RUN: wavecc-run --arch=gfx942 %t
// RUN: wavecc-run --arch=gfx1100 %t
//
// Flags do not change a fingerprint.
// RUN: %if full %{ wavecc -O1 -g -fwrapv -fno-strict-aliasing -std=c++20 %s \
// RUN:   --offload-arch=gfx1201 --offload-device-only -S -o /dev/null \
// RUN:   -Rpass=wavecc-idioms -Rpass-missed=wavecc-idioms 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=fingerprint %}
//
// CHECK-DAG: __byte_perm uses v_perm_b32
// CHECK-DAG: memset uses wide stores
// CHECK-DAG: memcpy uses wide accesses [
// CHECK-DAG: memcpy uses wide accesses unless its ranges overlap
// CHECK-DAG: memcpy's size is not constant

#include <hip/hip_runtime.h>

using Byte = unsigned char;

/// Each thread has an area of its own, and its own distance between the ranges.
constexpr int Threads = 61, Area = 160, Middle = 65;

__device__ Byte *copyInHelper(Byte *To, const Byte *From, size_t Size) {
  return static_cast<Byte *>(memcpy(To, From, Size));
}

template <int Size> __global__ void copy(Byte *Memory, int RunTimeSize) {
  Byte *From = Memory + threadIdx.x * Area + Middle;
  Byte *To = copyInHelper(From + int(threadIdx.x) - Threads / 2, From, Size);
  copyInHelper(To + 1, To, RunTimeSize);
}

template <int Size> __global__ void copyThroughLocals(Byte *Memory, int) {
  __shared__ Byte Shared[Threads][Size + 2];
  Byte Local[Size + 1];
  Byte *From = Memory + threadIdx.x * Area + Middle;
  copyInHelper(Local, From, Size);
  memcpy(Shared[threadIdx.x] + 1, Local, Size);
  __syncthreads();
  memcpy(From + int(threadIdx.x) - Threads / 2, Shared[threadIdx.x] + 1, Size);
}

template <int Size> __global__ void fill(Byte *Memory, int RunTimeSize) {
  Byte *To = Memory + threadIdx.x * (Area + 1);
  memset(static_cast<Byte *>(memset(To, 0x300 + threadIdx.x, Size)) + 40, -2,
         RunTimeSize);
}

__global__ void permute(unsigned *Words) {
  unsigned N = blockIdx.x * blockDim.x + threadIdx.x, Word = Words[N];
  Words[N] =
      __byte_perm(Word, ~Word * 3, N * 0x10001) ^ __byte_perm(Word, N, 0xf1c0);
}

/// The header copies upwards, but the last three bytes downwards.
static void copyLikeHeader(Byte *To, const Byte *From, int Size) {
  for (int I = 0; I < Size / 4 * 4; ++I)
    To[I] = From[I];
  for (int I = Size - 1; I >= Size / 4 * 4; --I)
    To[I] = From[I];
}

template <typename Model>
static int countErrors(void (*Kernel)(Byte *, int), int Size, Model OnHost) {
  static Byte Expected[Threads * Area], Actual[Threads * Area];
  for (int I = 0; I < Threads * Area; ++I)
    Expected[I] = I * 7 + I / 256;
  Byte *Memory = nullptr;
  (void)hipMalloc(&Memory, sizeof(Expected));
  (void)hipMemcpy(Memory, Expected, sizeof(Expected), hipMemcpyDefault);
  Kernel<<<1, Threads>>>(Memory, Size);
  (void)hipMemcpy(Actual, Memory, sizeof(Actual), hipMemcpyDefault);
  for (int Thread = 0; Thread < Threads; ++Thread)
    OnHost(Expected + Thread * Area, Thread);
  return memcmp(Actual, Expected, sizeof(Actual)) != 0;
}

template <int Size> static int countErrorsForSize() {
  return countErrors(copy<Size>, Size % 5,
                     [](Byte *Own, int Thread) {
                       Byte *To = Own + Middle + Thread - Threads / 2;
                       copyLikeHeader(To, Own + Middle, Size);
                       copyLikeHeader(To + 1, To, Size % 5);
                     }) +
         countErrors(copyThroughLocals<Size>, 0,
                     [](Byte *Own, int Thread) {
                       memmove(Own + Middle + Thread - Threads / 2,
                               Own + Middle, Size);
                     }) +
         countErrors(fill<Size>, Size % 5, [](Byte *Own, int Thread) {
           for (int I = 0; I < Size; ++I)
             Own[Thread + I] = Thread;
           for (int I = 0; I < Size % 5; ++I)
             Own[Thread + 40 + I] = 254;
         });
}

static unsigned permuteOnHost(unsigned Low, uint64_t High, unsigned Digits) {
  unsigned Result = 0;
  for (int I = 0; I < 4; ++I)
    Result |= unsigned(Byte((High << 32 | Low) >> (Digits >> 4 * I & 7) * 8))
              << 8 * I;
  return Result;
}

static int countPermutationErrors() {
  constexpr unsigned Count = 1 << 16, Mixer = 0x9e3779b9;
  static unsigned Words[Count];
  for (unsigned N = 0; N < Count; ++N)
    Words[N] = N * Mixer;
  unsigned *Device = nullptr;
  (void)hipMalloc(&Device, sizeof(Words));
  (void)hipMemcpy(Device, Words, sizeof(Words), hipMemcpyDefault);
  permute<<<Count / 256, 256>>>(Device);
  (void)hipMemcpy(Words, Device, sizeof(Words), hipMemcpyDefault);
  int Errors = 0;
  for (unsigned N = 0; N < Count; ++N)
    Errors += Words[N] != (permuteOnHost(N * Mixer, ~(N * Mixer) * 3, N) ^
                           permuteOnHost(N * Mixer, N, 0xf1c0));
  return Errors;
}

int main() {
  int Errors = countErrorsForSize<0>() + countErrorsForSize<4>() +
               countErrorsForSize<23>() + countPermutationErrors();
  return Errors != 0;
}
