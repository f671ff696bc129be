//===- Recording.cpp - Trace what each launch does to memory --------------===//

#include "runtime/api/Buffers.h"
#include "runtime/api/Device.h"
#include "runtime/api/Execute.h"
#include "runtime/api/Registry.h"
#include "runtime/record/Snapshot.h"

#include "llvm/Support/Endian.h"

#include <fcntl.h>
#include <unistd.h>

namespace wavecc::api {
namespace {

struct Watched {
  TracedBuffer Entry;
  llvm::ArrayRef<uint8_t> Bytes;

  bool zeroUntilTouched() const { return Entry.Kind != "registered"; }
};

const char *nameOf(sim::MemoryKind Kind) {
  switch (Kind) {
  case sim::MemoryKind::Pinned:
    return "pinned";
  case sim::MemoryKind::Managed:
    return "managed";
  case sim::MemoryKind::Registered:
    return "registered";
  default:
    return "device";
  }
}

/// A pointer may be an argument, or a member of one.
int argumentInto(const KernelLaunch &Work, llvm::ArrayRef<uint8_t> Bytes) {
  auto Base = reinterpret_cast<uint64_t>(Bytes.data());
  for (auto [Index, Argument] : llvm::enumerate(Work.Code->Arguments))
    for (size_t At = 0; At + sizeof(Base) <= Argument.Size; At += sizeof(Base))
      if (llvm::support::endian::read64le(
              &Work.Arguments[Argument.Offset + At]) -
              Base <
          Bytes.size())
        return int(Index);
  return -1;
}

std::vector<Watched> buffersToWatch(const KernelLaunch &Work,
                                    llvm::ArrayRef<ModuleRef> Modules) {
  std::vector<Watched> All;
  auto Watch = [&](std::string Name, const char *Kind,
                   llvm::ArrayRef<uint8_t> Bytes) {
    All.push_back(
        {{std::move(Name), Kind, Bytes.size(), argumentInto(Work, Bytes)},
         Bytes});
  };
  for (const Buffer &Each : buffers().all())
    Watch("#" + std::to_string(Each.Ordinal), nameOf(Each.Kind),
          {Each.Base, Each.Size});
  for (const ModuleRef &Module : Modules) {
    size_t First = All.size();
    for (const loader::Symbol &Each : Module->symbols())
      if (Each.IsVariable && !Each.Name.starts_with("__hip_cuid_"))
        Watch(stableSymbolName(Each.Name).str(), "variable",
              {Each.Address, Each.Size});
    // The order of addresses depends on the build.
    std::sort(All.begin() + First, All.end(),
              [](const Watched &Left, const Watched &Right) {
                return Left.Entry.Name < Right.Entry.Name;
              });
  }
  return All;
}

void dump(const record::SnapshotReader &Reader, llvm::ArrayRef<Watched> All) {
  for (auto [Index, Each] : llvm::enumerate(All))
    if (llvm::Error Cause = Reader.dump(Each.Bytes, Each.zeroUntilTouched(),
                                        device().Options.DumpDirectory + "/" +
                                            dumpFileName(Index)))
      llvm::logAllUnhandledErrors(std::move(Cause), llvm::errs(),
                                  "wavecc-run: cannot dump a buffer: ");
}

} // namespace

bool isRecordingBuffers() {
  return !device().Options.Trace.empty() || device().Options.DumpLaunch;
}

void trace(const TraceRecord &Record) {
  const std::string &Path = device().Options.Trace;
  if (Path.empty())
    return;
  // One write for each line keeps the lines of threads and processes apart.
  static int File = open(Path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  std::string Line = formatTraceRecord(Record);
  if (write(File, Line.data(), Line.size()) != ssize_t(Line.size()))
    std::perror("wavecc-run: cannot write the trace");
}

void runRecorded(const KernelLaunch &Work, llvm::function_ref<void()> Run) {
  static std::atomic<uint64_t> Launches = 0;
  TracedLaunch Record{++Launches, Work.Code->originalName().str(),
                      Work.Shape.blocks(), Work.Shape.Block};
  const Settings &Options = device().Options;
  bool Dumps = Record.Number == Options.DumpLaunch;
  if (Options.Trace.empty() && !Dumps) {
    Run();
    return;
  }

  std::vector<ModuleRef> Modules = loadedModules();
  std::vector<Watched> All = buffersToWatch(Work, Modules);
  auto HashInto = [&](uint64_t TracedBuffer::*Field) {
    record::SnapshotReader Reader(Modules, device().Memory);
    for (Watched &Each : All)
      Each.Entry.*Field = Reader.hash(Each.Bytes, Each.zeroUntilTouched());
  };
  HashInto(&TracedBuffer::HashBefore);
  Run();
  HashInto(&TracedBuffer::HashAfter);
  if (Dumps)
    dump({Modules, device().Memory}, All);
  for (Watched &Each : All)
    Record.Buffers.push_back(std::move(Each.Entry));
  trace(Record);
}

} // namespace wavecc::api
