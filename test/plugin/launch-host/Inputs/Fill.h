//===- Fill.h - Work whose result shows the size of its block -------------===//

#ifndef WAVECC_TEST_PLUGIN_LAUNCH_HOST_INPUTS_FILL_H
#define WAVECC_TEST_PLUGIN_LAUNCH_HOST_INPUTS_FILL_H

#include "Expect.h"

/// Hides a launch from the device compile, which then makes no clone for it.
#ifdef __HIP_DEVICE_COMPILE__
#define UNSEEN(...)
#else
#define UNSEEN(...) __VA_ARGS__
#endif

/// The threads of each launch.
inline constexpr int Count = 256;

/// The division makes a clone worth having.
__device__ __forceinline__ void fill(int *Out, int Base = 0) {
  unsigned Index = blockIdx.x * blockDim.x + threadIdx.x;
  Out[Index] = Base + int(Index / blockDim.x);
}

/// Checks what fill wrote, and wipes it.
static void expectFilled(int *Out, int Threads, int Base, int Line) {
  expectEqual(hipGetLastError(), hipSuccess, "the launch's error", Line);
  int Values[Count];
  OK(hipDeviceSynchronize());
  OK(hipMemcpy(Values, Out, sizeof Values, hipMemcpyDeviceToHost));
  for (int Index = 0; Index < Count; ++Index)
    expectEqual(Values[Index], Base + Index / Threads, "a value", Line);
  OK(hipMemset(Out, -1, sizeof Values));
  OK(hipDeviceSynchronize());
}

#define FILLED(Threads, Base) expectFilled(Out, Threads, Base, __LINE__)

#endif // WAVECC_TEST_PLUGIN_LAUNCH_HOST_INPUTS_FILL_H
