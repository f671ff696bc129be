//===- ProfileOptions.h - What the command line says about profiles -------===//

#ifndef WAVECC_PLUGIN_LAUNCH_PROFILEOPTIONS_H
#define WAVECC_PLUGIN_LAUNCH_PROFILEOPTIONS_H

#include "llvm/Support/CommandLine.h"

namespace wavecc {

inline llvm::cl::opt<bool>
    RecordsLaunches("wavecc-profile-generate",
                    llvm::cl::desc("make the program record its launches"));

inline llvm::cl::list<std::string>
    ProfilePaths("wavecc-profile-use",
                 llvm::cl::desc("clone kernels for the launches in this file"));

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_PROFILEOPTIONS_H
