//===- Buffers.h - What HIP knows of a buffer -----------------------------===//

#ifndef WAVECC_RUNTIME_HIP_BUFFERS_H
#define WAVECC_RUNTIME_HIP_BUFFERS_H

#include "runtime/device/Buffers.h"
#include "runtime/hip/MemoryPool.h"
#include "support/SimulatorSettings.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace wavecc::hip {

struct PhysicalMemory;
class RangeHints;

struct BufferAttributes {
  /// As the program passed them.
  unsigned Flags = 0;
  std::shared_ptr<MemoryPool> Pool;
  bool IsCountedInPool = false;
  /// The devices that may use it even without peer access.
  sim::DeviceSet SharedWith = 0;
  bool SyncsMemoryOperations = false;
  /// A __managed__ variable, which outlives hipDeviceReset.
  bool IsVariable = false;

  /// A graph's allocation keeps its address as long as the graph exists.
  /// Between a free and the next launch it is only marked as freed.
  bool HeldByGraph = false;
  bool IsFreed = false;

  /// What hipMemMap has put here.
  std::shared_ptr<PhysicalMemory> Physical;
  /// Another process's buffer, in a reservation of its own.
  bool IsImported = false;

  /// Null until the program gives advice.
  std::shared_ptr<RangeHints> Hints;
};

struct Buffer : device::Buffer, BufferAttributes {};

/// The platform's buffers, each with its attributes.
class BufferTable {
public:
  /// On the device of the pool, or else the current one. A size of zero gives a
  /// null pointer.
  hipError_t allocate(void **Out, size_t Size, sim::MemoryKind Kind,
                      BufferAttributes Attributes,
                      size_t Alignment = device::BufferAlignment);
  hipError_t registerHost(void *Base, size_t Size, unsigned Flags);
  /// As device::BufferTable::map.
  bool map(void *Base, size_t Size, const device::SharedPages &Pages,
           sim::DeviceAccess Access, BufferAttributes Attributes);
  /// Fails unless a buffer starts at \p Base.
  bool release(const void *Base);
  /// All of a device's, but for the variables and the mappings.
  void releaseAll(unsigned Ordinal);
  /// An allocation node has run.
  void revive(const void *Base);

  /// Returns whether that changes anything.
  bool setPeerAccess(unsigned User, unsigned Owner, bool IsEnabled);
  /// After a change to a pool's devices.
  void renewAccess();

  /// The buffer that \p Pointer points into.
  std::optional<Buffer> find(const void *Pointer);
  /// Calls \p Change with its attributes, if there is one.
  void update(const void *Pointer,
              llvm::function_ref<void(BufferAttributes &)> Change);

private:
  BufferAttributes &attributesOf(const device::Buffer &Live);
  void applyAccess(const device::Buffer &Live);

  /// Held around each change to the platform's buffers, too.
  std::mutex Lock;
  llvm::DenseMap<const void *, BufferAttributes> ByBase;
  /// For each device, those that have peer access to it.
  std::array<sim::DeviceSet, MaxDevices> Peers = {};
};

inline BufferTable &buffers() { return global<BufferTable>(); }

/// As BufferTable::find, but it also knows device variables, and the blocks of
/// device malloc.
std::optional<Buffer> describePointer(const void *Pointer);

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_BUFFERS_H
