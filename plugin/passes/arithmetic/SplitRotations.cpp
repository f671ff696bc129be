//===- SplitRotations.cpp - Rotate 64 bits a word at a time ---------------===//
//
//   x >> 11 | x << 53          // a 64-bit shift, a 32-bit one, and an `or`
// becomes
//   {v_alignbit_b32 hi, lo, 11;  v_alignbit_b32 lo, hi, 11}
//
// A funnel shift by a constant is a window of 64 bits on the four words of its
// operands, and each half of that window lies in two neighbouring words.
//===----------------------------------------------------------------------===//

#include "plugin/utils/Opaque.h"
#include "plugin/utils/Switches.h"

#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

namespace wavecc {
extern const Switch WideIntegersSwitch;
} // namespace wavecc

static constexpr unsigned ByteBits = 8, WordBits = 32, WideBits = 64;

/// The lowest bit of the window, if I is a funnel shift that moves bits within
/// their words.
static std::optional<unsigned> windowOf(const Instruction &I) {
  uint64_t Amount = 0;
  bool IsLeft = match(&I, m_FShl(m_Value(), m_Value(), m_ConstantInt(Amount)));
  if (!IsLeft &&
      !match(&I, m_FShr(m_Value(), m_Value(), m_ConstantInt(Amount))))
    return std::nullopt;
  if (!I.getType()->isIntegerTy(WideBits) || Amount % WordBits == 0)
    return std::nullopt;
  return IsLeft ? WideBits - Amount % WideBits : Amount % WideBits;
}

static Value *split(Instruction &Shift, unsigned Window) {
  IRBuilder<> Builder(&Shift);
  auto *Pair = FixedVectorType::get(Builder.getInt32Ty(), 2);
  auto WordAt = [&](unsigned Place) {
    // The second operand holds the lower two words.
    Value *Word = Builder.CreateExtractElement(
        Builder.CreateBitCast(Shift.getOperand(Place < 2), Pair), Place % 2);
    // The DAG makes v_perm_b32 of a shift by whole bytes, and traces them
    // wrongly through a 64-bit mask.
    return Window % ByteBits ? Word : opaqueCopy(Builder, Word);
  };
  Value *Result = PoisonValue::get(Pair);
  Value *Lower = WordAt(Window / WordBits);
  for (unsigned Place : {0, 1}) {
    Value *Upper = WordAt(Window / WordBits + Place + 1);
    Value *Word = Builder.CreateIntrinsic(
        Intrinsic::fshr, Builder.getInt32Ty(),
        {Upper, Lower, Builder.getInt32(Window % WordBits)});
    Result = Builder.CreateInsertElement(Result, Word, Place);
    Lower = Upper;
  }
  return Builder.CreateBitCast(Result, Shift.getType());
}

namespace wavecc {
bool splitRotations(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<Instruction *> Shifts;
  for (Instruction &I : instructions(F))
    // The scalar unit has 64-bit shifts, and no v_alignbit_b32.
    if (windowOf(I) && FAM.getResult<UniformityInfoAnalysis>(F).isDivergent(&I))
      Shifts.push_back(&I);
  for (Instruction *Shift : Shifts) {
    WideIntegersSwitch.reportDone(*Shift,
                                  "64-bit rotation uses two v_alignbit_b32");
    Shift->replaceAllUsesWith(split(*Shift, *windowOf(*Shift)));
    Shift->eraseFromParent();
  }
  return !Shifts.empty();
}
} // namespace wavecc
