//===- DataFlow.h - Where the values of host code come from ---------------===//

#ifndef WAVECC_PLUGIN_FRONTEND_DATAFLOW_H
#define WAVECC_PLUGIN_FRONTEND_DATAFLOW_H

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/DenseMap.h"

#include <map>
#include <optional>

namespace wavecc {

struct CallSite {
  const clang::FunctionDecl *Callee;
  /// Null outside functions.
  const clang::FunctionDecl *Caller;
  /// One for each parameter.
  llvm::ArrayRef<const clang::Expr *> Arguments;
};

/// The calls that led to a function, the innermost first. Beyond the last, or
/// where a pointer to one is null, any caller may be meant.
struct CallChain {
  CallSite Site;
  const CallChain *Outer;
};

/// An expression, as it is evaluated after certain calls.
struct ExprInChain {
  const clang::Expr *Value;
  const CallChain *Chain = nullptr;
};

bool isDim3(clang::QualType Type);
bool isIntegerOrDim3(clang::QualType Type);
/// If E names a member of a dim3, 0 for x to 2 for z.
std::optional<unsigned> dim3AxisOf(const clang::Expr &E);
/// The variable, function or member that E names, or null.
const clang::Decl *referencedDecl(const clang::Expr &E);
/// The argument, if E is a call of std::forward or std::move, and else null.
const clang::Expr *forwardedBy(const clang::Expr &E);
/// One declaration for all that name the same thing.
const clang::Decl *canonicalDecl(const clang::Decl &D);

/// The writes to each variable, parameter, member and function result of a
/// translation unit. Aliases and the order of statements are ignored, so what
/// follows from them is a guess.
class DataFlow {
public:
  struct Write {
    /// Null if it is not known.
    const clang::Expr *Value;
    /// Where one member of a dim3 is written.
    std::optional<unsigned> Side{};
    /// An argument or a member's initialiser, and not an assignment.
    bool Initialises = false;
  };

  /// Every statement must be observed before the first question. \p Within is
  /// null outside functions.
  void observe(const clang::Stmt &S, const clang::FunctionDecl *Within);
  void observeInitialisers(const clang::CXXConstructorDecl &Constructor);

  /// Without a variable's own initialiser.
  llvm::ArrayRef<Write> writesTo(const clang::Decl &D) const;
  llvm::ArrayRef<CallSite> callsOf(const clang::FunctionDecl &Callee) const;
  bool hasMain() const { return HasMain; }

  /// Equal chains are the same object.
  const CallChain *enter(const CallSite &Site, const CallChain *Outer);
  /// The chain inside the function that \p Call calls directly.
  const CallChain *enter(const clang::CallExpr &Call, const CallChain *Outer);
  /// The part of \p Chain that matters to \p D, which is null unless \p D is a
  /// variable or the result of a function in it.
  static const CallChain *chainFor(const clang::Decl &D,
                                   const CallChain *Chain);
  /// What \p Chain passes for \p D, if that is a parameter.
  static std::optional<ExprInChain> argumentFor(const clang::Decl &D,
                                                const CallChain *Chain);
  /// What the member of this very object was initialised with, if the object
  /// can be traced to one construction.
  std::optional<ExprInChain> initialiserOf(const clang::MemberExpr &Member,
                                           const CallChain *Chain);

private:
  std::optional<ExprInChain> initialiserOf(const clang::MemberExpr &Member,
                                           const CallChain *Chain,
                                           unsigned &StepsLeft);
  void recordWrite(const clang::Expr &Target, const clang::Expr *Value);
  void recordCall(const CallSite &Site);
  std::optional<ExprInChain> sourceOf(ExprInChain Object, unsigned &StepsLeft);

  llvm::DenseMap<const clang::Decl *, llvm::SmallVector<Write, 1>> Writes;
  llvm::DenseMap<const clang::Decl *, llvm::SmallVector<CallSite, 1>> Calls;
  std::map<std::tuple<const void *, const void *, const CallChain *>, CallChain>
      Chains;
  bool HasMain = false;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_FRONTEND_DATAFLOW_H
