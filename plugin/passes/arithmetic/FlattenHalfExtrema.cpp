//===- FlattenHalfExtrema.cpp - __hmax and __hmin without branches --------===//
//
//   if (isnan(x) && !isnan(y)) return y;       // HIP's header
//   if (!isnan(x) && isnan(y)) return x;
//   if (isnan(x) && isnan(y)) return 0x7fff;
//   return x > y ? x : y;
// becomes
//   m = x > y || isnan(y) ? x : y;
//   return isnan(m) ? 0x7fff : m;
//
// m is NaN only if both are. Another extremum does not care which NaN it gets,
// so a chain of them needs the second line only once.
//
// v_max_f16 would be shorter, but gives other bits: +0 for (+0, -0), and
// another NaN.
//===----------------------------------------------------------------------===//

#include "plugin/passes/arithmetic/Choice.h"
#include "plugin/utils/Switches.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

namespace wavecc {
extern const Switch HalvesSwitch;
} // namespace wavecc

static constexpr unsigned HalfBits = 16;
static constexpr uint16_t Magnitude = 0x7fff, Infinity = 0x7c00;

namespace {
/// `First Predicate Second ? First : Second`, unless one of them is NaN.
struct Extremum {
  WeakTrackingVH First, Second;
  /// False for NaN.
  FCmpInst::Predicate Predicate;
  /// The result if both are NaN.
  Constant *Nan = nullptr;
};
} // namespace

using IsNan = function_ref<std::optional<bool>(Value *)>;

/// Answers a test that asks only whether halves are NaN.
static std::optional<bool> decideNanTest(Value *Test, IsNan Given) {
  CmpPredicate Predicate;
  Value *Left = nullptr, *Right = nullptr;
  if (match(Test, m_FCmp(Predicate, m_Value(Left), m_Value(Right)))) {
    if (!Left->getType()->isHalfTy() ||
        (Predicate != FCmpInst::FCMP_UNO && Predicate != FCmpInst::FCMP_ORD))
      return std::nullopt;
    std::optional<bool> A = Given(withoutBitCasts(Left));
    std::optional<bool> B =
        match(Right, m_NonNaN()) ? false : Given(withoutBitCasts(Right));
    if (!A || !B)
      return std::nullopt;
    return (*A || *B) == (Predicate == FCmpInst::FCMP_UNO);
  }
  uint64_t Bound = 0;
  if (!match(Test,
             m_ICmp(Predicate, m_And(m_Value(Left), m_SpecificInt(Magnitude)),
                    m_ConstantInt(Bound))) ||
      !Left->getType()->isIntegerTy(HalfBits))
    return std::nullopt;
  std::optional<bool> Answer = Given(withoutBitCasts(Left));
  if (Answer && Predicate == ICmpInst::ICMP_UGT && Bound == Infinity)
    return Answer;
  if (Answer && Predicate == ICmpInst::ICMP_ULT && Bound == Infinity + 1)
    return !*Answer;
  return std::nullopt;
}

static Value *resultIf(const Choice &Found, IsNan Given) {
  return Found.resultIn(
      [&](Value *Test) { return decideNanTest(Test, Given); });
}

/// Reads a select between the two halves that it compares.
static std::optional<Extremum> asOrderedExtremum(Value *V) {
  CmpPredicate Compared;
  Value *Left = nullptr, *Right = nullptr, *Then = nullptr, *Else = nullptr;
  if (!V ||
      !match(V, m_Select(m_FCmp(Compared, m_Value(Left), m_Value(Right)),
                         m_Value(Then), m_Value(Else))) ||
      !Left->getType()->isHalfTy())
    return std::nullopt;
  for (Value **Each : {&Left, &Right, &Then, &Else})
    *Each = withoutBitCasts(*Each);
  FCmpInst::Predicate Predicate = Compared;
  if (Left == Else && Right == Then)
    Predicate = FCmpInst::getSwappedPredicate(Predicate);
  else if (Left != Then || Right != Else)
    return std::nullopt;
  return Extremum{Then, Else, FCmpInst::getOrderedPredicate(Predicate)};
}

static std::optional<Extremum> asExtremum(const Choice &Found,
                                          const DominatorTree &Dominators) {
  // A first look, to learn what the operands are.
  Value *OfNumbers = resultIf(Found, [](Value *) { return false; });
  std::optional<Extremum> Result = asOrderedExtremum(OfNumbers);
  if (!Result || Result->First == Result->Second ||
      !Dominators.dominates(Result->First, &Found.start()) ||
      !Dominators.dominates(Result->Second, &Found.start()))
    return std::nullopt;

  auto IfNan = [&](bool IsFirst, bool IsSecond) {
    return resultIf(Found, [&](Value *V) -> std::optional<bool> {
      if (V != Result->First && V != Result->Second)
        return std::nullopt;
      return V == Result->First ? IsFirst : IsSecond;
    });
  };
  if (IfNan(false, false) != OfNumbers ||
      IfNan(true, false) != Result->Second ||
      IfNan(false, true) != Result->First)
    return std::nullopt;
  Value *OfNans = IfNan(true, true);
  if (!isa_and_nonnull<ConstantInt, ConstantFP>(OfNans))
    return std::nullopt;
  Result->Nan = ConstantExpr::getBitCast(cast<Constant>(OfNans),
                                         Type::getHalfTy(OfNans->getContext()));
  return match(Result->Nan, m_NaN()) ? Result : std::nullopt;
}

namespace {
class Flattener {
public:
  Value *flatten(PHINode &Phi, const Extremum &Of);

private:
  /// For each result so far, the value that may be another NaN.
  DenseMap<Value *, Value *> WithAnyNan;
};
} // namespace

Value *Flattener::flatten(PHINode &Phi, const Extremum &Of) {
  IRBuilder<> Builder(Phi.getParent(), Phi.getParent()->getFirstInsertionPt());
  Builder.SetCurrentDebugLocation(Phi.getDebugLoc());
  // The selects are on integers, which the back end takes for no v_max_f16.
  auto AsBits = [&](Value *V) {
    V = withoutBitCasts(V);
    return Builder.CreateBitCast(WithAnyNan.lookup_or(V, V),
                                 Builder.getInt16Ty());
  };
  auto Compare = [&](FCmpInst::Predicate Predicate, Value *A, Value *B) {
    return Builder.CreateFCmp(Predicate,
                              Builder.CreateBitCast(A, Builder.getHalfTy()),
                              Builder.CreateBitCast(B, Builder.getHalfTy()));
  };
  Value *First = AsBits(Of.First), *Second = AsBits(Of.Second);
  Value *IsFirstBetter = Compare(Of.Predicate, First, Second);
  Value *TakesFirst = Builder.CreateOr(
      IsFirstBetter, Compare(FCmpInst::FCMP_UNO, Second, Second));
  Value *Chosen = Builder.CreateSelect(TakesFirst, First, Second);
  Value *Result = Builder.CreateSelect(
      Compare(FCmpInst::FCMP_UNO, Chosen, Chosen), AsBits(Of.Nan), Chosen);
  WithAnyNan[Result] = Chosen;
  return Builder.CreateBitCast(Result, Phi.getType());
}

namespace wavecc {
bool flattenHalfExtrema(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<Choice> Choices;
  SmallVector<Extremum> Extrema;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (PHINode &Phi : Block->phis()) {
      if (!Phi.getType()->isHalfTy() && !Phi.getType()->isIntegerTy(HalfBits))
        continue;
      const DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
      std::optional<Choice> Found = Choice::at(Phi, Dominators);
      std::optional<Extremum> Result =
          Found ? asExtremum(*Found, Dominators) : std::nullopt;
      if (!Result)
        continue;
      HalvesSwitch.reportDone(Found->start(),
                              "minimum or maximum of halves needs no branch");
      Choices.push_back(*Found);
      Extrema.push_back(*Result);
    }
  Flattener Flat;
  Choice::replaceAll(Choices, [&](unsigned Index) {
    return Flat.flatten(Choices[Index].phi(), Extrema[Index]);
  });
  return !Choices.empty();
}
} // namespace wavecc
