//===- SharedPages.h - Memory at several addresses, or in several processes ==//

#ifndef WAVECC_RUNTIME_DEVICE_SHAREDPAGES_H
#define WAVECC_RUNTIME_DEVICE_SHAREDPAGES_H

#include <cstdint>
#include <memory>
#include <optional>

namespace wavecc::device {

/// Where another process finds some bytes, as long as their owner lives.
struct SharedLocation {
  int32_t Process = 0, File = -1;
  uint64_t Offset = 0, Size = 0;
};

/// Pages that are zero at first, and take memory once they are touched. They
/// last as long as this object, or any mapping or descriptor of them.
class SharedPages {
public:
  // Each of these returns null if it fails.

  /// Only if \p IsExportable does it keep a descriptor, of which a process has
  /// few.
  static std::unique_ptr<SharedPages> create(uint64_t Size, bool IsExportable);
  /// From what exportFile gave any process. The caller still owns \p File.
  static std::unique_ptr<SharedPages> importFile(int File);
  /// The whole pages around \p Where.
  static std::unique_ptr<SharedPages> open(const SharedLocation &Where);

  SharedPages(const SharedPages &) = delete;
  ~SharedPages();

  void *data() const { return Home; }
  uint64_t size() const { return Size; }
  /// Puts the first \p Bytes in place of whatever is at \p Base.
  bool mapAt(void *Base, uint64_t Bytes) const;

  // These are for exportable pages.
  /// A descriptor that the caller owns, or -1.
  int exportFile() const;
  SharedLocation location() const;

private:
  SharedPages(void *Home, uint64_t Size) : Home(Home), Size(Size) {}
  static std::unique_ptr<SharedPages> map(int File, uint64_t Offset,
                                          uint64_t Size);

  void *const Home;
  const uint64_t Size;
  int File = -1;
};

/// Moves the pages around some of the simulator's private memory to where other
/// processes can open them, at the same addresses. Nothing may write to them
/// meanwhile. Not to be called from two threads at once.
std::optional<SharedLocation> shareInPlace(void *Base, uint64_t Size);

} // namespace wavecc::device

#endif // WAVECC_RUNTIME_DEVICE_SHAREDPAGES_H
