//===- Errors.cpp - Error codes and last-error state ----------------------===//

#include "runtime/api/Unsupported.h"

#include <cstdio>
#include <hip/hip_runtime_api.h>

int wavecc::api::reportUnsupported(const char *What) {
  std::fprintf(stderr, "wavecc-run: %s is not supported by the simulator\n",
               What);
  return hipErrorNotSupported;
}
