//===- AluMnemonics.cpp - The names of all but memory instructions --------===//

#include "runtime/machine/decoder/Mnemonics.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/Twine.h"
#include <bit>

using namespace llvm;

namespace wavecc::sim {

static bool containsAny(StringRef Name, ArrayRef<StringRef> Pieces) {
  return any_of(Pieces, [&](StringRef Piece) { return Name.contains(Piece); });
}

static bool startsWithAny(StringRef Name, ArrayRef<StringRef> Starts) {
  return any_of(Starts,
                [&](StringRef Start) { return Name.starts_with(Start); });
}

static AluClass classifyArithmetic(StringRef Stem, StringRef Verb) {
  if (Stem.contains("_F"))
    return AluClass::Other;
  if (Verb == "PK" && containsAny(Stem, {"ADD", "SUB", "MUL", "MAD"}))
    return AluClass::PackedArithmetic;
  return StringSwitch<AluClass>(Verb)
      .Cases({"ADD", "ADD3", "ADDK"}, AluClass::Add)
      .Case("SUB", AluClass::Subtract)
      .Cases({"ADDC", "SUBB"}, AluClass::Carry)
      .Cases({"MUL", "MULK", "MAD"},
             Stem.contains("_HI") ? AluClass::MultiplyHigh : AluClass::Multiply)
      .Default(AluClass::Other);
}

/// \p Verb is the first word of \p Stem, without REV.
static AluClass classify(StringRef Stem, StringRef Verb, bool IsScalar) {
  if (Stem.contains("EXEC") || Stem.starts_with("ASHR_PK_"))
    return AluClass::Other;
  return StringSwitch<AluClass>(Verb)
      .Cases({"MOV", "MOVK", "ACCVGPR", "READFIRSTLANE"}, AluClass::Move)
      .Case("CSELECT", AluClass::SelectByScc)
      .Case("CNDMASK", AluClass::SelectByMask)
      .Case("AND",
            Stem.starts_with("AND_B") ? AluClass::And : AluClass::Bitwise)
      .Cases({"NOT", "OR", "OR3", "XOR", "XNOR", "BFI", "NAND", "NOR", "ANDN2",
              "ORN2", "BITOP3"},
             AluClass::Bitwise)
      .Case("SEXT", AluClass::SignExtend)
      .Case("PACK", IsScalar ? AluClass::PackHalves : AluClass::Other)
      .Case("PERM", AluClass::PermuteBytes)
      .Case("BFE", AluClass::ExtractBits)
      .Cases({"BITCMP0", "BITCMP1"}, AluClass::TestBit)
      .Case("LSHL", Stem.contains("ADD") ? AluClass::ShiftLeftAndAdd
                                         : AluClass::ShiftLeft)
      .Cases({"LSHR", "ASHR"}, AluClass::ShiftRight)
      .Default(classifyArithmetic(Stem, Verb));
}

/// What the scalar and the vector ALU have in common.
static void describeAlu(StringRef Stem, Instruction &I) {
  StringRef Verb = Stem.split('_').first;
  I.Alu.Operation = Stem;
  // BREV and BFREV reverse bits, not sources.
  I.Alu.IsReversed = !Verb.starts_with("B") && Verb.consume_back("REV");
  I.Alu.Class = classify(Stem, Verb, I.Pipe == Unit::Scalar);
  I.Alu.IsSigned = Stem.contains("_I");
  if (Stem.starts_with("MOVREL") && !Stem.contains("_2_"))
    I.Does = Action::RelativeMove;
}

static void restrictTo(Operand &O, unsigned FirstBit, unsigned Width) {
  O.FirstBit = FirstBit;
  O.Width = Width;
}

static void restrictToHalf(Operand &O, bool High) {
  restrictTo(O, High ? 16 : 0, 16);
}

static void findVectorWidths(StringRef Stem, Instruction &I) {
  bool IsNarrow = Stem.ends_with("16") && !containsAny(Stem, {"DOT", "SAD"});
  // As in MAD_U32_U16, whose third source is as wide as its result.
  bool Widens = Stem.contains("32_");
  if (IsNarrow && !Widens && !I.IsPacked && !I.Results.empty())
    restrictToHalf(I.Results[0], I.Results[0].High);
  if (I.Does == Action::Packed && I.IsPacked)
    return;
  for (auto [N, Source] : enumerate(I.Sources)) {
    bool IsWideThird =
        N == 2 && (Widens || I.Alu.Class == AluClass::SelectByMask);
    if (Stem.starts_with("CVT_F32_UBYTE")) {
      restrictTo(Source, 8 * (Stem.back() - '0'), 8);
    } else if (I.Alu.MixesPrecision) {
      if (Source.HighForHigh)
        restrictToHalf(Source, Source.High);
    } else if (Stem.ends_with("24") && N < 2) {
      restrictTo(Source, 0, 24);
    } else if (IsNarrow && !IsWideThird) {
      restrictToHalf(Source, Source.High);
    }
  }
}

/// Contrary to the manuals, these exchange their sources before DPP acts.
static bool permutesSecondSource(const GpuInfo &Gpu, StringRef Stem) {
  if (!Stem.contains("REV_"))
    return false;
  if (Stem.starts_with("SUB"))
    return !Stem.contains("_F");
  return Stem.contains("SH") && Gpu.has(GpuFeature::DppPermutesShiftedValue);
}

static std::optional<FloatType> floatTypeNamed(StringRef Name) {
  return StringSwitch<std::optional<FloatType>>(Name)
      .Case("F32", FloatType::F32)
      .Case("F16", FloatType::F16)
      .Case("BF16", FloatType::Bf16)
      .Case("FP8", FloatType::Fp8)
      .Case("BF8", FloatType::Bf8)
      .Case("FP6", FloatType::Fp6)
      .Case("BF6", FloatType::Bf6)
      .Case("FP4", FloatType::Fp4)
      .Default(std::nullopt);
}

/// \p Words is what follows CVT_, such as SCALEF32_SR_PK_FP4_F16.
static void describeConversion(StringRef Words, Instruction &I) {
  ConversionFields Fields;
  Fields.IsScaled = Words.consume_front("SCALEF32_");
  Fields.IsStochastic = Words.consume_front("SR_");
  Fields.Alternates = Words.consume_front("2XPK16_");
  if (Fields.Alternates || Words.consume_front("PK32_"))
    Fields.Elements = 32;
  else if (Words.consume_front("PK_"))
    Fields.Elements = 2;
  std::optional<FloatType> To = floatTypeNamed(Words.split('_').first);
  std::optional<FloatType> From = floatTypeNamed(Words.split('_').second);
  if (!To || !From)
    return;
  Fields.To = *To;
  Fields.From = *From;
  Fields.Alternates |=
      Fields.Elements == 2 && From == FloatType::F32 && !Fields.IsStochastic;
  I.Conversion = Fields;
  I.Does = Action::Convert;
}

/// Without SDWA, op_sel says where in its register an 8-bit float lies.
static void selectFloat8Source(StringRef Stem, Instruction &I) {
  if (Stem.starts_with("DOT4_F32_"))
    I.Sources[2].Abs = I.Sources[2].NegForHigh;
  else if (Stem.starts_with("CVT_F32_") && I.OpSel % 4)
    I.Sources[0].Part = Select((I.OpSel & 1) << 1 | (I.OpSel & 2) >> 1);
  else if (Stem.starts_with("CVT_PK_F32_") && I.Sources[0].High)
    I.Sources[0].Part = Select::Word1;
}

void describeVector(const GpuInfo &Gpu, StringRef Stem, bool IsVop3Only,
                    Instruction &I) {
  if (Stem.consume_front("S_"))
    I.Does = Action::ScalarFloat;
  describeAlu(Stem, I);
  I.Arithmetic = describeArithmetic(Stem);
  // v_min_num is what v_min is on a GPU with GpuFeature::FixedNanRules.
  if (auto [Verb, Type] = Stem.split("_NUM_"); !Type.empty())
    I.Alu.Operation = (Verb + "_" + Type).str();
  if (startsWithAny(Stem, {"CVT_SCALEF32_", "CVT_SR_F16_", "CVT_SR_BF16_"}))
    return describeConversion(Stem.split('_').second, I);
  if (Stem.ends_with("FP8") || Stem.ends_with("BF8"))
    selectFloat8Source(Stem, I);
  if (Stem.starts_with("PK_"))
    I.Does = Action::Packed;
  if (Stem.starts_with("CMP"))
    I.Does = Action::Compare;
  if (Stem == "NOP" || Stem == "PIPEFLUSH" || Stem == "CLREXCP")
    I.Does = Action::Nothing;
  if (StringRef Predicate = Stem; Predicate.consume_front("CMPX_")) {
    I.Alu.Operation = ("CMP_" + Predicate).str();
    I.Alu.WritesExec = true;
  }
  I.Alu.CarriesOut = Stem.contains("_CO_");
  I.Alu.Accumulates = containsAny(Stem, {"MAC_", "C_I32_I"});
  I.Alu.MixesPrecision = Stem.starts_with("FMA_MIX");
  I.Alu.KeepsOtherHalf = !Gpu.has(GpuFeature::ClearsUpperHalves) ||
                         (IsVop3Only && !Stem.contains("_LEGACY_")) ||
                         Stem.starts_with("MAC_") || Stem.ends_with("K_F16");
  I.Dpp.Source = permutesSecondSource(Gpu, Stem);
  findVectorWidths(Stem, I);
}

/// s_addk_i32 is s_add_i32 with a 16-bit constant, and so on.
static void expandShortConstant(StringRef Stem, Instruction &I) {
  auto [Verb, Rest] = Stem.split('_');
  if (!Verb.consume_back("K") || !Rest.ends_with("32") || Rest.contains('B'))
    return;
  I.Alu.Operation = (Verb + "_" + Rest).str();
  uint64_t &Value = I.Sources.back().Value;
  Value = Rest.ends_with("U32") ? uint16_t(Value) : uint64_t(int16_t(Value));
}

static void describeScalarFloat(StringRef Stem, Instruction &I) {
  I.Does = Action::ScalarFloat;
  I.Alu.WritesScc = Stem.starts_with("CMP_");
  I.Alu.Accumulates = Stem.starts_with("FMAC_");
  bool TakesHigh = Stem == "CVT_HI_F32_F16";
  if (TakesHigh)
    I.Alu.Operation = "CVT_F32_F16";
  if (!Stem.ends_with("_F16"))
    return;
  for (Operand &Source : I.Sources)
    restrictToHalf(Source, Source.High = TakesHigh);
}

void describeScalar(StringRef Stem, Instruction &I) {
  describeAlu(Stem, I);
  if (containsAny(Stem, {"_F16", "_F32"}))
    return describeScalarFloat(Stem, I);
  expandShortConstant(Stem, I);
  I.Alu.Is64Bit = Stem.ends_with("64");
  I.Alu.CarriesOut = Stem == "ADD_U32" || Stem == "SUB_U32";
  I.Alu.Accumulates = startsWithAny(Stem, {"ADDK_", "MULK_", "BITSET", "CMOV"});
  I.Alu.WritesScc =
      !startsWithAny(Stem, {"MOV", "CMOV", "CSELECT", "MUL", "SEXT", "PACK",
                            "ADD_U64", "SUB_U64"});

  if (Stem.contains("EXEC_")) {
    I.Does = Stem.contains("_WREXEC_") ? Action::WriteExec : Action::SaveExec;
    I.Alu.Operation =
        (Stem.split('_').first + "_" + Stem.rsplit('_').second).str();
  } else if (Stem.starts_with("SETREG_")) {
    I.Does = Action::SetHardwareRegister;
  } else if (Stem.starts_with("SET_GPR_IDX_")) {
    I.Does = Action::SetGprIndex;
  } else if (Stem.starts_with("SENDMSG_RTN_")) {
    I.Does = Action::RequestMessage;
    I.CountedBy = WaitClass::ScalarMemory;
  } else if (Stem == "VERSION") {
    I.Does = Action::Nothing;
  } else if (I.Alu.Class == AluClass::SignExtend) {
    restrictTo(I.Sources[0], 0, Stem.ends_with("I8") ? 8 : 16);
  } else if (I.Alu.Class == AluClass::PackHalves) {
    // PACK_LH takes the low half of the first and the high half of the second.
    for (auto [Source, Letter] : zip(I.Sources, Stem.split('_').second))
      restrictToHalf(Source, Letter == 'H');
  }
}

void describeBranch(StringRef Stem, Instruction &I) {
  if (Stem.ends_with("PC_B64")) {
    I.Does = Action::IndirectJump;
    return;
  }
  int64_t Dwords = I.Sources.empty() ? 0 : int16_t(I.Sources.back().Value);
  I.Branch.Target = I.nextAddress() + 4 * Dwords;
  if (!Stem.consume_front("CBRANCH_")) {
    I.Does = Action::Jump;
    return;
  }
  I.Branch.Condition = StringSwitch<uint16_t>(Stem)
                           .StartsWith("SCC", sreg::Scc)
                           .StartsWith("VCC", sreg::Vcc)
                           .StartsWith("EXEC", sreg::Exec)
                           .Default(0);
  I.Branch.JumpsIfZero = !Stem.ends_with("NZ") && Stem != "SCC1";
  if (I.Branch.Condition)
    I.Does = Action::ConditionalJump;
  // These jump only while a debugger is attached.
  if (Stem.starts_with("CDBG"))
    I.Does = Action::Nothing;
}

/// The bits of \p Value that \p Mask selects, side by side.
static unsigned gatherBits(unsigned Value, unsigned Mask) {
  unsigned Result = 0;
  for (unsigned Next = 0; Mask; Mask &= Mask - 1)
    Result |= (Value >> std::countr_zero(Mask) & 1) << Next++;
  return Result;
}

static WaitCounts readWaitCounts(const WaitcntFields &Fields, StringRef Stem,
                                 const Instruction &I) {
  unsigned Bits = I.Sources.empty() ? 0 : uint16_t(I.Sources.back().Value);
  // Where a wait names two counters, the second has the lower bits.
  unsigned First = Bits >> 8 & 63, Second = Bits & 63;
  return StringSwitch<WaitCounts>(Stem)
      .Case("WAITCNT",
            {gatherBits(Bits, Fields.Vm), gatherBits(Bits, Fields.Lgkm)})
      .Case("WAITCNT_VMCNT", {.Vm = Bits})
      .Case("WAITCNT_LGKMCNT", {.Lgkm = Bits})
      .Case("WAIT_LOADCNT", {.Vm = Bits})
      .Case("WAIT_SAMPLECNT", {.Samples = Bits})
      .Case("WAIT_DSCNT", {.Lds = Bits})
      .Case("WAIT_KMCNT", {.Scalar = Bits})
      .Case("WAIT_LOADCNT_DSCNT", {.Vm = First, .Lds = Second})
      .Cases({"WAITCNT_VSCNT", "WAIT_STORECNT"}, {.Stores = Bits})
      .Case("WAIT_STORECNT_DSCNT", {.Lds = Second, .Stores = First})
      .Case("WAIT_IDLE", {.Vm = 0, .Lgkm = 0, .Stores = 0, .Samples = 0})
      .Default({});
}

/// A wave is taken to reach a split barrier where it waits for it. That orders
/// all that the GPU does, and also what lies between the signal and the wait.
static void describeSplitBarrier(bool Waits, Instruction &I) {
  constexpr int16_t WorkgroupBarrier = -1;
  if (int16_t(I.Sources[0].Value) == WorkgroupBarrier)
    I.Does = Waits ? Action::Barrier : Action::Nothing;
}

void describeControl(const GpuInfo &Gpu, StringRef Stem, Instruction &I) {
  if (Stem == "BARRIER_SIGNAL_IMM" || Stem == "BARRIER_WAIT")
    return describeSplitBarrier(Stem == "BARRIER_WAIT", I);
  I.Does = StringSwitch<Action>(Stem)
               .StartsWith("WAIT", Action::Wait)
               .Case("ENDPGM", Action::End)
               .Case("BARRIER", Action::Barrier)
               .Cases({"NOP", "CLAUSE", "DELAY_ALU", "SETPRIO", "INST_PREFETCH",
                       "WAKEUP", "INCPERFLEVEL", "DECPERFLEVEL", "ICACHE_INV",
                       "TTRACEDATA", "TTRACEDATA_IMM"},
                      Action::Nothing)
               .Default(Action::Other);
  // Where it has been replaced, s_waitcnt ignores its operand.
  if (Stem == "WAITCNT" && Gpu.has(GpuFeature::SplitWaitCounters))
    Stem = "WAIT_IDLE";
  I.Waits = readWaitCounts(Gpu.Architecture.Waitcnt, Stem, I);
}

} // namespace wavecc::sim
