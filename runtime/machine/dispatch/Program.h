//===- Program.h - The blocks of a code object, made when first reached ---===//

#ifndef WAVECC_RUNTIME_MACHINE_DISPATCH_PROGRAM_H
#define WAVECC_RUNTIME_MACHINE_DISPATCH_PROGRAM_H

#include "runtime/machine/Counters.h"
#include "runtime/machine/semantics/Emitter.h"
#include <atomic>
#include <mutex>

namespace wavecc::sim {

struct LinkedBlock : Block {
  /// The ELF address of the first instruction.
  uint64_t Address = 0;
  Mode EntryMode;
  /// Unique in the process.
  uint64_t Id = 0;
  /// It may start a load or leave one to be waited for.
  bool TouchesMemory = false;
  /// How much of a time slice it uses up.
  int32_t Weight = 0;
  Counters Cost;
  /// The blocks at Targets, once a wave has gone there.
  mutable std::atomic<const LinkedBlock *> Next[2] = {};
};

/// May be used by several threads at once.
class Program {
public:
  Program(const Target &Gpu, llvm::ArrayRef<uint8_t> Image, llvm::StringRef Elf)
      : Gpu(Gpu), Image(Image), Elf(Elf) {}

  const LinkedBlock &blockAt(uint64_t Address, Mode Entry, unsigned Lanes);

  const LinkedBlock &successor(const LinkedBlock &B, bool Which,
                               unsigned Lanes) {
    const LinkedBlock *Next = B.Next[Which].load(std::memory_order_acquire);
    if (!Next) [[unlikely]] {
      Next = &blockAt(B.Targets[Which], B.ExitMode, Lanes);
      B.Next[Which].store(Next, std::memory_order_release);
    }
    return *Next;
  }

  uint64_t loadAddress() const {
    return reinterpret_cast<uint64_t>(Image.data());
  }

  const Target &Gpu;
  const llvm::ArrayRef<uint8_t> Image;
  const llvm::StringRef Elf;

private:
  void translate(LinkedBlock &B, unsigned Lanes);

  std::mutex Lock;
  ConstantPool Constants;
  std::map<std::tuple<uint64_t, uint32_t, unsigned>, LinkedBlock> Blocks;
};

} // namespace wavecc::sim

#endif
