//===- Program.h - A source, and what it was compiled to ------------------===//

#ifndef WAVECC_DRIVER_RTC_PROGRAM_H
#define WAVECC_DRIVER_RTC_PROGRAM_H

#include "support/compile/Compiler.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <map>

namespace wavecc::rtc {

class Program {
public:
  Program(compile::File Source, std::vector<compile::File> Headers);

  /// Returns false for an empty one.
  bool addNameExpression(llvm::StringRef Expression);
  /// Null unless \p Expression was added before a compile that succeeded.
  const char *loweredName(llvm::StringRef Expression) const;

  /// Replaces the log, and the code or, with -fgpu-rdc, the bitcode.
  bool compile(llvm::ArrayRef<std::string> Given);

  std::string Log, Code, Bitcode;

private:
  llvm::Expected<compile::Request>
  makeRequest(llvm::ArrayRef<std::string> Given, bool IsRelocatable) const;
  llvm::Error lowerNames(llvm::StringRef Output);

  compile::File Source;
  std::vector<compile::File> Headers;
  /// The symbol of each bare expression, or empty.
  std::map<std::string, std::string, std::less<>> LoweredNames;
};

} // namespace wavecc::rtc

#endif // WAVECC_DRIVER_RTC_PROGRAM_H
