//===- AccessSites.h - What the code shows about a memory instruction -----===//

#ifndef WAVECC_RUNTIME_MACHINE_OBSERVERS_RACES_ACCESSSITES_H
#define WAVECC_RUNTIME_MACHINE_OBSERVERS_RACES_ACCESSSITES_H

#include "runtime/machine/decoder/DecodedImage.h"
#include "runtime/machine/semantics/MemoryOp.h"
#include <atomic>
#include <map>

namespace wavecc::sim {

/// An instruction, or one element of a pair.
struct AccessSite {
  /// Whether it is surely atomic or volatile, as seen from the same block or
  /// from another.
  bool isAtomic(bool AcrossBlocks) const {
    return AcrossBlocks ? Scope >= MemoryScope::Device
                        : Scope != MemoryScope::Wave || Polls;
  }
  bool writesSignal() const { return Kind != Access::Load && isAtomic(false); }
  bool readsSignal() const {
    return Kind != Access::Store && GetsValue && isAtomic(false);
  }

  uint64_t Pc = 0;
  Access Kind = Access::Load;
  MemoryScope Scope = MemoryScope::Wave;
  /// For each lane, or for the wave if it is scalar.
  uint8_t Bytes = 0;
  bool IsScalar = false;
  bool IsSecondOfPair = false;
  bool GetsValue = false;
  /// It reads one address over and over, in a loop that changes no other.
  bool Polls = false;
  bool Exchanges = false;
  bool ComparesAndSwaps = false;

  /// For AccessSites::usesByte, one bit for each byte.
  mutable std::atomic<uint64_t> UsedBytes = 0, UnusedBytes = 0;
};

/// Those of one code object. May be used by several threads at once.
class AccessSites {
public:
  explicit AccessSites(DecodedImage &Code) : Code(Code) {}

  const AccessSite &find(const MemoryOp &Op, bool IsSecondOfPair);
  /// Whether the code surely needs that byte of what \p Load gives a lane.
  bool usesByte(const AccessSite &Load, unsigned Byte);

private:
  DecodedImage &Code;
  std::mutex Lock;
  std::map<std::tuple<uint64_t, Access, uint8_t, bool>, AccessSite> Sites;
};

} // namespace wavecc::sim

#endif
