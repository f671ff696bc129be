//===- Guards.h - The fixed part of the program that guards.py writes -----===//

#ifndef WAVECC_TEST_PLUGIN_LAUNCH_HOST_INPUTS_GUARDS_H
#define WAVECC_TEST_PLUGIN_LAUNCH_HOST_INPUTS_GUARDS_H

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>

struct Members {
  uint64_t First, Second, Third;
};

struct Launch {
  unsigned GridX, GridY, GridZ, BlockX, BlockY, BlockZ;
  uint64_t Char, Int, Long;
  Members Struct;
};

/// 'C' if the last launch chose a clone, and else 'o'.
inline char Chosen;
inline int CloneCount, OriginalCount, WrongCount;

/// Runs nothing, so that a launch may have any size.
hipError_t hipLaunchKernel(const void *Handle, dim3, dim3, void **, size_t,
                           hipStream_t) {
  bool IsClone = std::strchr(hipKernelNameRefByPtr(Handle, nullptr), '.');
  Chosen = IsClone ? 'C' : 'o';
  ++(IsClone ? CloneCount : OriginalCount);
  return hipSuccess;
}

inline int report() {
  std::printf("%d clones, %d originals, %d wrong\n", CloneCount, OriginalCount,
              WrongCount);
  return WrongCount != 0;
}

#define KERNEL(Name)                                                           \
  extern "C" __global__ void Name(char, int, long, Members) {}                 \
  extern "C" __global__ void Name##_clone(char, int, long, Members) {}

#define TRY(Name, Wanted)                                                      \
  for (const Launch &L : Launches) {                                           \
    Name<<<dim3(L.GridX, L.GridY, L.GridZ),                                    \
           dim3(L.BlockX, L.BlockY, L.BlockZ)>>>(L.Char, L.Int, L.Long,        \
                                                 L.Struct);                    \
    if (Chosen != (Wanted)[&L - Launches] && !WrongCount++)                    \
      std::printf(#Name " is wrong at launch %td\n", &L - Launches);           \
  }

#endif // WAVECC_TEST_PLUGIN_LAUNCH_HOST_INPUTS_GUARDS_H
