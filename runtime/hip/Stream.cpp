//===- Stream.cpp - Streams and events ------------------------------------===//

#include "runtime/hip/Stream.h"
#include "runtime/hip/Runtime.h"

using namespace wavecc;
using namespace wavecc::hip;

namespace {

using StreamTable = HandleTable<Stream, hipStream_t>;

/// hipEventRecordExternal and hipEventWaitExternal, which HIP 6.3 lacks.
constexpr unsigned ExternalEvent = 1;
constexpr unsigned UnitsPerMaskWord = 32;

/// hipStreamAttributeSynchronizationPolicy, and its largest value.
constexpr int WaitPolicyAttribute = 3, LastWaitPolicy = 4;

struct NullStreams {
  NullStreams() {
    for (device::Device *Gpu : runtime().Devices)
      ByDevice.push_back(std::make_shared<Stream>(Stream{Gpu->defaultQueue()}));
  }
  std::vector<std::shared_ptr<Stream>> ByDevice;
};

thread_local std::array<hipStream_t, MaxDevices> ThreadStreams = {};
std::atomic<unsigned long long> LastStreamId = 0;

hipError_t createStream(hipStream_t *Out, unsigned Flags = hipStreamDefault,
                        int Priority = 0, std::vector<uint32_t> UnitMask = {}) {
  if (!Out || (Flags & ~hipStreamNonBlocking))
    return hipErrorInvalidValue;
  device::Queue Commands = currentDevice().createQueue(
      Flags ? device::QueueKind::NonBlocking : device::QueueKind::Blocking);
  *Out = global<StreamTable>().add(
      std::make_shared<Stream>(Stream{std::move(Commands),
                                      Flags,
                                      Priority,
                                      std::move(UnitMask),
                                      {},
                                      ++LastStreamId}));
  return hipSuccess;
}

/// The host cannot wait for, or ask about, work that is only being captured.
hipError_t findForWaiting(hipStream_t Handle, std::shared_ptr<Stream> &Found) {
  Found = findStream(Handle);
  if (!Found)
    return hipErrorContextIsDestroyed;
  if (!isNullStream(Handle) &&
      (invalidateCaptureAt(Found->Captured) || invalidateStrictCaptures()))
    return hipErrorStreamCaptureUnsupported;
  return hipSuccess;
}

hipError_t findForWaiting(hipEvent_t Handle, std::shared_ptr<Event> &Found) {
  Found = global<EventTable>().find(Handle);
  if (!Found)
    return hipErrorInvalidHandle;
  return invalidateCaptureAt(Found->Captured) ? hipErrorCapturedEvent
                                              : hipSuccess;
}

hipError_t recordEvent(hipEvent_t Handle, hipStream_t Target, bool External) {
  std::shared_ptr<Event> Found = global<EventTable>().find(Handle);
  std::shared_ptr<Stream> In = findStream(Target);
  if (!Found || (In && In->ordinal() != Found->Ordinal && !isCapturing(*In)))
    return result(hipErrorInvalidHandle);
  return result(enqueue(Target, EventRecord{Found, External}));
}

} // namespace

std::shared_ptr<Stream> hip::findStream(hipStream_t Handle) {
  if (isNullStream(Handle))
    return global<NullStreams>().ByDevice[currentOrdinal()];
  if (Handle != hipStreamPerThread)
    return global<StreamTable>().find(Handle);
  hipStream_t &Own = ThreadStreams[currentOrdinal()];
  if (!Own)
    (void)createStream(&Own);
  return global<StreamTable>().find(Own);
}

hipError_t hip::enqueue(hipStream_t Handle, const Operation &Work) {
  std::shared_ptr<Stream> Target = findStream(Handle);
  if (!Target)
    return hipErrorContextIsDestroyed;
  if (std::optional<hipError_t> Code = capture(*Target, Work))
    return *Code;
  start(Target->Commands, Work);
  return hipSuccess;
}

void hip::waitForStream(const Stream &Target) {
  llvm::cantFail(Target.Commands.finish());
}

extern "C" {

hipError_t hipStreamCreate(hipStream_t *Out) {
  return result(createStream(Out));
}

hipError_t hipStreamCreateWithFlags(hipStream_t *Out, unsigned Flags) {
  return result(createStream(Out, Flags));
}

hipError_t hipStreamCreateWithPriority(hipStream_t *Out, unsigned Flags,
                                       int Priority) {
  return result(createStream(
      Out, Flags, std::clamp(Priority, GreatestPriority, LeastPriority)));
}

hipError_t hipExtStreamCreateWithCUMask(hipStream_t *Out, uint32_t Words,
                                        const uint32_t *Mask) {
  if (!Words || !Mask)
    return result(hipErrorInvalidValue);
  // As in ROCm, a mask without any unit stands for all of them.
  if (std::count(Mask, Mask + Words, 0U) == Words)
    Words = 0;
  return result(createStream(Out, hipStreamDefault, /*Priority=*/0,
                             {Mask, Mask + Words}));
}

hipError_t hipExtStreamGetCUMask(hipStream_t Handle, uint32_t Words,
                                 uint32_t *Mask) {
  std::shared_ptr<Stream> Found = findStream(Handle);
  unsigned Units = runtime().target().Product.Multiprocessors;
  if (!Found || !Mask || uint64_t(Words) * UnitsPerMaskWord < Units)
    return result(hipErrorInvalidValue);
  const std::vector<uint32_t> &Own = Found->UnitMask;
  std::fill_n(Mask, Words, 0);
  for (unsigned Unit = 0; Unit < Units; ++Unit) {
    uint32_t Word = Unit / UnitsPerMaskWord;
    uint32_t Bit = 1U << Unit % UnitsPerMaskWord;
    if (Own.empty() || (Word < Own.size() && (Own[Word] & Bit)))
      Mask[Word] |= Bit;
  }
  return result(hipSuccess);
}

hipError_t hipStreamDestroy(hipStream_t Handle) {
  if (isNullStream(Handle) || Handle == hipStreamPerThread)
    return result(hipErrorInvalidHandle);
  std::shared_ptr<Stream> Gone = global<StreamTable>().remove(Handle);
  if (!Gone)
    return result(hipErrorContextIsDestroyed);
  leaveCapture(*Gone);
  // A program may count on this call to wait for the stream.
  Gone->Commands.assumeFinished();
  return result(hipSuccess);
}

hipError_t hipDeviceGetStreamPriorityRange(int *Least, int *Greatest) {
  if (Least)
    *Least = LeastPriority;
  if (Greatest)
    *Greatest = GreatestPriority;
  return result(hipSuccess);
}

hipError_t hipStreamGetFlags(hipStream_t Handle, unsigned *Flags) {
  if (!Handle)
    return result(hipErrorInvalidValue);
  std::shared_ptr<Stream> Found = findStream(Handle);
  return Found ? answer(Flags, Found->Flags)
               : result(hipErrorContextIsDestroyed);
}

hipError_t hipStreamGetPriority(hipStream_t Handle, int *Priority) {
  std::shared_ptr<Stream> Found = findStream(Handle);
  return Found ? answer(Priority, Found->Priority)
               : result(hipErrorContextIsDestroyed);
}

hipError_t hipStreamGetDevice(hipStream_t Handle, hipDevice_t *Ordinal) {
  std::shared_ptr<Stream> Found = findStream(Handle);
  return Found ? answer(Ordinal, int(Found->ordinal()))
               : result(hipErrorContextIsDestroyed);
}

int hipGetStreamDeviceId(hipStream_t Handle) {
  std::shared_ptr<Stream> Found = findStream(Handle);
  return Found ? int(Found->ordinal()) : -1;
}

WAVECC_NEWER_ENTRY_POINT(hipStreamGetId, hipStream_t Handle,
                         unsigned long long *Id) {
  std::shared_ptr<Stream> Found = findStream(Handle);
  return Found ? answer(Id, Found->Id) : result(hipErrorInvalidHandle);
}

// Both attributes that a stream has are an int at the start of the value.

WAVECC_NEWER_ENTRY_POINT(hipStreamGetAttribute, hipStream_t Handle,
                         int Attribute, int *Value) {
  std::shared_ptr<Stream> Found = findStream(Handle);
  if (!Found)
    return result(hipErrorInvalidHandle);
  if (Attribute == WaitPolicyAttribute)
    return answer(Value, Found->WaitPolicy);
  return Attribute == hipLaunchAttributePriority
             ? answer(Value, Found->Priority)
             : result(hipErrorInvalidValue);
}

WAVECC_NEWER_ENTRY_POINT(hipStreamSetAttribute, hipStream_t Handle,
                         int Attribute, const int *Value) {
  std::shared_ptr<Stream> Found = findStream(Handle);
  if (!Found)
    return result(hipErrorInvalidHandle);
  if (Attribute != WaitPolicyAttribute || !Value || *Value < 1 ||
      *Value > LastWaitPolicy)
    return result(hipErrorInvalidValue);
  Found->WaitPolicy = *Value;
  return result(hipSuccess);
}

WAVECC_NEWER_ENTRY_POINT(hipStreamCopyAttributes, hipStream_t To,
                         hipStream_t From) {
  std::shared_ptr<Stream> Target = findStream(To), Source = findStream(From);
  if (!Target || !Source)
    return result(hipErrorInvalidHandle);
  Target->WaitPolicy = Source->WaitPolicy;
  return result(hipSuccess);
}

hipError_t hipStreamSynchronize(hipStream_t Handle) {
  std::shared_ptr<Stream> Found;
  if (hipError_t Code = findForWaiting(Handle, Found))
    return result(Code);
  waitForStream(*Found);
  return result(hipSuccess);
}

hipError_t hipStreamQuery(hipStream_t Handle) {
  std::shared_ptr<Stream> Found;
  if (hipError_t Code = findForWaiting(Handle, Found))
    return result(Code);
  return result(Found->Commands.poll() ? hipSuccess : hipErrorNotReady);
}

hipError_t hipStreamWaitEvent(hipStream_t Handle, hipEvent_t Awaited,
                              unsigned Flags) {
  std::shared_ptr<Event> Found = global<EventTable>().find(Awaited);
  if (!Found || !findStream(Handle))
    return result(hipErrorInvalidHandle);
  bool External = Flags == ExternalEvent && isCapturing(*findStream(Handle));
  return result(Flags && !External
                    ? hipErrorInvalidValue
                    : enqueue(Handle, EventWait{Found, External}));
}

hipError_t hipStreamAddCallback(hipStream_t Handle,
                                hipStreamCallback_t Function, void *Data,
                                unsigned Flags) {
  if (!Function || Flags)
    return result(hipErrorInvalidValue);
  return result(enqueue(Handle, StreamCallback{Function, Handle, Data}));
}

hipError_t hipLaunchHostFunc(hipStream_t Handle, hipHostFn_t Function,
                             void *Data) {
  return result(Function ? enqueue(Handle, HostCall{{Function, Data}})
                         : hipErrorInvalidValue);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *Out, unsigned Flags) {
  constexpr unsigned Scopes = hipEventReleaseToDevice |
                              hipEventReleaseToSystem |
                              hipEventDisableSystemFence;
  constexpr unsigned Known = Scopes | hipEventBlockingSync |
                             hipEventDisableTiming | hipEventInterprocess;
  if (!Out || (Flags & ~Known) || llvm::popcount(Flags & Scopes) > 1 ||
      ((Flags & hipEventInterprocess) && !(Flags & hipEventDisableTiming)))
    return result(hipErrorInvalidValue);
  auto Created = std::make_shared<Event>();
  Created->Flags = Flags;
  Created->Ordinal = currentOrdinal();
  if (Flags & hipEventInterprocess) {
    Created->Shared = {
        device::SharedPages::create(device::PageBytes, /*IsExportable=*/true)};
    if (!Created->Shared->Page)
      return result(hipErrorOutOfMemory);
  }
  return answer(Out, global<EventTable>().add(Created));
}

hipError_t hipEventCreate(hipEvent_t *Out) {
  return hipEventCreateWithFlags(Out, hipEventDefault);
}

hipError_t hipEventDestroy(hipEvent_t Handle) {
  if (!Handle)
    return result(hipErrorInvalidHandle);
  return result(global<EventTable>().remove(Handle)
                    ? hipSuccess
                    : hipErrorContextIsDestroyed);
}

hipError_t hipEventRecord(hipEvent_t Handle, hipStream_t Target) {
  return recordEvent(Handle, Target, /*External=*/false);
}

/// HIP 6.3 does not declare it.
[[gnu::visibility("default")]] hipError_t
hipEventRecordWithFlags(hipEvent_t Handle, hipStream_t Target, unsigned Flags) {
  return Flags > ExternalEvent
             ? result(hipErrorInvalidValue)
             : recordEvent(Handle, Target, Flags == ExternalEvent);
}

hipError_t hipEventSynchronize(hipEvent_t Handle) {
  std::shared_ptr<Event> Found;
  if (hipError_t Code = findForWaiting(Handle, Found))
    return result(Code);
  llvm::cantFail(Found->latest().wait());
  if (Found->Shared)
    Found->Shared->waiter()();
  return result(hipSuccess);
}

hipError_t hipEventQuery(hipEvent_t Handle) {
  std::shared_ptr<Event> Found;
  if (hipError_t Code = findForWaiting(Handle, Found))
    return result(Code);
  bool IsReached =
      Found->latest().poll() && (!Found->Shared || Found->Shared->isReached());
  return result(IsReached ? hipSuccess : hipErrorNotReady);
}

hipError_t hipEventElapsedTime(float *Milliseconds, hipEvent_t Start,
                               hipEvent_t Stop) {
  if (!Milliseconds)
    return result(hipErrorInvalidValue);
  std::shared_ptr<Event> First = global<EventTable>().find(Start);
  std::shared_ptr<Event> Second = global<EventTable>().find(Stop);
  if (!First || !Second || First->Ordinal != Second->Ordinal ||
      ((First->Flags | Second->Flags) & hipEventDisableTiming))
    return result(hipErrorInvalidHandle);
  device::Event From = First->latest(), To = Second->latest();
  if (!From.isRecorded() || !To.isRecorded())
    return result(hipErrorInvalidHandle);
  if (!To.poll() || !From.poll())
    return result(hipErrorNotReady);
  return answer(Milliseconds, std::chrono::duration<float, std::milli>(
                                  To.time() - From.time())
                                  .count());
}

} // extern "C"
