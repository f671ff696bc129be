//===- LikelyValues.h - Guess the sizes that host code computes -----------===//

#ifndef WAVECC_PLUGIN_FRONTEND_LIKELYVALUES_H
#define WAVECC_PLUGIN_FRONTEND_LIKELYVALUES_H

#include "plugin/frontend/DataFlow.h"

#include <array>

namespace wavecc {

/// A dim3, or an integer followed by two ones. A part is empty if unknown.
using Guess = std::array<std::optional<int64_t>, 3>;
/// Distinct, and never empty.
using Guesses = llvm::SmallVector<Guess, 2>;

/// Follows variables, members, parameters and results through a translation
/// unit, without regard to the order of statements. It may be wrong.
class LikelyValues {
public:
  LikelyValues(const clang::ASTContext &Context, DataFlow &Flow)
      : Context(Context), Flow(Flow) {}

  Guesses guess(ExprInChain E);
  /// Only if no member is involved, and nothing that another file may set.
  std::optional<int64_t> constantOf(ExprInChain E);

private:
  bool mayBeSetElsewhere(const clang::Decl &D) const;
  Guesses guess(const clang::Expr *E);
  Guesses guessDecl(const clang::Decl &D);
  Guesses guessDim3(llvm::ArrayRef<const clang::Expr *> Sides);
  Guesses guessCall(const clang::CallExpr &Call);
  Guesses guessFromOperands(const clang::Expr &E);

  const clang::ASTContext &Context;
  DataFlow &Flow;
  /// That of the expression in hand.
  const CallChain *Chain = nullptr;
  /// Indexed by OnlyThisFile.
  std::array<llvm::DenseMap<std::pair<const clang::Decl *, const CallChain *>,
                            Guesses>,
             2>
      Known;
  /// Makes unknown whatever another file may set.
  bool OnlyThisFile = false;
  unsigned Depth = 0;
  /// How many more calls one question may tell apart, and expressions it may
  /// see.
  unsigned CallsLeft = 0, StepsLeft = 0;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_FRONTEND_LIKELYVALUES_H
