//===- Functions.cpp - Function attributes and occupancy ------------------===//

#include "runtime/device/Occupancy.h"
#include "runtime/hip/Registry.h"
#include "runtime/hip/Runtime.h"

#include <ranges>

using namespace wavecc;
using namespace wavecc::hip;

namespace {

/// What hipFuncSetAttribute was told. As in ROCm, launches are not held to it.
struct DynamicLdsLimits {
  std::mutex Lock;
  std::map<const void *, int> ByDescriptor;
};

int freeLdsBytes(const KernelMetadata &Kernel) {
  return int(device::freeLdsBytes(runtime().target(), Kernel));
}

hipFuncAttributes attributesOf(const loader::Kernel &Kernel) {
  int Major = 0, Minor = 0;
  (void)hipDeviceComputeCapability(&Major, &Minor, 0);
  // As CUDA writes it: 94 for 9.4.
  int Version = 10 * Major + Minor;
  auto &[Lock, Limits] = global<DynamicLdsLimits>();
  std::lock_guard Guard(Lock);
  auto Limit = Limits.find(Kernel.Descriptor);
  return {.binaryVersion = Version,
          .localSizeBytes = Kernel.ScratchBytes,
          .maxDynamicSharedSizeBytes =
              Limit == Limits.end() ? freeLdsBytes(Kernel) : Limit->second,
          .maxThreadsPerBlock = int(Kernel.MaxWorkgroupSize),
          .numRegs = int(Kernel.Vgprs),
          .ptxVersion = Version,
          .sharedSizeBytes = Kernel.LdsBytes};
}

} // namespace

extern "C" {

hipError_t hipFuncGetAttributes(hipFuncAttributes *Out, const void *Handle) {
  KernelRef Kernel;
  hipError_t Code = Out ? findKernel(Handle, Kernel) : hipErrorInvalidValue;
  return Code ? result(Code) : answer(Out, attributesOf(*Kernel));
}

hipError_t hipFuncGetAttribute(int *Out, hipFunction_attribute Wanted,
                               hipFunction_t Function) {
  hipFuncAttributes All;
  if (!Out)
    return result(hipErrorInvalidValue);
  if (hipFuncGetAttributes(&All, Function))
    return result(hipErrorInvalidHandle);
  // In the order of hipFunction_attribute.
  const int Values[] = {All.maxThreadsPerBlock,
                        int(All.sharedSizeBytes),
                        int(All.constSizeBytes),
                        int(All.localSizeBytes),
                        All.numRegs,
                        All.ptxVersion,
                        All.binaryVersion,
                        All.cacheModeCA,
                        All.maxDynamicSharedSizeBytes,
                        All.preferredShmemCarveout};
  return unsigned(Wanted) < std::size(Values) ? answer(Out, Values[Wanted])
                                              : result(hipErrorInvalidValue);
}

hipError_t hipFuncSetAttribute(const void *Handle, hipFuncAttribute Attribute,
                               int Value) {
  KernelRef Kernel;
  if (hipError_t Code = findKernel(Handle, Kernel))
    return result(Code);
  // A percentage, or -1 for the default.
  if (Attribute == hipFuncAttributePreferredSharedMemoryCarveout)
    return result(Value >= -1 && Value <= 100 ? hipSuccess
                                              : hipErrorInvalidValue);
  if (Attribute != hipFuncAttributeMaxDynamicSharedMemorySize || Value < 0 ||
      Value > freeLdsBytes(*Kernel))
    return result(hipErrorInvalidValue);
  auto &[Lock, Limits] = global<DynamicLdsLimits>();
  std::lock_guard Guard(Lock);
  Limits[Kernel->Descriptor] = Value;
  return result(hipSuccess);
}

WAVECC_NEWER_ENTRY_POINT(hipKernelGetAttribute, int *Out,
                         hipFunction_attribute Wanted, hipFunction_t Function,
                         hipDevice_t Ordinal) {
  return isDevice(Ordinal) ? hipFuncGetAttribute(Out, Wanted, Function)
                           : result(hipErrorInvalidDevice);
}

WAVECC_NEWER_ENTRY_POINT(hipKernelSetAttribute, hipFunction_attribute Attribute,
                         int Value, hipFunction_t Function,
                         hipDevice_t Ordinal) {
  // The two that can be set have the same numbers in both enumerations.
  return isDevice(Ordinal)
             ? hipFuncSetAttribute(Function, hipFuncAttribute(Attribute), Value)
             : result(hipErrorInvalidDevice);
}

hipError_t hipFuncSetCacheConfig(const void *Handle, hipFuncCache_t Config) {
  return Handle ? hipDeviceSetCacheConfig(Config)
                : result(hipErrorInvalidDeviceFunction);
}

hipError_t hipFuncSetSharedMemConfig(const void *Handle,
                                     hipSharedMemConfig Config) {
  return Handle ? hipDeviceSetSharedMemConfig(Config)
                : result(hipErrorInvalidDeviceFunction);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *Blocks, const void *Handle, int BlockThreads, size_t DynamicLdsBytes,
    unsigned Flags) {
  KernelRef Kernel;
  if (!Blocks || BlockThreads <= 0 ||
      Flags > hipOccupancyDisableCachingOverride)
    return result(hipErrorInvalidValue);
  if (findKernel(Handle, Kernel))
    return result(hipErrorInvalidDeviceFunction);
  return answer(Blocks,
                device::blocksPerMultiprocessor(runtime().target(), *Kernel,
                                                BlockThreads, DynamicLdsBytes));
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(
    int *Blocks, const void *Handle, int BlockThreads, size_t DynamicLdsBytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      Blocks, Handle, BlockThreads, DynamicLdsBytes);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *Blocks, hipFunction_t Function, int BlockThreads,
    size_t DynamicLdsBytes, unsigned Flags) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      Blocks, static_cast<const void *>(Function), BlockThreads,
      DynamicLdsBytes, Flags);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    int *Blocks, hipFunction_t Function, int BlockThreads,
    size_t DynamicLdsBytes) {
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      Blocks, Function, BlockThreads, DynamicLdsBytes, 0);
}

WAVECC_NEWER_ENTRY_POINT(hipOccupancyAvailableDynamicSMemPerBlock,
                         size_t *Bytes, const void *Handle, int Blocks,
                         int BlockThreads) {
  KernelRef Kernel;
  if (!Bytes || Blocks <= 0 || BlockThreads <= 0)
    return result(hipErrorInvalidValue);
  if (findKernel(Handle, Kernel))
    return result(hipErrorInvalidDeviceFunction);
  auto Sizes = std::views::iota(1, freeLdsBytes(*Kernel) + 1);
  auto TooLarge = std::ranges::partition_point(Sizes, [&](int Size) {
    return device::blocksPerMultiprocessor(runtime().target(), *Kernel,
                                           BlockThreads,
                                           Size) >= unsigned(Blocks);
  });
  return answer(Bytes, TooLarge - Sizes.begin());
}

hipError_t hipOccupancyMaxPotentialBlockSize(int *Blocks, int *BlockThreads,
                                             const void *Handle,
                                             size_t DynamicLdsBytes,
                                             int ThreadLimit) {
  KernelRef Kernel;
  if (!Blocks || !BlockThreads)
    return result(hipErrorInvalidValue);
  if (findKernel(Handle, Kernel))
    return result(hipErrorInvalidDeviceFunction);
  const GpuInfo &Gpu = runtime().target();
  int Wave = int(Kernel->WaveSize);
  int Threads =
      std::min<uint32_t>(Kernel->MaxWorkgroupSize, MaxThreadsPerBlock);
  if (ThreadLimit > 0)
    Threads = std::min(Threads, ThreadLimit);
  while (Threads > Wave &&
         !device::blocksPerMultiprocessor(Gpu, *Kernel, Threads, 0))
    Threads -= Wave;
  *BlockThreads = Threads;
  return answer(Blocks,
                device::residentBlocks(Gpu, *Kernel, Threads, DynamicLdsBytes));
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *Blocks,
                                                   int *BlockThreads,
                                                   hipFunction_t Function,
                                                   size_t DynamicLdsBytes,
                                                   int ThreadLimit) {
  return hipOccupancyMaxPotentialBlockSize(Blocks, BlockThreads,
                                           static_cast<const void *>(Function),
                                           DynamicLdsBytes, ThreadLimit);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
    int *Blocks, int *BlockThreads, hipFunction_t Function,
    size_t DynamicLdsBytes, int ThreadLimit, unsigned) {
  return hipModuleOccupancyMaxPotentialBlockSize(Blocks, BlockThreads, Function,
                                                 DynamicLdsBytes, ThreadLimit);
}

} // extern "C"
