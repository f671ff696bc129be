//===- Memory.cpp - Allocate, free and ask about memory -------------------===//

#include "runtime/hip/Buffers.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/Stream.h"

#include "llvm/Support/MathExtras.h"

using namespace wavecc;
using namespace wavecc::hip;
using sim::MemoryKind;

namespace {

constexpr size_t PitchAlignment = device::BufferAlignment;

hipError_t allocate(void **Out, size_t Size, MemoryKind Kind, unsigned Flags) {
  if (invalidateStrictCaptures())
    return result(hipErrorStreamCaptureUnsupported);
  size_t Alignment =
      Kind == MemoryKind::Device ? device::BufferAlignment : device::PageBytes;
  return result(
      buffers().allocate(Out, Size, Kind, {.Flags = Flags}, Alignment));
}

hipMemoryType memoryType(const Buffer &Found) {
  if (Found.Kind == MemoryKind::Managed)
    return hipMemoryTypeManaged;
  return Found.isHostVisible() ? hipMemoryTypeHost : hipMemoryTypeDevice;
}

template <typename T>
hipError_t answerAs(void *Out, std::type_identity_t<T> Value) {
  return answer(static_cast<T *>(Out), Value);
}

} // namespace

extern "C" {

hipError_t hipMalloc(void **Out, size_t Size) {
  return allocate(Out, Size, MemoryKind::Device, /*Flags=*/0);
}

hipError_t hipExtMallocWithFlags(void **Out, size_t Size, unsigned Flags) {
  bool Shared = Flags == hipMallocSignalMemory;
  if (Flags > hipDeviceMallocContiguous || (Shared && Size != sizeof(uint64_t)))
    return result(hipErrorInvalidValue);
  hipError_t Status = allocate(
      Out, Size, Shared ? MemoryKind::Pinned : MemoryKind::Device, Flags);
  // The host may write to such memory directly, which no shadow would show.
  bool IsCoherent =
      Flags == hipDeviceMallocFinegrained || Flags == hipDeviceMallocUncached;
  if (Status == hipSuccess && IsCoherent && platform().Shadows)
    platform().Shadows->remove(*Out);
  return Status;
}

hipError_t hipHostMalloc(void **Out, size_t Size, unsigned Flags) {
  if (Size && (Flags & hipHostMallocCoherent) &&
      (Flags & hipHostMallocNonCoherent))
    return result(hipErrorInvalidValue);
  return allocate(Out, Size, MemoryKind::Pinned, Flags);
}

hipError_t hipHostAlloc(void **Out, size_t Size, unsigned Flags) {
  constexpr unsigned Known =
      hipHostMallocPortable | hipHostMallocMapped | hipHostMallocWriteCombined;
  return Flags & ~Known ? result(hipErrorInvalidValue)
                        : hipHostMalloc(Out, Size, Flags);
}

[[gnu::visibility("default")]] hipError_t
hipExtHostAlloc(void **Out, size_t Size, unsigned Flags) {
  return hipHostMalloc(Out, Size, Flags);
}
hipError_t hipMallocHost(void **Out, size_t Size) {
  return hipHostMalloc(Out, Size, 0);
}
hipError_t hipMemAllocHost(void **Out, size_t Size) {
  return hipHostMalloc(Out, Size, 0);
}

hipError_t hipMallocManaged(void **Out, size_t Size, unsigned Flags) {
  if (!Size || (Flags != hipMemAttachGlobal && Flags != hipMemAttachHost))
    return result(hipErrorInvalidValue);
  return allocate(Out, Size, MemoryKind::Managed, Flags);
}

hipError_t hipMallocPitch(void **Out, size_t *Pitch, size_t Width,
                          size_t Height) {
  if (!Pitch || Width > SIZE_MAX - PitchAlignment)
    return result(hipErrorInvalidValue);
  *Pitch = llvm::alignTo(Width, PitchAlignment);
  return hipMalloc(Out, llvm::SaturatingMultiply(*Pitch, Height));
}

hipError_t hipMemAllocPitch(hipDeviceptr_t *Out, size_t *Pitch, size_t Width,
                            size_t Height, unsigned ElementBytes) {
  if (!Width || !Height ||
      (ElementBytes != 4 && ElementBytes != 8 && ElementBytes != 16))
    return result(hipErrorInvalidValue);
  return hipMallocPitch(Out, Pitch, Width, Height);
}

hipError_t hipMalloc3D(hipPitchedPtr *Out, hipExtent Extent) {
  if (!Out)
    return result(hipErrorInvalidValue);
  Out->xsize = Extent.width;
  Out->ysize = Extent.height;
  return hipMallocPitch(&Out->ptr, &Out->pitch, Extent.width,
                        llvm::SaturatingMultiply(Extent.height, Extent.depth));
}

hipError_t hipFree(void *Base) {
  if (invalidateStrictCaptures())
    return result(hipErrorStreamCaptureUnsupported);
  if (!Base)
    return result(hipSuccess);
  std::optional<Buffer> Found = buffers().find(Base);
  if (!Found || Found->Kind == MemoryKind::Registered || Found->Physical)
    return result(hipErrorInvalidValue);
  waitForDevice(Found->Owner->ordinal());
  return result(buffers().release(Base) ? hipSuccess : hipErrorInvalidValue);
}

hipError_t hipHostFree(void *Base) { return hipFree(Base); }
hipError_t hipFreeHost(void *Base) { return hipFree(Base); }

hipError_t hipHostRegister(void *Base, size_t Size, unsigned Flags) {
  constexpr unsigned KnownFlags =
      hipHostRegisterPortable | hipHostRegisterMapped |
      hipHostRegisterIoMemory | hipExtHostRegisterCoarseGrained;
  if (!Base || !Size || (Flags & ~KnownFlags) ||
      loader::readableFrom(Base).size() < Size)
    return result(hipErrorInvalidValue);
  return result(buffers().registerHost(Base, Size, Flags));
}

hipError_t hipHostUnregister(void *Base) {
  if (!Base)
    return result(hipErrorInvalidValue);
  std::optional<Buffer> Found = buffers().find(Base);
  if (!Found || Found->Kind != MemoryKind::Registered)
    return result(hipErrorHostMemoryNotRegistered);
  waitForDevice(Found->Owner->ordinal());
  return result(buffers().release(Base) ? hipSuccess
                                        : hipErrorHostMemoryNotRegistered);
}

hipError_t hipHostGetDevicePointer(void **Out, void *Pointer, unsigned Flags) {
  return !Flags && buffers().find(Pointer) ? answer(Out, Pointer)
                                           : result(hipErrorInvalidValue);
}

hipError_t hipHostGetFlags(unsigned *Flags, void *Pointer) {
  std::optional<Buffer> Found = buffers().find(Pointer);
  return Found && Found->isHostVisible() ? answer(Flags, Found->Flags)
                                         : result(hipErrorInvalidValue);
}

hipError_t hipMemGetInfo(size_t *Free, size_t *Total) {
  if (Free)
    *Free = device::DeviceMemoryBytes -
            platform().Buffers.usedBytes(currentDevice());
  if (Total)
    *Total = device::DeviceMemoryBytes;
  return result(hipSuccess);
}

hipError_t hipMemPtrGetInfo(void *Pointer, size_t *Size) {
  std::optional<Buffer> Found = describePointer(Pointer);
  return Found ? answer(Size, Found->Size) : result(hipErrorInvalidValue);
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *Base, size_t *Size,
                                 hipDeviceptr_t Pointer) {
  std::optional<Buffer> Found = describePointer(Pointer);
  if (Found && Base)
    *Base = Found->Base;
  if (Found && Size)
    *Size = Found->Size;
  return result(Found ? hipSuccess : hipErrorNotFound);
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *Out,
                                   const void *Pointer) {
  if (!Pointer)
    return result(hipErrorInvalidValue);
  std::optional<Buffer> Found = describePointer(Pointer);
  if (!Found)
    return answer(Out, {hipMemoryTypeUnregistered, hipInvalidDeviceId});
  void *Address = const_cast<void *>(Pointer);
  return answer(Out, {.type = memoryType(*Found),
                      .device = int(Found->Owner->ordinal()),
                      .devicePointer = Address,
                      .hostPointer = Found->isHostVisible() ? Address : nullptr,
                      .isManaged = Found->Kind == MemoryKind::Managed,
                      .allocationFlags = Found->Flags});
}

hipError_t hipPointerGetAttribute(void *Out, hipPointer_attribute Wanted,
                                  hipDeviceptr_t Pointer) {
  std::optional<Buffer> Found = describePointer(Pointer);
  if (!Found)
    return result(hipErrorInvalidValue);
  switch (Wanted) {
  case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
    return answerAs<uint32_t>(
        Out, Found->isHostVisible() ? hipMemoryTypeHost : hipMemoryTypeDevice);
  case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
    return answerAs<void *>(Out, Pointer);
  case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
    return answerAs<void *>(Found->isHostVisible() ? Out : nullptr, Pointer);
  case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
    return answerAs<uint32_t>(Out, Found->Ordinal);
  case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
    return answerAs<uint32_t>(Out, Found->Kind == MemoryKind::Managed);
  case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    return answerAs<int>(Out, int(Found->Owner->ordinal()));
  case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    return answerAs<bool>(Out, Found->SyncsMemoryOperations);
  case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    return answerAs<void *>(Out, Found->Base);
  case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
    return answerAs<uint32_t>(Out, Found->Size);
  case HIP_POINTER_ATTRIBUTE_MAPPED:
    return answerAs<bool>(Out, true);
  case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS:
    return answerAs<uint32_t>(Out, Found->Flags);
  default:
    return result(Wanted >= HIP_POINTER_ATTRIBUTE_CONTEXT &&
                          Wanted <= HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE
                      ? hipErrorNotSupported
                      : hipErrorInvalidValue);
  }
}

hipError_t hipPointerSetAttribute(const void *Value,
                                  hipPointer_attribute Attribute,
                                  hipDeviceptr_t Pointer) {
  // It asks that blocking transfers really block, which they always do here.
  if (!Value || !Pointer || Attribute != HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS ||
      *static_cast<const unsigned *>(Value) > 1)
    return result(hipErrorInvalidValue);
  buffers().update(Pointer, [&](BufferAttributes &Found) {
    Found.SyncsMemoryOperations = *static_cast<const unsigned *>(Value);
  });
  return result(describePointer(Pointer) ? hipSuccess
                                         : hipErrorInvalidDevicePointer);
}

hipError_t hipDrvPointerGetAttributes(unsigned Count,
                                      hipPointer_attribute *Wanted, void **Out,
                                      hipDeviceptr_t Pointer) {
  if (!Count || !Wanted || !Out || !Pointer)
    return result(hipErrorInvalidValue);
  // What does not apply to the pointer is left as it is.
  for (unsigned Index = 0; Index < Count; ++Index)
    (void)hipPointerGetAttribute(Out[Index], Wanted[Index], Pointer);
  return result(hipSuccess);
}

hipError_t hipStreamAttachMemAsync(hipStream_t Target, void *Start, size_t Size,
                                   unsigned Flags) {
  if (!findStream(Target))
    return result(hipErrorContextIsDestroyed);
  std::optional<Buffer> Found = buffers().find(Start);
  bool KnownFlags = Flags == hipMemAttachGlobal || Flags == hipMemAttachHost ||
                    (Flags == hipMemAttachSingle && Target);
  if (!Found || !KnownFlags ||
      (Found->isHostVisible() && Size && Size != Found->Size))
    return result(hipErrorInvalidValue);
  return result(hipSuccess);
}

} // extern "C"
