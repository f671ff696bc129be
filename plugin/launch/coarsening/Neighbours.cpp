//===- Neighbours.cpp - How values differ between neighbouring threads ----===//
//
// In groups of four threads, with i = blockIdx.x * 256 + threadIdx.x:
//   &x[i]       is linear, and steps by the size of an element
//   i / width   is shared, if the guard finds width to be a multiple of four
//   x[i] > 0    is unrelated, so what depends on that branch is private
//
// A loop's phis start from what enters the loop. Where the back edge brings
// something else, or a new private region appears, the analysis starts again.
// Multiples.cpp has the questions about remainders and wrapping.
//===----------------------------------------------------------------------===//

#include "plugin/launch/coarsening/Neighbours.h"
#include "plugin/analysis/LaunchValues.h"
#include "plugin/analysis/MemoryAccess.h"
#include "plugin/launch/bounds/ArgumentFields.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;
using enum Variation::Form;

// These limit the compile time.
static constexpr unsigned MaxRounds = 24, MaxDepth = 12;
/// A longer stride is of no use, and products of two stay in 64 bits.
static constexpr unsigned StrideBits = 24;

static Variation linear(int64_t Stride) {
  return isInt<StrideBits>(Stride) ? Variation{Linear, Stride} : Variation();
}

Neighbours::Neighbours(Function &Kernel, std::optional<unsigned> Axis,
                       unsigned Factor, FunctionAnalysisManager &FAM)
    : Axis(Axis), Factor(Factor), Kernel(Kernel), DL(Kernel.getDataLayout()),
      Dominators(FAM.getResult<DominatorTreeAnalysis>(Kernel)),
      PostDominators(FAM.getResult<PostDominatorTreeAnalysis>(Kernel)),
      Ranges(Kernel, FAM) {
  assert(isPowerOf2_32(Factor) && "a group shares all but an id's low bits");
}

Variation Neighbours::of(const Value *V) const {
  return isa<Instruction>(V) ? Known.lookup(V) : Variation{Shared};
}

bool Neighbours::isIdInGroup(const Value *V) const {
  return Axis ? threadIdxAxis(V) == Axis : blockIdxAxis(V) == 0U;
}

bool Neighbours::isPrivate(const BasicBlock *Block) const {
  return any_of(Regions, [&](const PrivateRegion &Region) {
    return Region.Blocks.contains(const_cast<BasicBlock *>(Block));
  });
}

bool Neighbours::isConsecutive(Instruction &Access) const {
  auto [Pointer, Ty] = accessOperandOf(Access);
  return Axis && !isPrivate(Access.getParent()) &&
         (Ty->isIntOrIntVectorTy() || Ty->isFPOrFPVectorTy()) &&
         DL.getTypeSizeInBits(Ty) == DL.getTypeAllocSizeInBits(Ty) &&
         of(*Pointer) == linear(int64_t(DL.getTypeAllocSize(Ty)));
}

Variation Neighbours::derivePhi(PHINode &Phi) const {
  if (Refuted.contains(&Phi))
    return {};
  std::optional<Variation> All;
  for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values())) {
    if (isPrivate(From) || any_of(Regions, [&](const PrivateRegion &Region) {
          return Region.Head == From;
        }))
      return {};
    // A back edge's value is not known yet, and is compared afterwards.
    if (isa<Instruction>(Incoming) && !Known.contains(Incoming))
      continue;
    if (All && *All != of(Incoming))
      return {};
    All = of(Incoming);
  }
  return All.value_or(Variation());
}

Variation Neighbours::deriveAddress(GetElementPtrInst &Address) {
  int64_t Stride = of(Address.getPointerOperand()).Stride;
  for (auto It = gep_type_begin(Address); It != gep_type_end(Address); ++It) {
    Value *Index = It.getOperand();
    if (of(Index).Kind == Shared)
      continue;
    uint64_t Size = It.getSequentialElementStride(DL);
    Needs Needed;
    if (!isUInt<StrideBits>(Size) ||
        (Index->getType()->getIntegerBitWidth() < 64 &&
         !(staysInRange(Index, /*Signed=*/true, Address, Needed) &&
           grant(Needed))))
      return {};
    Stride += of(Index).Stride * int64_t(Size);
  }
  return linear(Stride);
}

/// All operands are linear or shared, and one at least is linear.
Variation Neighbours::deriveArithmetic(Instruction &I) {
  auto StrideOf = [&](unsigned Operand) {
    return of(I.getOperand(Operand)).Stride;
  };
  if (match(&I, m_AddLike(m_Value(), m_Value())))
    return linear(StrideOf(0) + StrideOf(1));
  if (I.getOpcode() == Instruction::Sub)
    return linear(StrideOf(0) - StrideOf(1));
  const APInt *Number = nullptr;
  if (match(&I, m_Mul(m_Value(), m_APInt(Number))) &&
      Number->isSignedIntN(StrideBits))
    return linear(StrideOf(0) * Number->getSExtValue());
  if (match(&I, m_Shl(m_Value(), m_APInt(Number))) && Number->ult(StrideBits))
    return linear(StrideOf(0) * (int64_t(1) << Number->getZExtValue()));
  if (isa<TruncInst>(I))
    return of(I.getOperand(0));

  Needs Needed;
  if (isa<ZExtInst, SExtInst>(I)) {
    bool Signed = isa<SExtInst>(I) || I.hasNonNeg();
    return staysInRange(I.getOperand(0), Signed, I, Needed) && grant(Needed)
               ? of(I.getOperand(0))
               : Variation();
  }
  return isAligned(&I, Needed) && grant(Needed) ? linear(1) : Variation();
}

Variation Neighbours::derive(Instruction &I) {
  if (isIdInGroup(&I))
    return linear(1);
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return derivePhi(*Phi);
  auto Is = [&](Variation::Form Kind) {
    return [this, Kind](const Value *V) { return of(V).Kind == Kind; };
  };
  if (all_of(I.operand_values(), Is(Shared)))
    return {Shared};
  if (any_of(I.operand_values(), Is(Unrelated)) || I.mayReadOrWriteMemory() ||
      !I.getType()->isIntOrPtrTy())
    return {};

  if (auto *Test = dyn_cast<ICmpInst>(&I)) {
    Needs Nothing{.MayAsk = false};
    return isDecidedForGroup(*Test, Nothing) ? Variation{Shared} : Variation();
  }
  if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return deriveAddress(*Address);
  if (auto *Choice = dyn_cast<SelectInst>(&I))
    return Is(Shared)(Choice->getCondition()) &&
                   of(Choice->getTrueValue()) == of(Choice->getFalseValue())
               ? of(Choice->getTrueValue())
               : Variation();
  if (!I.getType()->isIntegerTy() || I.getType()->getIntegerBitWidth() > 64 ||
      I.getType()->getIntegerBitWidth() < 8)
    return {};
  return isRoundedAway(I) ? Variation{Shared} : deriveArithmetic(I);
}

/// Whether a thread could compute V before it does anything else.
static bool isKnownAtEntry(const Value *V, unsigned Depth = 0) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || gridDimAxis(I) || blockDimAxis(I) ||
      (I->getType()->isIntegerTy() && argumentFieldOf(*I)))
    return true;
  return Depth < MaxDepth && !isa<PHINode>(I) && !I->mayReadOrWriteMemory() &&
         isSafeToSpeculativelyExecute(I) &&
         all_of(
             I->operand_values(),
             [&](const Value *Operand) {
               return isKnownAtEntry(Operand, Depth + 1);
             });
}

/// Whether a group takes one way, given that it agrees on the Tests.
bool Neighbours::agreesOn(Value *Condition,
                          SmallVectorImpl<ICmpInst *> &Tests) {
  if (of(Condition).Kind == Shared)
    return true;
  Value *Left = nullptr, *Right = nullptr;
  if (Tests.size() < MaxDepth &&
      match(Condition, m_LogicalOp(m_Value(Left), m_Value(Right))))
    return agreesOn(Left, Tests) && agreesOn(Right, Tests);
  auto *Test = dyn_cast<ICmpInst>(Condition);
  if (!Test || isPrivate(Test->getParent()))
    return false;
  // A linear value passes a shared one only once in a row, so few waves fail.
  // Neighbouring blocks mostly agree on any test of ids.
  bool IsLinear = none_of(Test->operand_values(), [&](const Value *V) {
    return of(V).Kind == Unrelated;
  });
  if ((IsLinear || !Axis) && isKnownAtEntry(Test)) {
    Tests.push_back(Test);
    return true;
  }
  Needs Needed;
  return isDecidedForGroup(*Test, Needed) && grant(Needed);
}

bool Neighbours::addRegion(BasicBlock *Branch) {
  // A branch that leaves a loop, or that shares a way with another, needs a
  // head further up.
  for (const DomTreeNode *Node = Dominators.getNode(Branch); Node;
       Node = Node->getIDom()) {
    PrivateRegion Region{Node->getBlock(), nullptr};
    if (isPrivate(Region.Head))
      continue;
    const DomTreeNode *After = PostDominators.getNode(
        PostDominators.findNearestCommonDominator(Region.Head, Branch));
    if (After && is_contained({Branch, Region.Head}, After->getBlock()))
      After = After->getIDom();
    if (!After || !After->getBlock())
      return false;
    Region.Join = After->getBlock();
    auto AddSuccessors = [&](BasicBlock *Block) {
      for (BasicBlock *Next : successors(Block))
        if (Next != Region.Join)
          Region.Blocks.insert(Next);
    };
    AddSuccessors(Region.Head);
    for (size_t Next = 0; Next < Region.Blocks.size(); ++Next)
      AddSuccessors(Region.Blocks[Next]);
    auto IsInside = [&](BasicBlock *Block) {
      return Block == Region.Head || Region.Blocks.contains(Block);
    };
    if (Region.Blocks.contains(Region.Head) || !IsInside(Branch) ||
        !all_of(Region.Blocks, [&](BasicBlock *Block) {
          return all_of(predecessors(Block), IsInside);
        }))
      continue;
    std::erase_if(Regions, [&](const PrivateRegion &Inner) {
      return IsInside(Inner.Head);
    });
    Regions.push_back(std::move(Region));
    return true;
  }
  return false;
}

/// Gives the block with a branch that needs a new region, if there is one.
BasicBlock *Neighbours::visitAll() {
  Known.clear();
  Agreements.clear();
  Granted = {};
  for (BasicBlock *Block : ReversePostOrderTraversal(&Kernel)) {
    bool IsPrivate = isPrivate(Block);
    for (Instruction &I : *Block) {
      Variation Found = IsPrivate ? Variation() : derive(I);
      Known[&I] = Found;
    }
    Instruction *Last = Block->getTerminator();
    if (IsPrivate || Last->getNumSuccessors() < 2 ||
        any_of(Regions, [&](auto &Region) { return Region.Head == Block; }))
      continue;
    SmallVector<ICmpInst *> Tests;
    if (!agreesOn(Last->getOperand(0), Tests))
      return Block;
    for (ICmpInst *Test : Tests) {
      Needs Nothing{.MayAsk = false};
      Agreements[Test] = Test->isRelational() &&
                         of(Test->getOperand(1)).Kind == Shared &&
                         isAligned(Test->getOperand(0), Nothing);
    }
  }
  return nullptr;
}

bool Neighbours::analyse() {
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    if (BasicBlock *Branch = visitAll()) {
      if (!addRegion(Branch))
        return false;
      continue;
    }
    size_t Before = Refuted.size();
    for (BasicBlock &Block : Kernel)
      for (PHINode &Phi : Block.phis())
        if (of(&Phi).Kind != Unrelated && derivePhi(Phi) != of(&Phi))
          Refuted.insert(&Phi);
    if (Refuted.size() == Before)
      return true;
  }
  return false;
}
