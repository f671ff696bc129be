//===- FoldBlockShape.cpp - Use what is known of the block ----------------===//
//
//   i = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
// becomes, in blocks of 256 by 1,
//   i = blockIdx.x << 8 | threadIdx.x;
//
// The shape comes from the kernel's attributes. ROCm refuses a block above the
// kernel's bound, and puts a required size in place of the launch's. A clone's
// guard admits only the clone's shape and constant arguments. The back end
// itself drops the barriers of a single wave.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/BlockShape.h"
#include "plugin/analysis/LaunchValues.h"
#include "plugin/launch/device/KeepSkippedFences.h"
#include "plugin/launch/device/KernelInputs.h"
#include "plugin/launch/device/Variants.h"
#include "plugin/utils/Attributes.h"
#include "plugin/utils/Switches.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace wavecc;

/// Returns the reads of threadIdx and blockDim that got a range.
static SmallVector<Value *> addRanges(Function &F) {
  BlockShape Shape = BlockShape::fromAttributes(F);
  SmallVector<Value *> Limited;
  for (Instruction &I : instructions(F)) {
    bool IsThreadIdx = threadIdxAxis(&I).has_value();
    std::optional<unsigned> Axis =
        IsThreadIdx ? threadIdxAxis(&I) : blockDimAxis(&I);
    if (!Axis || Shape.maxSide(*Axis) == LargestBlock)
      continue;
    unsigned Max = Shape.maxSide(*Axis);
    if (IsThreadIdx)
      cast<CallInst>(I).addRangeRetAttr({APInt(32, 0), APInt(32, Max)});
    else
      I.setMetadata(LLVMContext::MD_range,
                    MDBuilder(F.getContext())
                        .createRange(APInt(16, 1), APInt(16, Max + 1)));
    Limited.push_back(&I);
  }
  return Limited;
}

namespace wavecc {
bool limitIds(Function &F, FunctionAnalysisManager &FAM) {
  // A clone gets its ranges together with its constants.
  if (isClone(F))
    return false;
  SmallVector<Value *> Limited = addRanges(F);
  if (Limited.empty())
    return false;
  keepSkippedFences(F, Limited, FAM);
  LaunchSwitch.reportDone(*cast<Instruction>(Limited.front()),
                          "ids have the ranges of a block of at most " +
                              Twine(BlockShape::fromAttributes(F).MaxThreads) +
                              " threads");
  return true;
}
} // namespace wavecc

static bool isComputedFromBlockDim(const Value *V, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 4;
  return isa<Constant>(V) || blockDimAxis(V) ||
         (Depth < MaxDepth && isa<CastInst, BinaryOperator>(V) &&
          all_of(
              cast<User>(V)->operand_values(),
              [&](const Value *Operand) {
                return isComputedFromBlockDim(Operand, Depth + 1);
              }));
}

/// A loop that strides by the block would be vectorised once that is a
/// constant, with a second set of registers for elements that are not adjacent.
static void keepStridedLoopsScalar(const LoopInfo &Loops) {
  for (Loop *L : Loops.getLoopsInPreorder())
    if (hasVectorizeTransformation(L) == TM_Unspecified &&
        any_of(L->getHeader()->phis(), [&](PHINode &Phi) {
          BinaryOperator *Next = nullptr;
          Value *First = nullptr, *Step = nullptr;
          return Phi.getType()->isIntegerTy() &&
                 matchSimpleRecurrence(&Phi, Next, First, Step) &&
                 !isa<Constant>(Step) && L->isLoopInvariant(Step) &&
                 isComputedFromBlockDim(Step);
        }))
      for (const char *Factor :
           {"llvm.loop.vectorize.width", "llvm.loop.interleave.count"})
        addStringMetadataToLoop(L, Factor, 1);
}

/// `unroll(full)` has no limit of size. A loop that still has it got no
/// constant count in the original, and may get a huge one here. `#pragma
/// unroll` has one.
static void limitFullUnrolling(const LoopInfo &Loops) {
  constexpr StringLiteral Full = "llvm.loop.unroll.full";
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!getBooleanLoopAttribute(L, Full))
      continue;
    LLVMContext &Context = L->getHeader()->getContext();
    auto Option = [&](StringRef Name) {
      return MDNode::get(Context, MDString::get(Context, Name));
    };
    L->setLoopID(makePostTransformationMetadata(
        Context, L->getLoopID(), {Full},
        {Option("llvm.loop.unroll.enable"),
         Option("llvm.loop.unroll.runtime.disable")}));
  }
}

/// Gives a new clone its ranges and its constant arguments.
static void specialise(Function &Clone, FunctionAnalysisManager &FAM) {
  assert(isClone(Clone) && "only a guard makes an argument constant");
  Variant Assumed = Variant::parse(
      Clone.getFnAttribute(ConstantsAttribute).getValueAsString());
  Clone.removeFnAttr(ConstantsAttribute);
  addRanges(Clone);
  limitFullUnrolling(FAM.getResult<LoopAnalysis>(Clone));
  SmallVector<Value *> Specialised;
  for (Instruction &I : instructions(Clone))
    if (blockDimAxis(&I) || threadIdxAxis(&I))
      Specialised.push_back(&I);
  KernelInputs Inputs = inputsOf(Clone);
  for (const Guard::Step &Input : make_first_range(Assumed.Arguments))
    append_range(Specialised, Inputs[Input]);
  keepSkippedFences(Clone, Specialised, FAM);

  for (auto [Input, Number] : Assumed.Arguments)
    for (Value *Holder : Inputs[Input])
      if (Constant *Fixed = constantOfInput(Input, *Holder, Number))
        Holder->replaceAllUsesWith(Fixed);
}

namespace wavecc {
bool foldBlockShape(Function &F, FunctionAnalysisManager &FAM) {
  BlockShape Shape = BlockShape::fromAttributes(F);
  bool Changed = F.hasFnAttribute(ConstantsAttribute);
  if (Changed)
    specialise(F, FAM);
  if (Shape.Sides != BlockShape().Sides)
    keepStridedLoopsScalar(FAM.getResult<LoopAnalysis>(F));
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    std::optional<unsigned> Known = Shape.constantFor(I);
    if (!Known)
      continue;
    I.replaceAllUsesWith(ConstantInt::get(I.getType(), *Known));
    I.eraseFromParent();
    Changed = true;
  }
  return Changed;
}
} // namespace wavecc
