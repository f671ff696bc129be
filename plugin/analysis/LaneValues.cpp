//===- LaneValues.cpp - Integers that depend on the lane's number alone ---===//

#include "plugin/analysis/LaneValues.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace wavecc;

static constexpr unsigned MaxDepth = 24;

static bool isLaneCount(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && (Call->getIntrinsicID() == Intrinsic::amdgcn_mbcnt_lo ||
                  Call->getIntrinsicID() == Intrinsic::amdgcn_mbcnt_hi);
}

/// mbcnt adds up the bits of a mask that stand for lower lanes.
static Constant *countLanesBelow(IntrinsicInst &Call, unsigned Lane,
                                 ArrayRef<Constant *> Operands) {
  uint64_t Mask = Operands[0]->getUniqueInteger().getZExtValue();
  if (Call.getIntrinsicID() == Intrinsic::amdgcn_mbcnt_hi)
    Mask <<= 32;
  return ConstantInt::get(
      Call.getType(), Operands[1]->getUniqueInteger() +
                          popcount(Mask & maskTrailingOnes<uint64_t>(Lane)));
}

LaneValues::Row LaneValues::evaluate(Instruction &I, unsigned Depth) {
  if (!isa<BinaryOperator, ICmpInst, SelectInst, CastInst, FreezeInst, PHINode,
           MinMaxIntrinsic>(I) &&
      !isLaneCount(I))
    return {};
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  SmallVector<Row, 3> Inputs;
  for (Value *Operand : Call ? Call->args() : I.operands())
    if (Inputs.emplace_back(of(Operand, Depth + 1)).empty())
      return {};
  if (isa<PHINode>(I))
    return !Inputs.empty() && all_equal(Inputs) ? Inputs.front() : Row();

  Row Results;
  for (unsigned Lane = 0; Lane < Lanes; ++Lane) {
    SmallVector<Constant *, 3> Operands;
    for (const Row &Input : Inputs)
      Operands.push_back(Input[Lane]);
    if (Call)
      Operands.push_back(Call->getCalledFunction());
    auto *Result = dyn_cast_or_null<ConstantInt>(
        isLaneCount(I)
            ? countLanesBelow(*Call, Lane, Operands)
            : ConstantFoldInstOperands(&I, Operands, I.getDataLayout()));
    if (!Result)
      return {};
    Results.push_back(Result);
  }
  return Results;
}

LaneValues::Row LaneValues::of(Value *V, unsigned Depth) {
  if (!V->getType()->isIntegerTy())
    return {};
  if (auto *Number = dyn_cast<ConstantInt>(V))
    return Row(Lanes, Number);
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth > MaxDepth)
    return {};
  // The empty entry also ends a cycle of phis.
  if (Known.try_emplace(I).second) {
    Row Results = evaluate(*I, Depth);
    Known[I] = std::move(Results);
  }
  return Known.lookup(I);
}
