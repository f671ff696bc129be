//===- Memory.h - Memory objects ------------------------------------------===//

#ifndef WAVECC_RUNTIME_OPENCL_MEMORY_H
#define WAVECC_RUNTIME_OPENCL_MEMORY_H

#include "runtime/opencl/Queue.h"

namespace wavecc::opencl {

/// A buffer or a sub-buffer. Any other kind of memory object derives from it.
/// The devices of its context share the one copy that there is.
class MemoryObject : public ObjectOf<cl_mem, CL_INVALID_MEM_OBJECT> {
public:
  using DestructorCallback = void(CL_CALLBACK *)(cl_mem, void *);

  MemoryObject(ContextRef Owner, cl_mem_object_type Type, cl_mem_flags Flags,
               size_t Size)
      : Owner(std::move(Owner)), Type(Type), Flags(Flags), Size(Size) {}
  ~MemoryObject() override;

  /// Finds room for it as its flags say, with what \p Host holds if they ask.
  cl_int allocate(void *Host);
  /// Makes it a part of \p Whole instead.
  void alias(std::shared_ptr<MemoryObject> Whole, size_t Offset);

  bool hostMayRead() const {
    return !(Flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS));
  }
  bool hostMayWrite() const {
    return !(Flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS));
  }
  bool contains(size_t Offset, size_t Bytes) const {
    return Offset <= Size && Bytes <= Size - Offset;
  }

  /// Ends a function that maps \p Pointer. \p OnMap and \p OnUnmap may be null.
  cl_int map(const QueueRef &Queue, cl_command_type Command,
             const EventParameters &Events, bool Blocks, void *Pointer,
             Work OnMap, Work OnUnmap);
  cl_int unmap(const QueueRef &Queue, const EventParameters &Events,
               void *Pointer);
  cl_uint mapCount() const;

  void addDestructorCallback(DestructorCallback Function, void *UserData);

  const ContextRef Owner;
  const cl_mem_object_type Type;
  const cl_mem_flags Flags;
  const size_t Size;
  /// What a kernel gets. The host can reach it too.
  uint8_t *Address = nullptr;
  /// With CL_MEM_USE_HOST_PTR. Unless it is the same address, that has a copy.
  uint8_t *HostPointer = nullptr;
  std::shared_ptr<MemoryObject> Parent;

private:
  mutable std::mutex Lock;
  /// With what unmapping each does.
  std::multimap<void *, Work> Mappings;
  std::vector<std::pair<DestructorCallback, void *>> DestructorCallbacks;
};

using MemoryRef = std::shared_ptr<MemoryObject>;

/// For a new object that is no part of another.
cl_int checkMemoryFlags(cl_mem_flags Flags, const void *Host);
/// For one that is. Adds what it inherits to \p Flags.
cl_int inheritMemoryFlags(const MemoryObject &Parent, cl_mem_flags &Flags);
cl_int checkMapFlags(const MemoryObject &Target, cl_map_flags Flags);

/// Finds a buffer or sub-buffer that \p Queue, which may be null, can use.
cl_int findBuffer(const QueueRef &Queue, cl_mem Handle, MemoryRef &Found);

/// \p Bytes of the program's own, as one side of a copy.
device::CopyRegion hostRegion(const void *Start, uint64_t Bytes);

} // namespace wavecc::opencl

#endif // WAVECC_RUNTIME_OPENCL_MEMORY_H
