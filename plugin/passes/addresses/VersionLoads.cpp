//===- VersionLoads.cpp - Test at run time that indices do not wrap -------===//
//
//   a[(long)i], a[(long)(i + 1)], ... a[(long)(i + 7)]      // the sums may
//   wrap
// becomes
//   if (in no lane does i + 7 wrap) { p = a + i;  p[0], p[1], ... p[7] }
//   else as before
//
// Reassociation drops the flags which say that a signed index does not wrap.
// Stock Clang still takes the constants out and merges the loads, which is
// wrong if one does, and ShieldIndices stops it. A clone's guard settles the
// question on the host. Other kernels get the wide loads back from this test.
//
// A load moves up only past instructions that end and cannot write its memory,
// so it would have been made anyway, with the same result. The indices of a row
// are equal modulo 2^32 but for their constants. So where the sums with the
// least and the greatest do not wrap, all extend to the same distances.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/Folding.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/LinearSum.h"
#include "plugin/analysis/Processor.h"
#include "plugin/analysis/RegisterPressure.h"
#include "plugin/utils/Switches.h"
#include "plugin/utils/WaveTest.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

namespace wavecc {
extern const Switch OffsetsSwitch;
} // namespace wavecc

/// With fewer addresses saved, the test and its branch take most of the gain.
static constexpr unsigned MinSavedAddresses = 6;
/// In elements from a row's first load. Further ones would not merge anyway.
static constexpr int64_t MaxDistance = 256;
/// The levels of arithmetic that may move up to the test.
static constexpr unsigned MaxHoistDepth = 8;

namespace {
struct Element {
  LoadInst *Load;
  GetElementPtrInst *Address;
  /// The 32 bits that the address extends, and their constant term.
  Value *Index;
  int64_t Constant;
};

/// Loads from one array whose indices differ by constants, in program order.
using Row = SmallVector<Element, 8>;

/// Rows whose loads can all be made at Start.
struct Group {
  Instruction *Start;
  SmallVector<Row, 1> Rows;
};
} // namespace

static int64_t distanceIn(const Row &Loads, const Element &To) {
  return To.Constant - Loads.front().Constant;
}

/// Whether a global load after I cannot move ahead of it.
static bool stopsLoads(const Instruction &I) {
  if (ordersMemory(I) || isRealCall(I) ||
      !isGuaranteedToTransferExecutionToSuccessor(&I))
    return true;
  const auto *Store = dyn_cast<StoreInst>(&I);
  return Store ? !isSegment(Store->getPointerAddressSpace())
               : I.mayWriteToMemory();
}

static Instruction *computedAfter(Value *V, Instruction &Start) {
  auto *I = dyn_cast<Instruction>(V);
  return I && I->getParent() == Start.getParent() && !I->comesBefore(&Start)
             ? I
             : nullptr;
}

static bool canHoist(Value *V, Instruction &Start, unsigned Depth = 0) {
  Instruction *I = computedAfter(V, Start);
  return !I || (Depth < MaxHoistDepth &&
                isa<BinaryOperator, CastInst, GetElementPtrInst>(I) &&
                !I->isIntDivRem() && !mayFuse(*I) &&
                all_of(
                    I->operand_values(),
                    [&](Value *Operand) {
                      return canHoist(Operand, Start, Depth + 1);
                    }));
}

static void hoist(Value *V, Instruction &Start) {
  Instruction *I = computedAfter(V, Start);
  if (!I)
    return;
  for (Value *Operand : I->operand_values())
    hoist(Operand, Start);
  I->moveBefore(Start.getIterator());
}

/// The rows among \p Loads, none of which is stopped on its way to the first.
static Group groupOf(ArrayRef<LoadInst *> Loads, LinearSums &Sums) {
  using Key = std::tuple<Value *, Type *, std::vector<int64_t>>;
  MapVector<Key, Row, std::map<Key, unsigned>> Rows;
  for (LoadInst *Load : Loads) {
    auto *Address = dyn_cast<GetElementPtrInst>(Load->getPointerOperand());
    Value *Index = nullptr;
    if (!Address || Address->getNumIndices() != 1 ||
        !match(Address->getOperand(1), m_SExt(m_Value(Index))) ||
        !Index->getType()->isIntegerTy(32))
      continue;
    LinearSum Sum = Sums.decompose(Index, 32, LinearSums::Extensions::Keep);
    Row &Same = Rows[{Address->getPointerOperand(),
                      Address->getSourceElementType(), Sum.variablePart()}];
    Element Next{Load, Address, Index, Sum.Constant};
    if (Same.empty() || std::abs(distanceIn(Same, Next)) <= MaxDistance)
      Same.push_back(Next);
  }

  auto ExactPart = [&](const Element &E) {
    return Sums.decompose(E.Index, 64, LinearSums::Extensions::Distribute)
        .variablePart();
  };
  Group Found{Loads.front()};
  for (Row &Each : make_second_range(Rows))
    if (!all_equal(map_range(Each, ExactPart)) &&
        canHoist(Each.front().Address, *Found.Start))
      Found.Rows.push_back(std::move(Each));
  return Found;
}

static Value *mayWrap(const Row &Loads, IRBuilderBase &Builder) {
  int64_t Least = 0, Greatest = 0;
  for (const Element &Each : Loads) {
    Least = std::min(Least, distanceIn(Loads, Each));
    Greatest = std::max(Greatest, distanceIn(Loads, Each));
  }
  // The row wraps exactly if its lowest index is too near the top.
  Value *Lowest = Builder.CreateAdd(
      Loads.front().Index, ConstantInt::getSigned(Builder.getInt32Ty(), Least));
  return Builder.CreateICmpSGT(
      Lowest, Builder.getInt32(INT32_MAX - (Greatest - Least)));
}

/// Adds the loads that it has replaced to \p Dead.
static void version(const Group &G, unsigned Lanes,
                    SmallVectorImpl<WeakTrackingVH> &Dead) {
  for (const Row &Loads : G.Rows)
    hoist(Loads.front().Address, *G.Start);
  IRBuilder<> Builder(G.Start);
  Value *Wraps = Builder.getFalse();
  for (const Row &Loads : G.Rows)
    Wraps = Builder.CreateOr(mayWrap(Loads, Builder), Wraps);
  Value *NoLaneWraps = holdsInNoLane(Builder, Wraps, Lanes);
  Instruction *Near = nullptr, *Wrapping = nullptr;
  SplitBlockAndInsertIfThenElse(NoLaneWraps, G.Start, &Near, &Wrapping);

  BasicBlock *Join = G.Start->getParent();
  for (const Row &Loads : G.Rows) {
    const Element &First = Loads.front();
    Type *Unit = First.Address->getSourceElementType();
    for (const Element &Each : Loads) {
      PHINode *Loaded = PHINode::Create(Each.Load->getType(), 2, "");
      Loaded->insertBefore(Join->begin());
      auto AddCopy = [&](Value *Address) {
        Instruction *Copy = Builder.Insert(Each.Load->clone());
        Copy->setOperand(0, Address);
        Copy->setDebugLoc(Each.Load->getDebugLoc());
        Loaded->addIncoming(Copy, Copy->getParent());
      };
      int64_t Distance = distanceIn(Loads, Each);
      Builder.SetInsertPoint(Near);
      AddCopy(Builder.CreateConstGEP1_64(Unit, First.Address, Distance));

      Builder.SetInsertPoint(Wrapping);
      Value *Index = Builder.CreateAdd(
          First.Index, ConstantInt::getSigned(Builder.getInt32Ty(), Distance));
      AddCopy(
          Builder.CreateGEP(Unit, First.Address->getPointerOperand(),
                            Builder.CreateSExt(Index, Builder.getInt64Ty())));
      Each.Load->replaceAllUsesWith(Loaded);
      Dead.push_back(Each.Load);
    }
  }
}

/// Such a request holds only for the instructions of its own block.
static bool directsScheduler(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && is_contained({Intrinsic::amdgcn_sched_barrier,
                               Intrinsic::amdgcn_sched_group_barrier,
                               Intrinsic::amdgcn_iglp_opt},
                              Call->getIntrinsicID());
}

/// Each list of global loads in \p Block that nothing stops in between.
static SmallVector<SmallVector<LoadInst *>> runsOfLoads(BasicBlock &Block) {
  if (any_of(Block, directsScheduler))
    return {};
  SmallVector<SmallVector<LoadInst *>> Runs(1);
  for (Instruction &I : Block) {
    auto *Load = dyn_cast<LoadInst>(&I);
    if (stopsLoads(I) && !Runs.back().empty())
      Runs.emplace_back();
    else if (Load && Load->isSimple() &&
             Load->getPointerAddressSpace() == GlobalSpace)
      Runs.back().push_back(Load);
  }
  erase_if(Runs, [](auto &Run) { return Run.size() <= MinSavedAddresses; });
  return Runs;
}

namespace wavecc {
bool versionLoads(Function &F, FunctionAnalysisManager &FAM) {
  Processor Gpu(F);
  if (!Gpu.isKnown() || F.hasOptSize())
    return false;
  std::optional<RegisterPressure> Pressure;
  SmallVector<SmallVector<LoadInst *>> Chosen;
  LinearSums Sums(F.getDataLayout());
  for (BasicBlock &Block : F)
    for (auto &Loads : runsOfLoads(Block)) {
      unsigned Saved = 0, Registers = 0;
      for (const Row &Each : groupOf(Loads, Sums).Rows) {
        Saved += Each.size() - 1;
        for (const Element &E : Each)
          Registers += registersFor(E.Load->getType(), F.getDataLayout());
      }
      if (Saved < MinSavedAddresses)
        continue;
      if (!Pressure)
        Pressure.emplace(F, FAM.getResult<UniformityInfoAnalysis>(F));
      if (Pressure->peakIn(Block) + Registers > FreeRegisters) {
        OffsetsSwitch.reportMissed(
            *Loads.front(), "indices that may wrap keep an address each, "
                            "because too few registers are free");
        continue;
      }
      OffsetsSwitch.reportDone(*Loads.front(),
                               "a wave whose indices do not wrap saves " +
                                   Twine(Saved) + " addresses");
      Chosen.push_back(std::move(Loads));
    }
  SmallVector<WeakTrackingVH> Dead;
  // Last first, since a run may take its indices from the loads before it.
  for (ArrayRef<LoadInst *> Loads : reverse(Chosen)) {
    LinearSums Current(F.getDataLayout());
    version(groupOf(Loads, Current), Gpu.Lanes, Dead);
  }
  RecursivelyDeleteTriviallyDeadInstructions(Dead);
  return !Chosen.empty();
}
} // namespace wavecc
