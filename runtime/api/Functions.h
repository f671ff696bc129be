//===- Functions.h - What a kernel may be launched with -------------------===//

#ifndef WAVECC_RUNTIME_API_FUNCTIONS_H
#define WAVECC_RUNTIME_API_FUNCTIONS_H

#include "support/CodeObject.h"

namespace wavecc::api {

/// How many blocks the whole device holds at once.
uint64_t residentBlocks(const KernelMetadata &Kernel, unsigned BlockThreads,
                        uint64_t DynamicLdsBytes);

} // namespace wavecc::api

#endif // WAVECC_RUNTIME_API_FUNCTIONS_H
