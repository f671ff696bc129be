//===- EntryPoints.cpp - The functions of hiprtc.h ------------------------===//
//
// Arguments are checked in ROCm's order and with its codes. Where ROCm would
// crash, on a null text or a stale handle, there is an error too.
//===----------------------------------------------------------------------===//

#include "driver/rtc/Linker.h"
#include "driver/rtc/Program.h"
#include "support/compile/ResultCache.h"

#include "llvm/ADT/STLExtras.h"

#include <hip/hip_version.h>
#include <mutex>
#include <pthread.h>

using namespace llvm;
using namespace wavecc;
using namespace wavecc::rtc;

namespace {

#if HIP_VERSION_MAJOR >= 7
using TextList = const char *const *;
#else
using TextList = const char **;
#endif

/// Guards the tables of handles, and is never held for long. A fork waits for
/// it, so that the child does not find it taken for ever.
std::mutex TableLock;

[[gnu::constructor]] void prepareForForks() {
  auto Unlock = [] { TableLock.unlock(); };
  pthread_atfork([] { TableLock.lock(); }, Unlock, Unlock);
}

/// Owns the objects of type T that the program has handles to. Calls on one
/// object take turns, and those on different objects run side by side.
template <typename T, typename Handle, hiprtcResult Invalid> class Table {
public:
  static Handle add(T Object) {
    auto Added = std::make_shared<Entry>(std::move(Object));
    auto Key = reinterpret_cast<Handle>(Added.get());
    std::lock_guard Guard(TableLock);
    live()[Key] = std::move(Added);
    return Key;
  }

  static hiprtcResult remove(Handle Key) {
    std::lock_guard Guard(TableLock);
    return live().erase(Key) ? HIPRTC_SUCCESS : Invalid;
  }

  static hiprtcResult with(Handle Key, function_ref<hiprtcResult(T &)> Use) {
    std::shared_ptr<Entry> Found = find(Key);
    if (!Found)
      return Invalid;
    std::lock_guard Guard(Found->Lock);
    return Use(Found->Object);
  }

private:
  struct Entry {
    explicit Entry(T Object) : Object(std::move(Object)) {}
    T Object;
    std::mutex Lock;
  };

  /// Never destroyed, since programs call from their own static destructors.
  static auto &live() {
    static auto *Entries = new std::map<Handle, std::shared_ptr<Entry>>;
    return *Entries;
  }

  static std::shared_ptr<Entry> find(Handle Key) {
    std::lock_guard Guard(TableLock);
    auto Found = live().find(Key);
    return Found == live().end() ? nullptr : Found->second;
  }
};

using Programs = Table<Program, hiprtcProgram, HIPRTC_ERROR_INVALID_PROGRAM>;
using Linkers = Table<Linker, hiprtcLinkState, HIPRTC_ERROR_INVALID_INPUT>;

hiprtcResult unless(bool Succeeded, hiprtcResult Failure) {
  return Succeeded ? HIPRTC_SUCCESS : Failure;
}

bool isEmpty(const char *Text) { return !Text || !*Text; }

/// Answers a question about one of a program's results. Only missing bitcode
/// is an error; missing code is empty.
hiprtcResult query(hiprtcProgram Handle, std::string Program::*Part,
                   const void *Out,
                   function_ref<void(const std::string &)> Answer) {
  if (!Out)
    return HIPRTC_ERROR_INVALID_INPUT;
  return Programs::with(Handle, [&](Program &Self) {
    if (Part == &Program::Bitcode && Self.Bitcode.empty())
      return HIPRTC_ERROR_INVALID_PROGRAM;
    Answer(Self.*Part);
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult getSize(hiprtcProgram Handle, std::string Program::*Part,
                     size_t *Out) {
  return query(Handle, Part, Out, [&](auto &Bytes) { *Out = Bytes.size(); });
}

/// As in ROCm, not even the log ends with a null.
hiprtcResult getBytes(hiprtcProgram Handle, std::string Program::*Part,
                      char *Out) {
  return query(Handle, Part, Out, [&](auto &Bytes) { llvm::copy(Bytes, Out); });
}

bool isCudaOnly(hiprtcJITInputType Type) {
  return Type < HIPRTC_JIT_NUM_LEGACY_INPUT_TYPES;
}

hiprtcResult addInput(hiprtcLinkState Handle, hiprtcJITInputType Type,
                      const char *Name, std::optional<std::string> Contents) {
  return Linkers::with(Handle, [&](Linker &Self) {
    if (!Contents ||
        !is_contained({HIPRTC_JIT_INPUT_LLVM_BITCODE,
                       HIPRTC_JIT_INPUT_LLVM_BUNDLED_BITCODE,
                       HIPRTC_JIT_INPUT_LLVM_ARCHIVES_OF_BUNDLED_BITCODE},
                      Type))
      return HIPRTC_ERROR_PROGRAM_CREATION_FAILURE;
    Self.add({isEmpty(Name) ? "input" : Name, std::move(*Contents)});
    return HIPRTC_SUCCESS;
  });
}

} // namespace

extern "C" {

const char *hiprtcGetErrorString(hiprtcResult Code) {
#define NAME(Code)                                                             \
  case Code:                                                                   \
    return #Code;
  switch (Code) {
    NAME(HIPRTC_SUCCESS)
    NAME(HIPRTC_ERROR_OUT_OF_MEMORY)
    NAME(HIPRTC_ERROR_PROGRAM_CREATION_FAILURE)
    NAME(HIPRTC_ERROR_INVALID_INPUT)
    NAME(HIPRTC_ERROR_INVALID_PROGRAM)
    NAME(HIPRTC_ERROR_INVALID_OPTION)
    NAME(HIPRTC_ERROR_COMPILATION)
    NAME(HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE)
    NAME(HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION)
    NAME(HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION)
    NAME(HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID)
    NAME(HIPRTC_ERROR_INTERNAL_ERROR)
    NAME(HIPRTC_ERROR_LINKING)
  }
#undef NAME
  return "Invalid HIPRTC error code";
}

hiprtcResult hiprtcVersion(int *Major, int *Minor) {
  if (!Major || !Minor)
    return HIPRTC_ERROR_INVALID_INPUT;
  // ROCm's answer, whatever its release.
  *Major = 9;
  *Minor = 0;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *Out, const char *Source,
                                 const char *Name, int HeaderCount,
                                 TextList Texts, TextList Names) {
  if (!Out)
    return HIPRTC_ERROR_INVALID_PROGRAM;
  if (HeaderCount < 0 || (HeaderCount > 0 && (!Texts || !Names)) ||
      isEmpty(Source))
    return HIPRTC_ERROR_INVALID_INPUT;
  std::vector<compile::File> Headers;
  for (int Index = 0; Index < HeaderCount; ++Index) {
    if (isEmpty(Names[Index]) || isEmpty(Texts[Index]))
      return HIPRTC_ERROR_INVALID_INPUT;
    Headers.push_back({Names[Index], Texts[Index]});
  }
  *Out = Programs::add({{Name ? Name : "", Source}, std::move(Headers)});
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *Handle) {
  if (!Handle)
    return HIPRTC_ERROR_INVALID_INPUT;
  return *Handle ? Programs::remove(*Handle) : HIPRTC_SUCCESS;
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram Handle,
                                     const char *Expression) {
  if (!Expression)
    return HIPRTC_ERROR_INVALID_INPUT;
  return Programs::with(Handle, [&](Program &Self) {
    return unless(Self.addNameExpression(Expression),
                  HIPRTC_ERROR_INVALID_INPUT);
  });
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram Handle, int Count,
                                  TextList Words) {
  return Programs::with(Handle, [&](Program &Self) {
    if (Count < 0 ||
        (Count > 0 &&
         (!Words || is_contained(ArrayRef(Words, Count), nullptr))))
      return HIPRTC_ERROR_INVALID_INPUT;
    return unless(Self.compile(std::vector<std::string>(Words, Words + Count)),
                  HIPRTC_ERROR_COMPILATION);
  });
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram Handle, const char *Expression,
                                  const char **Out) {
  if (!Expression || !Out)
    return HIPRTC_ERROR_INVALID_INPUT;
  return Programs::with(Handle, [&](Program &Self) {
    const char *Name = Self.loweredName(Expression);
    if (Name)
      *Out = Name;
    return unless(Name, HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
  });
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram Handle, size_t *Out) {
  return getSize(Handle, &Program::Log, Out);
}
hiprtcResult hiprtcGetProgramLog(hiprtcProgram Handle, char *Out) {
  return getBytes(Handle, &Program::Log, Out);
}
hiprtcResult hiprtcGetCodeSize(hiprtcProgram Handle, size_t *Out) {
  return getSize(Handle, &Program::Code, Out);
}
hiprtcResult hiprtcGetCode(hiprtcProgram Handle, char *Out) {
  return getBytes(Handle, &Program::Code, Out);
}
hiprtcResult hiprtcGetBitcodeSize(hiprtcProgram Handle, size_t *Out) {
  return getSize(Handle, &Program::Bitcode, Out);
}
hiprtcResult hiprtcGetBitcode(hiprtcProgram Handle, char *Out) {
  return getBytes(Handle, &Program::Bitcode, Out);
}

hiprtcResult hiprtcLinkCreate(unsigned Count, hiprtcJIT_option *Names,
                              void **Values, hiprtcLinkState *Out) {
  if (!Out || (Count > 0 && (!Names || !Values)))
    return HIPRTC_ERROR_INVALID_INPUT;
  Linker Created;
  if (!Created.setOptions({Names, Count}, {Values, Count}))
    return HIPRTC_ERROR_INVALID_OPTION;
  *Out = Linkers::add(std::move(Created));
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcLinkAddFile(hiprtcLinkState Handle, hiprtcJITInputType Type,
                               const char *Path, unsigned, hiprtcJIT_option *,
                               void **) {
  if (isCudaOnly(Type) || !Path)
    return HIPRTC_ERROR_INVALID_INPUT;
  return addInput(Handle, Type, Path, compile::readWholeFile(Path));
}

hiprtcResult hiprtcLinkAddData(hiprtcLinkState Handle, hiprtcJITInputType Type,
                               void *Image, size_t Size, const char *Name,
                               unsigned, hiprtcJIT_option *, void **) {
  if (!Image || Size == 0 || isCudaOnly(Type))
    return HIPRTC_ERROR_INVALID_INPUT;
  return addInput(Handle, Type, Name,
                  std::string(static_cast<const char *>(Image), Size));
}

hiprtcResult hiprtcLinkComplete(hiprtcLinkState Handle, void **Code,
                                size_t *Size) {
  if (!Code || !Size)
    return HIPRTC_ERROR_INVALID_INPUT;
  return Linkers::with(Handle, [&](Linker &Self) {
    if (!Self.link())
      return HIPRTC_ERROR_LINKING;
    *Code = Self.Code.data();
    *Size = Self.Code.size();
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcLinkDestroy(hiprtcLinkState Handle) {
  return Linkers::remove(Handle);
}

} // extern "C"
