//===- Device.cpp - Device and context management -------------------------===//

#include "runtime/hip/Buffers.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/Stream.h"

#include "llvm/Support/MathExtras.h"

using namespace wavecc;
using namespace wavecc::hip;

namespace {

// ROCm's defaults and limits. The stack is that of one work-item.
constexpr size_t DefaultStackBytes = 1024;
constexpr size_t StackAlignment = 16;
constexpr size_t MaxStackBytes = (128 << 10) - StackAlignment;
constexpr size_t DefaultHeapBytes = 8 << 20;

/// What the links between the devices claim to be: HSA's number for xGMI.
constexpr uint32_t LinkType = 4;

struct DeviceSettings {
  std::atomic<unsigned> Flags = hipDeviceScheduleAuto;
  std::atomic<size_t> HeapBytes = DefaultHeapBytes;
};

thread_local bool HasChosenDevice = false;

/// The contexts that a thread has pushed. It has no destructor, as static
/// destructors may use it.
struct ContextStack {
  static constexpr size_t MaxDepth = 64;

  std::array<uint8_t, MaxDepth> Ordinals = {};
  size_t Depth = 0;
};

thread_local ContextStack Pushed;

/// As in ROCm, a context is only another name for its device.
hipCtx_t contextOf(unsigned Ordinal) {
  return reinterpret_cast<hipCtx_t>(&deviceAt(Ordinal));
}

std::optional<unsigned> ordinalOf(hipCtx_t Context) {
  for (int Ordinal = 0; Ordinal < deviceCount(); ++Ordinal)
    if (contextOf(Ordinal) == Context)
      return Ordinal;
  return std::nullopt;
}

/// The oldest is dropped if there is no room.
void push(unsigned Ordinal) {
  if (Pushed.Depth == Pushed.Ordinals.size()) {
    std::shift_left(Pushed.Ordinals.begin(), Pushed.Ordinals.end(), 1);
    --Pushed.Depth;
  }
  Pushed.Ordinals[Pushed.Depth++] = Ordinal;
}

bool arePeers(int First, int Second) {
  return First != Second && isDevice(First) && isDevice(Second);
}

} // namespace

extern "C" {

hipError_t hipInit(unsigned Flags) {
  return result(Flags ? hipErrorInvalidValue : hipSuccess);
}

hipError_t hipGetDeviceCount(int *Count) {
  return answer(Count, deviceCount());
}

hipError_t hipGetDevice(int *Ordinal) {
  return answer(Ordinal, int(currentOrdinal()));
}

hipError_t hipSetDevice(int Ordinal) {
  if (isDevice(Ordinal)) {
    currentOrdinal() = Ordinal;
    HasChosenDevice = true;
  }
  return result(checkDevice(Ordinal));
}

hipError_t hipDeviceGet(hipDevice_t *Handle, int Ordinal) {
  return answerFor(Ordinal, Handle, Ordinal);
}

/// The devices are all alike.
hipError_t hipChooseDevice(int *Ordinal, const hipDeviceProp_t *Wanted) {
  return Wanted ? answer(Ordinal, 0) : result(hipErrorInvalidValue);
}

hipError_t hipSetValidDevices(int *Ordinals, int Count) {
  if (Count < 0 || Count > deviceCount() || (Count && !Ordinals))
    return result(hipErrorInvalidValue);
  for (int Ordinal : llvm::ArrayRef(Ordinals, Count))
    if (!isDevice(Ordinal))
      return result(hipErrorInvalidDevice);
  if (!HasChosenDevice)
    currentOrdinal() = Count ? *Ordinals : 0;
  return result(hipSuccess);
}

hipError_t hipDeviceSynchronize() {
  if (invalidateAllCaptures())
    return result(hipErrorStreamCaptureUnsupported);
  waitForDevice();
  return result(hipSuccess);
}

hipError_t hipDeviceReset() {
  waitForDevice();
  // The device heap stays: a version 4 code object keeps pointers into it.
  buffers().releaseAll(currentOrdinal());
  perDevice<DeviceSettings>().Flags = hipDeviceScheduleAuto;
  return result(hipSuccess);
}

hipError_t hipSetDeviceFlags(unsigned Flags) {
  constexpr unsigned Known =
      hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax;
  if ((Flags & ~Known) || llvm::popcount(Flags & hipDeviceScheduleMask) > 1)
    return result(hipErrorInvalidValue);
  perDevice<DeviceSettings>().Flags = Flags & hipDeviceScheduleMask;
  return result(hipSuccess);
}

hipError_t hipGetDeviceFlags(unsigned *Flags) {
  return answer(Flags, perDevice<DeviceSettings>().Flags);
}

hipError_t hipDeviceGetLimit(size_t *Value, hipLimit_t Limit) {
  if (!Value || Limit >= hipLimitRange)
    return result(hipErrorInvalidValue);
  size_t Stack = currentDevice().StackBytes;
  if (Limit == hipLimitStackSize)
    return answer(Value, Stack ? Stack : DefaultStackBytes);
  return Limit == hipLimitMallocHeapSize
             ? answer(Value, perDevice<DeviceSettings>().HeapBytes)
             : result(hipErrorUnsupportedLimit);
}

hipError_t hipDeviceSetLimit(hipLimit_t Limit, size_t Value) {
  if (Limit == hipLimitStackSize && Value <= MaxStackBytes)
    currentDevice().StackBytes = llvm::alignTo(Value, StackAlignment);
  else if (Limit == hipLimitMallocHeapSize && Value < device::DeviceMemoryBytes)
    perDevice<DeviceSettings>().HeapBytes = Value;
  else
    return result(Limit == hipLimitPrintfFifoSize ? hipErrorUnsupportedLimit
                                                  : hipErrorInvalidValue);
  return result(hipSuccess);
}

// AMD GPUs have no such settings, and ROCm ignores them.

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t Config) {
  return result(unsigned(Config) <= hipFuncCachePreferEqual
                    ? hipSuccess
                    : hipErrorInvalidValue);
}

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *Config) {
  return answer(Config, hipFuncCachePreferNone);
}

hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig Config) {
  return result(unsigned(Config) <= hipSharedMemBankSizeEightByte
                    ? hipSuccess
                    : hipErrorInvalidValue);
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *Config) {
  return answer(Config, hipSharedMemBankSizeFourByte);
}

// Every device can be the peer of every other.

hipError_t hipDeviceCanAccessPeer(int *CanAccess, int Ordinal, int Peer) {
  if (CanAccess && Ordinal != Peer && !arePeers(Ordinal, Peer))
    return result(hipErrorInvalidDevice);
  return answer(CanAccess, Ordinal != Peer);
}

hipError_t hipDeviceEnablePeerAccess(int Peer, unsigned Flags) {
  if (Flags)
    return result(hipErrorInvalidValue);
  if (!arePeers(int(currentOrdinal()), Peer))
    return result(hipErrorInvalidDevice);
  return result(buffers().setPeerAccess(currentOrdinal(), Peer, true)
                    ? hipSuccess
                    : hipErrorPeerAccessAlreadyEnabled);
}

hipError_t hipDeviceDisablePeerAccess(int Peer) {
  if (!arePeers(int(currentOrdinal()), Peer))
    return result(hipErrorInvalidDevice);
  return result(buffers().setPeerAccess(currentOrdinal(), Peer, false)
                    ? hipSuccess
                    : hipErrorPeerAccessNotEnabled);
}

hipError_t hipExtGetLinkTypeAndHopCount(int From, int To, uint32_t *Type,
                                        uint32_t *Hops) {
  if (!Type || !Hops || From == To || From < 0 || To < 0)
    return result(hipErrorInvalidValue);
  if (!arePeers(From, To))
    return result(hipErrorInvalidDevice);
  *Type = LinkType;
  return answer(Hops, 1);
}

hipError_t hipDeviceGetP2PAttribute(int *Value, hipDeviceP2PAttr Wanted,
                                    int From, int To) {
  if (Value && !arePeers(From, To))
    return result(hipErrorInvalidDevice);
  if (unsigned(Wanted) > hipDevP2PAttrHipArrayAccessSupported)
    return result(hipErrorInvalidValue);
  return answer(Value, Wanted == hipDevP2PAttrPerformanceRank ? LinkType : 1);
}

// As in ROCm, neither a new context nor a popped one changes the device.

hipError_t hipCtxCreate(hipCtx_t *Context, unsigned Flags,
                        hipDevice_t Ordinal) {
  if (!Context || !isDevice(Ordinal))
    return result(hipErrorInvalidValue);
  perDevice<DeviceSettings>(Ordinal).Flags = Flags;
  push(Ordinal);
  return answer(Context, contextOf(Ordinal));
}

hipError_t hipCtxDestroy(hipCtx_t Context) {
  std::optional<unsigned> Ordinal = ordinalOf(Context);
  if (!Ordinal)
    return result(Context ? hipErrorInvalidContext : hipErrorInvalidValue);
  if (Pushed.Depth && Pushed.Ordinals[Pushed.Depth - 1] == *Ordinal)
    --Pushed.Depth;
  return result(hipSuccess);
}

hipError_t hipCtxPushCurrent(hipCtx_t Context) {
  std::optional<unsigned> Ordinal = ordinalOf(Context);
  if (!Ordinal)
    return result(hipErrorInvalidContext);
  push(*Ordinal);
  return hipSetDevice(int(*Ordinal));
}

hipError_t hipCtxSetCurrent(hipCtx_t Context) {
  if (Context && !ordinalOf(Context))
    return result(hipErrorInvalidContext);
  if (Pushed.Depth)
    --Pushed.Depth;
  return Context ? hipCtxPushCurrent(Context) : result(hipSuccess);
}

hipError_t hipCtxPopCurrent(hipCtx_t *Context) {
  if (!Pushed.Depth)
    return result(hipErrorInvalidContext);
  hipCtx_t Top = contextOf(Pushed.Ordinals[--Pushed.Depth]);
  return Context ? answer(Context, Top) : result(hipSuccess);
}

hipError_t hipCtxGetCurrent(hipCtx_t *Context) {
  return answer(Context, contextOf(currentOrdinal()));
}
hipError_t hipCtxGetDevice(hipDevice_t *Ordinal) {
  return hipGetDevice(Ordinal);
}

hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig *Config) {
  return hipDeviceGetSharedMemConfig(Config);
}

// ROCm accepts these and does nothing.
hipError_t hipCtxEnablePeerAccess(hipCtx_t, unsigned) {
  return result(hipSuccess);
}
hipError_t hipCtxDisablePeerAccess(hipCtx_t) { return result(hipSuccess); }

/// ROCm lacks these too, so there is nothing to say about the simulator.
#define LACKING_IN_ROCM(Name)                                                  \
  WAVECC_NEWER_ENTRY_POINT(Name, void) { return result(hipErrorNotSupported); }
LACKING_IN_ROCM(hipCtxGetApiVersion)
LACKING_IN_ROCM(hipCtxGetCacheConfig)
LACKING_IN_ROCM(hipCtxGetFlags)
LACKING_IN_ROCM(hipCtxSetCacheConfig)
LACKING_IN_ROCM(hipCtxSetSharedMemConfig)
LACKING_IN_ROCM(hipCtxSynchronize)
LACKING_IN_ROCM(hipProfilerStart)
LACKING_IN_ROCM(hipProfilerStop)

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *Context, hipDevice_t Ordinal) {
  return isDevice(Ordinal) ? answer(Context, contextOf(Ordinal))
                           : result(hipErrorInvalidDevice);
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t Ordinal) {
  return result(checkDevice(Ordinal));
}
hipError_t hipDevicePrimaryCtxReset(hipDevice_t Ordinal) {
  return result(checkDevice(Ordinal));
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t Ordinal, unsigned *Flags,
                                       int *Active) {
  if (!isDevice(Ordinal))
    return result(hipErrorInvalidDevice);
  if (Flags)
    *Flags = perDevice<DeviceSettings>(Ordinal).Flags;
  if (Active)
    *Active = true;
  return result(hipSuccess);
}

hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t Ordinal, unsigned) {
  return result(isDevice(Ordinal) ? hipErrorContextAlreadyInUse
                                  : hipErrorInvalidDevice);
}

} // extern "C"
