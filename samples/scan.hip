// An exclusive prefix sum: each block scans its part with an up-sweep and a
// down-sweep in dynamic LDS, then the scanned block totals are added back.

#include "sample.h"

constexpr int BlockSize = 128, PerBlock = 2 * BlockSize;

__global__ void scanBlocks(int *Data, int *Totals, int Count) {
  extern __shared__ int Tree[];
  const int Thread = threadIdx.x, Size = 2 * blockDim.x;
  const int First = blockIdx.x * Size + 2 * Thread;
  Tree[2 * Thread] = First < Count ? Data[First] : 0;
  Tree[2 * Thread + 1] = First + 1 < Count ? Data[First + 1] : 0;

  for (int Stride = 1; Stride < Size; Stride *= 2) {
    __syncthreads();
    const int Right = (2 * Thread + 2) * Stride - 1;
    if (Right < Size)
      Tree[Right] += Tree[Right - Stride];
  }
  if (Thread == 0) {
    if (Totals)
      Totals[blockIdx.x] = Tree[Size - 1];
    Tree[Size - 1] = 0;
  }
  for (int Stride = Size / 2; Stride > 0; Stride /= 2) {
    __syncthreads();
    const int Right = (2 * Thread + 2) * Stride - 1;
    if (Right < Size) {
      const int Left = Tree[Right - Stride];
      Tree[Right - Stride] = Tree[Right];
      Tree[Right] += Left;
    }
  }
  __syncthreads();

  if (First < Count)
    Data[First] = Tree[2 * Thread];
  if (First + 1 < Count)
    Data[First + 1] = Tree[2 * Thread + 1];
}

__global__ void addTotals(int *Data, const int *Totals, int Count) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Count)
    Data[I] += Totals[blockIdx.x];
}

int main() {
  const int Count = 10001, Blocks = ceilDiv(Count, PerBlock);
  static_assert(Blocks <= PerBlock, "one block scans all the totals");
  const size_t Bytes = PerBlock * sizeof(int);
  const std::vector<int> Values = randomInts(Count, 100);
  Buffer<int> Data(Values), Totals(Blocks);

  scanBlocks<<<Blocks, BlockSize, Bytes>>>(Data.get(), Totals.get(), Count);
  scanBlocks<<<1, BlockSize, Bytes>>>(Totals.get(), nullptr, Blocks);
  addTotals<<<Blocks, PerBlock>>>(Data.get(), Totals.get(), Count);

  std::vector<int> Expected(Count);
  for (int I = 1; I < Count; ++I)
    Expected[I] = Expected[I - 1] + Values[I - 1];
  return check("scan", Data.read(), Expected);
}
