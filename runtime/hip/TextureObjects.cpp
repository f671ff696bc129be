//===- TextureObjects.cpp - Texture and surface objects -------------------===//
//
// An object's handle is the address of its descriptors, which kernels read.
//===----------------------------------------------------------------------===//

#include "runtime/hip/TextureObjects.h"
#include "runtime/hip/Arrays.h"
#include "runtime/hip/Runtime.h"
#include "support/targets/ImageRules.h"

using namespace wavecc;
using namespace wavecc::hip;
using sim::ImageType;

namespace {

/// What the program asked for. A surface has only a resource.
struct Request {
  hipResourceDesc Resource;
  hipTextureDesc Settings = {};
  hipResourceViewDesc View = {};
};

struct ImageObject : Request {
  /// As in ROCm, a texture keeps its array's texels.
  std::shared_ptr<void> Storage;
  device::Device *Owner = &currentDevice();
  std::unique_ptr<device::Descriptors> Words;
};

template <typename Handle> class ObjectTable {
public:
  hipError_t add(Handle *Out, ImageObject New, const device::Image &Texels,
                 const std::optional<sim::SamplerDescriptor> &Sampler) {
    New.Words = device::Descriptors::create(*New.Owner, Texels, Sampler);
    if (!New.Words)
      return hipErrorOutOfMemory;
    *Out = static_cast<Handle>(New.Words->image());
    std::lock_guard Guard(Lock);
    Live.emplace(*Out, std::move(New));
    return hipSuccess;
  }

  std::optional<Request> find(Handle Key) {
    std::lock_guard Guard(Lock);
    auto Found = Live.find(Key);
    if (Found == Live.end())
      return std::nullopt;
    return static_cast<const Request &>(Found->second);
  }

  hipError_t destroy(Handle Key) {
    std::unique_lock Guard(Lock);
    auto Gone = Live.extract(Key);
    Guard.unlock();
    if (!Gone)
      return Key ? hipErrorInvalidValue : hipSuccess;
    llvm::cantFail(Gone.mapped().Owner->finish());
    return hipSuccess;
  }

private:
  std::mutex Lock;
  std::unordered_map<Handle, ImageObject> Live;
};

using TextureTable = ObjectTable<hipTextureObject_t>;
using SurfaceTable = ObjectTable<hipSurfaceObject_t>;

sim::SamplerDescriptor samplerOf(const Request &Wanted) {
  const hipTextureDesc &Settings = Wanted.Settings;
  sim::SamplerDescriptor Sampler = {
      .IsNormalised = Settings.normalizedCoords != 0,
      .IsLinear = Settings.filterMode == hipFilterModeLinear};
  for (auto [Mode, Stated] : llvm::zip(Sampler.Modes, Settings.addressMode)) {
    Mode = sim::AddressMode::ClampToEdge;
    if (Stated == hipAddressModeBorder)
      Mode = sim::AddressMode::Border;
    else if (Stated == hipAddressModeWrap && Sampler.IsNormalised)
      Mode = sim::AddressMode::Wrap;
    else if (Stated == hipAddressModeMirror && Sampler.IsNormalised)
      Mode = sim::AddressMode::Mirror;
  }
  if (Wanted.Resource.resType == hipResourceTypeMipmappedArray)
    Sampler.BetweenLevels = Settings.mipmapFilterMode == hipFilterModeLinear
                                ? sim::MipFilter::Linear
                                : sim::MipFilter::Point;
  return Sampler;
}

/// Returns false if no texture can read \p Format with these settings.
bool setFormat(device::Image &Texels, ChannelFormat Format,
               const hipTextureDesc &Settings) {
  if (!Format.isValid())
    return false;
  Texels.Format = Format.readAs(Settings.readMode, Settings.sRGB == 1);
  return Texels.Format.isSupported(Texels.Type);
}

/// As in ROCm, a view changes only the format.
hipError_t viewArray(ImageObject &New, bool HasView, device::Image &Texels) {
  const hipResourceDesc &Resource = New.Resource;
  bool HasLevels = Resource.resType == hipResourceTypeMipmappedArray;
  std::shared_ptr<const Array> Found =
      HasLevels ? findArray(Resource.res.mipmap.mipmap)
                : findArray(Resource.res.array.array);
  if (!Found || (HasLevels && !New.Settings.normalizedCoords))
    return hipErrorInvalidValue;
  if (Found->Shape.Depth && New.Settings.filterMode == hipFilterModeLinear &&
      !filtersBetweenSlices(runtime().target()))
    return hipErrorNotSupported;
  Texels = Found->Texels;
  New.Storage = Found->Storage;
  ChannelFormat Format =
      HasView ? ChannelFormat::of(New.View.format) : Found->format();
  return setFormat(Texels, Format, New.Settings) &&
                 Texels.Format.bytes() == Found->Texels.Format.bytes()
             ? hipSuccess
             : hipErrorInvalidValue;
}

/// Whether the texels are aligned, and all in one allocation.
bool placeAt(device::Image &Texels, void *Base) {
  Texels.Base = static_cast<uint8_t *>(Base);
  auto Address = reinterpret_cast<uint64_t>(Base);
  std::optional<sim::Allocation> Holder = platform().Memory.find(Base);
  return Holder && Address % sim::ImageAlignment == 0 && Texels.fitsLimits() &&
         Texels.bytes() <= Holder->end() - Address;
}

bool viewLinearMemory(const Request &Wanted, device::Image &Texels) {
  const auto &Linear = Wanted.Resource.res.linear;
  Texels.Type = ImageType::Buffer;
  if (!setFormat(Texels, ChannelFormat::of(Linear.desc), Wanted.Settings))
    return false;
  Texels.Size[0] = Linear.sizeInBytes / Texels.Format.bytes();
  return placeAt(Texels, Linear.devPtr);
}

bool viewPitchedMemory(const Request &Wanted, device::Image &Texels) {
  const auto &Pitched = Wanted.Resource.res.pitch2D;
  Texels.Size = {Pitched.width, Pitched.height, 1};
  Texels.RowPitch = Pitched.pitchInBytes;
  // ROCm allows one texel less than in an array.
  return setFormat(Texels, ChannelFormat::of(Pitched.desc), Wanted.Settings) &&
         std::max(Pitched.width, Pitched.height) < device::MaxImageSide &&
         Pitched.pitchInBytes % sim::ImageAlignment == 0 &&
         Pitched.pitchInBytes == Texels.RowPitch &&
         Pitched.pitchInBytes >= Pitched.width * Texels.Format.bytes() &&
         placeAt(Texels, Pitched.devPtr);
}

hipError_t viewResource(ImageObject &New, bool HasView, device::Image &Texels) {
  hipResourceType Type = New.Resource.resType;
  if (Type == hipResourceTypeArray || Type == hipResourceTypeMipmappedArray)
    return viewArray(New, HasView, Texels);
  bool IsValid =
      (Type == hipResourceTypeLinear && viewLinearMemory(New, Texels)) ||
      (Type == hipResourceTypePitch2D && viewPitchedMemory(New, Texels));
  return IsValid && !HasView ? hipSuccess : hipErrorInvalidValue;
}

/// Ends an entry point that answers a query about a texture.
template <typename T, typename Function>
hipError_t describe(T *Out, hipTextureObject_t Handle, Function Describe) {
  std::optional<Request> Found = global<TextureTable>().find(Handle);
  return Found ? answer(Out, std::invoke(Describe, *Found))
               : result(hipErrorInvalidValue);
}

// Between the runtime's structures and the driver API's.

hipResourceDesc fromDriver(const HIP_RESOURCE_DESC &Given) {
  hipResourceDesc Out = {hipResourceType(Given.resType)};
  const auto &Linear = Given.res.linear;
  const auto &Pitched = Given.res.pitch2D;
  if (Out.resType == hipResourceTypeArray)
    Out.res.array = {Given.res.array.hArray};
  else if (Out.resType == hipResourceTypeMipmappedArray)
    Out.res.mipmap = {Given.res.mipmap.hMipmappedArray};
  else if (Out.resType == hipResourceTypeLinear)
    Out.res.linear = {
        Linear.devPtr,
        ChannelFormat{Linear.format, Linear.numChannels}.description(),
        Linear.sizeInBytes};
  else
    Out.res.pitch2D = {
        Pitched.devPtr,
        ChannelFormat{Pitched.format, Pitched.numChannels}.description(),
        Pitched.width, Pitched.height, Pitched.pitchInBytes};
  return Out;
}

HIP_RESOURCE_DESC toDriver(const hipResourceDesc &Given) {
  HIP_RESOURCE_DESC Out = {HIPresourcetype(Given.resType)};
  if (Given.resType == hipResourceTypeArray) {
    Out.res.array = {Given.res.array.array};
  } else if (Given.resType == hipResourceTypeMipmappedArray) {
    Out.res.mipmap = {Given.res.mipmap.mipmap};
  } else if (Given.resType == hipResourceTypeLinear) {
    const auto &Linear = Given.res.linear;
    auto [Element, Channels] = ChannelFormat::of(Linear.desc);
    Out.res.linear = {Linear.devPtr, Element, Channels, Linear.sizeInBytes};
  } else {
    const auto &Pitched = Given.res.pitch2D;
    auto [Element, Channels] = ChannelFormat::of(Pitched.desc);
    Out.res.pitch2D = {Pitched.devPtr, Element,        Channels,
                       Pitched.width,  Pitched.height, Pitched.pitchInBytes};
  }
  return Out;
}

/// The fields that have the same names and values in both.
template <typename To, typename From> To commonSettings(const From &Given) {
  To Out = {};
  for (auto [Mode, Stated] : llvm::zip(Out.addressMode, Given.addressMode))
    Mode = std::remove_reference_t<decltype(Mode)>(Stated);
  Out.filterMode = decltype(Out.filterMode)(Given.filterMode);
  Out.mipmapFilterMode = decltype(Out.filterMode)(Given.mipmapFilterMode);
  Out.maxAnisotropy = Given.maxAnisotropy;
  Out.mipmapLevelBias = Given.mipmapLevelBias;
  Out.minMipmapLevelClamp = Given.minMipmapLevelClamp;
  Out.maxMipmapLevelClamp = Given.maxMipmapLevelClamp;
  if constexpr (requires { Given.borderColor; })
    std::ranges::copy(Given.borderColor, Out.borderColor);
  return Out;
}

template <typename To, typename From> To convertView(const From &Given) {
  return {decltype(To::format)(Given.format),
          Given.width,
          Given.height,
          Given.depth,
          Given.firstMipmapLevel,
          Given.lastMipmapLevel,
          Given.firstLayer,
          Given.lastLayer};
}

} // namespace

hipTextureDesc hip::settingsOf(const textureReference &Reference) {
  auto Settings = commonSettings<hipTextureDesc>(Reference);
  Settings.readMode = Reference.readMode;
  Settings.normalizedCoords = Reference.normalized;
  Settings.sRGB = Reference.sRGB;
  return Settings;
}

unsigned hip::flagsOf(const hipTextureDesc &Settings) {
  bool ReadsElements = Settings.readMode == hipReadModeElementType;
  return (ReadsElements ? HIP_TRSF_READ_AS_INTEGER : 0) |
         (Settings.normalizedCoords ? HIP_TRSF_NORMALIZED_COORDINATES : 0) |
         (Settings.sRGB ? HIP_TRSF_SRGB : 0);
}

void hip::setFlags(hipTextureDesc &Settings, unsigned Flags) {
  Settings.readMode = Flags & HIP_TRSF_READ_AS_INTEGER
                          ? hipReadModeElementType
                          : hipReadModeNormalizedFloat;
  Settings.normalizedCoords = (Flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0;
  Settings.sRGB = (Flags & HIP_TRSF_SRGB) != 0;
}

extern "C" {

hipError_t hipCreateTextureObject(hipTextureObject_t *Out,
                                  const hipResourceDesc *Resource,
                                  const hipTextureDesc *Settings,
                                  const hipResourceViewDesc *View) {
  if (hipError_t Code = checkImageSupport())
    return result(Code);
  if (!Out || !Resource || !Settings)
    return result(hipErrorInvalidValue);
  ImageObject New = {{*Resource, *Settings}};
  if (View)
    New.View = *View;
  device::Image Texels;
  if (hipError_t Code = viewResource(New, View, Texels))
    return result(Code);
  if (Settings->maxAnisotropy || Settings->mipmapLevelBias != 0)
    return result(hipErrorNotSupported);
  sim::SamplerDescriptor Sampler = samplerOf(New);
  return result(
      global<TextureTable>().add(Out, std::move(New), Texels, Sampler));
}

hipError_t hipTexObjectCreate(hipTextureObject_t *Out,
                              const HIP_RESOURCE_DESC *GivenResource,
                              const HIP_TEXTURE_DESC *GivenSettings,
                              const HIP_RESOURCE_VIEW_DESC *GivenView) {
  if (!Out || !GivenResource || !GivenSettings)
    return result(hipErrorInvalidValue);
  hipResourceDesc Resource = fromDriver(*GivenResource);
  auto Settings = commonSettings<hipTextureDesc>(*GivenSettings);
  setFlags(Settings, GivenSettings->flags);
  if (!GivenView)
    return hipCreateTextureObject(Out, &Resource, &Settings, nullptr);
  auto View = convertView<hipResourceViewDesc>(*GivenView);
  return hipCreateTextureObject(Out, &Resource, &Settings, &View);
}

hipError_t hipDestroyTextureObject(hipTextureObject_t Handle) {
  return result(global<TextureTable>().destroy(Handle));
}

hipError_t hipTexObjectDestroy(hipTextureObject_t Handle) {
  return hipDestroyTextureObject(Handle);
}

hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc *Out,
                                           hipTextureObject_t Handle) {
  return describe(Out, Handle, &Request::Resource);
}

hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc *Out,
                                          hipTextureObject_t Handle) {
  return describe(Out, Handle, &Request::Settings);
}

hipError_t hipGetTextureObjectResourceViewDesc(hipResourceViewDesc *Out,
                                               hipTextureObject_t Handle) {
  return describe(Out, Handle, &Request::View);
}

hipError_t hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC *Out,
                                       hipTextureObject_t Handle) {
  return describe(Out, Handle, [](const Request &Found) {
    return toDriver(Found.Resource);
  });
}

hipError_t hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC *Out,
                                      hipTextureObject_t Handle) {
  return describe(Out, Handle, [](const Request &Found) {
    auto Settings = commonSettings<HIP_TEXTURE_DESC>(Found.Settings);
    Settings.flags = flagsOf(Found.Settings);
    return Settings;
  });
}

hipError_t hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC *Out,
                                           hipTextureObject_t Handle) {
  return describe(Out, Handle, [](const Request &Found) {
    return convertView<HIP_RESOURCE_VIEW_DESC>(Found.View);
  });
}

hipError_t hipCreateSurfaceObject(hipSurfaceObject_t *Out,
                                  const hipResourceDesc *Resource) {
  if (hipError_t Code = checkImageSupport())
    return result(Code);
  if (!Out || !Resource || Resource->resType != hipResourceTypeArray)
    return result(hipErrorInvalidValue);
  std::shared_ptr<const Array> Found = findArray(Resource->res.array.array);
  if (!Found ||
      (Found->Shape.Flags && !(Found->Shape.Flags & hipArraySurfaceLoadStore)))
    return result(hipErrorInvalidValue);
  return result(global<SurfaceTable>().add(Out, {{*Resource}}, Found->Texels,
                                           std::nullopt));
}

hipError_t hipDestroySurfaceObject(hipSurfaceObject_t Handle) {
  return result(global<SurfaceTable>().destroy(Handle));
}

} // extern "C"
