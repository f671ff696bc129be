// The least and the greatest index of each kind, in a sparse buffer.
// RUN: %build-program
// RUN: grep -q 'address takes one multiply-add' %t.remarks
// RUN: %run-program

#include <hip/hip_runtime.h>

#include <cstdint>
#include <limits>

template <typename Index>
__global__ void mark(uint16_t *Zero, const Index *Indices) {
  Zero[Indices[threadIdx.x]] = threadIdx.x + 1;
}

template <typename Index> static bool marks(uint16_t *Zero) {
  Index *Indices = nullptr;
  if (hipMallocManaged(&Indices, 3 * sizeof(Index)) != hipSuccess)
    return false;
  Indices[0] = std::numeric_limits<Index>::min();
  Indices[1] = std::numeric_limits<Index>::max();
  Indices[2] = Index(-2);
  mark<<<1, 3>>>(Zero, Indices);
  return hipDeviceSynchronize() == hipSuccess && Zero[Indices[0]] == 1 &&
         Zero[Indices[1]] == 2 && Zero[Indices[2]] == 3;
}

int main() {
  constexpr int64_t Half = int64_t(1) << 31;
  uint16_t *All = nullptr;
  return !(hipMallocManaged(&All, 3 * Half * sizeof *All) == hipSuccess &&
           marks<int>(All + Half) && marks<unsigned>(All + Half));
}
