//===- Textures.h - Arrays and textures for the tests ---------------------===//

#ifndef WAVECC_TEST_RUNTIME_IMAGES_INPUTS_TEXTURES_H
#define WAVECC_TEST_RUNTIME_IMAGES_INPUTS_TEXTURES_H

#include "Expect.h"

#include <vector>

/// Zero stands for one along an axis that the array lacks.
inline hipExtent atLeastOne(hipExtent Size) {
  return {Size.width, Size.height ? Size.height : 1,
          Size.depth ? Size.depth : 1};
}

template <typename T>
void upload(hipArray_t To, const std::vector<T> &Texels, hipExtent Size) {
  hipMemcpy3DParms Copy = {};
  Copy.extent = atLeastOne(Size);
  Copy.srcPtr = {const_cast<T *>(Texels.data()), Size.width * sizeof(T),
                 Size.width, Copy.extent.height};
  Copy.dstArray = To;
  Copy.kind = hipMemcpyHostToDevice;
  OK(hipMemcpy3D(&Copy));
}

template <typename T> std::vector<T> download(hipArray_t From, hipExtent Size) {
  hipMemcpy3DParms Copy = {};
  Copy.extent = atLeastOne(Size);
  std::vector<T> Texels(Size.width * Copy.extent.height * Copy.extent.depth);
  Copy.dstPtr = {Texels.data(), Size.width * sizeof(T), Size.width,
                 Copy.extent.height};
  Copy.srcArray = From;
  Copy.kind = hipMemcpyDeviceToHost;
  OK(hipMemcpy3D(&Copy));
  return Texels;
}

/// Without \p Texels, it stays uninitialised.
template <typename T>
hipArray_t makeArray(hipExtent Size, const std::vector<T> &Texels = {},
                     unsigned Flags = 0,
                     hipChannelFormatDesc Format = hipCreateChannelDesc<T>()) {
  hipArray_t Array;
  OK(hipMalloc3DArray(&Array, &Format, Size, Flags));
  if (!Texels.empty())
    upload(Array, Texels, Size);
  return Array;
}

inline hipResourceDesc resourceOf(hipArray_t Array) {
  hipResourceDesc Resource = {hipResourceTypeArray};
  Resource.res.array.array = Array;
  return Resource;
}

template <typename T> hipResourceDesc resourceOf(T *Memory, size_t Count) {
  hipResourceDesc Resource = {hipResourceTypeLinear};
  Resource.res.linear = {Memory, hipCreateChannelDesc<T>(), Count * sizeof(T)};
  return Resource;
}

inline hipTextureObject_t makeTexture(hipResourceDesc Resource,
                                      hipTextureDesc Settings = {}) {
  hipTextureObject_t Texture;
  OK(hipCreateTextureObject(&Texture, &Resource, &Settings, nullptr));
  return Texture;
}

inline hipSurfaceObject_t makeSurface(hipArray_t Array) {
  hipResourceDesc Resource = resourceOf(Array);
  hipSurfaceObject_t Surface;
  OK(hipCreateSurfaceObject(&Surface, &Resource));
  return Surface;
}

#endif // WAVECC_TEST_RUNTIME_IMAGES_INPUTS_TEXTURES_H
