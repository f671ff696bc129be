//===- Records.h - Write a kernel's clones into the host's data -----------===//

#ifndef WAVECC_PLUGIN_LAUNCH_HOST_RECORDS_H
#define WAVECC_PLUGIN_LAUNCH_HOST_RECORDS_H

#include "plugin/launch/host/Registration.h"

namespace wavecc {

/// The linked::Clone of each, with its guard as a function, in one array. They
/// are registered with HIP along with the kernel.
llvm::GlobalVariable *writeClones(const RegisteredKernel &K,
                                  llvm::ArrayRef<SharedClone> Clones);

/// A linked::Kernel, with the members that it names so.
llvm::GlobalVariable *writeKernel(const RegisteredKernel &K,
                                  llvm::Constant *Binary,
                                  llvm::GlobalVariable *Clones,
                                  bool MayEnterGraphs);

/// A linked::RecordedKernel, with as many of the \p Fields as it can have.
llvm::GlobalVariable *writeRecordedKernel(const RegisteredKernel &K,
                                          llvm::StringRef Title,
                                          llvm::ArrayRef<Guard::Step> Fields);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_HOST_RECORDS_H
