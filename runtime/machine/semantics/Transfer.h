//===- Transfer.h - What the fast and the slow memory paths share ---------===//

#ifndef WAVECC_RUNTIME_MACHINE_SEMANTICS_TRANSFER_H
#define WAVECC_RUNTIME_MACHINE_SEMANTICS_TRANSFER_H

#include "runtime/machine/semantics/MemoryPort.h"
#include "runtime/machine/semantics/Simd.h"

namespace wavecc::sim {

/// Accessed through a volatile pointer, the dwords move in one piece. Kernels
/// rely on that when they publish a flag together with a value.
template <unsigned Count>
WAVECC_INLINE void copyDwords(void *To, const void *From) {
  *static_cast<volatile Dwords<Count> *>(To) =
      *static_cast<const volatile Dwords<Count> *>(From);
}

WAVECC_INLINE void copyWhole(void *To, const void *From, unsigned Bytes) {
  if (Bytes == 4)
    copyDwords<1>(To, From);
  else if (Bytes == 8)
    copyDwords<2>(To, From);
  else if (Bytes == 16)
    copyDwords<4>(To, From);
  else
    std::memcpy(To, From, Bytes);
}

WAVECC_INLINE uint8_t *scratchAddress(Wave &W, U32 Offset, unsigned Lane) {
  return reinterpret_cast<uint8_t *>(&W.Scratch[Offset / 4][Lane]) + Offset % 4;
}

// The slow paths, which take any mixture of addresses and find the faults.
void transferByLane(Wave &W, const Step &S, U64 Lanes);
void loadScalarCarefully(Wave &W, const Step &S);

/// Where one lane's element lies. In LDS and scratch, the address is an offset.
struct LaneBytes {
  Space Where;
  Range Bytes;
};

// These tell what a step is about to access, and report no fault.

/// The range is empty if the lane accesses nothing. Of a pair, the first.
LaneBytes bytesOfLane(Wave &W, const Step &S, unsigned Lane);
Range bytesOfScalarLoad(Wave &W, const Step &S);

/// The four dwords that the ISA manuals call a buffer resource, or V#.
struct BufferDescriptor {
  U64 Base;
  U32 Stride;
  U32 Records;
  bool AddsLane;

  explicit BufferDescriptor(const U32 *Words)
      : Base(Words[0] | U64(Words[1] & 0xffff) << 32),
        Stride(Words[1] >> 16 & 0x3fff), Records(Words[2]),
        AddsLane(Words[3] >> 23 & 1) {}

  /// An element's address, and how many bytes from there are in the buffer.
  std::pair<U64, U32> locate(U64 Index, U32 Offset, U32 ScalarOffset) const {
    // The scalar offset counts towards the size, and their sum does not wrap.
    U64 Start = U64(ScalarOffset) + Offset;
    U64 Address = Base + Index * Stride + Start;
    if (Stride)
      return {Address, Index < Records ? ~0u : 0};
    return {Address, Start < Records ? Records - Start : 0};
  }

  /// Whether it derives from ScratchDescriptor.
  bool isScratch() const { return AddsLane; }
  /// The base and the scalar offset count the bytes of all lanes together.
  U32 scratchOffset(U32 ScalarOffset, unsigned Lanes) const {
    return (Base + ScalarOffset) >> std::countr_zero(Lanes);
  }
};

} // namespace wavecc::sim

#endif
