//===- ChainCarries.cpp - Carry with the flag, not through 64-bit sums ----===//
//
//   c += (uint64_t)a[k] + b[k];  r[k] = c;  c >>= 32;      // two 64-bit sums
// becomes
//   r[k] = __builtin_addc(a[k], b[k], c, &c);              // v_addc_co_u32
//
// and likewise for subtraction. Two words and a bit sum to less than 2^33, so
// the upper word is the carry. A word less a word and a bit is at least -2^32,
// so the upper word is minus the borrow. LLVM sees that only for two terms.
//===----------------------------------------------------------------------===//

#include "plugin/utils/Switches.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

namespace wavecc {
extern const Switch WideIntegersSwitch;
} // namespace wavecc

static constexpr unsigned WordBits = 32, MaxTerms = 3;

namespace {
struct Term {
  /// Unsigned, and of any width.
  Value *Magnitude;
  bool IsNegative;
  unsigned Bits;
};

/// The first term is positive. The others have one sign, and a third is a bit.
using Step = SmallVector<Term, MaxTerms>;
} // namespace

static bool isAddOrSub(const Value *V) {
  return isa<Instruction>(V) && (match(V, m_Add(m_Value(), m_Value())) ||
                                 match(V, m_Sub(m_Value(), m_Value())));
}

/// Whether Reader shifts the upper word down, or some of it.
static bool readsUpperWord(const User *Reader) {
  const APInt *Amount = nullptr;
  return match(Reader, m_Shr(m_Value(), m_APInt(Amount))) &&
         Amount->uge(WordBits) && Amount->ult(2 * WordBits);
}

static Term termOf(Value *V, bool IsNegative, const DataLayout &Layout) {
  Value *Flag = nullptr;
  if (match(V, m_SExt(m_Value(Flag))) && Flag->getType()->isIntegerTy(1))
    return {Flag, !IsNegative, 1};
  if (const APInt *Number = nullptr; match(V, m_Negative(Number)))
    return {ConstantInt::get(V->getType(), -*Number), !IsNegative,
            (-*Number).getActiveBits()};
  match(V, m_ZExt(m_Value(V)));
  return {V, IsNegative, computeKnownBits(V, Layout).countMaxActiveBits()};
}

static void collectTerms(Instruction &Sum, bool IsNegative, Step &Terms,
                         bool MayNest) {
  for (Use &Operand : Sum.operands()) {
    bool IsSubtracted =
        Sum.getOpcode() == Instruction::Sub && Operand.getOperandNo() == 1;
    if (MayNest && isAddOrSub(Operand) && Operand->hasOneUse())
      collectTerms(*cast<Instruction>(Operand), IsNegative != IsSubtracted,
                   Terms, /*MayNest=*/false);
    else
      Terms.push_back(
          termOf(Operand, IsNegative != IsSubtracted, Sum.getDataLayout()));
  }
}

static std::optional<Step> asStep(Instruction &Sum) {
  Step Terms;
  collectTerms(Sum, /*IsNegative=*/false, Terms, /*MayNest=*/true);
  sort(Terms, [](const Term &A, const Term &B) {
    return std::pair(A.IsNegative, B.Bits) < std::pair(B.IsNegative, A.Bits);
  });
  if (Terms.size() > MaxTerms || Terms[0].IsNegative ||
      Terms[0].Bits > WordBits || Terms[1].Bits > WordBits)
    return std::nullopt;
  if (Terms.size() == MaxTerms &&
      (Terms[2].Bits > 1 || Terms[2].IsNegative != Terms[1].IsNegative))
    return std::nullopt;
  // Smaller terms carry nothing, and LLVM narrows their sum itself.
  if (Terms[0].Bits < WordBits && Terms[1].Bits < WordBits)
    return std::nullopt;
  return Terms;
}

/// The flag itself for what reads only the borrow, so that the next step sees a
/// bit.
static void replaceBorrowReaders(IRBuilder<> &Builder, Instruction &Shift,
                                 Value *Borrow,
                                 SmallVectorImpl<WeakTrackingVH> &Replaced) {
  auto Replace = [&](User *Old, bool IsSigned) {
    Old->replaceAllUsesWith(
        Builder.CreateIntCast(Borrow, Old->getType(), IsSigned));
    Replaced.emplace_back(Old);
  };
  for (User *Reader : Shift.users())
    if (match(Reader, m_And(m_Value(), m_One())))
      Replace(Reader, /*IsSigned=*/false);
  if (Shift.getOpcode() == Instruction::AShr)
    Replace(&Shift, /*IsSigned=*/true);
  else if (match(Shift.getOperand(1), m_SpecificInt(2 * WordBits - 1)))
    Replace(&Shift, /*IsSigned=*/false);
}

static void useFlag(Instruction &Sum, const Step &Terms,
                    SmallVectorImpl<WeakTrackingVH> &Replaced) {
  IRBuilder<> Builder(&Sum);
  Type *Word = Builder.getInt32Ty(), *Wide = Sum.getType();
  bool IsSubtraction = Terms[1].IsNegative;
  Value *Low = Builder.CreateZExtOrTrunc(Terms[0].Magnitude, Word);
  Value *Flag = nullptr;
  for (const Term &Next : drop_begin(Terms)) {
    Value *Both = Builder.CreateBinaryIntrinsic(
        IsSubtraction ? Intrinsic::usub_with_overflow
                      : Intrinsic::uadd_with_overflow,
        Low, Builder.CreateZExtOrTrunc(Next.Magnitude, Word));
    Low = Builder.CreateExtractValue(Both, 0);
    Value *Wrapped = Builder.CreateExtractValue(Both, 1);
    Flag = Flag ? Builder.CreateOr(Flag, Wrapped) : Wrapped;
  }

  for (User *Reader : Sum.users()) {
    auto &I = *cast<Instruction>(Reader);
    if (isa<TruncInst>(I) && I.getType()->getIntegerBitWidth() <= WordBits) {
      I.replaceAllUsesWith(Builder.CreateTrunc(Low, I.getType()));
    } else if (IsSubtraction && readsUpperWord(&I)) {
      replaceBorrowReaders(Builder, I, Flag, Replaced);
    } else if (match(&I, m_Shr(m_Value(), m_SpecificInt(WordBits)))) {
      I.replaceAllUsesWith(Builder.CreateZExt(Flag, Wide));
    }
    Replaced.emplace_back(&I);
  }
  Value *High = Builder.CreateShl(
      Builder.CreateIntCast(Flag, Wide, IsSubtraction), WordBits);
  Sum.replaceAllUsesWith(Builder.CreateOr(High, Builder.CreateZExt(Low, Wide)));
  Replaced.emplace_back(&Sum);
}

namespace wavecc {
bool chainCarries(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<Instruction *> Sums;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      // The scalar unit has one flag, which the back end saves at each step.
      if (I.getType()->isIntegerTy(2 * WordBits) && isAddOrSub(&I) &&
          any_of(I.users(), readsUpperWord) &&
          FAM.getResult<UniformityInfoAnalysis>(F).isDivergent(&I))
        Sums.push_back(&I);

  // In order, since each step shows that the next one's carry is a bit.
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction *Sum : Sums)
    if (std::optional<Step> Terms = asStep(*Sum)) {
      WideIntegersSwitch.reportDone(*Sum, "64-bit sum is a word and a carry");
      useFlag(*Sum, *Terms, Replaced);
    }
  bool Changed = !Replaced.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  return Changed;
}
} // namespace wavecc
