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
#include "plugin/analysis/PointerTree.h"
#include "plugin/passes/Passes.h"
#include "plugin/passes/Retype.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace wavecc;

namespace {
/// A stack slot that is filled from the kernel's arguments.
struct ArgumentCopy {
  MemCpyInst *Copy;
  Argument *Source;
  int64_t Offset;
};
using CopiesBySlot = MapVector<Value *, ArgumentCopy>;
} // namespace

static std::optional<ArgumentCopy> asArgumentCopy(Instruction &I) {
  const DataLayout &DL = I.getDataLayout();
  auto *Copy = dyn_cast<MemCpyInst>(&I);
  auto *Slot = Copy ? dyn_cast<AllocaInst>(Copy->getDest()) : nullptr;
  if (!Slot || !isa<ConstantInt>(Copy->getLength()) || Copy->isVolatile() ||
      exactObjectSize(Slot, DL) != bytesWritten(I))
    return std::nullopt;
  int64_t Offset = 0;
  auto *Source = dyn_cast<Argument>(
      GetPointerBaseWithConstantOffset(Copy->getSource(), Offset, DL));
  if (!Source || spaceOf(Source) != ConstantSpace)
    return std::nullopt;

  // Readers rely on the alignment of the slot.
  if (std::max(Copy->getSourceAlign().valueOrOne(),
               commonAlignment(Source->getPointerAlignment(DL), Offset)) <
      Slot->getAlign()) {
    AggregatesSwitch.reportMissed(
        I, "argument is copied to a slot of stricter alignment");
    return std::nullopt;
  }
  return ArgumentCopy{Copy, Source, Offset};
}

/// First, and the other copies that some pointer chooses between.
static SmallVector<Value *> slotsChosenWith(Value *First,
                                            const CopiesBySlot &Copies) {
  SmallSetVector<Value *, 2> Slots;
  Slots.insert(First);
  for (size_t Next = 0; Next < Slots.size(); ++Next) {
    SmallVector<const Value *> Others;
    for (Value *Stranger : PointerTree(Slots[Next]).strangers())
      getUnderlyingObjects(Stranger, Others);
    for (const Value *Other : Others)
      if (Copies.contains(const_cast<Value *>(Other)))
        Slots.insert(const_cast<Value *>(Other));
  }
  return SmallVector<Value *>(Slots.getArrayRef());
}

static Value *readInPlace(const ArgumentCopy &Of) {
  AggregatesSwitch.reportDone(*Of.Copy,
                              "argument of " + Twine(bytesWritten(*Of.Copy)) +
                                  " bytes is read in place, not copied");
  Of.Copy->eraseFromParent();
  IRBuilder<> Builder(
      &*Of.Source->getParent()->getEntryBlock().getFirstInsertionPt());
  Value *Start = Of.Offset ? Builder.CreateConstInBoundsGEP1_64(
                                 Builder.getInt8Ty(), Of.Source, Of.Offset)
                           : Of.Source;
  return Builder.CreateAddrSpaceCast(Start, Builder.getPtrTy());
}

static bool forwardCopiesIn(Function &F) {
  CopiesBySlot Copies;
  for (Instruction &I : instructions(F))
    if (std::optional<ArgumentCopy> Found = asArgumentCopy(I))
      Copies.try_emplace(Found->Copy->getDest(), *Found);

  bool Changed = false;
  while (!Copies.empty()) {
    SmallVector<Value *> Slots = slotsChosenWith(Copies.back().first, Copies);
    SmallVector<ArgumentCopy> Group;
    SmallVector<Instruction *> Writes;
    for (Value *Slot : Slots) {
      Writes.push_back(Group.emplace_back(Copies.lookup(Slot)).Copy);
      Copies.erase(Slot);
    }
    if (!isOnlyRead(Slots, Writes)) {
      AggregatesSwitch.reportMissed(
          *Writes.front(), "argument is copied to the stack, because it may "
                           "be written or its address kept");
      continue;
    }
    replaceWithFlat(Slots, map_to_vector(Group, readInPlace));
    for (Value *Slot : Slots)
      cast<AllocaInst>(Slot)->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

bool wavecc::forwardArguments(Module &M) {
  bool Changed = false;
  for (Function &F : M)
    // Again, so that a copy of a copy finds the argument too.
    while (AggregatesSwitch.isOnFor(F) && forwardCopiesIn(F))
      Changed = true;
  return Changed;
}
