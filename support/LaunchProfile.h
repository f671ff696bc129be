//===- LaunchProfile.h - Read what -fwavecc-profile-generate recorded -----===//
//
// plugin/launch/linked/ProfileFile.cpp writes the files, and docs/profiles.md
// describes them. Nothing in one is trusted: it only suggests clones.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_SUPPORT_LAUNCHPROFILE_H
#define WAVECC_SUPPORT_LAUNCHPROFILE_H

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

#include <map>

namespace wavecc {

/// One of the integers that make up a launch.
struct LaunchInput {
  enum Source : uint8_t { Block, Grid, Argument };
  Source Kind;
  /// The axis, or the argument's position.
  unsigned Index;
  /// In bytes, from the start of the argument.
  unsigned Offset = 0;

  auto operator<=>(const LaunchInput &) const = default;
};

/// The inputs on which some launches agree. One that varies is absent.
using LaunchCase = std::map<LaunchInput, int64_t>;

struct KernelProfile {
  /// The work of each case, in threads. Empty if the kernel never ran.
  std::map<LaunchCase, double> Cases;
  /// Its largest share, from 0 to 1, in the work of any one run.
  double Share = 0;
};

/// What a profile calls a kernel: its symbol, without the hash of the command
/// that -fgpu-rdc gives a static one.
std::string kernelNameInProfile(llvm::StringRef Symbol);
/// And a source: its name without folders, so that a project can move.
std::string sourceNameInProfile(llvm::StringRef Path);

/// The sum of what the files say of the \p Kernels of one source, by name.
/// A kernel that they do not know has no entry.
llvm::Expected<llvm::StringMap<KernelProfile>>
readLaunchProfiles(llvm::ArrayRef<std::string> Paths, llvm::StringRef Source,
                   const llvm::StringSet<> &Kernels);

/// Finds damage in any line, where reading skips most of other kernels' lines.
llvm::Error checkLaunchProfile(const std::string &Path);

} // namespace wavecc

#endif // WAVECC_SUPPORT_LAUNCHPROFILE_H
