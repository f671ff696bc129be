//===- RoundBfloats.cpp - Round to bfloat16 without branches --------------===//
//
//   if (~u & 0x7f800000) u += 0x7fff + (u >> 16 & 1);      // HIP's headers
//   else if (u & 0xffff) u |= 0x10000;
//   return u >> 16;
// becomes
//   return u + ((isnan(u) ? 0xffff : 0x7fff) ^ (odd ? 0xffff : 0)) >> 16;
//
// where `odd` is bit 16. A number gets 0x7fff or 0x8000 as before, and so may
// infinity, whose lower half is zero. An odd NaN gets nothing, and an even one
// 0xffff, which carries into bit 16 just if a lower bit is set.
//
// A NaN with a lower half of zero can be treated as a number too. Arithmetic
// returns an operand's NaN, quieted, or one without a payload. So a result
// computed from bfloat16 values needs no test at all.
//===----------------------------------------------------------------------===//

#include "plugin/passes/arithmetic/Choice.h"
#include "plugin/utils/Switches.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

namespace wavecc {
extern const Switch HalvesSwitch;
} // namespace wavecc

static constexpr unsigned WordBits = 32, HalfBits = 16;
static constexpr uint32_t Exponent = 0x7f800000, LowerHalf = 0xffff,
                          BelowTie = 0x7fff, OddBit = 0x10000;
static constexpr unsigned MaxDepth = 6;

/// The word whose exponent the choice tests first.
static Value *testedWord(const Choice &Found) {
  Value *Word = nullptr;
  if (!match(
          &Found.start(),
          m_Br(m_ICmp(m_And(m_Value(Word), m_SpecificInt(Exponent)), m_Value()),
               m_BasicBlock(), m_BasicBlock())))
    return nullptr;
  return Word->getType()->isIntegerTy(WordBits) ? Word : nullptr;
}

static bool isRoundedToEven(Value *V, Value *Word) {
  auto Itself = m_Specific(Word);
  auto Bias = m_SpecificInt(BelowTie);
  auto Odd = m_And(m_LShr(Itself, m_SpecificInt(HalfBits)), m_One());
  return match(V, m_c_Add(m_Add(Itself, Bias), Odd)) ||
         match(V, m_c_Add(m_Add(Odd, Bias), Itself)) ||
         match(V, m_Add(m_c_Add(Itself, Odd), Bias));
}

static bool roundsAsHip(const Choice &Found, Value *Word) {
  auto ResultIf = [&](bool IsFinite, std::optional<bool> IsLowerZero) {
    return Found.resultIn([&](Value *Test) -> std::optional<bool> {
      CmpPredicate Predicate;
      uint64_t Mask = 0, Bound = 0;
      if (!match(Test,
                 m_ICmp(Predicate, m_And(m_Specific(Word), m_ConstantInt(Mask)),
                        m_ConstantInt(Bound))) ||
          !ICmpInst::isEquality(Predicate))
        return std::nullopt;
      bool AsksEqual = Predicate == ICmpInst::ICMP_EQ;
      if (Mask == Exponent && Bound == Exponent)
        return IsFinite != AsksEqual;
      if (Mask == LowerHalf && Bound == 0 && IsLowerZero)
        return *IsLowerZero == AsksEqual;
      return std::nullopt;
    });
  };
  Value *Finite = ResultIf(true, std::nullopt);
  Value *LongNan = ResultIf(false, false);
  return Finite && isRoundedToEven(Finite, Word) && LongNan &&
         match(LongNan, m_Or(m_Specific(Word), m_SpecificInt(OddBit))) &&
         ResultIf(false, true) == withoutBitCasts(Word);
}

/// The new form leaves other bits in the lower half.
static bool isOnlyUpperHalfRead(Value *V, unsigned Depth = 0) {
  return Depth < MaxDepth &&
         all_of(
             V->users(),
             [&](User *Reader) {
               const APInt *Number = nullptr;
               if (match(Reader, m_Shr(m_Specific(V), m_APInt(Number))))
                 return Number->uge(HalfBits) &&
                        !cast<Instruction>(Reader)->isExact();
               if (match(Reader, m_And(m_Specific(V), m_APInt(Number))))
                 return Number->countr_zero() >= HalfBits;
               bool IsMove =
                   isa<PHINode, SelectInst, ShuffleVectorInst>(Reader) ||
                   (isa<InsertElementInst>(Reader) &&
                    Reader->getOperand(2) != V);
               return IsMove && isOnlyUpperHalfRead(Reader, Depth + 1);
             });
}

/// Whether any NaN among the floats V has a lower half of zero.
static bool hasOnlyShortNans(Value *V, const DataLayout &Layout,
                             unsigned Depth = 0) {
  if (V->getType()->getScalarSizeInBits() != WordBits || Depth == MaxDepth)
    return false;
  if (isa<SIToFPInst, UIToFPInst, PoisonValue>(V) || match(V, m_NonNaN()))
    return true;
  if (Value *Bits = nullptr; match(V, m_BitCast(m_Value(Bits))))
    return Bits->getType()->isIntOrIntVectorTy(WordBits) &&
           computeKnownBits(Bits, Layout).countMinTrailingZeros() >= HalfBits;

  auto *I = dyn_cast<Instruction>(V);
  if (auto *Call = dyn_cast_or_null<IntrinsicInst>(I)) {
    if (!is_contained({Intrinsic::fma, Intrinsic::fmuladd, Intrinsic::fabs,
                       Intrinsic::minnum, Intrinsic::maxnum},
                      Call->getIntrinsicID()))
      return false;
  } else if (!I || !is_contained({Instruction::FAdd, Instruction::FSub,
                                  Instruction::FMul},
                                 I->getOpcode())) {
    if (!isa_and_nonnull<UnaryOperator, SelectInst, ExtractElementInst,
                         InsertElementInst, ShuffleVectorInst>(I))
      return false;
  }
  return all_of(I->operand_values(), [&](Value *Operand) {
    return !Operand->getType()->isFPOrFPVectorTy() ||
           hasOnlyShortNans(Operand, Layout, Depth + 1);
  });
}

static Value *roundWithoutBranches(PHINode &Phi, Value *Word) {
  IRBuilder<> Builder(Phi.getParent(), Phi.getParent()->getFirstInsertionPt());
  Builder.SetCurrentDebugLocation(Phi.getDebugLoc());
  Value *Real = withoutBitCasts(Word);
  if (Real->getType()->isFloatTy() &&
      hasOnlyShortNans(Real, Phi.getDataLayout())) {
    Value *Odd = Builder.CreateAnd(Builder.CreateLShr(Word, HalfBits), 1);
    return Builder.CreateAdd(Builder.CreateAdd(Word, Odd),
                             Builder.getInt32(BelowTie));
  }
  Real = Builder.CreateBitCast(Word, Builder.getFloatTy());
  Value *IfEven = Builder.CreateSelect(Builder.CreateFCmpUNO(Real, Real),
                                       Builder.getInt32(LowerHalf),
                                       Builder.getInt32(BelowTie));
  Value *OnesIfOdd = Builder.CreateAShr(
      Builder.CreateShl(Word, WordBits - 1 - HalfBits), WordBits - 1);
  return Builder.CreateAdd(
      Builder.CreateXor(IfEven, Builder.CreateAnd(OnesIfOdd, LowerHalf)), Word);
}

namespace wavecc {
bool roundBfloats(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<Choice> Roundings;
  SmallVector<WeakTrackingVH> Words;
  for (BasicBlock &Block : F)
    for (PHINode &Phi : Block.phis()) {
      if (!Phi.getType()->isIntegerTy(WordBits) || !isOnlyUpperHalfRead(&Phi))
        continue;
      std::optional<Choice> Found =
          Choice::at(Phi, FAM.getResult<DominatorTreeAnalysis>(F));
      Value *Word = Found ? testedWord(*Found) : nullptr;
      if (!Word || !roundsAsHip(*Found, Word))
        continue;
      HalvesSwitch.reportDone(Found->start(),
                              "rounding to bfloat16 needs no branch");
      Roundings.push_back(*Found);
      Words.emplace_back(Word);
    }
  Choice::replaceAll(Roundings, [&](unsigned Index) {
    return roundWithoutBranches(Roundings[Index].phi(), Words[Index]);
  });
  return !Roundings.empty();
}
} // namespace wavecc
