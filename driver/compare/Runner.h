//===- Runner.h - Run builds and programs, and show progress --------------===//

#ifndef WAVECC_DRIVER_COMPARE_RUNNER_H
#define WAVECC_DRIVER_COMPARE_RUNNER_H

#include "driver/Process.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace wavecc::compare {

struct Job {
  Command Words;
  /// The files for its two streams.
  std::string Out, Err;
};

struct Ending {
  /// As a shell has it: 128 + N after signal N.
  int Status = 0;
  bool TimedOut = false;

  bool crashed() const { return Status > 128 && Status < 128 + 32; }
  bool operator==(const Ending &) const = default;
};

/// Says what is going on, for the progress line.
using Activity = llvm::function_ref<std::string()>;

/// Runs the jobs, as many at a time as there are cores. Returns their statuses.
llvm::Expected<std::vector<int>> runAll(llvm::ArrayRef<Job> Jobs,
                                        Activity Describe);

/// Runs one program after another, and gives each all of standard input.
class ProgramRunner {
public:
  llvm::Expected<Ending> run(const Job &Program, unsigned TimeoutSeconds,
                             Activity Describe);

private:
  bool feed(int Pipe, size_t &Sent);

  /// A pipe is read only as fast as a program takes it in: it may be endless,
  /// or stay open with nothing in it.
  std::string Input;
  bool InputEnded = false;
};

} // namespace wavecc::compare

#endif // WAVECC_DRIVER_COMPARE_RUNNER_H
