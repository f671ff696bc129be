//===- DelayLoadUsers.cpp - Send a block's loads before waiting for any ---===//
//
//   v0 = load a;  v0 = v0 * s;  v1 = load b;  v0 = v0 + v1    // two waits
// becomes
//   v0 = load a;  v1 = load b;  v0 = v0 * s;  v0 = v0 + v1    // one
//
// On RDNA, LLVM's last scheduler sometimes puts the first user of a load ahead
// of further loads, and the wave then waits before it has sent them. That shows
// only in the finished order, and mostly once addresses take few instructions.
//
// Only arithmetic moves, only later in its block, and never past an instruction
// that writes what it reads or touches what it writes. The masks and modes are
// operands too. Registers stay as they are, and the waits and the cures of
// hazards are yet to be inserted.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/MachineLoads.h"
#include "plugin/analysis/Processor.h"
#include "plugin/utils/Switches.h"

#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace wavecc;

namespace wavecc {
extern const Switch ClusterSwitch;
} // namespace wavecc

/// Behind more arithmetic than this, the scheduler has put a load on purpose.
static constexpr unsigned MaxDelayed = 32;

static bool touches(const MachineInstr &MI, const LiveRegUnits &Units,
                    bool OnlyByWriting = false) {
  return any_of(const_mi_bundle_ops(MI), [&](const MachineOperand &Operand) {
    return Operand.isReg() && Operand.getReg().isPhysical() &&
           (Operand.isDef() || !OnlyByWriting) &&
           !Units.available(Operand.getReg());
  });
}

static void addRegisters(const MachineInstr &MI, LiveRegUnits &Written,
                         LiveRegUnits *Read = nullptr) {
  for (const MachineOperand &Operand : const_mi_bundle_ops(MI)) {
    if (!Operand.isReg() || !Operand.getReg().isPhysical())
      continue;
    if (Operand.isDef())
      Written.addReg(Operand.getReg());
    else if (Read)
      Read->addReg(Operand.getReg());
  }
}

/// Last is the load that the instructions will follow.
static void moveBehind(ArrayRef<MachineInstr *> Delayed, MachineInstr &Last) {
  MachineBasicBlock &Block = *Last.getParent();
  auto End = std::next(MachineBasicBlock::iterator(Last));
  // What was a register's last use may no longer be.
  for (MachineInstr &Passed : make_range(Delayed.front()->getIterator(),
                                         getBundleEnd(Last.getIterator())))
    Passed.clearKillInfo();
  for (MachineInstr *MI : Delayed)
    Block.splice(End, &Block, MI);
}

static bool delayIn(MachineBasicBlock &Block, const TargetRegisterInfo &Info) {
  LiveRegUnits InFlight(Info), Written(Info), Read(Info);
  // What waits for a load in flight, or depends on something that does.
  SmallVector<MachineInstr *> Delayed;
  auto Restart = [&] {
    Delayed.clear();
    for (LiveRegUnits *Units : {&InFlight, &Written, &Read})
      Units->clear();
  };
  bool Changed = false;
  for (MachineInstr *MI : to_vector(make_pointer_range(Block))) {
    if (MI->isDebugInstr())
      continue;
    bool IsLoad = isVectorLoad(*MI);
    bool MustFollow = touches(*MI, Written) ||
                      touches(*MI, Read, /*OnlyByWriting=*/true) ||
                      touches(*MI, InFlight);
    if (isOpaque(*MI) || MI->mayStore()) {
      Restart();
    } else if (!MustFollow) {
      if (IsLoad && !Delayed.empty()) {
        moveBehind(Delayed, *MI);
        Changed = true;
      }
    } else if (MI->mayLoad() || MI->isBundle() || MI->isMetaInstruction() ||
               Delayed.size() == MaxDelayed) {
      Restart();
    } else {
      Delayed.push_back(MI);
      addRegisters(*MI, Written, &Read);
    }
    if (IsLoad)
      addRegisters(*MI, InFlight);
  }
  return Changed;
}

namespace wavecc {
bool delayLoadUsers(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  if (!ClusterSwitch.isOnFor(F) || !Processor(F).has(GpuFeature::Wave32))
    return false;
  bool Changed = false;
  for (MachineBasicBlock &Block : MF)
    if (none_of(Block, directsScheduler))
      Changed |= delayIn(Block, *MF.getSubtarget().getRegisterInfo());
  return Changed;
}
} // namespace wavecc
