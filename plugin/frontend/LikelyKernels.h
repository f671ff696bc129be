//===- LikelyKernels.h - Guess the kernels that a pointer holds -----------===//

#ifndef WAVECC_PLUGIN_FRONTEND_LIKELYKERNELS_H
#define WAVECC_PLUGIN_FRONTEND_LIKELYKERNELS_H

#include "plugin/frontend/DataFlow.h"

namespace wavecc {

struct LikelyKernel {
  /// Where the kernel is named.
  const clang::DeclRefExpr *Name;
  /// The calls by which it reaches the pointer's function, if it is passed in.
  const CallChain *Chain;
};

/// The kernels that \p Pointer may stand for, where \p Within uses it.
llvm::SmallVector<LikelyKernel, 1>
likelyKernels(const clang::Expr &Pointer, const clang::FunctionDecl *Within,
              DataFlow &Flow);

} // namespace wavecc

#endif // WAVECC_PLUGIN_FRONTEND_LIKELYKERNELS_H
