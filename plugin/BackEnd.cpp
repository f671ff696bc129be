//===- BackEnd.cpp - Run the pipeline's stages inside the back end --------===//
//
// The back end still uses the legacy pass manager. One adaptor for each stage
// runs ordinary passes there, in clang and in lld alike.
//===----------------------------------------------------------------------===//

#include "plugin/Pipeline.h"

#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/InitializePasses.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace llvm;
using namespace wavecc;

namespace {
struct StageRunner {
  explicit StageRunner(TargetMachine &Machine, const BackEndStage &Stage)
      : Builder(&Machine) {
    Builder.registerModuleAnalyses(ModuleAnalyses);
    Builder.registerFunctionAnalyses(FunctionAnalyses);
    FunctionAnalyses.registerPass(
        [&] { return ModuleAnalysisManagerFunctionProxy(ModuleAnalyses); });
    Stage.AddPasses(Passes);
  }

  bool run(Function &F) {
    bool Changed = !Passes.run(F, FunctionAnalyses).areAllPreserved();
    FunctionAnalyses.clear();
    return Changed;
  }

  PassBuilder Builder;
  ModuleAnalysisManager ModuleAnalyses;
  FunctionAnalysisManager FunctionAnalyses;
  FunctionPassManager Passes;
};

template <size_t Stage> struct StageAdaptor : FunctionPass {
  static inline char ID = 0;
  std::optional<StageRunner> Runner;

  StageAdaptor() : FunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<TargetPassConfig>();
  }

  bool runOnFunction(Function &F) override {
    if (!Runner)
      Runner.emplace(
          getAnalysis<TargetPassConfig>().template getTM<TargetMachine>(),
          BackEndStages[Stage]);
    return Runner->run(F);
  }
};
} // namespace

template <size_t Stage> static void insertStage(TargetPassConfig &Config) {
  StringRef After = BackEndStages[Stage].After;
  static const std::string Name = ("wavecc-after-" + After).str();
  static const RegisterPass<StageAdaptor<Stage>> Registration(Name, Name);
  Config.insertPass(
      PassRegistry::getPassRegistry()->getPassInfo(After)->getTypeInfo(),
      &StageAdaptor<Stage>::ID);
  if constexpr (Stage + 1 < BackEndStageCount)
    insertStage<Stage + 1>(Config);
}

static const RegisterTargetPassConfigCallback Hook(
    [](TargetMachine &Machine, PassManagerBase &, TargetPassConfig *Config) {
      if (!Machine.getTargetTriple().isAMDGCN())
        return;
      // A pass has no entry in the registry until it is initialised.
      PassRegistry &Registry = *PassRegistry::getPassRegistry();
      initializeSeparateConstOffsetFromGEPLegacyPassPass(Registry);
      initializeStraightLineStrengthReduceLegacyPassPass(Registry);
      initializeSinkingLegacyPassPass(Registry);
      initializeUnifyLoopExitsLegacyPassPass(Registry);
      insertStage<0>(*Config);
    });
