// Ranges, arguments, what a kernel says of itself, and printf.
// RUN: %host %s -o %t && wavecc-run %t | FileCheck %s
// RUN: wavecc-run --arch=gfx1100 %t | FileCheck %s

#include "host.h"

static const char Source[] =
    "kernel void where(global ulong *Out) {\n"
    "  for (int D = 0; D < 3; ++D)\n"
    "    if (get_global_id(D) + 1 != get_global_offset(D)+get_global_size(D))\n"
    "      return;\n"
    "  *Out++ = get_work_dim();\n"
    "  for (int D = 0; D < 3; ++D)\n"
    "    Out[D] = get_global_id(D), Out[D + 3] = get_local_size(D);\n"
    "}\n"
    "typedef struct { char Tag; long Value; } Pair;\n"
    "kernel __attribute__((reqd_work_group_size(512, 1, 1)))\n"
    "__attribute__((vec_type_hint(float4)))\n"
    "void mix(global int *restrict Out, local char *Bytes, local int4 *Wide,\n"
    "         Pair Both, constant int *Missing, int3 Three) {\n"
    "  local int Fixed[3];\n"
    "  int Id = get_local_id(0);\n"
    "  if (Id < 3) Fixed[Id] = 1, Bytes[Id] = 2, Wide[Id] = 4;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  if (Id == 511 && !Missing)\n"
    "    *Out = Fixed[Both.Tag] + Bytes[2] + Wide[0].x + Both.Value + Three.z;\n"
    "}\n"
    "kernel void say(global int *Unused) {\n"
    "  printf(\"%d: %v2hlf %s\\n\", __OPENCL_VERSION__, (float2)(1, 2), WORD);\n"
    "}\n";

static cl_program Program;

static void ranges(void) {
  cl_ulong Seen[7];
  cl_mem Out = bufferOf(CL_MEM_USE_HOST_PTR, sizeof(Seen), Seen);
  cl_kernel Where = kernelOf(Program, "where", Out);
  const size_t Offset[] = {1UL << 40, 5, 7}, Global[] = {6, 100, 4};
  // Each dimension gets its largest divisor that still fits in 256.
  const size_t Chosen[] = {6, 25, 1};
  for (cl_uint Dimensions = 1; Dimensions <= 3; ++Dimensions) {
    OK(clEnqueueNDRangeKernel(Queue, Where, Dimensions, Offset, Global, NULL,
                              NO_EVENTS));
    OK(clFinish(Queue));
    EQUAL(Seen[0], Dimensions);
    for (int D = 0; D < 3; ++D) {
      EQUAL(Seen[1 + D], D < Dimensions ? Offset[D] + Global[D] - 1 : 0);
      EQUAL(Seen[4 + D], D < Dimensions ? Chosen[D] : 1);
    }
  }

#define REFUSED(Code, ...)                                                     \
  EQUAL(clEnqueueNDRangeKernel(Queue, Where, __VA_ARGS__, NO_EVENTS), Code)
  REFUSED(CL_INVALID_WORK_DIMENSION, 4, NULL, Global, NULL);
  REFUSED(CL_INVALID_GLOBAL_WORK_SIZE, 1, NULL, SIZES(0), NULL);
  REFUSED(CL_INVALID_GLOBAL_WORK_SIZE, 1, NULL, SIZES(1UL << 32), NULL);
  REFUSED(CL_INVALID_GLOBAL_OFFSET, 1, SIZES(-2), Global, NULL);
  REFUSED(CL_INVALID_WORK_ITEM_SIZE, 1, NULL, SIZES(2048), SIZES(2048));
  // CHECK: a work-group of 4x1x1 for 'where' does not divide the global size
  REFUSED(CL_INVALID_WORK_GROUP_SIZE, 1, NULL, Global, SIZES(4));
  // CHECK: a work-group of 6x50x1 for 'where' does not have 1 to 256 work-items
  REFUSED(CL_INVALID_WORK_GROUP_SIZE, 2, NULL, Global, SIZES(6, 50));
  REFUSED(CL_INVALID_WORK_GROUP_SIZE, 1, NULL, Global, SIZES(0));
  // CHECK: argument 0 of 'where' has been released
  OK(clReleaseMemObject(Out));
  REFUSED(CL_INVALID_KERNEL_ARGS, 1, NULL, Global, NULL);
}

static void arguments(void) {
  cl_mem Out = bufferOf(0, 4, NULL);
  cl_kernel Mix = kernelOf(Program, "mix", Out);
  struct {
    cl_char Tag;
    cl_long Value;
  } Both = {2, 8};
  OK(clSetKernelArg(Mix, 1, 3, NULL));
  OK(clSetKernelArg(Mix, 2, 48, NULL));
  OK(clSetKernelArg(Mix, 3, sizeof(Both), &Both));
  OK(clSetKernelArg(Mix, 4, sizeof(cl_mem), NULL));
  // CHECK: argument 5 of 'mix' has 16 bytes, not 12
  EQUAL(clSetKernelArg(Mix, 5, 12, &Both), CL_INVALID_ARG_SIZE);
  // CHECK: argument 5 of 'mix' has not been set
  EQUAL(clEnqueueNDRangeKernel(Queue, Mix, 1, NULL, SIZES(512), NULL, NO_EVENTS),
        CL_INVALID_KERNEL_ARGS);
  OK(clSetKernelArg(Mix, 5, sizeof(cl_int3), &(cl_int3){{0, 0, 16}}));
  launch(Queue, Mix, 512);
  EQUAL(intAt(Out, 0), 31);
  // CHECK: a work-group of 1x1x1 for 'mix' is not its reqd_work_group_size
  EQUAL(clEnqueueTask(Queue, Mix, NO_EVENTS), CL_INVALID_WORK_GROUP_SIZE);

  cl_ulong Local = INFO(cl_ulong, clGetKernelWorkGroupInfo, Mix, NULL,
                        CL_KERNEL_LOCAL_MEM_SIZE);
  EQUAL(Local >= 12 + 3 + 48 && Local <= 80, 1);
  // CHECK: 'mix' needs {{[0-9]+}} bytes of local memory, and there are 65536
  OK(clSetKernelArg(Mix, 2, (1UL << 32) + 48, NULL));
  EQUAL(clEnqueueNDRangeKernel(Queue, Mix, 1, NULL, SIZES(512), NULL, NO_EVENTS),
        CL_OUT_OF_RESOURCES);

  // CHECK: reqd_work_group_size(512,1,1) vec_type_hint(float4)
  puts(TEXT(clGetKernelInfo, Mix, CL_KERNEL_ATTRIBUTES));
  // CHECK-NEXT: 0 4 int* Out
  // CHECK-NEXT: 1 0 char* Bytes
  // CHECK-NEXT: 1 0 int4* Wide
  // CHECK-NEXT: 3 0 Pair Both
  // CHECK-NEXT: 2 1 int* Missing
  // CHECK-NEXT: 3 0 int3 Three
  for (int I = 0; I < INFO(cl_uint, clGetKernelInfo, Mix, CL_KERNEL_NUM_ARGS);
       ++I) {
    cl_ulong Qualifiers = INFO(cl_ulong, clGetKernelArgInfo, Mix, I,
                               CL_KERNEL_ARG_TYPE_QUALIFIER);
    printf("%d %d %s %s\n",
           INFO(cl_uint, clGetKernelArgInfo, Mix, I,
                CL_KERNEL_ARG_ADDRESS_QUALIFIER) -
               CL_KERNEL_ARG_ADDRESS_GLOBAL,
           (Qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT ? 4 : 0) +
               (Qualifiers & CL_KERNEL_ARG_TYPE_CONST ? 1 : 0),
           TEXT(clGetKernelArgInfo, Mix, I, CL_KERNEL_ARG_TYPE_NAME),
           TEXT(clGetKernelArgInfo, Mix, I, CL_KERNEL_ARG_NAME));
  }
}

int main(void) {
  start();
  Program = build(Source, "-cl-kernel-arg-info -D WORD='\"two words\"'");
  ranges();
  arguments();
  // CHECK-NEXT: 120: 1.000000,2.000000 two words
  launch(Queue, kernelOf(Program, "say", NULL), 1);
  OK(clFinish(Queue));
}
