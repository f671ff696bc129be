// Runs a function of one number on every number below a count, and compares
// the results bit for bit. The judge of a SWEEP is the host. That of a
// GPU_SWEEP, which may compute NaNs, is the same code with the passes off.

#ifndef WAVECC_TEST_PLUGIN_INPUTS_SWEEPS_H
#define WAVECC_TEST_PLUGIN_INPUTS_SWEEPS_H

#include <hip/hip_runtime.h>

#include <cinttypes>
#include <cstdio>
#include <vector>

#define BOTH static __host__ __device__ __forceinline__

/// Noise, in which most bytes lie at an edge of their range.
BOTH uint32_t noise(uint32_t I, uint32_t Seed) {
  uint32_t Bits = (I + Seed * 0x632be5ab) * 0x9e3779b1;
  Bits = (Bits ^ Bits >> 15) * 0x85ebca6b;
  Bits ^= Bits >> 13;
  uint32_t Signs = Bits * 0x2c1b3c6d & 0x80808080;
  uint32_t Edges = Signs | (Bits >> 3 & 0x01010101) * 0x7f;
  return Bits & 1 << 20 ? Bits : Bits & 1 << 21 ? Edges : (Bits & 3) - 2;
}

struct Sweep {
  using Kernel = void (*)(uint64_t *);
  const char *Name;
  uint32_t Count;
  Kernel Tested, Judge;
  uint64_t (*OnHost)(uint32_t);

  bool passes() const {
    constexpr unsigned Block = 256;
    uint64_t *Found = nullptr;
    if (hipMallocManaged(&Found, 2 * Count * sizeof *Found) != hipSuccess)
      return false;
    Tested<<<Count / Block, Block>>>(Found);
    if (Judge)
      Judge<<<Count / Block, Block>>>(Found + Count);
    if (hipDeviceSynchronize() != hipSuccess)
      return false;
    for (uint32_t I = 0; I < Count; ++I)
      if (uint64_t Right = Judge ? Found[Count + I] : OnHost(I);
          Found[I] != Right) {
        std::printf("%s(%#x) is %#" PRIx64 ", not %#" PRIx64 "\n", Name, I,
                    Found[I], Right);
        return false;
      }
    return hipFree(Found) == hipSuccess;
  }
};
inline std::vector<Sweep> Sweeps;

inline bool allSweepsPass() {
  bool Passed = !Sweeps.empty();
  for (const Sweep &Each : Sweeps)
    Passed &= Each.passes();
  return Passed;
}

#define SWEEP_KERNEL(Kernel, Body)                                             \
  __global__ void Kernel(uint64_t *Results) {                                  \
    uint32_t I = blockIdx.x * blockDim.x + threadIdx.x;                        \
    Results[I] = Body(I);                                                      \
  }

#define SWEEP(Name, Count)                                                     \
  BOTH uint64_t Name##Body(uint32_t I);                                        \
  SWEEP_KERNEL(Name, Name##Body)                                               \
  static const Sweep Name##Sweep =                                             \
      Sweeps.emplace_back(Sweep{#Name, Count, Name, nullptr, Name##Body});     \
  BOTH uint64_t Name##Body(uint32_t I)

#define GPU_SWEEP(Name, Count)                                                 \
  static __device__ __forceinline__ uint64_t Name##Body(uint32_t I);           \
  SWEEP_KERNEL(Name, Name##Body)                                               \
  [[wavecc::off]] SWEEP_KERNEL(Name##Off,                                      \
                               Name##Body) static const Sweep Name##Sweep =    \
      Sweeps.emplace_back(Sweep{#Name, Count, Name, Name##Off, nullptr});      \
  static __device__ __forceinline__ uint64_t Name##Body(uint32_t I)

#endif // WAVECC_TEST_PLUGIN_INPUTS_SWEEPS_H
