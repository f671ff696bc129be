//===- StackAddresses.cpp - Computing a stack address must not spoil SCC --===//
//
//   int x[20], y[20];  int *p = uniform ? x : y;      // in a called function
//
// A stack address is the frame register plus an offset, and LLVM adds them in
// front of the instruction that names the object. That sets SCC, so it saves
// SCC if it is live afterwards, but not if that very instruction reads it.
// Here such an instruction gets the address from a move, across which SCC is
// live.
//
// With flat scratch, LLVM saves SCC in the lowest bit of the sum, which spoils
// both if the offset is odd. So objects whose address is computed are aligned
// to two bytes, which a program cannot rule out.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/RegisterClasses.h"
#include "plugin/repairs/machine/Target.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

/// Most kernels have none, and their stack addresses are constants.
static bool hasFrameRegister(const MachineFunction &MF) {
  return MF.getSubtarget().getRegisterInfo()->getFrameRegister(MF).isValid();
}

namespace wavecc {

bool repairStackSelects(MachineFunction &MF) {
  static const MCRegister Scc = registerNamed(MF, "SCC");
  static const unsigned Move = opcodeNamed(MF, "S_MOV_B32");
  if (!MF.getFrameInfo().hasStackObjects() || !hasFrameRegister(MF))
    return false;
  const TargetRegisterInfo &Registers = *MF.getSubtarget().getRegisterInfo();
  static const TargetRegisterClass &Sgprs = classNamed(MF, "SReg_32");
  bool Changed = false;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      for (MachineOperand &Source : MI.explicit_uses()) {
        if (!Source.isFI() || !MI.readsRegister(Scc, &Registers))
          continue;
        Register Address = MF.getRegInfo().createVirtualRegister(&Sgprs);
        buildBefore(MI, Move).addDef(Address).add(Source);
        Source.ChangeToRegister(Address, /*isDef=*/false);
        Changed = true;
      }
  return Changed;
}

bool repairOddStackAddresses(MachineFunction &MF) {
  // Unoptimised code computes an address before the comparison that sets SCC.
  if (MF.getTarget().getOptLevel() == CodeGenOptLevel::None ||
      !MF.getFrameInfo().hasStackObjects() || !hasFrameRegister(MF))
    return false;
  if (!MF.getSubtarget().checkFeatures("+architected-flat-scratch") &&
      !MF.getSubtarget().checkFeatures("+enable-flat-scratch"))
    return false;
  MachineFrameInfo &Frame = MF.getFrameInfo();
  constexpr Align Even = Align::Constant<2>();
  bool Changed = false;
  for (MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block) {
      if (MI.isMetaInstruction())
        continue;
      for (const MachineOperand &Source : MI.explicit_uses())
        if (Source.isFI() && Frame.getObjectAlign(Source.getIndex()) < Even) {
          Frame.setObjectAlignment(Source.getIndex(), Even);
          Changed = true;
        }
    }
  return Changed;
}

} // namespace wavecc
