//===- MachinePressure.h - The registers in use at each instruction -------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_MACHINEPRESSURE_H
#define WAVECC_PLUGIN_ANALYSIS_MACHINEPRESSURE_H

#include "llvm/CodeGen/LiveIntervals.h"

namespace wavecc {

/// Of 32 bits each.
struct RegisterCount {
  int Vector = 0, Scalar = 0, Accumulation = 0;

  RegisterCount operator+(RegisterCount Other) const {
    return {Vector + Other.Vector, Scalar + Other.Scalar,
            Accumulation + Other.Accumulation};
  }
  RegisterCount operator-() const { return {-Vector, -Scalar, -Accumulation}; }
  RegisterCount &operator+=(RegisterCount More) { return *this = *this + More; }
};

/// What the \p Parts of a virtual register fill.
RegisterCount registersOf(llvm::Register Reg, llvm::LaneBitmask Parts,
                          const llvm::MachineRegisterInfo &Registers);

/// Exact where RegisterPressure estimates, since the code is scheduled. The
/// allocator may need a few more, to align tuples.
struct MachinePressure {
  MachinePressure(const llvm::MachineFunction &MF,
                  const llvm::LiveIntervals &Intervals);

  llvm::DenseMap<const llvm::MachineInstr *, RegisterCount> Before;
  RegisterCount Peak;
  /// What the launch bounds allow. Values beyond that are spilled.
  int VectorLimit;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_MACHINEPRESSURE_H
