//===- CleanUp.cpp - LLVM's passes that follow wavecc's -------------------===//

#include "plugin/utils/CleanUp.h"
#include "plugin/utils/ShieldConstants.h"

#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Scalar/DeadStoreElimination.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/LowerConstantIntrinsics.h"
#include "llvm/Transforms/Scalar/SCCP.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Vectorize/SLPVectorizer.h"

using namespace llvm;

template <typename... Passes>
static FunctionPassManager inOrder(Passes... Each) {
  FunctionPassManager All;
  (All.addPass(std::move(Each)), ...);
  return All;
}

static auto hoisting() {
  return createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                         /*UseMemorySSA=*/true);
}

FunctionPassManager wavecc::afterRewrite() {
  return inOrder(SROAPass(SROAOptions::PreserveCFG), EarlyCSEPass(),
                 InstCombinePass(), ADCEPass());
}

/// Stores reach the loads that they now can, while the shields are up.
FunctionPassManager wavecc::afterNewScopes() {
  return inOrder(GVNPass(GVNOptions().setPRE(false)), InstCombinePass());
}

namespace {
struct UnrollKnownLoops : PassInfoMixin<UnrollKnownLoops> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    unsigned Size = F.getInstructionCount();
    inOrder(createFunctionToLoopPassAdaptor(LoopFullUnrollPass())).run(F, FAM);
    if (F.getInstructionCount() != Size)
      wavecc::afterRewrite().run(F, FAM);
    return PreservedAnalyses::none();
  }
};
} // namespace

/// What LLVM has yet to fold in the original must fold in a clone too, before
/// the shields go up. And __builtin_constant_p must answer as it does there.
FunctionPassManager wavecc::beforeNewConstants() {
  return inOrder(LowerConstantIntrinsicsPass(), UnrollKnownLoops());
}

/// Reassociation is left out: it would swap the operands of sums, and so change
/// which product the back end fuses. So is partial redundancy elimination,
/// whose phis would make uniform values divergent.
FunctionPassManager wavecc::afterNewConstants() {
  LoopPassManager Counted;
  Counted.addPass(IndVarSimplifyPass());
  Counted.addPass(LoopDeletionPass());
  Counted.addPass(LoopFullUnrollPass());
  return inOrder(
      AdmitSafeConstants(), SCCPPass(), InstCombinePass(), AdmitSafeConstants(),
      CorrelatedValuePropagationPass(), SimplifyCFGPass(),
      createFunctionToLoopPassAdaptor(std::move(Counted)), AdmitSafeConstants(),
      SROAPass(SROAOptions::ModifyCFG), GVNPass(GVNOptions().setPRE(false)),
      InstCombinePass(), AdmitSafeConstants(), hoisting(), ADCEPass(),
      SimplifyCFGPass());
}

FunctionPassManager wavecc::afterSeparating() {
  return inOrder(hoisting(), GVNPass(GVNOptions().setPRE(false)), DSEPass(),
                 InstCombinePass());
}

/// Neighbours' arithmetic on halves becomes packed.
FunctionPassManager wavecc::afterInterleaving() {
  return inOrder(ADCEPass(), EarlyCSEPass(), InstCombinePass(),
                 SimplifyCFGPass(), SLPVectorizerPass(), InstCombinePass(),
                 EarlyCSEPass());
}

FunctionPassManager wavecc::afterNarrowing() {
  return inOrder(ADCEPass(), EarlyCSEPass(), InstCombinePass(), hoisting(),
                 EarlyCSEPass());
}
