//===- Narrowing.cpp - 32-bit arithmetic that a guard makes exact ---------===//

#include "plugin/launch/device/Narrowing.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/launch/bounds/GuardWriter.h"
#include "plugin/utils/Switches.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"

using namespace llvm;
using namespace wavecc;

/// In operations. The host runs through the whole guard before each launch.
static constexpr size_t MaxGuardSize = 160;

/// Every GPU has a signed field of at least 12 bits. One more is used where the
/// back end says that it is there.
static int64_t immediateLimitOf(Function &Clone, FunctionAnalysisManager &FAM) {
  constexpr int64_t Of12Bits = 1 << 11, Of13Bits = 1 << 12;
  bool Has13Bits = FAM.getResult<TargetIRAnalysis>(Clone).isLegalAddressingMode(
      Type::getInt32Ty(Clone.getContext()), nullptr, -Of13Bits,
      /*HasBaseReg=*/true, 0, GlobalSpace);
  return Has13Bits ? Of13Bits : Of12Bits;
}

Narrowing::Narrowing(Function &Clone, FunctionAnalysisManager &FAM)
    : Clone(Clone), Ranges(Clone, FAM),
      Uniformity(FAM.getResult<UniformityInfoAnalysis>(Clone)),
      Loops(FAM.getResult<LoopAnalysis>(Clone)),
      Dominators(FAM.getResult<DominatorTreeAnalysis>(Clone)),
      ImmediateLimit(immediateLimitOf(Clone, FAM)) {
  assert(isClone(Clone) && "an original is launched without a guard");
}

bool Narrowing::isGuarded(const AssumptionSet &Assumed) const {
  AssumptionSet Missing = Assumed;
  return Missing.reset(Guarded).none();
}

bool Narrowing::addToGuard(const AssumptionSet &Assumed) {
  if (isGuarded(Assumed))
    return true;
  AssumptionSet All = Guarded;
  All |= Assumed;
  Guard Trial;
  writeGuard(Ranges.Assumptions.withoutImplied(All), Ranges.Formulas, Trial);
  if (Trial.operations() > MaxGuardSize)
    return false;
  Guarded = std::move(All);
  return true;
}

void Narrowing::writeGuardTo(Guard &Result) const {
  writeGuard(Ranges.Assumptions.withoutImplied(Guarded), Ranges.Formulas,
             Result);
}
