//===- WaveAssumptions.h - Where one function assumes 32 lanes ------------===//

#ifndef WAVECC_PLUGIN_FRONTEND_WAVEASSUMPTIONS_H
#define WAVECC_PLUGIN_FRONTEND_WAVEASSUMPTIONS_H

#include "plugin/frontend/DataFlow.h"
#include "plugin/frontend/WaveValues.h"

#include "clang/AST/ExprCXX.h"

namespace wavecc {

struct Assumption {
  enum Kind : uint8_t {
    NarrowedMask,
    NarrowBitFunction,
    HalfMaskPassed,
    HalfMaskCompared,
    NarrowShift,
    HalfReduction,
    LaneOf32,
    WaveOf32,
  };
  Kind What;
  const clang::Expr *Where;
  /// The function that the message names, and the one to call instead.
  llvm::StringRef Name, Replacement;
};

/// What a function does with waves, leaving aside the functions that it calls.
struct WaveUse {
  /// Whether a reduction or a split of threads is wrong depends on the rest.
  std::vector<Assumption> Assumptions;
  /// The first operation whose result depends on the other half of the wave.
  const clang::CallExpr *WholeWaveOperation = nullptr;
  bool FindsLaneInWave = false, FindsWaveInBlock = false;
  bool SplitsBy32 = false;
  /// It takes the upper half of a ballot, or shuffles across 32 lanes.
  bool Expects64Lanes = false;
  /// It shifts a ballot by what may be the start of the thread's half.
  bool PicksOwnHalf = false;

  struct Reference {
    const clang::FunctionDecl *To;
    /// It is reached only where 32 lanes are all there is.
    bool IsGuarded;
  };
  std::vector<Reference> References;
  /// Each also counts among the references.
  std::vector<const clang::CUDAKernelCallExpr *> Launches;
};

/// Whether \p D has [[clang::suppress]], for this warning or for all.
bool isSuppressed(const clang::Decl &D);

void observeFunction(const clang::FunctionDecl &F, WaveValues &Values,
                     DataFlow &Blocks);
WaveUse findWaveUse(const clang::FunctionDecl &F, const WaveValues &Values);

} // namespace wavecc

#endif // WAVECC_PLUGIN_FRONTEND_WAVEASSUMPTIONS_H
