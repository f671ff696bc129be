//===- Elements.cpp - Follow one lane of a vector, or one byte of a word --===//

#include "plugin/analysis/Elements.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

static constexpr unsigned ByteBits = 8, WordBits = 32;
/// Ends a search in unreachable code, where a value may be its own operand.
static constexpr unsigned MaxSteps = 128;

static unsigned lanesOf(const Value *V) {
  auto *Shape = dyn_cast<FixedVectorType>(V->getType());
  return Shape ? Shape->getNumElements() : 1;
}

static std::optional<Element> beforeMove(Element Moved) {
  Value *Vector = nullptr, *Inserted = nullptr;
  uint64_t Index = 0;
  if (match(Moved.Whole, m_ExtractElt(m_Value(Vector), m_ConstantInt(Index))) &&
      Index < lanesOf(Vector))
    return Element{Vector, unsigned(Index)};
  if (match(Moved.Whole, m_InsertElt(m_Value(Vector), m_Value(Inserted),
                                     m_ConstantInt(Index))))
    return Index == Moved.Lane ? Element{Inserted, 0}
                               : Element{Vector, Moved.Lane};
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(Moved.Whole);
  if (!Shuffle || Shuffle->getMaskValue(Moved.Lane) == PoisonMaskElem)
    return std::nullopt;
  unsigned From = Shuffle->getMaskValue(Moved.Lane);
  unsigned Lanes = lanesOf(Shuffle->getOperand(0));
  return Element{Shuffle->getOperand(From / Lanes), From % Lanes};
}

Element Element::origin() const {
  Element Found = *this;
  for (unsigned Step = 0; Step < MaxSteps; ++Step) {
    std::optional<Element> Earlier = beforeMove(Found);
    if (!Earlier)
      break;
    Found = *Earlier;
  }
  return Found;
}

Element Element::operand(unsigned Index) const {
  return {cast<User>(Whole)->getOperand(Index), Lane};
}

static const APInt *constantOf(Element Number) {
  auto *Known = dyn_cast<Constant>(Number.Whole);
  if (Known && Known->getType()->isVectorTy())
    Known = Known->getAggregateElement(Number.Lane);
  auto *Integer = dyn_cast_or_null<ConstantInt>(Known);
  return Integer ? &Integer->getValue() : nullptr;
}

/// Where in its first operand the eight bits from Bit on of Number lie, if they
/// are a copy of some.
static std::optional<unsigned> bitInOperand(Element Number, unsigned Bit) {
  auto *I = dyn_cast<Instruction>(Number.Whole);
  if (!I || !isa<TruncInst, ZExtInst, SExtInst, BinaryOperator>(I))
    return std::nullopt;
  unsigned Width = I->getOperand(0)->getType()->getScalarSizeInBits();
  int64_t From = Bit;
  if (isa<BinaryOperator>(I)) {
    const APInt *Right = constantOf(Number.operand(1));
    if (!Right)
      return std::nullopt;
    if (I->getOpcode() == Instruction::Shl)
      From -= Right->getLimitedValue(Width);
    else if (I->isShift())
      From += Right->getLimitedValue(Width);
    else if (I->getOpcode() != Instruction::And ||
             !Right->extractBits(ByteBits, Bit).isAllOnes())
      return std::nullopt;
  }
  if (From < 0 || From + ByteBits > Width)
    return std::nullopt;
  return From;
}

static bool fitsUnsignedByte(Element Number, const DataLayout &Layout) {
  APInt Lanes = APInt::getOneBitSet(lanesOf(Number.Whole), Number.Lane);
  return computeKnownBits(Number.Whole, Lanes, SimplifyQuery(Layout))
             .countMaxActiveBits() <= ByteBits;
}

std::optional<ExtendedByte> wavecc::asExtendedByte(Element Number,
                                                   const DataLayout &Layout) {
  assert(Number.Whole->getType()->getScalarSizeInBits() > ByteBits &&
         "a lone byte has no extension");
  Number = Number.origin();
  bool IsSigned = !fitsUnsignedByte(Number, Layout);
  if (IsSigned && ComputeMaxSignificantBits(Number.Whole, Layout) > ByteBits)
    return std::nullopt;

  unsigned Bit = 0;
  for (unsigned Step = 0; Step < MaxSteps; ++Step) {
    std::optional<unsigned> From = bitInOperand(Number, Bit);
    if (!From)
      break;
    Bit = *From;
    Number = Number.operand(0).origin();
  }
  Type *Source = Number.Whole->getType();
  Bit += Number.Lane * Source->getScalarSizeInBits();
  if (Bit % ByteBits || Source->getPrimitiveSizeInBits() % WordBits)
    return std::nullopt;
  return ExtendedByte{Number.Whole, Bit / WordBits, Bit % WordBits / ByteBits,
                      IsSigned};
}
