//===- Launch.h - Run one kernel on the simulated machine -----------------===//

#ifndef WAVECC_RUNTIME_MACHINE_LAUNCH_H
#define WAVECC_RUNTIME_MACHINE_LAUNCH_H

#include "runtime/machine/CodeImage.h"
#include "runtime/machine/Counters.h"
#include "runtime/machine/CycleWeights.h"
#include "runtime/machine/DeviceMemory.h"
#include "runtime/machine/Fault.h"
#include "runtime/machine/Finding.h"
#include "runtime/machine/HostSimd.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <array>

namespace wavecc::sim {

class Observer;
class ShadowMemory;
struct TimingRequest;
struct TouchedMemory;

struct MachineOptions {
  /// Zero means one for each core.
  unsigned Threads = 0;
  /// The most wave instructions that one launch may execute; zero means any.
  uint64_t InstructionLimit = 0;
  /// Without checks, a bad load gives zeros, a bad store is dropped, and a
  /// missing wait or a stale scalar load goes unnoticed.
  bool Checks = true;
  /// Those of `--check`, and where they report unless there are none.
  CheckSet FurtherChecks;
  FindingSink *Findings = nullptr;
  /// For Check::Uninitialised.
  const ShadowMemory *Shadows = nullptr;
  /// Start blocks, and the waves of each, from last to first.
  bool ReverseOrder = false;
  /// The most that is used of the host's vector instructions.
  HostSimd SimdLimit = HostSimd::Avx512;
  CycleWeights Weights;
};

struct Launch {
  const CodeImage *Image = nullptr;
  /// For reports.
  llvm::StringRef KernelName;
  /// Where the kernel's `.kd` symbol lies in the loaded image.
  const void *Descriptor = nullptr;
  /// Explicit and hidden arguments. The machine copies them, and makes the
  /// dispatch packet and the queue itself.
  llvm::ArrayRef<uint8_t> Arguments;
  /// In work-items. The last block of a dimension may be partial.
  std::array<uint32_t, 3> Grid = {1, 1, 1};
  std::array<uint32_t, 3> Block = {1, 1, 1};
  unsigned Dimensions = 3;
  uint32_t DynamicLdsBytes = 0;
  /// Stack for each work-item of a kernel that uses a dynamic one.
  uint32_t DynamicStackBytes = 16384;
  /// The occupancy of this launch. It scales the memory waits of the cycle
  /// estimate, and bounds how many blocks can wait for one another.
  unsigned WavesPerSimd = 8;
  /// All blocks are resident at once.
  bool Cooperative = false;
  /// Serves the hostcall packets that are ready. Called when a wave executes
  /// s_sendmsg(MSG_INTERRUPT), by one thread at a time. An error ends the
  /// launch.
  llvm::function_ref<llvm::Error()> OnInterrupt;
  /// Called, by one thread at a time, while no wave can get any further.
  /// Returns true if the host may yet write what they wait for.
  llvm::function_ref<bool()> OnStall;
  Accessor By;
  /// If set, it is given the global memory that the launch touches.
  TouchedMemory *Touched = nullptr;
  /// If set, the launch's time on a real GPU is predicted.
  const TimingRequest *Timing = nullptr;
  /// They watch the launch after the counters and the checks.
  llvm::ArrayRef<Observer *> Observers;
};

/// Runs kernels of any target, and keeps the host threads and their caches from
/// one launch to the next. The first launch settles the most threads it has.
class Dispatcher {
public:
  Dispatcher();
  ~Dispatcher();

  /// Runs the kernel to its end. A failed check is returned as a Fault.
  /// May be called from several threads at once.
  llvm::Expected<Counters> runKernel(const Launch &L, DeviceMemory &Memory,
                                     const MachineOptions &Options);

private:
  class HostThreads;

  std::unique_ptr<HostThreads> Host;
};

} // namespace wavecc::sim

#endif
