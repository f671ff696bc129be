//===- Transfer.cpp - Check and carry out copies and fills ----------------===//

#include "runtime/api/Buffers.h"
#include "runtime/api/Device.h"
#include "runtime/api/Execute.h"
#include "runtime/api/Operation.h"
#include "runtime/api/Registry.h"
#include "runtime/api/Unsupported.h"

#include "llvm/Support/MathExtras.h"

#include <sys/mman.h>

using llvm::SaturatingMultiplyAdd;

namespace wavecc::api {
namespace {

constexpr uint64_t PageBytes = 4096;
/// From this size on, zeroing gives the pages back instead of touching them.
constexpr uint64_t LazyZeroBytes = 16 << 20;
/// A copy of that size looks for runs of zeros that are this long.
constexpr uint64_t SparseChunkBytes = 1 << 20;

enum class Place { Host, Device, Invalid };

/// Where the \p Size bytes at \p Offset from \p Base lie.
Place placeOf(const void *Base, uint64_t Offset, uint64_t Size) {
  std::optional<sim::Allocation> Block = device().Memory.find(Base);
  if (!Block)
    return Base && !buffers().isAmongBuffers(Base) ? Place::Host
                                                   : Place::Invalid;
  uint64_t Room = Block->end() - reinterpret_cast<uint64_t>(Base);
  return Offset <= Room && Size <= Room - Offset ? Place::Device
                                                 : Place::Invalid;
}

uint64_t offsetOf(const hipPitchedPtr &Side, const hipPos &At) {
  return SaturatingMultiplyAdd(SaturatingMultiplyAdd(At.z, Side.ysize, At.y),
                               Side.pitch, At.x);
}

Place placeOf(const hipPitchedPtr &Side, const hipPos &At,
              const hipExtent &Extent) {
  return placeOf(
      Side.ptr, offsetOf(Side, At),
      offsetOf(Side, {Extent.width, Extent.height - 1, Extent.depth - 1}));
}

bool isDeviceToDevice(hipMemcpyKind Kind) {
  return Kind == hipMemcpyDeviceToDevice || Kind == hipMemcpyDeviceToDeviceNoCU;
}

hipError_t findSymbolRange(const void *Symbol, size_t Offset, size_t Size,
                           uint8_t *&Start) {
  llvm::MutableArrayRef<uint8_t> Bytes;
  if (hipError_t Code = findVariable(Symbol, Bytes))
    return Code;
  if (Offset > Bytes.size() || Size > Bytes.size() - Offset)
    return hipErrorInvalidValue;
  Start = Bytes.data() + Offset;
  return hipSuccess;
}

/// Whether \p Size bytes at \p Start are better left uncommitted while zero.
bool mayStaySparse(const uint8_t *Start, uint64_t Size) {
  if (Size < LazyZeroBytes)
    return false;
  std::optional<sim::Allocation> Block = device().Memory.find(Start);
  return Block && Block->Kind != sim::MemoryKind::Registered;
}

void zeroByDiscarding(uint8_t *Start, uint64_t Size) {
  uint64_t Head =
      std::min(-reinterpret_cast<uint64_t>(Start) % PageBytes, Size);
  uint64_t Pages = llvm::alignDown(Size - Head, PageBytes);
  if (madvise(Start + Head, Pages, MADV_DONTNEED))
    Pages = 0;
  std::memset(Start, 0, Head);
  std::memset(Start + Head + Pages, 0, Size - Head - Pages);
}

void copyRow(uint8_t *To, const uint8_t *From, uint64_t Size) {
  bool Overlap = To < From + Size && From < To + Size;
  if (Overlap || !mayStaySparse(To, Size)) {
    std::memmove(To, From, Size);
    return;
  }
  for (uint64_t Done = 0; Done < Size; Done += SparseChunkBytes) {
    uint64_t Length = std::min(SparseChunkBytes, Size - Done);
    const uint8_t *Chunk = From + Done;
    if (*Chunk || std::memcmp(Chunk, Chunk + 1, Length - 1) != 0)
      std::memcpy(To + Done, Chunk, Length);
    else
      zeroByDiscarding(To + Done, Length);
  }
}

template <typename T> void repeat(uint8_t *Start, size_t Count, T Value) {
  for (size_t Index = 0; Index < Count; ++Index)
    std::memcpy(Start + Index * sizeof(T), &Value, sizeof(T));
}

/// A graph may outlive a buffer, and so may work that waits in a stream.
template <typename Kind>
bool isStillValid(const Kind &Work, const std::string &Name) {
  bool Valid = check(Work) == hipSuccess;
  if (!Valid && !device().Options.NoChecks)
    stopRun(sim::FaultKind::BadAccess,
            "a " + Name + " in a graph or stream uses memory that was freed");
  return Valid;
}

} // namespace

Copy linearCopy(void *To, const void *From, size_t Size, hipMemcpyKind Kind) {
  return {.srcPtr = {const_cast<void *>(From), Size, Size, 1},
          .dstPtr = {To, Size, Size, 1},
          .extent = {Size, 1, 1},
          .kind = Kind};
}

hipError_t copyToSymbol(Copy &Out, const void *Symbol, const void *From,
                        size_t Size, size_t Offset, hipMemcpyKind Kind) {
  if (Kind != hipMemcpyHostToDevice && Kind != hipMemcpyDefault &&
      !isDeviceToDevice(Kind))
    return hipErrorInvalidMemcpyDirection;
  uint8_t *To = nullptr;
  hipError_t Code = findSymbolRange(Symbol, Offset, Size, To);
  Out = linearCopy(To, From, Size, Kind);
  return Code;
}

hipError_t copyFromSymbol(Copy &Out, void *To, const void *Symbol, size_t Size,
                          size_t Offset, hipMemcpyKind Kind) {
  if (Kind != hipMemcpyDeviceToHost && Kind != hipMemcpyDefault &&
      !isDeviceToDevice(Kind))
    return hipErrorInvalidMemcpyDirection;
  uint8_t *From = nullptr;
  hipError_t Code = findSymbolRange(Symbol, Offset, Size, From);
  Out = linearCopy(To, From, Size, Kind);
  return Code;
}

hipError_t checkVolumes(const Copy &Work) {
  if (Work.srcArray || Work.dstArray)
    return check(Work);
  for (auto [Side, At] : {std::pair(Work.srcPtr, Work.srcPos),
                          std::pair(Work.dstPtr, Work.dstPos)}) {
    if (Side.pitch < Side.xsize)
      return hipErrorInvalidPitchValue;
    if (!Side.ptr || llvm::SaturatingAdd(At.x, Work.extent.width) > Side.pitch)
      return hipErrorInvalidValue;
  }
  return hipSuccess;
}

hipError_t check(const Copy &Work) {
  const hipExtent &Extent = Work.extent;
  if (Work.srcArray || Work.dstArray)
    return hipError_t(reportUnsupported("a copy to or from an array"));
  if (unsigned(Work.kind) > hipMemcpyDefault && !isDeviceToDevice(Work.kind))
    return hipErrorInvalidMemcpyDirection;
  if (!Extent.width || !Extent.height || !Extent.depth)
    return hipSuccess;
  if (Extent.width > Work.srcPtr.pitch || Extent.width > Work.dstPtr.pitch)
    return hipErrorInvalidPitchValue;
  Place From = placeOf(Work.srcPtr, Work.srcPos, Extent);
  Place To = placeOf(Work.dstPtr, Work.dstPos, Extent);
  if (From == Place::Invalid || To == Place::Invalid)
    return hipErrorInvalidValue;
  // ROCm goes by the pointers, and minds the direction only in this case.
  if (From == Place::Host && To == Place::Host &&
      Work.kind != hipMemcpyHostToHost && Work.kind != hipMemcpyDefault)
    return hipErrorInvalidValue;
  return hipSuccess;
}

hipError_t check(const Fill &Work) {
  if (Work.elementSize != 1 && Work.elementSize != 2 && Work.elementSize != 4)
    return hipErrorInvalidValue;
  if (!Work.width || !Work.height)
    return hipSuccess;
  size_t RowBytes =
      llvm::SaturatingMultiply<size_t>(Work.width, Work.elementSize);
  size_t Span = SaturatingMultiplyAdd(Work.height - 1, Work.pitch, RowBytes);
  if ((Work.height > 1 && RowBytes > Work.pitch) ||
      placeOf(Work.dst, 0, Span) != Place::Device)
    return hipErrorInvalidValue;
  return hipSuccess;
}

void perform(const Copy &Work) {
  if (!isStillValid(Work, "copy"))
    return;
  auto Row = [](const hipPitchedPtr &Side, const hipPos &At, size_t Y,
                size_t Z) {
    return static_cast<uint8_t *>(Side.ptr) +
           offsetOf(Side, {At.x, At.y + Y, At.z + Z});
  };
  for (size_t Z = 0; Work.extent.width && Z < Work.extent.depth; ++Z)
    for (size_t Y = 0; Y < Work.extent.height; ++Y)
      copyRow(Row(Work.dstPtr, Work.dstPos, Y, Z),
              Row(Work.srcPtr, Work.srcPos, Y, Z), Work.extent.width);
}

void perform(const Fill &Work) {
  if (!isStillValid(Work, "memset"))
    return;
  for (size_t Y = 0; Work.width && Y < Work.height; ++Y) {
    uint8_t *Row = static_cast<uint8_t *>(Work.dst) + Y * Work.pitch;
    size_t RowBytes = Work.width * Work.elementSize;
    if (!Work.value && mayStaySparse(Row, RowBytes))
      zeroByDiscarding(Row, RowBytes);
    else if (Work.elementSize == 1)
      std::memset(Row, static_cast<uint8_t>(Work.value), Work.width);
    else if (Work.elementSize == 2)
      repeat<uint16_t>(Row, Work.width, Work.value);
    else
      repeat<uint32_t>(Row, Work.width, Work.value);
  }
}

} // namespace wavecc::api
