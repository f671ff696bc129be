//===- Decoder.cpp - From bytes to instructions ---------------------------===//
//
// LLVM's disassembler gives the opcode's name, the registers and the constants.
// The name becomes fields in Mnemonics.h, and the other bits in Formats.h.
//===----------------------------------------------------------------------===//

#include "runtime/machine/decoder/Decoder.h"
#include "runtime/machine/decoder/Disassembler.h"
#include "runtime/machine/decoder/Formats.h"
#include "runtime/machine/decoder/Mnemonics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCExpr.h"

using namespace llvm;

namespace wavecc::sim {

Decoder::Decoder(const GpuInfo &Gpu, unsigned Lanes)
    : Gpu(Gpu), Mc(std::make_unique<Disassembler>(Gpu, Lanes)) {}

Decoder::~Decoder() = default;

/// V_ADD_F32_e32_vi gives V_ADD_F32. Some gfx11 names hold the operation twice,
/// as in V_ADD_NC_I16V_ADD_I16_t16_e64_gfx11.
static StringRef stripEncoding(StringRef Name) {
  Name = Name.take_until(isLower).rtrim('_');
  for (size_t I = 1; I < Name.size(); ++I)
    if (isDigit(Name[I - 1]) && Name.substr(I).starts_with("V_"))
      return Name.substr(I);
  // The only operations that LLVM names anew for gfx12 without a change.
  return StringSwitch<StringRef>(Name)
      .Case("V_MAD_CO_U64_U32", "V_MAD_U64_U32")
      .Case("V_MAD_CO_I64_I32", "V_MAD_I64_I32")
      .Default(Name);
}

static Unit findUnit(StringRef Name, uint32_t FirstWord) {
  bool IsSopp = FirstWord >> 23 == SoppPrefix;
  return StringSwitch<Unit>(Name)
      .Cases({"S_BRANCH", "S_CALL_B64", "S_SETPC_B64", "S_SWAPPC_B64"},
             Unit::Branch)
      .StartsWith("S_CBRANCH_", Unit::Branch)
      .StartsWith("S_WAITCNT", Unit::Control)
      .StartsWith("S_BARRIER", Unit::Control)
      .StartsWith("S_SLEEP", Unit::Control)
      .StartsWith("V_", Unit::Vector)
      .StartsWith("DS_", Unit::Lds)
      .StartsWith("FLAT_", Unit::Flat)
      .StartsWith("GLOBAL_", Unit::Global)
      .StartsWith("SCRATCH_", Unit::Scratch)
      .StartsWith("BUFFER_", Unit::Buffer)
      .StartsWith("IMAGE_", Unit::Image)
      .StartsWith("S_LOAD_", Unit::ScalarMemory)
      .StartsWith("S_BUFFER_", Unit::ScalarMemory)
      .StartsWith("S_DCACHE_", Unit::ScalarMemory)
      .StartsWith("S_GL1_", Unit::ScalarMemory)
      .StartsWith("S_PREFETCH_", Unit::ScalarMemory)
      .StartsWith("S_MEM", Unit::ScalarMemory)
      .StartsWith("S_", IsSopp ? Unit::Control : Unit::Scalar)
      .Default(Unit::Other);
}

static Operand parseRegister(StringRef Name, bool IsResult) {
  struct File {
    StringRef Prefix;
    Operand::KindType Kind;
    uint16_t First;
  };
  for (const File &F : {File{"VGPR", Operand::Vector, 0},
                        File{"AGPR", Operand::Vector, FirstAgpr},
                        File{"SGPR", Operand::Scalar, 0},
                        File{"TTMP", Operand::Scalar, sreg::Ttmp}}) {
    StringRef Rest = Name;
    unsigned Number = 0;
    if (Rest.consume_front(F.Prefix) && !Rest.consumeInteger(10, Number))
      return {.Kind = F.Kind,
              .Index = uint16_t(F.First + Number),
              .Dwords = uint8_t(Name.count(F.Prefix)),
              .High = Name.ends_with("_HI16")};
  }
  if (Name.starts_with("SGPR_NULL"))
    return IsResult ? Operand::scalar(sreg::Sink) : Operand::constant(0);

  Name = stripEncoding(Name);
  bool IsHigh = Name.consume_back("_HI");
  uint8_t Dwords = IsHigh || Name.consume_back("_LO") ? 1 : 2;
  auto Aperture = [](uint64_t Upper, uint32_t Lower) {
    return Operand::constant(Upper << 32 | Lower);
  };
  return StringSwitch<Operand>(Name)
      .Case("VCC", Operand::scalar(sreg::Vcc + IsHigh, Dwords))
      .Case("EXEC", Operand::scalar(sreg::Exec + IsHigh, Dwords))
      .Case("FLAT_SCR", Operand::scalar(sreg::FlatScratch + IsHigh, Dwords))
      .Case("M0", Operand::scalar(sreg::M0))
      .Case("SRC_SCC", Operand::scalar(sreg::Scc))
      .Case("SRC_SHARED_BASE", Aperture(SharedAperture, 0))
      .Case("SRC_SHARED_LIMIT", Aperture(SharedAperture, ~0u))
      .Case("SRC_PRIVATE_BASE", Aperture(PrivateAperture, 0))
      .Case("SRC_PRIVATE_LIMIT", Aperture(PrivateAperture, ~0u))
      .Default({.Kind = Operand::Unknown});
}

/// \p Stems is such as MOV_B32_e32_X_FMAAK_F32_gfx11.
static void splitDual(const GpuInfo &Gpu, StringRef Stems, Instruction &I) {
  assert(I.Results.size() == 2 && "each operation has one result");
  auto [First, Second] = Stems.split("_X_");
  std::array Names = {stripEncoding(First), stripEncoding(Second)};
  ArrayRef<Operand> Sources = I.Sources;
  for (auto [Name, Result] : zip(Names, I.Results)) {
    // Those that end in K have a literal as well.
    size_t Count = Name == "MOV_B32" ? 1 : Name.ends_with("K_F32") ? 3 : 2;
    Instruction &Part = I.Parts.emplace_back();
    Part.Name = Name;
    Part.Pipe = Unit::Vector;
    Part.Results = {Result};
    append_range(Part.Sources, Sources.take_front(Count));
    Sources = Sources.drop_front(Part.Sources.size());
    describeVector(Gpu, Name, /*IsVop3Only=*/false, Part);
  }
  I.Does = Action::Dual;
}

/// With \p HasModifiers, immediates that cannot be registers are left out.
static void readOperands(const MCInst &Inst, const MCInstrDesc &Desc,
                         const MCRegisterInfo &Registers, bool HasModifiers,
                         Instruction &I) {
  unsigned Count = std::min(Inst.getNumOperands(), Desc.getNumOperands());
  for (unsigned N = 0; N < Count; ++N) {
    const MCOperand &Op = Inst.getOperand(N);
    bool IsResult = N < Desc.getNumDefs();
    bool IsAbsent = Op.isReg() && !Op.getReg();
    bool IsDppOldValue = I.Dpp.Kind && N == Desc.getNumDefs() && !Op.isReg();
    bool RepeatsResult = Desc.getOperandConstraint(N, MCOI::TIED_TO) >= 0 &&
                         I.Does != Action::Matrix;
    if (IsAbsent || IsDppOldValue || RepeatsResult ||
        (HasModifiers && !Op.isReg() && Desc.operands()[N].RegClass < 0))
      continue;
    auto &List = IsResult ? I.Results : I.Sources;
    if (Op.isReg()) {
      List.push_back(parseRegister(Registers.getName(Op.getReg()), IsResult));
      continue;
    }
    int64_t Value = 0;
    if (Op.isImm())
      Value = Op.getImm();
    else if (Op.isExpr())
      Op.getExpr()->evaluateAsAbsolute(Value);
    // Only signed 64-bit operands extend a literal's sign.
    if (I.Name.contains("_I64") && isUInt<32>(Value))
      Value = SignExtend64<32>(Value);
    List.push_back(Operand::constant(Value));
  }
}

std::optional<Instruction> Decoder::decode(ArrayRef<uint8_t> Image,
                                           uint64_t Address) const {
  MCInst Inst;
  Instruction I;
  I.Address = Address;
  I.Size = Mc->read(Image, Address, Inst);
  if (!I.Size)
    return std::nullopt;
  Words Bits;
  std::memcpy(Bits.Word, &Image[Address],
              std::min<size_t>(I.Size, sizeof Bits.Word));

  StringRef FullName = Mc->opcodes().getName(Inst.getOpcode());
  const MCInstrDesc &Desc = Mc->opcodes().get(Inst.getOpcode());
  // A dual-issue pair goes by the name of its first operation.
  bool IsDual = FullName.starts_with("V_DUAL_");
  I.Name = stripEncoding(IsDual ? FullName.split("_X_").first : FullName);
  I.Pipe = findUnit(I.Name, Bits.Word[0]);
  const MCSchedModel &Model = Mc->subtarget().getSchedModel();
  const MCSchedClassDesc &Class = *Model.getSchedClassDesc(Desc.SchedClass);
  if (Class.isValid() && !Class.isVariant())
    I.Latency = MCSchedModel::computeInstrLatency(Mc->subtarget(), Class);

  I.HasNarrowData = I.Name.contains("16") || I.Name.contains("SHORT") ||
                    I.Name.contains("BYTE") || I.Name.contains("B8");

  if (isMatrixProduct(I.Name)) {
    I.Does = Action::Matrix;
    readOperands(Inst, Desc, Mc->registers(), /*HasModifiers=*/true, I);
    describeMatrix(Gpu, Image.slice(Address, I.Size), I);
    return I;
  }

  StringRef Stem = I.Name.split('_').second;
  if (I.Pipe == Unit::Vector && !IsDual) {
    bool IsVop3 = Bits.bit(31), IsSdwa = FullName.contains("_sdwa");
    const FormatLayout &Layout = layoutOf(Gpu);
    I.IsPacked = Bits.Word[0] >> Layout.PackedPrefixAt == Layout.PackedPrefix;
    if (FullName.contains("_dpp"))
      I.Dpp.Kind =
          FullName.contains("_dpp8") ? DppControl::Dpp8 : DppControl::Dpp16;
    readOperands(Inst, Desc, Mc->registers(), IsVop3 || IsSdwa || I.Dpp.Kind,
                 I);
    readModifiers(Gpu, Bits, IsVop3, IsSdwa, I);
    describeVector(Gpu, Stem, IsVop3 && !FullName.contains("_e64"), I);
    return I;
  }

  readOperands(Inst, Desc, Mc->registers(), I.isMemory(), I);
  if (I.isMemory())
    decodeMemory(Gpu, Bits, I);
  else if (IsDual)
    splitDual(Gpu, FullName.drop_front(strlen("V_DUAL_")), I);
  else if (I.Pipe == Unit::Scalar)
    describeScalar(Stem, I);
  else if (I.Pipe == Unit::Branch)
    describeBranch(Stem, I);
  else if (I.Pipe == Unit::Control)
    describeControl(Gpu, Stem, I);
  return I;
}

std::string Decoder::print(ArrayRef<uint8_t> Image, uint64_t Address) const {
  MCInst Inst;
  return Mc->read(Image, Address, Inst) ? Mc->print(Inst, Address) : "";
}

} // namespace wavecc::sim
