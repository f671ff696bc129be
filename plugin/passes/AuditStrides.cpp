//===- AuditStrides.cpp - Undo strength reductions that ignore wrapping ---===//
//
//   signed char c = 100;  p = &mid[c];  c += 100;  q = &mid[c];   // mid[-56]
//
// The back end's StraightLineStrengthReduce subtracts the two narrow indices
// and makes q = p + 100, which is wrong if the sum or the difference wraps.
// Just before it, each address with a sign-extended index gets a twin that it
// cannot see through. Just after it, the twin takes over wherever the new
// address is not proved equal to the old one.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/MemoryAccess.h"
#include "plugin/passes/Passes.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace wavecc;

/// On an unused comparison, which holds an address and its twin.
static constexpr StringLiteral PairMark = "wavecc.twins";

static bool hasSignExtendedIndex(const GetElementPtrInst &GEP) {
  unsigned Bits = GEP.getDataLayout().getIndexTypeSizeInBits(GEP.getType());
  return GEP.getType()->isPointerTy() &&
         any_of(GEP.indices(), [&](const Value *Index) {
           return isa<SExtInst>(Index) ||
                  (!isa<Constant>(Index) &&
                   Index->getType()->getIntegerBitWidth() < Bits);
         });
}

bool wavecc::twinAddresses(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block) {
      auto *GEP = dyn_cast<GetElementPtrInst>(&I);
      if (!GEP || !hasSignExtendedIndex(*GEP))
        continue;
      Instruction *Twin = GEP->clone();
      for (Use &Index : drop_begin(Twin->operands()))
        if (!isa<Constant>(Index))
          Index.set(new FreezeInst(Index, "", GEP->getIterator()));
      Twin->insertBefore(GEP->getIterator());
      auto *Pair = new ICmpInst(std::next(GEP->getIterator()), CmpInst::ICMP_EQ,
                                GEP, Twin);
      Pair->setMetadata(PairMark, MDNode::get(F.getContext(), {}));
      Changed = true;
    }
  return Changed;
}

static void thaw(Instruction &Twin) {
  for (Use &Index : drop_begin(Twin.operands()))
    if (auto *Freeze = dyn_cast<FreezeInst>(Index)) {
      Freeze->replaceAllUsesWith(Freeze->getOperand(0));
      Freeze->eraseFromParent();
    }
}

static bool areEqual(Value *A, Value *B, MemoryAccesses &Accesses) {
  MemoryAccess First = Accesses.describe(A, 0);
  MemoryAccess Second = Accesses.describe(B, 0);
  return First.Base == Second.Base &&
         First.Offset.Constant == Second.Offset.Constant &&
         First.Offset.Terms == Second.Offset.Terms;
}

bool wavecc::auditAddresses(Function &F, FunctionAnalysisManager &) {
  SmallVector<Instruction *> Pairs;
  unsigned Mark = F.getContext().getMDKindID(PairMark);
  // In this order an address is repaired before those that build on it.
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block)
      if (I.hasMetadata(Mark))
        Pairs.push_back(&I);
  for (Instruction *Pair : Pairs)
    thaw(*cast<Instruction>(Pair->getOperand(1)));

  MemoryAccesses Accesses(F.getDataLayout());
  SmallVector<WeakTrackingVH> MaybeDead;
  for (Instruction *Pair : Pairs) {
    auto *Address = cast<Instruction>(Pair->getOperand(0));
    auto *Twin = cast<Instruction>(Pair->getOperand(1));
    // An address before the twin is an earlier one with the very same index.
    if (Address->getParent() == Twin->getParent() &&
        Twin->comesBefore(Address) && !Twin->isIdenticalTo(Address) &&
        !areEqual(Address, Twin, Accesses))
      Address->replaceAllUsesWith(Twin);
    MaybeDead.append({Pair, Address});
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(MaybeDead);
  return !Pairs.empty();
}
