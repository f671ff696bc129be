//===- Images.cpp - Create and describe images and samplers ---------------===//

#include "runtime/opencl/Images.h"
#include "runtime/opencl/ImageObject.h"
#include "support/targets/ImageRules.h"

using namespace wavecc;
using namespace wavecc::opencl;
using device::ChannelOrder;
using device::ChannelType;
using sim::ImageType;

namespace {

/// ROCm's limit for OpenCL, which is lower than the hardware's.
constexpr size_t MaxBufferTexels = 1 << 27;

constexpr std::pair<cl_channel_order, ChannelOrder> Orders[] = {
    {CL_R, ChannelOrder::R},
    {CL_A, ChannelOrder::A},
    {CL_RG, ChannelOrder::Rg},
    {CL_RA, ChannelOrder::Ra},
    {CL_RGB, ChannelOrder::Rgb},
    {CL_RGBA, ChannelOrder::Rgba},
    {CL_BGRA, ChannelOrder::Bgra},
    {CL_ARGB, ChannelOrder::Argb},
    {CL_INTENSITY, ChannelOrder::Intensity},
    {CL_LUMINANCE, ChannelOrder::Luminance},
    {CL_sRGBA, ChannelOrder::Srgba}};

constexpr std::pair<cl_channel_type, ChannelType> Types[] = {
    {CL_SNORM_INT8, ChannelType::Snorm8},
    {CL_SNORM_INT16, ChannelType::Snorm16},
    {CL_UNORM_INT8, ChannelType::Unorm8},
    {CL_UNORM_INT16, ChannelType::Unorm16},
    {CL_UNORM_INT_101010, ChannelType::Unorm101010},
    {CL_SIGNED_INT8, ChannelType::Sint8},
    {CL_SIGNED_INT16, ChannelType::Sint16},
    {CL_SIGNED_INT32, ChannelType::Sint32},
    {CL_UNSIGNED_INT8, ChannelType::Uint8},
    {CL_UNSIGNED_INT16, ChannelType::Uint16},
    {CL_UNSIGNED_INT32, ChannelType::Uint32},
    {CL_HALF_FLOAT, ChannelType::Half},
    {CL_FLOAT, ChannelType::Float}};

constexpr std::pair<cl_mem_object_type, ImageType> Shapes[] = {
    {CL_MEM_OBJECT_IMAGE1D, ImageType::Image1D},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, ImageType::Buffer},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, ImageType::Array1D},
    {CL_MEM_OBJECT_IMAGE2D, ImageType::Image2D},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, ImageType::Array2D},
    {CL_MEM_OBJECT_IMAGE3D, ImageType::Image3D}};

/// Beyond the edge, CL_ADDRESS_NONE is undefined. ROCm wraps.
constexpr std::pair<cl_addressing_mode, sim::AddressMode> AddressModes[] = {
    {CL_ADDRESS_NONE, sim::AddressMode::Wrap},
    {CL_ADDRESS_CLAMP_TO_EDGE, sim::AddressMode::ClampToEdge},
    {CL_ADDRESS_CLAMP, sim::AddressMode::Border},
    {CL_ADDRESS_REPEAT, sim::AddressMode::Wrap},
    {CL_ADDRESS_MIRRORED_REPEAT, sim::AddressMode::Mirror}};

template <typename T, size_t Count>
std::optional<T> lookUp(const std::pair<cl_uint, T> (&Table)[Count],
                        cl_uint Name) {
  for (auto [Each, Meaning] : Table)
    if (Each == Name)
      return Meaning;
  return std::nullopt;
}

/// Whether the specification allows it, supported or not.
bool isWellFormed(const cl_image_format &Format) {
  auto [Order, Type] = Format;
  if (Order < CL_R || Order > CL_ABGR || Type < CL_SNORM_INT8 ||
      Type > CL_UNORM_INT24)
    return false;
  bool IsPacked = Type >= CL_UNORM_SHORT_565 && Type <= CL_UNORM_INT_101010;
  if (IsPacked || Order == CL_RGB || Order == CL_RGBx)
    return IsPacked && (Order == CL_RGB || Order == CL_RGBx);
  // ROCm has all that is allowed of the other orders that it knows.
  auto Known = lookUp(Orders, Order);
  auto Channel = lookUp(Types, Type);
  return !Known ||
         (Channel && device::ImageFormat{*Known, *Channel}.isSupported(
                         ImageType::Image2D));
}

std::optional<device::ImageFormat> supportedFormat(const cl_image_format &Given,
                                                   ImageType Shape,
                                                   cl_mem_flags Flags) {
  auto Order = lookUp(Orders, Given.image_channel_order);
  auto Type = lookUp(Types, Given.image_channel_data_type);
  if (!hasImages() || !Order || !Type ||
      (Order == ChannelOrder::Srgba && !(Flags & CL_MEM_READ_ONLY)))
    return std::nullopt;
  device::ImageFormat Format = {*Order, *Type};
  return Format.isSupported(Shape) ? std::optional(Format) : std::nullopt;
}

cl_int getSupportedFormats(cl_context Handle, cl_mem_flags Flags,
                           cl_mem_object_type Type, cl_uint Room,
                           cl_image_format *Out, cl_uint *Count) {
  if (!find<Context>(Handle))
    return CL_INVALID_CONTEXT;
  std::optional<ImageType> Shape = lookUp(Shapes, Type);
  if (!Shape || (Out && !Room) ||
      checkMemoryFlags(Flags, nullptr) == CL_INVALID_VALUE)
    return CL_INVALID_VALUE;
  std::vector<cl_image_format> All;
  for (cl_channel_order Order : llvm::make_first_range(Orders))
    for (cl_channel_type Channel : llvm::make_first_range(Types))
      if (supportedFormat({Order, Channel}, *Shape, Flags))
        All.push_back({Order, Channel});
  if (Out)
    llvm::copy(llvm::ArrayRef(All).take_front(Room), Out);
  if (Count)
    *Count = All.size();
  return CL_SUCCESS;
}

device::Texels3 sizeOf(ImageType Shape, const cl_image_desc &Given) {
  switch (Shape) {
  case ImageType::Array1D:
    return {Given.image_width, 1, Given.image_array_size};
  case ImageType::Image2D:
    return {Given.image_width, Given.image_height, 1};
  case ImageType::Array2D:
    return {Given.image_width, Given.image_height, Given.image_array_size};
  case ImageType::Image3D:
    return {Given.image_width, Given.image_height, Given.image_depth};
  default:
    return {Given.image_width, 1, 1};
  }
}

cl_int readTexels(const cl_image_format *Format, const cl_image_desc *Given,
                  cl_mem_flags Flags, device::Image &Texels) {
  if (!Format || !isWellFormed(*Format))
    return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
  auto Shape = Given ? lookUp(Shapes, Given->image_type) : std::nullopt;
  if (!Shape || Given->num_mip_levels || Given->num_samples ||
      (Shape == ImageType::Buffer) != (Given->buffer != nullptr))
    return CL_INVALID_IMAGE_DESCRIPTOR;
  Texels = {.Type = *Shape, .Size = sizeOf(*Shape, *Given)};
  if (!Texels.fitsLimits() || Texels.Size[0] > MaxBufferTexels)
    return CL_INVALID_IMAGE_SIZE;
  auto Supported = supportedFormat(*Format, *Shape, Flags);
  if (!Supported)
    return CL_IMAGE_FORMAT_NOT_SUPPORTED;
  Texels.Format = *Supported;
  return CL_SUCCESS;
}

cl_int placeInBuffer(ImageObject &New, const MemoryRef &Buffer) {
  if (!Buffer->contains(0, New.Size))
    return CL_INVALID_IMAGE_DESCRIPTOR;
  New.alias(Buffer, 0);
  New.Texels.Base = New.Address;
  New.Mapped = {New.HostPointer ? New.HostPointer : New.Address, New.Size,
                New.Size};
  return CL_SUCCESS;
}

cl_int placeOnDevice(ImageObject &New, const cl_image_desc &Given, void *Host) {
  device::Image &Texels = New.Texels;
  LinearTexels Stated = {static_cast<uint8_t *>(Host), Given.image_row_pitch,
                         New.hasSlices() ? Given.image_slice_pitch : 0};
  std::optional<LinearTexels> OnHost = layOut(Texels, Texels.Size, Stated);
  if (!OnHost || (!Host && (Stated.RowPitch || Stated.SlicePitch)) ||
      OnHost->RowPitch % Texels.Format.bytes() ||
      OnHost->SlicePitch % OnHost->RowPitch)
    return CL_INVALID_IMAGE_DESCRIPTOR;

  device::Device &Gpu = New.Owner->Devices.front()->gpu();
  std::optional<device::Buffer> Room;
  if (New.Size <= MaxAllocationBytes)
    Room = Gpu.platform().Buffers.allocate(
        Gpu, New.Size, sim::MemoryKind::Device, sim::ImageAlignment);
  if (!Room)
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  New.Address = Texels.Base = Room->Base;
  New.Mapped = {New.Address, Texels.rowPitch(), Texels.slicePitch()};
  if (New.Flags & CL_MEM_USE_HOST_PTR) {
    New.Mapped = *OnHost;
    New.HostPointer = OnHost->Start;
  }
  if (!Host)
    return CL_SUCCESS;
  for (const device::Copy &Each :
       copiesInto(Texels, {{}, Texels.Size}, *OnHost)) {
    if (!device::isValid(Gpu.platform(), Each))
      return CL_INVALID_HOST_PTR;
    llvm::cantFail(device::execute(Gpu.platform(), Each));
  }
  return CL_SUCCESS;
}

cl_mem createImage(cl_context Handle, cl_mem_flags Flags,
                   const cl_image_format *Format, const cl_image_desc *Given,
                   void *Host, cl_int *Status) {
  ContextRef Owner = find<Context>(Handle);
  if (!Owner)
    return failure(Status, CL_INVALID_CONTEXT);
  if (!hasImages())
    return failure(Status, CL_INVALID_OPERATION);
  if (cl_int Code = checkMemoryFlags(Flags, Host))
    return failure(Status, Code);
  device::Image Texels;
  if (cl_int Code = readTexels(Format, Given, Flags, Texels))
    return failure(Status, Code);
  MemoryRef Buffer = find<MemoryObject>(Given->buffer);
  if (Given->buffer && (!Buffer || Buffer->Type != CL_MEM_OBJECT_BUFFER ||
                        Buffer->Owner != Owner))
    return failure(Status, CL_INVALID_IMAGE_DESCRIPTOR);
  if (cl_int Code = Buffer ? inheritMemoryFlags(*Buffer, Flags) : CL_SUCCESS)
    return failure(Status, Code);

  auto New = std::make_shared<ImageObject>(Owner, Given->image_type,
                                           Flags ? Flags : CL_MEM_READ_WRITE,
                                           Texels.bytes());
  New->Format = *Format;
  New->Texels = Texels;
  if (cl_int Code = Buffer ? placeInBuffer(*New, Buffer)
                           : placeOnDevice(*New, *Given, Host))
    return failure(Status, Code);
  New->Descriptors = device::Descriptors::create(Owner->Devices.front()->gpu(),
                                                 New->Texels, std::nullopt);
  if (!New->Descriptors)
    return failure(Status, CL_OUT_OF_RESOURCES);
  return publish(New, Status);
}

/// OpenCL 1.1 has no descriptor, and so another code for a bad pitch.
cl_mem createOldImage(cl_context Handle, cl_mem_flags Flags,
                      const cl_image_format *Format, const cl_image_desc &Given,
                      void *Host, cl_int *Status) {
  cl_int Code = CL_SUCCESS;
  cl_mem New = createImage(Handle, Flags, Format, &Given, Host, &Code);
  setStatus(Status,
            Code == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : Code);
  return New;
}

cl_mem createImage2D(cl_context Handle, cl_mem_flags Flags,
                     const cl_image_format *Format, size_t Width, size_t Height,
                     size_t RowPitch, void *Host, cl_int *Status) {
  return createOldImage(Handle, Flags, Format,
                        {CL_MEM_OBJECT_IMAGE2D, Width, Height, 1, 1, RowPitch},
                        Host, Status);
}

cl_mem createImage3D(cl_context Handle, cl_mem_flags Flags,
                     const cl_image_format *Format, size_t Width, size_t Height,
                     size_t Depth, size_t RowPitch, size_t SlicePitch,
                     void *Host, cl_int *Status) {
  // This function has no images of one slice.
  return createOldImage(Handle, Flags, Format,
                        {CL_MEM_OBJECT_IMAGE3D, Width, Height,
                         Depth > 1 ? Depth : 0, 1, RowPitch, SlicePitch},
                        Host, Status);
}

cl_int getImageInfo(cl_mem Handle, cl_image_info Name, size_t Room, void *Out,
                    size_t *Size) {
  ImageRef Self = findImage(Handle);
  if (!Self)
    return CL_INVALID_MEM_OBJECT;
  const Answer Reply{Room, Out, Size};
  const device::Image &Texels = Self->Texels;
  bool IsVolume = Texels.Type == ImageType::Image3D;
  bool HasRows = IsVolume || Texels.Type == ImageType::Image2D ||
                 Texels.Type == ImageType::Array2D;
  switch (Name) {
  case CL_IMAGE_FORMAT:
    return Reply.as<cl_image_format>(Self->Format);
  case CL_IMAGE_ELEMENT_SIZE:
    return Reply.as<size_t>(Texels.Format.bytes());
  case CL_IMAGE_ROW_PITCH:
    return Reply.as<size_t>(Self->Mapped.RowPitch);
  case CL_IMAGE_SLICE_PITCH:
    return Reply.as<size_t>(Self->hasSlices() ? Self->Mapped.SlicePitch : 0);
  case CL_IMAGE_WIDTH:
    return Reply.as<size_t>(Texels.Size[0]);
  case CL_IMAGE_HEIGHT:
    return Reply.as<size_t>(HasRows ? Texels.Size[1] : 0);
  case CL_IMAGE_DEPTH:
    return Reply.as<size_t>(IsVolume ? Texels.Size[2] : 0);
  case CL_IMAGE_ARRAY_SIZE:
    return Reply.as<size_t>(Self->hasLayers() ? Texels.Size[2] : 0);
  case CL_IMAGE_BUFFER:
    return Reply.as<cl_mem>(Self->Parent ? Self->Parent->handle() : nullptr);
  case CL_IMAGE_NUM_MIP_LEVELS:
  case CL_IMAGE_NUM_SAMPLES:
    return Reply.as<cl_uint>(0);
  default:
    return CL_INVALID_VALUE;
  }
}

struct Sampler : ObjectOf<cl_sampler, CL_INVALID_SAMPLER> {
  ContextRef Owner;
  cl_bool IsNormalised = CL_FALSE;
  cl_addressing_mode Addressing = 0;
  cl_filter_mode Filter = 0;
  std::unique_ptr<device::Descriptors> Descriptors;
};

cl_sampler createSampler(cl_context Handle, cl_bool IsNormalised,
                         cl_addressing_mode Addressing, cl_filter_mode Filter,
                         cl_int *Status) {
  auto New = std::make_shared<Sampler>();
  New->Owner = find<Context>(Handle);
  if (!New->Owner)
    return failure(Status, CL_INVALID_CONTEXT);
  if (!hasImages())
    return failure(Status, CL_INVALID_OPERATION);
  std::optional<sim::AddressMode> Mode = lookUp(AddressModes, Addressing);
  if (!Mode || (Filter != CL_FILTER_NEAREST && Filter != CL_FILTER_LINEAR))
    return failure(Status, CL_INVALID_VALUE);
  New->IsNormalised = IsNormalised ? CL_TRUE : CL_FALSE;
  New->Addressing = Addressing;
  New->Filter = Filter;
  New->Descriptors = device::Descriptors::create(
      New->Owner->Devices.front()->gpu(), std::nullopt,
      sim::SamplerDescriptor{.Modes = {*Mode, *Mode, *Mode},
                             .IsNormalised = IsNormalised != CL_FALSE,
                             .IsLinear = Filter == CL_FILTER_LINEAR});
  if (!New->Descriptors)
    return failure(Status, CL_OUT_OF_RESOURCES);
  return publish(New, Status);
}

cl_int getSamplerInfo(cl_sampler Handle, cl_sampler_info Name, size_t Room,
                      void *Out, size_t *Size) {
  std::shared_ptr<Sampler> Self = find<Sampler>(Handle);
  if (!Self)
    return CL_INVALID_SAMPLER;
  const Answer Reply{Room, Out, Size};
  switch (Name) {
  case CL_SAMPLER_REFERENCE_COUNT:
    return Reply.as<cl_uint>(Self->referenceCount());
  case CL_SAMPLER_CONTEXT:
    return Reply.as<cl_context>(Self->Owner->handle());
  case CL_SAMPLER_NORMALIZED_COORDS:
    return Reply.as<cl_bool>(Self->IsNormalised);
  case CL_SAMPLER_ADDRESSING_MODE:
    return Reply.as<cl_addressing_mode>(Self->Addressing);
  case CL_SAMPLER_FILTER_MODE:
    return Reply.as<cl_filter_mode>(Self->Filter);
  default:
    return CL_INVALID_VALUE;
  }
}

} // namespace

ImageRef opencl::findImage(cl_mem Handle) {
  MemoryRef Found = find<MemoryObject>(Handle);
  if (!Found || Found->Type == CL_MEM_OBJECT_BUFFER)
    return nullptr;
  return std::static_pointer_cast<ImageObject>(Found);
}

bool opencl::hasImages() { return wavecc::hasImages(target()); }

cl_int opencl::describeImageSupport(cl_device_info Name, const Answer &Reply) {
  auto IfAny = [](size_t Limit) { return hasImages() ? Limit : 0; };
  // The counts of arguments are ROCm's, and nothing here enforces them.
  switch (Name) {
  case CL_DEVICE_IMAGE_SUPPORT:
    return Reply.as<cl_bool>(hasImages());
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    return Reply.as<cl_uint>(IfAny(128));
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    return Reply.as<cl_uint>(IfAny(8));
  case CL_DEVICE_MAX_SAMPLERS:
    return Reply.as<cl_uint>(IfAny(16));
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    return Reply.as<size_t>(IfAny(device::MaxImageSide));
  case CL_DEVICE_IMAGE3D_MAX_DEPTH:
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
    return Reply.as<size_t>(IfAny(device::MaxImageDepth));
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
    return Reply.as<size_t>(IfAny(MaxBufferTexels));
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int opencl::readImageArgument(const Context &Owner,
                                 const KernelArgument &Parameter,
                                 const ParameterDeclaration &Declared,
                                 size_t Size, const void *Value,
                                 ArgumentValue &Out) {
  if (Size != sizeof(cl_mem))
    return CL_INVALID_ARG_SIZE;
  if (!Value)
    return CL_INVALID_ARG_VALUE;
  if (Parameter.Kind == "sampler") {
    auto Found = find<Sampler>(*static_cast<const cl_sampler *>(Value));
    if (!Found || Found->Owner.get() != &Owner)
      return CL_INVALID_SAMPLER;
    Out.assign(reinterpret_cast<uint64_t>(Found->Descriptors->sampler()));
    Out.Target = Found;
    return CL_SUCCESS;
  }
  ImageRef Found = findImage(*static_cast<const cl_mem *>(Value));
  if (!Found || Found->Owner.get() != &Owner)
    return CL_INVALID_MEM_OBJECT;
  if ((Found->Flags & CL_MEM_READ_ONLY && Declared.Access == "write_only") ||
      (Found->Flags & CL_MEM_WRITE_ONLY && Declared.Access == "read_only"))
    return Owner.explain(CL_INVALID_ARG_VALUE, "the image's flags forbid a " +
                                                   Declared.Access +
                                                   " parameter");
  Out.assign(reinterpret_cast<uint64_t>(Found->Descriptors->image()));
  Out.Target = Found;
  return CL_SUCCESS;
}

void opencl::addImageFunctions(cl_icd_dispatch &Table) {
  Table.clGetSupportedImageFormats = getSupportedFormats;
  Table.clCreateImage = createImage;
  Table.clCreateImage2D = createImage2D;
  Table.clCreateImage3D = createImage3D;
  Table.clGetImageInfo = getImageInfo;
  Table.clCreateSampler = createSampler;
  Table.clRetainSampler = retain<Sampler>;
  Table.clReleaseSampler = release<Sampler>;
  Table.clGetSamplerInfo = getSamplerInfo;
  addImageTransfers(Table);
}
