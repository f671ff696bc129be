//===- Registration.cpp - Register clones with the HIP runtime ------------===//

#include "plugin/launch/host/Registration.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace wavecc;

/// The operands of __hipRegisterFunction.
static constexpr unsigned HandleOperand = 1, NameOperand = 2,
                          DeviceNameOperand = 3;

SmallVector<CallBase *> wavecc::directCalls(Function &Callee) {
  SmallVector<CallBase *> Calls;
  for (Use &U : Callee.uses())
    if (auto *Call = dyn_cast<CallBase>(U.getUser());
        Call && Call->isCallee(&U))
      Calls.push_back(Call);
  return Calls;
}

std::vector<RegisteredKernel> wavecc::registeredKernels(Function &Registrar) {
  std::vector<RegisteredKernel> Kernels;
  for (Instruction &I : instructions(Registrar)) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || Call->getCalledOperand()->getName() != "__hipRegisterFunction")
      continue;
    auto *Handle = dyn_cast<GlobalVariable>(Call->getOperand(HandleOperand));
    if (!Handle || !Handle->hasInitializer())
      continue;
    auto *Stub = dyn_cast<Function>(Handle->getInitializer());
    StringRef Name;
    if (Stub && !Stub->isDeclaration() &&
        getConstantStringInfo(Call->getOperand(DeviceNameOperand), Name))
      Kernels.push_back({Call, Handle, Stub, Name});
  }
  return Kernels;
}

Constant *wavecc::binaryHandle(Function &Registrar) {
  SmallVector<CallBase *> Calls = directCalls(Registrar);
  if (Calls.size() != 1)
    return nullptr;
  return dyn_cast_if_present<Constant>(
      getLoadStorePointerOperand(Calls[0]->getOperand(0)));
}

Value *wavecc::isFirstToRegister(const RegisteredKernel &K) {
  IRBuilder<> Before(K.Registration);
  if (K.Handle->hasLocalLinkage())
    return Before.getTrue();
  // This call neither starts the runtime nor sets an error.
  PointerType *Pointer = Before.getPtrTy();
  return Before.CreateIsNull(
      Before.CreateCall(K.Stub->getParent()->getOrInsertFunction(
                            "hipKernelNameRefByPtr", Pointer, Pointer, Pointer),
                        {K.Handle, ConstantPointerNull::get(Pointer)}));
}

void wavecc::registerClone(IRBuilderBase &Builder, const RegisteredKernel &K,
                           StringRef Symbol, Value *Handle) {
  Instruction *Registration = Builder.Insert(K.Registration->clone());
  Value *Name = Builder.CreateGlobalString(Symbol);
  Registration->setOperand(HandleOperand, Handle);
  Registration->setOperand(NameOperand, Name);
  Registration->setOperand(DeviceNameOperand, Name);
}
