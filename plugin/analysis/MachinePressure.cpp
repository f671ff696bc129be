//===- MachinePressure.cpp - The registers in use at each instruction -----===//

#include "plugin/analysis/MachinePressure.h"
#include "plugin/analysis/RegisterClasses.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace wavecc;

RegisterCount wavecc::registersOf(Register Reg, LaneBitmask Parts,
                                  const MachineRegisterInfo &Registers) {
  const TargetRegisterInfo &Info = *Registers.getTargetRegisterInfo();
  const TargetRegisterClass *Class = Registers.getRegClass(Reg);
  // The mask has a bit for each half of a register.
  int Words = divideCeil((Parts & Class->getLaneMask()).getNumLanes(), 2);
  if (StringRef Name = Info.getRegClassName(Class);
      Name.starts_with("AGPR") || Name.starts_with("AReg"))
    return {.Accumulation = Words};
  if (Info.isDivergentRegClass(Class))
    return {.Vector = Words};
  return {.Scalar = Words};
}

static int vectorLimitOf(const MachineFunction &MF) {
  return count_if(classNamed(MF, "VGPR_32"), [&](MCRegister Reg) {
    return !MF.getRegInfo().isReserved(Reg);
  });
}

MachinePressure::MachinePressure(const MachineFunction &MF,
                                 const LiveIntervals &Intervals)
    : VectorLimit(vectorLimitOf(MF)) {
  const MachineRegisterInfo &Registers = MF.getRegInfo();
  std::vector<std::pair<SlotIndex, RegisterCount>> Changes;
  for (unsigned Index : seq(Registers.getNumVirtRegs())) {
    Register Reg = Register::index2VirtReg(Index);
    if (Registers.reg_nodbg_empty(Reg) || !Intervals.hasInterval(Reg))
      continue;
    auto Add = [&](const LiveRange &Range, LaneBitmask Parts) {
      RegisterCount Size = registersOf(Reg, Parts, Registers);
      for (const LiveRange::Segment &Live : Range)
        Changes.insert(Changes.end(), {{Live.start, Size}, {Live.end, -Size}});
    };
    const LiveInterval &Whole = Intervals.getInterval(Reg);
    if (!Whole.hasSubRanges())
      Add(Whole, LaneBitmask::getAll());
    for (const LiveInterval::SubRange &Part : Whole.subranges())
      Add(Part, Part.LaneMask);
  }
  sort(Changes, less_first());

  RegisterCount Live;
  auto Next = Changes.begin();
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block) {
      if (MI.isDebugOrPseudoInstr())
        continue;
      SlotIndex Here = Intervals.getInstructionIndex(MI);
      for (; Next != Changes.end() && Next->first <= Here; ++Next)
        Live += Next->second;
      Before[&MI] = Live;
      Peak = {std::max(Peak.Vector, Live.Vector),
              std::max(Peak.Scalar, Live.Scalar),
              std::max(Peak.Accumulation, Live.Accumulation)};
    }
}
