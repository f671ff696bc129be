// Causal attention, softmax(Q * K' / sqrt(d)) * V, with half-precision inputs.
// A thread owns one query and keeps a running softmax over tiles of keys.

#include "sample.h"

constexpr int Features = 16, BlockSize = 64, KeysPerTile = 16;

using Half = _Float16;

struct Heads {
  const Half *Query, *Key, *Value;
  float *Out;
  int Length;
};

__global__ void __launch_bounds__(BlockSize) attend(Heads H) {
  __shared__ Half Keys[KeysPerTile][Features], Values[KeysPerTile][Features];
  const int Head = blockIdx.y * H.Length * Features;
  const int Row = blockIdx.x * BlockSize + threadIdx.x;
  const int End = min(H.Length, int(blockIdx.x + 1) * BlockSize);
  float Query[Features], Sum[Features] = {};
  float Largest = -INFINITY, Total = 0;
  for (int F = 0; F < Features; ++F)
    Query[F] = Row < H.Length ? float(H.Query[Head + Row * Features + F]) : 0;

  for (int Start = 0; Start < End; Start += KeysPerTile) {
    const int Count = min(KeysPerTile, End - Start);
    for (int I = threadIdx.x; I < Count * Features; I += BlockSize) {
      Keys[I / Features][I % Features] = H.Key[Head + Start * Features + I];
      Values[I / Features][I % Features] = H.Value[Head + Start * Features + I];
    }
    __syncthreads();
    for (int K = 0; K < Count && Start + K <= Row; ++K) {
      float Score = 0;
      for (int F = 0; F < Features; ++F)
        Score += Query[F] * float(Keys[K][F]);
      Score /= sqrtf(Features);
      const float NewLargest = fmaxf(Largest, Score);
      const float Decay = expf(Largest - NewLargest);
      const float Weight = expf(Score - NewLargest);
      Largest = NewLargest;
      Total = Total * Decay + Weight;
      for (int F = 0; F < Features; ++F)
        Sum[F] = Sum[F] * Decay + Weight * float(Values[K][F]);
    }
    __syncthreads();
  }

  if (Row < H.Length)
    for (int F = 0; F < Features; ++F)
      H.Out[Head + Row * Features + F] = Sum[F] / Total;
}

static std::vector<Half> randomHalves(size_t Count) {
  const std::vector<float> Values = randomFloats(Count);
  return {Values.begin(), Values.end()};
}

int main() {
  const int HeadCount = 2, Length = 90, Size = HeadCount * Length * Features;
  const std::vector<Half> Q = randomHalves(Size), K = randomHalves(Size),
                          V = randomHalves(Size);
  Buffer<Half> Query(Q), Key(K), Value(V);
  Buffer<float> Out(Size);
  attend<<<dim3(ceilDiv(Length, BlockSize), HeadCount), BlockSize>>>(
      {Query.get(), Key.get(), Value.get(), Out.get(), Length});

  std::vector<float> Expected(Size);
  for (int Row = 0; Row < HeadCount * Length; ++Row) {
    double Total = 0, Sum[Features] = {};
    for (int Other = Row - Row % Length; Other <= Row; ++Other) {
      double Score = 0;
      for (int F = 0; F < Features; ++F)
        Score += double(Q[Row * Features + F]) * K[Other * Features + F];
      const double Weight = exp(Score / sqrt(double(Features)));
      Total += Weight;
      for (int F = 0; F < Features; ++F)
        Sum[F] += Weight * V[Other * Features + F];
    }
    for (int F = 0; F < Features; ++F)
      Expected[Row * Features + F] = Sum[F] / Total;
  }
  return check("attention", Out.read(), Expected, 1e-4);
}
