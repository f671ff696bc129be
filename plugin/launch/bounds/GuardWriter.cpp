//===- GuardWriter.cpp - Turn assumptions into the steps of a guard -------===//

#include "plugin/launch/bounds/GuardWriter.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;
using namespace wavecc;
using Operation = Guard::Operation;

namespace {
/// The `emit` functions return the number of the step that has the value.
struct GuardWriter {
  const FormulaContext &Formulas;
  Guard &Result;
  DenseMap<unsigned, int64_t> AtomSteps{};

  int64_t emitConstant(Wide Value);
  int64_t emitAtom(unsigned Number);
  int64_t emitFormula(const Formula &F);
  void requireWithin(int64_t Step, Interval Range);
  void requireNonNegative(const Formula &F);
};
} // namespace

int64_t GuardWriter::emitConstant(Wide Value) {
  if (Value == int64_t(Value))
    return Result.add({Operation::Number, int64_t(Value)});
  // No step holds a number beyond 64 bits. This sum overflows in its place, and
  // so fails the guard.
  int64_t Largest = emitConstant(INT64_MAX);
  return Result.add({Operation::Sum, Largest, Largest});
}

int64_t GuardWriter::emitAtom(unsigned Number) {
  if (auto It = AtomSteps.find(Number); It != AtomSteps.end())
    return It->second;
  const Atom &Wanted = Formulas.atom(Number);
  Guard::Step New = Wanted.Source;
  if (New.isBinary()) {
    New.A = emitFormula(Wanted.Left);
    New.B = emitFormula(Wanted.Right);
  }
  return AtomSteps[Number] = Result.add(New);
}

int64_t GuardWriter::emitFormula(const Formula &F) {
  std::optional<int64_t> Total;
  for (auto [Number, Factor] : F.Terms) {
    int64_t Term = emitAtom(Number);
    if (Factor != 1)
      Term = Result.add({Operation::Product, Term, emitConstant(Factor)});
    Total = Total ? Result.add({Operation::Sum, *Total, Term}) : Term;
  }
  if (!Total)
    return emitConstant(F.Constant);
  if (!F.Constant)
    return *Total;
  return Result.add({Operation::Sum, *Total, emitConstant(F.Constant)});
}

void GuardWriter::requireWithin(int64_t Step, Interval Range) {
  auto Found = find_if(Result.Limits, [&](auto &L) { return L.Step == Step; });
  if (Found == Result.Limits.end())
    Found = Result.Limits.insert(Found, {Step, INT64_MIN, INT64_MAX});
  Range = Range.intersect({Found->Low, Found->High});
  // The ends of an empty range may lie beyond 64 bits.
  if (Range.Low > Range.High)
    Range = {1, 0};
  Found->Low = int64_t(Range.Low);
  Found->High = int64_t(Range.High);
}

/// Divides by the common factor and leaves out the constant, so that all the
/// assumptions about one sum share one limit.
void GuardWriter::requireNonNegative(const Formula &F) {
  assert(!F.isConstant() && (F - F.Constant).hasSmallCoefficients() &&
         "a guard tests only sums whose factors fit in 64 bits");
  int64_t Common = 0;
  for (Wide Factor : make_second_range(F.Terms))
    Common = std::gcd(Common, int64_t(Factor));
  bool IsUpper = F.Terms.begin()->second < 0;
  Formula Sum;
  for (auto [Number, Factor] : F.Terms)
    Sum.Terms[Number] = Factor / (IsUpper ? -Common : Common);
  // Rounded down.
  Wide Slack = F.Constant / Common - (F.Constant % Common < 0);
  requireWithin(emitFormula(Sum), IsUpper ? Interval{INT64_MIN, Slack}
                                          : Interval{-Slack, INT64_MAX});
}

void wavecc::writeGuard(ArrayRef<const Assumption *> Assumptions,
                        const FormulaContext &Formulas, Guard &Result) {
  GuardWriter Writer{Formulas, Result};
  for (const Assumption *Each : Assumptions)
    if (Each->Kind == Assumption::InputInRange)
      Writer.requireWithin(Writer.emitFormula(Each->Subject),
                           Formulas.rangeOf(Each->Subject));
    else
      Writer.requireNonNegative(Each->Subject);
}

int64_t wavecc::writeFormula(const Formula &F, const FormulaContext &Formulas,
                             Guard &Result) {
  return GuardWriter{Formulas, Result}.emitFormula(F);
}
