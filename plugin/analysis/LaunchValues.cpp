//===- LaunchValues.cpp - Recognise the ids, and the sizes of the launch --===//

#include "plugin/analysis/LaunchValues.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

/// The byte offset of workgroup_size_x in HSA's kernel dispatch packet.
static constexpr int64_t PacketWorkgroupSize = 4;
/// Those of hidden_block_count_x and hidden_group_size_x among the hidden
/// arguments, which have this layout from code object version 5 on.
static constexpr int64_t HiddenBlockCount = 0, HiddenGroupSize = 12;
/// As the module flag spells it.
static constexpr unsigned CodeObjectVersion5 = 500;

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

static std::optional<unsigned> hiddenFieldOf(const Value *V, int64_t Start,
                                             unsigned Bits) {
  auto Field = fieldOf<Intrinsic::amdgcn_implicitarg_ptr>(V, Start, Bits);
  if (!Field || !wavecc::hasHiddenSizes(*cast<LoadInst>(V)->getModule()))
    return std::nullopt;
  return Field;
}

bool wavecc::hasHiddenSizes(const Module &M) {
  const auto *Version = mdconst::extract_or_null<ConstantInt>(
      M.getModuleFlag("amdhsa_code_object_version"));
  return Version && Version->getZExtValue() >= CodeObjectVersion5;
}

std::optional<unsigned> wavecc::blockDimAxis(const Value *V) {
  if (auto Axis =
          fieldOf<Intrinsic::amdgcn_dispatch_ptr>(V, PacketWorkgroupSize, 16))
    return Axis;
  return hiddenFieldOf(V, HiddenGroupSize, 16);
}

std::optional<unsigned> wavecc::gridDimAxis(const Value *V) {
  std::optional<unsigned> Axis = hiddenFieldOf(V, HiddenBlockCount, 32);
  if (!Axis)
    return std::nullopt;
  // The count leaves out a partial block at the edge of the grid.
  const Function &F = *cast<LoadInst>(V)->getFunction();
  if (!F.getFnAttribute("uniform-work-group-size").getValueAsBool())
    return std::nullopt;
  return Axis;
}

static std::optional<unsigned> calleeAmong(const Value *V,
                                           ArrayRef<Intrinsic::ID> Callees) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(V))
    for (auto [Axis, Callee] : enumerate(Callees))
      if (Call->getIntrinsicID() == Callee)
        return Axis;
  return std::nullopt;
}

std::optional<unsigned> wavecc::threadIdxAxis(const Value *V) {
  return calleeAmong(V, {Intrinsic::amdgcn_workitem_id_x,
                         Intrinsic::amdgcn_workitem_id_y,
                         Intrinsic::amdgcn_workitem_id_z});
}

std::optional<unsigned> wavecc::blockIdxAxis(const Value *V) {
  return calleeAmong(V, {Intrinsic::amdgcn_workgroup_id_x,
                         Intrinsic::amdgcn_workgroup_id_y,
                         Intrinsic::amdgcn_workgroup_id_z});
}
