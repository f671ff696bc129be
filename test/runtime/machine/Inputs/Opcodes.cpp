//===- Opcodes.cpp - List what LLVM decodes and the machine refuses -------===//
//
// Tries every value of every encoding's opcode field with a few sets of
// operands, some of them random. What is accepted is also run, on registers
// full of noise, to show that no bytes can crash the machine.
//===----------------------------------------------------------------------===//

#include "test/runtime/machine/Inputs/Rig.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace wavecc;
using namespace wavecc::sim;

namespace {

class Survey : Rig {
public:
  using Rig::Rig;

  /// \p Opcode has the bits that \p Operands leaves out.
  void tryForms(uint32_t Opcode, uint32_t Operands) {
    // The second word has no scalar base, or has three vector sources.
    for (uint32_t First : {0u, 1u, 0x4000u, 0x8000u, 0x100u})
      for (uint32_t Second : {0u, 0x007f0000u, 0x007c0000u, 0x04020100u})
        tryWords({Opcode | (First & Operands), Second, 0});
    // Two vector sources, and no third.
    tryWords({Opcode, 0x00020100, 0});
    // Some packed instructions must have all of op_sel_hi set.
    tryWords({Opcode | (0x4000 & Operands), 0x1c020100, 0});
    // On gfx12, the opcodes of memory instructions reach down to bit 13.
    for (uint32_t First : {0x2000u, 0x6000u, 0xa000u, 0xc07cu, 0xe000u})
      tryWords({Opcode | (First & Operands), 0, 0});
    // Literals, SDWA and DPP, and then any first source.
    for (uint32_t Source : {0xffu, 0xf9u, 0xfau, 0xe9u, noise(), noise()})
      tryWords({Opcode | (((noise() & ~0x1ffu) | Source) & Operands), noise(),
                noise()});
  }

  void list() const {
    for (const auto &[Name, IsAccepted] : Mnemonics)
      if (!IsAccepted)
        outs() << Name << '\n';
    outs() << Mnemonics.size() << " mnemonics in all\n";
  }

private:
  uint32_t noise() { return Random() & Random(); }

  void tryWords(const Words &Code) {
    std::optional<Instruction> I = decode(Code);
    if (!I)
      return;
    std::string Text = print(Code);
    StringRef Name = StringRef(Text).split(' ').first;
    for (StringRef Suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
      Name.consume_back(Suffix);
    for (unsigned Index :
         {unsigned(sreg::Exec), unsigned(sreg::M0), noise() % sreg::Vcc})
      State->Sgpr[Index] = noise();
    Mnemonics[Name.str()] |= run(*I);
  }

  std::map<std::string, bool> Mnemonics;
};

} // namespace

int main(int, char **Arguments) {
  Survey All(*findSimulatedGpu(Arguments[1]));
  // VOP2, VOPC, SOP2 and SOPK; SOPC and SOPP; the 64-bit encodings.
  for (uint32_t High = 0; High < 0x10000; ++High)
    if (High >= 0xbf00 || High >> 9 == 0x3e || High % 0x80 == 0)
      All.tryForms(High << 16, 0xffff);
  constexpr uint32_t Vop1 = 0x7e000000, Sop1 = 0xbe800000;
  for (uint32_t Opcode = 0; Opcode < 0x100; ++Opcode) {
    All.tryForms(Vop1 | Opcode << 9, 0x01fe01ff);
    All.tryForms(Sop1 | Opcode << 8, 0x007f00ff);
  }
  // Of gfx12's barriers, only number -1 is the workgroup's.
  constexpr uint32_t SignalBarrier = 0xbe804ec1, WaitAtBarrier = 0xbf94ffff;
  All.tryForms(SignalBarrier, 0);
  All.tryForms(WaitAtBarrier, 0);
  All.list();
}
