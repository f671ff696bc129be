//===- Search.h - Find launches on both sides of a kernel's guards --------===//

#ifndef WAVECC_TEST_GENERATED_SEARCH_H
#define WAVECC_TEST_GENERATED_SEARCH_H

#include "test/generated/Launch.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace wavecc::generated {

/// Gives the handle that the launch would pass to the runtime.
using Probe = llvm::function_ref<const void *(const Launch &)>;

struct Step {
  Launch What;
  /// Whether the step before is its neighbour, and runs other code.
  bool CrossesEdge = false;
};

/// Starts with a small launch and makes its inputs extreme, a few at a time.
/// Each Number gives another walk.
std::vector<Step> walk(const Kernel &K, u32 Number, Probe Chosen);

} // namespace wavecc::generated

#endif // WAVECC_TEST_GENERATED_SEARCH_H
