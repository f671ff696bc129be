//===- Transfers.cpp - Read, write, copy and fill buffers -----------------===//
//
// A plain transfer is a rectangle of one row.
//===----------------------------------------------------------------------===//

#include "runtime/opencl/Memory.h"

using namespace wavecc;
using namespace wavecc::opencl;
using llvm::SaturatingAdd;
using llvm::SaturatingMultiplyAdd;

namespace {

/// Bytes, rows and slices.
using Triple = std::array<size_t, 3>;

/// One side of a transfer, as the program describes it.
struct Rectangle {
  const size_t *Origin;
  /// Zero where rows, or slices, follow one another without a gap.
  size_t RowPitch = 0, SlicePitch = 0;
};

/// The same in bytes. They saturate.
struct Layout {
  uint64_t Begin, End, RowPitch, SlicePitch;

  /// \p Whole is where the rectangle counts from.
  device::CopyRegion within(device::CopyRegion Whole) const {
    return {Whole.Base, Whole.Offset + Begin, RowPitch, SlicePitch / RowPitch};
  }
};

std::optional<Layout> layOut(const Rectangle &Side, const size_t *Region) {
  if (!Side.Origin || !Region || !Region[0] || !Region[1] || !Region[2])
    return std::nullopt;
  uint64_t Row = Side.RowPitch ? Side.RowPitch : Region[0];
  uint64_t Rows = llvm::SaturatingMultiply(Region[1], Row);
  uint64_t Slice = Side.SlicePitch ? Side.SlicePitch : Rows;
  if (Row < Region[0] || Slice < Rows || Slice % Row)
    return std::nullopt;
  auto OffsetOf = [&](uint64_t X, uint64_t Y, uint64_t Z) {
    return SaturatingMultiplyAdd(Z, Slice, SaturatingMultiplyAdd(Y, Row, X));
  };
  uint64_t Begin = OffsetOf(Side.Origin[0], Side.Origin[1], Side.Origin[2]);
  uint64_t Span = OffsetOf(Region[0], Region[1] - 1, Region[2] - 1);
  return Layout{Begin, SaturatingAdd(Begin, Span), Row, Slice};
}

/// Whether any row of one side meets any of the other. Rows come in rising
/// order, so they are walked as in a merge.
bool sidesOverlap(const device::Copy &Work) {
  auto RowAt = [&](const device::CopyRegion &Side, uint64_t Index) {
    uint64_t Row = Index / Work.Rows * Side.RowsPerSlice + Index % Work.Rows;
    return reinterpret_cast<uint64_t>(Side.Base) + Side.Offset +
           Row * Side.RowPitch;
  };
  const uint64_t Count = Work.Rows * Work.Slices;
  for (uint64_t To = 0, From = 0; To < Count && From < Count;) {
    uint64_t Written = RowAt(Work.To, To), Read = RowAt(Work.From, From);
    if (Written + Work.RowBytes <= Read)
      ++To;
    else if (Read + Work.RowBytes <= Written)
      ++From;
    else
      return true;
  }
  return false;
}

cl_int readOrWrite(cl_command_type Type, cl_command_queue QueueHandle,
                   cl_mem Handle, bool Blocks, const Rectangle &InBuffer,
                   const Rectangle &OnHost, const size_t *Region,
                   const void *Host, const EventParameters &Events) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  MemoryRef Buffer;
  if (cl_int Code = findBuffer(Queue, Handle, Buffer))
    return Code;
  std::optional<Layout> Stored = layOut(InBuffer, Region),
                        Given = layOut(OnHost, Region);
  if (!Host || !Stored || !Given || Stored->End > Buffer->Size ||
      Given->End > PTRDIFF_MAX)
    return CL_INVALID_VALUE;
  const bool Reads =
      Type == CL_COMMAND_READ_BUFFER || Type == CL_COMMAND_READ_BUFFER_RECT;
  if (Reads ? !Buffer->hostMayRead() : !Buffer->hostMayWrite())
    return CL_INVALID_OPERATION;

  // Another buffer may come to use the host's memory while a command is held.
  auto Describe = [=, Size = Triple{Region[0], Region[1], Region[2]}] {
    device::Copy Work = {Stored->within({Buffer->Address}),
                         Given->within(hostRegion(Host, Given->End)), Size[0],
                         Size[1], Size[2]};
    if (Reads)
      std::swap(Work.To, Work.From);
    return Work;
  };
  if (!device::isValid(process::platform(), Describe()))
    return Queue->Owner->explain(
        CL_INVALID_VALUE,
        "the host's side of a transfer leaves the buffer that it is mapped to");
  return enqueue(
      Queue, Type, Events,
      [Describe](const device::Queue &Commands) { Commands.copy(Describe()); },
      Blocks);
}

cl_int copy(cl_command_type Type, cl_command_queue QueueHandle,
            cl_mem FromHandle, cl_mem ToHandle, const Rectangle &InFrom,
            const Rectangle &InTo, const size_t *Region,
            const EventParameters &Events) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  MemoryRef From, To;
  if (cl_int Code = findBuffer(Queue, FromHandle, From))
    return Code;
  if (cl_int Code = findBuffer(Queue, ToHandle, To))
    return Code;
  std::optional<Layout> Read = layOut(InFrom, Region),
                        Written = layOut(InTo, Region);
  if (!Read || !Written || Read->End > From->Size || Written->End > To->Size)
    return CL_INVALID_VALUE;
  if (From == To && Read->RowPitch != Written->RowPitch &&
      Read->SlicePitch != Written->SlicePitch)
    return CL_INVALID_VALUE;
  const device::Copy Work = {Written->within({To->Address}),
                             Read->within({From->Address}), Region[0],
                             Region[1], Region[2]};
  if (sidesOverlap(Work))
    return CL_MEM_COPY_OVERLAP;
  return enqueue(
      Queue, Type, Events,
      [Work, From, To](const device::Queue &Commands) { Commands.copy(Work); });
}

/// The device layer fills with words. A longer pattern is copied from a tile.
Work fillWith(llvm::ArrayRef<uint8_t> Pattern, MemoryRef Buffer, size_t Offset,
              size_t Size) {
  constexpr size_t WordBytes = sizeof(device::Fill::Value), TileBytes = 1 << 16;
  while (Pattern.size() > WordBytes &&
         Pattern.take_front(Pattern.size() / 2) ==
             Pattern.take_back(Pattern.size() / 2))
    Pattern = Pattern.take_front(Pattern.size() / 2);
  uint8_t *Start = Buffer->Address + Offset;
  if (Pattern.size() <= WordBytes) {
    device::Fill Words = {.To = Start,
                          .ElementBytes = unsigned(Pattern.size()),
                          .RowElements = Size / Pattern.size()};
    std::memcpy(&Words.Value, Pattern.data(), Pattern.size());
    return [Words, Buffer = std::move(Buffer)](const device::Queue &Commands) {
      Commands.fill(Words);
    };
  }
  std::vector<uint8_t> Tile;
  while (Tile.size() < std::min(Size, TileBytes))
    llvm::append_range(Tile, Pattern);
  return [Start, Size, Tile = std::move(Tile),
          Buffer = std::move(Buffer)](const device::Queue &Commands) mutable {
    const size_t Rest = Size % TileBytes;
    Commands.copy({{.Base = Start, .RowPitch = TileBytes},
                   {Tile.data()},
                   TileBytes,
                   Size / TileBytes});
    Commands.copy({{Start, Size - Rest}, {Tile.data()}, Rest});
  };
}

} // namespace

cl_int clEnqueueReadBuffer(cl_command_queue Queue, cl_mem Buffer,
                           cl_bool Blocks, size_t Offset, size_t Size,
                           void *Host, cl_uint Count, const cl_event *WaitList,
                           cl_event *Out) {
  return readOrWrite(CL_COMMAND_READ_BUFFER, Queue, Buffer, Blocks,
                     {Triple{Offset}.data()}, {Triple{}.data()},
                     Triple{Size, 1, 1}.data(), Host, {Count, WaitList, Out});
}

cl_int clEnqueueWriteBuffer(cl_command_queue Queue, cl_mem Buffer,
                            cl_bool Blocks, size_t Offset, size_t Size,
                            const void *Host, cl_uint Count,
                            const cl_event *WaitList, cl_event *Out) {
  return readOrWrite(CL_COMMAND_WRITE_BUFFER, Queue, Buffer, Blocks,
                     {Triple{Offset}.data()}, {Triple{}.data()},
                     Triple{Size, 1, 1}.data(), Host, {Count, WaitList, Out});
}

cl_int clEnqueueReadBufferRect(cl_command_queue Queue, cl_mem Buffer,
                               cl_bool Blocks, const size_t *Origin,
                               const size_t *HostOrigin, const size_t *Region,
                               size_t RowPitch, size_t SlicePitch,
                               size_t HostRowPitch, size_t HostSlicePitch,
                               void *Host, cl_uint Count,
                               const cl_event *WaitList, cl_event *Out) {
  return readOrWrite(CL_COMMAND_READ_BUFFER_RECT, Queue, Buffer, Blocks,
                     {Origin, RowPitch, SlicePitch},
                     {HostOrigin, HostRowPitch, HostSlicePitch}, Region, Host,
                     {Count, WaitList, Out});
}

cl_int clEnqueueWriteBufferRect(cl_command_queue Queue, cl_mem Buffer,
                                cl_bool Blocks, const size_t *Origin,
                                const size_t *HostOrigin, const size_t *Region,
                                size_t RowPitch, size_t SlicePitch,
                                size_t HostRowPitch, size_t HostSlicePitch,
                                const void *Host, cl_uint Count,
                                const cl_event *WaitList, cl_event *Out) {
  return readOrWrite(CL_COMMAND_WRITE_BUFFER_RECT, Queue, Buffer, Blocks,
                     {Origin, RowPitch, SlicePitch},
                     {HostOrigin, HostRowPitch, HostSlicePitch}, Region, Host,
                     {Count, WaitList, Out});
}

cl_int clEnqueueCopyBuffer(cl_command_queue Queue, cl_mem From, cl_mem To,
                           size_t FromOffset, size_t ToOffset, size_t Size,
                           cl_uint Count, const cl_event *WaitList,
                           cl_event *Out) {
  return copy(CL_COMMAND_COPY_BUFFER, Queue, From, To,
              {Triple{FromOffset}.data()}, {Triple{ToOffset}.data()},
              Triple{Size, 1, 1}.data(), {Count, WaitList, Out});
}

cl_int clEnqueueCopyBufferRect(cl_command_queue Queue, cl_mem From, cl_mem To,
                               const size_t *FromOrigin, const size_t *ToOrigin,
                               const size_t *Region, size_t FromRowPitch,
                               size_t FromSlicePitch, size_t ToRowPitch,
                               size_t ToSlicePitch, cl_uint Count,
                               const cl_event *WaitList, cl_event *Out) {
  return copy(CL_COMMAND_COPY_BUFFER_RECT, Queue, From, To,
              {FromOrigin, FromRowPitch, FromSlicePitch},
              {ToOrigin, ToRowPitch, ToSlicePitch}, Region,
              {Count, WaitList, Out});
}

cl_int clEnqueueFillBuffer(cl_command_queue QueueHandle, cl_mem Handle,
                           const void *Pattern, size_t PatternSize,
                           size_t Offset, size_t Size, cl_uint Count,
                           const cl_event *WaitList, cl_event *Out) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  MemoryRef Buffer;
  if (cl_int Code = findBuffer(Queue, Handle, Buffer))
    return Code;
  if (!Pattern || !llvm::isPowerOf2_64(PatternSize) ||
      PatternSize > sizeof(cl_long16) || Offset % PatternSize ||
      Size % PatternSize || !Buffer->contains(Offset, Size))
    return CL_INVALID_VALUE;
  return enqueue(Queue, CL_COMMAND_FILL_BUFFER, {Count, WaitList, Out},
                 fillWith({static_cast<const uint8_t *>(Pattern), PatternSize},
                          std::move(Buffer), Offset, Size));
}
