//===- Device.h - One simulated GPU ---------------------------------------===//
//
// As on a real GPU, a fault is final. The device drops the commands that have
// not started, and every later wait for it returns the fault. Other devices go
// on.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_DEVICE_DEVICE_H
#define WAVECC_RUNTIME_DEVICE_DEVICE_H

#include "runtime/device/Queue.h"
#include "runtime/hostcall/Hostcall.h"
#include "runtime/machine/Fault.h"
#include "runtime/machine/TimingModel.h"

namespace wavecc::device {

class Platform;

/// All members but setTarget may be called from any thread.
class Device {
public:
  /// For Platform::addDevice.
  Device(Platform &Parent, unsigned Ordinal);

  Platform &platform() const { return Parent; }
  /// Counts the platform's devices from 0.
  unsigned ordinal() const { return Ordinal; }

  /// Called once, before the first module is loaded. Buffers and queues need no
  /// target, so an API can wait to see what code the program brings.
  void setTarget(const GpuInfo &Gpu);
  const GpuInfo &target() const {
    assert(Target && "the device has no target yet");
    return *Target;
  }

  Queue defaultQueue() const { return DefaultQueue; }
  Queue createQueue(QueueKind Kind);
  /// Waits for all that the device's queues hold now, and returns fault().
  llvm::Error finish();

  /// Loads a code object, and runs its global constructors.
  llvm::Expected<loader::ModuleRef> loadModule(std::string Elf);
  /// Waits for the device, and runs the global destructors of \p Code. Its
  /// memory is freed with the last reference to it or to one of its kernels.
  llvm::Error finalizeModule(const loader::Module &Code);

  /// The first sim::Fault of any command, each time it is asked for.
  llvm::Error fault() const;
  /// Runs \p Command unless the device has a fault, and keeps what it returns.
  void runUnlessFaulted(llvm::function_ref<llvm::Error()> Command);

  /// Serves printf, assert and malloc in kernels.
  hostcall::Server Hostcalls;
  /// For each work-item of a kernel with a dynamic stack. Zero leaves it to the
  /// machine.
  std::atomic<size_t> StackBytes = 0;
  /// Set with the target, if the platform predicts times.
  std::optional<sim::TimingModel> Timing;

private:
  void noteFault(const sim::Fault &Cause);
  llvm::Error runKernelsOfKind(const loader::Module &Code,
                               llvm::StringRef Kind);

  Platform &Parent;
  const unsigned Ordinal;
  const GpuInfo *Target = nullptr;
  const Queue DefaultQueue;
  std::once_flag FaultKept;
  /// Set after FirstFault, which then stays as it is.
  std::atomic<bool> HasFaulted = false;
  std::optional<sim::Fault> FirstFault;
};

} // namespace wavecc::device

#endif // WAVECC_RUNTIME_DEVICE_DEVICE_H
