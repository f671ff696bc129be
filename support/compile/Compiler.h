//===- Compiler.h - Run wavecc from inside another's program --------------===//
//
// For a shared library that is installed somewhere below lib/wavecc, and links
// LLVM statically and hidden. Any number of threads may compile at once. No
// lock is held, and the program's signals, children and descriptors are left
// alone.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_SUPPORT_COMPILE_COMPILER_H
#define WAVECC_SUPPORT_COMPILE_COMPILER_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace wavecc::compile {

/// Flags that follow those of every request, such as -fno-wavecc.
inline constexpr char FlagsVariable[] = "WAVECC_RTC_FLAGS";

struct File {
  /// As messages and __FILE__ show it. It may have folders in it.
  std::string Name;
  std::string Contents;
};

/// Stands for `wavecc -I HEADERS FLAGS... INPUTS... -o OUTPUT`, run in the
/// program's working folder.
struct Request {
  std::vector<std::string> Flags;
  /// Sources, bitcode or objects, with different names. The extension gives the
  /// language, unless the flags have -x.
  std::vector<File> Inputs;
  /// #include finds these before any others.
  std::vector<File> Headers;
};

struct Result {
  /// Missing if the compile failed.
  std::optional<std::string> Output;
  /// What the compiler printed, or why it could not run.
  std::string Log;
};

/// Takes the result from the cache if nothing that it depends on has changed.
Result runCompiler(const Request &Wanted);

/// lib/wavecc of the installation that this library was loaded from, or empty.
llvm::StringRef homeFolder();

/// Splits options at blanks, with quotes and backslashes as in a shell.
std::vector<std::string> splitFlags(llvm::StringRef Text);

} // namespace wavecc::compile

#endif // WAVECC_SUPPORT_COMPILE_COMPILER_H
