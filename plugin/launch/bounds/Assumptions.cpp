//===- Assumptions.cpp - What a clone takes for granted of its launch -----===//

#include "plugin/launch/bounds/Assumptions.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace wavecc;

/// Less than an index of 16 bits has to spare in a small launch.
static constexpr double LeastSlack = 1 << 12;

void AssumptionTable::add(Assumption New, AssumptionSet &Set) {
  auto [It, IsNew] = Numbers.try_emplace(New, All.size());
  if (IsNew)
    All.push_back(std::move(New));
  Set.resize(All.size());
  Set.set(It->second);
}

void AssumptionTable::assumeInputInRange(const Formula &Input,
                                         AssumptionSet &Set) {
  add({Input, Assumption::InputInRange}, Set);
}

bool AssumptionTable::assumeNonNegative(const Formula &F, AssumptionSet &Set) {
  if (Formulas.isKnownNonNegative(F))
    return true;
  // No launch would pass.
  if (Formulas.rangeOf(F).High < 0)
    return false;
  // The guard multiplies by the factors in 64 bits. The constant only becomes
  // a limit, and may be of any size.
  if (!(F - F.Constant).hasSmallCoefficients())
    return false;
  // Nor is it of use if it barely holds in them, and fails as they grow.
  Samples Values = Formulas.samplesOf(F);
  double Needed = Values.Large < 0 ? LeastSlack : 0;
  if (any_of(Values.Small, [&](double Value) { return Value < Needed; }))
    return false;
  add({F, Assumption::NonNegative}, Set);
  return true;
}

bool AssumptionTable::holdInLargeLaunch(const AssumptionSet &Set) const {
  return all_of(Set.set_bits(), [&](unsigned Number) {
    return Formulas.samplesOf(All[Number].Subject).Large >= 0;
  });
}

bool AssumptionTable::areOnlyInputRanges(const AssumptionSet &Set) const {
  return all_of(Set.set_bits(), [&](unsigned Number) {
    return All[Number].Kind == Assumption::InputInRange;
  });
}

/// Strong >= 0 implies Weak >= 0 if p * Weak >= q * Strong for some positive p
/// and q. This tries those that cancel a term which the two share.
bool AssumptionTable::implies(const Formula &Strong,
                              const Formula &Weak) const {
  return any_of(Weak.Terms, [&](auto Term) {
    auto Same = Strong.Terms.find(Term.first);
    if (Same == Strong.Terms.end() || (Same->second < 0) != (Term.second < 0))
      return false;
    Wide Sign = Term.second < 0 ? -1 : 1;
    return Formulas.isKnownNonNegative(Weak * (Same->second * Sign) -
                                       Strong * (Term.second * Sign));
  });
}

SmallVector<const Assumption *>
AssumptionTable::withoutImplied(const AssumptionSet &Set) const {
  // The ranges of inputs all stay, since implies() rests on them.
  SmallVector<const Assumption *> Inputs, Others;
  for (unsigned Number : Set.set_bits()) {
    const Assumption &New = All[Number];
    if (New.Kind == Assumption::InputInRange) {
      Inputs.push_back(&New);
      continue;
    }
    if (any_of(Others, [&](const Assumption *Kept) {
          return implies(Kept->Subject, New.Subject);
        }))
      continue;
    erase_if(Others, [&](const Assumption *Kept) {
      return implies(New.Subject, Kept->Subject);
    });
    Others.push_back(&New);
  }
  append_range(Inputs, Others);
  return Inputs;
}
