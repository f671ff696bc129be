//===- MemoryPort.h - One thread's view of global memory ------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_SEMANTICS_MEMORYPORT_H
#define WAVECC_RUNTIME_MACHINE_SEMANTICS_MEMORYPORT_H

#include "runtime/machine/DeviceMemory.h"
#include "runtime/machine/semantics/MemoryOp.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include <array>
#include <utility>

namespace wavecc::sim {

class Notifier;

enum class Space : uint8_t { Global, Lds, Scratch };

struct Range {
  uint64_t Begin = 0;
  uint64_t Size = 0;

  bool contains(uint64_t Address) const { return Address - Begin < Size; }
};

/// An access that must not happen.
struct Violation {
  enum CauseType : uint8_t {
    OutOfBounds,
    /// The base lay outside the aperture, and only the offset brought it in.
    BaseOutside,
    Misaligned,
    /// Only those of 32 bits work there.
    AtomicOnScratch,
    /// It is not of the kind that the instruction needs, or has no format.
    BadDescriptor,
  };

  CauseType Cause;
  const MemoryOp *Op;
  Space Where;
  uint64_t Address;
  unsigned Lane;
};

/// Finds the allocation that an address lies in, and keeps the first access
/// that lay in none.
class MemoryPort {
public:
  static constexpr unsigned CacheSlots = 64;

  /// \p Arguments is readable as well as all that \p By can reach.
  MemoryPort(const DeviceMemory &Memory, const Accessor &By, Range Arguments,
             bool Checks)
      : Memory(Memory), By(By), Arguments(Arguments), Checks(Checks) {}

  /// The allocation that holds \p Address, or an empty range if there is
  /// none that the kind of access of \p Slot may touch.
  [[gnu::always_inline]] const Range &find(uint64_t Address, unsigned Slot) {
    if (!Cache[Slot].contains(Address)) [[unlikely]]
      refill(Address, Slot);
    return Cache[Slot];
  }

  bool isInArguments(uint64_t Address) const {
    return Arguments.contains(Address);
  }
  const Range &lastFound(unsigned Slot) const { return Cache[Slot]; }

  /// A slot in a half of the cache that only loads use, or only writes.
  static unsigned slotByKind(unsigned Slot, Access Kind) {
    constexpr unsigned Half = CacheSlots / 2;
    return Slot % Half + (Kind == Access::Load ? 0 : Half);
  }
  /// Watches the allocations at \p Bases. Otherwise all are watched.
  void watchOnly(llvm::ArrayRef<uint64_t> Bases) {
    Watched = Bases;
    WatchedSlots = 0;
  }
  /// If not, no access through \p Slot has touched one of them.
  bool mayHaveFoundWatched(unsigned Slot) const {
    return WatchedSlots >> Slot & 1;
  }

  void noteMoved(uint64_t Bytes, bool ChangesGlobalMemory) {
    BytesMoved += Bytes;
    if (ChangesGlobalMemory)
      Wrote = true;
  }

  /// Forgets the cached allocations if any has been freed.
  void refresh() {
    if (uint64_t Now = Memory.epoch(); Now != Epoch) {
      Epoch = Now;
      Cache = {};
      Recent = {};
    }
  }

  /// The access is left out, and the wave stops at the end of its block.
  void report(const Violation &V) {
    if (Checks && !std::exchange(MustStop, true))
      FirstViolation = V;
  }

  /// There is a FirstViolation, or an observer has ended the launch.
  bool MustStop = false;
  std::optional<Violation> FirstViolation;
  /// For the steps that an Instrumenter adds.
  Notifier *Observers = nullptr;
  /// By vector instructions, to and from global memory and scratch.
  uint64_t BytesMoved = 0;
  /// Set by every change to global memory.
  bool Wrote = false;

private:
  [[gnu::noinline]] void refill(uint64_t Address, unsigned Slot) {
    assert(Slot < CacheSlots && "no such slot");
    Cache[Slot] = search(Address, /*Writes=*/Slot >= CacheSlots / 2);
    if (llvm::is_contained(Watched, Cache[Slot].Begin))
      WatchedSlots |= uint64_t(1) << Slot;
  }

  Range search(uint64_t Address, bool Writes) {
    if (Arguments.contains(Address))
      return Arguments;
    for (const Range &R : Recent[Writes])
      if (R.contains(Address))
        return R;
    std::optional<Allocation> Found = Memory.findReachable(Address, By, Writes);
    if (!Found)
      return {};
    return Recent[Writes][NextRecent[Writes]++ % RecentRanges] = {Found->Base,
                                                                  Found->Size};
  }

  const DeviceMemory &Memory;
  const Accessor &By;
  Range Arguments;
  bool Checks;
  uint64_t Epoch = 0;
  std::array<Range, CacheSlots> Cache;
  /// Spares DeviceMemory's lock when an instruction alternates between buffers.
  /// For loads, and for writes.
  static constexpr unsigned RecentRanges = 16;
  std::array<std::array<Range, RecentRanges>, 2> Recent;
  std::array<unsigned, 2> NextRecent = {};
  llvm::ArrayRef<uint64_t> Watched;
  /// One bit for each slot.
  uint64_t WatchedSlots = UINT64_MAX;
  static_assert(CacheSlots <= 64);
};

} // namespace wavecc::sim

#endif
