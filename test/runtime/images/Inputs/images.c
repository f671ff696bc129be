// With the path of images.cl it expects a device with images, and otherwise one
// without.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(...)                                                            \
  ((__VA_ARGS__) ? 0                                                           \
                 : (fprintf(stderr, "line %d: %s\n", __LINE__, #__VA_ARGS__),  \
                    exit(1), 0))
#define OK(...) EXPECT((__VA_ARGS__) == CL_SUCCESS)
#define AT(...) ((size_t[3]){__VA_ARGS__})
#define NO_EVENTS 0, NULL, NULL

static cl_context Context;
static cl_command_queue Queue;
static cl_program Program;
static cl_mem Results;
static cl_int Status;
static cl_float4 Got[8];
static const cl_image_format Floats = {CL_R, CL_FLOAT};

static cl_mem create(cl_mem_flags Flags, cl_image_format Format,
                     cl_image_desc Shape, void *Host) {
  return clCreateImage(Context, Flags, &Format, &Shape, Host, &Status);
}

/// The kernel takes the results and then one or two objects.
static void run(const char *Name, void *First, void *Second) {
  cl_kernel Kernel = clCreateKernel(Program, Name, NULL);
  OK(clSetKernelArg(Kernel, 0, sizeof Results, &Results));
  OK(clSetKernelArg(Kernel, 1, sizeof First, &First));
  if (Second)
    OK(clSetKernelArg(Kernel, 2, sizeof Second, &Second));
  OK(clEnqueueTask(Queue, Kernel, NO_EVENTS));
  OK(clEnqueueReadBuffer(Queue, Results, 1, 0, sizeof Got, Got, NO_EVENTS));
  OK(clReleaseKernel(Kernel));
}

static int isNear(cl_float4 A, float X, float Y, float Z, float W) {
  return fabs(A.x - X) + fabs(A.y - Y) + fabs(A.z - Z) + fabs(A.w - W) < 0.02;
}

/// What a read gives of a colour that was written, by the specification.
static cl_float4 afterStore(cl_channel_order Order, cl_float4 C) {
  switch (Order) {
  case CL_R:
    return (cl_float4){{C.x, 0, 0, 1}};
  case CL_A:
    return (cl_float4){{0, 0, 0, C.w}};
  case CL_RG:
    return (cl_float4){{C.x, C.y, 0, 1}};
  case CL_RA:
    return (cl_float4){{C.x, 0, 0, C.w}};
  case CL_RGB:
    return (cl_float4){{C.x, C.y, C.z, 1}};
  case CL_INTENSITY:
    return (cl_float4){{C.x, C.x, C.x, C.x}};
  case CL_LUMINANCE:
    return (cl_float4){{C.x, C.x, C.x, 1}};
  default:
    return C;
  }
}

/// A kernel writes one texel and a fill another, with the same colour.
static void checkFormat(cl_image_format Format) {
  cl_channel_type Type = Format.image_channel_data_type;
  int IsInteger = Type >= CL_SIGNED_INT8 && Type <= CL_UNSIGNED_INT32;
  cl_float4 Colour = {{0.2f, 0.4f, 0.6f, 0.8f}};
  cl_int4 Integers = {{2, 4, 6, 8}};
  cl_mem Image =
      create(0, Format, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 2, 1}, NULL);
  OK(clEnqueueFillImage(Queue, Image, IsInteger ? (void *)&Integers : &Colour,
                        AT(1, 0, 0), AT(1, 1, 1), NO_EVENTS));
  run(IsInteger ? "writeIntegers" : "writeFloats", Image, NULL);
  run(IsInteger ? "readIntegers" : "readFloats", Image, NULL);
  cl_float4 C = afterStore(Format.image_channel_order,
                           IsInteger ? (cl_float4){{2, 4, 6, 8}} : Colour);
  EXPECT(isNear(Got[0], C.x, C.y, C.z, C.w));
  EXPECT(isNear(Got[1], C.x, C.y, C.z, C.w));
  EXPECT(isNear(Got[2], Format.image_channel_order, Type, 2, 1));

  static const struct {
    cl_image_format Format;
    cl_uint Bits;
  } InMemory[] = {{{CL_BGRA, CL_UNORM_INT8}, 0xcc336699},
                  {{CL_ARGB, CL_UNSIGNED_INT8}, 0x06040208},
                  {{CL_RG, CL_HALF_FLOAT}, 0x36663266},
                  {{CL_RA, CL_SNORM_INT16}, 0x66661999},
                  {{CL_RGB, CL_UNORM_INT_101010}, 205 << 20 | 409 << 10 | 614}};
  cl_uint4 Bits;
  OK(clEnqueueReadImage(Queue, Image, 1, AT(0), AT(1, 1, 1), 0, 0, &Bits,
                        NO_EVENTS));
  for (int N = 0; N < 5; ++N)
    if (!memcmp(&InMemory[N].Format, &Format, sizeof Format))
      EXPECT(Bits.x == InMemory[N].Bits);
  OK(clReleaseMemObject(Image));
}

static void checkSaturation(cl_channel_type Type, const char *Kernel,
                            cl_uint Wanted) {
  cl_mem Image = create(0, (cl_image_format){CL_RGBA, Type},
                        (cl_image_desc){CL_MEM_OBJECT_IMAGE1D, 1}, NULL);
  cl_uint Bits;
  run(Kernel, Image, NULL);
  OK(clEnqueueReadImage(Queue, Image, 1, AT(0), AT(1, 1, 1), 0, 0, &Bits,
                        NO_EVENTS));
  EXPECT(Bits == Wanted);
}

static void checkSampling(void) {
  // Rows of two texels, with a gap after each.
  float Host[] = {1, 2, -1, 3, 4, -1, 5, 6, -1, 7, 8, -1};
  cl_mem Plane = create(CL_MEM_COPY_HOST_PTR, Floats,
                        (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 2, 4, 0, 0, 12},
                        Host);
  const cl_addressing_mode Modes[] = {CL_ADDRESS_CLAMP_TO_EDGE,
                                      CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                      CL_ADDRESS_MIRRORED_REPEAT};
  const float Nearest[] = {3, 0, 3, 4}, Linear[] = {3, 0, 3.25f, 3.75f};
  for (int N = 0; N < 8; ++N) {
    run("sample", Plane,
        clCreateSampler(Context, CL_TRUE, Modes[N % 4],
                        N < 4 ? CL_FILTER_NEAREST : CL_FILTER_LINEAR, NULL));
    EXPECT(isNear(Got[0], (N < 4 ? Nearest : Linear)[N % 4], 0, 0, 1));
  }
  EXPECT(isNear(Got[1], 2.5f, 0, 0, 1) && isNear(Got[2], 0, 0, 0, 1));
  EXPECT(isNear(Got[3], 4, 0, 0, 1));

  cl_mem Layers = create(
      CL_MEM_COPY_HOST_PTR, Floats,
      (cl_image_desc){CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, 2, 0, 2, 12, 24}, Host);
  cl_mem Volume =
      create(0, Floats, (cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 2, 3, 4}, NULL);
  run("copyLayer", Layers, Volume);
  EXPECT(isNear(Got[0], 2, 2, 3, 4));
  float Texel;
  OK(clEnqueueReadImage(Queue, Volume, 1, AT(1, 2, 3), AT(1, 1, 1), 0, 0,
                        &Texel, NO_EVENTS));
  EXPECT(Texel == 7);

  cl_mem Buffer =
      clCreateBuffer(Context, CL_MEM_COPY_HOST_PTR, sizeof Host, Host, NULL);
  cl_image_desc InBuffer = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 3, .buffer = Buffer};
  cl_mem Row = create(0, (cl_image_format){CL_RGBA, CL_FLOAT}, InBuffer, NULL);
  run("copyTexels", Row, Row);
  OK(clEnqueueReadBuffer(Queue, Buffer, 1, 0, sizeof Got[0] * 3, Got,
                         NO_EVENTS));
  EXPECT(isNear(Got[1], 2, 4, -2, 6) && isNear(Got[2], 1, 1, 1, 1));
  InBuffer.image_width = 13;
  EXPECT(!create(0, Floats, InBuffer, NULL));
}

static void checkTransfers(void) {
  float Host[] = {1, 2, -1, 3, 4, -1, 5, 6, -1}, Read[8] = {0};
  cl_mem Layers = create(
      CL_MEM_USE_HOST_PTR, Floats,
      (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 3, 12}, Host);
  cl_mem Volume =
      create(0, Floats, (cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 2, 2, 2}, NULL);
  OK(clEnqueueCopyImage(Queue, Layers, Volume, AT(0, 1, 0), AT(0, 0, 1),
                        AT(2, 2, 1), NO_EVENTS));
  size_t RowPitch, SlicePitch;
  float *Mapped =
      clEnqueueMapImage(Queue, Volume, 1, CL_MAP_WRITE, AT(0), AT(2, 2, 1),
                        &RowPitch, &SlicePitch, NO_EVENTS, NULL);
  EXPECT(RowPitch == 8 && SlicePitch == 16);
  memcpy(Mapped, (float[]){7, 8, 9, 10}, 16);
  OK(clEnqueueUnmapMemObject(Queue, Volume, Mapped, NO_EVENTS));
  // The slices are not whole rows apart.
  OK(clEnqueueReadImage(Queue, Volume, 1, AT(1, 0, 0), AT(1, 2, 2), 8, 20, Read,
                        NO_EVENTS));
  EXPECT(!memcmp(Read, (float[]){8, 0, 10, 0, 0, 4, 0, 6}, sizeof Read));

  OK(clEnqueueCopyImageToBuffer(Queue, Volume, Results, AT(0), AT(2, 2, 1), 4,
                                NO_EVENTS));
  OK(clEnqueueCopyBufferToImage(Queue, Results, Layers, 8, AT(1, 0, 0),
                                AT(1, 3, 1), NO_EVENTS));
  Mapped = clEnqueueMapImage(Queue, Layers, 1, CL_MAP_READ, AT(0, 1, 0),
                             AT(2, 2, 1), &RowPitch, &SlicePitch, NO_EVENTS,
                             NULL);
  EXPECT(Mapped == Host + 3 && SlicePitch == 12);
  EXPECT(!memcmp(Host, (float[]){1, 2, -1, 3, 9, -1, 5, 10, -1}, sizeof Host));

  EXPECT(clEnqueueCopyImage(Queue, Volume, Volume, AT(0), AT(0, 0, 0),
                            AT(1, 2, 2), NO_EVENTS) == CL_MEM_COPY_OVERLAP);
  EXPECT(clEnqueueWriteImage(Queue, Layers, 1, AT(0, 3, 0), AT(1, 1, 1), 0, 0,
                             Read, NO_EVENTS) == CL_INVALID_VALUE);
  EXPECT(clEnqueueReadBuffer(Queue, Volume, 1, 0, 4, Read, NO_EVENTS) ==
         CL_INVALID_MEM_OBJECT);
}

static void checkRefusals(void) {
  cl_image_desc Plane = {CL_MEM_OBJECT_IMAGE2D, 2, 2};
  create(0, (cl_image_format){CL_BGRA, CL_FLOAT}, Plane, NULL);
  EXPECT(Status == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  create(0, (cl_image_format){CL_RGB, CL_UNORM_SHORT_565}, Plane, NULL);
  EXPECT(Status == CL_IMAGE_FORMAT_NOT_SUPPORTED);
  create(0, Floats, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 16385, 1}, NULL);
  EXPECT(Status == CL_INVALID_IMAGE_SIZE);
  create(0, Floats, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 8}, NULL);
  EXPECT(Status == CL_INVALID_IMAGE_DESCRIPTOR);
  cl_mem Image = create(CL_MEM_WRITE_ONLY, Floats, Plane, NULL);
  cl_kernel Kernel = clCreateKernel(Program, "sample", NULL);
  EXPECT(clSetKernelArg(Kernel, 1, sizeof Image, &Image) ==
         CL_INVALID_ARG_VALUE);
  EXPECT(clSetKernelArg(Kernel, 1, sizeof Results, &Results) ==
         CL_INVALID_MEM_OBJECT);
}

int main(int Count, char **Arguments) {
  cl_platform_id Platform;
  cl_device_id Device;
  cl_bool HasImages;
  OK(clGetPlatformIDs(1, &Platform, NULL));
  OK(clGetDeviceIDs(Platform, CL_DEVICE_TYPE_GPU, 1, &Device, NULL));
  OK(clGetDeviceInfo(Device, CL_DEVICE_IMAGE_SUPPORT, 4, &HasImages, NULL));
  Context = clCreateContext(NULL, 1, &Device, NULL, NULL, NULL);
  cl_image_format Formats[100];
  cl_uint FormatCount;
  OK(clGetSupportedImageFormats(Context, CL_MEM_READ_WRITE,
                                CL_MEM_OBJECT_IMAGE2D, 100, Formats,
                                &FormatCount));
  EXPECT(HasImages == (Count > 1) && FormatCount == (HasImages ? 81 : 0));
  if (!HasImages) {
    create(0, Floats, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D, 1}, NULL);
    return Status != CL_INVALID_OPERATION;
  }

  static char Source[1 << 14];
  EXPECT(fread(Source, 1, sizeof Source - 1, fopen(Arguments[1], "r")));
  Program = clCreateProgramWithSource(Context, 1, &(const char *){Source}, NULL,
                                      NULL);
  OK(clBuildProgram(Program, 0, NULL, "", NULL, NULL));
  Queue = clCreateCommandQueue(Context, Device, 0, NULL);
  Results = clCreateBuffer(Context, 0, sizeof Got, NULL, NULL);
  for (cl_uint N = 0; N < FormatCount; ++N)
    checkFormat(Formats[N]);
  checkSaturation(CL_SNORM_INT8, "writeLargeFloats", 0x40007f81);
  checkSaturation(CL_UNORM_INT8, "writeLargeFloats", 0x8000ff00);
  checkSaturation(CL_SIGNED_INT8, "writeLargeIntegers", 0x05ff7f80);
  checkSampling();
  checkTransfers();
  checkRefusals();
}
