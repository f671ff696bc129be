// Launches that are too large to be timed whole. Prints which blocks ran.

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>

constexpr int Blocks = 1 << 14, Threads = 64;

static __device__ int work(int Steps) {
  int Value = int(threadIdx.x);
  for (int Step = 0; Step < Steps; ++Step)
    asm volatile("s_nop 0\n s_nop 0\n s_nop 0\n s_nop 0" : "+v"(Value));
  return Value >= 0;
}

/// Later blocks have less to do.
extern "C" __global__ void triangle(int *Ran) {
  Ran[blockIdx.x] = work((Blocks - blockIdx.x) / 4);
}

/// Each block waits for the one before.
extern "C" __global__ void chain(int *Ran) {
  while (blockIdx.x && !atomicAdd(Ran + blockIdx.x - 1, 0))
    ;
  int Done = work(4096);
  __threadfence();
  atomicExch(Ran + blockIdx.x, Done);
}

/// A block for each compute unit. The odd ones have twice the instructions, but
/// those of the even ones take sixteen times as long.
extern "C" __global__ void uneven(int *Ran) {
  for (int Step = 0; Step < 1024; ++Step)
    if (blockIdx.x % 2)
      asm volatile(".rept 32\n s_nop 0\n .endr");
    else
      asm volatile(".rept 16\n s_nop 15\n .endr");
  Ran[blockIdx.x] = 1;
}

int main(int, char **Arguments) {
  int *Ran = nullptr;
  if (hipMallocManaged(&Ran, Blocks * sizeof(int)))
    std::abort();
  if (!std::strcmp(Arguments[1], "uneven"))
    for (int Count : {1, 8})
      uneven<<<Count, Threads>>>(Ran);
  else if (!std::strcmp(Arguments[1], "chain"))
    chain<<<Blocks, Threads>>>(Ran);
  else
    triangle<<<Blocks, Threads>>>(Ran);
  if (hipDeviceSynchronize())
    std::abort();
  std::printf("%s ran\n",
              std::reduce(Ran, Ran + Blocks) == Blocks ? "all" : "some");
  std::fflush(stdout);
  if (Arguments[2])
    std::abort();
}
