//===- RegisterClasses.h - AMDGPU's register classes, by name -------------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_REGISTERCLASSES_H
#define WAVECC_PLUGIN_ANALYSIS_REGISTERCLASSES_H

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

namespace wavecc {

/// A name that this LLVM lacks is a fatal error.
inline const llvm::TargetRegisterClass &
classNamed(const llvm::MachineFunction &MF, llvm::StringRef Name) {
  const llvm::TargetRegisterInfo &Info = *MF.getSubtarget().getRegisterInfo();
  for (const llvm::TargetRegisterClass *Class : Info.regclasses())
    if (Info.getRegClassName(Class) == Name)
      return *Class;
  llvm::report_fatal_error("wavecc: this LLVM has no register class " + Name);
}

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_REGISTERCLASSES_H
