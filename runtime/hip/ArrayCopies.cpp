//===- ArrayCopies.cpp - Copies to and from arrays ------------------------===//
//
// Each spelling checks what is its own, and then becomes a hipMemcpy3D.
//===----------------------------------------------------------------------===//

#include "runtime/hip/Arrays.h"
#include "runtime/hip/Copies.h"

using namespace wavecc;
using namespace wavecc::hip;

namespace {

/// Of the first array in \p Work, or one.
size_t texelBytes(const Copy &Work) {
  std::shared_ptr<const Array> Found =
      findArray(Work.srcArray ? Work.srcArray : Work.dstArray);
  return Found ? Found->Texels.Format.bytes() : 1;
}

bool contains(const device::Image &Texels, hipPos At, hipExtent Size) {
  // ROCm also takes the layers of a one-dimensional array for rows.
  return Texels.contains({At.x, At.y, At.z},
                         {Size.width, Size.height, Size.depth}) ||
         (Texels.Type == sim::ImageType::Array1D &&
          Texels.contains({At.x, At.z, At.y},
                          {Size.width, Size.depth, Size.height}));
}

/// One side of a copy, in bytes.
struct Side {
  bool IsArray = false;
  hipArray_const_t Handle = nullptr;
  hipPos At = {};
  const void *Pointer = nullptr;
  size_t Pitch = 0;
};

Side inArray(hipArray_const_t Handle, size_t X, size_t Y = 0) {
  return {.IsArray = true, .Handle = Handle, .At = {X, Y}};
}

Side inMemory(const void *Pointer, size_t Pitch) {
  return {.Pointer = Pointer, .Pitch = Pitch};
}

hipError_t copy(Route Via, Side To, Side From, size_t Width, size_t Height,
                hipMemcpyKind Kind) {
  Copy Work =
      countedInTexels({.srcArray = const_cast<hipArray_t>(From.Handle),
                       .srcPos = From.At,
                       .srcPtr = {const_cast<void *>(From.Pointer), From.Pitch},
                       .dstArray = const_cast<hipArray_t>(To.Handle),
                       .dstPos = To.At,
                       .dstPtr = {const_cast<void *>(To.Pointer), To.Pitch},
                       .extent = {Width, Height, 1},
                       .kind = Kind});
  return copy3D(Via, &Work);
}

hipError_t check2D(const Side &One, size_t Width, size_t Height) {
  if (!One.IsArray) {
    if (!One.Pointer)
      return hipErrorInvalidValue;
    return One.Pitch && One.Pitch >= Width ? hipSuccess
                                           : hipErrorInvalidPitchValue;
  }
  std::shared_ptr<const Array> Found = findArray(One.Handle);
  if (!Found)
    return hipErrorInvalidHandle;
  bool Fits =
      llvm::SaturatingAdd(One.At.x, Width) <= Found->Texels.rowPitch() &&
      llvm::SaturatingAdd(One.At.y, Height) <= Found->Texels.Size[1];
  return Fits ? hipSuccess : hipErrorInvalidValue;
}

hipError_t copy2D(Route Via, Side To, Side From, size_t Width, size_t Height,
                  hipMemcpyKind Kind) {
  if (unsigned(Kind) > hipMemcpyDefault && Kind != hipMemcpyDeviceToDeviceNoCU)
    return result(hipErrorInvalidMemcpyDirection);
  if (!findStream(Via.Handle))
    return result(hipErrorInvalidValue);
  for (const Side &One : {From, To})
    if (hipError_t Code = check2D(One, Width, Height))
      return result(Code);
  return copy(Via, To, From, Width, Height, Kind);
}

hipError_t copyRow(Route Via, Side To, Side From, size_t Bytes,
                   hipMemcpyKind Kind) {
  To.Pitch = From.Pitch = Bytes;
  return copy(Via, To, From, Bytes, 1, Kind);
}

/// The bytes follow one another in memory, and go on from row to row.
hipError_t copyAcrossRows(Route Via, Side To, Side From, size_t Bytes,
                          hipMemcpyKind Kind) {
  Side &InArray = To.IsArray ? To : From, &InMemory = To.IsArray ? From : To;
  std::shared_ptr<const Array> Found = findArray(InArray.Handle);
  if (!Found)
    return result(hipErrorInvalidValue);
  size_t RowBytes = InMemory.Pitch = Found->Texels.rowPitch();
  hipPos &At = InArray.At;
  if (At.x >= RowBytes || At.y >= Found->Texels.Size[1] ||
      Bytes > Found->Texels.slicePitch() - At.y * RowBytes - At.x)
    return result(hipErrorInvalidValue);
  while (Bytes) {
    size_t Width = std::min(Bytes, RowBytes - At.x);
    size_t Rows = Width == RowBytes ? Bytes / RowBytes : 1;
    if (hipError_t Code = copy(Via, To, From, Width, Rows, Kind))
      return Code;
    InMemory.Pointer =
        static_cast<const char *>(InMemory.Pointer) + Width * Rows;
    Bytes -= Width * Rows;
    At = {0, At.y + Rows};
  }
  return result(hipSuccess);
}

} // namespace

Copy hip::countedInTexels(Copy InBytes) {
  size_t Bytes = texelBytes(InBytes);
  InBytes.extent.width /= Bytes;
  if (InBytes.srcArray)
    InBytes.srcPos.x /= Bytes;
  if (InBytes.dstArray)
    InBytes.dstPos.x /= Bytes;
  return InBytes;
}

hipError_t hip::checkArrays(const Copy &Work) {
  const hipExtent &Size = Work.extent;
  for (auto [Handle, Memory, At] :
       {std::tuple(Work.srcArray, Work.srcPtr, Work.srcPos),
        std::tuple(Work.dstArray, Work.dstPtr, Work.dstPos)}) {
    if (!Handle == !Memory.ptr)
      return hipErrorInvalidValue;
    if (!Handle)
      continue;
    std::shared_ptr<const Array> Found = findArray(Handle);
    bool IsEmpty = !Size.width || !Size.height || !Size.depth;
    if (!Found || Found->Texels.Format.bytes() != texelBytes(Work) ||
        (!IsEmpty && !contains(Found->Texels, At, Size)))
      return hipErrorInvalidValue;
  }
  return hipSuccess;
}

Copy hip::withoutArrays(Copy Work) {
  if (!Work.srcArray && !Work.dstArray)
    return Work;
  size_t Bytes = texelBytes(Work);
  Work.extent.width = llvm::SaturatingMultiply(Work.extent.width, Bytes);
  auto Resolve = [&](hipArray_t &Handle, hipPitchedPtr &Memory, hipPos &At) {
    // Beside an array, ROCm takes a pitch or a height of zero for the copy's.
    Memory.pitch = Memory.pitch ? Memory.pitch : Work.extent.width;
    Memory.ysize = Memory.ysize ? Memory.ysize : Work.extent.height;
    std::shared_ptr<const Array> Found =
        findArray(std::exchange(Handle, nullptr));
    if (!Found)
      return;
    const device::Image &Texels = Found->Texels;
    Memory = {Texels.Base, Texels.rowPitch(), Texels.Size[0], Texels.Size[1]};
    At.x *= Bytes;
  };
  Resolve(Work.srcArray, Work.srcPtr, Work.srcPos);
  Resolve(Work.dstArray, Work.dstPtr, Work.dstPos);
  return Work;
}

extern "C" {

TRANSFER_WITH_SPT(hipMemcpy2DToArray, copy2D,
                  (hipArray_t To, size_t X, size_t Y, const void *From,
                   size_t Pitch, size_t Width, size_t Height,
                   hipMemcpyKind Kind),
                  inArray(To, X, Y), inMemory(From, Pitch), Width, Height, Kind)
TRANSFER_WITH_SPT(hipMemcpy2DFromArray, copy2D,
                  (void *To, size_t Pitch, hipArray_const_t From, size_t X,
                   size_t Y, size_t Width, size_t Height, hipMemcpyKind Kind),
                  inMemory(To, Pitch), inArray(From, X, Y), Width, Height, Kind)
TRANSFER(hipMemcpyHtoA, copyRow,
         (hipArray_t To, size_t X, const void *From, size_t Bytes),
         inArray(To, X), inMemory(From, 0), Bytes, hipMemcpyHostToDevice)
TRANSFER(hipMemcpyAtoH, copyRow,
         (void *To, hipArray_t From, size_t X, size_t Bytes), inMemory(To, 0),
         inArray(From, X), Bytes, hipMemcpyDeviceToHost)

hipError_t hipMemcpy2DArrayToArray(hipArray_t To, size_t ToX, size_t ToY,
                                   hipArray_const_t From, size_t FromX,
                                   size_t FromY, size_t Width, size_t Height,
                                   hipMemcpyKind Kind) {
  return copy2D(Blocking, inArray(To, ToX, ToY), inArray(From, FromX, FromY),
                Width, Height, Kind);
}

hipError_t hipMemcpyToArray(hipArray_t To, size_t X, size_t Y, const void *From,
                            size_t Bytes, hipMemcpyKind Kind) {
  return copyAcrossRows(Blocking, inArray(To, X, Y), inMemory(From, 0), Bytes,
                        Kind);
}

hipError_t hipMemcpyFromArray(void *To, hipArray_const_t From, size_t X,
                              size_t Y, size_t Bytes, hipMemcpyKind Kind) {
  return copyAcrossRows(Blocking, inMemory(To, 0), inArray(From, X, Y), Bytes,
                        Kind);
}

[[gnu::visibility("default")]] hipError_t
hipMemcpyFromArray_spt(void *To, hipArray_const_t From, size_t X, size_t Y,
                       size_t Bytes, hipMemcpyKind Kind) {
  return copyAcrossRows(perThread(), inMemory(To, 0), inArray(From, X, Y),
                        Bytes, Kind);
}

hipError_t hipMemcpyDtoA(hipArray_t To, size_t X, hipDeviceptr_t From,
                         size_t Bytes) {
  return copyRow(Blocking, inArray(To, X), inMemory(From, 0), Bytes,
                 hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyAtoD(hipDeviceptr_t To, hipArray_t From, size_t X,
                         size_t Bytes) {
  return copyRow(Blocking, inMemory(To, 0), inArray(From, X), Bytes,
                 hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyAtoA(hipArray_t To, size_t ToX, hipArray_t From,
                         size_t FromX, size_t Bytes) {
  return copyRow(Blocking, inArray(To, ToX), inArray(From, FromX), Bytes,
                 hipMemcpyDeviceToDevice);
}

} // extern "C"
