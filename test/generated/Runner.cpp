//===- Runner.cpp - Run generated kernels, and hash what they write -------===//
//
//   runner FILE.so    kernel_SEED_WIDTHxHEIGHT...     on the host
//   runner FILE.hsaco kernel_SEED_WIDTHxHEIGHT...     under wavecc-run
//
// Prints one line for each kernel. Its name gives its inputs and its block.
//===----------------------------------------------------------------------===//

#include "test/generated/Inputs/Interface.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"

#include <hip/hip_runtime_api.h>

#include <dlfcn.h>
#include <random>
#include <sys/mman.h>
#include <ucontext.h>

using namespace llvm;

static constexpr u32 LdsBytes = 1 << 16;
static constexpr s64 FarBelow = (s64(1) << 31) + (1 << 20);
static constexpr s64 FarSize = FarBelow + (s64(1) << 32) + (1 << 20);

static void require(bool Holds, const char *Problem) {
  if (!Holds) {
    fprintf(stderr, "runner: %s\n", Problem);
    exit(1);
  }
}

static void require(hipError_t Status) {
  require(Status == hipSuccess, hipGetErrorName(Status));
}

/// Half are random, and half lie at or beside a power of two.
static u32 interestingWord(std::mt19937 &Random) {
  const u32 Choice = Random();
  if (Choice & 1)
    return Random();
  const u32 Power = (Choice & 2) ? 1U << (Choice >> 8) % 32 : 0;
  const u32 Word = Power + (Choice >> 16) % 7 - 3;
  return (Choice & 4) ? -Word : Word;
}

static std::vector<u32> interestingWords(size_t Bytes, u32 Seed) {
  std::mt19937 Random(Seed);
  std::vector<u32> Words(Bytes / sizeof(u32));
  for (u32 &Word : Words)
    Word = interestingWord(Random);
  return Words;
}

/// Fills Far around the places where indices wrap. The rest stays zero.
static void fillFar(u8 *Far,
                    function_ref<void(void *, const void *, size_t)> Copy) {
  constexpr s64 Reach = 1 << 19;
  for (s64 Step : {-1, 0, 1, 2})
    Copy(Far + Step * (s64(1) << 31) - Reach,
         interestingWords(2 * Reach, Step).data(), 2 * Reach);
}

namespace {

struct Launch {
  Launch(const char *Name, Outputs *Out, const u8 *Far) : Out(Out), Far(Far) {
    u32 Seed = 0;
    StringRef Rest = Name;
    auto Read = [&](StringRef Before, u32 &Number) {
      return Rest.consume_front(Before) && !Rest.consumeInteger(10, Number);
    };
    require(Read("kernel_", Seed) && Read("_", Width) && Read("x", Height) &&
                Width * Height <= MaxThreads,
            "not the name of a generated kernel");
    Given = {Out->Twice,  Out->Twice,
             Out->Target, reinterpret_cast<const u32 *>(Far),
             Out->Own,    Out->Totals};
    std::mt19937 Random(Seed);
    for (u32 &Word : Given.Uniform)
      Word = interestingWord(Random);
    for (u32 &Word : Given.Table)
      Word = Random();
  }

  Outputs *Out;
  const u8 *Far;
  Arguments Given;
  u32 Width = 0, Height = 0;
};

/// A thread of a block on the host.
struct Fibre {
  ucontext_t Context;
  bool Ended;
  alignas(16) char Stack[1 << 16];
};

} // namespace

static const std::vector<u32> Initial = interestingWords(sizeof(Outputs), 7);

static u64 hashOf(const Outputs &Out) {
  return xxh3_64bits(ArrayRef(reinterpret_cast<const u8 *>(&Out), sizeof(Out)));
}

static void report(const std::string &Outcome) {
  puts(Outcome.c_str());
  fflush(stdout);
}

static ucontext_t Scheduler;
static Fibre Fibres[MaxThreads], *Current;
static function_ref<void()> Body;

static void runBlock(HostThread &Running, bool Backwards) {
  const u32 Count = Running.Shape.X * Running.Shape.Y;
  for (Fibre &F : MutableArrayRef(Fibres, Count)) {
    getcontext(&F.Context);
    F.Context.uc_stack = {.ss_sp = F.Stack, .ss_size = sizeof(F.Stack)};
    F.Context.uc_link = &Scheduler;
    F.Ended = false;
    void (*Start)() = [] {
      Body();
      Current->Ended = true;
    };
    makecontext(&F.Context, Start, 0);
  }
  Running.Barrier = [] { swapcontext(&Current->Context, &Scheduler); };
  for (u32 Ended = 0; Ended < Count;) {
    for (u32 Turn = 0; Turn < Count; ++Turn) {
      const u32 Thread = Backwards ? Count - 1 - Turn : Turn;
      Running.Id = {Thread % Running.Shape.X, Thread / Running.Shape.X};
      Current = &Fibres[Thread];
      swapcontext(&Scheduler, &Current->Context);
      Ended += Current->Ended;
    }
    require(Ended == 0 || Ended == Count, "only some threads reach a barrier");
  }
}

/// Threads run in both orders, so that a race is the generator's failure.
static void runOnHost(const char *File, ArrayRef<const char *> Names) {
  void *Library = dlopen(File, RTLD_NOW);
  require(Library, dlerror());
  auto &Running = *static_cast<HostThread *>(dlsym(Library, "Running"));
  void *Mapping = mmap(nullptr, FarSize, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(Mapping != MAP_FAILED, "no room for the sparse buffer");
  u8 *Far = static_cast<u8 *>(Mapping) + FarBelow;
  fillFar(Far, memcpy);

  static Outputs Out;
  for (const char *Name : Names) {
    const Launch L(Name, &Out, Far);
    auto *Kernel = reinterpret_cast<void (*)(PARAMETERS)>(dlsym(Library, Name));
    require(Kernel, "no such kernel");
    auto Call = [&] {
      Kernel(L.Given, Out.Own, Out.Columns, Out.Results, Far);
    };
    Body = Call;
    Running.Shape = {L.Width, L.Height};
    auto Run = [&](bool Backwards) {
      memcpy(&Out, Initial.data(), sizeof(Out));
      for (u32 Turn = 0; Turn < Blocks; ++Turn) {
        Running.Block = Backwards ? Blocks - 1 - Turn : Turn;
        runBlock(Running, Backwards);
      }
      return hashOf(Out);
    };
    const u64 Hash = Run(false);
    require(Hash == Run(true), "the kernel races");
    report(std::to_string(Hash));
  }
}

static void runOnDevice(const char *File, ArrayRef<const char *> Names) {
  hipModule_t Module = nullptr;
  Outputs *Out = nullptr;
  u8 *Far = nullptr;
  require(hipModuleLoad(&Module, File));
  require(hipMalloc(&Out, sizeof(Outputs)));
  require(hipMalloc(&Far, FarSize));
  Far += FarBelow;
  auto Copy = [](void *To, const void *From, size_t Size) {
    require(hipMemcpy(To, From, Size, hipMemcpyDefault));
  };
  fillFar(Far, Copy);

  for (const char *Name : Names) {
    Launch L(Name, Out, Far);
    u32 *Own = Out->Own, *Columns = Out->Columns, *Results = Out->Results;
    void *Values[] = {&L.Given, static_cast<void *>(&Own),
                      static_cast<void *>(&Columns),
                      static_cast<void *>(&Results), static_cast<void *>(&Far)};
    hipFunction_t Kernel = nullptr;
    require(hipModuleGetFunction(&Kernel, Module, Name));
    // A kernel that does not use dynamic LDS may leave no room for it.
    int Static = 0;
    require(hipFuncGetAttribute(&Static, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                Kernel));
    const u32 Dynamic =
        std::min<u32>(sizeof(u32) * MaxThreads * RowWords, LdsBytes - Static);
    Copy(Out, Initial.data(), sizeof(Outputs));
    require(hipModuleLaunchKernel(Kernel, Blocks, 1, 1, L.Width, L.Height, 1,
                                  Dynamic, nullptr, Values, nullptr));
    static Outputs Result;
    Copy(&Result, Out, sizeof(Outputs));
    report(std::to_string(hashOf(Result)));
  }
}

int main(int Count, const char **Words) {
  require(Count >= 2, "usage: runner FILE KERNEL...");
  const ArrayRef<const char *> Names(Words + 2, Words + Count);
  (StringRef(Words[1]).ends_with(".so") ? runOnHost : runOnDevice)(Words[1],
                                                                   Names);
}
