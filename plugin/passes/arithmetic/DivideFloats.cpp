//===- DivideFloats.cpp - Divide floats by a reciprocal in doubles --------===//
//
//   for (...) sum += x[i] / d;       // eleven instructions for each quotient
// becomes
//   hi + lo = 1 / (double)d;         // once
//   for (...) sum += fixup((float)fma(x[i], hi, x[i] * lo), d, x[i]);   // five
//
// where doubles are as quick as floats. The quotient stays correctly rounded:
//
// - v_rcp_f64 is within 2^-22 of 1/d, and a Newton step brings `hi` within
//   2^-43. The next step is kept apart as `lo`, and hi + lo is within 2^-85.
//   The range of a double leaves room for every float, subnormal or not.
// - Rounding to float changes its answer only at numbers m of up to 25 bits. If
//   x/d is such a number, the fma gives it exactly. Otherwise x - m*d is a
//   multiple of the last place of a 49-bit product, so x/d is over 2^-49 from
//   m, and the fma's error of 2^-53 leaves it on the same side.
// - v_div_fixup_f32 ends Clang's own sequence too. It gives the sign, and the
//   result where an operand is zero, infinite or NaN.
//
// All errors here are relative.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/Processor.h"
#include "plugin/analysis/RegisterPressure.h"
#include "plugin/utils/Switches.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PassManager.h"

using namespace llvm;
using namespace wavecc;

namespace wavecc {
extern const Switch FloatDivisionSwitch;
} // namespace wavecc

/// Two doubles.
static constexpr unsigned ReciprocalRegisters = 4;

namespace {
struct Reciprocal {
  Value *Divisor, *High, *Low;
};

/// The divisions by one number, or vector, that can share its reciprocal.
struct Group {
  SmallVector<Instruction *> Divisions;
  unsigned Quotients = 0, Divisors = 0;
  bool IsByConstant = false;
  /// The outermost loop around them in which the divisor stays the same.
  const Loop *Around = nullptr;
};
} // namespace

static unsigned lanesOf(const Value &V) {
  auto *Shape = dyn_cast<FixedVectorType>(V.getType());
  return Shape ? Shape->getNumElements() : 1;
}

/// One float if all lanes divide by the same.
static Value *divisorOf(const Instruction &Division) {
  Value *Divisor = Division.getOperand(1);
  Value *Common =
      Divisor->getType()->isVectorTy() ? getSplatValue(Divisor) : nullptr;
  return Common ? Common : Divisor;
}

/// With leave to approximate, the back end has shorter ways of its own.
static bool isExactDivision(const Instruction &I) {
  if (I.getOpcode() != Instruction::FDiv ||
      !I.getType()->getScalarType()->isFloatTy() || I.hasApproxFunc() ||
      I.hasAllowReciprocal() || I.hasMetadata(LLVMContext::MD_fpmath))
    return false;
  auto *Known = dyn_cast<Constant>(divisorOf(I));
  return !Known || Known->isFiniteNonZeroFP();
}

static Value *laneOf(IRBuilder<> &Builder, Value *V, unsigned Lane) {
  return V->getType()->isVectorTy() ? Builder.CreateExtractElement(V, Lane) : V;
}

static const Loop *invariantLoop(Value *Divisor, const Instruction &Division,
                                 const LoopInfo &Loops) {
  const Loop *Outermost = nullptr;
  for (const Loop *L = Loops.getLoopFor(Division.getParent());
       L && L->isLoopInvariant(Divisor) && L->getLoopPredecessor();
       L = L->getParentLoop())
    Outermost = L;
  return Outermost;
}

static Reciprocal reciprocalOf(IRBuilder<> &Builder, Value *Divisor) {
  Type *Double = Builder.getDoubleTy();
  if (auto *Known = dyn_cast<ConstantFP>(Divisor)) {
    double Number = Known->getValue().convertToDouble(), High = 1 / Number;
    return {Divisor, ConstantFP::get(Double, High),
            ConstantFP::get(Double, std::fma(-Number, High, 1) * High)};
  }
  Value *Wide = Builder.CreateFPExt(Divisor, Double);
  Value *Negated = Builder.CreateFNeg(Wide);
  auto ErrorOf = [&](Value *Guess) {
    return Builder.CreateFMA(Negated, Guess, ConstantFP::get(Double, 1));
  };
  Value *Rough = Builder.CreateUnaryIntrinsic(Intrinsic::amdgcn_rcp, Wide);
  Value *High = Builder.CreateFMA(ErrorOf(Rough), Rough, Rough);
  return {Divisor, High, Builder.CreateFMul(ErrorOf(High), High)};
}

static Value *divide(IRBuilder<> &Builder, Value *Dividend, Reciprocal By) {
  Value *Wide = Builder.CreateFPExt(Dividend, Builder.getDoubleTy());
  Value *Quotient = Builder.CreateFPTrunc(
      Builder.CreateFMA(Wide, By.High, Builder.CreateFMul(Wide, By.Low)),
      Builder.getFloatTy());
  return Builder.CreateIntrinsic(Intrinsic::amdgcn_div_fixup,
                                 Builder.getFloatTy(),
                                 {Quotient, By.Divisor, Dividend});
}

static void rewrite(const Group &Sharing) {
  Instruction *First = Sharing.Divisions.front();
  // Read anew, since one group's quotient may be the next one's divisor.
  Value *Divisors = divisorOf(*First);
  IRBuilder<> Builder(First);
  if (Sharing.Around)
    Builder.SetInsertPoint(
        Sharing.Around->getLoopPredecessor()->getTerminator());
  SmallVector<Reciprocal, 2> By;
  for (unsigned Lane = 0; Lane < lanesOf(*Divisors); ++Lane)
    By.push_back(reciprocalOf(Builder, laneOf(Builder, Divisors, Lane)));

  for (Instruction *Division : Sharing.Divisions) {
    FloatDivisionSwitch.reportDone(*Division,
                                   "division multiplies by a reciprocal");
    Builder.SetInsertPoint(Division);
    Value *Result = PoisonValue::get(Division->getType());
    for (unsigned Lane = 0; Lane < lanesOf(*Division); ++Lane) {
      Value *Dividend = laneOf(Builder, Division->getOperand(0), Lane);
      Value *Quotient = divide(Builder, Dividend, By[Lane % By.size()]);
      Result = Result->getType()->isVectorTy()
                   ? Builder.CreateInsertElement(Result, Quotient, Lane)
                   : Quotient;
    }
    Division->replaceAllUsesWith(Result);
    Division->eraseFromParent();
  }
}

/// Adds the group's reciprocals to what each block holds, if they fit.
static bool reserveRegisters(const Group &Sharing,
                             const RegisterPressure &Pressure,
                             DenseMap<const BasicBlock *, unsigned> &Added) {
  // A constant's reciprocal takes scalar registers.
  if (Sharing.IsByConstant)
    return true;
  BasicBlock *Home = Sharing.Divisions.front()->getParent();
  ArrayRef<BasicBlock *> Live =
      Sharing.Around ? Sharing.Around->getBlocks() : ArrayRef(Home);
  unsigned Needed = ReciprocalRegisters * Sharing.Divisors;
  if (any_of(Live, [&](const BasicBlock *Block) {
        return Pressure.peakIn(*Block) + Added[Block] + Needed > FreeRegisters;
      }))
    return false;
  for (const BasicBlock *Block : Live)
    Added[Block] += Needed;
  return true;
}

static bool keepsDenormals(const Function &F) {
  return F.getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE() &&
         F.getDenormalMode(APFloat::IEEEdouble()) == DenormalMode::getIEEE();
}

namespace wavecc {
bool divideFloats(Function &F, FunctionAnalysisManager &FAM) {
  if (!Processor(F).has(GpuFeature::FullRateDoubles) || !keepsDenormals(F))
    return false;
  // By divisor, and by the block that computes the reciprocal.
  MapVector<std::pair<Value *, const BasicBlock *>, Group> Groups;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      if (isExactDivision(I)) {
        Value *Divisor = divisorOf(I);
        const Loop *Around =
            invariantLoop(Divisor, I, FAM.getResult<LoopAnalysis>(F));
        Group &Sharing =
            Groups[{Divisor, Around ? Around->getHeader() : Block}];
        Sharing.Divisions.push_back(&I);
        Sharing.Quotients += lanesOf(I);
        Sharing.Divisors = lanesOf(*Divisor);
        Sharing.IsByConstant = isa<Constant>(Divisor);
        Sharing.Around = Around;
      }
  Groups.remove_if([](const auto &Entry) {
    const Group &Sharing = Entry.second;
    return !Sharing.IsByConstant && !Sharing.Around &&
           Sharing.Quotients == Sharing.Divisors;
  });
  if (Groups.empty())
    return false;

  RegisterPressure Pressure(F, FAM.getResult<UniformityInfoAnalysis>(F));
  DenseMap<const BasicBlock *, unsigned> Added;
  bool Changed = false;
  for (const Group &Sharing : make_second_range(Groups))
    if (reserveRegisters(Sharing, Pressure, Added)) {
      rewrite(Sharing);
      Changed = true;
    } else {
      FloatDivisionSwitch.reportMissed(
          *Sharing.Divisions.front(),
          "no registers are free for the divisor's reciprocal");
    }
  return Changed;
}
} // namespace wavecc
