//===- Cost.cpp - Count instructions and estimate cycles ------------------===//
//
// docs/simulator.md gives the source of each weight.
//===----------------------------------------------------------------------===//

#include "runtime/machine/counters/Cost.h"

namespace wavecc::sim {

constexpr unsigned ScalarCycles = 1;
constexpr unsigned BranchCycles = 4;
constexpr unsigned LdsBytesPerCycle = 128;
constexpr unsigned AddressesPerCycle = 4;
constexpr unsigned VectorLatency = 320;
constexpr unsigned ShortLatency = 20;
constexpr unsigned MemoryBytesPerCycle = 16;

static unsigned vectorCycles(const Instruction &I, const Target &Gpu,
                             unsigned Lanes) {
  // LLVM's latencies count passes of four cycles on gfx9. On gfx11 they count
  // the cycles of a wave32, and four more for the pipeline.
  constexpr int Pipeline = 4;
  if (!Gpu.isGfx11())
    return 4 * I.Latency;
  return std::max(I.Latency - Pipeline, 1) * Lanes / 32;
}

static unsigned ldsCycles(const Instruction &I, unsigned Lanes) {
  // Every source but the address is data.
  unsigned Stored = 0;
  for (const Operand &Source :
       llvm::ArrayRef(I.Sources).drop_front(!I.Sources.empty()))
    Stored += Source.Dwords;
  unsigned Loaded = I.Results.empty() ? 1 : I.Results[0].Dwords;
  return std::max(Stored, Loaded) * 4 * Lanes / LdsBytesPerCycle;
}

Counters countBlock(const Block &B, const Target &Gpu, unsigned Lanes) {
  Counters C;
  auto Count = [&](uint64_t &Class, unsigned Cycles) {
    ++Class;
    C.EstimatedCycles += Cycles;
  };
  for (const Instruction &I : B.Instructions) {
    ++C.Total;
    C.Flat += I.Pipe == Unit::Flat;
    // gfx90a reaches scratch through buffers, and compiled code uses them for
    // nothing else unless its source names a buffer builtin.
    C.Scratch += I.Pipe == Unit::Scratch ||
                 (I.Pipe == Unit::Buffer && Gpu.Gen == Generation::Gfx90a &&
                  I.Sources.size() > 1);
    if (I.isVectorMemory())
      Count(C.Vmem, Lanes / AddressesPerCycle);
    if (I.Pipe == Unit::Flat)
      C.EstimatedCycles += 4 * Lanes / LdsBytesPerCycle;
    else if (I.Pipe == Unit::Vector)
      Count(C.Valu, vectorCycles(I, Gpu, Lanes));
    else if (I.Pipe == Unit::Scalar)
      Count(C.Salu, ScalarCycles);
    else if (I.Pipe == Unit::ScalarMemory)
      Count(C.Smem, ScalarCycles);
    else if (I.Pipe == Unit::Lds)
      Count(C.Lds, ldsCycles(I, Lanes));
    else if (I.Pipe == Unit::Branch)
      Count(C.Branch, BranchCycles);
  }
  return C;
}

uint64_t estimateCycles(uint64_t IssueCycles, const MemoryActivity &Memory,
                        unsigned WavesPerSimd) {
  // While one wave waits, the others on its SIMD can issue.
  uint64_t Waiting = (Memory.VectorStalls * VectorLatency +
                      Memory.ShortStalls * ShortLatency) /
                     std::max(WavesPerSimd, 1u);
  return std::max(IssueCycles + Waiting,
                  Memory.BytesMoved / MemoryBytesPerCycle);
}

} // namespace wavecc::sim
