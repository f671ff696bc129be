// Compiles a kernel with the options that it is given, prints the log, and
// runs it.

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(Call)                                                            \
  if (int Status = (Call))                                                     \
  return printf("%s: %d\n", #Call, Status), 1

// Something from each family of built-in declarations.
static const char Source[] = R"(
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
namespace cg = cooperative_groups;
template <class Real> __global__ __launch_bounds__(64) void sum(int *Out, int N) {
  __shared__ int Total;
  if (threadIdx.x == 0)
    Total = 0;
  cg::this_thread_block().sync();
  float2 Pair = make_float2(threadIdx.x, 1) * 2.0f;
  Real Value = hipCrealf(make_hipFloatComplex(Pair.x, HIP_PI_F));
  Value += __half2float(__float2half(sqrtf(4))) - float(hip_bfloat16(2.0f));
  uint32_t Part = __shfl_xor(int(Value), 1);
  atomicAdd(&Total, int(Part + threadIdx.x / N));
  __syncthreads();
  static_assert(__hip_internal::is_signed<ptrdiff_t>::value, "");
  if (threadIdx.x == 0) {
    *Out = Total;
    printf("the kernel ran\n");
  }
}
)";

int main(int Count, const char **Words) {
  hiprtcProgram Program;
  CHECK(hiprtcCreateProgram(&Program, Source, "sum.cu", 0, nullptr, nullptr));
  CHECK(hiprtcAddNameExpression(Program, "sum<float>"));
  hiprtcResult Compiled = hiprtcCompileProgram(Program, Count - 1, Words + 1);
  size_t Size;
  CHECK(hiprtcGetProgramLogSize(Program, &Size));
  char *Log = static_cast<char *>(calloc(Size + 1, 1));
  CHECK(hiprtcGetProgramLog(Program, Log));
  printf("%s%s\n", Log, hiprtcGetErrorString(Compiled));
  CHECK(Compiled);

  const char *Name;
  CHECK(hiprtcGetLoweredName(Program, "sum<float>", &Name));
  CHECK(hiprtcGetCodeSize(Program, &Size));
  char *Code = static_cast<char *>(malloc(Size));
  CHECK(hiprtcGetCode(Program, Code));
  hipModule_t Module;
  hipFunction_t Kernel;
  CHECK(hipModuleLoadData(&Module, Code));
  CHECK(hipModuleGetFunction(&Kernel, Module, Name));
  CHECK(hiprtcDestroyProgram(&Program));

  int *Out, N = 32, Total = 0;
  CHECK(hipMalloc(&Out, sizeof(int)));
  void *Arguments[] = {&Out, &N};
  CHECK(hipModuleLaunchKernel(Kernel, 1, 1, 1, 64, 1, 1, 0, nullptr, Arguments,
                              nullptr));
  CHECK(hipMemcpy(&Total, Out, sizeof(int), hipMemcpyDeviceToHost));
  printf("total %d\n", Total);
}
