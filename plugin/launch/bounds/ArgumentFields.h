//===- ArgumentFields.h - Integers that the host passes to a kernel -------===//

#ifndef WAVECC_PLUGIN_LAUNCH_BOUNDS_ARGUMENTFIELDS_H
#define WAVECC_PLUGIN_LAUNCH_BOUNDS_ARGUMENTFIELDS_H

#include "plugin/launch/Guard.h"

#include <optional>

namespace llvm {
class Value;
} // namespace llvm

namespace wavecc {

/// Where the host finds the integer or pointer V, if that is an argument of its
/// kernel or a member of one.
std::optional<Guard::Step> argumentFieldOf(const llvm::Value &V);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_BOUNDS_ARGUMENTFIELDS_H
