//===- ArgumentFields.cpp - Integers that the host passes to a kernel -----===//

#include "plugin/launch/bounds/ArgumentFields.h"
#include "plugin/analysis/Gpu.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

namespace {
/// A place in one of the kernel's arguments.
struct ArgumentByte {
  const Argument *Parameter;
  int64_t Offset;
};
} // namespace

/// Where the lowest byte of V comes from, if all its bytes follow that one.
static std::optional<ArgumentByte> sourceOf(const Value &V,
                                            const DataLayout &DL) {
  if (const auto *Whole = dyn_cast<Argument>(&V))
    return ArgumentByte{Whole, 0};
  int64_t Size = DL.getTypeStoreSize(V.getType()), Offset = 0;
  if (const auto *Load = dyn_cast<LoadInst>(&V)) {
    const auto *Base = dyn_cast<Argument>(GetPointerBaseWithConstantOffset(
        Load->getPointerOperand(), Offset, DL));
    // In the constant space, no thread can have changed it.
    if (!Base || !Base->hasByRefAttr() || spaceOf(Base) != ConstantSpace ||
        !Load->isSimple() || Offset < 0 ||
        uint64_t(Offset + Size) >
            DL.getTypeAllocSize(Base->getParamByRefType()))
      return std::nullopt;
    return ArgumentByte{Base, Offset};
  }

  const Value *Wider = nullptr;
  uint64_t Amount = 0;
  // The elements of a truncated vector lie apart in the argument.
  if (V.getType()->isVectorTy())
    return std::nullopt;
  if (match(&V, m_ExtractElt(m_Value(Wider), m_ConstantInt(Amount))))
    Amount *= Size * 8;
  else if (!match(&V, m_Trunc(m_LShr(m_Value(Wider), m_ConstantInt(Amount)))) &&
           !match(&V, m_Trunc(m_Value(Wider))))
    return std::nullopt;
  if (Amount % 8 || Amount + Size * 8 > DL.getTypeSizeInBits(Wider->getType()))
    return std::nullopt;
  std::optional<ArgumentByte> Source = sourceOf(*Wider, DL);
  if (Source)
    Source->Offset += Amount / 8;
  return Source;
}

/// LLVM may load two neighbouring ints as one long. That would be far above any
/// size, and fail every guard.
static bool isOneNumber(ArgumentByte Source, Type *Kind, const DataLayout &DL) {
  if (!Kind->isIntegerTy(64) || !Source.Parameter->hasByRefAttr())
    return true;
  Type *Member = Source.Parameter->getParamByRefType();
  APInt Offset(64, Source.Offset);
  while (Member->isAggregateType())
    if (!DL.getGEPIndexForOffset(Member, Offset))
      return false;
  return Member->getScalarType() == Kind;
}

std::optional<Guard::Step> wavecc::argumentFieldOf(const Value &V) {
  const auto *I = dyn_cast<Instruction>(&V);
  const auto *Whole = dyn_cast<Argument>(&V);
  // The address of a by-value struct is not the host's.
  if ((!I && !Whole) || (Whole && Whole->hasByRefAttr()))
    return std::nullopt;
  const DataLayout &DL =
      (I ? I->getFunction() : Whole->getParent())->getDataLayout();
  unsigned Bits = DL.getTypeSizeInBits(V.getType());
  if (!is_contained({8U, 16U, 32U, 64U}, Bits))
    return std::nullopt;
  std::optional<ArgumentByte> Source = sourceOf(V, DL);
  if (!Source || !isOneNumber(*Source, V.getType(), DL))
    return std::nullopt;
  return Guard::Step{Guard::Operation::Argument, Source->Parameter->getArgNo(),
                     Source->Offset, Bits / 8};
}
