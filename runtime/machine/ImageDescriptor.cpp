//===- ImageDescriptor.cpp - What tells the texture unit about an image ---===//

#include "runtime/machine/ImageDescriptor.h"
#include "support/targets/GpuInfo.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace wavecc::sim {
namespace {

/// Bits are numbered through all of a descriptor's words.
struct Field {
  unsigned First, Width;

  uint64_t read(const uint32_t *Words) const {
    const uint32_t *Word = Words + First / 32;
    uint64_t Both = First % 32 + Width > 32 ? Make_64(Word[1], Word[0]) : *Word;
    return Both >> First % 32 & maskTrailingOnes<uint64_t>(Width);
  }
  void write(uint32_t *Words, uint64_t Value) const {
    assert(isUIntN(Width, Value) && "the field is too narrow");
    Words[First / 32] |= Lo_32(Value << First % 32);
    if (First % 32 + Width > 32)
      Words[First / 32 + 1] |= Hi_32(Value << First % 32);
  }
  /// The one \p Count places on, in a row of such fields.
  Field next(unsigned Count) const { return {First + Count * Width, Width}; }
};

/// The widths of a texel's channels, and the hardware's numbers for them.
struct ChannelLayout {
  std::array<uint8_t, 4> Bits;
  /// gfx9 has a second field for the NumberFormat.
  uint8_t Gfx9;
  /// Later GPUs give each pair a number. These are for the first of Numbers.
  uint8_t Gfx10, Gfx11;
  ArrayRef<NumberFormat> Numbers;
};

using enum NumberFormat;
constexpr NumberFormat ByteNumbers[] = {Unorm,   Snorm, Uscaled,
                                        Sscaled, Uint,  Sint};
constexpr NumberFormat ShortNumbers[] = {Unorm, Snorm, Uscaled, Sscaled,
                                         Uint,  Sint,  Float};
constexpr NumberFormat DwordNumbers[] = {Uint, Sint, Float};
constexpr NumberFormat OnlySrgb[] = {Srgb};

constexpr ChannelLayout Layouts[] = {
    {{8}, 1, 1, 1, ByteNumbers},
    {{16}, 2, 7, 7, ShortNumbers},
    {{8, 8}, 3, 14, 14, ByteNumbers},
    {{32}, 4, 20, 20, DwordNumbers},
    {{16, 16}, 5, 23, 23, ShortNumbers},
    {{10, 10, 10, 2}, 9, 50, 36, ByteNumbers},
    {{8, 8, 8, 8}, 10, 56, 42, ByteNumbers},
    {{32, 32}, 11, 62, 48, DwordNumbers},
    {{16, 16, 16, 16}, 12, 65, 51, ShortNumbers},
    {{32, 32, 32}, 13, 72, 58, DwordNumbers},
    {{32, 32, 32, 32}, 14, 75, 61, DwordNumbers},
    {{8, 8, 8, 8}, 10, 130, 66, OnlySrgb},
};

struct FormatFields {
  Field Layout;
  std::optional<Field> Number;
};

/// What differs between the generations.
struct DescriptorLayout {
  uint8_t ChannelLayout::*FormatNumber;
  FormatFields ImageFormat, BufferFormat;
  /// Each holds one less than the size.
  std::array<Field, 3> Size;
  Field LastLevel;
};

constexpr Field ImageBase = {0, 40}, FirstSwizzle = {96, 3};
constexpr Field TypeField = {124, 4}, BufferType = {126, 2};
/// The hardware has the address of compression data here, and allows fewer
/// pitches.
constexpr Field PitchField = {224, 32};
constexpr Field BufferBase = {0, 48}, BufferStride = {48, 14};
constexpr Field BufferRecords = {64, 32};

constexpr Field FirstMode = {0, 3}, Unnormalised = {15, 1};
constexpr Field MagnifyFilter = {84, 1}, MinifyFilter = {86, 1};
constexpr Field MipFilterField = {90, 2};

} // namespace

static const DescriptorLayout &descriptorLayoutOf(const GpuInfo &Gpu) {
  static constexpr DescriptorLayout Gfx9 = {&ChannelLayout::Gfx9,
                                            {{52, 6}, Field{58, 4}},
                                            {{111, 4}, Field{108, 3}},
                                            {{{64, 14}, {78, 14}, {128, 13}}},
                                            {112, 4}};
  static constexpr DescriptorLayout Gfx10 = {&ChannelLayout::Gfx10,
                                             {{52, 9}},
                                             {{108, 7}},
                                             {{{62, 14}, {78, 14}, {128, 13}}},
                                             {112, 4}};
  static constexpr DescriptorLayout Gfx11 = {
      &ChannelLayout::Gfx11, {{52, 8}}, {{108, 6}}, Gfx10.Size, {112, 4}};
  static constexpr DescriptorLayout Gfx12 = {&ChannelLayout::Gfx11,
                                             {{49, 8}},
                                             {{108, 6}},
                                             {{{62, 16}, {78, 16}, {128, 14}}},
                                             {111, 5}};
  switch (Gpu.Architecture.Formats) {
  case InstructionFormats::Gfx10:
    return Gfx10;
  case InstructionFormats::Gfx11:
    return Gfx11;
  case InstructionFormats::Gfx12:
    return Gfx12;
  default:
    return Gfx9;
  }
}

static void writeFormat(const DescriptorLayout &Layout,
                        const FormatFields &Fields, const TexelFormat &Format,
                        uint32_t *Words) {
  const ChannelLayout *Row = find_if(Layouts, [&](const ChannelLayout &Each) {
    return Each.Bits == Format.Bits &&
           is_contained(Each.Numbers, Format.Number);
  });
  assert(Row != std::end(Layouts) && "the hardware has no such format");
  unsigned Number = Row->*Layout.FormatNumber;
  if (Fields.Number)
    Fields.Number->write(Words, unsigned(Format.Number));
  else
    Number += find(Row->Numbers, Format.Number) - Row->Numbers.begin();
  Fields.Layout.write(Words, Number);
  for (auto [N, Component] : enumerate(Format.Components))
    FirstSwizzle.next(N).write(Words, unsigned(Component));
}

static std::optional<TexelFormat> readFormat(const DescriptorLayout &Layout,
                                             const FormatFields &Fields,
                                             const uint32_t *Words) {
  TexelFormat Format;
  for (auto [N, Component] : enumerate(Format.Components))
    Component = Swizzle(FirstSwizzle.next(N).read(Words));
  unsigned Number = Fields.Layout.read(Words);
  for (const ChannelLayout &Row : Layouts) {
    unsigned Place = Number - Row.*Layout.FormatNumber;
    if (Place >= (Fields.Number ? 1 : Row.Numbers.size()))
      continue;
    Format.Bits = Row.Bits;
    Format.Number = Fields.Number ? NumberFormat(Fields.Number->read(Words))
                                  : Row.Numbers[Place];
    if (is_contained(Row.Numbers, Format.Number))
      return Format;
  }
  return std::nullopt;
}

ImageLevel ImageDescriptor::level(unsigned Number) const {
  uint64_t TexelBytes = Format.bytes();
  ImageLevel Level = {Base, Size, RowPitch ? RowPitch : Size[0] * TexelBytes};
  for (; Number; --Number) {
    Level.Address = alignTo(Level.end(), ImageAlignment);
    for (unsigned Axis = 0; Axis < (Type == ImageType::Image3D ? 3 : 2); ++Axis)
      Level.Size[Axis] = std::max(Level.Size[Axis] / 2, 1u);
    Level.RowPitch = Level.Size[0] * TexelBytes;
  }
  return Level;
}

ImageWords ImageDescriptor::encode(const GpuInfo &Gpu) const {
  const DescriptorLayout &Layout = descriptorLayoutOf(Gpu);
  ImageWords Result = {};
  uint32_t *Words = Result.data();
  if (Type == ImageType::Buffer) {
    BufferBase.write(Words, Base);
    BufferStride.write(Words, Format.bytes());
    // ROCm counts bytes here, though the hardware compares the field with the
    // index. So nothing stops a fetch just beyond the end.
    BufferRecords.write(Words, std::min<uint64_t>(level(0).RowPitch, ~0u));
    writeFormat(Layout, Layout.BufferFormat, Format, Words);
    return Result;
  }
  assert(Base % ImageAlignment == 0 && "the image is not aligned");
  ImageBase.write(Words, Base / ImageAlignment);
  TypeField.write(Words, unsigned(Type));
  writeFormat(Layout, Layout.ImageFormat, Format, Words);
  for (auto [Where, Texels] : zip(Layout.Size, Size))
    Where.write(Words, Texels - 1);
  PitchField.write(Words, RowPitch);
  Layout.LastLevel.write(Words, Levels - 1);
  return Result;
}

std::optional<ImageDescriptor> ImageDescriptor::decode(const GpuInfo &Gpu,
                                                       const uint32_t *Words) {
  const DescriptorLayout &Layout = descriptorLayoutOf(Gpu);
  auto Type = ImageType(TypeField.read(Words));
  std::optional<TexelFormat> Format =
      readFormat(Layout, Layout.ImageFormat, Words);
  if (!Format || Type < ImageType::Image1D || Type > ImageType::Array2D)
    return std::nullopt;
  ImageDescriptor Image = {ImageBase.read(Words) * ImageAlignment, Type,
                           *Format};
  for (auto [Where, Texels] : zip(Layout.Size, Image.Size))
    Texels = Where.read(Words) + 1;
  Image.RowPitch = PitchField.read(Words);
  Image.Levels = Layout.LastLevel.read(Words) + 1;
  return Image;
}

std::optional<TexelFormat> decodeBufferFormat(const GpuInfo &Gpu,
                                              const uint32_t *Words) {
  const DescriptorLayout &Layout = descriptorLayoutOf(Gpu);
  if (BufferType.read(Words))
    return std::nullopt;
  return readFormat(Layout, Layout.BufferFormat, Words);
}

SamplerWords SamplerDescriptor::encode() const {
  SamplerWords Result = {};
  uint32_t *Words = Result.data();
  for (auto [Axis, Mode] : enumerate(Modes))
    FirstMode.next(Axis).write(Words, unsigned(Mode));
  Unnormalised.write(Words, !IsNormalised);
  MagnifyFilter.write(Words, IsLinear);
  MinifyFilter.write(Words, IsLinear);
  MipFilterField.write(Words, unsigned(BetweenLevels));
  return Result;
}

SamplerDescriptor SamplerDescriptor::decode(const uint32_t *Words) {
  SamplerDescriptor Sampler;
  for (auto [Axis, Mode] : enumerate(Sampler.Modes))
    Mode = AddressMode(FirstMode.next(Axis).read(Words));
  Sampler.IsNormalised = !Unnormalised.read(Words);
  Sampler.IsLinear = MagnifyFilter.read(Words);
  Sampler.BetweenLevels = MipFilter(MipFilterField.read(Words));
  return Sampler;
}

} // namespace wavecc::sim
