//===- Buffers.cpp - What HIP knows of a buffer ---------------------------===//

#include "runtime/hip/Buffers.h"
#include "runtime/hip/Runtime.h"

namespace wavecc::hip {

static void setCounted(BufferAttributes &Attributes, size_t Size,
                       bool IsCounted) {
  if (!Attributes.Pool ||
      std::exchange(Attributes.IsCountedInPool, IsCounted) == IsCounted)
    return;
  if (IsCounted)
    Attributes.Pool->noteAllocated(Size);
  else
    Attributes.Pool->noteFreed(Size);
}

BufferAttributes &BufferTable::attributesOf(const device::Buffer &Live) {
  auto Found = ByBase.find(Live.Base);
  assert(Found != ByBase.end() && "HIP did not make this buffer");
  return Found->second;
}

/// Every device reaches the host's memory, and a mapping has its own rules.
void BufferTable::applyAccess(const device::Buffer &Live) {
  if (deviceCount() == 1 || Live.IsMapping)
    return;
  const BufferAttributes &Attributes = attributesOf(Live);
  unsigned Owner = Live.Owner->ordinal();
  sim::DeviceSet Users =
      sim::only(Owner) | Peers[Owner] | Attributes.SharedWith;
  if (Attributes.Pool)
    Users |= Attributes.Pool->SharedWith;
  if (Live.isHostVisible())
    Users = sim::AllDevices;
  platform().Memory.setAccess(Live.Base, {Owner, Users, Users});
}

void BufferTable::renewAccess() {
  std::lock_guard Guard(Lock);
  for (const device::Buffer &Each : platform().Buffers.all())
    if (ByBase.contains(Each.Base))
      applyAccess(Each);
}

bool BufferTable::setPeerAccess(unsigned User, unsigned Owner, bool IsEnabled) {
  std::unique_lock Guard(Lock);
  if (bool(Peers[Owner] & sim::only(User)) == IsEnabled)
    return false;
  Peers[Owner] ^= sim::only(User);
  Guard.unlock();
  renewAccess();
  return true;
}

hipError_t BufferTable::allocate(void **Out, size_t Size, sim::MemoryKind Kind,
                                 BufferAttributes Attributes,
                                 size_t Alignment) {
  if (!Out)
    return hipErrorInvalidValue;
  *Out = nullptr;
  if (!Size)
    return hipSuccess;
  std::lock_guard Guard(Lock);
  device::Device &Owner =
      Attributes.Pool ? deviceAt(Attributes.Pool->ordinal()) : currentDevice();
  std::optional<device::Buffer> New =
      platform().Buffers.allocate(Owner, Size, Kind, Alignment);
  if (!New)
    return hipErrorOutOfMemory;
  setCounted(Attributes, Size, !Attributes.IsFreed);
  ByBase[New->Base] = std::move(Attributes);
  applyAccess(*New);
  *Out = New->Base;
  return hipSuccess;
}

hipError_t BufferTable::registerHost(void *Base, size_t Size, unsigned Flags) {
  std::lock_guard Guard(Lock);
  if (!platform().Buffers.registerHost(currentDevice(), Base, Size))
    return hipErrorHostMemoryAlreadyRegistered;
  ByBase[Base] = {.Flags = Flags};
  return hipSuccess;
}

bool BufferTable::map(void *Base, size_t Size, const device::SharedPages &Pages,
                      sim::DeviceAccess Access, BufferAttributes Attributes) {
  std::lock_guard Guard(Lock);
  if (!platform().Buffers.map(deviceAt(Access.Owner), Base, Size, Pages))
    return false;
  platform().Memory.setAccess(Base, Access);
  ByBase[Base] = std::move(Attributes);
  return true;
}

bool BufferTable::release(const void *Base) {
  std::lock_guard Guard(Lock);
  std::optional<device::Buffer> Gone = platform().Buffers.find(Base);
  if (!Gone || Gone->Base != Base)
    return false;
  BufferAttributes &Attributes = attributesOf(*Gone);
  setCounted(Attributes, Gone->Size, false);
  if (Attributes.HeldByGraph)
    return !std::exchange(Attributes.IsFreed, true);
  bool OwnsReservation = Attributes.IsImported;
  ByBase.erase(Base);
  platform().Buffers.release(Base);
  if (OwnsReservation)
    platform().Memory.unreserve(Gone->Base - reinterpret_cast<uint64_t>(Base) %
                                                 device::PageBytes);
  return true;
}

void BufferTable::releaseAll(unsigned Ordinal) {
  for (const device::Buffer &Each : platform().Buffers.all())
    if (std::optional<Buffer> Live = find(Each.Base);
        Live && Live->Owner->ordinal() == Ordinal && !Live->IsVariable &&
        !Live->IsMapping)
      release(Each.Base);
}

void BufferTable::revive(const void *Base) {
  std::lock_guard Guard(Lock);
  if (std::optional<device::Buffer> Found = platform().Buffers.find(Base)) {
    attributesOf(*Found).IsFreed = false;
    setCounted(attributesOf(*Found), Found->Size, true);
  }
}

std::optional<Buffer> BufferTable::find(const void *Pointer) {
  std::lock_guard Guard(Lock);
  std::optional<device::Buffer> Found = platform().Buffers.find(Pointer);
  if (!Found)
    return std::nullopt;
  return Buffer{*Found, attributesOf(*Found)};
}

void BufferTable::update(const void *Pointer,
                         llvm::function_ref<void(BufferAttributes &)> Change) {
  std::lock_guard Guard(Lock);
  if (std::optional<device::Buffer> Found = platform().Buffers.find(Pointer))
    Change(attributesOf(*Found));
}

std::optional<Buffer> describePointer(const void *Pointer) {
  if (std::optional<Buffer> Found = buffers().find(Pointer))
    return Found;
  std::optional<sim::Allocation> Block = platform().Memory.find(Pointer);
  if (!Block)
    return std::nullopt;
  return Buffer{{.Base = reinterpret_cast<uint8_t *>(Block->Base),
                 .Size = Block->Size,
                 .Owner = &deviceAt(Block->Access.Owner)}};
}

} // namespace wavecc::hip
