// Runs each CASE on the device and on the host, and compares what they leave.
//
// A case sees its thread's number T and the thread's own Words words at Own,
// which start as seeded noise and edge values. Threads share nothing, so the
// host may run them one after another.

#ifndef WAVECC_TEST_PLUGIN_INPUTS_CASES_H
#define WAVECC_TEST_PLUGIN_INPUTS_CASES_H

#include <hip/hip_runtime.h>

#include <cstdint>
#include <cstdio>
#include <utility>

#define BOTH __host__ __device__
#define OUT_OF_LINE __attribute__((noinline)) static BOTH

#ifdef __HIP_DEVICE_COMPILE__
#define SHARED __shared__
#define BLOCK_SIZE blockDim.x
#else
#define SHARED static
#define BLOCK_SIZE Threads
#endif

/// The last wave of a block is partial on every target.
constexpr unsigned Threads = 75;
constexpr unsigned Words = 32;

inline uint32_t noise() {
  static uint64_t State = 1;
  State = State * 6364136223846793005U + 1442695040888963407U;
  constexpr uint32_t Edges[] = {0, 1, 127, 255, 0x7fffffff, 0x80000000, ~0U};
  uint32_t Bits = State >> 32;
  return (State >> 29 & 3) == 0 ? Edges[Bits % 7] : Bits;
}

struct Case {
  const char *Name;
  void (*Kernel)(uint32_t *);
  void (*Body)(unsigned, uint32_t *);
  const Case *Next;
};
inline const Case *Cases = nullptr;

inline bool passes(const Case &C) {
  uint32_t Expected[Threads * Words];
  uint32_t *Found = nullptr;
  if (hipMallocManaged(&Found, sizeof Expected) != hipSuccess)
    return false;
  for (unsigned I = 0; I < Threads * Words; ++I)
    Found[I] = Expected[I] = noise();
  C.Kernel<<<1, Threads>>>(Found);
  if (hipDeviceSynchronize() != hipSuccess)
    return false;
  for (unsigned T = 0; T < Threads; ++T)
    C.Body(T, Expected + T * Words);
  for (unsigned I = 0; I < Threads * Words; ++I)
    if (Found[I] != Expected[I]) {
      std::printf("%s: word %u of thread %u is %#x, not %#x\n", C.Name,
                  I % Words, I / Words, Found[I], Expected[I]);
      return false;
    }
  return true;
}

inline bool allCasesPass() {
  bool Passed = Cases;
  for (const Case *C = Cases; C; C = C->Next)
    Passed &= passes(*C);
  return Passed;
}

#define CASE(Name)                                                             \
  static BOTH __forceinline__ void Name##Body(unsigned T, uint32_t *Own);      \
  extern "C" __global__ void Name(uint32_t *All) {                             \
    Name##Body(threadIdx.x, All + threadIdx.x * Words);                        \
  }                                                                            \
  static const Case Name##Case{#Name, Name, Name##Body,                        \
                               std::exchange(Cases, &Name##Case)};             \
  static BOTH __forceinline__ void Name##Body([[maybe_unused]] unsigned T,     \
                                              uint32_t *Own)

#endif // WAVECC_TEST_PLUGIN_INPUTS_CASES_H
