//===- Recording.h - Make a program record its launches -------------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_HOST_RECORDING_H
#define WAVECC_PLUGIN_LAUNCH_HOST_RECORDING_H

namespace llvm {
class Module;
} // namespace llvm

namespace wavecc {

/// Does nothing without -fwavecc-profile-generate. It must see HIP's functions
/// before they get their stand-ins. Returns whether it changed \p Host.
bool recordLaunches(llvm::Module &Host);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_HOST_RECORDING_H
