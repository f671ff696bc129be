//===- Linker.h - Link bitcode into a code object -------------------------===//

#ifndef WAVECC_DRIVER_RTC_LINKER_H
#define WAVECC_DRIVER_RTC_LINKER_H

#include "support/compile/Compiler.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <hip/hiprtc.h>

namespace wavecc::rtc {

class Linker {
public:
  /// Returns false if a value is missing. As in ROCm, options that only CUDA
  /// has are accepted and have no effect.
  bool setOptions(llvm::ArrayRef<hiprtcJIT_option> Names,
                  llvm::ArrayRef<void *> Values);

  /// Bitcode, IR as text, a bundle of bitcode, or an archive of those.
  void add(compile::File Input) { Inputs.push_back(std::move(Input)); }

  /// Replaces the code, and fills the program's buffers for logs.
  bool link();

  std::string Code;

private:
  struct LogBuffer {
    char *Text = nullptr;
    size_t Size = 0;

    void fill(llvm::StringRef Log) const;
  };

  llvm::Expected<compile::Request> makeRequest() const;

  std::vector<compile::File> Inputs;
  std::vector<std::string> Flags;
  unsigned Level = 3;
  LogBuffer InfoLog, ErrorLog;
};

} // namespace wavecc::rtc

#endif // WAVECC_DRIVER_RTC_LINKER_H
