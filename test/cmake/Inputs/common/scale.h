#include <hip/hip_runtime.h>

__device__ int scale(int Value);
