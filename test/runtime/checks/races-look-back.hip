// --check=races is silent on rocPRIM's look-back scan, whose blocks pass on
// their sums with the flag, or beside it if they are too large.
// REQUIRES: full, rocprim
// RUN: wavecc -O2 -std=c++17 --offload-arch=gfx942,gfx90a,gfx1100 %s -o %t
// RUN: wavecc-run --check=races --threads=4 --arch=gfx942 %t
// RUN: wavecc-run --check=races --threads=4 --arch=gfx90a %t
// RUN: wavecc-run --check=races --threads=4 --arch=gfx1100 %t

#include <hip/hip_runtime.h>

#include <rocprim/device/device_scan.hpp>

struct Large {
  long Parts[3];

  __host__ __device__ Large operator+(const Large &Other) const {
    return {Parts[0] + Other.Parts[0], Parts[1] + Other.Parts[1],
            Parts[2] + Other.Parts[2]};
  }
  bool operator==(int Count) const { return Parts[2] == Count; }
};

template <typename T> static bool scansInPlace(T One) {
  constexpr int Count = 200000;
  T *Data;
  void *Temporary = nullptr;
  size_t Bytes = 0;
  auto Scan = [&] {
    return rocprim::inclusive_scan(Temporary, Bytes, Data, Data, Count,
                                   rocprim::plus<T>());
  };
  if (hipMallocManaged(&Data, Count * sizeof(T)))
    return false;
  std::fill_n(Data, Count, One);
  return !Scan() && !hipMalloc(&Temporary, Bytes) && !Scan() &&
         !hipDeviceSynchronize() && Data[Count - 1] == Count;
}

int main() { return !scansInPlace(1) || !scansInPlace(Large{1, 1, 1}); }
