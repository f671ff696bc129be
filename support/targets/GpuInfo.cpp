//===- GpuInfo.cpp - The table of GPUs ------------------------------------===//
//
// The figures are from AMD's ISA manuals and LLVM's AMDGPU user guide. A
// board's compute units are those of ROCm's page "AMD GPU specifications", and
// its clock is the advertised peak.
//===----------------------------------------------------------------------===//

#include "support/targets/GpuInfo.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <cassert>
#include <functional>

using namespace llvm;

namespace wavecc {
namespace {

using enum GpuFeature;

constexpr GpuArchitecture extend(GpuArchitecture Base, GpuFeatures More) {
  Base.Features = Base.Features | More;
  return Base;
}

constexpr GpuFeatures GcnFeatures = {ClearsUpperHalves, DppAcrossRows,
                                     DppPermutesShiftedValue,
                                     PermuteAcross64Lanes};
constexpr GpuFeatures RdnaFeatures = {Wave32, CmpxWritesOnlyExec,
                                      DppFetchInactive, StoreCounter};

// The two upper bits of vmcnt came with gfx9, and are zero in earlier code.
constexpr GpuArchitecture Gcn3 = {
    InstructionFormats::Gfx8,
    {.Vm = 0xc00f, .Lgkm = 0x0f00, .Idle = 0x0f7f},
    GcnFeatures | GpuFeatures{ScratchThroughBuffers}};
constexpr GpuArchitecture Gfx9 = {
    InstructionFormats::Gfx9,
    {.Vm = 0xc00f, .Lgkm = 0x0f00, .Idle = 0xcf7f},
    GcnFeatures};
constexpr GpuArchitecture Gcn5 = extend(Gfx9, {ScratchThroughBuffers});
constexpr GpuArchitecture Cdna1 = extend(Gcn5, {AtomicAddFlushesDenormals});
constexpr GpuArchitecture Cdna2 =
    extend(Cdna1, {UnifiedRegisterFile, PackedThreadIds, FullRateDoubles,
                   Dot2FlushesDenormals, MatrixFlushesDenormals});
constexpr GpuArchitecture Cdna3 =
    extend(Gfx9, {UnifiedRegisterFile, PackedThreadIds, FullRateDoubles,
                  VectorAdd64, ScopeBits, MatrixNegatesDoubles, SeveralDies});
constexpr GpuArchitecture Cdna4 = extend(Cdna3, {OcpFloat8});
constexpr GpuArchitecture Rdna1 = {
    InstructionFormats::Gfx10,
    {.Vm = 0xc00f, .Lgkm = 0x3f00, .Idle = 0xff7f},
    RdnaFeatures | GpuFeatures{DppPermutesShiftedValue, ScratchThroughBuffers}};
constexpr GpuArchitecture Rdna3 = {
    InstructionFormats::Gfx11,
    {.Vm = 0xfc00, .Lgkm = 0x03f0, .Idle = 0xfff7},
    RdnaFeatures |
        GpuFeatures{HalfRegisters, FreeVgprsMessage, PackedThreadIds}};
constexpr GpuArchitecture Rdna4 = {
    InstructionFormats::Gfx12,
    {.Vm = 0, .Lgkm = 0x001f, .Idle = 0x001f},
    Rdna3.Features | GpuFeatures{IdsInTrapRegisters, WideCycleCounter,
                                 OcpFloat8, FixedNanRules, PermuteAcrossWave64,
                                 SignedScratchBases, SplitWaitCounters,
                                 ScopeField}};

constexpr unsigned KiB = 1024;

// SIMDs, and for each its waves, VGPRs, their granule and SGPRs. Then all LDS,
// and the most for one block.
constexpr MultiprocessorLimits
    GcnUnit = {4, 10, 256, 4, 800, 64 * KiB, 64 * KiB},
    Cdna2Unit = {4, 8, 512, 8, 800, 64 * KiB, 64 * KiB},
    Cdna4Unit = {4, 8, 512, 8, 800, 160 * KiB, 160 * KiB},
    Rdna1Unit = {4, 20, 1024, 8, 0, 128 * KiB, 64 * KiB},
    Rdna2Unit = {4, 16, 1024, 16, 0, 128 * KiB, 64 * KiB},
    LargeRdnaUnit = {4, 16, 1536, 24, 0, 128 * KiB, 64 * KiB},
    Gfx125Unit = {4, 16, 1024, 16, 0, 320 * KiB, 320 * KiB};

constexpr GpuProduct Mi300x = {.Multiprocessors = 304, .ClockMHz = 2100};
constexpr GpuProduct Mi250xDie = {.Multiprocessors = 110, .ClockMHz = 1700};
constexpr GpuProduct Rx7900Xtx = {.Multiprocessors = 48, .ClockMHz = 2500};
constexpr GpuProduct Mi350x = {.Multiprocessors = 256, .ClockMHz = 2200};
constexpr GpuProduct Rx9070Xt = {.Multiprocessors = 32, .ClockMHz = 2970};
constexpr GpuProduct Rx9060Xt = {.Multiprocessors = 16, .ClockMHz = 3130};
constexpr GpuProduct Radeon8060s = {.Multiprocessors = 20, .ClockMHz = 2900};
constexpr GpuProduct Radeon890m = {.Multiprocessors = 8, .ClockMHz = 2900};
constexpr GpuProduct Rx7800Xt = {.Multiprocessors = 30, .ClockMHz = 2430};
constexpr GpuProduct Rx7600 = {.Multiprocessors = 16, .ClockMHz = 2655};
constexpr GpuProduct Rx6900Xt = {.Multiprocessors = 40, .ClockMHz = 2250};

constexpr GpuInfo Gpus[] = {
    // Those that are simulated come first. Their order decides which one a
    // program runs on, so a new one goes last.
    {"gfx942", "gfx9-4-generic", Cdna3, Cdna2Unit, Mi300x},
    {"gfx90a", "", Cdna2, Cdna2Unit, Mi250xDie},
    {"gfx1100", "gfx11-generic", Rdna3, LargeRdnaUnit, Rx7900Xtx},
    {"gfx950", "gfx9-4-generic", Cdna4, Cdna4Unit, Mi350x},
    {"gfx1201", "gfx12-generic", Rdna4, LargeRdnaUnit, Rx9070Xt},
    {"gfx1200", "gfx12-generic", Rdna4, LargeRdnaUnit, Rx9060Xt},
    {"gfx1151", "gfx11-generic", Rdna3, LargeRdnaUnit, Radeon8060s},
    {"gfx1150", "gfx11-generic", Rdna3, Rdna2Unit, Radeon890m},
    {"gfx1101", "gfx11-generic", Rdna3, LargeRdnaUnit, Rx7800Xt},
    {"gfx1102", "gfx11-generic", Rdna3, Rdna2Unit, Rx7600},
    {"gfx1030", "gfx10-3-generic", Rdna1, Rdna2Unit, Rx6900Xt},

    {"gfx900", "gfx9-generic", Gcn5, GcnUnit},
    {"gfx902", "gfx9-generic", Gcn5, GcnUnit},
    {"gfx904", "gfx9-generic", Gcn5, GcnUnit},
    {"gfx906", "gfx9-generic", Gcn5, GcnUnit},
    {"gfx909", "gfx9-generic", Gcn5, GcnUnit},
    {"gfx90c", "gfx9-generic", Gcn5, GcnUnit},
    {"gfx9-generic", "", Gcn5, GcnUnit},
    {"gfx908", "", Cdna1, GcnUnit},
    {"gfx9-4-generic", "", Cdna3, Cdna2Unit},
    {"gfx1010", "gfx10-1-generic", Rdna1, Rdna1Unit},
    {"gfx1011", "gfx10-1-generic", Rdna1, Rdna1Unit},
    {"gfx1012", "gfx10-1-generic", Rdna1, Rdna1Unit},
    {"gfx1013", "gfx10-1-generic", Rdna1, Rdna1Unit},
    {"gfx10-1-generic", "", Rdna1, Rdna1Unit},
    {"gfx1031", "gfx10-3-generic", Rdna1, Rdna2Unit},
    {"gfx1032", "gfx10-3-generic", Rdna1, Rdna2Unit},
    {"gfx1033", "gfx10-3-generic", Rdna1, Rdna2Unit},
    {"gfx1034", "gfx10-3-generic", Rdna1, Rdna2Unit},
    {"gfx1035", "gfx10-3-generic", Rdna1, Rdna2Unit},
    {"gfx1036", "gfx10-3-generic", Rdna1, Rdna2Unit},
    {"gfx10-3-generic", "", Rdna1, Rdna2Unit},
    {"gfx1103", "gfx11-generic", Rdna3, Rdna2Unit},
    {"gfx1152", "gfx11-generic", Rdna3, Rdna2Unit},
    {"gfx1153", "gfx11-generic", Rdna3, Rdna2Unit},
    {"gfx11-generic", "", Rdna3, Rdna2Unit},
    {"gfx12-generic", "", Rdna4, LargeRdnaUnit},
    {"gfx1250", "", Rdna4, Gfx125Unit},
    {"gfx1251", "", Rdna4, Gfx125Unit},
};
static_assert(std::ranges::is_partitioned(Gpus, &GpuInfo::isSimulated));

constexpr GpuInfo Unlisted = {"", "", Gcn3, GcnUnit};

} // namespace

MultiprocessorLimits GpuInfo::limitsFor(unsigned WaveSize) const {
  assert((WaveSize == 32 || WaveSize == 64) && "a wave has 32 or 64 lanes");
  MultiprocessorLimits Result = Limits;
  // A register of a double-width wave takes the room of two.
  if (WaveSize > waveSize()) {
    Result.Vgprs /= 2;
    Result.VgprGranule /= 2;
  }
  return Result;
}

const GpuInfo &gpuNamed(StringRef Processor) {
  const GpuInfo *Found = std::ranges::find(Gpus, Processor, &GpuInfo::Name);
  return Found == std::end(Gpus) ? Unlisted : *Found;
}

ArrayRef<GpuInfo> simulatedGpus() {
  return ArrayRef(Gpus).take_while(std::mem_fn(&GpuInfo::isSimulated));
}

const GpuInfo *findSimulatedGpu(StringRef Processor) {
  const GpuInfo &Found = gpuNamed(Processor);
  return Found.isSimulated() ? &Found : nullptr;
}

const GpuInfo *successorOf(StringRef Processor) {
  return is_contained({"gfx940", "gfx941"}, Processor) ? &gpuNamed("gfx942")
                                                       : nullptr;
}

} // namespace wavecc
