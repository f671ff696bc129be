#include "scale.h"
#ifdef __HIP_DEVICE_COMPILE__
#include "factor.h"
#else
#define FACTOR 0
#endif

__device__ int scale(int Value) { return FACTOR * Value; }
