// Buffers and checks for the tests of AMD's libraries.

#ifndef WAVECC_TEST_LIBRARIES_INPUTS_CHECK_H
#define WAVECC_TEST_LIBRARIES_INPUTS_CHECK_H

#include "samples/sample.h"

#include <algorithm>
#include <numeric>

/// Applies a standard algorithm to each run of \p Size values.
template <typename T, typename Algorithm>
std::vector<T> perGroup(std::vector<T> Values, size_t Size, Algorithm Apply) {
  for (auto First = Values.begin(); First != Values.end(); First += Size)
    Apply(First, First + Size);
  return Values;
}

inline constexpr auto Sorted = [](auto First, auto Last) {
  std::sort(First, Last);
};
inline constexpr auto InclusiveSums = [](auto First, auto Last) {
  std::inclusive_scan(First, Last, First);
};
inline constexpr auto ExclusiveSums = [](auto First, auto Last) {
  std::exclusive_scan(First, Last, First, 0);
};
/// A reduction's result is only in the first thread.
inline constexpr auto SumInFirst = [](auto First, auto Last) {
  *First = std::accumulate(First, Last, decltype(+*First)());
  std::fill(First + 1, Last, 0);
};

/// Runs a kernel that works in place, on three blocks of whole numbers, and
/// checks each group of \p GroupSize values against \p Expected.
template <typename T, typename Algorithm>
int checkKernel(const char *Name, void (*Kernel)(T *), int Threads,
                int PerThread, int GroupSize, Algorithm Expected) {
  const int Blocks = 3;
  std::vector<T> Values(Blocks * Threads * PerThread);
  for (T &Value : Values)
    Value = int(randomBelow(2000)) - 1000;
  Buffer<T> Data(Values);
  Kernel<<<Blocks, Threads>>>(Data.get());
  return check(Name, Data.read(), perGroup(Values, GroupSize, Expected));
}

#endif // WAVECC_TEST_LIBRARIES_INPUTS_CHECK_H
