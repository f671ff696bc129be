//===- Runner.cpp - Launch generated kernels, and judge what they write ---===//
//
//   wavecc-run runner HOST.so DEVICE.so WALKS KERNEL,INPUT,...
//
// Prints "? LAUNCH" before each launch on the device, and for each kernel
// either "= wrong" or "= EDGES", the edges of guards that it was tried across.
//===----------------------------------------------------------------------===//

#include "test/generated/Host.h"
#include "test/generated/Search.h"

#include "llvm/ADT/StringExtras.h"

#include <hip/hip_runtime_api.h>

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;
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
  if (Probed)
    *Probed = Handle;
  else
    require(Real(Forced ? Forced : Handle, Grid, Block, Values, Lds, Stream));
  return hipSuccess;
}

static void fill(void *Words, size_t Bytes, u32 Seed) {
  std::mt19937 Random(Seed);
  for (u32 &Word : MutableArrayRef(static_cast<u32 *>(Words), Bytes / 4))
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
  void *Host, *Device;
  u32 Walks;
  const u8 *Far = mapFar();
  Outputs *OnDevice = nullptr;

  const void *chosenBy(const Kernel &K, const Launch &L) const;
  bool agrees(const Kernel &K, const Launch &L) const;
  std::string judge(const Kernel &K) const;
};

} // namespace

static Outputs Initial, Wanted, Found;

const void *Bench::chosenBy(const Kernel &K, const Launch &L) const {
  const void *Handle = nullptr;
  Probed = &Handle;
  K.launch(Device, L, OnDevice, Far);
  Probed = nullptr;
  return Handle;
}

bool Bench::agrees(const Kernel &K, const Launch &L) const {
  const bool IsOriginal =
      Forced || chosenBy(K, L) == dlsym(Device, K.Name.c_str());
  report((IsOriginal ? "? the original, " : "? a clone, ") + K.describe(L));
  require(hipMemcpy(OnDevice, &Initial, sizeof(Outputs), hipMemcpyDefault));
  K.launch(Device, L, OnDevice, Far);
  require(hipMemcpy(&Found, OnDevice, sizeof(Outputs), hipMemcpyDefault));
  return !memcmp(&Found, &Wanted, sizeof(Outputs));
}

std::string Bench::judge(const Kernel &K) const {
  const void *Original = dlsym(Device, K.Name.c_str());
  u32 Edges = 0;
  bool OriginalRan = false;
  auto Chosen = [&](const Launch &L) { return chosenBy(K, L); };
  for (u32 Walk = Walks * (K.IsOfOffsets ? OffsetWalksPerWalk : 1); Walk--;) {
    bool IsDefined = false;
    for (const auto &[L, CrossesEdge] : walk(K, Walk, Chosen)) {
      Wanted = Initial;
      const bool WasDefined =
          std::exchange(IsDefined, runOnHost(Host, K, L, Wanted, Far));
      if (!IsDefined)
        continue;
      // Once for each kernel, since its guards may let every launch through.
      Forced = std::exchange(OriginalRan, true) ? nullptr : Original;
      if (Forced && !agrees(K, L))
        return "wrong";
      Forced = nullptr;
      if (!agrees(K, L))
        return "wrong";
      Edges += CrossesEdge && WasDefined;
    }
  }
  return utostr(Edges);
}

int main(int Count, const char **Words) {
  u32 Walks = 0;
  require(Count >= 4 && to_integer(Words[3], Walks),
          "usage: runner HOST.so DEVICE.so WALKS KERNEL...");
  Bench B = {load(Words[1]), load(Words[2]), Walks};
  require(hipMalloc(&B.OnDevice, sizeof(Outputs)));
  fill(&Initial, sizeof(Outputs), 7);
  for (const char *Word : ArrayRef(Words + 4, Words + Count))
    report("= " + B.judge(Kernel(Word)));
}
