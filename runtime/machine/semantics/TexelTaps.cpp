//===- TexelTaps.cpp - From coordinates to texels and their weights -------===//
//
// As in the hardware, a sampled coordinate is first rounded to a 256th of a
// texel, for point sampling too. The device libraries rely on that: they move a
// normalised coordinate to its texel's corner with an inexact reciprocal.
//===----------------------------------------------------------------------===//

#include "runtime/machine/semantics/TexelTaps.h"
#include "runtime/machine/semantics/Numbers.h"
#include "llvm/Support/MathExtras.h"

namespace wavecc::sim {

constexpr unsigned FractionBits = 8;
constexpr I64 WholeTexel = 1 << FractionBits;

static I64 toFixedPoint(double X) {
  // Far beyond any image, and a multiple of every power of two that is a size.
  constexpr double Limit = 0x1p52;
  return isNan(X) ? 0 : std::llrint(between(X * WholeTexel, -Limit, Limit));
}

static double fractionOf(I64 Fixed) {
  return double(Fixed & (WholeTexel - 1)) / WholeTexel;
}

/// Negative for the border.
static I64 applyAddressMode(AddressMode Mode, I64 Texel, I64 Size) {
  if (Texel >= 0 && Texel < Size)
    return Texel;
  switch (Mode) {
  case AddressMode::Wrap:
    return llvm::mod(Texel, Size);
  case AddressMode::Mirror:
    Texel = llvm::mod(Texel, 2 * Size);
    return lesser(Texel, 2 * Size - 1 - Texel);
  case AddressMode::Border:
    return -1;
  default:
    return Texel < 0 ? 0 : Size - 1;
  }
}

TapFinder::TapFinder(Wave &W, const ImageOp &Op, const ImageDescriptor &Image)
    : W(W), Op(Op), Fields(Op.Access->Source->Image), Image(Image),
      FirstLevel(Image.level(0)) {
  using enum ImageType;
  ImageType Shape = Fields.Dimension
                        ? ImageType(unsigned(Image1D) + *Fields.Dimension)
                        : Image.Type;
  Axes = 2 + (Shape == Image3D) - (Shape == Image1D || Shape == Array1D);
  IsCube = Shape == Cube;
  HasSlice = Fields.Dimension ? Shape >= Cube : Fields.HasSlice && Axes < 3;
  if (Fields.Level == ImageFields::Gradients)
    GradientRows = 2 * Axes;
  else if (Fields.Level == ImageFields::HalfGradients)
    GradientRows = 2 * llvm::divideCeil(Axes, 2);
  if (!Fields.usesSampler())
    return;
  Sampler = SamplerDescriptor::decode(W.at(Op.Sampler));
  Sampler.IsNormalised &= !Fields.IsUnnormalised;
  if (IsCube) {
    Sampler.IsNormalised = true;
    Sampler.Modes.fill(AddressMode::ClampToEdge);
  }
  // Integers are never blended.
  if (Image.Format.isInteger()) {
    Sampler.IsLinear = false;
    Sampler.BetweenLevels = lesser(Sampler.BetweenLevels, MipFilter::Point);
  }
  Sampler.IsLinear |= Fields.Kind == ImageFields::Gather;
}

unsigned TapFinder::addressRows() const {
  unsigned Count = Axes + HasSlice + (Fields.Level == ImageFields::GivenLevel);
  return GradientRows + llvm::divideCeil(Count, Fields.HasHalfAddress ? 2 : 1);
}

U32 TapFinder::element(unsigned Lane, unsigned FirstRow, unsigned Number,
                       bool IsHalf) const {
  if (!IsHalf)
    return W.at(Op.Address[FirstRow + Number])[Lane];
  return uint16_t(W.at(Op.Address[FirstRow + Number / 2])[Lane] >>
                  Number % 2 * 16);
}

float TapFinder::floatElement(unsigned Lane, unsigned FirstRow, unsigned Number,
                              bool IsHalf) const {
  U32 Bits = element(Lane, FirstRow, Number, IsHalf);
  return IsHalf ? fromHalf(Bits) : std::bit_cast<float>(Bits);
}

float TapFinder::coordinate(unsigned Lane, unsigned Number) const {
  return floatElement(Lane, GradientRows, Number, Fields.HasHalfAddress);
}

ImageLevel TapFinder::level(unsigned Number) const {
  return Number ? Image.level(Number) : FirstLevel;
}

U64 TapFinder::addressOf(const ImageLevel &Level, I64 X, I64 Y, I64 Z) const {
  if (U64(X) >= Level.Size[0] || U64(Y) >= Level.Size[1] ||
      U64(Z) >= Level.Size[2])
    return 0;
  return Level.Address + Z * Level.slicePitch() + Y * Level.RowPitch +
         X * Image.Format.bytes();
}

void TapFinder::findTexel(unsigned Lane, LaneTaps &Out) const {
  unsigned Taken = 0;
  auto Next = [&] { return element(Lane, 0, Taken++, Fields.HasHalfAddress); };
  U32 At[3] = {};
  for (unsigned Axis = 0; Axis < Axes; ++Axis)
    At[Axis] = Next();
  if (HasSlice)
    At[2] = Next();
  U32 Number = Fields.Level == ImageFields::GivenLevel ? Next() : 0;
  Out.add(Number < Image.Levels ? addressOf(level(Number), At[0], At[1], At[2])
                                : 0);
}

double TapFinder::levelOfDetail(unsigned Lane) const {
  if (Fields.Level == ImageFields::GivenLevel)
    return coordinate(Lane, Axes + HasSlice);
  if (!GradientRows)
    return 0;
  double LongestSquared = 0;
  for (unsigned FirstRow : {0u, GradientRows / 2}) {
    double Squared = 0;
    for (unsigned Axis = 0; Axis < Axes; ++Axis) {
      double Texels = floatElement(Lane, FirstRow, Axis,
                                   Fields.Level == ImageFields::HalfGradients);
      if (Sampler.IsNormalised)
        Texels *= Image.Size[Axis];
      Squared += Texels * Texels;
    }
    LongestSquared = greater(Squared, LongestSquared);
  }
  return std::log2(LongestSquared) / 2;
}

I64 TapFinder::sampledSlice(unsigned Lane) const {
  if (!HasSlice)
    return 0;
  I64 Slice = greater(toInteger<I32>(std::rint(coordinate(Lane, Axes))), 0);
  // The coordinate counts eight for each cube.
  constexpr int Faces = 6, CubeStride = 8;
  if (IsCube)
    Slice = Slice / CubeStride * Faces + Slice % CubeStride;
  return lesser<I64>(Slice, Image.Size[2] - 1);
}

TapFinder::AxisTaps TapFinder::sampleAxis(unsigned Lane,
                                          const ImageLevel &Level,
                                          unsigned Axis) const {
  I64 Size = Level.Size[Axis];
  double Position = coordinate(Lane, Axis);
  I64 Fixed = toFixedPoint(Sampler.IsNormalised ? Position * Size : Position);
  if (Sampler.IsLinear)
    Fixed -= WholeTexel / 2;
  I64 First = Fixed >> FractionBits;
  AxisTaps Taps = {{applyAddressMode(Sampler.Modes[Axis], First, Size)}};
  if (Sampler.IsLinear) {
    Taps.Texels[1] = applyAddressMode(Sampler.Modes[Axis], First + 1, Size);
    Taps.WeightOfSecond = fractionOf(Fixed);
  }
  return Taps;
}

void TapFinder::sampleLevel(unsigned Lane, const ImageLevel &Level,
                            double Weight, LaneTaps &Out) const {
  AxisTaps Along[3] = {{}, {}, {{sampledSlice(Lane)}}};
  for (unsigned Axis = 0; Axis < Axes; ++Axis)
    Along[Axis] = sampleAxis(Lane, Level, Axis);
  auto Corner = [&](unsigned X, unsigned Y, unsigned Z) {
    return addressOf(Level, Along[0].Texels[X], Along[1].Texels[Y],
                     Along[2].Texels[Z]);
  };
  if (Fields.Kind == ImageFields::Gather) {
    for (auto [X, Y] : {std::pair(0, 1), {1, 1}, {1, 0}, {0, 0}})
      Out.add(Corner(X, Y, 0));
    return;
  }
  auto Needed = [&](unsigned Axis) {
    return Along[Axis].WeightOfSecond != 0 ? 2u : 1u;
  };
  auto Share = [&](unsigned Axis, bool IsSecond) {
    double Second = Along[Axis].WeightOfSecond;
    return IsSecond ? Second : 1 - Second;
  };
  for (unsigned Z = 0; Z < Needed(2); ++Z)
    for (unsigned Y = 0; Y < Needed(1); ++Y)
      for (unsigned X = 0; X < Needed(0); ++X)
        Out.add(Corner(X, Y, Z),
                Weight * Share(0, X) * Share(1, Y) * Share(2, Z));
}

void TapFinder::find(unsigned Lane, LaneTaps &Out) const {
  Out.Count = 0;
  if (!Fields.usesSampler())
    return findTexel(Lane, Out);
  if (Sampler.BetweenLevels == MipFilter::None)
    return sampleLevel(Lane, FirstLevel, 1, Out);
  I64 Detail = between<I64>(toFixedPoint(levelOfDetail(Lane)), 0,
                            (Image.Levels - 1) * WholeTexel);
  if (Sampler.BetweenLevels != MipFilter::Linear)
    Detail = llvm::alignDown(Detail + WholeTexel / 2, WholeTexel);
  unsigned Finer = Detail >> FractionBits;
  double OfCoarser = fractionOf(Detail);
  sampleLevel(Lane, level(Finer), 1 - OfCoarser, Out);
  if (OfCoarser != 0)
    sampleLevel(Lane, level(Finer + 1), OfCoarser, Out);
}

} // namespace wavecc::sim
