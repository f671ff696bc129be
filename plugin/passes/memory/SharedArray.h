//===- SharedArray.h - Every access of a kernel to a __shared__ array -----===//

#ifndef WAVECC_PLUGIN_PASSES_MEMORY_SHAREDARRAY_H
#define WAVECC_PLUGIN_PASSES_MEMORY_SHAREDARRAY_H

#include "plugin/analysis/Interval.h"

#include "llvm/IR/PassManager.h"
#include "llvm/Support/Alignment.h"

namespace wavecc {

/// A number of bytes, as Constant + Factor * Index + ...
struct OffsetSum {
  struct Term {
    /// An integer of any width, read as signed.
    llvm::Value *Index;
    int64_t Factor;
    /// Of Index, at the access.
    Interval Range;
  };

  int64_t Constant = 0;
  llvm::SmallVector<Term, 3> Terms;

  Interval range() const;
  /// The largest number known to divide every term, or zero if there is none.
  int64_t step() const;
  /// Equal for two sums only if they differ by a constant.
  std::vector<int64_t> variablePart() const;
};

/// A load, store, atomic, copy or fill.
struct ArrayAccess {
  llvm::Use *Pointer;
  int64_t Width;
  /// How often it runs for each time that the kernel does, as a guess.
  double Times;
  /// Its offset in the array: with the indices taken apart where that can be
  /// done, and as they stand. A branch may bound either.
  llvm::SmallVector<OffsetSum, 2> Forms;

  llvm::Instruction &instruction() const {
    return *llvm::cast<llvm::Instruction>(Pointer->getUser());
  }
  llvm::Align alignment() const;
  void setAlignment(llvm::Align New) const;
  /// The bytes that one LDS instruction moves for it, as the alignment allows.
  int64_t pieceBytes() const;
};

/// The widest LDS instruction, in bytes for each lane.
inline constexpr int64_t WidestLdsAccess = 16;

struct SharedArray {
  /// Why its bytes must stay where they are.
  struct Obstacle {
    const llvm::Instruction *At;
    llvm::StringRef Reason;
  };

  llvm::GlobalVariable &Variable;
  int64_t Bytes;
  /// In the order of the kernel's instructions.
  std::vector<ArrayAccess> Accesses;
  /// Without one, the kernel reaches the array by Accesses alone. Each of them
  /// lies inside it, and each of its forms is exact and does not wrap.
  std::optional<Obstacle> Fixed;

  SharedArray(llvm::GlobalVariable &Variable, llvm::Function &Kernel,
              llvm::FunctionAnalysisManager &FAM);
};

/// The LDS variables that Kernel's own instructions name, in that order.
llvm::SmallVector<llvm::GlobalVariable *>
sharedVariablesOf(llvm::Function &Kernel);

} // namespace wavecc

#endif // WAVECC_PLUGIN_PASSES_MEMORY_SHAREDARRAY_H
