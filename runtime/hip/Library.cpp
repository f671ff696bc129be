//===- Library.cpp - What the library says about itself -------------------===//

#include "runtime/hip/Hip.h"
#include "runtime/hip/Unsupported.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringRef.h"

#include <dlfcn.h>

using namespace wavecc::hip;

namespace {

/// The path by which this library was loaded.
const char *ownPath() {
  Dl_info Self = {};
  dladdr(reinterpret_cast<void *>(ownPath), &Self);
  return Self.dli_fname;
}

int version() {
  constexpr int PerMajor = 10'000'000;
  return programHipMajor() == HIP_VERSION_MAJOR ? HIP_VERSION
                                                : programHipMajor() * PerMajor;
}

} // namespace

int wavecc::hip::programHipMajor() {
  static const int Major = [] {
    int Named = HIP_VERSION_MAJOR;
    llvm::StringRef(ownPath()).rsplit('.').second.getAsInteger(10, Named);
    return Named;
  }();
  return Major;
}

#pragma GCC visibility push(default)
extern "C" {

hipError_t hipDriverGetVersion(int *Out) { return answer(Out, version()); }
hipError_t hipRuntimeGetVersion(int *Out) { return answer(Out, version()); }

hipError_t hipGetProcAddress(const char *Name, void **Function, int Version,
                             uint64_t,
                             hipDriverProcAddressQueryResult *Status) {
  if (!Name || !Function)
    return result(hipErrorInvalidValue);
  std::string Symbol = Name;
  // HIP 6.0 changed hipDeviceProp_t, and gave its users new names.
  constexpr int Hip6 = 600;
  if (Version >= Hip6 &&
      (Symbol == "hipGetDeviceProperties" || Symbol == "hipChooseDevice"))
    Symbol += "R0600";
  *Function = dlsym(dlopen(ownPath(), RTLD_LAZY | RTLD_NOLOAD), Symbol.c_str());
  if (Status)
    *Status = *Function ? HIP_GET_PROC_ADDRESS_SUCCESS
                        : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return result(*Function ? hipSuccess : hipErrorInvalidValue);
}

// NOLINTBEGIN(readability-identifier-naming)

// The usual stub would not do for these, which return no error code.

#define UNKNOWN_TEXT(Name, ...)                                                \
  const char *Name(__VA_ARGS__) {                                              \
    reportUnsupported(#Name);                                                  \
    return "unknown";                                                          \
  }
UNKNOWN_TEXT(hipApiName, uint32_t)
UNKNOWN_TEXT(hipGetCmdName, unsigned)
UNKNOWN_TEXT(amd_dbgapi_get_build_name, void)
UNKNOWN_TEXT(amd_dbgapi_get_git_hash, void)

hipChannelFormatDesc hipCreateChannelDesc(int X, int Y, int Z, int W,
                                          hipChannelFormatKind Kind) {
  return {X, Y, Z, W, Kind};
}

// Older compilers call these to convert halves in host code.

float __gnu_h2f_ieee(uint16_t Bits) {
  return llvm::APFloat(llvm::APFloat::IEEEhalf(), llvm::APInt(16, Bits))
      .convertToFloat();
}

uint16_t __gnu_f2h_ieee(float Value) {
  llvm::APFloat Number(Value);
  bool Inexact = false;
  Number.convert(llvm::APFloat::IEEEhalf(), llvm::APFloat::rmNearestTiesToEven,
                 &Inexact);
  return Number.bitcastToAPInt().getZExtValue();
}

// NOLINTEND(readability-identifier-naming)

} // extern "C"
#pragma GCC visibility pop
