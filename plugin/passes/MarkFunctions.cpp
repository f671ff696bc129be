//===- MarkFunctions.cpp - Record which passes each function refuses ------===//
//
// Turns the annotation of [[wavecc::off]] into a function attribute, on the
// function and on all it calls. Left in place, the annotation would count as
// taking the function's address.
//===----------------------------------------------------------------------===//

#include "plugin/Annotations.h"
#include "plugin/Switches.h"
#include "plugin/passes/Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace wavecc;

static SmallVector<Function *> takeOffAnnotations(Module &M) {
  GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  if (!Table || !Table->hasInitializer())
    return {};
  SmallVector<Function *> Marked;
  SmallVector<Constant *> Others;
  for (Value *Entry : Table->getInitializer()->operands()) {
    auto *Fields = cast<Constant>(Entry);
    auto *F = dyn_cast<Function>(Fields->getOperand(0)->stripPointerCasts());
    StringRef Text;
    if (F && getConstantStringInfo(Fields->getOperand(1), Text) &&
        Text == OffAnnotation)
      Marked.push_back(F);
    else
      Others.push_back(Fields);
  }
  if (Others.empty())
    Table->eraseFromParent();
  else if (!Marked.empty())
    Table->replaceInitializer(ConstantArray::get(
        ArrayType::get(Others.front()->getType(), Others.size()), Others));
  return Marked;
}

bool wavecc::markFunctions(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      recordSwitches(F);

  SmallVector<Function *> Worklist = takeOffAnnotations(M);
  for (Function *F : Worklist) {
    F->removeDeadConstantUsers();
    F->addFnAttr(OffAttribute);
  }
  while (!Worklist.empty())
    for (Instruction &I : instructions(*Worklist.pop_back_val())) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || Callee->isDeclaration() ||
          Callee->hasFnAttribute(OffAttribute))
        continue;
      Callee->addFnAttr(OffAttribute, CalledWhileOff);
      Worklist.push_back(Callee);
    }
  return true;
}
