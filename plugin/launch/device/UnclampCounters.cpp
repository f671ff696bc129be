//===- UnclampCounters.cpp - Find the plain step of a clamped counter -----===//
//
//   for (; i < end; i = i < end - step ? i + step : end)
// becomes
//   while (i < end - step && (i += step) < end)
//
// Libraries clamp a counter so that it cannot wrap. The clamped value only ever
// ends the loop, so every trip starts with the plain sum. Written so, the
// counter has bounds, and neighbouring threads' counters stay side by side.
//===----------------------------------------------------------------------===//

#include "plugin/utils/Switches.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

static bool unclamp(PHINode &Counter, BasicBlock &Latch) {
  Value *Next = Counter.getIncomingValueForBlock(&Latch);
  Value *HasRoom = nullptr, *Sum = nullptr, *End = nullptr;
  CmpPredicate Relation;
  BasicBlock *Leaving = nullptr;
  if (!match(Next, m_Select(m_Value(HasRoom), m_Value(Sum), m_Value(End))) ||
      !match(Latch.getTerminator(),
             m_Br(m_ICmp(Relation, m_Specific(Next), m_Specific(End)),
                  m_SpecificBB(Counter.getParent()), m_BasicBlock(Leaving))) ||
      !ICmpInst::isFalseWhenEqual(Relation) || Leaving == Counter.getParent())
    return false;
  auto *Branch = cast<BranchInst>(Latch.getTerminator());
  IRBuilder<> Builder(Branch);
  Branch->setCondition(Builder.CreateLogicalAnd(
      HasRoom, Builder.CreateICmp(Relation, Sum, End)));
  Counter.setIncomingValueForBlock(&Latch, Sum);
  return true;
}

namespace wavecc {
bool unclampCounters(Function &F, FunctionAnalysisManager &FAM) {
  if (!isClone(F))
    return false;
  bool Changed = false;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (BasicBlock *Latch = L->getLoopLatch())
      for (PHINode &Counter : L->getHeader()->phis())
        Changed |= unclamp(Counter, *Latch);
  return Changed;
}
} // namespace wavecc
