//===- Buffers.cpp - The allocations that the program made ----------------===//

#include "runtime/api/Buffers.h"
#include "runtime/api/Device.h"

namespace wavecc::api {

void BufferTable::account(const Buffer &Changed, int Sign) {
  if (Changed.isHostVisible())
    HostVisibleCount += Sign;
  else
    DeviceBytes += Sign * Changed.Size;
  if (MemoryPool *Pool = Changed.Pool.get())
    Pool->PeakBytes = std::max<uint64_t>(Pool->PeakBytes, Pool->UsedBytes +=
                                                          Sign * Changed.Size);
}

void BufferTable::add(Buffer New) {
  New.Ordinal = ++LastOrdinal;
  account(New, +1);
  Live[New.Base] = New;
}

hipError_t BufferTable::allocate(void **Out, Buffer Wanted, size_t Alignment) {
  if (!Out)
    return hipErrorInvalidValue;
  *Out = nullptr;
  if (!Wanted.Size)
    return hipSuccess;
  std::lock_guard Guard(Lock);
  if (Wanted.Size >
      DeviceMemoryBytes - (Wanted.isHostVisible() ? 0 : deviceBytes()))
    return hipErrorOutOfMemory;
  *Out = device().Memory.allocate(Wanted.Size, Wanted.Kind, Alignment);
  if (!*Out)
    return hipErrorOutOfMemory;
  Wanted.Base = static_cast<uint8_t *>(*Out);
  if (!Lowest || Wanted.Base < Lowest)
    Lowest = Wanted.Base;
  Highest = std::max<const uint8_t *>(Highest, Wanted.Base + Wanted.Size);
  add(std::move(Wanted));
  return hipSuccess;
}

hipError_t BufferTable::registerHost(void *Base, size_t Size, unsigned Flags) {
  std::lock_guard Guard(Lock);
  if (!device().Memory.registerRange(Base, Size))
    return hipErrorHostMemoryAlreadyRegistered;
  add({.Kind = sim::MemoryKind::Registered,
       .Size = Size,
       .Flags = Flags,
       .Base = static_cast<uint8_t *>(Base)});
  return hipSuccess;
}

bool BufferTable::release(const void *Base) {
  std::lock_guard Guard(Lock);
  auto Found = Live.find(Base);
  if (Found == Live.end())
    return false;
  if (Found->second.HeldByGraph)
    return !std::exchange(Found->second.SetAside, true);
  account(Found->second, -1);
  Live.erase(Found);
  return device().Memory.release(Base);
}

bool BufferTable::isAmongBuffers(const void *Pointer) {
  std::lock_guard Guard(Lock);
  return Pointer >= Lowest && Pointer <= Highest;
}

void BufferTable::releaseAll() {
  for (const Buffer &Each : all())
    if (!Each.IsVariable)
      release(Each.Base);
}

Buffer *BufferTable::lookUp(const void *Pointer) {
  auto After = Live.upper_bound(Pointer);
  if (After == Live.begin())
    return nullptr;
  Buffer &Nearest = std::prev(After)->second;
  return Pointer < Nearest.Base + Nearest.Size ? &Nearest : nullptr;
}

std::optional<Buffer> BufferTable::find(const void *Pointer) {
  std::optional<Buffer> Copy;
  update(Pointer, [&](const Buffer &Found) { Copy = Found; });
  return Copy;
}

std::vector<Buffer> BufferTable::all() {
  std::lock_guard Guard(Lock);
  std::vector<Buffer> Copies;
  Copies.reserve(Live.size());
  for (const auto &[Base, Each] : Live)
    Copies.push_back(Each);
  std::ranges::sort(Copies, {}, &Buffer::Ordinal);
  return Copies;
}

} // namespace wavecc::api
