//===- LikelyValues.cpp - Guess the sizes that host code computes ---------===//
//
//   int side = 16;  dim3 block;  block.x = side;  block.y = wide ? 4 : side;
// gives `block` the guesses 16 by 4 by 1, and 16 by 16 by 1.
//
// A wrong guess costs only a clone that is never launched, since the host tests
// every one. So aliases, other files and the order of statements are ignored.
//===----------------------------------------------------------------------===//

#include "plugin/frontend/LikelyValues.h"

#include "clang/AST/ASTContext.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace wavecc;

static constexpr unsigned MaxGuesses = 8;
static constexpr unsigned MaxDepth = 32;
/// Past so many, a function's result is guessed for all its calls together.
static constexpr unsigned MaxCalls = 64;
/// The most expressions that one question looks at.
static constexpr unsigned MaxSteps = 20000;

using Number = std::optional<int64_t>;

static Guess integer(Number Value) { return {Value, 1, 1}; }

/// Past the limit, the last guess keeps only what it shares with the new one.
static void add(Guesses &All, const Guess &New) {
  if (is_contained(All, New))
    return;
  if (All.size() < MaxGuesses)
    return All.push_back(New);
  for (auto [Kept, Part] : llvm::zip(All.back(), New))
    if (Kept != Part)
      Kept.reset();
}

static void addAll(Guesses &All, const Guesses &More) {
  for (const Guess &One : More)
    add(All, One);
}

/// Combines every pair. But two lists of one length mostly come from the same
/// choices, as in dim3(n, n), so those are paired in order.
template <typename Combiner>
static Guesses combine(const Guesses &A, const Guesses &B, Combiner Combine) {
  Guesses All;
  for (auto [I, Left] : enumerate(A))
    for (auto [J, Right] : enumerate(B))
      if (A.size() != B.size() || I == J)
        add(All, Combine(Left, Right));
  return All;
}

static Guesses withSide(const Guesses &Shapes, unsigned Side,
                        const Guesses &Values) {
  return combine(Shapes, Values, [Side](Guess Shape, const Guess &Value) {
    Shape[Side] = Value[0];
    return Shape;
  });
}

bool LikelyValues::mayBeSetElsewhere(const Decl &D) const {
  // Other files seldom call into the one that has main().
  if (isa<ParmVarDecl>(D)) {
    const auto *Owner = dyn_cast<FunctionDecl>(D.getDeclContext());
    return !Owner || (Owner->isExternallyVisible() && !Flow.hasMain());
  }
  const auto *Variable = dyn_cast<VarDecl>(&D);
  if (!Variable)
    return isa<FieldDecl>(D);
  return Variable->isFileVarDecl() && Variable->isExternallyVisible();
}

/// Whether it is the 1 by 1 by 1 of `dim3 block;`.
static bool isDefaultDim3(const Expr *E) {
  const auto *New = dyn_cast_if_present<CXXConstructExpr>(E);
  return New && New->getParenOrBraceRange().isInvalid() && New->getNumArgs() &&
         New->getArg(0)->isDefaultArgument();
}

static const Expr *ownInitialiserOf(const Decl &D) {
  if (const auto *Field = dyn_cast<FieldDecl>(&D))
    return Field->getInClassInitializer();
  if (isa<VarDecl>(D) && !isa<ParmVarDecl>(D))
    return cast<VarDecl>(D).getAnyInitializer();
  return nullptr;
}

Guesses LikelyValues::guessDecl(const Decl &D) {
  llvm::SaveAndRestore OwnChain(Chain, DataFlow::chainFor(D, Chain));
  std::optional<ExprInChain> Argument = DataFlow::argumentFor(D, Chain);
  if (OnlyThisFile && !Argument && mayBeSetElsewhere(D))
    return {Guess()};
  std::pair Key(canonicalDecl(D), Chain);
  // A cycle finds that nothing is known.
  if (auto [Entry, IsNew] =
          Known[OnlyThisFile].try_emplace(Key, Guesses{Guess()});
      !IsNew)
    return Entry->second;

  ArrayRef<DataFlow::Write> Writes = Flow.writesTo(D);
  Guesses Whole;
  const Expr *First = ownInitialiserOf(D);
  bool IsAssignedWhole =
      any_of(Writes, [](const DataFlow::Write &Each) { return !Each.Side; });
  if (Argument)
    Whole = guess(*Argument);
  else if (First && !(isDefaultDim3(First) && IsAssignedWhole))
    Whole = guess(First);
  std::array<Guesses, 3> Sides;
  for (auto [Value, Side, Initialises] : Writes)
    if (!Argument || !Initialises)
      addAll(Side ? Sides[*Side] : Whole, guess(Value));
  if (Whole.empty())
    Whole.emplace_back();
  for (auto [Side, Values] : enumerate(Sides))
    if (!Values.empty())
      Whole = withSide(Whole, Side, Values);
  return Known[OnlyThisFile][Key] = Whole;
}

Guesses LikelyValues::guessDim3(ArrayRef<const Expr *> Sides) {
  if (Sides.size() == 1)
    return guess(Sides[0]);
  Guesses Result{integer(1)};
  for (auto [Side, Value] : enumerate(Sides.take_front(Guess().size())))
    Result = withSide(Result, Side, guess(Value));
  return Result;
}

Guesses LikelyValues::guessCall(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee)
    return {Guess()};
  StringRef Name = Callee->getIdentifier() ? Callee->getName() : "";
  if (const Expr *Forwarded = forwardedBy(Call))
    return guess(Forwarded);
  if ((Name != "min" && Name != "max") || Call.getNumArgs() != 2) {
    llvm::SaveAndRestore Inner(Chain,
                               CallsLeft ? Flow.enter(Call, Chain) : nullptr);
    CallsLeft -= CallsLeft != 0;
    return guessDecl(*Callee);
  }
  Guesses Left = guess(Call.getArg(0)), Right = guess(Call.getArg(1));
  Guesses Result = combine(Left, Right, [&](const Guess &A, const Guess &B) {
    if (!A[0] || !B[0])
      return Guess();
    return Name == "min" ? std::min(A, B) : std::max(A, B);
  });
  // min(n, 256) with an unknown n is mostly 256.
  if (Name == "min" && is_contained(Result, Guess())) {
    addAll(Result, Left);
    addAll(Result, Right);
  }
  return Result;
}

static Number calculate(BinaryOperatorKind Operator, Number A, Number B) {
  if (!A || !B || !llvm::isInt<32>(*A) || !llvm::isInt<32>(*B))
    return std::nullopt;
  switch (Operator) {
  case BO_Add:
    return *A + *B;
  case BO_Sub:
    return *A - *B;
  case BO_Mul:
    return *A * *B;
  case BO_Div:
    return *B ? Number(*A / *B) : std::nullopt;
  case BO_Rem:
    return *B ? Number(*A % *B) : std::nullopt;
  case BO_Shl:
    return llvm::isUInt<5>(*B) ? Number(*A << *B) : std::nullopt;
  case BO_Shr:
    return llvm::isUInt<5>(*B) ? Number(*A >> *B) : std::nullopt;
  default:
    return std::nullopt;
  }
}

Guesses LikelyValues::guessFromOperands(const Expr &E) {
  if (std::optional<unsigned> Side = dim3AxisOf(E)) {
    Guesses Result;
    for (const Guess &Shape : guess(cast<MemberExpr>(E).getBase()))
      add(Result, integer(Shape[*Side]));
    return Result;
  }
  if (const auto *Member = dyn_cast<MemberExpr>(&E); Member && !OnlyThisFile)
    if (std::optional<ExprInChain> First = Flow.initialiserOf(*Member, Chain))
      return guess(*First);
  if (const Decl *D = referencedDecl(E))
    return guessDecl(*D);
  if (const auto *Cast = dyn_cast<CastExpr>(&E))
    return guess(Cast->getSubExpr());
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&E))
    return guess(Default->getExpr());
  if (const auto *New = dyn_cast<CXXConstructExpr>(&E))
    return guessDim3({New->getArgs(), New->getNumArgs()});
  if (const auto *List = dyn_cast<InitListExpr>(&E))
    return guessDim3(List->inits());
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return guessCall(*Call);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(&E)) {
    Guesses Result = guess(Choice->getTrueExpr());
    addAll(Result, guess(Choice->getFalseExpr()));
    return Result;
  }
  if (const auto *Binary = dyn_cast<BinaryOperator>(&E))
    return combine(guess(Binary->getLHS()), guess(Binary->getRHS()),
                   [&](const Guess &A, const Guess &B) {
                     return integer(calculate(Binary->getOpcode(), A[0], B[0]));
                   });
  return {Guess()};
}

Guesses LikelyValues::guess(const Expr *E) {
  if (!E || E->isValueDependent() || !isIntegerOrDim3(E->getType()) ||
      Depth == MaxDepth)
    return {Guess()};
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  bool IsInteger = !isDim3(E->getType());
  if (Expr::EvalResult Constant;
      IsInteger && E->EvaluateAsInt(Constant, Context))
    return {integer(Constant.Val.getInt().tryExtValue())};
  if (!StepsLeft)
    return {IsInteger ? integer(std::nullopt) : Guess()};
  --StepsLeft;
  Guesses Derived = guessFromOperands(*E->IgnoreParenImpCasts()), Result;
  for (const Guess &One : Derived)
    add(Result, IsInteger ? integer(One[0]) : One);
  return Result;
}

Guesses LikelyValues::guess(ExprInChain E) {
  if (!Depth) {
    CallsLeft = MaxCalls;
    StepsLeft = MaxSteps;
  }
  llvm::SaveAndRestore Switched(Chain, E.Chain);
  return guess(E.Value);
}

Number LikelyValues::constantOf(ExprInChain E) {
  llvm::SaveAndRestore Restricted(OnlyThisFile, true);
  Guesses All = guess(E);
  return All.size() == 1 && !isDim3(E.Value->getType()) ? All[0][0]
                                                        : std::nullopt;
}
