//===- SharedPages.cpp - Memory at several addresses or in several processes =//

#include "runtime/device/SharedPages.h"
#include "runtime/device/Buffers.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace wavecc::device {
namespace {

/// They keep a file's size, so no mapping of it can reach past its end. They
/// also tell the simulator's files from whatever else a stale handle names.
constexpr int Seals = F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW;

int createFile(uint64_t Size) {
  int File = memfd_create("wavecc-memory", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (File < 0 ||
      (!ftruncate(File, off_t(Size)) && !fcntl(File, F_ADD_SEALS, Seals)))
    return File;
  close(File);
  return -1;
}

/// Zero if the simulator did not make \p File.
uint64_t sizeOf(int File) {
  struct stat Status = {};
  if (fcntl(File, F_GET_SEALS) != Seals || fstat(File, &Status))
    return 0;
  return Status.st_size;
}

/// Holds the pages that this process shares in place, each at its address. So
/// two small buffers on one page can both be shared.
int mirrorFile() {
  constexpr uint64_t AddressSpaceBytes = uint64_t(1) << 47;
  static pid_t Owner = 0;
  static int File = -1;
  if (std::exchange(Owner, getpid()) != getpid() || File < 0)
    File = createFile(AddressSpaceBytes);
  return File;
}

} // namespace

std::unique_ptr<SharedPages> SharedPages::map(int File, uint64_t Offset,
                                              uint64_t Size) {
  void *Home = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_NORESERVE, File, off_t(Offset));
  if (Home == MAP_FAILED)
    return nullptr;
  return std::unique_ptr<SharedPages>(new SharedPages(Home, Size));
}

std::unique_ptr<SharedPages> SharedPages::create(uint64_t Size,
                                                 bool IsExportable) {
  int File = createFile(Size);
  std::unique_ptr<SharedPages> Pages = map(File, 0, Size);
  if (Pages && IsExportable)
    Pages->File = File;
  else
    close(File);
  return Pages;
}

std::unique_ptr<SharedPages> SharedPages::importFile(int File) {
  std::unique_ptr<SharedPages> Pages = map(File, 0, sizeOf(File));
  if (Pages)
    Pages->File = fcntl(File, F_DUPFD_CLOEXEC, 0);
  return Pages;
}

std::unique_ptr<SharedPages> SharedPages::open(const SharedLocation &Where) {
  std::string Path =
      llvm::formatv("/proc/{0}/fd/{1}", Where.Process, Where.File);
  int File = ::open(Path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  llvm::scope_exit Closer([&] { close(File); });
  uint64_t End = llvm::SaturatingAdd(Where.Offset, Where.Size);
  if (!Where.Size || End > sizeOf(File))
    return nullptr;
  uint64_t First = llvm::alignDown(Where.Offset, PageBytes);
  return map(File, First, llvm::alignTo(End, PageBytes) - First);
}

SharedPages::~SharedPages() {
  munmap(Home, Size);
  if (File >= 0)
    close(File);
}

bool SharedPages::mapAt(void *Base, uint64_t Bytes) const {
  assert(Bytes <= Size && "there are not so many pages");
  // With an old size of zero, it makes a second mapping of shared pages.
  return mremap(Home, 0, Bytes, MREMAP_MAYMOVE | MREMAP_FIXED, Base) == Base;
}

int SharedPages::exportFile() const { return dup(File); }

SharedLocation SharedPages::location() const {
  return {getpid(), File, 0, Size};
}

std::optional<SharedLocation> shareInPlace(void *Base, uint64_t Size) {
  int File = mirrorFile();
  auto Address = reinterpret_cast<uint64_t>(Base);
  uint64_t First = llvm::alignDown(Address, PageBytes);
  uint64_t End = llvm::alignTo(Address + Size, PageBytes);
  for (uint64_t At = First; At < End; At += PageBytes) {
    const auto *Page = reinterpret_cast<const uint8_t *>(At);
    // An outer page may be in the file from the time of a neighbour.
    bool IsOuter = At == First || At + PageBytes == End;
    if ((IsOuter || !sim::allBytesAre(Page, PageBytes, 0)) &&
        pwrite(File, Page, PageBytes, off_t(At)) != ssize_t(PageBytes))
      return std::nullopt;
  }
  if (mmap(reinterpret_cast<void *>(First), End - First, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_FIXED | MAP_NORESERVE, File,
           off_t(First)) == MAP_FAILED)
    return std::nullopt;
  return SharedLocation{getpid(), File, Address, Size};
}

} // namespace wavecc::device
