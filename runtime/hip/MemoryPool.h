//===- MemoryPool.h - What a pool of memory counts ------------------------===//
//
// A pool only keeps count. It hands out no address twice, so that a use after
// hipFreeAsync is caught.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_HIP_MEMORYPOOL_H
#define WAVECC_RUNTIME_HIP_MEMORYPOOL_H

#include "runtime/device/Queue.h"
#include "runtime/hip/Hip.h"

namespace wavecc::hip {

/// All members may be called from any thread.
class MemoryPool {
public:
  explicit MemoryPool(const hipMemPoolProps &Properties)
      : Properties(Properties) {}

  unsigned ordinal() const { return Properties.location.id; }

  bool hasRoomFor(uint64_t Bytes);
  void noteAllocated(uint64_t Bytes);
  /// The block counts as reserved until the host has seen \p Freed reached, and
  /// after that as far as the release threshold allows.
  void noteFreed(uint64_t Bytes, device::Event Freed = {});
  void trimTo(uint64_t Bytes);

  /// These return through `result`.
  hipError_t getAttribute(hipMemPoolAttr Attribute, void *Value);
  hipError_t setAttribute(hipMemPoolAttr Attribute, const void *Value);

  const hipMemPoolProps Properties;
  /// The other devices that may use its memory.
  std::atomic<sim::DeviceSet> SharedWith = 0;

private:
  // These are called with the lock held.
  void releaseBeyond(uint64_t Bytes);
  int *reusePolicy(hipMemPoolAttr Attribute);

  std::mutex Lock;
  uint64_t UsedBytes = 0, UsedPeak = 0, ReservedPeak = 0;
  /// The freed blocks, by size.
  std::multimap<uint64_t, device::Event> Held;
  uint64_t HeldBytes = 0;
  uint64_t ReleaseThreshold = 0;
  /// By hipMemPoolAttr. They change nothing.
  std::array<int, 3> ReusePolicies = {1, 1, 1};
};

using PoolTable = HandleTable<MemoryPool, hipMemPool_t>;

/// Those of the default pool of the device \p Ordinal.
hipMemPoolProps defaultPoolProperties(unsigned Ordinal);
/// Of a pool, or of an allocation node.
bool isValid(const hipMemPoolProps &Properties);
/// Where the allocation nodes of a device take their memory from.
std::shared_ptr<MemoryPool> graphPool(unsigned Ordinal);

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_MEMORYPOOL_H
