//===- Program.cpp - The blocks of a code object, made when first reached -===//

#include "runtime/machine/dispatch/Program.h"
#include "runtime/machine/CodeImage.h"
#include "runtime/machine/observers/Probes.h"
#include "runtime/machine/semantics/DeadHalves.h"
#include "support/CodeObject.h"
#include <atomic>

namespace wavecc::sim {

/// Blocks overlap where a branch enters the middle of another, so long ones are
/// cut at common addresses.
constexpr uint64_t BlockSpan = 4096;

/// Which dwords of \p Load's result the rest of its block reads.
static uint8_t findUsedDwords(const CodeBlock &B, const Instruction &Load) {
  if (Load.Results.empty())
    return 0;
  unsigned Used = 0, Live = ~0u;
  auto Touched = [&](llvm::ArrayRef<Operand> Operands) {
    unsigned Dwords = 0;
    Operand Dword = Load.Results[0];
    Dword.Dwords = 1;
    for (unsigned N = 0; N < Load.Results[0].Dwords; ++N, ++Dword.Index)
      for (const Operand &O : Operands)
        Dwords |= O.overlaps(Dword) << N;
    return Dwords;
  };
  for (const Instruction &I : B.Instructions) {
    if (I.Address <= Load.Address)
      continue;
    Used |= Touched(I.Sources) & Live;
    Live &= ~Touched(I.Results);
  }
  return Used;
}

void Program::translate(TranslatedBlock &B, const TranslationOptions &Options) {
  DecodedImage &Instructions = Decodings.at(Options.Lanes).Instructions;
  Emitter E(Gpu, Options.Lanes, Options.Simd, loadAddress(), B.EntryMode,
            Constants, B);
  E.HasSramEcc = allowsSramEcc(Elf);
  ProbeInserter Probes(Options.Probed);
  E.Probes = &Probes;
  B.Targets[0] = B.Address;
  auto IsInSpan = [&](uint64_t At) {
    return At / BlockSpan == B.Address / BlockSpan;
  };
  for (bool Continues = true; Continues && IsInSpan(B.Targets[0]);) {
    std::vector<Instruction> Run;
    for (uint64_t Next = B.Targets[0];
         IsInSpan(Next) && (Run.empty() || staysOnCourse(Run.back()));
         Next = Run.back().nextAddress()) {
      const Instruction *I = Instructions.at(Next);
      if (!I)
        break;
      Run.push_back(*I);
    }
    if (Run.empty()) {
      B.How = Exit::Undecodable;
      break;
    }
    if (!E.CurrentMode.indexesAny())
      findDeadHalves(Run);
    Continues = llvm::all_of(
        Run, [&](Instruction &I) { return E.append(std::move(I)); });
  }
  E.finish();
  for (MemoryOp &Op : B.MemoryOps)
    if (Op.Kind == Access::Load && Op.Source->Pipe != Unit::ScalarMemory &&
        !Op.Source->movesTexels())
      Op.UsedDwords = findUsedDwords(B, *Op.Source);

  static std::atomic<uint64_t> LastId;
  B.Id = ++LastId;
  B.Cost = costOf(B, Gpu, Options.Lanes);
}

const TranslatedBlock &Program::blockAt(uint64_t Address, Mode Entry,
                                        const TranslationOptions &Options) {
  std::lock_guard Guard(Lock);
  auto [It, IsNew] = Blocks.try_emplace({Address, Entry.Bits, Options});
  TranslatedBlock &B = It->second;
  if (IsNew) {
    B.Address = Address;
    B.EntryMode = Entry;
    translate(B, Options);
  }
  return B;
}

Program::Decoding &Program::decodingFor(unsigned Lanes) {
  std::lock_guard Guard(Lock);
  return Decodings.try_emplace(Lanes, *this, Lanes).first->second;
}

CodeImage::CodeImage(std::unique_ptr<Program> Code) : Code(std::move(Code)) {}
CodeImage::~CodeImage() = default;

llvm::Expected<std::unique_ptr<CodeImage>>
CodeImage::create(const GpuInfo &T, llvm::ArrayRef<uint8_t> Loaded,
                  llvm::StringRef Elf) {
  if (Loaded.empty())
    return llvm::createStringError("the code object loads nothing");
  return std::unique_ptr<CodeImage>(
      new CodeImage(std::make_unique<Program>(T, Loaded, Elf)));
}

} // namespace wavecc::sim
