//===- MarkFunctions.cpp - Record what the frontend said of functions -----===//
//
// Turns the frontend's annotations of functions into attributes, and spreads
// that of [[wavecc::off]] to all that the function calls. Left in place, an
// annotation would count as taking the function's address.
//===----------------------------------------------------------------------===//

#include "plugin/utils/Annotations.h"
#include "plugin/utils/Attributes.h"
#include "plugin/utils/Switches.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace wavecc;

/// An attribute is set only once, since LLVM keeps every value that it has had.
using LaunchHints = DenseMap<Function *, std::string>;

/// Returns whether the annotation is wavecc's.
static bool record(Function &F, StringRef Text, LaunchHints &Launches) {
  if (Text == OffAnnotation) {
    F.addFnAttr(OffAttribute);
  } else if (Text == KernelAnnotation) {
    Launches.try_emplace(&F);
  } else if (Text.consume_front(LaunchAnnotation)) {
    Launches[&F] += (" " + Text).str();
  } else {
    return false;
  }
  return true;
}

static void takeAnnotations(Module &M) {
  GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  if (!Table || !Table->hasInitializer())
    return;
  SmallPtrSet<Function *, 16> Marked;
  LaunchHints Launches;
  SmallVector<Constant *> Others;
  for (Value *Entry : Table->getInitializer()->operands()) {
    auto *Fields = cast<Constant>(Entry);
    auto *F = dyn_cast<Function>(Fields->getOperand(0)->stripPointerCasts());
    StringRef Text;
    if (F && getConstantStringInfo(Fields->getOperand(1), Text) &&
        record(*F, Text, Launches))
      Marked.insert(F);
    else
      Others.push_back(Fields);
  }
  for (auto &[Kernel, Hints] : Launches)
    Kernel->addFnAttr(LaunchesAttribute, Hints);
  if (Others.empty())
    Table->eraseFromParent();
  else if (!Marked.empty())
    Table->replaceInitializer(ConstantArray::get(
        ArrayType::get(Others.front()->getType(), Others.size()), Others));
  for (Function *F : Marked)
    F->removeDeadConstantUsers();
}

namespace wavecc {
bool markFunctions(Module &M) {
  takeAnnotations(M);
  SmallVector<Function *> Worklist;
  for (Function &F : M) {
    if (!F.isDeclaration())
      recordSwitches(F);
    if (F.hasFnAttribute(OffAttribute))
      Worklist.push_back(&F);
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
} // namespace wavecc
