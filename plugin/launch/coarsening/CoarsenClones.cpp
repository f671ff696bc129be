//===- CoarsenClones.cpp - One lane for several neighbouring threads ------===//
//
//   if (i < n) y[i] = x[i] + b;      // halves: a lane moves 2 bytes
// gets a further clone, for an eighth of the grid, in which a lane does
//   y[i .. i + 7] = x[i .. i + 7] + b;
// Where that fails, a lane may take the same thread of four blocks. That keeps
// the accesses as they are, but starts fewer waves and overlaps their waits.
//
// No compiler that leaves the launch alone can do this. It is legal because the
// threads do not communicate: there is no LDS, barrier, atomic, volatile access
// or operation across lanes, so any thread may run on any lane. Each still sees
// its own ids, and Interleave.cpp keeps the order of a wave's accesses.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/LaunchValues.h"
#include "plugin/analysis/MemoryAccess.h"
#include "plugin/analysis/Processor.h"
#include "plugin/analysis/RegisterPressure.h"
#include "plugin/analysis/Uniformity.h"
#include "plugin/launch/coarsening/Interleave.h"
#include "plugin/launch/device/Clones.h"
#include "plugin/launch/linked/Tables.h"
#include "plugin/utils/CleanUp.h"
#include "plugin/utils/DeviceLink.h"
#include "plugin/utils/ShieldConstants.h"
#include "plugin/utils/Switches.h"

#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace wavecc;

namespace wavecc {
extern const Switch CoarsenSwitch;
} // namespace wavecc

static cl::opt<bool> Always(
    "wavecc-always-coarsen",
    cl::desc("for tests: coarsen wherever it is legal, also in small grids"));

/// The widest load or store, and the widest that gains from being joined.
static constexpr unsigned WidestAccess = 16, WidestNarrowAccess = 4;
/// The blocks that one takes over, where accesses are not joined.
static constexpr unsigned BlocksInGroup = 4;
/// In vector instructions: starting a wave, and its wait for the arguments.
static constexpr double WaveStart = 12;
/// What an instruction counts for if the scalar unit runs it.
static constexpr double ScalarWeight = 0.25;
/// In IR instructions, for a whole group.
static constexpr unsigned MaxGroupSize = 1200;
/// The part of a thread's work that coarsening must save.
static constexpr double LeastSaving = 0.15;
/// In vector instructions. A group with more work runs so long that a
/// multiprocessor with one block more than the others would show.
static constexpr double LightGroup = 250;
/// Every target must choose alike, so rows must suit the widest waves.
static constexpr unsigned LargestWave = 64;
/// Of a GPU that the table has no board for.
static constexpr unsigned AssumedMultiprocessors = 128;

/// Whether it is a part of gridDim or blockDim, or leads only to such.
static bool onlyFindsSizes(const Value &V) {
  if (isa<LoadInst>(V))
    return gridDimAxis(&V) || blockDimAxis(&V) || V.use_empty();
  return (isa<GetElementPtrInst>(V) ||
          PatternMatch::match(&V, PatternMatch::m_Intrinsic<
                                      Intrinsic::amdgcn_implicitarg_ptr>())) &&
         all_of(V.users(), [](const User *U) { return onlyFindsSizes(*U); });
}

/// Whether the result depends on the operands alone, or is an id that the
/// coarsened kernel can give.
static bool runsOnAnyLane(const IntrinsicInst &Call) {
  if (Call.isAssumeLikeIntrinsic() || threadIdxAxis(&Call) ||
      blockIdxAxis(&Call) || onlyFindsSizes(Call))
    return true;
  return Call.arg_size() && Call.doesNotAccessMemory() &&
         !Call.mayHaveSideEffects() && !Call.isConvergent() &&
         !is_contained({Intrinsic::amdgcn_mbcnt_lo, Intrinsic::amdgcn_mbcnt_hi,
                        Intrinsic::amdgcn_inverse_ballot},
                       Call.getIntrinsicID());
}

/// Empty if the threads are independent.
static StringRef whyThreadsAreBound(Function &Clone) {
  for (Instruction &I : instructions(Clone)) {
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (any_of(I.operand_values(), [](const Value *V) {
          return V->getType()->isPointerTy() && spaceOf(V) == LdsSpace;
        }))
      return "it uses __shared__ memory";
    if (isa<AllocaInst>(I))
      return "it has an array or object in scratch";
    if (isRealCall(I))
      return "it calls a function, or holds assembly";
    if (I.isAtomic() || I.isVolatile() || (Call && !runsOnAnyLane(*Call)))
      return "its threads may communicate, or ask where they run";
  }
  return "";
}

namespace {
/// What a group does, weighted by how often.
struct GroupWork {
  /// In vector instructions: of one thread before, and of the group after.
  double Before = WaveStart, After = WaveStart;
  /// Some access stays one for each thread. If those are neighbours, its lanes
  /// then lie further apart, which costs several times as much.
  bool HasSeparateAccess = false;
  bool HasPrivateStore = false;
  uint64_t Narrowest = UINT64_MAX, Widest = 0;
  unsigned Size = 0;

  GroupWork(Function &Clone, const Neighbours &Groups,
            FunctionAnalysisManager &FAM);
};
} // namespace

GroupWork::GroupWork(Function &Clone, const Neighbours &Groups,
                     FunctionAnalysisManager &FAM) {
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(Clone);
  const UniformityInfo &Lanes = FAM.getResult<UniformityInfoAnalysis>(Clone);
  for (Instruction &I : instructions(Clone)) {
    double Times = timesRun(*I.getParent(), Loops);
    Variation::Form Kind = Groups.of(&I).Kind;
    // Of linear values, mostly only the first thread's is needed.
    bool IsOnce = Kind != Variation::Unrelated ||
                  (I.isTerminator() && !Groups.isPrivate(I.getParent()));
    auto [Pointer, Ty] = accessOperandOf(I);
    if (Pointer && !IsOnce && Groups.isConsecutive(I)) {
      uint64_t Bytes = Clone.getDataLayout().getTypeAllocSize(Ty);
      Narrowest = std::min(Narrowest, Bytes);
      Widest = std::max(Widest, Bytes);
      IsOnce = true;
    } else if (Pointer && !IsOnce) {
      HasSeparateAccess = true;
      HasPrivateStore |= isa<StoreInst>(I) && Groups.isPrivate(I.getParent());
    }
    unsigned Copies = IsOnce ? 1 : Groups.Factor;
    double Cost =
        Times * vectorCostOf(I) * (Lanes.isDivergent(&I) ? 1 : ScalarWeight);
    Before += Cost;
    After += Cost * Copies;
    Size += Copies;
  }
}

/// Empty if coarsening is legal and pays.
static StringRef whyNotWorthIt(const GroupWork &Work,
                               const Neighbours &Groups) {
  if (Groups.Axis && Work.HasPrivateStore)
    return "it stores under a condition on which neighbours may disagree";
  if (Work.Size > MaxGroupSize)
    return "it would be too long";
  if (Always)
    return "";
  if (Groups.Axis && Work.Narrowest > WidestNarrowAccess)
    return "no neighbours access narrow elements side by side";
  if (Groups.Axis && Work.HasSeparateAccess)
    return "they would spread over more cache lines";
  if (Work.After > (1 - LeastSaving) * Work.Before * Groups.Factor)
    return "it would save too little";
  return "";
}

/// In terms of the program's own grid. A multiprocessor must get \p Blocks of
/// the new one, and this \p Share of the threads that it can hold.
static void guardGrid(Guard &Result, const Function &Clone, unsigned Factor,
                      int64_t Blocks, double Share) {
  using enum Guard::Operation;
  auto Multiply = [&](int64_t Step, Guard::Step By) {
    return Result.add({Product, Step, Result.add(By)});
  };
  // The runtime must still refuse a grid of 2^32 threads or more along x.
  int64_t Old = Result.add({Grid, 0});
  Result.Limits.push_back({Multiply(Old, {Block, 0}), 1, INT32_MAX});
  if (Always)
    return;

  // At most an eighth of the new grid may lie beyond the old.
  int64_t New = addShrunkGrid(Result, Factor);
  int64_t Allowed = Multiply(Old, {Number, 8});
  Result.Limits.push_back(
      {Result.add({Difference, Allowed, Multiply(New, {Number, 7L * Factor})}),
       0, INT64_MAX});

  Processor Gpu(Clone);
  int64_t Multiprocessors = Gpu.Info.isSimulated()
                                ? Gpu.Info.Product.Multiprocessors
                                : AssumedMultiprocessors;
  int64_t All = Multiply(Multiply(New, {Grid, 1}), {Grid, 2});
  Result.Limits.push_back({All, Blocks * Multiprocessors, INT64_MAX});
  for (int64_t Axis : {0, 1, 2})
    All = Multiply(All, {Block, Axis});
  MultiprocessorLimits Limits = Gpu.Info.limitsFor(Gpu.Lanes);
  auto Threads =
      int64_t(Share * Limits.Simds * Limits.WavesPerSimd * Gpu.Lanes);
  Result.Limits.push_back({All, Threads * Multiprocessors, INT64_MAX});
}

/// The most threads that a group has registers for.
static unsigned affordableFactor(Function &Clone,
                                 FunctionAnalysisManager &FAM) {
  if (Always)
    return WidestAccess;
  unsigned Registers =
      RegisterPressure(Clone, FAM.getResult<UniformityInfoAnalysis>(Clone))
          .peak();
  // About half of a thread's registers hold addresses, which a group shares.
  return bit_floor(2 * RegistersBeforeSpills / std::max(Registers, 1U));
}

/// Returns why there is no such clone, or nothing.
static StringRef tryGroups(Function &Clone, UnfinishedClone State,
                           std::optional<unsigned> Axis, unsigned Factor,
                           FunctionAnalysisManager &FAM) {
  Neighbours Groups(Clone, Axis, Factor, FAM);
  if (!Groups.analyse())
    return "its branches are too tangled";
  GroupWork Work(Clone, Groups, FAM);
  if (StringRef Reason = whyNotWorthIt(Work, Groups); !Reason.empty())
    return Reason;

  Groups.writeGuardTo(State.Condition);
  // Joined accesses keep as many bytes in flight with fewer waves.
  if (Work.After <= LightGroup)
    guardGrid(State.Condition, Clone, Factor, 2, Axis ? 0.25 : 0.5);
  else
    guardGrid(State.Condition, Clone, Factor, 8, 1);
  State.Coarsening = Factor;
  Function &Coarse = interleave(Clone, Groups);
  FAM.invalidate(Clone, PreservedAnalyses::none());
  FunctionPassManager CleanUp = afterInterleaving();
  transformShielded(Coarse, FAM, [] { return true; }, CleanUp);
  State.writeTo(Coarse);
  CoarsenSwitch.reportDone(
      State.Kernel->front().front(),
      "in large grids, one lane does the work of " + Twine(Factor) +
          (Axis ? " neighbouring threads" : " threads of neighbouring blocks"));
  return "";
}

/// Returns why a lane cannot take neighbouring threads, or nothing.
static StringRef joinAccesses(Function &Clone, const UnfinishedClone &State,
                              FunctionAnalysisManager &FAM) {
  const BlockShape &Shape = State.Assumed.Shape;
  if (!Shape.threads())
    return "the size of its block is not known";
  unsigned Axis = Shape.Sides[0] == 1, Side = Shape.Sides[Axis];
  if (!isPowerOf2_32(Side) && Side % LargestWave)
    return "the rows of its block do not line up with waves";
  if (!FAM.getResult<TargetIRAnalysis>(Clone).allowsMisalignedMemoryAccesses(
          Clone.getContext(), 8 * WidestAccess, GlobalSpace))
    return "wide accesses would have to be aligned";
  Neighbours Pairs(Clone, Axis, 2, FAM);
  if (!Pairs.analyse())
    return "its branches are too tangled";
  uint64_t Widest = GroupWork(Clone, Pairs, FAM).Widest;
  unsigned Fitting = WidestAccess / (Widest ? Widest : WidestNarrowAccess);

  StringRef Reason = "no neighbours access narrow elements side by side";
  for (unsigned Factor =
           bit_floor(std::min({Fitting, Side, affordableFactor(Clone, FAM)}));
       Factor > 1 && !Reason.empty(); Factor /= 2)
    Reason = tryGroups(Clone, State, Axis, Factor, FAM);
  return Reason;
}

/// Returns why there is no coarsened clone, or nothing.
static StringRef coarsen(Function &Clone, const UnfinishedClone &State,
                         FunctionAnalysisManager &FAM) {
  if (StringRef Reason = whyThreadsAreBound(Clone); !Reason.empty())
    return Reason;
  // A link that fails makes each clone a copy of its original.
  if (linkFollows(Clone))
    return "its device code is linked later";
  if (Clone.arg_size() >= linked::MaxCoarsenedArguments)
    return "it has too many arguments";
  if (hasIrreducibleCycle(Clone, FAM.getResult<LoopAnalysis>(Clone)))
    return "it has a loop with several entries";
  StringRef Reason = joinAccesses(Clone, State, FAM);
  if (Reason.empty())
    return Reason;
  CoarsenSwitch.reportMissed(State.Kernel->front().front(),
                             "threads' accesses are not joined, because " +
                                 Reason);
  if (affordableFactor(Clone, FAM) < 2 * BlocksInGroup)
    return "it would need too many registers";
  return tryGroups(Clone, State, std::nullopt, BlocksInGroup, FAM);
}

namespace wavecc {
bool coarsenClones(Module &M, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  std::pair<Function *, std::string> Previous;
  for (auto &[Clone, State] : unfinishedClones(M)) {
    // Only the narrowest clone for a block is coarsened, and not a general one
    // that merely stands behind others. A profile's clones do not count, since
    // the launches that they refuse must lose nothing.
    std::pair Current(State.Kernel, State.Assumed.shapeName());
    auto Before = State.Assumed.ProfileRank ? decltype(Previous)()
                                            : std::exchange(Previous, Current);
    if (!CoarsenSwitch.isOnFor(*Clone) || Current == Before ||
        (State.Kernel == Before.first && !State.Assumed.Shape.threads()))
      continue;
    StringRef Reason = coarsen(*Clone, State, FAM);
    if (!Reason.empty())
      CoarsenSwitch.reportMissed(State.Kernel->front().front(),
                                 "kernel is not coarsened, because " + Reason);
    Changed |= Reason.empty();
  }
  return Changed;
}
} // namespace wavecc
