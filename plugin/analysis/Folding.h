//===- Folding.h - Where LLVM folds a constant unlike the GPU -------------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_FOLDING_H
#define WAVECC_PLUGIN_ANALYSIS_FOLDING_H

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Constant;
class Instruction;
struct SimplifyQuery;
class Use;
class Value;
} // namespace llvm

namespace wavecc {

/// Whether some constant in this operand would let LLVM give another result
/// than the GPU computes from the same value at run time.
bool isSensitiveToConstants(const llvm::Use &Operand);

/// Whether what is known of Number, short of a constant, lets LLVM give another
/// result than the GPU if it stands in this operand. Branches has the
/// conditions of the function's branches.
bool foldsUnlikeGpuByRange(const llvm::Use &Operand, llvm::Value &Number,
                           const llvm::SimplifyQuery &Branches);

/// A floating-point minimum or maximum. Of equal operands LLVM takes one as it
/// is, and the GPU flushes or quiets it.
bool isFloatExtremum(const llvm::Instruction &I);

/// One that flushes denormals. LLVM forgets that the result may then be zero if
/// neither operand is.
bool isFlushingExtremum(const llvm::Instruction &I);

/// A factor of an fma whose other is zero. If it is known to be finite, LLVM
/// gives the addend as it is, neither flushed nor quieted.
bool isFusedWithZero(const llvm::Use &Factor);

/// A conversion from a half that holds a whole number. If few of its bits are
/// unknown, LLVM skips the half and forgets that it may be infinite.
bool widensWholeHalf(const llvm::Instruction &I);

/// Whether the back end may join I with a neighbour and round once. Two copies
/// of I in different blocks may then give different results.
bool mayFuse(const llvm::Instruction &I);

/// Whether the GPU may round it otherwise than IEEE 754 says.
bool isApproximate(const llvm::Instruction &I);

/// Whether I's result on the GPU may differ from IEEE 754's for ordinary
/// numbers: it approximates, or flushes denormals.
bool isInexactOnGpu(const llvm::Instruction &I);

/// Whether this constant would fold to the GPU's result. Operands has all those
/// of the instruction, as LLVM might come to see them.
bool foldsLikeGpu(const llvm::Use &Operand, llvm::Constant &Number,
                  llvm::ArrayRef<llvm::Value *> Operands);

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_FOLDING_H
