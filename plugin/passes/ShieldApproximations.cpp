//===- ShieldApproximations.cpp - Keep the GPU's own rounding -------------===//
//
//   __expf(blockDim.x)
//
// has other last bits when LLVM computes it than when the GPU does. A kernel
// that learns new constants must give the bits that it gave without them, so
// the operands of approximate operations go behind a fence, unless they come
// from the launch's data. At the end of the optimiser, the fences stay only
// where they hide a constant.
//===----------------------------------------------------------------------===//

#include "plugin/passes/Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace wavecc;

static constexpr StringLiteral ShieldMark = "wavecc.shield";
static constexpr unsigned MaxDepth = 4, MaxDataDepth = 32;

static bool isApproximate(const Instruction &I) {
  const auto *Operation = dyn_cast<FPMathOperator>(&I);
  // Fast-math has given up the exact bits.
  if (!Operation || Operation->hasAllowReassoc())
    return false;
  bool MayBeLoose = Operation->getFPAccuracy() > 0 ||
                    Operation->hasApproxFunc() ||
                    Operation->hasAllowReciprocal();
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return I.getOpcode() == Instruction::FRem ||
           (I.getOpcode() == Instruction::FDiv && MayBeLoose);
  switch (Call->getIntrinsicID()) {
  case Intrinsic::sqrt:
    return MayBeLoose;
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
    return Call->getCalledFunction()->isTargetIntrinsic() &&
           Call->doesNotAccessMemory() && !Call->isConvergent();
  }
}

namespace {
/// Finds floats that come from the launch's data, whatever its shape is.
struct DataFlow {
  SmallPtrSet<const Value *, 8> Written;
  DenseMap<const Value *, bool> Known;

  explicit DataFlow(const Function &F) {
    for (const Instruction &I : instructions(F))
      if (I.mayWriteToMemory())
        for (const Value *Operand : I.operand_values())
          if (Operand->getType()->isPointerTy())
            Written.insert(getUnderlyingObject(Operand, /*MaxLookup=*/0));
  }
  bool isData(const Value *V, unsigned Depth = 0);
  bool derive(const Instruction &I, unsigned Depth);
};
} // namespace

bool DataFlow::derive(const Instruction &I, unsigned Depth) {
  auto IsData = [&](const Value *V) { return isData(V, Depth + 1); };
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    // A load might otherwise turn out to read a table, or what was just stored.
    const Value *Object = getUnderlyingObject(Load->getPointerOperand(), 0);
    return isa<Argument>(Object) && !Written.contains(Object);
  }
  // A choice that has a constant already gets no new one.
  if (isa<SelectInst>(I))
    return IsData(I.getOperand(0)) &&
           all_of(drop_begin(I.operand_values()), [&](const Value *V) {
             return isa<Constant>(V) || IsData(V);
           });
  if (isa<PHINode, InsertElementInst, ShuffleVectorInst>(I))
    return all_of(I.operand_values(), IsData);
  return (isa<BinaryOperator, UnaryOperator, CastInst, FCmpInst>(I) ||
          isa<IntrinsicInst>(I)) &&
         any_of(I.operand_values(), IsData);
}

bool DataFlow::isData(const Value *V, unsigned Depth) {
  if (!V->getType()->isFPOrFPVectorTy() && !isa<FCmpInst>(V))
    return false;
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == MaxDataDepth)
    return isa<Argument>(V);
  if (auto [Entry, IsNew] = Known.try_emplace(V, false); !IsNew)
    return Entry->second;
  bool Result = derive(*I, Depth);
  return Known[V] = Result;
}

void wavecc::shieldApproximations(Function &F) {
  // The libraries' operations lack the flags of a fast-math build.
  if (F.getFnAttribute("no-signed-zeros-fp-math").getValueAsBool())
    return;
  DataFlow Flow(F);
  for (Instruction &I : instructions(F)) {
    if (!isApproximate(I))
      continue;
    IRBuilder<> Builder(&I);
    for (Use &Operand : I.operands()) {
      if (isa<Constant>(Operand) || !Operand->getType()->isFPOrFPVectorTy() ||
          Flow.isData(Operand))
        continue;
      CallInst *Fence =
          Builder.CreateArithmeticFence(Operand, Operand->getType());
      Fence->addFnAttr(Attribute::get(F.getContext(), ShieldMark));
      Operand.set(Fence);
    }
  }
}

/// Whether the back end might find a constant in V, or a choice of one.
static bool hidesConstant(const Value *V, unsigned Depth = 0) {
  if (isa<Constant>(V))
    return true;
  if (Depth == MaxDepth || !isa<SelectInst, PHINode, CastInst, UnaryOperator,
                                InsertElementInst, ShuffleVectorInst>(V))
    return false;
  return any_of(cast<User>(V)->operand_values(), [&](const Value *Operand) {
    return Operand->getType()->isFPOrFPVectorTy() &&
           !isa<UndefValue>(Operand) && hidesConstant(Operand, Depth + 1);
  });
}

bool wavecc::unshieldApproximations(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Fence = dyn_cast<IntrinsicInst>(&I);
    if (!Fence || Fence->getIntrinsicID() != Intrinsic::arithmetic_fence ||
        !Fence->hasFnAttr(ShieldMark) || hidesConstant(Fence->getOperand(0)))
      continue;
    Fence->replaceAllUsesWith(Fence->getOperand(0));
    Fence->eraseFromParent();
    Changed = true;
  }
  return Changed;
}
