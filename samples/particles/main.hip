// Particles in a force field. The kernel uses functions and a variable from
// another file, so the program needs -fgpu-rdc.

#include "../sample.h"
#include "forces.h"

constexpr int AttractorCount = 8, Steps = 5;
constexpr float Step = 0.05f;

__global__ void simulate(Particle *Particles, int Count,
                         const Vector *Attractors) {
  __shared__ Vector Field[AttractorCount];
  if (threadIdx.x < AttractorCount)
    Field[threadIdx.x] = Attractors[threadIdx.x];
  __syncthreads();

  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I >= Count)
    return;
  for (int S = 0; S < Steps; ++S) {
    advance(&Particles[I], Field, AttractorCount, Step);
    if (bounce(&Particles[I]))
      atomicAdd(&Bounces, 1);
  }
}

static std::vector<float> flatten(const std::vector<Particle> &Particles) {
  std::vector<float> Flat;
  for (const auto &[Position, Velocity] : Particles)
    Flat.insert(Flat.end(), {Position.X, Position.Y, Velocity.X, Velocity.Y});
  return Flat;
}

static Vector randomVector() {
  const std::vector<float> Values = randomFloats(2);
  return {Values[0], Values[1]};
}

int main() {
  const int Count = 500, BlockSize = 128;
  std::vector<Particle> Particles(Count);
  for (Particle &P : Particles)
    P = {randomVector(), randomVector()};
  std::vector<Vector> Attractors(AttractorCount);
  for (Vector &Attractor : Attractors)
    Attractor = randomVector();
  Buffer<Particle> DeviceParticles(Particles);
  Buffer<Vector> DeviceAttractors(Attractors);

  simulate<<<ceilDiv(Count, BlockSize), BlockSize>>>(
      DeviceParticles.get(), Count, DeviceAttractors.get());
  int Counted = 0;
  HIP_CHECK(hipMemcpyFromSymbol(&Counted, HIP_SYMBOL(Bounces), sizeof(int)));

  int Expected = 0;
  for (Particle &P : Particles)
    for (int S = 0; S < Steps; ++S) {
      advance(&P, Attractors.data(), AttractorCount, Step);
      Expected += bounce(&P);
    }
  return check("particles", flatten(DeviceParticles.read()), flatten(Particles),
               1e-4) |
         check<int>("particles, bounces", {Counted}, {Expected});
}
