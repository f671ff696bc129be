//===- ArrayLayout.h - Where the bytes of a __shared__ array go -----------===//

#ifndef WAVECC_PLUGIN_PASSES_MEMORY_ARRAYLAYOUT_H
#define WAVECC_PLUGIN_PASSES_MEMORY_ARRAYLAYOUT_H

#include "plugin/passes/memory/SharedArray.h"

namespace llvm {
class IRBuilderBase;
} // namespace llvm

namespace wavecc {

/// An access's offset in a new layout: Sum, perhaps mapped, and then Added.
struct Placement {
  OffsetSum Sum;
  /// Whether the kernel must apply the layout's map to Sum.
  bool IsMapped;
  int64_t Added;
};

/// Cuts an array into rows, which need not be those of its type, and moves each
/// byte by the number of its row. No two bytes meet. The default moves none.
struct ArrayLayout {
  int64_t Row = 1;
  /// Padding: this many unused bytes follow each row.
  int64_t Pad = 0;
  /// Swizzling: in each group of Units units, of Unit bytes each, a unit's
  /// number is XORed with the low bits of the row's. Both are powers of two,
  /// and a group divides the row.
  int64_t Unit = 0, Units = 0;

  bool isSwizzle() const { return Unit != 0; }
  /// Every byte moves by a multiple of this.
  int64_t moveStep() const { return isSwizzle() ? Unit : Pad; }

  int64_t map(int64_t Offset) const;
  /// The same, in code.
  llvm::Value *map(llvm::IRBuilderBase &Builder, llvm::Value *Offset) const;
  /// The size of an array of Bytes in this layout, if it can have it.
  std::optional<int64_t> sizeFor(int64_t Bytes) const;
  /// Nothing if the access might be torn apart, or lose alignment that it
  /// needs.
  std::optional<Placement> place(const ArrayAccess &Access) const;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_PASSES_MEMORY_ARRAYLAYOUT_H
