//===- AccessLog.h - What the watcher says of a compile -------------------===//
//
// The log is a row of records. Each is an Access, then a path and a null.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_SUPPORT_COMPILE_ACCESSLOG_H
#define WAVECC_SUPPORT_COMPILE_ACCESSLOG_H

#include <cstdint>
#include <fcntl.h>
#include <sys/stat.h>

namespace wavecc::compile {

inline constexpr int AccessLogDescriptor = 4;

/// Changes whenever a regular file does, even if its date is then set back. Of
/// anything else it has only the type, and of a missing file nothing.
struct Stamp {
  uint64_t Mode = 0, Inode = 0, Size = 0;
  int64_t ChangeSeconds = 0, ChangeNanoseconds = 0;

  bool operator==(const Stamp &) const = default;

  static Stamp of(const char *Path) {
    struct stat Status = {};
    if (fstatat(AT_FDCWD, Path, &Status, 0) != 0)
      return {};
    if (!S_ISREG(Status.st_mode))
      return {Status.st_mode & S_IFMT};
    return {Status.st_mode, Status.st_ino, uint64_t(Status.st_size),
            Status.st_ctim.tv_sec, Status.st_ctim.tv_nsec};
  }
};

enum class Use : char {
  /// The file was read, or looked for.
  Read,
  /// The folder's names were read.
  List,
  Write,
  /// A process of this program has started.
  Run,
  /// The time of day was asked for. There is no path.
  Clock,
};

struct Access {
  Use Kind;
  /// From just before the access.
  Stamp Before;
};

} // namespace wavecc::compile

#endif // WAVECC_SUPPORT_COMPILE_ACCESSLOG_H
