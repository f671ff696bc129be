// The checks, the counters and the timing model see texels as other memory.
// RUN: %hipcc -g --offload-arch=gfx90a,gfx1201 %s -o %t
// RUN: wavecc-run --arch=gfx90a --check=all %t harmless
// RUN: wavecc-run --arch=gfx1201 --check=all %t harmless

// DEFINE: %{run} = not wavecc-run --check=all --arch=gfx1201 %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --check-prefix
// RUN: %{run} beyond %{check} BEYOND
// RUN: %{run} freed %{check} FREED
// RUN: %{run} kind %{check} KIND
// RUN: %{run} wait %{check} WAIT
// RUN: %{run} race %{check} RACE
// RUN: %{run} streams %{check} STREAMS
// RUN: %{run} blend %{check} BLEND
// RUN: %{run} copy %{check} COPY
// RUN: not wavecc-run --check=all --arch=gfx90a %t address %{check} ADDRESS
// RUN: wavecc-run --arch=gfx1201 --timing --stats=%t.json %t count %{check} TIME
// RUN: FileCheck %s --check-prefix=COUNT < %t.json

#include "Inputs/Textures.h"

#include <string>

#define T threadIdx.x
using Texture = hipTextureObject_t;
using Surface = hipSurfaceObject_t;

__global__ void fetchAt(Texture From, float *Out, int First) {
  Out[T] = tex1Dfetch<float>(From, First + T);
}
// BEYOND: error: out-of-bounds global read of 4 bytes
// BEYOND: thread: (63, 0, 0)
// BEYOND: buffer_load_format_x
// BEYOND: 0 bytes after the 256-byte allocation
// KIND: error: the descriptor is not that of a buffer with a format

__global__ void sampleAt(Texture From, float *Out, float X) {
  Out[T] = tex2D<float>(From, X + T % 4, 0.5f);
}
// BLEND: error: a result is computed from uninitialised device memory
// BLEND: checks.hip:[[@LINE-3]]

__global__ void sampleRow(Texture From, float *Out, const float *Rows) {
  Out[T] = tex2D<float>(From, 0.5f, Rows[T]);
}
// ADDRESS: error: an address depends on uninitialised device memory

__global__ void fill(Surface To, int Shift) {
  surf2Dwrite<float>(T + blockIdx.x, To, 4 * T, Shift * blockIdx.x);
}
// FREED: error: global write of 4 bytes in freed memory
// RACE: error: {{.*}}race
// RACE: checks.hip:[[@LINE-4]]
// STREAMS: error: {{.*}}stream

/// Only the second channel is ever written.
__global__ void copyAndAdd(Surface From, Surface To, int *Out, bool AddsFirst) {
  uchar2 Texel;
  surf1Dread(&Texel, From, 2 * T);
  surf1Dwrite(Texel, To, 2 * T);
  surf1Dread(&Texel, To, 2 * T);
  Out[T] = AddsFirst ? Texel.x * 3 : Texel.y * 3;
}
// COPY: error: a result is computed from uninitialised device memory

__global__ void skipWait(Texture From, float *Out) {
#ifdef __GFX12__
  using Image = unsigned __attribute__((ext_vector_type(8)));
  using Sampler = unsigned __attribute__((ext_vector_type(4)));
  asm volatile("image_sample_lz %0, %1, %2, %3 dmask:1 dim:SQ_RSRC_IMG_1D\n"
               "s_wait_loadcnt 0"
               : "=v"(Out[T])
               : "v"(0.5f), "s"(*reinterpret_cast<const Image *>(From)),
                 "s"(reinterpret_cast<const Sampler *>(From)[3]));
#endif
}
// WAIT: error: {{.*}}wait
// WAIT: image_sample_lz

// One sample and one store in each of two waves.
// COUNT: "vmem": 4
// COUNT: "memory_round_trips": 2
// TIME: us {{.*}} sampleAt

int main(int, char **Arguments) {
  std::string Case = Arguments[1];
  bool IsHarmless = Case == "harmless";
  float *Out = deviceArray<float>(64), *Memory = deviceArray<float>(64);
  hipTextureDesc Linear = {{}, hipFilterModeLinear};

  // Only the first four texels are written.
  hipArray_t Plane = makeArray<float>({8, 2, 0});
  float Ones[4] = {1, 1, 1, 1};
  OK(hipMemcpyHtoA(Plane, 0, Ones, sizeof Ones));
  Texture Filtered = makeTexture(resourceOf(Plane), Linear);
  if (IsHarmless || Case == "blend")
    sampleAt<<<1, 64>>>(Filtered, Out, IsHarmless ? 0.5f : 0.75f);
  if (Case == "count")
    sampleAt<<<1, 64>>>(Filtered, Out, 0.75f);
  if (Case == "address")
    sampleRow<<<1, 64>>>(Filtered, Out, Memory);
  if (Case == "wait")
    skipWait<<<1, 1>>>(Filtered, Out);
  if (Case == "kind")
    fetchAt<<<1, 1>>>(Filtered, Out, 0);
  if (IsHarmless || Case == "beyond")
    fetchAt<<<1, 64>>>(makeTexture(resourceOf(Memory, 64)), Out, !IsHarmless);

  Surface Written = makeSurface(Plane);
  if (Case == "freed")
    OK(hipFreeArray(Plane)), OK(hipDestroyTextureObject(Filtered));
  if (IsHarmless || Case == "race" || Case == "freed")
    fill<<<2, 8>>>(Written, IsHarmless);
  if (IsHarmless || Case == "streams") {
    hipStream_t Writer, Reader;
    OK(hipStreamCreate(&Writer));
    OK(hipStreamCreate(&Reader));
    fill<<<1, 8, 0, Writer>>>(Written, 0);
    sampleAt<<<1, 64, 0, IsHarmless ? Writer : Reader>>>(Filtered, Out, 0.5f);
  }

  if (IsHarmless || Case == "copy") {
    char *Bytes = deviceArray<char>(8);
    OK(hipMemset2D(Bytes + 1, 2, 7, 1, 4));
    hipArray_t Pairs = makeArray<uchar2>({4, 0, 0});
    OK(hipMemcpyDtoA(Pairs, 0, Bytes, 8));
    copyAndAdd<<<1, 4>>>(makeSurface(Pairs),
                         makeSurface(makeArray<uchar2>({4, 0, 0})),
                         reinterpret_cast<int *>(Memory), !IsHarmless);
    EQUAL(fetch(reinterpret_cast<int *>(Memory)), 21);
  }
  OK(hipDeviceSynchronize());
}
