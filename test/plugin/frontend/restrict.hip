// RUN: %asm --offload-arch=gfx942 %s -Rpass=wavecc-restrict -Rpass-missed=wavecc-restrict \
// RUN:   -Xclang -verify -Xclang -verify-ignore-unexpected=note | FileCheck %s
// RUN: %asm --offload-arch=gfx942 %s -fno-wavecc-restrict | FileCheck %s --check-prefix=OFF

#include <hip/hip_runtime.h>

struct Args {
  float *__restrict__ Y;
  const float *X;
};

__device__ __forceinline__ void twice(float *Y, const float *X) {
  Y[threadIdx.x] = X[threadIdx.x];
  Y[threadIdx.x + 64] = X[threadIdx.x + 64];
}

// CHECK-LABEL: honoured:
// CHECK: global_load
// CHECK-NOT: global_store
// CHECK: global_load
// OFF-LABEL: honoured:
// OFF: global_store
// OFF: global_load
// expected-remark@+1 {{__restrict__ on 'A.Y' is honoured; -fno-wavecc-restrict}}
extern "C" __global__ void honoured(Args A) { twice(A.Y, A.X); }

struct Derived : Args {
  int Count;
};
struct Nested {
  char Tag;
  Derived Inner;
};

// CHECK-LABEL: {{^_Z.*}}generic{{.*}}:
// CHECK: global_load
// CHECK-NOT: global_store
// CHECK: global_load
// expected-remark@+1 {{'A.Inner.Y' is honoured}}
template <typename T> __global__ void generic(T A) { twice(A.Inner.Y, A.Inner.X); }
template __global__ void generic(Nested);

// CHECK-LABEL: reassigned:
// CHECK: global_store
// CHECK: global_load
// expected-remark@+1 {{ignored, because it may be reassigned}}
extern "C" __global__ void reassigned(Args A, float *Other, int Swap) {
  if (Swap)
    A.Y = Other;
  twice(A.Y, A.X);
}

__device__ Args *Leaked;

// expected-remark@+1 {{ignored, because the address of its struct escapes}}
extern "C" __global__ void escapes(Args A) {
  Leaked = &A;
  twice(A.Y, A.X);
}

// X may be Y: the second load must see the store.
// CHECK-LABEL: acrossBarrier:
// CHECK: global_load
// CHECK: global_store
// CHECK: s_barrier
// CHECK: global_load
// expected-remark@+1 {{honoured}}
extern "C" __global__ void acrossBarrier(Args A) {
  A.Y[threadIdx.x] = A.X[threadIdx.x] + 1;
  __syncthreads();
  A.Y[threadIdx.x + 64] = A.X[threadIdx.x];
}

// CHECK-LABEL: acrossAtomic:
// CHECK: global_store
// CHECK: global_atomic
// CHECK: global_load
// expected-remark@+1 {{honoured}}
extern "C" __global__ void acrossAtomic(Args A, int *Counter) {
  A.Y[threadIdx.x] = A.X[threadIdx.x] + 1;
  atomicAdd(Counter + threadIdx.x, 1);
  A.Y[threadIdx.x + 64] = A.X[threadIdx.x];
}
