//===- HiddenProcess.h - A child that the program cannot notice -----------===//

#ifndef WAVECC_SUPPORT_COMPILE_HIDDENPROCESS_H
#define WAVECC_SUPPORT_COMPILE_HIDDENPROCESS_H

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace wavecc::compile {

struct HiddenProcess {
  std::vector<std::string> Words;
  /// All of it, as NAME=VALUE.
  std::vector<std::string> Environment;
  /// If the program ends first, the process is stopped and this is removed.
  std::string Folder;
  /// The file for both of its output streams.
  std::string Printed;
  /// The library to preload, and the file that it is to write.
  std::string Watcher, AccessLog;
};

/// Runs \p Process to its end, and returns the status as a shell reports it.
/// The program gets no SIGCHLD, and its wait() sees no child. The process
/// inherits none of its descriptors, ignored signals or blocked ones.
llvm::Expected<int> runHidden(const HiddenProcess &Process);

} // namespace wavecc::compile

#endif // WAVECC_SUPPORT_COMPILE_HIDDENPROCESS_H
