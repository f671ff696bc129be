//===- Grid.cpp - What the threads of one launch share --------------------===//

#include "runtime/machine/dispatch/Grid.h"

using namespace std::chrono_literals;

namespace wavecc::sim {

Grid::Grid(const Kernel &K, DeviceMemory &Memory, const MachineOptions &Options,
           unsigned Threads)
    : K(K), Memory(Memory), Options(Options), Threads(Threads) {}

std::pair<uint64_t, uint64_t> Grid::takeBlocks(uint64_t Wanted) {
  uint64_t First = NextBlock.load(), Count = 0;
  do {
    // Shares shrink towards the end, so that the threads finish together.
    uint64_t Left = K.Blocks - First;
    Count = std::min({Wanted, Left, 1 + Left / (4 * Threads)});
  } while (Count && !NextBlock.compare_exchange_weak(First, First + Count));
  return {First, Count};
}

bool Grid::charge(uint64_t Instructions) {
  return !Options.InstructionLimit ||
         (Charged += Instructions) <= Options.InstructionLimit;
}

void Grid::fail(llvm::Error Reason) {
  std::lock_guard Guard(Lock);
  if (Failure)
    llvm::consumeError(std::move(Reason));
  else
    Failure = std::move(Reason);
  Failed = true;
}

void Grid::interrupt() {
  std::lock_guard Guard(HostLock);
  if (K.Request.OnInterrupt)
    if (llvm::Error Reason = K.Request.OnInterrupt())
      fail(std::move(Reason));
}

uint64_t Grid::arriveAtBarrier(uint32_t Others) {
  std::lock_guard Guard(Lock);
  uint64_t Ticket = Openings;
  if (Arrived++ >= Others) {
    Arrived = 0;
    ++Openings;
  }
  return Ticket;
}

unsigned Grid::join() {
  std::lock_guard Guard(Lock);
  Standstills.emplace_back();
  return Standstills.size() - 1;
}

void Grid::leave(unsigned Thread, const Counters &Counted,
                 const CycleTerms &Spent) {
  std::lock_guard Guard(Lock);
  Standstills[Thread] = {Time::clock::now(), Time::max()};
  Total += Counted;
  Cycles.add(Spent, 1);
}

bool Grid::isDeadlocked(unsigned Thread, Time Since) {
  std::unique_lock Guard(Lock);
  Standstills[Thread] = {Since, Time::clock::now()};
  Standstill Common = {Time::min(), Time::max()};
  for (const Standstill &S : Standstills)
    Common = {std::max(Common.From, S.From), std::min(Common.Until, S.Until)};
  Guard.unlock();
  if (Common.Until < Common.From || Common.Until - Common.From < 100ms)
    return false;
  std::lock_guard HostGuard(HostLock);
  return !K.Request.OnStall || !K.Request.OnStall();
}

llvm::Expected<Counters> Grid::result() {
  if (Failure)
    return std::move(*Failure);
  if (llvm::Error E = estimateCycles(Cycles, K.Request.WavesPerSimd)
                          .moveInto(Total.EstimatedCycles))
    return E;
  return Total;
}

} // namespace wavecc::sim
