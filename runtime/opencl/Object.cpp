//===- Object.cpp - Handles and reference counts --------------------------===//

#include "runtime/opencl/Object.h"

#include <deque>
#include <mutex>
#include <unordered_map>

namespace wavecc::opencl {
namespace {

/// A handle is used again only after so many others have been given back.
constexpr size_t QuarantinedHandles = 1 << 16;

/// What a handle points to. The loader reads it before every call, so it is
/// never freed.
using Cell = const cl_icd_dispatch *;

struct HandleTable {
  struct Entry {
    std::weak_ptr<Object> Target;
    cl_int Kind;
  };

  Cell *takeCell() {
    if (Unused.size() <= QuarantinedHandles)
      return &Cells.emplace_back(&dispatchTable());
    Cell *Oldest = Unused.front();
    Unused.pop_front();
    return Oldest;
  }

  std::mutex Lock;
  std::unordered_map<const void *, Entry> Live;
  std::deque<Cell> Cells;
  std::deque<Cell *> Unused;
};

/// Never destroyed, since programs release objects in static destructors.
HandleTable &table() {
  static auto *Only = new HandleTable;
  return *Only;
}

} // namespace

Object::~Object() {
  if (!Address)
    return;
  std::lock_guard Guard(table().Lock);
  table().Live.erase(Address);
  table().Unused.push_back(static_cast<Cell *>(Address));
}

cl_uint Object::referenceCount() const {
  std::lock_guard Guard(table().Lock);
  return References;
}

void Object::addHandle(std::shared_ptr<Object> New, cl_int Invalid) {
  assert(!New->Address && "an object has one handle");
  std::lock_guard Guard(table().Lock);
  Object &Target = *New;
  Target.Address = static_cast<void *>(table().takeCell());
  Target.References = 1;
  table().Live[Target.Address] = {New, Invalid};
  Target.Self = std::move(New);
}

std::shared_ptr<Object> Object::find(const void *Handle, cl_int Invalid) {
  std::lock_guard Guard(table().Lock);
  auto Found = table().Live.find(Handle);
  if (Found == table().Live.end() || Found->second.Kind != Invalid)
    return nullptr;
  return Found->second.Target.lock();
}

cl_int Object::retain(const void *Handle, cl_int Invalid) {
  std::shared_ptr<Object> Target = find(Handle, Invalid);
  if (!Target)
    return Invalid;
  std::lock_guard Guard(table().Lock);
  ++Target->References;
  Target->Self = Target;
  return CL_SUCCESS;
}

cl_int Object::release(const void *Handle, cl_int Invalid) {
  // This outlives the guard, so the object ends with the table unlocked.
  std::shared_ptr<Object> Target = find(Handle, Invalid);
  if (!Target)
    return Invalid;
  std::lock_guard Guard(table().Lock);
  if (!Target->References)
    return Invalid;
  if (!--Target->References)
    Target->Self.reset();
  return CL_SUCCESS;
}

} // namespace wavecc::opencl
