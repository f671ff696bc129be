//===- MachineLoads.h - What decides whether machine code may reorder -----===//

#ifndef WAVECC_PLUGIN_ANALYSIS_MACHINELOADS_H
#define WAVECC_PLUGIN_ANALYSIS_MACHINELOADS_H

#include "plugin/analysis/Gpu.h"

#include "llvm/CodeGen/MachineInstrBundle.h"

namespace wavecc {

/// Of a bundle, the instructions in it.
inline auto partsOf(llvm::MachineInstr &MI) {
  auto First = MI.getIterator();
  return llvm::make_range(MI.isBundle() ? std::next(First) : First,
                          getBundleEnd(First));
}

/// Or a bundle of them. Unlike a scalar load, it has the mask of active lanes
/// as an implicit operand.
inline bool isVectorLoad(llvm::MachineInstr &MI) {
  auto IsGlobal = [](const llvm::MachineMemOperand *Memory) {
    return llvm::is_contained({GlobalSpace, ConstantSpace},
                              Memory->getAddrSpace());
  };
  return all_of(partsOf(MI), [&](const llvm::MachineInstr &Part) {
    return Part.isDebugInstr() ||
           (Part.mayLoad() && !Part.mayStore() && !Part.hasOrderedMemoryRef() &&
            !Part.getDesc().implicit_uses().empty() &&
            all_of(Part.memoperands(), IsGlobal));
  });
}

/// Whether its operands, of memory too, may not tell all that it does.
inline bool isOpaque(llvm::MachineInstr &MI) {
  return MI.hasUnmodeledSideEffects() || MI.isCall() || MI.isTerminator() ||
         MI.isPosition() ||
         any_of(partsOf(MI), [](const llvm::MachineInstr &Part) {
           return Part.isInlineAsm();
         });
}

/// Such as __builtin_amdgcn_sched_group_barrier, which orders what precedes it.
inline bool directsScheduler(const llvm::MachineInstr &MI) {
  return MI.isMetaInstruction() && MI.hasUnmodeledSideEffects();
}

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_MACHINELOADS_H
