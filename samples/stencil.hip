// Heat diffusion on a plate with a fixed edge: a five-point stencil in double
// precision, stepped between two buffers.

#include "sample.h"

struct Plate {
  const double *__restrict__ Current;
  double *__restrict__ Next;
  int Width, Height;
  double Rate;
};

constexpr int RowsPerThread = 4;

__host__ __device__ inline void updateCell(const Plate &P, int X, int Y) {
  const int I = Y * P.Width + X;
  const double *T = P.Current;
  P.Next[I] = T[I] + P.Rate * (T[I - 1] + T[I + 1] + T[I - P.Width] +
                               T[I + P.Width] - 4 * T[I]);
}

__global__ void diffuse(Plate P) {
  const int X = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  const int Top = 1 + (blockIdx.y * blockDim.y + threadIdx.y) * RowsPerThread;
  if (X >= P.Width - 1)
    return;
  for (int Y = Top; Y < Top + RowsPerThread && Y < P.Height - 1; ++Y)
    updateCell(P, X, Y);
}

int main() {
  const int Width = 100, Height = 75, Steps = 6;
  const double Rate = 0.2;
  std::vector<double> Current(Width * Height);
  for (double &Temperature : Current)
    Temperature = randomBelow(1000) / 10.0;
  std::vector<double> Next = Current;
  Buffer<double> Even(Current), Odd(Current);

  const dim3 Block(32, 4);
  const dim3 Grid(ceilDiv(Width - 2, Block.x),
                  ceilDiv(Height - 2, Block.y * RowsPerThread));
  for (int Step = 0; Step < Steps; Step += 2) {
    diffuse<<<Grid, Block>>>({Even.get(), Odd.get(), Width, Height, Rate});
    diffuse<<<Grid, Block>>>({Odd.get(), Even.get(), Width, Height, Rate});
  }

  for (int Step = 0; Step < Steps; ++Step) {
    for (int Y = 1; Y < Height - 1; ++Y)
      for (int X = 1; X < Width - 1; ++X)
        updateCell({Current.data(), Next.data(), Width, Height, Rate}, X, Y);
    Current.swap(Next);
  }
  return check("stencil", Even.read(), Current, 1e-12);
}
