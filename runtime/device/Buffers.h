//===- Buffers.h - The allocations that the program made ------------------===//

#ifndef WAVECC_RUNTIME_DEVICE_BUFFERS_H
#define WAVECC_RUNTIME_DEVICE_BUFFERS_H

#include "runtime/device/SharedPages.h"
#include "runtime/machine/DeviceMemory.h"
#include "runtime/machine/ShadowMemory.h"

#include "llvm/ADT/DenseMap.h"

#include <memory>
#include <mutex>

namespace wavecc::record {
class Snapshot;
} // namespace wavecc::record

namespace wavecc::device {

class Device;

/// The capacity of each device, and the limit for one buffer of any kind.
inline constexpr uint64_t DeviceMemoryBytes = uint64_t(64) << 30;
/// What ROCm guarantees of a device buffer.
inline constexpr uint64_t BufferAlignment = 256;
inline constexpr uint64_t PageBytes = 4096;

struct Buffer {
  uint8_t *Base = nullptr;
  size_t Size = 0;
  sim::MemoryKind Kind = sim::MemoryKind::Device;
  /// The device for which it was allocated or registered.
  const Device *Owner = nullptr;
  /// Counts the program's allocations from 1.
  uint64_t Ordinal = 0;
  /// Its pages are a SharedPages', and do not count as the device's.
  bool IsMapping = false;

  bool isHostVisible() const { return Kind != sim::MemoryKind::Device; }
};

/// The buffers of all devices. All members may be called from any thread.
class BufferTable {
public:
  /// \p Shadows, unless null, gets the buffers that the host cannot write to.
  /// Each buffer that it allocates has at least \p LeastAlignment.
  BufferTable(sim::DeviceMemory &Memory, sim::ShadowMemory *Shadows,
              size_t LeastAlignment)
      : Memory(Memory), Shadows(Shadows), LeastAlignment(LeastAlignment) {}

  /// Returns nothing if there is no room. \p Size must not be zero.
  std::optional<Buffer> allocate(const Device &Owner, size_t Size,
                                 sim::MemoryKind Kind = sim::MemoryKind::Device,
                                 size_t Alignment = BufferAlignment);
  /// Lets kernels reach the program's own memory. Returns nothing if some of it
  /// is in an allocation already.
  std::optional<Buffer> registerHost(const Device &Owner, void *Base,
                                     size_t Size);
  /// Makes a buffer of part of a reservation, with the first of \p Pages around
  /// it. Returns nothing if the range is not reserved, or is in use.
  std::optional<Buffer> map(const Device &Owner, void *Base, size_t Size,
                            const SharedPages &Pages);
  /// Lets other processes open the device buffer at \p Base, which must be
  /// idle.
  std::optional<SharedLocation> share(const void *Base);
  /// Frees, unregisters or unmaps, at once. A buffer must start at \p Base.
  void release(const void *Base);

  /// The buffer that \p Pointer points into.
  std::optional<Buffer> find(const void *Pointer);
  /// Oldest first.
  std::vector<Buffer> all();
  /// What the trace last saw of \p Wanted. Null if it has been released.
  std::shared_ptr<record::Snapshot> snapshotOf(const Buffer &Wanted);

  /// Whether \p Pointer is in the part of the address space that buffers have
  /// come from, so that it cannot be the host's.
  bool isAmongBuffers(const void *Pointer);
  /// How much of its DeviceMemoryBytes \p Owner has in use.
  uint64_t usedBytes(const Device &Owner);
  /// Counts memory that is in no buffer as in use. Fails if there is no room.
  bool charge(const Device &Owner, uint64_t Bytes);
  void refund(const Device &Owner, uint64_t Bytes);
  /// Whether the host and a kernel could be talking through memory.
  bool anyHostVisible() const { return HostVisibleCount; }

private:
  struct Entry : Buffer {
    /// Null until a traced launch needs it.
    std::shared_ptr<record::Snapshot> Traced;
    std::optional<SharedLocation> Shared;
  };

  Buffer add(Buffer New);

  sim::DeviceMemory &Memory;
  sim::ShadowMemory *Shadows;
  const size_t LeastAlignment;
  std::mutex Lock;
  std::map<const void *, Entry> Live;
  uint64_t LastOrdinal = 0;
  const uint8_t *Lowest = nullptr;
  const uint8_t *Highest = nullptr;
  llvm::DenseMap<const Device *, uint64_t> UsedBytes;
  std::atomic<uint64_t> HostVisibleCount = 0;
};

} // namespace wavecc::device

#endif // WAVECC_RUNTIME_DEVICE_BUFFERS_H
