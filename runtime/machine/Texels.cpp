//===- Texels.cpp - Convert between texels and components -----------------===//

#include "runtime/machine/Texels.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <bit>
#include <cmath>

using namespace llvm;

namespace wavecc::sim {

constexpr unsigned AlphaChannel = 3;

// The transfer function of IEC 61966-2-1, and its inverse.
static double fromSrgb(double X) {
  return X <= 0.04045 ? X / 12.92 : std::pow((X + 0.055) / 1.055, 2.4);
}
static double toSrgb(double X) {
  return X <= 0.0031308 ? X * 12.92 : 1.055 * std::pow(X, 1 / 2.4) - 0.055;
}

static NumberFormat numberFormatOf(const TexelFormat &Format,
                                   unsigned Channel) {
  return Format.Number == NumberFormat::Srgb && Channel == AlphaChannel
             ? NumberFormat::Unorm
             : Format.Number;
}

static uint32_t unpackChannel(NumberFormat Number, unsigned Width,
                              uint32_t Bits) {
  auto AsBits = [](float X) { return std::bit_cast<uint32_t>(X); };
  int32_t Signed = SignExtend32(Bits, Width);
  switch (Number) {
  case NumberFormat::Unorm:
    return AsBits(float(Bits) / float(maxUIntN(Width)));
  case NumberFormat::Snorm:
    return AsBits(std::max(float(Signed) / float(maxIntN(Width)), -1.0f));
  case NumberFormat::Uscaled:
    return AsBits(float(Bits));
  case NumberFormat::Sscaled:
    return AsBits(float(Signed));
  case NumberFormat::Uint:
    return Bits;
  case NumberFormat::Sint:
    return Signed;
  case NumberFormat::Float:
    return Width == 32 ? Bits : AsBits(std::bit_cast<_Float16>(uint16_t(Bits)));
  case NumberFormat::Srgb:
    return AsBits(float(fromSrgb(double(Bits) / double(maxUIntN(Width)))));
  }
  llvm_unreachable("unknown number format");
}

/// The result may have more bits than \p Width.
static uint32_t packChannel(NumberFormat Number, unsigned Width,
                            uint32_t Bits) {
  auto Round = [](double X, double Least, double Greatest) -> uint32_t {
    return std::isnan(X) ? 0 : std::llrint(std::clamp(X, Least, Greatest));
  };
  auto X = std::bit_cast<float>(Bits);
  auto Unsigned = double(maxUIntN(Width)), Signed = double(maxIntN(Width));
  switch (Number) {
  case NumberFormat::Unorm:
    return Round(X * Unsigned, 0, Unsigned);
  case NumberFormat::Snorm:
    return Round(X * Signed, -Signed, Signed);
  case NumberFormat::Uscaled:
    return Round(X, 0, Unsigned);
  case NumberFormat::Sscaled:
    return Round(X, -Signed - 1, Signed);
  case NumberFormat::Uint:
    return std::min<uint64_t>(Bits, maxUIntN(Width));
  case NumberFormat::Sint:
    return std::clamp<int64_t>(int32_t(Bits), minIntN(Width), maxIntN(Width));
  case NumberFormat::Float:
    return Width == 32 ? Bits : std::bit_cast<uint16_t>(_Float16(X));
  case NumberFormat::Srgb:
    return Round(toSrgb(X) * Unsigned, 0, Unsigned);
  }
  llvm_unreachable("unknown number format");
}

Colour unpackTexel(const TexelFormat &Format, const Texel &Packed) {
  Colour Value = {};
  for (unsigned Component = 0; Component < 4; ++Component) {
    if (std::optional<unsigned> Channel = Format.channelOf(Component)) {
      unsigned First = Format.firstBit(*Channel), Width = Format.Bits[*Channel];
      Value[Component] = unpackChannel(numberFormatOf(Format, *Channel), Width,
                                       Packed[First / 32] >> First % 32 &
                                           maskTrailingOnes<uint32_t>(Width));
    } else if (Format.Components[Component] == Swizzle::One) {
      Value[Component] = Format.isInteger() ? 1 : std::bit_cast<uint32_t>(1.0f);
    }
  }
  return Value;
}

Texel packTexel(const TexelFormat &Format, const Colour &Value) {
  Texel Packed = {};
  for (unsigned Channel = 0; Channel < 4; ++Channel) {
    std::optional<unsigned> Component = Format.componentOf(Channel);
    if (!Component)
      continue;
    unsigned First = Format.firstBit(Channel), Width = Format.Bits[Channel];
    uint32_t Bits =
        packChannel(numberFormatOf(Format, Channel), Width, Value[*Component]);
    Packed[First / 32] |= (Bits & maskTrailingOnes<uint32_t>(Width))
                          << First % 32;
  }
  return Packed;
}

} // namespace wavecc::sim
