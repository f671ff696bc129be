//===- ManifestFolder.h - Where -fgpu-rdc compiles list their clones ------===//

#ifndef WAVECC_SUPPORT_MANIFESTFOLDER_H
#define WAVECC_SUPPORT_MANIFESTFOLDER_H

#include "llvm/ADT/StringRef.h"

namespace wavecc {

/// From the driver to the plugin: "COUNT:FOLDER", the number of targets and a
/// fresh folder, or empty. On the command line, the folder's random name would
/// change the unit's ID and so its object file.
inline constexpr llvm::StringLiteral ManifestVariable = "WAVECC_MANIFESTS";

} // namespace wavecc

#endif // WAVECC_SUPPORT_MANIFESTFOLDER_H
