//===- Decoder.h - From bytes to instructions -----------------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_DECODER_DECODER_H
#define WAVECC_RUNTIME_MACHINE_DECODER_DECODER_H

#include "runtime/machine/Target.h"
#include "runtime/machine/decoder/Instruction.h"
#include <memory>
#include <optional>
#include <string>

namespace wavecc::sim {

class Decoder {
public:
  /// The decoder for a target and wave size, which any thread may use.
  static const Decoder &get(const Target &T, unsigned Lanes);

  /// Returns nothing if no instruction starts at \p Address of \p Image.
  std::optional<Instruction> decode(llvm::ArrayRef<uint8_t> Image,
                                    uint64_t Address) const;

  /// The instruction in assembly language.
  std::string print(llvm::ArrayRef<uint8_t> Image, uint64_t Address) const;

private:
  struct Disassembler;

  Decoder(const Target &T, unsigned Lanes);

  const Target &Gpu;
  std::unique_ptr<Disassembler> Mc;
};

} // namespace wavecc::sim

#endif
