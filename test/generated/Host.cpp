//===- Host.cpp - Run the threads of a launch on the host -----------------===//

#include "test/generated/Host.h"

#include <csetjmp>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <ucontext.h>

using namespace llvm;

namespace wavecc::generated {
namespace {

/// A thread that can wait at a barrier.
struct Fibre {
  ucontext_t Context;
  bool Ended;
  alignas(16) char Stack[1 << 16];
};

} // namespace

/// What one launch of an offset kernel may take.
static constexpr u32 MostThreads = 3072, MostTrips = 20000;

static HostThread *Running;
static ucontext_t Scheduler;
static Fibre Fibres[MaxThreads], *Current;
static void (*Body)(void *), *BodyClosure;
static bool Backwards;
static sigjmp_buf Abandon;

static u32 inTurn(u32 Turn, u32 Count) {
  return Backwards ? Count - 1 - Turn : Turn;
}

static void runBlock() {
  const u32 Count = Running->Block.count();
  for (Fibre &F : MutableArrayRef(Fibres, Count)) {
    getcontext(&F.Context);
    F.Context.uc_stack = {.ss_sp = F.Stack, .ss_size = sizeof(F.Stack)};
    F.Context.uc_link = &Scheduler;
    F.Ended = false;
    void (*Start)() = [] {
      Body(BodyClosure);
      Current->Ended = true;
    };
    makecontext(&F.Context, Start, 0);
  }
  for (u32 Ended = 0; Ended < Count;) {
    for (u32 Turn = 0; Turn < Count; ++Turn) {
      Running->ThreadId = Running->Block.idOf(inTurn(Turn, Count));
      Current = &Fibres[inTurn(Turn, Count)];
      swapcontext(&Scheduler, &Current->Context);
      Ended += Current->Ended;
    }
    require(Ended == 0 || Ended == Count, "only some threads reach a barrier");
  }
}

static void runWithBarriers(Shape Grid, Shape Block, void (*Call)(void *),
                            void *Closure) {
  require(Block.count() <= MaxThreads, "the block is too large");
  Running->Grid = Grid;
  Running->Block = Block;
  Running->Barrier = [] { swapcontext(&Current->Context, &Scheduler); };
  Body = Call;
  BodyClosure = Closure;
  for (u32 Turn = 0; Turn < Grid.count(); ++Turn) {
    Running->BlockId = Grid.idOf(inTurn(Turn, Grid.count()));
    runBlock();
  }
}

static void runInOrder(Shape Grid, Shape Block, void (*Call)(void *),
                       void *Closure) {
  if (double(Grid.X) * Grid.Y * Grid.Z * Block.count() > MostThreads)
    siglongjmp(Abandon, 1);
  Running->Grid = Grid;
  Running->Block = Block;
  Running->Fuel = MostTrips;
  // The last threads are the likeliest to overflow.
  for (u32 Thread = Grid.count() * Block.count(); Thread--;) {
    Running->BlockId = Grid.idOf(Thread / Block.count());
    Running->ThreadId = Block.idOf(Thread % Block.count());
    Call(Closure);
  }
}

bool runOnHost(void *Library, const Kernel &K, const Launch &L, Outputs &Out,
               const u8 *Far) {
  Running = static_cast<HostThread *>(dlsym(Library, "Running"));
  signal(SIGILL, [](int) { siglongjmp(Abandon, 1); });
  if (sigsetjmp(Abandon, /*savemask=*/1)) {
    require(K.IsOfOffsets, "the kernel has undefined behaviour");
    return false;
  }
  Running->Launch = K.IsOfOffsets ? runInOrder : runWithBarriers;
  if (K.IsOfOffsets) {
    K.launch(Library, L, &Out, Far);
    return true;
  }

  // Threads run in both orders, so that a race is the generator's failure.
  static Outputs Other;
  Other = Out;
  for (Outputs *Buffers : {&Out, &Other}) {
    Backwards = Buffers == &Other;
    K.launch(Library, L, Buffers, Far);
  }
  require(!memcmp(&Out, &Other, sizeof(Out)), "the kernel races");
  return true;
}

} // namespace wavecc::generated
