//===- Registry.h - The program's kernels and device variables ------------===//

#ifndef WAVECC_RUNTIME_HIP_REGISTRY_H
#define WAVECC_RUNTIME_HIP_REGISTRY_H

#include "runtime/hip/Runtime.h"
#include "runtime/loader/Module.h"

namespace wavecc::hip {

using loader::KernelRef;
using loader::ModuleRef;
using FunctionTable = HandleTable<const loader::Kernel, hipFunction_t>;

/// \p Handle is a kernel's host stub or a hipFunction_t. The code of a
/// translation unit is loaded when it is first needed on a device. A
/// hipFunction_t stands for one device's code, whatever \p Ordinal is.
hipError_t findKernel(const void *Handle, KernelRef &Found,
                      unsigned Ordinal = currentOrdinal());

/// The device that \p Code was loaded for.
device::Device &deviceOf(const loader::Module &Code);

/// \p Shadow is the host's stand-in for a variable of the current device.
hipError_t findVariable(const void *Shadow,
                        llvm::MutableArrayRef<uint8_t> &Bytes);

/// A simulated target that the program has code for, or null.
const GpuInfo *targetOfProgram();

/// Loads a device's code from a bundle or a code object, which may be
/// followed by other bytes, and runs its constructors.
hipError_t loadModule(llvm::StringRef Image, ModuleRef &Loaded,
                      unsigned Ordinal = currentOrdinal());

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_REGISTRY_H
