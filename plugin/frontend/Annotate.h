//===- Annotate.h - Leave a note for the passes ---------------------------===//

#ifndef WAVECC_PLUGIN_FRONTEND_ANNOTATE_H
#define WAVECC_PLUGIN_FRONTEND_ANNOTATE_H

#include "clang/AST/Attr.h"

namespace wavecc {

inline void annotate(clang::Decl &D, llvm::StringRef Text) {
  D.addAttr(clang::AnnotateAttr::CreateImplicit(
      D.getASTContext(), Text, nullptr, 0, D.getSourceRange()));
}

} // namespace wavecc

#endif // WAVECC_PLUGIN_FRONTEND_ANNOTATE_H
