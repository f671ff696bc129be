//===- Hip.h - HIP's declarations, and how an entry point returns ---------===//

#ifndef WAVECC_RUNTIME_HIP_HIP_H
#define WAVECC_RUNTIME_HIP_HIP_H

#include <hip/hip_runtime_api.h>

#include <memory>
#include <mutex>
#include <type_traits>
#include <unordered_map>

namespace wavecc::hip {

/// The major version of HIP that the program was built for, which shows in the
/// name by which it loaded this library.
int programHipMajor();

/// Records \p Code as the thread's last error. Every entry point returns
/// through this.
hipError_t result(hipError_t Code);

/// Ends an entry point that answers a query.
template <typename T>
hipError_t answer(T *Out, const std::type_identity_t<T> &Value) {
  if (Out)
    *Out = Value;
  return result(Out ? hipSuccess : hipErrorInvalidValue);
}

/// Begins the definition of an entry point that some supported SDK lacks, or
/// declares with other types. The types of its parameters are the library's
/// own.
#define WAVECC_NEWER_ENTRY_POINT(Name, ...)                                    \
  [[gnu::visibility("default")]] hipError_t Name##Entry(__VA_ARGS__) asm(      \
      #Name);                                                                  \
  hipError_t Name##Entry(__VA_ARGS__)

/// The one T. It is never destroyed, since programs call HIP from their own
/// static constructors and destructors.
template <typename T> T &global() {
  static T *Instance = new T;
  return *Instance;
}

/// Owns the objects that the program has handles to, so that a stale or wild
/// handle is an error and not a crash.
template <typename T, typename Handle> class HandleTable {
public:
  static Handle handleOf(const T *Object) {
    return reinterpret_cast<Handle>(const_cast<std::remove_cv_t<T> *>(Object));
  }
  Handle add(std::shared_ptr<T> Object) {
    std::lock_guard Guard(Lock);
    Handle Key = handleOf(Object.get());
    Live[Key] = std::move(Object);
    return Key;
  }
  std::shared_ptr<T> find(Handle Key) {
    std::lock_guard Guard(Lock);
    auto Found = Live.find(Key);
    return Found == Live.end() ? nullptr : Found->second;
  }
  std::shared_ptr<T> remove(Handle Key) {
    std::lock_guard Guard(Lock);
    auto Entry = Live.extract(Key);
    return Entry ? std::move(Entry.mapped()) : nullptr;
  }

private:
  std::mutex Lock;
  std::unordered_map<Handle, std::shared_ptr<T>> Live;
};

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_HIP_H
