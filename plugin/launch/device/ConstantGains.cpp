//===- ConstantGains.cpp - What a kernel saves if its inputs are constants ===//
//
//   if (i < n) out[i] = in[i / w];
// A constant w turns a division into a shift or a product. A constant n saves
// nothing, and would only keep launches of other sizes from the clone.
//
// The constants are carried through the kernel without changing it. What an
// instruction saves is credited to every input that its known operands need.
//===----------------------------------------------------------------------===//

#include "plugin/launch/device/ConstantGains.h"
#include "plugin/analysis/CostModel.h"
#include "plugin/launch/device/KernelInputs.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;
using namespace wavecc;

// Rough savings, in vector instructions.
/// An instruction on integers that all lanes share is a scalar one.
static constexpr double ScalarInstruction = 0.25;
/// A product takes four cycles, and a shift is mostly part of another one.
static constexpr double ProductToShift = 3;
/// The test, the branch, and the wait for loads that cannot pass it.
static constexpr double DecidedBranch = 2;
/// The same, with the counter and the addresses that follow from it.
static constexpr double UnrolledIteration = 4;

/// LLVM unrolls a loop in full if that gives about this many IR instructions.
static constexpr unsigned UnrolledSize = 1000;

namespace {

struct KnownValue {
  Constant *Number;
  /// A bit for each of the variant's constants that it depends on.
  SmallBitVector Inputs;
};

struct Forecast {
  const LoopInfo &Loops;
  ScalarEvolution &Evolution;
  std::vector<ConstantGain> Gains;
  DenseMap<const Value *, KnownValue> Known{0};

  void credit(const SmallBitVector &Inputs, double Saved, const BasicBlock &In);
  void visit(Instruction &I);
  void visit(const Loop &L);
};

} // namespace

void Forecast::credit(const SmallBitVector &Inputs, double Saved,
                      const BasicBlock &In) {
  for (unsigned Input : Inputs.set_bits())
    Gains[Input].Saved += Saved * timesRun(In, Loops);
}

static double savingIfFolded(const Instruction &I) {
  if (I.isIntDivRem() || I.getType()->isFPOrFPVectorTy() || isa<FCmpInst>(I))
    return std::max(vectorCostOf(I), 1U);
  return ScalarInstruction * vectorCostOf(I);
}

/// What an instruction saves that stays, if one operand is \p Number.
static double savingOfOperand(const Use &Operand, const Constant &Number) {
  const auto &I = *cast<Instruction>(Operand.getUser());
  const auto *Integer = dyn_cast<ConstantInt>(&Number);
  bool IsShift =
      Integer && (Integer->isZero() || Integer->getValue().isPowerOf2());
  if (I.isIntDivRem() && Operand.getOperandNo() == 1)
    return vectorCostOf(I) * (IsShift ? 1 : 0.5);
  if (I.getOpcode() == Instruction::Mul)
    return IsShift ? ProductToShift : 0;
  if (isa<BranchInst, SwitchInst>(I))
    return DecidedBranch;
  if (isa<SelectInst>(I))
    return Operand.getOperandNo() == 0;
  // A known distance between two accesses becomes an instruction's offset.
  if (isa<GetElementPtrInst>(I))
    return 1;
  return 0;
}

void Forecast::visit(Instruction &I) {
  if (Known.contains(&I) || isa<PHINode>(I))
    return;
  SmallVector<Value *> Operands(I.operand_values());
  SmallBitVector Inputs(Gains.size());
  bool HasKnownOperand = false;
  for (Value *&Operand : Operands)
    if (auto Found = Known.find(Operand); Found != Known.end()) {
      Operand = Found->second.Number;
      Inputs |= Found->second.Inputs;
      HasKnownOperand = true;
    }
  if (!HasKnownOperand)
    return;
  // One operand may be enough, as a flag that is false in `flag && i < n`.
  if (!I.isTerminator() && !I.mayReadOrWriteMemory())
    if (auto *Result = dyn_cast_if_present<Constant>(
            simplifyInstructionWithOperands(&I, Operands, I.getDataLayout()))) {
      credit(Inputs, savingIfFolded(I), *I.getParent());
      Known[&I] = {Result, Inputs};
      return;
    }
  for (const Use &Operand : I.operands())
    if (auto Found = Known.find(Operand); Found != Known.end())
      credit(Found->second.Inputs,
             savingOfOperand(Operand, *Found->second.Number), *I.getParent());
}

void Forecast::visit(const Loop &L) {
  const SCEV *Count = Evolution.getSymbolicMaxBackedgeTakenCount(&L);
  if (isa<SCEVCouldNotCompute>(Count))
    return;
  ValueToSCEVMapTy Constants;
  SmallBitVector Inputs(Gains.size());
  bool IsOpen = SCEVExprContains(Count, [&](const SCEV *Part) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    auto Found = Leaf ? Known.find(Leaf->getValue()) : Known.end();
    if (Found == Known.end())
      return Leaf || isa<SCEVAddRecExpr>(Part);
    Constants[Leaf->getValue()] = Evolution.getSCEV(Found->second.Number);
    Inputs |= Found->second.Inputs;
    return false;
  });
  const auto *Repeats =
      IsOpen ? nullptr
             : dyn_cast<SCEVConstant>(
                   SCEVParameterRewriter::rewrite(Count, Evolution, Constants));
  if (!Repeats)
    return;
  for (unsigned Input : Inputs.set_bits())
    Gains[Input].CountsLoop = true;
  size_t Size = 0;
  for (const BasicBlock *Block : L.blocks())
    Size += Block->sizeWithoutDebug();
  if (Repeats->getAPInt().ult(UnrolledSize / Size))
    credit(Inputs, UnrolledIteration, *L.getHeader());
}

std::map<Guard::Step, ConstantGain>
wavecc::gainsOfConstants(Function &Kernel, const Variant &Assumed,
                         FunctionAnalysisManager &FAM) {
  size_t Count = Assumed.Arguments.size();
  Forecast State{FAM.getResult<LoopAnalysis>(Kernel),
                 FAM.getResult<ScalarEvolutionAnalysis>(Kernel),
                 std::vector<ConstantGain>(Count)};
  KernelInputs Inputs = inputsOf(Kernel);
  for (auto [Index, Fixed] : enumerate(Assumed.Arguments))
    for (Value *Holder : Inputs[Fixed.first])
      if (Constant *Number =
              constantOfInput(Fixed.first, *Holder, Fixed.second))
        State.Known[Holder] = {Number, SmallBitVector(Count).set(Index)};

  for (BasicBlock *Block : ReversePostOrderTraversal(&Kernel))
    for (Instruction &I : *Block) {
      if (std::optional<unsigned> Side = Assumed.Shape.constantFor(I))
        State.Known[&I] = {ConstantInt::get(I.getType(), *Side),
                           SmallBitVector(Count)};
      State.visit(I);
    }
  for (const Loop *L : State.Loops.getLoopsInPreorder())
    State.visit(*L);

  std::map<Guard::Step, ConstantGain> Result;
  for (auto [Fixed, Gain] : zip_equal(Assumed.Arguments, State.Gains))
    Result[Fixed.first] = Gain;
  return Result;
}
