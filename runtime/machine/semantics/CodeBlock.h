//===- CodeBlock.h - Straight-line code, ready to run ---------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_SEMANTICS_CODEBLOCK_H
#define WAVECC_RUNTIME_MACHINE_SEMANTICS_CODEBLOCK_H

#include "runtime/machine/semantics/ImageOp.h"
#include "runtime/machine/semantics/MatrixOp.h"
#include "runtime/machine/semantics/MemoryOp.h"
#include <deque>
#include <forward_list>
#include <vector>

namespace wavecc::sim {

/// What happens after a block's steps. Its last instruction is the cause.
enum class Exit : uint8_t {
  /// To Targets[0], as are all that have no better place to go.
  Jump,
  /// To Targets[1] if the Condition is not zero.
  BranchOn32Bits,
  BranchOn64Bits,
  /// To where sreg::NextPc and sreg::NextMode say.
  Indirect,
  Barrier,
  /// ds_gws_barrier. sreg::Temporary says how many other waves to wait for.
  GridBarrier,
  Interrupt,
  End,
  Trap,
  Unsupported,
  /// No instruction starts at Targets[0].
  Undecodable,
};

/// Runs from its first instruction to its last, as a basic block does. Two may
/// overlap, where a branch leads into the middle of one.
struct CodeBlock {
  std::vector<Step> Steps;
  Exit How = Exit::Jump;
  /// It sleeps, fences or reads memory past the caches, as a spin-wait does.
  bool Polls = false;
  Ref Condition = 0;
  uint64_t Targets[2] = {};
  Mode ExitMode;
  std::deque<Instruction> Instructions;
  std::deque<MemoryOp> MemoryOps;
  std::forward_list<MatrixOp> MatrixOps;
  std::forward_list<ImageOp> ImageOps;
};

} // namespace wavecc::sim

#endif
