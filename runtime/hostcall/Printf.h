//===- Printf.h - Print what a kernel's printf sent -----------------------===//

#ifndef WAVECC_RUNTIME_HOSTCALL_PRINTF_H
#define WAVECC_RUNTIME_HOSTCALL_PRINTF_H

#include "runtime/machine/DeviceMemory.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace wavecc::hostcall {

/// Prints a hostcall message: a control word, the format and the arguments,
/// each padded to 8 bytes. Returns what printf would.
int printMessage(llvm::StringRef Message);

/// Where OpenCL's printf, and HIP's with -mprintf-kind=buffered, leave their
/// records during one launch.
class PrintfBuffer {
public:
  explicit PrintfBuffer(sim::DeviceMemory &Memory);
  PrintfBuffer(const PrintfBuffer &) = delete;
  ~PrintfBuffer() { Memory.release(Start); }

  void *address() const { return Start; }
  /// \p Formats are those of the code object's metadata.
  void print(llvm::ArrayRef<std::string> Formats) const;

private:
  struct Header {
    uint32_t Used;
    uint32_t Capacity;
  };

  sim::DeviceMemory &Memory;
  Header *Start;
};

} // namespace wavecc::hostcall

#endif // WAVECC_RUNTIME_HOSTCALL_PRINTF_H
