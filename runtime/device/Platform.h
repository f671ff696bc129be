//===- Platform.h - What the devices of a process share -------------------===//
//
// The root of the device layer, which an API such as HIP is written over. It
// owns one address space, as GPUs with unified addressing have, and one
// scheduler, trace and log of statistics.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_DEVICE_PLATFORM_H
#define WAVECC_RUNTIME_DEVICE_PLATFORM_H

#include "runtime/device/Buffers.h"
#include "runtime/device/Device.h"
#include "runtime/machine/Launch.h"
#include "runtime/record/FindingLog.h"
#include "runtime/record/PredictionLog.h"
#include "runtime/record/Progress.h"
#include "runtime/record/Statistics.h"
#include "runtime/record/TraceFile.h"
#include "support/SimulatorSettings.h"

#include <list>

namespace wavecc::device {

class LaunchTracer;
class StreamCheck;

/// Its devices, queues, events and modules must not be used after it has ended.
class Platform {
public:
  /// Called on the thread that found the fault, before any wait returns it and
  /// before any later work starts in its queue. It need not return.
  using FaultHandler = std::function<void(const Device &, const sim::Fault &)>;

  explicit Platform(SimulatorSettings Chosen, FaultHandler OnFault = nullptr);
  /// Waits for all queues.
  ~Platform();

  /// Not to be called from two threads at once.
  Device &addDevice() { return Devices.emplace_back(*this, Devices.size()); }

  /// Whether results must not depend on how long anything takes.
  bool mustBeRepeatable() const { return Settings.Threads == 1 || Tracer; }

  /// A trace with addresses lists the buffers that a launch looks up. For one,
  /// the platform's owner has Memory.observeFinds call this.
  void noteFound(const sim::Allocation &Block);

  const SimulatorSettings Settings;
  const FaultHandler OnFault;
  sim::DeviceMemory Memory{Settings.MovesAddresses};
  /// The devices share the host's cores.
  sim::Dispatcher Dispatcher;
  /// Null unless the settings ask for Check::Uninitialised.
  const std::unique_ptr<sim::ShadowMemory> Shadows;
  /// The check of streams protects pages, which buffers then must not share.
  BufferTable Buffers{Memory, Shadows.get(),
                      Settings.FurtherChecks.has(Check::Streams) ? PageBytes
                                                                 : 1};
  /// Null unless the settings ask for statistics.
  const std::unique_ptr<record::StatisticsLog> Statistics;
  /// Null unless they ask for predicted times, or to be shown how far those
  /// are.
  const std::unique_ptr<record::PredictionLog> Predictions;
  const std::unique_ptr<record::Progress> Progress;
  /// Null unless the settings ask for further checks.
  const std::unique_ptr<record::FindingLog> Findings;
  /// Null unless that is one of them.
  const std::unique_ptr<StreamCheck> Streams;
  record::TraceFile Trace{Settings.Trace};
  /// Null unless the settings ask for a trace or a dump.
  const std::unique_ptr<LaunchTracer> Tracer;
  PendingWork Pending{mustBeRepeatable()};
  Scheduler Tasks;

private:
  std::list<Device> Devices;
};

} // namespace wavecc::device

#endif // WAVECC_RUNTIME_DEVICE_PLATFORM_H
