//===- ReplaceSquares.cpp - Multiply for pow(x, 2) ------------------------===//
//
//   powf(x, 2)         // the device library: over a hundred instructions
// becomes
//   x * x
//
// LLVM does not know HIP's pow, which reaches the library through the header's
// wrappers. The product is correctly rounded and the library's result is not,
// so this needs a flag that allows approximate functions. Without one, a remark
// suggests the change.
//===----------------------------------------------------------------------===//

#include "plugin/utils/Switches.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

namespace wavecc {
extern const Switch PowersSwitch;
} // namespace wavecc

static constexpr StringLiteral LibraryPowers[] = {
    "__ocml_pow_f32", "__ocml_pow_f64", "__ocml_pown_f32", "__ocml_pown_f64"};
static constexpr unsigned MaxWrappers = 4;

/// The call whose result F returns, if F only passes its two arguments on.
static const CallInst *forwardedCall(const Function &F) {
  if (F.size() != 1 || F.isInterposable() || F.arg_size() != 2)
    return nullptr;
  const auto *Return = dyn_cast<ReturnInst>(F.front().getTerminator());
  const auto *Call =
      Return ? dyn_cast_or_null<CallInst>(Return->getReturnValue()) : nullptr;
  if (!Call || Call->arg_size() != 2 ||
      any_of(F.front(), [&](const Instruction &I) {
        return &I != Call && I.mayHaveSideEffects();
      }))
    return nullptr;
  auto Base = m_Specific(F.getArg(0)), Exponent = m_Specific(F.getArg(1));
  bool Forwards =
      match(Call->getArgOperand(0), m_CombineOr(Base, m_FPExt(Base))) &&
      match(Call->getArgOperand(1),
            m_CombineOr(Exponent,
                        m_CombineOr(m_FPExt(Exponent), m_SIToFP(Exponent))));
  return Forwards ? Call : nullptr;
}

/// The call of the library's power that Call comes down to.
static const CallInst *libraryPowerOf(const CallInst *Call) {
  for (unsigned Depth = 0; Call && Depth <= MaxWrappers; ++Depth) {
    const Function *Callee = Call->getCalledFunction();
    if (!Callee)
      break;
    if (is_contained(LibraryPowers, Callee->getName()))
      return Call;
    Call = forwardedCall(*Callee);
  }
  return nullptr;
}

static bool hasExponentTwo(const CallInst &Call) {
  return Call.getType()->isFloatingPointTy() && Call.arg_size() == 2 &&
         Call.getArgOperand(0)->getType()->isFloatingPointTy() &&
         match(Call.getArgOperand(1),
               m_CombineOr(m_SpecificFP(2), m_SpecificInt(2)));
}

namespace wavecc {
bool replaceSquares(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    const CallInst *Power =
        Call && hasExponentTwo(*Call) ? libraryPowerOf(Call) : nullptr;
    if (!Power || Call->isMustTailCall())
      continue;
    if (!Call->hasApproxFunc() || !Power->hasApproxFunc()) {
      PowersSwitch.reportMissed(I, "pow(x, 2) calls the library, since x * x "
                                   "may differ in the last bit; write x * x, "
                                   "or use -fapprox-func");
      continue;
    }
    PowersSwitch.reportDone(I, "pow(x, 2) is x * x");
    IRBuilder<> Builder(Call);
    Value *Base = Builder.CreateFPExt(Call->getArgOperand(0), Call->getType());
    Call->replaceAllUsesWith(Builder.CreateFMulFMF(Base, Base, Call));
    Call->eraseFromParent();
    Changed = true;
  }
  return Changed;
}
} // namespace wavecc
