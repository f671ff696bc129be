//===- ShiftAdds.cpp - Shift and add each lane's own value ----------------===//
//
//   for (i = 0; i < 8; i++) { s = x << 2;  y += s >> 7;  x = s + u; }
//                                       // every lane gets the first lane's x
//
// The patterns of S_LSHL1_ADD_U32 to S_LSHL4_ADD_U32 do not ask whether their
// operands are uniform. SIFixSGPRCopies moves a few of them to the vector unit,
// but when enough hang together it reads the first lane instead.
//
// Here such a group becomes V_LSHL_ADD_U32, which is right for any operands.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/RegisterClasses.h"
#include "plugin/repairs/machine/Target.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace llvm;
using namespace wavecc;

/// LLVM keeps a group scalar from four instructions. One may be of another
/// kind.
static constexpr unsigned SmallestGroup = 3;

/// Zero if MI is something else.
static unsigned shiftOf(const MachineInstr &MI) {
  const MachineFunction &MF = *MI.getMF();
  static const unsigned Opcodes[] = {
      opcodeNamed(MF, "S_LSHL1_ADD_U32"), opcodeNamed(MF, "S_LSHL2_ADD_U32"),
      opcodeNamed(MF, "S_LSHL3_ADD_U32"), opcodeNamed(MF, "S_LSHL4_ADD_U32")};
  const unsigned *Found = find(Opcodes, MI.getOpcode());
  return Found == std::end(Opcodes) ? 0 : Found - Opcodes + 1;
}

static void moveToVectorUnit(MachineInstr &MI) {
  MachineFunction &MF = *MI.getMF();
  static const unsigned ShiftAdd = opcodeNamed(MF, "V_LSHL_ADD_U32_e64");
  static const unsigned Move = opcodeNamed(MF, "V_MOV_B32_e32");
  static const TargetRegisterClass *const Vgprs = &classNamed(MF, "VGPR_32");

  auto InVgpr = [&](const MachineOperand &Source) {
    Register Vgpr = MF.getRegInfo().createVirtualRegister(Vgprs);
    buildBefore(MI, Source.isReg() ? unsigned(TargetOpcode::COPY) : Move)
        .addDef(Vgpr)
        .add(Source);
    return Vgpr;
  };
  MI.clearKillInfo();
  Register Shifted = InVgpr(MI.getOperand(1));
  Register Added = InVgpr(MI.getOperand(2));
  Register Sum = MF.getRegInfo().createVirtualRegister(Vgprs);
  buildBefore(MI, ShiftAdd)
      .addDef(Sum)
      .addReg(Shifted)
      .addImm(shiftOf(MI))
      .addReg(Added);
  buildBefore(MI, TargetOpcode::COPY).add(MI.getOperand(0)).addReg(Sum);
  MI.eraseFromParent();
}

namespace wavecc {

bool repairShiftAdds(MachineFunction &MF) {
  // Scalar instructions that pass on a vector register's value. Any other
  // scalar instruction was chosen because its result is uniform.
  EquivalenceClasses<MachineInstr *> Groups;
  SmallVector<MachineInstr *> ShiftAdds;
  for (MachineBasicBlock *Block : ReversePostOrderTraversal(&MF))
    for (MachineInstr &MI : *Block) {
      bool PassesOn = shiftOf(MI) || MI.isCopy() || MI.isRegSequence() ||
                      MI.isInsertSubreg();
      if (!PassesOn || isVectorRegister(MI.getOperand(0)))
        continue;
      for (const MachineOperand &Source : MI.explicit_uses()) {
        if (isVectorRegister(Source))
          Groups.insert(&MI);
        else if (MachineInstr *Def = definitionOf(Source); Groups.contains(Def))
          Groups.unionSets(Def, &MI);
      }
      if (shiftOf(MI) && Groups.contains(&MI))
        ShiftAdds.push_back(&MI);
    }

  DenseMap<MachineInstr *, unsigned> Sizes;
  for (MachineInstr *MI : ShiftAdds)
    ++Sizes[Groups.getLeaderValue(MI)];
  erase_if(ShiftAdds, [&](MachineInstr *MI) {
    return Sizes[Groups.getLeaderValue(MI)] < SmallestGroup;
  });
  for (MachineInstr *MI : ShiftAdds)
    moveToVectorUnit(*MI);
  return !ShiftAdds.empty();
}

} // namespace wavecc
