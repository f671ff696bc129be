//===- Process.h - Child processes, interrupts and temporary files --------===//

#ifndef WAVECC_DRIVER_PROCESS_H
#define WAVECC_DRIVER_PROCESS_H

#include "driver/Files.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>
#include <sys/types.h>

namespace wavecc {

/// Files for a child's streams. An empty name means wavecc's own stream.
struct Redirects {
  std::string Out;
  std::string Err;
  std::string In;
};

struct Exit {
  pid_t Child = 0;
  /// As a shell reports it: 128 more than the signal, if one ended the child.
  int Status = 0;
};

/// A private folder for temporary files, which children use too. While it
/// exists, an interrupt stops the children and makes waits fail. When it goes,
/// so do its files, and then the interrupt takes effect.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch &) = delete;
  ~Scratch();

  llvm::Error create();
  llvm::StringRef folder() const { return Folder; }
  /// A name that has not been used yet.
  std::string newFile(llvm::StringRef Suffix);

private:
  std::string Folder;
  unsigned FileCount = 0;
};

bool wasInterrupted();

bool fitsInOneCommand(const Command &Words);

llvm::Expected<pid_t> spawn(const Command &Words, const Redirects &Files = {});

/// Runs \p Task in a child process, which exits with its result.
llvm::Expected<pid_t> spawnTask(llvm::function_ref<int()> Task);

/// Waits until any child ends. With \p Block false, only looks.
std::optional<Exit> waitForChild(bool Block = true);

/// Stops all descendants and waits for them.
void stopChildren();

/// Runs \p Words to its end. No other child may be running.
llvm::Expected<Exit> run(const Command &Words, const Redirects &Files = {});

/// What \p Words prints on standard output, if it succeeds.
llvm::Expected<std::string> outputOf(const Command &Words);

/// The folders in /proc of the nearest few ancestors, the parent first.
std::vector<std::string> ancestorProcesses();

/// The file names of the programs that those ancestors run.
std::vector<std::string> ancestorPrograms();

/// \p Words as one could paste them into a shell.
std::string quoteCommand(llvm::ArrayRef<std::string> Words);

} // namespace wavecc

#endif // WAVECC_DRIVER_PROCESS_H
