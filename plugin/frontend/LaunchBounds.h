//===- LaunchBounds.h - Guess a block from __launch_bounds__ --------------===//

#ifndef WAVECC_PLUGIN_FRONTEND_LAUNCHBOUNDS_H
#define WAVECC_PLUGIN_FRONTEND_LAUNCHBOUNDS_H

#include "plugin/frontend/LikelyValues.h"

namespace wavecc {

/// Where a side of some guess is unknown and the kernel's bound spells the
/// block out, replaces the guesses by that block.
void completeFromLaunchBound(Guesses &Blocks,
                             const clang::FunctionDecl &Kernel);

} // namespace wavecc

#endif // WAVECC_PLUGIN_FRONTEND_LAUNCHBOUNDS_H
