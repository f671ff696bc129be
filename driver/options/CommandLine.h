//===- CommandLine.h - What a hipcc command line asks for -----------------===//

#ifndef WAVECC_DRIVER_OPTIONS_COMMANDLINE_H
#define WAVECC_DRIVER_OPTIONS_COMMANDLINE_H

#include "driver/options/Arguments.h"

#include "llvm/Support/Error.h"

#include <optional>
#include <set>

namespace wavecc {

/// Whose defaults apply. CMake's HIP language accepts only a compiler that is
/// called clang++ and behaves like it.
enum class Personality { Hipcc, Clang, ClangXX };

/// The last step that a command line runs, in order.
enum class Phase { Dependencies, Preprocess, Check, Compile, Link };

/// A question that wavecc answers instead of compiling.
enum class Query {
  None,
  Help,
  Version,
  ShortVersion,
  CompileFlags,
  LinkFlags,
  Info,
  Identity,
  ClearCache,
};

/// What the -W flags say about one of wavecc's own warnings.
struct WarningRequest {
  bool IsOn = false;
  /// Empty if -Werror decides.
  std::optional<bool> IsError;
};

/// The list holds all that is Clang's, in order, with response files expanded,
/// old spellings replaced and the environment's flags appended.
struct CommandLine : ArgumentList {
  Personality Mode = Personality::Hipcc;
  Query Requested = Query::None;

  bool UsePlugin = true;
  bool UseHeaderCache = true;
  bool ClonesInGraphs = false;
  bool RecordsLaunches = false;
  /// The files of -fwavecc-profile-use.
  std::vector<std::string> Profiles;
  std::set<std::string> DisabledPasses;
  WarningRequest WaveSizeWarning;
  bool Genco = false;
  /// The targets to use if nothing else names one.
  std::string DefaultTargets;
  /// The most processes to run at once, or 0 to choose.
  unsigned ParallelJobs = 0;

  bool hasSources() const;
  bool hasHipSources() const;
  bool hasOpenCLSources() const;
  /// Whether the plugin has work in plain C and C++ too.
  bool watchesHipCalls() const { return ClonesInGraphs || RecordsLaunches; }
  bool isDeviceOnly() const;
  bool isHostOnly() const;
  Phase lastPhase() const;
};

/// Reads \p Words, which exclude the program's name.
llvm::Expected<CommandLine> parseCommandLine(llvm::ArrayRef<const char *> Words,
                                             Personality Mode);

/// The candidate that \p Word is probably a slip for, or empty.
llvm::StringRef nearestWord(llvm::StringRef Word,
                            llvm::ArrayRef<std::string> Candidates,
                            unsigned MostEdits);

} // namespace wavecc

#endif // WAVECC_DRIVER_OPTIONS_COMMANDLINE_H
