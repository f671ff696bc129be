//===- Annotations.h - What the frontend tells the passes -----------------===//

#ifndef WAVECC_PLUGIN_UTILS_ANNOTATIONS_H
#define WAVECC_PLUGIN_UTILS_ANNOTATIONS_H

#include "llvm/ADT/StringRef.h"

namespace wavecc {

/// On a function marked [[wavecc::off]].
inline constexpr llvm::StringLiteral OffAnnotation = "wavecc.off";

/// On a kernel parameter, once for each __restrict__ member, followed by
/// "OFFSET:NAME" with the member's offset in bytes.
inline constexpr llvm::StringLiteral RestrictAnnotation = "wavecc.restrict:";

/// On every kernel whose launches the frontend looks for. It says no more.
inline constexpr llvm::StringLiteral KernelAnnotation = "wavecc.kernel";

/// On a kernel's definition, once for each distinct launch of it in the
/// translation unit, in source order. Followed by "X,Y,Z" for the block, with 0
/// for a side that is not known, and by ";INDEX=VALUE" for each integer
/// argument that is a constant. These are hints, which the host tests.
inline constexpr llvm::StringLiteral LaunchAnnotation = "wavecc.launch:";

} // namespace wavecc

#endif // WAVECC_PLUGIN_UTILS_ANNOTATIONS_H
