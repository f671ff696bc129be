//===- Launch.h - Run a kernel on a device --------------------------------===//

#ifndef WAVECC_RUNTIME_DEVICE_LAUNCH_H
#define WAVECC_RUNTIME_DEVICE_LAUNCH_H

#include "runtime/device/Scheduler.h"
#include "runtime/loader/Arguments.h"
#include "runtime/loader/Module.h"

namespace wavecc::sim {
struct TouchedMemory;
} // namespace wavecc::sim

namespace wavecc::device {

/// A cooperative launch's place among those that make up one group of grids.
struct GridPlace {
  /// From makeGridBarrier. Null if the launch is alone.
  std::shared_ptr<void> Barrier;
  uint32_t Index = 0, Count = 1;
  /// Of the grids before this one, and of all.
  uint64_t EarlierThreads = 0, AllThreads = 0;
};

/// Where the grids of a group wait for each other.
std::shared_ptr<void> makeGridBarrier(sim::DeviceMemory &Memory);

/// The API has checked it against the limits in Occupancy.h and the kernel's.
struct Launch {
  /// From a module of the device that is to run it.
  loader::KernelRef Code;
  loader::LaunchShape Shape;
  uint64_t DynamicLdsBytes = 0;
  /// All blocks are resident at once.
  bool Cooperative = false;
  /// As loader::packArguments lays them out.
  loader::ArgumentBlock Arguments;
  GridPlace Place;
  /// Null means the device of its queue.
  Device *RunsOn = nullptr;

  /// Of one block: static, dynamic, and for local-memory arguments. It
  /// saturates.
  uint64_t ldsBytes() const;
};

/// For Queue and Device. Runs \p Work to its end, and records it in the
/// platform's statistics and trace, and in \p Touched if that is set.
/// \p OnHostMemory is as in sim::Accessor.
llvm::Error execute(Device &Gpu, const Launch &Work, StallHandler OnStall,
                    sim::TouchedMemory *Touched = nullptr,
                    llvm::function_ref<void()> OnHostMemory = nullptr);

} // namespace wavecc::device

#endif // WAVECC_RUNTIME_DEVICE_LAUNCH_H
