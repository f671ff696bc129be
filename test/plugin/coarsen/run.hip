// A coarsened clone gives what its twin without passes gives, for every tail,
// alignment and width. The option lets grids be small.
// RUN: wavecc -O3 -g %s -o %t --offload-arch=gfx942,gfx1100 -ffp-contract=off \
// RUN:   -fverify-intermediate-code -Xclang -mllvm -Xclang -wavecc-always-coarsen
// RUN: wavecc-run --check=all --arch=gfx942 --stats=%t.stats %t
// RUN: FileCheck %s < %t.stats
// RUN: wavecc-run --check=all --arch=gfx1100 --stats=%t.stats %t
// RUN: FileCheck %s < %t.stats

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>

#define KERNEL(Name, T, ...)                                                   \
  extern "C" __global__ void Name(T *Out, const T *In, int N, int Width) {     \
    [[maybe_unused]] int I = blockIdx.x * blockDim.x + threadIdx.x;            \
    __VA_ARGS__                                                                \
  }                                                                            \
  [[wavecc::off]] __global__ void Name##Twin(T *Out, const T *In, int N,       \
                                             int Width) {                      \
    [[maybe_unused]] int I = blockIdx.x * blockDim.x + threadIdx.x;            \
    __VA_ARGS__                                                                \
  }

// CHECK:      "name": "bytes",
// CHECK-NEXT: "variant": "64x1x1_coarse16",
KERNEL(bytes, unsigned char, if (I < N) Out[I] = In[I] / 3 + I;)

// CHECK:      "name": "halves",
// CHECK-NEXT: "variant": "256x1x1_coarse8",
KERNEL(halves, _Float16, if (I < N) Out[I] = _Float16(I & 7) * _Float16(Width);)

// CHECK:      "name": "ids",
// CHECK-NEXT: "variant": "128x1x1_coarse4",
KERNEL(ids, int,
       Out[I] = threadIdx.x + 1000 * blockIdx.x + 77 * gridDim.x + blockDim.x;)

// CHECK:      "name": "gridStride",
// CHECK-NEXT: "variant": "32x1x1_coarse8",
KERNEL(gridStride, short, for (; I < 3 * N; I += gridDim.x * blockDim.x) Out[I] += In[I];)

// CHECK:      "name": "clamped",
// CHECK-NEXT: "variant": "32x1x1_coarse4",
KERNEL(clamped, int, unsigned Step = gridDim.x * blockDim.x, End = N;
       for (unsigned J = I; J < End; J = J < End - Step ? J + Step : End) Out[J] += In[J];)

// A quotient is shared only if the width is a multiple of the group.
// CHECK:      "name": "rows",
// CHECK-NEXT: "variant": "64x1x1_coarse4",
KERNEL(rows, int, if (I < N) Out[I] = In[I / Width] ^ In[I % Width];)

// CHECK:      "name": "borders",
// CHECK-NEXT: "variant": "16x4x1_coarse4",
KERNEL(borders, int, int Y = threadIdx.y;
       if (I > 0 && I < Width - 1 && Y != 2) Out[Y * Width + I] =
           In[Y * Width + I - 1] - In[Y * Width + I + 1];)

// Neighbours take different ways, and leave a loop at different times.
// CHECK:      "name": "diverges",
// CHECK-NEXT: "variant": "64x1x1_coarse4",
KERNEL(diverges, unsigned, if (I >= N) return; unsigned V = In[I], Steps = 0;
       while (V % 5 && Steps < 20) V = V / 2 + In[Steps++];
       if (V & 64) V = In[V % 97] / (Steps + 1); Out[I] = V + Steps;)

// Right only because a wave loads before it stores.
// CHECK:      "name": "lockstep",
// CHECK-NEXT: "variant": "64x1x1_coarse4",
KERNEL(lockstep, int, if (I < (N & ~1)) Out[I] = Out[I ^ 1] + 1;)

// CHECK:      "name": "column",
// CHECK-NEXT: "variant": "1x64x1_coarse4",
KERNEL(column, int, int J = blockIdx.x * blockDim.y + threadIdx.y;
       if (J < N) Out[J] = In[J] + threadIdx.y;)

// It reads no threadIdx, and its clone must.
KERNEL(noIds, int, Out[blockIdx.x] = blockIdx.x + 1;)

// These two take their threads from neighbouring blocks.
// CHECK:      "name": "conditional",
// CHECK-NEXT: "variant": "64x1x1_coarse4",
KERNEL(conditional, int, if (I < (N & ~1) && In[I] > 0) Out[I] = Out[I ^ 1] + blockIdx.x;)

// CHECK:      "name": "anyBlock",
// CHECK-NEXT: "variant": "Nx1x1_coarse4",
KERNEL(anyBlock, int, if (I < N) Out[I] = In[threadIdx.x] + blockIdx.x * gridDim.x;)

constexpr int Bytes = 1 << 16;
char *Source, *Ours, *Theirs;

template <typename T, typename Launcher>
bool agrees(const char *Name, Launcher Launch) {
  for (int N : {2048, 1, 63, 1000, 1537, 2047})
    for (int Width : {64, 37, 100}) {
      // Widths and odd lengths also shift the buffers off their alignment.
      int Shift = (N + Width) % 7;
      memcpy(Ours, Source + 1, Bytes - 1);
      memcpy(Theirs, Source + 1, Bytes - 1);
      Launch(reinterpret_cast<T *>(Ours) + Shift,
             reinterpret_cast<T *>(Theirs) + Shift,
             reinterpret_cast<const T *>(Source) + Shift / 2, N, Width);
      if (hipDeviceSynchronize() || memcmp(Ours, Theirs, Bytes - 1) != 0) {
        printf("%s differs for %d and %d\n", Name, N, Width);
        return false;
      }
    }
  return true;
}

#define AGREES(Name, T, Blocks, Block)                                         \
  agrees<T>(#Name, [](auto *Out, auto *Other, auto *In, int N, int Width) {    \
    Name<<<Blocks, Block>>>(Out, In, N, Width);                                \
    Name##Twin<<<Blocks, Block>>>(Other, In, N, Width);                        \
  })

int main() {
  for (char **Buffer : {&Source, &Ours, &Theirs})
    if (hipMallocManaged(Buffer, Bytes))
      return 2;
  for (unsigned I = 0; I < Bytes; ++I)
    Source[I] = char(I * 2654435761U >> 13);
  return !(AGREES(bytes, unsigned char, (N + 63) / 64, 64) &&
           AGREES(halves, _Float16, (N + 255) / 256, 256) &&
           AGREES(ids, int, N / 128 + 1, 128) &&
           AGREES(gridStride, short, Width / 5, 32) &&
           AGREES(clamped, int, Width / 5, 32) &&
           AGREES(rows, int, (N + 63) / 64, 64) &&
           AGREES(borders, int, (Width + 15) / 16, dim3(16, 4)) &&
           AGREES(diverges, unsigned, (N + 63) / 64, 64) &&
           AGREES(lockstep, int, (N + 63) / 64, 64) &&
           AGREES(column, int, (N + 63) / 64, dim3(1, 64)) &&
           AGREES(noIds, int, Width, dim3(1, 64)) &&
           AGREES(conditional, int, (N + 63) / 64, 64) &&
           AGREES(anyBlock, int, N / Width + 1, Width));
}
