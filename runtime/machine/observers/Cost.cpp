//===- Cost.cpp - Count instructions and estimate cycles ------------------===//
//
// docs/simulator.md gives the source of each weight.
//===----------------------------------------------------------------------===//

#include "runtime/machine/observers/Cost.h"
#include "support/targets/Boards.h"
#include "llvm/ADT/StringExtras.h"

namespace wavecc::sim {

constexpr unsigned BranchCycles = 4;
constexpr unsigned LdsBytesPerCycle = 128;
constexpr unsigned AddressesPerCycle = 4;
constexpr unsigned VectorLatency = 320;
constexpr unsigned ShortLatency = 20;
constexpr unsigned MemoryBytesPerCycle = 16;

static unsigned vectorCycles(const Instruction &I, const GpuInfo &Gpu,
                             unsigned Lanes) {
  if (I.Does == Action::Matrix)
    return I.Matrix.Cycles;
  // LLVM's latencies count passes of a wave64 through a SIMD of 16 lanes. With
  // 32, they count the cycles of a wave32, and four more for the pipeline.
  constexpr int CyclesPerPass = 4, PipelineCycles = 4;
  if (!Gpu.has(GpuFeature::Wave32))
    return CyclesPerPass * I.Latency;
  return std::max(I.Latency - PipelineCycles, 1) * Lanes / 32;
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

static Counters countBlock(const CodeBlock &B, const GpuInfo &Gpu) {
  Counters C;
  for (const Instruction &I : B.Instructions) {
    ++C.Total;
    C.Valu += I.Pipe == Unit::Vector;
    C.Matrix += I.Does == Action::Matrix;
    C.Salu += I.Pipe == Unit::Scalar;
    C.Smem += I.Pipe == Unit::ScalarMemory;
    C.Vmem += I.isVectorMemory();
    C.Lds += I.Pipe == Unit::Lds;
    C.Branch += I.Pipe == Unit::Branch;
    C.Flat += I.Pipe == Unit::Flat;
    // Where buffers lead to scratch, compiled code uses them for
    // nothing else unless its source names a buffer builtin. A fence has no
    // operands.
    C.Scratch +=
        I.Pipe == Unit::Scratch ||
        (I.Pipe == Unit::Buffer && Gpu.has(GpuFeature::ScratchThroughBuffers) &&
         I.Sources.size() > 1 && !I.movesTexels());
  }
  return C;
}

static CycleTerms priceBlock(const CodeBlock &B, const GpuInfo &Gpu,
                             unsigned Lanes) {
  const CoreTiming &Core = defaultBoard(Gpu).Core;
  CycleTerms C;
  for (const Instruction &I : B.Instructions) {
    if (I.isVectorMemory())
      C.Addressing += Lanes / AddressesPerCycle;
    if (I.Pipe == Unit::Flat)
      C.Lds += 4 * Lanes / LdsBytesPerCycle;
    else if (I.Pipe == Unit::Vector)
      C.Vector += vectorCycles(I, Gpu, Lanes);
    else if (I.Pipe == Unit::Scalar || I.Pipe == Unit::ScalarMemory)
      C.Scalar += Core.IssueCycles;
    else if (I.Pipe == Unit::Lds)
      C.Lds += ldsCycles(I, Lanes);
    else if (I.Pipe == Unit::Branch)
      C.Branch += BranchCycles;
  }
  // A cycle of what several SIMDs share is one of each of them.
  unsigned Sharers = Gpu.Limits.Simds / Core.ComputeUnits;
  C.Lds *= Sharers;
  C.Addressing *= Sharers;
  return C;
}

BlockCost costOf(const CodeBlock &B, const GpuInfo &Gpu, unsigned Lanes) {
  return {countBlock(B, Gpu), priceBlock(B, Gpu, Lanes)};
}

namespace {
struct NamedTerm {
  llvm::StringRef Name;
  uint64_t CycleTerms::*Field;
  double CycleWeights::*Weight;
};
} // namespace

constexpr NamedTerm AllTerms[] = {
    {"vector", &CycleTerms::Vector, &CycleWeights::Vector},
    {"scalar", &CycleTerms::Scalar, &CycleWeights::Scalar},
    {"branch", &CycleTerms::Branch, &CycleWeights::Branch},
    {"lds", &CycleTerms::Lds, &CycleWeights::Lds},
    {"addressing", &CycleTerms::Addressing, &CycleWeights::Addressing},
    {"vector-wait", &CycleTerms::VectorStalls, &CycleWeights::VectorWait},
    {"short-wait", &CycleTerms::ShortStalls, &CycleWeights::ShortWait},
    {"bandwidth", &CycleTerms::BytesMoved, &CycleWeights::Bandwidth}};

void CycleTerms::add(const CycleTerms &Other, uint64_t Times) {
  for (const NamedTerm &Term : AllTerms)
    this->*Term.Field += Other.*Term.Field * Times;
}

llvm::Expected<CycleWeights> CycleWeights::parse(llvm::StringRef List) {
  constexpr int LargestFactor = 1000;
  CycleWeights Weights;
  while (!List.empty()) {
    llvm::StringRef Item;
    std::tie(Item, List) = List.split(',');
    auto [Name, Number] = Item.split('=');
    const auto *Term = std::ranges::find(AllTerms, Name, &NamedTerm::Name);
    double Factor = 0;
    if (Term == std::end(AllTerms) || !llvm::to_float(Number, Factor) ||
        !(Factor >= 0 && Factor <= LargestFactor))
      return llvm::createStringError(
          "'" + Item + "' is not a term and a factor up to " +
          llvm::Twine(LargestFactor) + ", such as lds=0.5");
    Weights.*Term->Weight *= Factor;
  }
  return Weights;
}

uint64_t estimateCycles(CycleTerms C, const CycleWeights &Weights,
                        unsigned WavesPerSimd) {
  for (const NamedTerm &Term : AllTerms)
    C.*Term.Field *= Weights.*Term.Weight;
  // While one wave waits, the others on its SIMD can issue.
  uint64_t Waiting =
      (C.VectorStalls * VectorLatency + C.ShortStalls * ShortLatency) /
      std::max(WavesPerSimd, 1u);
  return std::max(C.issueCycles() + Waiting,
                  C.BytesMoved / MemoryBytesPerCycle);
}

} // namespace wavecc::sim
