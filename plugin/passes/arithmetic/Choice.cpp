//===- Choice.cpp - What a few branches and selects choose in each case ---===//

#include "plugin/passes/arithmetic/Choice.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

static constexpr unsigned MaxBlocks = 6;
/// Of nested selects and logic.
static constexpr unsigned MaxDepth = 8;

using Blocks = SmallSetVector<BasicBlock *, MaxBlocks>;

/// The blocks on the ways from Head to Join, if they are few, end in plain
/// branches, and control reaches Join only once for each time that it leaves
/// Head.
static std::optional<Blocks> blocksBetween(BasicBlock *Head, BasicBlock *Join) {
  Blocks Between;
  SmallVector<BasicBlock *> Pending(predecessors(Join));
  while (!Pending.empty()) {
    BasicBlock *Block = Pending.pop_back_val();
    if (Block == Join || Between.size() > MaxBlocks ||
        !isa<BranchInst>(Block->getTerminator()))
      return std::nullopt;
    if (Block != Head && Between.insert(Block))
      append_range(Pending, predecessors(Block));
  }
  return Between;
}

Choice::Choice(PHINode &Phi, BasicBlock &Head)
    : Phi(&Phi), Head(&Head), Join(Phi.getParent()) {}

std::optional<Choice> Choice::at(PHINode &Phi,
                                 const DominatorTree &Dominators) {
  const DomTreeNode *Node = Dominators.getNode(Phi.getParent());
  if (!Node || Phi.getNumIncomingValues() < 2)
    return std::nullopt;
  BasicBlock *Head = Node->getIDom()->getBlock();
  if (!blocksBetween(Head, Phi.getParent()))
    return std::nullopt;
  return Choice(Phi, *Head);
}

PHINode &Choice::phi() const { return *cast<PHINode>(Phi); }

Instruction &Choice::start() const {
  return *cast<BasicBlock>(Head)->getTerminator();
}

Value *wavecc::withoutBitCasts(Value *V) {
  while (auto *Cast = dyn_cast<BitCastInst>(V))
    V = Cast->getOperand(0);
  return V;
}

namespace {
/// The way that control takes in one case.
struct Walk {
  Choice::Case Answer;
  SmallDenseMap<BasicBlock *, BasicBlock *> CameFrom{};

  Value *resolve(Value *V, unsigned Depth = 0);
  std::optional<bool> decide(Value *Test, unsigned Depth = 0);
};
} // namespace

Value *Walk::resolve(Value *V, unsigned Depth) {
  V = withoutBitCasts(V);
  if (Depth >= MaxDepth)
    return V;
  if (auto *Phi = dyn_cast<PHINode>(V))
    if (BasicBlock *From = CameFrom.lookup(Phi->getParent()))
      return resolve(Phi->getIncomingValueForBlock(From), Depth + 1);
  if (auto *Select = dyn_cast<SelectInst>(V))
    if (std::optional<bool> Holds = decide(Select->getCondition(), Depth + 1))
      return resolve(Select->getOperand(*Holds ? 1 : 2), Depth + 1);
  return V;
}

std::optional<bool> Walk::decide(Value *Test, unsigned Depth) {
  Test = resolve(Test, Depth);
  if (Depth >= MaxDepth || !Test->getType()->isIntegerTy(1))
    return std::nullopt;
  if (auto *Known = dyn_cast<ConstantInt>(Test))
    return Known->isOne();
  auto *Logic = dyn_cast<BinaryOperator>(Test);
  if (!Logic || !Logic->isBitwiseLogicOp())
    return Answer(Test);
  std::optional<bool> Left = decide(Logic->getOperand(0), Depth + 1);
  std::optional<bool> Right = decide(Logic->getOperand(1), Depth + 1);
  if (!Left || !Right)
    return std::nullopt;
  if (Logic->getOpcode() == Instruction::Xor)
    return *Left != *Right;
  return Logic->getOpcode() == Instruction::And ? *Left && *Right
                                                : *Left || *Right;
}

Value *Choice::resultIn(Case Answer) const {
  Walk Way{Answer};
  for (auto *Block = cast<BasicBlock>(Head); Block != Join;) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch || Way.CameFrom.size() > MaxBlocks)
      return nullptr;
    std::optional<bool> Holds = true;
    if (Branch->isConditional())
      Holds = Way.decide(Branch->getCondition());
    if (!Holds)
      return nullptr;
    BasicBlock *Next = Branch->getSuccessor(*Holds ? 0 : 1);
    if (Next == Head || !Way.CameFrom.try_emplace(Next, Block).second)
      return nullptr;
    Block = Next;
  }
  return Way.resolve(Phi);
}

static void removeIdleBranches(BasicBlock *Head, BasicBlock *Join) {
  std::optional<Blocks> Between = blocksBetween(Head, Join);
  if (!Between || !Join->phis().empty())
    return;
  auto StaysInside = [&](BasicBlock *Block) {
    return all_of(successors(Block), [&](BasicBlock *Next) {
      return Next == Join || Between->contains(Next);
    });
  };
  auto IsIdle = [&](BasicBlock *Block) {
    return StaysInside(Block) &&
           none_of(*Block, std::mem_fn(&Instruction::mayHaveSideEffects));
  };
  if (!StaysInside(Head) || !all_of(*Between, IsIdle))
    return;
  auto *Branch = cast<BranchInst>(Head->getTerminator());
  SmallVector<WeakTrackingVH> Tests;
  for (BasicBlock *Block : concat<BasicBlock *const>(*Between, ArrayRef(Head)))
    if (auto *Fork = cast<BranchInst>(Block->getTerminator());
        Fork->isConditional())
      Tests.emplace_back(Fork->getCondition());
  ReplaceInstWithInst(Branch, BranchInst::Create(Join));
  DeleteDeadBlocks(Between->getArrayRef());
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Tests);
}

void Choice::replaceAll(ArrayRef<Choice> Choices,
                        function_ref<Value *(unsigned)> Result) {
  SmallVector<WeakTrackingVH> Replaced;
  for (auto [Index, Each] : enumerate(Choices)) {
    Each.phi().replaceAllUsesWith(Result(Index));
    Replaced.emplace_back(&Each.phi());
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  for (const Choice &Each : Choices)
    if (Each.Head && Each.Join)
      removeIdleBranches(cast<BasicBlock>(Each.Head),
                         cast<BasicBlock>(Each.Join));
  // Last, since one choice's join is often the next one's head.
  for (const Choice &Each : Choices)
    if (Each.Join)
      MergeBlockIntoPredecessor(cast<BasicBlock>(Each.Join));
}
