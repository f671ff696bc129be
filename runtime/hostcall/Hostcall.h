//===- Hostcall.h - Serve a running kernel's requests to the host ---------===//
//
// HIP's device printf, assert and malloc fill in a packet, push it on a stack,
// raise an interrupt and wait until the host clears the packet's flag.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_HOSTCALL_HOSTCALL_H
#define WAVECC_RUNTIME_HOSTCALL_HOSTCALL_H

#include "runtime/machine/DeviceMemory.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Error.h"

#include <mutex>

namespace wavecc::hostcall {

/// Shared by all launches. Its buffers are made when first asked for.
class Server {
public:
  /// Device malloc refuses single requests above \p LargestBlock.
  Server(sim::DeviceMemory &Memory, uint64_t LargestBlock)
      : Memory(Memory), LargestBlock(LargestBlock) {}

  void *packetBuffer();
  /// Where the device library's allocator keeps its state.
  void *heap();
  /// Answers every packet that is ready.
  llvm::Error serve();

private:
  struct Buffer;
  using Slot = uint64_t[8];

  llvm::Error continueMessage(Slot &Request);
  llvm::Error manageMemory(Slot &Request);

  sim::DeviceMemory &Memory;
  uint64_t LargestBlock;
  std::mutex Lock;
  Buffer *Packets = nullptr;
  void *HeapState = nullptr;
  llvm::DenseSet<void *> HeapBlocks;
  llvm::DenseMap<uint64_t, std::string> OpenMessages;
  uint64_t NextMessage = 0;
};

} // namespace wavecc::hostcall

#endif // WAVECC_RUNTIME_HOSTCALL_HOSTCALL_H
