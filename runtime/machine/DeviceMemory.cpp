//===- DeviceMemory.cpp - Every byte that a kernel may touch --------------===//

#include "runtime/machine/DeviceMemory.h"
#include "support/AddressRegions.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <cassert>
#include <cstring>
#include <mutex>
#include <sys/mman.h>

using llvm::alignDown;
using llvm::alignTo;

namespace wavecc::sim {

static constexpr uint64_t PageBytes = 4096;
/// What one page table maps. The system frees a table only when asked for all.
static constexpr uint64_t PageTableSpan = 2 << 20;
static constexpr uint64_t ProgramBase = 0x2000'0000'0000;
static constexpr uint64_t HeapBase =
    RuntimeRegion.Begin + RuntimeRegion.Size / 2;
/// Reservations follow each other through this region, where it is free.
static constexpr AddressRegion ReservedRegion = {0x2400'0000'0000,
                                                 32 * Tebibyte};
/// Whole pages, and a change in every byte of an address that can change.
static constexpr uint64_t MoveDistance = 0x11'2345'7000;
static constexpr uint64_t LargestArena = uint64_t(1) << 40;
static constexpr uint64_t SmallestArena = uint64_t(1) << 28;
static constexpr size_t RememberedFrees = 1 << 14;

/// An overrun by up to the allocation's own size should land in no other.
static uint64_t gapFor(uint64_t Size) {
  return std::clamp<uint64_t>(Size, 1024, 64 << 20);
}

static bool mapZeroPages(uint64_t &Address, uint64_t Size, int Flags = 0) {
  void *Pages =
      mmap(reinterpret_cast<void *>(Address), Size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | Flags, -1, 0);
  if (Pages == MAP_FAILED)
    return false;
  Address = reinterpret_cast<uint64_t>(Pages);
  return true;
}

static uint64_t addressOf(const void *Pointer) {
  return reinterpret_cast<uint64_t>(Pointer);
}

/// Returns zero if it fails.
static uint64_t mapNothing(uint64_t Address, uint64_t Size, int Flags = 0) {
  void *Pages =
      mmap(reinterpret_cast<void *>(Address), Size, PROT_NONE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | Flags, -1, 0);
  return Pages == MAP_FAILED ? 0 : addressOf(Pages);
}

static void unmap(uint64_t Begin, uint64_t End) {
  munmap(reinterpret_cast<void *>(Begin), End - Begin);
}

static auto entryHolding(const std::map<uint64_t, Allocation> &All,
                         uint64_t Address) {
  auto After = All.upper_bound(Address);
  if (After == All.begin() || !std::prev(After)->second.contains(Address))
    return All.end();
  return std::prev(After);
}

DeviceMemory::~DeviceMemory() {
  for (const auto &[Base, Reserved] : Reservations)
    unmap(Base, Reserved.end());
  for (const Arena &A : {ProgramArena, RuntimeArena, HeapArena})
    if (A.Base)
      unmap(A.Base, A.End);
}

DeviceMemory::Arena &DeviceMemory::arenaFor(MemoryKind Kind,
                                            uint64_t Alignment) {
  auto Mapped = [](Arena &A, uint64_t Base, uint64_t Bytes) -> Arena & {
    // A limit on address space (ulimit -v) calls for a smaller arena.
    for (; !A.Base && Bytes >= SmallestArena; Bytes /= 2)
      if (mapZeroPages(Base, Bytes))
        A = {Base, Base + Bytes, Base};
    return A;
  };
  if (Kind != MemoryKind::Image && Kind != MemoryKind::Runtime)
    return Mapped(ProgramArena, ProgramBase, LargestArena);
  uint64_t Moved = MovesRuntime ? MoveDistance : 0;
  // Of the runtime's allocations, only the device heap's ask for whole pages.
  if (Kind == MemoryKind::Runtime && Alignment >= PageBytes)
    return Mapped(HeapArena, HeapBase + Moved, LargestArena / 16);
  return Mapped(RuntimeArena, RuntimeRegion.Begin + Moved, LargestArena / 16);
}

const DeviceMemory::Arena &DeviceMemory::arenaHolding(uint64_t Address) const {
  for (const Arena *A : {&RuntimeArena, &HeapArena})
    if (Address >= A->Base && Address < A->End)
      return *A;
  return ProgramArena;
}

/// Next fit: the cursor only moves forward, until it wraps round.
uint64_t DeviceMemory::findRoom(Arena &Within, uint64_t Size,
                                uint64_t Alignment) {
  if (Size > Within.End - Within.Base)
    return 0;
  uint64_t Gap = gapFor(Size);
  for (uint64_t From : {Within.Cursor, Within.Base}) {
    auto Next = Live.lower_bound(From);
    for (;; ++Next) {
      uint64_t Base = alignTo(From + Gap, Alignment);
      uint64_t End = Base + Size + Gap;
      if (End > Within.End)
        break;
      if (Next == Live.end() || End <= Next->first) {
        Within.Cursor = End;
        return Base;
      }
      From = Next->second.end();
    }
  }
  return 0;
}

void *DeviceMemory::allocate(uint64_t Size, MemoryKind Kind,
                             uint64_t Alignment) {
  assert(Size && "an allocation has at least one byte");
  std::unique_lock Guard(Lock);
  uint64_t Base =
      findRoom(arenaFor(Kind, Alignment), Size,
               std::max(Alignment, Size >= PageBytes ? PageBytes : 1));
  if (Base)
    Live[Base] = {Base, Size, Kind, NextSerial++};
  return reinterpret_cast<void *>(Base);
}

bool DeviceMemory::overlapsLive(uint64_t Base, uint64_t Size) const {
  auto After = Live.lower_bound(Base + Size);
  return After != Live.begin() && std::prev(After)->second.end() > Base;
}

bool DeviceMemory::registerRange(void *Pointer, uint64_t Size) {
  uint64_t Base = addressOf(Pointer);
  std::unique_lock Guard(Lock);
  if (overlapsLive(Base, Size))
    return false;
  Live[Base] = {Base, Size, MemoryKind::Registered, NextSerial++};
  return true;
}

void *DeviceMemory::reserve(uint64_t Size, uint64_t Alignment,
                            const void *Hint) {
  assert(Size && Size % PageBytes == 0 && "not whole pages");
  Alignment = std::max(Alignment, PageBytes);
  if (Size > ReservedRegion.Size || Alignment > ReservedRegion.Size)
    return nullptr;
  std::unique_lock Guard(Lock);
  uint64_t Base = 0;
  if (Hint && addressOf(Hint) % Alignment == 0)
    Base = mapNothing(addressOf(Hint), Size, MAP_FIXED_NOREPLACE);
  if (!Base) {
    uint64_t Room = Size + Alignment;
    uint64_t Taken = mapNothing(
        ReservedRegion.Begin + ReservedBytes % ReservedRegion.Size, Room);
    if (!Taken)
      return nullptr;
    Base = alignTo(Taken, Alignment);
    unmap(Taken, Base);
    unmap(Base + Size, Taken + Room);
    ReservedBytes += alignTo(Room + gapFor(Size), PageTableSpan);
  }
  Reservations[Base] = {.Base = Base, .Size = Size, .Pages = Backing::None};
  return reinterpret_cast<void *>(Base);
}

bool DeviceMemory::unreserve(const void *Base) {
  std::unique_lock Guard(Lock);
  auto Found = Reservations.find(addressOf(Base));
  if (Found == Reservations.end() ||
      overlapsLive(Found->first, Found->second.Size))
    return false;
  unmap(Found->first, Found->second.end());
  Reservations.erase(Found);
  return true;
}

std::optional<Allocation>
DeviceMemory::reservationAt(const void *Pointer) const {
  std::shared_lock Guard(Lock);
  auto Found = entryHolding(Reservations, addressOf(Pointer));
  if (Found == Reservations.end())
    return std::nullopt;
  return Found->second;
}

bool DeviceMemory::addMapping(void *Pointer, uint64_t Size) {
  uint64_t Base = addressOf(Pointer);
  std::unique_lock Guard(Lock);
  auto Within = entryHolding(Reservations, Base);
  if (Within == Reservations.end() || Size > Within->second.end() - Base ||
      overlapsLive(Base, Size))
    return false;
  Live[Base] = {.Base = Base,
                .Size = Size,
                .Serial = NextSerial++,
                .Pages = Backing::Mapped};
  Epoch.fetch_add(1, std::memory_order_relaxed);
  return true;
}

void DeviceMemory::setAccess(const void *Base, DeviceAccess Access) {
  std::unique_lock Guard(Lock);
  Live.at(addressOf(Base)).Access = Access;
  Epoch.fetch_add(1, std::memory_order_relaxed);
}

void DeviceMemory::markExported(const void *Base) {
  std::unique_lock Guard(Lock);
  Live.at(addressOf(Base)).Pages = Backing::Exported;
}

/// Zeroes \p Gone, and returns the pages that it shares with no neighbour.
void DeviceMemory::discardPages(const Allocation &Gone) {
  const Arena &Within = arenaHolding(Gone.Base);
  uint64_t Low = std::max(alignDown(Gone.Base, PageTableSpan), Within.Base);
  uint64_t High = std::min(alignTo(Gone.end(), PageTableSpan), Within.End);
  auto After = Live.lower_bound(Gone.Base);
  if (After != Live.end())
    High = std::min(High, alignDown(After->first, PageBytes));
  if (After != Live.begin())
    Low = std::max(Low, alignTo(std::prev(After)->second.end(), PageBytes));
  auto Zero = [](uint64_t From, uint64_t To) {
    if (From < To)
      std::memset(reinterpret_cast<void *>(From), 0, To - From);
  };
  if (Low >= High || !mapZeroPages(Low, High - Low, MAP_FIXED)) {
    Zero(Gone.Base, Gone.end());
    return;
  }
  Zero(Gone.Base, std::min(Low, Gone.end()));
  Zero(std::max(High, Gone.Base), Gone.end());
}

bool DeviceMemory::release(const void *Base) {
  std::unique_lock Guard(Lock);
  auto It = Live.find(reinterpret_cast<uint64_t>(Base));
  if (It == Live.end())
    return false;
  Allocation Gone = It->second;
  Live.erase(It);
  Epoch.fetch_add(1, std::memory_order_relaxed);
  // Pages that other processes could open stay in memory until removed.
  if (Gone.Pages == Backing::Exported && Gone.Base % PageBytes == 0)
    madvise(const_cast<void *>(Base), alignDown(Gone.Size, PageBytes),
            MADV_REMOVE);
  if (Gone.Pages == Backing::Mapped) {
    uint64_t First = alignDown(Gone.Base, PageBytes);
    mapNothing(First, Gone.end() - First, MAP_FIXED);
  } else if (Gone.Kind != MemoryKind::Registered)
    discardPages(Gone);
  Gone.Freed = true;
  LatelyFreed.push_front(Gone);
  if (LatelyFreed.size() > RememberedFrees)
    LatelyFreed.pop_back();
  return true;
}

/// The allocation at \p Address, with the mappings that adjoin it if it is one,
/// as far as \p Admits takes them.
std::optional<Allocation> DeviceMemory::findRun(
    uint64_t Address,
    llvm::function_ref<bool(const Allocation &)> Admits) const {
  std::shared_lock Guard(Lock);
  auto First = entryHolding(Live, Address);
  if (First == Live.end() || !Admits(First->second))
    return std::nullopt;
  auto Adjoin = [&](const Allocation &Low, const Allocation &High) {
    return Low.Pages == Backing::Mapped && High.Pages == Backing::Mapped &&
           Low.end() == High.Base && Admits(Low) && Admits(High);
  };
  Allocation Found = First->second;
  auto Last = First;
  if (Found.Pages == Backing::Mapped) {
    while (First != Live.begin() &&
           Adjoin(std::prev(First)->second, First->second))
      --First;
    while (std::next(Last) != Live.end() &&
           Adjoin(Last->second, std::next(Last)->second))
      ++Last;
  }
  Found.Base = First->first;
  Found.Size = Last->second.end() - Found.Base;
  Guard.unlock();
  if (auto *Observer = OnFind.load())
    Observer(Found);
  return Found;
}

std::optional<Allocation> DeviceMemory::find(uint64_t Address) const {
  return findRun(Address, [](const Allocation &) { return true; });
}

std::optional<Allocation> DeviceMemory::findReachable(uint64_t Address,
                                                      const Accessor &By,
                                                      bool Writes) const {
  std::optional<Allocation> Found = findRun(Address, [&](const Allocation &A) {
    return A.Access.allows(By.Device, Writes);
  });
  if (Found && By.OnHostMemory &&
      (Found->Kind == MemoryKind::Pinned ||
       Found->Kind == MemoryKind::Managed ||
       Found->Kind == MemoryKind::Registered))
    By.OnHostMemory();
  return Found;
}

std::optional<Allocation> DeviceMemory::nearest(uint64_t Address) const {
  std::shared_lock Guard(Lock);
  std::optional<Allocation> Best;
  auto Distance = [&](const Allocation &A) -> uint64_t {
    if (A.contains(Address))
      return 0;
    return Address < A.Base ? A.Base - Address : Address - A.end() + 1;
  };
  auto Consider = [&](const Allocation &A) {
    if (!Best || Distance(A) < Distance(*Best))
      Best = A;
  };
  for (const auto &[Base, A] : Live)
    Consider(A);
  for (const Allocation &A : LatelyFreed)
    Consider(A);
  auto Reserved = entryHolding(Reservations, Address);
  if (Reserved != Reservations.end() && (!Best || !Best->contains(Address)))
    return Reserved->second;
  return Best;
}

std::vector<Allocation> DeviceMemory::allocations() const {
  std::shared_lock Guard(Lock);
  std::vector<Allocation> All;
  All.reserve(Live.size());
  for (const auto &[Base, A] : Live)
    All.push_back(A);
  std::ranges::sort(All, {}, &Allocation::Serial);
  return All;
}

} // namespace wavecc::sim
