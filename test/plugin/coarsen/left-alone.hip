// Kernels that must not be coarsened, or whose accesses must not be joined, and
// those that would gain nothing.
// RUN: %asm --offload-arch=gfx942 %s -fno-caret-diagnostics \
// RUN:   -Rpass-missed=wavecc-coarsen 2> %t.remarks \
// RUN:   | sed -n 's/.*amdhsa_kernel _Z[0-9]*\(.*\)PfS_i.*_coarse.*/\1/p' \
// RUN:   | xargs | grep -x 'conditional strided scatters wide anyBlock oddBlock'
// RUN: FileCheck %s < %t.remarks

#include <hip/hip_runtime.h>

#define KERNEL(Name, ...)                                                      \
  __global__ void Name(float *Out, float *In, int N) {                         \
    int I = blockIdx.x * blockDim.x + threadIdx.x;                             \
    __VA_ARGS__                                                                \
  }                                                                            \
  void start_##Name(float *Out, float *In, int N) {                            \
    Name<<<N, BLOCK>>>(Out, In, N);                                            \
  }
#define BLOCK 256

__device__ __noinline__ float callee(float X) { return X * X + threadIdx.x; }

// CHECK: :[[@LINE+1]]:{{.*}} it uses __shared__ memory
KERNEL(shares, extern __shared__ float Row[]; Row[threadIdx.x] = In[I]; Out[I] = Row[0];)
// CHECK: :[[@LINE+1]]:{{.*}} its threads may communicate
KERNEL(barrier, Out[I] = 1; __syncthreads(); In[I] = Out[I ^ 128];)
// CHECK: :[[@LINE+1]]:{{.*}} its threads may communicate
KERNEL(shuffles, Out[I] = __shfl_xor(In[I], 1);)
// CHECK: :[[@LINE+1]]:{{.*}} its threads may communicate
KERNEL(votes, Out[I] = __builtin_amdgcn_ballot_w64(In[I] > 0);)
// CHECK: :[[@LINE+1]]:{{.*}} its threads may communicate
KERNEL(lane, Out[I] = In[I] + __lane_id();)
// CHECK: :[[@LINE+1]]:{{.*}} its threads may communicate
KERNEL(atomic, atomicAdd(Out + I, In[I]);)
// CHECK: :[[@LINE+1]]:{{.*}} its threads may communicate
KERNEL(isVolatile, Out[I] = ((volatile float *)In)[I];)
// CHECK: :[[@LINE+1]]:{{.*}} its threads may communicate
KERNEL(packet, Out[I] = ((__attribute__((address_space(4))) int *)__builtin_amdgcn_dispatch_ptr())[3];)
// CHECK: :[[@LINE+1]]:{{.*}} it calls a function, or holds assembly
KERNEL(calls, Out[I] = callee(In[I]);)
// CHECK: :[[@LINE+1]]:{{.*}} it calls a function, or holds assembly
KERNEL(assembly, float X; asm("v_mov_b32 %0, %1 row_shr:1" : "=v"(X) : "v"(In[I])); Out[I] = X;)

// From here on, a lane may still take the threads of several blocks.
// One thread after another would see its neighbour's store.
// CHECK: :[[@LINE+1]]:{{.*}} it stores under a condition on which neighbours may disagree
KERNEL(conditional, if (In[I] > 0) Out[I] = Out[I ^ 1];)
// CHECK: :[[@LINE+1]]:{{.*}} they would spread over more cache lines
KERNEL(strided, Out[I] = In[3 * I];)
// CHECK: :[[@LINE+1]]:{{.*}} they would spread over more cache lines
KERNEL(scatters, Out[I * N] = In[I];)
// CHECK: :[[@LINE+1]]:{{.*}} no neighbours access narrow elements side by side
KERNEL(wide, ((double *)Out)[I] = ((double *)In)[I];)
// CHECK: :[[@LINE+1]]:{{.*}} it would save too little
KERNEL(computes, float X = In[I]; for (int K = 0; K < N; ++K) X = 1 / X + 1 / (X + 2); Out[I] = X;)
#undef BLOCK
#define BLOCK unknown()
int unknown();
// CHECK: :[[@LINE+1]]:{{.*}} the size of its block is not known
KERNEL(anyBlock, Out[I] = In[I];)
#undef BLOCK
#define BLOCK 96
// CHECK: :[[@LINE+1]]:{{.*}} the rows of its block do not line up with waves
KERNEL(oddBlock, Out[I] = In[I];)
