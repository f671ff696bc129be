//===- Clones.cpp - Clones between their creation and their guard ---------===//

#include "plugin/launch/device/Clones.h"
#include "plugin/launch/ManifestFormat.h"
#include "plugin/utils/Attributes.h"
#include "plugin/utils/CloneGain.h"
#include "plugin/utils/Switches.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace wavecc;

/// The condition and the coarsening, as a manifest in hexadecimal.
static constexpr StringLiteral RecordAttribute = "wavecc-record";
static constexpr StringLiteral SeparateAttribute = "wavecc-separate";

Function &wavecc::copyKernel(Function &Kernel) {
  ValueToValueMapTy Map;
  Function &Clone = *CloneFunction(&Kernel, Map);
  Clone.setComdat(nullptr);
  Clone.setLinkage(GlobalValue::ExternalLinkage);
  Clone.setVisibility(GlobalValue::ProtectedVisibility);
  Clone.removeFnAttr(LaunchesAttribute);
  return Clone;
}

void UnfinishedClone::writeTo(Function &Clone) const {
  Clone.addFnAttr(CloneAttribute, Kernel->getName());
  Clone.addFnAttr(UnfinishedAttribute, Assumed.text());
  Clone.addFnAttr(GainAttribute, std::to_string(Gain));
  CloneRecord Record{.Condition = Condition, .Coarsening = Coarsening};
  Clone.addFnAttr(RecordAttribute, toHex(encodeManifest(Record)));
  if (HasSeparateBuffers)
    Clone.addFnAttr(SeparateAttribute);
}

void UnfinishedClone::removeFrom(Function &Clone) {
  for (StringRef Name :
       {UnfinishedAttribute, GainAttribute, RecordAttribute, SeparateAttribute})
    Clone.removeFnAttr(Name);
}

static UnfinishedClone stateOf(Function &Clone) {
  auto Read = [&](StringRef Name) {
    return Clone.getFnAttribute(Name).getValueAsString();
  };
  UnfinishedClone State{Clone.getParent()->getFunction(Read(CloneAttribute)),
                        Variant::parse(Read(UnfinishedAttribute)), 0};
  State.Assumed.Shape = BlockShape::fromAttributes(Clone);
  to_float(Read(GainAttribute), State.Gain);
  for (CloneRecord &Record : decodeManifest(fromHex(Read(RecordAttribute)))) {
    State.Condition = std::move(Record.Condition);
    State.Coarsening = Record.Coarsening;
  }
  State.HasSeparateBuffers = Clone.hasFnAttribute(SeparateAttribute);
  return State;
}

SmallVector<std::pair<Function *, UnfinishedClone>, 0>
wavecc::unfinishedClones(Module &M) {
  SmallVector<std::pair<Function *, UnfinishedClone>, 0> Clones;
  for (Function &F : M)
    if (F.hasFnAttribute(UnfinishedAttribute))
      Clones.emplace_back(&F, stateOf(F));
  return Clones;
}

int64_t wavecc::addShrunkGrid(Guard &Condition, unsigned Coarsening) {
  using enum Guard::Operation;
  int64_t Blocks = Condition.add({Grid, 0});
  int64_t Padded =
      Condition.add({Sum, Blocks, Condition.add({Number, Coarsening - 1})});
  return Condition.add({Quotient, Padded, Condition.add({Number, Coarsening})});
}

bool wavecc::mayWaitForOtherBlocks(const Function &Kernel) {
  return any_of(instructions(Kernel), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (Call && !isa<IntrinsicInst>(Call))
      return Call->isInlineAsm() || !Call->doesNotAccessMemory();
    if (Call &&
        cast<IntrinsicInst>(Call)->getCalledFunction()->isTargetIntrinsic())
      return Call->mayReadFromMemory() && !Call->getType()->isVoidTy();
    if (const auto *Fence = dyn_cast<FenceInst>(&I))
      return Fence->getSyncScopeID() !=
             I.getContext().getOrInsertSyncScopeID("workgroup");
    return I.isAtomic() || I.isVolatile();
  });
}
