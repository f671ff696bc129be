//===- Hiprtc.cpp - Pass hipRTC's functions on to a libhiprtc -------------===//
//
// ROCm 6 has these in libamdhip64 too, so programs and libraries may ask for
// them here, and need not load libhiprtc at all. If one is loaded it gets the
// calls, and otherwise wavecc's does.
//===----------------------------------------------------------------------===//

#include "runtime/hip/Hip.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <climits>
#include <dlfcn.h>

using namespace llvm;
using namespace wavecc::hip;

#define FOR_EACH_FUNCTION(X)                                                   \
  X(hiprtcAddNameExpression)                                                   \
  X(hiprtcCompileProgram)                                                      \
  X(hiprtcCreateProgram)                                                       \
  X(hiprtcDestroyProgram)                                                      \
  X(hiprtcGetBitcode)                                                          \
  X(hiprtcGetBitcodeSize)                                                      \
  X(hiprtcGetCode)                                                             \
  X(hiprtcGetCodeSize)                                                         \
  X(hiprtcGetErrorString)                                                      \
  X(hiprtcGetLoweredName)                                                      \
  X(hiprtcGetProgramLog)                                                       \
  X(hiprtcGetProgramLogSize)                                                   \
  X(hiprtcLinkAddData)                                                         \
  X(hiprtcLinkAddFile)                                                         \
  X(hiprtcLinkComplete)                                                        \
  X(hiprtcLinkCreate)                                                          \
  X(hiprtcLinkDestroy)                                                         \
  X(hiprtcVersion)

namespace {

/// None takes more than eight arguments, and all are integers or pointers, so
/// one signature serves for all.
using Word = uintptr_t;
using AnyFunction = Word(Word, Word, Word, Word, Word, Word, Word, Word);

/// Null after a message, if it cannot be loaded.
void *openOwnLibrary() {
  // Unlike the library's name, its origin does not depend on the working
  // folder. It may be the ROCm-shaped root, which has a link to this file.
  Dl_info Self = {};
  void *Handle = nullptr;
  char Origin[PATH_MAX] = "";
  if (dladdr1(reinterpret_cast<void *>(openOwnLibrary), &Self, &Handle,
              RTLD_DL_LINKMAP))
    dlinfo(Handle, RTLD_DI_ORIGIN, Origin);
  SmallString<256> Path;
  consumeError(errorCodeToError(sys::fs::real_path(
      Twine(Origin) + "/" + sys::path::filename(Self.dli_fname), Path)));
  sys::path::remove_filename(Path);
  sys::path::append(Path, "../rtc/libhiprtc.so." + itostr(programHipMajor()));
  void *Library = dlopen(Path.c_str(), RTLD_LAZY);
  if (!Library)
    std::fprintf(stderr, "wavecc-run: cannot load hipRTC: %s\n", dlerror());
  return Library;
}

/// All are found at once, so that a library that is loaded later does not get
/// another's handles.
struct Destinations : StringMap<AnyFunction *> {
  Destinations() {
    std::optional<void *> Own;
#define NAME(Function) #Function,
    for (const char *Name : {FOR_EACH_FUNCTION(NAME)}) {
      void *Found = dlsym(RTLD_NEXT, Name);
      if (!Found && !Own)
        Own = openOwnLibrary();
      if (!Found && *Own)
        Found = dlsym(*Own, Name);
      try_emplace(Name, reinterpret_cast<AnyFunction *>(Found));
    }
  }
};

Word resultWithoutLibrary(StringRef Name) {
  constexpr Word InternalError = 11;
  return Name == "hiprtcGetErrorString"
             ? reinterpret_cast<Word>("hipRTC cannot be loaded")
             : InternalError;
}

} // namespace

#define FORWARD(Name)                                                          \
  extern "C" [[gnu::visibility("default")]] Word Name(                         \
      Word A, Word B, Word C, Word D, Word E, Word F, Word G, Word H) {        \
    AnyFunction *Function = global<Destinations>().lookup(#Name);              \
    return Function ? Function(A, B, C, D, E, F, G, H)                         \
                    : resultWithoutLibrary(#Name);                             \
  }
FOR_EACH_FUNCTION(FORWARD)
