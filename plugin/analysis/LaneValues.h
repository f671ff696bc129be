//===- LaneValues.h - Integers that depend on the lane's number alone -----===//

#ifndef WAVECC_PLUGIN_ANALYSIS_LANEVALUES_H
#define WAVECC_PLUGIN_ANALYSIS_LANEVALUES_H

#include "plugin/analysis/BlockShape.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Constants.h"

namespace llvm {
class DominatorTree;
} // namespace llvm

namespace wavecc {

/// Runs expressions once for each lane. They may hold constants, mbcnt, which
/// gives a lane its number whichever lanes are active, and the ids in a block
/// of whole waves.
class LaneValues {
public:
  /// One value for each lane, or none if they are not known.
  using Row = llvm::SmallVector<llvm::ConstantInt *, 0>;

  LaneValues(unsigned Lanes, BlockShape Shape) : Lanes(Lanes), Shape(Shape) {}

  /// For estimates only: the values in the first wave of the first block, in
  /// the first trip of each loop. The shape must be known.
  static LaneValues sample(unsigned Lanes, BlockShape Shape,
                           const llvm::DominatorTree &Dominators);

  /// Known only if it is the same in every wave of the block.
  Row evaluate(llvm::Value *V);

private:
  /// These give a value for each thread of the block if the waves differ.
  Row evaluateInBlock(llvm::Value *V, unsigned Depth);
  Row evaluateInstruction(llvm::Instruction &I, unsigned Depth);
  std::optional<Row> sampleInstruction(llvm::Instruction &I, unsigned Depth);

  unsigned Lanes;
  BlockShape Shape;
  /// Null unless this is a sample.
  const llvm::DominatorTree *SampleDominators = nullptr;
  llvm::DenseMap<llvm::Value *, Row> Known;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_LANEVALUES_H
