//===- LikelyValues.h - Guess the sizes that host code computes -----------===//

#ifndef WAVECC_PLUGIN_FRONTEND_LIKELYVALUES_H
#define WAVECC_PLUGIN_FRONTEND_LIKELYVALUES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <optional>

namespace clang {
class ASTContext;
class CallExpr;
class CXXConstructorDecl;
class Decl;
class Expr;
class FunctionDecl;
class Stmt;
} // namespace clang

namespace wavecc {

/// A dim3, or an integer followed by two ones. A part is empty if unknown.
using Guess = std::array<std::optional<int64_t>, 3>;
/// Distinct, and never empty.
using Guesses = llvm::SmallVector<Guess, 2>;

/// Follows variables, members, parameters and results through a translation
/// unit, without regard to the order of statements. It may be wrong.
class LikelyValues {
public:
  explicit LikelyValues(const clang::ASTContext &Context) : Context(Context) {}

  /// Must hear of all statements before the first question. \p Within is null
  /// outside functions.
  void observe(const clang::Stmt &S, const clang::FunctionDecl *Within);
  void observeParts(const clang::CXXConstructorDecl &Constructor);

  Guesses of(const clang::Expr *E);
  /// Only if no member is involved, and nothing that another file may set.
  std::optional<int64_t> constantOf(const clang::Expr &E);

private:
  /// A null Value is unknown.
  struct Write {
    const clang::Expr *Value;
    /// Where one member of a dim3 is written.
    std::optional<unsigned> Side{};
  };

  void recordWrite(const clang::Expr &Target, const clang::Expr *Value);
  void recordCall(const clang::FunctionDecl *Callee,
                  llvm::ArrayRef<const clang::Expr *> Arguments);
  bool isSetElsewhere(const clang::Decl &Holder) const;
  Guesses ofHolder(const clang::Decl &Holder);
  Guesses ofWrites(llvm::ArrayRef<Write> All);
  Guesses ofSides(llvm::ArrayRef<const clang::Expr *> Sides);
  Guesses ofCall(const clang::CallExpr &Call);
  Guesses derive(const clang::Expr &E);

  const clang::ASTContext &Context;
  /// To variables, parameters, members and the results of functions.
  llvm::DenseMap<const clang::Decl *, llvm::SmallVector<Write, 1>> Writes;
  /// Without and with caution.
  std::array<llvm::DenseMap<const clang::Decl *, Guesses>, 2> Known;
  bool IsCautious = false, HasMain = false;
  unsigned Depth = 0;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_FRONTEND_LIKELYVALUES_H
