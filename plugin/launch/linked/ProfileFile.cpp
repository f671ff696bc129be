//===- ProfileFile.cpp - Add a run to a profile ---------------------------===//
//
// A run is appended whole, under a lock, and earlier ones are never rewritten.
// So any number of processes can share a file, and a failure loses only the new
// run. support/LaunchProfile.cpp reads the format, and adds the runs up.
//===----------------------------------------------------------------------===//

#include "plugin/launch/linked/ProfileFile.h"
#include "plugin/launch/linked/Cases.h"

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <search.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace wavecc::linked {
namespace {

constexpr char Heading[] = "wavecc-launch-profile";
constexpr unsigned Version = 1;
constexpr char ByteOrderMark[] = "\xEF\xBB\xBF";

/// The titles of the kernels that were not launched, and that the file does not
/// have yet. A library has thousands, and the file should not grow by them with
/// every run.
class IdleKernels {
public:
  explicit IdleKernels(const RecordedKernel *First) {
    for (const RecordedKernel *Each = First; Each; Each = Each->Next)
      if (!Each->Seen)
        tsearch(Each->Title, &Tree, compare);
  }
  IdleKernels(const IdleKernels &) = delete;
  ~IdleKernels() {
    tdestroy(Tree, [](void *) {});
  }

  bool empty() const { return !Tree; }
  /// Returns whether it was there.
  bool remove(const char *Title) { return tdelete(Title, &Tree, compare); }

private:
  static int compare(const void *A, const void *B) {
    return strcmp(static_cast<const char *>(A), static_cast<const char *>(B));
  }

  void *Tree = nullptr;
};

/// Returns false if the file is something other than a profile.
bool readEarlierRuns(FILE *File, IdleKernels &Idle) {
  char *Buffer = nullptr;
  size_t Room = 0;
  bool HasHeading = false, IsForeign = false;
  while (!IsForeign && !(HasHeading && Idle.empty()) &&
         getline(&Buffer, &Room, File) > 0) {
    char *Line = Buffer;
    if (!strncmp(Line, ByteOrderMark, strlen(ByteOrderMark)))
      Line += strlen(ByteOrderMark);
    Line += strspn(Line, " \t");
    if (*Line == '#' || *Line == '\r' || *Line == '\n')
      continue;
    Line[strcspn(Line, "\r\n")] = '\0';
    HasHeading = HasHeading || !strncmp(Line, Heading, strlen(Heading));
    IsForeign = !HasHeading;
    if (*Line == 'k')
      Idle.remove(Line);
  }
  free(Buffer);
  return !IsForeign;
}

void printCase(FILE *Out, const Case &Some, const RecordedKernel &Kernel) {
  auto PrintValue = [&](const char *Before, uint64_t Input) {
    if (Some.Known >> Input & 1)
      fprintf(Out, "%s%" PRId64, Before, Some.Values[Input]);
    else
      fprintf(Out, "%s*", Before);
  };
  fprintf(Out, "  launches=%" PRIu64 " graphs=%" PRIu64 " threads=%" PRIu64,
          Some.Launches, Some.Graphs, Some.Threads);
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    PrintValue(Axis ? "," : " block=", FirstBlockSide + Axis);
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    PrintValue(Axis ? "," : " grid=", FirstGridSide + Axis);
  for (uint64_t Index = 0; Index < Kernel.FieldCount; ++Index) {
    fprintf(Out, " arg%" PRIu64, Kernel.Fields[Index].Argument);
    if (Kernel.Fields[Index].Offset)
      fprintf(Out, "@%" PRIu64, Kernel.Fields[Index].Offset);
    PrintValue("=", FirstField + Index);
  }
  fprintf(Out, "\n");
}

/// Returns whether the run says anything new.
bool printRun(FILE *Out, const RecordedKernel *First, IdleKernels &Idle) {
  bool IsNew = false;
  fprintf(Out, "%s %u\n", Heading, Version);
  for (const RecordedKernel *Each = First; Each; Each = Each->Next) {
    if (!Each->Seen && !Idle.remove(Each->Title))
      continue;
    IsNew = true;
    fprintf(Out, "%s\n", Each->Title);
    for (uint64_t Index = 0; Each->Seen && Index < Each->Seen->Count; ++Index)
      printCase(Out, Each->Seen->All[Index], *Each);
  }
  fprintf(Out, "end\n");
  return IsNew;
}

/// Returns zero or an error number.
int writeAll(int File, const char *Text, size_t Size, off_t SizeBefore) {
  // Passing the limit would end the program with a signal.
  if (rlimit Limit;
      !getrlimit(RLIMIT_FSIZE, &Limit) && SizeBefore + Size > Limit.rlim_cur)
    return EFBIG;
  while (Size) {
    ssize_t Written = write(File, Text, Size);
    if (Written < 0 && errno == EINTR)
      continue;
    if (Written <= 0) {
      int Cause = Written ? errno : EIO;
      // A part of a run would make the whole file a damaged one.
      [[maybe_unused]] int Failure = ftruncate(File, SizeBefore);
      return Cause;
    }
    Text += Written;
    Size -= Written;
  }
  return 0;
}

const char *appendLocked(FILE *File, const RecordedKernel *First) {
  struct stat Before;
  if (fstat(fileno(File), &Before))
    return strerror(errno);
  IdleKernels Idle(First);
  char LastByte = '\n';
  if (Before.st_size) {
    if (!readEarlierRuns(File, Idle))
      return "the file holds something other than a profile";
    if (pread(fileno(File), &LastByte, 1, Before.st_size - 1) < 0)
      return strerror(errno);
  }

  char *Text = nullptr;
  size_t Size = 0;
  FILE *Out = open_memstream(&Text, &Size);
  if (!Out)
    return strerror(errno);
  if (LastByte != '\n')
    fprintf(Out, "\n");
  bool IsNew = printRun(Out, First, Idle);
  bool IsWhole = !ferror(Out);
  int Failure = !fclose(Out) && IsWhole ? 0 : ENOMEM;
  if (IsNew && !Failure)
    Failure = writeAll(fileno(File), Text, Size, Before.st_size);
  free(Text);
  return Failure ? strerror(Failure) : nullptr;
}

} // namespace

const char *appendRun(const char *Path, const RecordedKernel *First) {
  // A pipe that nobody reads must not hold the program up.
  int Descriptor = open(
      Path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY,
      0666);
  if (Descriptor < 0)
    return strerror(errno);
  FILE *File = fdopen(Descriptor, "r");
  if (!File) {
    close(Descriptor);
    return strerror(ENOMEM);
  }
  // Where the file system has no locks, one write is still mostly atomic.
  while (flock(Descriptor, LOCK_EX) && errno == EINTR) {
  }
  const char *Cause = appendLocked(File, First);
  flock(Descriptor, LOCK_UN);
  if (fclose(File) && !Cause)
    return strerror(errno);
  return Cause;
}

} // namespace wavecc::linked
