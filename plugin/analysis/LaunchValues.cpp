//===- LaunchValues.cpp - Recognise the ids, and the sizes of the launch --===//

#include "plugin/analysis/LaunchValues.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

/// Which of three fields, of Bits each and from Start on, V loads from the
/// structure that the intrinsic Source points to.
template <Intrinsic::ID Source>
static std::optional<unsigned> fieldOf(const Value *V, int64_t Start,
                                       unsigned Bits) {
  const auto *Load = dyn_cast<LoadInst>(V);
  int64_t Offset = 0;
  if (!Load || !Load->getType()->isIntegerTy(Bits) ||
      !match(GetPointerBaseWithConstantOffset(Load->getPointerOperand(), Offset,
                                              Load->getDataLayout()),
             m_Intrinsic<Source>()))
    return std::nullopt;
  for (unsigned Field : {0, 1, 2})
    if (Offset == Start + Field * Bits / 8)
      return Field;
  return std::nullopt;
}

/// The hidden arguments have this layout from code object version 5 on.
static std::optional<unsigned> hiddenFieldOf(const Value *V, int64_t Start,
                                             unsigned Bits) {
  auto Field = fieldOf<Intrinsic::amdgcn_implicitarg_ptr>(V, Start, Bits);
  if (!Field)
    return std::nullopt;
  const auto *Version = mdconst::extract_or_null<ConstantInt>(
      cast<LoadInst>(V)->getModule()->getModuleFlag(
          "amdhsa_code_object_version"));
  return Version && Version->getZExtValue() >= 500 ? Field : std::nullopt;
}

std::optional<unsigned> wavecc::blockSideOf(const Value *V) {
  if (auto Side = fieldOf<Intrinsic::amdgcn_dispatch_ptr>(V, 4, 16))
    return Side;
  return hiddenFieldOf(V, 12, 16);
}

std::optional<unsigned> wavecc::gridSideOf(const Value *V) {
  std::optional<unsigned> Side = hiddenFieldOf(V, 0, 32);
  return Side && cast<LoadInst>(V)
                     ->getFunction()
                     ->getFnAttribute("uniform-work-group-size")
                     .getValueAsBool()
             ? Side
             : std::nullopt;
}

static std::optional<unsigned> calleeAmong(const Value *V,
                                           ArrayRef<Intrinsic::ID> Callees) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(V))
    for (auto [Side, Callee] : enumerate(Callees))
      if (Call->getIntrinsicID() == Callee)
        return Side;
  return std::nullopt;
}

std::optional<unsigned> wavecc::threadIdOf(const Value *V) {
  return calleeAmong(V, {Intrinsic::amdgcn_workitem_id_x,
                         Intrinsic::amdgcn_workitem_id_y,
                         Intrinsic::amdgcn_workitem_id_z});
}

std::optional<unsigned> wavecc::blockIdOf(const Value *V) {
  return calleeAmong(V, {Intrinsic::amdgcn_workgroup_id_x,
                         Intrinsic::amdgcn_workgroup_id_y,
                         Intrinsic::amdgcn_workgroup_id_z});
}
