// What the host programs of these tests share.

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EQUAL(Value, Wanted)                                                   \
  do {                                                                         \
    long long Got = (long long)(Value), Other = (long long)(Wanted);           \
    if (Got != Other) {                                                        \
      printf("line %d: %s is %lld, not %lld\n", __LINE__, #Value, Got, Other); \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)
#define OK(Call) EQUAL(Call, CL_SUCCESS)
/// For a call that returns an object, and its code in Status.
#define FAILS(Call, Code) EQUAL((Call) ? 1 : Status, Code)
/// The answer of a clGet…Info function.
#define INFO(Type, Function, ...)                                              \
  ({                                                                           \
    Type Answer;                                                               \
    size_t Size = 0;                                                           \
    OK(Function(__VA_ARGS__, sizeof(Answer), &Answer, &Size));                 \
    EQUAL(Size, sizeof(Answer));                                               \
    Answer;                                                                    \
  })
#define TEXT(Function, ...)                                                    \
  ({                                                                           \
    static char Text[4096];                                                    \
    OK(Function(__VA_ARGS__, sizeof(Text), Text, NULL));                       \
    Text;                                                                      \
  })
#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define NO_EVENTS 0, NULL, NULL

cl_int Status;
cl_uint DeviceCount;
cl_device_id Devices[4];
cl_context Context;
/// In order, on the first device.
cl_command_queue Queue;

static void CL_CALLBACK explain(const char *Cause, const void *Private,
                                size_t Size, void *User) {
  printf("context: %s\n", Cause);
}

static inline void start(void) {
  cl_platform_id Platform;
  OK(clGetPlatformIDs(1, &Platform, NULL));
  OK(clGetDeviceIDs(Platform, CL_DEVICE_TYPE_GPU, 4, Devices, &DeviceCount));
  Context = clCreateContext(NULL, DeviceCount, Devices, explain, NULL, &Status);
  OK(Status);
  Queue = clCreateCommandQueue(Context, Devices[0], 0, &Status);
  OK(Status);
}

static inline cl_program programOf(const char *Source) {
  return clCreateProgramWithSource(Context, 1, &Source, NULL, NULL);
}

static inline const char *logOf(cl_program Program) {
  return TEXT(clGetProgramBuildInfo, Program, Devices[0], CL_PROGRAM_BUILD_LOG);
}

static inline cl_program build(const char *Source, const char *Options) {
  cl_program Program = programOf(Source);
  cl_int Code = clBuildProgram(Program, 0, NULL, Options, NULL, NULL);
  fputs(logOf(Program), stdout);
  OK(Code);
  return Program;
}

static inline cl_mem bufferOf(cl_mem_flags Flags, size_t Size, void *Host) {
  cl_mem Buffer = clCreateBuffer(Context, Flags, Size, Host, &Status);
  OK(Status);
  return Buffer;
}

/// With \p Buffer as its first argument.
static inline cl_kernel kernelOf(cl_program Program, const char *Name,
                                 cl_mem Buffer) {
  cl_kernel Kernel = clCreateKernel(Program, Name, &Status);
  OK(Status);
  OK(clSetKernelArg(Kernel, 0, sizeof(Buffer), &Buffer));
  return Kernel;
}

static inline void launch(cl_command_queue In, cl_kernel Kernel, size_t Items) {
  OK(clEnqueueNDRangeKernel(In, Kernel, 1, NULL, &Items, NULL, NO_EVENTS));
}

static inline int intAt(cl_mem Buffer, size_t Index) {
  int Value;
  OK(clEnqueueReadBuffer(Queue, Buffer, CL_TRUE, Index * sizeof(int),
                         sizeof(int), &Value, NO_EVENTS));
  return Value;
}
