//===- GpuInfo.h - What wavecc knows about each GPU -----------------------===//
//
// The compiler and the simulator ask a GPU's row for a feature or a figure.
// Nothing else tests a processor's name or generation.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_SUPPORT_TARGETS_GPUINFO_H
#define WAVECC_SUPPORT_TARGETS_GPUINFO_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Bitset.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace wavecc {

inline constexpr unsigned MaxThreadsPerBlock = 1024;

enum class GpuFeature : uint8_t {
  /// A SIMD has 32 lanes, and so has a wave unless its kernel asks for 64.
  /// Otherwise a wave has 64, which pass through a SIMD of 16.
  Wave32,
  /// Vector and accumulation registers come from one file.
  UnifiedRegisterFile,
  /// An operand can name either half of a vector register.
  HalfRegisters,
  /// A wave may free its vector registers with s_sendmsg before it ends.
  FreeVgprsMessage,
  /// A wave starts with all three thread IDs in v0, rather than in v0 to v2.
  PackedThreadIds,
  /// It starts with its workgroup's IDs, and its own number, in ttmp7 to ttmp9.
  IdsInTrapRegisters,
  /// s_getreg reads a count of cycles that has 64 bits, rather than 20.
  WideCycleCounter,

  /// Double precision is as quick as single.
  FullRateDoubles,
  /// One vector instruction adds 64 bits.
  VectorAdd64,
  /// The older 16-bit instructions clear the upper half of their result.
  ClearsUpperHalves,
  /// v_cmpx writes EXEC and no other mask.
  CmpxWritesOnlyExec,
  /// v_dot2_f32_f16 takes subnormal halves for zero in every mode.
  Dot2FlushesDenormals,
  /// Matrix products of 16-bit floats flush their sources and their results.
  MatrixFlushesDenormals,
  /// In matrix products of doubles, blgp negates the sources.
  MatrixNegatesDoubles,
  /// 8-bit floats are those of the Open Compute Project, not gfx942's.
  OcpFloat8,
  /// MODE has no IEEE and DX10_CLAMP bits. A clamp turns NaN into zero, and
  /// v_min and v_max take a signalling NaN for a quiet one.
  FixedNanRules,

  /// DPP shifts and broadcasts across rows of 16 lanes. A GPU without this has
  /// row_share, row_xmask and v_permlane16 instead.
  DppAcrossRows,
  /// DPP can read lanes that are switched off.
  DppFetchInactive,
  /// Reversed shifts exchange their sources before DPP permutes the first.
  DppPermutesShiftedValue,
  /// ds_permute and ds_bpermute reach all 64 lanes, and their addresses wrap
  /// around the wave. Otherwise only 32 lanes can be relied on.
  PermuteAcross64Lanes,
  /// They do so in a kernel that asks for waves of 64 lanes.
  PermuteAcrossWave64,

  /// Compiled code reaches scratch with buffer instructions.
  ScratchThroughBuffers,
  /// The registers that make up a scratch address may be negative.
  SignedScratchBases,
  /// Outside LDS, atomic float adds flush denormals in every mode.
  AtomicAddFlushesDenormals,
  /// Blocks are dealt in turn to dies that each have their own L2.
  SeveralDies,
  /// Vector memory instructions state their scope, in the bits sc0 and sc1.
  ScopeBits,
  /// Stores, and atomics without a result, have their own wait counter.
  StoreCounter,
  /// Each kind of access has its own wait instruction, in place of s_waitcnt.
  SplitWaitCounters,
  /// Memory instructions state their scope, in a field of that name.
  ScopeField,

  Count
};

class GpuFeatures {
public:
  constexpr GpuFeatures(std::initializer_list<GpuFeature> List = {}) {
    for (GpuFeature Feature : List)
      Bits.set(unsigned(Feature));
  }

  constexpr bool contains(GpuFeature Feature) const {
    return Bits.test(unsigned(Feature));
  }
  constexpr GpuFeatures operator|(GpuFeatures Other) const {
    Other.Bits |= Bits;
    return Other;
  }

private:
  llvm::Bitset<unsigned(GpuFeature::Count)> Bits;
};

/// Which ISA manual's "Microcode Formats" say where an instruction's fields
/// are. Only a decoder has reason to ask.
enum class InstructionFormats : uint8_t { Gfx8, Gfx9, Gfx10, Gfx11, Gfx12 };

/// Masks of the operand of s_waitcnt. With SplitWaitCounters, of s_wait_kmcnt.
struct WaitcntFields {
  /// vmcnt, which counts accesses to vector memory.
  uint16_t Vm;
  /// lgkmcnt, which counts LDS accesses, scalar loads and messages.
  uint16_t Lgkm;
  /// The operand that waits for nothing.
  uint16_t Idle;
};

/// What the workgroups on one multiprocessor share. That is a compute unit,
/// or from gfx10 on a workgroup processor.
struct MultiprocessorLimits {
  unsigned Simds;
  unsigned WavesPerSimd;
  /// Per SIMD and lane.
  unsigned Vgprs;
  unsigned VgprGranule;
  /// Per SIMD, or zero where every wave has its own.
  unsigned Sgprs;
  unsigned LdsBytes;
  unsigned LdsBytesPerBlock;
};

/// What the processors of one design have in common.
struct GpuArchitecture {
  InstructionFormats Formats;
  WaitcntFields Waitcnt;
  GpuFeatures Features;
};

/// The board that the simulator stands in for.
struct GpuProduct {
  /// HIP's count of them: a workgroup processor is one.
  unsigned Multiprocessors = 0;
  unsigned ClockMHz = 0;
};

struct GpuInfo {
  /// Such as "gfx942". Empty where the processor has no row.
  llvm::StringRef Name;
  /// The generic target whose code it also runs, if any.
  llvm::StringRef GenericName;
  GpuArchitecture Architecture;
  /// For waves of waveSize() lanes.
  MultiprocessorLimits Limits;
  /// All zero unless the GPU is simulated.
  GpuProduct Product;

  constexpr bool has(GpuFeature Feature) const {
    return Architecture.Features.contains(Feature);
  }
  constexpr bool isSimulated() const { return Product.Multiprocessors != 0; }
  /// The lanes of a wave whose kernel asks for no other number.
  constexpr unsigned waveSize() const {
    return has(GpuFeature::Wave32) ? 32 : 64;
  }
  MultiprocessorLimits limitsFor(unsigned WaveSize) const;
};

/// The row of \p Processor, such as "gfx90a". Those before gfx9, and names that
/// mean no processor, share a row without a name.
const GpuInfo &gpuNamed(llvm::StringRef Processor);

/// In the order that the simulator prefers them, given code for several.
llvm::ArrayRef<GpuInfo> simulatedGpus();

/// Null unless \p Processor is simulated.
const GpuInfo *findSimulatedGpu(llvm::StringRef Processor);

/// For a tool that needs a target and is given none.
inline const GpuInfo &defaultGpu() { return simulatedGpus().front(); }

/// The processor that replaces \p Processor, if Clang has dropped it. Or null.
const GpuInfo *successorOf(llvm::StringRef Processor);

} // namespace wavecc

#endif // WAVECC_SUPPORT_TARGETS_GPUINFO_H
