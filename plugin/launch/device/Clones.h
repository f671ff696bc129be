//===- Clones.h - Clones between their creation and their guard -----------===//

#ifndef WAVECC_PLUGIN_LAUNCH_DEVICE_CLONES_H
#define WAVECC_PLUGIN_LAUNCH_DEVICE_CLONES_H

#include "plugin/launch/Guard.h"
#include "plugin/launch/device/Variants.h"

#include "llvm/IR/Module.h"

namespace wavecc {

/// A copy at the end of the module, which no other file can replace.
llvm::Function &copyKernel(llvm::Function &Kernel);

/// What CloneKernels tells FinishClones. LLVM's passes run between the two, so
/// it is kept in the clone's attributes.
struct UnfinishedClone {
  /// The original.
  llvm::Function *Kernel;
  Variant Assumed;
  /// In vector instructions for each thread, as the cost model counts them.
  double Gain;

  /// What it has assumed beyond its variant, of the launch as the program makes
  /// it.
  Guard Condition{};
  bool HasSeparateBuffers = false;
  /// How many threads each of its threads stands for.
  unsigned Coarsening = 1;

  void writeTo(llvm::Function &Clone) const;
  static void removeFrom(llvm::Function &Clone);
};

/// In the module's order, which is the one in which the host tries them.
llvm::SmallVector<std::pair<llvm::Function *, UnfinishedClone>, 0>
unfinishedClones(llvm::Module &M);

/// To wait, a thread must read one place again and again, which takes an
/// atomic, a volatile access or a fence.
bool mayWaitForOtherBlocks(const llvm::Function &Kernel);

/// Returns the step that has gridDim.x of a coarsened clone.
int64_t addShrunkGrid(Guard &Condition, unsigned Coarsening);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_DEVICE_CLONES_H
