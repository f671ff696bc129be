//===- LaneValues.h - Integers that depend on the lane's number alone -----===//

#ifndef WAVECC_PLUGIN_ANALYSIS_LANEVALUES_H
#define WAVECC_PLUGIN_ANALYSIS_LANEVALUES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Constants.h"

namespace wavecc {

/// Runs expressions of constants and of mbcnt, which gives a lane its number
/// whichever lanes are active, once for each lane.
class LaneValues {
public:
  /// One value for each lane, or none if they are not known.
  using Row = llvm::SmallVector<llvm::ConstantInt *, 0>;

  explicit LaneValues(unsigned Lanes) : Lanes(Lanes) {}

  Row of(llvm::Value *V, unsigned Depth = 0);

private:
  Row evaluate(llvm::Instruction &I, unsigned Depth);

  unsigned Lanes;
  llvm::DenseMap<llvm::Value *, Row> Known;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_LANEVALUES_H
