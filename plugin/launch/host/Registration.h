//===- Registration.h - Register clones with the HIP runtime --------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_HOST_REGISTRATION_H
#define WAVECC_PLUGIN_LAUNCH_HOST_REGISTRATION_H

#include "plugin/launch/host/DeviceCode.h"

#include "llvm/IR/IRBuilder.h"

namespace wavecc {

/// A kernel that the translation unit defines.
struct RegisteredKernel {
  /// The call of __hipRegisterFunction.
  llvm::CallInst *Registration;
  /// The variable whose address stands for the kernel in HIP's API.
  llvm::GlobalVariable *Handle;
  /// The host function that <<<>>> calls.
  llvm::Function *Stub;
  /// Its symbol in the device code.
  llvm::StringRef Name;
};

llvm::SmallVector<llvm::CallBase *> directCalls(llvm::Function &Callee);

/// \p Registrar is __hip_register_globals, which Clang writes for each unit.
std::vector<RegisteredKernel> registeredKernels(llvm::Function &Registrar);

/// The variable that is null except while the unit's code is registered.
llvm::Constant *binaryHandle(llvm::Function &Registrar);

/// Several units and libraries may register one handle, and ROCm launches the
/// kernel of the first. The others may have their own variables, or have been
/// compiled with other flags, so their clones cannot stand in for it. The
/// answer is an i1.
llvm::Value *isFirstToRegister(const RegisteredKernel &K);

/// Registers a clone under \p Handle, at a place after its original's
/// registration.
void registerClone(llvm::IRBuilderBase &Builder, const RegisteredKernel &K,
                   llvm::StringRef Symbol, llvm::Value *Handle);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_HOST_REGISTRATION_H
