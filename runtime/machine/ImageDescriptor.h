//===- ImageDescriptor.h - What tells the texture unit about an image -----===//
//
// The ISA manuals call these the image resource (T#), the buffer resource (V#)
// and the sampler (S#). Their fields are where the hardware has them, because
// ROCm's device libraries read some and make samplers of their own.
//
// Texels are never tiled here. They lie in rows, the rows in slices, and the
// slices in mip levels, from the largest level to the smallest.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_IMAGEDESCRIPTOR_H
#define WAVECC_RUNTIME_MACHINE_IMAGEDESCRIPTOR_H

#include <array>
#include <cstdint>
#include <optional>

namespace wavecc {
struct GpuInfo;
} // namespace wavecc

namespace wavecc::sim {

/// A descriptor has no room for the lower bits of an image's address.
inline constexpr uint64_t ImageAlignment = 256;

/// How a channel's bits stand for a number. The values are those of gfx9.
enum class NumberFormat : uint8_t {
  Unorm,
  Snorm,
  /// An integer that is read as a float.
  Uscaled,
  Sscaled,
  Uint,
  Sint,
  Float = 7,
  /// Unorm, with sRGB's transfer function in all channels but the fourth.
  Srgb = 9,
};

/// What one of an instruction's four components stands for.
enum class Swizzle : uint8_t { Zero, One, X = 4, Y, Z, W };

struct TexelFormat {
  /// Of the channels X to W, from the lowest bit up. Zero for one it lacks.
  std::array<uint8_t, 4> Bits = {};
  NumberFormat Number = NumberFormat::Unorm;
  std::array<Swizzle, 4> Components = {Swizzle::X, Swizzle::Y, Swizzle::Z,
                                       Swizzle::W};

  unsigned firstBit(unsigned Channel) const {
    unsigned Sum = 0;
    for (unsigned Before = 0; Before < Channel; ++Before)
      Sum += Bits[Before];
    return Sum;
  }
  unsigned bytes() const { return firstBit(4) / 8; }
  bool isInteger() const {
    return Number == NumberFormat::Uint || Number == NumberFormat::Sint;
  }
  /// The channel that a load puts in \p Component, unless that is a constant.
  std::optional<unsigned> channelOf(unsigned Component) const {
    unsigned Channel = unsigned(Components[Component]) - unsigned(Swizzle::X);
    return Channel < 4 && Bits[Channel] ? std::optional(Channel) : std::nullopt;
  }
  /// The component that a store puts in \p Channel, if any.
  std::optional<unsigned> componentOf(unsigned Channel) const {
    for (unsigned Component = 0; Component < 4; ++Component)
      if (channelOf(Component) == Channel)
        return Component;
    return std::nullopt;
  }
};

/// The values are the descriptor's.
enum class ImageType : uint8_t {
  Buffer = 0,
  Image1D = 8,
  Image2D,
  Image3D,
  Cube,
  Array1D,
  Array2D,
};

struct ImageLevel {
  uint64_t Address = 0;
  /// In texels. The third counts slices, layers or faces.
  std::array<uint32_t, 3> Size = {};
  uint64_t RowPitch = 0;

  uint64_t slicePitch() const { return RowPitch * Size[1]; }
  uint64_t end() const { return Address + slicePitch() * Size[2]; }
};

using ImageWords = std::array<uint32_t, 8>;
using SamplerWords = std::array<uint32_t, 4>;

struct ImageDescriptor {
  uint64_t Base = 0;
  ImageType Type = ImageType::Image2D;
  TexelFormat Format;
  /// As in ImageLevel, of the first. A buffer has only a width.
  std::array<uint32_t, 3> Size = {1, 1, 1};
  /// Of the first level, in bytes. Zero if its rows have no gaps.
  uint32_t RowPitch = 0;
  unsigned Levels = 1;

  ImageLevel level(unsigned Number) const;

  /// The hardware must have the format. A buffer uses only four of the words.
  ImageWords encode(const GpuInfo &Gpu) const;
  /// Nothing for a buffer, and for a type or a format that is not simulated.
  static std::optional<ImageDescriptor> decode(const GpuInfo &Gpu,
                                               const uint32_t *Words);
};

/// The same for the four words of a buffer's descriptor.
std::optional<TexelFormat> decodeBufferFormat(const GpuInfo &Gpu,
                                              const uint32_t *Words);

/// What lies beyond an image's edge. The values are the descriptor's.
enum class AddressMode : uint8_t { Wrap, Mirror, ClampToEdge, Border = 6 };
enum class MipFilter : uint8_t { None, Point, Linear };

struct SamplerDescriptor {
  std::array<AddressMode, 3> Modes = {};
  /// Coordinates run from 0 to 1, rather than counting texels.
  bool IsNormalised = false;
  bool IsLinear = false;
  MipFilter BetweenLevels = MipFilter::None;

  SamplerWords encode() const;
  static SamplerDescriptor decode(const uint32_t *Words);
};

} // namespace wavecc::sim

#endif
