//===- CommandLine.h - What a hipcc command line asks for -----------------===//

#ifndef WAVECC_DRIVER_COMMANDLINE_H
#define WAVECC_DRIVER_COMMANDLINE_H

#include "driver/Common.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"

#include <optional>
#include <set>

namespace wavecc {

namespace options = clang::options;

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

/// An option of Clang's, or an input file.
struct Argument {
  /// With aliases resolved.
  options::ID Id;
  /// As written.
  Command Words;
  std::vector<std::string> Values;
  /// An input's name for -x. Empty where Clang goes by the extension.
  std::string Language;
  /// Whether an input is compiled, as opposed to only linked.
  bool IsSource = false;

  bool isHip() const { return Language.starts_with("hip"); }
  bool isOpenCL() const { return Language == "cl" || Language == "clcpp"; }
};

struct CommandLine {
  Personality Mode = Personality::Hipcc;
  Query Asks = Query::None;
  /// All that is Clang's, in order, with response files expanded, old
  /// spellings replaced and the environment's flags appended.
  std::vector<Argument> Arguments;

  bool UsePlugin = true;
  bool UseHeaderCache = true;
  std::set<std::string> DisabledPasses;
  bool Genco = false;
  /// The most processes to run at once, or 0 to choose.
  unsigned ParallelJobs = 0;

  auto all(options::ID Id) const {
    return llvm::make_filter_range(
        Arguments, [Id](const Argument &A) { return A.Id == Id; });
  }
  auto inputs() const { return all(options::OPT_INPUT); }

  /// The last argument that is one of \p Ids, or null.
  const Argument *last(std::initializer_list<options::ID> Ids) const;
  bool has(std::initializer_list<options::ID> Ids) const { return last(Ids); }
  /// The value of the last \p Id, or empty.
  llvm::StringRef value(options::ID Id) const;
  /// Whether \p On is given and not followed by \p Off.
  bool isOn(options::ID On, options::ID Off) const;
  bool defines(llvm::StringRef Macro) const;

  bool hasSources() const;
  bool hasHipSources() const;
  bool hasOpenCLSources() const;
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

#endif // WAVECC_DRIVER_COMMANDLINE_H
