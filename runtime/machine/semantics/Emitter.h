//===- Emitter.h - Lower instructions to steps ----------------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_SEMANTICS_EMITTER_H
#define WAVECC_RUNTIME_MACHINE_SEMANTICS_EMITTER_H

#include "runtime/machine/semantics/CodeBlock.h"
#include "support/targets/GpuInfo.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <array>
#include <bitset>
#include <map>
#include <set>

namespace wavecc::sim {

class Emitter;

/// Holds the constants that steps refer to.
class ConstantPool {
public:
  Ref scalar(uint64_t Value) { return Ref(&*Scalars.insert(Value).first); }
  /// Two rows, with the same 64-bit value in every lane.
  Ref rows(uint64_t Value);
  /// One row, with a value of its own for each lane.
  Ref table(llvm::function_ref<uint32_t(unsigned Lane)> ValueOf);

private:
  struct alignas(64) TwoRows {
    Row Low, High;
  };

  std::set<uint64_t> Scalars;
  std::map<uint64_t, TwoRows> Rows;
  std::set<std::array<uint32_t, MaxLanes>> Tables;
};

/// Adds steps of its own to the code that is lowered. They must leave registers
/// and memory as they are.
class Instrumenter {
public:
  virtual void beforeInstruction(Emitter &E, const Instruction &I) const = 0;
  /// Around each step that accesses memory. \p Access has its operands.
  virtual void beforeAccess(Emitter &E, const Step &Access) const = 0;
  virtual void afterAccess(Emitter &E, const Step &Access) const = 0;
  /// If so, the addresses of a write to global memory outlive it.
  virtual bool inspectsWritesAfterwards() const = 0;

protected:
  ~Instrumenter() = default;
};

/// Appends instructions to one block.
class Emitter {
public:
  /// \p LoadAddress is where the code object's address zero lies.
  Emitter(const GpuInfo &Gpu, unsigned Lanes, HostSimd Simd,
          uint64_t LoadAddress, Mode Entry, ConstantPool &Constants,
          CodeBlock &Out)
      : Gpu(Gpu), Lanes(Lanes), Simd(Simd), LoadAddress(LoadAddress),
        CurrentMode(Entry), Constants(Constants), Out(Out) {}

  /// Returns false once the block has ended.
  bool append(Instruction Decoded);
  /// Adds the step that returns to the caller of the first.
  void finish();

  const GpuInfo &Gpu;
  const unsigned Lanes;
  const HostSimd Simd;
  /// Registers have error correction, and so are only ever loaded whole.
  bool HasSramEcc = false;
  const uint64_t LoadAddress;
  Mode CurrentMode;
  ConstantPool &Constants;
  CodeBlock &Out;
  const Instrumenter *Probes = nullptr;

  // The rest serves the lowering of one instruction.

  Ref constant(uint64_t Value) { return Constants.rows(Value); }
  Ref temp(unsigned Rows = 1);
  /// An operand as rows; a scalar register is broadcast.
  Ref rows(const Operand &Source, unsigned Count = 1);
  Ref scalar(const Operand &Source);

  void emit(const Step &S);
  /// Emits a step that obeys EXEC, with a new temporary as its result.
  Ref compute(Step S, unsigned Rows = 1);
  /// The same for the vector operation of this name.
  Ref apply(llvm::StringRef Name, Ref A, Ref B = 0, Ref C = 0);
  /// Writes the active lanes of a vector register.
  void commit(Ref Dst, Ref Value, unsigned Rows = 1);
  /// \p Into with \p Width bits from \p Offset replaced by the low of \p Value.
  Ref insertBits(Ref Into, Ref Value, unsigned Offset, unsigned Width);
  Ref extractBits(Ref Value, unsigned Offset, unsigned Width, bool Signed);
  void applyScalar(llvm::StringRef Name, Ref Dst, Ref A, Ref B = 0);
  void moveScalar(Ref Dst, Ref Value, bool Is64Bit) {
    applyScalar(Is64Bit ? "MOV_B64" : "MOV_B32", Dst, Value);
  }

  void endBlock(Exit How);
  void forgetBroadcasts() { Broadcast.reset(); }

private:
  /// Ordinary scalar registers whose Splat row is up to date.
  std::bitset<sreg::Vcc> Broadcast;
  unsigned UsedTemps = 0;
  /// The result of the last step, if that could write a register instead.
  Ref Retargetable = 0;
  bool Ended = false;
};

/// Writes 64 bits: cycles, or ticks of the 100 MHz clock.
void readClock(Emitter &E, Ref Dst, bool RealTime);

// Each returns false if it does not know the instruction.
bool lowerScalar(Emitter &E, const Instruction &I);
bool lowerControl(Emitter &E, const Instruction &I);
bool lowerVector(Emitter &E, const Instruction &I);
bool lowerMatrix(Emitter &E, const Instruction &I);
bool lowerConversion(Emitter &E, const Instruction &I);
bool lowerMemory(Emitter &E, const Instruction &I);

} // namespace wavecc::sim

#endif
