//===- ChannelFormat.cpp - HIP's three ways to name a texel's format ------===//

#include "runtime/hip/ChannelFormat.h"

#include "llvm/ADT/STLExtras.h"

namespace wavecc::hip {
namespace {

struct ElementType {
  hipArray_Format Format;
  hipChannelFormatKind Kind;
  int Bits;
  device::ChannelType AsElement, AsNormalised;
};

using enum device::ChannelType;
constexpr auto Unsigned = hipChannelFormatKindUnsigned;
constexpr auto Signed = hipChannelFormatKindSigned;

// hipResourceViewFormat has each of these in turn, with each of ChannelCounts.
constexpr ElementType Elements[] = {
    {HIP_AD_FORMAT_UNSIGNED_INT8, Unsigned, 8, Uint8, Unorm8},
    {HIP_AD_FORMAT_SIGNED_INT8, Signed, 8, Sint8, Snorm8},
    {HIP_AD_FORMAT_UNSIGNED_INT16, Unsigned, 16, Uint16, Unorm16},
    {HIP_AD_FORMAT_SIGNED_INT16, Signed, 16, Sint16, Snorm16},
    {HIP_AD_FORMAT_UNSIGNED_INT32, Unsigned, 32, Uint32, Uint32},
    {HIP_AD_FORMAT_SIGNED_INT32, Signed, 32, Sint32, Sint32},
    {HIP_AD_FORMAT_HALF, hipChannelFormatKindFloat, 16, Half, Half},
    {HIP_AD_FORMAT_FLOAT, hipChannelFormatKindFloat, 32, Float, Float}};
constexpr unsigned ChannelCounts[] = {1, 2, 4};

const ElementType *findElement(hipArray_Format Format) {
  return std::ranges::find(Elements, Format, &ElementType::Format);
}

} // namespace

ChannelFormat ChannelFormat::of(const hipChannelFormatDesc &Description) {
  auto Widths = [](const hipChannelFormatDesc &Each) {
    return std::tie(Each.x, Each.y, Each.z, Each.w, Each.f);
  };
  for (const ElementType &Element : Elements)
    for (unsigned Channels : ChannelCounts)
      if (ChannelFormat Each = {Element.Format, Channels};
          Widths(Each.description()) == Widths(Description))
        return Each;
  return {};
}

ChannelFormat ChannelFormat::of(hipResourceViewFormat View) {
  size_t Place = View - hipResViewFormatUnsignedChar1;
  size_t Row = Place / std::size(ChannelCounts);
  if (Row >= std::size(Elements))
    return {};
  return {Elements[Row].Format,
          ChannelCounts[Place % std::size(ChannelCounts)]};
}

bool ChannelFormat::isValid() const {
  return findElement(Element) != std::end(Elements) &&
         llvm::is_contained(ChannelCounts, Channels);
}

hipChannelFormatDesc ChannelFormat::description() const {
  if (!isValid())
    return {};
  const ElementType &Type = *findElement(Element);
  auto WidthOf = [&](unsigned Channel) {
    return Channel < Channels ? Type.Bits : 0;
  };
  return {WidthOf(0), WidthOf(1), WidthOf(2), WidthOf(3), Type.Kind};
}

hipResourceViewFormat ChannelFormat::view() const {
  if (!isValid())
    return hipResViewFormatNone;
  size_t Row = findElement(Element) - Elements;
  return hipResourceViewFormat(hipResViewFormatUnsignedChar1 +
                               Row * std::size(ChannelCounts) +
                               std::countr_zero(Channels));
}

device::ImageFormat ChannelFormat::readAs(hipTextureReadMode Mode,
                                          bool IsSrgb) const {
  using enum device::ChannelOrder;
  assert(isValid() && "no such format");
  const ElementType &Type = *findElement(Element);
  device::ImageFormat Format = {IsSrgb ? Srgba : Rgba, Type.AsElement};
  if (Channels < 4)
    Format.Order = Channels == 1 ? R : Rg;
  if (Mode == hipReadModeNormalizedFloat)
    Format.Type = Type.AsNormalised;
  return Format;
}

} // namespace wavecc::hip
