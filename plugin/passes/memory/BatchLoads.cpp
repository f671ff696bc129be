//===- BatchLoads.cpp - Use idle registers to keep loads in flight --------===//
//
//   %0 = load a;  lds[0] = %0;  %1 = load b;  lds[1] = %1      // two waits
// becomes
//   %0 = load a;  %1 = load b;  lds[0] = %0;  lds[1] = %1      // one
//
// LLVM schedules each block for the most waves that it still hopes for. A later
// block may take far more registers, and this one then waits for its loads one
// by one, to save registers that the kernel has anyway.
//
// A load moves up within its block, with the arithmetic that it needs. Any two
// instructions that share a register, which one of them writes, keep their
// order. It passes no change of the lanes or modes, no store that could reach
// global memory, and nothing that orders memory.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/MachineLoads.h"
#include "plugin/analysis/MachinePressure.h"
#include "plugin/analysis/Processor.h"
#include "plugin/utils/Switches.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;
using namespace wavecc;

namespace wavecc {
extern const Switch ClusterSwitch;
} // namespace wavecc

/// The instructions that a load may pass, which bounds the time of the search.
static constexpr unsigned MaxDistance = 400;
/// Left free for a load's address, and for the alignment of tuples.
static constexpr RegisterCount Reserve{.Vector = 6, .Scalar = 6};
/// No target loses a wave below this many.
static constexpr int FreeScalarRegisters = 72;

namespace {
/// A virtual register counts as a whole, so the definitions of its parts keep
/// their order, and the flags that tell which one is the first.
class RegisterSet {
public:
  explicit RegisterSet(const TargetRegisterInfo &Info) : Physical(Info) {}

  void insert(Register Reg) {
    if (Reg.isVirtual())
      Virtual.insert(Reg);
    else if (Reg.isPhysical())
      Physical.addReg(Reg);
  }
  bool overlaps(Register Reg) const {
    return Reg.isPhysical() ? !Physical.available(Reg) : Virtual.contains(Reg);
  }

private:
  SmallDenseSet<Register, 16> Virtual;
  LiveRegUnits Physical;
};

/// A load and what must stay ahead of it, from last to first.
struct Slice {
  explicit Slice(const TargetRegisterInfo &Info) : Read(Info), Written(Info) {}

  void add(MachineInstr &MI) {
    Members.insert(&MI);
    for (const MachineOperand &Operand : MI.operands())
      if (Operand.isReg())
        (Operand.isDef() ? Written : Read).insert(Operand.getReg());
  }
  bool mustFollow(const MachineInstr &MI) const {
    return any_of(MI.operands(), [&](const MachineOperand &Operand) {
      return Operand.isReg() &&
             (Written.overlaps(Operand.getReg()) ||
              (Operand.isDef() && Read.overlaps(Operand.getReg())));
    });
  }

  SmallSetVector<MachineInstr *, 8> Members;
  RegisterSet Read, Written;
};

class LoadBatcher {
public:
  LoadBatcher(MachineFunction &MF, LiveIntervals &Intervals)
      : MF(MF), Registers(MF.getRegInfo()), Intervals(Intervals) {}

  bool batchIn(MachineBasicBlock &Block);

private:
  bool tryHoist(MachineInstr &Load, MachineInstr &FirstUser);
  RegisterCount resultsOf(const Slice &Moved) const;
  bool fits(RegisterCount Live, RegisterCount More) const;

  MachineFunction &MF;
  const MachineRegisterInfo &Registers;
  LiveIntervals &Intervals;
  std::optional<MachinePressure> Pressure;
  /// The results of the vector loads since the last that had to wait.
  SmallVector<Register> InFlight;
};
} // namespace

static bool readsAny(const MachineInstr &MI, ArrayRef<Register> Loaded) {
  return any_of(MI.all_uses(), [&](const MachineOperand &Operand) {
    return is_contained(Loaded, Operand.getReg());
  });
}

static bool stopsLoads(MachineInstr &MI) {
  // A copy does not yet name the mask of lanes, so no change of that is passed.
  const MachineFunction &MF = *MI.getMF();
  if (MF.getSubtarget().getInstrInfo()->isSchedulingBoundary(MI, MI.getParent(),
                                                             MF))
    return true;
  // A store without memory operands counts as ordered.
  if (isOpaque(MI) || MI.isBundle() || MI.hasOrderedMemoryRef())
    return true;
  return MI.mayStore() &&
         any_of(MI.memoperands(), [](const MachineMemOperand *Memory) {
           return !isSegment(Memory->getAddrSpace());
         });
}

/// The registers that \p Moved writes for other instructions to read.
RegisterCount LoadBatcher::resultsOf(const Slice &Moved) const {
  RegisterCount Total;
  for (const MachineInstr *MI : Moved.Members)
    for (const MachineOperand &Result : MI->all_defs())
      if (Register Reg = Result.getReg();
          Reg.isVirtual() &&
          any_of(Registers.use_nodbg_instructions(Reg),
                 [&](MachineInstr &U) { return !Moved.Members.contains(&U); }))
        Total += registersOf(Reg, LaneBitmask::getAll(), Registers);
  return Total;
}

/// Whether the function then needs no more registers than it does elsewhere,
/// or than it has for nothing.
bool LoadBatcher::fits(RegisterCount Live, RegisterCount More) const {
  RegisterCount Wanted = Live + More + Reserve;
  // Accumulation registers come from the same file, and a called function must
  // save those that it takes.
  int Free = isKernel(MF.getFunction())
                 ? int(FreeRegisters) - Pressure->Peak.Accumulation
                 : 0;
  int Allowed =
      std::min(std::max(Pressure->Peak.Vector, Free), Pressure->VectorLimit);
  return Wanted.Vector <= Allowed && !More.Accumulation &&
         (!More.Scalar || Wanted.Scalar <= FreeScalarRegisters);
}

bool LoadBatcher::tryHoist(MachineInstr &Load, MachineInstr &FirstUser) {
  Slice Moved(*Registers.getTargetRegisterInfo());
  Moved.add(Load);
  SmallVector<MachineInstr *> Passed;
  for (MachineInstr *MI = &Load; MI != &FirstUser;) {
    MI = MI->getPrevNode();
    if (MI->isDebugOrPseudoInstr())
      continue;
    if (stopsLoads(*MI) || Passed.size() + Moved.Members.size() > MaxDistance)
      return false;
    if (!Moved.mustFollow(*MI))
      Passed.push_back(MI);
    else if (MI->mayLoadOrStore() || readsAny(*MI, InFlight))
      return false;
    else
      Moved.add(*MI);
  }

  if (!Pressure)
    Pressure.emplace(MF, Intervals);
  RegisterCount More = resultsOf(Moved);
  if (!all_of(Passed, [&](const MachineInstr *MI) {
        return fits(Pressure->Before[MI], More);
      }))
    return false;
  for (const MachineInstr *MI : Passed)
    Pressure->Before[MI] += More;
  MachineBasicBlock &Block = *Load.getParent();
  for (MachineInstr *MI : reverse(Moved.Members)) {
    Block.splice(FirstUser, &Block, MI);
    Intervals.handleMove(*MI, /*UpdateFlags=*/true);
  }
  return true;
}

bool LoadBatcher::batchIn(MachineBasicBlock &Block) {
  InFlight.clear();
  MachineInstr *FirstUser = nullptr;
  // Loads return in order, so a wait for the last leaves none in flight.
  bool HasDrained = false, Changed = false;
  for (MachineInstr *MI : to_vector(make_pointer_range(Block))) {
    if (MI->isDebugOrPseudoInstr())
      continue;
    if (readsAny(*MI, InFlight)) {
      FirstUser = FirstUser ? FirstUser : MI;
      HasDrained |= readsAny(*MI, InFlight.back());
    }
    if (!isVectorLoad(*MI) || stopsLoads(*MI) || !MI->getNumExplicitDefs())
      continue;
    if (HasDrained && !readsAny(*MI, InFlight) && tryHoist(*MI, *FirstUser)) {
      Changed = true;
    } else if (FirstUser || InFlight.size() == MaxDistance) {
      InFlight.clear();
      FirstUser = nullptr;
    }
    HasDrained = false;
    InFlight.push_back(MI->getOperand(0).getReg());
  }
  return Changed;
}

namespace wavecc {
bool batchLoads(MachineFunction &MF, LiveIntervals &Intervals) {
  const Function &F = MF.getFunction();
  if (!ClusterSwitch.isOnFor(F) || !Processor(F).isKnown())
    return false;
  LoadBatcher Batcher(MF, Intervals);
  bool Changed = false;
  for (MachineBasicBlock &Block : MF)
    if (none_of(Block, directsScheduler))
      Changed |= Batcher.batchIn(Block);
  return Changed;
}
} // namespace wavecc
