//===- LaunchTracer.h - Trace what each launch does to memory -------------===//
//
// However a kernel comes by a pointer, the machine looks its allocation up
// before the first access. That is when the allocation's snapshot is brought up
// to date, and again after the launch. All other buffers cost nothing, except
// in a plain --trace, which promises to list them.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_DEVICE_LAUNCHTRACER_H
#define WAVECC_RUNTIME_DEVICE_LAUNCHTRACER_H

#include "runtime/device/Buffers.h"
#include "runtime/device/Launch.h"
#include "runtime/record/Snapshot.h"
#include "runtime/record/TraceFile.h"
#include "support/SimulatorSettings.h"

namespace wavecc::device {

/// All members may be called from any thread: several launches run at once if
/// one waits for another.
class LaunchTracer {
public:
  LaunchTracer(const SimulatorSettings &Settings, BufferTable &Buffers,
               record::TraceFile &File)
      : Settings(Settings), Buffers(Buffers), File(File) {}

  /// Calls \p Run, and records what it did to the program's buffers, in the
  /// trace or as a dump. A launch that fails leaves no record.
  llvm::Error trace(const Launch &Issued,
                    llvm::function_ref<llvm::Error()> Run);

  void noteLoaded(const loader::ModuleRef &Code);
  /// \p Block has been looked up, perhaps by a running launch.
  void noteFound(const sim::Allocation &Block);

private:
  struct WatchedBuffer;
  struct RunningLaunch;

  struct KnownModule {
    std::weak_ptr<loader::Module> Code;
    uint64_t Size = 0, Hash = 0;
    /// By name, since the order of addresses depends on the build.
    std::map<std::string, std::shared_ptr<record::Snapshot>> Variables;
  };

  void begin(RunningLaunch &Current);
  void end(RunningLaunch &Current, const Launch &Work);
  void dumpAll();

  // These are called with the lock held.
  std::optional<WatchedBuffer> watchBuffer(const Buffer &Live);
  static std::vector<WatchedBuffer> watchVariables(const KnownModule &Module);
  std::vector<WatchedBuffer> watchAll();
  bool isLive(const WatchedBuffer &Each);
  void noteNewModules(RunningLaunch &Current);
  void touch(RunningLaunch &Current, WatchedBuffer New);
  bool update(record::Snapshot &State, std::vector<TracedWord> &Words);
  uint64_t hashCodeAt(uint64_t Address) const;

  const SimulatorSettings &Settings;
  BufferTable &Buffers;
  record::TraceFile &File;
  const bool TracesHashes = Settings.TraceAddresses == "hashes";
  const bool TracesWords = Settings.TraceAddresses == "words";
  std::atomic<uint64_t> Launches = 0;

  std::mutex Lock;
  std::vector<RunningLaunch *> Running;
  /// Those that no launch has met yet, oldest first.
  std::vector<std::weak_ptr<loader::Module>> NewModules;
  /// By the address of the image.
  std::map<uint64_t, KnownModule> Modules;
  unsigned ModuleCount = 0;
  llvm::StringMap<unsigned> VariablesNamed;
};

} // namespace wavecc::device

#endif // WAVECC_RUNTIME_DEVICE_LAUNCHTRACER_H
