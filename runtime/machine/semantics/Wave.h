//===- Wave.h - The state that instructions act on ------------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_SEMANTICS_WAVE_H
#define WAVECC_RUNTIME_MACHINE_SEMANTICS_WAVE_H

#include "runtime/machine/HostSimd.h"
#include "runtime/machine/decoder/Instruction.h"
#include <cstddef>
#include <cstring>

namespace wavecc::sim {

class MemoryPort;
struct ImageOp;
struct MatrixOp;
struct MemoryOp;
struct TexelTap;

constexpr unsigned MaxLanes = 64;

/// One 32-bit value for each lane. A wider value takes consecutive rows.
using Row = uint32_t[MaxLanes];

/// Where an operand lies: a small value is an offset into the Wave, any other
/// is the address of a constant. Zero means that there is no operand.
using Ref = uintptr_t;

/// Has no constructor, so that registers which a kernel never uses take no
/// memory. It is made in zeroed pages.
struct alignas(64) Wave {
  static constexpr unsigned TempRows = 64;
  /// The most registers in one operand.
  static constexpr unsigned LongestTuple = 32;

  uint32_t Lanes;
  /// One bit for each lane from 32 up.
  uint32_t UpperLanes;
  uint32_t LdsBytes;
  /// Belongs to the observer of Events::Dataflow.
  bool IsTraced;
  uint8_t *Lds;
  /// Interleaved as in hardware: row N holds dword N of every lane.
  Row *Scratch;
  uint32_t ScratchBytes;
  MemoryPort *Port;
  /// In cycles, as s_memtime reads it.
  uint64_t Clock;
  /// For observers, while an image instruction accesses memory.
  const TexelTap *Tap;

  uint32_t Sgpr[sreg::Count];
  /// Values between the steps of one instruction.
  alignas(64) Row Temp[TempRows];
  /// Row N is the value that scalar register N had when last broadcast.
  Row Splat[sreg::Sink + 2];
  /// The padding takes a tuple that starts in the last register.
  Row Vgpr[VectorRegisters + LongestTuple];

  uint32_t *at(Ref R) {
    return reinterpret_cast<uint32_t *>(R < sizeof(Wave) ? Ref(this) + R : R);
  }
  template <typename T> T read(Ref R) {
    T Value;
    std::memcpy(&Value, at(R), sizeof Value);
    return Value;
  }
  template <typename T> void write(Ref R, T Value) {
    std::memcpy(registerAt(R), &Value, sizeof Value);
  }

  /// In wave32 the register after a mask is not part of it. The halves are read
  /// apart because a load that spans two recent stores is slow.
  uint64_t readMask(Ref R) {
    const uint32_t *Halves = at(R);
    return Halves[0] | uint64_t(Halves[1] & UpperLanes) << 32;
  }
  void writeMask(Ref R, uint64_t Mask) {
    if (UpperLanes) [[likely]]
      write(R, Mask);
    else
      write<uint32_t>(R, Mask);
  }
  uint64_t exec();
  /// For operands that cannot be constants.
  uint32_t *registerAt(Ref R) {
    return reinterpret_cast<uint32_t *>(Ref(this) + R);
  }
};

constexpr bool isRegister(Ref R) { return R < sizeof(Wave); }
constexpr Ref sgprRef(unsigned Index) {
  return offsetof(Wave, Sgpr) + Index * sizeof(uint32_t);
}
constexpr Ref vgprRef(unsigned Index) {
  return offsetof(Wave, Vgpr) + Index * sizeof(Row);
}

inline uint64_t Wave::exec() { return readMask(sgprRef(sreg::Exec)); }

struct Step;
/// Runs a step and then jumps to the handler of the next. Lanes.h makes them.
using Handler = void (*)(Wave &, const Step *);

/// One handler, as it is built for each HostSimd.
class SimdHandler {
public:
  /// For a handler that has no use for vectors.
  SimdHandler(Handler Any = nullptr) : Builds{Any, Any, Any} {}
  SimdHandler(Handler Portable, Handler Avx2, Handler Avx512)
      : Builds{Portable, Avx2, Avx512} {}

  Handler operator[](HostSimd Simd) const { return Builds[unsigned(Simd)]; }

private:
  Handler Builds[3];
};

/// An instruction is lowered to a few steps, most often to one. Modifiers are
/// steps of their own, so no operation has to know about them.
struct Step {
  Handler Run = nullptr;
  Ref Dst = 0;
  Ref A = 0, B = 0, C = 0;
  /// Scalar registers with one bit for each lane: a carry, or a condition.
  Ref MaskIn = 0, MaskOut = 0;
  union {
    uint64_t Imm = 0;
    const MemoryOp *Memory;
    const ImageOp *Image;
    const MatrixOp *Matrix;
    const Instruction *Source;
  };
};

/// The MODE register. Code is lowered anew for each value of it, so the usual
/// mode costs nothing when it runs.
struct Mode {
  /// Bits 28 to 31, which mean nothing to a compute kernel, here hold the
  /// operands that s_set_gpr_idx_on indexes.
  static constexpr unsigned IndexedShift = 28;
  /// Two fields of four bits: two for single precision, then two for the
  /// others.
  static constexpr unsigned RoundingShift = 0, DenormalShift = 4;
  static constexpr unsigned Dx10ClampBit = 8, IeeeBit = 9, OverflowBit = 23;
  /// As an argument of indexes().
  static constexpr unsigned ResultOperand = 3;

  uint32_t Bits = 0;

  /// 0 is to nearest, 1 upward, 2 downward and 3 toward zero.
  unsigned rounding(bool IsF32) const { return field(RoundingShift, IsF32); }
  bool flushesInputs(bool IsF32) const {
    return !(field(DenormalShift, IsF32) & 1);
  }
  bool flushesResults(bool IsF32) const {
    return !(field(DenormalShift, IsF32) & 2);
  }
  bool clampsNanToZero() const { return Bits >> Dx10ClampBit & 1; }
  bool isIeee() const { return Bits >> IeeeBit & 1; }
  /// FP16_OVFL: an 8-bit float that overflows becomes the largest there is.
  bool saturates() const { return Bits >> OverflowBit & 1; }
  bool indexesAny() const { return Bits >> IndexedShift; }
  bool indexes(unsigned Operand) const {
    return Bits >> (IndexedShift + Operand) & 1;
  }

private:
  unsigned field(unsigned Shift, bool IsF32) const {
    return Bits >> (Shift + (IsF32 ? 0 : 2)) & 3;
  }
};

} // namespace wavecc::sim

#endif
