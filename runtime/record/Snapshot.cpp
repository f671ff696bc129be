//===- Snapshot.cpp - Buffer contents, comparable between two builds ------===//

#include "runtime/record/Snapshot.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace wavecc::record {

static constexpr uint64_t PageBytes = 4096;
static constexpr size_t PagesPerQuery = 512;
static constexpr uint64_t HostPointer = 0x7fff'ffff'ffff'0001;
static constexpr uint64_t RuntimePointer = 0x7fff'ffff'ffff'0002;

static bool isInternal(const sim::Allocation &Block) {
  return Block.Kind == sim::MemoryKind::Image ||
         Block.Kind == sim::MemoryKind::Runtime;
}

/// Where Linux puts the executable with its heap, and the libraries and stacks,
/// once wavecc-run has switched address randomisation off.
static bool isInHostRange(uint64_t Word) {
  return Word - 0x5555'5555'0000 < 0xaaab'0000 ||
         Word - 0x7fff'8000'0000 < 0x8000'0000;
}

SnapshotReader::SnapshotReader(
    ArrayRef<std::shared_ptr<loader::Module>> Modules,
    const sim::DeviceMemory &Memory)
    : Modules(Modules), Memory(Memory),
      PageMap(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)) {
  for (const sim::Allocation &Block : Memory.allocations())
    if (isInternal(Block)) {
      InternalLow = std::min(InternalLow, Block.Base);
      InternalHigh = std::max(InternalHigh, Block.end());
    }
}

SnapshotReader::~SnapshotReader() { close(PageMap); }

uint64_t SnapshotReader::canonical(uint64_t Word) const {
  if (isInHostRange(Word))
    return HostPointer;
  std::optional<sim::Allocation> Block = Memory.find(Word);
  if (!Block || !isInternal(*Block))
    return Word;
  auto *Address = reinterpret_cast<const uint8_t *>(Word);
  for (const auto &Module : Modules) {
    ArrayRef<loader::Symbol> Symbols = Module->symbols();
    auto *After = std::ranges::upper_bound(Symbols, Address, {},
                                           &loader::Symbol::Address);
    if (After == Symbols.begin())
      continue;
    const loader::Symbol &Nearest = *std::prev(After);
    if (uint64_t Offset = Address - Nearest.Address; Offset < Nearest.Size)
      return xxh3_64bits(stableSymbolName(Nearest.Name)) + Offset;
  }
  return RuntimePointer;
}

/// Visits each page-sized piece of \p Buffer that is not all zero.
void SnapshotReader::forEachChunk(ArrayRef<uint8_t> Buffer,
                                  bool ZeroUntilTouched,
                                  ChunkVisitor Visit) const {
  constexpr uint64_t PresentOrSwapped = uint64_t(3) << 62;
  auto Base = reinterpret_cast<uint64_t>(Buffer.data());
  // A piece may straddle two pages.
  std::array<uint64_t, PagesPerQuery + 1> Pages;
  std::array<uint64_t, PageBytes / sizeof(uint64_t)> Words;
  bool KnowPages = false;
  for (uint64_t Offset = 0; Offset < Buffer.size(); Offset += PageBytes) {
    size_t Page = Offset / PageBytes % PagesPerQuery;
    if (!Page)
      KnowPages = ZeroUntilTouched &&
                  Buffer.size() - Offset >= PagesPerQuery * PageBytes &&
                  pread(PageMap, Pages.data(), sizeof(Pages),
                        (Base + Offset) / PageBytes * sizeof(uint64_t)) ==
                      sizeof(Pages);
    if (KnowPages && !((Pages[Page] | Pages[Page + 1]) & PresentOrSwapped))
      continue;

    size_t Size = std::min(PageBytes, Buffer.size() - Offset);
    MutableArrayRef<uint64_t> Used(Words.data(),
                                   divideCeil(Size, sizeof(uint64_t)));
    Used.back() = 0;
    std::memcpy(Used.data(), Buffer.data() + Offset, Size);
    uint64_t AnyBits = 0;
    for (uint64_t &Word : Used) {
      AnyBits |= Word;
      if (isInHostRange(Word) || (Word >= InternalLow && Word < InternalHigh))
        Word = canonical(Word);
    }
    if (AnyBits)
      Visit(Offset, {reinterpret_cast<const uint8_t *>(Words.data()), Size});
  }
}

uint64_t SnapshotReader::hash(ArrayRef<uint8_t> Buffer,
                              bool ZeroUntilTouched) const {
  uint64_t Hash = 0;
  forEachChunk(Buffer, ZeroUntilTouched,
               [&](uint64_t Offset, ArrayRef<uint8_t> Bytes) {
                 uint64_t Parts[] = {Hash, Offset, xxh3_64bits(Bytes)};
                 Hash = xxh3_64bits(
                     {reinterpret_cast<const uint8_t *>(Parts), sizeof(Parts)});
               });
  return Hash;
}

Error SnapshotReader::dump(ArrayRef<uint8_t> Buffer, bool ZeroUntilTouched,
                           StringRef Path) const {
  int File;
  std::error_code Failure = sys::fs::openFileForWrite(Path, File);
  if (Failure)
    return createFileError(Path, Failure);
  Failure = sys::fs::resize_file_sparse(File, Buffer.size());
  forEachChunk(Buffer, ZeroUntilTouched,
               [&](uint64_t Offset, ArrayRef<uint8_t> Bytes) {
                 if (pwrite(File, Bytes.data(), Bytes.size(), Offset) < 0)
                   Failure = errnoAsErrorCode();
               });
  close(File);
  return Failure ? createFileError(Path, Failure) : Error::success();
}

} // namespace wavecc::record
