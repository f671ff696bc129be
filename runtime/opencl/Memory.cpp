//===- Memory.cpp - Create, map and describe memory objects ---------------===//

#include "runtime/opencl/Memory.h"

using namespace wavecc;
using namespace wavecc::opencl;

namespace {

constexpr cl_mem_flags KernelAccess =
    CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags HostAccess =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags Placement =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
constexpr cl_map_flags MapWrites =
    CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;

bool areConsistent(cl_mem_flags Flags) {
  return !(Flags & ~(KernelAccess | HostAccess | Placement)) &&
         llvm::popcount(Flags & KernelAccess) <= 1 &&
         llvm::popcount(Flags & HostAccess) <= 1 &&
         (!(Flags & CL_MEM_USE_HOST_PTR) ||
          (Flags & Placement) == CL_MEM_USE_HOST_PTR);
}

} // namespace

cl_int opencl::checkMemoryFlags(cl_mem_flags Flags, const void *Host) {
  if (!areConsistent(Flags))
    return CL_INVALID_VALUE;
  bool NeedsHost = Flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  return NeedsHost == (Host != nullptr) ? CL_SUCCESS : CL_INVALID_HOST_PTR;
}

cl_int opencl::inheritMemoryFlags(const MemoryObject &Parent,
                                  cl_mem_flags &Flags) {
  if (!areConsistent(Flags) || (Flags & Placement))
    return CL_INVALID_VALUE;
  // A part may allow less than the whole, and never more.
  for (cl_mem_flags Group : {KernelAccess, HostAccess}) {
    cl_mem_flags Own = Flags & Group, Limit = Parent.Flags & Group;
    if (!Own)
      Flags |= Limit;
    else if (Limit && Limit != CL_MEM_READ_WRITE && Own != Limit &&
             Own != CL_MEM_HOST_NO_ACCESS)
      return CL_INVALID_VALUE;
  }
  Flags |= Parent.Flags & Placement;
  return CL_SUCCESS;
}

cl_int opencl::checkMapFlags(const MemoryObject &Target, cl_map_flags Flags) {
  if ((Flags & ~(CL_MAP_READ | MapWrites)) ||
      ((Flags & CL_MAP_WRITE_INVALIDATE_REGION) &&
       Flags != CL_MAP_WRITE_INVALIDATE_REGION))
    return CL_INVALID_VALUE;
  if (((Flags & CL_MAP_READ) && !Target.hostMayRead()) ||
      ((Flags & MapWrites) && !Target.hostMayWrite()))
    return CL_INVALID_OPERATION;
  return CL_SUCCESS;
}

cl_int opencl::findBuffer(const QueueRef &Queue, cl_mem Handle,
                          MemoryRef &Found) {
  if (!Queue)
    return CL_INVALID_COMMAND_QUEUE;
  Found = find<MemoryObject>(Handle);
  if (!Found || Found->Type != CL_MEM_OBJECT_BUFFER)
    return CL_INVALID_MEM_OBJECT;
  return Found->Owner == Queue->Owner ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

device::CopyRegion opencl::hostRegion(const void *Start, uint64_t Bytes) {
  auto Address = reinterpret_cast<uint64_t>(Start);
  std::optional<sim::Allocation> Holder =
      process::platform().Memory.find(Start);
  // A buffer may use just the first part of an array. A copy is confined to the
  // allocation that its base is in, so this one counts from outside any.
  if (Holder && Holder->Kind == sim::MemoryKind::Registered &&
      Bytes > Holder->end() - Address)
    return {.Base = reinterpret_cast<void *>(1), .Offset = Address - 1};
  return {.Base = const_cast<void *>(Start)};
}

MemoryObject::~MemoryObject() {
  // A callback may free the host's memory, so that is given back first.
  if (Address && !Parent)
    process::platform().Buffers.release(Address);
  for (auto [Function, UserData] : llvm::reverse(DestructorCallbacks))
    Function(handle(), UserData);
}

cl_int MemoryObject::allocate(void *Host) {
  const device::Device &Gpu = Owner->Devices.front()->gpu();
  device::Platform &Simulator = Gpu.platform();
  if (Flags & CL_MEM_USE_HOST_PTR) {
    HostPointer = static_cast<uint8_t *>(Host);
    // This fails where another buffer has some of that memory.
    if (Simulator.Buffers.registerHost(Gpu, Host, Size)) {
      Address = HostPointer;
      return CL_SUCCESS;
    }
  }
  std::optional<device::Buffer> Room = Simulator.Buffers.allocate(
      Gpu, Size,
      Flags & CL_MEM_ALLOC_HOST_PTR ? sim::MemoryKind::Pinned
                                    : sim::MemoryKind::Device);
  if (!Room)
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  Address = Room->Base;
  if (!Host)
    return CL_SUCCESS;
  const device::Copy Contents = {{Address}, hostRegion(Host, Size), Size};
  if (!device::isValid(Simulator, Contents))
    return CL_INVALID_HOST_PTR;
  llvm::cantFail(device::execute(Simulator, Contents));
  return CL_SUCCESS;
}

void MemoryObject::alias(MemoryRef Whole, size_t Offset) {
  assert(Whole->contains(Offset, Size) && "the part is not within the whole");
  Address = Whole->Address + Offset;
  HostPointer = Whole->HostPointer ? Whole->HostPointer + Offset : nullptr;
  Parent = std::move(Whole);
}

cl_int MemoryObject::map(const QueueRef &Queue, cl_command_type Command,
                         const EventParameters &Events, bool Blocks,
                         void *Pointer, Work OnMap, Work OnUnmap) {
  auto Run = [Self = opencl::find<MemoryObject>(handle()),
              OnMap = std::move(OnMap)](const device::Queue &Commands) {
    if (OnMap)
      OnMap(Commands);
  };
  if (cl_int Code = enqueue(Queue, Command, Events, std::move(Run), Blocks))
    return Code;
  std::lock_guard Guard(Lock);
  Mappings.emplace(Pointer, std::move(OnUnmap));
  return CL_SUCCESS;
}

cl_int MemoryObject::unmap(const QueueRef &Queue, const EventParameters &Events,
                           void *Pointer) {
  std::unique_lock Guard(Lock);
  auto Mapping = Mappings.extract(Pointer);
  Guard.unlock();
  if (!Mapping)
    return CL_INVALID_VALUE;
  cl_int Code =
      enqueue(Queue, CL_COMMAND_UNMAP_MEM_OBJECT, Events,
              [Self = opencl::find<MemoryObject>(handle()),
               OnUnmap = Mapping.mapped()](const device::Queue &Commands) {
                if (OnUnmap)
                  OnUnmap(Commands);
              });
  Guard.lock();
  if (Code)
    Mappings.insert(std::move(Mapping));
  return Code;
}

cl_uint MemoryObject::mapCount() const {
  std::lock_guard Guard(Lock);
  return Mappings.size();
}

void MemoryObject::addDestructorCallback(DestructorCallback Function,
                                         void *UserData) {
  std::lock_guard Guard(Lock);
  DestructorCallbacks.emplace_back(Function, UserData);
}

cl_mem clCreateBuffer(cl_context Handle, cl_mem_flags Flags, size_t Size,
                      void *Host, cl_int *Status) {
  ContextRef Owner = find<Context>(Handle);
  if (!Owner)
    return failure(Status, CL_INVALID_CONTEXT);
  if (areConsistent(Flags) && (!Size || Size > MaxAllocationBytes))
    return failure(Status, CL_INVALID_BUFFER_SIZE);
  if (cl_int Code = checkMemoryFlags(Flags, Host))
    return failure(Status, Code);
  auto New = std::make_shared<MemoryObject>(
      Owner, CL_MEM_OBJECT_BUFFER, Flags ? Flags : CL_MEM_READ_WRITE, Size);
  if (cl_int Code = New->allocate(Host))
    return failure(Status, Code);
  return publish(New, Status);
}

cl_mem clCreateSubBuffer(cl_mem Handle, cl_mem_flags Flags,
                         cl_buffer_create_type Kind, const void *Description,
                         cl_int *Status) {
  MemoryRef Whole = find<MemoryObject>(Handle);
  if (!Whole || Whole->Type != CL_MEM_OBJECT_BUFFER || Whole->Parent)
    return failure(Status, CL_INVALID_MEM_OBJECT);
  if (cl_int Code = inheritMemoryFlags(*Whole, Flags))
    return failure(Status, Code);
  const auto *Region = static_cast<const cl_buffer_region *>(Description);
  if (Kind != CL_BUFFER_CREATE_TYPE_REGION || !Region ||
      !Whole->contains(Region->origin, Region->size))
    return failure(Status, CL_INVALID_VALUE);
  if (!Region->size)
    return failure(Status, CL_INVALID_BUFFER_SIZE);
  if (Region->origin % device::BufferAlignment)
    return failure(Status, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  auto New = std::make_shared<MemoryObject>(Whole->Owner, CL_MEM_OBJECT_BUFFER,
                                            Flags, Region->size);
  New->alias(std::move(Whole), Region->origin);
  return publish(New, Status);
}

cl_int clRetainMemObject(cl_mem Handle) { return retain<MemoryObject>(Handle); }

cl_int clReleaseMemObject(cl_mem Handle) {
  return release<MemoryObject>(Handle);
}

cl_int clSetMemObjectDestructorCallback(
    cl_mem Handle, MemoryObject::DestructorCallback Function, void *UserData) {
  MemoryRef Self = find<MemoryObject>(Handle);
  if (!Self)
    return CL_INVALID_MEM_OBJECT;
  if (!Function)
    return CL_INVALID_VALUE;
  Self->addDestructorCallback(Function, UserData);
  return CL_SUCCESS;
}

cl_int clGetMemObjectInfo(cl_mem Handle, cl_mem_info Name, size_t Room,
                          void *Out, size_t *Size) {
  MemoryRef Self = find<MemoryObject>(Handle);
  if (!Self)
    return CL_INVALID_MEM_OBJECT;
  const Answer Reply{Room, Out, Size};
  const MemoryObject *Parent = Self->Parent.get();
  switch (Name) {
  case CL_MEM_TYPE:
    return Reply.as<cl_mem_object_type>(Self->Type);
  case CL_MEM_FLAGS:
    return Reply.as<cl_mem_flags>(Self->Flags);
  case CL_MEM_SIZE:
    return Reply.as<size_t>(Self->Size);
  case CL_MEM_HOST_PTR:
    return Reply.as<void *>(Self->HostPointer);
  case CL_MEM_MAP_COUNT:
    return Reply.as<cl_uint>(Self->mapCount());
  case CL_MEM_REFERENCE_COUNT:
    return Reply.as<cl_uint>(Self->referenceCount());
  case CL_MEM_CONTEXT:
    return Reply.as<cl_context>(Self->Owner->handle());
  case CL_MEM_ASSOCIATED_MEMOBJECT:
    return Reply.as<cl_mem>(Parent ? Parent->handle() : nullptr);
  case CL_MEM_OFFSET:
    return Reply.as<size_t>(Parent ? Self->Address - Parent->Address : 0);
  default:
    return CL_INVALID_VALUE;
  }
}

void *clEnqueueMapBuffer(cl_command_queue QueueHandle, cl_mem Handle,
                         cl_bool Blocks, cl_map_flags Flags, size_t Offset,
                         size_t Size, cl_uint Count, const cl_event *WaitList,
                         cl_event *Out, cl_int *Status) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  MemoryRef Buffer;
  if (cl_int Code = findBuffer(Queue, Handle, Buffer))
    return failure(Status, Code);
  if (!Size || !Buffer->contains(Offset, Size))
    return failure(Status, CL_INVALID_VALUE);
  if (cl_int Code = checkMapFlags(*Buffer, Flags))
    return failure(Status, Code);

  // Without any flag, the host may both read and write.
  const bool Writes = Flags != CL_MAP_READ;
  uint8_t *Stored = Buffer->Address + Offset;
  uint8_t *Mapped = Buffer->HostPointer ? Buffer->HostPointer + Offset : Stored;
  Work OnMap, OnUnmap;
  if (Mapped != Stored) {
    if (Flags != CL_MAP_WRITE_INVALIDATE_REGION)
      OnMap = [=](const device::Queue &Commands) {
        Commands.copy({hostRegion(Mapped, Size), {Stored}, Size});
      };
    if (Writes)
      OnUnmap = [=](const device::Queue &Commands) {
        Commands.copy({{Stored}, hostRegion(Mapped, Size), Size});
      };
  } else if (auto *Shadows = process::platform().Shadows.get();
             Shadows && Writes) {
    // Which bytes the host will write cannot be seen.
    OnMap = [=](const device::Queue &Commands) {
      Commands.call([=] { Shadows->initialise(Stored, Size); });
    };
  }
  cl_int Code =
      Buffer->map(Queue, CL_COMMAND_MAP_BUFFER, {Count, WaitList, Out}, Blocks,
                  Mapped, std::move(OnMap), std::move(OnUnmap));
  setStatus(Status, Code);
  return Code ? nullptr : Mapped;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue QueueHandle, cl_mem Handle,
                               void *Pointer, cl_uint Count,
                               const cl_event *WaitList, cl_event *Out) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  if (!Queue)
    return CL_INVALID_COMMAND_QUEUE;
  MemoryRef Self = find<MemoryObject>(Handle);
  if (!Self)
    return CL_INVALID_MEM_OBJECT;
  if (Self->Owner != Queue->Owner)
    return CL_INVALID_CONTEXT;
  return Self->unmap(Queue, {Count, WaitList, Out}, Pointer);
}

/// Every device can reach an object where it is.
cl_int clEnqueueMigrateMemObjects(cl_command_queue QueueHandle,
                                  cl_uint ObjectCount, const cl_mem *Handles,
                                  cl_mem_migration_flags Flags, cl_uint Count,
                                  const cl_event *WaitList, cl_event *Out) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  if (!Queue)
    return CL_INVALID_COMMAND_QUEUE;
  constexpr cl_mem_migration_flags Known =
      CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  if (!ObjectCount || !Handles || (Flags & ~Known))
    return CL_INVALID_VALUE;
  for (cl_mem Handle : llvm::ArrayRef(Handles, ObjectCount)) {
    MemoryRef Each = find<MemoryObject>(Handle);
    if (!Each)
      return CL_INVALID_MEM_OBJECT;
    if (Each->Owner != Queue->Owner)
      return CL_INVALID_CONTEXT;
  }
  return enqueue(Queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {Count, WaitList, Out},
                 nullptr);
}
