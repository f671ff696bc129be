//===- WaveAccess.cpp - Loads and stores, a wave at a time ----------------===//
//
// Nearly always, every lane's address lies in the same allocation as the first
// lane's. Then eight lanes are checked at once, and move together if their
// addresses are equal or consecutive.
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

/// Whether Values[Lane] is \p Wanted in every lane of \p Exec.
WAVECC_INLINE static bool allEqual(const U32 *Values, U32 Wanted, U64 Exec) {
  do {
    I32 Differs[32];
    for (unsigned Lane = 0; Lane < 32; ++Lane)
      Differs[Lane] = -(Values[Lane] != Wanted);
    if (packSigns(Differs) & Exec)
      return false;
    Values += 32;
  } while (Exec >>= 32);
  return true;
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

/// Returns the lanes that are left over, from the first that is not in the
/// window. If \p IsWide, the upper halves of the addresses must be \p Upper.
template <typename Form, bool IsWide>
WAVECC_INLINE static U64 moveWithin(Wave &W, const Step &S, Window Within,
                                    U64 Exec, U32 Upper = 0) {
  if (!Within.Host)
    return Exec;
  const U32 *Addresses = W.at(S.A);
  U32 *Data = Form::IsStore ? W.at(S.B) : W.registerAt(S.Dst);
  U32 *SecondData =
      Form::IsStore ? W.at(S.Memory->SecondData) : Data + Form::Rows * MaxLanes;
  I64 Gap = S.Memory->Gap;
  // A load may overwrite its own addresses, so each is read once, beforehand.
  auto Move = [&](auto How, U32 Position, size_t Lane)
                  __attribute__((always_inline)) {
                    How(Within.Host + Position, Data + Lane);
                    if constexpr (Form::IsPair)
                      How(Within.Host + Position + Gap, SecondData + Lane);
                  };
  I64 LastRun = I64(Within.Span) - (ChunkLanes - 1) * Form::Bytes;
  for (size_t First = 0; Exec; First += ChunkLanes, Exec >>= ChunkLanes) {
    if (uint8_t(Exec) != 0xff) [[unlikely]] {
      for (; uint8_t(Exec); Exec &= Exec - 1) {
        size_t Lane = First + std::countr_zero(Exec);
        U32 Position = Addresses[Lane] - Within.First;
        if (Position > Within.Span ||
            (IsWide && Addresses[MaxLanes + Lane] != Upper))
          return Exec << First;
        Move(Call<moveLane<Form>>(), Position, Lane);
      }
      continue;
    }
    // Volatile makes this a broadcast from memory, which is free.
    Chunk Leader = *static_cast<const volatile U32 *>(Addresses + First);
    Chunk Low = chunkAt(Addresses + First);
    Chunk Strays =
        IsWide ? chunkAt(Addresses + MaxLanes + First) ^ Upper : Chunk(0);
    U32 Position = Addresses[First] - Within.First;
    if (isZero((Low ^ (Leader + LaneNumbers * Form::Bytes)) | Strays) &&
        Position <= LastRun) [[likely]] {
      Move(Call<moveRun<Form>>(), Position, First);
    } else if (!Form::IsStore && isZero((Low ^ Leader) | Strays) &&
               Position <= Within.Span) {
      Move(Call<loadSame<Form>>(), Position, First);
    } else if (isZero(Chunk(Low - Within.First > Within.Span) | Strays)) {
#pragma unroll
      for (size_t Lane = 0; Lane < ChunkLanes; ++Lane)
        Move(Call<moveLane<Form>>(), Addresses[First + Lane] - Within.First,
             First + Lane);
    } else {
      return Exec << First;
    }
  }
  return 0;
}

/// Adds \p Offset to each lane's address. Returns the lanes that are left over.
template <typename Form>
WAVECC_INLINE static U64 moveScratch(Wave &W, const Step &S, I64 Offset,
                                     U64 Exec) {
  constexpr unsigned Alignment = std::min(Form::Bytes, 4u);
  const U32 *Addresses = W.at(S.A);
  U32 *Data = W.at(Form::IsStore ? S.B : S.Dst);
  I64 Last = I64(W.ScratchBytes) - Form::Bytes;
  auto IsValid = [&](I64 Address) {
    return Address >= 0 && Address <= Last && Address % Alignment == 0;
  };
  U32 Common = Addresses[std::countr_zero(Exec)];
  if (Form::Bytes >= 4 && IsValid(Common + Offset) &&
      allEqual(Addresses, Common, Exec)) {
    for (unsigned N = 0; N < Form::Rows; ++N) {
      U32 *Memory = W.Scratch[(Common + Offset) / 4 + N],
          *Register = Data + N * MaxLanes;
      copyActive(Form::IsStore ? Memory : Register,
                 Form::IsStore ? Register : Memory, Exec);
    }
    return 0;
  }
  for (; Exec; Exec &= Exec - 1) {
    unsigned Lane = std::countr_zero(Exec);
    I64 Address = Addresses[Lane] + Offset;
    if (!IsValid(Address))
      break;
    uint8_t *Memory = scratchAddress(W, Address, Lane);
    for (unsigned N = 0; N < Form::Rows; ++N)
      moveLane<Shape<Alignment, Form::IsStore, false>>(
          Memory + N * sizeof(Row), Data + N * MaxLanes + Lane);
  }
  return Exec;
}

/// Counts the bytes of the lanes that are done, and sees to those \p Left.
template <typename Form>
WAVECC_INLINE static void finish(Wave &W, const Step &S, Space Where, U64 Exec,
                                 U64 Left) {
  if (Where != Space::Lds)
    W.Port->BytesMoved += std::popcount(Exec ^ Left) * Form::Bytes;
  if (Form::IsStore && Where == Space::Global)
    W.Port->Wrote = true;
  if (Left) [[unlikely]]
    transferByLane(W, S, Left);
}

/// The window on the allocation that holds \p Base plus \p Address.
WAVECC_INLINE static Window globalWindow(Wave &W, const MemoryOp &Op, U64 Base,
                                         U32 Address, unsigned Bytes) {
  const Range &Found = W.Port->find(Base + Address, Op.CacheSlot);
  return windowOver(Found, reinterpret_cast<uint8_t *>(Found.Begin), Base,
                    Bytes);
}

/// Flat and global instructions with 64-bit addresses.
template <typename Form> static void transferWide(Wave &W, const Step &S) {
  U64 Exec = W.exec();
  if (!Exec)
    return;
  const MemoryOp &Op = *S.Memory;
  const U32 *Addresses = W.at(S.A);
  unsigned Leader = std::countr_zero(Exec);
  U32 Upper = Addresses[MaxLanes + Leader];
  bool IsFlat = Op.Mode == Addressing::Flat;
  if (IsFlat && Upper == PrivateAperture) {
    bool AllPrivate = allEqual(Addresses + MaxLanes, Upper, Exec);
    return finish<Form>(W, S, Space::Scratch, Exec,
                        AllPrivate ? moveScratch<Form>(W, S, Op.Offset, Exec)
                                   : Exec);
  }
  bool IsLds = IsFlat && Upper == SharedAperture;
  Window Within =
      IsLds ? windowOver({0, W.LdsBytes}, W.Lds, Op.Offset, Form::Bytes)
            : globalWindow(W, Op, (U64(Upper) << 32) + Op.Offset,
                           Addresses[Leader], Form::Bytes);
  finish<Form>(W, S, IsLds ? Space::Lds : Space::Global, Exec,
               moveWithin<Form, true>(W, S, Within, Exec, Upper));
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

/// LDS instructions, and global ones with a scalar base.
template <typename Form> static void transferNarrow(Wave &W, const Step &S) {
  U64 Exec = W.exec();
  if (!Exec)
    return;
  const MemoryOp &Op = *S.Memory;
  bool IsLds = Form::IsPair || Op.Mode == Addressing::Lds;
  Window Within =
      IsLds ? ldsWindow<Form>(W, Op)
            : globalWindow(W, Op, W.read<U64>(S.C) + Op.Offset,
                           W.at(S.A)[std::countr_zero(Exec)], Form::Bytes);
  finish<Form>(W, S, IsLds ? Space::Lds : Space::Global, Exec,
               moveWithin<Form, false>(W, S, Within, Exec));
}

/// Scratch and buffer instructions.
template <typename Form> static void transferPrivate(Wave &W, const Step &S) {
  U64 Exec = W.exec();
  if (!Exec)
    return;
  const MemoryOp &Op = *S.Memory;
  U32 Base = W.read<U32>(S.C);
  if (Op.Mode == Addressing::Buffer) {
    BufferDescriptor Buffer(W.at(S.C));
    if (!Buffer.isScratch())
      return transferByLane(W, S, Exec);
    Base = Buffer.scratchOffset(W.read<U32>(Op.ScalarOffset));
  }
  finish<Form>(W, S, Space::Scratch, Exec,
               moveScratch<Form>(W, S, I64(Base) + Op.Offset, Exec));
}

template <unsigned Bytes, bool IsStore>
static Handler handlerFor(const MemoryOp &Op) {
  using Form = Shape<Bytes, IsStore, false>;
  if constexpr (Bytes == 4 || Bytes == 8)
    if (Op.IsPair)
      return fastest<transferNarrow<Shape<Bytes, IsStore, true>>>();
  if (Op.Mode == Addressing::Flat || Op.Mode == Addressing::Global)
    return fastest<transferWide<Form>>();
  if (Op.Mode == Addressing::Lds || Op.Mode == Addressing::ScalarBase)
    return fastest<transferNarrow<Form>>();
  return fastest<transferPrivate<Form>>();
}

template <unsigned... Widths> static Handler handlerAmong(const MemoryOp &Op) {
  Handler Found = nullptr;
  bool IsStore = Op.Kind == Access::Store;
  ((Found = Op.Bytes != Widths ? Found
            : IsStore          ? handlerFor<Widths, true>(Op)
                               : handlerFor<Widths, false>(Op)),
   ...);
  return Found;
}

Handler transferHandler(const MemoryOp &Op) {
  return handlerAmong<1, 2, 4, 8, 12, 16>(Op);
}

template <unsigned Count> static void loadScalar(Wave &W, const Step &S) {
  const MemoryOp &Op = *S.Memory;
  // A pointer is often built from its halves just before.
  const volatile U32 *Base = W.at(S.C);
  U64 Address =
      (Base[0] | U64(Base[1]) << 32) + W.read<U32>(Op.ScalarOffset) + Op.Offset;
  const Range &Found = W.Port->find(Address, Op.CacheSlot);
  if (Address % 4 == 0 && Found.contains(Address + 4 * Count - 1)) [[likely]]
    copyDwords<Count>(W.registerAt(S.Dst), reinterpret_cast<void *>(Address));
  else
    loadScalarCarefully(W, S);
}

Handler scalarLoadHandler(const MemoryOp &Op) {
  const Handler ByWidth[] = {plain<loadScalar<1>>(), plain<loadScalar<2>>(),
                             plain<loadScalar<4>>(), plain<loadScalar<8>>(),
                             plain<loadScalar<16>>()};
  return Op.Mode == Addressing::Buffer
             ? plain<loadScalarCarefully>()
             : ByWidth[std::countr_zero(Op.Bytes / 4u)];
}

} // namespace wavecc::sim
