//===- Object.h - Handles and reference counts ----------------------------===//
//
// The program's references together count as one shared_ptr. An object that
// another one needs, such as a kernel's program, outlives them and keeps its
// handle. A handle is not the object's address, so that a stale or misplaced
// one is an error and not a crash.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_OPENCL_OBJECT_H
#define WAVECC_RUNTIME_OPENCL_OBJECT_H

#include "runtime/opencl/Api.h"

#include <memory>

namespace wavecc::opencl {

/// All members may be called from any thread.
class Object {
public:
  Object(const Object &) = delete;
  virtual ~Object();

  /// The program's.
  cl_uint referenceCount() const;

  // \p Invalid, the code for a bad handle of some kind, stands for that kind.
  static void addHandle(std::shared_ptr<Object> New, cl_int Invalid);
  static std::shared_ptr<Object> find(const void *Handle, cl_int Invalid);
  static cl_int retain(const void *Handle, cl_int Invalid);
  static cl_int release(const void *Handle, cl_int Invalid);

protected:
  Object() = default;
  /// Null until it has been published.
  void *address() const { return Address; }

private:
  void *Address = nullptr;
  cl_uint References = 0;
  /// Set while there are any.
  std::shared_ptr<Object> Self;
};

template <typename HandleType, cl_int InvalidCode>
class ObjectOf : public Object {
public:
  using Handle = HandleType;
  static constexpr cl_int Invalid = InvalidCode;

  Handle handle() const { return static_cast<Handle>(address()); }
};

/// Gives the program its first reference to \p New.
template <typename T>
typename T::Handle publish(const std::shared_ptr<T> &New,
                           cl_int *Status = nullptr) {
  Object::addHandle(New, T::Invalid);
  setStatus(Status, CL_SUCCESS);
  return New->handle();
}

/// Null unless \p Handle is that of a live T.
template <typename T> std::shared_ptr<T> find(typename T::Handle Handle) {
  return std::static_pointer_cast<T>(Object::find(Handle, T::Invalid));
}

template <typename T> cl_int retain(typename T::Handle Handle) {
  return Object::retain(Handle, T::Invalid);
}

template <typename T> cl_int release(typename T::Handle Handle) {
  return Object::release(Handle, T::Invalid);
}

} // namespace wavecc::opencl

#endif // WAVECC_RUNTIME_OPENCL_OBJECT_H
