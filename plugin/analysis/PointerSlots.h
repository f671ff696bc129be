//===- PointerSlots.h - What a load from private or LDS memory can see ----===//

#ifndef WAVECC_PLUGIN_ANALYSIS_POINTERSLOTS_H
#define WAVECC_PLUGIN_ANALYSIS_POINTERSLOTS_H

#include "plugin/analysis/MemoryAccess.h"

namespace llvm {
class LoadInst;
} // namespace llvm

namespace wavecc {

/// Whether values of T are made of 64-bit words that can hold a flat address.
bool holdsAddresses(const llvm::Type *T);

class PointerSlots {
public:
  explicit PointerSlots(const llvm::DataLayout &DL) : DL(DL), Accesses(DL) {}

  /// The values, one of whose words each word of Load must be, unless it is
  /// uninitialised. Nothing if some store to its memory might go unseen.
  std::optional<llvm::SmallVector<llvm::Value *>>
  storedValues(llvm::LoadInst &Load);

private:
  using Writers = std::optional<llvm::SmallVector<llvm::Instruction *>>;
  Writers writersOf(llvm::Value *Object);
  bool keepsWordsWhole(llvm::LoadInst &Load, llvm::Instruction &Writer);

  const llvm::DataLayout &DL;
  MemoryAccesses Accesses;
  llvm::DenseMap<llvm::Value *, Writers> KnownWriters;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_POINTERSLOTS_H
