//===- Annotations.h - What the frontend tells the passes -----------------===//

#ifndef WAVECC_PLUGIN_ANNOTATIONS_H
#define WAVECC_PLUGIN_ANNOTATIONS_H

#include "llvm/ADT/StringRef.h"

namespace wavecc {

/// On a function marked [[wavecc::off]].
inline constexpr llvm::StringLiteral OffAnnotation = "wavecc.off";

/// On a kernel parameter, once for each __restrict__ member, followed by
/// "OFFSET:NAME" with the member's offset in bytes.
inline constexpr llvm::StringLiteral RestrictAnnotation = "wavecc.restrict:";

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANNOTATIONS_H
