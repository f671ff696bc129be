//===- LaunchValues.h - Recognise the ids, and the sizes of the launch ----===//

#ifndef WAVECC_PLUGIN_ANALYSIS_LAUNCHVALUES_H
#define WAVECC_PLUGIN_ANALYSIS_LAUNCHVALUES_H

#include <optional>

namespace llvm {
class Value;
} // namespace llvm

namespace wavecc {

/// 0, 1 or 2 if V is the 16-bit blockDim.x, .y or .z.
std::optional<unsigned> blockSideOf(const llvm::Value *V);

/// The same for gridDim, in a kernel that has only whole blocks.
std::optional<unsigned> gridSideOf(const llvm::Value *V);

/// The same for threadIdx and blockIdx.
std::optional<unsigned> threadIdOf(const llvm::Value *V);
std::optional<unsigned> blockIdOf(const llvm::Value *V);

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_LAUNCHVALUES_H
