// hipCUB's block and warp primitives agree with the standard library.
// REQUIRES: full, rocprim
// RUN: %build-for-all
// RUN: %run-on-all

#include "Inputs/check.h"

#include <hipcub/block/block_discontinuity.hpp>
#include <hipcub/block/block_load.hpp>
#include <hipcub/block/block_merge_sort.hpp>
#include <hipcub/block/block_radix_sort.hpp>
#include <hipcub/block/block_reduce.hpp>
#include <hipcub/block/block_scan.hpp>
#include <hipcub/block/block_store.hpp>
#include <hipcub/warp/warp_merge_sort.hpp>
#include <hipcub/warp/warp_reduce.hpp>
#include <hipcub/warp/warp_scan.hpp>

using namespace hipcub;

constexpr int Threads = 128, Items = 3, PerBlock = Threads * Items;

template <typename T> __device__ T &mine(T *Data) {
  return Data[blockIdx.x * Threads + threadIdx.x];
}

/// Loads each thread's items through LDS, lets \p Work at them and stores them.
template <typename T, typename Function>
__device__ void withItems(T *Data, Function Work) {
  using Load = BlockLoad<T, Threads, Items, BLOCK_LOAD_TRANSPOSE>;
  using Store = BlockStore<T, Threads, Items, BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ typename Load::TempStorage ForLoad;
  __shared__ typename Store::TempStorage ForStore;
  T Values[Items];
  Load(ForLoad).Load(Data + blockIdx.x * PerBlock, Values);
  Work(Values);
  Store(ForStore).Store(Data + blockIdx.x * PerBlock, Values);
}

template <typename T, BlockReduceAlgorithm How>
__global__ void blockReduce(T *Data) {
  using Reduce = BlockReduce<T, Threads, How>;
  __shared__ typename Reduce::TempStorage Storage;
  const T Sum = Reduce(Storage).Sum(mine(Data));
  mine(Data) = threadIdx.x == 0 ? Sum : 0;
}

template <typename T, BlockScanAlgorithm How>
__global__ void blockScan(T *Data) {
  using Scan = BlockScan<T, Threads, How>;
  __shared__ typename Scan::TempStorage Storage;
  withItems(Data, [](T(&V)[Items]) { Scan(Storage).ExclusiveSum(V, V); });
}

template <typename T> __global__ void blockRadixSort(T *Data) {
  using Sort = BlockRadixSort<T, Threads, Items>;
  __shared__ typename Sort::TempStorage Storage;
  withItems(Data, [](T(&V)[Items]) { Sort(Storage).Sort(V); });
}

__global__ void blockMergeSort(int *Data) {
  using Sort = BlockMergeSort<int, Threads, Items>;
  __shared__ Sort::TempStorage Storage;
  withItems(Data, [](int (&V)[Items]) {
    Sort(Storage).Sort(V, [](int A, int B) { return A < B; });
  });
}

__global__ void blockRises(int *Data) {
  using Flags = BlockDiscontinuity<int, Threads>;
  __shared__ Flags::TempStorage Storage;
  withItems(Data, [](int (&V)[Items]) {
    int Heads[Items];
    Flags(Storage).FlagHeads(Heads, V, [](int A, int B) { return A < B; });
    for (int I = 0; I < Items; ++I)
      V[I] = Heads[I];
  });
}

// A width of zero is the target's own.
template <int Width>
constexpr int Lanes = Width ? Width : HIPCUB_DEVICE_WARP_THREADS;

template <typename T, int Width> __global__ void warpReduce(T *Data) {
  constexpr int N = Lanes<Width>;
  __shared__ typename WarpReduce<T, N>::TempStorage Storage[Threads / N];
  const T Sum = WarpReduce<T, N>(Storage[threadIdx.x / N]).Sum(mine(Data));
  mine(Data) = threadIdx.x % N == 0 ? Sum : 0;
}

template <typename T, int Width> __global__ void warpScan(T *Data) {
  constexpr int N = Lanes<Width>;
  __shared__ typename WarpScan<T, N>::TempStorage Storage[Threads / N];
  WarpScan<T, N>(Storage[threadIdx.x / N]).InclusiveSum(mine(Data), mine(Data));
}

__global__ void warpSort(int *Data) {
  using Sort = WarpMergeSort<int, Items, 16>;
  __shared__ Sort::TempStorage Storage[Threads / 16];
  withItems(Data, [](int (&V)[Items]) {
    Sort(Storage[threadIdx.x / 16]).Sort(V, [](int A, int B) { return A < B; });
  });
}

#define CHECK(PerThread, Group, Expected, ...)                                 \
  Status |= checkKernel(#__VA_ARGS__, __VA_ARGS__, Threads, PerThread, Group,  \
                        Expected)

int main() {
  hipDeviceProp_t Device;
  HIP_CHECK(hipGetDeviceProperties(&Device, 0));
  auto Rises = [](auto First, auto Last) {
    std::adjacent_difference(First, Last, First, std::greater<>());
    *First = 1;
  };

  int Status = 0;
  CHECK(1, Threads, SumInFirst, blockReduce<int, BLOCK_REDUCE_RAKING>);
  CHECK(1, Threads, SumInFirst,
        blockReduce<double, BLOCK_REDUCE_WARP_REDUCTIONS>);
  CHECK(Items, PerBlock, ExclusiveSums, blockScan<int, BLOCK_SCAN_RAKING>);
  CHECK(Items, PerBlock, ExclusiveSums,
        blockScan<float, BLOCK_SCAN_WARP_SCANS>);
  CHECK(Items, PerBlock, Sorted, blockRadixSort<short>);
  CHECK(Items, PerBlock, Sorted, blockRadixSort<double>);
  CHECK(Items, PerBlock, Sorted, blockMergeSort);
  CHECK(Items, PerBlock, Rises, blockRises);
  CHECK(1, Device.warpSize, SumInFirst, warpReduce<float, 0>);
  CHECK(1, 8, SumInFirst, warpReduce<long, 8>);
  CHECK(1, Device.warpSize, InclusiveSums, warpScan<int, 0>);
  CHECK(1, 16, InclusiveSums, warpScan<double, 16>);
  CHECK(Items, 16 * Items, Sorted, warpSort);
  return Status;
}
