//===- Rig.h - Run single instructions on one wave ------------------------===//

#ifndef WAVECC_TEST_RUNTIME_MACHINE_INPUTS_RIG_H
#define WAVECC_TEST_RUNTIME_MACHINE_INPUTS_RIG_H

#include "runtime/machine/decoder/Decoder.h"
#include "runtime/machine/semantics/Emitter.h"
#include "runtime/machine/semantics/MemoryPort.h"
#include <random>

namespace wavecc::sim {

using Words = std::array<uint32_t, 3>;

class Rig {
public:
  explicit Rig(const GpuInfo &Gpu, HostSimd Simd = availableSimd())
      : Gpu(Gpu), Simd(Simd) {
    State->Lanes = Gpu.waveSize();
    State->UpperLanes = Gpu.waveSize() == 64 ? ~0u : 0;
    State->Lds = Lds.data();
    State->LdsBytes = Lds.size();
    State->Port = &Port;
  }

  std::optional<Instruction> decode(const Words &Code) const {
    return Disassembler.decode(bytesOf(Code), 0);
  }
  std::string print(const Words &Code) const {
    return Disassembler.print(bytesOf(Code), 0);
  }

  /// Returns false if the machine refuses the instruction.
  bool run(const Instruction &I) {
    constexpr Mode KeepDenormals = {0x3f0};
    CodeBlock Code;
    ConstantPool Constants;
    Emitter E(Gpu, Gpu.waveSize(), Simd, 0, KeepDenormals, Constants, Code);
    E.append(I);
    E.finish();
    Code.Steps[0].Run(*State, Code.Steps.data());
    return Code.How != Exit::Unsupported;
  }

  const GpuInfo &Gpu;
  const HostSimd Simd;
  std::mt19937 Random{Gpu.Product.ClockMHz};
  std::unique_ptr<Wave> State = std::make_unique<Wave>();

private:
  static llvm::ArrayRef<uint8_t> bytesOf(const Words &Code) {
    return {reinterpret_cast<const uint8_t *>(Code.data()), sizeof Code};
  }

  Decoder Disassembler{Gpu, Gpu.waveSize()};
  DeviceMemory Memory;
  Accessor By;
  MemoryPort Port{Memory, By, {}, true};
  std::array<uint8_t, 4096> Lds = {};
};

} // namespace wavecc::sim

#endif
