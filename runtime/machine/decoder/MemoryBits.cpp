//===- MemoryBits.cpp - The offset and the scope of an access -------------===//

#include "runtime/machine/decoder/Formats.h"
#include "runtime/machine/decoder/Mnemonics.h"

using namespace llvm;

namespace wavecc::sim {

static int32_t readOffset(const FormatLayout &Layout, const Words &Bits,
                          const Instruction &I) {
  auto Read = [&](Field Where, bool IsSigned) -> int32_t {
    uint32_t Value = Bits.field(Where.First, Where.Width);
    return IsSigned ? SignExtend32(Value, Where.Width) : Value;
  };
  switch (I.Pipe) {
  case Unit::ScalarMemory:
    return I.Name.ends_with("_IMM") ? Read(Layout.ScalarOffset, true) : 0;
  case Unit::Lds:
    return Bits.field(0, 16);
  case Unit::Buffer:
    return Read(Layout.BufferOffset, false);
  case Unit::Image:
    return 0;
  case Unit::Flat:
    return Read(Layout.FlatOffset, Layout.IsFlatOffsetSigned);
  default:
    return Read(Layout.GlobalOffset, true);
  }
}

/// The field names a compute unit, a shader engine, the device or the system.
/// A workgroup may span two compute units, and so takes the second.
static void readScopeField(Field Where, const Words &Bits, Instruction &I) {
  auto Scope = MemoryScope(Bits.field(Where.First, Where.Width));
  if (I.Does == Action::Atomic) {
    I.Memory.Scope = std::max(Scope, MemoryScope::Workgroup);
  } else if (I.Does != Action::Fence) {
    I.Memory.Scope = Scope;
  } else if (I.isVectorMemory()) {
    I.Fence.Scope = Scope;
    I.Fence.IsLocal = Scope <= MemoryScope::Workgroup;
  }
}

namespace {
struct PolicyBits {
  unsigned Glc;
  std::optional<unsigned> Scc;
  unsigned NonTemporal;
};
} // namespace

static PolicyBits policyBitsOf(const FormatLayout &Layout, Unit Pipe) {
  constexpr unsigned BufferGlc = 14;
  if (Pipe == Unit::Buffer)
    return {BufferGlc, Layout.BufferScc, Layout.BufferNonTemporal};
  if (Pipe == Unit::Image)
    return {Layout.Image.Glc, Layout.Image.Scc, Layout.Image.NonTemporal};
  return {Layout.FlatGlc, Layout.FlatScc, Layout.FlatNonTemporal};
}

/// Of a vector memory instruction, from its two bits of cache policy.
static void readVectorScope(const GpuInfo &Gpu, const Words &Bits,
                            Instruction &I) {
  using enum MemoryScope;
  PolicyBits Policy = policyBitsOf(layoutOf(Gpu), I.Pipe);
  bool Glc = Bits.bit(Policy.Glc), Scc = Policy.Scc && Bits.bit(*Policy.Scc);
  if (I.Does == Action::Atomic) {
    // Its glc only asks for the old value.
    I.Memory.Scope = Scc ? System : Device;
  } else if (Gpu.has(GpuFeature::ScopeBits)) {
    constexpr MemoryScope ByBits[2][2] = {{Wave, Workgroup}, {Device, System}};
    (I.Does == Action::Fence ? I.Fence.Scope : I.Memory.Scope) =
        ByBits[Scc][Glc];
  } else if (Glc || Scc) {
    I.Memory.Scope = Scc ? System : Device;
  }
}

void decodeMemory(const GpuInfo &Gpu, const Words &Bits, Instruction &I) {
  const FormatLayout &Layout = layoutOf(Gpu);
  I.Memory.Offset = readOffset(Layout, Bits, I);
  describeMemory(Gpu, I);
  if (I.Pipe == Unit::Image)
    readImageFields(Gpu, Bits, I);
  I.Memory.IsNonTemporal = I.isVectorMemory() && I.Does != Action::Atomic &&
                           Bits.bit(policyBitsOf(Layout, I.Pipe).NonTemporal);
  if (I.Pipe == Unit::Lds) {
    I.Memory.UsesGds = Layout.Gds && Bits.bit(*Layout.Gds);
    if (I.Does == Action::Atomic)
      I.Memory.Scope = MemoryScope::Workgroup;
  } else if (Layout.VectorScope) {
    readScopeField(I.isVectorMemory() ? *Layout.VectorScope
                                      : *Layout.ScalarScope,
                   Bits, I);
  } else if (I.Pipe != Unit::ScalarMemory) {
    readVectorScope(Gpu, Bits, I);
  } else if (Bits.bit(Layout.ScalarGlc)) {
    I.Memory.Scope = MemoryScope::Device;
  }
}

} // namespace wavecc::sim
