//===- Gpu.h - Facts about the target that several passes use -------------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_GPU_H
#define WAVECC_PLUGIN_ANALYSIS_GPU_H

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

namespace wavecc {

inline constexpr unsigned FlatSpace = llvm::AMDGPUAS::FLAT_ADDRESS;
inline constexpr unsigned GlobalSpace = llvm::AMDGPUAS::GLOBAL_ADDRESS;
inline constexpr unsigned LdsSpace = llvm::AMDGPUAS::LOCAL_ADDRESS;
inline constexpr unsigned ConstantSpace = llvm::AMDGPUAS::CONSTANT_ADDRESS;
inline constexpr unsigned ScratchSpace = llvm::AMDGPUAS::PRIVATE_ADDRESS;

inline llvm::StringRef spaceName(unsigned Space) {
  switch (Space) {
  case GlobalSpace:
    return "global";
  case LdsSpace:
    return "LDS";
  case ConstantSpace:
    return "constant";
  case ScratchSpace:
    return "scratch";
  default:
    return "flat";
  }
}

/// Pointers into these spaces are 32-bit offsets, and their null is -1.
inline bool isSegment(unsigned Space) {
  return Space == LdsSpace || Space == ScratchSpace;
}

inline unsigned spaceOf(const llvm::Value *Pointer) {
  return Pointer->getType()->getPointerAddressSpace();
}

inline bool isFlatPointer(const llvm::Value *V) {
  return V->getType()->isPointerTy() && spaceOf(V) == FlatSpace;
}

inline bool isKernel(const llvm::Function &F) {
  return F.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
}

/// A call of anything but an intrinsic.
inline bool isRealCall(const llvm::Instruction &I) {
  return llvm::isa<llvm::CallBase>(I) && !llvm::isa<llvm::IntrinsicInst>(I);
}

/// Whether I's result or effect depends on which lanes execute it together.
inline bool isConvergent(const llvm::Instruction &I) {
  const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
  return Call && Call->isConvergent();
}

/// Whether other threads, or the world outside, may depend on which accesses
/// come before I and which after: barriers, fences, atomics, volatile
/// accesses, and calls that might hold one.
inline bool ordersMemory(const llvm::Instruction &I) {
  if (I.isAtomic() || I.isVolatile())
    return true;
  const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
  if (!Call)
    return false;
  if (const auto *Intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(Call))
    if (Intrinsic->isAssumeLikeIntrinsic() ||
        llvm::isa<llvm::MemIntrinsic>(Intrinsic))
      return false;
  return Call->mayHaveSideEffects();
}

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_GPU_H
