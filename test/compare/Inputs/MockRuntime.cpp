// A HIP runtime that runs no kernel, and whose launches take fixed times.
//
//   MOCK_GPU    its name; without one there is no device
//   MOCK_TIMES  a file with the microseconds of a launch, for each run in turn
//
// As in ROCm 6, every call sets the last error. Nothing finishes until it has
// been polled twice, and no function waits for an event.

#include <hip/hip_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>
#include <utility>

namespace {

struct Event {
  double Microseconds = 0;
  int Polls = 0;
};

Event &eventOf(hipEvent_t Handle) { return *reinterpret_cast<Event *>(Handle); }

hipError_t LastError = hipSuccess;

hipError_t result(hipError_t Code = hipSuccess) { return LastError = Code; }

template <typename T> hipError_t answer(T *Out, T Value) {
  *Out = Value;
  return result();
}

double takeTime() {
  const char *Path = std::getenv("MOCK_TIMES");
  double First = 0;
  std::ifstream In(Path);
  In >> First;
  const std::string Rest(std::istreambuf_iterator<char>(In), {});
  std::ofstream(Path) << Rest;
  return First;
}

dim3 PushedGrid, PushedBlock;

} // namespace

#pragma GCC visibility push(default)
extern "C" {

void *__hipRegisterFatBinary() { return &LastError; }
void __hipUnregisterFatBinary() {}
void __hipRegisterFunction() {}
const char *hipKernelNameRefByPtr(const void *, hipStream_t) { return nullptr; }

hipError_t __hipPushCallConfiguration(dim3 Grid, dim3 Block, size_t,
                                      hipStream_t) {
  PushedGrid = Grid;
  PushedBlock = Block;
  return result();
}

hipError_t __hipPopCallConfiguration(dim3 *Grid, dim3 *Block, size_t *Lds,
                                     hipStream_t *Stream) {
  *Grid = PushedGrid;
  *Block = PushedBlock;
  *Lds = 0;
  return answer<hipStream_t>(Stream, nullptr);
}

hipError_t hipGetDeviceCount(int *Count) {
  return std::getenv("MOCK_GPU") ? answer(Count, 1) : result(hipErrorNoDevice);
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *Out, int) {
  const char *Name = std::getenv("MOCK_GPU");
  std::strncpy(Out->name, Name ? Name : "", sizeof Out->name - 1);
  std::strncpy(Out->gcnArchName, "gfx90a:sramecc+:xnack-",
               sizeof Out->gcnArchName);
  return answer(&Out->multiProcessorCount, 104);
}

const char *hipGetErrorName(hipError_t) { return "hipErrorNoDevice"; }
hipError_t hipRuntimeGetVersion(int *Out) { return answer(Out, 60443484); }
hipError_t hipGetDevice(int *Out) { return answer(Out, 0); }
int hipGetStreamDeviceId(hipStream_t) { return result(); }
hipError_t hipPeekAtLastError() { return LastError; }
hipError_t hipGetLastError() { return std::exchange(LastError, hipSuccess); }
hipError_t hipMalloc(void **Out, size_t) {
  return answer<void *>(Out, nullptr);
}

hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus *Out) {
  return answer(Out, hipStreamCaptureStatusNone);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *Out, unsigned) {
  return answer(Out, reinterpret_cast<hipEvent_t>(new Event));
}

hipError_t hipEventElapsedTime(float *Out, hipEvent_t, hipEvent_t Stop) {
  if (++eventOf(Stop).Polls < 2)
    return result(hipErrorNotReady);
  return answer(Out, float(eventOf(Stop).Microseconds / 1000));
}

/// The timer must use the Ext form.
hipError_t hipLaunchKernel(const void *, dim3, dim3, void **, size_t,
                           hipStream_t) {
  std::abort();
}

hipError_t hipExtLaunchKernel(const void *, dim3 Grid, dim3, void **, size_t,
                              hipStream_t, hipEvent_t, hipEvent_t Stop, int) {
  static const double Microseconds = takeTime();
  if (!Grid.x)
    return result(hipErrorInvalidConfiguration);
  eventOf(Stop) = {Microseconds};
  return result();
}

} // extern "C"
#pragma GCC visibility pop
