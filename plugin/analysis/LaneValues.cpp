//===- LaneValues.cpp - Integers that depend on the lane's number alone ---===//

#include "plugin/analysis/LaneValues.h"
#include "plugin/analysis/LaunchValues.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Dominators.h"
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

LaneValues LaneValues::sample(unsigned Lanes, BlockShape Shape,
                              const DominatorTree &Dominators) {
  assert(Shape.threads() && "the shape decides which threads share a wave");
  LaneValues Result(Lanes, Shape);
  Result.SampleDominators = &Dominators;
  return Result;
}

/// Nothing where a sample has the same rule as an exact answer.
std::optional<LaneValues::Row> LaneValues::sampleInstruction(Instruction &I,
                                                             unsigned Depth) {
  auto *Ty = cast<IntegerType>(I.getType());
  if (blockIdxAxis(&I))
    return Row(Lanes, ConstantInt::get(Ty, 0));
  if (std::optional<unsigned> Axis = threadIdxAxis(&I)) {
    Row Ids;
    for (unsigned Lane = 0; Lane < Lanes; ++Lane)
      Ids.push_back(
          ConstantInt::get(Ty, Shape.threadIdx(Lane % Shape.threads(), *Axis)));
    return Ids;
  }
  if (auto *Phi = dyn_cast<PHINode>(&I))
    for (auto [From, Value] : zip(Phi->blocks(), Phi->incoming_values()))
      if (!SampleDominators->dominates(Phi->getParent(), From))
        return evaluateInBlock(Value, Depth + 1);
  return std::nullopt;
}

LaneValues::Row LaneValues::evaluateInstruction(Instruction &I,
                                                unsigned Depth) {
  if (SampleDominators)
    if (std::optional<Row> Guess = sampleInstruction(I, Depth))
      return *Guess;
  if (std::optional<unsigned> Axis = threadIdxAxis(&I);
      Axis && Shape.hasWholeWaves(Lanes)) {
    Row Ids;
    for (unsigned Thread = 0; Thread < Shape.threads(); ++Thread)
      Ids.push_back(ConstantInt::get(cast<IntegerType>(I.getType()),
                                     Shape.threadIdx(Thread, *Axis)));
    return Ids;
  }
  if (!isa<BinaryOperator, ICmpInst, SelectInst, CastInst, FreezeInst, PHINode,
           MinMaxIntrinsic>(I) &&
      !isLaneCount(I))
    return {};
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  SmallVector<Row, 3> Inputs;
  size_t Threads = Lanes;
  for (Value *Operand : Call ? Call->args() : I.operands()) {
    if (Inputs.emplace_back(evaluateInBlock(Operand, Depth + 1)).empty())
      return {};
    Threads = std::max(Threads, Inputs.back().size());
  }
  if (isa<PHINode>(I))
    return !Inputs.empty() && all_equal(Inputs) ? Inputs.front() : Row();

  Row Results;
  for (unsigned Thread = 0; Thread < Threads; ++Thread) {
    SmallVector<Constant *, 3> Operands;
    for (const Row &Input : Inputs)
      Operands.push_back(Input[Thread % Input.size()]);
    if (Call)
      Operands.push_back(Call->getCalledFunction());
    auto *Result = dyn_cast_or_null<ConstantInt>(
        isLaneCount(I)
            ? countLanesBelow(*Call, Thread % Lanes, Operands)
            : ConstantFoldInstOperands(&I, Operands, I.getDataLayout()));
    if (!Result)
      return {};
    Results.push_back(Result);
  }
  return Results;
}

LaneValues::Row LaneValues::evaluateInBlock(Value *V, unsigned Depth) {
  if (!V->getType()->isIntegerTy())
    return {};
  if (auto *Number = dyn_cast<ConstantInt>(V))
    return Row(Lanes, Number);
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth > MaxDepth)
    return {};
  // The empty entry also ends a cycle of phis.
  if (Known.try_emplace(I).second) {
    Row Results = evaluateInstruction(*I, Depth);
    assert(Results.size() % Lanes == 0 && "a row must cover whole waves");
    // Where all waves agree, one stands for them.
    if (Results.size() > Lanes &&
        std::equal(Results.begin() + Lanes, Results.end(), Results.begin()))
      Results.truncate(Lanes);
    Known[I] = std::move(Results);
  }
  return Known.lookup(I);
}

LaneValues::Row LaneValues::evaluate(Value *V) {
  Row Values = evaluateInBlock(V, 0);
  return Values.size() == Lanes ? Values : Row();
}
