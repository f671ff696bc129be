// A histogram of each colour channel. Blocks count in LDS where the bins fit
// there, and straight into global memory where they do not.

#include "sample.h"

constexpr int Channels = 3, LocalBins = 256;

__global__ void histogram(const ushort4 *Pixels, int Count, unsigned *Result,
                          int Bins) {
  __shared__ unsigned Local[Channels * LocalBins];
  const bool Fits = Bins <= LocalBins;
  unsigned *Counts = Fits ? Local : Result;
  if (Fits) {
    for (int I = threadIdx.x; I < Channels * Bins; I += blockDim.x)
      Local[I] = 0;
    __syncthreads();
  }

  for (int I = blockIdx.x * blockDim.x + threadIdx.x; I < Count;
       I += gridDim.x * blockDim.x) {
    const ushort4 Pixel = Pixels[I];
    atomicAdd(&Counts[Pixel.x * Bins / 65536], 1);
    atomicAdd(&Counts[Bins + Pixel.y * Bins / 65536], 1);
    atomicAdd(&Counts[2 * Bins + Pixel.z * Bins / 65536], 1);
  }

  if (Fits) {
    __syncthreads();
    for (int I = threadIdx.x; I < Channels * Bins; I += blockDim.x)
      atomicAdd(&Result[I], Local[I]);
  }
}

int main() {
  const int Count = 12000;
  std::vector<ushort4> Pixels(Count);
  for (ushort4 &Pixel : Pixels) {
    Pixel.x = randomBelow(65536);
    Pixel.y = randomBelow(256) * randomBelow(256);
    Pixel.z = 30000 + randomBelow(4000);
    Pixel.w = 65535;
  }
  Buffer<ushort4> Image(Pixels);

  int Status = 0;
  for (int Bins : {200, 1024}) {
    Buffer<unsigned> Result(Channels * Bins);
    histogram<<<8, 256>>>(Image.get(), Count, Result.get(), Bins);

    std::vector<unsigned> Expected(Channels * Bins);
    for (const ushort4 &Pixel : Pixels) {
      ++Expected[Pixel.x * Bins / 65536];
      ++Expected[Bins + Pixel.y * Bins / 65536];
      ++Expected[2 * Bins + Pixel.z * Bins / 65536];
    }
    Status |= check("histogram", Result.read(), Expected);
  }
  return Status;
}
