//===- ImageObject.h - A memory object that is an image -------------------===//

#ifndef WAVECC_RUNTIME_OPENCL_IMAGEOBJECT_H
#define WAVECC_RUNTIME_OPENCL_IMAGEOBJECT_H

#include "runtime/device/Image.h"
#include "runtime/opencl/Memory.h"

namespace wavecc::opencl {

/// Texels in rows and slices, outside an image. A layer counts as a slice.
struct LinearTexels {
  uint8_t *Start = nullptr;
  uint64_t RowPitch = 0, SlicePitch = 0;
};

/// Unless it is made from a buffer it has storage of its own, also with
/// CL_MEM_USE_HOST_PTR, as in ROCm.
struct ImageObject : MemoryObject {
  using MemoryObject::MemoryObject;

  cl_image_format Format = {};
  device::Image Texels;
  /// Where HostPointer is, if it has one, and otherwise the storage.
  LinearTexels Mapped;
  std::unique_ptr<device::Descriptors> Descriptors;

  bool hasSlices() const {
    return Type == CL_MEM_OBJECT_IMAGE3D || hasLayers();
  }
  bool hasLayers() const {
    return Type == CL_MEM_OBJECT_IMAGE1D_ARRAY ||
           Type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }
};

using ImageRef = std::shared_ptr<ImageObject>;

/// Null unless \p Handle is an image.
ImageRef findImage(cl_mem Handle);

/// Some texels of an image.
struct Box {
  device::Texels3 Origin, Extent;
};

/// Gives a pitch of zero its default. Returns nothing if one is too small, or
/// if no memory could hold the texels.
std::optional<LinearTexels> layOut(const device::Image &Texels,
                                   device::Texels3 Extent, LinearTexels Given);
/// From the program's memory, or a buffer, into the image.
std::vector<device::Copy> copiesInto(const device::Image &Texels,
                                     const Box &Part, const LinearTexels &From);

void addImageTransfers(cl_icd_dispatch &Table);

} // namespace wavecc::opencl

#endif // WAVECC_RUNTIME_OPENCL_IMAGEOBJECT_H
