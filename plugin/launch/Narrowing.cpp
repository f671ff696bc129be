//===- Narrowing.cpp - 32-bit arithmetic that a guard makes exact ---------===//

#include "plugin/launch/Narrowing.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace wavecc;

/// The host runs through the whole guard before each launch.
static constexpr size_t MaxGuardSize = 160;

Narrowing::Narrowing(Function &Clone, FunctionAnalysisManager &FAM)
    : Clone(Clone), Ranges(Clone, FAM),
      Uniformity(FAM.getResult<UniformityInfoAnalysis>(Clone)),
      Loops(FAM.getResult<LoopAnalysis>(Clone)),
      Dominators(FAM.getResult<DominatorTreeAnalysis>(Clone)) {}

bool Narrowing::accept(const Claims &Needs) {
  Claims All = Accepted;
  All |= Needs;
  if (All.count() == Accepted.count())
    return true;
  Guard Trial;
  Ranges.Algebra.writeGuard(All, Trial);
  if (Trial.Limits.size() + count_if(Trial.Steps,
                                     [](const Guard::Step &S) {
                                       return S.Kind !=
                                              Guard::Operation::Number;
                                     }) >
      MaxGuardSize)
    return false;
  Accepted = std::move(All);
  return true;
}
