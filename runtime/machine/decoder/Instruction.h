//===- Instruction.h - One decoded machine instruction --------------------===//
//
// All that the rest of the machine needs to know about an instruction is in
// these fields. It may compare or look up a whole name, and never reads a part.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_DECODER_INSTRUCTION_H
#define WAVECC_RUNTIME_MACHINE_DECODER_INSTRUCTION_H

#include "runtime/machine/decoder/MatrixFields.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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
  /// If Width is not zero, the operation concerns only that many bits of the
  /// register, from FirstBit. SDWA and packed operations have the fields above.
  uint8_t FirstBit = 0, Width = 0;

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
  Image,
  Other,
};

/// The families of instructions that are treated alike.
enum class Action : uint8_t {
  /// Known by its whole name or its AluFields::Operation, or not at all.
  Other,
  /// Does nothing that a program could notice.
  Nothing,

  /// v_cmp and v_cmpx.
  Compare,
  /// v_pk: one operation on the lower halves, and again on the upper.
  Packed,
  /// Two operations in one instruction (VOPD).
  Dual,
  /// MFMA, WMMA and their sparse forms.
  Matrix,
  /// Floating point in scalar registers, whatever EXEC is: s_add_f32, v_s_rcp.
  /// AluFields::Operation is that of the vector instruction.
  ScalarFloat,
  /// Between formats of floats, as ConversionFields say.
  Convert,
  /// Combines a mask with EXEC, and returns what EXEC was before.
  SaveExec,
  /// The same, but returns the new EXEC.
  WriteExec,
  /// A move whose source or result is indexed by M0.
  RelativeMove,
  SetGprIndex,
  SetHardwareRegister,
  /// s_sendmsg_rtn.
  RequestMessage,

  /// To BranchFields::Target. A call also has a result: where to return.
  Jump,
  ConditionalJump,
  /// To the address in its source.
  IndirectJump,
  End,
  Wait,
  Barrier,
  GridBarrier,

  Load,
  Store,
  Atomic,
  Fence,
  ReadClock,
};

/// What an ALU operation does to bits, for analyses that follow a value.
enum class AluClass : uint8_t {
  Other,
  Move,
  /// Chooses a source by SCC.
  SelectByScc,
  /// Chooses a source for each lane, by a mask.
  SelectByMask,
  And,
  /// Any other in which a bit of the result depends only on that of the
  /// sources.
  Bitwise,
  SignExtend,
  PackHalves,
  PermuteBytes,
  ExtractBits,
  TestBit,
  ShiftLeft,
  ShiftLeftAndAdd,
  ShiftRight,
  // The rest are on integers.
  Add,
  Subtract,
  /// Adds or subtracts with a carry in.
  Carry,
  /// Gives the lower half of a product, to which it may add.
  Multiply,
  MultiplyHigh,
  /// Sums and products of each half.
  PackedArithmetic,
};

struct AluFields {
  /// Its row in the scalar or the vector table of operations, such as ADD_F32.
  /// Forms of one operation share a row: S_ADDK_I32 has ADD_I32.
  std::string Operation;
  AluClass Class = AluClass::Other;
  /// A shift that takes its amount first, or a subtraction its subtrahend.
  bool IsReversed = false;
  bool IsSigned = false;
  /// A scalar instruction on pairs of registers.
  bool Is64Bit = false;
  /// A sum that is there for its carry as well as for its result.
  bool CarriesOut = false;
  /// An integer operation, or a multiply-add, that updates its result register.
  bool Accumulates = false;
  bool WritesScc = false;
  /// v_cmpx.
  bool WritesExec = false;
  /// v_fma_mix: Operand::HighForHigh says that a source has 16 bits.
  bool MixesPrecision = false;
  /// A 16-bit result leaves the other half of its register, or else clears it.
  bool KeepsOtherHalf = false;
  /// v_bitop3: bit 4A + 2B + C is the result for those bits of the sources.
  uint8_t TruthTable = 0;
};

enum class ArithmeticKind : uint8_t {
  None,
  // On floats.
  Add,
  Multiply,
  MultiplyAdd,
  Transcendental,

  Integer,
  Conversion,
};

/// What a vector instruction counts as, for rates and for the instruction mix.
struct ArithmeticFields {
  ArithmeticKind Kind = ArithmeticKind::None;
  uint8_t Bits = 0;
  /// In each lane.
  uint8_t Elements = 1;
};

/// As mnemonics name them.
enum class FloatType : uint8_t { F32, F16, Bf16, Fp8, Bf8, Fp6, Bf6, Fp4 };

/// v_cvt_scalef32, and v_cvt_sr to 16 bits. Elements lie side by side. Where
/// they fill only part of a register, op_sel says which.
struct ConversionFields {
  FloatType From = FloatType::F32, To = FloatType::F32;
  uint8_t Elements = 1;
  /// The elements come from the first two sources in turn.
  bool Alternates = false;
  /// The second source has random bits to round with.
  bool IsStochastic = false;
  /// The last source's exponent scales the narrower type.
  bool IsScaled = false;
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
  /// Which source is permuted.
  uint8_t Source = 0;
};

struct BranchFields {
  /// An ELF virtual address.
  uint64_t Target = 0;
  /// The scalar register that a ConditionalJump tests.
  uint16_t Condition = 0;
  bool JumpsIfZero = false;
};

/// Among which threads an access or a fence is coherent.
enum class MemoryScope : uint8_t { Wave, Workgroup, Device, System };

enum class RegisterHalf : uint8_t { Both, Low, High };

struct MemoryFields {
  /// For each lane, or for the wave if it is scalar. Zero if that depends on a
  /// descriptor's format.
  uint8_t Bytes = 0;
  bool IsSigned = false;
  /// A D16 load fills half a register, and a D16 store takes from one.
  RegisterHalf Half = RegisterHalf::Both;
  /// A load whose result goes to LDS.
  bool LoadsToLds = false;
  /// ds_read2, ds_write2 and ds_wrxchg2 have a second element at Offset + Gap.
  bool IsPair = false;
  int32_t Offset = 0, Gap = 0;
  /// Unless zero, each group of this many lanes loads a matrix that has as many
  /// columns, row by row, and each lane gets one column.
  uint8_t TransposedLanes = 0;
  uint8_t TransposedElementBytes = 0;

  /// An SGPR is the base of a global address, or the offset into scratch.
  bool HasScalarBase = false;
  /// A VGPR holds the address, or an offset from the base or into the buffer.
  bool HasVectorAddress = false;
  /// A VGPR holds the number of a buffer's record.
  bool HasIndex = false;
  /// The lane's number, in dwords, takes the place of a VGPR.
  bool AddsLane = false;
  /// The address is in a buffer whose descriptor is a source.
  bool UsesDescriptor = false;
  bool UsesGds = false;
  /// The registers of a scratch address may be negative.
  bool HasSignedBase = false;

  /// As far as the encoding tells. Beyond Wave, a load bypasses a cache, as
  /// volatile and atomic loads do.
  MemoryScope Scope = MemoryScope::Wave;
  /// A hint that the line will not be used again.
  bool IsNonTemporal = false;
  /// For an atomic, its row in the table of them, such as ADD_X2.
  std::string Operation;
};

/// Of a load or store that converts texels by its descriptor's format.
struct ImageFields {
  enum KindType : uint8_t {
    None,
    /// One texel, at integer coordinates or at an index into a buffer.
    Texel,
    Sample,
    /// One component of each of the four texels that a sample would blend.
    Gather,
  };
  /// What chooses the mip level.
  enum LevelType : uint8_t { FirstLevel, GivenLevel, Gradients, HalfGradients };

  KindType Kind = None;
  LevelType Level = FirstLevel;
  /// dmask: a bit for each of red, green, blue and alpha.
  uint8_t Components = 0;
  /// In the order of the descriptor's types. Without it, as on gfx9, the
  /// descriptor decides how many coordinates there are, and the instruction's
  /// source names only the first.
  std::optional<uint8_t> Dimension;
  /// Without a Dimension: a slice follows the coordinates.
  bool HasSlice = false;
  /// Coordinates, or components, have 16 bits and share registers.
  bool HasHalfAddress = false, HasHalfData = false;
  /// Whatever the sampler says.
  bool IsUnnormalised = false;

  bool usesSampler() const { return Kind >= Sample; }
  /// How many values it loads or stores for each lane.
  unsigned dataPlaces() const {
    return Kind == Gather ? 4 : std::popcount(Components);
  }
};

/// An instruction that acts on a cache. Where the threads of a scope share
/// their cache, or it writes through, a fence of the source is compiled to
/// waits alone.
struct FenceFields {
  enum KindType : uint8_t {
    /// Invalidates vector caches.
    Acquire,
    /// Writes them back.
    Release,
    InvalidateScalarCache,
  };

  KindType Kind = Acquire;
  MemoryScope Scope = MemoryScope::Device;
  /// It cannot reach beyond the workgroup's own vector cache.
  bool IsLocal = false;
};

/// Which counter covers an instruction, and so what it takes to wait for it.
enum class WaitClass : uint8_t {
  None,
  /// vmcnt or loadcnt, in order.
  VectorMemory,
  /// vscnt or storecnt, where the GPU has one.
  VectorStore,
  /// lgkmcnt or dscnt, in order.
  Lds,
  /// lgkmcnt or kmcnt, in any order.
  ScalarMemory,
  /// samplecnt, where the GPU has one, in order.
  Sample,
};

constexpr bool countsVectorLoads(WaitClass Class) {
  return Class == WaitClass::VectorMemory || Class == WaitClass::Sample;
}

/// How many operations a wait leaves outstanding.
struct WaitCounts {
  static constexpr unsigned Any = ~0u;
  unsigned Vm = Any, Lgkm = Any;
  /// With GpuFeature::SplitWaitCounters, these two take the place of Lgkm.
  unsigned Lds = Any, Scalar = Any;
  /// With GpuFeature::StoreCounter.
  unsigned Stores = Any;
  unsigned Samples = Any;

  unsigned of(WaitClass Class) const {
    if (Class == WaitClass::VectorMemory)
      return Vm;
    if (Class == WaitClass::VectorStore)
      return Stores;
    if (Class == WaitClass::Sample)
      return Samples;
    return std::min(Lgkm, Class == WaitClass::Lds ? Lds : Scalar);
  }
};

struct Instruction {
  /// LLVM's opcode name less its encoding, such as V_ADD_F32.
  llvm::StringRef Name;
  /// The ELF virtual address.
  uint64_t Address = 0;
  uint8_t Size = 0;
  Unit Pipe = Unit::Other;
  Action Does = Action::Other;
  WaitClass CountedBy = WaitClass::None;
  /// In LLVM's scheduling model.
  uint16_t Latency = 1;

  /// Explicit operands. Sources leave out those tied to a result, except the
  /// accumulator of a matrix product.
  llvm::SmallVector<Operand, 3> Results;
  llvm::SmallVector<Operand, 3> Sources;
  /// It has data of 8 or 16 bits, and so may concern only half of a register.
  bool HasNarrowData = false;

  AluFields Alu;
  ArithmeticFields Arithmetic;
  MatrixFields Matrix;
  ConversionFields Conversion;
  BranchFields Branch;
  MemoryFields Memory;
  ImageFields Image;
  FenceFields Fence;
  WaitCounts Waits;
  /// The two operations of Action::Dual, which share out its operands.
  std::vector<Instruction> Parts;

  // The modifiers of the vector ALU.
  bool Clamp = false;
  /// 1, 2 and 3 multiply the result by 2, 4 and 0.5.
  uint8_t OutputModifier = 0;
  uint8_t OpSel = 0;
  /// The encoding is VOP3P, which selects halves for two results.
  bool IsPacked = false;
  UnusedBits Unused = UnusedBits::Zero;
  DppControl Dpp;

  /// What need not be done, given the instructions around this one. Lowering
  /// sets this, in its own copy.
  enum DeadWorkType : uint8_t {
    NoDeadWork,
    /// Computing the upper half of the result, and the carry.
    UpperResult,
    /// Reading the upper half of the shifted source, which is only its sign.
    UpperSource,
    Everything,
  };
  DeadWorkType DeadWork = NoDeadWork;

  bool isVectorMemory() const {
    return Pipe == Unit::Flat || Pipe == Unit::Global ||
           Pipe == Unit::Scratch || Pipe == Unit::Buffer || Pipe == Unit::Image;
  }
  bool movesTexels() const { return Image.Kind != ImageFields::None; }
  bool isMemory() const {
    return isVectorMemory() || Pipe == Unit::Lds || Pipe == Unit::ScalarMemory;
  }
  uint64_t nextAddress() const { return Address + Size; }
};

} // namespace wavecc::sim

#endif
