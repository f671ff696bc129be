// Each kernel gives what its twin without passes gives, in a clone whose array
// has a new layout.
// RUN: %build-program
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %run-program
// RUN: %variants %t | FileCheck %s

#include <hip/hip_runtime.h>

#include <cstring>

#define KERNEL(Name, ...)                                                      \
  extern "C" __global__ void Name(int *Out, const int *In) {                   \
    __VA_ARGS__(Out, In);                                                      \
  }                                                                            \
  extern "C" [[wavecc::off]] __global__ void Name##_twin(int *Out,             \
                                                         const int *In) {      \
    __VA_ARGS__(Out, In);                                                      \
  }

template <int Side, int Rows>
__device__ __forceinline__ void flip(int *Out, const int *In) {
  __shared__ int Tile[Side][Side];
  int X = threadIdx.x, Y = threadIdx.y;
  for (int Row = 0; Row < Side; Row += Rows)
    Tile[Y + Row][X] = In[(Y + Row) * Side + X];
  __syncthreads();
  for (int Row = 0; Row < Side; Row += Rows)
    Out[(Y + Row) * Side + X] = Tile[X][Y + Row];
}
// REMARK-DAG: 'Tile' gets 4 bytes of padding after every 128
KERNEL(padded, flip<32, 32>)
// Four such blocks fill the LDS of gfx942.
// REMARK-DAG: 'Tile' is swizzled in units of 4 bytes
KERNEL(swizzled, flip<64, 4>)

// REMARK-DAG: 'Wide' gets 16 bytes of padding after every 128
__device__ __forceinline__ void fillWide(int *Out, const int *In) {
  __shared__ __attribute__((aligned(16))) int Wide[32][32];
  int T = threadIdx.x;
  ((int4 *)Wide)[T] = ((const int4 *)In)[T];
  __syncthreads();
  Out[T] = Wide[T % 32][T / 32] + 3 * Wide[31][31];
}
KERNEL(wide, fillWide)

// REMARK-DAG: 'Counts' gets 4 bytes of padding after every 128
__device__ __forceinline__ void countColumns(int *Out, const int *In) {
  __shared__ int Counts[1024];
  for (int I = threadIdx.x; I < 1024; I += 256)
    Counts[I] = I;
  __syncthreads();
  atomicAdd(&Counts[threadIdx.x % 32 * 32], In[threadIdx.x]);
  __syncthreads();
  Out[threadIdx.x] = Counts[In[threadIdx.x] & 1023] + Counts[threadIdx.x * 4];
}
KERNEL(atomics, countColumns)

// Only the clone's guard shows that the remainder is not negative.
// REMARK-DAG: 'Ring' gets 4 bytes of padding after every 128
__device__ __forceinline__ void wrapAround(int *Out, const int *In) {
  __shared__ int Ring[32][32];
  int I = blockIdx.x * 32 + threadIdx.x, Y = threadIdx.y;
  Ring[I % 32][Y] = In[I] + Y;
  __syncthreads();
  Out[I + 32 * Y] = Ring[Y][threadIdx.x];
}
KERNEL(guarded, wrapAround)

constexpr int Words = 64 * 64;
static int *In, *Out, *Expected;

#define AGREES(Name, ...)                                                      \
  (Name<<<1, __VA_ARGS__>>>(Out, In),                                          \
   Name##_twin<<<1, __VA_ARGS__>>>(Expected, In),                              \
   hipGetLastError() == hipSuccess && hipDeviceSynchronize() == hipSuccess &&  \
       !memcmp(Out, Expected, Words * sizeof(int)))

int main() {
  for (int **Buffer : {&In, &Out, &Expected}) {
    if (hipMallocManaged(Buffer, Words * sizeof(int)) != hipSuccess)
      return 2;
    for (int I = 0; I < Words; ++I)
      (*Buffer)[I] = I * 37 + 11;
  }
  bool Right = AGREES(padded, dim3(32, 32));
  // Dynamic LDS that leaves room for the padding, and some that does not.
  Right &= AGREES(padded, dim3(32, 32), 1024);
  Right &= AGREES(padded, dim3(32, 32), 28 * 1024);
  Right &= AGREES(padded, dim3(32, 32), 60 * 1024);
  // CHECK: padded ran 2 original, 2 clone
  Right &= AGREES(swizzled, dim3(64, 4));
  // CHECK: swizzled ran 0 original, 1 clone
  Right &= AGREES(wide, 256);
  // CHECK: wide ran 0 original, 1 clone
  Right &= AGREES(atomics, 256);
  // CHECK: atomics ran 0 original, 1 clone
  Right &= AGREES(guarded, dim3(32, 32));
  // CHECK: guarded ran 0 original, 1 clone
  return !Right;
}
