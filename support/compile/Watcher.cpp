//===- Watcher.cpp - List the files that a compile depends on -------------===//
//
// A dependency file names the headers that were found, and nothing else. A
// result also depends on those that were looked for in vain, on response files,
// profiles and device libraries, on which SDK is installed, and on the compiler
// and its libraries. So this is preloaded into wavecc and all that it runs, and
// logs the calls by which LLVM reaches a file.
//
// Each stand-in does its work through a newer function that LLVM does not call.
//===----------------------------------------------------------------------===//

#include "support/compile/AccessLog.h"

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

using namespace wavecc::compile;

static void note(Use Kind, const char *Path) {
  int Saved = errno;
  Access Record = {Kind, Stamp::of(Path)};
  iovec Parts[] = {{&Record, sizeof(Record)},
                   {const_cast<char *>(Path), std::strlen(Path) + 1}};
  // A result must not be kept with a list that has a gap.
  if (writev(AccessLogDescriptor, Parts, 2) !=
      ssize_t(Parts[0].iov_len + Parts[1].iov_len))
    std::abort();
  errno = Saved;
}

[[gnu::constructor]] static void noteProgram() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  note(Use::Run, reinterpret_cast<const char *>(getauxval(AT_EXECFN)));
  dl_iterate_phdr(
      [](dl_phdr_info *Library, size_t, void *) {
        if (std::strchr(Library->dlpi_name, '/'))
          note(Use::Read, Library->dlpi_name);
        return 0;
      },
      nullptr);
}

// The C library's headers may redirect a name or define it inline, so the
// stand-ins take theirs only in the object file.
#define STAND_IN(Name, Type, Function, ...)                                    \
  [[gnu::visibility("default")]] Type Function(__VA_ARGS__) __asm__(Name);     \
  Type Function(__VA_ARGS__)
#define ALSO_FOR(Name, Other, Function)                                        \
  [[gnu::visibility("default"), gnu::alias(Other)]] void Function() __asm__(   \
      Name)

STAND_IN("open", int, watchOpen, const char *Path, int Flags, mode_t Mode) {
  note((Flags & O_ACCMODE) == O_RDONLY ? Use::Read : Use::Write, Path);
  return openat(AT_FDCWD, Path, Flags, Mode);
}
ALSO_FOR("open64", "open", watchOpen64);

STAND_IN("access", int, watchAccess, const char *Path, int Mode) {
  note(Use::Read, Path);
  return faccessat(AT_FDCWD, Path, Mode, 0);
}

STAND_IN("stat", int, watchStat, const char *Path, struct stat *Status) {
  note(Use::Read, Path);
  return fstatat(AT_FDCWD, Path, Status, 0);
}
ALSO_FOR("stat64", "stat", watchStat64);

STAND_IN("lstat", int, watchLstat, const char *Path, struct stat *Status) {
  note(Use::Read, Path);
  return fstatat(AT_FDCWD, Path, Status, AT_SYMLINK_NOFOLLOW);
}
ALSO_FOR("lstat64", "lstat", watchLstat64);

// What those two are called in a program built for glibc before 2.33.

STAND_IN("__xstat", int, watchOldStat, int, const char *Path,
         struct stat *Status) {
  return watchStat(Path, Status);
}
ALSO_FOR("__xstat64", "__xstat", watchOldStat64);

STAND_IN("__lxstat", int, watchOldLstat, int, const char *Path,
         struct stat *Status) {
  return watchLstat(Path, Status);
}
ALSO_FOR("__lxstat64", "__lxstat", watchOldLstat64);

STAND_IN("opendir", DIR *, watchOpendir, const char *Path) {
  note(Use::List, Path);
  int Folder = openat(AT_FDCWD, Path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return Folder < 0 ? nullptr : fdopendir(Folder);
}

STAND_IN("realpath", char *, watchRealpath, const char *Path, char *Buffer) {
  note(Use::Read, Path);
  char *Real = canonicalize_file_name(Path);
  if (!Real || !Buffer)
    return Real;
  *stpncpy(Buffer, Real, PATH_MAX - 1) = '\0';
  std::free(Real);
  return Buffer;
}
ALSO_FOR("__realpath_chk", "realpath", watchCheckedRealpath);

STAND_IN("dlopen", void *, watchDlopen, const char *Path, int Flags) {
  if (Path)
    note(Use::Read, Path);
  return dlmopen(LM_ID_BASE, Path, Flags);
}

/// Clang calls this only to expand __DATE__, __TIME__ and __TIMESTAMP__.
STAND_IN("localtime", tm *, watchLocaltime, const time_t *Time) {
  note(Use::Clock, "");
  static tm Parts;
  return localtime_r(Time, &Parts);
}
