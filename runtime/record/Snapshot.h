//===- Snapshot.h - Buffer contents, comparable between two builds --------===//

#ifndef WAVECC_RUNTIME_RECORD_SNAPSHOT_H
#define WAVECC_RUNTIME_RECORD_SNAPSHOT_H

#include "runtime/loader/Module.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace wavecc::record {

/// Reads buffers with each pointer that depends on the build, or on the host's
/// layout, replaced. Pages that were never touched are not read.
class SnapshotReader {
public:
  SnapshotReader(llvm::ArrayRef<std::shared_ptr<loader::Module>> Modules,
                 const sim::DeviceMemory &Memory);
  SnapshotReader(const SnapshotReader &) = delete;
  ~SnapshotReader();

  /// \p ZeroUntilTouched holds for all memory but the program's own.
  uint64_t hash(llvm::ArrayRef<uint8_t> Buffer, bool ZeroUntilTouched) const;
  llvm::Error dump(llvm::ArrayRef<uint8_t> Buffer, bool ZeroUntilTouched,
                   llvm::StringRef Path) const;

private:
  using ChunkVisitor =
      llvm::function_ref<void(uint64_t Offset, llvm::ArrayRef<uint8_t> Bytes)>;

  void forEachChunk(llvm::ArrayRef<uint8_t> Buffer, bool ZeroUntilTouched,
                    ChunkVisitor Visit) const;
  uint64_t canonical(uint64_t Word) const;

  llvm::ArrayRef<std::shared_ptr<loader::Module>> Modules;
  const sim::DeviceMemory &Memory;
  /// Spans the images and the runtime's own allocations.
  uint64_t InternalLow = UINT64_MAX;
  uint64_t InternalHigh = 0;
  int PageMap;
};

} // namespace wavecc::record

#endif // WAVECC_RUNTIME_RECORD_SNAPSHOT_H
