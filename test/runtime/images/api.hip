// Arrays, their copies, and texture objects and references have ROCm's checks
// and codes. On a target without images, none can be made.
// RUN: %hipcc --offload-arch=gfx1100 %s -o %t
// RUN: %hipcc --offload-arch=gfx1100 --genco %s -o %t.hsaco
// RUN: wavecc-run --devices=2 --check=all %t %t.hsaco
// RUN: wavecc-run --arch=gfx942 %t
// RUN: wavecc-run --arch=gfx950 %t

#include "Inputs/Textures.h"

#include <numeric>

texture<int, 1> Linear;
texture<int, 2> Plane;

extern "C" __global__ void readLinear(int *Out, int X) {
  *Out = tex1Dfetch(Linear, X);
}
extern "C" __global__ void readPlane(int *Out) { *Out = tex2D(Plane, 2, 1); }

const hipChannelFormatDesc Ints = hipCreateChannelDesc<int>();

std::vector<int> counting(size_t Count) {
  std::vector<int> Values(Count);
  std::iota(Values.begin(), Values.end(), 0);
  return Values;
}

void checkAllocation() {
  hipArray_t Array;
  auto Allocate = [&](hipExtent Size, unsigned Flags = 0,
                      hipChannelFormatDesc Format = Ints) {
    return hipMalloc3DArray(&Array, &Format, Size, Flags);
  };
  for (hipExtent Size : {hipExtent{0, 1, 1},
                         {4, 0, 4},
                         {16385, 0, 0},
                         {1, 16385, 0},
                         {1, 1, 8193},
                         {SIZE_MAX, SIZE_MAX, 0}})
    EQUAL(Allocate(Size), hipErrorInvalidValue);
  EQUAL(Allocate({16384, 16384, 8192}), hipErrorOutOfMemory);
  EQUAL(Allocate({4, 4, 0}, hipArrayLayered), hipErrorInvalidValue);
  EQUAL(Allocate({4, 4, 6}, hipArrayCubemap), hipErrorInvalidValue);
  EQUAL(Allocate({4, 0, 0}, hipArrayTextureGather), hipErrorInvalidValue);
  for (hipChannelFormatDesc Format : {hipChannelFormatDesc{8, 8, 8, 0},
                                      {8, 16},
                                      {8, 0, 8},
                                      {24},
                                      {8, 0, 0, 0, hipChannelFormatKindFloat}})
    EQUAL(Allocate({4, 4, 0}, 0, Format), hipErrorInvalidValue);

  size_t Before, During, After, Total;
  OK(hipMemGetInfo(&Before, &Total));
  OK(Allocate({5, 0, 3}, hipArrayLayered));
  OK(hipMemGetInfo(&During, &Total));
  hipChannelFormatDesc Format;
  hipExtent Size;
  unsigned Flags;
  OK(hipArrayGetInfo(&Format, &Size, &Flags, Array));
  EXPECT(Format.x == 32 && !Format.y && Format.f == Ints.f);
  EXPECT(Size.width == 5 && !Size.height && Size.depth == 3 && Flags == 1);
  HIP_ARRAY_DESCRIPTOR Flat;
  OK(hipArrayGetDescriptor(&Flat, Array));
  EXPECT(Flat.Format == HIP_AD_FORMAT_SIGNED_INT32 && Flat.NumChannels == 1);
  OK(hipFreeArray(Array));
  OK(hipMemGetInfo(&After, &Total));
  EXPECT(During < Before && After == Before);
  EQUAL(hipGetChannelDesc(&Format, Array), hipErrorInvalidHandle);
  EQUAL(hipFreeArray(Array), hipErrorContextIsDestroyed);
  EQUAL(hipFreeArray(nullptr), hipErrorInvalidValue);

  hipMipmappedArray_t Whole;
  EQUAL(hipMallocMipmappedArray(&Whole, &Ints, {9, 2, 0}, 5),
        hipErrorInvalidValue);
  OK(hipMallocMipmappedArray(&Whole, &Ints, {9, 2, 0}, 4));
  EQUAL(hipGetMipmappedArrayLevel(&Array, Whole, 4), hipErrorInvalidValue);
  OK(hipGetMipmappedArrayLevel(&Array, Whole, 2));
  OK(hipArrayGetInfo(nullptr, &Size, nullptr, Array));
  EXPECT(Size.width == 2 && Size.height == 1 && !Size.depth);
  OK(hipFreeMipmappedArray(Whole));
}

void checkCopies() {
  constexpr hipExtent Size = {4, 3, 0};
  constexpr auto In = hipMemcpyHostToDevice, Out = hipMemcpyDeviceToHost;
  const std::vector<int> Source = counting(12);
  hipArray_t Array = makeArray(Size, std::vector(12, -1));
  auto Holds = [&](const std::vector<int> &Wanted) {
    return download<int>(Array, Size) == Wanted;
  };
  OK(hipMemcpy2DToArray(Array, 8, 1, Source.data(), 12, 8, 2, In));
  EXPECT(Holds({-1, -1, -1, -1, -1, -1, 0, 1, -1, -1, 3, 4}));
  OK(hipMemcpyToArray(Array, 12, 0, &Source[5], 24, In));
  EXPECT(Holds({-1, -1, -1, 5, 6, 7, 8, 9, 10, -1, 3, 4}));
  OK(hipMemcpyHtoA(Array, 4, &Source[1], 8));
  OK(hipMemcpy2DArrayToArray(Array, 0, 2, makeArray(Size, Source), 4, 1, 8, 1,
                             hipMemcpyDeviceToDevice));
  EXPECT(Holds({-1, 1, 2, 5, 6, 7, 8, 9, 5, 6, 3, 4}));

  int Pair[2];
  OK(hipMemcpyFromArray(Pair, Array, 12, 1, 8, Out));
  EXPECT(Pair[0] == 9 && Pair[1] == 5);
  hip_Memcpy2D Column = {4, 1, hipMemoryTypeArray};
  Column.srcArray = Array;
  Column.dstMemoryType = hipMemoryTypeHost;
  Column.dstHost = Pair;
  Column.WidthInBytes = 4;
  Column.Height = 2;
  OK(hipMemcpyParam2D(&Column));
  EXPECT(Pair[0] == 7 && Pair[1] == 6);
  Column.Height = 3;
  EQUAL(hipMemcpyParam2D(&Column), hipErrorInvalidValue);

  EQUAL(hipMemcpy2DToArray(Array, 4, 0, Pair, 16, 16, 1, In),
        hipErrorInvalidValue);
  EQUAL(hipMemcpy2DToArray(Array, 0, 0, Pair, 4, 8, 1, In),
        hipErrorInvalidPitchValue);
  EQUAL(hipMemcpy2DFromArray(Pair, 8, nullptr, 0, 0, 8, 1, Out),
        hipErrorInvalidHandle);
  EQUAL(hipMemcpyAtoH(Pair, Array, 12, 8), hipErrorInvalidValue);
  EQUAL(hipMemcpyToArray(Array, 4, 0, Source.data(), 48, In),
        hipErrorInvalidValue);

  // A graph keeps the array in its node.
  hipStream_t Stream;
  hipGraph_t Graph;
  hipGraphExec_t Ready;
  int *OnDevice = deviceArray<int>(1);
  OK(hipStreamCreate(&Stream));
  OK(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  OK(hipMemcpy2DFromArrayAsync(OnDevice, 4, Array, 8, 1, 4, 1,
                               hipMemcpyDeviceToDevice, Stream));
  OK(hipStreamEndCapture(Stream, &Graph));
  hipGraphNode_t Node;
  size_t Nodes = 1;
  hipMemcpy3DParms Captured;
  OK(hipGraphGetNodes(Graph, &Node, &Nodes));
  OK(hipGraphMemcpyNodeGetParams(Node, &Captured));
  EXPECT(Captured.srcArray == Array && Captured.srcPos.x == 2);
  OK(hipGraphInstantiate(&Ready, Graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(Ready, Stream));
  EQUAL(fetch(OnDevice), 8);
}

void checkObjects() {
  hipTextureObject_t Texture;
  auto Create = [&](hipResourceDesc Resource, hipTextureDesc Settings = {}) {
    return hipCreateTextureObject(&Texture, &Resource, &Settings, nullptr);
  };
  int *Memory = deviceArray<int>(256);
  EQUAL(Create(resourceOf(Memory + 1, 8)), hipErrorInvalidValue);
  EQUAL(Create(resourceOf(Memory, 257)), hipErrorInvalidValue);
  EQUAL(Create(resourceOf(Memory, 0)), hipErrorInvalidValue);
  EQUAL(Create(resourceOf(hipArray_t())), hipErrorInvalidValue);
  hipResourceDesc Pitched = {hipResourceTypePitch2D};
  Pitched.res.pitch2D = {Memory, Ints, 8, 2, 32};
  EQUAL(Create(Pitched), hipErrorInvalidValue);
  Pitched.res.pitch2D.pitchInBytes = 256;
  hipTextureDesc Settings = {{hipAddressModeBorder}};
  Settings.maxAnisotropy = 2;
  EQUAL(Create(Pitched, Settings), hipErrorNotSupported);
  Settings.maxAnisotropy = 0;
  Settings.normalizedCoords = 1;
  OK(Create(Pitched, Settings));

  HIP_RESOURCE_DESC Resource;
  HIP_TEXTURE_DESC Driver;
  OK(hipTexObjectGetResourceDesc(&Resource, Texture));
  OK(hipTexObjectGetTextureDesc(&Driver, Texture));
  EQUAL(Resource.res.pitch2D.format, HIP_AD_FORMAT_SIGNED_INT32);
  EQUAL(Driver.flags,
        HIP_TRSF_READ_AS_INTEGER | HIP_TRSF_NORMALIZED_COORDINATES);
  OK(hipDestroyTextureObject(Texture));
  EQUAL(hipDestroyTextureObject(Texture), hipErrorInvalidValue);
  OK(hipTexObjectCreate(&Texture, &Resource, &Driver, nullptr));
  OK(hipGetTextureObjectResourceDesc(&Pitched, Texture));
  OK(hipGetTextureObjectTextureDesc(&Settings, Texture));
  EXPECT(Pitched.res.pitch2D.height == 2 && Pitched.res.pitch2D.desc.x == 32);
  EXPECT(Settings.normalizedCoords && !Settings.readMode &&
         Settings.addressMode[0] == hipAddressModeBorder);

  hipSurfaceObject_t Surface;
  hipResourceDesc Layers =
      resourceOf(makeArray<int>({2, 2, 2}, {}, hipArrayLayered));
  EQUAL(hipCreateSurfaceObject(&Surface, &Layers), hipErrorInvalidValue);
  EQUAL(hipCreateSurfaceObject(&Surface, &Pitched), hipErrorInvalidValue);
}

void checkReferences(const char *ModulePath) {
  int *Out = deviceArray<int>(1), *Memory = deviceArray<int>(256);
  OK(hipMemcpy(Memory, counting(256).data(), 1024, hipMemcpyHostToDevice));
  size_t Offset;
  EQUAL(hipBindTexture(nullptr, Linear, Memory + 3), hipErrorInvalidValue);
  OK(hipBindTexture(&Offset, Linear, Memory + 67));
  readLinear<<<1, 1>>>(Out, 5 + Offset / sizeof(int));
  EQUAL(fetch(Out), 72);

  OK(hipBindTexture2D(nullptr, Plane, Memory, 8, 4, 256));
  readPlane<<<1, 1>>>(Out);
  EQUAL(fetch(Out), 66);
  // A texture keeps its array's texels.
  hipArray_t Array = makeArray({4, 3, 0}, counting(12)), Bound;
  OK(hipBindTextureToArray(Plane, Array));
  OK(hipFreeArray(Array));
  readPlane<<<1, 1>>>(Out);
  EQUAL(fetch(Out), 6);
  OK(hipUnbindTexture(Plane));
  EQUAL(hipTexRefGetArray(&Bound, &Plane), hipErrorInvalidValue);

  hipModule_t Module;
  hipFunction_t Kernel;
  textureReference *Reference;
  OK(hipModuleLoad(&Module, ModulePath));
  OK(hipModuleGetFunction(&Kernel, Module, "readPlane"));
  EQUAL(hipModuleGetTexRef(&Reference, Module, "None"), hipErrorNotFound);
  OK(hipModuleGetTexRef(&Reference, Module, "Plane"));
  OK(hipTexRefSetAddressMode(Reference, 0, hipAddressModeWrap));
  OK(hipTexRefSetFlags(Reference, HIP_TRSF_READ_AS_INTEGER));
  Array = makeArray({5, 2, 0}, counting(10));
  OK(hipTexRefSetArray(Reference, Array, HIP_TRSA_OVERRIDE_FORMAT));
  OK(hipTexRefGetArray(&Bound, Reference));
  EXPECT(Bound == Array);
  void *Arguments[] = {static_cast<void *>(&Out)};
  OK(hipModuleLaunchKernel(Kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, Arguments,
                           nullptr));
  EQUAL(fetch(Out), 7);
}

int main(int Count, char **Arguments) {
  bool ExpectsImages = Count > 1;
  int HasImages, Depth, Devices;
  OK(hipGetDeviceCount(&Devices));
  OK(hipSetDevice(Devices - 1));
  OK(hipDeviceGetAttribute(&HasImages, hipDeviceAttributeImageSupport, 0));
  OK(hipDeviceGetAttribute(&Depth, hipDeviceAttributeMaxTexture3DDepth, 0));
  EQUAL(HasImages, ExpectsImages);
  EQUAL(Depth, ExpectsImages ? 8192 : 0);
  if (ExpectsImages) {
    checkAllocation();
    checkCopies();
    checkObjects();
    checkReferences(Arguments[1]);
    return 0;
  }
  hipArray_t Array;
  hipTextureObject_t Texture;
  hipSurfaceObject_t Surface;
  EQUAL(hipMallocArray(&Array, &Ints, 4, 4), hipErrorNotSupported);
  EQUAL(hipCreateTextureObject(&Texture, nullptr, nullptr, nullptr),
        hipErrorNotSupported);
  EQUAL(hipCreateSurfaceObject(&Surface, nullptr), hipErrorNotSupported);
  EQUAL(hipTexRefSetFlags(&Plane, 0), hipErrorNotSupported);
}
