//===- Switches.h - Whether a pass may run, and how it reports ------------===//

#ifndef WAVECC_PLUGIN_UTILS_SWITCHES_H
#define WAVECC_PLUGIN_UTILS_SWITCHES_H

#include "llvm/ADT/Twine.h"

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace wavecc {

/// One pass. Its row in support/Passes.def defines IdSwitch, which the files of
/// the pass declare for themselves, so that a new row changes no header.
struct Switch {
  /// "wavecc-NAME".
  const char *RemarkName;

  /// As after -fno-wavecc-.
  llvm::StringRef name() const;

  /// Whether neither the command line nor the environment turns it off.
  bool isOnInCommand() const;
  bool isOnFor(const llvm::Function &F) const;
  /// In a later device link too.
  void turnOffFor(llvm::Function &F) const;

  void reportDone(const llvm::Instruction &At, const llvm::Twine &Text) const;
  void reportMissed(const llvm::Instruction &At, const llvm::Twine &Text) const;
};

extern const Switch LaunchSwitch;

/// Repairs have no switch, and do not count.
bool isAnyPassOnFor(const llvm::Function &F);

/// Keeps every pass away from a function. Its value is CalledWhileOff where
/// the function is not marked itself, but a marked one calls it.
inline constexpr llvm::StringLiteral OffAttribute = "wavecc-off";
inline constexpr llvm::StringLiteral CalledWhileOff = "callee";

/// On a kernel's clone, with the kernel's name.
inline constexpr llvm::StringLiteral CloneAttribute = "wavecc-clone";
bool isClone(const llvm::Function &F);

/// Writes the passes that the command line switched off into the function, so
/// that they stay off for it in a later device link.
void recordSwitches(llvm::Function &F);

} // namespace wavecc

#endif // WAVECC_PLUGIN_UTILS_SWITCHES_H
