//===- ProfileVariants.h - The clones that a profile asks for -------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_DEVICE_PROFILEVARIANTS_H
#define WAVECC_PLUGIN_LAUNCH_DEVICE_PROFILEVARIANTS_H

#include "plugin/launch/device/Variants.h"
#include "support/LaunchProfile.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PassManager.h"

namespace wavecc {

/// What the files of -fwavecc-profile-use say of one module's kernels.
class UnitProfile {
public:
  explicit UnitProfile(llvm::Module &Device);

  /// Null, with a remark if there are files, for a kernel that none knows.
  const KernelProfile *find(const llvm::Function &Kernel) const;

private:
  llvm::StringMap<KernelProfile> Kernels;
};

/// Why no clone of the kernel would be worth its size, or empty.
llvm::StringRef whyCold(const llvm::Function &Kernel, const KernelProfile &Runs,
                        const llvm::LoopInfo &Loops);

/// Adds variants to those that the kernel has without a profile, all of which
/// stay. Without \p MayUnroll, no constant decides how often a loop runs.
void addProfileVariants(llvm::SmallVectorImpl<Variant> &Variants,
                        llvm::Function &Kernel, const KernelProfile &Runs,
                        unsigned MaxClones, bool MayUnroll,
                        llvm::FunctionAnalysisManager &FAM);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_DEVICE_PROFILEVARIANTS_H
