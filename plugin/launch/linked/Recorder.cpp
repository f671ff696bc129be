//===- Recorder.cpp - Collect a program's launches for its profile --------===//
//
// Each program or shared library has its own recorder, which adds one run to
// the file when it ends or is unloaded. The C library ties the handlers of
// atexit and pthread_atfork to the library that sets them.
//===----------------------------------------------------------------------===//

#include "plugin/launch/linked/Recorder.h"
#include "plugin/launch/linked/Cases.h"
#include "plugin/launch/linked/ProfileFile.h"

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <pthread.h>
#include <unistd.h>

namespace wavecc::linked {

constexpr char PathVariable[] = "WAVECC_PROFILE";
constexpr char DefaultPath[] = "wavecc.profile";

struct Recorder {
  static constexpr size_t BucketCount = 4096;

  pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
  RecordedKernel *Buckets[BucketCount] = {};
  /// In the order of their registration.
  RecordedKernel *First = nullptr, *Last = nullptr;
  /// A path that gets cut is still too long to open.
  char Path[2 * PATH_MAX] = {};
  bool HasEnded = false, HasComplained = false;
};

// NOLINTNEXTLINE(misc-use-internal-linkage): the units share it.
constinit Recorder State;

namespace {

/// Also keeps the program's errno.
class Locked {
public:
  Locked() { pthread_mutex_lock(&State.Mutex); }
  Locked(const Locked &) = delete;
  ~Locked() {
    pthread_mutex_unlock(&State.Mutex);
    errno = Saved;
  }

private:
  int Saved = errno;
};

RecordedKernel *&bucketOf(const void *Handle) {
  return State.Buckets[reinterpret_cast<uintptr_t>(Handle) / sizeof(void *) %
                       Recorder::BucketCount];
}

RecordedKernel *find(const void *Handle) {
  RecordedKernel *Kernel = bucketOf(Handle);
  while (Kernel && Kernel->Handle != Handle)
    Kernel = Kernel->NextInBucket;
  return Kernel;
}

void forgetLaunches() {
  for (RecordedKernel *Each = State.First; Each; Each = Each->Next) {
    free(Each->Seen);
    Each->Seen = nullptr;
  }
}

void save() {
  const char *Cause = appendRun(State.Path, State.First);
  if (Cause && !State.HasComplained) {
    State.HasComplained = true;
    fprintf(stderr,
            "wavecc: warning: cannot add this run's launches to the profile "
            "'%s': %s. %s names the file\n",
            State.Path, Cause, PathVariable);
  }
  forgetLaunches();
}

/// Now, since the program may change its folder and its environment.
void choosePath() {
  const char *Name = secure_getenv(PathVariable);
  if (!Name || !*Name)
    Name = DefaultPath;
  char Folder[PATH_MAX];
  if (*Name != '/' && getcwd(Folder, sizeof Folder))
    snprintf(State.Path, sizeof State.Path, "%s/%s", Folder, Name);
  else
    snprintf(State.Path, sizeof State.Path, "%s", Name);
}

void start() {
  choosePath();
  // The parent saves the launches so far, and a child only its own.
  pthread_atfork([] { pthread_mutex_lock(&State.Mutex); },
                 [] { pthread_mutex_unlock(&State.Mutex); },
                 [] {
                   forgetLaunches();
                   pthread_mutex_unlock(&State.Mutex);
                 });
  atexit([] {
    Locked Lock;
    save();
    State.HasEnded = true;
  });
}

template <typename Integer> int64_t load(const char *Place) {
  Integer Value;
  memcpy(&Value, Place, sizeof Value);
  return Value;
}

int64_t valueOf(const Field &Wanted, const void *Argument) {
  const char *Place = static_cast<const char *>(Argument) + Wanted.Offset;
  switch (Wanted.Bytes) {
  case 1:
    return load<int8_t>(Place);
  case 2:
    return load<int16_t>(Place);
  case 4:
    return load<int32_t>(Place);
  default:
    return load<int64_t>(Place);
  }
}

Case caseOf(const Launch &Made, const RecordedKernel &Kernel, bool IsInGraph) {
  Case One = {};
  One.Launches = One.Threads = 1;
  One.Graphs = IsInGraph;
  auto Set = [&](uint64_t Input, int64_t Value) {
    One.Values[Input] = Value;
    One.Known |= uint64_t(1) << Input;
  };
  const uint32_t Sides[] = {Made.Block.X, Made.Block.Y, Made.Block.Z,
                            Made.Grid.X,  Made.Grid.Y,  Made.Grid.Z};
  for (unsigned Input = 0; Input < FirstField; ++Input) {
    Set(Input, Sides[Input]);
    // No GPU takes such a launch.
    if (__builtin_mul_overflow(One.Threads, Sides[Input], &One.Threads))
      One.Threads = 0;
  }
  for (uint64_t Index = 0; Made.Arguments && Index < Kernel.FieldCount; ++Index)
    if (const void *Argument = Made.Arguments[Kernel.Fields[Index].Argument])
      Set(FirstField + Index, valueOf(Kernel.Fields[Index], Argument));
  return One;
}

} // namespace

void recordLaunch(const void *Handle, const Launch &Made, bool IsInGraph) {
  Locked Lock;
  RecordedKernel *Kernel = find(Handle);
  if (Kernel && !Kernel->Seen)
    Kernel->Seen = static_cast<Cases *>(calloc(1, sizeof(Cases)));
  if (!Kernel || !Kernel->Seen)
    return;
  Kernel->Seen->add(caseOf(Made, *Kernel, IsInGraph));
  // A static destructor may still launch, and no handler will follow it.
  if (State.HasEnded)
    save();
}

/// The loader runs one static constructor at a time, and so one of these.
extern "C" void waveccRecordKernel(RecordedKernel *New) {
  // Outside the lock, which a fork takes while it holds the list of handlers.
  if (int Saved = errno; !State.First) {
    start();
    errno = Saved;
  }
  Locked Lock;
  // A template comes from each unit that instantiates it.
  if (find(New->Handle))
    return;
  New->NextInBucket = bucketOf(New->Handle);
  bucketOf(New->Handle) = New;
  (State.Last ? State.Last->Next : State.First) = New;
  State.Last = New;
}

} // namespace wavecc::linked
