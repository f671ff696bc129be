//===- Arrays.h - HIP's arrays of texels ----------------------------------===//

#ifndef WAVECC_RUNTIME_HIP_ARRAYS_H
#define WAVECC_RUNTIME_HIP_ARRAYS_H

#include "runtime/hip/ChannelFormat.h"
#include "runtime/hip/Operation.h"

namespace wavecc::hip {

struct Array {
  /// As the program gave it, with zero for an axis that it lacks.
  HIP_ARRAY3D_DESCRIPTOR Shape;
  device::Image Texels;
  /// Frees the buffer. Null in a level of a mipmapped array.
  std::shared_ptr<void> Storage;
  device::Device *Owner = nullptr;

  ChannelFormat format() const { return {Shape.Format, Shape.NumChannels}; }
};

// Null for an invalid handle.
std::shared_ptr<const Array> findArray(hipArray_const_t Handle);
std::shared_ptr<const Array> findArray(hipMipmappedArray_const_t Handle);

/// hipErrorNotSupported on a target without images.
hipError_t checkImageSupport();
void describeImageLimits(const GpuInfo &Target, hipDeviceProp_t &Out);

// A Copy that has an array counts its width in texels, and so the array's
// position.

/// \p InBytes counts both in bytes.
Copy countedInTexels(Copy InBytes);
hipError_t checkArrays(const Copy &Work);
/// The same copy between pointers. A freed array gives a null pointer.
Copy withoutArrays(Copy Work);

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_ARRAYS_H
