//===- Formats.h - Where an instruction has its fields --------------------===//
//
// LLVM's disassembler does not export which operand is which modifier, so those
// are read from the instruction's words, where each format has them in a fixed
// place.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_DECODER_FORMATS_H
#define WAVECC_RUNTIME_MACHINE_DECODER_FORMATS_H

#include "runtime/machine/decoder/Instruction.h"
#include "support/targets/GpuInfo.h"
#include "llvm/Support/MathExtras.h"
#include <optional>

namespace wavecc::sim {

struct Field {
  unsigned First, Width;
};

/// The first bits of an image instruction's fields.
struct ImageLayout {
  /// da, which gfx9 has in place of a Dimension.
  static constexpr unsigned DeclaresArray = 14;

  unsigned Components, Unnormalised, A16, D16, NonTemporal;
  std::optional<unsigned> Dimension;
  /// Bits of cache policy, unless there is a VectorScope.
  unsigned Glc = 0;
  std::optional<unsigned> Scc;
};

/// What differs between the generations' formats. Positions are in bits.
struct FormatLayout {
  /// In bytes, with a literal.
  unsigned LongestInstruction;
  /// A VOP3P instruction's first word has PackedPrefix from this bit up.
  unsigned PackedPrefixAt;
  uint32_t PackedPrefix;
  std::optional<unsigned> Gds;
  /// Global and scratch instructions have a signed offset.
  Field ScalarOffset = {32, 21}, GlobalOffset = {0, 13};
  Field FlatOffset = {0, 12}, BufferOffset = {0, 12};
  bool IsFlatOffsetSigned = false;
  /// Bits of cache policy. Flat includes global and scratch. On gfx942, glc and
  /// scc are sc0 and sc1.
  unsigned ScalarGlc = 0, FlatGlc = 0;
  std::optional<unsigned> FlatScc, BufferScc;
  /// Fields that hold a MemoryScope, in place of those bits.
  std::optional<Field> ScalarScope, VectorScope;
  /// The bit slc or nt. On gfx12, the lowest of the temporal hint.
  unsigned FlatNonTemporal = 0, BufferNonTemporal = 0;
  ImageLayout Image;
};

const FormatLayout &layoutOf(const GpuInfo &Gpu);

/// The upper nine bits of program control, and of scalar operations with one
/// source.
constexpr uint32_t SoppPrefix = 0x17f, Sop1Prefix = 0x17d;

/// The bits of an instruction, numbered as in AMD's manuals.
struct Words {
  uint32_t Word[3] = {};

  uint32_t field(unsigned First, unsigned Width) const {
    assert(First / 32 < std::size(Word) && First % 32 + Width <= 32 &&
           "a field lies within one word");
    return Word[First / 32] >> First % 32 &
           llvm::maskTrailingOnes<uint32_t>(Width);
  }
  bool bit(unsigned Position) const { return field(Position, 1); }
};

// Each takes an instruction that has its Name, Pipe and operands.

/// Of a vector ALU instruction, whose IsPacked and Dpp.Kind must be set.
void readModifiers(const GpuInfo &Gpu, const Words &Bits, bool IsVop3,
                   bool IsSdwa, Instruction &I);
/// Fills in what a memory instruction's name says, and its offset and scope.
void decodeMemory(const GpuInfo &Gpu, const Words &Bits, Instruction &I);
/// Leaves an image instruction as it is unless it loads, stores or samples.
void readImageFields(const GpuInfo &Gpu, const Words &Bits, Instruction &I);

} // namespace wavecc::sim

#endif
