// Two sums: a tree in LDS that ends in one wavefront through a volatile
// pointer, as much code ported from CUDA does, and one made of shuffles.

#include "sample.h"

constexpr int BlockSize = 256;

// Relies on the lanes running in step, so it starts from the real wave size.
__device__ void sumWithinWave(volatile int *Partial, unsigned Lane) {
  for (int Stride = warpSize; Stride > 0; Stride /= 2)
    Partial[Lane] = Partial[Lane] + Partial[Lane + Stride];
}

__global__ void sumTree(const int *In, int *Out, int Count) {
  __shared__ int Partial[BlockSize];
  const unsigned Thread = threadIdx.x;
  int Sum = 0;
  for (int I = blockIdx.x * BlockSize + Thread; I < Count;
       I += gridDim.x * BlockSize)
    Sum += In[I];
  Partial[Thread] = Sum;
  __syncthreads();

  for (int Stride = BlockSize / 2; Stride > warpSize; Stride /= 2) {
    if (Thread < Stride)
      Partial[Thread] += Partial[Thread + Stride];
    __syncthreads();
  }
  if (Thread < warpSize)
    sumWithinWave(Partial, Thread);
  if (Thread == 0)
    Out[blockIdx.x] = Partial[0];
}

__global__ void sumShuffle(const int *In, int *Total, int Count) {
  int Sum = 0;
  for (int I = blockIdx.x * blockDim.x + threadIdx.x; I < Count;
       I += gridDim.x * blockDim.x)
    Sum += In[I];
  for (int Stride = warpSize / 2; Stride > 0; Stride /= 2)
    Sum += __shfl_down(Sum, Stride);
  if (threadIdx.x % warpSize == 0)
    atomicAdd(Total, Sum);
}

int main() {
  const int Count = 20000, Blocks = 24;
  const std::vector<int> Values = randomInts(Count, 1000);
  Buffer<int> In(Values), Partial(Blocks), Totals(2);

  sumTree<<<Blocks, BlockSize>>>(In.get(), Partial.get(), Count);
  sumTree<<<1, BlockSize>>>(Partial.get(), Totals.get(), Blocks);
  sumShuffle<<<Blocks, BlockSize>>>(In.get(), Totals.get() + 1, Count);

  int Sum = 0;
  for (int Value : Values)
    Sum += Value;
  return check("reduction", Totals.read(), {Sum, Sum});
}
