//===- DeadHalves.cpp - Find upper halves that need not be computed -------===//
//
// Nearly every access with an int index goes through some of these:
//
//   v_mad_u64_u32 v[0:1], s[0:1], v2, s9, v[2:3]   ; only v0 is wanted
//   v_ashrrev_i32 v1, 31, v0                       ; left to the next one
//   v_lshl_add_u64 v[0:1], v[0:1], 2, s[4:5]
//
// Writing a row is most of a step's cost, and no one could see v1 in between.
//===----------------------------------------------------------------------===//

#include "runtime/machine/semantics/DeadHalves.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace wavecc::sim {

static bool overlaps(ArrayRef<Operand> Operands, const Operand &Register) {
  return any_of(Operands,
                [&](const Operand &O) { return O.overlaps(Register); });
}

bool staysOnCourse(const Instruction &I) {
  if (I.Pipe == Unit::Control)
    return I.Does == Action::Wait || I.Does == Action::Nothing;
  constexpr Action Changes[] = {
      Action::SaveExec,    Action::WriteExec,           Action::RelativeMove,
      Action::SetGprIndex, Action::SetHardwareRegister, Action::GridBarrier};
  // On gfx9, an image instruction reads registers that it does not name.
  return I.Pipe != Unit::Branch && I.Pipe != Unit::Image && !I.Alu.WritesExec &&
         !overlaps(I.Results, Operand::scalar(sreg::Exec, 2)) &&
         !is_contained(Changes, I.Does);
}

static Operand vectorRegister(unsigned Index) {
  return {.Kind = Operand::Vector, .Index = uint16_t(Index)};
}

/// The instructions from the first that names \p Register.
static MutableArrayRef<Instruction>
fromMention(MutableArrayRef<Instruction> Run, const Operand &Register) {
  return Run.drop_until([&](const Instruction &I) {
    return overlaps(I.Sources, Register) || overlaps(I.Results, Register);
  });
}

static bool isConstant(const Operand &O, uint64_t Value) {
  return O.Kind == Operand::Constant && O.Value == Value;
}

/// Whether \p I fills a register with the sign of the one before it.
static bool extendsSign(const Instruction &I) {
  return I.Name == "V_ASHRREV_I32" && !I.Dpp.Kind &&
         isConstant(I.Sources[0], 31) && I.Sources[0].Part == Select::Dword &&
         I.Sources[1].Part == Select::Dword &&
         I.Results[0].Part == Select::Dword && !I.Clamp &&
         I.Sources[1].Kind == Operand::Vector &&
         I.Results[0].Index == I.Sources[1].Index + 1;
}

/// Whether \p I scales the pair that ends in \p High, and leaves it in place.
static bool scalesInPlace(const Instruction &I, const Operand &High) {
  bool Adds = I.Name == "V_LSHL_ADD_U64";
  if (!Adds && I.Name != "V_LSHLREV_B64")
    return false;
  const Operand &Value = I.Sources[!Adds], &Amount = I.Sources[Adds];
  return Value.Kind == Operand::Vector && Value.Index + 1 == High.Index &&
         I.Results[0].Index == Value.Index &&
         (isConstant(Amount, 2) || isConstant(Amount, 3)) &&
         !(Adds && I.Sources[2].overlaps(High));
}

static void deferSign(Instruction &I, MutableArrayRef<Instruction> Rest) {
  MutableArrayRef<Instruction> FromUse = fromMention(Rest, I.Results[0]);
  if (FromUse.empty() || !scalesInPlace(FromUse[0], I.Results[0]) ||
      any_of(Rest.drop_back(FromUse.size()), [&](const Instruction &Between) {
        return overlaps(Between.Results, I.Sources[1]);
      }))
    return;
  I.DeadWork = Instruction::Everything;
  FromUse[0].DeadWork = Instruction::UpperSource;
}

/// VCC may be read without being named.
static bool isDeadCarry(const Operand &Carry,
                        MutableArrayRef<Instruction> Rest) {
  if (Carry.Index >= sreg::Vcc)
    return Carry.Index == sreg::Sink;
  MutableArrayRef<Instruction> FromUse = fromMention(Rest, Carry);
  if (FromUse.empty())
    return !Rest.empty() && Rest.back().Does == Action::End;
  const Instruction &Next = FromUse[0];
  return Next.Name == "V_MAD_U64_U32" && !overlaps(Next.Sources, Carry) &&
         Next.Results[1].Index == Carry.Index;
}

static void narrowProduct(Instruction &I, MutableArrayRef<Instruction> Rest) {
  MutableArrayRef<Instruction> FromUse =
      fromMention(Rest, vectorRegister(I.Results[0].Index + 1));
  if (!FromUse.empty() && extendsSign(FromUse[0]) &&
      FromUse[0].Sources[1].Index == I.Results[0].Index && !I.Clamp &&
      isDeadCarry(I.Results[1], Rest))
    I.DeadWork = Instruction::UpperResult;
}

void findDeadHalves(MutableArrayRef<Instruction> Run) {
  assert(!Run.empty() && all_of(Run.drop_back(), staysOnCourse) &&
         "a dead half could be seen");
  for (auto [N, I] : enumerate(Run)) {
    if (extendsSign(I))
      deferSign(I, Run.drop_front(N + 1));
    else if (I.Name == "V_MAD_U64_U32")
      narrowProduct(I, Run.drop_front(N + 1));
  }
}

} // namespace wavecc::sim
