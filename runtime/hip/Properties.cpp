//===- Properties.cpp - What the device says about itself -----------------===//

#include "runtime/hip/Arrays.h"
#include "runtime/hip/Runtime.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/TargetParser.h"

#include <climits>

using namespace wavecc;
using namespace wavecc::hip;

namespace {

/// The 100 MHz counter that wall_clock64() reads.
constexpr int WallClockKHz = 100'000;

void copyText(char *Out, size_t Room, llvm::StringRef Text) {
  std::snprintf(Out, Room, "%s", Text.str().c_str());
}

void describeCompute(const GpuInfo &Target, hipDeviceProp_t &Out) {
  const MultiprocessorLimits &Limits = Target.Limits;
  llvm::AMDGPU::IsaVersion Version = llvm::AMDGPU::getIsaVersion(Target.Name);
  Out.major = Version.Major;
  Out.minor = Version.Minor;
  Out.warpSize = Target.waveSize();
  Out.multiProcessorCount = Target.Product.Multiprocessors;
  Out.clockRate = Out.clockInstructionRate = Target.Product.ClockMHz * 1000;
  Out.maxThreadsPerBlock = MaxThreadsPerBlock;
  std::ranges::fill(Out.maxThreadsDim, Out.maxThreadsPerBlock);
  std::ranges::copy(MaxGridBlocks, Out.maxGridSize);
  Out.maxThreadsPerMultiProcessor =
      Limits.Simds * Limits.WavesPerSimd * Target.waveSize();
  Out.maxBlocksPerMultiProcessor =
      Out.maxThreadsPerMultiProcessor / Out.maxThreadsPerBlock;
  Out.regsPerBlock = Out.regsPerMultiprocessor =
      Limits.Simds * Limits.Vgprs * Target.waveSize();
  Out.sharedMemPerBlock = Out.sharedMemPerBlockOptin = Limits.LdsBytesPerBlock;
  Out.sharedMemPerMultiprocessor = Out.maxSharedMemoryPerMultiProcessor =
      Out.sharedMemPerBlock;
}

void describeMemory(hipDeviceProp_t &Out) {
  Out.totalGlobalMem = device::DeviceMemoryBytes;
  Out.totalConstMem = Out.memPitch = INT_MAX;
  Out.textureAlignment = Out.texturePitchAlignment = Out.surfaceAlignment =
      device::BufferAlignment;
  // No cache or bus is simulated. These are plausible figures for programs that
  // divide by them: 4 MiB, and 4,096 bits at 1.6 GHz.
  Out.l2CacheSize = Out.persistingL2CacheMaxSize = 4 << 20;
  Out.memoryBusWidth = 4096;
  Out.memoryClockRate = 1'600'000;
}

hipDeviceProp_t describeDevice(int Ordinal) {
  const GpuInfo &Target = runtime().target();
  hipDeviceProp_t Out = {};
  copyText(Out.name, sizeof(Out.name),
           "wavecc simulator (" + Target.Name.str() + ")");
  copyText(Out.gcnArchName, sizeof(Out.gcnArchName), Target.Name);
  copyText(Out.uuid.bytes, sizeof(Out.uuid.bytes),
           "wavecc-" + Target.Name.str());
  Out.uuid.bytes[sizeof(Out.uuid.bytes) - 1] = char(Ordinal);
  Out.pciBusID = Ordinal + 1;
  Out.memoryPoolSupportedHandleTypes = hipMemHandleTypePosixFileDescriptor;
  describeCompute(Target, Out);
  describeMemory(Out);
  describeImageLimits(Target, Out);
  for (int *Feature : {&Out.asyncEngineCount,
                       &Out.canMapHostMemory,
                       &Out.canUseHostPointerForRegisteredMem,
                       &Out.concurrentKernels,
                       &Out.concurrentManagedAccess,
                       &Out.cooperativeLaunch,
                       &Out.cooperativeMultiDeviceLaunch,
                       &Out.cooperativeMultiDeviceUnmatchedBlockDim,
                       &Out.cooperativeMultiDeviceUnmatchedFunc,
                       &Out.cooperativeMultiDeviceUnmatchedGridDim,
                       &Out.cooperativeMultiDeviceUnmatchedSharedMem,
                       &Out.ipcEventSupported,
                       &Out.deviceOverlap,
                       &Out.globalL1CacheSupported,
                       &Out.hostNativeAtomicSupported,
                       &Out.hostRegisterSupported,
                       &Out.isLargeBar,
                       &Out.localL1CacheSupported,
                       &Out.managedMemory,
                       &Out.memoryPoolsSupported,
                       &Out.streamPrioritiesSupported,
                       &Out.unifiedAddressing})
    *Feature = true;
  Out.arch = {.hasGlobalInt32Atomics = 1,
              .hasGlobalFloatAtomicExch = 1,
              .hasSharedInt32Atomics = 1,
              .hasSharedFloatAtomicExch = 1,
              .hasFloatAtomicAdd = 1,
              .hasGlobalInt64Atomics = 1,
              .hasSharedInt64Atomics = 1,
              .hasDoubles = 1,
              .hasWarpVote = 1,
              .hasWarpBallot = 1,
              .hasWarpShuffle = 1,
              .hasThreadFenceSystem = 1,
              .has3dGrid = 1};
  return Out;
}

/// Those of device 0 if there is no such device, for which callers check.
const hipDeviceProp_t &properties(int Ordinal) {
  static const auto Described = [] {
    std::array<hipDeviceProp_t, MaxDevices> All;
    for (int Each = 0; Each < deviceCount(); ++Each)
      All[Each] = describeDevice(Each);
    return All;
  }();
  return Described[isDevice(Ordinal) ? Ordinal : 0];
}

std::string pciBusId(int Ordinal) {
  return llvm::formatv("0000:{0:x-2}:00.0", properties(Ordinal).pciBusID);
}

std::optional<uint64_t> attribute(hipDeviceAttribute_t Wanted, int Ordinal) {
  const hipDeviceProp_t &Own = properties(Ordinal);
#define ATTRIBUTE(Name, Value)                                                 \
  {                                                                            \
    hipDeviceAttribute##Name, uint64_t(Value)                                  \
  }
  const std::pair<hipDeviceAttribute_t, uint64_t> Values[] = {
      ATTRIBUTE(AsyncEngineCount, Own.asyncEngineCount),
      ATTRIBUTE(CanMapHostMemory, Own.canMapHostMemory),
      ATTRIBUTE(CanUseHostPointerForRegisteredMem,
                Own.canUseHostPointerForRegisteredMem),
      ATTRIBUTE(CanUseStreamWaitValue, true),
      ATTRIBUTE(ClockInstructionRate, Own.clockInstructionRate),
      ATTRIBUTE(ClockRate, Own.clockRate),
      ATTRIBUTE(ComputeCapabilityMajor, Own.major),
      ATTRIBUTE(ComputeCapabilityMinor, Own.minor),
      ATTRIBUTE(ConcurrentKernels, Own.concurrentKernels),
      ATTRIBUTE(ConcurrentManagedAccess, Own.concurrentManagedAccess),
      ATTRIBUTE(CooperativeLaunch, Own.cooperativeLaunch),
      ATTRIBUTE(CooperativeMultiDeviceLaunch, Own.cooperativeMultiDeviceLaunch),
      ATTRIBUTE(CooperativeMultiDeviceUnmatchedBlockDim,
                Own.cooperativeMultiDeviceUnmatchedBlockDim),
      ATTRIBUTE(CooperativeMultiDeviceUnmatchedFunc,
                Own.cooperativeMultiDeviceUnmatchedFunc),
      ATTRIBUTE(CooperativeMultiDeviceUnmatchedGridDim,
                Own.cooperativeMultiDeviceUnmatchedGridDim),
      ATTRIBUTE(CooperativeMultiDeviceUnmatchedSharedMem,
                Own.cooperativeMultiDeviceUnmatchedSharedMem),
      ATTRIBUTE(DeviceOverlap, Own.deviceOverlap),
      ATTRIBUTE(FineGrainSupport, true),
      ATTRIBUTE(GlobalL1CacheSupported, Own.globalL1CacheSupported),
      ATTRIBUTE(HostNativeAtomicSupported, Own.hostNativeAtomicSupported),
      ATTRIBUTE(HostRegisterSupported, Own.hostRegisterSupported),
      ATTRIBUTE(ImageSupport, Own.maxTexture1D != 0),
      ATTRIBUTE(IsLargeBar, Own.isLargeBar),
      ATTRIBUTE(L2CacheSize, Own.l2CacheSize),
      ATTRIBUTE(LocalL1CacheSupported, Own.localL1CacheSupported),
      ATTRIBUTE(ManagedMemory, Own.managedMemory),
      ATTRIBUTE(MaxBlockDimX, Own.maxThreadsDim[0]),
      ATTRIBUTE(MaxBlockDimY, Own.maxThreadsDim[1]),
      ATTRIBUTE(MaxBlockDimZ, Own.maxThreadsDim[2]),
      ATTRIBUTE(MaxBlocksPerMultiProcessor, Own.maxBlocksPerMultiProcessor),
      ATTRIBUTE(MaxGridDimX, Own.maxGridSize[0]),
      ATTRIBUTE(MaxGridDimY, Own.maxGridSize[1]),
      ATTRIBUTE(MaxGridDimZ, Own.maxGridSize[2]),
      ATTRIBUTE(MaxPitch, Own.memPitch),
      ATTRIBUTE(MaxRegistersPerBlock, Own.regsPerBlock),
      ATTRIBUTE(MaxRegistersPerMultiprocessor, Own.regsPerMultiprocessor),
      ATTRIBUTE(MaxSharedMemoryPerBlock, Own.sharedMemPerBlock),
      ATTRIBUTE(MaxSharedMemoryPerMultiprocessor,
                Own.maxSharedMemoryPerMultiProcessor),
      ATTRIBUTE(MaxSurface1D, Own.maxSurface1D),
      ATTRIBUTE(MaxTexture1DLinear, Own.maxTexture1DLinear),
      ATTRIBUTE(MaxTexture1DMipmap, Own.maxTexture1DMipmap),
      ATTRIBUTE(MaxTexture1DWidth, Own.maxTexture1D),
      ATTRIBUTE(MaxTexture2DHeight, Own.maxTexture2D[1]),
      ATTRIBUTE(MaxTexture2DWidth, Own.maxTexture2D[0]),
      ATTRIBUTE(MaxTexture3DDepth, Own.maxTexture3D[2]),
      ATTRIBUTE(MaxTexture3DHeight, Own.maxTexture3D[1]),
      ATTRIBUTE(MaxTexture3DWidth, Own.maxTexture3D[0]),
      ATTRIBUTE(MaxThreadsDim, Own.maxThreadsDim[0]),
      ATTRIBUTE(MaxThreadsPerBlock, Own.maxThreadsPerBlock),
      ATTRIBUTE(MaxThreadsPerMultiProcessor, Own.maxThreadsPerMultiProcessor),
      ATTRIBUTE(MemoryBusWidth, Own.memoryBusWidth),
      ATTRIBUTE(MemoryClockRate, Own.memoryClockRate),
      ATTRIBUTE(MemoryPoolSupportedHandleTypes,
                Own.memoryPoolSupportedHandleTypes),
      ATTRIBUTE(MemoryPoolsSupported, Own.memoryPoolsSupported),
      ATTRIBUTE(MultiprocessorCount, Own.multiProcessorCount),
      ATTRIBUTE(PciBusId, Own.pciBusID),
      ATTRIBUTE(PersistingL2CacheMaxSize, Own.persistingL2CacheMaxSize),
      ATTRIBUTE(PhysicalMultiProcessorCount, Own.multiProcessorCount),
      ATTRIBUTE(SharedMemPerBlockOptin, Own.sharedMemPerBlockOptin),
      ATTRIBUTE(SharedMemPerMultiprocessor, Own.sharedMemPerMultiprocessor),
      ATTRIBUTE(StreamPrioritiesSupported, Own.streamPrioritiesSupported),
      ATTRIBUTE(SurfaceAlignment, Own.surfaceAlignment),
      ATTRIBUTE(TextureAlignment, Own.textureAlignment),
      ATTRIBUTE(TexturePitchAlignment, Own.texturePitchAlignment),
      ATTRIBUTE(TotalConstantMemory, Own.totalConstMem),
      ATTRIBUTE(TotalGlobalMem, Own.totalGlobalMem),
      ATTRIBUTE(UnifiedAddressing, Own.unifiedAddressing),
      ATTRIBUTE(VirtualMemoryManagementSupported, true),
      ATTRIBUTE(WallClockRate, WallClockKHz),
      ATTRIBUTE(WarpSize, Own.warpSize)};
#undef ATTRIBUTE
  for (auto [Name, Value] : Values)
    if (Name == Wanted)
      return Value;
  // The rest describe what the device lacks.
  if (Wanted <= hipDeviceAttributeMemoryPoolSupportedHandleTypes ||
      (Wanted >= hipDeviceAttributeAmdSpecificBegin &&
       Wanted <= hipDeviceAttributeWallClockRate))
    return 0;
  return std::nullopt;
}

hipError_t answerText(int Ordinal, char *Out, int Room, llvm::StringRef Text) {
  if (!isDevice(Ordinal))
    return result(hipErrorInvalidDevice);
  if (!Out || Room <= 0)
    return result(hipErrorInvalidValue);
  copyText(Out, Room, Text);
  return result(hipSuccess);
}

} // namespace

extern "C" {

hipError_t hipGetDeviceProperties(hipDeviceProp_t *Out, int Ordinal) {
  return answerFor(Ordinal, Out, properties(Ordinal));
}

hipError_t hipDeviceGetAttribute(int *Out, hipDeviceAttribute_t Wanted,
                                 int Ordinal) {
  std::optional<uint64_t> Value = attribute(Wanted, Ordinal);
  if (!Value)
    return result(hipErrorInvalidValue);
  return answerFor(Ordinal, Out, std::min<uint64_t>(*Value, INT_MAX));
}

hipError_t hipDeviceComputeCapability(int *Major, int *Minor,
                                      hipDevice_t Ordinal) {
  if (hipError_t Code = answerFor(Ordinal, Major, properties(Ordinal).major))
    return Code;
  return answer(Minor, properties(Ordinal).minor);
}

hipError_t hipDeviceGetName(char *Name, int Room, hipDevice_t Ordinal) {
  return answerText(Ordinal, Name, Room, properties(Ordinal).name);
}

hipError_t hipDeviceGetUuid(hipUUID *Uuid, hipDevice_t Ordinal) {
  return answerFor(Ordinal, Uuid, properties(Ordinal).uuid);
}

hipError_t hipDeviceTotalMem(size_t *Bytes, hipDevice_t Ordinal) {
  return answerFor(Ordinal, Bytes, device::DeviceMemoryBytes);
}

hipError_t hipDeviceGetPCIBusId(char *Id, int Room, int Ordinal) {
  if (hipError_t Code = answerText(Ordinal, Id, Room, pciBusId(Ordinal)))
    return Code;
  return result(std::cmp_greater(Room, pciBusId(Ordinal).size())
                    ? hipSuccess
                    : hipErrorInvalidValue);
}

hipError_t hipDeviceGetByPCIBusId(int *Ordinal, const char *Id) {
  for (int Each = 0; Each < deviceCount(); ++Each)
    if (llvm::StringRef(Id).equals_insensitive(pciBusId(Each)))
      return answer(Ordinal, Each);
  return result(hipErrorInvalidValue);
}

} // extern "C"
