//===- WaveAccess.cpp - Loads and stores, a wave at a time ----------------===//
//
// Nearly always, every lane's address lies in the same allocation as the first
// lane's. Then one comparison of vectors checks them all, and eight lanes whose
// addresses are equal or consecutive move together.
//===----------------------------------------------------------------------===//

#include "runtime/machine/semantics/MemoryPort.h"
#include "runtime/machine/semantics/Transfer.h"

namespace wavecc::sim {
namespace {

/// A lane whose 32-bit address is A may access Host + (A - First), provided
/// that the difference is at most Span.
struct Window {
  uint8_t *Host = nullptr;
  U32 First = 0;
  U32 Span = 0;
};

/// How much one lane moves, and which way.
template <unsigned ElementBytes, bool Stores, bool Paired> struct Shape {
  static constexpr unsigned Bytes = ElementBytes;
  static constexpr unsigned Rows = (Bytes + 3) / 4;
  static constexpr bool IsStore = Stores;
  static constexpr bool IsPair = Paired;
};

/// Passes a function as a type, so that it is sure to be inlined.
template <auto Function> struct Call {
  WAVECC_INLINE void operator()(uint8_t *Memory, U32 *Data) const {
    Function(Memory, Data);
  }
};

} // namespace

constexpr Chunk LaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7};

WAVECC_INLINE static bool isZero(Chunk C) { return !__builtin_reduce_or(C); }

/// Whether Values[Lane] - First is at most \p Span in every active lane.
WAVECC_INLINE static bool allWithin(const U32 *Values, U32 First, U32 Span,
                                    U64 Exec) {
  Chunk Largest = Span;
  for (; Exec; Exec >>= 32, Values += 32) {
    bool IsFull = U32(Exec) == ~0u;
#pragma unroll
    for (unsigned Lane = 0; Lane < 32; Lane += ChunkLanes) {
      Chunk Distance = chunkAt(Values + Lane) - First;
      if (!IsFull)
        Distance &= expandMask(Exec >> Lane);
      Largest = __builtin_elementwise_max(Largest, Distance);
    }
  }
  return isZero(Largest ^ Span);
}

/// For lanes that add their addresses to \p Base and must stay inside \p
/// Within, whose first byte is at \p Host.
WAVECC_INLINE static Window windowOver(Range Within, uint8_t *Host, I64 Base,
                                       unsigned Bytes) {
  // Leaves room for a run of consecutive addresses not to wrap round.
  constexpr I64 LargestAddress = 0xffff0000;
  I64 Begin = Within.Begin - Base;
  I64 First = std::max<I64>(Begin, 0);
  I64 Last = std::min<I64>(Begin + Within.Size - Bytes, LargestAddress);
  if (Last < First)
    return {};
  return {Host + (First - Begin), U32(First), U32(Last - First)};
}

template <unsigned Bytes>
using Narrow =
    std::conditional_t<Bytes == 1, uint8_t,
                       std::conditional_t<Bytes == 2, uint16_t, U32>>;

/// Moves one lane's element. \p Data points at the lane in the first row.
template <typename Form>
WAVECC_INLINE static void moveLane(uint8_t *Memory, U32 *Data) {
  constexpr unsigned Rows = Form::Rows;
  if constexpr (Rows == 2 || Rows == 4) {
    volatile Dwords<Rows> &Element = *reinterpret_cast<Dwords<Rows> *>(Memory);
    Dwords<Rows> Value;
    if constexpr (Form::IsStore) {
      for (unsigned N = 0; N < Rows; ++N)
        Value[N] = Data[N * MaxLanes];
      Element = Value;
    } else {
      Value = Element;
      for (unsigned N = 0; N < Rows; ++N)
        Data[N * MaxLanes] = Value[N];
    }
  } else {
    for (unsigned N = 0; N < Rows; ++N) {
      Narrow<Form::Bytes> Value = Data[N * MaxLanes];
      if constexpr (Form::IsStore) {
        std::memcpy(Memory + 4 * N, &Value, sizeof Value);
      } else {
        std::memcpy(&Value, Memory + 4 * N, sizeof Value);
        Data[N * MaxLanes] = Value;
      }
    }
  }
}

/// Splits the dwords of \p Low followed by \p High into the even and the odd.
WAVECC_INLINE static void unzip(Chunk &Low, Chunk &High) {
  Chunk Even = __builtin_shufflevector(Low, High, 0, 2, 4, 6, 8, 10, 12, 14);
  High = __builtin_shufflevector(Low, High, 1, 3, 5, 7, 9, 11, 13, 15);
  Low = Even;
}
WAVECC_INLINE static void zip(Chunk &Even, Chunk &Odd) {
  Chunk Low = __builtin_shufflevector(Even, Odd, 0, 8, 1, 9, 2, 10, 3, 11);
  Odd = __builtin_shufflevector(Even, Odd, 4, 12, 5, 13, 6, 14, 7, 15);
  Even = Low;
}

/// Moves eight elements that lie side by side.
template <typename Form>
WAVECC_INLINE static void moveRun(uint8_t *Memory, U32 *Data) {
  constexpr unsigned Rows = Form::Rows;
  if constexpr (Form::Bytes < 4) {
    using Packed = typename Unaligned<Narrow<Form::Bytes>, ChunkLanes>::Vector;
    Packed &Run = *reinterpret_cast<Packed *>(Memory);
    if constexpr (Form::IsStore)
      Run = __builtin_convertvector(chunkAt(Data), Packed);
    else
      chunkAt(Data) = __builtin_convertvector(Run, Chunk);
  } else if constexpr (Rows == 3) {
    for (unsigned Lane = 0; Lane < ChunkLanes; ++Lane)
      moveLane<Form>(Memory + Lane * Form::Bytes, Data + Lane);
  } else {
    volatile Chunk *const Run = reinterpret_cast<Chunk *>(Memory);
    Chunk V[4] = {};
    for (unsigned N = 0; N < Rows; ++N)
      V[N] = Form::IsStore ? chunkAt(Data + N * MaxLanes) : Chunk(Run[N]);
    if constexpr (Rows == 4 && Form::IsStore) {
      zip(V[0], V[2]), zip(V[1], V[3]);
      zip(V[0], V[1]), zip(V[2], V[3]);
    } else if constexpr (Rows == 4) {
      unzip(V[0], V[1]), unzip(V[2], V[3]);
      unzip(V[0], V[2]), unzip(V[1], V[3]);
    } else if constexpr (Rows == 2) {
      Form::IsStore ? zip(V[0], V[1]) : unzip(V[0], V[1]);
    }
    for (unsigned N = 0; N < Rows; ++N) {
      if constexpr (Form::IsStore)
        Run[N] = V[N];
      else
        chunkAt(Data + N * MaxLanes) = V[N];
    }
  }
}

/// Loads one element into eight lanes.
template <typename Form>
WAVECC_INLINE static void loadSame(uint8_t *Memory, U32 *Data) {
  U32 Element[Form::Rows * MaxLanes];
  moveLane<Form>(Memory, Element);
  for (unsigned N = 0; N < Form::Rows; ++N)
    chunkAt(Data + N * MaxLanes) = Element[N * MaxLanes];
}

template <typename Form>
WAVECC_INLINE static void moveWithin(Wave &W, const Step &S, Window Within,
                                     U64 Exec) {
  const U32 *Addresses = W.at(S.A);
  U32 *Data = W.at(Form::IsStore ? S.B : S.Dst);
  U32 *SecondData =
      Form::IsStore ? W.at(S.Memory->SecondData) : Data + Form::Rows * MaxLanes;
  I64 Gap = S.Memory->Gap;
  // A load may overwrite its own addresses, so each is read once, beforehand.
  auto Move = [&](auto How, U32 Address, unsigned Lane)
                  __attribute__((always_inline)) {
                    uint8_t *Memory = Within.Host + U32(Address - Within.First);
                    How(Memory, Data + Lane);
                    if constexpr (Form::IsPair)
                      How(Memory + Gap, SecondData + Lane);
                  };
  for (unsigned First = 0; Exec; First += ChunkLanes, Exec >>= ChunkLanes) {
    if (uint8_t(Exec) != 0xff) {
      for (unsigned Lane : SetBits(uint8_t(Exec)))
        Move(Call<moveLane<Form>>(), Addresses[First + Lane], First + Lane);
      continue;
    }
    U32 Address = Addresses[First];
    Chunk Distances = chunkAt(Addresses + First) - Address;
    if (isZero(Distances ^ LaneNumbers * Form::Bytes)) {
      Move(Call<moveRun<Form>>(), Address, First);
    } else if (!Form::IsStore && isZero(Distances)) {
      Move(Call<loadSame<Form>>(), Address, First);
    } else {
#pragma unroll
      for (unsigned Lane = First; Lane != First + ChunkLanes; ++Lane)
        Move(Call<moveLane<Form>>(), Addresses[Lane], Lane);
    }
  }
}

/// Moves to or from scratch at each lane's address plus \p Offset. Returns
/// false if that takes more care.
template <typename Form>
WAVECC_INLINE static bool moveScratch(Wave &W, const Step &S, I64 Offset,
                                      U64 Exec) {
  constexpr unsigned Alignment = std::min(Form::Bytes, 4u);
  const U32 *Addresses = W.at(S.A);
  U32 *Data = W.at(Form::IsStore ? S.B : S.Dst);
  I64 Last = I64(W.ScratchBytes) - Form::Bytes;
  U32 Common = Addresses[std::countr_zero(Exec)];
  if (Form::Bytes >= 4 && allWithin(Addresses, Common, 0, Exec)) {
    I64 Address = Common + Offset;
    if (Address < 0 || Address > Last || Address % Alignment)
      return false;
    for (unsigned N = 0; N < Form::Rows; ++N) {
      U32 *Memory = W.Scratch[Address / 4 + N], *Register = Data + N * MaxLanes;
      copyActive(Form::IsStore ? Memory : Register,
                 Form::IsStore ? Register : Memory, Exec);
    }
    return true;
  }
  I64 First = std::max<I64>(-Offset, 0);
  if (Last - Offset < First ||
      !allWithin(Addresses, First, Last - Offset - First, Exec))
    return false;
  U32 LowBits = 0;
  for (unsigned Lane : SetBits(Exec))
    LowBits |= Addresses[Lane] + Offset;
  if (LowBits % Alignment)
    return false;
  for (unsigned Lane : SetBits(Exec)) {
    uint8_t *Memory = scratchAddress(W, Addresses[Lane] + Offset, Lane);
    for (unsigned N = 0; N < Form::Rows; ++N)
      moveLane<Shape<Alignment, Form::IsStore, false>>(
          Memory + N * sizeof(Row), Data + N * MaxLanes + Lane);
  }
  return true;
}

/// The constant part of a scratch address, if that is what the step has.
WAVECC_INLINE static std::optional<I64> scratchOffset(Wave &W, const Step &S) {
  const MemoryOp &Op = *S.Memory;
  if (Op.Mode == Addressing::Scratch)
    return I64(W.read<U32>(S.C)) + Op.Offset;
  if (Op.Mode == Addressing::Flat)
    return Op.Offset;
  BufferDescriptor Buffer(W.at(S.C));
  if (!Buffer.isScratch())
    return std::nullopt;
  return I64(Buffer.scratchOffset(W.read<U32>(Op.ScalarOffset))) + Op.Offset;
}

/// For DS instructions, whose addresses wrap round.
template <typename Form>
WAVECC_INLINE static Window ldsWindow(Wave &W, const MemoryOp &Op) {
  I32 Before = Form::IsPair ? std::max(-Op.Gap, 0) : 0;
  U32 Extent = Form::Bytes + (Form::IsPair ? std::abs(Op.Gap) : 0);
  if (Extent > W.LdsBytes)
    return {};
  return {W.Lds + Before, U32(Before - Op.Offset), W.LdsBytes - Extent};
}

template <typename Form>
WAVECC_INLINE static bool moveTogether(Wave &W, const Step &S, U64 Exec) {
  const MemoryOp &Op = *S.Memory;
  const U32 *Addresses = W.at(S.A);
  unsigned FirstLane = std::countr_zero(Exec);
  Window Within;
  bool IsGlobal = false;
  if (Form::IsPair || Op.Mode == Addressing::Lds) {
    Within = ldsWindow<Form>(W, Op);
  } else {
    U32 Upper = PrivateAperture;
    bool IsFlat = Op.Mode == Addressing::Flat;
    if (IsFlat || Op.Mode == Addressing::Global) {
      Upper = Addresses[MaxLanes + FirstLane];
      if (!allWithin(Addresses + MaxLanes, Upper, 0, Exec))
        return false;
    }
    IsGlobal = Op.Mode == Addressing::Global ||
               Op.Mode == Addressing::ScalarBase ||
               (Upper != PrivateAperture && Upper != SharedAperture);
    if (IsGlobal) {
      U64 Base =
          Op.Offset + (Op.Mode == Addressing::ScalarBase ? W.read<U64>(S.C)
                                                         : U64(Upper) << 32);
      const Range &Found =
          W.Port->find(Base + Addresses[FirstLane], Op.CacheSlot);
      Within = windowOver(Found, reinterpret_cast<uint8_t *>(Found.Begin), Base,
                          Form::Bytes);
    } else if (Upper == SharedAperture) {
      Within = windowOver({0, W.LdsBytes}, W.Lds, Op.Offset, Form::Bytes);
    } else {
      std::optional<I64> Offset = scratchOffset(W, S);
      if (!Offset || !moveScratch<Form>(W, S, *Offset, Exec))
        return false;
      W.Port->BytesMoved += std::popcount(Exec) * Form::Bytes;
      return true;
    }
  }
  if (!Within.Host || !allWithin(Addresses, Within.First, Within.Span, Exec))
    return false;
  moveWithin<Form>(W, S, Within, Exec);
  if (IsGlobal) {
    W.Port->BytesMoved += std::popcount(Exec) * Form::Bytes;
    W.Port->Wrote |= Form::IsStore;
  }
  return true;
}

template <typename Form>
WAVECC_INLINE static void transfer(Wave &W, const Step &S) {
  if (U64 Exec = W.exec(); Exec && !moveTogether<Form>(W, S, Exec))
    transferByLane(W, S);
}

template <bool IsStore> static Handler transferHandler(const MemoryOp &Op) {
  if (Op.IsPair)
    return Op.Bytes == 4 ? fastest<transfer<Shape<4, IsStore, true>>>()
                         : fastest<transfer<Shape<8, IsStore, true>>>();
  switch (Op.Bytes) {
  case 1:
    return fastest<transfer<Shape<1, IsStore, false>>>();
  case 2:
    return fastest<transfer<Shape<2, IsStore, false>>>();
  case 4:
    return fastest<transfer<Shape<4, IsStore, false>>>();
  case 8:
    return fastest<transfer<Shape<8, IsStore, false>>>();
  case 12:
    return fastest<transfer<Shape<12, IsStore, false>>>();
  default:
    return fastest<transfer<Shape<16, IsStore, false>>>();
  }
}

Handler transferHandler(const MemoryOp &Op) {
  return Op.Kind == Access::Store ? transferHandler<true>(Op)
                                  : transferHandler<false>(Op);
}

} // namespace wavecc::sim
