//===- Process.cpp - The simulator as a guest in a program's process ------===//

#include "runtime/process/Process.h"
#include "support/AddressRegions.h"

#include <iostream>
#include <sys/mman.h>
#include <unistd.h>

namespace wavecc::process {

/// Takes memory before the program does, so that what it and the machine get
/// from malloc lies elsewhere than in other runs.
[[gnu::constructor]] static void moveHostHeaps() {
  if (!std::getenv(MoveAddressesVariable))
    return;
  // Less than glibc's threshold for a mapping of its own.
  constexpr size_t HeapShift = 0x1'2340;
  // More than twice the 64 MiB to which it aligns the heap of a thread.
  constexpr size_t MappingShift = 0x1234'5000;
  [[maybe_unused]] static void *volatile Taken[] = {
      std::malloc(HeapShift),
      mmap(nullptr, MappingShift, PROT_NONE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)};
}

static device::Platform &createPlatform() {
  auto *New = new device::Platform(
      SimulatorSettings::fromEnvironment(),
      [](const device::Device &, const sim::Fault &Cause) { stopRun(Cause); });
  if (New->Tracer)
    New->Memory.observeFinds(
        [](const sim::Allocation &Block) { platform().noteFound(Block); });
  return *New;
}

device::Platform &platform() {
  static device::Platform &Only = createPlatform();
  return Only;
}

void reportRefusal(const char *Kind, const std::string &Report) {
  std::fprintf(stderr, "wavecc-run: %s\n", Report.c_str());
  platform().Trace.append(TracedProblem{Kind, Report});
}

void stopRun(const sim::Fault &Cause) {
  // No destructor may run, as other threads are still at work.
  std::cout.flush();
  std::fflush(nullptr);
  std::fprintf(stderr, "wavecc-run: error: %s\n", Cause.message().c_str());
  std::fflush(stderr);
  platform().Trace.append(Cause);
  _exit(Cause.kind() == sim::FaultKind::Trap ? TrapStatus : CheckFailedStatus);
}

} // namespace wavecc::process
