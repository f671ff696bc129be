//===- FinishClones.cpp - Give each clone its guard, or drop it -----------===//
//
// The guard tests all that the clone has assumed: its shape, its constant
// arguments, and the limits under which its offsets fit in 32 bits.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/MemoryAccess.h"
#include "plugin/analysis/RegisterPressure.h"
#include "plugin/analysis/Uniformity.h"
#include "plugin/launch/Manifest.h"
#include "plugin/launch/device/Clones.h"
#include "plugin/launch/device/Narrowing.h"
#include "plugin/utils/CleanUp.h"
#include "plugin/utils/ShieldConstants.h"
#include "plugin/utils/Switches.h"
#include "support/CodeObject.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

using namespace llvm;
using namespace wavecc;

/// In threads: one wave of 64 for each of a compute unit's four SIMDs, so that
/// each wave may have all the registers of its SIMD.
static constexpr unsigned SmallBlock = 256;
/// In vector instructions for each thread: one narrower address. That saves
/// registers too, so it counts however long the kernel is.
static constexpr double LeastGain = 2;
/// A clone may grow to this many times its original, or else to this many IR
/// instructions.
static constexpr unsigned MaxGrowth = 4, SmallKernelSize = 3000;

static double workOf(Function &F, FunctionAnalysisManager &FAM) {
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  double Total = 0;
  for (const Instruction &I : instructions(F))
    Total += vectorCostOf(I) * timesRun(*I.getParent(), Loops);
  return Total;
}

/// Whether F needs more registers than a thread of the largest block has.
static bool wouldSpill(Function &F, FunctionAnalysisManager &FAM) {
  return RegisterPressure(F, FAM.getResult<UniformityInfoAnalysis>(F)).peak() >
         RegistersBeforeSpills;
}

static Guard guardOfVariant(const Variant &Assumed) {
  Guard Result;
  auto Add = [&](Guard::Step Step) -> int64_t {
    Result.Steps.push_back(Step);
    return Result.Steps.size() - 1;
  };
  const BlockShape &Shape = Assumed.Shape;
  std::array<int64_t, 3> BlockDim;
  for (int64_t Axis : {0, 1, 2}) {
    BlockDim[Axis] = Add({Guard::Operation::Block, Axis});
    Result.Limits.push_back(
        {BlockDim[Axis], std::max(Shape.Sides[Axis], 1U), Shape.maxSide(Axis)});
  }
  // With one unknown side, its own limit bounds the threads.
  if (count(Shape.Sides, 0) > 1) {
    int64_t Plane = Add({Guard::Operation::Product, BlockDim[0], BlockDim[1]});
    int64_t Threads = Add({Guard::Operation::Product, Plane, BlockDim[2]});
    Result.Limits.push_back({Threads, 1, Shape.MaxThreads});
  }
  for (auto [Input, Value] : Assumed.Arguments)
    Result.Limits.push_back({Add(Input), Value, Value});
  return Result;
}

/// What sets this file's names apart in a device link, with its dot.
static std::string unitSuffix(const Module &M) {
  for (const GlobalVariable &Variable : M.globals())
    if (StringRef Name = Variable.getName(); Name.consume_front("__hip_cuid_"))
      return ("." + Name).str();
  return "";
}

static std::string variantName(const Variant &Assumed, const Function &Kernel) {
  std::string Name = Assumed.shapeName();
  if (!Assumed.Shape.threads() &&
      Assumed.Shape.MaxThreads < BlockShape::fromAttributes(Kernel).MaxThreads)
    Name += "_max" + utostr(Assumed.Shape.MaxThreads);
  return Name + Assumed.suffix();
}

/// Returns the gain, and adds to Condition what the clone now relies on.
static double narrow(Function &Clone, Guard &Condition,
                     FunctionAnalysisManager &FAM) {
  if (splitIndexVectors(Clone)) {
    FAM.invalidate(Clone, PreservedAnalyses::none());
    afterRewrite().run(Clone, FAM);
  }
  SmallVector<Value *> Addresses;
  for (Instruction &I : instructions(Clone))
    if (Use *Pointer = accessOperandOf(I).Pointer)
      Addresses.push_back(*Pointer);
  double Gain = 0;
  FunctionPassManager CleanUp = afterNarrowing();
  transformShielded(
      Clone, FAM,
      [&] {
        Narrowing State(Clone, FAM);
        narrowAddresses(State);
        narrowIntegers(State, Addresses);
        State.writeGuardTo(Condition);
        Gain = State.Gain;
        return true;
      },
      CleanUp);
  return Gain;
}

/// A guard reads the launch as the program makes it. This gives the steps for
/// what a coarsened clone sees in its place.
static std::map<Guard::Step, int64_t>
inputsOfCoarsened(const UnfinishedClone &State, Guard &Condition) {
  using enum Guard::Operation;
  if (State.Coarsening == 1)
    return {};
  Guard::Step Blocks{Grid, 0};
  Guard::Step Last{Argument, int64_t(State.Kernel->arg_size()), 0, sizeof(int)};
  return {{Blocks, addShrunkGrid(Condition, State.Coarsening)},
          {Last, Condition.add(Blocks)}};
}

static void finish(Function &Clone, UnfinishedClone State,
                   FunctionAnalysisManager &FAM,
                   std::vector<CloneRecord> &Records) {
  Function &Kernel = *State.Kernel;
  BlockShape &Shape = State.Assumed.Shape;
  bool Spills = BlockShape::fromAttributes(Kernel).MaxThreads > SmallBlock &&
                wouldSpill(Kernel, FAM);
  // Without a known size or a launch bound, guess that the blocks are small.
  if (Spills && !Shape.threads() && Shape.minThreads() <= SmallBlock &&
      Shape.MaxThreads == LargestBlock) {
    Shape.MaxThreads = SmallBlock;
    Shape.applyTo(Clone);
  }
  bool GainsRegisters =
      Spills &&
      Shape.MaxThreads < BlockShape::fromAttributes(Kernel).MaxThreads;

  // CloneKernels could not foresee what the ranges of ids would fold.
  State.Gain = std::max(State.Gain, workOf(Kernel, FAM) - workOf(Clone, FAM));

  std::string Name = variantName(State.Assumed, Kernel);
  if (State.HasSeparateBuffers)
    Name += "_apart";
  if (State.Coarsening != 1)
    Name += (CoarsenedSuffix + Twine(State.Coarsening)).str();
  const Instruction &Start = Kernel.front().front();
  auto Drop = [&](StringRef Why) {
    LaunchSwitch.reportMissed(Start, "no clone " + Name + ", because " + Why);
    FAM.clear(Clone, Clone.getName());
    Clone.eraseFromParent();
  };
  if (Clone.getInstructionCount() >
      std::max(MaxGrowth * Kernel.getInstructionCount(), SmallKernelSize))
    return Drop("its unrolled loops would make it too long");
  if (hasIrreducibleCycle(Clone, FAM.getResult<LoopAnalysis>(Clone)))
    return Drop("it has a loop with several entries");
  Guard Condition = guardOfVariant(State.Assumed);
  Condition.conjoin(State.Condition);
  Guard Narrow;
  State.Gain += narrow(Clone, Narrow, FAM);
  Condition.conjoin(Narrow, inputsOfCoarsened(State, Condition));
  // The passes that make these have judged them.
  bool IsProven = State.HasSeparateBuffers || State.Coarsening != 1;
  if (!GainsRegisters && !IsProven && State.Gain < LeastGain)
    return Drop("it would save too little");
  Clone.setName(Kernel.getName() + ".wavecc." + Name +
                unitSuffix(*Clone.getParent()));
  assert(Clone.arg_size() == Kernel.arg_size() + (State.Coarsening != 1) &&
         "the host passes a clone the arguments of its original");
  LaunchSwitch.reportDone(Start, "kernel has the clone " + Name);
  Records.push_back({Kernel.getName().str(), Clone.getName().str(), Condition,
                     Shape.MaxThreads, mayWaitForOtherBlocks(Kernel),
                     unsigned(Kernel.arg_size()), State.Coarsening});
}

namespace wavecc {
bool finishClones(Module &M, FunctionAnalysisManager &FAM) {
  auto Clones = unfinishedClones(M);
  std::vector<CloneRecord> Records;
  for (auto &[Clone, State] : Clones) {
    UnfinishedClone::removeFrom(*Clone);
    finish(*Clone, State, FAM, Records);
  }
  if (!Records.empty())
    publishClones(M, Records);
  return !Clones.empty();
}
} // namespace wavecc
