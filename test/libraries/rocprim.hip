// rocPRIM's block and warp primitives agree with the standard library.
// REQUIRES: rocprim
// RUN: %build-for-all
// RUN: %run-on-all

#include "Inputs/check.h"

#include <rocprim/block/block_radix_sort.hpp>
#include <rocprim/block/block_reduce.hpp>
#include <rocprim/block/block_scan.hpp>
#include <rocprim/block/block_sort.hpp>
#include <rocprim/warp/warp_reduce.hpp>
#include <rocprim/warp/warp_scan.hpp>
#include <rocprim/warp/warp_sort.hpp>

constexpr int Threads = 128, Lanes = 32;

template <typename T> __device__ T &mine(T *Data) {
  return Data[blockIdx.x * Threads + threadIdx.x];
}

__global__ void blockReduce(float *Data) {
  float Sum;
  rocprim::block_reduce<float, Threads>().reduce(mine(Data), Sum);
  mine(Data) = threadIdx.x == 0 ? Sum : 0;
}

__global__ void blockScan(long *Data) {
  rocprim::block_scan<long, Threads>().inclusive_scan(mine(Data), mine(Data));
}

__global__ void blockSort(int *Data) {
  rocprim::block_sort<int, Threads>().sort(mine(Data));
}

__global__ void blockRadixSort(float *Data) {
  float Keys[] = {mine(Data)};
  rocprim::block_radix_sort<float, Threads, 1>().sort(Keys);
  mine(Data) = Keys[0];
}

__global__ void warpReduce(double *Data) {
  using Reduce = rocprim::warp_reduce<double, Lanes>;
  __shared__ Reduce::storage_type Storage[Threads / Lanes];
  double Sum;
  Reduce().reduce(mine(Data), Sum, Storage[threadIdx.x / Lanes]);
  mine(Data) = threadIdx.x % Lanes == 0 ? Sum : 0;
}

__global__ void warpScan(int *Data) {
  using Scan = rocprim::warp_scan<int, Lanes>;
  __shared__ Scan::storage_type Storage[Threads / Lanes];
  Scan().exclusive_scan(mine(Data), mine(Data), 0,
                        Storage[threadIdx.x / Lanes]);
}

__global__ void warpSort(short *Data) {
  rocprim::warp_sort<short, Lanes>().sort(mine(Data));
}

int main() {
  int Status = 0;
  auto Check = [&](const char *Name, auto Kernel, int Group, auto Expected) {
    Status |= checkKernel(Name, Kernel, Threads, 1, Group, Expected);
  };
  Check("block_reduce", blockReduce, Threads, SumInFirst);
  Check("block_scan", blockScan, Threads, InclusiveSums);
  Check("block_sort", blockSort, Threads, Sorted);
  Check("block_radix_sort", blockRadixSort, Threads, Sorted);
  Check("warp_reduce", warpReduce, Lanes, SumInFirst);
  Check("warp_scan", warpScan, Lanes, ExclusiveSums);
  Check("warp_sort", warpSort, Lanes, Sorted);
  return Status;
}
