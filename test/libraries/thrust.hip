// rocThrust's sort, scan and reduce agree with the standard library.
// REQUIRES: full, rocprim
// RUN: %build-for-all
// RUN: %run-on-all

#include "Inputs/check.h"

#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

/// Not one of Thrust's own comparisons, so the sort merges.
struct ByLastDigits {
  __host__ __device__ bool operator()(int A, int B) const {
    return A % 100 < B % 100;
  }
};

template <typename T, typename OnDevice, typename OnHost>
static int agree(const char *Name, const std::vector<T> &Values,
                 OnDevice Device, OnHost Host) {
  Buffer<T> Data(Values);
  Device(Data.get(), Data.get() + Values.size());
  return check(Name, Data.read(), perGroup(Values, Values.size(), Host));
}

int main() {
  const auto Gpu = thrust::device;
  int Status = 0;
  // One block, and many: rocPRIM chooses its algorithm by size.
  for (size_t Count : {1, 777, 50001}) {
    const std::vector<int> Ints = randomInts(Count, 30000);
    Status |= agree(
        "sort", randomFloats(Count),
        [&](float *First, float *Last) { thrust::sort(Gpu, First, Last); },
        Sorted);
    Status |= agree(
        "stable_sort", Ints,
        [&](int *First, int *Last) {
          thrust::stable_sort(Gpu, First, Last, ByLastDigits());
        },
        [](auto First, auto Last) {
          std::vector<std::vector<int>> Bins(100);
          std::for_each(First, Last,
                        [&](int V) { Bins[V % 100].push_back(V); });
          for (const std::vector<int> &Bin : Bins)
            First = std::copy(Bin.begin(), Bin.end(), First);
        });
    Status |= agree(
        "inclusive_scan", Ints,
        [&](int *First, int *Last) {
          thrust::inclusive_scan(Gpu, First, Last, First);
        },
        InclusiveSums);
    Status |= agree(
        "exclusive_scan", Ints,
        [&](int *First, int *Last) {
          thrust::exclusive_scan(Gpu, First, Last, First);
        },
        ExclusiveSums);

    Buffer<int> Data(Ints);
    int *First = Data.get(), *Last = First + Count;
    Status |= check<double>(
        "reduce",
        {thrust::reduce(Gpu, First, Last, 0.5),
         double(thrust::reduce(Gpu, First, Last, 0, thrust::maximum<int>()))},
        {std::accumulate(Ints.begin(), Ints.end(), 0.5),
         double(*std::max_element(Ints.begin(), Ints.end()))});
  }
  return Status;
}
