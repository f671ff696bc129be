//===- LaneAccess.cpp - Memory accesses, one lane at a time ---------------===//
//
// This is the definition of addressing and of what is out of bounds. The fast
// paths in WaveAccess.cpp come here with whatever they cannot prove harmless.
//===----------------------------------------------------------------------===//

#include "runtime/machine/semantics/Simd.h"
#include "runtime/machine/semantics/Transfer.h"
#include "llvm/Support/MathExtras.h"

namespace wavecc::sim {
namespace {

struct Place {
  Space Where;
  U64 Address;
  /// A buffer drops what lies beyond its size, and that is no fault.
  U32 BytesInBuffer = ~0u;
};

} // namespace

static U64 readWide(const U32 *Rows, unsigned Lane) {
  return Rows[Lane] | U64(Rows[MaxLanes + Lane]) << 32;
}

static Place placeOfFlat(U64 Address) {
  switch (Address >> 32) {
  case SharedAperture:
    return {Space::Lds, U32(Address)};
  case PrivateAperture:
    return {Space::Scratch, U32(Address)};
  default:
    return {Space::Global, Address};
  }
}

static Place placeInBuffer(Wave &W, const Step &S, unsigned Lane) {
  const MemoryOp &Op = *S.Memory;
  BufferDescriptor Buffer(W.at(S.C));
  U32 Offset = W.at(S.A)[Lane] + Op.Offset;
  U32 ScalarOffset = W.read<U32>(Op.ScalarOffset);
  if (Buffer.isScratch())
    return {Space::Scratch,
            U32(Buffer.scratchOffset(ScalarOffset, W.Lanes) + Offset)};
  auto [Address, Room] =
      Buffer.locate(W.at(Op.BufferIndex)[Lane], Offset, ScalarOffset);
  return {Space::Global, Address, Room};
}

/// The hardware chooses the aperture, and checks a scratch base, before it adds
/// the instruction's offset.
template <bool ReportsFaults = true>
WAVECC_INLINE static std::optional<Place> locate(Wave &W, const Step &S,
                                                 unsigned Lane) {
  const MemoryOp &Op = *S.Memory;
  const U32 *Rows = W.at(S.A);
  auto BadBase = [&](Space Where, U64 Base) {
    if (ReportsFaults)
      W.Port->report({Violation::BaseOutside, &Op, Where, Base, Lane});
    return std::nullopt;
  };
  switch (Op.Mode) {
  case Addressing::Flat: {
    U64 Base = readWide(Rows, Lane);
    Place P = placeOfFlat(Base + Op.Offset);
    if (P.Where != Space::Global && P.Where != placeOfFlat(Base).Where)
      return BadBase(P.Where, Base);
    return P;
  }
  case Addressing::Global:
    return Place{Space::Global, readWide(Rows, Lane) + Op.Offset};
  case Addressing::ScalarBase:
    return Place{Space::Global, W.read<U64>(S.C) + Rows[Lane] + Op.Offset};
  case Addressing::Lds:
    return Place{Space::Lds, U32(Rows[Lane] + Op.Offset)};
  case Addressing::Scratch: {
    U32 Scalar = W.read<U32>(S.C);
    Place P = {Space::Scratch, U32(Rows[Lane] + Scalar + Op.Offset)};
    for (I32 Base : {Rows[Lane], Scalar})
      if (Base < 0 && P.Address < W.ScratchBytes &&
          !Op.Source->Memory.HasSignedBase)
        return BadBase(Space::Scratch, Base);
    return P;
  }
  case Addressing::Buffer:
    return placeInBuffer(W, S, Lane);
  }
  return std::nullopt;
}

/// How many bytes there are from \p P to the end of what it lies in.
WAVECC_INLINE static U64 roomAt(Wave &W, const MemoryOp &Op, const Place &P) {
  Range Within =
      P.Where == Space::Global
          ? W.Port->find(P.Address, Op.CacheSlot)
          : Range{0, P.Where == Space::Lds ? W.LdsBytes : W.ScratchBytes};
  return Within.contains(P.Address) ? Within.Begin + Within.Size - P.Address
                                    : 0;
}

/// The compiler may round a load up to a dword or to a power of two, as far as
/// its alignment shows that to be harmless, and ignore the extra bytes. If a
/// dword beyond the end is put to use, it did not.
static bool readsOnlyPadding(U64 Address, unsigned Bytes, U64 Room,
                             unsigned UsedDwords) {
  U64 Alignment = llvm::MinAlign(Address, std::bit_ceil(Bytes));
  return Room && Bytes <= llvm::alignTo(Room, Alignment) &&
         !(UsedDwords % (1u << llvm::divideCeil(Bytes, 4)) >>
           llvm::divideCeil(Room, 4));
}

/// Beyond the end of LDS, the hardware reads zeros and drops writes. AMD's
/// assembly kernels rely on that, with an address that they keep for it.
static bool leavesLdsOnPurpose(const MemoryOp &Op, const Place &P) {
  constexpr Range WithAnyOffset = {0xf00000, 0x10000};
  return Op.Mode == Addressing::Lds && WithAnyOffset.contains(P.Address);
}

static uint8_t *hostAddress(Wave &W, const Place &P, unsigned Lane) {
  switch (P.Where) {
  case Space::Global:
    return reinterpret_cast<uint8_t *>(P.Address);
  case Space::Lds:
    return W.Lds + P.Address;
  case Space::Scratch:
    return scratchAddress(W, P.Address, Lane);
  }
  return nullptr;
}

static unsigned bytesWithinBuffer(const MemoryOp &Op, const Place &P) {
  return P.BytesInBuffer < Op.Bytes ? P.BytesInBuffer / 4 * 4 : Op.Bytes;
}

/// Moves one element between memory and the rows at \p Data.
static void transferElement(Wave &W, const MemoryOp &Op, Place P, U32 *Data,
                            unsigned Lane, unsigned UsedDwords) {
  bool IsStore = Op.Kind == Access::Store;
  unsigned Dwords = llvm::divideCeil(Op.Bytes, 4);
  unsigned Bytes = bytesWithinBuffer(Op, P);
  if (U64 Room = Bytes ? roomAt(W, Op, P) : 0; Room < Bytes) {
    bool IsPadding =
        !IsStore && readsOnlyPadding(P.Address, Bytes, Room, UsedDwords);
    if (!IsPadding && !leavesLdsOnPurpose(Op, P))
      W.Port->report({Violation::OutOfBounds, &Op, P.Where, P.Address, Lane});
    Bytes = IsStore ? 0 : Room;
  }
  if (P.Where != Space::Lds)
    W.Port->noteMoved(Bytes, IsStore && P.Where == Space::Global);

  U32 Value[4] = {};
  for (unsigned N = 0; IsStore && N < Dwords; ++N)
    Value[N] = Data[N * MaxLanes + Lane];
  // In scratch, a lane's bytes lie together only within a dword.
  for (unsigned Done = 0, Piece = 0; Done < Bytes;
       Done += Piece, P.Address += Piece) {
    Piece = P.Where == Space::Scratch
                ? std::min<unsigned>(Bytes - Done, 4 - P.Address % 4)
                : Bytes;
    uint8_t *Memory = hostAddress(W, P, Lane);
    uint8_t *Register = reinterpret_cast<uint8_t *>(Value) + Done;
    copyWhole(IsStore ? Memory : Register, IsStore ? Register : Memory, Piece);
  }
  for (unsigned N = 0; !IsStore && N < Dwords; ++N)
    Data[N * MaxLanes + Lane] = Value[N];
}

void transferByLane(Wave &W, const Step &S, U64 Lanes) {
  const MemoryOp &Op = *S.Memory;
  bool IsStore = Op.Kind == Access::Store;
  U32 *First = W.at(IsStore ? S.B : S.Dst);
  U32 *Second = IsStore ? W.at(Op.SecondData) : First + Op.Bytes / 4 * MaxLanes;
  for (unsigned Lane : SetBits(Lanes)) {
    std::optional<Place> P = locate(W, S, Lane);
    if (!P)
      continue;
    transferElement(W, Op, *P, First, Lane, Op.UsedDwords);
    if (Op.IsPair)
      transferElement(W, Op, {P->Where, U32(P->Address + Op.Gap)}, Second, Lane,
                      Op.UsedDwords >> Op.Bytes / 4);
  }
}

/// The compiler widens an atomic on a byte or a half to the dword around it,
/// with operands that leave the other bytes alone. Those may lie beyond the
/// end, which comes after \p Room bytes.
static bool changesNoPadding(Wave &W, const Step &S, const Place &P, U64 Room,
                             unsigned Lane) {
  const MemoryOp &Op = *S.Memory;
  if (!Room || !Op.MayBeWidened || P.Address % 4)
    return false;
  U32 Data = W.at(S.B)[Lane], Second = W.at(Op.SecondData)[Lane];
  // Between them, these show what any bitwise operation or exchange changes.
  return llvm::all_of(std::array{0u, ~0u, Data, Second}, [&](U32 Old) {
    return (Op.Combine(Old, Data, Second) ^ Old) >> 8 * Room == 0;
  });
}

/// Returns null if the atomic is not to happen.
WAVECC_INLINE static void *checkAtomic(Wave &W, const Step &S, const Place &P,
                                       unsigned Lane) {
  const MemoryOp &Op = *S.Memory;
  if (P.BytesInBuffer < Op.Bytes)
    return nullptr;
  Violation::CauseType Cause;
  if (U64 Room = roomAt(W, Op, P);
      Room < Op.Bytes && !changesNoPadding(W, S, P, Room, Lane))
    Cause = Violation::OutOfBounds;
  else if (P.Where == Space::Scratch && Op.Bytes == 8)
    Cause = Violation::AtomicOnScratch;
  else if (P.Address & (Op.Bytes - 1))
    Cause = Violation::Misaligned;
  else
    return hostAddress(W, P, Lane);
  W.Port->report({Cause, &Op, P.Where, P.Address, Lane});
  return nullptr;
}

template <typename T> static void runAtomic(Wave &W, const Step &S) {
  const MemoryOp &Op = *S.Memory;
  T *Cells[MaxLanes];
  U64 Valid = 0, Global = 0;
  for (unsigned Lane : SetBits(W.exec())) {
    std::optional<Place> P = locate(W, S, Lane);
    Cells[Lane] = P ? static_cast<T *>(checkAtomic(W, S, *P, Lane)) : nullptr;
    if (!Cells[Lane])
      continue;
    Valid |= U64(1) << Lane;
    Global |= U64(P->Where == Space::Global) << Lane;
  }

  const U32 *Data = W.at(S.B), *Second = W.at(Op.SecondData);
  T Seen[MaxLanes];
  auto Apply = [&, Combine = Op.Combine](T Old, unsigned Lane) -> T {
    Seen[Lane] = Old;
    return sizeof(T) == 8
               ? Combine(Old, readWide(Data, Lane), readWide(Second, Lane))
               : Combine(Old, Data[Lane], Second[Lane]);
  };
  for (unsigned Lane : SetBits(Valid & ~Global))
    *Cells[Lane] = Apply(*Cells[Lane], Lane);
  // Neighbouring lanes with one address share an update.
  bool Changed = false;
  for (U64 Left = Global, Later = Global; Left; Left = Later) {
    T *Cell = Cells[std::countr_zero(Left)];
    while (Later && Cells[std::countr_zero(Later)] == Cell)
      Later &= Later - 1;
    std::atomic_ref Shared(*Cell);
    T Old = Shared.load(), New;
    do {
      New = Old;
      for (unsigned Lane : SetBits(Left ^ Later))
        New = Apply(New, Lane);
    } while (!Shared.compare_exchange_weak(Old, New));
    Changed |= New != Old;
  }
  W.Port->noteMoved(std::popcount(Global) * sizeof(T), Changed);

  for (unsigned Lane : SetBits(S.Dst ? Valid : 0))
    for (unsigned N = 0; N < sizeof(T) / 4; ++N)
      W.registerAt(S.Dst)[N * MaxLanes + Lane] = U64(Seen[Lane]) >> 32 * N;
}

Handler atomicHandler(const MemoryOp &Op) {
  return Op.Bytes == 8 ? plain<runAtomic<U64>>() : plain<runAtomic<U32>>();
}

LaneBytes bytesOfLane(Wave &W, const Step &S, unsigned Lane) {
  std::optional<Place> P = locate</*ReportsFaults=*/false>(W, S, Lane);
  const MemoryOp &Op = *S.Memory;
  if (!P || (Op.Kind == Access::Atomic && P->BytesInBuffer < Op.Bytes))
    return {};
  return {P->Where, {P->Address, bytesWithinBuffer(Op, *P)}};
}

Range bytesOfScalarLoad(Wave &W, const Step &S) {
  const MemoryOp &Op = *S.Memory;
  I64 Offset = I64(W.read<U32>(Op.ScalarOffset)) + Op.Offset;
  U64 Base = W.read<U64>(S.C);
  unsigned Bytes = Op.Bytes, Granule = std::min(Bytes, 4u);
  if (Op.Mode == Addressing::Buffer) {
    BufferDescriptor Buffer(W.at(S.C));
    Base = Buffer.Base;
    I64 Size = I64(Buffer.Records) * std::max(Buffer.Stride, 1u);
    Bytes = std::clamp<I64>(Size - Offset, 0, Bytes) / Granule * Granule;
  }
  // The hardware ignores the low bits.
  return {(Base + Offset) & -U64(Granule), Bytes};
}

void loadScalarCarefully(Wave &W, const Step &S) {
  const MemoryOp &Op = *S.Memory;
  Range Wanted = bytesOfScalarLoad(W, S);
  Place P = {Space::Global, Wanted.Begin};
  unsigned Bytes = Wanted.Size;
  U64 Room = Bytes ? roomAt(W, Op, P) : 0;
  if (Room < Op.Bytes) {
    // Copies and spills of the whole tuple hide which dwords are used, but a
    // load that was rounded up needs more than half of them.
    unsigned SurelyUsed = 1u << Bytes / 8;
    if (Room < Bytes && !readsOnlyPadding(P.Address, Bytes, Room, SurelyUsed))
      W.Port->report({Violation::OutOfBounds, &Op, Space::Global, P.Address,
                      unsigned(std::countr_zero(W.exec())) % MaxLanes});
    Bytes = std::min<U64>(Bytes, Room);
  }
  if (unsigned Filled = llvm::alignTo(Op.Bytes, 4); Bytes < Filled)
    std::memset(W.at(S.Dst), 0, Filled);
  if (Bytes)
    copyWhole(W.at(S.Dst), hostAddress(W, P, 0), Bytes);
}

} // namespace wavecc::sim
