//===- MemoryPools.cpp - Stream-ordered allocation ------------------------===//

#include "runtime/hip/Buffers.h"
#include "runtime/hip/Graph.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/Stream.h"

using namespace wavecc;
using namespace wavecc::hip;

namespace {

struct DevicePools {
  std::once_flag Created;
  hipMemPool_t Default = nullptr;
  std::atomic<hipMemPool_t> Current = nullptr;
  std::shared_ptr<MemoryPool> OfGraphs;
};

DevicePools &poolsOf(unsigned Ordinal) {
  auto &Own = perDevice<DevicePools>(Ordinal);
  std::call_once(Own.Created, [&] {
    auto Create = [&] {
      return std::make_shared<MemoryPool>(defaultPoolProperties(Ordinal));
    };
    Own.Current = Own.Default = global<PoolTable>().add(Create());
    Own.OfGraphs = Create();
  });
  return Own;
}

std::shared_ptr<MemoryPool> findPool(hipMemPool_t Handle) {
  return global<PoolTable>().find(Handle);
}

std::optional<hipMemPoolAttr> poolAttribute(hipGraphMemAttributeType Wanted) {
  // In the order of hipGraphMemAttributeType.
  constexpr hipMemPoolAttr All[] = {
      hipMemPoolAttrUsedMemCurrent, hipMemPoolAttrUsedMemHigh,
      hipMemPoolAttrReservedMemCurrent, hipMemPoolAttrReservedMemHigh};
  if (unsigned(Wanted) >= std::size(All))
    return std::nullopt;
  return All[Wanted];
}

bool isDeviceMemory(const hipMemLocation *Location, hipMemAllocationType Type) {
  return Location && isDevice(*Location) && Type == hipMemAllocationTypePinned;
}

} // namespace

void MemoryPool::releaseBeyond(uint64_t Bytes) {
  for (auto Block = Held.begin(); Block != Held.end() && HeldBytes > Bytes;) {
    if (!Block->second.isSettled()) {
      ++Block;
      continue;
    }
    HeldBytes -= Block->first;
    Block = Held.erase(Block);
  }
}

int *MemoryPool::reusePolicy(hipMemPoolAttr Attribute) {
  unsigned Index = Attribute - hipMemPoolReuseFollowEventDependencies;
  return Index < ReusePolicies.size() ? &ReusePolicies[Index] : nullptr;
}

bool MemoryPool::hasRoomFor(uint64_t Bytes) {
  std::lock_guard Guard(Lock);
  return !Properties.maxSize ||
         llvm::SaturatingAdd(UsedBytes, Bytes) <= Properties.maxSize;
}

void MemoryPool::noteAllocated(uint64_t Bytes) {
  std::lock_guard Guard(Lock);
  releaseBeyond(ReleaseThreshold);
  if (auto Reused = Held.lower_bound(Bytes); Reused != Held.end()) {
    HeldBytes -= Reused->first;
    Held.erase(Reused);
  }
  UsedBytes += Bytes;
  UsedPeak = std::max(UsedPeak, UsedBytes);
  ReservedPeak = std::max(ReservedPeak, UsedBytes + HeldBytes);
}

void MemoryPool::noteFreed(uint64_t Bytes, device::Event Freed) {
  std::lock_guard Guard(Lock);
  UsedBytes -= Bytes;
  HeldBytes += Bytes;
  Held.emplace(Bytes, std::move(Freed));
}

void MemoryPool::trimTo(uint64_t Bytes) {
  std::lock_guard Guard(Lock);
  releaseBeyond(Bytes);
}

hipError_t MemoryPool::getAttribute(hipMemPoolAttr Attribute, void *Value) {
  std::lock_guard Guard(Lock);
  releaseBeyond(ReleaseThreshold);
  if (int *Policy = reusePolicy(Attribute))
    return answer(static_cast<int *>(Value), *Policy);
  auto *Bytes = static_cast<uint64_t *>(Value);
  switch (Attribute) {
  case hipMemPoolAttrReleaseThreshold:
    return answer(Bytes, ReleaseThreshold);
  case hipMemPoolAttrUsedMemCurrent:
    return answer(Bytes, UsedBytes);
  case hipMemPoolAttrReservedMemCurrent:
    return answer(Bytes, UsedBytes + HeldBytes);
  case hipMemPoolAttrUsedMemHigh:
    return answer(Bytes, UsedPeak);
  case hipMemPoolAttrReservedMemHigh:
    return answer(Bytes, ReservedPeak);
  default:
    return result(hipErrorInvalidValue);
  }
}

hipError_t MemoryPool::setAttribute(hipMemPoolAttr Attribute,
                                    const void *Value) {
  if (!Value)
    return result(hipErrorInvalidValue);
  std::lock_guard Guard(Lock);
  releaseBeyond(ReleaseThreshold);
  const auto *Bytes = static_cast<const uint64_t *>(Value);
  // ROCm keeps one bit of a policy.
  if (int *Policy = reusePolicy(Attribute))
    *Policy = *static_cast<const int *>(Value) & 1;
  else if (Attribute == hipMemPoolAttrReleaseThreshold)
    ReleaseThreshold = *Bytes;
  else if (Attribute == hipMemPoolAttrUsedMemHigh && !*Bytes)
    UsedPeak = 0;
  else if (Attribute == hipMemPoolAttrReservedMemHigh && !*Bytes)
    ReservedPeak = 0;
  else
    return result(hipErrorInvalidValue);
  return result(hipSuccess);
}

hipMemPoolProps hip::defaultPoolProperties(unsigned Ordinal) {
  return {.allocType = hipMemAllocationTypePinned,
          .location = {hipMemLocationTypeDevice, int(Ordinal)}};
}

bool hip::isValid(const hipMemPoolProps &Properties) {
  return isDeviceMemory(&Properties.location, Properties.allocType);
}

std::shared_ptr<MemoryPool> hip::graphPool(unsigned Ordinal) {
  return poolsOf(Ordinal).OfGraphs;
}

extern "C" {

hipError_t hipMallocFromPoolAsync(void **Out, size_t Size, hipMemPool_t Handle,
                                  hipStream_t Target) {
  std::shared_ptr<MemoryPool> Pool = findPool(Handle);
  std::shared_ptr<Stream> Found = findStream(Target);
  if (!Out || !Pool)
    return result(hipErrorInvalidValue);
  if (!Found)
    return result(hipErrorInvalidHandle);
  if (!Size || !isCapturing(*Found))
    return result(Pool->hasRoomFor(Size)
                      ? buffers().allocate(Out, Size, sim::MemoryKind::Device,
                                           {.Pool = Pool})
                      : hipErrorOutOfMemory);

  GraphAllocation Node{
      {.poolProps = defaultPoolProperties(Pool->ordinal()), .bytesize = Size}};
  if (hipError_t Code = reserve(Node, Pool->SharedWith))
    return result(Code);
  *Out = Node.Parameters.dptr;
  return result(enqueue(Target, Node));
}

hipError_t hipMallocAsync(void **Out, size_t Size, hipStream_t Target) {
  std::shared_ptr<Stream> Found = findStream(Target);
  return hipMallocFromPoolAsync(
      Out, Size, poolsOf(Found ? Found->ordinal() : 0).Current, Target);
}

hipError_t hipFreeAsync(void *Base, hipStream_t Handle) {
  std::optional<Buffer> Found = buffers().find(Base);
  if (!Found || Found->Base != Base || (Found->IsMapping && !Found->IsImported))
    return result(hipErrorInvalidValue);
  std::shared_ptr<Stream> Target = findStream(Handle);
  if (!Target)
    return result(hipErrorInvalidHandle);
  // The pool has the block back at once, though the stream may yet use it.
  bool WasCounted = false;
  if (!Found->HeldByGraph && !isCapturing(*Target))
    buffers().update(Base, [&](BufferAttributes &Own) {
      WasCounted = std::exchange(Own.IsCountedInPool, false);
    });
  hipError_t Code = enqueue(Handle, Release{Base});
  if (WasCounted)
    Found->Pool->noteFreed(Found->Size, Target->Commands.recordEvent());
  return result(Code);
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *Out, int Ordinal) {
  return isDevice(Ordinal) ? answer(Out, poolsOf(Ordinal).Default)
                           : answerFor(Ordinal, Out, nullptr);
}

hipError_t hipDeviceGetMemPool(hipMemPool_t *Out, int Ordinal) {
  return isDevice(Ordinal) ? answer(Out, poolsOf(Ordinal).Current)
                           : result(hipErrorInvalidValue);
}

hipError_t hipDeviceSetMemPool(int Ordinal, hipMemPool_t Handle) {
  std::shared_ptr<MemoryPool> Pool = findPool(Handle);
  if (!Pool || !isDevice(Ordinal))
    return result(hipErrorInvalidValue);
  if (Pool->ordinal() != unsigned(Ordinal))
    return result(hipErrorInvalidDevice);
  poolsOf(Ordinal).Current = Handle;
  return result(hipSuccess);
}

WAVECC_NEWER_ENTRY_POINT(hipMemGetDefaultMemPool, hipMemPool_t *Out,
                         const hipMemLocation *Location,
                         hipMemAllocationType Type) {
  return isDeviceMemory(Location, Type)
             ? hipDeviceGetDefaultMemPool(Out, Location->id)
             : result(hipErrorInvalidValue);
}

WAVECC_NEWER_ENTRY_POINT(hipMemGetMemPool, hipMemPool_t *Out,
                         const hipMemLocation *Location,
                         hipMemAllocationType Type) {
  return isDeviceMemory(Location, Type) ? hipDeviceGetMemPool(Out, Location->id)
                                        : result(hipErrorInvalidValue);
}

WAVECC_NEWER_ENTRY_POINT(hipMemSetMemPool, const hipMemLocation *Location,
                         hipMemAllocationType Type, hipMemPool_t Handle) {
  return isDeviceMemory(Location, Type)
             ? hipDeviceSetMemPool(Location->id, Handle)
             : result(hipErrorInvalidValue);
}

hipError_t hipMemPoolCreate(hipMemPool_t *Out,
                            const hipMemPoolProps *Properties) {
  if (!Out || !Properties || !isValid(*Properties))
    return result(hipErrorInvalidValue);
  return answer(
      Out, global<PoolTable>().add(std::make_shared<MemoryPool>(*Properties)));
}

hipError_t hipMemPoolDestroy(hipMemPool_t Handle) {
  std::shared_ptr<MemoryPool> Pool = findPool(Handle);
  if (!Pool || Handle == poolsOf(Pool->ordinal()).Default)
    return result(hipErrorInvalidValue);
  global<PoolTable>().remove(Handle);
  DevicePools &Own = poolsOf(Pool->ordinal());
  Own.Current.compare_exchange_strong(Handle, Own.Default);
  return result(hipSuccess);
}

hipError_t hipMemPoolTrimTo(hipMemPool_t Handle, size_t Bytes) {
  std::shared_ptr<MemoryPool> Pool = findPool(Handle);
  if (Pool)
    Pool->trimTo(Bytes);
  return result(Pool ? hipSuccess : hipErrorInvalidValue);
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t Handle, hipMemPoolAttr Attribute,
                                  void *Value) {
  std::shared_ptr<MemoryPool> Pool = findPool(Handle);
  return Pool ? Pool->setAttribute(Attribute, Value)
              : result(hipErrorInvalidValue);
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t Handle, hipMemPoolAttr Attribute,
                                  void *Value) {
  std::shared_ptr<MemoryPool> Pool = findPool(Handle);
  return Pool ? Pool->getAttribute(Attribute, Value)
              : result(hipErrorInvalidValue);
}

hipError_t hipMemPoolSetAccess(hipMemPool_t Handle,
                               const hipMemAccessDesc *Access, size_t Count) {
  std::shared_ptr<MemoryPool> Pool = findPool(Handle);
  if (!Pool || !Access)
    return result(hipErrorInvalidValue);
  if (Count > size_t(deviceCount()))
    return result(hipErrorInvalidDevice);
  // ROCm takes no access away, and lets a reader write.
  sim::DeviceSet Added = 0;
  for (const hipMemAccessDesc &Each : llvm::ArrayRef(Access, Count)) {
    if (Each.location.type != hipMemLocationTypeDevice)
      return result(hipErrorInvalidValue);
    if (!isDevice(Each.location) || Each.flags == hipMemAccessFlagsProtNone)
      return result(hipErrorInvalidDevice);
    if (unsigned(Each.flags) > hipMemAccessFlagsProtReadWrite)
      return result(hipErrorInvalidValue);
    Added |= sim::only(Each.location.id);
  }
  Pool->SharedWith |= Added;
  buffers().renewAccess();
  return result(hipSuccess);
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags *Flags, hipMemPool_t Handle,
                               hipMemLocation *Location) {
  std::shared_ptr<MemoryPool> Pool = findPool(Handle);
  if (!Pool || !Location || !isDevice(*Location))
    return result(hipErrorInvalidValue);
  sim::DeviceSet Users = Pool->SharedWith | sim::only(Pool->ordinal());
  return answer(Flags, Users & sim::only(Location->id)
                           ? hipMemAccessFlagsProtReadWrite
                           : hipMemAccessFlagsProtNone);
}

hipError_t hipDeviceGetGraphMemAttribute(int Ordinal,
                                         hipGraphMemAttributeType Wanted,
                                         void *Value) {
  if (!isDevice(Ordinal))
    return result(hipErrorInvalidDevice);
  std::optional<hipMemPoolAttr> Attribute = poolAttribute(Wanted);
  return Attribute ? graphPool(Ordinal)->getAttribute(*Attribute, Value)
                   : result(hipErrorInvalidValue);
}

hipError_t hipDeviceSetGraphMemAttribute(int Ordinal,
                                         hipGraphMemAttributeType Wanted,
                                         void *Value) {
  if (!isDevice(Ordinal))
    return result(hipErrorInvalidDevice);
  std::optional<hipMemPoolAttr> Attribute = poolAttribute(Wanted);
  return Attribute ? graphPool(Ordinal)->setAttribute(*Attribute, Value)
                   : result(hipErrorInvalidValue);
}

hipError_t hipDeviceGraphMemTrim(int Ordinal) {
  return result(checkDevice(Ordinal));
}

} // extern "C"
