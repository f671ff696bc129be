//===- Image.cpp - Texels in a buffer, and their descriptors --------------===//

#include "runtime/device/Image.h"
#include "runtime/device/Platform.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using wavecc::sim::ImageType;
using wavecc::sim::NumberFormat;

namespace wavecc::device {
namespace {

struct Channel {
  uint8_t Bits;
  NumberFormat Number;
};

Channel channelOf(ChannelType Type) {
  switch (Type) {
  case ChannelType::Snorm8:
    return {8, NumberFormat::Snorm};
  case ChannelType::Snorm16:
    return {16, NumberFormat::Snorm};
  case ChannelType::Unorm8:
    return {8, NumberFormat::Unorm};
  case ChannelType::Unorm16:
    return {16, NumberFormat::Unorm};
  case ChannelType::Unorm101010:
    return {10, NumberFormat::Unorm};
  case ChannelType::Sint8:
    return {8, NumberFormat::Sint};
  case ChannelType::Sint16:
    return {16, NumberFormat::Sint};
  case ChannelType::Sint32:
    return {32, NumberFormat::Sint};
  case ChannelType::Uint8:
    return {8, NumberFormat::Uint};
  case ChannelType::Uint16:
    return {16, NumberFormat::Uint};
  case ChannelType::Uint32:
    return {32, NumberFormat::Uint};
  case ChannelType::Half:
    return {16, NumberFormat::Float};
  case ChannelType::Float:
    return {32, NumberFormat::Float};
  }
  llvm_unreachable("unknown channel type");
}

struct Arrangement {
  unsigned Channels;
  std::array<sim::Swizzle, 4> Components;
};

Arrangement arrangementOf(ChannelOrder Order) {
  using enum sim::Swizzle;
  switch (Order) {
  case ChannelOrder::A:
    return {1, {Zero, Zero, Zero, X}};
  case ChannelOrder::R:
    return {1, {X, Zero, Zero, One}};
  case ChannelOrder::Rg:
    return {2, {X, Y, Zero, One}};
  case ChannelOrder::Ra:
    return {2, {X, Zero, Zero, Y}};
  case ChannelOrder::Rgb:
    return {3, {Z, Y, X, One}};
  case ChannelOrder::Rgba:
  case ChannelOrder::Srgba:
    return {4, {X, Y, Z, W}};
  case ChannelOrder::Bgra:
    return {4, {Z, Y, X, W}};
  case ChannelOrder::Argb:
    return {4, {Y, Z, W, X}};
  case ChannelOrder::Intensity:
    return {1, {X, X, X, X}};
  case ChannelOrder::Luminance:
    return {1, {X, X, X, One}};
  }
  llvm_unreachable("unknown channel order");
}

} // namespace

bool ImageFormat::isSupported(ImageType Shape) const {
  auto [Bits, Number] = channelOf(Type);
  bool IsPacked = Type == ChannelType::Unorm101010;
  switch (Order) {
  case ChannelOrder::Rgb:
    return IsPacked;
  case ChannelOrder::Bgra:
  case ChannelOrder::Argb:
    return Bits == 8;
  case ChannelOrder::Srgba:
    return Type == ChannelType::Unorm8 && Shape != ImageType::Buffer;
  case ChannelOrder::Intensity:
  case ChannelOrder::Luminance:
    return !IsPacked && Number != NumberFormat::Uint &&
           Number != NumberFormat::Sint;
  default:
    return !IsPacked;
  }
}

sim::TexelFormat ImageFormat::texel() const {
  auto [Bits, Number] = channelOf(Type);
  auto [Channels, Components] = arrangementOf(Order);
  sim::TexelFormat Format = {
      .Number = Order == ChannelOrder::Srgba ? NumberFormat::Srgb : Number,
      .Components = Components};
  std::fill_n(Format.Bits.begin(), Channels, Bits);
  if (Type == ChannelType::Unorm101010)
    Format.Bits = {10, 10, 10, 2};
  return Format;
}

bool Image::fitsLimits() const {
  Texels3 Limit = {Type == ImageType::Buffer ? MaxBufferTexels : MaxImageSide,
                   MaxImageSide, MaxImageDepth};
  uint64_t Longest =
      std::max({Size[0], Size[1], Type == ImageType::Image3D ? Size[2] : 1});
  for (auto [Texels, Most] : llvm::zip(Size, Limit))
    if (!Texels || Texels > Most)
      return false;
  return Levels && Levels <= unsigned(std::bit_width(Longest));
}

sim::ImageDescriptor Image::descriptor() const {
  assert(fitsLimits() && "no descriptor has room for this image");
  return {reinterpret_cast<uint64_t>(Base),
          Type,
          Format.texel(),
          {uint32_t(Size[0]), uint32_t(Size[1]), uint32_t(Size[2])},
          RowPitch,
          Levels};
}

uint64_t Image::bytes() const {
  sim::ImageDescriptor Whole = descriptor();
  sim::ImageLevel Last = Whole.level(Levels - 1);
  uint64_t Gap = Last.RowPitch - uint64_t(Last.Size[0]) * Format.bytes();
  return Last.end() - Gap - Whole.Base;
}

Image Image::level(unsigned Number) const {
  assert(Number < Levels && "no such level");
  sim::ImageLevel Found = descriptor().level(Number);
  return {.Type = Type,
          .Format = Format,
          .Size = {Found.Size[0], Found.Size[1], Found.Size[2]},
          .Base = reinterpret_cast<uint8_t *>(Found.Address),
          .RowPitch = Number ? 0 : RowPitch};
}

bool Image::contains(Texels3 Origin, Texels3 Extent) const {
  for (auto [First, Count, Texels] : llvm::zip(Origin, Extent, Size))
    if (llvm::SaturatingAdd(First, Count) > Texels)
      return false;
  return true;
}

CopyRegion Image::regionAt(Texels3 Origin) const {
  return {.Base = Base,
          .Offset = Origin[2] * slicePitch() + Origin[1] * rowPitch() +
                    Origin[0] * Format.bytes(),
          .RowPitch = rowPitch(),
          .RowsPerSlice = Size[1]};
}

/// As ROCm's runtime writes it and its device libraries read it.
struct Descriptors::Layout {
  sim::ImageWords Image;
  uint32_t Type, Order, Width, Unused;
  sim::SamplerWords Sampler;
};

std::unique_ptr<Descriptors>
Descriptors::create(Device &Owner, const std::optional<Image> &Texels,
                    const std::optional<sim::SamplerDescriptor> &Sampler) {
  sim::DeviceMemory &Memory = Owner.platform().Memory;
  auto *Words = static_cast<Layout *>(
      Memory.allocate(sizeof(Layout), sim::MemoryKind::Runtime));
  if (!Words)
    return nullptr;
  if (Texels)
    *Words = {Texels->descriptor().encode(Owner.target()),
              uint32_t(Texels->Format.Type), uint32_t(Texels->Format.Order),
              uint32_t(Texels->Size[0])};
  if (Sampler)
    Words->Sampler = Sampler->encode();
  return std::unique_ptr<Descriptors>(new Descriptors(Memory, Words));
}

Descriptors::~Descriptors() { Memory.release(Words); }

void *Descriptors::image() const { return &Words->Image; }
void *Descriptors::sampler() const { return &Words->Sampler; }

} // namespace wavecc::device
