//===- SinkGuard.cpp - The condition under which any use is reached -------===//
//
// The guard repeats the branches after the fork as selects, and is true
// wherever it cannot tell. A select does not pass on the poison of a condition
// that the program would not have tested. It repeats no arithmetic on floats,
// which might round otherwise than in the branch.
//===----------------------------------------------------------------------===//

#include "plugin/passes/control/SinkGuard.h"
#include "plugin/analysis/Folding.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace wavecc;

/// Between the fork and the uses. It bounds compile time.
static constexpr unsigned MaxBlocks = 64;
/// These bound the guard's size: the branches in a row that it repeats, and the
/// levels of instructions that it copies for each condition.
static constexpr unsigned MaxBranches = 5;
static constexpr unsigned MaxConditionDepth = 3;

SinkGuard::SinkGuard(BasicBlock &Fork, ArrayRef<Site> Sites,
                     const DominatorTree &Dominators, const Moves &Planned)
    : Fork(Fork), Dominators(Dominators), Planned(Planned), Sites(Sites) {
  SmallVector<BasicBlock *> Worklist;
  for (Site S : Sites) {
    Worklist.push_back(S.From ? S.From : S.Block);
    assert(Dominators.dominates(&Fork, Worklist.back()) &&
           "a path reaches a use without passing the guard");
  }
  while (!Worklist.empty() && !TooFar) {
    BasicBlock *Block = Worklist.pop_back_val();
    if (Block != &Fork && LeadToSite.insert(Block).second)
      append_range(Worklist, predecessors(Block));
    TooFar = LeadToSite.size() > MaxBlocks;
  }
}

/// V as it can be computed at the fork, or null. What dominates the fork keeps
/// its value until the fork is passed again.
Value *SinkGuard::atFork(Value *V, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I ||
      (Dominators.dominates(I->getParent(), &Fork) && !Planned.contains(I)))
    return V;
  if (Depth == MaxConditionDepth ||
      !isa<CmpInst, BinaryOperator, CastInst, SelectInst>(I) ||
      I->isIntDivRem() || mayFuse(*I))
    return nullptr;
  SmallVector<Value *, 3> Operands;
  for (Value *Operand : I->operands())
    if (!Operands.emplace_back(atFork(Operand, Depth + 1)))
      return nullptr;
  if (!Builder)
    return V;
  Instruction *Copy = Builder->Insert(I->clone());
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  return Copy;
}

Value *SinkGuard::needOnEdge(BasicBlock &From, BasicBlock &To, unsigned Depth) {
  if (any_of(Sites, [&](Site S) {
        return S.Block == &To && (!S.From || S.From == &From);
      }))
    return ConstantInt::getTrue(To.getContext());
  if (!LeadToSite.contains(&To))
    return ConstantInt::getFalse(To.getContext());
  return needAtEnd(To, Depth + 1);
}

Value *SinkGuard::needAtEnd(BasicBlock &Block, unsigned Depth) {
  Value *True = ConstantInt::getTrue(Block.getContext());
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Branch || Depth == MaxBranches)
    return True;
  if (Branch->isUnconditional())
    return needOnEdge(Block, *Branch->getSuccessor(0), Depth);
  auto NeedIf = [&](bool Holds) {
    Path.emplace_back(Branch->getCondition(), Holds);
    Value *Need = needOnEdge(Block, *Branch->getSuccessor(!Holds), Depth);
    Path.pop_back();
    return Need;
  };
  Value *IfTrue = NeedIf(true), *IfFalse = NeedIf(false);
  if (IfTrue == IfFalse)
    return IfTrue;
  // As in `if (c) use(); ... if (!c) use();`, where no path skips both. To say
  // true is always safe.
  for (auto [Earlier, Held] : Path)
    if (std::optional<bool> Holds = isImpliedCondition(
            Earlier, Branch->getCondition(), Block.getDataLayout(), Held);
        Holds && (*Holds ? IfTrue : IfFalse) == True)
      return True;
  Value *Condition = atFork(Branch->getCondition(), 0);
  if (!Condition)
    return True;
  // In the dry run, any value but true stands for the select.
  return Builder ? Builder->CreateSelect(Condition, IfTrue, IfFalse) : Branch;
}

bool SinkGuard::canSkip() {
  return !TooFar && !isa<Constant>(needAtEnd(Fork, 0));
}

bool SinkGuard::covers(Site Other) const {
  return any_of(Sites, [&](Site S) {
    if (S.From)
      return S.Block == Other.Block && S.From == Other.From;
    return Dominators.dominates(S.Block, Other.From ? Other.From : Other.Block);
  });
}

Instruction *SinkGuard::build() {
  assert(!TooFar && "the guard would be false on a path that was not searched");
  IRBuilder<> AtEnd(Fork.getTerminator());
  Builder = &AtEnd;
  // The program may stop, at a trap say, before it tests a poison condition.
  Instruction *Guard =
      AtEnd.Insert(new FreezeInst(needAtEnd(Fork, 0)), "sink.needed");
  Builder = nullptr;
  return Guard;
}
