//===- ScopeRestrictMembers.cpp - Alias scopes for __restrict__ members ---===//
//
//   struct Args { float *__restrict__ y; const float *__restrict__ x; };
//
// Accesses through a.y join a scope, and those through a.x are declared not to
// alias it. LLVM's own passes then reorder and merge them.
//
// Programs do pass one buffer twice and separate the two uses by a barrier. So
// every stretch between barriers, fences, atomics and calls has scopes of its
// own, and nothing is said about two accesses with one of these between them.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/MemoryAccess.h"
#include "plugin/utils/AliasScopes.h"
#include "plugin/utils/Attributes.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PassManager.h"

using namespace llvm;
using namespace wavecc;

/// An argument's number, and an offset in it.
using Member = std::pair<unsigned, int64_t>;

/// The plain accesses of each stretch. Stretches are numbered in topological
/// order, so a path through a barrier always ends in a later one. A cycle with
/// a barrier in it belongs to none.
static std::map<unsigned, SmallVector<Instruction *>> stretchesOf(Function &F) {
  std::vector<std::pair<std::vector<BasicBlock *>, bool>> Components;
  for (auto It = scc_begin(&F); !It.isAtEnd(); ++It)
    Components.emplace_back(*It, It.hasCycle());

  std::map<unsigned, SmallVector<Instruction *>> Stretches;
  DenseMap<BasicBlock *, unsigned> AtEnd;
  unsigned Latest = 0;
  for (auto &[Blocks, IsCycle] : reverse(Components)) {
    unsigned Current = 0;
    for (BasicBlock *Block : Blocks)
      for (BasicBlock *Before : predecessors(Block))
        Current = std::max(Current, AtEnd.lookup(Before));
    if (IsCycle &&
        any_of(Blocks, [](BasicBlock *B) { return any_of(*B, ordersMemory); }))
      Current = ++Latest;
    else
      for (BasicBlock *Block : Blocks)
        for (Instruction &I : *Block) {
          if (ordersMemory(I))
            Current = ++Latest;
          else if (isa<LoadInst, StoreInst, MemIntrinsic>(I))
            Stretches[Current].push_back(&I);
        }
    for (BasicBlock *Block : Blocks)
      AtEnd[Block] = Current;
  }
  return Stretches;
}

/// Where in the kernel's arguments the pointer Object was found.
static std::optional<Member> memberBehind(const Value *Object,
                                          const DataLayout &DL) {
  if (const auto *Direct = dyn_cast<Argument>(Object))
    return Member{Direct->getArgNo(), Direct->hasByRefAttr() ? -1 : 0};
  const auto *Load = dyn_cast<LoadInst>(Object);
  if (!Load)
    return std::nullopt;
  int64_t Offset = 0;
  const auto *Struct = dyn_cast<Argument>(
      GetPointerBaseWithConstantOffset(Load->getPointerOperand(), Offset, DL));
  if (!Struct || !Struct->hasByRefAttr())
    return std::nullopt;
  return Member{Struct->getArgNo(), Offset};
}

namespace {
/// The members on which an access's addresses may be based.
struct Roots {
  SmallSet<Member, 2> Members;
  /// One is a pointer of unknown origin, which might be any member's.
  bool Unknown = false;
  /// One is based on something other than an accepted member.
  bool Unqualified = false;
};
} // namespace

static Roots rootsOf(Instruction &I, ArrayRef<Member> Accepted) {
  SmallVector<const Value *> Objects;
  AccessOperand Operand = accessOperandOf(I);
  for (Use &U : I.operands())
    if (Operand ? &U == Operand.Pointer
                : U->getType()->isPointerTy() && !isa<Function>(U))
      getUnderlyingObjects(U, Objects);
  Roots Result;
  for (const Value *Object : Objects) {
    std::optional<Member> M = memberBehind(Object, I.getDataLayout());
    if (M && is_contained(Accepted, *M))
      Result.Members.insert(*M);
    else if (M || isa<AllocaInst, GlobalVariable>(Object))
      Result.Unqualified = true;
    else
      Result.Unknown = true;
  }
  return Result;
}

static void scopeStretch(ArrayRef<Instruction *> Accesses,
                         ArrayRef<Member> Accepted, LLVMContext &Context) {
  MDBuilder Builder(Context);
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain(RestrictAttribute);
  SmallVector<Roots> All;
  std::map<Member, MDNode *> Scopes;
  for (Instruction *I : Accesses)
    for (Member M : All.emplace_back(rootsOf(*I, Accepted)).Members)
      if (!Scopes.contains(M))
        Scopes[M] = Builder.createAnonymousAliasScope(Domain);

  for (auto [I, Its] : zip(Accesses, All)) {
    if (Its.Unknown)
      continue;
    SmallVector<Metadata *> Inside, Outside;
    for (auto [M, Scope] : Scopes)
      (Its.Members.contains(M) ? Inside : Outside).push_back(Scope);
    addScopes(*I, LLVMContext::MD_noalias, Outside);
    if (!Its.Unqualified)
      addScopes(*I, LLVMContext::MD_alias_scope, Inside);
  }
}

namespace wavecc {
bool scopeRestrictMembers(Function &F, FunctionAnalysisManager &) {
  if (!F.hasFnAttribute(RestrictAttribute))
    return false;
  SmallVector<Member> Accepted;
  for (StringRef Entry :
       split(F.getFnAttribute(RestrictAttribute).getValueAsString(), ',')) {
    auto [Argument, Offset] = Entry.split(':');
    Member M;
    if (to_integer(Argument, M.first) && to_integer(Offset, M.second))
      Accepted.push_back(M);
  }
  for (auto &[Number, Accesses] : stretchesOf(F))
    scopeStretch(Accesses, Accepted, F.getContext());
  F.removeFnAttr(RestrictAttribute);
  return true;
}
} // namespace wavecc
