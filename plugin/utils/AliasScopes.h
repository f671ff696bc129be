//===- AliasScopes.h - Tell LLVM which accesses do not meet ---------------===//

#ifndef WAVECC_PLUGIN_UTILS_ALIASSCOPES_H
#define WAVECC_PLUGIN_UTILS_ALIASSCOPES_H

#include "llvm/IR/Instruction.h"
#include "llvm/IR/Metadata.h"

namespace wavecc {

/// \p Kind is MD_alias_scope or MD_noalias. The scopes that \p I has stay.
inline void addScopes(llvm::Instruction &I, unsigned Kind,
                      llvm::ArrayRef<llvm::Metadata *> Scopes) {
  if (!Scopes.empty())
    I.setMetadata(Kind, llvm::MDNode::concatenate(
                            I.getMetadata(Kind),
                            llvm::MDNode::get(I.getContext(), Scopes)));
}

} // namespace wavecc

#endif // WAVECC_PLUGIN_UTILS_ALIASSCOPES_H
