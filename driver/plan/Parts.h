//===- Parts.h - What the plans for HIP and OpenCL share ------------------===//
//
// Clang's command has three parts: defaults, which the user can override; the
// user's own arguments; and what has to come after those, such as search paths.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_DRIVER_PLAN_PARTS_H
#define WAVECC_DRIVER_PLAN_PARTS_H

#include "driver/plan/LinkInputs.h"
#include "driver/plan/Plan.h"

namespace wavecc::plan {

struct Context {
  const CommandLine &Line;
  const Installation &Found;
  LinkInputs Inputs;
  TargetSet Targets;
  /// Whether the targets are those of stock Clang's OpenMP offloading.
  bool OffloadsOpenMP = false;

  bool links() const { return Line.lastPhase() == Phase::Link; }
  bool isRelocatable() const {
    return Line.isOn(options::OPT_fgpu_rdc, options::OPT_fno_gpu_rdc) ||
           !Inputs.Relocatable.empty();
  }
  bool usesOpenMP() const;
  /// Whether there is host code that can learn of the clones of kernels.
  bool launchesClones() const;
};

inline void add(Command &Words, const Command &More) {
  llvm::append_range(Words, More);
}

/// Adds flags of wavecc's own. One that this command turns out not to need must
/// not draw a warning, which -Werror would make fatal.
void addQuietly(Command &Words, const Command &More);

/// Adds the user's arguments, except those that wavecc has read and restates.
void addUserArguments(Command &Words, const CommandLine &Line,
                      OptionIds AlsoRestated = {});

/// Clang 22 no longer defines these macros, and HIP 6 and rocPRIM depend on
/// them. Each flag is preceded by \p Scope, if there is one.
void addWavefrontMacros(Command &Words, const CommandLine &Line, unsigned Size,
                        const std::string &Scope = "");

void addPlugin(Command &Words, const Context &C);

Command commonDefaults(const Context &C);

/// Intermediate files go in the folder \p TempFolder.
std::vector<Step> hipSteps(const Context &C, llvm::StringRef TempFolder);

/// Why the command needs OpenMP offloading, as a clause. Empty if it does not.
std::string openMPOffloadCause(const Context &C, llvm::StringRef TempFolder);

/// \p Line, including the text of each precompiled header that it cannot load.
CommandLine withHeadersAsText(const CommandLine &Line);

/// Serves a command that would precompile a header for HIP sources.
llvm::Expected<std::vector<Step>> hipHeaderSteps(const Context &C,
                                                 llvm::StringRef TempFolder);

/// One target gives a code object, and several give a bundle of them.
llvm::Expected<std::vector<Step>> openCLSteps(const Context &C,
                                              llvm::StringRef Output,
                                              llvm::StringRef TempFolder);

} // namespace wavecc::plan

#endif // WAVECC_DRIVER_PLAN_PARTS_H
