//===- Formats.cpp - What differs between the generations' formats --------===//

#include "runtime/machine/decoder/Formats.h"
#include "llvm/Support/ErrorHandling.h"

namespace wavecc::sim {

const FormatLayout &layoutOf(const GpuInfo &Gpu) {
  static constexpr FormatLayout Gfx9 = {.LongestInstruction = 8,
                                        .PackedPrefixAt = 23,
                                        .PackedPrefix = 0x1a7,
                                        .Gds = 16,
                                        .ScalarGlc = 16,
                                        .FlatGlc = 16,
                                        .FlatScc = 25,
                                        .BufferScc = 15,
                                        .FlatNonTemporal = 17,
                                        .BufferNonTemporal = 17,
                                        .Image = {.Components = 8,
                                                  .Unnormalised = 12,
                                                  .A16 = 15,
                                                  .D16 = 63,
                                                  .NonTemporal = 25,
                                                  .Glc = 13,
                                                  .Scc = 7}};
  static constexpr FormatLayout Gfx10 = {.LongestInstruction = 12,
                                         .PackedPrefixAt = 24,
                                         .PackedPrefix = 0xcc,
                                         .Gds = 17,
                                         .GlobalOffset = {0, 12},
                                         .FlatOffset = {0, 11},
                                         .ScalarGlc = 16,
                                         .FlatGlc = 16,
                                         .FlatNonTemporal = 17,
                                         .BufferNonTemporal = 54,
                                         .Image = {.Components = 8,
                                                   .Unnormalised = 12,
                                                   .A16 = 62,
                                                   .D16 = 63,
                                                   .NonTemporal = 25,
                                                   .Dimension = 3,
                                                   .Glc = 13}};
  static constexpr FormatLayout Gfx11 = {.LongestInstruction = 12,
                                         .PackedPrefixAt = 24,
                                         .PackedPrefix = 0xcc,
                                         .Gds = 17,
                                         .ScalarGlc = 14,
                                         .FlatGlc = 14,
                                         .FlatNonTemporal = 15,
                                         .BufferNonTemporal = 12,
                                         .Image = {.Components = 8,
                                                   .Unnormalised = 7,
                                                   .A16 = 16,
                                                   .D16 = 17,
                                                   .NonTemporal = 12,
                                                   .Dimension = 2,
                                                   .Glc = 14}};
  static constexpr FormatLayout Gfx12 = {.LongestInstruction = 12,
                                         .PackedPrefixAt = 24,
                                         .PackedPrefix = 0xcc,
                                         .ScalarOffset = {32, 24},
                                         .GlobalOffset = {72, 24},
                                         .FlatOffset = {72, 24},
                                         .BufferOffset = {72, 24},
                                         .IsFlatOffsetSigned = true,
                                         .ScalarScope = Field{21, 2},
                                         .VectorScope = Field{50, 2},
                                         .FlatNonTemporal = 52,
                                         .BufferNonTemporal = 52,
                                         .Image = {.Components = 22,
                                                   .Unnormalised = 13,
                                                   .A16 = 6,
                                                   .D16 = 5,
                                                   .NonTemporal = 52,
                                                   .Dimension = 0}};
  switch (Gpu.Architecture.Formats) {
  case InstructionFormats::Gfx9:
    return Gfx9;
  case InstructionFormats::Gfx10:
    return Gfx10;
  case InstructionFormats::Gfx11:
    return Gfx11;
  case InstructionFormats::Gfx12:
    return Gfx12;
  default:
    llvm_unreachable("a simulated GPU needs a FormatLayout");
  }
}

} // namespace wavecc::sim
