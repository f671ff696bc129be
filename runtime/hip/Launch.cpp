//===- Launch.cpp - Every way to launch a kernel --------------------------===//

#include "runtime/device/Occupancy.h"
#include "runtime/hip/Registry.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/Stream.h"

using namespace wavecc;
using namespace wavecc::hip;

namespace {

/// ROCm 7 moved to CUDA's code for an empty or oversized launch.
hipError_t badShape() {
  return programHipMajor() >= 7 ? hipErrorInvalidConfiguration
                                : hipErrorInvalidValue;
}

struct Request {
  const void *Handle = nullptr;
  dim3 Grid;
  dim3 Block;
  size_t DynamicLdsBytes = 0;
  hipStream_t Target = nullptr;
  void **Pointers = nullptr;
  void **Extra = nullptr;
  hipEvent_t Start = nullptr;
  hipEvent_t Stop = nullptr;
  bool Cooperative = false;
  bool GridInWorkItems = false;
};

/// hipLaunchConfig_t and HIP_LAUNCH_CONFIG, which HIP 6 lacks. Their fields
/// differ only in the type of the size of LDS.
template <typename LdsType> struct LaunchConfig {
  struct Attribute {
    /// The ID of the dimensions of a cluster of blocks.
    static constexpr int ClusterDimension = 4;

    int Id;
    alignas(8) std::array<unsigned, 16> Value;
  };

  dim3 Grid, Block;
  LdsType DynamicLdsBytes;
  hipStream_t Target;
  const Attribute *Attributes;
  unsigned AttributeCount;
};

/// The <<<>>> of launches whose arguments are still being evaluated. Nothing
/// here has a destructor, as static destructors may launch kernels.
struct PendingLaunches {
  /// Launches nest only where one's argument calls a function that launches.
  static constexpr size_t MaxDepth = 16;
  /// CUDA's classic limit on a kernel's arguments.
  static constexpr size_t MaxArgumentBytes = 4096;

  std::array<Request, MaxDepth> Stack;
  size_t Depth = 0;
  /// For hipSetupArgument.
  std::array<char, MaxArgumentBytes> Arguments = {};
};

thread_local PendingLaunches Pending;

hipError_t checkLimits(const KernelLaunch &Launch) {
  const loader::Kernel &Kernel = *Launch.Code;
  const loader::LaunchShape &Shape = Launch.Shape;
  if (llvm::is_contained(Shape.Grid, 0))
    return badShape();
  if (llvm::is_contained(Shape.Block, 0))
    return hipErrorInvalidConfiguration;
  if (Shape.blockThreads() > MaxThreadsPerBlock)
    return Launch.Cooperative ? hipErrorInvalidConfiguration : badShape();
  if (Shape.blockThreads() > Kernel.MaxWorkgroupSize)
    return hipErrorLaunchFailure;
  if (Launch.Cooperative &&
      Shape.blockCount() > device::residentBlocks(runtime().target(), Kernel,
                                                  Shape.blockThreads(),
                                                  Launch.DynamicLdsBytes))
    return hipErrorCooperativeLaunchTooLarge;
  return hipSuccess;
}

hipError_t prepare(const Request &Wanted, KernelLaunch &Launch) {
  std::shared_ptr<Stream> Target = findStream(Wanted.Target);
  if (!Target)
    return Wanted.Cooperative ? hipErrorContextIsDestroyed
                              : hipErrorInvalidValue;
  for (hipEvent_t Marker : {Wanted.Start, Wanted.Stop})
    if (Marker && !global<EventTable>().find(Marker))
      return hipErrorInvalidValue;
  Launch = {{.DynamicLdsBytes = Wanted.DynamicLdsBytes,
             .Cooperative = Wanted.Cooperative},
            Wanted.Handle};
  if (hipError_t Code = bindKernel(Launch, Target->Commands.device()))
    return Code;
  if (Launch.RunsOn != &Target->Commands.device())
    return hipErrorInvalidDevice;
  auto [Grid, Block] = std::pair(Wanted.Grid, Wanted.Block);
  if (Wanted.GridInWorkItems)
    Launch.Shape = {{Grid.x, Grid.y, Grid.z}, {Block.x, Block.y, Block.z}};
  else if (hipError_t Code = setShape(Launch, Grid, Block))
    return Code;
  return bindArguments(Launch, Wanted.Pointers, Wanted.Extra);
}

hipError_t launch(const Request &Wanted) {
  KernelLaunch Launch;
  if (hipError_t Code = prepare(Wanted, Launch))
    return Code;
  auto Record = [&](hipEvent_t Marker) {
    std::shared_ptr<Event> Found =
        Marker ? global<EventTable>().find(Marker) : nullptr;
    return Found ? enqueue(Wanted.Target, EventRecord{Found}) : hipSuccess;
  };
  if (hipError_t Code = Record(Wanted.Start))
    return Code;
  if (hipError_t Code = enqueue(Wanted.Target, std::move(Launch)))
    return Code;
  return Record(Wanted.Stop);
}

/// For the calls that take a hipFunction_t.
hipError_t functionResult(hipError_t Code) {
  return result(Code == hipErrorInvalidDeviceFunction
                    ? hipErrorInvalidResourceHandle
                    : Code);
}

hipError_t launchFunction(const Request &Wanted) {
  return functionResult(launch(Wanted));
}

template <typename LdsType>
hipError_t launchConfigured(const LaunchConfig<LdsType> &Config,
                            const void *Handle, void **Pointers, void **Extra) {
  Request Wanted{
      Handle,        Config.Grid, Config.Block, Config.DynamicLdsBytes,
      Config.Target, Pointers,    Extra};
  if (Config.AttributeCount && !Config.Attributes)
    return hipErrorInvalidValue;
  // ROCm refuses any other attribute, unless the launch is cooperative.
  bool HasOthers = false;
  for (const auto &Each :
       llvm::ArrayRef(Config.Attributes, Config.AttributeCount)) {
    const auto &Value = Each.Value;
    if (Each.Id == hipLaunchAttributeCooperative)
      Wanted.Cooperative |= Value[0] != 0;
    else if (Each.Id != Each.ClusterDimension)
      HasOthers = true;
    else if (Value[0] != 1 || Value[1] != 1 || Value[2] != 1)
      return hipErrorInvalidConfiguration;
  }
  return HasOthers && !Wanted.Cooperative ? hipErrorInvalidConfiguration
                                          : launch(Wanted);
}

/// Makes one group of \p Grids, whose threads can wait for each other.
void joinGrids(llvm::MutableArrayRef<KernelLaunch> Grids) {
  device::GridPlace Place{.Barrier = device::makeGridBarrier(platform().Memory),
                          .Count = uint32_t(Grids.size())};
  auto ThreadsOf = [](const KernelLaunch &Each) {
    return Each.Shape.blockCount() * Each.Shape.blockThreads();
  };
  for (const KernelLaunch &Each : Grids)
    Place.AllThreads += ThreadsOf(Each);
  for (KernelLaunch &Each : Grids) {
    Each.Place = Place;
    ++Place.Index;
    Place.EarlierThreads += ThreadsOf(Each);
  }
}

Request requestOf(const hipLaunchParams &Each) {
  return {Each.func,      Each.gridDim, Each.blockDim,
          Each.sharedMem, Each.stream,  Each.args};
}

Request requestOf(const hipFunctionLaunchParams &Each) {
  return {Each.function,
          {Each.gridDimX, Each.gridDimY, Each.gridDimZ},
          {Each.blockDimX, Each.blockDimY, Each.blockDimZ},
          Each.sharedMemBytes,
          Each.hStream,
          Each.kernelParams};
}

/// All launches are checked before the first starts, as it may wait for them.
template <typename Parameters>
hipError_t launchOnEachDevice(const Parameters *List, int64_t Count,
                              unsigned Flags, bool Cooperative) {
  constexpr unsigned NoPreSync = hipCooperativeLaunchMultiDeviceNoPreSync;
  constexpr unsigned NoPostSync = hipCooperativeLaunchMultiDeviceNoPostSync;
  if (!List || Count < 1 || Count > deviceCount() ||
      (Flags & ~(NoPreSync | NoPostSync)))
    return hipErrorInvalidValue;
  std::vector<hipStream_t> Handles;
  std::vector<std::shared_ptr<Stream>> Targets;
  std::vector<KernelLaunch> Grids;
  sim::DeviceSet Used = 0;
  for (const Parameters &Each : llvm::ArrayRef(List, Count)) {
    Request Wanted = requestOf(Each);
    Wanted.Cooperative = Cooperative;
    std::shared_ptr<Stream> Target = findStream(Wanted.Target);
    if (!Target)
      return hipErrorInvalidValue;
    if (!Wanted.Target && Count > 1)
      return hipErrorInvalidResourceHandle;
    if (std::exchange(Used, Used | sim::only(Target->ordinal())) &
        sim::only(Target->ordinal()))
      return hipErrorInvalidDevice;
    if (hipError_t Code = prepare(Wanted, Grids.emplace_back()))
      return Code;
    Handles.push_back(Wanted.Target);
    Targets.push_back(std::move(Target));
  }
  if (Cooperative)
    joinGrids(Grids);

  auto WaitUnless = [&](unsigned Flag) {
    for (const std::shared_ptr<Stream> &Target : Targets)
      if (!(Flags & Flag) && !isCapturing(*Target))
        waitForStream(*Target);
  };
  WaitUnless(NoPreSync);
  for (auto [Handle, Launch] : llvm::zip(Handles, Grids))
    if (hipError_t Code = enqueue(Handle, std::move(Launch)))
      return Code;
  WaitUnless(NoPostSync);
  return hipSuccess;
}

} // namespace

hipError_t hip::bindKernel(KernelLaunch &Launch, device::Device &Gpu) {
  if (hipError_t Code = findKernel(Launch.Handle, Launch.Code, Gpu.ordinal()))
    return Code;
  Launch.RunsOn = &deviceOf(*Launch.Code->Parent);
  return hipSuccess;
}

hipError_t hip::setShape(KernelLaunch &Launch, dim3 Grid, dim3 Block) {
  Launch.Shape = {{Grid.x, Grid.y, Grid.z}, {Block.x, Block.y, Block.z}};
  for (auto [Items, Threads] : llvm::zip(Launch.Shape.Grid, Launch.Shape.Block))
    if (__builtin_mul_overflow(Items, Threads, &Items))
      return hipErrorInvalidConfiguration;
  return hipSuccess;
}

hipError_t hip::bindArguments(KernelLaunch &Launch, void **Pointers,
                              void **Extra) {
  if (hipError_t Code = checkLimits(Launch))
    return Code;
  for (auto [Items, Threads] :
       llvm::zip(Launch.Shape.Grid, Launch.Shape.Block)) {
    Threads = std::min(Threads, Items);
    if (Launch.Code->UniformWorkgroups && Items % Threads)
      return hipErrorInvalidValue;
  }
  if (Extra && (Pointers || Extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
                Extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE ||
                Extra[4] != HIP_LAUNCH_PARAM_END))
    return hipErrorInvalidValue;
  auto Packed =
      loader::packArguments(*Launch.Code, Pointers, Extra ? Extra[1] : nullptr);
  if (!Packed)
    return hipErrorInvalidValue;
  Launch.Arguments = std::move(*Packed);
  bool FitsLds =
      Launch.ldsBytes() <= runtime().target().Limits.LdsBytesPerBlock;
  return FitsLds ? hipSuccess : hipErrorInvalidValue;
}

extern "C" {

hipError_t hipLaunchKernel(const void *Stub, dim3 Grid, dim3 Block,
                           void **Pointers, size_t LdsBytes,
                           hipStream_t Target) {
  return result(launch({Stub, Grid, Block, LdsBytes, Target, Pointers}));
}

hipError_t hipExtLaunchKernel(const void *Stub, dim3 Grid, dim3 Block,
                              void **Pointers, size_t LdsBytes,
                              hipStream_t Target, hipEvent_t Start,
                              hipEvent_t Stop, int) {
  return result(launch(
      {Stub, Grid, Block, LdsBytes, Target, Pointers, nullptr, Start, Stop}));
}

hipError_t hipLaunchCooperativeKernel(const void *Stub, dim3 Grid, dim3 Block,
                                      void **Pointers, unsigned LdsBytes,
                                      hipStream_t Target) {
  Request Wanted{Stub, Grid, Block, LdsBytes, Target, Pointers};
  Wanted.Cooperative = true;
  return result(launch(Wanted));
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *List,
                                                 int Count, unsigned Flags) {
  return result(launchOnEachDevice(List, Count, Flags, /*Cooperative=*/true));
}

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *List, int Count,
                                              unsigned Flags) {
  return result(launchOnEachDevice(List, Count, Flags, /*Cooperative=*/false));
}

WAVECC_NEWER_ENTRY_POINT(hipLaunchKernelExC, const LaunchConfig<size_t> *Config,
                         const void *Stub, void **Pointers) {
  if (!Stub)
    return result(hipErrorInvalidDeviceFunction);
  return result(Config ? launchConfigured(*Config, Stub, Pointers, nullptr)
                       : hipErrorInvalidConfiguration);
}

WAVECC_NEWER_ENTRY_POINT(hipDrvLaunchKernelEx,
                         const LaunchConfig<unsigned> *Config,
                         hipFunction_t Function, void **Pointers,
                         void **Extra) {
  if (!Function)
    return result(hipErrorInvalidResourceHandle);
  return functionResult(
      Config ? launchConfigured(*Config, Function, Pointers, Extra)
             : hipErrorInvalidValue);
}

hipError_t hipModuleLaunchKernel(hipFunction_t Function, unsigned GridX,
                                 unsigned GridY, unsigned GridZ,
                                 unsigned BlockX, unsigned BlockY,
                                 unsigned BlockZ, unsigned LdsBytes,
                                 hipStream_t Target, void **Pointers,
                                 void **Extra) {
  // ROCm holds no other form of launch to the grid's stated limits.
  if (GridX > MaxGridBlocks[0] || GridY > MaxGridBlocks[1] ||
      GridZ > MaxGridBlocks[2])
    return result(hipErrorInvalidValue);
  return launchFunction({Function,
                         {GridX, GridY, GridZ},
                         {BlockX, BlockY, BlockZ},
                         LdsBytes,
                         Target,
                         Pointers,
                         Extra});
}

hipError_t hipModuleLaunchCooperativeKernel(
    hipFunction_t Function, unsigned GridX, unsigned GridY, unsigned GridZ,
    unsigned BlockX, unsigned BlockY, unsigned BlockZ, unsigned LdsBytes,
    hipStream_t Target, void **Pointers) {
  return launchFunction({.Handle = Function,
                         .Grid = {GridX, GridY, GridZ},
                         .Block = {BlockX, BlockY, BlockZ},
                         .DynamicLdsBytes = LdsBytes,
                         .Target = Target,
                         .Pointers = Pointers,
                         .Cooperative = true});
}

hipError_t
hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams *List,
                                            unsigned Count, unsigned Flags) {
  return functionResult(
      launchOnEachDevice(List, Count, Flags, /*Cooperative=*/true));
}

[[gnu::visibility("default")]] hipError_t
hipExtModuleLaunchKernel(hipFunction_t Function, uint32_t ItemsX,
                         uint32_t ItemsY, uint32_t ItemsZ, uint32_t BlockX,
                         uint32_t BlockY, uint32_t BlockZ, size_t LdsBytes,
                         hipStream_t Target, void **Pointers, void **Extra,
                         hipEvent_t Start, hipEvent_t Stop) {
  Request Wanted{Function,
                 {ItemsX, ItemsY, ItemsZ},
                 {BlockX, BlockY, BlockZ},
                 LdsBytes,
                 Target,
                 Pointers,
                 Extra,
                 Start,
                 Stop};
  Wanted.GridInWorkItems = true;
  return launchFunction(Wanted);
}

/// Older names of it, which differ only by trailing flags that change nothing.
#define ALIAS(Of, Name, Symbol)                                                \
  [[gnu::visibility("default"), gnu::alias(#Of)]] decltype(Of)(Name) asm(Symbol)
ALIAS(hipExtModuleLaunchKernel, hipHccLaunch, "hipHccModuleLaunchKernel");
ALIAS(hipExtModuleLaunchKernel, hipHccLaunchMangled,
      "_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_"
      "tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_");
ALIAS(hipExtModuleLaunchKernel, hipExtLaunchMangled,
      "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_"
      "tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j");

hipError_t hipConfigureCall(dim3 Grid, dim3 Block, size_t LdsBytes,
                            hipStream_t Target) {
  // A configuration whose launch never came, because of an exception, is
  // dropped.
  if (Pending.Depth == Pending.Stack.size()) {
    std::shift_left(Pending.Stack.begin(), Pending.Stack.end(), 1);
    --Pending.Depth;
  }
  Pending.Stack[Pending.Depth++] = {nullptr, Grid, Block, LdsBytes, Target};
  return result(hipSuccess);
}

hipError_t __hipPushCallConfiguration(dim3 Grid, dim3 Block, size_t LdsBytes,
                                      hipStream_t Target) {
  return hipConfigureCall(Grid, Block, LdsBytes, Target);
}

hipError_t __hipPopCallConfiguration(dim3 *Grid, dim3 *Block, size_t *LdsBytes,
                                     hipStream_t *Target) {
  bool Configured = Pending.Depth;
  Request Top =
      Configured ? Pending.Stack[--Pending.Depth] : Request{.Grid = 0};
  *Grid = Top.Grid;
  *Block = Top.Block;
  *LdsBytes = Top.DynamicLdsBytes;
  *Target = Top.Target;
  return result(Configured ? hipSuccess : hipErrorMissingConfiguration);
}

hipError_t hipSetupArgument(const void *Value, size_t Size, size_t Offset) {
  if (!Value || llvm::SaturatingAdd(Offset, Size) > Pending.Arguments.size())
    return result(hipErrorInvalidValue);
  std::memcpy(Pending.Arguments.data() + Offset, Value, Size);
  return result(hipSuccess);
}

hipError_t hipLaunchByPtr(const void *Stub) {
  if (!Pending.Depth)
    return result(hipErrorMissingConfiguration);
  size_t Size = Pending.Arguments.size();
  void *Extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, Pending.Arguments.data(),
                   HIP_LAUNCH_PARAM_BUFFER_SIZE, &Size, HIP_LAUNCH_PARAM_END};
  Request Wanted = Pending.Stack[--Pending.Depth];
  Wanted.Handle = Stub;
  Wanted.Extra = Extra;
  return result(launch(Wanted));
}

} // extern "C"
