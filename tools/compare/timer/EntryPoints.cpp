//===- EntryPoints.cpp - The HIP functions that the timer wraps -----------===//
//
// A launch goes to its Ext form where it has one, with the timer's events. ROCm
// queues the first once the code is loaded and the arguments are copied, and
// binds the second to the dispatch itself. Other launches lie between two
// recorded events.
//
// These definitions have no symbol version, so they stand in for any.
//===----------------------------------------------------------------------===//

#include "tools/compare/timer/Timer.h"

#include <climits>

using namespace wavecc::timer;

using CooperativeLaunch = hipError_t(const void *, dim3, dim3, void **,
                                     unsigned, hipStream_t);
using MultiDeviceLaunch = hipError_t(hipLaunchParams *, int, unsigned);

/// The stream that an _spt function takes \p Stream for.
static hipStream_t perThread(hipStream_t Stream) {
  return !Stream || Stream == hipStreamLegacy ? hipStreamPerThread : Stream;
}

template <typename Call>
static hipError_t betweenEvents(const void *Handle, hipStream_t Stream,
                                Call Launch) {
  TimedLaunch Timed(Handle, Stream);
  Timed.recordStart();
  return Timed.recordStop(Launch());
}

/// \p Launch takes a start and a stop event. Those given are the program's.
template <typename Call>
static hipError_t withEvents(const void *Handle, hipStream_t Stream,
                             hipEvent_t Start, hipEvent_t Stop, unsigned Flags,
                             Call Launch) {
  // An event would make it wait for the launch before it.
  if (Flags & hipExtAnyOrderLaunch)
    return countUntimed(Launch(Start, Stop));
  if (Start || Stop)
    return betweenEvents(Handle, Stream, [&] { return Launch(Start, Stop); });
  TimedLaunch Timed(Handle, Stream);
  const EventPair *Own = Timed.events();
  return Timed.finish(Own ? Launch(Own->Start, Own->Stop)
                          : Launch(nullptr, nullptr));
}

/// The first launch would otherwise load the code between the events.
static void loadCode(const void *Kernel) {
  hipFuncAttributes Unused;
  (void)REAL(hipFuncGetAttributes)(&Unused, Kernel);
}

// HIP fixes these names. Its C++ headers, and its later versions, declare some.
#pragma GCC visibility push(default)
extern "C" {

void __hipRegisterFunction(void **Binary, const void *Handle, char *Function,
                           const char *Name, unsigned ThreadLimit, void *Thread,
                           void *Block, dim3 *BlockSize, dim3 *GridSize,
                           int *WaveSize) {
  nameKernel(Handle, Name);
  REAL(__hipRegisterFunction)(Binary, Handle, Function, Name, ThreadLimit,
                              Thread, Block, BlockSize, GridSize, WaveSize);
}

hipError_t hipModuleGetFunction(hipFunction_t *Function, hipModule_t Module,
                                const char *Name) {
  const hipError_t Result = REAL(hipModuleGetFunction)(Function, Module, Name);
  if (!Result)
    nameKernel(*Function, Name);
  return Result;
}

hipError_t hipGetFuncBySymbol(hipFunction_t *Function, const void *Kernel) {
  const hipError_t Result = REAL(hipGetFuncBySymbol)(Function, Kernel);
  if (!Result)
    nameLike(*Function, Kernel);
  return Result;
}

hipError_t hipDeviceReset() {
  releaseEvents();
  return REAL(hipDeviceReset)();
}

hipError_t hipLaunchKernel(const void *Kernel, dim3 Grid, dim3 Block,
                           void **Arguments, size_t Lds, hipStream_t Stream) {
  return withEvents(
      Kernel, Stream, nullptr, nullptr, 0,
      [&](hipEvent_t Start, hipEvent_t Stop) {
        return Start ? REAL(hipExtLaunchKernel)(Kernel, Grid, Block, Arguments,
                                                Lds, Stream, Start, Stop, 0)
                     : REAL(hipLaunchKernel)(Kernel, Grid, Block, Arguments,
                                             Lds, Stream);
      });
}

hipError_t hipLaunchKernel_spt(const void *Kernel, dim3 Grid, dim3 Block,
                               void **Arguments, size_t Lds,
                               hipStream_t Stream) {
  return hipLaunchKernel(Kernel, Grid, Block, Arguments, Lds,
                         perThread(Stream));
}

hipError_t hipExtLaunchKernel(const void *Kernel, dim3 Grid, dim3 Block,
                              void **Arguments, size_t Lds, hipStream_t Stream,
                              hipEvent_t Start, hipEvent_t Stop, int Flags) {
  return withEvents(
      Kernel, Stream, Start, Stop, Flags, [&](hipEvent_t From, hipEvent_t To) {
        return REAL(hipExtLaunchKernel)(Kernel, Grid, Block, Arguments, Lds,
                                        Stream, From, To, Flags);
      });
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t Function, uint32_t ItemsX,
                                    uint32_t ItemsY, uint32_t ItemsZ,
                                    uint32_t BlockX, uint32_t BlockY,
                                    uint32_t BlockZ, size_t Lds,
                                    hipStream_t Stream, void **Arguments,
                                    void **Extra, hipEvent_t Start,
                                    hipEvent_t Stop, uint32_t Flags) {
  return withEvents(Function, Stream, Start, Stop, Flags,
                    [&](hipEvent_t From, hipEvent_t To) {
                      return REAL(hipExtModuleLaunchKernel)(
                          Function, ItemsX, ItemsY, ItemsZ, BlockX, BlockY,
                          BlockZ, Lds, Stream, Arguments, Extra, From, To,
                          Flags);
                    });
}

hipError_t hipHccModuleLaunchKernel(hipFunction_t Function, uint32_t ItemsX,
                                    uint32_t ItemsY, uint32_t ItemsZ,
                                    uint32_t BlockX, uint32_t BlockY,
                                    uint32_t BlockZ, size_t Lds,
                                    hipStream_t Stream, void **Arguments,
                                    void **Extra, hipEvent_t Start,
                                    hipEvent_t Stop) {
  return hipExtModuleLaunchKernel(Function, ItemsX, ItemsY, ItemsZ, BlockX,
                                  BlockY, BlockZ, Lds, Stream, Arguments, Extra,
                                  Start, Stop, 0);
}

// Older headers gave those two C++ linkage.
[[gnu::alias("hipExtModuleLaunchKernel")]] decltype(hipExtModuleLaunchKernel)
    hipExtMangled asm("_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_"
                      "tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j");
[[gnu::alias("hipHccModuleLaunchKernel")]] decltype(hipHccModuleLaunchKernel)
    hipHccMangled asm("_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_"
                      "tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_");

hipError_t hipModuleLaunchKernel(hipFunction_t Function, unsigned GridX,
                                 unsigned GridY, unsigned GridZ,
                                 unsigned BlockX, unsigned BlockY,
                                 unsigned BlockZ, unsigned Lds,
                                 hipStream_t Stream, void **Arguments,
                                 void **Extra) {
  auto AsGiven = [&] {
    return REAL(hipModuleLaunchKernel)(Function, GridX, GridY, GridZ, BlockX,
                                       BlockY, BlockZ, Lds, Stream, Arguments,
                                       Extra);
  };
  // The Ext form counts threads in 32 bits, and checks the grid otherwise.
  auto IsOrdinary = [](uint64_t Blocks, uint64_t Threads, uint64_t Most) {
    return Blocks && Threads && Blocks <= Most && Blocks * Threads <= UINT_MAX;
  };
  if (!IsOrdinary(GridX, BlockX, INT_MAX) ||
      !IsOrdinary(GridY, BlockY, USHRT_MAX) ||
      !IsOrdinary(GridZ, BlockZ, USHRT_MAX))
    return betweenEvents(Function, Stream, AsGiven);
  return withEvents(Function, Stream, nullptr, nullptr, 0,
                    [&](hipEvent_t Start, hipEvent_t Stop) {
                      if (!Start)
                        return AsGiven();
                      return REAL(hipExtModuleLaunchKernel)(
                          Function, GridX * BlockX, GridY * BlockY,
                          GridZ * BlockZ, BlockX, BlockY, BlockZ, Lds, Stream,
                          Arguments, Extra, Start, Stop, 0);
                    });
}

hipError_t hipLaunchCooperativeKernel(const void *Kernel, dim3 Grid, dim3 Block,
                                      void **Arguments, unsigned Lds,
                                      hipStream_t Stream) {
  loadCode(Kernel);
  return betweenEvents(Kernel, Stream, [&] {
    return REAL_OF_TYPE(CooperativeLaunch, hipLaunchCooperativeKernel)(
        Kernel, Grid, Block, Arguments, Lds, Stream);
  });
}

hipError_t hipLaunchCooperativeKernel_spt(const void *Kernel, dim3 Grid,
                                          dim3 Block, void **Arguments,
                                          uint32_t Lds, hipStream_t Stream) {
  return hipLaunchCooperativeKernel(Kernel, Grid, Block, Arguments, Lds,
                                    perThread(Stream));
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t Function,
                                            unsigned GridX, unsigned GridY,
                                            unsigned GridZ, unsigned BlockX,
                                            unsigned BlockY, unsigned BlockZ,
                                            unsigned Lds, hipStream_t Stream,
                                            void **Arguments) {
  return betweenEvents(Function, Stream, [&] {
    return REAL(hipModuleLaunchCooperativeKernel)(Function, GridX, GridY, GridZ,
                                                  BlockX, BlockY, BlockZ, Lds,
                                                  Stream, Arguments);
  });
}

hipError_t hipGraphLaunch(hipGraphExec_t Graph, hipStream_t Stream) {
  return betweenEvents(GraphHandle, Stream,
                       [&] { return REAL(hipGraphLaunch)(Graph, Stream); });
}

hipError_t hipGraphLaunch_spt(hipGraphExec_t Graph, hipStream_t Stream) {
  return hipGraphLaunch(Graph, perThread(Stream));
}

// The rest are only counted, so that the report can say what it leaves out.

hipError_t hipLaunchByPtr(const void *Kernel) {
  return countUntimed(REAL(hipLaunchByPtr)(Kernel));
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *Launches,
                                                 int Count, unsigned Flags) {
  return countUntimed(
      REAL_OF_TYPE(MultiDeviceLaunch, hipLaunchCooperativeKernelMultiDevice)(
          Launches, Count, Flags));
}

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *Launches,
                                              int Count, unsigned Flags) {
  return countUntimed(
      REAL_OF_TYPE(MultiDeviceLaunch,
                   hipExtLaunchMultiKernelMultiDevice)(Launches, Count, Flags));
}

hipError_t
hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams *Launches,
                                            unsigned Count, unsigned Flags) {
  return countUntimed(REAL(hipModuleLaunchCooperativeKernelMultiDevice)(
      Launches, Count, Flags));
}

hipError_t hipLaunchKernelExC(const void *Config, const void *Kernel,
                              void **Arguments) {
  return countUntimed(REAL(hipLaunchKernelExC)(Config, Kernel, Arguments));
}

hipError_t hipDrvLaunchKernelEx(const void *Config, hipFunction_t Function,
                                void **Arguments, void **Extra) {
  return countUntimed(
      REAL(hipDrvLaunchKernelEx)(Config, Function, Arguments, Extra));
}

} // extern "C"
#pragma GCC visibility pop
