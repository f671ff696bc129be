//===- Publisher.cpp - Publish clones that a test wrote by hand -----------===//
//
// A pass plugin that gives the host side clones and guards which the device
// side would not make. The device string `Clones` lists them, each as
//   KERNEL THREADS  COUNT (KIND A B C)...  COUNT (STEP LOW HIGH)...
// and the kernel KERNEL_clone becomes KERNEL.wavecc.test.
//===----------------------------------------------------------------------===//

#include "plugin/launch/Manifest.h"

#include "llvm/IR/Constants.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

#include <sstream>

using namespace llvm;
using namespace wavecc;

namespace {

Guard readGuard(std::istream &Text) {
  auto Next = [&] {
    int64_t Number = 0;
    Text >> Number;
    return Number;
  };
  Guard Result;
  for (int64_t Left = Next(); Left; --Left)
    Result.Steps.push_back({Guard::Operation(Next()), Next(), Next(), Next()});
  for (int64_t Left = Next(); Left; --Left)
    Result.Limits.push_back({Next(), Next(), Next()});
  return Result;
}

struct Publish : PassInfoMixin<Publish> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    GlobalVariable *List = M.getNamedGlobal("Clones");
    if (!List || !M.getTargetTriple().isAMDGCN())
      return PreservedAnalyses::all();
    std::istringstream Text(
        cast<ConstantDataArray>(List->getInitializer())->getAsCString().str());
    Manifest Clones;
    for (CloneRecord Record; Text >> Record.Kernel >> Record.Threads;) {
      Record.Clone = Record.Kernel + ".wavecc.test";
      Record.Condition = readGuard(Text);
      Record.ArgumentCount = M.getFunction(Record.Kernel)->arg_size();
      if (Function *Clone = M.getFunction(Record.Kernel + "_clone"))
        Clone->setName(Record.Clone);
      Clones.push_back(Record);
    }
    publishClones(M, Clones);
    return PreservedAnalyses::none();
  }
};

} // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {
      LLVM_PLUGIN_API_VERSION, "publisher", "", [](PassBuilder &Builder) {
        Builder.registerPipelineStartEPCallback(
            [](ModulePassManager &Passes, auto) { Passes.addPass(Publish()); });
      }};
}
