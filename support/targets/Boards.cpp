//===- Boards.cpp - The table of boards -----------------------------------===//
//
// Every figure is from a specification or a microbenchmark, and none from an
// application. docs/timing-sources.md has the addresses of these sources:
//
//   [spec]      AMD's product pages, white papers and ISA manuals
//   [rocprof]   rocprofiler-compute's description of the hardware, and its
//               roofline microbenchmarks
//   [gb NAME]   that microbenchmark of RRZE-HPC/gpu-benches
//   [cheese]    microbenchmarks by Chips and Cheese
//   [clrx]      CLRX's timings of GCN's instructions
//   [llvm]      LLVM's scheduling model
//   [estimate]  no measurement was found
//===----------------------------------------------------------------------===//

#include "support/targets/Boards.h"

#include "llvm/ADT/StringExtras.h"

#include "llvm/ADT/STLExtras.h"

#include <cassert>
#include <optional>
#include <vector>

using namespace llvm;

namespace wavecc {
namespace {

constexpr unsigned MiB = 1024;

constexpr CoreTiming Cdna2Core = {
    .ComputeUnits = 1,
    .IssueCycles = 4,          // [rocprof]
    .TakenBranchCycles = 20,   // [clrx]
    .TurnaroundCycles = 160,   // [gb stream], at one wave for each unit
    .LdsBanks = 32,            // [rocprof]
    .LdsLatency = 64,          // [estimate]: [cheese] ranks it behind RDNA 2
    .LdsBusBytes = 64,         // [rocprof]
    .ScalarCacheKiB = 16,      // [spec]
    .ScalarLatency = 40,       // [estimate]: as RDNA's
    .L1KiB = 16,               // [gb latency]
    .L1LineBytes = 64,         // [rocprof]
    .L1Sets = 4,               // [gb strides]
    .L1Latency = 129,          // [gb latency]
    .L1BytesPerCycle = 64,     // [gb cache]
    .L1FillBytesPerCycle = 64, // [spec]
    .BatchesAddresses = true,  // [gb strides]
};

constexpr CoreTiming Cdna3Core = [] {
  CoreTiming Core = Cdna2Core;
  Core.TurnaroundCycles = 100; // [gb stream]
  Core.L1KiB = 32;             // [gb latency]
  Core.L1LineBytes = 128;      // [rocprof]
  Core.L1Latency = 120;        // [gb latency]
  return Core;
}();

constexpr CoreTiming Cdna4Core = [] {
  CoreTiming Core = Cdna3Core;
  Core.LdsBanks = 64;     // [spec]
  Core.LdsBusBytes = 128; // [spec]
  return Core;
}();

constexpr CoreTiming Rdna2Core = {
    .ComputeUnits = 2,
    .IssueCycles = 1,           // [spec]
    .TakenBranchCycles = 32,    // [llvm]
    .TurnaroundCycles = 60,     // [gb stream]
    .LdsBanks = 32,             // [spec]
    .LdsLatency = 44,           // [cheese]
    .LdsBusBytes = 128,         // [spec]
    .ScalarCacheKiB = 16,       // [spec]
    .ScalarLatency = 44,        // [cheese]
    .L1KiB = 16,                // [gb latency]
    .L1LineBytes = 128,         // [spec]
    .L1Sets = 4,                // [cheese]
    .L1Latency = 73,            // [gb latency]
    .L1BytesPerCycle = 128,     // [gb cache]
    .L1FillBytesPerCycle = 128, // [spec]
};

constexpr CoreTiming Rdna3Core = [] {
  CoreTiming Core = Rdna2Core;
  Core.LdsLatency = 32;     // [estimate]: [cheese] ranks it before RDNA 2
  Core.ScalarLatency = 39;  // [cheese]
  Core.L1KiB = 32;          // [spec]
  Core.L1Sets = 8;          // [cheese]
  Core.HasDualIssue = true; // [spec]
  return Core;
}();

constexpr CoreTiming Rdna4Core = [] {
  CoreTiming Core = Rdna3Core;
  Core.ReturnsInOrder = false; // [spec]
  return Core;
}();

/// The processor's own board, with its multiprocessors and clock.
Board ownBoard(StringRef Name, StringRef Processor, const CoreTiming &Core) {
  return {Name, Processor, gpuNamed(Processor).Product, Core};
}

/// The microbenchmarks ran on an MI210, which has the same memory.
Board mi250x() {
  Board B = ownBoard("mi250x", "gfx90a", Cdna2Core);
  B.Caches[L2Cache] = {8 * MiB, 1, 250, 5018}; // [gb latency], [rocprof]
  B.Memory = {590, 1390, 1520, 1370};          // [gb latency], [gb stream]
  // [gb stream], [gb l2-stream], [gb small-kernels]
  B.Dispatch = {0.28, 1.9, 1600};
  B.AtomicCycles = 2;     // [estimate]
  B.FabricReadBytes = 64; // [rocprof]
  B.L2Channels = 32;      // [rocprof]
  B.IsValidated = true;
  return B;
}

Board mi300x() {
  Board B = ownBoard("mi300x", "gfx942", Cdna3Core);
  B.Caches[L2Cache] = {4 * MiB, 8, 213, 27000}; // [gb latency], [gb cache]
  B.Caches[InfinityCache] = {256 * MiB, 1, 456,
                             4850};   // [gb latency], [gb l2-stream]
  B.Memory = {880, 4200, 4800, 4000}; // [gb latency], [gb stream]
  // Each of the eight dies starts blocks as an MI210 does. [gb l2-stream]
  B.Dispatch = {8 * 0.28, 7.3, mi250x().Dispatch.LaunchNs};
  B.AtomicCycles = 4;       // [estimate]
  B.FabricReadBytes = 128;  // [rocprof]
  B.L2Channels = 16;        // [rocprof], [cheese]
  B.PowerLimitedMHz = 1240; // [gb roofline]
  B.IsValidated = true;
  return B;
}

Board mi300a() {
  Board B = mi300x();
  B.Name = "mi300a";
  B.Product.Multiprocessors = 228;              // [spec]
  B.Caches[L2Cache] = {4 * MiB, 6, 213, 20250}; // six dies of the eight
  B.Caches[InfinityCache].Bandwidth = 3960;     // [gb l2-stream]
  B.Dispatch.BlocksPerCycle *= 0.75;
  B.Dispatch.WavesPerCycle *= 0.75;
  B.Memory = {825, 2680, 3070, 2960}; // [gb latency], [gb stream]
  return B;
}

Board mi350x() {
  Board B = mi300x();
  B.Name = "mi350x";
  B.Processor = "gfx950";
  B.Product = gpuNamed(B.Processor).Product;
  B.Core = Cdna4Core;
  // MI300X's, for a peak of 8 TB/s rather than 5.3. [spec]
  B.Caches[InfinityCache].Bandwidth = 7320;
  B.Memory = {880, 6340, 7250, 6040};
  B.IsValidated = false;
  return B;
}

/// What AMD publishes of a Radeon.
struct RadeonSpecification {
  unsigned ShaderEngines, ArraysPerEngine;
  unsigned ArrayCacheKiB, L2MiB, InfinityMiB;
  unsigned PeakBandwidth;
};

/// Latencies, and the parts of each peak that kernels reach, are those of the
/// RX 6900 XT.
Board radeon(StringRef Name, StringRef Processor, const CoreTiming &Core,
             const RadeonSpecification &Specified,
             std::optional<GpuProduct> Product = {}) {
  Board B = ownBoard(Name, Processor, Core);
  B.Product = Product.value_or(B.Product);
  double GHz = B.Product.ClockMHz / 1000.0;
  unsigned Arrays = Specified.ShaderEngines * Specified.ArraysPerEngine;
  auto OfPeak = [&](double Part) {
    return unsigned(Part * Specified.PeakBandwidth);
  };
  // Latencies from [gb latency]. Bytes a cycle from [gb cache], [gb l2-cache].
  B.Caches[ArrayCache] = {Specified.ArrayCacheKiB, Arrays, 123,
                          unsigned(512 * Arrays * GHz)};
  B.Caches[L2Cache] = {Specified.L2MiB * MiB, 1, 221,
                       unsigned(430 * Specified.ShaderEngines * GHz)};
  B.Caches[InfinityCache] = {Specified.InfinityMiB * MiB, 1, 423, OfPeak(3.8)};
  // The latency is the RX 7900 XTX's. [cheese], [gb stream]
  B.Memory = {586, OfPeak(0.986), OfPeak(0.977), OfPeak(0.89)};
  // [gb small-kernels], [gb l2-stream], [gb small-kernels]
  B.Dispatch = {0.9, 0.65 * Specified.ShaderEngines, 2950};
  B.AtomicCycles = 1;      // [estimate]
  B.FabricReadBytes = 128; // [spec]
  return B;
}

/// The boards of gfx1100 differ in their multiprocessors and memory dies.
Board navi31(StringRef Name, GpuProduct Product, unsigned InfinityMiB,
             unsigned PeakBandwidth) {
  Board B = radeon(Name, "gfx1100", Rdna3Core,
                   {6, 2, 256, 6, InfinityMiB, PeakBandwidth}, Product);
  // 150 ns, and on the XTX 1.8 times the RX 6900 XT's bandwidth. [cheese]
  B.Caches[InfinityCache].Latency = 376;
  B.Caches[InfinityCache].Bandwidth = 3500 * InfinityMiB / 96;
  B.IsValidated = true;
  return B;
}

Board withMultiprocessors(Board B, StringRef Name, unsigned Count) {
  B.Name = Name;
  B.Product.Multiprocessors = Count;
  return B;
}

} // namespace

ArrayRef<Board> boards() {
  // A processor's own board is the first that has it. The list is never
  // destroyed, since a program may launch a kernel as it exits.
  static const auto &All = *new std::vector<Board>{
      mi300x(),
      mi300a(),
      mi250x(),
      withMultiprocessors(mi250x(), "mi250", 104),
      withMultiprocessors(mi250x(), "mi210", 104),
      navi31("rx7900xtx", gpuNamed("gfx1100").Product, 96, 960),
      navi31("rx7900gre", {40, 2245}, 64, 576),
      mi350x(),
      radeon("rx9070xt", "gfx1201", Rdna4Core, {4, 2, 0, 8, 64, 640}),
      radeon("rx9060xt", "gfx1200", Rdna4Core, {2, 2, 0, 4, 32, 320}),
      radeon("8060s", "gfx1151", Rdna3Core, {2, 2, 256, 2, 32, 256}),
      radeon("890m", "gfx1150", Rdna3Core, {1, 2, 256, 2, 0, 120}),
      radeon("rx7800xt", "gfx1101", Rdna3Core, {3, 2, 256, 4, 64, 624}),
      radeon("rx7600", "gfx1102", Rdna3Core, {2, 2, 256, 2, 32, 288}),
      radeon("rx6900xt", "gfx1030", Rdna2Core, {4, 2, 128, 4, 128, 512})};
  return All;
}

MemoryLevel Board::coherenceLevel() const {
  return Caches[L2Cache].Instances == 1 ? L2Cache : InfinityCache;
}

const Board *findBoard(StringRef Name) {
  ArrayRef<Board> All = boards();
  const Board *Found = std::ranges::find(All, Name, &Board::Name);
  return Found == All.end() ? nullptr : Found;
}

Expected<const Board *> parseBoard(StringRef Name) {
  if (const Board *Found = findBoard(Name.lower()))
    return Found;
  return createStringError(
      "there is no model of '" + Name + "'; --board takes " +
      join(map_range(boards(), std::mem_fn(&Board::Name)), ", "));
}

const Board &defaultBoard(const GpuInfo &Gpu) {
  ArrayRef<Board> All = boards();
  const Board *Found = std::ranges::find(All, Gpu.Name, &Board::Processor);
  assert(Found != All.end() && "every simulated GPU has a board");
  return *Found;
}

} // namespace wavecc
