//===- UserObjects.cpp - Resources that live as long as graphs do ---------===//

#include "runtime/hip/Graph.h"

#include <climits>

using namespace wavecc::hip;

struct wavecc::hip::UserObject {
  hipHostNodeParams Destructor;
  std::atomic<uint64_t> References;
};

namespace {

using ObjectTable = HandleTable<UserObject, hipUserObject_t>;

bool isCount(unsigned Count) { return Count && Count <= INT_MAX; }

/// As in ROCm, it is no error to release more than there is, or to use an
/// object that has gone. Nothing happens then.
void release(UserObject &Object, uint64_t Count) {
  uint64_t Held = Object.References;
  do {
    if (Held < Count)
      return;
  } while (!Object.References.compare_exchange_weak(Held, Held - Count));
  if (Held == Count &&
      global<ObjectTable>().remove(ObjectTable::handleOf(&Object)))
    Object.Destructor.fn(Object.Destructor.userData);
}

} // namespace

void wavecc::hip::retainUserObjects(const Graph &Whole) {
  for (const auto &[Object, Count] : Whole.UserObjects)
    Object->References += Count;
}

void wavecc::hip::releaseUserObjects(const Graph &Whole) {
  for (const auto &[Object, Count] : Whole.UserObjects)
    release(*Object, std::min<uint64_t>(Count, Object->References));
}

extern "C" {

hipError_t hipUserObjectCreate(hipUserObject_t *Out, void *Data,
                               hipHostFn_t Destroy, unsigned References,
                               unsigned Flags) {
  if (!Out || !Destroy || !isCount(References) ||
      Flags != hipUserObjectNoDestructorSync)
    return result(hipErrorInvalidValue);
  return answer(Out, global<ObjectTable>().add(std::make_shared<UserObject>(
                         hipHostNodeParams{Destroy, Data}, References)));
}

hipError_t hipUserObjectRetain(hipUserObject_t Handle, unsigned Count) {
  if (!Handle || !isCount(Count))
    return result(hipErrorInvalidValue);
  if (std::shared_ptr<UserObject> Object = global<ObjectTable>().find(Handle))
    Object->References += Count;
  return result(hipSuccess);
}

hipError_t hipUserObjectRelease(hipUserObject_t Handle, unsigned Count) {
  if (!Handle || !isCount(Count))
    return result(hipErrorInvalidValue);
  if (std::shared_ptr<UserObject> Object = global<ObjectTable>().find(Handle))
    release(*Object, Count);
  return result(hipSuccess);
}

hipError_t hipGraphRetainUserObject(hipGraph_t Holder, hipUserObject_t Handle,
                                    unsigned Count, unsigned Flags) {
  std::shared_ptr<Graph> Whole = global<GraphTable>().find(Holder);
  if (!Whole || !Handle || !isCount(Count) || Flags > hipGraphUserObjectMove)
    return result(hipErrorInvalidValue);
  if (std::shared_ptr<UserObject> Object = global<ObjectTable>().find(Handle)) {
    if (Flags != hipGraphUserObjectMove)
      Object->References += Count;
    Whole->UserObjects[Object] += Count;
  }
  return result(hipSuccess);
}

hipError_t hipGraphReleaseUserObject(hipGraph_t Holder, hipUserObject_t Handle,
                                     unsigned Count) {
  std::shared_ptr<Graph> Whole = global<GraphTable>().find(Holder);
  if (!Whole || !Handle || !isCount(Count))
    return result(hipErrorInvalidValue);
  std::shared_ptr<UserObject> Object = global<ObjectTable>().find(Handle);
  auto Held = Whole->UserObjects.find(Object);
  if (Held == Whole->UserObjects.end() || Object->References < Count)
    return result(hipSuccess);
  Held->second -= std::min(Held->second, Count);
  if (!Held->second)
    Whole->UserObjects.erase(Held);
  release(*Object, Count);
  return result(hipSuccess);
}

} // extern "C"
