//===- WaveSizeWarning.cpp - Warn of code that assumes 32 lanes -----------===//
//
//   unsigned Votes = __ballot(IsOdd);   // loses lanes 32 to 63 on gfx942
//
// WaveAssumptions.cpp finds such places in each function. Many are right all
// the same, and only the whole file shows it: the function is called under a
// test of warpSize or in small blocks, it has an instance for 64 lanes, or the
// program treats each half of a wave as a warp of its own. This file weighs
// that, and reports.
//
// System headers are passed over, so the header cache changes nothing.
//===----------------------------------------------------------------------===//

#include "plugin/frontend/LikelyValues.h"
#include "plugin/frontend/WaveAssumptions.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Frontend/OpenMP/OMPGridValues.h"

using namespace clang;
using namespace wavecc;

namespace {

StringRef messageFor(Assumption::Kind What) {
  switch (What) {
  case Assumption::NarrowedMask:
    return "this mask of 64 lanes is narrowed, and loses lanes 32 to 63; keep "
           "it whole in an 'unsigned long long'";
  case Assumption::NarrowBitFunction:
    return "'%0' sees only 32 of this mask's 64 lanes; use '%1'";
  case Assumption::HalfMaskPassed:
    return "the mask 0xffffffff leaves lanes 32 to 63 out of '%0'; pass "
           "'~0ull' or '__activemask()'";
  case Assumption::HalfMaskCompared:
    return "0xffffffff is only half of a wave of 64 lanes; use "
           "'__activemask()' for the full mask, or test with '__all'";
  case Assumption::NarrowShift:
    return "this 32-bit shift cannot reach lanes 32 to 63 of a mask; shift a "
           "64-bit value, as in '1ull << lane'";
  case Assumption::HalfReduction:
    return "the steps of '%0' cover 32 of the wave's 64 lanes; let them reach "
           "'warpSize / 2', or pass a width of 32 if each half is meant";
  case Assumption::LaneOf32:
    return "this finds a lane among 32, but the wave has 64; use '%% "
           "warpSize', or keep the wave's operations within 32 lanes";
  case Assumption::WaveOf32:
    return "this counts waves of 32 lanes, but they have 64; use '/ warpSize', "
           "or keep the wave's operations within 32 lanes";
  }
  llvm_unreachable("every kind has a message");
}

/// Collects the #if blocks that depend on the size of a wave.
class WaveSizeConditionals : public PPCallbacks {
public:
  WaveSizeConditionals(const Preprocessor &Reader,
                       std::shared_ptr<std::vector<SourceRange>> Blocks)
      : Reader(Reader), Blocks(std::move(Blocks)) {}

  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    HasReadSize |= Reader.isParsingIfOrElifDirective() &&
                   Name.getIdentifierInfo()->getName().starts_with(
                       "__AMDGCN_WAVEFRONT_SIZE");
  }
  void If(SourceLocation Start, SourceRange, ConditionValueKind) override {
    endCondition(Start);
  }
  void Elif(SourceLocation, SourceRange, ConditionValueKind,
            SourceLocation Start) override {
    endCondition(Start);
  }
  void Endif(SourceLocation End, SourceLocation Start) override {
    if (Tests.contains(Start))
      Blocks->emplace_back(Start, End);
  }

private:
  void endCondition(SourceLocation Start) {
    if (std::exchange(HasReadSize, false))
      Tests.insert(Start);
  }

  const Preprocessor &Reader;
  std::shared_ptr<std::vector<SourceRange>> Blocks;
  llvm::DenseSet<SourceLocation> Tests;
  bool HasReadSize = false;
};

/// The integers among the template arguments of \p F and of what encloses it.
SmallVector<uint64_t> integerArguments(const FunctionDecl &F) {
  SmallVector<uint64_t> Integers;
  for (const DeclContext *Scope = &F; Scope; Scope = Scope->getParent()) {
    const TemplateArgumentList *Arguments = nullptr;
    if (const auto *Function = dyn_cast<FunctionDecl>(Scope))
      Arguments = Function->getTemplateSpecializationArgs();
    else if (const auto *Class =
                 dyn_cast<ClassTemplateSpecializationDecl>(Scope))
      Arguments = &Class->getTemplateArgs();
    if (Arguments)
      for (const TemplateArgument &Argument : Arguments->asArray())
        if (Argument.getKind() == TemplateArgument::Integral)
          Integers.push_back(Argument.getAsIntegral().getLimitedValue());
  }
  return Integers;
}

bool hasAtMost32Threads(const Guess &Block) {
  int64_t Threads = 1;
  for (std::optional<int64_t> Side : Block) {
    if (!Side || *Side < 1 || *Side > 32)
      return false;
    Threads *= *Side;
  }
  return Threads <= 32;
}

struct Function {
  const FunctionDecl *Definition = nullptr;
  WaveUse Use;
  struct Caller {
    const Function *From;
    bool IsGuarded;
  };
  std::vector<Caller> Callers;
  /// No wave of more than 32 threads runs it, or the user wants no warning.
  bool IsExempt = false;
};

/// Whether each chain of calls to \p Callee passes a function that \p Holds
/// for, or a guard.
bool isAlwaysWithin(const Function &Callee,
                    llvm::function_ref<bool(const Function &)> Holds) {
  SmallVector<const Function *> Worklist{&Callee};
  llvm::SmallPtrSet<const Function *, 8> Seen;
  while (!Worklist.empty()) {
    const Function *Next = Worklist.pop_back_val();
    if (!Seen.insert(Next).second || Holds(*Next))
      continue;
    if (Next->Callers.empty())
      return false;
    for (const Function::Caller &Each : Next->Callers)
      if (!Each.IsGuarded)
        Worklist.push_back(Each.From);
  }
  return true;
}

class Warner : public ASTConsumer {
public:
  Warner(Preprocessor &Reader, bool IsError) : IsError(IsError) {
    Reader.addPPCallbacks(
        std::make_unique<WaveSizeConditionals>(Reader, TestedBlocks));
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (const Decl *D : Group)
      collect(*D);
    return true;
  }
  void HandleInlineFunctionDefinition(FunctionDecl *D) override { collect(*D); }
  void HandleTranslationUnit(ASTContext &Context) override;

private:
  struct Warning {
    Assumption Found;
    /// For a split of threads, the operation that makes it wrong.
    const CallExpr *Because = nullptr;
  };

  void collect(const Decl &D);
  void exemptInstancesFor32();
  void learnFromLaunches(LikelyValues &Blocks);
  const CallExpr *wholeWaveOperationOf(const Function &F) const;
  bool isInEveryInstance(const Assumption &Found, const Function &F) const;
  std::optional<Warning> weigh(const Assumption &Found,
                               const Function &F) const;
  void report(const Warning &W, DiagnosticsEngine &Diagnostics) const;

  bool IsError;
  std::shared_ptr<std::vector<SourceRange>> TestedBlocks =
      std::make_shared<std::vector<SourceRange>>();
  llvm::MapVector<const FunctionDecl *, Function> Functions;
};

void Warner::collect(const Decl &D) {
  if (D.isInvalidDecl() || D.isTemplated())
    return;
  if (isa<NamespaceDecl, LinkageSpecDecl>(D)) {
    for (const Decl *Member : cast<DeclContext>(D).noload_decls())
      collect(*Member);
    return;
  }
  const auto *F = dyn_cast<FunctionDecl>(&D);
  if (F && F->doesThisDeclarationHaveABody() && F->getBody() &&
      !D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation()))
    Functions[F->getCanonicalDecl()].Definition = F;
}

/// A program may have a template for both sizes, and choose on the host.
void Warner::exemptInstancesFor32() {
  // The template, and the place among its integer arguments.
  llvm::DenseSet<std::pair<SourceLocation, unsigned>> Has64;
  for (const Function &F : make_second_range(Functions))
    for (auto [Place, Value] : llvm::enumerate(integerArguments(*F.Definition)))
      if (Value == 64)
        Has64.insert({F.Definition->getLocation(), Place});
  for (Function &F : make_second_range(Functions))
    for (auto [Place, Value] : llvm::enumerate(integerArguments(*F.Definition)))
      F.IsExempt |=
          Value == 32 && Has64.contains({F.Definition->getLocation(), Place});
}

/// A block of 32 threads fills half of a wave, and in one of 32 by N threads
/// each row is a warp.
void Warner::learnFromLaunches(LikelyValues &Blocks) {
  struct Counts {
    size_t Small = 0, InRowsOf32 = 0;
  };
  llvm::DenseMap<const FunctionDecl *, Counts> Launches;
  for (const Function &F : make_second_range(Functions))
    for (const CUDAKernelCallExpr *Launch : F.Use.Launches) {
      const CallExpr *Configuration = Launch->getConfig();
      if (!Launch->getDirectCallee() || !Configuration ||
          Configuration->getNumArgs() < 2)
        continue;
      Guesses Shapes = Blocks.guess({Configuration->getArg(1), nullptr});
      Counts &Kernel = Launches[Launch->getDirectCallee()->getCanonicalDecl()];
      Kernel.Small += llvm::all_of(Shapes, hasAtMost32Threads);
      Kernel.InRowsOf32 += llvm::all_of(
          Shapes, [](const Guess &Block) { return Block[0] == 32; });
    }
  for (auto &[Name, F] : Functions)
    if (!F.Callers.empty()) {
      F.IsExempt |= Launches.lookup(Name).Small == F.Callers.size();
      F.Use.SplitsBy32 |= Launches.lookup(Name).InRowsOf32 == F.Callers.size();
    }
}

/// Also looks into callees, except those that find their own place in the wave.
const CallExpr *Warner::wholeWaveOperationOf(const Function &F) const {
  SmallVector<const Function *> Worklist{&F};
  llvm::SmallPtrSet<const Function *, 8> Seen{&F};
  while (!Worklist.empty()) {
    const WaveUse &Use = Worklist.pop_back_val()->Use;
    if (Use.WholeWaveOperation)
      return Use.WholeWaveOperation;
    for (auto [To, IsGuarded] : Use.References) {
      const auto *Found = Functions.find(To);
      if (IsGuarded || Found == Functions.end())
        continue;
      const Function &Callee = Found->second;
      if (!Callee.IsExempt && !Callee.Use.SplitsBy32 &&
          !Callee.Use.FindsLaneInWave && !Callee.Use.FindsWaveInBlock &&
          !Callee.Use.PicksOwnHalf && Seen.insert(&Callee).second)
        Worklist.push_back(&Callee);
    }
  }
  return nullptr;
}

/// A divisor that is 32 in only some instances of a template is no wave's size.
bool Warner::isInEveryInstance(const Assumption &Found,
                               const Function &F) const {
  auto IsAtSamePlace = [&](const Assumption &Other) {
    return Other.Where->getExprLoc() == Found.Where->getExprLoc();
  };
  return llvm::all_of(make_second_range(Functions), [&](const Function &Each) {
    return Each.Definition->getLocation() != F.Definition->getLocation() ||
           llvm::any_of(Each.Use.Assumptions, IsAtSamePlace);
  });
}

std::optional<Warner::Warning> Warner::weigh(const Assumption &Found,
                                             const Function &F) const {
  if (F.Use.Expects64Lanes ||
      isAlwaysWithin(F, [](const Function &Each) { return Each.IsExempt; }))
    return std::nullopt;
  if (Found.What == Assumption::HalfReduction &&
      isAlwaysWithin(F, [](const Function &Each) {
        return Each.IsExempt || Each.Use.Expects64Lanes ||
               (Each.Use.SplitsBy32 && !Each.Use.FindsLaneInWave &&
                !Each.Use.FindsWaveInBlock);
      }))
    return std::nullopt;
  if (Found.What != Assumption::LaneOf32 && Found.What != Assumption::WaveOf32)
    return Warning{Found};

  // Beside the real lane or wave, the 32 is a word's bits or a tile's side.
  bool HasRealOne = Found.What == Assumption::LaneOf32 ? F.Use.FindsLaneInWave
                                                       : F.Use.FindsWaveInBlock;
  const CallExpr *Because = wholeWaveOperationOf(F);
  if (!Because || HasRealOne || F.Use.PicksOwnHalf ||
      !isInEveryInstance(Found, F))
    return std::nullopt;
  return Warning{Found, Because};
}

void Warner::report(const Warning &W, DiagnosticsEngine &Diagnostics) const {
  DiagnosticIDs &Ids = *Diagnostics.getDiagnosticIDs();
  // A plugin cannot add a group of warnings, so it prints the flag itself.
  std::string Text = messageFor(W.Found.What).str() +
                     (IsError ? " [-Werror," : " [") + "-Wwavecc-wave-size]";
  Diagnostics.Report(W.Found.Where->getExprLoc(),
                     Ids.getCustomDiagID(IsError ? DiagnosticIDs::Error
                                                 : DiagnosticIDs::Warning,
                                         Text))
      << W.Found.Name << W.Found.Replacement << W.Found.Where->getSourceRange();
  if (W.Because)
    Diagnostics.Report(
        W.Because->getExprLoc(),
        Ids.getCustomDiagID(DiagnosticIDs::Note, "'%0' works on all 64 lanes"))
        << calleeName(*W.Because);
}

void Warner::HandleTranslationUnit(ASTContext &Context) {
  // Other errors are no reason to stop: HIP's headers refuse a 32-bit mask with
  // one, and the warning says what to write instead.
  WaveValues Values(Context);
  DataFlow Flow;
  LikelyValues Blocks(Context, Flow);
  for (const Function &F : make_second_range(Functions))
    observeFunction(*F.Definition, Values, Flow);
  for (Function &F : make_second_range(Functions)) {
    F.Use = findWaveUse(*F.Definition, Values);
    const auto *Bounds = F.Definition->getAttr<AMDGPUFlatWorkGroupSizeAttr>();
    F.IsExempt =
        isSuppressed(*F.Definition) ||
        (Bounds && Values.constantOf(*Bounds->getMax()).value_or(64) <= 32);
    for (auto [To, IsGuarded] : F.Use.References)
      if (auto *Callee = Functions.find(To);
          Callee != Functions.end() && &Callee->second != &F)
        Callee->second.Callers.push_back({&F, IsGuarded});
  }
  exemptInstancesFor32();
  if (!Context.getDiagnostics().hasUncompilableErrorOccurred())
    learnFromLaunches(Blocks);

  SourceManager &Sources = Context.getSourceManager();
  BeforeThanCompare<SourceLocation> IsBefore(Sources);
  std::map<SourceLocation, Warning, decltype(IsBefore)> Warnings(IsBefore);
  for (const Function &F : make_second_range(Functions))
    for (const Assumption &Found : F.Use.Assumptions) {
      SourceLocation Place = Sources.getFileLoc(Found.Where->getExprLoc());
      if (Sources.isInSystemHeader(Place) ||
          llvm::any_of(*TestedBlocks, [&](SourceRange Block) {
            return Sources.isPointWithin(Place, Block.getBegin(),
                                         Block.getEnd());
          }))
        continue;
      if (std::optional<Warning> W = weigh(Found, F))
        Warnings.emplace(Place, *W);
    }

  // IsError has taken -Werror into account.
  DiagnosticsEngine &Diagnostics = Context.getDiagnostics();
  bool WarningsWereErrors = Diagnostics.getWarningsAsErrors();
  Diagnostics.setWarningsAsErrors(false);
  for (const Warning &W : llvm::make_second_range(Warnings))
    report(W, Diagnostics);
  Diagnostics.setWarningsAsErrors(WarningsWereErrors);
}

struct WaveSizeWarning : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    const TargetInfo &Target = Compiler.getTarget();
    const DiagnosticsEngine &Diagnostics = Compiler.getDiagnostics();
    if (!IsRequested || Diagnostics.getIgnoreAllWarnings() ||
        !Compiler.getLangOpts().HIP || !Target.getTriple().isAMDGCN() ||
        Target.getGridValue().GV_Warp_Size != 64)
      return std::make_unique<ASTConsumer>();
    return std::make_unique<Warner>(
        Compiler.getPreprocessor(),
        IsError.value_or(Diagnostics.getWarningsAsErrors()));
  }

  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &Arguments) override {
    for (const std::string &Argument : Arguments) {
      IsRequested = true;
      if (Argument == "wave-size=error" || Argument == "wave-size=no-error") {
        IsError = Argument == "wave-size=error";
      } else if (Argument != "wave-size") {
        DiagnosticsEngine &Diagnostics = Compiler.getDiagnostics();
        Diagnostics.Report(Diagnostics.getCustomDiagID(
            DiagnosticsEngine::Error,
            "unknown argument '%0' for wavecc's plugin; it takes 'wave-size', "
            "'wave-size=error' and 'wave-size=no-error'"))
            << Argument;
        return false;
      }
    }
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool IsRequested = false;
  /// Empty if -Werror decides.
  std::optional<bool> IsError;
};

// Clang ends the name in -fplugin-arg-NAME-ARGUMENT at the first dash.
FrontendPluginRegistry::Add<WaveSizeWarning>
    Plugin("wavecc", "warn of code that assumes 32 lanes");

} // namespace
