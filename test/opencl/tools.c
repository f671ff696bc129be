// The simulator's options, the profile and the comparison, for kernels that a
// program builds while it runs.
// RUN: rm -rf %t && mkdir -p %t/tmp && cd %t && %host %s -o program

// No other vendor's platform is offered.
// RUN: env OCL_ICD_VENDORS=%t OCL_ICD_DEFAULT_PLATFORM=3 WAVECC_OPENCL_KEEP=kept \
// RUN:   wavecc-run --stats=stats --trace=trace --timing=timing ./program \
// RUN:   | FileCheck %s --check-prefix=OUTPUT
// RUN: cat stats timing trace kept/program-*.cl | FileCheck %s --check-prefix=FILES
// RUN: llvm-nm kept/program-*.hsaco | grep quotients.kd
// FILES: "name": "quotients"
// FILES: "board"
// FILES: "kernel":"quotients"
// FILES: kernel void quotients

// RUN: %with-status wavecc-run ./program overrun | FileCheck %s --check-prefix=BOUNDS
// BOUNDS: wavecc-run: error:
// BOUNDS: quotients
// BOUNDS: status 70

// RUN: %with-status wavecc-run --check=streams ./program unordered \
// RUN:   | FileCheck %s --check-prefix=UNORDERED
// UNORDERED: nothing orders a kernel and a copy that use the same memory
// UNORDERED: it was launched:
// UNORDERED: host.h:
// UNORDERED: status 70

// RUN: env TMPDIR=%t/tmp wavecc-profile ./program | FileCheck %s --check-prefix=PROFILE
// RUN: ls tmp | count 0
// PROFILE-NOT: {{note:|has changed}}
// PROFILE: program-{{[0-9a-f]+}}.cl:5 Sum += (Id + I) / Divisor;

// RUN: wavecc-compare %s -I %S/Inputs -lOpenCL --json=report.json \
// RUN:   | FileCheck %s --check-prefix=SAME
// RUN: python3 %S/Inputs/no-flat.py report.json
// SAME: quotients
// SAME: verdict: same
// SAME-NEXT: {{[Tt]}}he device buffers after 1 launch

// A program that has been built is compared as it is.
// RUN: wavecc-compare --no-prediction ./program | FileCheck %s --check-prefix=SAME
// RUN: %with-status wavecc-compare --no-prediction ./program -DX \
// RUN:   | FileCheck %s --check-prefix=FLAG
// FLAG: './program' is a program, so nothing is compiled with -DX

#include "host.h"

int main(int Count, char **Arguments) {
  const char *Bug = Count > 1 ? Arguments[1] : "";
  start();
  cl_program Program =
      build("__attribute__((noinline)) void put(uint *P, uint V) { *P = V; }\n"
            "kernel void quotients(global uint *Out, uint Divisor) {\n"
            "  uint Id = get_global_id(0), Sum = 0;\n"
            "  for (uint I = 0; I < 4 * Divisor; ++I)\n"
            "    Sum += (Id + I) / Divisor;\n"
            "  put(&Out[Id], Sum);\n"
            "}\n",
            "-cl-std=CL2.0");
  cl_mem Out = bufferOf(0, 256 * sizeof(int), NULL);
  cl_kernel Kernel = kernelOf(Program, "quotients", Out);
  OK(clSetKernelArg(Kernel, 1, sizeof(int), &(int){7}));
  if (!strcmp(Bug, "unordered"))
    Queue = clCreateCommandQueue(Context, Devices[0],
                                 CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  launch(Queue, Kernel, strcmp(Bug, "overrun") ? 256 : 257);
  // OUTPUT: {{^}}gfx942 computes 1062
  printf("%s computes %d\n", TEXT(clGetDeviceInfo, Devices[0], CL_DEVICE_NAME),
         intAt(Out, 255));
}
