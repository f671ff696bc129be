//===- CleanUp.h - LLVM's passes that follow wavecc's ---------------------===//

#ifndef WAVECC_PLUGIN_UTILS_CLEANUP_H
#define WAVECC_PLUGIN_UTILS_CLEANUP_H

#include "llvm/IR/PassManager.h"

namespace wavecc {

/// Promotes, merges and folds what a rewrite left, and deletes the rest.
llvm::FunctionPassManager afterRewrite();
/// Removes the loads that new alias scopes make redundant.
llvm::FunctionPassManager afterNewScopes();
/// Folds in a clone what LLVM has yet to fold in its original.
llvm::FunctionPassManager beforeNewConstants();
/// Carries a clone's constants through its branches and loops.
llvm::FunctionPassManager afterNewConstants();
/// Deletes the wide arithmetic, and hoists the narrow out of loops.
llvm::FunctionPassManager afterSeparating();
llvm::FunctionPassManager afterInterleaving();
llvm::FunctionPassManager afterNarrowing();

} // namespace wavecc

#endif // WAVECC_PLUGIN_UTILS_CLEANUP_H
