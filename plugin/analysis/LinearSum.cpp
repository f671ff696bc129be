//===- LinearSum.cpp - Integers as sums of scaled unknowns ----------------===//
//
// Arithmetic at least as wide as the sum is exact modulo 2^Bits. Narrower
// arithmetic under an extension is taken apart only where it cannot wrap;
// otherwise it becomes an unknown that remembers its narrow sum.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/LinearSum.h"
#include "plugin/analysis/LaunchValues.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

static constexpr unsigned MaxDepth = 24;
static constexpr unsigned MaxTerms = 12;
static constexpr Wide Saturated = Wide(1) << 120;

Interval Interval::ofType(unsigned Bits, bool Signed) {
  Wide Count = Wide(1) << Bits;
  return Signed ? Interval{-Count / 2, Count / 2 - 1} : Interval{0, Count - 1};
}

Interval Interval::operator+(const Interval &Other) const {
  if (std::max(magnitude(), Other.magnitude()) >= Saturated)
    return {-Saturated, Saturated};
  return {Low + Other.Low, High + Other.High};
}

Interval Interval::operator*(Wide Factor) const {
  Wide A = 0, B = 0;
  if (__builtin_mul_overflow(Low, Factor, &A) ||
      __builtin_mul_overflow(High, Factor, &B) || std::max(A, B) >= Saturated ||
      std::min(A, B) <= -Saturated)
    return {-Saturated, Saturated};
  return {std::min(A, B), std::max(A, B)};
}

Interval Interval::operator*(const Interval &Other) const {
  Interval A = *this * Other.Low, B = *this * Other.High;
  return {std::min(A.Low, B.Low), std::max(A.High, B.High)};
}

static ConstantRange constantRange(const Value *V, const DataLayout &DL,
                                   unsigned Depth) {
  unsigned Bits = V->getType()->getScalarSizeInBits();
  if (blockSideOf(V))
    return {APInt(Bits, 1), APInt(Bits, 1025)};
  if (gridSideOf(V))
    return {APInt(Bits, 1), APInt(Bits, 0)};
  ConstantRange Range =
      computeConstantRange(V, /*ForSigned=*/false)
          .intersectWith(ConstantRange::fromKnownBits(computeKnownBits(V, DL),
                                                      /*IsSigned=*/false));
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == 3)
    return Range;
  auto OfOperand = [&](unsigned N) {
    return constantRange(I->getOperand(N), DL, Depth + 1);
  };
  if (isa<ZExtInst, SExtInst>(I))
    return Range.intersectWith(
        OfOperand(0).castOp(cast<CastInst>(I)->getOpcode(), Bits));
  if (const auto *Op = dyn_cast<BinaryOperator>(I))
    return Range.intersectWith(
        OfOperand(0).binaryOp(Op->getOpcode(), OfOperand(1)));
  return Range;
}

Interval wavecc::rangeOf(const Value *V, bool Signed, const DataLayout &DL) {
  ConstantRange Range = constantRange(V, DL, 0);
  if (Range.isEmptySet())
    return Interval::ofType(Range.getBitWidth(), Signed);
  if (Signed)
    return Interval::ofType(ComputeMaxSignificantBits(V, DL), true)
        .intersect({Range.getSignedMin().getSExtValue(),
                    Range.getSignedMax().getSExtValue()});
  return {Range.getUnsignedMin().getZExtValue(),
          Range.getUnsignedMax().getZExtValue()};
}

void LinearSum::addConstant(int64_t Amount) {
  Constant = SignExtend64(uint64_t(Constant) + uint64_t(Amount), Bits);
}

void LinearSum::addTerm(const Unknown *Of, int64_t Factor) {
  auto *It = partition_point(Terms, [&](Term T) { return T.Of->Id < Of->Id; });
  if (It == Terms.end() || It->Of != Of)
    It = Terms.insert(It, {Of, 0});
  It->Factor = SignExtend64(uint64_t(It->Factor) + uint64_t(Factor), Bits);
  if (It->Factor == 0)
    Terms.erase(It);
}

void LinearSum::add(const LinearSum &Other, int64_t Factor) {
  addConstant(uint64_t(Other.Constant) * uint64_t(Factor));
  for (Term T : Other.Terms)
    addTerm(T.Of, uint64_t(T.Factor) * uint64_t(Factor));
}

Interval LinearSum::range() const {
  Interval Result{Constant, Constant};
  for (Term T : Terms)
    Result = Result + T.Of->Range * T.Factor;
  return Result;
}

std::vector<int64_t> LinearSum::variablePart() const {
  std::vector<int64_t> Key{Bits};
  for (Term T : Terms)
    Key.insert(Key.end(), {T.Of->Id, T.Factor});
  return Key;
}

static unsigned widthOf(const Value *V) {
  return V->getType()->getScalarSizeInBits();
}

LinearSum LinearSums::of(const Value *V, unsigned Bits, Extensions Mode) {
  return expand(V, {Bits, /*Signed=*/true, Mode});
}

LinearSum LinearSums::extend(LinearSum Narrow, bool Signed, unsigned Bits) {
  LinearSum Result{Bits};
  Interval Type = Interval::ofType(Narrow.Bits, Signed);
  if (Narrow.range().within(Type)) {
    Result.add(Narrow, 1);
    return Result;
  }

  // Bits of the constant below every factor's lowest bit cannot carry.
  unsigned FreeBits = Narrow.Bits - 1;
  for (LinearSum::Term T : Narrow.Terms)
    FreeBits = std::min<unsigned>(FreeBits, countr_zero(uint64_t(T.Factor)));
  Result.Constant = Narrow.Constant & maskTrailingOnes<uint64_t>(FreeBits);
  Narrow.addConstant(-Result.Constant);

  std::vector<int64_t> Key = Narrow.variablePart();
  Key.insert(Key.end(), {Narrow.Constant, Signed});
  auto [It, IsNew] = ExtendedUnknowns.try_emplace(std::move(Key));
  if (IsNew) {
    // Extended, one unknown of the narrow width is zero only if it was before.
    const Unknown *Same = Narrow.isOneUnknown() ? Narrow.Terms[0].Of : nullptr;
    if (Same && !Same->Range.within(Interval::ofType(Narrow.Bits, true)))
      Same = nullptr;
    bool NonZero = Same && Same->NonZero;
    Type.Low += NonZero && !Signed;
    It->second = {NextId++, Type, NonZero, std::move(Narrow),
                  Same ? Same->Source : nullptr};
  }
  Result.addTerm(&It->second, 1);
  return Result;
}

LinearSum LinearSums::opaque(const Value *V, Request R) {
  if (widthOf(V) < R.Bits) {
    Request Narrow{widthOf(V), /*Signed=*/true, R.Mode, R.Depth};
    return extend(expand(V, Narrow), R.Signed || R.NonNegative, R.Bits);
  }
  auto [It, IsNew] = ValueUnknowns.try_emplace(V);
  if (IsNew) {
    // The low 64 bits of anything wider are all that a sum can see.
    bool Fits = widthOf(V) <= 64;
    It->second = {NextId++,
                  Fits ? rangeOf(V, true, DL) : Interval::ofType(64, true),
                  Fits && (gridSideOf(V) || isKnownNonZero(V, DL)), LinearSum(),
                  Fits ? V : nullptr};
  }
  LinearSum Result{R.Bits};
  Result.addTerm(&It->second, 1);
  return Result;
}

LinearSum LinearSums::multiply(const LinearSum &A, const LinearSum &B) {
  LinearSum Result{A.Bits};
  Result.add(A, B.Constant);
  for (LinearSum::Term Y : B.Terms) {
    Result.addTerm(Y.Of, uint64_t(Y.Factor) * uint64_t(A.Constant));
    for (LinearSum::Term X : A.Terms) {
      auto [It, IsNew] = Products.try_emplace(std::minmax(X.Of->Id, Y.Of->Id));
      if (IsNew)
        It->second = {NextId++,
                      X.Of->Range * Y.Of->Range,
                      X.Of->NonZero && Y.Of->NonZero,
                      LinearSum(),
                      nullptr,
                      {X.Of, Y.Of}};
      Result.addTerm(&It->second, uint64_t(X.Factor) * uint64_t(Y.Factor));
    }
  }
  return Result;
}

std::optional<LinearSum> LinearSums::expandCast(const Operator &Cast,
                                                Request R) {
  bool Modular = widthOf(&Cast) >= R.Bits;
  Request Inner{R.Bits, R.Signed, R.Mode, R.Depth + 1};
  if (const auto *Trunc = dyn_cast<TruncInst>(&Cast)) {
    bool KeepsValue =
        R.Signed ? Trunc->hasNoSignedWrap() : Trunc->hasNoUnsignedWrap();
    if (!Modular && !KeepsValue)
      return std::nullopt;
  } else if (const auto *ZExt = dyn_cast<ZExtInst>(&Cast)) {
    Inner.Signed = false;
    Inner.NonNegative = ZExt->hasNonNeg();
  } else {
    if (!Modular && !R.Signed)
      return std::nullopt;
    Inner.Signed = true;
  }
  return expand(Cast.getOperand(0), Inner);
}

std::optional<LinearSum> LinearSums::expandArithmetic(const Operator &Op,
                                                      Request R) {
  Request Inner{R.Bits, R.Signed, R.Mode, R.Depth + 1};
  if (widthOf(&Op) < R.Bits) {
    if (R.Mode == Extensions::Keep)
      return std::nullopt;
    if (const auto *Flags = dyn_cast<OverflowingBinaryOperator>(&Op)) {
      if (R.NonNegative)
        Inner.Signed = Flags->hasNoSignedWrap();
      if (!(Inner.Signed ? Flags->hasNoSignedWrap()
                         : Flags->hasNoUnsignedWrap()))
        return std::nullopt;
    } else if (Op.getOpcode() == Instruction::Or) {
      Inner.NonNegative = R.NonNegative;
    } else if (!R.Signed) {
      return std::nullopt;
    }
  }

  LinearSum Result{R.Bits};
  const Value *A = nullptr, *B = nullptr;
  const APInt *Amount = nullptr;
  if (match(&Op, m_AddLike(m_Value(A), m_Value(B)))) {
    Result.add(expand(A, Inner), 1);
    Result.add(expand(B, Inner), 1);
  } else if (match(&Op, m_Sub(m_Value(A), m_Value(B)))) {
    Result.add(expand(A, Inner), 1);
    Result.add(expand(B, Inner), -1);
  } else if (match(&Op, m_Not(m_Value(A)))) {
    Result.add(expand(A, Inner), -1);
    Result.addConstant(-1);
  } else if (match(&Op, m_Mul(m_Value(A), m_APInt(Amount)))) {
    Result.add(expand(A, Inner), expand(Op.getOperand(1), Inner).Constant);
  } else if (R.Mode != Extensions::Distribute &&
             match(&Op, m_Mul(m_Value(A), m_Value(B)))) {
    LinearSum Left = expand(A, Inner);
    Result = multiply(Left, expand(B, Inner));
  } else if (match(&Op, m_Shl(m_Value(A), m_APInt(Amount))) &&
             Amount->ult(std::min(widthOf(A), 64U))) {
    Result.add(expand(A, Inner), uint64_t(1) << Amount->getZExtValue());
  } else {
    return std::nullopt;
  }
  if (Result.Terms.size() > MaxTerms)
    return std::nullopt;
  return Result;
}

LinearSum LinearSums::expand(const Value *V, Request R) {
  if (widthOf(V) >= R.Bits)
    R = {R.Bits, /*Signed=*/true, R.Mode, R.Depth};
  if (const auto *Number = dyn_cast<ConstantInt>(V)) {
    const APInt &Bits = Number->getValue();
    return {R.Bits,
            (R.Signed ? Bits.sextOrTrunc(R.Bits) : Bits.zextOrTrunc(R.Bits))
                .getSExtValue()};
  }

  std::pair Key{V, R.Bits << 4 | unsigned(R.Mode) << 2 |
                       unsigned(R.Signed) << 1 | unsigned(R.NonNegative)};
  if (auto It = Expanded.find(Key); It != Expanded.end())
    return It->second;
  std::optional<LinearSum> Result;
  if (R.Depth < MaxDepth && isa<TruncInst, ZExtInst, SExtInst>(V))
    Result = expandCast(*cast<Operator>(V), R);
  else if (R.Depth < MaxDepth && isa<BinaryOperator>(V))
    Result = expandArithmetic(*cast<Operator>(V), R);
  if (!Result)
    Result = opaque(V, R);
  return Expanded[Key] = *Result;
}
