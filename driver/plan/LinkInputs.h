//===- LinkInputs.h - The device code in objects and archives -------------===//

#ifndef WAVECC_DRIVER_PLAN_LINKINPUTS_H
#define WAVECC_DRIVER_PLAN_LINKINPUTS_H

#include "driver/toolchain/Targets.h"

namespace wavecc {

/// An object, perhaps in an archive, whose device code is yet to be linked.
struct UnlinkedObject {
  std::string Name;
  TargetSet Targets;
};

struct LinkInputs {
  /// Compiled with -fgpu-rdc.
  std::vector<UnlinkedObject> Relocatable;
  /// The archives among those that only the host linker would look into.
  std::set<std::string> HiddenArchives;
  /// Whether the objects were compiled with --offload-new-driver.
  bool NeedsNewDriver = false;
  /// Whether an input is itself an AMDGPU object, as `-c` makes from OpenCL.
  bool HasDeviceObjects = false;
  /// An object that holds device code of OpenMP, if there is one.
  std::string OpenMPObject;
};

/// Looks into the objects and static libraries that \p Line links. Files that
/// cannot be read are left for the linker to report.
LinkInputs inspectLinkInputs(const CommandLine &Line);

/// The targets to link \p Inputs for: \p Named, or else those they share. It is
/// an error if an input has no code for one of them.
llvm::Expected<TargetSet> targetsForLink(const LinkInputs &Inputs,
                                         TargetSet Named);

} // namespace wavecc

#endif // WAVECC_DRIVER_PLAN_LINKINPUTS_H
