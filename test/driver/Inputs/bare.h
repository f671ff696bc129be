// The least that Clang needs to compile a kernel without HIP's headers.
#ifdef __HIP__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 {
  unsigned X, Y, Z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__,
                               struct Stream *);
#endif
