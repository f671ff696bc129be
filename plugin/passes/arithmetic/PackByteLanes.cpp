//===- PackByteLanes.cpp - Compute on four bytes without unpacking them ---===//
//
//   sub_sat(a, b)              // char4: eight shifts, four subtractions,
//   packing a != b ? 0xff : 0          // four comparisons, four selects,
//   packing
// become
//   two packed 16-bit subtractions, for the even and the odd bytes, and a merge
//   v_perm_b32 ~0, ~0, a ^ b ^ 0x0c0c0c0c
//
// No GPU has arithmetic on bytes, so the back end gives each a register of its
// own. But a byte in the upper half of a 16-bit lane wraps, saturates and
// compares just as the lane does, provided that nothing carries into it from
// below. Each recipe says why nothing does.
//
// Only what is already packed is rewritten: bytes that were loaded together or
// cast from a word, and what is computed from those.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/Processor.h"
#include "plugin/utils/Opaque.h"
#include "plugin/utils/Switches.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/TargetFolder.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

namespace wavecc {
extern const Switch BytesSwitch;
} // namespace wavecc

static constexpr unsigned ByteBits = 8, WordBytes = 4;
static constexpr uint32_t TopBits = 0x80808080, OddBytes = 0xff00ff00;

namespace {
/// Builds the operations on the four bytes of a word.
struct Recipes {
  IRBuilderBase &Builder;

  Value *compute(const Instruction &Operation, Value *A, Value *B);
  Value *unequal(Value *A, Value *B);

private:
  Value *wrapping(bool IsAddition, Value *A, Value *B);
  Value *saturating(const SaturatingInst &Operation, Value *A, Value *B);
  Value *onUpperBytes(Intrinsic::ID Operation, Value *A, Value *B,
                      Value *OddOfB);
  Value *merge(Value *Odd, Value *Even, uint32_t Selectors);
  std::optional<uint32_t> knownTopBits(Value *Word);

  Value *asHalves(Value *Word) {
    return Builder.CreateBitCast(Word,
                                 FixedVectorType::get(Builder.getInt16Ty(), 2));
  }
};
} // namespace

std::optional<uint32_t> Recipes::knownTopBits(Value *Word) {
  KnownBits Known =
      computeKnownBits(Word, Builder.GetInsertBlock()->getDataLayout());
  if (((Known.Zero | Known.One) & TopBits) != TopBits)
    return std::nullopt;
  return Known.One.getZExtValue() & TopBits;
}

/// Selectors 0 to 3 name the bytes of Even, and 4 to 7 those of Odd.
Value *Recipes::merge(Value *Odd, Value *Even, uint32_t Selectors) {
  // The DAG traces bytes wrongly through shifts that it may uncover behind a
  // packed operation, where repairs/SignBytes.cpp does not look.
  auto Hide = [&](Value *Halves) {
    return opaqueCopy(Builder,
                      Builder.CreateBitCast(Halves, Builder.getInt32Ty()));
  };
  return Builder.CreateIntrinsic(
      Intrinsic::amdgcn_perm,
      {Hide(Odd), Hide(Even), Builder.getInt32(Selectors)});
}

Value *Recipes::wrapping(bool IsAddition, Value *A, Value *B) {
  std::optional<uint32_t> TopA = knownTopBits(A), TopB = knownTopBits(B);
  if (TopA && TopB) {
    // Seven bits carry at most into the eighth, or borrow one that was set.
    Value *LowB = *TopB ? Builder.CreateXor(B, *TopB) : B;
    uint32_t Lent = IsAddition ? 0 : TopBits;
    Value *Shift = Builder.getInt32(Lent - *TopA);
    Value *Sum =
        Builder.CreateAdd(A, IsAddition ? Builder.CreateAdd(LowB, Shift)
                                        : Builder.CreateSub(Shift, LowB));
    return Builder.CreateXor(Sum, Lent ^ *TopA ^ *TopB);
  }
  // Nothing lies below an even byte, and adding zero to it carries nothing.
  auto Opcode = IsAddition ? Instruction::Add : Instruction::Sub;
  Value *Even = Builder.CreateBinOp(Opcode, asHalves(A), asHalves(B));
  Value *Odd = Builder.CreateBinOp(Opcode, asHalves(A),
                                   asHalves(Builder.CreateAnd(B, OddBytes)));
  return merge(Odd, Even, 0x07020500);
}

Value *Recipes::onUpperBytes(Intrinsic::ID Operation, Value *A, Value *B,
                             Value *OddOfB) {
  Value *Even = Builder.CreateBinaryIntrinsic(
      Operation, Builder.CreateShl(asHalves(A), ByteBits),
      Builder.CreateShl(asHalves(B), ByteBits));
  Value *Odd =
      Builder.CreateBinaryIntrinsic(Operation, asHalves(A), asHalves(OddOfB));
  return merge(Odd, Even, 0x07030501);
}

Value *Recipes::saturating(const SaturatingInst &Operation, Value *A,
                           Value *B) {
  bool IsAddition = Operation.getBinaryOp() == Instruction::Add;
  std::optional<uint32_t> TopA = knownTopBits(A), TopB = knownTopBits(B);
  // A sum of unlike signs cannot overflow, nor a difference of like ones.
  if (Operation.isSigned() && TopA && TopB &&
      (*TopA ^ *TopB) == (IsAddition ? TopBits : 0))
    return wrapping(IsAddition, A, B);
  // With zeros under B's byte, what lies under A's neither carries nor decides
  // whether the lane overflows.
  return onUpperBytes(Operation.getIntrinsicID(), A, B,
                      Builder.CreateAnd(B, OddBytes));
}

Value *Recipes::unequal(Value *A, Value *B) {
  // Of all selectors, only this one gives zero when both sources are all ones.
  constexpr uint32_t SelectZeros = 0x0c0c0c0c;
  Value *Ones = Builder.getInt32(~0U);
  return Builder.CreateIntrinsic(
      Intrinsic::amdgcn_perm,
      {Ones, Ones, Builder.CreateXor(A, Builder.CreateXor(B, SelectZeros))});
}

Value *Recipes::compute(const Instruction &Operation, Value *A, Value *B) {
  if (const auto *Saturating = dyn_cast<SaturatingInst>(&Operation))
    return saturating(*Saturating, A, B);
  // What lies below decides only between equal bytes.
  if (const auto *Extremum = dyn_cast<MinMaxIntrinsic>(&Operation))
    return onUpperBytes(Extremum->getIntrinsicID(), A, B, B);
  auto Opcode = cast<BinaryOperator>(Operation).getOpcode();
  if (Operation.isBitwiseLogicOp())
    return Builder.CreateBinOp(Opcode, A, B);
  return wrapping(Opcode == Instruction::Add, A, B);
}

/// How many words of bytes V is, or zero.
static unsigned wordsIn(const Value *V) {
  auto *Shape = dyn_cast<FixedVectorType>(V->getType());
  if (!Shape || !Shape->getElementType()->isIntegerTy(ByteBits) ||
      Shape->getNumElements() % WordBytes)
    return 0;
  return Shape->getNumElements() / WordBytes;
}

static bool isPacked(const Value *V) {
  if (const auto *Known = dyn_cast<Constant>(V))
    return isa<ConstantDataVector, ConstantAggregateZero, ConstantInt>(Known);
  return isa<LoadInst, BitCastInst>(V);
}

static Value *wordOf(IRBuilderBase &Builder, Value *Bytes, unsigned Place) {
  unsigned Count = wordsIn(Bytes);
  match(Bytes, m_BitCast(m_Value(Bytes)));
  // A narrow element that was never set must not poison its whole word.
  if (Bytes->getType()->getScalarSizeInBits() < WordBytes * ByteBits &&
      !isa<LoadInst, Constant>(Bytes))
    Bytes = Builder.CreateFreeze(Bytes);
  if (Count == 1)
    return Builder.CreateBitCast(Bytes, Builder.getInt32Ty());
  Value *Words = Builder.CreateBitCast(
      Bytes, FixedVectorType::get(Builder.getInt32Ty(), Count));
  return Builder.CreateExtractElement(Words, Place);
}

/// The test of equality that I turns into a mask of bytes, if it does.
static ICmpInst *maskedTestOf(Instruction &I) {
  auto *Test = isa<SExtInst>(I) ? dyn_cast<ICmpInst>(I.getOperand(0)) : nullptr;
  return Test && Test->isEquality() &&
                 Test->getOperand(0)->getType() == I.getType()
             ? Test
             : nullptr;
}

static bool hasRecipe(Instruction &I) {
  return wordsIn(&I) &&
         (maskedTestOf(I) || isa<SaturatingInst, MinMaxIntrinsic>(I) ||
          I.isBitwiseLogicOp() || I.getOpcode() == Instruction::Add ||
          I.getOpcode() == Instruction::Sub);
}

/// I's value as a cast of words, or null if its operands are not packed.
static Value *computeInWords(Instruction &I) {
  ICmpInst *Test = maskedTestOf(I);
  Instruction &Operation = Test ? *Test : I;
  Value *Left = Operation.getOperand(0), *Right = Operation.getOperand(1);
  if (!isPacked(Left) || !isPacked(Right))
    return nullptr;

  IRBuilder<TargetFolder> Builder(I.getContext(),
                                  TargetFolder(I.getDataLayout()));
  Builder.SetInsertPoint(&I);
  Recipes Bytes{Builder};
  unsigned Count = wordsIn(&I);
  Value *Words =
      PoisonValue::get(FixedVectorType::get(Builder.getInt32Ty(), Count));
  for (unsigned Place = 0; Place < Count; ++Place) {
    Value *A = wordOf(Builder, Left, Place), *B = wordOf(Builder, Right, Place);
    Value *Word = Test ? Bytes.unequal(A, B) : Bytes.compute(I, A, B);
    if (Test && Test->getPredicate() == ICmpInst::ICMP_EQ)
      Word = Builder.CreateNot(Word);
    Words = Count == 1 ? Word : Builder.CreateInsertElement(Words, Word, Place);
  }
  return Builder.CreateBitCast(Words, I.getType());
}

/// Known bits do not survive a cast to bytes and back.
static void bypassRoundTrips(Value &Bytes,
                             SmallVectorImpl<WeakTrackingVH> &Replaced) {
  Value *Words = nullptr;
  if (!match(&Bytes, m_BitCast(m_Value(Words))))
    return;
  for (User *Reader : Bytes.users())
    if (isa<BitCastInst>(Reader) && Reader->getType() == Words->getType()) {
      Reader->replaceAllUsesWith(Words);
      Replaced.emplace_back(Reader);
    }
}

namespace wavecc {
bool packByteLanes(Function &F, FunctionAnalysisManager &FAM) {
  if (!Processor(F).isKnown())
    return false;
  SmallVector<Instruction *> Operations;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      // The scalar unit has no packed operations.
      if (hasRecipe(I) &&
          FAM.getResult<UniformityInfoAnalysis>(F).isDivergent(&I))
        Operations.push_back(&I);

  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction *I : Operations)
    if (Value *Bytes = computeInWords(*I)) {
      BytesSwitch.reportDone(*I, "operation on bytes works on whole words");
      I->replaceAllUsesWith(Bytes);
      bypassRoundTrips(*Bytes, Replaced);
      Replaced.emplace_back(I);
    }
  bool Changed = !Replaced.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  return Changed;
}
} // namespace wavecc
