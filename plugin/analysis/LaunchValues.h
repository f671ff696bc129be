//===- LaunchValues.h - Recognise the sizes of the block and the grid -----===//

#ifndef WAVECC_PLUGIN_ANALYSIS_LAUNCHVALUES_H
#define WAVECC_PLUGIN_ANALYSIS_LAUNCHVALUES_H

#include <optional>

namespace llvm {
class Value;
} // namespace llvm

namespace wavecc {

/// 0, 1 or 2 if V is the 16-bit blockDim.x, .y or .z.
std::optional<unsigned> blockSideOf(const llvm::Value *V);

/// Whether V is gridDim.x, .y or .z, in a kernel that has only whole blocks.
bool isGridSide(const llvm::Value *V);

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_LAUNCHVALUES_H
