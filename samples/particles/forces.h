// The force field, which forces.hip defines and main.hip's kernel calls.

#ifndef WAVECC_SAMPLES_PARTICLES_FORCES_H
#define WAVECC_SAMPLES_PARTICLES_FORCES_H

#include <hip/hip_runtime.h>

struct Vector {
  float X, Y;
};

struct Particle {
  Vector Position, Velocity;
};

/// Counts the particles that have hit the floor.
extern __device__ int Bounces;

/// Moves a particle on by one step in the pull of some attractors.
__host__ __device__ void advance(Particle *P, const Vector *Attractors,
                                 int Count, float Step);

/// Reflects a particle that has fallen through the floor, and says if it did.
__host__ __device__ bool bounce(Particle *P);

#endif // WAVECC_SAMPLES_PARTICLES_FORCES_H
