//===- Errors.cpp - Error codes and last-error state ----------------------===//

#include "runtime/hip/Runtime.h"
#include "runtime/hip/Unsupported.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

using namespace wavecc::hip;

namespace {

thread_local hipError_t LastError = hipSuccess;
thread_local hipError_t LastCallResult = hipSuccess;

struct ErrorText {
  hipError_t Code;
  const char *Name;
  const char *Description;
};

#define ERROR(Name, Description) {hipError##Name, "hipError" #Name, Description}
/// For codes that the simulator never returns.
#define NAMED(Name) ERROR(Name, "hipError" #Name)

constexpr ErrorText ErrorTexts[] = {
    {hipSuccess, "hipSuccess", "no error"},
    ERROR(InvalidValue, "invalid argument"),
    ERROR(OutOfMemory, "out of memory"),
    ERROR(NotInitialized, "initialization error"),
    ERROR(InvalidConfiguration, "invalid configuration argument"),
    ERROR(InvalidPitchValue, "invalid pitch argument"),
    ERROR(InvalidSymbol, "invalid device symbol"),
    ERROR(InvalidDevicePointer, "invalid device pointer"),
    ERROR(InvalidMemcpyDirection, "invalid copy direction for memcpy"),
    ERROR(MissingConfiguration, "__global__ function call is not configured"),
    ERROR(InvalidDeviceFunction, "invalid device function"),
    ERROR(NoDevice, "no ROCm-capable device is detected"),
    ERROR(InvalidDevice, "invalid device ordinal"),
    ERROR(InvalidImage, "device kernel image is invalid"),
    ERROR(InvalidContext, "invalid device context"),
    ERROR(NoBinaryForGpu,
          "no kernel image is available for execution on the device"),
    ERROR(UnsupportedLimit, "limit is not supported on this architecture"),
    ERROR(ContextAlreadyInUse, "the context is already in use"),
    ERROR(FileNotFound, "file not found"),
    ERROR(InvalidHandle, "invalid resource handle"),
    ERROR(IllegalState, "not allowed in the present state"),
    ERROR(NotFound, "named symbol not found"),
    ERROR(NotReady, "device not ready"),
    ERROR(IllegalAddress, "an illegal memory access was encountered"),
    ERROR(LaunchOutOfResources, "too many resources requested for launch"),
    ERROR(OperatingSystem, "a call of the operating system failed"),
    ERROR(PeerAccessAlreadyEnabled, "peer access is already enabled"),
    ERROR(PeerAccessNotEnabled, "peer access has not been enabled"),
    ERROR(ContextIsDestroyed, "context is destroyed"),
    ERROR(Assert, "device-side assert triggered"),
    ERROR(HostMemoryAlreadyRegistered,
          "the memory range is already registered"),
    ERROR(HostMemoryNotRegistered, "the memory range is not registered"),
    ERROR(LaunchFailure, "unspecified launch failure"),
    ERROR(CooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    ERROR(NotSupported, "operation not supported"),
    ERROR(StreamCaptureUnsupported,
          "operation not permitted when stream is capturing"),
    ERROR(StreamCaptureInvalidated, "an earlier error spoiled the capture"),
    ERROR(StreamCaptureMerge, "two captures would merge"),
    ERROR(StreamCaptureUnmatched, "the capture began in another stream"),
    ERROR(StreamCaptureUnjoined, "capturing stream has unjoined work"),
    ERROR(StreamCaptureIsolation,
          "a dependency crosses the capture's boundary"),
    ERROR(StreamCaptureImplicit,
          "the null stream would wait for a capturing stream"),
    ERROR(CapturedEvent, "the event was recorded in a capturing stream"),
    ERROR(StreamCaptureWrongThread, "the capture began in another thread"),
    ERROR(GraphExecUpdateFailure, "the graph differs too much for an update"),
    ERROR(Unknown, "unknown error"),
    NAMED(Deinitialized),
    NAMED(ProfilerDisabled),
    NAMED(ProfilerNotInitialized),
    NAMED(ProfilerAlreadyStarted),
    NAMED(ProfilerAlreadyStopped),
    NAMED(InsufficientDriver),
    NAMED(PriorLaunchFailure),
    NAMED(ContextAlreadyCurrent),
    NAMED(MapFailed),
    NAMED(UnmapFailed),
    NAMED(ArrayIsMapped),
    NAMED(AlreadyMapped),
    NAMED(AlreadyAcquired),
    NAMED(NotMapped),
    NAMED(NotMappedAsArray),
    NAMED(NotMappedAsPointer),
    NAMED(ECCNotCorrectable),
    NAMED(PeerAccessUnsupported),
    NAMED(InvalidKernelFile),
    NAMED(InvalidGraphicsContext),
    NAMED(InvalidSource),
    NAMED(SharedObjectSymbolNotFound),
    NAMED(SharedObjectInitFailed),
    NAMED(LaunchTimeOut),
    NAMED(SetOnActiveProcess),
    NAMED(RuntimeMemory),
    NAMED(RuntimeOther),
    NAMED(Tbd)};

#undef NAMED
#undef ERROR

const ErrorText &textOf(hipError_t Code) {
  const auto *Found = std::ranges::find(ErrorTexts, Code, &ErrorText::Code);
  return Found == std::end(ErrorTexts) ? textOf(hipErrorUnknown) : *Found;
}

hipError_t answerText(hipError_t Code, const char **Out,
                      const char *ErrorText::*Field) {
  if (!Out)
    return hipErrorInvalidValue;
  *Out = textOf(Code).*Field;
  return textOf(Code).Code == Code ? hipSuccess : hipErrorInvalidValue;
}

struct ReportedCalls {
  std::mutex Lock;
  std::set<std::string> Names;
};

} // namespace

hipError_t wavecc::hip::result(hipError_t Code) {
  // Before HIP 7, a call that succeeds clears the last error.
  if (programHipMajor() < 7 || (Code != hipSuccess && Code != hipErrorNotReady))
    LastError = Code;
  return LastCallResult = Code;
}

int wavecc::hip::reportUnsupported(const char *What) {
  auto &[Lock, Names] = global<ReportedCalls>();
  std::lock_guard Guard(Lock);
  if (Names.insert(What).second)
    reportRefusal("unsupported-call",
                  std::string(What) + " is unsupported by the simulator");
  return result(hipErrorNotSupported);
}

extern "C" {

hipError_t hipGetLastError() { return std::exchange(LastError, hipSuccess); }
hipError_t hipPeekAtLastError() { return LastError; }

hipError_t hipExtGetLastError() {
  hipError_t Code = LastCallResult;
  (void)result(hipSuccess);
  return Code;
}

const char *hipGetErrorName(hipError_t Code) { return textOf(Code).Name; }
const char *hipGetErrorString(hipError_t Code) {
  return textOf(Code).Description;
}

hipError_t hipDrvGetErrorName(hipError_t Code, const char **Name) {
  return answerText(Code, Name, &ErrorText::Name);
}

hipError_t hipDrvGetErrorString(hipError_t Code, const char **Description) {
  return answerText(Code, Description, &ErrorText::Description);
}

} // extern "C"
