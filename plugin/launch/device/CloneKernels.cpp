//===- CloneKernels.cpp - Copy kernels for the launches they get ----------===//
//
//   scale<<<blocks, 256>>>(a, n);
// gives `scale` a clone whose attributes say that its blocks are 256 by 1 by 1.
//
// The clone is made after inlining, so the original is optimised as if it were
// alone. It stays as it is, and serves every launch that no guard admits.
// FinishClones.cpp derives the guard, and drops a clone that gains too little.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/ConstantSources.h"
#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/Processor.h"
#include "plugin/analysis/RegisterPressure.h"
#include "plugin/launch/ProfileOptions.h"
#include "plugin/launch/device/Clones.h"
#include "plugin/launch/device/KernelInputs.h"
#include "plugin/launch/device/ProfileVariants.h"
#include "plugin/utils/Attributes.h"
#include "plugin/utils/CleanUp.h"
#include "plugin/utils/Retype.h"
#include "plugin/utils/Switches.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/CommandLine.h"

#include <set>

using namespace llvm;
using namespace wavecc;

static cl::opt<unsigned>
    MaxVariants("wavecc-max-clones", cl::init(3),
                cl::desc("the most block shapes for which a kernel is cloned"));

/// In IR instructions. Each clone is compiled like another kernel.
static constexpr unsigned MaxKernelSize = 50000;
/// What a barrier that is dropped counts for, in vector instructions.
static constexpr double BarrierGain = 4;

/// Whether a function other than the kernel names a __shared__ variable. It
/// looks through calls, initialisers and addresses of functions.
static bool usesLdsInCallee(const Function &Kernel) {
  // Each with whether the kernel itself holds it.
  SmallVector<std::pair<const User *, bool>> Holders{{&Kernel, true}};
  std::set<std::pair<const Constant *, bool>> Seen{{&Kernel, false}};
  while (!Holders.empty()) {
    auto [Holder, InKernel] = Holders.pop_back_val();
    if (const auto *F = dyn_cast<Function>(Holder))
      for (const Instruction &I : instructions(*F))
        Holders.emplace_back(&I, InKernel);
    for (const Value *Operand : Holder->operand_values()) {
      const auto *Named = dyn_cast<Constant>(Operand);
      if (!Named || isa<ConstantData>(Named))
        continue;
      bool IsGlobal = isa<GlobalValue>(Named);
      if (IsGlobal && spaceOf(Named) == LdsSpace && !InKernel)
        return true;
      if (Seen.insert({Named, InKernel && !IsGlobal}).second)
        Holders.emplace_back(Named, InKernel && !IsGlobal);
    }
  }
  return false;
}

/// Why no clone could stand in for the kernel, or empty.
static StringRef whyNotCloned(const Function &Kernel) {
  if (!Kernel.hasFnAttribute(LaunchesAttribute))
    return "it is defined in a system header, where launches are not followed";
  if (Kernel.getFnAttribute(LaunchesAttribute).getValueAsString().empty())
    return "nothing can launch it";
  if (Kernel.isInterposable())
    return "another definition may replace it";
  if (Kernel.hasOptSize() || Kernel.hasFnAttribute(Attribute::SanitizeAddress))
    return "it is built for size or with a sanitizer";
  if (Kernel.getInstructionCount() > MaxKernelSize)
    return "it is too long";
  if (!canCopyBody(Kernel))
    return "it holds code that must not be copied";
  if (usesLdsInCallee(Kernel))
    return "a function that it calls would have to look up its __shared__ "
           "memory";

  return "";
}

/// What the users of V save if it is a constant.
static double gainOfConstant(const Value &V, const LoopInfo &Loops) {
  double Gain = 0;
  for (const User *U : V.users()) {
    const auto *I = cast<Instruction>(U);
    Gain += isa<CastInst>(I)
                ? gainOfConstant(*I, Loops)
                : timesRun(*I->getParent(), Loops) * vectorCostOf(*I);
  }
  return Gain;
}

/// A forecast, in vector instructions for each thread.
static double gainOf(const Variant &Assumed, Function &Kernel,
                     const KernelInputs &Inputs, const LoopInfo &Loops) {
  const BlockShape &Shape = Assumed.Shape;
  bool IsOneWave =
      Shape.threads() && Shape.threads() <= Processor(Kernel).Lanes &&
      BlockShape::fromAttributes(Kernel).MaxThreads > Processor(Kernel).Lanes;
  double Gain = 0;
  for (const Instruction &I : instructions(Kernel)) {
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (Shape.constantFor(I))
      Gain += 1 + gainOfConstant(I, Loops);
    else if (IsOneWave && Call &&
             Call->getIntrinsicID() == Intrinsic::amdgcn_s_barrier)
      Gain += BarrierGain * timesRun(*I.getParent(), Loops);
  }
  for (const Guard::Step &Input : make_first_range(Assumed.Arguments))
    for (const Value *Holder : Inputs.at(Input))
      Gain += gainOfConstant(*Holder, Loops);
  return Gain;
}

/// Keeps the hinted arguments that the kernel uses and the host can test, and
/// gives them their sizes.
static void resolveArguments(Variant &Hinted, const KernelInputs &Inputs) {
  auto Hints = std::exchange(Hinted.Arguments, {});
  for (const auto &[Input, Holders] : Inputs)
    if (const auto *Whole = dyn_cast<Argument>(Holders.front()))
      if (auto Hint = Hints.find({Input.Kind, Input.A});
          Hint != Hints.end() && constantOfInput(Input, *Whole, Hint->second))
        Hinted.Arguments[Input] = Hint->second;
}

/// A constant argument may be a trip count, which LLVM then unrolls, most
/// eagerly where the loop indexes a local array. That takes registers.
static bool hasRoomToUnroll(Function &Kernel, FunctionAnalysisManager &FAM) {
  return none_of(Kernel.front(), IsaPred<AllocaInst>) &&
         RegisterPressure(Kernel, FAM.getResult<UniformityInfoAnalysis>(Kernel))
                 .peak() <= FreeRegisters;
}

static void cloneKernel(Function &Kernel, const KernelProfile *Runs,
                        FunctionAnalysisManager &FAM) {
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(Kernel);
  bool MayUnroll = hasRoomToUnroll(Kernel, FAM);
  KernelInputs Inputs = inputsOf(Kernel);
  SmallVector<Variant> Variants = chooseVariants(Kernel, MaxVariants);
  for (Variant &Hinted : Variants)
    if (MayUnroll)
      resolveArguments(Hinted, Inputs);
    else
      Hinted.Arguments.clear();
  if (Runs)
    addProfileVariants(Variants, Kernel, *Runs, MaxVariants, MayUnroll, FAM);
  for (const Variant &Assumed : Variants) {
    Function &Clone = copyKernel(Kernel);
    beforeNewConstants().run(Clone, FAM);
    FAM.clear(Clone, Clone.getName());
    Assumed.Shape.applyTo(Clone);
    Clone.addFnAttr(ConstantsAttribute, Assumed.text());
    UnfinishedClone{&Kernel, Assumed, gainOf(Assumed, Kernel, Inputs, Loops)}
        .writeTo(Clone);
  }
}

/// What is known of a launch shrinks loops, and LLVM then unrolls other ones
/// than in stock Clang. Where that would change bits, F stays as it is.
static void spareIfUnrollingFolds(Function &F, FunctionAnalysisManager &FAM) {
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (const Instruction *Folded =
            foldedIfUnrolled(*L, FAM.getResult<ScalarEvolutionAnalysis>(F))) {
      LaunchSwitch.reportMissed(
          *Folded, "kernel has no clone, because the last bits of this result "
                   "depend on whether its loop is unrolled");
      LaunchSwitch.turnOffFor(F);
      return;
    }
}

namespace wavecc {
bool cloneKernels(Module &M, FunctionAnalysisManager &FAM) {
  if (RecordsLaunches)
    publishFields(M);
  for (Function &F : M)
    if (isKernel(F) && LaunchSwitch.isOnFor(F))
      spareIfUnrollingFolds(F, FAM);
  SmallVector<Function *> Kernels;
  for (Function &F : M)
    // OpenCL has no launches to look at.
    if (isKernel(F) && LaunchSwitch.isOnFor(F) && MaxVariants &&
        Processor(F).isKnown() && !F.hasMetadata("kernel_arg_addr_space"))
      Kernels.push_back(&F);
  UnitProfile Profile(M);
  for (Function *Kernel : Kernels) {
    StringRef Reason = whyNotCloned(*Kernel);
    const KernelProfile *Runs =
        Reason.empty() ? Profile.find(*Kernel) : nullptr;
    if (Runs)
      Reason = whyCold(*Kernel, *Runs, FAM.getResult<LoopAnalysis>(*Kernel));
    if (!Reason.empty())
      LaunchSwitch.reportMissed(Kernel->front().front(),
                                "kernel has no clone, because " + Reason);
    else
      cloneKernel(*Kernel, Runs, FAM);
  }
  return !Kernels.empty() || RecordsLaunches;
}
} // namespace wavecc
