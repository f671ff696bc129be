//===- KernelInputs.h - The integers that a kernel takes from its launch --===//

#ifndef WAVECC_PLUGIN_LAUNCH_DEVICE_KERNELINPUTS_H
#define WAVECC_PLUGIN_LAUNCH_DEVICE_KERNELINPUTS_H

#include "plugin/launch/Guard.h"

#include "llvm/IR/Function.h"

#include <map>

namespace wavecc {

/// Integer arguments, integer members of arguments and sides of the grid, each
/// as a guard reads it, and with the values that hold it.
using KernelInputs = std::map<Guard::Step, llvm::SmallVector<llvm::Value *, 1>>;

/// Those that the kernel itself uses.
KernelInputs inputsOf(llvm::Function &Kernel);

/// What \p Holder is when a guard reads \p Value for \p Input. Null if a guard
/// cannot read such a value.
llvm::Constant *constantOfInput(const Guard::Step &Input,
                                const llvm::Value &Holder, int64_t Value);

/// Tells the host compile which parts of the arguments to record.
void publishFields(llvm::Module &Device);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_DEVICE_KERNELINPUTS_H
