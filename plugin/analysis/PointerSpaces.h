//===- PointerSpaces.h - Which memory a flat address points into ----------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_POINTERSPACES_H
#define WAVECC_PLUGIN_ANALYSIS_POINTERSPACES_H

#include "plugin/analysis/PointerSlots.h"

#include "llvm/ADT/SetVector.h"

namespace wavecc {

/// What is known of a flat pointer, of a 64-bit integer made from one, or of
/// each element of a vector of these.
struct Origin {
  static constexpr uint64_t Unbounded = uint64_t(1) << 62;

  /// Bit N is set if it may come from address space N; bit 0 if from anywhere.
  uint8_t Spaces = 0;
  bool MayBeNull = false;
  /// How many bytes it may lie outside the object that it came from.
  uint64_t Drift = 0;

  /// The one space that an access through it reaches, or else FlatSpace.
  unsigned space() const;
  void include(const Origin &Other);
  bool operator==(const Origin &) const = default;
};

/// Answers on demand, across calls and through slots in memory. Valid while
/// the IR only gains instructions.
class PointerSpaces {
public:
  explicit PointerSpaces(const llvm::DataLayout &DL) : DL(DL), Slots(DL) {}

  Origin originOf(llvm::Value *V);

private:
  struct Node {
    Origin Known;
    unsigned DriftUpdates = 0;
    llvm::SmallSetVector<llvm::Value *, 2> Dependents;
  };

  Origin current(llvm::Value *V);
  Origin unionOf(llvm::ArrayRef<llvm::Value *> Values);
  Origin evaluate(llvm::Value *V);
  Origin evaluateArithmetic(llvm::Operator &Op);
  Origin evaluateCall(llvm::Instruction &I);
  Origin evaluateLoad(llvm::LoadInst &Load);

  const llvm::DataLayout &DL;
  PointerSlots Slots;
  llvm::DenseMap<llvm::Value *, Node> Nodes;
  llvm::SmallVector<llvm::Value *> Worklist;
  llvm::Value *Evaluating = nullptr;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_POINTERSPACES_H
