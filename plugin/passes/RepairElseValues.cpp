//===- RepairElseValues.cpp - Keep an else's values in their block --------===//
//
//   if (a && b) x = f(); else x = blockIdx.y;    // two edges lead to the else
//
// The structuriser hoists a value that costs nothing out of an else, and then
// passes it along only one of the paths that lead there. That is right in a
// plain diamond. Elsewhere the phi takes the value through a freeze, which
// cannot leave the block before its operand has.
//===----------------------------------------------------------------------===//

#include "plugin/passes/Passes.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

/// Whether the structuriser may take Side for an else, and be wrong.
static bool isIrregularElse(const BasicBlock &Side, const BasicBlock &Merge) {
  for (const BasicBlock *Test : predecessors(&Side))
    for (const BasicBlock *Other : successors(Test))
      if (Other != &Side && Other != &Merge &&
          !(Side.getSinglePredecessor() && Other->getSinglePredecessor() &&
            Other->getSingleSuccessor() == &Merge && Merge.hasNPredecessors(2)))
        return true;
  return false;
}

static bool mayBeHoisted(const Instruction &I,
                         const TargetTransformInfo &Costs) {
  auto IsBeside = [&](const Value *Operand) {
    const auto *Source = dyn_cast<Instruction>(Operand);
    return Source && Source->getParent() == I.getParent();
  };
  return !isa<PHINode>(I) && none_of(I.operands(), IsBeside) &&
         Costs.getInstructionCost(&I, TargetTransformInfo::TCK_Latency) == 0;
}

bool wavecc::repairElseValues(Function &F, FunctionAnalysisManager &FAM) {
  const TargetTransformInfo &Costs = FAM.getResult<TargetIRAnalysis>(F);
  bool Changed = false;
  for (BasicBlock &Side : F) {
    BasicBlock *Merge = Side.getSingleSuccessor();
    if (!Merge || !isIrregularElse(Side, *Merge))
      continue;
    IRBuilder<> Builder(Side.getTerminator());
    for (PHINode &Phi : Merge->phis()) {
      auto *I = dyn_cast<Instruction>(Phi.getIncomingValueForBlock(&Side));
      if (I && I->getParent() == &Side && mayBeHoisted(*I, Costs)) {
        Phi.setIncomingValueForBlock(&Side, Builder.CreateFreeze(I));
        Changed = true;
      }
    }
  }
  return Changed;
}
