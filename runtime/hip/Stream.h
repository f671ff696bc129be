//===- Stream.h - Streams, events and stream capture ----------------------===//

#ifndef WAVECC_RUNTIME_HIP_STREAM_H
#define WAVECC_RUNTIME_HIP_STREAM_H

#include "runtime/device/Device.h"
#include "runtime/device/SharedPages.h"
#include "runtime/hip/Operation.h"

namespace wavecc::hip {

struct Capture;
struct Node;

/// A place in a capture: the nodes that what comes next depends on.
struct CapturePoint {
  std::weak_ptr<Capture> Session;
  std::vector<Node *> Dependencies;
};

inline constexpr int LeastPriority = 1, GreatestPriority = -1;

struct Stream {
  unsigned ordinal() const { return Commands.device().ordinal(); }

  device::Queue Commands;
  unsigned Flags = hipStreamDefault;
  int Priority = 0;
  std::vector<uint32_t> UnitMask;
  /// Guarded by the lock of all captures.
  CapturePoint Captured;
  /// Zero for a null stream.
  unsigned long long Id = 0;
  /// A hipSynchronizationPolicy, which is only reported. At first it is "auto".
  int WaitPolicy = 1;
};

/// What the processes that have an event share of it.
struct SharedEvent {
  void record(const device::Queue &Target) const;
  bool isReached() const;
  /// The result waits for what has been recorded by now.
  std::function<void()> waiter() const;

  struct Counts;
  Counts &counts() const;

  std::shared_ptr<device::SharedPages> Page;
};

/// It can be recorded many times, and stands for the latest.
struct Event {
  device::Event latest() {
    std::lock_guard Guard(Lock);
    return Latest;
  }
  void setLatest(device::Event New) {
    std::lock_guard Guard(Lock);
    Latest = std::move(New);
  }

  unsigned Flags = hipEventDefault;
  unsigned Ordinal = 0;
  /// Set with hipEventInterprocess.
  std::optional<SharedEvent> Shared;
  /// Guarded by the lock of all captures.
  CapturePoint Captured;

private:
  std::mutex Lock;
  device::Event Latest;
};

using EventTable = HandleTable<Event, hipEvent_t>;

/// Null for an invalid handle. The null and per-thread streams are the current
/// device's.
std::shared_ptr<Stream> findStream(hipStream_t Handle);

inline bool isNullStream(hipStream_t Handle) {
  return !Handle || Handle == hipStreamLegacy;
}

/// What \p Handle means under -fgpu-default-stream=per-thread.
inline hipStream_t orPerThread(hipStream_t Handle) {
  return Handle ? Handle : hipStreamPerThread;
}

/// Starts a checked operation, or adds it to the graph that is being captured.
hipError_t enqueue(hipStream_t Handle, const Operation &Work);
void waitForStream(const Stream &Target);

// Stream capture.

bool isCapturing(const Stream &Target);
/// Returns nothing if \p Work is no business of any capture and is to be run.
std::optional<hipError_t> capture(Stream &Target, const Operation &Work);
/// Ends the capture that began in \p Target, or takes it out of another.
void leaveCapture(Stream &Target);

/// Whether a capture in progress is adding to \p Whole.
bool isBeingCaptured(const Graph &Whole);

/// Each of these tests whether a call is forbidden by a capture in progress, in
/// which case it invalidates the capture and returns true.
bool invalidateAllCaptures();
/// For calls such as hipMalloc, which only the relaxed mode allows.
bool invalidateStrictCaptures();
bool invalidateCaptureAt(const CapturePoint &Point);

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_STREAM_H
