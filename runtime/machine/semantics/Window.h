//===- Window.h - What the paths that move many lanes at once share -------===//

#ifndef WAVECC_RUNTIME_MACHINE_SEMANTICS_WINDOW_H
#define WAVECC_RUNTIME_MACHINE_SEMANTICS_WINDOW_H

#include "runtime/machine/semantics/MemoryPort.h"
#include "runtime/machine/semantics/Transfer.h"

namespace wavecc::sim {

/// How much one lane moves, and which way.
template <unsigned ElementBytes, bool Stores, bool Paired> struct Shape {
  static constexpr unsigned Bytes = ElementBytes;
  static constexpr unsigned Rows = (Bytes + 3) / 4;
  static constexpr bool IsStore = Stores;
  static constexpr bool IsPair = Paired;
  /// What one lane has in one row.
  using Part =
      std::conditional_t<Bytes == 1, uint8_t,
                         std::conditional_t<Bytes == 2, uint16_t, U32>>;

  static U32 *data(Wave &W, const Step &S) {
    return IsStore ? W.at(S.B) : W.registerAt(S.Dst);
  }
  static U32 *secondData(Wave &W, const Step &S) {
    return IsStore ? W.at(S.Memory->SecondData) : data(W, S) + Rows * MaxLanes;
  }
};

/// A lane whose 32-bit address is A may access Host + (A - First), provided
/// that the difference is at most Span. An empty window has no Host.
struct Window {
  uint8_t *Host = nullptr;
  U32 First = 0;
  U32 Span = 0;

  bool admits(U32 Address) const { return Address - First <= Span; }
  uint8_t *hostOf(U32 Address) const { return Host + U32(Address - First); }
};

/// For lanes that add their addresses to \p Base and must keep \p Bytes inside
/// \p Within, whose first byte is at \p Host.
WAVECC_INLINE Window windowOver(Range Within, uint8_t *Host, I64 Base,
                                unsigned Bytes) {
  // Leaves room for a run of consecutive addresses not to wrap round.
  constexpr I64 LargestAddress = 0xffff0000;
  I64 Begin = Within.Begin - Base;
  I64 First = std::max<I64>(Begin, 0);
  I64 Last = std::min<I64>(Begin + Within.Size - Bytes, LargestAddress);
  if (Last < First || Within.Size < Bytes)
    return {};
  return {Host + (First - Begin), U32(First), U32(Last - First)};
}

WAVECC_INLINE Window globalWindow(Range Within, U64 Base, unsigned Bytes) {
  return windowOver(Within, reinterpret_cast<uint8_t *>(Within.Begin), Base,
                    Bytes);
}

/// For DS instructions, whose addresses wrap round.
template <typename Form>
WAVECC_INLINE Window ldsWindow(Wave &W, const MemoryOp &Op, unsigned Bytes) {
  I32 Before = Form::IsPair ? std::max(-Op.Gap, 0) : 0;
  U32 Extent = Bytes + (Form::IsPair ? std::abs(Op.Gap) : 0);
  if (Extent > W.LdsBytes)
    return {};
  return {W.Lds + Before, U32(Before - Op.Offset), W.LdsBytes - Extent};
}

/// Converts between the dwords of sixteen elements in memory, and their rows.
template <typename Form> WAVECC_INLINE void transpose(Chunk (&V)[4]) {
  if constexpr (Form::Rows == 4 && Form::IsStore) {
    zip(V[0], V[2]), zip(V[1], V[3]);
    zip(V[0], V[1]), zip(V[2], V[3]);
  } else if constexpr (Form::Rows == 4) {
    unzip(V[0], V[1]), unzip(V[2], V[3]);
    unzip(V[0], V[2]), unzip(V[1], V[3]);
  } else if constexpr (Form::Rows == 2) {
    Form::IsStore ? zip(V[0], V[1]) : unzip(V[0], V[1]);
  }
}

template <typename Vector> WAVECC_INLINE bool noLane(Vector Tests) {
  using Bits [[clang::ext_vector_type(ChunkLanes)]] = bool;
  return !__builtin_bit_cast(uint16_t, __builtin_convertvector(Tests, Bits));
}

} // namespace wavecc::sim

#endif
