//===- SimulatorSettings.cpp - The settings in the environment ------------===//

#include "support/SimulatorSettings.h"
#include "support/AddressRegions.h"
#include "support/LaunchTrace.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace wavecc {
namespace {

template <typename T>
using Variable = std::pair<const char *, T SimulatorSettings::*>;

constexpr Variable<std::string> Texts[] = {
    {"WAVECC_SIM_ARCH", &SimulatorSettings::Arch},
    {"WAVECC_SIM_STATS_LOG", &SimulatorSettings::StatisticsLog},
    {"WAVECC_SIM_FINDINGS_LOG", &SimulatorSettings::FindingLog},
    {"WAVECC_SIM_PREDICTIONS_LOG", &SimulatorSettings::PredictionLog},
    {"WAVECC_SIM_BOARD", &SimulatorSettings::Board},
    {"WAVECC_SIM_SUPPRESSIONS", &SimulatorSettings::Suppressions},
    {"WAVECC_SIM_TRACE", &SimulatorSettings::Trace},
    {"WAVECC_SIM_DUMP_DIR", &SimulatorSettings::DumpDirectory}};
constexpr Variable<uint64_t> Numbers[] = {
    {"WAVECC_SIM_DEVICES", &SimulatorSettings::Devices},
    {"WAVECC_SIM_DUMP_LAUNCH", &SimulatorSettings::DumpLaunch},
    {"WAVECC_SIM_TIMING_EFFORT", &SimulatorSettings::TimingEffort},
    {"WAVECC_SIM_THREADS", &SimulatorSettings::Threads},
    {"WAVECC_SIM_MAX_INSTRUCTIONS", &SimulatorSettings::MaxInstructions}};
constexpr Variable<bool> Switches[] = {
    {"WAVECC_SIM_NO_CHECKS", &SimulatorSettings::NoChecks},
    {"WAVECC_SIM_ONLY_SAMPLES", &SimulatorSettings::OnlySamples},
    {"WAVECC_SIM_PROGRESS", &SimulatorSettings::ShowsProgress},
    {"WAVECC_SIM_KEEP_GOING", &SimulatorSettings::KeepGoing},
    {"WAVECC_SIM_REVERSE_ORDER", &SimulatorSettings::ReverseOrder}};
constexpr char ChecksVariable[] = "WAVECC_SIM_CHECKS";

llvm::StringRef readText(const char *Name) { return std::getenv(Name); }

uint64_t readNumber(const char *Name) {
  uint64_t Number = 0;
  return readText(Name).getAsInteger(10, Number) ? 0 : Number;
}

void setText(const char *Name, const std::string &Text) {
  setenv(Name, Text.c_str(), /*overwrite=*/true);
}

/// The environment lies above the program's stack, so a longer number would
/// move every local variable of the host's.
std::string withFixedWidth(uint64_t Number) {
  constexpr size_t Width = std::numeric_limits<uint64_t>::digits10 + 1;
  const std::string Digits = std::to_string(Number);
  return std::string(Width - Digits.size(), '0') + Digits;
}

} // namespace

SimulatorSettings SimulatorSettings::fromEnvironment() {
  SimulatorSettings Read;
  for (auto [Name, Field] : Texts)
    Read.*Field = readText(Name);
  for (auto [Name, Field] : Numbers)
    Read.*Field = readNumber(Name);
  Read.Devices = std::clamp<uint64_t>(Read.Devices, 1, MaxDevices);
  for (auto [Name, Field] : Switches)
    Read.*Field = readNumber(Name) != 0;
  if (llvm::StringRef Names = readText(ChecksVariable); !Names.empty())
    Read.FurtherChecks =
        llvm::expectedToOptional(CheckSet::parse(Names)).value_or(CheckSet());
  Read.TraceAddresses = readText(TraceAddressesVariable);
  Read.MovesAddresses = std::getenv(MoveAddressesVariable) != nullptr;
  Read.Weights = readText(WeightsVariable);
  Read.Simd = readText("WAVECC_SIM_SIMD");
  return Read;
}

void SimulatorSettings::toEnvironment() const {
  for (auto [Name, Field] : Texts)
    setText(Name, this->*Field);
  for (auto [Name, Field] : Numbers)
    setText(Name, withFixedWidth(this->*Field));
  for (auto [Name, Field] : Switches)
    setText(Name, this->*Field ? "1" : "0");
  setText(ChecksVariable, FurtherChecks.names());
}

} // namespace wavecc
