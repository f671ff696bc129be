//===- SimulatorSettings.h - What wavecc-run tells the simulator ----------===//
//
// Settings travel in the environment, so that they reach every process that the
// program starts.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_SUPPORT_SIMULATORSETTINGS_H
#define WAVECC_SUPPORT_SIMULATORSETTINGS_H

#include "support/Checks.h"

#include <cstdint>
#include <string>

namespace wavecc {

/// The exit status when a check stops the run, and when a kernel traps. The
/// second is what a shell shows for abort(), which is how ROCm ends a trap.
inline constexpr int CheckFailedStatus = 70;
inline constexpr int TrapStatus = 134;

/// Twice what a server with AMD's boards has.
inline constexpr unsigned MaxDevices = 16;

inline constexpr char WeightsVariable[] = "WAVECC_SIM_WEIGHTS";

struct SimulatorSettings {
  /// A target ID. Empty means a GPU that the program has code for.
  std::string Arch;
  /// How many such GPUs there are, from 1 to MaxDevices.
  uint64_t Devices = 1;
  /// Existing files to append to, or empty.
  std::string StatisticsLog, FindingLog, PredictionLog, Trace;
  /// A file of findings to leave out, or empty.
  std::string Suppressions;
  /// Save all buffers there after this launch, counted from 1. Zero for none.
  std::string DumpDirectory;
  uint64_t DumpLaunch = 0;
  /// Zero means one for each core.
  uint64_t Threads = 0;
  /// For one launch. Zero means any number.
  uint64_t MaxInstructions = 0;
  bool NoChecks = false;
  bool ReverseOrder = false;
  CheckSet FurtherChecks;
  /// Their findings do not end the process.
  bool KeepGoing = false;

  // For the timing model, which runs if there is a PredictionLog.
  /// Empty means the target's own.
  std::string Board;
  /// A factor on the size of the samples. Zero means one.
  uint64_t TimingEffort = 0;
  bool OnlySamples = false;
  bool ShowsProgress = false;

  // No option sets the rest, so toEnvironment leaves their variables alone.
  /// The value of TraceAddressesVariable.
  std::string TraceAddresses;
  /// Whether MoveAddressesVariable is set.
  bool MovesAddresses = false;
  /// Factors for the estimate of cycles, such as "lds=0.5,branch=2".
  std::string Weights;
  /// "avx2" or "none" limits the host's vector instructions.
  std::string Simd;

  static SimulatorSettings fromEnvironment();
  void toEnvironment() const;
};

} // namespace wavecc

#endif // WAVECC_SUPPORT_SIMULATORSETTINGS_H
