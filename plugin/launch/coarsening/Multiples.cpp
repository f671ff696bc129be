//===- Multiples.cpp - Remainders and wrapping within a group of threads --===//
//
// An integer is aligned if thread k of a group has a multiple of Factor, plus
// k. Such a value cannot wrap within the group, and neither a quotient by a
// multiple of Factor nor a comparison with one can tell its threads apart.
// Where the code does not show a number to be a multiple, the guard may test
// it.
//===----------------------------------------------------------------------===//

#include "plugin/launch/bounds/GuardWriter.h"
#include "plugin/launch/coarsening/Neighbours.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;
using enum Variation::Form;

static constexpr unsigned MaxDepth = 10;

/// Narrower integers could lose the bits that tell a group's threads apart.
static bool isIndex(const Value *V) {
  return V->getType()->isIntegerTy() &&
         V->getType()->getIntegerBitWidth() >= 8 &&
         V->getType()->getIntegerBitWidth() <= 64;
}

bool Neighbours::grant(const Needs &Needed) {
  Granted.Assumed |= Needed.Assumed;
  append_range(Granted.Multiples, Needed.Multiples);
  return true;
}

bool Neighbours::isMultiple(Value *V, Needs &Needed, unsigned Depth) {
  if (!isIndex(V) || Depth == MaxDepth)
    return false;
  if (computeKnownBits(V, DL).countMinTrailingZeros() >= Log2_32(Factor))
    return true;
  auto IsMultiple = [&](Value *Part) {
    return isMultiple(Part, Needed, Depth + 1);
  };
  Value *Left = nullptr, *Right = nullptr;
  if (isa<ZExtInst, SExtInst, TruncInst>(V) ||
      match(V, m_Shl(m_Value(), m_Value())))
    return IsMultiple(cast<Instruction>(V)->getOperand(0));
  if (match(V, m_AddLike(m_Value(Left), m_Value(Right))) ||
      match(V, m_Sub(m_Value(Left), m_Value(Right))))
    return IsMultiple(Left) && IsMultiple(Right);
  if (match(V, m_Mul(m_Value(Left), m_Value(Right))))
    return any_of(ArrayRef{Left, Right}, [&](Value *Part) {
      Needs Trial = Needed;
      if (!isMultiple(Part, Trial, Depth + 1))
        return false;
      Needed = std::move(Trial);
      return true;
    });
  if (auto *Phi = dyn_cast<PHINode>(V))
    return !Needed.MultiplePhis.insert(Phi).second ||
           all_of(Phi->incoming_values(), IsMultiple);

  if (!Needed.MayAsk || isa<Constant>(V))
    return false;
  auto *I = dyn_cast<Instruction>(V);
  Bound Exact = Ranges.boundAt(V, {I ? I->getParent() : &Kernel.front()});
  if (!Exact.isExact() || Exact.isConstant() || !Exact.hasSmallCoefficients())
    return false;
  Needed.Assumed |= Exact.Assumed;
  Needed.Multiples.push_back(Exact.Low);
  return true;
}

bool Neighbours::isAligned(Value *V, Needs &Needed, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !isIndex(I) || Depth == MaxDepth || isPrivate(I->getParent()))
    return false;
  if (isIdInGroup(I))
    return true;
  auto IsAligned = [&](Value *Part) {
    return isAligned(Part, Needed, Depth + 1);
  };
  auto IsSharedMultiple = [&](Value *Part) {
    return of(Part).Kind == Shared && isMultiple(Part, Needed);
  };
  if (auto *Phi = dyn_cast<PHINode>(I)) {
    if (of(Phi) != Variation{Linear, 1})
      return false;
    return !Needed.AlignedPhis.insert(Phi).second ||
           all_of(Phi->incoming_values(), IsAligned);
  }
  if (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(I))
    return IsAligned(I->getOperand(0));

  if (!isa<BinaryOperator>(I))
    return false;
  Value *Left = I->getOperand(0), *Right = I->getOperand(1);
  if (I->isCommutative() && of(Left).Kind == Shared)
    std::swap(Left, Right);
  const APInt *Mask = nullptr;
  switch (I->getOpcode()) {
  case Instruction::And:
    return match(Right, m_APInt(Mask)) &&
           Mask->countr_one() >= Log2_32(Factor) && IsAligned(Left);
  case Instruction::SRem:
    if (!isNonNegative(Left, *I, Needed))
      return false;
    [[fallthrough]];
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Or:
  case Instruction::Xor:
  case Instruction::URem:
    return IsAligned(Left) && IsSharedMultiple(Right);
  default:
    return false;
  }
}

bool Neighbours::isNonNegative(Value *V, Instruction &At, Needs &Needed) {
  if (computeKnownBits(V, DL).isNonNegative())
    return true;
  if (!Needed.MayAsk)
    return false;
  Bound Range = Ranges.boundAt(V, {At.getParent()});
  if (!Ranges.assumeNonNegative(Range))
    return false;
  Needed.Assumed |= Range.Assumed;
  return true;
}

/// Whether a linear V steps by its stride without wrapping, and so still does
/// once it is extended. A flag will do, since only an access relies on the
/// answer, and all the group's threads then use V.
bool Neighbours::staysInRange(Value *V, bool Signed, Instruction &At,
                              Needs &Needed, unsigned Depth) {
  Variation Own = of(V);
  if (Own.Kind == Shared)
    return true;
  if (Needs Nothing{.MayAsk = false}; isAligned(V, Nothing))
    return true;
  unsigned Bits = V->getType()->getIntegerBitWidth();
  if (!isIndex(V) || !isIntN(Bits - 1, Own.Stride * Factor))
    return false;
  auto *Step = dyn_cast<OverflowingBinaryOperator>(V);
  if (Step && isa<BinaryOperator>(V) && Depth < MaxDepth && Signed &&
      Step->hasNoSignedWrap() &&
      all_of(
          Step->operand_values(),
          [&](Value *Part) {
            return staysInRange(Part, Signed, *cast<Instruction>(V), Needed,
                                Depth + 1);
          }))
    return true;
  // Two numbers in the lower half of the type differ by less than half of it.
  return isNonNegative(V, At, Needed);
}

/// Whether I drops the low bits of an aligned value.
bool Neighbours::isRoundedAway(Instruction &I) {
  if (!isa<BinaryOperator>(I) || of(I.getOperand(1)).Kind != Shared)
    return false;
  Value *Left = I.getOperand(0), *Right = I.getOperand(1);
  const APInt *Number = nullptr;
  Needs Needed;
  bool Rounds = false;
  if (match(&I, m_Shr(m_Value(), m_APInt(Number))))
    Rounds = Number->uge(Log2_32(Factor));
  else if (match(&I, m_And(m_Value(), m_APInt(Number))))
    Rounds = Number->countr_zero() >= Log2_32(Factor);
  else if (I.getOpcode() == Instruction::UDiv)
    Rounds = isMultiple(Right, Needed);
  else if (I.getOpcode() == Instruction::SDiv)
    Rounds = isMultiple(Right, Needed) && isNonNegative(Left, I, Needed);
  return Rounds && isAligned(Left, Needed) && grant(Needed);
}

/// Whether it compares an aligned value with the edge of a group.
bool Neighbours::isDecidedForGroup(ICmpInst &Test, Needs &Needed) {
  Value *Index = Test.getOperand(0), *Limit = Test.getOperand(1);
  ICmpInst::Predicate Relation = Test.getPredicate();
  if (of(Index).Kind == Shared) {
    std::swap(Index, Limit);
    Relation = Test.getSwappedPredicate();
  }
  if (Test.isEquality() || of(Limit).Kind != Shared ||
      !isAligned(Index, Needed))
    return false;
  if (ICmpInst::isLT(Relation) || ICmpInst::isGE(Relation))
    return isMultiple(Limit, Needed);
  const APInt *Last = nullptr;
  return match(Limit, m_APInt(Last)) && Last->countr_one() >= Log2_32(Factor);
}

void Neighbours::writeGuardTo(Guard &Result) const {
  using enum Guard::Operation;
  writeGuard(Ranges.Assumptions.withoutImplied(Granted.Assumed),
             Ranges.Formulas, Result);
  for (const Formula &Each : Granted.Multiples) {
    int64_t Whole = writeFormula(Each, Ranges.Formulas, Result);
    int64_t Unit = Result.add({Number, Factor});
    int64_t Rounded =
        Result.add({Product, Result.add({Quotient, Whole, Unit}), Unit});
    Guard::Limit IsZero{Result.add({Difference, Whole, Rounded}), 0, 0};
    if (!is_contained(Result.Limits, IsZero))
      Result.Limits.push_back(IsZero);
  }
}
