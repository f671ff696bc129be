//===- DeviceMemory.h - Every byte that a kernel may touch ----------------===//
//
// A device address is a host address. Allocations are zero-filled, committed
// when first touched and kept apart by gaps. A freed address is not handed out
// again for a long time, so that a late use of it is recognised.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_DEVICEMEMORY_H
#define WAVECC_RUNTIME_MACHINE_DEVICEMEMORY_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <shared_mutex>
#include <vector>

namespace wavecc::sim {

enum class MemoryKind : uint8_t {
  Device,
  Pinned,
  Managed,
  /// Host memory that the program owns (hipHostRegister).
  Registered,
  /// A loaded code object, with its variables.
  Image,
  /// The runtime's own: arguments, hostcall buffers, the device heap.
  Runtime,
};

/// Where the pages behind some addresses come from.
enum class Backing : uint8_t {
  Private,
  /// An ordinary allocation that other processes can open.
  Exported,
  /// Part of a reservation, with pages that may be at other addresses too.
  Mapped,
  /// A reservation itself.
  None,
};

/// A bit for each device, by its ordinal.
using DeviceSet = uint32_t;
inline constexpr DeviceSet AllDevices = ~DeviceSet(0);
constexpr DeviceSet only(unsigned Device) { return DeviceSet(1) << Device; }

/// Which devices' kernels may touch an allocation.
struct DeviceAccess {
  /// The device that holds the memory.
  unsigned Owner = 0;
  DeviceSet Readers = AllDevices, Writers = AllDevices;

  bool allows(unsigned Device, bool Writes) const {
    return (Writes ? Writers : Readers) & only(Device);
  }
};

/// On whose behalf a launch looks memory up.
struct Accessor {
  unsigned Device = 0;
  /// If set, it is called before the launch first touches each allocation that
  /// the host can see, perhaps more than once and on several threads.
  llvm::function_ref<void()> OnHostMemory;
};

struct Allocation {
  uint64_t Base = 0;
  uint64_t Size = 0;
  MemoryKind Kind = MemoryKind::Device;
  /// Counts allocations in the order they were made.
  uint64_t Serial = 0;
  bool Freed = false;
  Backing Pages = Backing::Private;
  DeviceAccess Access;

  uint64_t end() const { return Base + Size; }
  bool contains(uint64_t Address) const { return Address - Base < Size; }
};

/// All members may be called from any thread, also while a kernel runs.
class DeviceMemory {
public:
  /// \p MovesRuntime puts all but the program's own buffers at other addresses,
  /// so that comparing two runs tells pointers from data.
  explicit DeviceMemory(bool MovesRuntime = false)
      : MovesRuntime(MovesRuntime) {}
  DeviceMemory(const DeviceMemory &) = delete;
  ~DeviceMemory();

  /// Returns null if there is no room. \p Size must not be zero.
  void *allocate(uint64_t Size, MemoryKind Kind, uint64_t Alignment = 256);

  /// Lets kernels reach host memory. Fails if the range overlaps a live one.
  bool registerRange(void *Base, uint64_t Size);

  /// Takes addresses, with no memory behind them: those at \p Hint if they are
  /// free. Returns null if there is no room. \p Size is in whole pages.
  void *reserve(uint64_t Size, uint64_t Alignment, const void *Hint = nullptr);
  /// Fails unless a reservation starts at \p Base and has no mappings.
  bool unreserve(const void *Base);
  std::optional<Allocation> reservationAt(const void *Pointer) const;
  /// Makes device memory of a part of a reservation, which the caller has put
  /// pages behind, or will. Fails if the range is not in one, or not free.
  bool addMapping(void *Base, uint64_t Size);

  /// Frees, unregisters or unmaps. Fails unless a live allocation starts at
  /// \p Base.
  bool release(const void *Base);

  // These are for the live allocation that starts at \p Base.
  void setAccess(const void *Base, DeviceAccess Access);
  void markExported(const void *Base);

  /// What \p By may read, or write, around \p Address.
  std::optional<Allocation> findReachable(uint64_t Address, const Accessor &By,
                                          bool Writes) const;
  /// The live allocation that contains \p Address. Mappings that adjoin count
  /// as one.
  std::optional<Allocation> find(uint64_t Address) const;
  std::optional<Allocation> find(const void *Pointer) const {
    return find(reinterpret_cast<uint64_t>(Pointer));
  }

  /// Has \p Observer called with whatever `find` is about to return. A launch
  /// finds each allocation before its first access to it.
  void observeFinds(void (*Observer)(const Allocation &)) { OnFind = Observer; }

  /// The live or lately freed allocation closest to \p Address, or else the
  /// reservation that it lies in.
  std::optional<Allocation> nearest(uint64_t Address) const;

  /// Live allocations, oldest first.
  std::vector<Allocation> allocations() const;

  /// Changes whenever ranges that a launch has cached may be stale.
  uint64_t epoch() const { return Epoch.load(std::memory_order_relaxed); }

private:
  struct Arena {
    uint64_t Base = 0;
    uint64_t End = 0;
    uint64_t Cursor = 0;
  };

  Arena &arenaFor(MemoryKind Kind, uint64_t Alignment);
  const Arena &arenaHolding(uint64_t Address) const;
  uint64_t findRoom(Arena &Within, uint64_t Size, uint64_t Alignment);
  void discardPages(const Allocation &Gone);
  bool overlapsLive(uint64_t Base, uint64_t Size) const;
  std::optional<Allocation>
  findRun(uint64_t Address,
          llvm::function_ref<bool(const Allocation &)> Admits) const;

  const bool MovesRuntime;
  mutable std::shared_mutex Lock;
  std::map<uint64_t, Allocation> Live, Reservations;
  uint64_t ReservedBytes = 0;
  std::deque<Allocation> LatelyFreed;
  /// Kept apart, and at fixed addresses, so that the program's buffers and the
  /// device heap lie at the same place in every run, whatever the code's size.
  Arena ProgramArena, RuntimeArena, HeapArena;
  std::atomic<void (*)(const Allocation &)> OnFind = nullptr;
  uint64_t NextSerial = 0;
  std::atomic<uint64_t> Epoch = 0;
};

} // namespace wavecc::sim

#endif
