//===- Launches.cpp - Send every launch past the guards of its clones -----===//
//
//   k<<<G, B>>>(P, N);      // the stub calls hipLaunchKernel(&k, G, B, ...)
// The stub now calls a function of launch/linked, with a record of k's clones.
// That covers `<<<>>>` through pointers and from other files too. Where the
// program calls HIP with a handle itself, a stand-in looks the record up.
//
// The handle stays as it is, so whoever takes the kernel's address gets the
// original. The pass runs first, on the code as Clang wrote it.
//===----------------------------------------------------------------------===//

#include "plugin/launch/host/Launches.h"
#include "plugin/launch/host/LinkedCode.h"
#include "plugin/launch/host/Recording.h"
#include "plugin/launch/host/Records.h"
#include "plugin/launch/linked/Tables.h"
#include "plugin/utils/Switches.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace wavecc;

static cl::opt<bool>
    ClonesInGraphs("wavecc-graph-clones",
                   cl::desc("let the kernel nodes of graphs hold clones"));

namespace {

/// In a module that this pass has seen.
constexpr StringLiteral DoneMetadata = "wavecc.launches";

/// HIP's functions that have a stand-in, in Routes.cpp and in Graphs.cpp.
constexpr StringLiteral LaunchFunctions[] = {
    "hipLaunchKernel",     "hipLaunchKernel_spt",
    "hipExtLaunchKernel",  "hipLaunchCooperativeKernel",
    "hipFuncSetAttribute", "hipLaunchCooperativeKernel_spt",
    "hipLaunchKernelExC"};
constexpr StringLiteral GraphFunctions[] = {"hipGraphAddKernelNode",
                                            "hipGraphKernelNodeGetParams",
                                            "hipGraphKernelNodeSetParams",
                                            "hipGraphExecKernelNodeSetParams",
                                            "hipGraphAddNode",
                                            "hipGraphNodeSetParams",
                                            "hipGraphExecNodeSetParams"};

CallBase *findCall(Function &In, ArrayRef<StringRef> Callees) {
  for (Instruction &I : instructions(In))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (is_contained(Callees, Call->getCalledOperand()->getName()))
        return Call;
  return nullptr;
}

CallBase *launchIn(Function &Stub) {
  return findCall(Stub, {"hipLaunchKernel", "hipLaunchKernel_spt"});
}

void launchThrough(Function &Stub, GlobalVariable *Record, StringRef Prefix) {
  CallBase *Launch = launchIn(Stub);
  Launch->setCalledFunction(linkedFunction(
      *Stub.getParent(), Prefix + Launch->getCalledOperand()->getName(),
      Launch->getFunctionType()));
  Launch->setArgOperand(0, Record);
}

/// Then the unit may ask the runtime about the kernel's occupancy.
bool isAddressTaken(const RegisteredKernel &K) {
  K.Handle->removeDeadConstantUsers();
  return any_of(K.Handle->users(), [&](User *U) {
    auto *I = dyn_cast<Instruction>(U);
    return !I || (I != K.Registration && I->getFunction() != K.Stub);
  });
}

/// Returns whether the kernel has clones.
bool guardLaunches(const RegisteredKernel &K, const DeviceCode &Code,
                   Constant *Binary) {
  SmallVector<CallBase *> Sites = directCalls(*K.Stub);
  auto ReportMissed = [&](const Twine &Why) {
    LaunchSwitch.reportMissed(
        Sites.empty() ? K.Stub->front().back() : *Sites.back(), Why);
    return false;
  };
  std::vector<SharedClone> Clones = Code.clonesOf(K.Name, ReportMissed);
  if (Clones.empty())
    return false;
  if (!launchIn(*K.Stub))
    return ReportMissed("no clone is launched with -fno-hip-new-launch-api");
  if (GlobalValue::isInterposableLinkage(K.Stub->getLinkage()))
    return ReportMissed("no clone is launched, since the kernel is weak");
  if (!canLinkCodeInto(*K.Stub->getParent()))
    return ReportMissed("no clone is launched from another kind of host");

  bool MayBeQueried = Sites.empty() || isAddressTaken(K);
  if (MayBeQueried)
    std::erase_if(Clones, [&](const SharedClone &Clone) {
      if (Clone.MayHaveFewerWaves)
        ReportMissed("the clone '" + variantOf(Clone.Clone) +
                     "' is never launched: the program may ask for the "
                     "kernel's occupancy, and the clone's may be lower");
      return Clone.MayHaveFewerWaves;
    });
  if (Clones.empty())
    return false;
  Value *IsFirst = isFirstToRegister(K);
  GlobalVariable *Record =
      writeKernel(K, Binary, writeClones(K, Clones), ClonesInGraphs);

  // Only this unit is known to make no query, so its launches get their own
  // stub.
  if (any_of(Clones, std::mem_fn(&SharedClone::MayHaveFewerWaves))) {
    ValueToValueMapTy Copied;
    Function *Own = CloneFunction(K.Stub, Copied);
    Own->setName(K.Stub->getName() + ".wavecc");
    Own->setLinkage(GlobalValue::InternalLinkage);
    launchThrough(*Own, Record, "waveccOwnStub_");
    for (CallBase *Site : Sites)
      Site->setCalledOperand(Own);
  }
  launchThrough(*K.Stub, Record, "waveccStub_");

  // Other threads can find the record from then on, so it comes last.
  IRBuilder<> Builder(K.Registration->getParent()->getTerminator());
  Type *Word = Builder.getInt64Ty();
  Builder.CreateCall(
      linkedFunction(*K.Stub->getParent(), "waveccListKernel",
                     FunctionType::get(Builder.getVoidTy(),
                                       {Builder.getPtrTy(), Word},
                                       /*isVarArg=*/false)),
      {Record, Builder.CreateZExt(IsFirst, Word)});
  return true;
}

bool guardKernels(Module &M) {
  Function *Registrar = M.getFunction("__hip_register_globals");
  Constant *Binary = Registrar ? binaryHandle(*Registrar) : nullptr;
  if (!Binary)
    return false;
  DeviceCode Code(M);
  bool Changed = false;
  for (const RegisteredKernel &K : registeredKernels(*Registrar))
    Changed |= guardLaunches(K, Code, Binary);
  return Changed;
}

bool isInStub(const Use &U) {
  auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && isa<Constant>(Call->getOperand(0)) &&
         Call->getFunction()->getName().contains("__device_stub__");
}

bool useStandIns(Module &M, ArrayRef<StringLiteral> Names) {
  bool Changed = false;
  for (StringRef Name : Names) {
    Function *Real = M.getFunction(Name);
    // A program may define one to watch its calls, or test whether it exists.
    if (!Real || !Real->isDeclaration() || Real->hasExternalWeakLinkage() ||
        all_of(Real->uses(), isInStub))
      continue;
    Real->replaceUsesWithIf(
        linkedFunction(M, "wavecc_" + Name, Real->getFunctionType())
            .getCallee(),
        std::not_fn(isInStub));
    Changed = true;
  }
  return Changed;
}

struct LaunchClones : PassInfoMixin<LaunchClones> {
  static bool isRequired() { return true; }

  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (M.getTargetTriple().isGPU() || M.getNamedMetadata(DoneMetadata))
      return PreservedAnalyses::all();
    bool Changed = recordLaunches(M);
    Changed |= guardKernels(M);
    if (canLinkCodeInto(M) && LaunchSwitch.isOnInCommand())
      Changed |= useStandIns(M, LaunchFunctions);
    if (canLinkCodeInto(M) && ClonesInGraphs)
      Changed |= useStandIns(M, GraphFunctions);
    if (!Changed)
      return PreservedAnalyses::all();
    linkCodeInto(M);
    M.getOrInsertNamedMetadata(DoneMetadata);
    return PreservedAnalyses::none();
  }
};

} // namespace

void wavecc::extendHostOptimiser(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, auto) { Passes.addPass(LaunchClones()); });
}
