//===- DeviceLink.h - Functions that a device link will optimise again ----===//

#ifndef WAVECC_PLUGIN_UTILS_DEVICELINK_H
#define WAVECC_PLUGIN_UTILS_DEVICELINK_H

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace wavecc {

/// Notes in each function whether a link follows, as with -fgpu-rdc.
void recordLinkFollows(llvm::Module &M, bool IsPreLink);
/// Removes those notes. Returns true, since it may have changed the IR.
bool recordLinkBegins(llvm::Module &M);

bool linkFollows(const llvm::Function &F);

/// Whether a link may yet inline F, or inline into it. A new constant in F
/// would then meet operations that have no shield, so it waits for the link.
bool awaitsInlining(const llvm::Function &F);

} // namespace wavecc

#endif // WAVECC_PLUGIN_UTILS_DEVICELINK_H
