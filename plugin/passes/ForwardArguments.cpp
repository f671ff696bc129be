//===- ForwardArguments.cpp - Read by-value arguments where they are ------===//
//
//   copy = alloca P;  memcpy(copy, kernarg);  pick(copy, i)
// becomes
//   pick(kernarg, i)
//
// Clang copies every by-value struct to the stack. InstCombine removes the
// copy only if no call, cast or choice stands between it and its loads.
//
// The source is constant for the whole launch and the copy is its only write,
// so each read sees the same bytes, or read uninitialised memory before.
//===----------------------------------------------------------------------===//

#include "plugin/Switches.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/MemoryAccess.h"
#include "plugin/passes/Passes.h"
#include "plugin/passes/Retype.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace wavecc;

static bool tryForward(MemCpyInst &Copy) {
  const DataLayout &DL = Copy.getDataLayout();
  auto *Slot = dyn_cast<AllocaInst>(Copy.getDest());
  auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
  if (!Slot || !Length || Copy.isVolatile() ||
      exactObjectSize(Slot, DL) != Length->getZExtValue())
    return false;
  int64_t Offset = 0;
  auto *Source = dyn_cast<Argument>(
      GetPointerBaseWithConstantOffset(Copy.getSource(), Offset, DL));
  if (!Source || spaceOf(Source) != ConstantSpace)
    return false;

  // Readers rely on the alignment of the slot.
  Align SourceAlign =
      std::max(Copy.getSourceAlign().valueOrOne(),
               commonAlignment(Source->getPointerAlignment(DL), Offset));
  if (SourceAlign < Slot->getAlign() || !isOnlyRead(*Slot, &Copy)) {
    AggregatesSwitch.reportMissed(
        Copy, SourceAlign < Slot->getAlign()
                  ? "argument is copied to a slot of stricter alignment"
                  : "argument is copied to the stack, because it may be "
                    "written or its address kept");
    return false;
  }

  AggregatesSwitch.reportDone(Copy, "argument of " +
                                        Twine(Length->getZExtValue()) +
                                        " bytes is read in place, not copied");
  Copy.eraseFromParent();
  IRBuilder<> Builder(
      &*Slot->getFunction()->getEntryBlock().getFirstInsertionPt());
  Value *Start = Offset ? Builder.CreateConstInBoundsGEP1_64(
                              Builder.getInt8Ty(), Source, Offset)
                        : Source;
  replaceWithFlat(*Slot,
                  *Builder.CreateAddrSpaceCast(Start, Builder.getPtrTy()));
  Slot->eraseFromParent();
  return true;
}

bool wavecc::forwardArguments(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    if (!AggregatesSwitch.isOnFor(F))
      continue;
    // In program order, so that a copy of a copy finds the argument too.
    SmallVector<MemCpyInst *> Copies;
    for (Instruction &I : instructions(F))
      if (auto *Copy = dyn_cast<MemCpyInst>(&I))
        Copies.push_back(Copy);
    for (MemCpyInst *Copy : Copies)
      Changed |= tryForward(*Copy);
  }
  return Changed;
}
