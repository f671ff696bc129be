//===- Transfer.cpp - Check HIP's copies and fills, and translate them ----===//

#include "runtime/hip/Arrays.h"
#include "runtime/hip/Operation.h"
#include "runtime/hip/Registry.h"
#include "runtime/hip/Runtime.h"
#include "runtime/machine/TouchedMemory.h"

#include "llvm/Support/MathExtras.h"

namespace wavecc::hip {
namespace {

device::CopyRegion regionOf(const hipPitchedPtr &Side, const hipPos &At) {
  size_t Row = llvm::SaturatingMultiplyAdd(At.z, Side.ysize, At.y);
  return {.Base = Side.ptr,
          .Offset = llvm::SaturatingMultiplyAdd(Row, Side.pitch, At.x),
          .RowPitch = Side.pitch,
          .RowsPerSlice = Side.ysize};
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

bool isMapped(const void *Pointer) {
  return platform().Memory.reservationAt(Pointer).has_value();
}

/// Holds a transfer to what hipMemSetAccess has allowed the current device, or
/// else the one that has the memory.
hipError_t checkAccess(const sim::TouchedMemory &Touched) {
  for (sim::Touch How : {sim::Touch::Load, sim::Touch::Store})
    for (const sim::TouchedSpan &Span : Touched[How])
      for (uint64_t At = Span.Begin; At < Span.End;) {
        bool Writes = How == sim::Touch::Store;
        const sim::DeviceMemory &Memory = platform().Memory;
        std::optional<sim::Allocation> Found = Memory.find(At);
        if (!Found || Found->Pages != sim::Backing::Mapped)
          break;
        auto Reached = Memory.findReachable(At, {currentOrdinal()}, Writes);
        if (!Reached)
          Reached = Memory.findReachable(At, {Found->Access.Owner}, Writes);
        if (!Reached)
          return hipErrorUnknown;
        At = Reached->end();
      }
  return hipSuccess;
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

device::Copy toDeviceCommand(const Copy &Given) {
  Copy Work = withoutArrays(Given);
  // ROCm goes by the pointers, and minds the direction only between two of the
  // host's.
  return {.To = regionOf(Work.dstPtr, Work.dstPos),
          .From = regionOf(Work.srcPtr, Work.srcPos),
          .RowBytes = Work.extent.width,
          .Rows = Work.extent.height,
          .Slices = Work.extent.depth,
          .MayBeHostToHost = Work.kind == hipMemcpyHostToHost ||
                             Work.kind == hipMemcpyDefault};
}

device::Fill toDeviceCommand(const Fill &Work) {
  return {.To = Work.dst,
          .Value = Work.value,
          .ElementBytes = Work.elementSize,
          .RowElements = Work.width,
          .Rows = Work.height,
          .RowPitch = Work.pitch};
}

hipError_t check(const Copy &Work) {
  if (Work.srcArray || Work.dstArray)
    if (hipError_t Code = checkArrays(Work))
      return Code;
  if (unsigned(Work.kind) > hipMemcpyDefault && !isDeviceToDevice(Work.kind))
    return hipErrorInvalidMemcpyDirection;
  device::Copy Command = toDeviceCommand(Work);
  if (Command.isEmpty())
    return hipSuccess;
  if (Command.RowBytes > std::min(Command.From.RowPitch, Command.To.RowPitch))
    return hipErrorInvalidPitchValue;
  if (!isValid(platform(), Command))
    return hipErrorInvalidValue;
  return isMapped(Command.From.Base) || isMapped(Command.To.Base)
             ? checkAccess(touchedBy(platform(), Command))
             : hipSuccess;
}

hipError_t check(const Fill &Work) {
  if (Work.elementSize != 1 && Work.elementSize != 2 && Work.elementSize != 4)
    return hipErrorInvalidValue;
  device::Fill Command = toDeviceCommand(Work);
  if (!isValid(platform(), Command))
    return hipErrorInvalidValue;
  return isMapped(Command.To) ? checkAccess(touchedBy(Command)) : hipSuccess;
}

} // namespace wavecc::hip
