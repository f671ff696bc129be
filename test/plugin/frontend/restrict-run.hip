// One buffer passed twice, with a barrier between the two uses.
// RUN: %build-program
// RUN: grep -q "'A.To' is honoured" %t.remarks
// RUN: %run-program

#include <hip/hip_runtime.h>

struct Args {
  int *__restrict__ To;
  const int *__restrict__ From;
};

__global__ void rotate(Args A, int Rounds) {
  unsigned T = threadIdx.x;
  for (int Round = 0; Round < Rounds; ++Round) {
    int Next = A.From[(T + 1) % 128];
    __syncthreads();
    A.To[T] = Next;
    __syncthreads();
  }
}

int main() {
  int *Data = nullptr;
  if (hipMallocManaged(&Data, 128 * sizeof(int)) != hipSuccess)
    return 1;
  for (int I = 0; I < 128; ++I)
    Data[I] = I;
  rotate<<<1, 128>>>({Data, Data}, 5);
  bool Right = hipDeviceSynchronize() == hipSuccess;
  for (int I = 0; I < 128; ++I)
    Right &= Data[I] == (I + 5) % 128;
  return !Right;
}
