// Runs the kernels of kernels.cl through HIP's module API.
//
//   wavecc kernels.cl --offload-arch=gfx942 -o kernels.hsaco
//   wavecc host.hip --offload-arch=gfx942 -o host
//   wavecc-run ./host kernels.hsaco

#include "../sample.h"

constexpr int Width = 70, Height = 45, Count = Width * Height, Tile = 16;

template <typename... Types>
static void launch(hipModule_t Module, const char *Name, dim3 Grid, dim3 Block,
                   Types... Arguments) {
  hipFunction_t Kernel;
  HIP_CHECK(hipModuleGetFunction(&Kernel, Module, Name));
  void *Pointers[] = {static_cast<void *>(&Arguments)...};
  HIP_CHECK(hipModuleLaunchKernel(Kernel, Grid.x, Grid.y, Grid.z, Block.x,
                                  Block.y, Block.z, 0, nullptr, Pointers,
                                  nullptr));
}

/// Runs a kernel that has a thread for each pixel.
static std::vector<float> filter(hipModule_t Module, const char *Name,
                                 const std::vector<float> &Image) {
  Buffer<float> In(Image), Out(Count);
  launch(Module, Name, dim3(ceilDiv(Width, Tile), ceilDiv(Height, Tile)),
         dim3(Tile, Tile), In.get(), Out.get(), Width, Height);
  return Out.read();
}

static int checkSaxpy(hipModule_t Module) {
  std::vector<float> X = randomFloats(Count), Y = randomFloats(Count);
  Buffer<float> DeviceX(X), DeviceY(Y);
  launch(Module, "saxpy", ceilDiv(Count, 256), 256, 2.5f, DeviceX.get(),
         DeviceY.get(), Count);
  for (int I = 0; I < Count; ++I)
    Y[I] += 2.5f * X[I];
  return check("opencl saxpy", DeviceY.read(), Y, 1e-6);
}

static int checkTranspose(hipModule_t Module) {
  std::vector<float> Image = randomFloats(Count), Expected(Count);
  for (int Y = 0; Y < Height; ++Y)
    for (int X = 0; X < Width; ++X)
      Expected[X * Height + Y] = Image[Y * Width + X];
  return check("opencl transpose", filter(Module, "transpose", Image),
               Expected);
}

static int checkSobel(hipModule_t Module) {
  std::vector<float> Image = randomFloats(Count), Expected(Count);
  for (int Y = 1; Y < Height - 1; ++Y)
    for (int X = 1; X < Width - 1; ++X) {
      const float *Pixel = &Image[Y * Width + X];
      double Across = 0, Down = 0;
      for (int I = -1; I <= 1; ++I) {
        const int Weight = I == 0 ? 2 : 1;
        Across += Weight * (Pixel[I * Width + 1] - Pixel[I * Width - 1]);
        Down += Weight * (Pixel[I + Width] - Pixel[I - Width]);
      }
      Expected[Y * Width + X] = hypot(Across, Down);
    }
  return check("opencl sobel", filter(Module, "sobel", Image), Expected, 1e-5);
}

int main(int Argc, char **Argv) {
  if (Argc != 2) {
    fprintf(stderr, "usage: %s CODE-OBJECT\n", Argv[0]);
    return 2;
  }
  hipModule_t Module;
  HIP_CHECK(hipModuleLoad(&Module, Argv[1]));
  int Status = checkSaxpy(Module);
  Status |= checkTranspose(Module);
  Status |= checkSobel(Module);
  HIP_CHECK(hipModuleUnload(Module));
  return Status;
}
