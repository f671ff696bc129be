// A 5x5 filter over an 8-bit image, with the weights in constant memory and a
// tile with its halo in LDS.

#include "sample.h"

constexpr int Tile = 16, Radius = 2, Taps = 2 * Radius + 1;
constexpr int Padded = Tile + 2 * Radius;

__constant__ int Weights[Taps][Taps];

__host__ __device__ inline int clampTo(int Value, int Size) {
  return Value < 0 ? 0 : Value >= Size ? Size - 1 : Value;
}

__global__ void convolve(const unsigned char *In, unsigned char *Out, int Width,
                         int Height) {
  __shared__ int Pixels[Padded][Padded];
  const int Left = blockIdx.x * Tile, Top = blockIdx.y * Tile;
  for (int Y = threadIdx.y; Y < Padded; Y += Tile)
    for (int X = threadIdx.x; X < Padded; X += Tile)
      Pixels[Y][X] = In[clampTo(Top + Y - Radius, Height) * Width +
                        clampTo(Left + X - Radius, Width)];
  __syncthreads();

  int Sum = 0;
  for (int Y = 0; Y < Taps; ++Y)
    for (int X = 0; X < Taps; ++X)
      Sum += Weights[Y][X] * Pixels[threadIdx.y + Y][threadIdx.x + X];
  const int X = Left + threadIdx.x, Y = Top + threadIdx.y;
  if (X < Width && Y < Height)
    Out[Y * Width + X] = (Sum + 128) / 256;
}

int main() {
  const int Width = 90, Height = 50;
  const int Binomial[Taps] = {1, 4, 6, 4, 1};
  int Filter[Taps][Taps];
  for (int Y = 0; Y < Taps; ++Y)
    for (int X = 0; X < Taps; ++X)
      Filter[Y][X] = Binomial[Y] * Binomial[X];
  HIP_CHECK(hipMemcpyToSymbol(HIP_SYMBOL(Weights), Filter, sizeof(Filter)));

  std::vector<unsigned char> Image(Width * Height), Expected(Width * Height);
  for (unsigned char &Pixel : Image)
    Pixel = randomBelow(256);
  Buffer<unsigned char> In(Image), Out(Image.size());
  convolve<<<dim3(ceilDiv(Width, Tile), ceilDiv(Height, Tile)),
             dim3(Tile, Tile)>>>(In.get(), Out.get(), Width, Height);

  for (int Row = 0; Row < Height; ++Row)
    for (int Column = 0; Column < Width; ++Column) {
      int Sum = 0;
      for (int Y = 0; Y < Taps; ++Y)
        for (int X = 0; X < Taps; ++X)
          Sum +=
              Filter[Y][X] * Image[clampTo(Row + Y - Radius, Height) * Width +
                                   clampTo(Column + X - Radius, Width)];
      Expected[Row * Width + Column] = (Sum + 128) / 256;
    }
  return check("convolution", Out.read(), Expected);
}
