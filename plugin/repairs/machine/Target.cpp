//===- Target.cpp - AMDGPU's opcodes and registers, by name ---------------===//

#include "plugin/repairs/machine/Target.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace wavecc {

unsigned opcodeNamed(const MachineFunction &MF, StringRef Name) {
  // The other opcodes are encodings, which appear only in the assembler.
  static const StringMap<unsigned> Pseudos = [&] {
    const TargetInstrInfo &Info = *MF.getSubtarget().getInstrInfo();
    StringMap<unsigned> Found;
    for (unsigned Opcode = 0; Opcode < Info.getNumOpcodes(); ++Opcode)
      if (Info.get(Opcode).isPseudo())
        Found[Info.getName(Opcode)] = Opcode;
    return Found;
  }();
  auto Found = Pseudos.find(Name);
  if (Found == Pseudos.end())
    report_fatal_error("wavecc: this LLVM has no instruction " + Name);
  return Found->second;
}

MCRegister registerNamed(const MachineFunction &MF, StringRef Name) {
  const TargetRegisterInfo &Info = *MF.getSubtarget().getRegisterInfo();
  for (unsigned Number = 1; Number < Info.getNumRegs(); ++Number)
    if (Info.getName(Number) == Name)
      return Number;
  report_fatal_error("wavecc: this LLVM has no register " + Name);
}

OpcodeSet::OpcodeSet(const MachineFunction &MF,
                     std::initializer_list<StringRef> Names) {
  for (StringRef Name : Names)
    Opcodes.push_back(opcodeNamed(MF, Name));
}

const GpuInfo &gpuOf(const MachineFunction &MF) {
  return gpuNamed(MF.getSubtarget().getCPU());
}

static bool isVirtualRegister(const MachineOperand &Operand) {
  return Operand.isReg() && Operand.getReg().isVirtual();
}

bool isVectorRegister(const MachineOperand &Operand) {
  if (!isVirtualRegister(Operand))
    return false;
  const MachineRegisterInfo &MRI = Operand.getParent()->getMF()->getRegInfo();
  const TargetRegisterClass *Class = MRI.getRegClassOrNull(Operand.getReg());
  return Class && MRI.getTargetRegisterInfo()->isDivergentRegClass(Class);
}

MachineInstr *definitionOf(const MachineOperand &Operand) {
  if (!isVirtualRegister(Operand))
    return nullptr;
  return Operand.getParent()->getMF()->getRegInfo().getUniqueVRegDef(
      Operand.getReg());
}

std::optional<int64_t> constantOf(const MachineOperand &Operand) {
  const MachineOperand *Value = &Operand;
  if (const MachineInstr *Def = definitionOf(Operand);
      Def && Def->isMoveImmediate())
    Value = &Def->getOperand(1);
  return Value->isImm() ? std::optional(Value->getImm()) : std::nullopt;
}

/// An opcode's name ends with the type of its sources, and its encoding.
static bool hasShortSources(const MachineInstr &MI) {
  StringRef Name =
      MI.getMF()->getSubtarget().getInstrInfo()->getName(MI.getOpcode());
  bool IsMixed = Name.starts_with("V_PK_") || Name.starts_with("V_DOT") ||
                 Name.starts_with("V_LDEXP");
  return !IsMixed && (Name.ends_with("16_e32") || Name.ends_with("16_e64"));
}

bool ignoresUpperHalf(const MachineOperand &Use) {
  const MachineInstr &MI = *Use.getParent();
  const MachineFunction &MF = *MI.getMF();
  static const OpcodeSet Ands(MF, {"V_AND_B32_e32", "V_AND_B32_e64"});
  static const OpcodeSet LeftShifts(MF,
                                    {"V_LSHLREV_B32_e32", "V_LSHLREV_B32_e64"});
  // The data follows the address.
  static const OpcodeSet ShortStores(
      MF, {"GLOBAL_STORE_SHORT", "GLOBAL_STORE_SHORT_SADDR", "FLAT_STORE_SHORT",
           "DS_WRITE_B16_gfx9"});
  if (Ands.contains(MI)) {
    auto Mask = constantOf(MI.getOperand(Use.getOperandNo() == 1 ? 2 : 1));
    return Mask && isUInt<16>(*Mask);
  }
  if (LeftShifts.contains(MI))
    return (constantOf(MI.getOperand(1)).value_or(0) & 16) != 0;
  if (ShortStores.contains(MI))
    return Use.getOperandNo() == 1;
  return hasShortSources(MI);
}

MachineInstrBuilder buildBefore(MachineInstr &Next, unsigned Opcode) {
  return BuildMI(*Next.getParent(), Next, Next.getDebugLoc(),
                 Next.getMF()->getSubtarget().getInstrInfo()->get(Opcode));
}

void readThroughCopy(MachineOperand &Use) {
  assert(isVirtualRegister(Use) && Use.isUse() &&
         "only a value that is read can be copied");
  MachineRegisterInfo &MRI = Use.getParent()->getMF()->getRegInfo();
  Register Copy = MRI.cloneVirtualRegister(Use.getReg());
  MRI.clearKillFlags(Use.getReg());
  buildBefore(*Use.getParent(), TargetOpcode::COPY)
      .addDef(Copy)
      .addReg(Use.getReg());
  Use.setReg(Copy);
}

} // namespace wavecc
