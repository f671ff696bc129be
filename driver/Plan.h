//===- Plan.h - Turn a hipcc command line into Clang's --------------------===//

#ifndef WAVECC_DRIVER_PLAN_H
#define WAVECC_DRIVER_PLAN_H

#include "driver/Installation.h"

namespace wavecc {

struct Step {
  Command Words;
  /// Whether this is a run of Clang whose jobs wavecc may run in its place,
  /// side by side and with the header cache.
  bool MaySplit = false;
};

/// All that one run of wavecc does.
struct Plan {
  /// These run in order, until one fails.
  std::vector<Step> Steps;
  /// The file that the last step writes, where that is known.
  std::string Output;
  /// The passes that a device link skips, separated by commas.
  std::string DisabledInLink;
};

/// The flags that make Clang use the SDK that was found.
Command sdkFlags(const Installation &Found);

/// The flags that link a host program against the runtime.
Command runtimeFlags(const Installation &Found);

/// Intermediate files go in the folder \p Scratch.
llvm::Expected<Plan> makePlan(const CommandLine &Line,
                              const Installation &Found,
                              llvm::StringRef Scratch);

} // namespace wavecc

#endif // WAVECC_DRIVER_PLAN_H
