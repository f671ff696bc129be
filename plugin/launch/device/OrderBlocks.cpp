//===- OrderBlocks.cpp - Keep neighbouring blocks on one die --------------===//
//
// An MI300 deals blocks to its eight dies in turn, and each die has its own L2.
// The tiles of a row touch the same lines, or lines side by side, so several
// dies fetch one line, and each uses only some of its channels.
//   die 0 runs blocks 0, 8, 16, ...      becomes      0, 1, 2, ... 15, 128, ...
//
// The new blockIdx.x is a permutation of the old, so every block still runs
// once. HIP promises no order of blocks, but programs that wait for earlier
// blocks count on one, and are left alone. Runs are short, so that uneven work
// is still spread over all dies. A flat grid is left alone, since the blocks
// above and below one may be on its die as it is.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/BlockShape.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/LaunchValues.h"
#include "plugin/analysis/Processor.h"
#include "plugin/launch/device/Clones.h"
#include "plugin/utils/Switches.h"
#include "support/CodeObject.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

static constexpr unsigned Dies = 8, LongestRun = 16;

/// Within each Dies * LongestRun blocks. Fewer at the end of a row make shorter
/// runs, and the last few keep their places. The runs go to the dies in an
/// order that starts at \p Shift.
static Value *permute(IRBuilderBase &Builder, Value *Block, Value *Blocks,
                      Value *Shift) {
  constexpr unsigned Period = Dies * LongestRun;
  Value *First = Builder.CreateAnd(Block, Builder.getInt32(-Period));
  Value *Count = Builder.CreateBinaryIntrinsic(Intrinsic::umin,
                                               Builder.CreateSub(Blocks, First),
                                               Builder.getInt32(Period));
  Value *Run = Builder.CreateLShr(Count, Log2_32(Dies));
  Value *Die = Builder.CreateAnd(Builder.CreateAdd(Block, Shift), Dies - 1);
  Value *Turn = Builder.CreateAnd(Builder.CreateLShr(Block, Log2_32(Dies)),
                                  LongestRun - 1);
  Value *Moved = Builder.CreateAdd(Builder.CreateAdd(First, Turn),
                                   Builder.CreateMul(Die, Run));
  return Builder.CreateSelect(Builder.CreateICmpULT(Turn, Run), Moved, Block);
}

/// The grid as it is launched, from the first hidden argument.
static Value *readBlocksInRow(IRBuilderBase &Builder) {
  Builder.GetInsertBlock()->getParent()->removeFnAttr(
      "amdgpu-no-implicitarg-ptr");
  LoadInst *Count = Builder.CreateAlignedLoad(
      Builder.getInt32Ty(),
      Builder.CreateIntrinsic(Intrinsic::amdgcn_implicitarg_ptr, {}), Align(4));
  Count->setMetadata(LLVMContext::MD_invariant_load,
                     MDNode::get(Builder.getContext(), {}));
  return Count;
}

static bool worksInTiles(const Function &F) {
  return BlockShape::fromAttributes(F).Sides[1] != 1 &&
         any_of(instructions(F),
                [](const Instruction &I) { return blockIdxAxis(&I) == 1U; });
}

/// What is computed from blockIdx along \p Axis.
static SetVector<const Value *> dependentsOfId(const Function &F,
                                               unsigned Axis) {
  SetVector<const Value *> Found;
  for (const Instruction &I : instructions(F))
    if (blockIdxAxis(&I) == Axis)
      Found.insert(&I);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    Found.insert_range(Found[Next]->users());
  return Found;
}

/// Whether all tiles of a column read the same in a loop, as they do one factor
/// of a matrix product.
static bool sharesWithColumn(const Function &F, const LoopInfo &Loops) {
  SetVector<const Value *> ByRow = dependentsOfId(F, 1);
  return any_of(dependentsOfId(F, 0), [&](const Value *V) {
    const auto *Load = dyn_cast<LoadInst>(V);
    return Load && !isSegment(Load->getPointerAddressSpace()) &&
           Loops.getLoopFor(Load->getParent()) && !ByRow.contains(Load);
  });
}

/// Code that takes blockIdx.x apart by the number of dies has its own order.
static bool picksDie(const User *U) {
  return match(U, m_And(m_Value(), m_SpecificInt(Dies - 1)));
}

namespace wavecc {
extern const Switch BlockOrderSwitch;

bool orderBlocks(Function &F, FunctionAnalysisManager &FAM) {
  if (!isClone(F) || !Processor(F).has(GpuFeature::SeveralDies) ||
      !hasHiddenSizes(*F.getParent()))
    return false;
  SmallVector<Instruction *> Ids;
  for (Instruction &I : instructions(F))
    if (blockIdxAxis(&I) == 0U)
      Ids.push_back(&I);
  // A callee would read the hardware's id.
  if (Ids.empty() || !worksInTiles(F) || mayWaitForOtherBlocks(F) ||
      any_of(instructions(F), [](Instruction &I) { return isRealCall(I); }) ||
      any_of(Ids,
             [](Instruction *Id) { return any_of(Id->users(), picksDie); }))
    return false;

  IRBuilder<> Builder(&*F.front().getFirstNonPHIOrDbgOrAlloca());
  Value *Block = Builder.CreateIntrinsic(Intrinsic::amdgcn_workgroup_id_x, {});
  // If a die had the same columns in every row, a pitch that is a power of two
  // would keep it to a few channels. That is still the lesser evil where a
  // column shares its input.
  bool KeepsColumns = !isCoarsened(F.getName()) &&
                      sharesWithColumn(F, FAM.getResult<LoopAnalysis>(F));
  Value *Shift = Builder.getInt32(0);
  if (!KeepsColumns)
    Shift = Builder.CreateIntrinsic(Intrinsic::amdgcn_workgroup_id_y, {});
  Value *Moved = permute(Builder, Block, readBlocksInRow(Builder), Shift);
  BlockOrderSwitch.reportDone(
      *Ids.front(), KeepsColumns
                        ? "neighbouring columns of blocks run on one die"
                        : "neighbouring blocks run on one die");
  for (Instruction *Id : Ids) {
    Id->replaceAllUsesWith(Moved);
    Id->eraseFromParent();
  }
  return true;
}
} // namespace wavecc
