//===- Copies.cpp - The many spellings of memcpy and memset ---------------===//

#include "runtime/hip/Copies.h"
#include "runtime/hip/Arrays.h"
#include "runtime/hip/Buffers.h"
#include "runtime/hip/Runtime.h"

using namespace wavecc::hip;

namespace {

using HostSource =
    std::conditional_t<(HIP_VERSION_MAJOR >= 7), const void *, void *>;

/// The program may reuse pageable memory as soon as the call returns.
bool usesPageableMemory(const Copy &Given) {
  Copy Work = withoutArrays(Given);
  return !platform().Memory.find(Work.srcPtr.ptr) ||
         !platform().Memory.find(Work.dstPtr.ptr);
}

bool usesPageableMemory(const Fill &) { return false; }

bool isOnDevice(const void *Pointer) {
  std::optional<Buffer> Found = describePointer(Pointer);
  return Found && !Found->isHostVisible() && !Found->SyncsMemoryOperations;
}

/// Whether ROCm's call returns before the transfer is done, although the
/// simulator's waits for it.
bool returnsEarlyInRocm(Route Via, const Copy &Given) {
  Copy Work = withoutArrays(Given);
  return isOnDevice(Work.dstPtr.ptr) &&
         (!Via.Waits || isOnDevice(Work.srcPtr.ptr));
}

bool returnsEarlyInRocm(Route, const Fill &Work) {
  return isOnDevice(Work.dst);
}

template <typename Kind> hipError_t transfer(Route Via, const Kind &Work) {
  if (Via.Waits && invalidateAllCaptures())
    return result(hipErrorStreamCaptureImplicit);
  std::shared_ptr<Stream> Target = findStream(Via.Handle);
  if (hipError_t Code = Target ? check(Work) : hipErrorContextIsDestroyed)
    return result(Code);
  if (!Via.Waits && (!usesPageableMemory(Work) || isCapturing(*Target)))
    return result(enqueue(Via.Handle, Work));
  bool StaysPending = returnsEarlyInRocm(Via, Work) &&
                      !Target->Commands.recordEvent().isSettled();
  hipError_t Code = enqueue(Via.Handle, Work);
  waitForStream(*Target);
  if (StaysPending)
    Target->Commands.call([] {});
  return result(Code);
}

hipError_t copy1D(Route Via, void *To, const void *From, size_t Size,
                  hipMemcpyKind Kind) {
  return transfer(Via, linearCopy(To, From, Size, Kind));
}

hipError_t copyPeer(Route Via, void *To, const void *From, size_t Size,
                    int ToDevice, int FromDevice) {
  return isDevice(ToDevice) && isDevice(FromDevice)
             ? copy1D(Via, To, From, Size, hipMemcpyDeviceToDevice)
             : result(hipErrorInvalidDevice);
}

hipError_t copy2D(Route Via, void *To, size_t ToPitch, const void *From,
                  size_t FromPitch, size_t Width, size_t Height,
                  hipMemcpyKind Kind) {
  return transfer(
      Via, Copy{.srcPtr = {const_cast<void *>(From), FromPitch, Width, Height},
                .dstPtr = {To, ToPitch, Width, Height},
                .extent = {Width, Height, 1},
                .kind = Kind});
}

/// For hip_Memcpy2D and HIP_MEMCPY3D, whose fields have the same names.
template <typename Parameters> Copy translate(const Parameters *Given) {
  size_t Width = Given->WidthInBytes;
  const void *From = Given->srcMemoryType == hipMemoryTypeHost
                         ? Given->srcHost
                         : Given->srcDevice;
  void *To = Given->dstMemoryType == hipMemoryTypeHost ? Given->dstHost
                                                       : Given->dstDevice;
  Copy Work{.srcPos = {Given->srcXInBytes, Given->srcY},
            .srcPtr = {const_cast<void *>(From),
                       Given->srcPitch ? Given->srcPitch : Width},
            .dstPos = {Given->dstXInBytes, Given->dstY},
            .dstPtr = {To, Given->dstPitch ? Given->dstPitch : Width},
            .extent = {Width, Given->Height, 1},
            .kind = hipMemcpyDefault};
  if constexpr (requires { Given->Depth; }) {
    Work.srcPos.z = Given->srcZ;
    Work.dstPos.z = Given->dstZ;
    Work.srcPtr.ysize = Given->srcHeight ? Given->srcHeight : Given->Height;
    Work.dstPtr.ysize = Given->dstHeight ? Given->dstHeight : Given->Height;
    Work.extent.depth = Given->Depth;
  }
  if (Given->srcMemoryType == hipMemoryTypeArray) {
    Work.srcArray = Given->srcArray;
    Work.srcPtr.ptr = nullptr;
  }
  if (Given->dstMemoryType == hipMemoryTypeArray) {
    Work.dstArray = Given->dstArray;
    Work.dstPtr.ptr = nullptr;
  }
  return countedInTexels(Work);
}

template <typename Parameters>
hipError_t copyDescribed(Route Via, const Parameters *Given) {
  auto IsPitch = [&](hipMemoryType Type, size_t Pitch) {
    return Type == hipMemoryTypeArray || !Pitch ||
           (Pitch >= Given->WidthInBytes && Pitch <= INT_MAX);
  };
  if (!Given || !IsPitch(Given->srcMemoryType, Given->srcPitch) ||
      !IsPitch(Given->dstMemoryType, Given->dstPitch))
    return result(hipErrorInvalidValue);
  return transfer(Via, translate(Given));
}

hipError_t toSymbol(Route Via, const void *Symbol, const void *From,
                    size_t Size, size_t Offset, hipMemcpyKind Kind) {
  Copy Work;
  hipError_t Code = copyToSymbol(Work, Symbol, From, Size, Offset, Kind);
  return Code ? result(Code) : transfer(Via, Work);
}

hipError_t fromSymbol(Route Via, void *To, const void *Symbol, size_t Size,
                      size_t Offset, hipMemcpyKind Kind) {
  Copy Work;
  hipError_t Code = copyFromSymbol(Work, To, Symbol, Size, Offset, Kind);
  return Code ? result(Code) : transfer(Via, Work);
}

template <typename T>
hipError_t fill1D(Route Via, void *To, T Value, size_t Count) {
  return transfer(Via, Fill{To, sizeof(T), 1, 0, Value, Count});
}

hipError_t fill2D(Route Via, void *To, size_t Pitch, int Value, size_t Width,
                  size_t Height) {
  return transfer(Via, Fill{To, 1, Height, Pitch, uint8_t(Value), Width});
}

/// ROCm takes the width in bytes, unlike CUDA and its own manual.
template <typename T>
hipError_t fillRows(Route Via, void *To, size_t Pitch, T Value, size_t Width,
                    size_t Height) {
  return Width % sizeof(T) ? result(hipErrorInvalidValue)
                           : transfer(Via, Fill{To, sizeof(T), Height, Pitch,
                                                Value, Width / sizeof(T)});
}

/// hipMemcpy3DPeerParms, which HIP 6 lacks.
struct PeerCopy {
  struct Side {
    hipArray_t Array;
    hipPos At;
    hipPitchedPtr Pointer;
    int Ordinal;
  } From, To;
  hipExtent Extent;
};

hipError_t copy3DPeer(Route Via, const PeerCopy *Given) {
  if (!Given)
    return result(hipErrorInvalidValue);
  const auto &[From, To, Extent] = *Given;
  if (!isDevice(From.Ordinal) || !isDevice(To.Ordinal))
    return result(hipErrorInvalidDevice);
  Copy Work{From.Array, From.At,    From.Pointer, To.Array,
            To.At,      To.Pointer, Extent,       hipMemcpyDeviceToDevice};
  return copy3D(Via, &Work);
}

/// hipMemcpy3DBatchOp, which HIP 6 lacks. It counts in the texels of an array,
/// if it has one, and otherwise in bytes.
struct BatchedCopy {
  struct Operand {
    enum : int { IsPointer = 1, IsArray } Kind;
    union {
      struct {
        void *Base;
        /// Zero means the extent's.
        size_t RowLength, LayerHeight;
        hipMemLocation Hint;
      } Linear;
      struct {
        hipArray_t Handle;
        hipPos At;
      } Texels;
    };
  } From, To;
  hipExtent Extent;
  int SourceAccessOrder;
  unsigned Flags;
};

hipError_t copyBatched(Route Via, const BatchedCopy &Given) {
  using Operand = BatchedCopy::Operand;
  size_t ElementBytes = 1;
  for (const Operand &Side : {Given.From, Given.To}) {
    if (Side.Kind == Operand::IsPointer)
      continue;
    auto Found =
        Side.Kind == Operand::IsArray ? findArray(Side.Texels.Handle) : nullptr;
    if (!Found)
      return result(hipErrorInvalidValue);
    ElementBytes = Found->Texels.Format.bytes();
  }
  Copy Work{.extent = Given.Extent, .kind = hipMemcpyDefault};
  auto Describe = [&](const Operand &Side, hipArray_t &Array, hipPos &At,
                      hipPitchedPtr &Pointer) {
    if (Side.Kind == Operand::IsArray) {
      Array = Side.Texels.Handle;
      At = Side.Texels.At;
      return;
    }
    const auto &[Base, Length, Height, Hint] = Side.Linear;
    size_t Pitch = llvm::SaturatingMultiply(
        Length ? Length : Given.Extent.width, ElementBytes);
    Pointer = {Base, Pitch, Pitch, Height ? Height : Given.Extent.height};
  };
  Describe(Given.From, Work.srcArray, Work.srcPos, Work.srcPtr);
  Describe(Given.To, Work.dstArray, Work.dstPos, Work.dstPtr);
  return copy3D(Via, &Work);
}

/// Stops at the first copy that fails, and says in \p Failed which that is.
hipError_t copyBatch(size_t Count, size_t *Failed,
                     llvm::function_ref<hipError_t(size_t)> CopyOne) {
  hipError_t Code = hipSuccess;
  size_t Index = 0;
  while (Index < Count && !(Code = CopyOne(Index)))
    ++Index;
  if (Failed)
    *Failed = Code ? Index : SIZE_MAX;
  return Code;
}

hipError_t fill3D(Route Via, hipPitchedPtr To, int Value, hipExtent Extent) {
  size_t SliceBytes = To.pitch * std::max(To.ysize, Extent.height);
  for (size_t Z = 0; Z < Extent.depth && Extent.width && Extent.height; ++Z)
    if (hipError_t Code =
            fill2D(Via, static_cast<char *>(To.ptr) + Z * SliceBytes, To.pitch,
                   Value, Extent.width, Extent.height))
      return Code;
  return result(hipSuccess);
}

} // namespace

hipError_t wavecc::hip::copy3D(Route Via, const Copy *Work) {
  hipError_t Code = Work ? checkVolumes(*Work) : hipErrorInvalidValue;
  return Code ? result(Code) : transfer(Via, *Work);
}

Copy wavecc::hip::fromDriverForm(const HIP_MEMCPY3D &Given) {
  return translate(&Given);
}

/// As TRANSFER, for what HIP 6 lacks.
#define NEWER_TRANSFER(Name, Function, Parameters, ...)                        \
  WAVECC_NEWER_ENTRY_POINT(Name, EXPAND Parameters) {                          \
    return Function(Blocking, __VA_ARGS__);                                    \
  }                                                                            \
  WAVECC_NEWER_ENTRY_POINT(Name##Async, EXPAND Parameters,                     \
                           hipStream_t Target) {                               \
    return Function(async(Target), __VA_ARGS__);                               \
  }

#define FILL_ROWS(Bits)                                                        \
  NEWER_TRANSFER(hipMemsetD2D##Bits, fillRows,                                 \
                 (void *To, size_t Pitch, uint##Bits##_t Value, size_t Width,  \
                  size_t Height),                                              \
                 To, Pitch, Value, Width, Height)

extern "C" {

TRANSFER_WITH_SPT(hipMemcpy, copy1D,
                  (void *To, const void *From, size_t Size, hipMemcpyKind Kind),
                  To, From, Size, Kind)
TRANSFER_WITH_SPT(hipMemcpy2D, copy2D,
                  (void *To, size_t ToPitch, const void *From, size_t FromPitch,
                   size_t Width, size_t Height, hipMemcpyKind Kind),
                  To, ToPitch, From, FromPitch, Width, Height, Kind)
TRANSFER_WITH_SPT(hipMemcpy3D, copy3D, (const Copy *Work), Work)
TRANSFER_WITH_SPT(hipMemcpyToSymbol, toSymbol,
                  (const void *Symbol, const void *From, size_t Size,
                   size_t Offset, hipMemcpyKind Kind),
                  Symbol, From, Size, Offset, Kind)
TRANSFER_WITH_SPT(hipMemcpyFromSymbol, fromSymbol,
                  (void *To, const void *Symbol, size_t Size, size_t Offset,
                   hipMemcpyKind Kind),
                  To, Symbol, Size, Offset, Kind)
TRANSFER(hipMemcpyHtoD, copy1D,
         (hipDeviceptr_t To, HostSource From, size_t Size), To, From, Size,
         hipMemcpyHostToDevice)
TRANSFER(hipMemcpyDtoH, copy1D, (void *To, hipDeviceptr_t From, size_t Size),
         To, From, Size, hipMemcpyDeviceToHost)
TRANSFER(hipMemcpyDtoD, copy1D,
         (hipDeviceptr_t To, hipDeviceptr_t From, size_t Size), To, From, Size,
         hipMemcpyDeviceToDevice)
TRANSFER(hipMemcpyParam2D, copyDescribed, (const hip_Memcpy2D *Work), Work)
TRANSFER(hipDrvMemcpy3D, copyDescribed, (const HIP_MEMCPY3D *Work), Work)
TRANSFER(hipMemcpyPeer, copyPeer,
         (void *To, int ToDevice, const void *From, int FromDevice,
          size_t Size),
         To, From, Size, ToDevice, FromDevice)

TRANSFER_WITH_SPT(hipMemset, fill1D<uint8_t>,
                  (void *To, int Value, size_t Size), To, Value, Size)
TRANSFER_WITH_SPT(hipMemset2D, fill2D,
                  (void *To, size_t Pitch, int Value, size_t Width,
                   size_t Height),
                  To, Pitch, Value, Width, Height)
TRANSFER_WITH_SPT(hipMemset3D, fill3D,
                  (hipPitchedPtr To, int Value, hipExtent Extent), To, Value,
                  Extent)
TRANSFER(hipMemsetD8, fill1D, (hipDeviceptr_t To, uint8_t Value, size_t Count),
         To, Value, Count)
TRANSFER(hipMemsetD16, fill1D,
         (hipDeviceptr_t To, uint16_t Value, size_t Count), To, Value, Count)
TRANSFER(hipMemsetD32, fill1D<uint32_t>,
         (hipDeviceptr_t To, int Value, size_t Count), To, Value, Count)

FILL_ROWS(8)
FILL_ROWS(16)
FILL_ROWS(32)
NEWER_TRANSFER(hipMemcpy3DPeer, copy3DPeer, (const PeerCopy *Work), Work)

/// Its attributes are hints, or let the copies be later than they are here.
WAVECC_NEWER_ENTRY_POINT(hipMemcpyBatchAsync, void **To, void **From,
                         const size_t *Sizes, size_t Count, const void *,
                         const size_t *, size_t, size_t *Failed,
                         hipStream_t Target) {
  if (!To || !From || !Sizes || !Count)
    return result(hipErrorInvalidValue);
  return copyBatch(Count, Failed, [&](size_t Index) {
    return copy1D(async(Target), To[Index], From[Index], Sizes[Index],
                  hipMemcpyDefault);
  });
}

WAVECC_NEWER_ENTRY_POINT(hipMemcpy3DBatchAsync, size_t Count,
                         const BatchedCopy *List, size_t *Failed,
                         unsigned long long Flags, hipStream_t Target) {
  if (!List || !Count || Flags)
    return result(hipErrorInvalidValue);
  return copyBatch(Count, Failed, [&](size_t Index) {
    return copyBatched(async(Target), List[Index]);
  });
}

hipError_t hipMemcpyWithStream(void *To, const void *From, size_t Size,
                               hipMemcpyKind Kind, hipStream_t Target) {
  std::shared_ptr<Stream> Found = findStream(Target);
  hipError_t Code = copy1D(async(Target), To, From, Size, Kind);
  if (!Code && !isCapturing(*Found))
    waitForStream(*Found);
  return Code;
}

hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D *Work) {
  return copyDescribed(Blocking, Work);
}

} // extern "C"
