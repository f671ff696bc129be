// C = Alpha * A * B + Beta * C, with tiles in LDS and a 4x4 block of C in each
// thread's registers. The sizes are no multiples of the tile.

#include "sample.h"

constexpr int Tile = 64, Depth = 16, PerThread = 4;
constexpr int Side = Tile / PerThread;

struct Matrix {
  float *Data;
  int Rows, Columns;

  __device__ float &at(int Row, int Column) const {
    return Data[Row * Columns + Column];
  }
  __device__ bool has(int Row, int Column) const {
    return Row < Rows && Column < Columns;
  }
  __device__ float orZero(int Row, int Column) const {
    return has(Row, Column) ? at(Row, Column) : 0;
  }
};

__global__ void __launch_bounds__(Side *Side)
    gemm(float Alpha, Matrix A, Matrix B, float Beta, Matrix C) {
  __shared__ float TileA[Depth][Tile + 1], TileB[Depth][Tile];
  const unsigned X = threadIdx.x, Y = threadIdx.y;
  const int Top = blockIdx.y * Tile, Left = blockIdx.x * Tile;
  float Sum[PerThread][PerThread] = {};

  for (int Start = 0; Start < A.Columns; Start += Depth) {
    for (int I = 0; I < PerThread; ++I) {
      TileA[X][Y + I * Side] = A.orZero(Top + Y + I * Side, Start + X);
      TileB[Y][X + I * Side] = B.orZero(Start + Y, Left + X + I * Side);
    }
    __syncthreads();
    for (int K = 0; K < Depth; ++K)
      for (int I = 0; I < PerThread; ++I)
        for (int J = 0; J < PerThread; ++J)
          Sum[I][J] += TileA[K][Y + I * Side] * TileB[K][X + J * Side];
    __syncthreads();
  }

  for (int I = 0; I < PerThread; ++I)
    for (int J = 0; J < PerThread; ++J) {
      const int Row = Top + Y + I * Side, Column = Left + X + J * Side;
      if (C.has(Row, Column))
        C.at(Row, Column) = Alpha * Sum[I][J] + Beta * C.at(Row, Column);
    }
}

int main() {
  const int M = 100, N = 90, K = 70;
  const float Alpha = 1.5f, Beta = -0.5f;
  std::vector<float> A = randomFloats(M * K), B = randomFloats(K * N),
                     C = randomFloats(M * N);
  Buffer<float> DeviceA(A), DeviceB(B), DeviceC(C);

  gemm<<<dim3(ceilDiv(N, Tile), ceilDiv(M, Tile)), dim3(Side, Side)>>>(
      Alpha, {DeviceA.get(), M, K}, {DeviceB.get(), K, N}, Beta,
      {DeviceC.get(), M, N});

  for (int Row = 0; Row < M; ++Row)
    for (int Column = 0; Column < N; ++Column) {
      double Sum = 0;
      for (int I = 0; I < K; ++I)
        Sum += double(A[Row * K + I]) * B[I * N + Column];
      C[Row * N + Column] = Alpha * Sum + Beta * C[Row * N + Column];
    }
  return check("gemm", DeviceC.read(), C, 1e-4);
}
