//===- SeparateBuffers.cpp - A clone for buffers that do not overlap ------===//
//
//   for (k = 0; k < n; ++k) c[i] += a[k] * b[k];      // c[i] might be a[k]
// gets a further clone, in which the sum stays in a register. Its guard finds
// that the bytes which the launch writes through `c` lie apart from those that
// it reads through `a` and `b`.
//
// The ranges cover all threads, so the accesses of two such pointers never meet
// in a guarded launch. That is stated as alias scopes, which only plain loads
// and stores get. Barriers, fences, atomics and calls still order them all.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/Uniformity.h"
#include "plugin/launch/bounds/ArgumentFields.h"
#include "plugin/launch/bounds/Bounds.h"
#include "plugin/launch/bounds/GuardWriter.h"
#include "plugin/launch/device/Clones.h"
#include "plugin/utils/AliasScopes.h"
#include "plugin/utils/CleanUp.h"
#include "plugin/utils/DeviceLink.h"
#include "plugin/utils/ShieldConstants.h"
#include "plugin/utils/Switches.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace wavecc;

namespace wavecc {
extern const Switch OverlapSwitch;
} // namespace wavecc

static cl::opt<bool>
    Always("wavecc-always-separate",
           cl::desc("for tests: keep a clone for buffers that do not overlap "
                    "even if it gains nothing"));

/// In operations, which the host runs through before each launch.
static constexpr size_t MaxGuardSize = 120;
/// These limit the compile time.
static constexpr unsigned MaxAccesses = 400, MaxDepth = 8;
/// The part of a thread's waits for memory that must go.
static constexpr double LeastSaving = 0.2;

namespace {

/// What the kernel does through one pointer among its arguments.
struct Buffer {
  /// The offsets of the first byte, and of the one after the last.
  std::optional<Bound> Extent;
  bool IsWritten = false;
  SmallVector<Instruction *> Accesses;
  /// The buffers that the guard shows to lie apart from it.
  SmallVector<Buffer *> Apart;
  MDNode *Scope = nullptr;
};

/// By the guard's step that reads the pointer.
using Buffers = std::map<Guard::Step, Buffer>;

bool isPlainGlobalAccess(const Instruction &I) {
  const Value *Pointer = getLoadStorePointerOperand(&I);
  return Pointer && !I.isAtomic() && !I.isVolatile() &&
         spaceOf(Pointer) == GlobalSpace;
}

/// Follows an address back to an argument, and adds its offsets to Offset.
std::optional<Guard::Step> rootOf(Instruction &Access, Bounds &Ranges,
                                  Bound &Offset) {
  const DataLayout &DL = Access.getDataLayout();
  Value *Pointer = getLoadStorePointerOperand(&Access);
  for (unsigned Depth = 0; Depth < MaxDepth; ++Depth) {
    // A flat address of global memory is its global address.
    if (auto *Cast = dyn_cast<AddrSpaceCastInst>(Pointer);
        Cast && !isSegment(Cast->getSrcAddressSpace())) {
      Pointer = Cast->getPointerOperand();
      continue;
    }
    auto *Address = dyn_cast<GetElementPtrInst>(Pointer);
    if (!Address)
      return argumentFieldOf(*Pointer);
    for (auto It = gep_type_begin(Address); It != gep_type_end(Address); ++It) {
      Value *Index = It.getOperand();
      if (StructType *Struct = It.getStructTypeOrNull()) {
        Wide Bytes =
            DL.getStructLayout(Struct)
                ->getElementOffset(cast<ConstantInt>(Index)->getZExtValue())
                .getFixedValue();
        Offset = Offset + Bound{Bytes, Bytes};
        continue;
      }
      uint64_t Stride = It.getSequentialElementStride(DL);
      if (Index->getType()->getIntegerBitWidth() > 64 || !isUInt<31>(Stride))
        return std::nullopt;
      Bound Term = Ranges.boundAt(Index, {Access.getParent()});
      if (!Term.hasSmallCoefficients())
        return std::nullopt;
      Offset = Offset + Term * Stride;
    }
    Pointer = Address->getPointerOperand();
  }
  return std::nullopt;
}

/// An index that was loaded has only the range of its type, which would reach
/// into every other buffer.
bool isTight(const Bound &Offset) {
  auto IsSmall = [](const Formula &End) {
    return End.hasSmallCoefficients() && isInt<24>(int64_t(End.Constant));
  };
  return IsSmall(Offset.Low) && IsSmall(Offset.High);
}

Buffers findBuffers(Function &Clone, Bounds &Ranges) {
  Buffers Found;
  for (Instruction &I : instructions(Clone)) {
    if (!isPlainGlobalAccess(I))
      continue;
    Wide Bytes = Clone.getDataLayout()
                     .getTypeStoreSize(getLoadStoreType(&I))
                     .getFixedValue();
    Bound Own{0, Bytes};
    std::optional<Guard::Step> Root = rootOf(I, Ranges, Own);
    if (!Root || !isTight(Own))
      continue;
    auto &[Extent, IsWritten, Accesses, Apart, Scope] = Found[*Root];
    Extent = !Extent ? Own
                     : Bound::derivedFrom(
                           *Extent, Own,
                           Ranges.Formulas.minimum(Extent->Low, Own.Low),
                           Ranges.Formulas.maximum(Extent->High, Own.High));
    IsWritten |= isa<StoreInst>(I);
    Accesses.push_back(&I);
  }
  return Found;
}

/// Makes the guard test that neither range reaches into the other.
void requireApart(const Buffers::value_type &A, const Buffers::value_type &B,
                  Bounds &Ranges, Guard &Result) {
  using enum Guard::Operation;
  AssumptionSet Assumed = A.second.Extent->Assumed;
  Assumed |= B.second.Extent->Assumed;
  writeGuard(Ranges.Assumptions.withoutImplied(Assumed), Ranges.Formulas,
             Result);
  auto GapBetween = [&](const auto &Below, const auto &Above) {
    auto AddressOf = [&](const Guard::Step &Root, const Formula &Offset) {
      return Result.add({Sum, Result.add(Root),
                         writeFormula(Offset, Ranges.Formulas, Result)});
    };
    int64_t Start = AddressOf(Above.first, Above.second.Extent->Low);
    return Result.add(
        {Difference, Start, AddressOf(Below.first, Below.second.Extent->High)});
  };
  int64_t After = GapBetween(A, B);
  Result.Limits.push_back(
      {Result.add({Maximum, After, GapBetween(B, A)}), 0, INT64_MAX});
}

/// Gives scopes to as many pairs as the guard has room for.
bool separate(Function &Clone, Guard &Condition, FunctionAnalysisManager &FAM) {
  Bounds Ranges(Clone, FAM);
  Buffers All = findBuffers(Clone, Ranges);
  for (auto A = All.begin(); A != All.end(); ++A)
    for (auto B = std::next(A); B != All.end(); ++B) {
      if (!A->second.IsWritten && !B->second.IsWritten)
        continue;
      Guard Trial = Condition;
      requireApart(*A, *B, Ranges, Trial);
      if (Trial.operations() > MaxGuardSize)
        continue;
      Condition = std::move(Trial);
      A->second.Apart.push_back(&B->second);
      B->second.Apart.push_back(&A->second);
    }

  MDBuilder Builder(Clone.getContext());
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain("wavecc-no-overlap");
  for (Buffer &Each : make_second_range(All))
    Each.Scope = Builder.createAnonymousAliasScope(Domain);
  bool Changed = false;
  for (Buffer &Each : make_second_range(All)) {
    SmallVector<Metadata *> Others(
        map_range(Each.Apart, std::mem_fn(&Buffer::Scope)));
    Changed |= !Others.empty();
    for (Instruction *I : Each.Accesses) {
      addScopes(*I, LLVMContext::MD_alias_scope, {Each.Scope});
      addScopes(*I, LLVMContext::MD_noalias, Others);
    }
  }
  return Changed;
}

/// Stores, and the times that a thread waits for loads: those of a block are
/// issued together, but none before a store that might hit it.
double memoryStepsOf(Function &F, FunctionAnalysisManager &FAM) {
  BatchAAResults Aliases(FAM.getResult<AAManager>(F));
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  double Steps = 0;
  for (BasicBlock &Block : F) {
    SmallVector<Instruction *> Stores;
    double Times = timesRun(Block, Loops);
    bool IsWaiting = false;
    for (Instruction &I : make_filter_range(Block, isPlainGlobalAccess)) {
      if (isa<StoreInst>(I)) {
        Stores.push_back(&I);
        Steps += Times / 2;
      } else if (!std::exchange(IsWaiting, true) ||
                 any_of(Stores, [&](Instruction *Store) {
                   return !Aliases.isNoAlias(MemoryLocation::get(Store),
                                             MemoryLocation::get(&I));
                 })) {
        Stores.clear();
        Steps += Times;
      }
    }
  }
  return Steps;
}

/// Whether a load can follow a store that might hit it, or a store be repeated.
bool mayGain(Function &Clone, FunctionAnalysisManager &FAM) {
  BatchAAResults Aliases(FAM.getResult<AAManager>(Clone));
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(Clone);
  const DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(Clone);
  SmallVector<Instruction *> Accesses(make_pointer_range(
      make_filter_range(instructions(Clone), isPlainGlobalAccess)));
  if (Accesses.size() > MaxAccesses)
    return false;
  for (Instruction *Store : make_filter_range(Accesses, IsaPred<StoreInst>))
    for (Instruction *Load : make_filter_range(Accesses, IsaPred<LoadInst>)) {
      const Loop *Around = Loops.getLoopFor(Store->getParent());
      if ((Dominators.dominates(Store, Load) ||
           (Around && Around->contains(Load))) &&
          getUnderlyingObject(getLoadStorePointerOperand(Store)) !=
              getUnderlyingObject(getLoadStorePointerOperand(Load)) &&
          !Aliases.isNoAlias(MemoryLocation::get(Store),
                             MemoryLocation::get(Load)))
        return true;
    }
  return false;
}

bool addSeparatedClone(Function &Clone, UnfinishedClone State,
                       FunctionAnalysisManager &FAM) {
  Function &Copy = copyKernel(Clone);
  bool HasScopes = false;
  FunctionPassManager CleanUp = afterSeparating();
  transformShielded(
      Copy, FAM,
      [&] { return HasScopes = separate(Copy, State.Condition, FAM); },
      CleanUp);
  const Instruction &Start = State.Kernel->front().front();
  if (!HasScopes ||
      (!Always && memoryStepsOf(Copy, FAM) >
                      (1 - LeastSaving) * memoryStepsOf(Clone, FAM))) {
    OverlapSwitch.reportMissed(
        Start,
        Twine("no clone for buffers that do not overlap, because ") +
            (HasScopes ? "it would save too little"
                       : "the grid and the arguments do not bound them"));
    FAM.clear(Copy, Copy.getName());
    Copy.eraseFromParent();
    return false;
  }
  // The host tries the clones in the module's order.
  Copy.removeFromParent();
  Clone.getParent()->getFunctionList().insert(Clone.getIterator(), &Copy);
  State.HasSeparateBuffers = true;
  State.writeTo(Copy);
  OverlapSwitch.reportDone(
      Start,
      "loads and stores pass each other where their buffers do not overlap");
  return true;
}

} // namespace

namespace wavecc {
bool separateBuffers(Module &M, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (auto &[Clone, State] : unfinishedClones(M))
    // A forwarded store may be a new constant, which must wait for inlining.
    if (OverlapSwitch.isOnFor(*Clone) && !awaitsInlining(*Clone) &&
        !hasIrreducibleCycle(*Clone, FAM.getResult<LoopAnalysis>(*Clone)) &&
        (Always || mayGain(*Clone, FAM)))
      Changed |= addSeparatedClone(*Clone, State, FAM);
  return Changed;
}
} // namespace wavecc
