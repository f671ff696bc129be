//===- Instruction.h - One decoded machine instruction --------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_DECODER_INSTRUCTION_H
#define WAVECC_RUNTIME_MACHINE_DECODER_INSTRUCTION_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace wavecc::sim {

/// Indices into the scalar register file. s0 to s105 come first.
namespace sreg {
enum : uint16_t {
  Vcc = 106,
  Ttmp = 108,
  M0 = 124,
  Exec = 126,
  Scc = 128,
  FlatScratch = 130,
  /// Takes what is written to the null register.
  Sink = 132,
  // The rest are the simulator's own.
  SavedExec = 148,
  /// Where an indirect jump goes, and in which Mode.
  NextPc = 150,
  NextMode = 152,
  Temporary = 154,
  Count = 156,
};
} // namespace sreg

/// The accumulation registers follow v255.
constexpr unsigned FirstAgpr = 256;
constexpr unsigned VectorRegisters = 512;

/// A flat address with one of these upper halves is in LDS or scratch. No host
/// address has them.
constexpr uint32_t SharedAperture = 0x10000;
constexpr uint32_t PrivateAperture = 0x20000;

/// SDWA's choice of a part of a dword.
enum class Select : uint8_t { Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword };
enum class UnusedBits : uint8_t { Zero, SignExtend, Preserve };

struct Operand {
  enum KindType : uint8_t { Constant, Scalar, Vector, Unknown };

  uint64_t Value = 0;
  KindType Kind = Constant;
  uint16_t Index = 0;
  uint8_t Dwords = 1;
  /// The upper 16 bits are meant. In a packed instruction: for the low result.
  bool High = false;
  bool Neg = false;
  bool Abs = false;
  /// High and Neg for the high result of a packed instruction.
  bool HighForHigh = false;
  bool NegForHigh = false;
  bool IsInlineFloat = false;
  Select Part = Select::Dword;
  bool SignExtend = false;

  static Operand constant(uint64_t Value) { return {Value}; }
  static Operand scalar(uint16_t Index, uint8_t Dwords = 1) {
    return {0, Scalar, Index, Dwords};
  }
  bool overlaps(const Operand &Other) const {
    return Kind == Other.Kind && Kind != Constant &&
           Index < Other.Index + Other.Dwords && Other.Index < Index + Dwords;
  }
};

enum class Unit : uint8_t {
  Scalar,
  Branch,
  /// Waits, barriers, hints and the like, which use no ALU.
  Control,
  ScalarMemory,
  Vector,
  Lds,
  Flat,
  Global,
  Scratch,
  Buffer,
  Other,
};

struct DppControl {
  enum KindType : uint8_t { None, Dpp16, Dpp8 };

  KindType Kind = None;
  uint32_t Pattern = 0;
  uint8_t RowMask = 0xf;
  uint8_t BankMask = 0xf;
  /// A lane with no valid source reads zero, rather than being left alone.
  bool BoundControl = false;
  bool FetchInactive = false;
};

struct Instruction {
  /// LLVM's opcode name less its encoding, such as V_ADD_F32.
  llvm::StringRef Name;
  /// The second operation of a VOPD pair. Both its names lack V_DUAL_.
  llvm::StringRef DualName;
  /// The ELF virtual address.
  uint64_t Address = 0;
  uint8_t Size = 0;
  Unit Pipe = Unit::Other;
  /// In LLVM's scheduling model.
  uint16_t Latency = 1;

  /// Explicit operands. Sources leave out those tied to a result.
  llvm::SmallVector<Operand, 3> Results;
  llvm::SmallVector<Operand, 3> Sources;

  // Vector ALU.
  bool Clamp = false;
  /// 1, 2 and 3 multiply the result by 2, 4 and 0.5.
  uint8_t OutputModifier = 0;
  uint8_t OpSel = 0;
  bool IsPacked = false;
  /// There is no 32-bit encoding of this operation.
  bool IsVop3Only = false;
  UnusedBits Unused = UnusedBits::Zero;
  DppControl Dpp;

  /// What need not be done, given the instructions around this one.
  enum SavingType : uint8_t {
    Nothing,
    /// Computing the upper half of the result, and the carry.
    UpperResult,
    /// Reading the upper half of the shifted source, which is only its sign.
    UpperSource,
    Everything,
  };
  SavingType Saving = Nothing;

  // Memory.
  int32_t Offset = 0;
  /// Bypasses a cache, as volatile and atomic accesses do.
  bool Coherent = false;
  bool UsesGds = false;

  bool isVectorMemory() const {
    return Pipe == Unit::Flat || Pipe == Unit::Global ||
           Pipe == Unit::Scratch || Pipe == Unit::Buffer;
  }
  bool isMemory() const {
    return isVectorMemory() || Pipe == Unit::Lds || Pipe == Unit::ScalarMemory;
  }
  uint64_t nextAddress() const { return Address + Size; }
};

} // namespace wavecc::sim

#endif
