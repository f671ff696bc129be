//===- Options.h - wavecc-compare's command line --------------------------===//

#ifndef WAVECC_TOOLS_COMPARE_OPTIONS_H
#define WAVECC_TOOLS_COMPARE_OPTIONS_H

#include "driver/options/CommandLine.h"
#include "support/targets/Boards.h"

namespace wavecc::compare {

enum class Mode : uint8_t {
  /// Compares the builds on the simulator, and predicts their time.
  Verdict,
  /// Only predicts, from samples of the blocks.
  Samples,
  /// Times them on the machine's GPU.
  Measure,
  /// Runs nothing.
  Static,
};

struct Options {
  Mode Does = Mode::Verdict;
  /// Without the arguments that say what to make and where to put it.
  CommandLine Compiler;
  /// A program that exists already, and builds its kernels while it runs.
  std::string Prebuilt;
  Command ProgramArguments;
  /// Passed on to wavecc-run.
  Command SimulatorFlags;
  /// Empty for every target that the program is built for.
  std::string Arch;
  /// For messages: what chose that, such as "--board=mi210".
  std::string ArchOrigin;
  /// To predict for. Null for each target's own.
  const Board *Hardware = nullptr;
  /// "-" is standard output.
  std::string JsonFile, HtmlFile, MarkdownFile;
  /// For each run; zero is no limit.
  unsigned TimeoutSeconds = 0;
  /// Of a measurement.
  unsigned Rounds = 0;
  /// The simulator stands in for the GPU that is measured.
  bool MeasuresSimulator = false;
  bool Predicts = true;
  /// If static, compiles only the device code.
  bool SkipsHost = false;
  bool Help = false;
  bool Version = false;
  bool LimitsInstructions = false;

  bool isStatic() const { return Does == Mode::Static; }
};

/// Fills \p Parsed as far as it gets, so that even an error can be reported in
/// the form that was asked for.
llvm::Error parseOptions(llvm::ArrayRef<const char *> Arguments,
                         Options &Parsed);

/// Builds for \p Arch, unless \p Line names its targets.
void addDefaultTarget(CommandLine &Line, llvm::StringRef Arch);

llvm::StringRef helpText();

} // namespace wavecc::compare

#endif // WAVECC_TOOLS_COMPARE_OPTIONS_H
