//===- Buffers.cpp - The allocations that the program made ----------------===//

#include "runtime/device/Buffers.h"
#include "runtime/record/Snapshot.h"

#include <algorithm>

using wavecc::sim::MemoryKind;

namespace wavecc::device {

Buffer BufferTable::add(Buffer New) {
  assert(!Live.contains(New.Base) && "two buffers have one address");
  New.Ordinal = ++LastOrdinal;
  if (New.isHostVisible())
    ++HostVisibleCount;
  else if (!New.IsMapping)
    UsedBytes[New.Owner] += New.Size;
  Live[New.Base] = {New};
  return New;
}

std::optional<Buffer> BufferTable::allocate(const Device &Owner, size_t Size,
                                            MemoryKind Kind, size_t Alignment) {
  assert(Size && "a buffer cannot be empty");
  assert((Kind == MemoryKind::Device || Kind == MemoryKind::Pinned ||
          Kind == MemoryKind::Managed) &&
         "a program cannot allocate this kind of memory");
  std::lock_guard Guard(Lock);
  uint64_t Used = Kind == MemoryKind::Device ? UsedBytes.lookup(&Owner) : 0;
  if (Size > DeviceMemoryBytes - Used)
    return std::nullopt;
  auto *Base = static_cast<uint8_t *>(
      Memory.allocate(Size, Kind, std::max(Alignment, LeastAlignment)));
  if (!Base)
    return std::nullopt;
  if (Shadows && Kind == MemoryKind::Device && !Shadows->add(Base, Size)) {
    Memory.release(Base);
    return std::nullopt;
  }
  if (!Lowest || Base < Lowest)
    Lowest = Base;
  Highest = std::max<const uint8_t *>(Highest, Base + Size);
  return add({Base, Size, Kind, &Owner});
}

std::optional<Buffer> BufferTable::registerHost(const Device &Owner, void *Base,
                                                size_t Size) {
  assert(Size && "a buffer cannot be empty");
  std::lock_guard Guard(Lock);
  if (!Memory.registerRange(Base, Size))
    return std::nullopt;
  return add(
      {static_cast<uint8_t *>(Base), Size, MemoryKind::Registered, &Owner});
}

std::optional<Buffer> BufferTable::map(const Device &Owner, void *Base,
                                       size_t Size, const SharedPages &Pages) {
  std::lock_guard Guard(Lock);
  if (!Memory.addMapping(Base, Size))
    return std::nullopt;
  auto *Start = static_cast<uint8_t *>(Base);
  uint64_t Before = reinterpret_cast<uint64_t>(Base) % PageBytes;
  if (!Pages.mapAt(Start - Before, Before + Size)) {
    Memory.release(Base);
    return std::nullopt;
  }
  return add({.Base = Start, .Size = Size, .Owner = &Owner, .IsMapping = true});
}

std::optional<SharedLocation> BufferTable::share(const void *Base) {
  std::lock_guard Guard(Lock);
  auto Found = Live.find(Base);
  if (Found == Live.end() || Found->second.IsMapping ||
      Found->second.Kind == MemoryKind::Registered)
    return std::nullopt;
  Entry &Own = Found->second;
  if (Own.Shared)
    return Own.Shared;
  Own.Shared = shareInPlace(Own.Base, Own.Size);
  if (!Own.Shared)
    return std::nullopt;
  Memory.markExported(Base);
  // Neither would notice what another process writes.
  Own.Traced = nullptr;
  if (Shadows)
    Shadows->remove(Base);
  return Own.Shared;
}

void BufferTable::release(const void *Base) {
  std::lock_guard Guard(Lock);
  auto Found = Live.find(Base);
  assert(Found != Live.end() && "no buffer starts here");
  if (const Buffer &Gone = Found->second; Gone.isHostVisible())
    --HostVisibleCount;
  else if (!Gone.IsMapping)
    UsedBytes[Gone.Owner] -= Gone.Size;
  Live.erase(Found);
  if (Shadows)
    Shadows->remove(Base);
  Memory.release(Base);
}

std::optional<Buffer> BufferTable::find(const void *Pointer) {
  std::lock_guard Guard(Lock);
  auto After = Live.upper_bound(Pointer);
  if (After == Live.begin())
    return std::nullopt;
  const Buffer &Nearest = std::prev(After)->second;
  if (Pointer >= Nearest.Base + Nearest.Size)
    return std::nullopt;
  return Nearest;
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

std::shared_ptr<record::Snapshot>
BufferTable::snapshotOf(const Buffer &Wanted) {
  std::lock_guard Guard(Lock);
  auto Found = Live.find(Wanted.Base);
  if (Found == Live.end() || Found->second.Ordinal != Wanted.Ordinal)
    return nullptr;
  std::shared_ptr<record::Snapshot> &Traced = Found->second.Traced;
  bool IsPrivate = Wanted.Kind != MemoryKind::Registered && !Wanted.IsMapping &&
                   !Found->second.Shared;
  if (!Traced)
    Traced = std::make_shared<record::Snapshot>(
        llvm::ArrayRef(Wanted.Base, Wanted.Size),
        /*IsOwnedBySimulator=*/IsPrivate);
  return Traced;
}

bool BufferTable::isAmongBuffers(const void *Pointer) {
  std::lock_guard Guard(Lock);
  return (Pointer >= Lowest && Pointer <= Highest) ||
         Memory.reservationAt(Pointer);
}

uint64_t BufferTable::usedBytes(const Device &Owner) {
  std::lock_guard Guard(Lock);
  return UsedBytes.lookup(&Owner);
}

bool BufferTable::charge(const Device &Owner, uint64_t Bytes) {
  std::lock_guard Guard(Lock);
  uint64_t &Used = UsedBytes[&Owner];
  if (Bytes > DeviceMemoryBytes - Used)
    return false;
  Used += Bytes;
  return true;
}

void BufferTable::refund(const Device &Owner, uint64_t Bytes) {
  std::lock_guard Guard(Lock);
  UsedBytes[&Owner] -= Bytes;
}

} // namespace wavecc::device
