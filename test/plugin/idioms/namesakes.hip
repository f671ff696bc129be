// Functions that only have the names of HIP's are left alone, whether they are
// the user's own or come from a header that has changed.
//
// RUN: %asm -nogpuinc -nogpulib --offload-arch=gfx942 -emit-llvm %s \
// RUN:   -Rpass=wavecc-idioms -Rpass-missed=wavecc-idioms 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=remark: < %t
//
// REMARK-COUNT-3: remark: callee is not the function of HIP's header
// CHECK-LABEL: define {{.*}}@use(
// CHECK-NOT: {{llvm.memcpy|llvm.memset|amdgcn.perm|wavecc.may.copy}}

#define __device__ __attribute__((device))
using Size = unsigned long;

static __device__ void *memcpy(void *To, const void *From, Size Count) {
  while (Count--)
    static_cast<char *>(To)[Count] = ~static_cast<const char *>(From)[Count];
  return To;
}

static __device__ void *memset(void *To, int Value, Size Count) {
  static_cast<char *>(To)[Count] = Value;
  return To;
}

static __device__ unsigned __byte_perm(unsigned X, unsigned Y, unsigned S) {
  return X * Y + S;
}

extern "C" __attribute__((used)) __device__ void use(unsigned *To, const unsigned *From) {
  memcpy(To, From, 16);
  memset(To, 1, 16);
  To[9] = __byte_perm(From[0], From[1], From[2]);
}
