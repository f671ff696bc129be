//===- Workspace.h - Build and run variants of the user's program ---------===//

#ifndef WAVECC_TOOLS_COMPARE_WORKSPACE_H
#define WAVECC_TOOLS_COMPARE_WORKSPACE_H

#include "tools/compare/Both.h"
#include "tools/compare/Options.h"
#include "tools/compare/Run.h"

namespace wavecc::compare {

/// How little is left to the compiler's choice. Each includes those before it.
enum class Strictness {
  AsGiven,
  /// Every operation is rounded as the source has it.
  ExactRounding,
  /// Local variables and their padding start as zero.
  ZeroedLocals,
};

/// One way to build the program.
struct Variant {
  bool Stock = false;
  Strictness Level = Strictness::AsGiven;
  std::vector<std::string> PassesOff;

  auto operator<=>(const Variant &) const = default;
  std::string describe() const;
};

struct RunRequest {
  Variant Of;
  std::string Arch;
  /// Blocks and waves run from last to first.
  bool Reversed = false;
  /// Code, variables and heaps lie elsewhere.
  bool Moved = false;
  /// The trace lists the address-like words, rather than their hashes.
  bool ListsAddresses = false;
  /// For one launch, unless the user has set a limit; zero is none.
  uint64_t InstructionLimit = 0;
  uint64_t DumpLaunch = 0;
  /// As wavecc-run --check takes them.
  std::string Checks;
  /// For the progress line.
  size_t ExpectedLaunches = 0;
};

class Workspace {
public:
  /// \p Tools is the folder of wavecc and wavecc-run.
  Workspace(const Options &Given, std::string Tools, TemporaryFiles &Files);

  /// Builds those of the variants that have not been built.
  llvm::Error build(llvm::ArrayRef<Variant> Variants);

  /// The files of a variant that has been built.
  std::vector<std::string> products(const Variant &V) const;
  /// The code objects that both variants have built with OpenCL in their runs.
  Both<std::vector<std::string>> builtAtRunTime(const Both<Variant> &Of) const;
  /// The remarks that the compiler made on it, also in its runs so far.
  std::vector<Remark> remarks(const Variant &V) const;

  /// Builds the variant if need be, and runs it.
  llvm::Expected<Run> run(const RunRequest &Request);

  /// Runs a variant that has been built, behind the words of \p Launcher. The
  /// result has only the ending and the streams.
  llvm::Expected<Run> runUnder(Command Launcher, const Variant &Of,
                               unsigned TimeoutSeconds, Activity Describe);
  /// wavecc-run, with the user's flags for it.
  Command simulator(llvm::StringRef Arch) const;

  llvm::StringRef tools() const { return Tools; }
  std::string newFile(llvm::StringRef Suffix) { return Files.newFile(Suffix); }

private:
  /// A file that the compiler makes, from some of the inputs.
  struct Product {
    std::string Name;
    std::vector<const Argument *> Inputs;
    Command Flags;
  };
  struct Built {
    std::string Folder, Diagnostics;
    /// Has the code objects and logs that its runs have built.
    std::string Kept;
  };

  std::vector<Product> planProducts() const;
  Command variantFlags(const Variant &V) const;
  Command compileCommand(const Variant &V, const Product &P,
                         llvm::StringRef Folder) const;
  Command launcherFor(const RunRequest &Request, llvm::StringRef Records) const;
  void prepareRunTimeBuilds(const Variant &Of) const;
  llvm::Error collectRunTimeBuilds(const Variant &Of) const;
  /// Where a run keeps what it builds. Sources stay there.
  std::string keptFolder() const;

  const Options &Given;
  std::string Tools;
  TemporaryFiles &Files;
  /// The user's own, for kernels that are compiled at run time.
  const std::string RunTimeFlags;
  /// The first is the program, unless that is prebuilt or is not to run.
  std::vector<Product> Products = planProducts();
  std::map<Variant, Built> Builds;
  ProgramRunner Runner;
  unsigned RunCount = 0;
};

/// Such as "exit status 1", with the end of what a failed run printed.
std::string describeStatus(const Run &Ran);

} // namespace wavecc::compare

#endif // WAVECC_TOOLS_COMPARE_WORKSPACE_H
