//===- Program.h - The blocks of a code object, made when first reached ---===//

#ifndef WAVECC_RUNTIME_MACHINE_DISPATCH_PROGRAM_H
#define WAVECC_RUNTIME_MACHINE_DISPATCH_PROGRAM_H

#include "runtime/machine/counters/Cost.h"
#include "runtime/machine/semantics/Emitter.h"
#include <mutex>

namespace wavecc::sim {

struct PlacedBlock : Block {
  /// The ELF address of the first instruction.
  uint64_t Address = 0;
  Mode EntryMode;
  /// Unique in the process.
  uint64_t Id = 0;
  Counters Executed;
  CycleTerms Issue;
};

/// May be used by several threads at once.
class Program {
public:
  Program(const Target &Gpu, llvm::ArrayRef<uint8_t> Image, llvm::StringRef Elf)
      : Gpu(Gpu), Image(Image), Elf(Elf) {}

  const PlacedBlock &blockAt(uint64_t Address, Mode Entry, unsigned Lanes);

  uint64_t loadAddress() const {
    return reinterpret_cast<uint64_t>(Image.data());
  }

  const Target &Gpu;
  const llvm::ArrayRef<uint8_t> Image;
  const llvm::StringRef Elf;

private:
  void translate(PlacedBlock &B, unsigned Lanes);

  std::mutex Lock;
  ConstantPool Constants;
  std::map<std::tuple<uint64_t, uint32_t, unsigned>, PlacedBlock> Blocks;
};

} // namespace wavecc::sim

#endif
