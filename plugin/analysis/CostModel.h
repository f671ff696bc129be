//===- CostModel.h - What the passes may trade for what -------------------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_COSTMODEL_H
#define WAVECC_PLUGIN_ANALYSIS_COSTMODEL_H

#include "llvm/Analysis/UniformityAnalysis.h"

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace wavecc {

/// Machine instructions that a wave issues, roughly.
struct Work {
  double Vector = 0, Scalar = 0;

  Work operator+(Work Other) const {
    return {Vector + Other.Vector, Scalar + Other.Scalar};
  }
  Work &operator+=(Work Other) { return *this = *this + Other; }
  Work operator*(double Times) const {
    return {Vector * Times, Scalar * Times};
  }
  /// In vector instructions. A scalar one takes an issue slot too, but runs
  /// beside other waves' vector work.
  double weight() const { return Vector + Scalar / 2; }
};

/// Below this many vector registers every target keeps its full occupancy,
/// with room for the temporaries that RegisterPressure leaves out.
inline constexpr unsigned FreeRegisters = 52;
/// The same below the 128 registers that a block of 1,024 threads may have.
inline constexpr unsigned RegistersBeforeSpills = 96;

/// What I becomes if its value differs between lanes, in vector instructions.
/// A load counts for the wait that it causes.
unsigned vectorCostOf(const llvm::Instruction &I);

/// How often a block runs for each time that its function does, as a guess.
double timesRun(const llvm::BasicBlock &Block, const llvm::LoopInfo &Loops);

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_COSTMODEL_H
