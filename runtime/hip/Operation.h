//===- Operation.h - What a stream runs and a graph node holds ------------===//

#ifndef WAVECC_RUNTIME_HIP_OPERATION_H
#define WAVECC_RUNTIME_HIP_OPERATION_H

#include "runtime/device/Queue.h"
#include "runtime/hip/Hip.h"

#include <variant>

namespace wavecc::hip {

struct Event;
struct Graph;

struct KernelLaunch : device::Launch {
  /// The host stub or hipFunction_t by which the program named the kernel.
  const void *Handle = nullptr;
};

// Copies and fills keep HIP's form, in which a graph gives them back.
using Copy = hipMemcpy3DParms;
using Fill = hipMemsetParams;

struct HostCall {
  hipHostNodeParams Call;
};

struct StreamCallback {
  hipStreamCallback_t Function;
  hipStream_t Stream;
  void *Data;
};

struct EventRecord {
  std::shared_ptr<Event> Marker;
  /// A capture makes a node of it, not a point at which streams fork and join.
  bool External = false;
};

struct EventWait {
  std::shared_ptr<Event> Marker;
  bool External = false;
};

struct GraphAllocation {
  hipMemAllocNodeParams Parameters;
  /// Keeps the address reserved.
  std::shared_ptr<void> Reservation;
};

struct Release {
  void *Base;
};

struct ChildGraph {
  std::shared_ptr<Graph> Body;
};

/// hipStreamBatchMemOpParams, which HIP 6.3 lacks.
struct BatchEntry {
  enum Kind : int { Wait32 = 1, Write32 = 2, Wait64 = 4, Write64 = 5 };

  Kind Does;
  void *Address;
  uint64_t Value;
  unsigned Flags;
  uint64_t Unused[2];
};

/// hipBatchMemOpNodeParams.
struct BatchParameters {
  hipCtx_t Context;
  unsigned Count;
  BatchEntry *Entries;
  unsigned Flags;
};

struct WordBatch {
  hipCtx_t Context = nullptr;
  /// As the program gave them, and as a queue takes them.
  std::vector<BatchEntry> Entries;
  std::vector<std::variant<device::WordValue, device::WordCondition>> Steps;
};

using Operation =
    std::variant<std::monostate, KernelLaunch, Copy, Fill, HostCall,
                 device::WordValue, device::WordCondition, StreamCallback,
                 EventRecord, EventWait, GraphAllocation, Release, ChildGraph,
                 WordBatch>;

/// Queues an operation that has been checked.
void start(const device::Queue &Target, const Operation &Work);

// Copies and fills.

Copy linearCopy(void *To, const void *From, size_t Size, hipMemcpyKind Kind);
hipError_t copyToSymbol(Copy &Out, const void *Symbol, const void *From,
                        size_t Size, size_t Offset, hipMemcpyKind Kind);
hipError_t copyFromSymbol(Copy &Out, void *To, const void *Symbol, size_t Size,
                          size_t Offset, hipMemcpyKind Kind);
Copy fromDriverForm(const HIP_MEMCPY3D &Given);
/// The further demands on a copy that the program itself put in this form.
hipError_t checkVolumes(const Copy &Work);
hipError_t check(const Copy &Work);
hipError_t check(const Fill &Work);
device::Copy toDeviceCommand(const Copy &Work);
device::Fill toDeviceCommand(const Fill &Work);

hipError_t describeBatch(const BatchParameters &Given, WordBatch &Out);

// Launches.

/// Finds the code of \p Launch.Handle for \p Gpu, which is to run it.
hipError_t bindKernel(KernelLaunch &Launch, device::Device &Gpu);
/// Sets the shape of \p Launch from a grid in blocks.
hipError_t setShape(KernelLaunch &Launch, dim3 Grid, dim3 Block);
/// Checks \p Launch and copies its arguments, given in one of HIP's two ways.
hipError_t bindArguments(KernelLaunch &Launch, void **Pointers, void **Extra);

/// Reserves the memory of an allocation node, and sets its `dptr`.
hipError_t reserve(GraphAllocation &Node, sim::DeviceSet SharedWith);

/// ROCm holds an update of a kernel node to the bound of the kernel that the
/// node had, even if the update names another.
bool exceedsOldLaunchBound(const Operation &Old, const Operation &New);

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_OPERATION_H
