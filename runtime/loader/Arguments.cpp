//===- Arguments.cpp - Lay out a kernel's argument block ------------------===//

#include "runtime/loader/Arguments.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;

namespace wavecc::loader {

static size_t numberWidth(const KernelArgument &Argument) {
  return std::min<size_t>(Argument.Size, sizeof(uint64_t));
}

static void setNumber(ArgumentBlock &Block, const KernelArgument &Argument,
                      uint64_t Value) {
  std::memcpy(Block.data() + Argument.Offset, &Value, numberWidth(Argument));
}

static uint64_t volume(const std::array<uint32_t, 3> &Sizes) {
  return SaturatingMultiply<uint64_t>(uint64_t(Sizes[0]) * Sizes[1], Sizes[2]);
}

uint64_t LaunchShape::blockCount() const { return volume(blocks()); }
uint64_t LaunchShape::blockThreads() const { return volume(Block); }

std::optional<ArgumentBlock> packArguments(const KernelMetadata &Kernel,
                                           void *const *Pointers,
                                           const void *Packed) {
  ArgumentBlock Block(Kernel.KernargBytes);
  for (const KernelArgument &Argument : Kernel.Arguments) {
    if (Argument.isHidden())
      continue;
    const void *Source = nullptr;
    if (Pointers)
      Source = *Pointers++;
    else if (Packed)
      Source = static_cast<const char *>(Packed) + Argument.Offset;
    if (!Source)
      return std::nullopt;
    std::memcpy(Block.data() + Argument.Offset, Source, Argument.Size);
  }
  return Block;
}

static bool isLocal(const KernelArgument &Argument) {
  return Argument.Kind == "dynamic_shared_pointer";
}

bool hasLocalArguments(const KernelMetadata &Kernel) {
  return any_of(Kernel.Arguments, isLocal);
}

uint64_t placeLocalArguments(const KernelMetadata &Kernel,
                             ArgumentBlock &Block) {
  uint64_t End = Kernel.LdsBytes;
  for (const KernelArgument &Argument : Kernel.Arguments) {
    if (!isLocal(Argument))
      continue;
    uint32_t Size = 0;
    std::memcpy(&Size, Block.data() + Argument.Offset,
                std::min<size_t>(Argument.Size, sizeof(Size)));
    End = alignTo(End, std::max(Argument.PointeeAlign, 1U));
    setNumber(Block, Argument, End);
    End += Size;
  }
  return End - Kernel.LdsBytes;
}

void setHiddenArguments(const KernelMetadata &Kernel, const LaunchShape &Shape,
                        uint32_t DynamicLdsBytes,
                        function_ref<void *(Service)> Provide,
                        ArgumentBlock &Block) {
  auto Buffer = [&](Service Wanted) {
    return reinterpret_cast<uint64_t>(Provide(Wanted));
  };
  auto ValueOf = [&](StringRef Kind) -> uint64_t {
    if (Kind.ends_with("_x") || Kind.ends_with("_y") || Kind.ends_with("_z")) {
      unsigned Axis = Kind.back() - 'x';
      Kind = Kind.drop_back(2);
      // A partial last block is not counted: it is the remainder.
      if (Kind == "hidden_block_count")
        return Shape.Grid[Axis] / Shape.Block[Axis];
      if (Kind == "hidden_remainder")
        return Shape.Grid[Axis] % Shape.Block[Axis];
      if (Kind == "hidden_global_offset")
        return Shape.Offset[Axis];
      return Kind == "hidden_group_size" ? Shape.Block[Axis] : 0;
    }
    if (Kind == "hidden_grid_dims")
      return Shape.Dimensions;
    if (Kind == "hidden_dynamic_lds_size")
      return DynamicLdsBytes;
    if (Kind == "hidden_printf_buffer")
      return Buffer(Service::Printf);
    if (Kind == "hidden_hostcall_buffer")
      return Buffer(Service::Hostcall);
    if (Kind == "hidden_heap_v1")
      return Buffer(Service::Heap);
    return Kind == "hidden_multigrid_sync_arg" ? Buffer(Service::GridSync) : 0;
  };
  for (const KernelArgument &Argument : Kernel.Arguments)
    if (Argument.isHidden())
      setNumber(Block, Argument, ValueOf(Argument.Kind));
}

} // namespace wavecc::loader
