//===- Transfer.cpp - Copies, fills and single words ----------------------===//

#include "runtime/device/Transfer.h"
#include "runtime/device/Platform.h"
#include "runtime/machine/TouchedMemory.h"

#include "llvm/Support/MathExtras.h"

#include <cstring>
#include <sys/mman.h>

using llvm::SaturatingMultiplyAdd;

namespace wavecc::device {
namespace {

/// From this size on, zeroing gives the pages back instead of touching them.
constexpr uint64_t LazyZeroBytes = 16 << 20;
/// A copy of that size looks for runs of zeros that are this long.
constexpr uint64_t SparseChunkBytes = 1 << 20;

enum class Place { Pageable, Allocated, Invalid };

/// Where the \p Size bytes at \p Offset from \p Base lie.
Place placeOf(Platform &Parent, const void *Base, uint64_t Offset,
              uint64_t Size) {
  if (std::optional<sim::Allocation> Block = Parent.Memory.find(Base)) {
    uint64_t Room = Block->end() - reinterpret_cast<uint64_t>(Base);
    bool Fits = Offset <= Room && Size <= Room - Offset;
    return Fits ? Place::Allocated : Place::Invalid;
  }
  if (!Base || Parent.Buffers.isAmongBuffers(Base))
    return Place::Invalid;
  return Place::Pageable;
}

/// From the first row of \p Side. It saturates.
uint64_t rowOffset(const CopyRegion &Side, uint64_t Row, uint64_t Slice) {
  return llvm::SaturatingMultiply(
      SaturatingMultiplyAdd(Slice, Side.RowsPerSlice, Row), Side.RowPitch);
}

Place placeOf(Platform &Parent, const CopyRegion &Side, const Copy &Work) {
  uint64_t LastRow = rowOffset(Side, Work.Rows - 1, Work.Slices - 1);
  return placeOf(Parent, Side.Base, Side.Offset,
                 llvm::SaturatingAdd(LastRow, Work.RowBytes));
}

/// Whether \p Size bytes at \p Start are better left uncommitted while zero.
bool mayStaySparse(const sim::DeviceMemory &Memory, const uint8_t *Start,
                   uint64_t Size) {
  if (Size < LazyZeroBytes)
    return false;
  std::optional<sim::Allocation> Block = Memory.find(Start);
  return Block && Block->Kind != sim::MemoryKind::Registered &&
         Block->Pages == sim::Backing::Private;
}

void zeroByDiscarding(uint8_t *Start, uint64_t Size) {
  uint64_t Head =
      std::min(-reinterpret_cast<uint64_t>(Start) % PageBytes, Size);
  uint64_t Pages = llvm::alignDown(Size - Head, PageBytes);
  if (madvise(Start + Head, Pages, MADV_DONTNEED))
    Pages = 0;
  std::memset(Start, 0, Head);
  std::memset(Start + Head + Pages, 0, Size - Head - Pages);
}

void copyRow(const sim::DeviceMemory &Memory, uint8_t *To, const uint8_t *From,
             uint64_t Size) {
  bool Overlap = To < From + Size && From < To + Size;
  if (Overlap || !mayStaySparse(Memory, To, Size)) {
    std::memmove(To, From, Size);
    return;
  }
  for (uint64_t Done = 0; Done < Size; Done += SparseChunkBytes) {
    uint64_t Length = std::min(SparseChunkBytes, Size - Done);
    const uint8_t *Chunk = From + Done;
    if (*Chunk || std::memcmp(Chunk, Chunk + 1, Length - 1) != 0)
      std::memcpy(To + Done, Chunk, Length);
    else
      zeroByDiscarding(To + Done, Length);
  }
}

template <typename T> void repeat(uint8_t *Start, size_t Count, T Value) {
  for (size_t Index = 0; Index < Count; ++Index)
    std::memcpy(Start + Index * sizeof(T), &Value, sizeof(T));
}

/// A graph may outlive a buffer, and so may work that waits in a queue.
llvm::Error useAfterFree(const Platform &Parent, llvm::StringRef Command) {
  if (Parent.Settings.NoChecks)
    return llvm::Error::success();
  return llvm::make_error<sim::Fault>(
      sim::FaultKind::BadAccess,
      "a " + Command.str() +
          " in a graph or stream uses memory that was freed");
}

/// Rows come in rising order, unless the slices of a copy overlap.
void addRow(std::vector<sim::TouchedSpan> &Spans, uint64_t Begin,
            uint64_t Bytes) {
  if (!Spans.empty() && Begin <= Spans.back().End)
    Spans.back().End = std::max(Spans.back().End, Begin + Bytes);
  else
    Spans.push_back({Begin, Begin + Bytes});
}

/// Calls \p Access with an atomic reference to the word.
template <typename Function>
auto accessWord(const WordValue &Word, Function Access) {
  assert((Word.Bytes == sizeof(uint32_t) || Word.Bytes == sizeof(uint64_t)) &&
         reinterpret_cast<uintptr_t>(Word.Address) % Word.Bytes == 0 &&
         "not an aligned word");
  if (Word.Bytes == sizeof(uint32_t))
    return Access(std::atomic_ref(*static_cast<uint32_t *>(Word.Address)));
  return Access(std::atomic_ref(*static_cast<uint64_t *>(Word.Address)));
}

} // namespace

bool isValid(Platform &Parent, const Copy &Work) {
  if (Work.isEmpty())
    return true;
  Place From = placeOf(Parent, Work.From, Work);
  Place To = placeOf(Parent, Work.To, Work);
  if (From == Place::Invalid || To == Place::Invalid)
    return false;
  return Work.MayBeHostToHost || From == Place::Allocated ||
         To == Place::Allocated;
}

bool isValid(Platform &Parent, const Fill &Work) {
  assert((Work.ElementBytes == 1 || Work.ElementBytes == 2 ||
          Work.ElementBytes == 4) &&
         "no fill has elements of this size");
  if (Work.isEmpty())
    return true;
  auto RowBytes =
      llvm::SaturatingMultiply<uint64_t>(Work.RowElements, Work.ElementBytes);
  if (Work.Rows > 1 && RowBytes > Work.RowPitch)
    return false;
  uint64_t Span = SaturatingMultiplyAdd(Work.Rows - 1, Work.RowPitch, RowBytes);
  return placeOf(Parent, Work.To, 0, Span) == Place::Allocated;
}

llvm::Error execute(Platform &Parent, const Copy &Work) {
  if (Work.isEmpty())
    return llvm::Error::success();
  if (!isValid(Parent, Work))
    return useAfterFree(Parent, "copy");
  for (uint64_t Slice = 0; Slice < Work.Slices; ++Slice)
    for (uint64_t Row = 0; Row < Work.Rows; ++Row) {
      auto RowOf = [&](const CopyRegion &Side) {
        return static_cast<uint8_t *>(Side.Base) + Side.Offset +
               rowOffset(Side, Row, Slice);
      };
      if (Parent.Shadows)
        Parent.Shadows->copy(RowOf(Work.To), RowOf(Work.From), Work.RowBytes);
      copyRow(Parent.Memory, RowOf(Work.To), RowOf(Work.From), Work.RowBytes);
    }
  return llvm::Error::success();
}

llvm::Error execute(Platform &Parent, const Fill &Work) {
  if (Work.isEmpty())
    return llvm::Error::success();
  if (!isValid(Parent, Work))
    return useAfterFree(Parent, "memset");
  uint64_t RowBytes = Work.RowElements * Work.ElementBytes;
  for (uint64_t Row = 0; Row < Work.Rows; ++Row) {
    uint8_t *Start = static_cast<uint8_t *>(Work.To) + Row * Work.RowPitch;
    if (Parent.Shadows)
      Parent.Shadows->initialise(Start, RowBytes);
    if (!Work.Value && mayStaySparse(Parent.Memory, Start, RowBytes))
      zeroByDiscarding(Start, RowBytes);
    else if (Work.ElementBytes == sizeof(uint8_t))
      std::memset(Start, static_cast<uint8_t>(Work.Value), RowBytes);
    else if (Work.ElementBytes == sizeof(uint16_t))
      repeat<uint16_t>(Start, Work.RowElements, Work.Value);
    else
      repeat<uint32_t>(Start, Work.RowElements, Work.Value);
  }
  return llvm::Error::success();
}

sim::TouchedMemory touchedBy(Platform &Parent, const Copy &Work) {
  sim::TouchedMemory Touched;
  for (auto [Side, How] : {std::pair(Work.From, sim::Touch::Load),
                           std::pair(Work.To, sim::Touch::Store)}) {
    if (Work.isEmpty() || placeOf(Parent, Side, Work) != Place::Allocated)
      continue;
    uint64_t First = reinterpret_cast<uint64_t>(Side.Base) + Side.Offset;
    for (uint64_t Slice = 0; Slice < Work.Slices; ++Slice)
      for (uint64_t Row = 0; Row < Work.Rows; ++Row)
        addRow(Touched[How], First + rowOffset(Side, Row, Slice),
               Work.RowBytes);
  }
  return Touched;
}

sim::TouchedMemory touchedBy(const Fill &Work) {
  sim::TouchedMemory Touched;
  for (uint64_t Row = 0; Row < Work.Rows && !Work.isEmpty(); ++Row)
    addRow(Touched[sim::Touch::Store],
           reinterpret_cast<uint64_t>(Work.To) + Row * Work.RowPitch,
           Work.RowElements * Work.ElementBytes);
  return Touched;
}

void store(const WordValue &Work) {
  accessWord(Work, [&](auto Word) { Word.store(Work.Value); });
}

bool holds(const WordCondition &Work) {
  uint64_t Seen =
      accessWord(Work, [](auto Word) -> uint64_t { return Word.load(); });
  switch (Work.Test) {
  case WordCondition::Relation::AtLeast:
    return (Seen & Work.Mask) >= Work.Value;
  case WordCondition::Relation::Equal:
    return (Seen & Work.Mask) == Work.Value;
  case WordCondition::Relation::AnyBitSetInBoth:
    return Seen & Work.Value & Work.Mask;
  case WordCondition::Relation::AnyBitClearInBoth:
    return ~(Seen | Work.Value) & Work.Mask;
  }
}

} // namespace wavecc::device
