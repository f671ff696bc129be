//===- GatherGuardedLoads.cpp - A straight path for waves within bounds ---===//
//
//   if (i < n) o[i] = a[i];  if (i + 256 < n) o[i + 256] = a[i + 256];
// becomes
//   if (every lane passes both tests) { both loads, then both stores }
//   else as before
//
// Each guarded block waits for its own loads, and costs a change of the lane
// mask. Nearly all waves pass all bounds checks, so they get a copy without the
// branches, in which LLVM and ClusterLoads can put the loads together.
//
// A lane takes the copy only if it would have entered every block, so it does
// just what it did before. The tests are computed early, which is harmless for
// arithmetic on integers; they are frozen, as the program might not have
// reached one.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/Folding.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/Processor.h"
#include "plugin/analysis/RegisterPressure.h"
#include "plugin/utils/Switches.h"
#include "plugin/utils/WaveTest.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace wavecc;

namespace wavecc {
extern const Switch GuardsSwitch;
} // namespace wavecc

/// With fewer, the test of the whole wave takes most of what the copy saves.
static constexpr unsigned MinGuards = 3;
/// These bound the growth of the code: the guards and instructions that are
/// copied, and the levels of instructions that compute a test early.
static constexpr unsigned MaxGuards = 8;
static constexpr unsigned MaxChainSize = 400;
static constexpr unsigned MaxTestDepth = 6;
/// A load in flight also holds a 64-bit address.
static constexpr unsigned AddressRegisters = 2;

namespace {
/// Test branches either to Body, which goes on to Join, or straight to Join.
struct Guard {
  BranchInst *Test;
  BasicBlock *Body, *Join;
};

/// Guards in a row: each one's join ends in the next one's test.
struct Chain {
  SmallVector<Guard> Guards;
  /// Those that lie between the first test and the last join.
  SmallSetVector<BasicBlock *, 8> Blocks;
  unsigned Size = 0, LoadedRegisters = 0;

  bool isKnownEarly(Value *V, unsigned Depth) const;
  bool tryExtend(BasicBlock &Head);
};
} // namespace

static std::optional<Guard> guardAtEndOf(BasicBlock &Head) {
  auto *Test = dyn_cast<BranchInst>(Head.getTerminator());
  if (!Test || Test->isUnconditional())
    return std::nullopt;
  for (unsigned Side : {0, 1}) {
    BasicBlock *Body = Test->getSuccessor(Side),
               *Join = Test->getSuccessor(!Side);
    if (Body->getSinglePredecessor() && Body->getSingleSuccessor() == Join &&
        Join->hasNPredecessors(2))
      return Guard{Test, Body, Join};
  }
  return std::nullopt;
}

/// A test against a constant is more often about the edge of a tile, which some
/// lane of every wave lies on.
static bool isBoundsCheck(Value *V) {
  auto *Compare = dyn_cast<ICmpInst>(V);
  return Compare && Compare->isRelational() &&
         Compare->getOperand(0)->getType()->isIntegerTy() &&
         !isa<Constant>(Compare->getOperand(1));
}

bool Chain::isKnownEarly(Value *V, unsigned Depth) const {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Blocks.contains(I->getParent()))
    return true;
  return Depth < MaxTestDepth && isa<ICmpInst, BinaryOperator, CastInst>(I) &&
         !I->isIntDivRem() && !mayFuse(*I) &&
         all_of(
             I->operands(),
             [&](Value *Operand) { return isKnownEarly(Operand, Depth + 1); });
}

/// Whether a copy may run in fewer lanes than the block, at another time.
static bool canCopy(const BasicBlock &Block) {
  return none_of(Block, [](const Instruction &I) {
    return isa<AllocaInst>(I) || isRealCall(I) || ordersMemory(I) ||
           isConvergent(I);
  });
}

bool Chain::tryExtend(BasicBlock &Head) {
  std::optional<Guard> Next = guardAtEndOf(Head);
  if (!Next || Guards.size() == MaxGuards || !canCopy(*Next->Body) ||
      !isBoundsCheck(Next->Test->getCondition()))
    return false;
  unsigned Loaded = 0;
  for (Instruction &I : *Next->Body)
    if (isa<LoadInst>(I) && spaceOf(I.getOperand(0)) == GlobalSpace)
      Loaded += registersFor(I.getType(), I.getDataLayout()) + AddressRegisters;
  unsigned More = Next->Body->size() + (Guards.empty() ? 0 : Head.size());
  if (!Loaded || Size + More > MaxChainSize)
    return false;
  if (!Guards.empty()) {
    Blocks.insert(&Head);
    if (!canCopy(Head) || !isKnownEarly(Next->Test->getCondition(), 0)) {
      Blocks.pop_back();
      return false;
    }
  }
  Blocks.insert(Next->Body);
  Guards.push_back(*Next);
  Size += More;
  LoadedRegisters += Loaded;
  return true;
}

static Value *computeEarly(Value *V, const Chain &C, IRBuilderBase &Builder) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !C.Blocks.contains(I->getParent()))
    return V;
  assert(!I->mayReadOrWriteMemory() && !I->isIntDivRem() &&
         "the program might not have reached it");
  Instruction *Copy = I->clone();
  for (Use &Operand : Copy->operands())
    Operand.set(computeEarly(Operand, C, Builder));
  return Builder.Insert(Copy);
}

static Value *testWholeWave(const Chain &C, IRBuilderBase &Builder,
                            unsigned Lanes) {
  Value *AnyFails = Builder.getFalse();
  for (const Guard &G : C.Guards) {
    Value *Taken =
        Builder.CreateFreeze(computeEarly(G.Test->getCondition(), C, Builder));
    AnyFails = Builder.CreateOr(
        G.Test->getSuccessor(0) == G.Body ? Builder.CreateNot(Taken) : Taken,
        AnyFails);
  }
  return holdsInNoLane(Builder, AnyFails, Lanes);
}

/// Copies the chain to Builder as if every test had passed.
static void copyStraight(const Chain &C, IRBuilderBase &Builder,
                         ValueToValueMapTy &Copies) {
  auto Copied = [&](Value *V) -> Value * {
    Value *Copy = Copies.lookup(V);
    return Copy ? Copy : V;
  };
  BasicBlock *Previous = C.Guards.front().Test->getParent();
  for (BasicBlock *Block : C.Blocks) {
    assert(canCopy(*Block) && "lanes that must meet here would be apart");
    for (Instruction &I : drop_end(*Block)) {
      if (auto *Phi = dyn_cast<PHINode>(&I)) {
        Copies[Phi] = Copied(Phi->getIncomingValueForBlock(Previous));
        continue;
      }
      Instruction *Copy = I.clone();
      Copy->insertBefore(Builder.GetInsertPoint());
      for (Use &Operand : Copy->operands())
        Operand.set(Copied(Operand));
      Copies[&I] = Copy;
    }
    Previous = Block;
  }
  for (PHINode &Phi : C.Guards.back().Join->phis())
    Phi.addIncoming(Copied(Phi.getIncomingValueForBlock(Previous)),
                    Builder.GetInsertBlock());
}

static void addStraightPath(const Chain &C, unsigned Lanes) {
  BranchInst *First = C.Guards.front().Test;
  BasicBlock *Head = First->getParent();
  BasicBlock *Guarded = Head->splitBasicBlock(First, "guarded");
  BasicBlock *Straight = BasicBlock::Create(Head->getContext(), "straight",
                                            Head->getParent(), Guarded);
  Head->getTerminator()->eraseFromParent();
  IRBuilder<> Builder(Head);
  Builder.SetCurrentDebugLocation(First->getDebugLoc());
  Builder.CreateCondBr(testWholeWave(C, Builder, Lanes), Straight, Guarded);
  Builder.SetInsertPoint(Straight);
  Builder.SetInsertPoint(Builder.CreateBr(C.Guards.back().Join));
  ValueToValueMapTy Copies;
  copyStraight(C, Builder, Copies);

  // What the joins compute may be used after the chain.
  for (BasicBlock *Block : C.Blocks)
    for (Instruction &I : drop_end(*Block)) {
      SSAUpdater Updater;
      Updater.Initialize(I.getType(), I.getName());
      Updater.AddAvailableValue(Block, &I);
      Updater.AddAvailableValue(Straight, Copies[&I]);
      for (Use *U : to_vector(make_pointer_range(I.uses())))
        if (!C.Blocks.contains(cast<Instruction>(U->getUser())->getParent()))
          Updater.RewriteUse(*U);
    }
}

namespace wavecc {
bool gatherGuardedLoads(Function &F, FunctionAnalysisManager &FAM) {
  Processor Gpu(F);
  if (!Gpu.isKnown() || F.hasOptSize())
    return false;
  SmallVector<Chain, 0> Chains;
  SmallPtrSet<BasicBlock *, 16> Taken;
  std::optional<RegisterPressure> Pressure;
  for (BasicBlock *Head : ReversePostOrderTraversal(&F)) {
    Chain C;
    for (BasicBlock *At = Head; !Taken.contains(At) && C.tryExtend(*At);)
      At = C.Guards.back().Join;
    if (C.Guards.size() < MinGuards)
      continue;
    Taken.insert_range(C.Blocks);
    if (!Pressure)
      Pressure.emplace(F, FAM.getResult<UniformityInfoAnalysis>(F));
    if (Pressure->peakIn(*C.Guards.back().Body) + C.LoadedRegisters >
        FreeRegisters) {
      GuardsSwitch.reportMissed(*Head->getTerminator(),
                                "guarded loads wait one "
                                "by one, because too few registers are free");
      continue;
    }
    GuardsSwitch.reportDone(*Head->getTerminator(),
                            "a wave that passes all " + Twine(C.Guards.size()) +
                                " bounds checks takes a path without them");
    Chains.push_back(std::move(C));
  }
  for (const Chain &C : Chains)
    addStraightPath(C, Gpu.Lanes);
  return !Chains.empty();
}
} // namespace wavecc
