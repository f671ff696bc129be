//===- VirtualMemory.cpp - Reserve addresses, and map memory there --------===//

#include "runtime/hip/Buffers.h"
#include "runtime/hip/Runtime.h"

using namespace wavecc;
using namespace wavecc::hip;

/// It lasts until it has been released and is mapped nowhere.
struct hip::PhysicalMemory {
  ~PhysicalMemory() {
    platform().Buffers.refund(deviceAt(Properties.location.id), ChargedBytes);
  }

  hipMemAllocationProp Properties;
  /// Zero if it is imported.
  uint64_t ChargedBytes = 0;
  std::unique_ptr<device::SharedPages> Pages;
  /// How often the program has yet to release it.
  unsigned References = 0;
};

namespace {

using Handle = hipMemGenericAllocationHandle_t;

constexpr size_t MinimumGranularity = device::PageBytes;
/// The size of the GPU's large pages.
constexpr size_t RecommendedGranularity = 2 << 20;

struct PhysicalTable : HandleTable<PhysicalMemory, Handle> {
  Handle retain(std::shared_ptr<PhysicalMemory> Memory) {
    std::lock_guard Guard(CountLock);
    ++Memory->References;
    return add(std::move(Memory));
  }
  bool release(Handle Key) {
    std::lock_guard Guard(CountLock);
    std::shared_ptr<PhysicalMemory> Memory = find(Key);
    if (Memory && !--Memory->References)
      remove(Key);
    return Memory != nullptr;
  }

private:
  std::mutex CountLock;
};

PhysicalTable &handles() { return global<PhysicalTable>(); }

bool isValid(const hipMemAllocationProp *Properties) {
  return Properties && Properties->type == hipMemAllocationTypePinned &&
         isDevice(Properties->location);
}

/// Empty unless the range is exactly some mappings that adjoin.
std::vector<Buffer> mappingsIn(void *Start, size_t Size) {
  std::vector<Buffer> All;
  for (auto *At = static_cast<uint8_t *>(Start); Size;) {
    std::optional<Buffer> Found = buffers().find(At);
    if (!Found || !Found->Physical || Found->Base != At || Found->Size > Size)
      return {};
    At += Found->Size;
    Size -= Found->Size;
    All.push_back(std::move(*Found));
  }
  return All;
}

sim::DeviceAccess accessAt(const void *Pointer) {
  std::optional<sim::Allocation> Found = platform().Memory.find(Pointer);
  return Found ? Found->Access : sim::DeviceAccess{0, 0, 0};
}

bool isValid(const hipMemAccessDesc &Wanted) {
  return isDevice(Wanted.location) &&
         (Wanted.flags == hipMemAccessFlagsProtNone ||
          Wanted.flags == hipMemAccessFlagsProtRead ||
          Wanted.flags == hipMemAccessFlagsProtReadWrite);
}

void grant(sim::DeviceAccess &Access, const hipMemAccessDesc &Wanted) {
  sim::DeviceSet User = sim::only(Wanted.location.id);
  Access.Readers &= ~User;
  Access.Writers &= ~User;
  if (Wanted.flags != hipMemAccessFlagsProtNone)
    Access.Readers |= User;
  if (Wanted.flags == hipMemAccessFlagsProtReadWrite)
    Access.Writers |= User;
}

/// HIP 7 takes the descriptor itself, as CUDA does, and HIP 6 its address.
int descriptorIn(const void *Given) {
  auto Value = reinterpret_cast<uintptr_t>(Given);
  return Value <= INT_MAX && loader::readableFrom(Given).empty()
             ? int(Value)
             : *static_cast<const int *>(Given);
}

} // namespace

extern "C" {

hipError_t
hipMemGetAllocationGranularity(size_t *Out,
                               const hipMemAllocationProp *Properties,
                               hipMemAllocationGranularity_flags Which) {
  if (!isValid(Properties) ||
      unsigned(Which) > hipMemAllocationGranularityRecommended)
    return result(hipErrorInvalidValue);
  return answer(Out, Which == hipMemAllocationGranularityMinimum
                         ? MinimumGranularity
                         : RecommendedGranularity);
}

hipError_t hipMemAddressReserve(void **Out, size_t Size, size_t Alignment,
                                void *Hint, unsigned long long Flags) {
  if (!Out || Flags)
    return result(hipErrorInvalidValue);
  if (!Size || Size % MinimumGranularity || std::popcount(Alignment) > 1)
    return result(programHipMajor() >= 7 ? hipErrorInvalidValue
                                         : hipErrorOutOfMemory);
  *Out = platform().Memory.reserve(Size, Alignment, Hint);
  return result(*Out ? hipSuccess : hipErrorOutOfMemory);
}

hipError_t hipMemAddressFree(void *Base, size_t Size) {
  return result(Size && platform().Memory.unreserve(Base)
                    ? hipSuccess
                    : hipErrorInvalidValue);
}

hipError_t hipMemCreate(Handle *Out, size_t Size,
                        const hipMemAllocationProp *Properties,
                        unsigned long long Flags) {
  if (!Out || !Size || Size % MinimumGranularity || Flags ||
      !isValid(Properties))
    return result(hipErrorInvalidValue);
  hipMemAllocationHandleType Sharing = Properties->requestedHandleType;
  if (unsigned(Sharing) > hipMemHandleTypePosixFileDescriptor)
    return result(hipErrorNotSupported);
  if (!platform().Buffers.charge(deviceAt(Properties->location.id), Size))
    return result(hipErrorOutOfMemory);
  auto Memory = std::make_shared<PhysicalMemory>(
      *Properties, Size,
      device::SharedPages::create(Size, Sharing != hipMemHandleTypeNone));
  return Memory->Pages ? answer(Out, handles().retain(Memory))
                       : result(hipErrorOutOfMemory);
}

hipError_t hipMemRelease(Handle Key) {
  return result(handles().release(Key) ? hipSuccess : hipErrorInvalidValue);
}

hipError_t hipMemRetainAllocationHandle(Handle *Out, void *Pointer) {
  std::optional<Buffer> Found = buffers().find(Pointer);
  if (!Out || !Found || !Found->Physical)
    return result(hipErrorInvalidValue);
  return answer(Out, handles().retain(Found->Physical));
}

hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *Out,
                                                   Handle Key) {
  std::shared_ptr<PhysicalMemory> Memory = handles().find(Key);
  return Memory ? answer(Out, Memory->Properties)
                : result(hipErrorInvalidValue);
}

hipError_t hipMemMap(void *Base, size_t Size, size_t Offset, Handle Key,
                     unsigned long long Flags) {
  std::shared_ptr<PhysicalMemory> Memory = handles().find(Key);
  if (!Memory || !Size || Size > Memory->Pages->size() || Offset || Flags ||
      (reinterpret_cast<uint64_t>(Base) | Size) % MinimumGranularity)
    return result(hipErrorInvalidValue);
  sim::DeviceAccess Nobody = {unsigned(Memory->Properties.location.id), 0, 0};
  return result(
      buffers().map(Base, Size, *Memory->Pages, Nobody, {.Physical = Memory})
          ? hipSuccess
          : hipErrorInvalidValue);
}

hipError_t hipMemUnmap(void *Base, size_t Size) {
  std::vector<Buffer> All = mappingsIn(Base, Size);
  for (const Buffer &Each : All) {
    // ROCm unmaps in the null stream.
    llvm::cantFail(Each.Owner->defaultQueue().finish());
    buffers().release(Each.Base);
  }
  return result(All.empty() ? hipErrorInvalidValue : hipSuccess);
}

hipError_t hipMemSetAccess(void *Base, size_t Size,
                           const hipMemAccessDesc *List, size_t Count) {
  std::vector<Buffer> All = mappingsIn(Base, Size);
  if (All.empty() || !List || !Count)
    return result(hipErrorInvalidValue);
  llvm::ArrayRef Wanted(List, Count);
  if (!llvm::all_of(Wanted, [](const auto &Each) { return isValid(Each); }))
    return result(hipErrorInvalidValue);
  for (const Buffer &Mapping : All) {
    sim::DeviceAccess Access = accessAt(Mapping.Base);
    for (const hipMemAccessDesc &Each : Wanted)
      grant(Access, Each);
    platform().Memory.setAccess(Mapping.Base, Access);
  }
  return result(hipSuccess);
}

hipError_t hipMemGetAccess(unsigned long long *Flags,
                           const hipMemLocation *Location, void *Pointer) {
  std::optional<Buffer> Found = buffers().find(Pointer);
  if (!Found || !Found->Physical || !Location || !isDevice(*Location))
    return result(hipErrorInvalidValue);
  sim::DeviceAccess Access = accessAt(Pointer);
  if (Access.allows(Location->id, /*Writes=*/true))
    return answer(Flags, hipMemAccessFlagsProtReadWrite);
  return answer(Flags, Access.allows(Location->id, /*Writes=*/false)
                           ? hipMemAccessFlagsProtRead
                           : hipMemAccessFlagsProtNone);
}

hipError_t hipMemExportToShareableHandle(void *Out, Handle Key,
                                         hipMemAllocationHandleType Type,
                                         unsigned long long Flags) {
  std::shared_ptr<PhysicalMemory> Memory = handles().find(Key);
  if (!Out || !Memory || Flags || Type == hipMemHandleTypeNone ||
      Type != Memory->Properties.requestedHandleType)
    return result(hipErrorInvalidValue);
  int File = Memory->Pages->exportFile();
  return File < 0 ? result(hipErrorOutOfMemory)
                  : answer(static_cast<int *>(Out), File);
}

hipError_t hipMemImportFromShareableHandle(Handle *Out, void *Shared,
                                           hipMemAllocationHandleType Type) {
  if (!Out || !Shared || Type != hipMemHandleTypePosixFileDescriptor)
    return result(hipErrorInvalidValue);
  auto Memory = std::make_shared<PhysicalMemory>(
      hipMemAllocationProp{
          .type = hipMemAllocationTypePinned,
          .requestedHandleType = Type,
          .location = {hipMemLocationTypeDevice, int(currentOrdinal())}},
      /*ChargedBytes=*/0,
      device::SharedPages::importFile(descriptorIn(Shared)));
  return Memory->Pages ? answer(Out, handles().retain(Memory))
                       : result(hipErrorInvalidValue);
}

} // extern "C"
