// The buffers end at the bound, so a load that the program would skip faults.
// RUN: %build-program
// RUN: grep -q 'passes all 4 bounds checks' %t.remarks
// RUN: %run-program

#include <hip/hip_runtime.h>

__global__ void scale(int *__restrict__ Out, const int *__restrict__ In,
                      int *Sums, int Count) {
  int First = blockIdx.x * 512 + threadIdx.x, Sum = 0;
#pragma unroll
  for (int K = 0; K < 4; ++K)
    if (int I = First + 128 * K; I < Count)
      Sum += Out[I] = 3 * In[I];
  Sums[blockIdx.x * 128 + threadIdx.x] = Sum;
}

static bool scales(int Count) {
  int *Out = nullptr, *In = nullptr, *Sums = nullptr;
  if (hipMallocManaged(&Out, Count * sizeof(int)) != hipSuccess ||
      hipMallocManaged(&In, Count * sizeof(int)) != hipSuccess ||
      hipMallocManaged(&Sums, 256 * sizeof(int)) != hipSuccess)
    return false;
  for (int I = 0; I < Count; ++I)
    In[I] = I;
  scale<<<2, 128>>>(Out, In, Sums, Count);
  bool Right = hipDeviceSynchronize() == hipSuccess;
  int Expected[256] = {};
  for (int I = 0; I < Count; ++I) {
    Right &= Out[I] == 3 * I;
    Expected[I / 512 * 128 + I % 128] += 3 * I;
  }
  for (int I = 0; I < 256; ++I)
    Right &= Sums[I] == Expected[I];
  return Right;
}

int main() {
  return !(scales(1) && scales(447) && scales(512) && scales(1000) &&
           scales(1024));
}
