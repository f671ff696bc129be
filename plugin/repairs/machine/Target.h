//===- Target.h - AMDGPU's opcodes and registers, by name -----------------===//
//
// LLVM does not install the headers that number them. The numbers are the same
// for every GPU, so a caller keeps what it looks up in a static variable.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_PLUGIN_REPAIRS_MACHINE_TARGET_H
#define WAVECC_PLUGIN_REPAIRS_MACHINE_TARGET_H

#include "support/targets/GpuInfo.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

namespace wavecc {

/// A name that this LLVM lacks is a fatal error.
unsigned opcodeNamed(const llvm::MachineFunction &MF, llvm::StringRef Name);
llvm::MCRegister registerNamed(const llvm::MachineFunction &MF,
                               llvm::StringRef Name);

class OpcodeSet {
public:
  OpcodeSet(const llvm::MachineFunction &MF,
            std::initializer_list<llvm::StringRef> Names);

  bool contains(const llvm::MachineInstr &MI) const {
    return llvm::is_contained(Opcodes, MI.getOpcode());
  }

private:
  llvm::SmallVector<unsigned> Opcodes;
};

/// Bits of an opcode's TSFlags, from LLVM's SIDefines.h.
enum class Trait : uint8_t {
  VectorAlu = 1,
  VectorCompare = 9,
  ScalarMemory = 19,
  Image = 21,
  SampledImage = 22,
  UsesVmCounter = 32,
  UsesLgkmCounter = 34,
};

inline bool has(const llvm::MachineInstr &MI, Trait Bit) {
  return MI.getDesc().TSFlags >> static_cast<unsigned>(Bit) & 1;
}

const GpuInfo &gpuOf(const llvm::MachineFunction &MF);

/// Whether Operand is a virtual register with a value for each lane.
bool isVectorRegister(const llvm::MachineOperand &Operand);

/// The instruction that defines Operand, if that is a virtual register.
llvm::MachineInstr *definitionOf(const llvm::MachineOperand &Operand);

/// Operand's value, if it is a number or a register that was set to one.
std::optional<int64_t> constantOf(const llvm::MachineOperand &Operand);

/// Whether Use is known to read only the lower 16 bits of its register.
bool ignoresUpperHalf(const llvm::MachineOperand &Use);

/// Starts a new instruction in front of Next.
llvm::MachineInstrBuilder buildBefore(llvm::MachineInstr &Next,
                                      unsigned Opcode);

/// Makes Use read a copy of its register. LLVM's peepholes do not look through
/// one, and the register allocator removes it.
void readThroughCopy(llvm::MachineOperand &Use);

} // namespace wavecc

#endif // WAVECC_PLUGIN_REPAIRS_MACHINE_TARGET_H
