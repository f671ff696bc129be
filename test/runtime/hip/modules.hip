// The module API, OpenCL code objects, and images that are damaged.
// RUN: %hipcc --offload-arch=gfx942 %s -o %t
// RUN: wavecc -O2 -cl-std=CL2.0 %S/Inputs/module.cl --offload-arch=gfx942 -o %t.hsaco
// RUN: wavecc -O2 -cl-std=CL2.0 %S/Inputs/module.cl --offload-arch=gfx1100 -o %t.gfx1100.hsaco
// RUN: clang-offload-bundler --type=o --output=%t.bundle \
// RUN:   --targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx1100,hipv4-amdgcn-amd-amdhsa--gfx942:xnack- \
// RUN:   --input=/dev/null --input=%t.gfx1100.hsaco --input=%t.hsaco
// RUN: clang-offload-bundler --type=o --output=%t.compressed --compress \
// RUN:   --targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx9-4-generic \
// RUN:   --input=/dev/null --input=%t.hsaco

// With no code of its own, the program runs on the target of its first module.
// RUN: wavecc-run %t run %t.gfx1100.hsaco | FileCheck %s
// RUN: wavecc-run %t run %t.hsaco | FileCheck %s
// RUN: wavecc-run %t run %t.bundle | FileCheck %s
// RUN: wavecc-run %t run %t.compressed | FileCheck %s
// CHECK:      scalars: -5 -5 1099511627776 0.5 x|
// CHECK-NEXT: -5,2 1,2,3 1.0,2.0,3.0,4.0 a,b,c,ff|
// CHECK-NEXT: done

// RUN: not wavecc-run --arch=gfx90a %t run %t.bundle 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: there is no device code for gfx90a, only for gfx1100, gfx942:xnack-
// TARGET: hipModuleLoad({{.*}}) is 209

// RUN: not wavecc-run %t.hsaco 2>&1 | FileCheck %s --check-prefix=DIRECT
// DIRECT: is a code object, not a program

// RUN: wavecc-run %t damage %t.hsaco 2>/dev/null
// RUN: wavecc-run %t damage %t.bundle 2>/dev/null
// RUN: wavecc-run %t damage %t.compressed 2>/dev/null

#include <hip/hip_runtime.h>
#include <hip/hip_ext.h>

#include "Expect.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <sys/mman.h>
#include <vector>

// HIP 6's headers lack these, and HIP 7's types are other names for pointers.
#if HIP_VERSION_MAJOR < 7
using hipLibrary_t = void *;
using hipKernel_t = void *;
extern "C" {
hipError_t hipLibraryLoadFromFile(hipLibrary_t *, const char *, void *, void **,
                                  unsigned, void *, void **, unsigned);
hipError_t hipLibraryUnload(hipLibrary_t);
hipError_t hipLibraryGetKernel(hipKernel_t *, hipLibrary_t, const char *);
hipError_t hipLibraryGetKernelCount(unsigned *, hipLibrary_t);
hipError_t hipLibraryEnumerateKernels(hipKernel_t *, unsigned, hipLibrary_t);
hipError_t hipKernelGetLibrary(hipLibrary_t *, hipKernel_t);
hipError_t hipKernelGetName(const char **, hipKernel_t);
hipError_t hipKernelGetFunction(hipFunction_t *, hipKernel_t);
hipError_t hipKernelGetParamInfo(hipKernel_t, size_t, size_t *, size_t *);
}
#endif

void asLibrary(const char *Path) {
  hipLibrary_t Library, Owner;
  auto Load = [&](const char *From) {
    return hipLibraryLoadFromFile(&Library, From, nullptr, nullptr, 0, nullptr,
                                  nullptr, 0);
  };
  EQUAL(Load("no such file"), hipErrorInvalidValue);
  OK(Load(Path));
  hipKernel_t Kernel, Listed[4] = {};
  unsigned Count;
  OK(hipLibraryGetKernelCount(&Count, Library));
  EQUAL(Count, 3);
  OK(hipLibraryEnumerateKernels(Listed, 4, Library));
  EQUAL(hipLibraryGetKernel(&Kernel, Library, "absent"), hipErrorNotFound);
  OK(hipLibraryGetKernel(&Kernel, Library, "exchange"));
  EXPECT(std::count(Listed, Listed + 3, Kernel) == 1 && !Listed[3]);

  const char *Name;
  OK(hipKernelGetName(&Name, Kernel));
  EXPECT(!std::strcmp(Name, "exchange"));
  OK(hipKernelGetLibrary(&Owner, Kernel));
  EXPECT(Owner == Library);
  size_t Offset, Size;
  OK(hipKernelGetParamInfo(Kernel, 2, &Offset, &Size));
  EXPECT(Offset == 12 && Size == 4);
  EQUAL(hipKernelGetParamInfo(Kernel, 3, &Offset, &Size), hipErrorInvalidValue);

  hipFunction_t Function;
  int *Out = deviceArray<int>(1);
  unsigned Bytes = 5, Words = 32;
  void *Pointers[] = {&Out, &Bytes, &Words};
  OK(hipKernelGetFunction(&Function, Kernel));
  OK(hipModuleLaunchKernel(Function, 1, 1, 1, 1, 1, 1, 0, nullptr, Pointers,
                           nullptr));
  EQUAL(fetch(Out), 100);
  OK(hipLibraryUnload(Library));
  EQUAL(hipKernelGetName(&Name, Kernel), hipErrorInvalidHandle);
}

/// The kernel's 4 by 2 takes the place of any block that is no larger.
void requiredSize(hipModule_t Module) {
  hipFunction_t Function;
  OK(hipModuleGetFunction(&Function, Module, "fourByTwo"));
  int *Out = deviceArray<int>(32);
  void *Pointers[] = {&Out};
  auto ExpectTwoByTwoBlocks = [&] {
    OK(hipDeviceSynchronize());
    for (int Item = 0; Item < 32; ++Item)
      EQUAL(fetch(Out + Item), Item / 16 * 100 + Item % 8 / 4 * 10 + 2);
    OK(hipMemset(Out, 0, 32 * sizeof(int)));
  };
  auto Launch = [&](dim3 Grid, dim3 Block) {
    return hipModuleLaunchKernel(Function, Grid.x, Grid.y, 1, Block.x, Block.y,
                                 1, 0, nullptr, Pointers, nullptr);
  };
  for (dim3 Block : {dim3(4, 2), dim3(2, 4), dim3(8, 1), dim3(1, 1)}) {
    OK(Launch({8 / Block.x, 4 / Block.y}, Block));
    ExpectTwoByTwoBlocks();
  }
  EQUAL(Launch({1, 2}, {8, 2}), hipErrorLaunchFailure);
  (void)hipGetLastError();
  OK(hipExtModuleLaunchKernel(Function, 8, 4, 1, 2, 2, 1, 0, nullptr, Pointers,
                              nullptr));
  ExpectTwoByTwoBlocks();

  hipKernelNodeParams Parameters = {.blockDim = {2, 1},
                                    .func = Function,
                                    .gridDim = {4, 4},
                                    .kernelParams = Pointers};
  hipGraph_t Graph;
  hipGraphNode_t Node;
  hipGraphExec_t Executable;
  OK(hipGraphCreate(&Graph, 0));
  OK(hipGraphAddKernelNode(&Node, Graph, nullptr, 0, &Parameters));
  OK(hipGraphInstantiateWithFlags(&Executable, Graph, 0));
  OK(hipGraphLaunch(Executable, nullptr));
  ExpectTwoByTwoBlocks();
}

void run(const char *Path) {
  hipModule_t Module;
  EQUAL(hipModuleLoad(&Module, "no such file"), hipErrorFileNotFound);
  EQUAL(hipModuleLoad(&Module, ""), hipErrorInvalidValue);
  OK(hipModuleLoad(&Module, Path));
  requiredSize(Module);
  hipFunction_t Function;
  EQUAL(hipModuleGetFunction(&Function, Module, "Offset"), hipErrorNotFound);
  OK(hipModuleGetFunction(&Function, Module, "exchange"));
  void *Offset;
  size_t Size;
  EQUAL(hipModuleGetGlobal(&Offset, &Size, Module, "print"), hipErrorNotFound);
  OK(hipModuleGetGlobal(&Offset, &Size, Module, "Offset"));
  EQUAL(Size, 4);

  // A local-memory argument is given as its size. The last block is partial.
  struct {
    int *Out;
    unsigned Bytes, Words;
  } Packed = {deviceArray<int>(6), 5, 32};
  void *Pointers[] = {&Packed.Out, &Packed.Bytes, &Packed.Words};
  OK(hipExtModuleLaunchKernel(Function, 6, 1, 1, 4, 1, 1, 0, nullptr, Pointers,
                              nullptr));
  EQUAL(fetch(Packed.Out), 139);
  EQUAL(fetch(Packed.Out + 4), 111);

  OK(hipMemsetD32(Offset, 500, 1));
  Size = sizeof(Packed);
  void *Extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &Packed,
                   HIP_LAUNCH_PARAM_BUFFER_SIZE, &Size, HIP_LAUNCH_PARAM_END};
  auto Launch = [&](void **Each, void **All) {
    return hipModuleLaunchKernel(Function, 1, 1, 1, 1, 1, 1, 0, nullptr, Each,
                                 All);
  };
  OK(Launch(nullptr, Extra));
  EQUAL(fetch(Packed.Out), 500);
  EQUAL(Launch(Pointers, Extra), hipErrorInvalidValue);
  Packed.Words = 65536;
  EQUAL(Launch(Pointers, nullptr), hipErrorInvalidValue);

  int Minus = -5;
  Pointers[0] = &Minus;
  OK(hipModuleGetFunction(&Function, Module, "print"));
  OK(Launch(Pointers, nullptr));
  OK(hipModuleUnload(Module));
  EQUAL(Launch(Pointers, nullptr), hipErrorInvalidResourceHandle);
  asLibrary(Path);
  std::puts("done");
}

/// Loads bytes that are followed by an unreadable page.
hipError_t loadGuarded(const std::vector<char> &Image, size_t Size) {
  constexpr size_t Room = 1 << 20;
  static char *End = [] {
    auto *Start = static_cast<char *>(
        mmap(nullptr, 2 * Room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(Start, Room, PROT_READ | PROT_WRITE);
    return Start + Room;
  }();
  hipModule_t Module;
  hipError_t Code =
      hipModuleLoadData(&Module, std::memcpy(End - Size, Image.data(), Size));
  if (Code == hipSuccess)
    OK(hipModuleUnload(Module));
  return Code;
}

void damage(const char *Path, int Rounds) {
  std::vector<char> Image(1 << 20);
  Image.resize(
      std::fread(Image.data(), 1, Image.size(), std::fopen(Path, "rb")));
  OK(loadGuarded(Image, Image.size()));
  // An image that is embedded as bytes has no alignment.
  std::vector<char> Padded = Image;
  Padded.push_back(0);
  OK(loadGuarded(Padded, Padded.size()));
  for (size_t Size = 0; Size < Image.size(); Size += Size < 128 ? 1 : 61)
    EQUAL(loadGuarded(Image, Size), hipErrorInvalidImage);

  std::mt19937 Random(1);
  int Refused = 0;
  while (Rounds--) {
    std::vector<char> Damaged = Image;
    for (int Bytes = 0; Bytes < 4; ++Bytes)
      Damaged[Random() % Damaged.size()] = Random();
    Refused += loadGuarded(Damaged, Damaged.size()) != hipSuccess;
  }
  EXPECT(Refused > 0);
}

int main(int Count, char **Arguments) {
  if (!std::strcmp(Arguments[1], "run"))
    run(Arguments[2]);
  else
    damage(Arguments[2], Count > 3 ? std::atoi(Arguments[3]) : 2000);
}
