//===- StepPasses.cpp - A row of the tables as one of LLVM's passes -------===//

#include "plugin/pipeline/StepPasses.h"
#include "plugin/analysis/Uniformity.h"
#include "plugin/utils/Attributes.h"
#include "plugin/utils/DeviceLink.h"
#include "plugin/utils/ShieldConstants.h"
#include "plugin/utils/Switches.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"

using namespace llvm;
using namespace wavecc;

/// Only in the entry block is an object a part of the stack frame, and one from
/// alloca() need not stand at its top. So any that \p Transform has left in
/// another block, by splitting the entry, moves back.
template <typename Functions>
static bool keepingFrames(Functions &&All, function_ref<bool()> Transform) {
  SmallVector<WeakVH> Objects;
  for (Function &F : All)
    if (!F.empty())
      for (Instruction &I : F.front())
        if (auto *Object = dyn_cast<AllocaInst>(&I);
            Object && Object->isStaticAlloca())
          Objects.emplace_back(Object);
  if (!Transform())
    return false;
  for (Value *Left : Objects)
    if (auto *Object = cast_if_present<AllocaInst>(Left);
        Object && !Object->isStaticAlloca())
      Object->moveBefore(Object->getFunction()->front().begin());
  return true;
}

namespace {
template <typename Derived> struct StepPass : PassInfoMixin<Derived> {
  Step Row;

  /// Repairs must run on optnone functions too. Switch keeps passes from them.
  static bool isRequired() { return true; }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) {
    Out << "wavecc<" << infoOf(Row.When).Name << ';' << Row.FunctionName << '>';
  }

  bool appliesTo(const Module &M) const {
    return M.getTargetTriple().isAMDGCN() || Row.When == Stage::StartOnHostToo;
  }

private:
  explicit StepPass(const Step &Row) : Row(Row) {}
  friend Derived;
};

struct ModuleStep : StepPass<ModuleStep> {
  explicit ModuleStep(const Step &Row) : StepPass(Row) {}

  bool change(Module &M, ModuleAnalysisManager &MAM) {
    if (Row.is<OnModule>())
      return std::get<OnModule *>(Row.Run)(M);
    auto &Proxy = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M);
    return std::get<OnModuleWithAnalyses *>(Row.Run)(M, Proxy.getManager());
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    auto Transform = [&] { return change(M, MAM); };
    return appliesTo(M) && keepingFrames(M, Transform)
               ? PreservedAnalyses::none()
               : PreservedAnalyses::all();
  }
};

struct FunctionStep : StepPass<FunctionStep> {
  FunctionPassManager CleanUp;

  explicit FunctionStep(const Step &Row) : StepPass(Row) {
    if (Row.Options.CleanUp)
      CleanUp = Row.Options.CleanUp();
  }

  bool change(Function &F, FunctionAnalysisManager &FAM) {
    bool IsOptional = Row.Owner && !Row.Options.IgnoresSwitch;
    if (IsOptional && !Row.Owner->isOnFor(F))
      return false;
    // The optimisations learn from LoopInfo where lanes may part.
    if (IsOptional && hasIrreducibleCycle(F, FAM.getResult<LoopAnalysis>(F)))
      return false;
    auto Transform = [&] {
      return keepingFrames(MutableArrayRef(F), [&] {
        return std::get<OnFunction *>(Row.Run)(F, FAM);
      });
    };
    if (!Row.Options.ExposesConstants && !Row.Options.CleanUp)
      return Transform();
    // The link runs such steps again.
    if (IsOptional && awaitsInlining(F))
      return false;
    return transformShielded(
        F, FAM, Transform, CleanUp,
        /*AwaitsUnrolling=*/F.hasFnAttribute(ConstantsAttribute));
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    return appliesTo(*F.getParent()) && change(F, FAM)
               ? PreservedAnalyses::none()
               : PreservedAnalyses::all();
  }
};
} // namespace

void wavecc::addSteps(FunctionPassManager &Passes, ArrayRef<Step> Steps) {
  for (const Step &Row : Steps) {
    assert(Row.is<OnFunction>() && "Table.cpp checks each row's stage");
    Passes.addPass(FunctionStep(Row));
  }
}

void wavecc::addSteps(ModulePassManager &Passes, ArrayRef<Step> Steps) {
  for (const Step &Row : Steps)
    if (Row.is<OnFunction>())
      Passes.addPass(createModuleToFunctionPassAdaptor(FunctionStep(Row)));
    else
      Passes.addPass(ModuleStep(Row));
}
