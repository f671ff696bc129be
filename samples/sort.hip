// A bitonic sort of key-value pairs. Steps that stay within a block run in LDS.

#include "sample.h"

#include <algorithm>

constexpr unsigned BlockSize = 128, PerBlock = 2 * BlockSize;

struct Pair {
  int Key, Value;

  __host__ __device__ bool operator<(const Pair &Other) const {
    return Key != Other.Key ? Key < Other.Key : Value < Other.Value;
  }
};

/// The lower of the two positions that a thread compares.
__device__ unsigned lowerPosition(unsigned Thread, unsigned Stride) {
  return 2 * Thread - (Thread & (Stride - 1));
}

__device__ void order(Pair &A, Pair &B, bool Ascending) {
  if ((B < A) == Ascending) {
    const Pair Old = A;
    A = B;
    B = Old;
  }
}

__global__ void mergeGlobal(Pair *Data, unsigned Size, unsigned Stride) {
  const unsigned I =
      lowerPosition(blockIdx.x * blockDim.x + threadIdx.x, Stride);
  order(Data[I], Data[I + Stride], (I & Size) == 0);
}

__global__ void mergeLocal(Pair *Data, unsigned FirstSize, unsigned LastSize) {
  __shared__ Pair Local[PerBlock];
  const unsigned Base = blockIdx.x * PerBlock, Thread = threadIdx.x;
  Local[Thread] = Data[Base + Thread];
  Local[Thread + BlockSize] = Data[Base + Thread + BlockSize];
  for (unsigned Size = FirstSize; Size <= LastSize; Size *= 2)
    for (unsigned Stride = min(Size / 2, BlockSize); Stride > 0; Stride /= 2) {
      __syncthreads();
      const unsigned I = lowerPosition(Thread, Stride);
      order(Local[I], Local[I + Stride], ((Base + I) & Size) == 0);
    }
  __syncthreads();
  Data[Base + Thread] = Local[Thread];
  Data[Base + Thread + BlockSize] = Local[Thread + BlockSize];
}

static std::vector<int> flatten(const std::vector<Pair> &Pairs) {
  std::vector<int> Flat;
  for (const Pair &P : Pairs)
    Flat.insert(Flat.end(), {P.Key, P.Value});
  return Flat;
}

int main() {
  const unsigned Count = 2048, Blocks = Count / PerBlock;
  std::vector<Pair> Pairs(Count);
  for (unsigned I = 0; I < Count; ++I)
    Pairs[I] = {int(randomBelow(1000)) - 500, int(I)};
  Buffer<Pair> Data(Pairs);

  mergeLocal<<<Blocks, BlockSize>>>(Data.get(), 2, PerBlock);
  for (unsigned Size = 2 * PerBlock; Size <= Count; Size *= 2) {
    for (unsigned Stride = Size / 2; Stride > BlockSize; Stride /= 2)
      mergeGlobal<<<Blocks, BlockSize>>>(Data.get(), Size, Stride);
    mergeLocal<<<Blocks, BlockSize>>>(Data.get(), Size, Size);
  }

  std::sort(Pairs.begin(), Pairs.end());
  return check("sort", flatten(Data.read()), flatten(Pairs));
}
