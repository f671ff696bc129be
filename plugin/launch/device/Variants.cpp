//===- Variants.cpp - The launches for which a kernel gets a clone --------===//
//
// The frontend leaves a hint for each launch that it finds. Hints with the same
// block become one variant, which keeps the constant arguments that they agree
// on. Hints are guesses: a wrong one costs a clone that is never launched.
//===----------------------------------------------------------------------===//

#include "plugin/launch/device/Variants.h"
#include "plugin/launch/Manifest.h"
#include "plugin/utils/Attributes.h"
#include "plugin/utils/Switches.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace wavecc;

/// "2" is an argument, "0@8:4" the four bytes from byte 8 of one, and "grid1"
/// is gridDim.y.
static std::optional<Guard::Step> parseInput(StringRef Text) {
  Guard::Step Input{Text.consume_front("grid") ? Guard::Operation::Grid
                                               : Guard::Operation::Argument};
  if (Text.consumeInteger(10, Input.A) ||
      (Text.consume_front("@") && Text.consumeInteger(10, Input.B)) ||
      (Text.consume_front(":") && Text.consumeInteger(10, Input.C)) ||
      !Text.empty())
    return std::nullopt;
  return Input;
}

static std::string textOf(const Guard::Step &Input) {
  if (Input.Kind == Guard::Operation::Grid)
    return "grid" + itostr(Input.A);
  return itostr(Input.A) + "@" + itostr(Input.B) + ":" + itostr(Input.C);
}

Variant Variant::parse(StringRef Text) {
  Variant Result;
  auto [Sides, Arguments] = Text.split(';');
  for (unsigned &Side : Result.Shape.Sides) {
    // Still too large for any kernel, but a product of three cannot overflow.
    if (to_integer(Sides.split(',').first, Side, 10))
      Side = std::min(Side, LargestBlock + 1);
    Sides = Sides.split(',').second;
  }
  for (StringRef Pair : split(Arguments, ';')) {
    auto [Left, Right] = Pair.split('=');
    int64_t Value = 0;
    if (!to_integer(Right, Value, 10))
      continue;
    if (Left == "rank")
      Result.ProfileRank = Value;
    else if (std::optional<Guard::Step> Input = parseInput(Left))
      Result.Arguments[*Input] = Value;
  }
  return Result;
}

std::string Variant::text() const {
  std::string Text = join(
      map_range(Shape.Sides, [](unsigned Side) { return utostr(Side); }), ",");
  for (auto [Input, Value] : Arguments)
    Text += ";" + textOf(Input) + "=" + itostr(Value);
  if (ProfileRank)
    Text += ";rank=" + utostr(ProfileRank);
  return Text;
}

std::string Variant::shapeName() const {
  if (Shape.Sides == BlockShape().Sides)
    return "any";
  return join(
      map_range(Shape.Sides,
                [](unsigned Side) { return Side ? utostr(Side) : "N"; }),
      "x");
}

std::string Variant::suffix() const {
  if (ProfileRank)
    return ProfileSuffix.str() + utostr(ProfileRank);
  return Arguments.empty() ? "" : "_args";
}

void Variant::widenTo(const Variant &Other) {
  for (auto [Side, Theirs] : zip(Shape.Sides, Other.Shape.Sides))
    if (Side != Theirs)
      Side = 0;
  std::erase_if(Arguments, [&](auto Argument) {
    auto Found = Other.Arguments.find(Argument.first);
    return Found == Other.Arguments.end() || Found->second != Argument.second;
  });
}

/// Whether the kernel's attributes allow such blocks. A clone that took others
/// would hide the error of their launch.
static bool isAllowed(const BlockShape &Wanted, const BlockShape &Declared) {
  for (auto [Side, Required] : zip(Wanted.Sides, Declared.Sides))
    if (Required && Side && Side != Required)
      return false;
  return Wanted.minThreads() <= Declared.MaxThreads;
}

/// A library may launch many kernels from one place, with the block's size from
/// a table. Each kernel then gets hints for the whole table, and a forbidden
/// one gives that away. Such kernels state their own size in __launch_bounds__,
/// so if a hint has just that many threads, the others are dropped.
static void dropHintsOfOtherKernels(SmallVectorImpl<Variant> &Variants,
                                    unsigned LaunchBound) {
  auto MatchesBound = [&](const Variant &V) {
    return V.Shape.threads() == LaunchBound;
  };
  if (any_of(Variants, MatchesBound))
    erase_if(Variants, std::not_fn(MatchesBound));
}

SmallVector<Variant> wavecc::chooseVariants(const Function &Kernel,
                                            unsigned MaxClones) {
  assert(MaxClones > 0 && "the last clone takes the shapes that remain");
  const Instruction &Start = Kernel.front().front();
  BlockShape Declared = BlockShape::fromAttributes(Kernel);
  SmallVector<Variant> Distinct;
  bool HasForbiddenHint = false;
  StringRef Hints = Kernel.getFnAttribute(LaunchesAttribute).getValueAsString();
  for (StringRef Hint : split(Hints.trim(), ' ')) {
    Variant Wanted = Variant::parse(Hint);
    if (!isAllowed(Wanted.Shape, Declared)) {
      LaunchSwitch.reportMissed(Start,
                                "no clone for blocks of " + Wanted.shapeName() +
                                    ", which the kernel's attributes forbid");
      HasForbiddenHint = true;
      continue;
    }
    Wanted.Shape.MaxThreads = Declared.MaxThreads;
    if (Declared.threads())
      Wanted.Shape = Declared;
    auto *Same = find_if(Distinct, [&](const Variant &Earlier) {
      return Earlier.Shape.Sides == Wanted.Shape.Sides;
    });
    if (Same == Distinct.end())
      Distinct.push_back(Wanted);
    else
      Same->widenTo(Wanted);
  }

  if (HasForbiddenHint)
    dropHintsOfOtherKernels(Distinct, Declared.MaxThreads);

  // The host launches the first clone whose guard holds, so those with the
  // fewest unknown sides come first.
  SmallVector<Variant> Chosen;
  for (int UnknownSides : {0, 1, 2, 3})
    copy_if(Distinct, std::back_inserter(Chosen), [&](const Variant &V) {
      return count(V.Shape.Sides, 0) == UnknownSides;
    });
  for (; Chosen.size() > MaxClones; Chosen.pop_back()) {
    LaunchSwitch.reportMissed(
        Start, "blocks of " + Chosen.back().shapeName() +
                   " share a clone with others, because a kernel has at most " +
                   Twine(MaxClones));
    Chosen[MaxClones - 1].widenTo(Chosen.back());
  }
  return Chosen;
}
