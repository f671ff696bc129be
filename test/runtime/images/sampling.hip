// Textures and surfaces give what a plain reference on the host does, and no
// check objects. other-targets.test has the generations between these two.
// RUN: %hipcc --offload-arch=gfx90a,gfx1201 %s -o %t
// RUN: wavecc-run --arch=gfx90a %t
// RUN: wavecc-run --arch=gfx1201 --check=all %t

#include "Inputs/Textures.h"

#include <algorithm>
#include <cmath>
#include <random>

enum Function {
  Sample1D,
  Sample2D,
  Sample3D,
  Layered1D,
  Layered2D,
  Fetch,
  Cube,
  CubeLayered,
  // gfx90a has no instructions for the rest.
  Gather,
  Lod2D,
  Lod3D,
  Grad2D,
  Grad3D,
  ConstantGrad,
  ConstantPoint,
};

constexpr int Count = 100;
float4 *Points, *Results;
std::mt19937 Random; // NOLINT(bugprone-random-generator-seed): runs repeat.
bool IsRadeon;

__device__ float4 call(Function Which, hipTextureObject_t T, float4 P) {
  switch (Which) {
  case Sample1D:
    return tex1D<float4>(T, P.x);
  case Sample2D:
    return tex2D<float4>(T, P.x, P.y);
  case Sample3D:
    return tex3D<float4>(T, P.x, P.y, P.z);
  case Layered1D:
    return tex1DLayered<float4>(T, P.x, P.z);
  case Layered2D:
    return tex2DLayered<float4>(T, P.x, P.y, P.z);
  case Fetch:
    return tex1Dfetch<float4>(T, P.x);
#ifndef __gfx90a__
  case Cube:
    return texCubemap<float4>(T, P.x, P.y, P.z);
  case CubeLayered:
    return texCubemapLayered<float4>(T, P.x, P.y, P.z, 1);
  case Gather:
    return tex2Dgather<float4>(T, P.x, P.y, 2);
  case Lod2D:
    return tex2DLod<float4>(T, P.x, P.y, P.w);
  case Lod3D:
    return tex3DLod<float4>(T, P.x, P.y, P.z, P.w);
  case Grad2D:
    return tex2DGrad<float4>(T, P.x, P.y, {P.w / 64, 0}, {0, P.w / 8});
  case Grad3D:
    return tex3DGrad<float4>(T, P.x, P.y, P.z, {P.w / 64, 0, 0, 0},
                             {0, 0, P.w / 4, 0});
  // The compiler gives these gradients, and then coordinates, 16 bits.
  case ConstantGrad:
    return tex3DGrad<float4>(T, P.x, P.y, P.z, {0.0625f, 0, 0, 0},
                             {0, 0, 0.5f, 0});
  case ConstantPoint:
    return tex2DLod<float4>(T, 0.25f, 0.625f, 1.5f);
#endif
  default:
    return {};
  }
}

__global__ void sample(Function Which, hipTextureObject_t T, const float4 *In,
                       float4 *Out) {
  Out[threadIdx.x] = call(Which, T, In[threadIdx.x]);
}

void run(Function Which, hipTextureObject_t Texture) {
  sample<<<1, Count>>>(Which, Texture, Points, Results);
  OK(hipDestroyTextureObject(Texture));
}

void expectNear(float4 Got, float4 Wanted, int Case, int N) {
  float4 Error = Got - Wanted, P = Points[N];
  if (std::abs(Error.x) + std::abs(Error.y) + std::abs(Error.z) +
          std::abs(Error.w) <
      1e-5f)
    return;
  std::printf("case %d at %g %g %g %g: %g %g %g %g, not %g %g %g %g\n", Case,
              P.x, P.y, P.z, P.w, Got.x, Got.y, Got.z, Got.w, Wanted.x,
              Wanted.y, Wanted.z, Wanted.w);
  std::exit(1);
}

float uniform(float Least, float Greatest) {
  return std::uniform_real_distribution(Least, Greatest)(Random);
}

/// Sampling as CUDA's programming guide defines it.
struct Reference {
  hipExtent Size;
  std::vector<float4> Texels;

  explicit Reference(hipExtent Stated) : Size(atLeastOne(Stated)) {
    for (size_t N = 0; N < Size.width * Size.height * Size.depth; ++N)
      Texels.push_back(
          {uniform(-1, 1), uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)});
  }
  int sizeOf(int Axis) const {
    return Axis == 0 ? Size.width : Axis == 1 ? Size.height : Size.depth;
  }

  float4 texel(const hipTextureDesc &How, std::array<int, 3> At) const {
    for (int Axis = 0; Axis < 3; ++Axis) {
      int &I = At[Axis], N = sizeOf(Axis);
      hipTextureAddressMode Mode = How.addressMode[Axis];
      if (Mode == hipAddressModeBorder && (I < 0 || I >= N))
        return {0, 0, 0, 0};
      if (Mode == hipAddressModeWrap && How.normalizedCoords)
        I = (I % N + N) % N;
      while (Mode == hipAddressModeMirror && How.normalizedCoords &&
             (I < 0 || I >= N))
        I = I < 0 ? -1 - I : 2 * N - 1 - I;
      I = std::clamp(I, 0, N - 1);
    }
    return Texels[(At[2] * Size.height + At[1]) * Size.width + At[0]];
  }

  /// \p At has the layer, and the axes from \p Axes on that are done already.
  float4 sample(const hipTextureDesc &How, float4 P, int Axes,
                std::array<int, 3> At = {}) const {
    if (!Axes--)
      return texel(How, At);
    double X = Axes == 0 ? P.x : Axes == 1 ? P.y : P.z;
    X *= How.normalizedCoords ? sizeOf(Axes) : 1;
    if (How.filterMode == hipFilterModePoint) {
      At[Axes] = std::floor(X);
      return sample(How, P, Axes, At);
    }
    X = std::rint((X - 0.5) * 256) / 256;
    At[Axes] = std::floor(X);
    float Alpha = X - At[Axes];
    float4 First = sample(How, P, Axes, At);
    ++At[Axes];
    return First * (1 - Alpha) + sample(How, P, Axes, At) * Alpha;
  }
};

/// Up to two sizes beyond each edge, and never close to a texel's own.
void choosePoints(const Reference &Image, bool IsNormalised) {
  auto Along = [&](int Axis) {
    int N = Image.sizeOf(Axis);
    float X = int(Random() % (5 * N)) - 2 * N + uniform(0.02f, 0.98f);
    return IsNormalised ? X / N : X;
  };
  for (int N = 0; N < Count; ++N)
    Points[N] = {Along(0), Along(1), Along(2), 0};
}

void checkModes(Function Which, int Axes, hipExtent Size, unsigned Flags = 0) {
  Reference Image(Size);
  hipArray_t Array = makeArray(Size, Image.Texels, Flags);
  for (int Case = 0; Case < 16; ++Case) {
    hipTextureDesc How = {};
    for (int Axis = 0; Axis < Axes; ++Axis)
      How.addressMode[Axis] = hipTextureAddressMode((Case + Axis) % 4);
    How.normalizedCoords = Case / 4 % 2;
    How.filterMode = hipTextureFilterMode(Case / 8);
    hipResourceDesc Resource = resourceOf(Array);
    if (hipTextureObject_t None; !IsRadeon && Size.depth && How.filterMode) {
      EQUAL(hipCreateTextureObject(&None, &Resource, &How, nullptr),
            hipErrorNotSupported);
      continue;
    }
    choosePoints(Image, How.normalizedCoords);
    for (int N = 0; Flags && N < Count; ++N)
      Points[N].z = N % (Size.depth + 2) - 1.0f;
    run(Which, makeTexture(Resource, How));
    for (int N = 0; N < Count; ++N) {
      int Layer = Flags ? std::clamp<int>(Points[N].z, 0, Size.depth - 1) : 0;
      expectNear(Results[N], Image.sample(How, Points[N], Axes, {0, 0, Layer}),
                 100 * Which + Case, N);
    }
  }
  OK(hipFreeArray(Array));
}

void checkMemory() {
  Reference Image({7, 5, 0});
  float4 *Rows;
  size_t Pitch, RowBytes = 7 * sizeof(float4);
  OK(hipMallocPitch(reinterpret_cast<void **>(&Rows), &Pitch, RowBytes, 5));
  OK(hipMemcpy2D(Rows, Pitch, Image.Texels.data(), RowBytes, RowBytes, 5,
                 hipMemcpyHostToDevice));
  hipResourceDesc Resource = {hipResourceTypePitch2D};
  Resource.res.pitch2D = {Rows, hipCreateChannelDesc<float4>(), 7, 5, Pitch};
  hipTextureDesc How = {{}, hipFilterModeLinear};
  choosePoints(Image, false);
  run(Sample2D, makeTexture(Resource, How));
  for (int N = 0; N < Count; ++N)
    expectNear(Results[N], Image.sample(How, Points[N], 2), __LINE__, N);

  for (int N = 0; N < Count; ++N)
    Points[N].x = N % 8 - 1;
  run(Fetch, makeTexture(resourceOf(Rows, 7)));
  for (int N = 0; N < Count; ++N)
    expectNear(Results[N], N % 8 ? Image.Texels[N % 8 - 1] : float4(0),
               __LINE__, N);
}

int4 bitsOf(float4 Value) { return __builtin_bit_cast(int4, Value); }

/// Reads one texel from an array, and from linear memory.
template <typename T>
void checkFormat(T Texel, bool IsNormalised, float4 Wanted,
                 hipChannelFormatDesc Format = hipCreateChannelDesc<T>()) {
  hipTextureDesc How = {};
  How.readMode = hipTextureReadMode(IsNormalised);
  std::fill_n(Points, Count, float4(1));
  std::vector<T> Texels = {T(), Texel, T()};
  run(Sample1D,
      makeTexture(resourceOf(makeArray({3, 0, 0}, Texels, 0, Format)), How));
  EXPECT(bitsOf(Results[0]) == bitsOf(Wanted));
  T *Memory = deviceArray<T>(3);
  OK(hipMemcpy(Memory, Texels.data(), 3 * sizeof(T), hipMemcpyHostToDevice));
  hipResourceDesc Resource = resourceOf(Memory, 3);
  Resource.res.linear.desc = Format;
  run(Fetch, makeTexture(Resource, How));
  EXPECT(bitsOf(Results[0]) == bitsOf(Wanted));
}

float4 integers(int X, int Y = 0, int Z = 0, int W = 1) {
  return __builtin_bit_cast(float4, int4(X, Y, Z, W));
}

void checkFormats() {
  checkFormat<unsigned char>(200, false, integers(200));
  checkFormat<unsigned char>(51, true, {0.2f, 0, 0, 1});
  checkFormat(char2(-3, 5), false, integers(-3, 5));
  checkFormat(char4(-128, -127, 127, 3), true, {-1, -1, 1, 3.0f / 127});
  checkFormat(uchar4(1, 2, 3, 255), false, integers(1, 2, 3, 255));
  checkFormat<short>(-300, false, integers(-300));
  checkFormat(ushort2(65535, 13107), true, {1, 0.2f, 0, 1});
  checkFormat(short4(-32768, 7, 0, 32767), true, {-1, 7.0f / 32767, 0, 1});
  checkFormat(int2(-7, 1 << 30), true, integers(-7, 1 << 30));
  checkFormat(uint4(1, 2, 3, 0x7fa00001), false, integers(1, 2, 3, 0x7fa00001));
  checkFormat(1e-40f, false, {1e-40f, 0, 0, 1});
  checkFormat(ushort2(0x3e00, 0xc000), false, {1.5f, -2, 0, 1},
              hipCreateChannelDescHalf2());

  hipTextureDesc Srgb = {{}, {}, hipReadModeNormalizedFloat, /*sRGB=*/1};
  run(Sample1D, makeTexture(resourceOf(makeArray<uchar4>(
                                {1, 0, 0}, {uchar4(10, 128, 255, 128)})),
                            Srgb));
  expectNear(Results[0], {0.0030353f, 0.2158605f, 1, 128.0f / 255}, __LINE__,
             0);
}

void checkGather() {
  Reference Image({7, 5, 0});
  hipTextureDesc How = {{hipAddressModeBorder}, hipFilterModeLinear};
  choosePoints(Image, false);
  run(Gather, makeTexture(resourceOf(makeArray({7, 5, 0}, Image.Texels)), How));
  for (int N = 0; N < Count; ++N) {
    int X = std::floor(std::rint((Points[N].x - 0.5) * 256) / 256);
    int Y = std::floor(std::rint((Points[N].y - 0.5) * 256) / 256);
    // HIP's headers take component 2 for green.
    auto Green = [&](int Right, int Down) {
      return Image.texel(How, {X + Right, Y + Down}).y;
    };
    expectNear(Results[N], {Green(0, 1), Green(1, 1), Green(1, 0), Green(0, 0)},
               __LINE__, N);
  }
}

/// Each direction points into the first texel of a face's second row. The
/// device libraries turn the negative faces round.
void checkCubes() {
  const float4 Directions[] = {{2, -1, 1, 0},  {-2, -1, -1, 0},
                               {-1, 2, 1, 0},  {-1, -2, -1, 0},
                               {-1, -1, 2, 0}, {1, -1, -2, 0}};
  Reference Image({2, 2, 12});
  hipArray_t Array = makeArray(Image.Size, Image.Texels, hipArrayLayered);
  for (Function Which : {Cube, CubeLayered}) {
    std::copy_n(Directions, 6, Points);
    run(Which, makeTexture(resourceOf(Array)));
    for (int Face = 0; Face < 6; ++Face) {
      int Turned = Face % 2, Layer = Face + (Which == Cube ? 0 : 6);
      expectNear(Results[Face], Image.texel({}, {Turned, 1 - Turned, Layer}),
                 Which, Face);
    }
  }
}

void checkLevels(Function Which, hipExtent Size) {
  constexpr int Levels = 4;
  hipChannelFormatDesc Format = hipCreateChannelDesc<float4>();
  hipResourceDesc Resource = {hipResourceTypeMipmappedArray};
  hipMipmappedArray_t &Whole = Resource.res.mipmap.mipmap;
  OK(hipMallocMipmappedArray(&Whole, &Format, Size, Levels));
  std::vector<Reference> Images;
  for (int N = 0; N < Levels; ++N) {
    Images.emplace_back(
        hipExtent{Size.width >> N, Size.height >> N, Size.depth >> N});
    hipArray_t Level;
    OK(hipGetMipmappedArrayLevel(&Level, Whole, N));
    upload(Level, Images[N].Texels, Images[N].Size);
  }
  for (auto Between : {hipFilterModePoint, hipFilterModeLinear}) {
    hipTextureDesc How = {{}, hipFilterModeLinear};
    How.normalizedCoords = true;
    How.mipmapFilterMode = Between;
    choosePoints(Images[0], true);
    for (int N = 0; N < Count; ++N)
      Points[N].w = Which <= Lod3D ? uniform(-1, 4) : uniform(0.5f, 10);
    if (Which == ConstantPoint)
      std::fill_n(Points, Count, float4(0.25f, 0.625f, 0, 1.5f));
    run(Which, makeTexture(Resource, How));
    for (int N = 0; N < Count; ++N) {
      double Lod = Points[N].w;
      if (Which == Grad2D || Which == Grad3D)
        Lod = std::log2(Lod);
      Lod = Which == ConstantGrad
                ? 1
                : std::clamp(std::rint(Lod * 256) / 256, 0.0, Levels - 1.0);
      if (Between == hipFilterModePoint)
        Lod = std::floor(Lod + 0.5);
      auto In = [&](int Level) {
        return Images[Level].sample(How, Points[N], Size.depth ? 3 : 2);
      };
      float Coarse = Lod - int(Lod);
      expectNear(Results[N],
                 In(Lod) * (1 - Coarse) + In(std::ceil(Lod)) * Coarse, Which,
                 N);
    }
  }
  OK(hipFreeMipmappedArray(Whole));
}

/// The block is larger than the arrays. What lies outside is zero, or dropped.
__global__ void shift(hipSurfaceObject_t From, hipSurfaceObject_t To,
                      hipSurfaceObject_t Row, hipSurfaceObject_t Plane) {
  int X = threadIdx.x, Y = threadIdx.y, Z = threadIdx.z;
  short2 Value;
  surf3Dread(&Value, From, (X + 1) * sizeof Value, Y, Z);
  surf3Dwrite(Value, To, X * sizeof Value, Y, Z);
  if (!Z)
    surf2Dwrite(uchar4(X, X, 0, 0), Plane, X * sizeof(uchar4), Y);
  // Some GPUs fill in missing components with the first, and others with zero.
  if (!Z && !Y)
    surf1Dwrite(float4(X, X, X, X), Row, X * sizeof(float4));
}

void checkSurfaces() {
  hipExtent Size = {3, 3, 2};
  std::vector<short2> Texels(18);
  for (short N = 0; N < 18; ++N)
    Texels[N] = {N, short(-N)};
  hipArray_t To = makeArray<short2>(Size), Row = makeArray<float4>({3, 0, 0});
  hipArray_t Plane = makeArray<uchar4>({3, 2, 0});
  shift<<<1, dim3(4, 4, 3)>>>(makeSurface(makeArray(Size, Texels)),
                              makeSurface(To), makeSurface(Row),
                              makeSurface(Plane));
  std::vector<short2> Shifted = download<short2>(To, Size);
  for (int N = 0; N < 18; ++N)
    EXPECT(Shifted[N] == (N % 3 == 2 ? short2(0) : Texels[N + 1]));
  EXPECT(download<float4>(Row, {3, 0, 0})[2] == float4(2));
  EXPECT(download<uchar4>(Plane, {3, 2, 0})[5] == uchar4(2, 2, 0, 0));
}

int main() {
  hipDeviceProp_t Device;
  OK(hipGetDeviceProperties(&Device, 0));
  IsRadeon = Device.major >= 10;
  OK(hipMallocManaged(&Points, Count * sizeof(float4)));
  OK(hipMallocManaged(&Results, Count * sizeof(float4)));
  checkModes(Sample1D, 1, {13, 0, 0});
  checkModes(Sample1D, 1, {16383, 0, 0});
  checkModes(Sample2D, 2, {7, 5, 0});
  checkModes(Sample3D, 3, {5, 3, 6});
  checkModes(Layered1D, 1, {9, 0, 4}, hipArrayLayered);
  checkModes(Layered2D, 2, {6, 7, 3}, hipArrayLayered);
  checkMemory();
  checkFormats();
  checkSurfaces();
  if (!IsRadeon)
    return 0;
  checkGather();
  checkCubes();
  for (Function Which : {Lod2D, Grad2D, ConstantPoint})
    checkLevels(Which, {13, 8, 0});
  for (Function Which : {Lod3D, Grad3D, ConstantGrad})
    checkLevels(Which, {9, 8, 4});
}
