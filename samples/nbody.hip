// Gravity between all pairs of bodies, a tile of bodies in LDS at a time.

#include "sample.h"

constexpr int BlockSize = 128;
constexpr float Softening = 0.01f;

// A body's w is its mass.
__global__ void accelerate(const float4 *Bodies, float *Acceleration,
                           int Count) {
  __shared__ float4 Tile[BlockSize];
  const int I = blockIdx.x * BlockSize + threadIdx.x;
  const float4 None = make_float4(0, 0, 0, 0);
  const float4 Self = I < Count ? Bodies[I] : None;
  float3 Sum = make_float3(0, 0, 0);

  for (int Start = 0; Start < Count; Start += BlockSize) {
    const int Mine = Start + threadIdx.x;
    Tile[threadIdx.x] = Mine < Count ? Bodies[Mine] : None;
    __syncthreads();
#pragma unroll 4
    for (int J = 0; J < BlockSize; ++J) {
      const float4 Other = Tile[J];
      const float3 D =
          make_float3(Other.x - Self.x, Other.y - Self.y, Other.z - Self.z);
      const float Inverse =
          rsqrtf(D.x * D.x + D.y * D.y + D.z * D.z + Softening);
      Sum += D * (Other.w * Inverse * Inverse * Inverse);
    }
    __syncthreads();
  }

  if (I < Count) {
    Acceleration[3 * I] = Sum.x;
    Acceleration[3 * I + 1] = Sum.y;
    Acceleration[3 * I + 2] = Sum.z;
  }
}

int main() {
  const int Count = 300;
  const std::vector<float> Random = randomFloats(4 * Count);
  std::vector<float4> Bodies(Count);
  for (int I = 0; I < Count; ++I)
    Bodies[I] = make_float4(Random[4 * I], Random[4 * I + 1], Random[4 * I + 2],
                            (Random[4 * I + 3] + 2) / Count);
  Buffer<float4> DeviceBodies(Bodies);
  Buffer<float> Acceleration(3 * Count);
  accelerate<<<ceilDiv(Count, BlockSize), BlockSize>>>(
      DeviceBodies.get(), Acceleration.get(), Count);

  std::vector<float> Expected(3 * Count);
  for (int I = 0; I < Count; ++I)
    for (const float4 &Other : Bodies) {
      const double D[] = {Other.x - Bodies[I].x, Other.y - Bodies[I].y,
                          Other.z - Bodies[I].z};
      const double Square = D[0] * D[0] + D[1] * D[1] + D[2] * D[2] + Softening;
      for (int Axis = 0; Axis < 3; ++Axis)
        Expected[3 * I + Axis] += D[Axis] * Other.w / (Square * sqrt(Square));
    }
  return check("nbody", Acceleration.read(), Expected, 1e-4);
}
