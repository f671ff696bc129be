//===- RegisterPressure.cpp - An estimate of the vector registers in use --===//

#include "plugin/analysis/RegisterPressure.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace wavecc;

unsigned wavecc::registersFor(Type *T, const DataLayout &DL) {
  if (!T->isSized() || T->isIntOrIntVectorTy(1))
    return 0;
  return divideCeil(DL.getTypeSizeInBits(T), 32);
}

/// The blocks at whose end V is live. A null Home stands for an argument's.
static SmallPtrSet<const BasicBlock *, 8> liveAtEnds(const Value &V,
                                                     const BasicBlock *Home) {
  SmallPtrSet<const BasicBlock *, 8> Live;
  SmallVector<const BasicBlock *> Worklist;
  for (const Use &U : V.uses()) {
    const auto *User = cast<Instruction>(U.getUser());
    if (const auto *Phi = dyn_cast<PHINode>(User))
      Worklist.push_back(Phi->getIncomingBlock(U));
    else if (User->getParent() != Home)
      append_range(Worklist, predecessors(User->getParent()));
  }
  while (!Worklist.empty()) {
    const BasicBlock *Block = Worklist.pop_back_val();
    if (Live.insert(Block).second && Block != Home)
      append_range(Worklist, predecessors(Block));
  }
  return Live;
}

RegisterPressure::RegisterPressure(Function &F,
                                   const UniformityInfo &Uniformity) {
  auto Registers = [&](const Value *V) {
    return isa<Instruction, Argument>(V) && Uniformity.isDivergent(V)
               ? registersFor(V->getType(), F.getDataLayout())
               : 0;
  };

  // Of the values live at a block's end, only those it names are kept by name.
  DenseMap<const BasicBlock *, unsigned> AtEnd;
  DenseMap<const BasicBlock *, SmallPtrSet<const Value *, 8>> Named;
  auto Trace = [&](const Value &V, const BasicBlock *Home) {
    unsigned Count = Registers(&V);
    if (!Count)
      return;
    auto Blocks = liveAtEnds(V, Home);
    for (const BasicBlock *Block : Blocks)
      AtEnd[Block] += Count;
    if (Blocks.contains(Home))
      Named[Home].insert(&V);
    for (const User *U : V.users())
      if (Blocks.contains(cast<Instruction>(U)->getParent()))
        Named[cast<Instruction>(U)->getParent()].insert(&V);
  };
  for (const Argument &Parameter : F.args())
    Trace(Parameter, nullptr);
  for (const Instruction &I : instructions(F))
    Trace(I, I.getParent());

  for (const BasicBlock &Block : F) {
    auto &Live = Named[&Block];
    unsigned Now = AtEnd.lookup(&Block), Peak = Now;
    for (const Instruction &I : reverse(Block)) {
      if (isa<PHINode>(I))
        break;
      if (Live.erase(&I))
        Now -= Registers(&I);
      for (const Value *Operand : I.operands())
        if (Live.insert(Operand).second)
          Now += Registers(Operand);
      Peak = std::max(Peak, Now);
    }
    BlockPeaks[&Block] = Peak;
    FunctionPeak = std::max(FunctionPeak, Peak);
  }
}
