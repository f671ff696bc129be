//===- Arrays.cpp - Allocate and describe arrays of texels ----------------===//

#include "runtime/hip/Arrays.h"
#include "runtime/hip/Buffers.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/Stream.h"
#include "support/targets/ImageRules.h"

#include <climits>

using namespace wavecc;
using namespace wavecc::hip;
using sim::ImageType;

namespace {

/// HIP's headers show the program the first part.
struct MipmappedArray : hipMipmappedArray, Array {};

using ArrayTable = HandleTable<const Array, hipArray_t>;
using MipmapTable = HandleTable<const MipmappedArray, hipMipmappedArray_t>;

std::optional<ImageType> typeOf(const HIP_ARRAY3D_DESCRIPTOR &Shape) {
  if (Shape.Flags & hipArrayLayered) {
    if (!Shape.Depth)
      return std::nullopt;
    return Shape.Height ? ImageType::Array2D : ImageType::Array1D;
  }
  if (!Shape.Depth)
    return Shape.Height ? ImageType::Image2D : ImageType::Image1D;
  return Shape.Height ? std::optional(ImageType::Image3D) : std::nullopt;
}

hipError_t allocate(Array &New, const HIP_ARRAY3D_DESCRIPTOR &Shape,
                    unsigned Levels) {
  // ROCm refuses hipArrayCubemap.
  constexpr unsigned KnownFlags =
      hipArrayLayered | hipArraySurfaceLoadStore | hipArrayTextureGather;
  New.Shape = Shape;
  std::optional<ImageType> Type = typeOf(Shape);
  if (!New.format().isValid() || (Shape.Flags & ~KnownFlags) ||
      (Shape.Flags & hipArrayTextureGather && Type != ImageType::Image2D))
    return hipErrorInvalidValue;
  if (hipError_t Code = checkImageSupport())
    return Code;
  if (!Type)
    return hipErrorInvalidValue;
  New.Texels = {*Type,
                New.format().readAs(),
                {Shape.Width, std::max<size_t>(Shape.Height, 1),
                 std::max<size_t>(Shape.Depth, 1)},
                Levels};
  if (!New.Texels.fitsLimits())
    return hipErrorInvalidValue;
  void *Base = nullptr;
  if (hipError_t Code =
          buffers().allocate(&Base, New.Texels.bytes(), sim::MemoryKind::Device,
                             {}, sim::ImageAlignment))
    return Code;
  New.Texels.Base = static_cast<uint8_t *>(Base);
  New.Storage = {Base, [](void *Gone) { buffers().release(Gone); }};
  New.Owner = &currentDevice();
  return hipSuccess;
}

HIP_ARRAY3D_DESCRIPTOR shapeOf(const hipChannelFormatDesc &Description,
                               hipExtent Size, unsigned Flags) {
  auto [Element, Channels] = ChannelFormat::of(Description);
  return {Size.width, Size.height, Size.depth, Element, Channels, Flags};
}

/// Ends an entry point that answers a query about an array.
template <typename T, typename Function>
hipError_t describe(T *Out, hipArray_const_t Handle, Function Describe) {
  if (Handle && !Out)
    return result(hipErrorInvalidValue);
  std::shared_ptr<const Array> Found = findArray(Handle);
  return Found ? answer(Out, Describe(*Found)) : result(hipErrorInvalidHandle);
}

template <typename Table, typename Handle>
hipError_t destroy(Handle Doomed, hipError_t IfUnknown) {
  if (invalidateStrictCaptures())
    return result(hipErrorStreamCaptureUnsupported);
  auto Gone = global<Table>().remove(Doomed);
  if (!Gone)
    return result(Doomed ? IfUnknown : hipErrorInvalidValue);
  llvm::cantFail(Gone->Owner->finish());
  return result(hipSuccess);
}

int maxLinearBytes(const GpuInfo &Target) {
  return hasImages(Target) ? INT_MAX : 0;
}

} // namespace

std::shared_ptr<const Array> hip::findArray(hipArray_const_t Handle) {
  return global<ArrayTable>().find(const_cast<hipArray_t>(Handle));
}

std::shared_ptr<const Array> hip::findArray(hipMipmappedArray_const_t Handle) {
  return global<MipmapTable>().find(const_cast<hipMipmappedArray_t>(Handle));
}

hipError_t hip::checkImageSupport() {
  return hasImages(runtime().target()) ? hipSuccess : hipErrorNotSupported;
}

void hip::describeImageLimits(const GpuInfo &Target, hipDeviceProp_t &Out) {
  if (!hasImages(Target))
    return;
  constexpr int Side = device::MaxImageSide, Depth = device::MaxImageDepth;
  auto Set = [](std::initializer_list<int> Limits, int *Texture, int *Surface) {
    std::ranges::copy(Limits, Texture);
    std::ranges::copy(Limits, Surface);
  };
  Out.maxTexture1DLinear = Out.maxTexture1DMipmap = maxLinearBytes(Target);
  Set({Side}, &Out.maxTexture1D, &Out.maxSurface1D);
  Set({Side, Side}, Out.maxTexture2D, Out.maxSurface2D);
  Set({Side, Side, Depth}, Out.maxTexture3D, Out.maxSurface3D);
  Set({Side, Depth}, Out.maxTexture1DLayered, Out.maxSurface1DLayered);
  Set({Side, Side, Depth}, Out.maxTexture2DLayered, Out.maxSurface2DLayered);
}

extern "C" {

/// HIP 6.4's header declares this name with the parameters of another function.
[[gnu::visibility("default")]] hipError_t
getMaxLinearWidth(size_t *Texels, const hipChannelFormatDesc *Format,
                  int Ordinal) __asm__("hipDeviceGetTexture1DLinearMaxWidth");

hipError_t getMaxLinearWidth(size_t *Texels, const hipChannelFormatDesc *Format,
                             int Ordinal) {
  int Bytes = Format ? (Format->x + Format->y + Format->z + Format->w) / 8 : 0;
  if (Bytes <= 0)
    return result(hipErrorInvalidValue);
  return answerFor(Ordinal, Texels, maxLinearBytes(runtime().target()) / Bytes);
}

hipError_t hipArray3DCreate(hipArray_t *Out,
                            const HIP_ARRAY3D_DESCRIPTOR *Shape) {
  if (invalidateStrictCaptures())
    return result(hipErrorStreamCaptureUnsupported);
  if (!Out || !Shape)
    return result(hipErrorInvalidValue);
  auto New = std::make_shared<Array>();
  hipError_t Code = allocate(*New, *Shape, /*Levels=*/1);
  return Code ? result(Code) : answer(Out, global<ArrayTable>().add(New));
}

hipError_t hipArrayCreate(hipArray_t *Out, const HIP_ARRAY_DESCRIPTOR *Flat) {
  if (!Flat)
    return result(hipErrorInvalidValue);
  HIP_ARRAY3D_DESCRIPTOR Shape = {Flat->Width, Flat->Height, 0, Flat->Format,
                                  Flat->NumChannels};
  return hipArray3DCreate(Out, &Shape);
}

hipError_t hipMalloc3DArray(hipArray_t *Out, const hipChannelFormatDesc *Format,
                            hipExtent Size, unsigned Flags) {
  if (!Format)
    return result(hipErrorInvalidValue);
  HIP_ARRAY3D_DESCRIPTOR Shape = shapeOf(*Format, Size, Flags);
  return hipArray3DCreate(Out, &Shape);
}

hipError_t hipMallocArray(hipArray_t *Out, const hipChannelFormatDesc *Format,
                          size_t Width, size_t Height, unsigned Flags) {
  return hipMalloc3DArray(Out, Format, {Width, Height, 0}, Flags);
}

hipError_t hipFreeArray(hipArray_t Handle) {
  return destroy<ArrayTable>(Handle, hipErrorContextIsDestroyed);
}

hipError_t hipArrayDestroy(hipArray_t Handle) { return hipFreeArray(Handle); }

hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR *Out,
                                   hipArray_t Handle) {
  return describe(Out, Handle, [](const Array &Found) { return Found.Shape; });
}

hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR *Out, hipArray_t Handle) {
  return describe(Out, Handle, [](const Array &Found) {
    const HIP_ARRAY3D_DESCRIPTOR &Shape = Found.Shape;
    return HIP_ARRAY_DESCRIPTOR{Shape.Width, Shape.Height, Shape.Format,
                                Shape.NumChannels};
  });
}

hipError_t hipGetChannelDesc(hipChannelFormatDesc *Out,
                             hipArray_const_t Handle) {
  if (!Out)
    return result(hipErrorInvalidValue);
  return describe(Out, Handle, [](const Array &Found) {
    return Found.format().description();
  });
}

hipError_t hipArrayGetInfo(hipChannelFormatDesc *Format, hipExtent *Size,
                           unsigned *Flags, hipArray_t Handle) {
  std::shared_ptr<const Array> Found = findArray(Handle);
  if (!Found)
    return result(hipErrorInvalidHandle);
  if (Format)
    *Format = Found->format().description();
  if (Size)
    *Size = {Found->Shape.Width, Found->Shape.Height, Found->Shape.Depth};
  if (Flags)
    *Flags = Found->Shape.Flags;
  return result(hipSuccess);
}

hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t *Out,
                                   HIP_ARRAY3D_DESCRIPTOR *Shape,
                                   unsigned Levels) {
  if (invalidateStrictCaptures())
    return result(hipErrorStreamCaptureUnsupported);
  if (hipError_t Code = checkImageSupport())
    return result(Code);
  if (!Out || !Shape)
    return result(hipErrorInvalidValue);
  auto New = std::make_shared<MipmappedArray>();
  if (hipError_t Code = allocate(*New, *Shape, std::max(Levels, 1u)))
    return result(Code);
  static_cast<hipMipmappedArray &>(*New) = {
      .data = New->Texels.Base,
      .desc = New->Array::format().description(),
      .width = unsigned(Shape->Width),
      .height = unsigned(Shape->Height),
      .depth = unsigned(Shape->Depth),
      .max_mipmap_level = New->Texels.Levels - 1,
      .flags = Shape->Flags,
      .format = Shape->Format,
      .num_channels = Shape->NumChannels};
  return answer(Out, global<MipmapTable>().add(New));
}

hipError_t hipMallocMipmappedArray(hipMipmappedArray_t *Out,
                                   const hipChannelFormatDesc *Format,
                                   hipExtent Size, unsigned Levels,
                                   unsigned Flags) {
  if (!Out || !Format)
    return result(hipErrorInvalidValue);
  HIP_ARRAY3D_DESCRIPTOR Shape = shapeOf(*Format, Size, Flags);
  return hipMipmappedArrayCreate(Out, &Shape, Levels);
}

hipError_t hipFreeMipmappedArray(hipMipmappedArray_t Handle) {
  return destroy<MipmapTable>(Handle, hipErrorInvalidValue);
}

hipError_t hipMipmappedArrayDestroy(hipMipmappedArray_t Handle) {
  return hipFreeMipmappedArray(Handle);
}

hipError_t hipGetMipmappedArrayLevel(hipArray_t *Out,
                                     hipMipmappedArray_const_t Handle,
                                     unsigned Number) {
  if (Out && !Handle)
    return result(hipErrorInvalidHandle);
  std::shared_ptr<const Array> Whole = findArray(Handle);
  if (!Out || !Whole || Number >= Whole->Texels.Levels)
    return result(hipErrorInvalidValue);
  Array Level = {Whole->Shape, Whole->Texels.level(Number), nullptr,
                 Whole->Owner};
  HIP_ARRAY3D_DESCRIPTOR &Shape = Level.Shape;
  for (auto [Stated, Texels] :
       llvm::zip(std::array{&Shape.Width, &Shape.Height, &Shape.Depth},
                 Level.Texels.Size))
    *Stated = std::min<size_t>(*Stated, Texels);
  return answer(Out, global<ArrayTable>().add(std::make_shared<Array>(Level)));
}

hipError_t hipMipmappedArrayGetLevel(hipArray_t *Out,
                                     hipMipmappedArray_t Handle,
                                     unsigned Number) {
  return hipGetMipmappedArrayLevel(Out, Handle, Number);
}

} // extern "C"
