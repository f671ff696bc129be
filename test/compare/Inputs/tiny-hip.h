// As much of HIP and the C library as the tests of wavecc-compare need.

#ifndef WAVECC_TEST_COMPARE_INPUTS_TINY_HIP_H
#define WAVECC_TEST_COMPARE_INPUTS_TINY_HIP_H

// HIP fixes these names.
// NOLINTBEGIN(readability-identifier-naming)
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

extern "C" {
int hipMalloc(void **, size_t);
int hipMemcpy(void *, const void *, size_t, int);
int hipDeviceSynchronize();
int hipLaunchKernel(const void *, dim3, dim3, void **, size_t, void *);
int __hipPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);
}
// NOLINTEND(readability-identifier-naming)

constexpr int DefaultDirection = 4;

__device__ inline unsigned thread() { return __builtin_amdgcn_workitem_id_x(); }
__device__ inline unsigned block() { return __builtin_amdgcn_workgroup_id_x(); }

/// The simulator's fresh memory is zero.
template <typename T> T *allocate(size_t Count) {
  void *Pointer = nullptr;
  hipMalloc(&Pointer, Count * sizeof(T));
  return static_cast<T *>(Pointer);
}

template <typename T> void put(T *Device, T Value) {
  hipMemcpy(static_cast<void *>(Device), static_cast<const void *>(&Value),
            sizeof(T), DefaultDirection);
}

template <typename T> T get(const T *Device) {
  T Value;
  hipMemcpy(&Value, Device, sizeof(T), DefaultDirection);
  return Value;
}

#endif // WAVECC_TEST_COMPARE_INPUTS_TINY_HIP_H
