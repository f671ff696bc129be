//===- ProfileClones.cpp - A profile's clone must be no worse than the next ==//
//
// A constant may cost registers, by the loops that LLVM then unrolls. Only the
// finished code shows that, and the host then leaves those launches to the more
// general clone.
//===----------------------------------------------------------------------===//

#include "plugin/launch/host/ProfileClones.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace wavecc;

static std::pair<int64_t, int64_t> limitsOfSide(const Guard &Condition,
                                                int64_t Axis) {
  int64_t Least = 1, Most = INT64_MAX;
  for (auto [Step, Low, High] : Condition.Limits)
    if (Condition.Steps[Step] == Guard::Step{Guard::Operation::Block, Axis}) {
      Least = std::max(Least, Low);
      Most = std::min(Most, High);
    }
  return {Least, Most};
}

static bool takesBlocksOf(const CloneRecord &Wide, const CloneRecord &Narrow) {
  for (int64_t Axis : {0, 1, 2}) {
    auto [Low, High] = limitsOfSide(Wide.Condition, Axis);
    auto [Least, Most] = limitsOfSide(Narrow.Condition, Axis);
    if (Least < Low || Most > High)
      return false;
  }
  return Narrow.Threads <= Wide.Threads;
}

static bool isOfProfile(const CloneRecord &Clone) {
  return variantOf(Clone.Clone).contains(ProfileSuffix);
}

/// Coarsening and separate buffers spend registers on purpose.
static bool isOfSameKind(const CloneRecord &A, const CloneRecord &B) {
  return A.Coarsening == B.Coarsening &&
         variantOf(A.Clone).contains("_apart") ==
             variantOf(B.Clone).contains("_apart");
}

Error wavecc::compareWithLaterClones(const CloneRecord &Clone,
                                     ArrayRef<CloneRecord> Later,
                                     const StringMap<KernelMetadata> &Kernels,
                                     StringRef Target) {
  if (!isOfProfile(Clone))
    return Error::success();
  const KernelMetadata &Own = Kernels.at(Clone.Clone);
  for (const CloneRecord &Next : Later) {
    auto Other = Kernels.find(Next.Clone);
    if (Other == Kernels.end() || !isOfSameKind(Next, Clone) ||
        !takesBlocksOf(Next, Clone))
      continue;
    if (Own.ScratchBytes > Other->second.ScratchBytes)
      return createStringError(formatv(
          "on {0} it needs {1} bytes of scratch, against {2} for '{3}'", Target,
          Own.ScratchBytes, Other->second.ScratchBytes, variantOf(Next.Clone)));
    unsigned Waves = occupancy(Own, Target, Clone.Threads);
    unsigned OtherWaves = occupancy(Other->second, Target, Clone.Threads);
    if (Waves < OtherWaves && Own.ScratchBytes == Other->second.ScratchBytes)
      return createStringError(
          formatv("on {0} its occupancy is {1} waves, against {2} for '{3}'",
                  Target, Waves, OtherWaves, variantOf(Next.Clone)));
  }
  return Error::success();
}

void wavecc::tryCoarsenedFirst(std::vector<SharedClone> &Clones) {
  auto Place = find_if(Clones, [](const SharedClone &Each) {
    return isOfProfile(Each) && Each.Coarsening == 1;
  });
  for (auto Later = Place; Later != Clones.end(); ++Later)
    if (Later->Coarsening != 1)
      Place = std::rotate(Place, Later, Later + 1);
}
