//===- Device.cpp - One simulated GPU -------------------------------------===//

#include "runtime/device/Device.h"
#include "runtime/device/LaunchTracer.h"
#include "runtime/device/Platform.h"
#include "runtime/device/StreamCheck.h"

namespace wavecc::device {

Device::Device(Platform &Parent, unsigned Ordinal)
    : Hostcalls(Parent.Memory, DeviceMemoryBytes), Parent(Parent),
      Ordinal(Ordinal), DefaultQueue(*this, QueueKind::Default) {}

void Device::setTarget(const GpuInfo &Gpu) {
  assert(!Target && "a device keeps its target");
  assert(Gpu.isSimulated() && "the machine cannot run this GPU's code");
  Target = &Gpu;
  if (Parent.Statistics)
    Parent.Statistics->noteArch(Gpu.Name);
  if (!Parent.Predictions)
    return;
  const SimulatorSettings &Settings = Parent.Settings;
  const Board *Chosen = findBoard(Settings.Board);
  Timing.emplace(
      Chosen && Chosen->Processor == Gpu.Name ? *Chosen : defaultBoard(Gpu),
      Settings.OnlySamples, std::max<uint64_t>(Settings.TimingEffort, 1));
}

Queue Device::createQueue(QueueKind Kind) {
  assert(Kind != QueueKind::Default && "a device has one default queue");
  return {*this, Kind};
}

llvm::Error Device::finish() {
  StreamCheck *Streams = Parent.Streams.get();
  CommandList Awaited = Streams ? Streams->workOf(*this) : CommandList();
  Parent.Pending.settle(Parent.Pending.workOf(*this));
  Parent.Tasks.wait(Parent.Tasks.workOf(*this));
  if (Streams)
    Streams->noteEnded(Awaited);
  return fault();
}

/// They run on the caller's thread, and are ordered against no queue.
llvm::Error Device::runKernelsOfKind(const loader::Module &Code,
                                     llvm::StringRef Kind) {
  for (const loader::Kernel &Each : Code.kernels()) {
    if (Each.Kind != Kind)
      continue;
    Launch Work{.Code = Code.findKernel(Each.Name),
                .Arguments = loader::ArgumentBlock(Each.KernargBytes)};
    runUnlessFaulted(
        [&] { return execute(*this, Work, [] { return false; }); });
  }
  return fault();
}

llvm::Expected<loader::ModuleRef> Device::loadModule(std::string Elf) {
  loader::ModuleRef Code;
  if (llvm::Error Cause =
          loader::Module::load(std::move(Elf), target(), Parent.Memory)
              .moveInto(Code))
    return Cause;
  Parent.Memory.setAccess(Code->image().data(), {.Owner = Ordinal});
  if (Parent.Tracer)
    Parent.Tracer->noteLoaded(Code);
  if (llvm::Error Cause = runKernelsOfKind(*Code, "init"))
    return Cause;
  return Code;
}

llvm::Error Device::finalizeModule(const loader::Module &Code) {
  if (llvm::Error Cause = finish())
    return Cause;
  return runKernelsOfKind(Code, "fini");
}

llvm::Error Device::fault() const {
  if (!HasFaulted)
    return llvm::Error::success();
  return llvm::make_error<sim::Fault>(*FirstFault);
}

void Device::noteFault(const sim::Fault &Cause) {
  if (Parent.Findings)
    Parent.Findings->noteFault(Cause);
  if (Parent.OnFault)
    Parent.OnFault(*this, Cause);
  std::call_once(FaultKept, [&] {
    FirstFault.emplace(Cause);
    HasFaulted = true;
  });
}

void Device::runUnlessFaulted(llvm::function_ref<llvm::Error()> Command) {
  if (HasFaulted)
    return;
  llvm::handleAllErrors(
      Command(), [&](const sim::Fault &Cause) { noteFault(Cause); },
      // The machine's other errors mean that it could not start the kernel.
      [&](const llvm::ErrorInfoBase &Cause) {
        noteFault({sim::FaultKind::BadCode, Cause.message()});
      });
}

} // namespace wavecc::device
