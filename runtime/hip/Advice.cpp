//===- Advice.cpp - Advice and prefetches, which are only reported --------===//

#include "runtime/hip/Buffers.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/Stream.h"

using namespace wavecc;
using namespace wavecc::hip;

namespace {

/// Of one page.
struct Hints {
  bool ReadMostly = false;
  bool CoarseGrain = false;
  int PreferredLocation = hipInvalidDeviceId;
  int PrefetchLocation = hipInvalidDeviceId;
  /// By bitOf.
  uint32_t AccessedBy = 0;
};

uint32_t bitOf(int Location) { return 1U << (Location - hipCpuDeviceId); }

bool isLocation(int Location) {
  return Location == hipCpuDeviceId || isDevice(Location);
}

} // namespace

/// The hints of a buffer. A range stands for the whole pages around it.
class hip::RangeHints {
public:
  void change(const void *Start, size_t Size,
              llvm::function_ref<void(Hints &)> Change) {
    auto [First, Last] = split(Start, Size);
    for (; First != Last; ++First)
      Change(First->second);
  }

  /// What holds for all of a range.
  Hints common(const void *Start, size_t Size) {
    auto [First, Last] = split(Start, Size);
    Hints All = First->second;
    for (; First != Last; ++First) {
      const Hints &Own = First->second;
      All.ReadMostly &= Own.ReadMostly;
      All.CoarseGrain &= Own.CoarseGrain;
      All.AccessedBy &= Own.AccessedBy;
      for (auto Location :
           {&Hints::PreferredLocation, &Hints::PrefetchLocation})
        if (All.*Location != Own.*Location)
          All.*Location = hipInvalidDeviceId;
    }
    return All;
  }

private:
  using Steps = std::map<uint64_t, Hints>;

  std::pair<Steps::iterator, Steps::iterator> split(const void *Start,
                                                    size_t Size) {
    auto StepAt = [&](uint64_t At) {
      return From.try_emplace(At, std::prev(From.upper_bound(At))->second)
          .first;
    };
    auto Begin = reinterpret_cast<uint64_t>(Start);
    return {StepAt(llvm::alignDown(Begin, device::PageBytes)),
            StepAt(llvm::alignTo(Begin + Size, device::PageBytes))};
  }

  /// Each holds from its address to the next.
  Steps From = {{0, {}}};
};

namespace {

bool holds(const std::optional<Buffer> &Found, const void *Start, size_t Size) {
  return Found && Size &&
         Size <= size_t(Found->Base + Found->Size -
                        static_cast<const uint8_t *>(Start));
}

void useHints(const void *Start, llvm::function_ref<void(RangeHints &)> Use) {
  buffers().update(Start, [&](BufferAttributes &Found) {
    if (!Found.Hints)
      Found.Hints = std::make_shared<RangeHints>();
    Use(*Found.Hints);
  });
}

hipError_t hint(const void *Start, size_t Size, int Location,
                llvm::function_ref<void(Hints &)> Change) {
  if (!holds(describePointer(Start), Start, Size))
    return hipErrorInvalidValue;
  if (!isLocation(Location))
    return hipErrorInvalidDevice;
  useHints(Start, [&](RangeHints &All) { All.change(Start, Size, Change); });
  return hipSuccess;
}

void follow(hipMemoryAdvise Advice, int Location, Hints &Page) {
  switch (Advice) {
  case hipMemAdviseSetReadMostly:
  case hipMemAdviseUnsetReadMostly:
    Page.ReadMostly = Advice == hipMemAdviseSetReadMostly;
    break;
  case hipMemAdviseSetPreferredLocation:
    Page.PreferredLocation = Location;
    break;
  case hipMemAdviseUnsetPreferredLocation:
    Page.PreferredLocation = hipInvalidDeviceId;
    break;
  case hipMemAdviseSetAccessedBy:
    Page.AccessedBy |= bitOf(Location);
    break;
  case hipMemAdviseUnsetAccessedBy:
    Page.AccessedBy &= ~bitOf(Location);
    break;
  default:
    Page.CoarseGrain = Advice == hipMemAdviseSetCoarseGrain;
  }
}

/// The devices come first, and then the host.
void listUsers(uint32_t Users, llvm::MutableArrayRef<int> Out) {
  llvm::SmallVector<int> All;
  for (int Ordinal = 0; Ordinal < deviceCount(); ++Ordinal)
    if (Users & bitOf(Ordinal))
      All.push_back(Ordinal);
  if (Users & bitOf(hipCpuDeviceId))
    All.push_back(hipCpuDeviceId);
  All.resize(Out.size(), hipInvalidDeviceId);
  llvm::copy(All, Out.begin());
}

/// The ordinal, or hipCpuDeviceId, for a location of HIP 7's.
std::optional<int> ordinalOf(hipMemLocation Location) {
  // hipMemLocationTypeHost, and the two that name one of its NUMA nodes.
  constexpr int FirstHostType = 2, LastHostType = 4;
  int Type = Location.type;
  if (Type >= FirstHostType && Type <= LastHostType)
    return hipCpuDeviceId;
  if (Type == hipMemLocationTypeDevice)
    return Location.id;
  return std::nullopt;
}

} // namespace

extern "C" {

hipError_t hipMemPrefetchAsync(const void *Start, size_t Size, int Location,
                               hipStream_t Target) {
  if (!findStream(Target))
    return result(hipErrorContextIsDestroyed);
  // The device cannot reach pageable memory, and the host has it already.
  if (Start && Size && !describePointer(Start)) {
    if (Location == hipCpuDeviceId)
      return result(hipSuccess);
    return result(isDevice(Location) ? hipErrorNotSupported
                                     : hipErrorInvalidDevice);
  }
  return result(hint(Start, Size, Location,
                     [&](Hints &Page) { Page.PrefetchLocation = Location; }));
}

hipError_t hipMemAdvise(const void *Start, size_t Size, hipMemoryAdvise Advice,
                        int Location) {
  bool Locates = Advice >= hipMemAdviseSetPreferredLocation &&
                 Advice <= hipMemAdviseUnsetAccessedBy;
  if (!Locates && Advice != hipMemAdviseSetReadMostly &&
      Advice != hipMemAdviseUnsetReadMostly &&
      Advice != hipMemAdviseSetCoarseGrain &&
      Advice != hipMemAdviseUnsetCoarseGrain)
    return result(hipErrorInvalidValue);
  if (std::optional<Buffer> Found = describePointer(Start);
      Found && !Found->isHostVisible())
    return result(hipErrorInvalidValue);
  return result(hint(Start, Size, Locates ? Location : 0,
                     [&](Hints &Page) { follow(Advice, Location, Page); }));
}

WAVECC_NEWER_ENTRY_POINT(hipMemPrefetchAsync_v2, const void *Start, size_t Size,
                         hipMemLocation Location, unsigned Flags,
                         hipStream_t Target) {
  std::optional<int> Ordinal = ordinalOf(Location);
  return Ordinal && !Flags ? hipMemPrefetchAsync(Start, Size, *Ordinal, Target)
                           : result(hipErrorInvalidValue);
}

WAVECC_NEWER_ENTRY_POINT(hipMemAdvise_v2, const void *Start, size_t Size,
                         hipMemoryAdvise Advice, hipMemLocation Location) {
  std::optional<int> Ordinal = ordinalOf(Location);
  return Ordinal ? hipMemAdvise(Start, Size, Advice, *Ordinal)
                 : result(hipErrorInvalidValue);
}

hipError_t hipMemRangeGetAttribute(void *Data, size_t Room,
                                   hipMemRangeAttribute Wanted,
                                   const void *Start, size_t Size) {
  std::optional<Buffer> Found = buffers().find(Start);
  auto *Out = static_cast<int *>(Data);
  bool IsList = Wanted == hipMemRangeAttributeAccessedBy;
  if (!Out || !holds(Found, Start, Size) || !Room ||
      (IsList ? Room % sizeof(int) != 0 : Room != sizeof(int)))
    return result(hipErrorInvalidValue);
  if (Wanted != hipMemRangeAttributeCoherencyMode && !Found->isHostVisible())
    return result(hipErrorInvalidValue);
  Hints All;
  useHints(Start, [&](RangeHints &Known) { All = Known.common(Start, Size); });
  switch (Wanted) {
  case hipMemRangeAttributeReadMostly:
    return answer(Out, All.ReadMostly);
  case hipMemRangeAttributePreferredLocation:
    return answer(Out, All.PreferredLocation);
  case hipMemRangeAttributeAccessedBy:
    listUsers(All.AccessedBy, {Out, Room / sizeof(int)});
    return result(hipSuccess);
  case hipMemRangeAttributeLastPrefetchLocation:
    return answer(Out, All.PrefetchLocation);
  case hipMemRangeAttributeCoherencyMode: {
    bool IsFine = Found->isHostVisible()
                      ? Found->Kind != sim::MemoryKind::Pinned ||
                            !(Found->Flags & hipHostMallocNonCoherent)
                      : Found->Flags == hipDeviceMallocFinegrained;
    return answer(Out, IsFine && !All.CoarseGrain
                           ? hipMemRangeCoherencyModeFineGrain
                           : hipMemRangeCoherencyModeCoarseGrain);
  }
  default:
    return result(hipErrorInvalidValue);
  }
}

hipError_t hipMemRangeGetAttributes(void **Out, size_t *Rooms,
                                    hipMemRangeAttribute *Wanted, size_t Count,
                                    const void *Start, size_t Size) {
  if (!Out || !Rooms || !Wanted || !Count)
    return result(hipErrorInvalidValue);
  for (size_t Index = 0; Index < Count; ++Index)
    if (hipError_t Code = hipMemRangeGetAttribute(Out[Index], Rooms[Index],
                                                  Wanted[Index], Start, Size))
      return Code;
  return hipSuccess;
}

} // extern "C"
