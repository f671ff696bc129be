//===- HiddenProcess.cpp - A child that the program cannot notice ---------===//
//
// A child that clone() makes with no exit signal raises no SIGCHLD, is not
// reaped when that is ignored, and is invisible to wait(). But exec turns it
// into an ordinary child. So there is a keeper in between, which never execs:
//
//   caller --join--> thread --clone--> keeper --posix_spawn--> the process
//
// The keeper shares the program's memory, so starting it copies nothing and
// runs no fork handler. It borrows the stack and the thread-local storage of a
// thread that is suspended meanwhile, while the caller goes on taking signals.
// It must not allocate: the program may be killed while it holds malloc's lock.
//===----------------------------------------------------------------------===//

#include "support/compile/HiddenProcess.h"

#include "support/compile/AccessLog.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

/// clone() under the name that sanitizers do not take for a fork.
extern "C" int plainClone(int (*Function)(void *), void *Stack, int Flags,
                          void *Argument, ...) __asm__("__clone");

namespace wavecc::compile {
namespace {

constexpr int WatcherDescriptor = STDERR_FILENO + 1;
static_assert(AccessLogDescriptor == WatcherDescriptor + 1);

struct Context {
  const HiddenProcess &Process;
  std::vector<char *> Words, Environment;
  posix_spawnattr_t Attributes;
  pid_t Program = getpid();
  /// Why the process could not be started, as errno has it.
  int Failure = 0;
  int WaitStatus = 0;
};

std::vector<char *> pointersTo(ArrayRef<std::string> Texts) {
  std::vector<char *> Pointers;
  for (const std::string &Text : Texts)
    Pointers.push_back(const_cast<char *>(Text.c_str()));
  Pointers.push_back(nullptr);
  return Pointers;
}

int shellStatusOf(int WaitStatus) {
  constexpr int SignalBase = 128;
  return WIFSIGNALED(WaitStatus) ? SignalBase + WTERMSIG(WaitStatus)
                                 : WEXITSTATUS(WaitStatus);
}

/// Leaves the keeper with just the descriptors that the process is to have.
bool replaceDescriptors(const HiddenProcess &Process) {
  // Linux has the call since 5.9, under this number on every processor.
  constexpr long CloseRange = 436;
  if (syscall(CloseRange, 0, ~0U, 0) != 0)
    for (long Next = sysconf(_SC_OPEN_MAX); Next-- > 0;)
      syscall(SYS_close, Next);
  // Each takes the lowest number that is free.
  auto Open = [](const char *Path, int Flags) {
    return syscall(SYS_openat, AT_FDCWD, Path, Flags, S_IRUSR | S_IWUSR) >= 0;
  };
  constexpr int Appending = O_WRONLY | O_CREAT | O_APPEND;
  return Open("/dev/null", O_RDONLY) &&
         Open(Process.Printed.c_str(), Appending) &&
         Open(Process.Printed.c_str(), Appending) &&
         Open(Process.Watcher.c_str(), O_RDONLY) &&
         Open(Process.AccessLog.c_str(), Appending);
}

void removeFolder(const Context &C) {
  const char *Words[] = {"rm", "-rf", C.Process.Folder.c_str(), nullptr};
  pid_t Child = 0;
  posix_spawnp(&Child, Words[0], nullptr, &C.Attributes,
               const_cast<char **>(Words), C.Environment.data());
}

/// Runs with all signals blocked. Its result is its exit status.
int keep(void *Argument) {
  Context &C = *static_cast<Context *>(Argument);
  // A sanitizer's sigaction() would note this as the program's own choice.
  constexpr uint64_t DefaultAction[4] = {};
  syscall(SYS_rt_sigaction, SIGCHLD, DefaultAction, nullptr, sizeof(uint64_t));
  prctl(PR_SET_PDEATHSIG, SIGCHLD);
  // An interrupt from the terminal is for the program, which may survive it.
  setpgid(0, 0);

  pid_t Child = 0;
  C.Failure = replaceDescriptors(C.Process)
                  ? posix_spawn(&Child, C.Words.front(), nullptr, &C.Attributes,
                                C.Words.data(), C.Environment.data())
                  : errno;
  if (C.Failure)
    return EXIT_FAILURE;

  sigset_t News;
  sigemptyset(&News);
  sigaddset(&News, SIGCHLD);
  int WaitStatus = 0;
  while (waitpid(Child, &WaitStatus, WNOHANG) == 0) {
    if (getppid() != C.Program)
      kill(Child, SIGTERM);
    sigwaitinfo(&News, nullptr);
  }
  if (getppid() != C.Program)
    removeFolder(C);
  return shellStatusOf(WaitStatus);
}

void *lendThread(void *Argument) {
  Context &C = *static_cast<Context *>(Argument);
  // Enough for the loader to bind a function, with all vector registers saved.
  alignas(16) char Stack[64 << 10];
  pid_t Keeper = plainClone(keep, std::end(Stack), CLONE_VM | CLONE_VFORK, &C);
  if (Keeper < 0 ||
      sys::RetryAfterSignal(-1, waitpid, Keeper, &C.WaitStatus, __WCLONE) < 0)
    C.Failure = errno;
  return nullptr;
}

/// Runs lendThread where none of the program's signals is delivered.
void runThread(Context &C) {
  int CancelState = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &CancelState);
  sigset_t All, Usual;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Usual);
  pthread_t Thread;
  int Failure = pthread_create(&Thread, nullptr, lendThread, &C);
  pthread_sigmask(SIG_SETMASK, &Usual, nullptr);
  if (Failure)
    C.Failure = Failure;
  else
    pthread_join(Thread, nullptr);
  pthread_setcancelstate(CancelState, nullptr);
}

} // namespace

Expected<int> runHidden(const HiddenProcess &Process) {
  assert(!Process.Words.empty() && "a command begins with its program");
  if (access(Process.Watcher.c_str(), R_OK) != 0)
    return createFileError(Process.Watcher, errnoAsErrorCode());
  // The loader would split a path at blanks and colons.
  std::vector<std::string> Environment = Process.Environment;
  Environment.push_back("LD_PRELOAD=/proc/self/fd/" +
                        itostr(WatcherDescriptor));
  Context C{Process, pointersTo(Process.Words), pointersTo(Environment)};

  sigset_t All, None;
  sigfillset(&All);
  sigemptyset(&None);
  posix_spawnattr_init(&C.Attributes);
  posix_spawnattr_setsigdefault(&C.Attributes, &All);
  posix_spawnattr_setsigmask(&C.Attributes, &None);
  posix_spawnattr_setflags(&C.Attributes,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  runThread(C);
  posix_spawnattr_destroy(&C.Attributes);
  if (C.Failure)
    return createStringError("cannot run " + Process.Words.front() + ": " +
                             std::generic_category().message(C.Failure));
  return shellStatusOf(C.WaitStatus);
}

} // namespace wavecc::compile
