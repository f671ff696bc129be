//===- LaunchSites.cpp - Tell each kernel how it is launched --------------===//
//
//   dim3 block(32, 8);  blur<<<grid, block>>>(image, width, 3);
// annotates `blur` with "32,8,1;2=3". A kernel that may also be launched out of
// sight gets "0,0,0", which admits any block.
//
// The device compile parses the host's code too, and instantiates its
// templates. The rest of a system header is passed over, since the header cache
// would hide it and must not change the result.
//===----------------------------------------------------------------------===//

#include "plugin/frontend/Annotate.h"
#include "plugin/frontend/LaunchBounds.h"
#include "plugin/frontend/LikelyKernels.h"
#include "plugin/frontend/LikelyValues.h"
#include "plugin/utils/Annotations.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"

#include <set>

using namespace clang;
using namespace wavecc;

static llvm::cl::opt<bool>
    FindsLaunches("wavecc-find-launches", llvm::cl::init(true),
                  llvm::cl::desc("follow the launches of each kernel"));

namespace {

using Hints = llvm::SetVector<std::string, std::vector<std::string>,
                              std::set<std::string>>;

struct KernelUses {
  FunctionDecl *Definition = nullptr;
  Hints Found;
  /// The places that name it, less those that lead to a known use.
  llvm::SmallPtrSet<const DeclRefExpr *, 2> Unexplained;
};

/// A launch, or a question to the runtime, which has no Blocks.
struct KernelUse {
  const Expr *Kernel;
  const FunctionDecl *Within;
  /// Null stands for one that is not known.
  SmallVector<const Expr *, 1> Blocks{};
  ArrayRef<const Expr *> Arguments{};
};

/// The functions of HIP's that take a kernel, with its position and that of the
/// block, if they launch it.
struct KernelFunction {
  StringRef Prefix;
  unsigned Kernel;
  std::optional<unsigned> Block{};
};
constexpr KernelFunction KernelFunctions[] = {
    {"hipLaunchKernelExC", 1},
    {"hipLaunchKernel", 0, 2},
    {"hipLaunchCooperativeKernel", 0, 2},
    {"hipExtLaunchKernel", 0, 2},
    {"hipFuncGetAttributes", 1},
    {"hipFuncSet", 0},
    {"hipOccupancyMaxActiveBlocks", 1},
    {"hipOccupancyMaxPotentialBlockSize", 2}};

/// Empty for a block that no launch can have, such as a variable's first zero.
std::string blockText(const Guess &Block) {
  SmallVector<std::string, 3> Sides;
  for (std::optional<int64_t> Side : Block) {
    if (Side && (*Side < 1 || *Side > INT32_MAX))
      return "";
    Sides.push_back(llvm::itostr(Side.value_or(0)));
  }
  return llvm::join(Sides, ",");
}

void addHints(const KernelUse &Launch, const CallChain *Chain,
              LikelyValues &Values, KernelUses &Kernel) {
  if (Launch.Blocks.empty())
    return;
  std::string Arguments;
  for (auto [Index, Argument] : llvm::enumerate(Launch.Arguments))
    if (std::optional<int64_t> Value = Values.constantOf({Argument, Chain}))
      Arguments += ";" + llvm::utostr(Index) + "=" + llvm::itostr(*Value);

  Guesses Blocks;
  for (const Expr *Block : Launch.Blocks)
    append_range(Blocks, Values.guess({Block, Chain}));
  // Beside other guesses, 1 is mostly the first value of a loop that searches
  // for a size.
  if (Blocks.size() > 1)
    llvm::erase(Blocks, Guess{1, 1, 1});
  completeFromLaunchBound(Blocks, *Kernel.Definition);
  for (const Guess &Block : Blocks)
    if (std::string Text = blockText(Block); !Text.empty())
      Kernel.Found.insert(Text + Arguments);
}

std::optional<KernelUse> kernelUseIn(const CallExpr &Call,
                                     const FunctionDecl *Within) {
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&Call)) {
    const CallExpr *Configuration = Launch->getConfig();
    bool HasBlock = Configuration && Configuration->getNumArgs() > 1;
    return KernelUse{Launch->getCallee(),
                     Within,
                     {HasBlock ? Configuration->getArg(1) : nullptr},
                     {Launch->getArgs(), Launch->getNumArgs()}};
  }
  // HIP's templates of these names pass the kernel on to the C functions.
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Callee->getIdentifier() || !Callee->isExternC())
    return std::nullopt;
  for (auto [Prefix, Kernel, Block] : KernelFunctions) {
    if (!Callee->getName().starts_with(Prefix) ||
        Call.getNumArgs() <= Block.value_or(Kernel))
      continue;
    KernelUse Use{Call.getArg(Kernel), Within};
    if (Block)
      Use.Blocks.push_back(Call.getArg(*Block));
    return Use;
  }
  return std::nullopt;
}

/// What one function writes to members of hipKernelNodeParams and
/// hipLaunchConfig_t, and the kernels that it launches with the latter. Any of
/// the kernels may go with any of the blocks.
struct LaunchStructures {
  SmallVector<const Expr *, 1> Kernels, Blocks;

  void noteWrite(const Decl *Target, const Expr *Value) {
    const auto *Field = dyn_cast_if_present<FieldDecl>(Target);
    StringRef Parent = Field ? Field->getParent()->getName() : "";
    if (Parent != "hipKernelNodeParams" && Parent != "hipLaunchConfig_st")
      return;
    if (Field->getName() == "func")
      Kernels.push_back(Value);
    else if (Field->getName() == "blockDim")
      Blocks.push_back(Value);
  }

  void observe(const Stmt &S) {
    const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(&S);
    const auto *Binary = dyn_cast<BinaryOperator>(&S);
    const auto *List = dyn_cast<InitListExpr>(&S);
    const auto *Call = dyn_cast<CallExpr>(&S);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (Callee && Callee->getIdentifier() && Call->getNumArgs() > 1 &&
        Callee->getName().starts_with("hipLaunchKernelEx"))
      Kernels.push_back(Call->getArg(1));
    else if (Overloaded && Overloaded->getOperator() == OO_Equal)
      noteWrite(referencedDecl(*Overloaded->getArg(0)), Overloaded->getArg(1));
    else if (Binary && Binary->getOpcode() == BO_Assign)
      noteWrite(referencedDecl(*Binary->getLHS()), Binary->getRHS());
    else if (List && List->getType()->isStructureType())
      for (auto [Field, Value] :
           zip(List->getType()->getAsRecordDecl()->fields(), List->inits()))
        noteWrite(Field, Value);
  }
};

/// Other files can launch a kernel that a header declares and this file
/// defines. They have their own copies of one that a header defines.
bool isDeclaredForOtherFiles(const FunctionDecl &Kernel) {
  const SourceManager &Sources = Kernel.getASTContext().getSourceManager();
  auto FileOf = [&](const Decl *D) {
    return Sources.getFileID(Sources.getExpansionLoc(D->getLocation()));
  };
  return Kernel.isExternallyVisible() &&
         (Kernel.getTemplateSpecializationKind() ==
              TSK_ExplicitInstantiationDefinition ||
          FileOf(Kernel.getFirstDecl()) != FileOf(&Kernel));
}

class LaunchFinder : public ASTConsumer {
public:
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      collect(*D);
    return true;
  }
  void HandleInlineFunctionDefinition(FunctionDecl *D) override { collect(*D); }
  void HandleTranslationUnit(ASTContext &Context) override;

private:
  void collect(Decl &D);
  KernelUses *usesOf(const Decl *D);
  void search(const Decl &Root);

  DataFlow Flow;
  std::vector<KernelUse> Uses;
  llvm::SetVector<const Decl *> HostCode;
  llvm::MapVector<const Decl *, KernelUses> Kernels;
};

void LaunchFinder::collect(Decl &D) {
  if (D.isInvalidDecl() || D.isTemplated())
    return;
  if (isa<NamespaceDecl, LinkageSpecDecl>(D)) {
    for (Decl *Member : cast<DeclContext>(D).noload_decls())
      collect(*Member);
    return;
  }
  auto *Function = dyn_cast<FunctionDecl>(&D);
  bool MayHoldCode =
      Function ? Function->doesThisDeclarationHaveABody() : isa<VarDecl>(D);
  if (!MayHoldCode)
    return;
  bool IsInstantiation = Function && Function->isTemplateInstantiation();
  if (!IsInstantiation &&
      D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation()))
    return;
  if (D.hasAttr<CUDAGlobalAttr>()) {
    Kernels[D.getCanonicalDecl()].Definition = Function;
    // Code generation reads annotations last, but only of the functions that
    // had one when it met them.
    annotate(D, KernelAnnotation);
  } else if (!D.hasAttr<CUDADeviceAttr>() || D.hasAttr<CUDAHostAttr>()) {
    HostCode.insert(&D);
  }
}

KernelUses *LaunchFinder::usesOf(const Decl *D) {
  auto *Found = Kernels.find(
      isa_and_present<FunctionDecl>(D) ? D->getCanonicalDecl() : nullptr);
  return Found == Kernels.end() ? nullptr : &Found->second;
}

void LaunchFinder::search(const Decl &Root) {
  LaunchStructures Nodes;
  const auto *Function = dyn_cast<FunctionDecl>(&Root);
  SmallVector<const Stmt *, 64> Worklist{
      Function ? Function->getBody() : cast<VarDecl>(Root).getInit()};
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Root)) {
    Flow.observeInitialisers(*Constructor);
    for (const CXXCtorInitializer *Part : Constructor->inits())
      Worklist.push_back(Part->getInit());
  }
  while (!Worklist.empty()) {
    const Stmt *S = Worklist.pop_back_val();
    if (!S)
      continue;
    size_t Before = Worklist.size();
    if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
      // A generic one arrives with each instantiation.
      if (!Lambda->isGenericLambda())
        HostCode.insert(Lambda->getCallOperator());
      append_range(Worklist, Lambda->capture_inits());
    } else {
      append_range(Worklist, S->children());
    }
    std::reverse(Worklist.begin() + Before, Worklist.end());

    Flow.observe(*S, Function);
    Nodes.observe(*S);
    if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
      if (KernelUses *Named = usesOf(Name->getDecl());
          Named && !Name->isNonOdrUse())
        Named->Unexplained.insert(Name);
    } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
      if (std::optional<KernelUse> Use = kernelUseIn(*Call, Function))
        Uses.push_back(*Use);
    }
  }
  for (const Expr *Kernel : Nodes.Kernels)
    Uses.push_back({Kernel, Function, Nodes.Blocks});
}

void LaunchFinder::HandleTranslationUnit(ASTContext &Context) {
  if (Kernels.empty() || Context.getDiagnostics().hasErrorOccurred())
    return;
  for (size_t Next = 0; Next < HostCode.size(); ++Next)
    search(*HostCode[Next]);

  LikelyValues Values(Context, Flow);
  for (const KernelUse &Use : Uses)
    for (auto [Name, Chain] : likelyKernels(*Use.Kernel, Use.Within, Flow))
      if (KernelUses *Named = usesOf(Name->getDecl())) {
        Named->Unexplained.erase(Name);
        addHints(Use, Chain, Values, *Named);
      }

  for (auto &[Definition, Found, Unexplained] : make_second_range(Kernels)) {
    bool MayBeLaunched =
        Definition->isExternallyVisible() || Definition->isUsed();
    if (!Unexplained.empty() || isDeclaredForOtherFiles(*Definition) ||
        (Found.empty() && MayBeLaunched))
      Found.insert(blockText(Guess()));
    for (const std::string &Hint : Found)
      annotate(*Definition, (LaunchAnnotation + Hint).str());
  }
}

struct LaunchSites : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    if (Compiler.getLangOpts().HIP &&
        Compiler.getTarget().getTriple().isAMDGCN() &&
        Compiler.getCodeGenOpts().OptimizationLevel >= 2 && FindsLaunches)
      return std::make_unique<LaunchFinder>();
    return std::make_unique<ASTConsumer>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

FrontendPluginRegistry::Add<LaunchSites>
    Plugin("wavecc-launch-sites", "find the launches of each kernel");

} // namespace
