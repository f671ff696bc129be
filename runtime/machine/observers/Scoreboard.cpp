//===- Scoreboard.cpp - The loads that a GPU could have in flight ---------===//

#include "runtime/machine/observers/Scoreboard.h"
#include "llvm/ADT/STLExtras.h"

namespace wavecc::sim {
namespace {

class Scoreboard {
public:
  Scoreboard(const GpuInfo &Gpu, PendingLoads Before)
      : Gpu(Gpu), Loads(std::move(Before)) {}
  void step(const Instruction &I);
  WaitOutcome finish();

private:
  void checkOperands(const Instruction &I);
  void wait(WaitCounts Left);
  void age(WaitClass Class);

  const GpuInfo &Gpu;
  PendingLoads Loads;
  WaitOutcome Outcome;
};

} // namespace

/// The hardware stops issuing when a counter is full.
constexpr unsigned LargestCount = 63;

/// A load into one half of a register leaves the other half usable, but that
/// can be told only where instructions show which half they use.
static bool fillsHalf(const GpuInfo &Gpu, const Instruction &Load) {
  return Gpu.has(GpuFeature::HalfRegisters) &&
         Load.Memory.Half != RegisterHalf::Both;
}

void Scoreboard::checkOperands(const Instruction &I) {
  for (const PendingLoad &Pending : Loads) {
    auto IsLoaded = [&](const Operand &O) {
      return O.overlaps(Pending.Load->Results[0]);
    };
    if (Outcome.User)
      return;
    // Under one counter, a later load may well overwrite an earlier one.
    bool Overwrites =
        I.CountedBy != Pending.Load->CountedBy && any_of(I.Results, IsLoaded);
    bool MayUseOtherHalf = fillsHalf(Gpu, *Pending.Load) && I.HasNarrowData;
    if ((Overwrites || any_of(I.Sources, IsLoaded)) && !MayUseOtherHalf) {
      Outcome.User = &I;
      Outcome.Load = Pending.Load;
    }
  }
}

void Scoreboard::wait(WaitCounts Left) {
  bool RetiredVector = false, VectorStall = false, ShortStall = false;
  std::erase_if(Loads, [&](const PendingLoad &Pending) {
    bool IsVector = countsVectorLoads(Pending.Load->CountedBy);
    if (Pending.Age < Left.of(Pending.Load->CountedBy))
      return false;
    RetiredVector |= IsVector;
    (IsVector ? VectorStall : ShortStall) |= !Pending.Overlapped;
    return true;
  });
  Outcome.RoundTrips += RetiredVector;
  Outcome.VectorStalls += VectorStall;
  Outcome.ShortStalls += ShortStall && !VectorStall;
  for (PendingLoad &Pending : Loads)
    Pending.Overlapped |=
        VectorStall ||
        (ShortStall && !countsVectorLoads(Pending.Load->CountedBy));
}

void Scoreboard::age(WaitClass Class) {
  std::erase_if(Loads, [&](PendingLoad &Pending) {
    return Pending.Load->CountedBy == Class && ++Pending.Age > LargestCount;
  });
}

void Scoreboard::step(const Instruction &I) {
  if (I.Pipe == Unit::Control)
    return wait(I.Waits);
  checkOperands(I);
  if (I.CountedBy == WaitClass::None)
    return;
  if (countsVectorLoads(I.CountedBy) || I.CountedBy == WaitClass::Lds)
    age(I.CountedBy);
  if (I.Pipe == Unit::Flat)
    age(WaitClass::Lds);
  if (I.Results.empty())
    return;
  // Scalar loads do not age, so a loop would pile them up.
  if (I.CountedBy == WaitClass::ScalarMemory)
    std::erase_if(Loads, [&](const PendingLoad &P) { return P.Load == &I; });
  assert(I.CountedBy != WaitClass::VectorStore && "a store has no result");
  Loads.push_back({&I});
}

WaitOutcome Scoreboard::finish() {
  Outcome.After = std::move(Loads);
  return std::move(Outcome);
}

WaitOutcome followWaits(const GpuInfo &Gpu, const CodeBlock &B,
                        const PendingLoads &Before) {
  Scoreboard Board(Gpu, Before);
  for (const Instruction &I : B.Instructions)
    Board.step(I);
  return Board.finish();
}

} // namespace wavecc::sim
