//===- Run.h - What one run of a program did ------------------------------===//

#ifndef WAVECC_DRIVER_COMPARE_RUN_H
#define WAVECC_DRIVER_COMPARE_RUN_H

#include "driver/compare/Report.h"
#include "driver/compare/Runner.h"
#include "support/LaunchTrace.h"

#include <map>

namespace wavecc::compare {

struct Launch {
  /// Its buffers are only those that the kernel changed.
  TracedLaunch Traced;
  /// A hash of what every allocation held before the launch.
  uint64_t Input = 0;
};

struct Run {
  Ending End;
  /// Why the simulator ended the run, if it did.
  std::optional<TracedProblem> Stop;
  /// The first call that the simulator refused, after which the run went on.
  std::optional<TracedProblem> Refusal;
  std::vector<Launch> Launches;
  /// Standard output and standard error.
  std::array<std::string, 2> Streams;
  /// By kernel name and variant.
  std::map<std::pair<std::string, std::string>, Figures> Counts;
  /// By buffer name, the files of a run that was asked to dump a launch.
  std::map<std::string, std::string> Dumps;
};

} // namespace wavecc::compare

#endif // WAVECC_DRIVER_COMPARE_RUN_H
