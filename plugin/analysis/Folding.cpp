//===- Folding.cpp - Where LLVM folds a constant unlike the GPU -----------===//
//
//   __sinf(1.7f)            the host's sine, with other last bits
//   x * 1.0f                x, neither flushed nor quieted
//   0.0f / 0.0f             a NaN of another sign
//   (__bf16)0x1010001       rounded once, where the GPU goes through float
//   (float)(half)(b << 23)  finite, where the GPU overflows
//   (unsigned)-4.0f         poison, where the GPU saturates
//   (uint64_t)-fabsf(x)     0, where the GPU gives other bits
//   1u << 32, __clz(0)      poison, where the GPU masks or counts
//   x / 0                   undefined, and takes the code around it along
//===----------------------------------------------------------------------===//

#include "plugin/analysis/Folding.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownFPClass.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

static Intrinsic::ID intrinsicOf(const Value &V) {
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

static bool isTargetArithmetic(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getCalledFunction()->isTargetIntrinsic() &&
         Call->doesNotAccessMemory() && !Call->isConvergent();
}

/// Also behind a negation or a shield.
static bool isDivisor(const Value &V) {
  return any_of(V.users(), [&](const User *Reader) {
    if (isa<UnaryOperator>(Reader) ||
        intrinsicOf(*Reader) == Intrinsic::arithmetic_fence)
      return isDivisor(*Reader);
    return match(Reader, m_FDiv(m_Value(), m_Specific(&V)));
  });
}

/// The back end may contract 1 / sqrt(x) into one approximation. For a float it
/// does so only if the root may be loose anyway.
static bool mayBecomeReciprocalRoot(const Instruction &Root) {
  return Root.hasAllowContract() &&
         !Root.getType()->getScalarType()->isFloatTy() && isDivisor(Root);
}

bool wavecc::isApproximate(const Instruction &I) {
  if (isTargetArithmetic(I))
    return true;
  const auto *Operation = dyn_cast<FPMathOperator>(&I);
  bool MayBeLoose = Operation && (Operation->getFPAccuracy() > 0 ||
                                  Operation->hasApproxFunc() ||
                                  Operation->hasAllowReciprocal());
  switch (intrinsicOf(I)) {
  case Intrinsic::not_intrinsic:
    return I.getOpcode() == Instruction::FRem ||
           (I.getOpcode() == Instruction::FDiv && MayBeLoose);
  case Intrinsic::sqrt:
    return MayBeLoose || mayBecomeReciprocalRoot(I);
  // It may round twice where denormals are flushed.
  case Intrinsic::fmuladd:
    return I.getFunction()->getDenormalMode(
               I.getType()->getScalarType()->getFltSemantics()) !=
           DenormalMode::getIEEE();
  case Intrinsic::exp:
  case Intrinsic::exp2:
  case Intrinsic::exp10:
  case Intrinsic::log:
  case Intrinsic::log2:
  case Intrinsic::log10:
  case Intrinsic::sin:
  case Intrinsic::cos:
  case Intrinsic::pow:
  case Intrinsic::powi:
    return true;
  default:
    return false;
  }
}

/// Whether it rounds, flushes or quiets, as opposed to moving bits.
static bool isFloatArithmetic(const Instruction &I) {
  if (isa<FPExtInst, FPTruncInst>(I) ||
      (I.isBinaryOp() && I.getType()->isFPOrFPVectorTy()))
    return true;
  switch (intrinsicOf(I)) {
  case Intrinsic::not_intrinsic:
  case Intrinsic::arithmetic_fence:
  case Intrinsic::copysign:
  case Intrinsic::fabs:
  case Intrinsic::is_fpclass:
    return false;
  default:
    const auto &Call = cast<IntrinsicInst>(I);
    return Call.doesNotAccessMemory() && !Call.isConvergent() &&
           any_of(Call.args(), [](const Value *Argument) {
             return Argument->getType()->isFPOrFPVectorTy();
           });
  }
}

/// Fast-math has given up the exact bits. The device libraries' operations lack
/// its flags, so the function says it for them.
static bool isFastMath(const Instruction &I) {
  return (isa<FPMathOperator>(I) && I.hasAllowReassoc()) ||
         I.getFunction()
             ->getFnAttribute("no-signed-zeros-fp-math")
             .getValueAsBool();
}

/// Whether a flag makes the result poison for one value of the first operand.
static bool hasPoisonousOperand(const Instruction &I) {
  return is_contained({Intrinsic::abs, Intrinsic::ctlz, Intrinsic::cttz},
                      intrinsicOf(I)) &&
         match(I.getOperand(1), m_One());
}

static bool convertsThroughFloat(const Instruction &I) {
  return isa<SIToFPInst, UIToFPInst>(I) &&
         I.getType()->getScalarType()->isBFloatTy();
}

bool wavecc::isSensitiveToConstants(const Use &Operand) {
  const auto &I = *cast<Instruction>(Operand.getUser());
  Type *Kind = Operand->getType();
  if (!(Kind->isIntOrIntVectorTy() || Kind->isFPOrFPVectorTy()) ||
      Kind->getScalarSizeInBits() > 64)
    return false;
  if (I.isShift() || I.isIntDivRem())
    return Operand.getOperandNo() == 1;
  if (isa<FPToSIInst, FPToUIInst>(I) || convertsThroughFloat(I) ||
      hasPoisonousOperand(I))
    return Operand.getOperandNo() == 0;
  return isFloatArithmetic(I) && !isFastMath(I);
}

bool wavecc::isInexactOnGpu(const Instruction &I) {
  if (!isFloatArithmetic(I) || isFastMath(I))
    return false;
  return isApproximate(I) ||
         I.getFunction()->getDenormalMode(APFloat::IEEEsingle()) !=
             DenormalMode::getIEEE();
}

bool wavecc::isFloatExtremum(const Instruction &I) {
  return is_contained({Intrinsic::minnum, Intrinsic::maxnum,
                       Intrinsic::minimumnum, Intrinsic::maximumnum},
                      intrinsicOf(I));
}

bool wavecc::isFlushingExtremum(const Instruction &I) {
  return isFloatExtremum(I) &&
         I.getFunction()->getDenormalMode(
             I.getType()->getScalarType()->getFltSemantics()) !=
             DenormalMode::getIEEE();
}

bool wavecc::mayFuse(const Instruction &I) {
  return isa<BinaryOperator, FPTruncInst>(I) && I.getType()->isFPOrFPVectorTy();
}

static bool isFusedProduct(const Instruction &I) {
  return is_contained({Intrinsic::fma, Intrinsic::fmuladd}, intrinsicOf(I));
}

bool wavecc::isFusedWithZero(const Use &Factor) {
  const auto &I = *cast<Instruction>(Factor.getUser());
  return isFusedProduct(I) && Factor.getOperandNo() < 2 &&
         match(I.getOperand(1 - Factor.getOperandNo()), m_AnyZeroFP());
}

static ConstantRange rangeOf(const Value &Integer, bool IsSigned,
                             const Instruction &At) {
  return computeConstantRangeIncludingKnownBits(
      &Integer, IsSigned, SimplifyQuery(At.getDataLayout(), &At));
}

/// Whether an integer of this range may lie outside the conversion's result.
static bool mayOverflow(const Instruction &Conversion,
                        const ConstantRange &Source, bool IsSigned) {
  unsigned Bits = Conversion.getType()->getScalarSizeInBits();
  if (isa<FPToUIInst>(Conversion))
    return Source.getActiveBits() > Bits ||
           (IsSigned && !Source.isAllNonNegative());
  return IsSigned ? Source.getMinSignedBits() > Bits
                  : Source.getActiveBits() >= Bits;
}

/// A conversion to float and back cancels, and then nothing saturates.
static bool cancelsWithoutSaturating(const Instruction &Conversion,
                                     Value *Float) {
  // What does not change a whole number folds away first.
  while (isa<BitCastInst, FPExtInst, FPTruncInst>(Float) ||
         is_contained({Intrinsic::rint, Intrinsic::nearbyint, Intrinsic::round,
                       Intrinsic::roundeven, Intrinsic::trunc, Intrinsic::floor,
                       Intrinsic::ceil},
                      intrinsicOf(*Float)))
    Float = cast<Instruction>(Float)->getOperand(0);
  if (!isa<SIToFPInst, UIToFPInst>(Float))
    return false;
  bool IsSigned = isa<SIToFPInst>(Float);
  return mayOverflow(
      Conversion,
      rangeOf(*cast<Instruction>(Float)->getOperand(0), IsSigned, Conversion),
      IsSigned);
}

namespace {
/// The signed ranges of a float that is always a whole number.
struct WholeNumber {
  /// From the types of the integers alone, which is all that Float2Int reads.
  ConstantRange ByType;
  ConstantRange ByValue;
};
} // namespace

/// For sums and products of converted integers and whole constants.
static std::optional<WholeNumber>
asWholeNumber(Value &Float, const Instruction &At, unsigned Depth = 0) {
  constexpr unsigned Bits = 128, MaxDepth = 12;
  if (const auto *Number = dyn_cast<ConstantFP>(&Float)) {
    APSInt Whole(Bits, /*isUnsigned=*/false);
    bool IsExact = false;
    if (Number->getValue().convertToInteger(Whole, APFloat::rmTowardZero,
                                            &IsExact) != APFloat::opOK)
      return std::nullopt;
    return WholeNumber{ConstantRange(Whole), ConstantRange(Whole)};
  }
  auto *I = dyn_cast<Instruction>(&Float);
  if (!I || Depth == MaxDepth)
    return std::nullopt;
  if (isa<SIToFPInst, UIToFPInst>(I)) {
    bool IsSigned = isa<SIToFPInst>(I);
    ConstantRange Source = rangeOf(*I->getOperand(0), IsSigned, At);
    if (Source.getBitWidth() >= Bits)
      return std::nullopt;
    auto Extension = IsSigned ? Instruction::SExt : Instruction::ZExt;
    return WholeNumber{
        ConstantRange::getFull(Source.getBitWidth()).castOp(Extension, Bits),
        Source.castOp(Extension, Bits)};
  }
  auto Operand = [&](unsigned Index) {
    return asWholeNumber(*I->getOperand(Index), At, Depth + 1);
  };
  auto Combine = [&](const std::optional<WholeNumber> &Left,
                     Instruction::BinaryOps Opcode) {
    std::optional<WholeNumber> Right =
        Left ? Operand(I->getNumOperands() - 1) : std::nullopt;
    if (Left && Right)
      Right = {Left->ByType.binaryOp(Opcode, Right->ByType),
               Left->ByValue.binaryOp(Opcode, Right->ByValue)};
    return Right;
  };
  ConstantRange Zero(APInt::getZero(Bits));
  switch (I->getOpcode()) {
  case Instruction::FNeg:
    return Combine(WholeNumber{Zero, Zero}, Instruction::Sub);
  case Instruction::FAdd:
    return Combine(Operand(0), Instruction::Add);
  case Instruction::FSub:
    return Combine(Operand(0), Instruction::Sub);
  case Instruction::FMul:
    return Combine(Operand(0), Instruction::Mul);
  default:
    // A fence is a shield, which may yet be lowered.
    return intrinsicOf(*I) == Intrinsic::arithmetic_fence ? Operand(0)
                                                          : std::nullopt;
  }
}

/// Float2Int computes in integers what is exact in a float, and those wrap.
static bool wrapsAsInteger(const Instruction &Conversion, Value &Float) {
  if (!Float.getType()->isFloatingPointTy())
    return false;
  std::optional<WholeNumber> Whole = asWholeNumber(Float, Conversion);
  return Whole &&
         Whole->ByType.getMinSignedBits() <=
             APFloat::semanticsPrecision(Float.getType()->getFltSemantics()) &&
         mayOverflow(Conversion, Whole->ByValue, /*IsSigned=*/true);
}

/// The whole number that \p Half holds, if I widens it.
static std::optional<WholeNumber> wholeHalf(const Instruction &I, Value &Half) {
  if (!isa<FPExtInst>(I) || !Half.getType()->getScalarType()->isHalfTy())
    return std::nullopt;
  auto *Narrowing = dyn_cast<FPTruncInst>(&Half);
  return asWholeNumber(Narrowing ? *Narrowing->getOperand(0) : Half, I);
}

bool wavecc::widensWholeHalf(const Instruction &I) {
  return isa<FPExtInst>(I) && wholeHalf(I, *I.getOperand(0));
}

/// Number is a float operand of the operation, or the bits of that.
static FPClassTest possibleClasses(const Instruction &Operation,
                                   const Value &Number,
                                   const SimplifyQuery &Branches) {
  SimplifyQuery Query = Branches.getWithInstruction(&Operation);
  Type *Kind = Operation.getOperand(0)->getType();
  if (Number.getType() == Kind)
    return computeKnownFPClass(&Number, fcAllFlags, Query).KnownFPClasses;
  if (!Number.getType()->isIntOrIntVectorTy(Kind->getScalarSizeInBits()))
    return fcAllFlags;
  KnownBits Known = computeKnownBits(&Number, Query);
  APInt Exponent = APFloat::getInf(Kind->getScalarType()->getFltSemantics())
                       .bitcastToAPInt();
  FPClassTest Classes = Known.isNegative() ? fcNegative | fcNan : fcAllFlags;
  return Exponent.isSubsetOf(Known.One) ? Classes & ~fcFinite : Classes;
}

/// LLVM gives 0 if the operand is never a normal number of the result's signs.
static bool foldsToWrongZero(const Instruction &Conversion,
                             FPClassTest Classes) {
  FPClassTest Signs = isa<FPToUIInst>(Conversion) ? fcPositive : fcAllFlags;
  if (Classes & Signs & fcNormal)
    return false;
  // Only 32 bits take one instruction, which gives 0 for NaN and saturates.
  if (Conversion.getType()->getScalarSizeInBits() == 32)
    return Classes & Signs & fcInf;
  return Classes & ~(fcZero | fcSubnormal);
}

bool wavecc::foldsUnlikeGpuByRange(const Use &Operand, Value &Number,
                                   const SimplifyQuery &Branches) {
  const auto &I = *cast<Instruction>(Operand.getUser());
  auto *Cast = dyn_cast<BitCastInst>(&Number);
  Value &Source = Cast ? *Cast->getOperand(0) : Number;
  if (isa<FPToSIInst, FPToUIInst>(I))
    return cancelsWithoutSaturating(I, &Source) || wrapsAsInteger(I, Source) ||
           foldsToWrongZero(I, possibleClasses(I, Source, Branches));
  // Few bits below 2^16 are at most 65,504, the largest half.
  if (std::optional<WholeNumber> Whole = wholeHalf(I, Source))
    return Whole->ByValue.abs().getActiveBits() > 16;
  if (isFusedWithZero(Operand))
    return !(possibleClasses(I, Source, Branches) & ~fcFinite);
  if (!Number.getType()->isIntOrIntVectorTy())
    return false;
  // LLVM assumes that the amount is below the width, and draws conclusions
  // from its least value.
  if (I.isShift() && Operand.getOperandNo() == 1) {
    ConstantRange Amount = rangeOf(Number, /*IsSigned=*/false, I);
    return !Amount.getUnsignedMin().isZero() &&
           Amount.getUnsignedMax().uge(Amount.getBitWidth());
  }
  // It assumes that some bit is set, and of few candidates that tells which.
  if (!hasPoisonousOperand(I) || intrinsicOf(I) == Intrinsic::abs)
    return false;
  SimplifyQuery Query(I.getDataLayout(), &I);
  return computeKnownBits(&Number, Query).countMaxPopulation() == 1 &&
         !isKnownNonZero(&Number, Query);
}

static bool allElements(Constant &Number, function_ref<bool(Constant &)> Test) {
  auto *Vector = dyn_cast<FixedVectorType>(Number.getType());
  if (!Vector)
    return isa<UndefValue>(Number) || Test(Number);
  return all_of(seq(Vector->getNumElements()), [&](unsigned Index) {
    Constant *Element = Number.getAggregateElement(Index);
    return Element && allElements(*Element, Test);
  });
}

static bool foldsExactlyFor(const Instruction &I, const APInt &Number) {
  if (I.isShift())
    return Number.ult(Number.getBitWidth());
  if (convertsThroughFloat(I))
    return APFloat(0.F).convertFromAPInt(Number, isa<SIToFPInst>(I),
                                         APFloat::rmTowardZero) ==
           APFloat::opOK;
  if (intrinsicOf(I) == Intrinsic::abs)
    return !Number.isMinSignedValue();
  bool IsSigned =
      I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::SRem;
  // The least number divided by -1 overflows.
  return !Number.isZero() && !(IsSigned && Number.isAllOnes());
}

static bool fitsResult(const Instruction &Conversion, const APFloat &Number) {
  APSInt Result(Conversion.getType()->getScalarSizeInBits(),
                isa<FPToUIInst>(Conversion));
  bool IsExact = false;
  return !(Number.convertToInteger(Result, APFloat::rmTowardZero, &IsExact) &
           APFloat::opInvalidOp);
}

static bool hasNoNanOrDenormal(Value *Number) {
  return allElements(*cast<Constant>(Number), [](Constant &Element) {
    const auto *Float = dyn_cast<ConstantFP>(&Element);
    return !Float || !(Float->isNaN() || Float->getValue().isDenormal());
  });
}

/// Whether V has been flushed and quieted already.
static bool isCanonical(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  return I && (isa<SIToFPInst, UIToFPInst, FPTruncInst>(I) || I->isBinaryOp() ||
               intrinsicOf(*I) == Intrinsic::fma);
}

/// With two constant factors an fma is a sum, which goes if their product is 0.
static bool hasVanishingProduct(const Instruction &I,
                                ArrayRef<Value *> Operands) {
  if (!isFusedProduct(I) || !all_of(Operands.take_front(2), IsaPred<Constant>))
    return false;
  Constant *Product = ConstantFoldBinaryOpOperands(
      Instruction::FMul, cast<Constant>(Operands[0]),
      cast<Constant>(Operands[1]), I.getDataLayout());
  return !Product || !Product->isNormalFP();
}

/// Whether exact arithmetic keeps its effect on the other operands.
static bool keepsOperation(const Use &Operand, Constant &Number,
                           ArrayRef<Value *> Operands) {
  auto &I = *cast<Instruction>(Operand.getUser());
  bool OthersAreCanonical = all_of(I.operands(), [&](const Use &Other) {
    return &Other == &Operand || !Other->getType()->isFPOrFPVectorTy() ||
           isCanonical(Operands[Other.getOperandNo()]);
  });
  if (isFlushingExtremum(I) && !OthersAreCanonical)
    return false;
  if (hasVanishingProduct(I, Operands) && !isCanonical(Operands[2]))
    return false;
  bool Multiplies = I.getOpcode() == Instruction::FMul ||
                    I.getOpcode() == Instruction::FDiv || isFusedProduct(I);
  bool Adds =
      I.getOpcode() == Instruction::FAdd || I.getOpcode() == Instruction::FSub;
  return allElements(Number, [&](Constant &Element) {
    const auto *Float = dyn_cast<ConstantFP>(&Element);
    if (!Float)
      return !Element.isNullValue() || OthersAreCanonical;
    if (Multiplies && Float->isExactlyValue(1))
      return OthersAreCanonical;
    // It may become a negation, which changes the sign of a NaN.
    if (Multiplies && Float->isNegative() &&
        Float->getValue().getExactLog2Abs() != INT_MIN)
      return false;
    if (!Element.isNullValue())
      return Float->getValue().isNormal();
    return !Adds || OthersAreCanonical ||
           (Number.getType() == Element.getType() &&
            !simplifyInstructionWithOperands(&I, Operands, I.getDataLayout()));
  });
}

bool wavecc::foldsLikeGpu(const Use &Operand, Constant &Number,
                          ArrayRef<Value *> Others) {
  assert(isSensitiveToConstants(Operand) && "any constant is harmless");
  auto &I = *cast<Instruction>(Operand.getUser());
  if (isa<FPToSIInst, FPToUIInst>(I))
    return allElements(Number, [&](Constant &Element) {
      const auto *Float = dyn_cast<ConstantFP>(&Element);
      return Float && fitsResult(I, Float->getValue());
    });
  if (!isFloatArithmetic(I))
    return allElements(Number, [&](Constant &Element) {
      const auto *Integer = dyn_cast<ConstantInt>(&Element);
      return Integer && foldsExactlyFor(I, Integer->getValue());
    });
  if (isApproximate(I))
    return false;

  SmallVector<Value *> Operands(Others);
  Operands[Operand.getOperandNo()] = &Number;
  if (!all_of(Operands, IsaPred<Constant>))
    return keepsOperation(Operand, Number, Operands);
  Constant *Result = ConstantFoldInstOperands(
      &I, map_to_vector(Operands, CastTo<Constant>), I.getDataLayout());
  return Result && hasNoNanOrDenormal(Result) &&
         all_of(Operands, hasNoNanOrDenormal);
}
