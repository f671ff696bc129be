//===- Api.h - OpenCL's declarations, and how an entry point answers ------===//

#ifndef WAVECC_RUNTIME_OPENCL_API_H
#define WAVECC_RUNTIME_OPENCL_API_H

// The dispatch table has the functions of every version.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#pragma GCC visibility push(default)
#include <CL/cl_icd.h>
#pragma GCC visibility pop

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstring>
#include <string>

namespace wavecc::opencl {

const cl_icd_dispatch &dispatchTable();

/// The last three parameters of a clGet…Info function.
struct Answer {
  size_t Room;
  void *Out;
  size_t *SizeOut;

  template <typename T> cl_int list(llvm::ArrayRef<T> Values) const {
    size_t Size = Values.size() * sizeof(T);
    if (Out && Room < Size)
      return CL_INVALID_VALUE;
    if (Out && Size)
      std::memcpy(Out, static_cast<const void *>(Values.data()), Size);
    if (SizeOut)
      *SizeOut = Size;
    return CL_SUCCESS;
  }
  template <typename T> cl_int as(const std::type_identity_t<T> &Value) const {
    return list<T>(Value);
  }
  cl_int text(const std::string &Text) const {
    return list<char>({Text.c_str(), Text.size() + 1});
  }
};

/// For a function that returns an object, and its code through \p Status.
inline void setStatus(cl_int *Status, cl_int Code) {
  if (Status)
    *Status = Code;
}
inline std::nullptr_t failure(cl_int *Status, cl_int Code) {
  setStatus(Status, Code);
  return nullptr;
}

/// A list is either null with no entries, or neither.
template <typename T> bool isSoundList(const T *List, size_t Count) {
  return (List == nullptr) == (Count == 0);
}

} // namespace wavecc::opencl

#endif // WAVECC_RUNTIME_OPENCL_API_H
