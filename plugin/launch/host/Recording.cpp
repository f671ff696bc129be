//===- Recording.cpp - Make a program record its launches -----------------===//
//
//   hipLaunchKernel(&k, G, B, Arguments, 0, S);     // in k's stub, or anywhere
// is now preceded by
//   waveccRecord_hipLaunchKernel(&k, G, B, Arguments, 0, S);
//
// Each kernel is listed with the recorder when it is registered, along with the
// integers that the device compiles saw it read from its arguments.
//===----------------------------------------------------------------------===//

#include "plugin/launch/host/Recording.h"
#include "plugin/launch/ProfileOptions.h"
#include "plugin/launch/host/LinkedCode.h"
#include "plugin/launch/host/Records.h"
#include "support/LaunchProfile.h"
#include "support/OffloadBundle.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <set>

using namespace llvm;
using namespace wavecc;

/// Each has its function in linked/RecordedRoutes.cpp.
static constexpr StringLiteral Routes[] = {
    "hipLaunchKernel",
    "hipLaunchKernel_spt",
    "hipExtLaunchKernel",
    "hipLaunchCooperativeKernel",
    "hipLaunchCooperativeKernel_spt",
    "hipLaunchKernelExC",
    "hipExtLaunchMultiKernelMultiDevice",
    "hipLaunchCooperativeKernelMultiDevice",
    "hipGraphAddKernelNode",
    "hipGraphAddNode",
    "hipGraphKernelNodeSetParams",
    "hipGraphExecKernelNodeSetParams"};

static std::vector<Manifest> fieldsOfTargets(const Module &Host) {
  std::optional<StringRef> Bytes = embeddedBundle(Host);
  if (!Bytes)
    return manifestsFromDriver(Host, Listing::Fields);
  std::vector<Manifest> Lists;
  if (auto Bundle = expectedToOptional(readOffloadBundle(*Bytes)))
    for (const auto &[Id, CodeObject] : *Bundle)
      Lists.push_back(manifestOfCodeObject(CodeObject, Listing::Fields));
  return Lists;
}

/// Those that any target reads, by kernel. A profile names a field by its
/// place, so each place has one.
static StringMap<std::vector<Guard::Step>> fieldsOfKernels(const Module &Host) {
  StringMap<std::vector<Guard::Step>> Fields;
  for (const Manifest &List : fieldsOfTargets(Host))
    for (const CloneRecord &Record : List)
      append_range(Fields[Record.Kernel], Record.Condition.Steps);
  for (std::vector<Guard::Step> &Steps : make_second_range(Fields)) {
    sort(Steps);
    Steps.erase(unique(Steps,
                       [](const Guard::Step &Left, const Guard::Step &Right) {
                         return Left.A == Right.A && Left.B == Right.B;
                       }),
                Steps.end());
  }
  return Fields;
}

static std::string titleOf(const RegisteredKernel &K) {
  std::string Title = "kernel " + kernelNameInProfile(K.Name);
  if (K.Stub->hasLocalLinkage())
    Title +=
        " in " + sourceNameInProfile(K.Stub->getParent()->getSourceFileName());
  return Title;
}

/// Otherwise its launches would go unseen, and it would pass for cold.
static bool launchesByRoute(const Function &Stub) {
  return any_of(instructions(Stub), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && is_contained(Routes, Call->getCalledOperand()->getName());
  });
}

static bool listKernels(Module &Host) {
  Function *Registrar = Host.getFunction("__hip_register_globals");
  if (!Registrar)
    return false;
  StringMap<std::vector<Guard::Step>> Fields = fieldsOfKernels(Host);
  bool Changed = false;
  for (const RegisteredKernel &K : registeredKernels(*Registrar)) {
    if (!launchesByRoute(*K.Stub))
      continue;
    IRBuilder<> Builder(K.Registration->getNextNode());
    Builder.CreateCall(
        linkedFunction(Host, "waveccRecordKernel",
                       FunctionType::get(Builder.getVoidTy(),
                                         {Builder.getPtrTy()}, false)),
        {writeRecordedKernel(K, titleOf(K), Fields[K.Name])});
    Changed = true;
  }
  return Changed;
}

/// Only its parameters' attributes, which say how a dim3 is passed.
static AttributeList parameterAttributes(const CallBase &Call) {
  return Call.getAttributes()
      .removeFnAttributes(Call.getContext())
      .removeAttributesAtIndex(Call.getContext(), AttributeList::ReturnIndex);
}

static void recordBefore(CallBase &Call) {
  IRBuilder<> Builder(&Call);
  FunctionCallee Recorder = linkedFunction(
      *Call.getModule(), "waveccRecord_" + Call.getCalledOperand()->getName(),
      FunctionType::get(Builder.getVoidTy(), Call.getFunctionType()->params(),
                        /*isVarArg=*/false));
  Builder.CreateCall(Recorder, SmallVector<Value *>(Call.args()))
      ->setAttributes(parameterAttributes(Call));
}

static bool takesAddress(const Use &U) {
  const auto *Call = dyn_cast<CallBase>(U.getUser());
  return !Call || !Call->isCallee(&U);
}

/// Turns the calls through a pointer to \p Route into direct ones.
static void wrap(Function &Route) {
  Function *Wrapper =
      Function::Create(Route.getFunctionType(), GlobalValue::PrivateLinkage,
                       "wavecc.recorded", Route.getParent());
  Wrapper->setAttributes(Route.getAttributes());
  Route.replaceUsesWithIf(Wrapper, takesAddress);
  IRBuilder<> Builder(BasicBlock::Create(Route.getContext(), "", Wrapper));
  CallInst *Call = Builder.CreateCall(
      &Route, SmallVector<Value *>(make_pointer_range(Wrapper->args())));
  Call->setAttributes(Route.getAttributes());
  Builder.CreateRet(Call);
}

bool wavecc::recordLaunches(Module &Host) {
  if (!RecordsLaunches || !canLinkCodeInto(Host))
    return false;
  bool Changed = listKernels(Host);
  for (StringRef Name : Routes) {
    Function *Route = Host.getFunction(Name);
    if (!Route)
      continue;
    // A program may define one to watch its calls, or test whether it exists.
    if (Route->isDeclaration() && !Route->hasExternalWeakLinkage() &&
        any_of(Route->uses(), takesAddress))
      wrap(*Route);
    for (CallBase *Call : directCalls(*Route)) {
      recordBefore(*Call);
      Changed = true;
    }
  }
  return Changed;
}
