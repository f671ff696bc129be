//===- CleanUp.cpp - LLVM's passes that follow wavecc's -------------------===//

#include "plugin/CleanUp.h"

#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/SCCP.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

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

/// Reassociation is left out: it would swap the operands of sums, and so change
/// which product the back end fuses. So is partial redundancy elimination,
/// whose phis would make uniform values divergent.
FunctionPassManager wavecc::afterNewConstants() {
  LoopPassManager Counted;
  Counted.addPass(IndVarSimplifyPass());
  Counted.addPass(LoopDeletionPass());
  Counted.addPass(LoopFullUnrollPass());
  return inOrder(
      SCCPPass(), InstCombinePass(), CorrelatedValuePropagationPass(),
      SimplifyCFGPass(), createFunctionToLoopPassAdaptor(std::move(Counted)),
      SROAPass(SROAOptions::ModifyCFG), GVNPass(GVNOptions().setPRE(false)),
      InstCombinePass(), hoisting(), ADCEPass(), SimplifyCFGPass());
}

FunctionPassManager wavecc::afterNarrowing() {
  return inOrder(ADCEPass(), EarlyCSEPass(), InstCombinePass(), hoisting(),
                 EarlyCSEPass());
}
