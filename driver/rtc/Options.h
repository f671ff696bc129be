//===- Options.h - hipRTC's options, and the GPU to compile for -----------===//

#ifndef WAVECC_DRIVER_RTC_OPTIONS_H
#define WAVECC_DRIVER_RTC_OPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace wavecc::rtc {

/// The major version of ROCm in this library's SONAME.
extern const int HipMajor;

struct Options {
  /// For wavecc, without the target.
  std::vector<std::string> Flags;
  /// Empty if none is named.
  std::string Target;
  /// The names that -D defines.
  std::vector<std::string> Macros;
  bool HasBuiltIns = true;
};

/// Takes hipRTC's own options and old spellings out of \p Words.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<std::string> Words);

/// The variable \p Name, split at blanks as ROCm does. Quotes mean nothing.
std::vector<std::string> optionsFromEnvironment(const char *Name);

/// The target of the calling thread's device, such as gfx90a:sramecc+:xnack-.
llvm::Expected<std::string> targetOfCurrentDevice();

/// \p Cause as a line of a log.
std::string formatError(llvm::Error Cause);

} // namespace wavecc::rtc

#endif // WAVECC_DRIVER_RTC_OPTIONS_H
