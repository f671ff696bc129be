//===- BlockShape.h - What is known of a kernel's blocks ------------------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_BLOCKSHAPE_H
#define WAVECC_PLUGIN_ANALYSIS_BLOCKSHAPE_H

#include <array>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecc {

inline constexpr unsigned LargestBlock = 1024;

/// Threads fill the waves in order, with X counting fastest.
struct BlockShape {
  /// Zero where a side is not known.
  std::array<unsigned, 3> Sides{};
  unsigned MaxThreads = LargestBlock;

  /// What the attributes of F prove, which is nothing unless it is a kernel.
  static BlockShape of(const llvm::Function &F);
  void applyTo(llvm::Function &Kernel) const;

  /// Zero unless all sides are known.
  unsigned threads() const { return Sides[0] * Sides[1] * Sides[2]; }
  unsigned minThreads() const;
  unsigned maxSide(unsigned Side) const;
  /// The id on one side of the thread with that number, in a known shape.
  unsigned idOf(unsigned Thread, unsigned Side) const;
  bool isRow() const { return Sides[1] == 1 && Sides[2] == 1; }
  bool hasWholeWaves(unsigned Lanes) const {
    return threads() && threads() % Lanes == 0;
  }
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_BLOCKSHAPE_H
