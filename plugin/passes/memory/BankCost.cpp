//===- BankCost.cpp - What the accesses to an array cost in LDS's banks ---===//
//
// The banks serve a wave in phases, of as many lanes as would fill them once.
// A phase lasts a cycle for each different word in its fullest bank.
//===----------------------------------------------------------------------===//

#include "plugin/passes/memory/BankCost.h"
#include "plugin/analysis/BranchFacts.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/LaneValues.h"
#include "plugin/analysis/Processor.h"
#include "support/targets/LdsRules.h"

#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"

#include <map>

using namespace llvm;
using namespace wavecc;

/// What an instruction costs besides its phases, so that merging counts.
static constexpr double IssueCycles = 1;
/// Of a longer copy, only this many pieces are looked at.
static constexpr int64_t MaxPieces = 16;

using LaneOffsets = SmallVector<std::optional<int64_t>, 0>;

namespace {
struct SampleWave {
  unsigned Lanes;
  BlockShape Shape;
  const DominatorTree &Dominators;
  const UniformityInfo &Uniformity;
  BranchFacts Facts;
  LaneValues Values = LaneValues::sample(Lanes, Shape, Dominators);

  LaneOffsets offsetsOf(const OffsetSum &Offset, const BasicBlock &Block);
};
} // namespace

/// Without the constant. Empty if the lanes differ in an unknown way.
LaneOffsets SampleWave::offsetsOf(const OffsetSum &Offset,
                                  const BasicBlock &Block) {
  LaneOffsets Result(std::min(Lanes, Shape.threads()), 0);
  for (const OffsetSum::Term &T : Offset.Terms) {
    LaneValues::Row Indices = Values.evaluate(T.Index);
    if (Indices.empty() && Uniformity.isDivergent(T.Index))
      return {};
    // What all lanes share moves them alike, so any value will do.
    auto Shared = int64_t(std::clamp<Wide>(0, T.Range.Low, T.Range.High));
    for (auto [Lane, Sum] : enumerate(Result)) {
      uint64_t Index = Indices.empty() ? Shared : Indices[Lane]->getSExtValue();
      Sum = SignExtend64<32>(*Sum + Index * T.Factor);
    }
  }
  for (const BranchFact *Fact :
       Facts.factsBetween(Dominators.getRoot(), {&Block})) {
    LaneValues::Row Left = Values.evaluate(Fact->Left);
    LaneValues::Row Right = Values.evaluate(Fact->Right);
    // A test that the whole wave fails is for other waves, or later trips.
    auto Passes = [&](size_t Lane) {
      return ICmpInst::compare(Left[Lane]->getValue(), Right[Lane]->getValue(),
                               Fact->Test);
    };
    if (Left.empty() || Right.empty() || none_of(seq(Result.size()), Passes))
      continue;
    for (auto [Lane, Sum] : enumerate(Result))
      if (!Passes(Lane))
        Sum.reset();
  }
  return Result;
}

/// Numbers the stretches of code within which accesses may be merged.
static DenseMap<const Instruction *, unsigned> stretchesOf(Function &Kernel) {
  DenseMap<const Instruction *, unsigned> Numbers;
  unsigned Number = 0;
  for (Instruction &I : instructions(Kernel)) {
    Number += I.isTerminator() || ordersMemory(I);
    if (I.mayReadOrWriteMemory())
      Numbers[&I] = Number;
  }
  return Numbers;
}

BankCost::BankCost(const SharedArray &Array, Function &Kernel,
                   FunctionAnalysisManager &FAM)
    : Bytes(Array.Bytes), Banks(ldsBanks(Processor(Kernel).Info)) {
  const auto &Dominators = FAM.getResult<DominatorTreeAnalysis>(Kernel);
  SampleWave Wave{Processor(Kernel).Lanes, BlockShape::fromAttributes(Kernel),
                  Dominators, FAM.getResult<UniformityInfoAnalysis>(Kernel),
                  BranchFacts(Kernel, Dominators)};
  auto Stretches = stretchesOf(Kernel);
  std::map<std::vector<int64_t>, size_t> Numbers;
  for (const ArrayAccess &Access : Array.Accesses) {
    Instruction &I = Access.instruction();
    if (!Dominators.isReachableFromEntry(I.getParent()))
      continue;
    const OffsetSum &Offset = Access.Forms.front();
    std::vector<int64_t> Key = Offset.variablePart();
    Key.insert(Key.end(), {Stretches.lookup(&I), I.getOpcode(),
                           Access.Pointer->getOperandNo()});
    auto [Number, IsNew] = Numbers.try_emplace(Key, Groups.size());
    if (IsNew)
      Groups.push_back(
          {Wave.offsetsOf(Offset, *I.getParent()), {}, Access.Times});
    int64_t Piece = Access.pieceBytes();
    for (int64_t Index : seq(std::min(Access.Width / Piece, MaxPieces)))
      Groups[Number->second].Pieces.emplace_back(
          Offset.Constant + Index * Piece, Piece);
  }
  erase_if(Groups, [](const Neighbours &Group) { return Group.Lanes.empty(); });
  for (Neighbours &Group : Groups)
    sort(Group.Pieces);
}

int64_t BankCost::span() const { return int64_t(Banks) * LdsBankBytes; }

BankCost::Addresses BankCost::addressesOf(const Neighbours &Group,
                                          int64_t Constant,
                                          const ArrayLayout &Layout) const {
  Addresses Result(Group.Lanes.size());
  for (auto [Address, Offset] : zip(Result, Group.Lanes))
    if (Offset && *Offset + Constant >= 0 && *Offset + Constant < Bytes)
      Address = Layout.map(*Offset + Constant);
  return Result;
}

/// Whether the pieces from First on fill Width bytes, which stay together and
/// are aligned in every lane.
bool BankCost::canMerge(const Neighbours &Group, size_t First, int64_t Width,
                        const ArrayLayout &Layout) const {
  int64_t Start = Group.Pieces[First].first, End = Start;
  for (auto [Constant, Piece] : drop_begin(Group.Pieces, First)) {
    if (Constant != End || End - Start >= Width)
      break;
    End += Piece;
  }
  // The back end goes by what it can prove, and not by this one wave.
  if (End - Start != Width || Layout.moveStep() % Width)
    return false;
  return all_of(addressesOf(Group, Start, Layout),
                [&](auto Address) { return Address.value_or(0) % Width == 0; });
}

BankCost::Cycles BankCost::cyclesOf(const Addresses &Lanes,
                                    int64_t Width) const {
  // An aligned access covers neighbouring banks, which then act as one.
  int64_t Word = std::max<int64_t>(Width, LdsBankBytes);
  size_t PhaseLanes = span() / Word;
  Cycles Result{IssueCycles};
  for (size_t First = 0; First < Lanes.size(); First += PhaseLanes) {
    SmallVector<int64_t, 64> Words;
    for (auto Address :
         ArrayRef(Lanes).drop_front(First).take_front(PhaseLanes))
      if (Address)
        Words.push_back(*Address / Word);
    sort(Words);
    Words.erase(unique(Words), Words.end());
    SmallVector<unsigned, 64> InBank(PhaseLanes);
    unsigned Fullest = 1;
    for (int64_t Each : Words)
      Fullest = std::max(Fullest, ++InBank[Each % PhaseLanes]);
    Result.Total += Fullest;
    Result.Conflicts += Fullest - 1;
  }
  return Result;
}

BankCost::Cycles BankCost::in(const ArrayLayout &Layout) const {
  Cycles Result;
  for (const Neighbours &Group : Groups)
    for (size_t Next = 0; Next < Group.Pieces.size();) {
      auto [Constant, Piece] = Group.Pieces[Next];
      int64_t Width = WidestLdsAccess;
      while (Width > Piece && !canMerge(Group, Next, Width, Layout))
        Width /= 2;
      Cycles One = cyclesOf(addressesOf(Group, Constant, Layout), Width);
      Result.Total += One.Total * Group.Times;
      Result.Conflicts += One.Conflicts * Group.Times;
      for (int64_t Covered = 0; Covered < Width; ++Next)
        Covered += Group.Pieces[Next].second;
    }
  return Result;
}
