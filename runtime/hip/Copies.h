//===- Copies.h - What the spellings of memcpy share ----------------------===//

#ifndef WAVECC_RUNTIME_HIP_COPIES_H
#define WAVECC_RUNTIME_HIP_COPIES_H

#include "runtime/hip/Stream.h"

namespace wavecc::hip {

/// Where a transfer is queued, and whether the caller waits for it.
struct Route {
  hipStream_t Handle = nullptr;
  bool Waits = true;
};

inline constexpr Route Blocking;
inline Route async(hipStream_t Handle) { return {Handle, false}; }
inline Route perThread() { return {hipStreamPerThread, true}; }

/// Ends an entry point, as hipMemcpy3D does.
hipError_t copy3D(Route Via, const Copy *Work);

} // namespace wavecc::hip

#define EXPAND(...) __VA_ARGS__

/// Defines NAME, which waits, and NAMEAsync, which also takes a stream.
#define TRANSFER(Name, Function, Parameters, ...)                              \
  hipError_t Name(EXPAND Parameters) {                                         \
    return Function(Blocking, __VA_ARGS__);                                    \
  }                                                                            \
  hipError_t Name##Async(EXPAND Parameters, hipStream_t Target) {              \
    return Function(async(Target), __VA_ARGS__);                               \
  }

/// Adds the NAME_spt forms, which -fgpu-default-stream=per-thread calls.
#define TRANSFER_WITH_SPT(Name, Function, Parameters, ...)                     \
  TRANSFER(Name, Function, Parameters, __VA_ARGS__)                            \
  [[gnu::visibility("default")]] hipError_t Name##_spt(EXPAND Parameters) {    \
    return Function(perThread(), __VA_ARGS__);                                 \
  }                                                                            \
  [[gnu::visibility("default")]] hipError_t Name##Async_spt(                   \
      EXPAND Parameters, hipStream_t Target) {                                 \
    return Function(async(orPerThread(Target)), __VA_ARGS__);                  \
  }

#endif // WAVECC_RUNTIME_HIP_COPIES_H
