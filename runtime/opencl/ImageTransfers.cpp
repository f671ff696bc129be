//===- ImageTransfers.cpp - Read, write, copy, fill and map images --------===//

#include "runtime/machine/Texels.h"
#include "runtime/opencl/ImageObject.h"

using namespace wavecc;
using namespace wavecc::opencl;

namespace {

/// The part of an image that a command names.
struct Operand : Box {
  ImageRef Image;

  const device::Image &texels() const { return Image->Texels; }
  uint64_t rowBytes() const { return Extent[0] * texels().Format.bytes(); }
  device::Copy copyFrom(device::CopyRegion From) const {
    return {texels().regionAt(Origin), From, rowBytes(), Extent[1], Extent[2]};
  }
};

cl_int findOperand(const QueueRef &Queue, cl_mem Handle, const size_t *Origin,
                   const size_t *Region, Operand &Found) {
  if (!Queue)
    return CL_INVALID_COMMAND_QUEUE;
  Found.Image = findImage(Handle);
  if (!Found.Image)
    return CL_INVALID_MEM_OBJECT;
  if (Found.Image->Owner != Queue->Owner)
    return CL_INVALID_CONTEXT;
  if (!Origin || !Region)
    return CL_INVALID_VALUE;
  for (auto [Out, Given] :
       {std::pair(&Found.Origin, Origin), std::pair(&Found.Extent, Region)}) {
    *Out = {Given[0], Given[1], Given[2]};
    // OpenCL gives its layer as the second coordinate.
    if (Found.Image->Type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
      std::swap((*Out)[1], (*Out)[2]);
  }
  return !llvm::is_contained(Found.Extent, 0) &&
                 Found.texels().contains(Found.Origin, Found.Extent)
             ? CL_SUCCESS
             : CL_INVALID_VALUE;
}

enum class Direction : uint8_t { IntoImage, OutOfImage };

/// The copies are made only when the command is placed, since a buffer may come
/// to use the host's memory until then.
Work transfer(Direction Way, const Operand &Part, LinearTexels Outside,
              MemoryRef Buffer = nullptr) {
  return [Way, Part, Outside,
          Buffer = std::move(Buffer)](const device::Queue &Commands) {
    for (device::Copy Each : copiesInto(Part.texels(), Part, Outside)) {
      if (Way == Direction::OutOfImage)
        std::swap(Each.To, Each.From);
      Commands.copy(Each);
    }
  };
}

template <Direction Way, typename Pointer>
cl_int readOrWrite(cl_command_queue QueueHandle, cl_mem Handle, cl_bool Blocks,
                   const size_t *Origin, const size_t *Region, size_t RowPitch,
                   size_t SlicePitch, Pointer Host, cl_uint Count,
                   const cl_event *WaitList, cl_event *Out) {
  constexpr bool Reads = Way == Direction::OutOfImage;
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  Operand Part;
  if (cl_int Code = findOperand(Queue, Handle, Origin, Region, Part))
    return Code;
  std::optional<LinearTexels> OnHost =
      layOut(Part.texels(), Part.Extent,
             {const_cast<uint8_t *>(static_cast<const uint8_t *>(Host)),
              RowPitch, Part.Image->hasSlices() ? SlicePitch : 0});
  if (!Host || !OnHost)
    return CL_INVALID_VALUE;
  if (Reads ? !Part.Image->hostMayRead() : !Part.Image->hostMayWrite())
    return CL_INVALID_OPERATION;
  for (const device::Copy &Each : copiesInto(Part.texels(), Part, *OnHost))
    if (!device::isValid(process::platform(), Each))
      return CL_INVALID_VALUE;
  return enqueue(Queue, Reads ? CL_COMMAND_READ_IMAGE : CL_COMMAND_WRITE_IMAGE,
                 {Count, WaitList, Out}, transfer(Way, Part, *OnHost), Blocks);
}

cl_int copyWithBuffer(Direction Way, cl_command_queue QueueHandle,
                      cl_mem ImageHandle, const size_t *Origin,
                      const size_t *Region, cl_mem BufferHandle, size_t Offset,
                      const EventParameters &Events) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  MemoryRef Buffer;
  Operand Part;
  if (cl_int Code = findBuffer(Queue, BufferHandle, Buffer))
    return Code;
  if (cl_int Code = findOperand(Queue, ImageHandle, Origin, Region, Part))
    return Code;
  if (Part.Image->Parent == Buffer)
    return CL_INVALID_MEM_OBJECT;
  uint64_t SliceBytes = Part.rowBytes() * Part.Extent[1];
  if (!Buffer->contains(Offset, SliceBytes * Part.Extent[2]))
    return CL_INVALID_VALUE;
  return enqueue(
      Queue,
      Way == Direction::IntoImage ? CL_COMMAND_COPY_BUFFER_TO_IMAGE
                                  : CL_COMMAND_COPY_IMAGE_TO_BUFFER,
      Events,
      transfer(Way, Part,
               {Buffer->Address + Offset, Part.rowBytes(), SliceBytes},
               Buffer));
}

cl_int copyImageToBuffer(cl_command_queue Queue, cl_mem Image, cl_mem Buffer,
                         const size_t *Origin, const size_t *Region,
                         size_t Offset, cl_uint Count, const cl_event *WaitList,
                         cl_event *Out) {
  return copyWithBuffer(Direction::OutOfImage, Queue, Image, Origin, Region,
                        Buffer, Offset, {Count, WaitList, Out});
}

cl_int copyBufferToImage(cl_command_queue Queue, cl_mem Buffer, cl_mem Image,
                         size_t Offset, const size_t *Origin,
                         const size_t *Region, cl_uint Count,
                         const cl_event *WaitList, cl_event *Out) {
  return copyWithBuffer(Direction::IntoImage, Queue, Image, Origin, Region,
                        Buffer, Offset, {Count, WaitList, Out});
}

bool overlap(const Operand &A, const Operand &B) {
  return A.Image == B.Image &&
         llvm::all_of(llvm::zip(A.Origin, B.Origin, A.Extent), [](auto Axis) {
           auto [First, Second, Length] = Axis;
           return llvm::AbsoluteDifference(First, Second) < Length;
         });
}

cl_int copyImage(cl_command_queue QueueHandle, cl_mem FromHandle,
                 cl_mem ToHandle, const size_t *FromOrigin,
                 const size_t *ToOrigin, const size_t *Region, cl_uint Count,
                 const cl_event *WaitList, cl_event *Out) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  Operand From, To;
  if (cl_int Code = findOperand(Queue, FromHandle, FromOrigin, Region, From))
    return Code;
  if (cl_int Code = findOperand(Queue, ToHandle, ToOrigin, Region, To))
    return Code;
  if (From.texels().Format != To.texels().Format)
    return CL_IMAGE_FORMAT_MISMATCH;
  if (overlap(From, To))
    return CL_MEM_COPY_OVERLAP;
  device::Copy Texels = To.copyFrom(From.texels().regionAt(From.Origin));
  // The layers of a one-dimensional array follow one another as rows do.
  Texels.Rows = Region[1];
  Texels.Slices = Region[2];
  return enqueue(Queue, CL_COMMAND_COPY_IMAGE, {Count, WaitList, Out},
                 [Texels, From, To](const device::Queue &Commands) {
                   Commands.copy(Texels);
                 });
}

cl_int fillImage(cl_command_queue QueueHandle, cl_mem Handle,
                 const void *Colour, const size_t *Origin, const size_t *Region,
                 cl_uint Count, const cl_event *WaitList, cl_event *Out) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  Operand Part;
  if (cl_int Code = findOperand(Queue, Handle, Origin, Region, Part))
    return Code;
  if (!Colour)
    return CL_INVALID_VALUE;
  sim::Colour Value;
  std::memcpy(Value.data(), Colour, sizeof Value);
  sim::TexelFormat Format = Part.texels().Format.texel();
  sim::Texel Packed = sim::packTexel(Format, Value);
  std::vector<uint8_t> Row(Part.rowBytes());
  for (size_t At = 0; At < Row.size(); At += Format.bytes())
    std::memcpy(&Row[At], Packed.data(), Format.bytes());
  return enqueue(
      Queue, CL_COMMAND_FILL_IMAGE, {Count, WaitList, Out},
      [Part, Row = std::move(Row)](const device::Queue &Commands) mutable {
        Commands.copy(Part.copyFrom({.Base = Row.data(), .RowPitch = 0}));
      });
}

/// Which bytes of a mapping the host will write cannot be seen.
Work markInitialised(sim::ShadowMemory &Shadows, const Operand &Part,
                     LinearTexels Mapped) {
  auto Mark = [&Shadows, Part, Mapped] {
    for (uint64_t Slice = 0; Slice < Part.Extent[2]; ++Slice)
      for (uint64_t Row = 0; Row < Part.Extent[1]; ++Row)
        Shadows.initialise(Mapped.Start + Slice * Mapped.SlicePitch +
                               Row * Mapped.RowPitch,
                           Part.rowBytes());
  };
  return [Mark](const device::Queue &Commands) { Commands.call(Mark); };
}

void *mapImage(cl_command_queue QueueHandle, cl_mem Handle, cl_bool Blocks,
               cl_map_flags Flags, const size_t *Origin, const size_t *Region,
               size_t *RowPitch, size_t *SlicePitch, cl_uint Count,
               const cl_event *WaitList, cl_event *Out, cl_int *Status) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  Operand Part;
  if (cl_int Code = findOperand(Queue, Handle, Origin, Region, Part))
    return failure(Status, Code);
  ImageRef Image = Part.Image;
  if (!RowPitch || (!SlicePitch && Image->hasSlices()))
    return failure(Status, CL_INVALID_VALUE);
  if (cl_int Code = checkMapFlags(*Image, Flags))
    return failure(Status, Code);

  LinearTexels Mapped = Image->Mapped;
  Mapped.Start += Part.Origin[2] * Mapped.SlicePitch +
                  Part.Origin[1] * Mapped.RowPitch +
                  Part.Origin[0] * Image->Texels.Format.bytes();
  *RowPitch = Mapped.RowPitch;
  if (SlicePitch)
    *SlicePitch = Image->hasSlices() ? Mapped.SlicePitch : 0;
  // The image keeps its mappings, which therefore must not keep it.
  Part.Image = ImageRef(ImageRef(), Image.get());
  const bool Writes = Flags != CL_MAP_READ;
  Work OnMap, OnUnmap;
  if (Image->Mapped.Start != Image->Address) {
    if (Flags != CL_MAP_WRITE_INVALIDATE_REGION)
      OnMap = transfer(Direction::OutOfImage, Part, Mapped);
    if (Writes)
      OnUnmap = transfer(Direction::IntoImage, Part, Mapped);
  } else if (auto &Shadows = process::platform().Shadows; Shadows && Writes) {
    OnMap = markInitialised(*Shadows, Part, Mapped);
  }
  cl_int Code =
      Image->map(Queue, CL_COMMAND_MAP_IMAGE, {Count, WaitList, Out}, Blocks,
                 Mapped.Start, std::move(OnMap), std::move(OnUnmap));
  setStatus(Status, Code);
  return Code ? nullptr : Mapped.Start;
}

} // namespace

std::optional<LinearTexels> opencl::layOut(const device::Image &Texels,
                                           device::Texels3 Extent,
                                           LinearTexels Given) {
  uint64_t RowBytes = Extent[0] * Texels.Format.bytes();
  if (!Given.RowPitch)
    Given.RowPitch = RowBytes;
  uint64_t SliceBytes = llvm::SaturatingMultiply(Given.RowPitch, Extent[1]);
  if (!Given.SlicePitch)
    Given.SlicePitch = SliceBytes;
  if (Given.RowPitch < RowBytes || Given.SlicePitch < SliceBytes ||
      llvm::SaturatingMultiply(Given.SlicePitch, Extent[2]) > PTRDIFF_MAX)
    return std::nullopt;
  return Given;
}

std::vector<device::Copy> opencl::copiesInto(const device::Image &Texels,
                                             const Box &Part,
                                             const LinearTexels &From) {
  auto [Columns, Rows, Slices] = Part.Extent;
  uint64_t RowBytes = Columns * Texels.Format.bytes();
  device::CopyRegion Source =
      hostRegion(From.Start, (Slices - 1) * From.SlicePitch +
                                 (Rows - 1) * From.RowPitch + RowBytes);
  Source.RowPitch = From.RowPitch;
  Source.RowsPerSlice = From.SlicePitch / From.RowPitch;
  device::Copy Next = {Texels.regionAt(Part.Origin), Source, RowBytes, Rows,
                       Slices};
  if (From.SlicePitch % From.RowPitch == 0)
    return {Next};
  // The slices of one copy are whole rows apart.
  std::vector<device::Copy> All;
  for (Next.Slices = 1; All.size() < Slices;
       Next.From.Offset += From.SlicePitch) {
    All.push_back(Next);
    Next.To.Offset += Texels.slicePitch();
  }
  return All;
}

void opencl::addImageTransfers(cl_icd_dispatch &Table) {
  Table.clEnqueueReadImage = readOrWrite<Direction::OutOfImage>;
  Table.clEnqueueWriteImage = readOrWrite<Direction::IntoImage>;
  Table.clEnqueueCopyImage = copyImage;
  Table.clEnqueueCopyImageToBuffer = copyImageToBuffer;
  Table.clEnqueueCopyBufferToImage = copyBufferToImage;
  Table.clEnqueueFillImage = fillImage;
  Table.clEnqueueMapImage = mapImage;
}
