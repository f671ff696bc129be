//===- Divisions.h - The divisions by values known only at run time -------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_DIVISIONS_H
#define WAVECC_PLUGIN_ANALYSIS_DIVISIONS_H

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/PassManager.h"

namespace wavecc {

struct DivisionOperand {
  /// Its values, in 65 bits, where signed and unsigned ones compare alike.
  llvm::ConstantRange Range;
  bool IsUniform;

  bool mayBeNegative() const { return !Range.isAllNonNegative(); }
  uint64_t maxMagnitude() const {
    return Range.abs().getUnsignedMax().getLimitedValue();
  }
};

/// All that ask for the quotient or the remainder of one pair of operands.
struct Division {
  /// Dominates the others.
  llvm::BinaryOperator *First;
  DivisionOperand Dividend, Divisor;
  /// A guess: the dividend fills 64 bits, like a hash and unlike an index.
  bool LooksLarge;
  llvm::SmallVector<llvm::Instruction *, 1> Quotients{}, Remainders{};

  llvm::Value *dividend() const { return First->getOperand(0); }
  llvm::Value *divisor() const;
  bool isSigned() const {
    return Dividend.mayBeNegative() || Divisor.mayBeNegative();
  }
  bool isUniform() const { return Dividend.IsUniform && Divisor.IsUniform; }
  /// Whether the operands and the results fit in 32 bits.
  bool fitsWord() const;
};

/// Those of scalars of 64 bits or up to 32, each after the ones that dominate
/// it.
llvm::SmallVector<Division, 0>
findDivisions(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_DIVISIONS_H
