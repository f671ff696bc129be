//===- ProfileVariants.cpp - The clones that a profile asks for -----------===//
//
//   block=256,1,1 arg2=64 arg3=*  arg4=4       70% of the work
//   block=128,1,1 arg2=*  arg3=*  arg4=*       30%
// gives, ahead of the clones that the kernel has anyway,
//   256x1x1 with arg2 = 64 and arg4 = 4,  256x1x1,  128x1x1
//
// So a launch that the profile did not foresee runs what it would without one.
// A variant only says what to assume. Its guard tests all of that, which is why
// a wrong profile cannot give a wrong result.
//===----------------------------------------------------------------------===//

#include "plugin/launch/device/ProfileVariants.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/launch/ProfileOptions.h"
#include "plugin/launch/device/ConstantGains.h"
#include "plugin/launch/device/KernelInputs.h"
#include "plugin/utils/Switches.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <cmath>
#include <set>

using namespace llvm;
using namespace wavecc;

/// Of a run's work. Below it, a kernel is cold if its threads are short.
static constexpr double ColdShare = 0.001;
/// Of a kernel's work: what a clone must serve, with constants and without.
static constexpr double LeastShareOfConstants = 0.15, LeastShareOfShape = 0.05;
/// Of the work that is left: what the last clone with constants should serve.
static constexpr double ShareOfLastClone = 0.75;
/// In vector instructions for each thread: what a constant must save.
static constexpr double LeastSaving = 2;
/// How many cases of a shape are tried, to learn which inputs matter.
static constexpr unsigned SampledCases = 3;

UnitProfile::UnitProfile(Module &Device) {
  if (ProfilePaths.empty())
    return;
  StringSet<> Names;
  for (const Function &F : Device)
    if (isKernel(F))
      Names.insert(kernelNameInProfile(F.getName()));
  if (Names.empty())
    return;
  if (Error E =
          readLaunchProfiles(*&ProfilePaths, Device.getSourceFileName(), Names)
              .moveInto(Kernels))
    Device.getContext().emitError(toString(std::move(E)));
}

const KernelProfile *UnitProfile::find(const Function &Kernel) const {
  auto Found = Kernels.find(kernelNameInProfile(Kernel.getName()));
  if (Found != Kernels.end())
    return &Found->second;
  if (!ProfilePaths.empty())
    LaunchSwitch.reportMissed(Kernel.front().front(),
                              "the profile does not know this kernel, which is "
                              "compiled as without one");
  return nullptr;
}

StringRef wavecc::whyCold(const Function &Kernel, const KernelProfile &Runs,
                          const LoopInfo &Loops) {
  if (Runs.Cases.empty())
    return "the profile has no launch of it";
  // A profile counts threads, and a few that loop may take most of the time.
  if (Runs.Share < ColdShare && Loops.empty() &&
      none_of(instructions(Kernel), isRealCall))
    return "it does less than 0.1% of the work in the profile";
  return "";
}

namespace {

/// Some launches of the profile: what they have in common, and their share of
/// the kernel's work.
struct Case {
  Variant Common;
  double Share;
};

bool isHeavier(const Case &A, const Case &B) { return A.Share > B.Share; }

/// Whether every launch of \p Narrow is one of \p Wide.
bool admits(const Variant &Wide, const Variant &Narrow) {
  for (auto [Side, Theirs] : zip(Wide.Shape.Sides, Narrow.Shape.Sides))
    if (Side && Side != Theirs)
      return false;
  return std::ranges::includes(Narrow.Arguments, Wide.Arguments);
}

double shareOf(const Variant &Clone, ArrayRef<Case> Cases) {
  double Share = 0;
  for (const Case &Each : Cases)
    if (admits(Clone, Each.Common))
      Share += Each.Share;
  return Share;
}

/// Nothing if the kernel cannot have had such a launch.
std::optional<BlockShape> shapeOf(const LaunchCase &Recorded,
                                  const BlockShape &Declared) {
  BlockShape Shape = Declared;
  for (unsigned Axis : {0, 1, 2}) {
    auto Side = Recorded.find({LaunchInput::Block, Axis});
    if (Side == Recorded.end())
      continue;
    if (Side->second < 1 || Side->second > LargestBlock ||
        (Declared.Sides[Axis] && Declared.Sides[Axis] != Side->second))
      return std::nullopt;
    Shape.Sides[Axis] = Side->second;
  }
  if (Shape.minThreads() > Declared.MaxThreads)
    return std::nullopt;
  return Shape;
}

/// In the kernel's own terms, and the heaviest first. What a stale profile says
/// of inputs that are gone, or of values that no longer fit, is left out.
std::vector<Case> casesOf(Function &Kernel, const KernelProfile &Runs) {
  BlockShape Declared = BlockShape::fromAttributes(Kernel);
  KernelInputs Inputs = inputsOf(Kernel);
  double Total = 0;
  for (double Work : make_second_range(Runs.Cases))
    Total += Work;
  std::vector<Case> Cases;
  for (const auto &[Recorded, Work] : Runs.Cases) {
    std::optional<BlockShape> Shape = shapeOf(Recorded, Declared);
    if (!Shape)
      continue;
    Variant Common{*Shape};
    for (const auto &[Input, Holders] : Inputs) {
      bool IsGrid = Input.Kind == Guard::Operation::Grid;
      auto Found =
          Recorded.find({IsGrid ? LaunchInput::Grid : LaunchInput::Argument,
                         unsigned(Input.A), unsigned(Input.B)});
      if (Found != Recorded.end() &&
          constantOfInput(Input, *Holders.front(), Found->second))
        Common.Arguments[Input] = Found->second;
    }
    Cases.push_back({Common, Work / Total});
  }
  sort(Cases, isHeavier);
  return Cases;
}

/// The shapes that are worth a clone, the heaviest first. Where the exact ones
/// are too rare, the last has only the sides on which those agree.
SmallVector<BlockShape> commonShapes(ArrayRef<Case> Cases, unsigned MaxClones) {
  std::map<std::array<unsigned, 3>, Case> BySides;
  for (const Case &Each : Cases)
    BySides.try_emplace(Each.Common.Shape.Sides, Case{{Each.Common.Shape}, 0})
        .first->second.Share += Each.Share;
  std::vector<Case> Sorted;
  append_range(Sorted, make_second_range(BySides));
  sort(Sorted, isHeavier);

  SmallVector<BlockShape> Shapes;
  std::optional<Case> Rest;
  for (const Case &Each : Sorted) {
    if (Each.Common.Shape.threads() && Each.Share >= LeastShareOfShape &&
        Shapes.size() < MaxClones) {
      Shapes.push_back(Each.Common.Shape);
    } else if (Rest) {
      Rest->Common.widenTo(Each.Common);
      Rest->Share += Each.Share;
    } else {
      Rest = Each;
    }
  }
  if (Rest && Rest->Share >= LeastShareOfShape)
    Shapes.push_back(Rest->Common.Shape);
  return Shapes;
}

struct Planner {
  Function &Kernel;
  bool MayUnroll;
  FunctionAnalysisManager &FAM;

  void dropUselessConstants(Variant &Assumed) const;
  Variant withCommonConstants(const BlockShape &Shape, ArrayRef<Case> Cases,
                              double LeastShare) const;
  SmallVector<Variant> constantVariants(ArrayRef<BlockShape> Shapes,
                                        std::vector<Case> Cases,
                                        unsigned MaxClones) const;
};

/// One that goes may take with it what another saved.
void Planner::dropUselessConstants(Variant &Assumed) const {
  for (size_t Dropped = 1; Dropped && !Assumed.Arguments.empty();) {
    auto Gains = gainsOfConstants(Kernel, Assumed, FAM);
    Dropped = std::erase_if(Assumed.Arguments, [&](const auto &Fixed) {
      const ConstantGain &Gain = Gains[Fixed.first];
      return Gain.Saved < LeastSaving || (Gain.CountsLoop && !MayUnroll);
    });
  }
}

/// Fixes one input after another, each time the one that loses the least work,
/// for as long as the variant serves \p LeastShare.
Variant Planner::withCommonConstants(const BlockShape &Shape,
                                     ArrayRef<Case> Cases,
                                     double LeastShare) const {
  Variant Result{Shape};
  std::vector<const Case *> Served;
  for (const Case &Each : Cases)
    if (admits(Result, Each.Common))
      Served.push_back(&Each);
  std::set<Guard::Step> Open;
  for (const Case *Sample : ArrayRef(Served).take_front(SampledCases)) {
    Variant Tried{Shape, Sample->Common.Arguments};
    dropUselessConstants(Tried);
    for (const Guard::Step &Input : make_first_range(Tried.Arguments))
      Open.insert(Input);
  }

  for (;;) {
    std::map<std::pair<Guard::Step, int64_t>, double> Shares;
    for (const Case *Each : Served)
      for (const auto &Fixed : Each->Common.Arguments)
        if (Open.contains(Fixed.first))
          Shares[Fixed] += Each->Share;
    auto Best = max_element(Shares, less_second());
    if (Best == Shares.end() || Best->second < LeastShare)
      break;
    Result.Arguments.insert(Best->first);
    Open.erase(Best->first.first);
    erase_if(Served,
             [&](const Case *Each) { return !admits(Result, Each->Common); });
  }
  dropUselessConstants(Result);
  return Result;
}

/// Each serves launches that those before it do not.
SmallVector<Variant> Planner::constantVariants(ArrayRef<BlockShape> Shapes,
                                               std::vector<Case> Cases,
                                               unsigned MaxClones) const {
  SmallVector<Variant> Chosen;
  while (Chosen.size() < MaxClones) {
    std::optional<Variant> Best;
    for (const BlockShape &Shape : Shapes) {
      Variant Next;
      if (Chosen.size() + 1 == MaxClones)
        Next = withCommonConstants(
            Shape, Cases,
            std::max(LeastShareOfConstants,
                     ShareOfLastClone * shareOf({Shape}, Cases)));
      if (Next.Arguments.empty())
        Next = withCommonConstants(Shape, Cases, LeastShareOfConstants);
      if (!Next.Arguments.empty() &&
          (!Best || shareOf(Next, Cases) > shareOf(*Best, Cases)))
        Best = Next;
    }
    if (!Best)
      break;
    erase_if(Cases, [&](auto &Each) { return admits(*Best, Each.Common); });
    Chosen.push_back(*Best);
  }
  return Chosen;
}

/// A new variant takes launches from one of \p Usual, and so must know all that
/// that one does. Gives it those constants, if its launches have them.
void inheritConstants(Variant &New, ArrayRef<Variant> Usual,
                      ArrayRef<Case> Cases) {
  for (const Variant &Other : Usual) {
    Variant Both = New;
    Both.Arguments.insert(Other.Arguments.begin(), Other.Arguments.end());
    if (admits(Other, Both) && 2 * shareOf(Both, Cases) > shareOf(New, Cases)) {
      New = Both;
      return;
    }
  }
}

/// The host launches the first clone whose guard holds. So \p New goes before
/// any that admits all its launches, and after those that are narrower.
void insertInOrder(SmallVectorImpl<Variant> &Variants, const Variant &New) {
  auto *Place = Variants.insert(
      find_if(Variants, [&](auto &Other) { return admits(Other, New); }), New);
  for (auto *Later = Place + 1; Later != Variants.end(); ++Later)
    if (admits(New, *Later))
      Place = std::rotate(Place, Later, Later + 1);
}

std::string describe(const Variant &Assumed) {
  std::string Text = "blocks of " + Assumed.shapeName();
  for (const auto &[Input, Value] : Assumed.Arguments) {
    if (Input.Kind == Guard::Operation::Grid)
      Text += std::string(", gridDim.") + "xyz"[Input.A];
    else
      Text +=
          ", arg" + itostr(Input.A) + (Input.B ? "@" + itostr(Input.B) : "");
    Text += " = " + itostr(Value);
  }
  return Text;
}

} // namespace

void wavecc::addProfileVariants(SmallVectorImpl<Variant> &Variants,
                                Function &Kernel, const KernelProfile &Runs,
                                unsigned MaxClones, bool MayUnroll,
                                FunctionAnalysisManager &FAM) {
  const SmallVector<Variant> Usual(Variants.begin(), Variants.end());
  std::vector<Case> Cases = casesOf(Kernel, Runs);
  SmallVector<BlockShape> Shapes = commonShapes(Cases, MaxClones);
  SmallVector<Variant> Wanted =
      Planner{Kernel, MayUnroll, FAM}.constantVariants(Shapes, Cases,
                                                       MaxClones);
  for (const BlockShape &Shape : Shapes)
    Wanted.push_back({Shape});

  const Instruction &Start = Kernel.front().front();
  unsigned Count = 0;
  for (Variant &New : Wanted) {
    inheritConstants(New, Usual, Cases);
    if (any_of(Variants, [&](const Variant &Other) {
          return admits(New, Other) && admits(Other, New);
        }))
      continue;
    New.ProfileRank = ++Count;
    LaunchSwitch.reportDone(Start,
                            "the profile asks for the clone " +
                                New.shapeName() + New.suffix() + ", for " +
                                Twine(std::lround(100 * shareOf(New, Cases))) +
                                "% of the kernel's work: " + describe(New));
    insertInOrder(Variants, New);
  }
  if (!Count)
    LaunchSwitch.reportMissed(
        Start,
        Cases.empty()
            ? "the profile adds no clone, because the kernel's "
              "attributes forbid its blocks"
            : "the profile adds no clone, because it has no other common "
              "block, and no common constant that saves anything");
}
