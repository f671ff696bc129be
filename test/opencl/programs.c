// Builds and their logs, separate compilation, and binaries.
// RUN: rm -rf %t && mkdir %t && cd %t && %host %s -o program
// RUN: echo 'kernel void k(global int *P) { *P = 42; }' > k.cl
// RUN: wavecc k.cl --offload-arch=gfx942 -o good
// RUN: llvm-objcopy --strip-all good stripped
// RUN: wavecc k.cl --offload-arch=gfx942,gfx90a -o bundle
// RUN: clang-offload-bundler -unbundle -type=o -input=bundle -output=other \
// RUN:   -targets=hipv4-amdgcn-amd-amdhsa--gfx90a
// RUN: wavecc-run ./program 2> errors | FileCheck %s
// RUN: FileCheck %s --check-prefix=ERRORS < errors

#include "host.h"

static int resultOf(cl_program Program) {
  cl_mem Out = bufferOf(0, 4, NULL);
  cl_kernel Kernel = kernelOf(Program, "k", Out);
  launch(Queue, Kernel, 1);
  EQUAL(clGetKernelArgInfo(Kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL),
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  OK(clReleaseKernel(Kernel));
  return intAt(Out, 0);
}

static cl_int buildWith(cl_program Program, const char *Options) {
  cl_int Code = clBuildProgram(Program, 0, NULL, Options, NULL, NULL);
  fputs(logOf(Program), stdout);
  return Code;
}

static cl_program fromBytes(const unsigned char *Bytes, size_t Size) {
  cl_int Own;
  cl_program Program = clCreateProgramWithBinary(Context, 1, Devices, &Size,
                                                 &Bytes, &Own, &Status);
  EQUAL(Own, Status);
  return Program;
}

/// Through its binary, less \p Cut bytes.
static cl_program copyOf(cl_program Program, size_t Cut) {
  size_t Size =
      INFO(size_t, clGetProgramInfo, Program, CL_PROGRAM_BINARY_SIZES);
  // At an odd address.
  unsigned char *Bytes = (unsigned char *)malloc(Size + 1) + 1;
  OK(clGetProgramInfo(Program, CL_PROGRAM_BINARIES, sizeof(Bytes), &Bytes,
                      NULL));
  return fromBytes(Bytes, Size - Cut);
}

static cl_program fromFile(const char *Path) {
  static unsigned char Bytes[1 << 16];
  return fromBytes(Bytes, fread(Bytes, 1, sizeof(Bytes), fopen(Path, "rb")));
}

static void builds(void) {
  cl_program Program = programOf("kernel void k(global int *P) {\n"
                                 "  *P = VALUE;\n"
                                 "}\n");
  // CHECK: {{^}}program.cl:2:8: error: use of undeclared identifier 'VALUE'
  EQUAL(buildWith(Program, NULL), CL_BUILD_PROGRAM_FAILURE);
  FAILS(clCreateKernel(Program, "k", &Status), CL_INVALID_PROGRAM_EXECUTABLE);
  // CHECK: error: unknown option '-o'
  EQUAL(buildWith(Program, "-DVALUE=1 -o file"), CL_INVALID_BUILD_OPTIONS);
  // CHECK: error: the option '-I' needs a value
  EQUAL(buildWith(Program, "-I"), CL_INVALID_BUILD_OPTIONS);
  // CHECK: error: unknown argument: '-cl-quick'
  EQUAL(buildWith(Program, "-cl-quick"), CL_INVALID_BUILD_OPTIONS);
  // CHECK: program.cl:2:8: warning: implicit conversion
  OK(buildWith(Program, "-DVALUE=1.5f -cl-opt-disable"));
  EQUAL(resultOf(Program), 1);

  cl_kernel Attached = clCreateKernel(Program, "k", NULL);
  EQUAL(clBuildProgram(Program, 0, NULL, "", NULL, NULL), CL_INVALID_OPERATION);
  // The kernel keeps the program, and its handle.
  OK(clReleaseProgram(Program));
  EQUAL(INFO(cl_program, clGetKernelInfo, Attached, CL_KERNEL_PROGRAM), Program);
  cl_program Copy = copyOf(Program, 0);
  OK(buildWith(Copy, ""));
  EQUAL(resultOf(Copy), 1);
  OK(clReleaseKernel(Attached));
  EQUAL(clRetainProgram(Program), CL_INVALID_PROGRAM);
}

static cl_program compile(const char *Source) {
  cl_program Program = programOf(Source);
  cl_program Headers[] = {programOf("int twice(local int *);"),
                          programOf("#error only the first counts")};
  OK(clCompileProgram(Program, 0, NULL, NULL, 2, Headers,
                      (const char *[]){"lib/twice.h", "lib/twice.h"}, NULL,
                      NULL));
  return Program;
}

static cl_program linkAll(const char *Options, cl_uint Count,
                          const cl_program *Inputs) {
  return clLinkProgram(Context, 0, NULL, Options, Count, Inputs, NULL, NULL,
                       &Status);
}

static void links(void) {
  cl_program Main = compile("#include \"lib/twice.h\"\n"
                            "kernel void k(global int *P) {\n"
                            "  local int Shared; Shared = 4;\n"
                            "  printf(\"first %d\\n\", 1);\n"
                            "  *P = twice(&Shared);\n"
                            "}\n");
  cl_program Twice = compile("int twice(local int *P) {\n"
                             "  printf(\"second %d\\n\", 2);\n"
                             "  return *P * rint(hypot(*P / 2.f, 0.f));\n"
                             "}\n");
  cl_program Library = copyOf(linkAll("-create-library", 1, &Twice), 0);
  EQUAL(INFO(cl_program_binary_type, clGetProgramBuildInfo, Library, Devices[0],
             CL_PROGRAM_BINARY_TYPE),
        CL_PROGRAM_BINARY_TYPE_LIBRARY);
  cl_program Whole = linkAll("", 2, (cl_program[]){copyOf(Main, 0), Library});
  OK(Status);
  // CHECK: first 1
  // CHECK-NEXT: second 2
  EQUAL(resultOf(Whole), 8);

  // CHECK: error: undefined hidden symbol: twice
  fputs(logOf(linkAll("", 1, &Main)), stdout);
  EQUAL(Status, CL_LINK_PROGRAM_FAILURE);
  // CHECK: error: '-DX' is no option of a link
  FAILS(linkAll("-DX", 1, &Main), CL_INVALID_LINKER_OPTIONS);
  FAILS(linkAll("", 2, (cl_program[]){Main, Whole}), CL_INVALID_OPERATION);
  // ERRORS: clCreateProgramWithBinary: the binary is cut short or damaged
  FAILS(copyOf(Main, 1), CL_INVALID_BINARY);
}

static void codeObjects(void) {
  cl_program Good = fromFile("good");
  OK(buildWith(Good, ""));
  EQUAL(resultOf(Good), 42);
  // ERRORS: the binary has been stripped of .strtab, which ROCm needs
  FAILS(fromFile("stripped"), CL_INVALID_BINARY);
  // ERRORS: the binary is a bundle, which ROCm's OpenCL does not read
  FAILS(fromFile("bundle"), CL_INVALID_BINARY);
  // ERRORS: the binary is for gfx90a, and the device is a gfx942
  FAILS(fromFile("other"), CL_INVALID_BINARY);
  // ERRORS: it is not an AMDGPU ELF file
  FAILS(fromFile("k.cl"), CL_INVALID_BINARY);
}

int main(void) {
  start();
  builds();
  links();
  codeObjects();
}
