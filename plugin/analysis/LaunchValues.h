//===- LaunchValues.h - Recognise the ids, and the sizes of the launch ----===//

#ifndef WAVECC_PLUGIN_ANALYSIS_LAUNCHVALUES_H
#define WAVECC_PLUGIN_ANALYSIS_LAUNCHVALUES_H

#include <optional>

namespace llvm {
class Module;
class Value;
} // namespace llvm

namespace wavecc {

/// Whether the hidden arguments of its kernels begin with gridDim and blockDim.
bool hasHiddenSizes(const llvm::Module &M);

// Each gives the axis, 0 for x to 2 for z, if V is a part of that variable.

/// blockDim is loaded as 16 bits.
std::optional<unsigned> blockDimAxis(const llvm::Value *V);
/// Only in a kernel whose grid is made of whole blocks.
std::optional<unsigned> gridDimAxis(const llvm::Value *V);
std::optional<unsigned> threadIdxAxis(const llvm::Value *V);
std::optional<unsigned> blockIdxAxis(const llvm::Value *V);

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_LAUNCHVALUES_H
