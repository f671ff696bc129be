//===- ChannelFormat.h - HIP's three ways to name a texel's format --------===//

#ifndef WAVECC_RUNTIME_HIP_CHANNELFORMAT_H
#define WAVECC_RUNTIME_HIP_CHANNELFORMAT_H

#include "runtime/device/Image.h"
#include "runtime/hip/Hip.h"

namespace wavecc::hip {

/// The driver API's way. What is made from a name that means no format is not
/// valid, and gives such names in turn.
struct ChannelFormat {
  hipArray_Format Element = HIP_AD_FORMAT_UNSIGNED_INT8;
  unsigned Channels = 0;

  static ChannelFormat of(const hipChannelFormatDesc &Description);
  static ChannelFormat of(hipResourceViewFormat View);

  bool isValid() const;
  hipChannelFormatDesc description() const;
  hipResourceViewFormat view() const;
  /// How a texture with these settings reads it. It must be valid.
  device::ImageFormat readAs(hipTextureReadMode Mode = hipReadModeElementType,
                             bool IsSrgb = false) const;
};

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_CHANNELFORMAT_H
