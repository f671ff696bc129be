//===- Image.h - Texels in a buffer, and their descriptors ----------------===//
//
// An image is only a view: the API allocates its buffer, and copies to and from
// it with the queue's ordinary commands.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_DEVICE_IMAGE_H
#define WAVECC_RUNTIME_DEVICE_IMAGE_H

#include "runtime/device/Transfer.h"
#include "runtime/machine/ImageDescriptor.h"

namespace wavecc::sim {
class DeviceMemory;
} // namespace wavecc::sim

namespace wavecc::device {

class Device;

// What ROCm states as the limits of an image.
inline constexpr uint64_t MaxImageSide = 16384;
/// Also the most layers.
inline constexpr uint64_t MaxImageDepth = 8192;
inline constexpr uint64_t MaxBufferTexels = UINT32_MAX;

// The device libraries read these two from a descriptor, with HSA's values.
enum class ChannelOrder : uint8_t {
  A,
  R,
  Rg = 3,
  Ra = 5,
  Rgb,
  Rgba = 8,
  Bgra,
  Argb,
  Srgba = 14,
  Intensity = 16,
  Luminance,
};

enum class ChannelType : uint8_t {
  Snorm8,
  Snorm16,
  Unorm8,
  Unorm16,
  Unorm101010 = 7,
  Sint8,
  Sint16,
  Sint32,
  Uint8,
  Uint16,
  Uint32,
  Half,
  Float,
};

struct ImageFormat {
  ChannelOrder Order = ChannelOrder::R;
  ChannelType Type = ChannelType::Float;

  /// Whether ROCm has images of this format and \p Shape. The other members
  /// need that of some shape.
  bool isSupported(sim::ImageType Shape) const;
  sim::TexelFormat texel() const;
  unsigned bytes() const { return texel().bytes(); }
  bool operator==(const ImageFormat &) const = default;
};

/// Columns, rows, and slices or layers.
using Texels3 = std::array<uint64_t, 3>;

struct Image {
  sim::ImageType Type = sim::ImageType::Image2D;
  ImageFormat Format;
  /// One along an axis that it lacks.
  Texels3 Size = {1, 1, 1};
  unsigned Levels = 1;
  /// Aligned to sim::ImageAlignment, unless the type is Buffer.
  uint8_t *Base = nullptr;
  /// In bytes. Zero if the rows have no gaps.
  uint32_t RowPitch = 0;

  /// Whether its size and its levels are within the limits. The other members
  /// need that.
  bool fitsLimits() const;
  /// From the first texel to the end of the last, in all levels.
  uint64_t bytes() const;
  uint64_t rowPitch() const { return descriptor().level(0).RowPitch; }
  uint64_t slicePitch() const { return descriptor().level(0).slicePitch(); }
  /// One mip level as an image of its own.
  Image level(unsigned Number) const;

  bool contains(Texels3 Origin, Texels3 Extent) const;
  CopyRegion regionAt(Texels3 Origin) const;

  sim::ImageDescriptor descriptor() const;
};

/// The memory through which a kernel knows an image, a sampler or both.
class Descriptors {
public:
  /// Returns null if there is no room. \p Owner must have its target.
  static std::unique_ptr<Descriptors>
  create(Device &Owner, const std::optional<Image> &Texels,
         const std::optional<sim::SamplerDescriptor> &Sampler);
  Descriptors(const Descriptors &) = delete;
  ~Descriptors();

  /// What OpenCL passes for an image. It is also HIP's texture or surface
  /// object, whose sampler the headers expect just after the image.
  void *image() const;
  void *sampler() const;

private:
  struct Layout;

  Descriptors(sim::DeviceMemory &Memory, Layout *Words)
      : Memory(Memory), Words(Words) {}

  sim::DeviceMemory &Memory;
  Layout *Words;
};

} // namespace wavecc::device

#endif // WAVECC_RUNTIME_DEVICE_IMAGE_H
