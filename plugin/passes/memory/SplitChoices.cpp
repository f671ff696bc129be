//===- SplitChoices.cpp - Choose between values, and not their addresses --===//
//
//   float4 x = i < n ? a[i] : zero;      // a flat load from either address
// becomes
//   if (i < n) x = a[i]; else x = zero;
//
// C++ chooses between the two lvalues first, and that keeps the local one in
// scratch. SROA cannot read both sides, as a[i] may not exist. With a branch,
// each side is read just when it was before. Reads that move up to join the
// first pass nothing that has an effect.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/Gpu.h"
#include "plugin/utils/Switches.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace wavecc;

namespace wavecc {
extern const Switch AggregatesSwitch;
} // namespace wavecc

/// In IR instructions. LLVM sinks the arithmetic of a longer block past the new
/// branches but not its loads, which then all hold registers at once.
static constexpr int MaxBlockSize = 512;

namespace {
struct ChosenRead {
  Use *Source;
  SelectInst *Choice;
  int64_t Offset;

  Instruction &reader() const { return *cast<Instruction>(Source->getUser()); }
};
} // namespace

static std::optional<ChosenRead> asChosenRead(Instruction &I) {
  if (!isa<LoadInst, MemTransferInst>(I) || ordersMemory(I))
    return std::nullopt;
  Use &Source = I.getOperandUse(isa<LoadInst>(I) ? 0 : 1);
  int64_t Offset = 0;
  auto *Choice = dyn_cast<SelectInst>(
      GetPointerBaseWithConstantOffset(Source, Offset, I.getDataLayout()));
  auto IsLocal = [](Value *V) {
    return isa<AllocaInst>(getUnderlyingObject(V));
  };
  if (!Choice || !isFlatPointer(Choice) || !isFlatPointer(Source) ||
      IsLocal(Choice->getTrueValue()) == IsLocal(Choice->getFalseValue()))
    return std::nullopt;
  return ChosenRead{&Source, Choice, Offset};
}

static void split(ArrayRef<ChosenRead> Reads) {
  Instruction &First = Reads.front().reader();
  AggregatesSwitch.reportDone(First, "choice between a local object and other "
                                     "memory is now a branch");
  SelectInst &Choice = *Reads.front().Choice;
  // A copy of no bytes may have had a poison pointer.
  Value *Condition = IRBuilder<>(&First).CreateFreeze(Choice.getCondition());
  std::array<Instruction *, 2> Ends{};
  SplitBlockAndInsertIfThenElse(Condition, &First, &Ends[0], &Ends[1]);
  BasicBlock *Join = First.getParent();
  for (const ChosenRead &Read : Reads) {
    Instruction &Old = Read.reader();
    assert(Old.getParent() == Join && "a read would run where it did not");
    PHINode *Result = nullptr;
    if (isa<LoadInst>(Old))
      Result = PHINode::Create(Old.getType(), 2, "", Join->begin());
    for (auto [Side, End] : enumerate(Ends)) {
      IRBuilder<> Builder(End);
      Instruction *New = Old.clone();
      New->setOperand(Read.Source->getOperandNo(),
                      Builder.CreatePtrAdd(Choice.getOperand(1 + Side),
                                           Builder.getInt64(Read.Offset)));
      Builder.Insert(New);
      if (Result)
        Result->addIncoming(New, End->getParent());
    }
    if (Result)
      Old.replaceAllUsesWith(Result);
    Old.eraseFromParent();
  }
}

namespace wavecc {
bool splitChoices(Function &F, FunctionAnalysisManager &) {
  SmallVector<SmallVector<ChosenRead, 4>> Groups;
  for (BasicBlock &Block : F) {
    bool IsOpen = false;
    bool IsLong = Block.sizeWithoutDebug() > MaxBlockSize;
    for (Instruction &I : Block) {
      std::optional<ChosenRead> Read = asChosenRead(I);
      if (Read && IsLong) {
        AggregatesSwitch.reportMissed(
            I, "choice of a local object stays, because a branch would cut a "
               "long block in two");
      } else if (Read) {
        if (!IsOpen || !isa<LoadInst>(I) ||
            !Read->Choice->isIdenticalTo(Groups.back().front().Choice))
          Groups.emplace_back();
        Groups.back().push_back(*Read);
        IsOpen = true;
      }
      IsOpen &= !I.mayHaveSideEffects() && !ordersMemory(I);
    }
  }
  // From the end, so that no split moves an instruction twice.
  for (ArrayRef<ChosenRead> Reads : reverse(Groups))
    split(Reads);
  return !Groups.empty();
}
} // namespace wavecc
