//===- ConstantGains.h - What a kernel saves if its inputs are constants --===//

#ifndef WAVECC_PLUGIN_LAUNCH_DEVICE_CONSTANTGAINS_H
#define WAVECC_PLUGIN_LAUNCH_DEVICE_CONSTANTGAINS_H

#include "plugin/launch/device/Variants.h"

#include "llvm/IR/PassManager.h"

namespace wavecc {

struct ConstantGain {
  /// In vector instructions for each thread. A saving that takes several inputs
  /// counts for each.
  double Saved = 0;
  /// It decides how often a loop runs, so LLVM may unroll that loop.
  bool CountsLoop = false;
};

/// A forecast for each of the constants of \p Assumed, given all the others.
std::map<Guard::Step, ConstantGain>
gainsOfConstants(llvm::Function &Kernel, const Variant &Assumed,
                 llvm::FunctionAnalysisManager &FAM);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_DEVICE_CONSTANTGAINS_H
