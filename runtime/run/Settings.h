//===- Settings.h - What wavecc-run tells the library ---------------------===//
//
// Settings travel in the environment, so that they reach every process that the
// program starts.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_RUN_SETTINGS_H
#define WAVECC_RUNTIME_RUN_SETTINGS_H

#include "llvm/ADT/StringRef.h"

#include <cstdlib>
#include <string>

namespace wavecc {

/// The exit status when a check stops the run, and when a kernel traps. The
/// second is what a shell shows for abort(), which is how ROCm ends a trap.
inline constexpr int CheckFailedStatus = 70;
inline constexpr int TrapStatus = 134;

struct Settings {
  /// Empty means one that the program has code for.
  std::string Arch;
  std::string StatisticsLog;
  std::string Trace;
  std::string DumpDirectory;
  uint64_t DumpLaunch = 0;
  uint64_t Threads = 0;
  uint64_t MaxInstructions = 0;
  uint64_t NoChecks = false;
  uint64_t ReverseOrder = false;

  static Settings fromEnvironment() {
    Settings Read;
    for (auto [Name, Field] : Texts)
      Read.*Field = llvm::StringRef(std::getenv(Name));
    for (auto [Name, Field] : Numbers)
      llvm::StringRef(std::getenv(Name)).getAsInteger(10, Read.*Field);
    return Read;
  }

  void toEnvironment() const {
    for (auto [Name, Field] : Texts)
      setenv(Name, (this->*Field).c_str(), /*overwrite=*/true);
    for (auto [Name, Field] : Numbers)
      setenv(Name, std::to_string(this->*Field).c_str(), /*overwrite=*/true);
  }

private:
  static constexpr std::pair<const char *, std::string Settings::*> Texts[] = {
      {"WAVECC_SIM_ARCH", &Settings::Arch},
      {"WAVECC_SIM_STATS_LOG", &Settings::StatisticsLog},
      {"WAVECC_SIM_TRACE", &Settings::Trace},
      {"WAVECC_SIM_DUMP_DIR", &Settings::DumpDirectory}};
  static constexpr std::pair<const char *, uint64_t Settings::*> Numbers[] = {
      {"WAVECC_SIM_DUMP_LAUNCH", &Settings::DumpLaunch},
      {"WAVECC_SIM_THREADS", &Settings::Threads},
      {"WAVECC_SIM_MAX_INSTRUCTIONS", &Settings::MaxInstructions},
      {"WAVECC_SIM_NO_CHECKS", &Settings::NoChecks},
      {"WAVECC_SIM_REVERSE_ORDER", &Settings::ReverseOrder}};
};

} // namespace wavecc

#endif // WAVECC_RUNTIME_RUN_SETTINGS_H
