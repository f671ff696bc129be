//===- LaunchTracer.cpp - Trace what each launch does to memory -----------===//

#include "runtime/device/LaunchTracer.h"
#include "runtime/loader/PointerTargets.h"
#include "support/AddressRegions.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

#include <set>

using llvm::support::endian::read64le;
using wavecc::loader::ModuleRef;
using wavecc::record::Snapshot;

namespace wavecc::device {

/// A buffer or a variable, and its entry in the trace.
struct LaunchTracer::WatchedBuffer {
  std::shared_ptr<Snapshot> State;
  TracedBuffer Entry;
  /// Zero for a variable.
  uint64_t Ordinal = 0;
  /// Keeps a variable in memory.
  ModuleRef Owner;
  /// Whether the trace has yet to say what it holds.
  bool IsUnreported = false;

  bool isVariable() const { return !Ordinal; }
  /// Buffers come first, the oldest leading, and then variables by name.
  auto placeInTrace() const {
    return std::tuple(isVariable(), Ordinal, llvm::StringRef(Entry.Name));
  }
};

struct LaunchTracer::RunningLaunch {
  TracedLaunch Record;
  /// The serial numbers of the allocations that it has looked up.
  std::set<uint64_t> Found;
  llvm::MapVector<const Snapshot *, WatchedBuffer> Touched;
};

namespace {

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
int argumentInto(const Launch &Work, llvm::ArrayRef<uint8_t> Bytes) {
  auto Base = reinterpret_cast<uint64_t>(Bytes.data());
  for (auto [Index, Argument] : llvm::enumerate(Work.Code->Arguments))
    for (size_t At = 0; At + sizeof(Base) <= Argument.Size; At += sizeof(Base))
      if (read64le(&Work.Arguments[Argument.Offset + At]) - Base < Bytes.size())
        return int(Index);
  return -1;
}

std::vector<TracedWord> addressLikeWords(llvm::ArrayRef<uint8_t> Bytes) {
  std::vector<TracedWord> Words;
  for (size_t At = 0; At + sizeof(uint64_t) <= Bytes.size();
       At += sizeof(uint64_t))
    if (const uint64_t Word = read64le(&Bytes[At]); isAddressLike(Word))
      Words.push_back({At, Word});
  return Words;
}

/// The launch as the program made it, before a clone shrank its grid.
Launch withoutCoarsening(Launch Work) {
  auto Visible = llvm::make_filter_range(
      llvm::reverse(Work.Code->Arguments),
      [](const KernelArgument &Each) { return !Each.isHidden(); });
  if (!isCoarsened(Work.Code->Name) || Visible.empty() ||
      Visible.begin()->Size != sizeof(uint32_t))
    return Work;
  uint8_t *Blocks = &Work.Arguments[Visible.begin()->Offset];
  Work.Shape.Grid[0] =
      llvm::support::endian::read32le(Blocks) * Work.Shape.Block[0];
  llvm::support::endian::write32le(Blocks, 0);
  return Work;
}

} // namespace

/// Nothing if another thread has just released \p Live.
std::optional<LaunchTracer::WatchedBuffer>
LaunchTracer::watchBuffer(const Buffer &Live) {
  std::shared_ptr<Snapshot> State = Buffers.snapshotOf(Live);
  if (!State)
    return std::nullopt;
  return WatchedBuffer{
      std::move(State),
      {"#" + std::to_string(Live.Ordinal), nameOf(Live.Kind), Live.Size},
      Live.Ordinal};
}

std::vector<LaunchTracer::WatchedBuffer>
LaunchTracer::watchVariables(const KnownModule &Module) {
  std::vector<WatchedBuffer> All;
  if (const ModuleRef Owner = Module.Code.lock())
    for (const auto &[Name, State] : Module.Variables)
      All.push_back(
          {State, {Name, "variable", State->bytes().size()}, 0, Owner});
  return All;
}

/// Another queue may have freed it since the launch touched it.
bool LaunchTracer::isLive(const WatchedBuffer &Each) {
  if (Each.isVariable())
    return true;
  const std::optional<Buffer> Now = Buffers.find(Each.State->bytes().data());
  return Now && Now->Ordinal == Each.Ordinal;
}

void LaunchTracer::noteLoaded(const ModuleRef &Code) {
  std::lock_guard Guard(Lock);
  std::erase_if(NewModules, [](const auto &Each) { return Each.expired(); });
  NewModules.push_back(Code);
}

uint64_t LaunchTracer::hashCodeAt(uint64_t Address) const {
  const auto After = Modules.upper_bound(Address);
  if (After == Modules.begin())
    return 0;
  const auto &[Base, Module] = *std::prev(After);
  return Address - Base <= Module.Size ? Module.Hash : 0;
}

/// What changed counts as stored by each launch that had touched the buffer.
bool LaunchTracer::update(Snapshot &State, std::vector<TracedWord> &Words) {
  if (!State.update([&](uint64_t Address) { return hashCodeAt(Address); },
                    TracesWords ? &Words : nullptr))
    return false;
  for (RunningLaunch *Current : Running)
    if (auto *Found = Current->Touched.find(&State);
        Found != Current->Touched.end()) {
      Found->second.IsUnreported = true;
      llvm::append_range(Found->second.Entry.Stored, Words);
    }
  return true;
}

void LaunchTracer::touch(RunningLaunch &Current, WatchedBuffer New) {
  Snapshot &State = *New.State;
  if (Current.Touched.contains(&State))
    return;
  New.IsUnreported |= update(State, New.Entry.Given);
  New.Entry.HashBefore = State.hash();
  if (TracesHashes)
    New.Entry.Addresses = {.Before = State.addressHash()};
  Current.Touched.try_emplace(&State, std::move(New));
}

void LaunchTracer::noteNewModules(RunningLaunch &Current) {
  std::erase_if(Modules, [](auto &Each) { return Each.second.Code.expired(); });
  for (const auto &Loaded : std::exchange(NewModules, {})) {
    const ModuleRef Code = Loaded.lock();
    if (!Code)
      continue;
    KnownModule &Module =
        Modules[reinterpret_cast<uint64_t>(Code->image().data())];
    Module = {Code, Code->image().size(), llvm::xxh3_64bits(Code->elf())};
    for (const loader::Symbol &Each : Code->symbols()) {
      // Clang marks each translation unit with a variable whose name varies.
      if (!Each.IsVariable || Each.Name.starts_with("__hip_cuid_"))
        continue;
      std::string Name = stableSymbolName(Each.Name).str();
      if (const unsigned Count = ++VariablesNamed[Name]; Count > 1)
        Name += " (" + std::to_string(Count) + ")";
      Module.Variables[Name] = std::make_shared<Snapshot>(
          llvm::ArrayRef(Each.Address, Each.Size), /*IsOwnedBySimulator=*/true);
    }
    for (WatchedBuffer &Variable : watchVariables(Module)) {
      Variable.IsUnreported = true;
      touch(Current, std::move(Variable));
    }
    const std::string Prefix = std::to_string(++ModuleCount) + ":";
    if (TracesWords)
      for (const TracedSymbol &Each : loader::pointerTargets(*Code))
        Current.Record.Symbols.push_back(
            {Prefix + Each.Name, Each.Address, Each.Size});
  }
}

void LaunchTracer::noteFound(const sim::Allocation &Block) {
  if (Block.Kind == sim::MemoryKind::Runtime)
    return;
  std::lock_guard Guard(Lock);
  // It may be a copy that asks, which at worst makes a launch list too much.
  for (RunningLaunch *Current : Running) {
    if (!Current->Found.insert(Block.Serial).second)
      continue;
    if (Block.Kind != sim::MemoryKind::Image) {
      // Mappings that adjoin are found together.
      for (uint64_t At = Block.Base; At < Block.end();) {
        auto Live = Buffers.find(reinterpret_cast<const void *>(At));
        if (!Live)
          break;
        if (std::optional<WatchedBuffer> Found = watchBuffer(*Live))
          touch(*Current, std::move(*Found));
        At += Live->Size;
      }
      continue;
    }
    noteNewModules(*Current);
    if (auto Module = Modules.find(Block.Base); Module != Modules.end())
      for (WatchedBuffer &Variable : watchVariables(Module->second))
        touch(*Current, std::move(Variable));
  }
}

/// In the order of the trace.
std::vector<LaunchTracer::WatchedBuffer> LaunchTracer::watchAll() {
  std::vector<WatchedBuffer> All;
  for (const Buffer &Each : Buffers.all())
    if (std::optional<WatchedBuffer> Found = watchBuffer(Each))
      All.push_back(std::move(*Found));
  for (const KnownModule &Module : llvm::make_second_range(Modules))
    llvm::append_range(All, watchVariables(Module));
  std::ranges::sort(All, {}, &WatchedBuffer::placeInTrace);
  return All;
}

void LaunchTracer::begin(RunningLaunch &Current) {
  std::lock_guard Guard(Lock);
  noteNewModules(Current);
  if (!TracesHashes && !TracesWords)
    for (WatchedBuffer &Each : watchAll()) {
      Each.IsUnreported = true;
      touch(Current, std::move(Each));
    }
  Running.push_back(&Current);
}

void LaunchTracer::end(RunningLaunch &Current, const Launch &Work) {
  std::lock_guard Guard(Lock);
  std::vector<WatchedBuffer *> Listed;
  for (WatchedBuffer &Each : llvm::make_second_range(Current.Touched)) {
    if (std::vector<TracedWord> Words; isLive(Each))
      update(*Each.State, Words);
    if (!Each.isVariable() || Each.IsUnreported)
      Listed.push_back(&Each);
  }
  llvm::erase(Running, &Current);

  std::ranges::sort(Listed, {}, &WatchedBuffer::placeInTrace);
  for (WatchedBuffer *Each : Listed) {
    TracedBuffer &Entry = Each->Entry;
    Entry.Argument = argumentInto(Work, Each->State->bytes());
    Entry.HashAfter = Each->State->hash();
    if (Entry.Addresses)
      Entry.Addresses->After = Each->State->addressHash();
    Current.Record.Buffers.push_back(std::move(Entry));
  }
  if (TracesWords)
    Current.Record.Arguments = addressLikeWords(Work.Arguments);
}

void LaunchTracer::dumpAll() {
  std::lock_guard Guard(Lock);
  const std::vector<WatchedBuffer> All = watchAll();
  const std::string Folder = Settings.DumpDirectory + "/";
  llvm::Error Failure =
      llvm::writeToOutput(Folder + DumpListName, [&](llvm::raw_ostream &List) {
        for (auto [Index, Each] : llvm::enumerate(All)) {
          List << Each.Entry.Name << '\n';
          if (llvm::Error Cause =
                  Each.State->dump(Folder + dumpFileName(Index)))
            return Cause;
        }
        return llvm::Error(llvm::Error::success());
      });
  llvm::logAllUnhandledErrors(std::move(Failure), llvm::errs(),
                              "wavecc-run: cannot dump a buffer: ");
}

llvm::Error LaunchTracer::trace(const Launch &Issued,
                                llvm::function_ref<llvm::Error()> Run) {
  const uint64_t Number = ++Launches;
  const bool Dumps = Number == Settings.DumpLaunch;
  if (Settings.Trace.empty() && !Dumps)
    return Run();
  const Launch Work = withoutCoarsening(Issued);
  RunningLaunch Current = {{Number, Work.Code->originalName().str(),
                            Work.Shape.blocks(), Work.Shape.Block}};
  begin(Current);
  if (llvm::Error Cause = Run()) {
    std::lock_guard Guard(Lock);
    llvm::erase(Running, &Current);
    return Cause;
  }
  end(Current, Work);
  if (Dumps)
    dumpAll();
  File.append(std::move(Current.Record));
  return llvm::Error::success();
}

} // namespace wavecc::device
