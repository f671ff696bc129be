//===- TextureReferences.cpp - Textures that are global variables ---------===//
//
// A reference is a structure on the host with a copy on the device. Binding it
// makes a texture object from its settings, and updates that copy.
//===----------------------------------------------------------------------===//

#include "runtime/hip/Arrays.h"
#include "runtime/hip/Registry.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/TextureObjects.h"

#include <climits>

using namespace wavecc;
using namespace wavecc::hip;

namespace {

/// The host's side of a reference in a module that the program loaded.
struct ModuleReference : textureReference {
  hipModule_t Module;
  std::string Name;
};

using ModuleReferenceTable = HandleTable<ModuleReference, textureReference *>;

hipError_t findOnDevice(textureReference *Reference, void *&Address) {
  if (auto InModule = global<ModuleReferenceTable>().find(Reference))
    return hipModuleGetGlobal(&Address, nullptr, InModule->Module,
                              InModule->Name.c_str());
  llvm::MutableArrayRef<uint8_t> Bytes;
  if (hipError_t Code = findVariable(Reference, Bytes))
    return Code;
  Address = Bytes.data();
  return Bytes.size() == sizeof(*Reference) ? hipSuccess
                                            : hipErrorInvalidSymbol;
}

hipError_t unbind(textureReference &Reference) {
  return hipDestroyTextureObject(
      std::exchange(Reference.textureObject, nullptr));
}

hipError_t bind(const textureReference *Given, const hipResourceDesc &Resource,
                const hipResourceViewDesc *View = nullptr) {
  auto *Reference = const_cast<textureReference *>(Given);
  void *OnDevice = nullptr;
  if (hipError_t Code = findOnDevice(Reference, OnDevice))
    return result(Code);
  if (hipError_t Code = unbind(*Reference))
    return Code;
  hipTextureDesc Settings = settingsOf(*Reference);
  if (hipError_t Code = hipCreateTextureObject(&Reference->textureObject,
                                               &Resource, &Settings, View))
    return Code;
  return hipMemcpy(OnDevice, Reference, sizeof(*Reference),
                   hipMemcpyHostToDevice);
}

/// A texture starts at an aligned address, and the program adds \p Offset to
/// its indices. If it does not ask for that, \p Pointer stays as it is.
void *alignForBinding(const void *Pointer, size_t *Offset) {
  auto *Start = static_cast<char *>(const_cast<void *>(Pointer));
  if (!Offset)
    return Start;
  *Offset = reinterpret_cast<uint64_t>(Pointer) % sim::ImageAlignment;
  return Start - *Offset;
}

hipResourceDesc resourceOf(hipArray_const_t Handle) {
  return {hipResourceTypeArray, {.array = {const_cast<hipArray_t>(Handle)}}};
}

hipResourceDesc resourceOf(hipMipmappedArray_const_t Handle) {
  return {hipResourceTypeMipmappedArray,
          {.mipmap = {const_cast<hipMipmappedArray_t>(Handle)}}};
}

template <typename Handle>
hipError_t bindArray(const textureReference *Reference, Handle Texels,
                     const hipChannelFormatDesc *Format) {
  std::shared_ptr<const Array> Found = findArray(Texels);
  if (!Reference || !Found || !Format)
    return result(hipErrorInvalidValue);
  const HIP_ARRAY3D_DESCRIPTOR &Shape = Found->Shape;
  hipResourceViewDesc View = {ChannelFormat::of(*Format).view(), Shape.Width,
                              Shape.Height, Shape.Depth};
  return bind(Reference, resourceOf(Texels), &View);
}

template <typename Handle>
hipError_t bindInOwnFormat(textureReference *Reference, Handle Texels,
                           unsigned Flags) {
  std::shared_ptr<const Array> Found = findArray(Texels);
  if (!Reference || !Found || Flags != HIP_TRSA_OVERRIDE_FORMAT)
    return result(hipErrorInvalidValue);
  Reference->format = Found->Shape.Format;
  Reference->numChannels = int(Found->Shape.NumChannels);
  hipChannelFormatDesc Format = Found->format().description();
  return bindArray(Reference, Texels, &Format);
}

/// Ends an entry point that reads or writes fields, if its arguments \p
/// AreValid.
hipError_t access(bool AreValid, llvm::function_ref<void()> Access) {
  hipError_t Code = AreValid ? checkImageSupport() : hipErrorInvalidValue;
  if (!Code)
    Access();
  return result(Code);
}

/// ROCm answers the queries about mip levels, and still returns an error.
hipError_t readMipSetting(bool AreValid, llvm::function_ref<void()> Read) {
  hipError_t Code = access(AreValid, Read);
  return Code ? Code : result(hipErrorInvalidValue);
}

/// Nothing unless \p Reference is bound to a resource of that type.
std::optional<hipResourceDesc> boundResource(const textureReference *Reference,
                                             hipResourceType Type) {
  hipResourceDesc Resource;
  if (!Reference ||
      hipGetTextureObjectResourceDesc(&Resource, Reference->textureObject) ||
      Resource.resType != Type)
    return std::nullopt;
  return Resource;
}

} // namespace

extern "C" {

hipError_t hipModuleGetTexRef(textureReference **Out, hipModule_t Module,
                              const char *Name) {
  if (!Out || !Name || !*Name)
    return result(hipErrorInvalidValue);
  if (hipError_t Code =
          Module ? checkImageSupport() : hipErrorInvalidResourceHandle)
    return result(Code);
  size_t Size = 0;
  if (hipModuleGetGlobal(nullptr, &Size, Module, Name) ||
      Size != sizeof(textureReference))
    return result(hipErrorNotFound);
  textureReference Fresh = {.readMode = hipReadModeNormalizedFloat,
                            .numChannels = 1,
                            .format = HIP_AD_FORMAT_FLOAT};
  std::ranges::fill(Fresh.addressMode, hipAddressModeClamp);
  return answer(
      Out, global<ModuleReferenceTable>().add(std::make_shared<ModuleReference>(
               ModuleReference{Fresh, Module, Name})));
}

hipError_t hipGetTextureReference(const textureReference **Out,
                                  const void *Symbol) {
  return access(Out,
                [&] { *Out = static_cast<const textureReference *>(Symbol); });
}

hipError_t hipBindTexture(size_t *Offset, const textureReference *Reference,
                          const void *Pointer,
                          const hipChannelFormatDesc *Format, size_t Bytes) {
  std::optional<sim::Allocation> Holder = platform().Memory.find(Pointer);
  if (!Holder || !Format)
    return result(hipErrorInvalidValue);
  // The default stands for the rest of the allocation.
  if (Bytes == UINT_MAX)
    Bytes = Holder->end() - reinterpret_cast<uint64_t>(Pointer);
  void *Start = alignForBinding(Pointer, Offset);
  Bytes = llvm::SaturatingAdd(Bytes, Offset ? *Offset : 0);
  return bind(Reference,
              {hipResourceTypeLinear, {.linear = {Start, *Format, Bytes}}});
}

hipError_t hipBindTexture2D(size_t *Offset, const textureReference *Reference,
                            const void *Pointer,
                            const hipChannelFormatDesc *Format, size_t Width,
                            size_t Height, size_t Pitch) {
  if (!Pointer || !Format)
    return result(hipErrorInvalidValue);
  void *Start = alignForBinding(Pointer, Offset);
  return bind(Reference, {hipResourceTypePitch2D,
                          {.pitch2D = {Start, *Format, Width, Height, Pitch}}});
}

hipError_t hipBindTextureToArray(const textureReference *Reference,
                                 hipArray_const_t Texels,
                                 const hipChannelFormatDesc *Format) {
  return bindArray(Reference, Texels, Format);
}

hipError_t hipBindTextureToMipmappedArray(const textureReference *Reference,
                                          hipMipmappedArray_const_t Texels,
                                          const hipChannelFormatDesc *Format) {
  return bindArray(Reference, Texels, Format);
}

hipError_t hipUnbindTexture(const textureReference *Reference) {
  if (hipError_t Code = Reference ? checkImageSupport() : hipErrorInvalidValue)
    return result(Code);
  return unbind(*const_cast<textureReference *>(Reference));
}

hipError_t hipTexRefSetAddress(size_t *Offset, textureReference *Reference,
                               hipDeviceptr_t Pointer, size_t Bytes) {
  if (!Reference)
    return result(hipErrorInvalidValue);
  hipChannelFormatDesc Format =
      ChannelFormat{Reference->format, unsigned(Reference->numChannels)}
          .description();
  return hipBindTexture(Offset, Reference, Pointer, &Format, Bytes);
}

hipError_t hipTexRefSetAddress2D(textureReference *Reference,
                                 const HIP_ARRAY_DESCRIPTOR *Shape,
                                 hipDeviceptr_t Pointer, size_t Pitch) {
  if (!Reference || !Shape)
    return result(hipErrorInvalidValue);
  hipChannelFormatDesc Format =
      ChannelFormat{Shape->Format, Shape->NumChannels}.description();
  return hipBindTexture2D(nullptr, Reference, Pointer, &Format, Shape->Width,
                          Shape->Height, Pitch);
}

hipError_t hipTexRefSetArray(textureReference *Reference,
                             hipArray_const_t Texels, unsigned Flags) {
  return bindInOwnFormat(Reference, Texels, Flags);
}

hipError_t hipTexRefSetMipmappedArray(textureReference *Reference,
                                      hipMipmappedArray_t Texels,
                                      unsigned Flags) {
  return bindInOwnFormat(Reference, Texels, Flags);
}

hipError_t hipTexRefGetAddress(hipDeviceptr_t *Out,
                               const textureReference *Reference) {
  if (auto Found = boundResource(Reference, hipResourceTypeLinear))
    return answer(Out, Found->res.linear.devPtr);
  auto Found = boundResource(Reference, hipResourceTypePitch2D);
  return Found ? answer(Out, Found->res.pitch2D.devPtr)
               : result(hipErrorInvalidValue);
}

hipError_t hipTexRefGetArray(hipArray_t *Out,
                             const textureReference *Reference) {
  auto Found = boundResource(Reference, hipResourceTypeArray);
  return Found ? answer(Out, Found->res.array.array)
               : result(hipErrorInvalidValue);
}

hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t *Out,
                                      const textureReference *Reference) {
  auto Found = boundResource(Reference, hipResourceTypeMipmappedArray);
  return Found ? answer(Out, Found->res.mipmap.mipmap)
               : result(hipErrorInvalidValue);
}

/// ROCm does not keep the offset.
hipError_t hipGetTextureAlignmentOffset(size_t *Out,
                                        const textureReference *Reference) {
  return access(Out && Reference, [&] { *Out = 0; });
}

hipError_t hipTexRefSetAddressMode(textureReference *Reference, int Axis,
                                   hipTextureAddressMode Mode) {
  return access(Reference && Axis >= 0 && Axis < 3,
                [&] { Reference->addressMode[Axis] = Mode; });
}

hipError_t hipTexRefGetAddressMode(hipTextureAddressMode *Out,
                                   const textureReference *Reference,
                                   int Axis) {
  return access(Out && Reference && Axis >= 0 && Axis < 2,
                [&] { *Out = Reference->addressMode[Axis]; });
}

hipError_t hipTexRefSetFilterMode(textureReference *Reference,
                                  hipTextureFilterMode Mode) {
  return access(Reference, [&] { Reference->filterMode = Mode; });
}

hipError_t hipTexRefGetFilterMode(hipTextureFilterMode *Out,
                                  const textureReference *Reference) {
  return access(Out && Reference, [&] { *Out = Reference->filterMode; });
}

hipError_t hipTexRefSetFlags(textureReference *Reference, unsigned Flags) {
  return access(Reference, [&] {
    hipTextureDesc Settings = {};
    setFlags(Settings, Flags);
    Reference->readMode = Settings.readMode;
    Reference->normalized = Settings.normalizedCoords;
    Reference->sRGB = Settings.sRGB;
  });
}

hipError_t hipTexRefGetFlags(unsigned *Out, const textureReference *Reference) {
  return access(Out && Reference,
                [&] { *Out = flagsOf(settingsOf(*Reference)); });
}

hipError_t hipTexRefSetFormat(textureReference *Reference,
                              hipArray_Format Element, int Channels) {
  return access(Reference, [&] {
    Reference->format = Element;
    Reference->numChannels = Channels;
  });
}

hipError_t hipTexRefGetFormat(hipArray_Format *Element, int *Channels,
                              const textureReference *Reference) {
  return access(Element && Channels && Reference, [&] {
    *Element = Reference->format;
    *Channels = Reference->numChannels;
  });
}

hipError_t hipTexRefSetMaxAnisotropy(textureReference *Reference,
                                     unsigned Ratio) {
  return access(Reference, [&] { Reference->maxAnisotropy = Ratio; });
}

hipError_t hipTexRefGetMaxAnisotropy(int *Out,
                                     const textureReference *Reference) {
  return access(Out && Reference,
                [&] { *Out = int(Reference->maxAnisotropy); });
}

/// ROCm's border is always zero, and a reference has no field for another.
hipError_t hipTexRefSetBorderColor(textureReference *Reference, float *Colour) {
  return access(Reference && Colour, [] {});
}

hipError_t hipTexRefGetBorderColor(float *Out,
                                   const textureReference *Reference) {
  return access(Out && Reference, [&] { std::fill_n(Out, 4, 0.0f); });
}

hipError_t hipTexRefSetMipmapFilterMode(textureReference *Reference,
                                        hipTextureFilterMode Mode) {
  return access(Reference, [&] { Reference->mipmapFilterMode = Mode; });
}

hipError_t hipTexRefGetMipmapFilterMode(hipTextureFilterMode *Out,
                                        const textureReference *Reference) {
  return readMipSetting(Out && Reference,
                        [&] { *Out = Reference->mipmapFilterMode; });
}

hipError_t hipTexRefSetMipmapLevelBias(textureReference *Reference,
                                       float Bias) {
  return access(Reference, [&] { Reference->mipmapLevelBias = Bias; });
}

hipError_t hipTexRefGetMipmapLevelBias(float *Out,
                                       const textureReference *Reference) {
  return readMipSetting(Out && Reference,
                        [&] { *Out = Reference->mipmapLevelBias; });
}

hipError_t hipTexRefSetMipmapLevelClamp(textureReference *Reference,
                                        float Least, float Greatest) {
  return access(Reference, [&] {
    Reference->minMipmapLevelClamp = Least;
    Reference->maxMipmapLevelClamp = Greatest;
  });
}

hipError_t hipTexRefGetMipmapLevelClamp(float *Least, float *Greatest,
                                        const textureReference *Reference) {
  return readMipSetting(Least && Greatest && Reference, [&] {
    *Least = Reference->minMipmapLevelClamp;
    *Greatest = Reference->maxMipmapLevelClamp;
  });
}

} // extern "C"
