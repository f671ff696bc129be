//===- WaveTest.h - One answer for all the lanes of a wave ----------------===//

#ifndef WAVECC_PLUGIN_UTILS_WAVETEST_H
#define WAVECC_PLUGIN_UTILS_WAVETEST_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

namespace wavecc {

/// Whether \p Condition is false in every active lane of a wave of \p Lanes.
inline llvm::Value *holdsInNoLane(llvm::IRBuilderBase &Builder,
                                  llvm::Value *Condition, unsigned Lanes) {
  return Builder.CreateIsNull(Builder.CreateIntrinsic(
      Builder.getIntNTy(Lanes), llvm::Intrinsic::amdgcn_ballot, Condition));
}

} // namespace wavecc

#endif // WAVECC_PLUGIN_UTILS_WAVETEST_H
