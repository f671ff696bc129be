//===- HeaderCache.h - Compile HIP on top of precompiled headers ----------===//

#ifndef WAVECC_DRIVER_CACHE_HEADERCACHE_H
#define WAVECC_DRIVER_CACHE_HEADERCACHE_H

#include "driver/jobs/Job.h"

namespace wavecc {

/// Has the effect of running \p Plain, the command of \p Compile, and returns
/// its exit status. \p SdkIncludes is the folder that holds hip/.
int compileWithHeaderCache(const Job &Compile, const Command &Plain,
                           const Redirects &Printed,
                           llvm::StringRef SdkIncludes);

} // namespace wavecc

#endif // WAVECC_DRIVER_CACHE_HEADERCACHE_H
