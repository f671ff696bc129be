//===- KernelInputs.cpp - The integers that a kernel takes from its launch ===//

#include "plugin/launch/device/KernelInputs.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/LaunchValues.h"
#include "plugin/launch/Manifest.h"
#include "plugin/launch/bounds/ArgumentFields.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace wavecc;

static std::optional<Guard::Step> inputIn(const Value &V) {
  if (!V.getType()->isIntegerTy() || V.use_empty())
    return std::nullopt;
  if (std::optional<unsigned> Axis = gridDimAxis(&V))
    return Guard::Step{Guard::Operation::Grid, *Axis};
  // The host has a bool as a byte.
  if (const auto *Flag = dyn_cast<Argument>(&V);
      Flag && V.getType()->isIntegerTy(1))
    return Guard::Step{Guard::Operation::Argument, Flag->getArgNo(), 0, 1};
  return argumentFieldOf(V);
}

KernelInputs wavecc::inputsOf(Function &Kernel) {
  KernelInputs Inputs;
  SmallPtrSet<const Value *, 16> Holders;
  auto Add = [&](Value &V) {
    std::optional<Guard::Step> Input = inputIn(V);
    // The low half of an input follows from it, and is none of its own.
    if (!Input || (isa<TruncInst>(V) &&
                   Holders.contains(cast<TruncInst>(V).getOperand(0))))
      return;
    Holders.insert(&V);
    Inputs[*Input].push_back(&V);
  };
  for_each(Kernel.args(), Add);
  for_each(instructions(Kernel), Add);
  return Inputs;
}

Constant *wavecc::constantOfInput(const Guard::Step &Input, const Value &Holder,
                                  int64_t Value) {
  unsigned Bits = Holder.getType()->getIntegerBitWidth();
  bool IsUnsigned = Bits == 1 || Input.Kind == Guard::Operation::Grid;
  if (IsUnsigned ? !isUIntN(Bits, Value) : !isIntN(Bits, Value))
    return nullptr;
  return ConstantInt::get(Holder.getType(), APInt(Bits, Value, !IsUnsigned));
}

void wavecc::publishFields(Module &Device) {
  Manifest Kernels;
  for (Function &F : Device) {
    if (!isKernel(F) || F.isDeclaration())
      continue;
    CloneRecord &Record = Kernels.emplace_back();
    Record.Kernel = Record.Clone = F.getName();
    for (const auto &[Input, Holders] : inputsOf(F))
      if (Input.Kind == Guard::Operation::Argument)
        Record.Condition.Steps.push_back(Input);
  }
  if (!Kernels.empty())
    publishClones(Device, Kernels, Listing::Fields);
}
