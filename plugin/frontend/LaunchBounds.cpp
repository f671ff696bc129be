//===- LaunchBounds.cpp - Guess a block from __launch_bounds__ ------------===//
//
//   __global__ __launch_bounds__(wavesFor(type) * WaveSize) void k();
//   k<<<grid, dim3(device.waveSize, table[type])>>>();
// A tuned library asks the GPU at run time for what its kernel knows as
// constants. A bound that is a wave's size times a count gives the block away.
//===----------------------------------------------------------------------===//

#include "plugin/frontend/LaunchBounds.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/TargetInfo.h"
#include "llvm/Frontend/OpenMP/OMPGridValues.h"
#include "llvm/Support/CommandLine.h"

using namespace clang;
using namespace wavecc;

/// Such bounds differ between targets, and a clone must exist for them all.
static llvm::cl::opt<bool>
    HasOneTarget("wavecc-one-target",
                 llvm::cl::desc("the binary has code for no other GPU"));

void wavecc::completeFromLaunchBound(Guesses &Blocks,
                                     const FunctionDecl &Kernel) {
  const auto *Bound = Kernel.getAttr<AMDGPUFlatWorkGroupSizeAttr>();
  const auto *Product =
      Bound ? dyn_cast<BinaryOperator>(Bound->getMax()->IgnoreParenCasts())
            : nullptr;
  const ASTContext &Context = Kernel.getASTContext();
  Expr::EvalResult Left, Right;
  if (!Product || Product->getOpcode() != BO_Mul ||
      all_of(Blocks, [](const Guess &Block) { return Block[0] && Block[1]; }) ||
      !Product->getLHS()->EvaluateAsInt(Left, Context) ||
      !Product->getRHS()->EvaluateAsInt(Right, Context))
    return;
  // What all the guesses agree on. The rest comes from a table of the
  // library's.
  Guess Common = Blocks.front();
  for (const Guess &Block : Blocks)
    for (auto [Kept, Side] : llvm::zip(Common, Block))
      if (Kept != Side)
        Kept.reset();
  Blocks = {Common};

  int64_t Width =
      Common[0].value_or(Context.getTargetInfo().getGridValue().GV_Warp_Size);
  int64_t Row = Left.Val.getInt().getExtValue();
  int64_t Rows = Right.Val.getInt().getExtValue();
  if (Rows == Width)
    std::swap(Row, Rows);
  if (HasOneTarget && Row == Width && Common[2] == 1)
    Blocks = {Common[1] == 1 ? Guess{Row * Rows, 1, 1} : Guess{Row, Rows, 1}};
}
