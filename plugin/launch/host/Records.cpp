//===- Records.cpp - Write a kernel's clones into the host's data ---------===//

#include "plugin/launch/host/Records.h"
#include "plugin/launch/host/GuardCode.h"
#include "plugin/launch/linked/RecordedKernel.h"
#include "plugin/launch/linked/Tables.h"

#include "llvm/IR/Module.h"

using namespace llvm;
using namespace wavecc;

static Value *readInput(IRBuilderBase &Builder, Value *Launch,
                        const Guard::Step &Input) {
  auto Load = [&](Type *Ty, Value *Base, uint64_t Offset) {
    return Builder.CreateAlignedLoad(
        Ty, Builder.CreatePtrAdd(Base, Builder.getInt64(Offset)), Align(1));
  };
  if (Input.Kind != Guard::Operation::Argument) {
    uint64_t Start = Input.Kind == Guard::Operation::Grid
                         ? offsetof(linked::Launch, Grid)
                         : offsetof(linked::Launch, Block);
    return Builder.CreateZExt(
        Load(Builder.getInt32Ty(), Launch, Start + Input.A * sizeof(uint32_t)),
        Builder.getInt64Ty());
  }
  Type *Pointer = Builder.getPtrTy();
  Value *Array = Load(Pointer, Launch, offsetof(linked::Launch, Arguments));
  Value *Argument = Load(Pointer, Array, Input.A * sizeof(void *));
  // A member that the kernel will not use may never have been set.
  return Builder.CreateSExt(
      Builder.CreateFreeze(
          Load(Builder.getIntNTy(8 * Input.C), Argument, Input.B)),
      Builder.getInt64Ty());
}

/// A function for linked::Clone::Admits.
static Function *writeGuard(const Guard &Condition, Module &M) {
  IRBuilder<> Builder(M.getContext());
  Function *Admits = Function::createWithDefaultAttr(
      FunctionType::get(Builder.getInt1Ty(), {Builder.getPtrTy()}, false),
      GlobalValue::PrivateLinkage, 0, "wavecc.admits", &M);
  Admits->addRetAttr(Attribute::ZExt);
  Admits->setDoesNotThrow();
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Admits));
  auto *Refused = BasicBlock::Create(M.getContext(), "", Admits);
  continueIf(
      Builder, Condition,
      [&](const Guard::Step &Input) {
        return readInput(Builder, Admits->getArg(0), Input);
      },
      Refused);
  Builder.CreateRet(Builder.getTrue());
  IRBuilder<>(Refused).CreateRet(Builder.getFalse());
  return Admits;
}

/// A Record of linked/Tables.h, from its members in order.
template <typename Record, typename... Members>
static Constant *makeRecord(LLVMContext &Context, Members... Values) {
  static_assert(sizeof(Record) == 8 * sizeof...(Values));
  auto ToConstant = [&]<typename T>(T Value) -> Constant * {
    if constexpr (std::is_pointer_v<T>)
      return Value;
    else
      return ConstantInt::get(Type::getInt64Ty(Context), Value);
  };
  return ConstantStruct::getAnon({ToConstant(Values)...});
}

/// Being writable, it is merged with no other variable.
static GlobalVariable *addVariable(Module &M, Constant *Contents,
                                   StringRef Name) {
  return new GlobalVariable(M, Contents->getType(), /*isConstant=*/false,
                            GlobalValue::PrivateLinkage, Contents, Name);
}

GlobalVariable *wavecc::writeClones(const RegisteredKernel &K,
                                    ArrayRef<SharedClone> Clones) {
  Module &M = *K.Stub->getParent();
  SmallVector<Constant *> Records;
  for (const SharedClone &Clone : Clones) {
    assert((Clone.Coarsening == 1 ||
            Clone.ArgumentCount < linked::MaxCoarsenedArguments) &&
           "the launch copies the arguments to an array of that size");
    uint64_t Traits = (Clone.MayHaveFewerWaves ? linked::FewerWaves : 0) |
                      (Clone.Coarsening != 1 ? linked::Coarsened : 0);
    Records.push_back(makeRecord<linked::Clone>(
        M.getContext(), K.Handle, Clone.ArgumentCount, Clone.Coarsening,
        writeGuard(Clone.Condition, M), Traits,
        Clone.MaxDynamicLds.value_or(UINT64_MAX)));
  }
  GlobalVariable *Array = addVariable(
      M,
      ConstantArray::get(ArrayType::get(Records[0]->getType(), Records.size()),
                         Records),
      "wavecc.clones");

  IRBuilder<> Builder(K.Registration->getNextNode());
  for (auto [Index, Clone] : enumerate(Clones))
    registerClone(Builder, K, Clone.Clone,
                  Builder.CreatePtrAdd(
                      Array, Builder.getInt64(Index * sizeof(linked::Clone))));
  return Array;
}

GlobalVariable *wavecc::writeKernel(const RegisteredKernel &K, Constant *Binary,
                                    GlobalVariable *Clones,
                                    bool MayEnterGraphs) {
  Module &M = *K.Stub->getParent();
  return addVariable(
      M,
      makeRecord<linked::Kernel>(M.getContext(), K.Handle, Binary, Clones,
                                 Clones->getValueType()->getArrayNumElements(),
                                 MayEnterGraphs, /*IsListed=*/0, /*Next=*/0),
      "wavecc.kernel");
}

GlobalVariable *wavecc::writeRecordedKernel(const RegisteredKernel &K,
                                            StringRef Title,
                                            ArrayRef<Guard::Step> Fields) {
  Module &M = *K.Stub->getParent();
  LLVMContext &Context = M.getContext();
  SmallVector<Constant *> Records;
  for (auto [Kind, Argument, Offset, Bytes] :
       Fields.take_front(linked::MaxFields))
    Records.push_back(
        makeRecord<linked::Field>(Context, Argument, Offset, Bytes));
  return addVariable(
      M,
      makeRecord<linked::RecordedKernel>(
          Context, K.Handle,
          addVariable(M, ConstantDataArray::getString(Context, Title),
                      "wavecc.title"),
          addVariable(M, ConstantStruct::getAnon(Context, Records),
                      "wavecc.fields"),
          Records.size(), /*Seen=*/0, /*NextInBucket=*/0, /*Next=*/0),
      "wavecc.recorded");
}
