//===- DataFlow.cpp - Where the values of host code come from -------------===//
//
//   launch(small, Shape{grid, 64});  launch(large, Shape{grid, 512});
// Taken together, the parameter of `launch` has both shapes. Under the chain of
// the first call it has only the first, and so has the kernel that it launches.
//===----------------------------------------------------------------------===//

#include "plugin/frontend/DataFlow.h"

#include "clang/Basic/Builtins.h"

using namespace clang;
using namespace wavecc;

/// How far an object is traced to its construction.
static constexpr unsigned MaxSteps = 32;

bool wavecc::isDim3(QualType Type) {
  const RecordDecl *Record = Type.getNonReferenceType()->getAsRecordDecl();
  return Record && Record->getName() == "dim3";
}

bool wavecc::isIntegerOrDim3(QualType Type) {
  return Type.getNonReferenceType()->isIntegralOrEnumerationType() ||
         isDim3(Type);
}

std::optional<unsigned> wavecc::dim3AxisOf(const Expr &E) {
  const auto *Member = dyn_cast<MemberExpr>(&E);
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  if (!Field || !isDim3(Member->getBase()->getType()) ||
      Field->getFieldIndex() >= 3)
    return std::nullopt;
  return Field->getFieldIndex();
}

const Decl *wavecc::canonicalDecl(const Decl &D) {
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(&D))
    if (const auto *Owner = dyn_cast<FunctionDecl>(D.getDeclContext());
        Owner && Parameter->getFunctionScopeIndex() < Owner->getNumParams())
      return Owner->getCanonicalDecl()->getParamDecl(
          Parameter->getFunctionScopeIndex());
  return D.getCanonicalDecl();
}

const Decl *wavecc::referencedDecl(const Expr &E) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(&E))
    return Name->getDecl();
  const auto *Member = dyn_cast<MemberExpr>(&E);
  return Member ? Member->getMemberDecl() : nullptr;
}

const Expr *wavecc::forwardedBy(const Expr &E) {
  const auto *Call = dyn_cast<CallExpr>(&E);
  if (!Call || !llvm::is_contained({Builtin::BIforward, Builtin::BImove},
                                   Call->getBuiltinCallee()))
    return nullptr;
  return Call->getArg(0);
}

/// Sizes, and what may hold a kernel.
static bool isFollowed(QualType Type) {
  QualType Plain = Type.getNonReferenceType();
  return isIntegerOrDim3(Plain) || Plain->isFunctionType() ||
         Plain->isFunctionPointerType() || Plain->isVoidPointerType();
}

static CallSite siteOf(const CallExpr &Call, const FunctionDecl *Within) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  ArrayRef<const Expr *> Arguments(Call.getArgs(), Call.getNumArgs());
  // An operator's arguments may begin with its object.
  if (Callee && Callee->isOverloadedOperator())
    Arguments = Arguments.take_back(Callee->getNumParams());
  return {Callee, Within, Arguments};
}

static CallSite siteOf(const CXXConstructExpr &New,
                       const FunctionDecl *Within) {
  return {New.getConstructor(), Within, {New.getArgs(), New.getNumArgs()}};
}

/// Whether the list has one value for each member, in order.
static bool listsMembers(const InitListExpr &List) {
  const CXXRecordDecl *Record = List.getType()->getAsCXXRecordDecl();
  return Record && Record->isAggregate() && !Record->isUnion() &&
         !Record->getNumBases();
}

void DataFlow::recordWrite(const Expr &Target, const Expr *Value) {
  if (!isFollowed(Target.getType()))
    return;
  const Expr *Place = Target.IgnoreParenImpCasts();
  std::optional<unsigned> Side = dim3AxisOf(*Place);
  if (Side)
    Place = cast<MemberExpr>(Place)->getBase()->IgnoreParenImpCasts();
  // The writes to a function are its results, which its address cannot change.
  if (const Decl *D = referencedDecl(*Place); D && !isa<FunctionDecl>(D))
    Writes[canonicalDecl(*D)].push_back({Value, Side});
}

void DataFlow::recordCall(const CallSite &Site) {
  if (!Site.Callee)
    return;
  Calls[Site.Callee->getCanonicalDecl()].push_back(Site);
  for (auto [Parameter, Argument] :
       zip(Site.Callee->parameters(), Site.Arguments)) {
    QualType Type = Parameter->getType();
    if (!isFollowed(Type))
      continue;
    Writes[canonicalDecl(*Parameter)].push_back(
        {.Value = Argument, .Initialises = true});
    // A template's `T &&` takes any variable so, and seldom writes to it.
    const auto *Reference = Type->getAs<LValueReferenceType>();
    if (Reference && Reference->isSpelledAsLValue() &&
        !Type.getNonReferenceType().isConstQualified())
      recordWrite(*Argument, nullptr);
  }
}

void DataFlow::observe(const Stmt &S, const FunctionDecl *Within) {
  HasMain |= Within && Within->isMain();
  const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(&S);
  if (const auto *Binary = dyn_cast<BinaryOperator>(&S)) {
    if (Binary->isAssignmentOp())
      recordWrite(*Binary->getLHS(), Binary->isCompoundAssignmentOp()
                                         ? nullptr
                                         : Binary->getRHS());
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(&S)) {
    if (Unary->isIncrementDecrementOp() ||
        (Unary->getOpcode() == UO_AddrOf &&
         !Unary->getSubExpr()->getType().isConstQualified()))
      recordWrite(*Unary->getSubExpr(), nullptr);
  } else if (Overloaded && Overloaded->getOperator() == OO_Equal) {
    recordWrite(*Overloaded->getArg(0), Overloaded->getArg(1));
  } else if (const auto *Call = dyn_cast<CallExpr>(&S)) {
    if (!forwardedBy(*Call))
      recordCall(siteOf(*Call, Within));
  } else if (const auto *New = dyn_cast<CXXConstructExpr>(&S)) {
    recordCall(siteOf(*New, Within));
  } else if (const auto *Return = dyn_cast<ReturnStmt>(&S)) {
    if (Within && Return->getRetValue())
      Writes[canonicalDecl(*Within)].push_back({Return->getRetValue()});
  } else if (const auto *List = dyn_cast<InitListExpr>(&S)) {
    if (listsMembers(*List))
      for (auto [Field, Value] :
           zip(List->getType()->getAsRecordDecl()->fields(), List->inits()))
        if (isFollowed(Field->getType()))
          Writes[Field].push_back({.Value = Value, .Initialises = true});
  }
}

void DataFlow::observeInitialisers(const CXXConstructorDecl &Constructor) {
  for (const CXXCtorInitializer *Part : Constructor.inits())
    if (Part->isWritten() && Part->isMemberInitializer())
      Writes[Part->getMember()].push_back(
          {.Value = Part->getInit(), .Initialises = true});
}

ArrayRef<DataFlow::Write> DataFlow::writesTo(const Decl &D) const {
  auto Found = Writes.find(canonicalDecl(D));
  return Found == Writes.end() ? ArrayRef<Write>() : Found->second;
}

ArrayRef<CallSite> DataFlow::callsOf(const FunctionDecl &Callee) const {
  auto Found = Calls.find(Callee.getCanonicalDecl());
  return Found == Calls.end() ? ArrayRef<CallSite>() : Found->second;
}

const CallChain *DataFlow::enter(const CallSite &Site, const CallChain *Outer) {
  return &Chains
              .try_emplace({Site.Callee, Site.Arguments.data(), Outer},
                           CallChain{Site, Outer})
              .first->second;
}

const CallChain *DataFlow::enter(const CallExpr &Call, const CallChain *Outer) {
  return enter(siteOf(Call, nullptr), Outer);
}

const CallChain *DataFlow::chainFor(const Decl &D, const CallChain *Chain) {
  const auto *Owner = dyn_cast<FunctionDecl>(&D);
  if (!Owner)
    Owner = dyn_cast<FunctionDecl>(D.getDeclContext());
  // A lambda uses the variables of the function around it.
  while (Chain && !declaresSameEntity(Chain->Site.Callee, Owner))
    Chain = Chain->Outer;
  return Chain;
}

std::optional<ExprInChain> DataFlow::argumentFor(const Decl &D,
                                                 const CallChain *Chain) {
  const auto *Parameter = dyn_cast<ParmVarDecl>(&D);
  Chain = chainFor(D, Chain);
  if (!Parameter || !Chain ||
      Parameter->getFunctionScopeIndex() >= Chain->Site.Arguments.size())
    return std::nullopt;
  return ExprInChain{Chain->Site.Arguments[Parameter->getFunctionScopeIndex()],
                     Chain->Outer};
}

/// The one object of which this is a name, a copy or a part.
std::optional<ExprInChain> DataFlow::sourceOf(ExprInChain Object,
                                              unsigned &StepsLeft) {
  auto [E, Chain] = Object;
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return ExprInChain{Cast->getSubExpr(), Chain};
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(E))
    return ExprInChain{Copy->getArg(0), Chain};
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return initialiserOf(*Member, Chain, StepsLeft);
  if (const Expr *Forwarded = forwardedBy(*E))
    return ExprInChain{Forwarded, Chain};
  if (const auto *Call = dyn_cast<CallExpr>(E)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (!Callee || writesTo(*Callee).size() != 1)
      return std::nullopt;
    return ExprInChain{writesTo(*Callee).front().Value, enter(*Call, Chain)};
  }
  const auto *Variable = dyn_cast_if_present<VarDecl>(referencedDecl(*E));
  if (!Variable || isa<ParmVarDecl>(Variable))
    return Variable ? argumentFor(*Variable, Chain) : std::nullopt;
  if (const Expr *First = Variable->getAnyInitializer())
    return ExprInChain{First, chainFor(*Variable, Chain)};
  return std::nullopt;
}

std::optional<ExprInChain> DataFlow::initialiserOf(const MemberExpr &Member,
                                                   const CallChain *Chain) {
  unsigned StepsLeft = MaxSteps;
  return initialiserOf(Member, Chain, StepsLeft);
}

std::optional<ExprInChain> DataFlow::initialiserOf(const MemberExpr &Member,
                                                   const CallChain *Chain,
                                                   unsigned &StepsLeft) {
  const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
  if (!Field || Member.isArrow() ||
      !all_of(writesTo(*Field), std::mem_fn(&Write::Initialises)))
    return std::nullopt;
  std::optional<ExprInChain> Object = ExprInChain{Member.getBase(), Chain};
  for (; Object && StepsLeft; Object = sourceOf(*Object, StepsLeft)) {
    --StepsLeft;
    Object->Value = Object->Value->IgnoreImplicit()->IgnoreParens();
    if (Object->Value->getType()->getAsRecordDecl() != Field->getParent())
      break;
    if (const auto *List = dyn_cast<InitListExpr>(Object->Value)) {
      if (!listsMembers(*List) || Field->getFieldIndex() >= List->getNumInits())
        break;
      return ExprInChain{List->getInit(Field->getFieldIndex()), Object->Chain};
    }
    const auto *New = dyn_cast<CXXConstructExpr>(Object->Value);
    if (!New || New->getConstructor()->isCopyOrMoveConstructor())
      continue;
    if (const FunctionDecl *Definition = New->getConstructor()->getDefinition())
      for (const CXXCtorInitializer *Part :
           cast<CXXConstructorDecl>(Definition)->inits())
        if (Part->getMember() == Field)
          return ExprInChain{Part->getInit(),
                             enter(siteOf(*New, nullptr), Object->Chain)};
    break;
  }
  return std::nullopt;
}
