//===- WaveAssumptions.cpp - Where one function assumes 32 lanes ----------===//

#include "plugin/frontend/WaveAssumptions.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace wavecc {
namespace {

/// A statement that is still to be looked at.
struct Visit {
  const Stmt *S;
  /// The function or lambda that it would return from.
  const FunctionDecl *Parent;
  bool IsGuarded = false;
};

SmallVector<Visit, 64> rootsOf(const FunctionDecl &F) {
  SmallVector<Visit, 64> Roots{{F.getBody(), &F}};
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F))
    for (const CXXCtorInitializer *Part : Constructor->inits())
      Roots.push_back({Part->getInit(), &F});
  return Roots;
}

/// Appends the parts of \p Whole in the order of the source.
void addParts(const Visit &Whole, SmallVectorImpl<Visit> &Parts) {
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Whole.S)) {
    for (const Expr *Capture : Lambda->capture_inits())
      if (Capture)
        Parts.push_back({Capture, Whole.Parent, Whole.IsGuarded});
    // A generic one arrives with each instantiation.
    if (!Lambda->isGenericLambda())
      Parts.push_back(
          {Lambda->getBody(), Lambda->getCallOperator(), Whole.IsGuarded});
    return;
  }
  if (isa<UnaryExprOrTypeTraitExpr>(Whole.S))
    return;
  for (const Stmt *Child : Whole.S->children())
    if (Child)
      Parts.push_back({Child, Whole.Parent, Whole.IsGuarded});
}

bool suppresses(const Attr *A) {
  const auto *Suppress = dyn_cast<SuppressAttr>(A);
  return Suppress && (Suppress->diagnosticIdentifiers().empty() ||
                      llvm::is_contained(Suppress->diagnosticIdentifiers(),
                                         "wavecc-wave-size"));
}

bool isSuppressed(const Stmt &S) {
  if (const auto *Attributed = dyn_cast<AttributedStmt>(&S))
    return llvm::any_of(Attributed->getAttrs(), suppresses);
  const auto *Declaration = dyn_cast<DeclStmt>(&S);
  return Declaration && llvm::any_of(Declaration->decls(), [](const Decl *D) {
           return wavecc::isSuppressed(*D);
         });
}

bool endsInReturn(const Stmt *S) {
  if (const auto *Block = dyn_cast<CompoundStmt>(S))
    S = Block->body_back();
  return isa_and_present<ReturnStmt>(S);
}

/// The 64-bit form of a function that counts or finds the bits of 32.
StringRef wideFormOf(StringRef Name) {
  return llvm::StringSwitch<StringRef>(Name)
      .Case("__popc", "__popcll")
      .Case("__ffs", "__ffsll")
      .Case("__clz", "__clzll")
      .Case("__brev", "__brevll")
      .Cases({"__fns", "__fns32"}, "__fns64")
      .Case("__builtin_popcount", "__builtin_popcountll")
      .Case("__builtin_ffs", "__builtin_ffsll")
      .Case("__builtin_clz", "__builtin_clzll")
      .Case("__builtin_ctz", "__builtin_ctzll")
      .Default("");
}

class Finder {
public:
  Finder(const FunctionDecl &F, const WaveValues &Values)
      : Context(F.getASTContext()), Values(Values) {}

  WaveUse run(const FunctionDecl &F);

private:
  void markGuarded(const Stmt &Whole, MutableArrayRef<Visit> Parts) const;
  void inspect(const Expr &E);
  void inspectCall(const CallExpr &Call);
  void inspectMaskArgument(const CallExpr &Call);
  void inspectShuffle(const CallExpr &Call, unsigned LaneArgument,
                      bool IsRelative);
  void inspectMaskOperation(const BinaryOperator &Operation);
  void inspectSplit(const Expr &E);
  bool narrowsMask(const Expr &E) const;
  unsigned widthOf(const Expr &E) const;
  void add(Assumption Found);
  void addWholeWaveOperation(const CallExpr &Call);

  const ASTContext &Context;
  const WaveValues &Values;
  WaveUse Use;
  bool IsGuarded = false;
  /// Following every integer of a long function would take quadratic time.
  bool HasMasks = false;
  /// Those that are reported with the function that they are passed to.
  llvm::SmallPtrSet<const Expr *, 4> ReportedCasts;
  /// The steps of a reduction that is written without a loop.
  std::optional<Assumption> ShuffleBy16;
  bool ShufflesBy8 = false;
};

unsigned Finder::widthOf(const Expr &E) const {
  return E.getType()->isIntegerType() ? Context.getIntWidth(E.getType()) : 0;
}

void Finder::add(Assumption Found) {
  if (!IsGuarded)
    Use.Assumptions.push_back(Found);
}

void Finder::addWholeWaveOperation(const CallExpr &Call) {
  if (!IsGuarded && !Use.WholeWaveOperation)
    Use.WholeWaveOperation = &Call;
}

bool Finder::narrowsMask(const Expr &E) const {
  const auto *Cast = dyn_cast<CastExpr>(&E);
  return HasMasks && Cast && Cast->getCastKind() == CK_IntegralCast &&
         widthOf(E) <= 32 && widthOf(*Cast->getSubExpr()) == 64 &&
         Values.isLaneMask(*Cast->getSubExpr());
}

void Finder::inspectMaskArgument(const CallExpr &Call) {
  // Ports often have stand-ins for these functions, which ignore the mask.
  if (const FunctionDecl *Body = Call.getDirectCallee()->getDefinition();
      Body && !Body->param_empty() && !Body->getParamDecl(0)->isReferenced() &&
      !Context.getSourceManager().isInSystemHeader(Body->getLocation()))
    return;
  const Expr &Mask = *Call.getArg(0);
  if (Values.constantOf(Mask) == UINT32_MAX)
    add({Assumption::HalfMaskPassed, &Call, calleeName(Call)});
  else if (const Expr *Shift = Values.narrowShiftIn(Mask))
    add({Assumption::NarrowShift, Shift});
}

void Finder::inspectShuffle(const CallExpr &Call, unsigned LaneArgument,
                            bool IsRelative) {
  if (Call.getNumArgs() != LaneArgument + 2)
    return;
  const Expr &Lane = *Call.getArg(LaneArgument);
  const Expr &Width = *Call.getArg(LaneArgument + 1);
  if (Values.constantOf(Width) != 64u && !Values.dependsOnWaveSize(Width))
    return;
  if (!IsRelative) {
    if (!Values.tellsHalvesApart(Lane))
      addWholeWaveOperation(Call);
    return;
  }
  if (Values.dependsOnWaveSize(Lane))
    return addWholeWaveOperation(Call);

  // Over less than 32 lanes, each half of the wave is reduced on its own.
  uint64_t Distance = Values.largestValueOf(Lane).value_or(0);
  Assumption Reduction = {Assumption::HalfReduction, &Call, calleeName(Call)};
  if (Distance >= 32 && Values.isLoopCounter(Lane))
    addWholeWaveOperation(Call);
  else if (Distance >= 32)
    Use.Expects64Lanes = true;
  else if (Distance >= 16 && Values.isLoopCounter(Lane))
    add(Reduction);
  else if (Distance == 16 && !IsGuarded && !ShuffleBy16)
    ShuffleBy16 = Reduction;
  else if (Distance == 8)
    ShufflesBy8 = true;
}

void Finder::inspectCall(const CallExpr &Call) {
  StringRef Name = calleeName(Call);
  if (StringRef Wide = wideFormOf(Name); !Wide.empty() && Call.getNumArgs()) {
    const Expr *Bits = Call.getArg(0)->IgnoreParens();
    while (isa<CastExpr>(Bits) && !narrowsMask(*Bits))
      Bits = cast<CastExpr>(Bits)->getSubExpr()->IgnoreParens();
    if (narrowsMask(*Bits)) {
      ReportedCasts.insert(Bits);
      add({Assumption::NarrowBitFunction, &Call, Name, Wide});
    }
    return;
  }
  if (Name == "__builtin_amdgcn_mbcnt_hi")
    Use.Expects64Lanes = true;
  if (Name == "__lane_id")
    Use.FindsLaneInWave = true;

  bool TakesMask = Name.consume_back("_sync") || Name == "__syncwarp";
  bool IsShuffle = llvm::is_contained(
      {"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor"}, Name);
  bool IsVote = llvm::is_contained({"__ballot", "__ballot64", "__any", "__all",
                                    "__match_any", "__match_all",
                                    "__builtin_amdgcn_ballot_w64"},
                                   Name) ||
                (TakesMask && Name.starts_with("__reduce_"));
  if (TakesMask && Call.getNumArgs() &&
      (IsShuffle || IsVote || Name == "__syncwarp"))
    inspectMaskArgument(Call);
  if (IsShuffle)
    inspectShuffle(Call, TakesMask ? 2 : 1, Name != "__shfl");
  else if (IsVote)
    addWholeWaveOperation(Call);
}

void Finder::inspectMaskOperation(const BinaryOperator &Operation) {
  BinaryOperatorKind Opcode = Operation.getOpcode();
  if (Operation.isCompoundAssignmentOp())
    Opcode = BinaryOperator::getOpForCompoundAssignment(Opcode);
  const Expr *Mask = Operation.getLHS(), *Other = Operation.getRHS();
  if (Opcode == BO_Shr) {
    if (widthOf(*Mask) != 64 || !Values.isLaneMask(*Mask))
      return;
    std::optional<ThreadSplit> Split = Values.threadSplitOf(*Other);
    if (std::optional<uint64_t> Amount = Values.constantOf(*Other))
      Use.Expects64Lanes |= *Amount >= 32;
    else
      Use.PicksOwnHalf |= !Split || !Split->IsRemainder;
    return;
  }
  if (!llvm::is_contained({BO_And, BO_Or, BO_Xor, BO_EQ, BO_NE}, Opcode))
    return;
  if (Operation.isCompoundAssignmentOp() && widthOf(*Mask) == 32 &&
      widthOf(*Other) == 64 && Values.isLaneMask(*Other))
    return add({Assumption::NarrowedMask, Other});
  if (!Values.isLaneMask(*Mask))
    std::swap(Mask, Other);
  if (!Values.isLaneMask(*Mask))
    return;

  std::optional<uint64_t> Constant = Values.constantOf(*Other);
  if (Constant == UINT32_MAX)
    add({Opcode == BO_And ? Assumption::NarrowedMask
                          : Assumption::HalfMaskCompared,
         &Operation});
  else if (Constant == ~uint64_t(UINT32_MAX))
    Use.Expects64Lanes = true;
  else if (const Expr *Shift = Values.narrowShiftIn(*Other))
    add({Assumption::NarrowShift, Shift});
}

void Finder::inspectSplit(const Expr &E) {
  std::optional<ThreadSplit> Split =
      Values.threadSplitOf(E, /*OrOfParameter=*/true);
  if (!Split)
    return;
  if (!Split->IsBy32) {
    (Split->IsRemainder ? Use.FindsLaneInWave : Use.FindsWaveInBlock) = true;
    return;
  }
  Use.SplitsBy32 = true;
  // A parameter is evidence enough to keep quiet, but not to warn.
  if (Values.threadSplitOf(E))
    add({Split->IsRemainder ? Assumption::LaneOf32 : Assumption::WaveOf32,
         Split->Operation});
}

void Finder::inspect(const Expr &E) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(&E)) {
    if (const auto *To = dyn_cast<FunctionDecl>(Name->getDecl()))
      Use.References.push_back({To->getCanonicalDecl(), IsGuarded});
  } else if (const auto *Member = dyn_cast<MemberExpr>(&E)) {
    if (const auto *To = dyn_cast<FunctionDecl>(Member->getMemberDecl()))
      Use.References.push_back({To->getCanonicalDecl(), IsGuarded});
  } else if (const auto *Call = dyn_cast<CallExpr>(&E)) {
    if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(Call))
      Use.Launches.push_back(Launch);
    inspectCall(*Call);
    inspectSplit(E);
  } else if (const auto *Operation = dyn_cast<BinaryOperator>(&E)) {
    if (HasMasks)
      inspectMaskOperation(*Operation);
    inspectSplit(E);
  } else if (narrowsMask(E) && !ReportedCasts.contains(&E)) {
    add({Assumption::NarrowedMask, &E});
  }
}

/// Marks the parts of \p Whole that may rightly assume 32 lanes.
void Finder::markGuarded(const Stmt &Whole,
                         MutableArrayRef<Visit> Parts) const {
  if (isa<CompoundStmt>(Whole)) {
    bool HasLeft = false;
    for (Visit &Part : Parts) {
      Part.IsGuarded |= HasLeft;
      const auto *If = dyn_cast<IfStmt>(Part.S);
      HasLeft |= If && If->getCond() && endsInReturn(If->getThen()) &&
                 Values.testsWaveSize(*If->getCond());
    }
    return;
  }
  const Expr *Condition = nullptr;
  const Stmt *Then = nullptr, *Else = nullptr;
  if (const auto *If = dyn_cast<IfStmt>(&Whole))
    std::tie(Condition, Then, Else) =
        std::tuple(If->getCond(), If->getThen(), If->getElse());
  else if (const auto *Choice = dyn_cast<ConditionalOperator>(&Whole))
    std::tie(Condition, Then, Else) = std::tuple(
        Choice->getCond(), Choice->getTrueExpr(), Choice->getFalseExpr());
  else if (const auto *Logic = dyn_cast<BinaryOperator>(&Whole);
           Logic && Logic->getOpcode() == BO_LAnd)
    std::tie(Condition, Then) = std::tuple(Logic->getLHS(), Logic->getRHS());
  if (!Condition)
    return;

  bool IsTest = Values.testsWaveSize(*Condition);
  std::optional<uint64_t> Known = Values.constantOf(*Condition);
  for (Visit &Part : Parts) {
    if (Part.S == Then)
      Part.IsGuarded |=
          IsTest || Known == 0u || Values.selectsLowerHalf(*Condition);
    else if (Part.S == Else)
      Part.IsGuarded |= IsTest || Known == 1u;
  }
}

WaveUse Finder::run(const FunctionDecl &F) {
  SmallVector<Visit, 64> Worklist = rootsOf(F);
  std::vector<Visit> InOrder;
  while (!Worklist.empty()) {
    Visit Next = Worklist.pop_back_val();
    Next.IsGuarded |= isSuppressed(*Next.S);
    size_t Before = Worklist.size();
    addParts(Next, Worklist);
    markGuarded(*Next.S, MutableArrayRef(Worklist).drop_front(Before));
    std::reverse(Worklist.begin() + Before, Worklist.end());

    const auto *E = dyn_cast<Expr>(Next.S);
    if (!E || E->isValueDependent())
      continue;
    InOrder.push_back(Next);
    HasMasks = HasMasks || (isa<CallExpr>(E) && Values.isLaneMask(*E));
  }
  for (const Visit &Next : InOrder) {
    IsGuarded = Next.IsGuarded;
    inspect(*cast<Expr>(Next.S));
  }
  if (ShuffleBy16 && ShufflesBy8)
    Use.Assumptions.push_back(*ShuffleBy16);
  return std::move(Use);
}

} // namespace

bool isSuppressed(const Decl &D) { return llvm::any_of(D.attrs(), suppresses); }

void observeFunction(const FunctionDecl &F, WaveValues &Values,
                     DataFlow &Blocks) {
  SmallVector<Visit, 64> Worklist = rootsOf(F);
  while (!Worklist.empty()) {
    Visit Next = Worklist.pop_back_val();
    Values.observe(*Next.S, *Next.Parent);
    if (!F.getASTContext().getDiagnostics().hasUncompilableErrorOccurred())
      Blocks.observe(*Next.S, Next.Parent);
    addParts(Next, Worklist);
  }
}

WaveUse findWaveUse(const FunctionDecl &F, const WaveValues &Values) {
  return Finder(F, Values).run(F);
}

} // namespace wavecc
