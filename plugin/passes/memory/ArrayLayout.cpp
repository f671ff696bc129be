//===- ArrayLayout.cpp - Where the bytes of a __shared__ array go ---------===//

#include "plugin/passes/memory/ArrayLayout.h"

#include "llvm/IR/IRBuilder.h"

#include <numeric>

using namespace llvm;
using namespace wavecc;

int64_t ArrayLayout::map(int64_t Offset) const {
  assert(Offset >= 0 && "only the bytes of the array have a place");
  int64_t Number = Offset / Row;
  return isSwizzle() ? Offset ^ (Number % Units * Unit) : Offset + Number * Pad;
}

Value *ArrayLayout::map(IRBuilderBase &Builder, Value *Offset) const {
  Value *Number = isPowerOf2_64(Row)
                      ? Builder.CreateLShr(Offset, Log2_64(Row))
                      : Builder.CreateUDiv(Offset, Builder.getInt32(Row));
  if (!isSwizzle())
    return Builder.CreateAdd(Offset,
                             Builder.CreateMul(Number, Builder.getInt32(Pad)));
  return Builder.CreateXor(
      Offset,
      Builder.CreateShl(Builder.CreateAnd(Number, Units - 1), Log2_64(Unit)));
}

std::optional<int64_t> ArrayLayout::sizeFor(int64_t Bytes) const {
  if (!isSwizzle())
    return alignTo(map(Bytes - 1) + 1, WidestLdsAccess);
  assert(Row % (Unit * Units) == 0 && "a byte must stay in its row");
  if (Bytes % (Unit * Units))
    return std::nullopt;
  return Bytes;
}

/// Where the terms are whole rows and a column that stays inside its row,
/// padding only changes the factors, and costs nothing.
static std::optional<Placement>
widenRows(const OffsetSum &Offset, int64_t Width, int64_t Row, int64_t Pad) {
  OffsetSum Column = Offset, Padded{0, Offset.Terms};
  for (auto [InRow, Wider] : zip(Column.Terms, Padded.Terms)) {
    Wider.Factor += InRow.Factor / Row * Pad;
    InRow.Factor %= Row;
  }
  Interval Reach = Column.range();
  if (!Reach.within(Interval::ofType(32, /*Signed=*/true)))
    return std::nullopt;
  int64_t Rows = divideFloorSigned(int64_t(Reach.Low), Row);
  if (Reach.High + Width > (Rows + 1) * Row)
    return std::nullopt;
  return Placement{Padded, /*IsMapped=*/false, Offset.Constant + Rows * Pad};
}

/// As much of the constant as can be stays out of the map, so that neighbours
/// share its result and use the instruction's offset field.
static std::optional<Placement> mapAtRunTime(const OffsetSum &Offset,
                                             int64_t Width,
                                             const ArrayLayout &Layout) {
  // An aligned run of this many bytes moves as one.
  int64_t Run =
      std::gcd(Offset.step(), Layout.isSwizzle() ? Layout.Unit : Layout.Row);
  int64_t InRun =
      Offset.Constant - divideFloorSigned(Offset.Constant, Run) * Run;
  if (InRun + Width > Run)
    return std::nullopt;
  if (Offset.Terms.empty())
    return Placement{{}, /*IsMapped=*/false, Layout.map(Offset.Constant)};
  // The map repeats with this period, as long as its input is not negative.
  int64_t Period = Layout.Row * (Layout.isSwizzle() ? Layout.Units : 1);
  int64_t Spare =
      std::min(int64_t(Offset.range().Low), Offset.Constant) - InRun;
  int64_t Periods = std::max<int64_t>(Spare, 0) / Period * Period;
  return Placement{{Offset.Constant - InRun - Periods, Offset.Terms},
                   /*IsMapped=*/true,
                   Layout.map(Periods) + InRun};
}

std::optional<Placement> ArrayLayout::place(const ArrayAccess &Access) const {
  if (moveStep() % Access.pieceBytes())
    return std::nullopt;
  if (!isSwizzle())
    for (const OffsetSum &Form : Access.Forms)
      if (auto Free = widenRows(Form, Access.Width, Row, Pad))
        return Free;
  for (const OffsetSum &Form : Access.Forms)
    if (auto Mapped = mapAtRunTime(Form, Access.Width, *this))
      return Mapped;
  return std::nullopt;
}
