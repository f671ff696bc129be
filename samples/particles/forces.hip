#include "forces.h"

__device__ int Bounces;

__host__ __device__ __attribute__((noinline)) void
advance(Particle *P, const Vector *Attractors, int Count, float Step) {
  for (int I = 0; I < Count; ++I) {
    const float X = Attractors[I].X - P->Position.X;
    const float Y = Attractors[I].Y - P->Position.Y;
    const float Pull = Step / (1 + X * X + Y * Y);
    P->Velocity.X += Pull * X;
    P->Velocity.Y += Pull * Y;
  }
  P->Position.X += Step * P->Velocity.X;
  P->Position.Y += Step * P->Velocity.Y;
}

__host__ __device__ bool bounce(Particle *P) {
  const float Floor = -1;
  if (P->Position.Y >= Floor)
    return false;
  P->Position.Y = 2 * Floor - P->Position.Y;
  P->Velocity.Y = -P->Velocity.Y;
  return true;
}
