//===- LinkedCode.h - Give host code the functions of launch/linked -------===//

#ifndef WAVECC_PLUGIN_LAUNCH_HOST_LINKEDCODE_H
#define WAVECC_PLUGIN_LAUNCH_HOST_LINKEDCODE_H

#include "llvm/IR/DerivedTypes.h"

namespace wavecc {

/// The code is compiled for the processor that wavecc runs on.
bool canLinkCodeInto(const llvm::Module &Host);

/// Declares an `extern "C"` function of launch/linked.
llvm::FunctionCallee linkedFunction(llvm::Module &Host, const llvm::Twine &Name,
                                    llvm::FunctionType *Type);

/// Defines those that \p Host has declared, and all that they use.
void linkCodeInto(llvm::Module &Host);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_HOST_LINKEDCODE_H
