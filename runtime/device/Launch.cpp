//===- Launch.cpp - Run a kernel on a device ------------------------------===//

#include "runtime/device/Launch.h"
#include "runtime/device/LaunchTracer.h"
#include "runtime/device/Platform.h"
#include "runtime/hostcall/Printf.h"
#include "runtime/machine/Launch.h"

namespace wavecc::device {
namespace {

/// What cooperative groups read about the grid, as the device library has it.
struct GridSyncInfo {
  /// Where the grids of several devices meet.
  void *SharedBarrier;
  uint32_t GridIndex;
  uint32_t GridCount;
  uint64_t EarlierThreads;
  uint64_t AllThreads;
  uint64_t Barrier;
  uint32_t Blocks;
  uint64_t OwnSharedBarrier;
};

/// The buffers behind the hidden arguments of one launch.
class Services {
public:
  Services(Device &Gpu, const Launch &Work)
      : Memory(Gpu.platform().Memory), Hostcalls(Gpu.Hostcalls), Work(Work) {}
  Services(const Services &) = delete;
  ~Services() {
    if (GridSync)
      Memory.release(GridSync);
  }

  void *provide(loader::Service Wanted) {
    switch (Wanted) {
    case loader::Service::Printf:
      return Printed.emplace(Memory).address();
    case loader::Service::Hostcall:
      return Hostcalls.packetBuffer();
    case loader::Service::Heap:
      return Hostcalls.heap();
    case loader::Service::GridSync:
      return Work.Cooperative ? makeGridSync() : nullptr;
    }
  }

  void printBuffered() const {
    if (Printed)
      Printed->print(Work.Code->Parent->printfFormats());
  }

private:
  void *makeGridSync() {
    GridSync = static_cast<GridSyncInfo *>(
        Memory.allocate(sizeof(GridSyncInfo), sim::MemoryKind::Runtime));
    uint64_t Blocks = Work.Shape.blockCount();
    if (!GridSync)
      return nullptr;
    const GridPlace &Place = Work.Place;
    bool IsAlone = !Place.Barrier;
    *GridSync = {.SharedBarrier = IsAlone ? &GridSync->OwnSharedBarrier
                                          : Place.Barrier.get(),
                 .GridIndex = Place.Index,
                 .GridCount = Place.Count,
                 .EarlierThreads = Place.EarlierThreads,
                 .AllThreads = IsAlone ? Blocks * Work.Shape.blockThreads()
                                       : Place.AllThreads,
                 .Blocks = uint32_t(Blocks)};
    return GridSync;
  }

  sim::DeviceMemory &Memory;
  hostcall::Server &Hostcalls;
  const Launch &Work;
  std::optional<hostcall::PrintfBuffer> Printed;
  GridSyncInfo *GridSync = nullptr;
};

llvm::Expected<sim::MachineOptions> machineOptions(const Platform &Parent) {
  const SimulatorSettings &Settings = Parent.Settings;
  sim::MachineOptions Chosen;
  Chosen.Threads = Settings.Threads;
  Chosen.InstructionLimit = Settings.MaxInstructions;
  Chosen.Checks = !Settings.NoChecks;
  Chosen.FurtherChecks = Settings.FurtherChecks;
  Chosen.Findings = Parent.Findings.get();
  Chosen.Shadows = Parent.Shadows.get();
  Chosen.ReverseOrder = Settings.ReverseOrder;
  if (Settings.Simd == "none")
    Chosen.SimdLimit = sim::HostSimd::Portable;
  else if (Settings.Simd == "avx2")
    Chosen.SimdLimit = sim::HostSimd::Avx2;
  if (llvm::Error Cause =
          sim::CycleWeights::parse(Settings.Weights).moveInto(Chosen.Weights))
    return llvm::createStringError(llvm::Twine(WeightsVariable) + ": " +
                                   toString(std::move(Cause)));
  return Chosen;
}

void count(record::StatisticsLog &Statistics, const loader::Kernel &Kernel,
           const sim::Launch &Dispatch, const sim::Counters &Executed) {
  Statistics.add(Kernel.Parent->target().Name, Kernel.originalName(),
                 variantOf(Kernel.Name),
                 {.Launches = 1,
                  .Executed = Executed,
                  .Vgprs = Kernel.Vgprs,
                  .Sgprs = Kernel.Sgprs,
                  .ScratchBytes = Kernel.ScratchBytes,
                  .LdsBytes = Kernel.LdsBytes + Dispatch.DynamicLdsBytes,
                  .Occupancy = Dispatch.WavesPerSimd});
}

LaunchFit fitOf(const loader::Kernel &Kernel, const loader::LaunchShape &Shape,
                uint32_t DynamicLdsBytes) {
  auto Threads = uint32_t(Shape.blockThreads());
  return {.Blocks = Shape.blockCount(),
          .BlockThreads = Threads,
          .WaveSize = Kernel.WaveSize,
          .BlocksPerMultiprocessor = residentWorkgroups(
              Kernel, Kernel.Parent->target().Name, Threads, DynamicLdsBytes),
          .Vgprs = Kernel.Vgprs,
          .Sgprs = Kernel.Sgprs,
          .LdsBytes = Kernel.LdsBytes + DynamicLdsBytes,
          .ScratchBytes = Kernel.ScratchBytes};
}

/// Runs \p Dispatch, and logs its predicted time if the device has a model.
llvm::Expected<sim::Counters>
runAndPredict(Device &Gpu, const loader::Kernel &Kernel,
              const loader::LaunchShape &Shape, const sim::Launch &Dispatch,
              const sim::MachineOptions &Options) {
  Platform &Parent = Gpu.platform();
  if (!Gpu.Timing)
    return Parent.Dispatcher.runKernel(Dispatch, Parent.Memory, Options);
  auto OnProgress = [&](double Done) {
    if (Parent.Progress)
      Parent.Progress->show(Kernel.originalName(), Done);
  };
  auto OnPrediction = [&](const sim::LaunchPrediction &Predicted,
                          sim::InstructionDescriber Describe) {
    // Kernels of one name in two code objects have instructions of their own.
    uint64_t Code = Kernel.Parent->elf().size() << 32 ^
                    (static_cast<const uint8_t *>(Kernel.Descriptor) -
                     Kernel.Parent->image().data());
    Parent.Predictions->add(Gpu.Timing->Hardware, Kernel.originalName(),
                            variantOf(Kernel.Name), Code, Predicted, Describe);
    OnProgress(1);
  };
  if (Parent.Progress)
    Parent.Progress->startLaunch();
  sim::TimingRequest Request = {*Gpu.Timing,
                                fitOf(Kernel, Shape, Dispatch.DynamicLdsBytes),
                                OnProgress, OnPrediction};
  sim::Launch Timed = Dispatch;
  Timed.Timing = &Request;
  return Parent.Dispatcher.runKernel(Timed, Parent.Memory, Options);
}

/// ROCm checks a launch with the block that the program gave, and then puts a
/// required size in its place. The grid keeps its number of work-items.
loader::LaunchShape dispatchedShape(const Launch &Work) {
  loader::LaunchShape Shape = Work.Shape;
  if (const auto &Required = Work.Code->RequiredWorkgroupSize; Required[0])
    Shape.Block = Required;
  return Shape;
}

llvm::Error dispatch(Device &Gpu, const Launch &Work, StallHandler OnStall,
                     sim::TouchedMemory *Touched,
                     llvm::function_ref<void()> OnHostMemory) {
  Platform &Parent = Gpu.platform();
  llvm::Expected<sim::MachineOptions> Options = machineOptions(Parent);
  if (!Options)
    return Options.takeError();
  loader::LaunchShape Shape = dispatchedShape(Work);
  const loader::Kernel &Kernel = *Work.Code;
  loader::ArgumentBlock Arguments = Work.Arguments;
  uint32_t DynamicLdsBytes =
      loader::placeLocalArguments(Kernel, Arguments) + Work.DynamicLdsBytes;
  Services Buffers(Gpu, Work);
  loader::setHiddenArguments(
      Kernel, Shape, DynamicLdsBytes,
      [&](loader::Service Wanted) { return Buffers.provide(Wanted); },
      Arguments);

  auto OnInterrupt = [&] { return Gpu.Hostcalls.serve(); };
  sim::Launch Dispatch;
  Dispatch.Image = &Kernel.Parent->code();
  Dispatch.KernelName = Kernel.Name;
  Dispatch.Descriptor = Kernel.Descriptor;
  Dispatch.Arguments = Arguments;
  Dispatch.Grid = Shape.Grid;
  Dispatch.Block = Shape.Block;
  Dispatch.Dimensions = Shape.Dimensions;
  Dispatch.DynamicLdsBytes = DynamicLdsBytes;
  Dispatch.WavesPerSimd =
      std::max(1U, occupancy(Kernel, Gpu.target().Name, Shape.blockThreads(),
                             DynamicLdsBytes));
  Dispatch.Cooperative = Work.Cooperative;
  Dispatch.OnInterrupt = OnInterrupt;
  Dispatch.OnStall = OnStall;
  Dispatch.By = {Gpu.ordinal(), OnHostMemory};
  Dispatch.Touched = Touched;
  if (size_t StackBytes = Gpu.StackBytes)
    Dispatch.DynamicStackBytes = StackBytes;

  llvm::Expected<sim::Counters> Executed =
      runAndPredict(Gpu, Kernel, Shape, Dispatch, *Options);
  Buffers.printBuffered();
  if (!Executed)
    return Executed.takeError();
  if (Parent.Statistics)
    count(*Parent.Statistics, Kernel, Dispatch, *Executed);
  return llvm::Error::success();
}

} // namespace

std::shared_ptr<void> makeGridBarrier(sim::DeviceMemory &Memory) {
  return {Memory.allocate(sizeof(GridSyncInfo::OwnSharedBarrier),
                          sim::MemoryKind::Runtime),
          [&Memory](void *Barrier) { Memory.release(Barrier); }};
}

uint64_t Launch::ldsBytes() const {
  uint64_t Fixed = Code->LdsBytes;
  if (loader::hasLocalArguments(*Code)) {
    loader::ArgumentBlock Placed = Arguments;
    Fixed += loader::placeLocalArguments(*Code, Placed);
  }
  return llvm::SaturatingAdd(Fixed, DynamicLdsBytes);
}

llvm::Error execute(Device &Gpu, const Launch &Work, StallHandler OnStall,
                    sim::TouchedMemory *Touched,
                    llvm::function_ref<void()> OnHostMemory) {
  assert(&Work.Code->Parent->target() == &Gpu.target() &&
         "the kernel was loaded for another GPU");
  assert(Work.Arguments.size() == Work.Code->KernargBytes &&
         "the arguments were packed for another kernel");
  assert(!llvm::is_contained(Work.Shape.Grid, 0U) &&
         !llvm::is_contained(Work.Shape.Block, 0U) && "the launch is empty");
  auto Run = [&] {
    return dispatch(Gpu, Work, OnStall, Touched, OnHostMemory);
  };
  if (LaunchTracer *Tracer = Gpu.platform().Tracer.get())
    return Tracer->trace(Work, Run);
  return Run();
}

} // namespace wavecc::device
