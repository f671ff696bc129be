//===- Runner.cpp - Launch generated kernels, and judge what they write ---===//
//
//   wavecc-run runner JUDGE.so DEVICE.so WALKS KERNEL,INPUT,...
//
// JUDGE.so is built for the host, or as stock for approximate kernels.
//
// Prints "? LAUNCH" before each launch on the device, and for each kernel
// either "= wrong" or "= EDGES", the edges of guards that it was tried across.
// A mutant gets only the launches that need what it has lost, each followed by
// a kernel that uses its results.
//
// With no WALKS it only asks for the launches with which the first walks begin,
// so that a build with -fwavecc-profile-generate records them.
//===----------------------------------------------------------------------===//

#include "plugin/launch/linked/Tables.h"
#include "support/CodeObject.h"
#include "test/generated/Host.h"
#include "test/generated/Search.h"

#include "llvm/ADT/StringExtras.h"

#include <hip/hip_runtime_api.h>

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;
using namespace wavecc;
using namespace wavecc::generated;

/// Many of an offset kernel's launches are undefined, and all are cheap.
static constexpr u32 OffsetWalksPerWalk = 8;

static void require(hipError_t Status) {
  require(Status == hipSuccess, hipGetErrorName(Status));
}

/// While set, a launch only says which handle it chose.
static const void **Probed;
/// While set, it replaces the handle that a launch chose.
static const void *Forced;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
hipError_t hipLaunchKernel(const void *Handle, dim3 Grid, dim3 Block,
                           void **Values, size_t Lds, hipStream_t Stream) {
  static auto *Real = reinterpret_cast<decltype(&hipLaunchKernel)>(
      dlsym(RTLD_NEXT, "hipLaunchKernel"));
  if (Forced && isCoarsened(hipKernelNameRefByPtr(Handle, nullptr)))
    Grid.x = *static_cast<u32 *>(
        Values[static_cast<const linked::Clone *>(Handle)->ArgumentCount]);
  if (Probed)
    *Probed = Handle;
  else
    require(Real(Forced ? Forced : Handle, Grid, Block, Values, Lds, Stream));
  return hipSuccess;
}

static void fill(void *Start, size_t Bytes, u32 Seed) {
  std::mt19937 Random(Seed);
  for (u32 &Word : MutableArrayRef(static_cast<u32 *>(Start), Bytes / 4))
    Word = interestingWord(Random);
}

/// The same pages, over and over. Their number is prime, so an offset that has
/// wrapped finds other contents.
static const u8 *mapFar() {
  const s64 Period = 4099 * sysconf(_SC_PAGESIZE);
  const s64 Size = alignTo(2 * FarReach, Period);
  const int File = memfd_create("far", 0);
  require(File >= 0 && !ftruncate(File, Period), "no file for the far buffer");
  auto Map = [](void *At, s64 Bytes, int Access, int Flags, int From) {
    void *Mapping = mmap(At, Bytes, Access, Flags, From, 0);
    require(Mapping != MAP_FAILED, "no room for the far buffer");
    return static_cast<u8 *>(Mapping);
  };
  fill(Map(nullptr, Period, PROT_WRITE, MAP_SHARED, File), Period, 1);
  u8 *Start = Map(nullptr, Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  for (s64 Offset = 0; Offset < Size; Offset += Period)
    Map(Start + Offset, Period, PROT_READ, MAP_SHARED | MAP_FIXED, File);
  require(hipHostRegister(Start, Size, 0));
  return Start + FarReach;
}

static void *load(const char *File) {
  void *Library = dlopen(File, RTLD_NOW);
  require(Library, dlerror());
  return Library;
}

static void report(const std::string &Line) {
  puts(Line.c_str());
  fflush(stdout);
}

namespace {

struct Bench {
  void *Judge, *Device;
  u32 Walks;
  const u8 *Far = mapFar();
  u32 *OnDevice = nullptr;

  const void *chosenBy(const Kernel &K, const Launch &L) const;
  void runOnDevice(void *Library, const Kernel &K, const Launch &L,
                   Words &Out) const;
  bool findWanted(const Kernel &K, const Launch &L) const;
  bool agrees(const Kernel &K, const Launch &L) const;
  std::string judge(const Kernel &K) const;
  void train(const Kernel &K) const;
};

} // namespace

static Words Noise, Wanted, Found;

static void initialise(const Kernel &K, Words &Buffers) {
  const Layout At = K.layout();
  Buffers.assign(Noise.begin(), Noise.begin() + At.End);
  std::fill_n(&Buffers[At.Slots], Counters, 0);
  std::fill_n(&Buffers[At.DeviceSlots], Counters, 0);
}

const void *Bench::chosenBy(const Kernel &K, const Launch &L) const {
  const void *Handle = nullptr;
  Probed = &Handle;
  K.launch(Device, L, OnDevice, Far);
  Probed = nullptr;
  return Handle;
}

void Bench::runOnDevice(void *Library, const Kernel &K, const Launch &L,
                        Words &Out) const {
  auto Copy = [](void *To, const void *From, u32 Count) {
    require(hipMemcpy(To, From, Count * sizeof(u32), hipMemcpyDefault));
  };
  const Layout At = K.layout();
  void *Variable = deviceSlotsOf(Library);
  initialise(K, Out);
  Copy(OnDevice, Out.data(), At.DeviceSlots);
  Copy(Variable, &Out[At.DeviceSlots], At.End - At.DeviceSlots);
  K.launch(Library, L, OnDevice, Far);
  if (K.IsMutant) {
    Forced = nullptr;
    reinterpret_cast<void (*)(u32 *, u32)>(dlsym(Library, "useResults"))(
        OnDevice, At.DeviceSlots);
  }
  Copy(Out.data(), OnDevice, At.DeviceSlots);
  Copy(&Out[At.DeviceSlots], Variable, At.End - At.DeviceSlots);
}

/// False if the launch is not to be made.
bool Bench::findWanted(const Kernel &K, const Launch &L) const {
  if (K.IsApproximate) {
    report("? stock, " + K.describe(L));
    runOnDevice(Judge, K, L, Wanted);
    return true;
  }
  initialise(K, Wanted);
  return runOnHost(Judge, K, L, Wanted, Far);
}

bool Bench::agrees(const Kernel &K, const Launch &L) const {
  const StringRef Variant =
      Forced ? "" : variantOf(hipKernelNameRefByPtr(chosenBy(K, L), nullptr));
  report((Variant.empty() ? "? the original" : "? the clone " + Variant.str()) +
         ", " + K.describe(L));
  runOnDevice(Device, K, L, Found);
  return K.IsMutant || Found == Wanted;
}

std::string Bench::judge(const Kernel &K) const {
  const void *Original = dlsym(Device, K.Name.c_str());
  u32 Edges = 0;
  bool OriginalRan = false;
  auto Chosen = [&](const Launch &L) { return chosenBy(K, L); };
  for (u32 Walk = Walks * (K.IsOfOffsets ? OffsetWalksPerWalk : 1); Walk--;) {
    bool IsDefined = false;
    for (const auto &[L, CrossesEdge] : walk(K, Walk, Chosen)) {
      const bool WasDefined = std::exchange(IsDefined, findWanted(K, L));
      if (!IsDefined)
        continue;
      // Once for each kernel, since its guards may let every launch through.
      Forced = std::exchange(OriginalRan, true) ? nullptr : Original;
      const bool OriginalIsWrong = Forced && !agrees(K, L);
      Forced = nullptr;
      if (OriginalIsWrong || !agrees(K, L))
        return "wrong";
      Edges += CrossesEdge && WasDefined;
    }
  }
  return utostr(Edges);
}

void Bench::train(const Kernel &K) const {
  auto Unasked = [](const Launch &) -> const void * { return nullptr; };
  for (u32 Walk = K.IsOfOffsets ? 4 : 2; Walk--;)
    chosenBy(K, walk(K, Walk, Unasked).front().What);
}

int main(int Count, const char **Line) {
  u32 Walks = 0;
  require(Count >= 4 && to_integer(Line[3], Walks),
          "usage: runner JUDGE.so DEVICE.so WALKS KERNEL...");
  Bench B = {load(Line[1]), load(Line[2]), Walks};
  Noise.resize(Layout(MaxThreads).End);
  fill(Noise.data(), Noise.size() * sizeof(u32), 7);
  for (const char *Word : ArrayRef(Line + 4, Line + Count)) {
    const Kernel K(Word);
    // No larger than the kernel needs, so that an overrun faults.
    require(hipMalloc(&B.OnDevice, K.layout().DeviceSlots * sizeof(u32)));
    if (Walks)
      report("= " + B.judge(K));
    else
      B.train(K);
    require(hipFree(B.OnDevice));
  }
}
