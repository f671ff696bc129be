//===- MemoryPools.cpp - Stream-ordered allocation ------------------------===//
//
// A pool only keeps count. It holds no freed memory back, so that a use after
// hipFreeAsync is caught.
//===----------------------------------------------------------------------===//

#include "runtime/api/Buffers.h"
#include "runtime/api/Device.h"
#include "runtime/api/Stream.h"

using namespace wavecc::api;

namespace {

struct Pools : HandleTable<MemoryPool, hipMemPool_t> {
  hipMemPool_t Default = add(std::make_shared<MemoryPool>());
  std::atomic<hipMemPool_t> Current = Default;
};

Pools &pools() { return global<Pools>(); }

hipError_t checkPool(hipMemPool_t Handle) {
  return pools().find(Handle) ? hipSuccess : hipErrorInvalidValue;
}

} // namespace

extern "C" {

hipError_t hipMallocFromPoolAsync(void **Out, size_t Size, hipMemPool_t Handle,
                                  hipStream_t Target) {
  std::shared_ptr<MemoryPool> Pool = pools().find(Handle);
  std::shared_ptr<Stream> Found = findStream(Target);
  if (!Out || !Pool)
    return result(hipErrorInvalidValue);
  if (!Found)
    return result(hipErrorInvalidHandle);
  if (!Size || !isCapturing(*Found))
    return result(buffers().allocate(Out, {.Size = Size, .Pool = Pool}));

  GraphAllocation Node{{.bytesize = Size}};
  if (hipError_t Code = reserve(Node))
    return result(Code);
  *Out = Node.Parameters.dptr;
  return result(enqueue(Target, Node));
}

hipError_t hipMallocAsync(void **Out, size_t Size, hipStream_t Target) {
  return hipMallocFromPoolAsync(Out, Size, pools().Current, Target);
}

hipError_t hipFreeAsync(void *Base, hipStream_t Target) {
  std::optional<Buffer> Found = buffers().find(Base);
  if (!Found || Found->Base != Base)
    return result(hipErrorInvalidValue);
  return result(findStream(Target) ? enqueue(Target, Release{Base})
                                   : hipErrorInvalidHandle);
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *Out, int Ordinal) {
  return answerFor(Ordinal, Out, pools().Default);
}

hipError_t hipDeviceGetMemPool(hipMemPool_t *Out, int Ordinal) {
  return answerFor(Ordinal, Out, pools().Current);
}

hipError_t hipDeviceSetMemPool(int Ordinal, hipMemPool_t Handle) {
  if (Ordinal || checkPool(Handle))
    return result(hipErrorInvalidValue);
  pools().Current = Handle;
  return result(hipSuccess);
}

hipError_t hipMemPoolCreate(hipMemPool_t *Out,
                            const hipMemPoolProps *Properties) {
  if (!Out || !Properties ||
      Properties->allocType != hipMemAllocationTypePinned ||
      Properties->location.type != hipMemLocationTypeDevice ||
      Properties->location.id)
    return result(hipErrorInvalidValue);
  return answer(Out, pools().add(std::make_shared<MemoryPool>()));
}

hipError_t hipMemPoolDestroy(hipMemPool_t Handle) {
  if (Handle == pools().Default || !pools().remove(Handle))
    return result(hipErrorInvalidValue);
  pools().Current.compare_exchange_strong(Handle, pools().Default);
  return result(hipSuccess);
}

hipError_t hipMemPoolTrimTo(hipMemPool_t Handle, size_t) {
  return result(checkPool(Handle));
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t Handle, hipMemPoolAttr Attribute,
                                  void *Value) {
  std::shared_ptr<MemoryPool> Pool = pools().find(Handle);
  if (!Pool || !Value)
    return result(hipErrorInvalidValue);
  bool IsPeak = Attribute == hipMemPoolAttrUsedMemHigh ||
                Attribute == hipMemPoolAttrReservedMemHigh;
  if (unsigned(Attribute) < std::size(Pool->ReusePolicies))
    Pool->ReusePolicies[Attribute] = *static_cast<int *>(Value);
  else if (Attribute == hipMemPoolAttrReleaseThreshold)
    Pool->ReleaseThreshold = *static_cast<uint64_t *>(Value);
  else if (IsPeak && !*static_cast<uint64_t *>(Value))
    Pool->PeakBytes = 0;
  else
    return result(hipErrorInvalidValue);
  return result(hipSuccess);
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t Handle, hipMemPoolAttr Attribute,
                                  void *Value) {
  std::shared_ptr<MemoryPool> Pool = pools().find(Handle);
  if (!Pool || unsigned(Attribute) > hipMemPoolAttrUsedMemHigh)
    return result(hipErrorInvalidValue);
  auto *Bytes = static_cast<uint64_t *>(Value);
  switch (Attribute) {
  case hipMemPoolAttrReleaseThreshold:
    return answer(Bytes, Pool->ReleaseThreshold);
  case hipMemPoolAttrUsedMemCurrent:
  case hipMemPoolAttrReservedMemCurrent:
    return answer(Bytes, Pool->UsedBytes);
  case hipMemPoolAttrUsedMemHigh:
  case hipMemPoolAttrReservedMemHigh:
    return answer(Bytes, Pool->PeakBytes);
  default:
    return answer(static_cast<int *>(Value), Pool->ReusePolicies[Attribute]);
  }
}

hipError_t hipMemPoolSetAccess(hipMemPool_t Handle,
                               const hipMemAccessDesc *Access, size_t Count) {
  if (!Access || Count > 1 || (Count && Access->location.id))
    return result(hipErrorInvalidValue);
  return result(checkPool(Handle));
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags *Flags, hipMemPool_t Handle,
                               hipMemLocation *Location) {
  if (!Location || Location->id || checkPool(Handle))
    return result(hipErrorInvalidValue);
  return answer(Flags, hipMemAccessFlagsProtReadWrite);
}

} // extern "C"
