//===- LikelyKernels.cpp - Guess the kernels that a pointer holds ---------===//
//
//   template <class K> void launch(K k, dim3 block) { k<<<grid, block>>>(); }
//   launch(first, 64);  launch(pick(), 256);
// A pointer is followed through variables, members, tables and results. Where
// it comes from a parameter, each caller is tried in turn, so that the sizes of
// that launch can be read from the same call.
//===----------------------------------------------------------------------===//

#include "plugin/frontend/LikelyKernels.h"

#include "clang/AST/Attr.h"
#include "llvm/ADT/DenseSet.h"

using namespace clang;
using namespace wavecc;

/// The most functions that a kernel is followed through, and the most chains of
/// calls that are tried for one pointer. Kernels beyond get a general clone.
static constexpr unsigned MaxCalls = 8, MaxChains = 4096;

namespace {

/// The search for one pointer under one chain.
struct Search {
  DataFlow &Flow;
  /// The function whose callers the chain does not name.
  const FunctionDecl *Outermost;
  SmallVector<const DeclRefExpr *, 1> Names{};
  bool NeedsCaller = false;
  llvm::DenseSet<std::pair<const Decl *, const CallChain *>> Seen{};
  SmallVector<ExprInChain> Worklist{};

  void followDecl(const Decl &D, const CallChain *Chain);
  void follow(const Expr &E, const CallChain *Chain);
  void run(ExprInChain Pointer);
};

unsigned lengthOf(const CallChain *Chain) {
  return Chain ? 1 + lengthOf(Chain->Outer) : 0;
}

void Search::followDecl(const Decl &D, const CallChain *Chain) {
  Chain = DataFlow::chainFor(D, Chain);
  if (!Seen.insert({canonicalDecl(D), Chain}).second)
    return;
  std::optional<ExprInChain> Argument = DataFlow::argumentFor(D, Chain);
  bool IsOfOutermost =
      isa<ParmVarDecl>(D) &&
      declaresSameEntity(dyn_cast<FunctionDecl>(D.getDeclContext()), Outermost);
  if (Argument)
    Worklist.push_back(*Argument);
  else if (IsOfOutermost)
    NeedsCaller = true;
  else if (isa<VarDecl>(D) && !isa<ParmVarDecl>(D))
    Worklist.push_back({cast<VarDecl>(D).getAnyInitializer(), Chain});
  for (const DataFlow::Write &Each : Flow.writesTo(D))
    if (!Each.Initialises || !(Argument || IsOfOutermost))
      Worklist.push_back({Each.Value, Chain});
}

void Search::follow(const Expr &E, const CallChain *Chain) {
  const auto *Name = dyn_cast<DeclRefExpr>(&E);
  const auto *Member = dyn_cast<MemberExpr>(&E);
  if (Name && isa<FunctionDecl>(Name->getDecl())) {
    if (Name->getDecl()->hasAttr<CUDAGlobalAttr>())
      Names.push_back(Name);
  } else if (auto Initialiser =
                 Member ? Flow.initialiserOf(*Member, Chain) : std::nullopt) {
    Worklist.push_back(*Initialiser);
  } else if (const Decl *D = referencedDecl(E)) {
    followDecl(*D, Chain);
  } else if (const Expr *Forwarded = forwardedBy(E)) {
    Worklist.push_back({Forwarded, Chain});
  } else if (const auto *Call = dyn_cast<CallExpr>(&E)) {
    if (Call->getDirectCallee() && lengthOf(Chain) < 2 * MaxCalls)
      followDecl(*Call->getDirectCallee(), Flow.enter(*Call, Chain));
  } else if (isa<UnaryOperator, ConditionalOperator, ArraySubscriptExpr,
                 InitListExpr, CastExpr>(E)) {
    for (const Stmt *Part : E.children())
      if (!cast<Expr>(Part)->getType()->isIntegralOrEnumerationType())
        Worklist.push_back({cast<Expr>(Part), Chain});
  }
}

void Search::run(ExprInChain Pointer) {
  Worklist.push_back(Pointer);
  for (size_t Next = 0; Next < Worklist.size() && Next < MaxChains; ++Next)
    if (auto [Value, Chain] = Worklist[Next]; Value)
      follow(*Value->IgnoreParenCasts(), Chain);
}

} // namespace

SmallVector<LikelyKernel, 1> wavecc::likelyKernels(const Expr &Pointer,
                                                   const FunctionDecl *Within,
                                                   DataFlow &Flow) {
  SmallVector<LikelyKernel, 1> Found;
  // Each has the innermost call first.
  std::vector<SmallVector<CallSite, 2>> Paths(1);
  for (size_t Next = 0; Next < Paths.size(); ++Next) {
    SmallVector<CallSite, 2> Path = Paths[Next];
    const CallChain *Chain = nullptr;
    for (const CallSite &Site : reverse(Path))
      Chain = Flow.enter(Site, Chain);
    Search One{Flow, Path.empty() ? Within : Path.back().Caller};
    One.run({&Pointer, Chain});
    for (const DeclRefExpr *Name : One.Names)
      Found.push_back({Name, Chain});
    if (!One.NeedsCaller || Path.size() == MaxCalls)
      continue;
    for (const CallSite &Site : Flow.callsOf(*One.Outermost))
      if (Paths.size() < MaxChains)
        Paths.emplace_back(Path).push_back(Site);
  }
  return Found;
}
