//===- Sharing.cpp - Buffers, pools and events of other processes ---------===//

#include "runtime/hip/Buffers.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/Stream.h"

#include <thread>
#include <unistd.h>

using namespace wavecc;
using namespace wavecc::hip;
using namespace std::chrono_literals;

namespace {

/// What each of HIP's opaque handles holds.
struct SharedHandle {
  /// Names the format too.
  enum class Kind : uint32_t { Memory = 0x4d437701, Event = 0x45437701 };

  Kind Holds;
  /// From the start of a buffer to the pointer that was exported.
  uint64_t Offset;
  device::SharedLocation Where;
};

template <typename Opaque> hipError_t pack(Opaque *Out, SharedHandle Contents) {
  static_assert(sizeof(Contents) <= sizeof(Opaque));
  Opaque Packed = {};
  std::memcpy(&Packed, &Contents, sizeof(Contents));
  return answer(Out, Packed);
}

std::optional<SharedHandle> unpack(const void *Opaque,
                                   SharedHandle::Kind Wanted) {
  SharedHandle Contents;
  std::memcpy(&Contents, Opaque, sizeof(Contents));
  if (Contents.Holds != Wanted || Contents.Offset >= Contents.Where.Size)
    return std::nullopt;
  return Contents;
}

template <typename Opaque> hipError_t exportBuffer(Opaque *Out, void *Pointer) {
  std::optional<Buffer> Found = buffers().find(Pointer);
  if (!Out || !Found || Found->isHostVisible())
    return result(hipErrorInvalidValue);
  std::optional<device::SharedLocation> Where =
      platform().Buffers.share(Found->Base);
  if (!Where)
    return result(hipErrorInvalidValue);
  uint64_t Offset = static_cast<uint8_t *>(Pointer) - Found->Base;
  return pack(Out, {SharedHandle::Kind::Memory, Offset, *Where});
}

/// Returns null if it fails.
void *importBuffer(const SharedHandle &Handle, unsigned Ordinal) {
  auto Pages = device::SharedPages::open(Handle.Where);
  auto *Reserved = static_cast<uint8_t *>(
      Pages ? platform().Memory.reserve(Pages->size(), device::PageBytes)
            : nullptr);
  if (!Reserved)
    return nullptr;
  uint8_t *Base = Reserved + Handle.Where.Offset % device::PageBytes;
  if (buffers().map(Base, Handle.Where.Size, *Pages, {.Owner = Ordinal},
                    {.IsImported = true}))
    return Base + Handle.Offset;
  platform().Memory.unreserve(Reserved);
  return nullptr;
}

} // namespace

/// How often an event has been recorded in all processes, and reached.
struct SharedEvent::Counts {
  std::atomic<uint64_t> Recorded, Reached;
};

SharedEvent::Counts &SharedEvent::counts() const {
  return *static_cast<Counts *>(Page->data());
}

void SharedEvent::record(const device::Queue &Target) const {
  Target.call([Self = *this, Number = ++counts().Recorded] {
    std::atomic<uint64_t> &Reached = Self.counts().Reached;
    uint64_t Seen = Reached;
    while (Seen < Number && !Reached.compare_exchange_weak(Seen, Number)) {
    }
  });
}

bool SharedEvent::isReached() const {
  return counts().Reached >= counts().Recorded;
}

std::function<void()> SharedEvent::waiter() const {
  return [Self = *this, Number = counts().Recorded.load()] {
    while (Self.counts().Reached < Number)
      std::this_thread::sleep_for(200us);
  };
}

extern "C" {

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *Out, void *Pointer) {
  return exportBuffer(Out, Pointer);
}

hipError_t hipIpcOpenMemHandle(void **Out, hipIpcMemHandle_t Opaque,
                               unsigned Flags) {
  auto Handle = unpack(&Opaque, SharedHandle::Kind::Memory);
  if (!Out || !Handle || Flags != hipIpcMemLazyEnablePeerAccess)
    return result(hipErrorInvalidValue);
  if (Handle->Where.Process == getpid())
    return result(hipErrorInvalidContext);
  *Out = importBuffer(*Handle, currentOrdinal());
  return result(*Out ? hipSuccess : hipErrorInvalidDevicePointer);
}

hipError_t hipIpcCloseMemHandle(void *Pointer) {
  std::optional<Buffer> Found = buffers().find(Pointer);
  return Found && Found->IsImported ? hipFree(Found->Base)
                                    : result(hipErrorInvalidValue);
}

/// Each buffer's handle says all there is to know, so any file will do.
hipError_t hipMemPoolExportToShareableHandle(void *Out, hipMemPool_t Handle,
                                             hipMemAllocationHandleType Type,
                                             unsigned Flags) {
  std::shared_ptr<MemoryPool> Pool = global<PoolTable>().find(Handle);
  if (!Out || !Pool || Flags || Type != hipMemHandleTypePosixFileDescriptor ||
      Type != Pool->Properties.handleTypes)
    return result(hipErrorInvalidValue);
  auto Token =
      device::SharedPages::create(device::PageBytes, /*IsExportable=*/true);
  int File = Token ? Token->exportFile() : -1;
  return File < 0 ? result(hipErrorOutOfMemory)
                  : answer(static_cast<int *>(Out), File);
}

hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t *Out, void *Shared,
                                               hipMemAllocationHandleType Type,
                                               unsigned Flags) {
  if (!Out || !Shared || Flags || Type != hipMemHandleTypePosixFileDescriptor)
    return result(hipErrorInvalidValue);
  if (!device::SharedPages::importFile(int(reinterpret_cast<intptr_t>(Shared))))
    return result(hipErrorOutOfMemory);
  hipMemPoolProps Properties = defaultPoolProperties(currentOrdinal());
  return hipMemPoolCreate(Out, &Properties);
}

hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData *Out,
                                   void *Pointer) {
  return exportBuffer(Out, Pointer);
}

hipError_t hipMemPoolImportPointer(void **Out, hipMemPool_t Into,
                                   hipMemPoolPtrExportData *Opaque) {
  std::shared_ptr<MemoryPool> Pool = global<PoolTable>().find(Into);
  if (!Out || !Pool || !Opaque)
    return result(hipErrorInvalidValue);
  auto Handle = unpack(Opaque, SharedHandle::Kind::Memory);
  *Out = Handle ? importBuffer(*Handle, Pool->ordinal()) : nullptr;
  return result(*Out ? hipSuccess : hipErrorOutOfMemory);
}

hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t *Out, hipEvent_t Handle) {
  std::shared_ptr<Event> Found = global<EventTable>().find(Handle);
  if (!Out || !Found)
    return result(hipErrorInvalidValue);
  if (!Found->Shared || Found->Shared->Page->location().File < 0)
    return result(hipErrorInvalidConfiguration);
  return pack(Out,
              {SharedHandle::Kind::Event, 0, Found->Shared->Page->location()});
}

hipError_t hipIpcOpenEventHandle(hipEvent_t *Out, hipIpcEventHandle_t Opaque) {
  auto Handle = unpack(&Opaque, SharedHandle::Kind::Event);
  if (!Out || !Handle)
    return result(hipErrorInvalidValue);
  if (Handle->Where.Process == getpid())
    return result(hipErrorInvalidContext);
  auto Page = device::SharedPages::open(Handle->Where);
  if (!Page)
    return result(hipErrorInvalidValue);
  auto Opened = std::make_shared<Event>();
  Opened->Flags = hipEventDisableTiming | hipEventInterprocess;
  Opened->Ordinal = currentOrdinal();
  Opened->Shared = {std::move(Page)};
  return answer(Out, global<EventTable>().add(Opened));
}

} // extern "C"
