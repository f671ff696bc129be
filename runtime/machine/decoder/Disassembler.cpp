//===- Disassembler.cpp - LLVM's disassembler, safe for any bytes ---------===//

#include "runtime/machine/decoder/Disassembler.h"
#include "runtime/machine/decoder/Formats.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace wavecc::sim {

/// LLVM decodes these SDWA instructions, but its printer crashes on them.
static bool hasReservedSelect(StringRef Name, ArrayRef<uint8_t> Bytes) {
  // Each of these bytes begins with a Select. UnusedBits follows the result's.
  constexpr unsigned Result = 5, FirstSource = 6, SecondSource = 7;
  auto IsReserved = [&](unsigned Byte) {
    return Select(Bytes[Byte] % 8) > Select::Dword;
  };
  return Name.contains("_sdwa") &&
         (IsReserved(FirstSource) || IsReserved(SecondSource) ||
          (!Name.starts_with("V_CMP") &&
           (IsReserved(Result) ||
            UnusedBits(Bytes[Result] >> 3 & 3) > UnusedBits::Preserve)));
}

/// LLVM's disassembler crashes on s_barrier_signal and its kin with a literal.
/// Before gfx12, their opcodes mean nothing.
static bool namesBarrierByLiteral(ArrayRef<uint8_t> Bytes) {
  constexpr uint8_t Literal = 0xff, FirstOpcode = 0x4e, LastOpcode = 0x57;
  return support::endian::read32le(Bytes.data()) >> 23 == Sop1Prefix &&
         Bytes[0] == Literal && Bytes[1] >= FirstOpcode &&
         Bytes[1] <= LastOpcode;
}

/// It also crashes on v_mfma_*_f8f6f4, scaled or not, unless each factor could
/// be eight vector registers.
static bool lacksRoomForFactors(ArrayRef<uint8_t> Bytes) {
  constexpr uint32_t LoadScale = 0xd3ac, Small = 0xd3ad, Large = 0xd3ae;
  auto OpcodeOf = [](uint64_t Bits) { return uint32_t(Bits) >> 16; };
  uint64_t Bits = support::endian::read64le(Bytes.data());
  if (OpcodeOf(Bits) == LoadScale)
    Bits = support::endian::read64le(Bytes.data() + sizeof Bits);
  auto Fits = [&](unsigned First) {
    constexpr unsigned FirstVgpr = 256, Vgprs = 256, Widest = 8;
    unsigned Code = Bits >> First & 0x1ff;
    return Code >= FirstVgpr && Code - FirstVgpr + Widest <= Vgprs;
  };
  return (OpcodeOf(Bits) == Small || OpcodeOf(Bits) == Large) &&
         !(Fits(32) && Fits(41));
}

/// These have more words than any other, and no literal.
static bool mayBeLonger(StringRef Name) {
  return Name.starts_with("V_MFMA_SCALE_") || Name.starts_with("IMAGE_");
}

Disassembler::Disassembler(const GpuInfo &Gpu, unsigned Lanes)
    : LongestInstruction(layoutOf(Gpu).LongestInstruction) {
  assert((Lanes == 64 || Lanes == Gpu.waveSize()) && "no such wave size");
  // LLVM's registry is the process's, and has no lock.
  static std::once_flag Registered;
  std::call_once(Registered, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
  });
  std::string Ignored;
  Backend = TargetRegistry::lookupTarget(Hsa, Ignored);
  Registers.reset(Backend->createMCRegInfo(Hsa));
  Opcodes.reset(Backend->createMCInstrInfo());
  std::string Features = "+wavefrontsize" + std::to_string(Lanes);
  if (Gpu.has(GpuFeature::HalfRegisters))
    Features += ",+real-true16";
  Subtarget.reset(Backend->createMCSubtargetInfo(Hsa, Gpu.Name, Features));
  Context =
      std::make_unique<MCContext>(Hsa, &Asm, Registers.get(), Subtarget.get());
  Reader.reset(Backend->createMCDisassembler(*Subtarget, *Context));
}

uint64_t Disassembler::read(ArrayRef<uint8_t> Image, uint64_t Address,
                            MCInst &Inst) {
  if (Address >= Image.size() || Address % 4)
    return 0;
  ArrayRef<uint8_t> Rest = Image.drop_front(Address);
  std::array<uint8_t, RoomyAsmInfo::Bytes> Padded = {};
  copy(Rest.take_front(Padded.size()), Padded.begin());
  std::lock_guard Guard(Lock);
  uint64_t Size = 0;
  bool IsValid = !namesBarrierByLiteral(Padded) &&
                 !lacksRoomForFactors(Padded) &&
                 Reader->getInstruction(Inst, Size, Padded, Address, nulls()) !=
                     MCDisassembler::Fail &&
                 Size <= Rest.size() &&
                 (Size <= LongestInstruction ||
                  mayBeLonger(Opcodes->getName(Inst.getOpcode()))) &&
                 !hasReservedSelect(Opcodes->getName(Inst.getOpcode()), Padded);
  return IsValid ? Size : 0;
}

std::string Disassembler::print(const MCInst &Inst, uint64_t Address) const {
  std::unique_ptr<MCInstPrinter> Printer(
      Backend->createMCInstPrinter(Hsa, 0, Asm, *Opcodes, *Registers));
  std::string Text;
  raw_string_ostream OS(Text);
  Printer->printInst(&Inst, Address, "", *Subtarget, OS);
  return StringRef(Text).trim().str();
}

} // namespace wavecc::sim
