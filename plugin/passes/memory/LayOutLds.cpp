//===- LayOutLds.cpp - Take the bank conflicts out of __shared__ arrays ---===//
//
//   __shared__ float t[32][32];   t[y][x] = a;  ...  b = t[x][y];
// becomes
//   __shared__ float t[32][33];   t[y][x] = a;  ...  b = t[x][y];
// or, where more LDS would cost occupancy,
//   __shared__ float t[32][32];   t[y][x ^ y] = a;  ...  b = t[x][y ^ x];
//
// A column of the first lies in one bank, so its 32 lanes take turns. Clang
// knows neither which lanes a wave has nor the ranges of the ids. A kernel with
// a known block, such as a clone, knows both.
//
// The kernel gets a copy of the array that is its alone. That is legal because:
//  - LDS lives as long as a block, so only this kernel and what it calls can
//    see the array. No callee names it, and its address goes only to accesses.
//  - Every access lies inside the array, and no two bytes go to one place.
//  - The bytes of each access stay together, as aligned as it needs them.
//
// A program can ask how much LDS a kernel has, so only a clone grows. The host
// checks that on the finished code, with the launch's dynamic LDS.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/BlockShape.h"
#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/MemoryAccess.h"
#include "plugin/analysis/Processor.h"
#include "plugin/analysis/RegisterPressure.h"
#include "plugin/analysis/Uniformity.h"
#include "plugin/passes/memory/BankCost.h"
#include "plugin/utils/CloneGain.h"
#include "plugin/utils/DeviceLink.h"
#include "plugin/utils/Switches.h"
#include "support/targets/LdsRules.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Local.h"

#include <map>
#include <set>

using namespace llvm;
using namespace wavecc;

namespace wavecc {
extern const Switch LdsLayoutSwitch;
} // namespace wavecc

/// The cost is a guess from one wave, so a layout must save this part of it.
static constexpr double LeastSaving = 0.2;
/// The vector instructions that apply a layout's map.
static constexpr double MapCost = 3;
/// These two bound compile time. Arrays have few strides that matter.
static constexpr size_t MaxAccesses = 2048, MaxRowLengths = 4;
/// What a copy adds to its array's name.
static constexpr StringLiteral Padded = ".padded", Swizzled = ".swizzled";

namespace {
struct Plan {
  ArrayLayout Layout;
  int64_t Bytes;
  /// One for each access.
  std::vector<Placement> Placements;
  /// In cycles of the banks, less the instructions that it adds.
  double Gain;
};

struct Planner {
  const SharedArray &Array;
  const BankCost &Cost;
  const LoopInfo &Loops;
  /// For mapped offsets, which LLVM computes before a loop if it can.
  unsigned SpareRegisters;
  double CyclesNow = Cost.in({}).Total;

  std::vector<ArrayLayout> candidates() const;
  std::optional<double> costOfMaps(ArrayRef<Placement> Placements) const;
  std::optional<Plan> tryLayout(const ArrayLayout &Layout) const;
};
} // namespace

/// Rows are as long as the array's strides, or as the banks.
std::vector<ArrayLayout> Planner::candidates() const {
  int64_t Span = Cost.span();
  std::set<int64_t> Rows{Span};
  for (const ArrayAccess &Access : Array.Accesses)
    for (const OffsetSum &Form : Access.Forms)
      for (const OffsetSum::Term &T : Form.Terms)
        if (int64_t Stride = std::abs(T.Factor);
            Stride > WidestLdsAccess && Stride < Array.Bytes &&
            Stride % LdsBankBytes == 0 && Rows.size() <= MaxRowLengths)
          Rows.insert(Stride);

  std::vector<ArrayLayout> Layouts;
  for (int64_t Row : Rows)
    for (int64_t Pad = LdsBankBytes; Pad < std::min(Span, Row);
         Pad += LdsBankBytes)
      Layouts.push_back({.Row = Row, .Pad = Pad});
  for (int64_t Row : Rows)
    for (int64_t Unit = LdsBankBytes; Unit < Span; Unit *= 2)
      for (int64_t Group = 2 * Unit; Group <= Span && Row % Group == 0;
           Group *= 2)
        Layouts.push_back({.Row = Row, .Unit = Unit, .Units = Group / Unit});
  return Layouts;
}

/// Nothing if they might take too many registers.
std::optional<double>
Planner::costOfMaps(ArrayRef<Placement> Placements) const {
  std::set<std::pair<std::vector<int64_t>, int64_t>> Computed;
  double Instructions = 0;
  unsigned InLoops = 0;
  for (auto [Access, Place] : zip_equal(Array.Accesses, Placements)) {
    if (!Place.IsMapped ||
        !Computed.emplace(Place.Sum.variablePart(), Place.Sum.Constant).second)
      continue;
    Instructions += MapCost * Access.Times;
    InLoops += Loops.getLoopDepth(Access.instruction().getParent()) > 0;
  }
  if (InLoops > SpareRegisters)
    return std::nullopt;
  return Instructions;
}

std::optional<Plan> Planner::tryLayout(const ArrayLayout &Layout) const {
  std::optional<int64_t> Bytes = Layout.sizeFor(Array.Bytes);
  if (!Bytes)
    return std::nullopt;
  Plan Result{Layout, *Bytes};
  for (const ArrayAccess &Access : Array.Accesses) {
    std::optional<Placement> Place = Layout.place(Access);
    if (!Place)
      return std::nullopt;
    Result.Placements.push_back(std::move(*Place));
  }
  std::optional<double> Maps = costOfMaps(Result.Placements);
  if (!Maps || *Maps >= CyclesNow)
    return std::nullopt;
  Result.Gain = CyclesNow - Cost.in(Layout).Total - *Maps;
  if (Result.Gain < LeastSaving * CyclesNow)
    return std::nullopt;
  return Result;
}

/// Terms from outside a loop come first, so that their sum can leave it.
static Value *emitSum(IRBuilderBase &Builder, const OffsetSum &Sum,
                      const LoopInfo &Loops) {
  auto DepthOf = [&](const OffsetSum::Term &T) {
    const auto *I = dyn_cast<Instruction>(T.Index);
    return I ? Loops.getLoopDepth(I->getParent()) : 0;
  };
  std::multimap<unsigned, OffsetSum::Term> ByDepth;
  for (const OffsetSum::Term &T : Sum.Terms)
    ByDepth.emplace(DepthOf(T), T);
  Value *Total = nullptr;
  auto Add = [&](Value *Part) {
    Total = Total ? Builder.CreateAdd(Total, Part) : Part;
  };
  for (const OffsetSum::Term &T : make_second_range(ByDepth))
    Add(Builder.CreateMul(
        Builder.CreateSExtOrTrunc(T.Index, Builder.getInt32Ty()),
        Builder.getInt32(T.Factor)));
  if (Sum.Constant || !Total)
    Add(Builder.getInt32(Sum.Constant));
  return Total;
}

/// The copy has no debug information, whose type would misplace its elements.
static void moveArray(const SharedArray &Array, const Plan &Chosen,
                      const LoopInfo &Loops) {
  GlobalVariable &Old = Array.Variable;
  const ArrayLayout &Layout = Chosen.Layout;
  Type *Bytes = ArrayType::get(Type::getInt8Ty(Old.getContext()), Chosen.Bytes);
  auto *Copy = new GlobalVariable(
      *Old.getParent(), Bytes, /*isConstant=*/false,
      GlobalValue::InternalLinkage, PoisonValue::get(Bytes),
      Old.getName() + (Layout.isSwizzle() ? Swizzled : Padded), &Old,
      GlobalValue::NotThreadLocal, LdsSpace);
  Copy->setAlignment(std::max(Old.getPointerAlignment(Old.getDataLayout()),
                              Align(WidestLdsAccess)));

  SmallVector<WeakTrackingVH> MaybeDead;
  for (auto [Access, Place] : zip_equal(Array.Accesses, Chosen.Placements)) {
    IRBuilder<> Builder(&Access.instruction());
    Value *Offset = emitSum(Builder, Place.Sum, Loops);
    if (Place.IsMapped)
      Offset = Layout.map(Builder, Offset);
    Value *Address = Builder.CreatePtrAdd(Copy, Offset);
    if (Place.Added)
      Address = Builder.CreatePtrAdd(Address, Builder.getInt32(Place.Added));
    MaybeDead.emplace_back(Access.Pointer->get());
    Access.Pointer->set(Address);
    Access.setAlignment(commonAlignment(Access.alignment(), Layout.moveStep()));
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(MaybeDead);
}

/// Whether F, or what it calls, may use LDS that the kernel does not name.
static bool calleesMayUseLds(Function &F, SmallPtrSetImpl<Function *> &Seen) {
  return any_of(instructions(F), [&](Instruction &I) {
    if (!isRealCall(I) || cast<CallBase>(I).isInlineAsm())
      return false;
    Function *Callee = cast<CallBase>(I).getCalledFunction();
    if (!Callee || Callee->isDeclaration())
      return true;
    return Seen.insert(Callee).second && (!sharedVariablesOf(*Callee).empty() ||
                                          calleesMayUseLds(*Callee, Seen));
  });
}

/// The bytes by which the kernel's arrays may grow in all.
static int64_t roomToGrow(Function &Kernel,
                          ArrayRef<GlobalVariable *> Variables) {
  SmallPtrSet<Function *, 8> Seen;
  if (!isClone(Kernel) || calleesMayUseLds(Kernel, Seen))
    return 0;
  // The back end has yet to align the variables.
  const DataLayout &DL = Kernel.getDataLayout();
  int64_t Least = 0, Most = 0;
  for (GlobalVariable *Variable : Variables) {
    int64_t Bytes = DL.getTypeAllocSize(Variable->getValueType());
    // Only the launch knows the size of an extern array.
    if (!Bytes || Variable->isDeclaration())
      return 0;
    Least += Bytes;
    Most += alignTo(Bytes, std::max(Variable->getPointerAlignment(DL),
                                    Align(WidestLdsAccess)));
  }
  Processor Gpu(Kernel);
  int64_t Limit = ldsAtSameOccupancy(
      Gpu.Info, Gpu.Lanes, BlockShape::fromAttributes(Kernel).threads(), Least);
  return std::max<int64_t>(Limit - Most, 0);
}

/// As in the source, without the function that declares it.
static std::string nameOf(const GlobalVariable &Variable) {
  std::string Name = demangle(Variable.getName().split('.').first);
  return Name.substr(Name.find_last_of(':') + 1);
}

static std::string describe(const ArrayLayout &Layout) {
  if (Layout.isSwizzle())
    return formatv("is swizzled in units of {0} bytes", Layout.Unit);
  return formatv("gets {0} bytes of padding after every {1}", Layout.Pad,
                 Layout.Row);
}

/// Takes what the array grows by from Room.
static bool layOut(GlobalVariable &Variable, Function &Kernel, int64_t &Room,
                   bool IsLastTry, FunctionAnalysisManager &FAM) {
  SharedArray Array(Variable, Kernel, FAM);
  if (Array.Accesses.empty() || Array.Accesses.size() > MaxAccesses)
    return false;
  BankCost Cost(Array, Kernel, FAM);
  if (auto [Total, Conflicts] = Cost.in({}); Conflicts <= LeastSaving * Total)
    return false;
  const Instruction &First = Array.Accesses.front().instruction();
  std::string Name = nameOf(Variable);
  auto Miss = [&](const Instruction &At, StringRef Reason) {
    if (IsLastTry)
      LdsLayoutSwitch.reportMissed(
          At, "'" + Name + "' keeps its bank conflicts, because " + Reason);
    return false;
  };
  if (Array.Fixed)
    return Miss(*Array.Fixed->At, Array.Fixed->Reason);

  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(Kernel);
  unsigned Registers =
      RegisterPressure(Kernel, FAM.getResult<UniformityInfoAnalysis>(Kernel))
          .peak();
  Planner Choices{Array, Cost, Loops,
                  RegistersBeforeSpills -
                      std::min(Registers, RegistersBeforeSpills)};
  std::optional<Plan> Best;
  bool LacksRoom = false;
  for (const ArrayLayout &Layout : Choices.candidates()) {
    std::optional<Plan> Next = Choices.tryLayout(Layout);
    if (!Next)
      continue;
    if (Next->Bytes - Array.Bytes > Room)
      LacksRoom = true;
    else if (!Best || std::pair(Next->Gain, -Next->Bytes) >
                          std::pair(Best->Gain, -Best->Bytes))
      Best = std::move(Next);
  }
  if (!Best)
    return Miss(First, LacksRoom ? "padding might cost occupancy"
                                 : "no layout that keeps each access whole "
                                   "would save enough");

  LdsLayoutSwitch.reportDone(First, "'" + Name + "' " + describe(Best->Layout) +
                                        ", against bank conflicts");
  Room -= Best->Bytes - Array.Bytes;
  addGainOfClone(Kernel, Best->Gain);
  moveArray(Array, *Best, Loops);
  FAM.invalidate(Kernel, PreservedAnalyses::allInSet<CFGAnalyses>());
  return true;
}

/// Its size is final, and nothing but the back end places or fills it.
static bool isPlainArray(const GlobalVariable &Variable) {
  return exactObjectSize(&Variable, Variable.getDataLayout()) &&
         Variable.hasInitializer() &&
         isa<UndefValue>(Variable.getInitializer());
}

static bool isCopy(const GlobalVariable &Variable) {
  return Variable.getName().contains(Padded) ||
         Variable.getName().contains(Swizzled);
}

static bool layOutAll(Module &M, bool IsLastTry, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (Function &F : M) {
    if (!LdsLayoutSwitch.isOnFor(F) || !Processor(F).isKnown() ||
        !BlockShape::fromAttributes(F).threads() || awaitsInlining(F))
      continue;
    SmallVector<GlobalVariable *> Variables = sharedVariablesOf(F);
    if (Variables.empty() ||
        hasIrreducibleCycle(F, FAM.getResult<LoopAnalysis>(F)))
      continue;
    int64_t Room = roomToGrow(F, Variables);
    for (GlobalVariable *Variable : Variables)
      if (isPlainArray(*Variable) && !isCopy(*Variable))
        Changed |= layOut(*Variable, F, Room, IsLastTry, FAM);
  }
  return Changed;
}

namespace wavecc {
bool layOutLds(Module &M, FunctionAnalysisManager &FAM) {
  return layOutAll(M, /*IsLastTry=*/false, FAM);
}

bool layOutRemainingLds(Module &M, FunctionAnalysisManager &FAM) {
  return layOutAll(M, /*IsLastTry=*/true, FAM);
}
} // namespace wavecc
