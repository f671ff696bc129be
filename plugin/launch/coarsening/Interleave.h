//===- Interleave.h - Build a kernel whose threads each do a group's work -===//

#ifndef WAVECC_PLUGIN_LAUNCH_COARSENING_INTERLEAVE_H
#define WAVECC_PLUGIN_LAUNCH_COARSENING_INTERLEAVE_H

#include "plugin/launch/coarsening/Neighbours.h"

namespace wavecc {

/// The new kernel lies before \p Kernel. It takes the same blocks, a grid that
/// is shorter along x by the group's size, rounded up, and the original
/// gridDim.x as a last argument. \p Kernel gains some empty blocks, so its
/// analyses and \p Groups are spent.
llvm::Function &interleave(llvm::Function &Kernel, Neighbours &Groups);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_COARSENING_INTERLEAVE_H
