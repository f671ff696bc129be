//===- ShieldConstants.cpp - New constants must not change results --------===//
//
// The shield of a float is llvm.arithmetic.fence, and that of an integer is
// llvm.expect, which nothing reads this late. They count for little when LLVM
// sizes a loop, but the back end cannot be trusted with them, so one that stays
// becomes an opaque copy.
//===----------------------------------------------------------------------===//

#include "plugin/utils/ShieldConstants.h"
#include "plugin/analysis/ConstantSources.h"
#include "plugin/analysis/Folding.h"
#include "plugin/utils/Opaque.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/DomConditionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"

using namespace llvm;
using namespace wavecc;

/// On an instruction while a transform runs, and so on the copies that it
/// makes: two bit sets, of the operands that were not constants, and of those
/// among them that were choices of constants.
static constexpr StringLiteral OperandsMark = "wavecc.operands";
static constexpr unsigned MaxOperands = 16;

/// On a shield. Its value is WasChoice if stock Clang saw a choice of constants
/// here too, and did not fold it.
static constexpr StringLiteral ShieldMark = "wavecc.shield";
static constexpr StringLiteral WasChoice = "choice";
/// Keeps the two shields of a minimum or maximum from being merged.
static constexpr StringLiteral SecondMark = "wavecc.second";

/// Whether nothing that a pass exposes can make LLVM fold this operand's user.
static bool staysUnknown(const Use &Operand, LaunchData &Data) {
  const auto &I = *cast<Instruction>(Operand.getUser());
  if (isa<FPToSIInst, FPToUIInst>(I))
    return Data.decides(Operand);
  return Data.reaches(Operand) && !isFloatExtremum(I) && !widensWholeHalf(I);
}

static void markOperands(Function &F, unsigned Kind) {
  LaunchData Data(F);
  for (Instruction &I : instructions(F)) {
    uint32_t Variable = 0, Choices = 0;
    for (Use &Operand : I.operands()) {
      if (isa<Constant>(Operand) || Operand.getOperandNo() >= MaxOperands ||
          !isSensitiveToConstants(Operand) || staysUnknown(Operand, Data))
        continue;
      Variable |= 1 << Operand.getOperandNo();
      if (!constantsChosenBy(Operand).empty())
        Choices |= 1 << Operand.getOperandNo();
    }
    if (Variable)
      I.setMetadata(Kind, MDNode::get(F.getContext(),
                                      ConstantAsMetadata::get(ConstantInt::get(
                                          Type::getInt32Ty(F.getContext()),
                                          Choices << MaxOperands | Variable))));
  }
}

static IntrinsicInst *asShield(Value *V) {
  auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call && Call->hasFnAttr(ShieldMark) ? Call : nullptr;
}

/// The shield that gives V its value, perhaps as an integer.
static IntrinsicInst *shieldBehind(Value *V) {
  auto *Cast = dyn_cast<BitCastInst>(V);
  return asShield(Cast ? Cast->getOperand(0) : V);
}

static void raiseShield(Use &Operand, bool IsOldChoice) {
  IRBuilder<> Builder(cast<Instruction>(Operand.getUser()));
  Type *Kind = Operand->getType();
  CallInst *Shield = nullptr;
  // A fence still tells the class of a float, and these fold by that.
  const auto &I = *cast<Instruction>(Operand.getUser());
  if (Kind->isFPOrFPVectorTy() && !isa<FPToSIInst, FPToUIInst>(I) &&
      !isFlushingExtremum(I) && !isFusedWithZero(Operand)) {
    Shield = Builder.CreateArithmeticFence(Operand, Kind);
  } else {
    Type *Bits =
        Kind->getWithNewType(Builder.getIntNTy(Kind->getScalarSizeInBits()));
    Shield = Builder.CreateIntrinsic(
        Bits, Intrinsic::expect,
        {Builder.CreateBitCast(Operand, Bits), Constant::getNullValue(Bits)});
  }
  Shield->addFnAttr(Attribute::get(Builder.getContext(), ShieldMark,
                                   IsOldChoice ? StringRef(WasChoice) : ""));
  if (Operand.getOperandNo() == 1 && isFloatExtremum(I))
    Shield->addFnAttr(Attribute::get(Builder.getContext(), SecondMark));
  Operand.set(Builder.CreateBitCast(Shield, Kind));
}

void wavecc::raiseShields(Function &F) {
  unsigned Kind = F.getContext().getMDKindID(OperandsMark);
  for (Instruction &I : instructions(F)) {
    MDNode *Mark = I.getMetadata(Kind);
    if (!Mark)
      continue;
    I.setMetadata(Kind, nullptr);
    uint32_t Bits =
        mdconst::extract<ConstantInt>(Mark->getOperand(0))->getZExtValue();
    for (Use &Operand : I.operands()) {
      unsigned Index = Operand.getOperandNo();
      if (Index >= MaxOperands || !(Bits >> Index & 1) || shieldBehind(Operand))
        continue;
      raiseShield(Operand, Bits >> MaxOperands >> Index & 1);
    }
  }
}

/// What V is without its shield, where that takes no new instruction.
static Value *unshielded(Value *V) {
  IntrinsicInst *Shield = shieldBehind(V);
  if (!Shield)
    return V;
  Value *Hidden = Shield->getOperand(0);
  if (auto *Number = dyn_cast<Constant>(Hidden))
    return ConstantFoldCastOperand(Instruction::BitCast, Number, V->getType(),
                                   Shield->getDataLayout());
  if (auto *Cast = dyn_cast<BitCastInst>(Hidden);
      Cast && Cast->getSrcTy() == V->getType())
    return Cast->getOperand(0);
  return Hidden->getType() == V->getType() ? Hidden : V;
}

/// LLVM may have moved a shield away from its operation, which is then unknown.
static bool isSafe(Use &Operand, Constant *Number) {
  auto *I = cast<Instruction>(Operand.getUser());
  Number = ConstantExpr::getBitCast(Number, Operand->getType());
  return isSensitiveToConstants(Operand) &&
         foldsLikeGpu(Operand, *Number,
                      map_to_vector(I->operand_values(), unshielded));
}

static bool admitSafeConstants(Function &F) {
  bool Changed = false;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block) {
      if (shieldBehind(&I))
        continue;
      for (Use &Operand : I.operands()) {
        if (!shieldBehind(Operand))
          continue;
        auto *Number = dyn_cast<Constant>(unshielded(Operand));
        if (Number && isSafe(Operand, Number)) {
          Operand.set(Number);
          Changed = true;
        }
      }
      // The result may be the next shield's constant.
      if (Changed && !I.use_empty())
        if (Constant *Result = ConstantFoldInstruction(&I, I.getDataLayout()))
          I.replaceAllUsesWith(Result);
    }
  return Changed;
}

PreservedAnalyses AdmitSafeConstants::run(Function &F,
                                          FunctionAnalysisManager &) {
  return admitSafeConstants(F) ? PreservedAnalyses::allInSet<CFGAnalyses>()
                               : PreservedAnalyses::all();
}

/// Where V's bits come from, through a shield and a change of type.
static Value *bitsBehind(Value *V) {
  if (IntrinsicInst *Shield = shieldBehind(V))
    V = Shield->getOperand(0);
  auto *Cast = dyn_cast<BitCastInst>(V);
  return Cast ? Cast->getOperand(0) : V;
}

namespace {
/// What LLVM can tell from the place of an operation, until it next simplifies.
struct ControlFlow {
  /// Null once no loop will be unrolled.
  const LoopInfo *Loops;
  const DominatorTree &Dominators;
  DomConditionCache Conditions;

  ControlFlow(Function &F, FunctionAnalysisManager &FAM, bool AwaitsUnrolling)
      : Loops(AwaitsUnrolling ? &FAM.getResult<LoopAnalysis>(F) : nullptr),
        Dominators(FAM.getResult<DominatorTreeAnalysis>(F)) {
    for (BasicBlock &Block : F)
      if (auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
          Branch && Branch->isConditional())
        Conditions.registerBranch(Branch);
  }
};
} // namespace

static bool isNeeded(Use &Operand, const ControlFlow &Flow) {
  IntrinsicInst *Shield = shieldBehind(Operand);
  Value *Hidden = Shield->getOperand(0);
  auto &I = *cast<Instruction>(Operand.getUser());
  SimplifyQuery Branches(I.getDataLayout(), &Flow.Dominators);
  Branches.DC = &Flow.Conditions;
  if (!isa<Constant>(Hidden) &&
      (foldsUnlikeGpuByRange(Operand, *Hidden, Branches) ||
       (isFloatExtremum(I) &&
        bitsBehind(I.getOperand(0)) == bitsBehind(I.getOperand(1)))))
    return true;
  bool MayUnroll = Flow.Loops && Flow.Loops->getLoopFor(I.getParent());
  if (MayUnroll && isComputedFromConstants(Hidden))
    return true;
  if (!MayUnroll && !isa<Constant>(Hidden) &&
      Shield->getFnAttr(ShieldMark).getValueAsString() == WasChoice)
    return false;
  SmallVector<Constant *, 2> Constants = constantsChosenBy(Hidden);
  // One constant is enough for LLVM to convert each arm of a choice by itself.
  if (isa<FPToSIInst, FPToUIInst>(I) && !Constants.empty() &&
      any_of(valuesChosenBy(Hidden), [&](Value *Arm) {
        return !isa<Constant>(Arm) &&
               foldsUnlikeGpuByRange(Operand, *Arm, Branches);
      }))
    return true;
  return any_of(Constants, [&](Constant *Number) {
    bool HasSameBits = Number->getType()->getPrimitiveSizeInBits() ==
                       Operand->getType()->getPrimitiveSizeInBits();
    return !HasSameBits || !isSafe(Operand, Number);
  });
}

static void eraseIfUnused(Value *Cast) {
  if (isa<BitCastInst>(Cast) && Cast->use_empty())
    cast<Instruction>(Cast)->eraseFromParent();
}

/// Gives the hidden value to the users that do not need the shield.
static bool bypass(IntrinsicInst &Shield, const ControlFlow &Flow) {
  Value *Hidden = Shield.getOperand(0);
  IRBuilder<> Builder(&Shield);
  bool Changed = false;
  auto Bypass = [&](Use &Operand) {
    if (isNeeded(Operand, Flow))
      return;
    Value *Plain = unshielded(Operand);
    Operand.set(Plain != Operand
                    ? Plain
                    : Builder.CreateBitCast(Hidden, Operand->getType()));
    Changed = true;
  };
  for (Use &U : make_early_inc_range(Shield.uses())) {
    auto *Cast = dyn_cast<BitCastInst>(U.getUser());
    if (!Cast) {
      Bypass(U);
      continue;
    }
    for (Use &Operand : make_early_inc_range(Cast->uses()))
      Bypass(Operand);
    eraseIfUnused(Cast);
  }
  return Changed;
}

static void lowerShield(IntrinsicInst &Shield, const ControlFlow &Flow) {
  bypass(Shield, Flow);
  if (Flow.Loops && !Shield.use_empty())
    return;
  Value *Hidden = Shield.getOperand(0);
  IRBuilder<> Builder(&Shield);
  if (!Shield.use_empty())
    Shield.replaceAllUsesWith(opaqueCopy(Builder, Hidden));
  Shield.eraseFromParent();
  eraseIfUnused(Hidden);
}

static SmallVector<IntrinsicInst *> shieldsOf(Function &F) {
  SmallVector<IntrinsicInst *> Shields;
  for (Instruction &I : instructions(F))
    if (IntrinsicInst *Shield = asShield(&I))
      Shields.push_back(Shield);
  return Shields;
}

static bool servesExactArithmetic(const IntrinsicInst &Shield) {
  return Shield.getIntrinsicID() == Intrinsic::arithmetic_fence &&
         none_of(Shield.users(), [](const User *U) {
           return isApproximate(*cast<Instruction>(U));
         });
}

/// Without Simplifies, LLVM's optimiser stays out, as it must in the back end.
static void settle(Function &F, FunctionAnalysisManager &FAM, bool Simplifies,
                   bool AwaitsUnrolling) {
  auto Simplify = [&] {
    FAM.invalidate(F, PreservedAnalyses::allInSet<CFGAnalyses>());
    if (Simplifies)
      FAM.invalidate(F, InstCombinePass().run(F, FAM));
  };
  // The other shields stay up while these fold, as constants may reach them.
  auto AdmitSafeChoices = [&] {
    ControlFlow Flow(F, FAM, AwaitsUnrolling);
    bool Changed = false;
    for (IntrinsicInst *Shield : shieldsOf(F))
      if (!constantsChosenBy(Shield->getOperand(0)).empty())
        Changed |= bypass(*Shield, Flow);
    return Changed;
  };
  // Exact arithmetic may fold to a choice of constants that the next shield
  // has to judge.
  auto AdmitExactOperands = [&] {
    ControlFlow Flow(F, FAM, AwaitsUnrolling);
    bool Changed = false;
    for (IntrinsicInst *Shield : shieldsOf(F))
      if (servesExactArithmetic(*Shield))
        Changed |= bypass(*Shield, Flow);
    return Changed;
  };
  while (admitSafeConstants(F) || AdmitSafeChoices() || AdmitExactOperands())
    Simplify();
  ControlFlow Flow(F, FAM, AwaitsUnrolling);
  for (IntrinsicInst *Shield : shieldsOf(F))
    lowerShield(*Shield, Flow);
  Simplify();
}

bool wavecc::lowerShields(Function &F, FunctionAnalysisManager &FAM) {
  if (shieldsOf(F).empty())
    return false;
  settle(F, FAM, /*Simplifies=*/true, /*AwaitsUnrolling=*/false);
  return true;
}

bool wavecc::transformShielded(Function &F, FunctionAnalysisManager &FAM,
                               function_ref<bool()> Transform,
                               FunctionPassManager &CleanUp,
                               bool AwaitsUnrolling) {
  unsigned Kind = F.getContext().getMDKindID(OperandsMark);
  markOperands(F, Kind);
  if (!Transform()) {
    for (Instruction &I : instructions(F))
      I.setMetadata(Kind, nullptr);
    return false;
  }
  raiseShields(F);
  FAM.invalidate(F, PreservedAnalyses::none());
  CleanUp.run(F, FAM);
  if (!shieldsOf(F).empty())
    settle(F, FAM, !CleanUp.isEmpty(), AwaitsUnrolling);
  return true;
}
