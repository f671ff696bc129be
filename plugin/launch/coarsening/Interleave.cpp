//===- Interleave.cpp - Build a kernel whose threads each do a group's work ==//
//
//   if (every group of the wave exists, and agrees on `i < n`)
//     the body, with each instruction once for each thread of the group
//   else
//     for each of the waves that this one stands for: the original body
//
// Both ways keep the order of a wave's accesses: no thread gets to one before
// all that were in its wave have made the one before. Private regions break
// that order where a group comes from one wave, and then have no stores.
//===----------------------------------------------------------------------===//

#include "plugin/launch/coarsening/Interleave.h"
#include "plugin/analysis/LaunchValues.h"
#include "plugin/analysis/MemoryAccess.h"
#include "plugin/analysis/Processor.h"
#include "plugin/utils/WaveTest.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <deque>

using namespace llvm;
using namespace wavecc;

namespace {

/// What one original thread sees of the axes that change.
struct Ids {
  Value *Thread, *Block, *Blocks;

  /// The new value of I, if it reads one of them.
  Value *replacing(const Value *I, std::optional<unsigned> Axis) const {
    if (Axis && threadIdxAxis(I) == Axis)
      return Thread;
    if (blockIdxAxis(I) == 0U)
      return Block;
    return gridDimAxis(I) == 0U ? Blocks : nullptr;
  }
};

class Interleaver {
public:
  Interleaver(Function &Old, Neighbours &Groups)
      : Old(Old), Groups(Groups), Factor(Groups.Factor),
        Side(Groups.Axis ? BlockShape::fromAttributes(Old).Sides[*Groups.Axis]
                         : 1),
        Builder(Old.getContext()), Threads(Factor) {}

  Function &run();

private:
  void isolateRegions();
  void copyOldBody();
  Instruction *copyOf(Instruction &I);
  Value *readId(Intrinsic::ID Which, std::optional<unsigned> Below);
  Ids idsAt(Value *Position);
  Value *computeAtEntry(Value *V, const Ids &Own,
                        DenseMap<Value *, Value *> &Done);
  Value *testAgreement(ArrayRef<Ids> Group);
  BasicBlock *loopOverWaves();
  void copyBlock(BasicBlock &Block, ArrayRef<Ids> Group);
  BasicBlock *copyInterleaved(ArrayRef<Ids> Group);
  void widen(Instruction &Access);

  Function &Old;
  Neighbours &Groups;
  const unsigned Factor;
  /// Of the block, along the groups. A group across blocks has one from each.
  const unsigned Side;
  IRBuilder<> Builder;
  Function *New = nullptr;
  /// From the old kernel to its plain copy, and to each thread's copy.
  ValueToValueMapTy Plain;
  std::deque<ValueToValueMapTy> Threads;
  /// The new thread's own ids.
  Value *Lane = nullptr, *FirstBlock = nullptr;
  /// Each new instruction, with the thread whose values it takes.
  SmallVector<std::pair<Instruction *, unsigned>> Copies;
};

/// Gives each region a first and a last block of its own, so that its copies
/// can be put one behind the other. The last is listed last.
void Interleaver::isolateRegions() {
  for (PrivateRegion &Region : Groups.Regions) {
    Region.Head = Region.Head->splitBasicBlock(Region.Head->getTerminator());
    Region.Blocks.insert(Region.Head);
  }
  for (PrivateRegion &Region : Groups.Regions) {
    SmallSetVector<BasicBlock *, 4> Exits;
    for (BasicBlock *From : predecessors(Region.Join))
      if (Region.Blocks.contains(From))
        Exits.insert(From);
    Region.Blocks.insert(
        SplitBlockPredecessors(Region.Join, Exits.getArrayRef(), ""));
  }
}

void Interleaver::copyOldBody() {
  SmallVector<Type *> Parameters(Old.getFunctionType()->params());
  Parameters.push_back(Builder.getInt32Ty());
  New = Function::Create(
      FunctionType::get(Builder.getVoidTy(), Parameters, /*isVarArg=*/false),
      Old.getLinkage(), Old.getAddressSpace(), Old.getName());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
  for (auto [From, To] : zip(Old.args(), New->args()))
    Plain[&From] = &To;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(New, &Old, Plain, CloneFunctionChangeType::LocalChangesOnly,
                    Returns);
  for (ValueToValueMapTy &Map : Threads)
    for (auto [From, To] : zip(Old.args(), New->args()))
      Map[&From] = &To;
  // The old kernel may not have read these ids at all.
  New->removeFnAttr("amdgpu-no-workgroup-id-x");
  if (Groups.Axis)
    New->removeFnAttr(*Groups.Axis ? "amdgpu-no-workitem-id-y"
                                   : "amdgpu-no-workitem-id-x");
}

/// With the old operands, and the debug information of the new kernel.
Instruction *Interleaver::copyOf(Instruction &I) {
  Instruction *Copy = I.clone();
  Copy->copyMetadata(*cast<Instruction>(Plain[&I]));
  return Copy;
}

Value *Interleaver::readId(Intrinsic::ID Which, std::optional<unsigned> Below) {
  CallInst *Id = Builder.CreateIntrinsic(Which, {});
  if (Below)
    Id->addRangeRetAttr({APInt(32, 0), APInt(32, *Below)});
  return Id;
}

/// For a place in the row of Factor blocks that the new block stands for.
Ids Interleaver::idsAt(Value *Position) {
  Value *Width = Builder.getInt32(Side);
  return {Builder.CreateURem(Position, Width),
          Builder.CreateAdd(FirstBlock, Builder.CreateUDiv(Position, Width)),
          New->getArg(Old.arg_size())};
}

Value *Interleaver::computeAtEntry(Value *V, const Ids &Own,
                                   DenseMap<Value *, Value *> &Done) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return isa<Argument>(V) ? &*Plain[V] : V;
  if (Value *Id = Own.replacing(I, Groups.Axis))
    return Id;
  if (Value *Copy = Done.lookup(I))
    return Copy;
  Instruction *Copy = copyOf(*I);
  // The threads may never have come to I, so nothing is known of its result.
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUBImplyingAttrsAndMetadata();
  for (Use &Operand : Copy->operands())
    Operand = computeAtEntry(Operand, Own, Done);
  Copy->insertInto(Builder.GetInsertBlock(), Builder.GetInsertPoint());
  return Done[I] = Copy;
}

/// The same answer in every lane.
Value *Interleaver::testAgreement(ArrayRef<Ids> Group) {
  Value *Differs =
      Builder.CreateICmpUGE(Group.back().Block, Group.back().Blocks);
  SmallVector<DenseMap<Value *, Value *>> Done(Factor);
  for (auto [Test, EndsDecide] : Groups.Agreements) {
    auto Answer = [&](unsigned K) {
      return Builder.CreateFreeze(computeAtEntry(Test, Group[K], Done[K]));
    };
    Value *First = Answer(0);
    for (unsigned K = EndsDecide ? Factor - 1 : 1; K < Factor; ++K)
      Differs = Builder.CreateOr(Differs, Builder.CreateXor(First, Answer(K)));
  }
  return holdsInNoLane(Builder, Differs, Processor(Old).Lanes);
}

/// Puts the plain copy in a loop, and returns the way into that.
BasicBlock *Interleaver::loopOverWaves() {
  auto NewBlock = [&] { return BasicBlock::Create(Old.getContext(), "", New); };
  BasicBlock *Start = NewBlock(), *Header = NewBlock(), *Latch = NewBlock(),
             *End = NewBlock();
  // Each trip gives the lanes the threads that one original wave had.
  unsigned Run = std::min(Side, Processor(Old).Lanes);
  Builder.SetInsertPoint(Start);
  Value *InRun = Builder.CreateURem(Lane, Builder.getInt32(Run));
  Value *First = Builder.CreateAdd(
      Builder.CreateMul(Builder.CreateAnd(Lane, Builder.getInt32(-Run)),
                        Builder.getInt32(Factor)),
      InRun);
  Builder.CreateBr(Header);

  Builder.SetInsertPoint(Header);
  PHINode *Offset = Builder.CreatePHI(Builder.getInt32Ty(), 2);
  Ids Own = idsAt(Builder.CreateAdd(First, Offset));
  Builder.CreateCondBr(Builder.CreateICmpULT(Own.Block, Own.Blocks),
                       cast<BasicBlock>(Plain[&Old.front()]), Latch);
  for (Instruction &I : instructions(Old)) {
    auto *Copy = cast<Instruction>(Plain[&I]);
    if (Value *Id = Own.replacing(&I, Groups.Axis))
      Copy->replaceAllUsesWith(Id);
    else if (isa<ReturnInst>(I))
      ReplaceInstWithInst(Copy, BranchInst::Create(Latch));
  }

  Builder.SetInsertPoint(Latch);
  Value *Next = Builder.CreateAdd(Offset, Builder.getInt32(Run), "",
                                  /*HasNUW=*/true, /*HasNSW=*/true);
  Instruction *Back = Builder.CreateCondBr(
      Builder.CreateICmpULT(Next, Builder.getInt32(Run * Factor)), Header, End);
  LLVMContext &Context = Old.getContext();
  Back->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(
          Context, nullptr, {},
          {MDNode::get(Context,
                       MDString::get(Context, "llvm.loop.unroll.disable"))}));
  Offset->addIncoming(Builder.getInt32(0), Start);
  Offset->addIncoming(Next, Latch);
  ReturnInst::Create(Context, End);
  return Start;
}

void Interleaver::copyBlock(BasicBlock &Block, ArrayRef<Ids> Group) {
  bool IsPrivate = Groups.isPrivate(&Block);
  for (unsigned K = 0; K < Factor; ++K)
    Threads[K][&Block] = K && !IsPrivate
                             ? &*Threads[0][&Block]
                             : BasicBlock::Create(Old.getContext(), "", New);
  for (Instruction &I : Block) {
    bool IsShared = !IsPrivate && (I.isTerminator() ||
                                   Groups.of(&I).Kind == Variation::Shared);
    for (unsigned K = 0; K < Factor; ++K) {
      Value *Result = Group[K].replacing(&I, Groups.Axis);
      if (!Result && K && IsShared)
        Result = Threads[0][&I];
      if (!Result) {
        Instruction *Copy = copyOf(I);
        auto *Into = cast<BasicBlock>(Threads[K][&Block]);
        Copy->insertInto(Into, Into->end());
        Copies.emplace_back(Copy, K);
        Result = Copy;
      }
      Threads[K][&I] = Result;
    }
  }
}

/// Returns the way in.
BasicBlock *Interleaver::copyInterleaved(ArrayRef<Ids> Group) {
  for (BasicBlock &Block : Old)
    copyBlock(Block, Group);
  for (auto [Copy, K] : Copies)
    RemapInstruction(Copy, Threads[K], RF_NoModuleLevelChanges);

  for (const PrivateRegion &Region : Groups.Regions) {
    auto LastOf = [&](unsigned K) {
      return cast<BasicBlock>(Threads[K][Region.Blocks.back()]);
    };
    auto *Join = cast<BasicBlock>(Threads[0][Region.Join]);
    for (unsigned K = 0; K + 1 < Factor; ++K) {
      LastOf(K)->getTerminator()->setSuccessor(
          0, cast<BasicBlock>(Threads[K + 1][Region.Head]));
      Join->replacePhiUsesWith(LastOf(K), LastOf(Factor - 1));
    }
  }
  return cast<BasicBlock>(Threads[0][&Old.front()]);
}

/// Joins the group's copies of a load or a store, which stand side by side.
void Interleaver::widen(Instruction &Access) {
  SmallVector<Value *> Parts;
  for (ValueToValueMapTy &Map : Threads)
    Parts.push_back(Map[&Access]);
  auto *First = cast<Instruction>(Parts.front());
  Type *Own = getLoadStoreType(First);
  Type *Element = Own->isVectorTy()
                      ? Builder.getIntNTy(Own->getPrimitiveSizeInBits())
                      : Own;
  auto *Whole = FixedVectorType::get(Element, Factor);
  Value *Address = getLoadStorePointerOperand(First);
  Builder.SetInsertPoint(First);
  Instruction *Wide = nullptr;
  if (isa<LoadInst>(First)) {
    Wide =
        Builder.CreateAlignedLoad(Whole, Address, getLoadStoreAlignment(First));
    for (auto [K, Part] : enumerate(Parts))
      Part->replaceAllUsesWith(
          Builder.CreateBitCast(Builder.CreateExtractElement(Wide, K), Own));
  } else {
    Value *All = PoisonValue::get(Whole);
    for (auto [K, Part] : enumerate(Parts))
      All = Builder.CreateInsertElement(
          All,
          Builder.CreateBitCast(cast<StoreInst>(Part)->getValueOperand(),
                                Element),
          K);
    Wide =
        Builder.CreateAlignedStore(All, Address, getLoadStoreAlignment(First));
  }
  propagateMetadata(Wide, Parts);
  for (Value *Part : Parts)
    cast<Instruction>(Part)->eraseFromParent();
}

Function &Interleaver::run() {
  SmallVector<Instruction *> Consecutive;
  for (Instruction &I : instructions(Old))
    if (isa<LoadInst, StoreInst>(I) && Groups.isConsecutive(I))
      Consecutive.push_back(&I);
  isolateRegions();
  copyOldBody();

  auto *Entry = BasicBlock::Create(Old.getContext(), "", New, &New->front());
  Builder.SetInsertPoint(Entry);
  Lane = Builder.getInt32(0);
  if (Groups.Axis)
    Lane = readId(*Groups.Axis ? Intrinsic::amdgcn_workitem_id_y
                               : Intrinsic::amdgcn_workitem_id_x,
                  Side);
  Value *Count = Builder.getInt32(Factor);
  FirstBlock = Builder.CreateMul(
      readId(Intrinsic::amdgcn_workgroup_id_x, std::nullopt), Count);
  SmallVector<Ids> Group(Factor, idsAt(Builder.CreateMul(Lane, Count)));
  for (unsigned K = 1; K < Factor; ++K) {
    Value *&Id = Groups.Axis ? Group[K].Thread : Group[K].Block;
    Id = Builder.CreateAdd(Id, Builder.getInt32(K));
  }

  BasicBlock *Together = copyInterleaved(Group);
  if (Groups.Axis && Groups.Agreements.empty()) {
    // Only groups beyond the grid are left out, and no other way is needed.
    auto *End = BasicBlock::Create(Old.getContext(), "", New);
    ReturnInst::Create(Old.getContext(), End);
    Builder.CreateCondBr(Builder.CreateICmpULT(Group[0].Block, Group[0].Blocks),
                         Together, End);
  } else {
    Value *Agrees = testAgreement(Group);
    BasicBlock *OneByOne = loopOverWaves();
    Builder.SetInsertPoint(Entry);
    Builder.CreateCondBr(
        Agrees, Together, OneByOne,
        MDBuilder(Old.getContext()).createLikelyBranchWeights());
  }
  for (Instruction *Access : Consecutive)
    widen(*Access);
  EliminateUnreachableBlocks(*New);
  return *New;
}

} // namespace

Function &wavecc::interleave(Function &Kernel, Neighbours &Groups) {
  return Interleaver(Kernel, Groups).run();
}
