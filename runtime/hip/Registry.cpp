//===- Registry.cpp - The program's kernels and device variables ----------===//
//
// The compiler gives each translation unit a constructor that registers its fat
// binary, then each kernel and variable in it.
//===----------------------------------------------------------------------===//

#include "runtime/hip/Registry.h"
#include "runtime/hip/Buffers.h"
#include "runtime/hip/Runtime.h"

#include <list>
#include <unistd.h>

using namespace wavecc;
using namespace wavecc::hip;

namespace {

struct FatBinaryWrapper {
  /// "HIPF", and the only version that Clang writes.
  static constexpr uint32_t HipMagic = 0x48495046, HipVersion = 1;

  uint32_t Magic;
  uint32_t Version;
  const void *Bundle;
};

/// On one device.
struct LoadedBinary {
  std::once_flag Tried;
  hipError_t Status = hipSuccess;
  ModuleRef Code;
};

struct FatBinary {
  const void *Bundle = nullptr;
  /// Each __managed__ variable is a pointer on the device, set at load.
  std::vector<std::pair<std::string, void *>> ManagedPointers;
  std::array<LoadedBinary, MaxDevices> OnDevice;
};

struct Registered {
  std::shared_ptr<FatBinary> Owner;
  std::string Name;
};

struct Registry {
  std::mutex Lock;
  std::list<std::shared_ptr<FatBinary>> Binaries;
  std::unordered_map<const void *, Registered> Kernels;
  std::unordered_map<const void *, Registered> Variables;
  /// By the address of the host's pointer, and by the variable's own.
  std::unordered_map<const void *, llvm::MutableArrayRef<uint8_t>> Managed;
};

using BinaryHandle = std::shared_ptr<FatBinary> *;
using NameMap = std::unordered_map<const void *, Registered> Registry::*;

/// A template's kernel is in every unit that uses it. The first one counts.
void add(NameMap Map, BinaryHandle Binary, const void *Key, const char *Name) {
  Registry &All = global<Registry>();
  std::lock_guard Guard(All.Lock);
  if (Binary)
    (All.*Map).try_emplace(Key, Registered{*Binary, Name});
}

/// A program that ignores errors must not seem to pass without running a
/// kernel.
void failAtExit(int Status, void *) {
  if (Status)
    return;
  std::fflush(nullptr);
  _exit(CheckFailedStatus);
}

void setManagedPointer(const loader::Module &Code, llvm::StringRef Name,
                       void *Storage) {
  const loader::Symbol *Pointer = Code.findVariable(Name);
  if (Pointer && Pointer->Size == sizeof(Storage))
    std::memcpy(Pointer->Address, static_cast<void *>(&Storage),
                sizeof(Storage));
}

void load(FatBinary &Binary, unsigned Ordinal) {
  LoadedBinary &Own = Binary.OnDevice[Ordinal];
  Own.Status =
      loadModule(loader::readableFrom(Binary.Bundle), Own.Code, Ordinal);
  if (Own.Status) {
    on_exit(failAtExit, nullptr);
    return;
  }
  for (auto &[Name, Storage] : Binary.ManagedPointers)
    setManagedPointer(*Own.Code, Name, Storage);
}

bool loadsAtOnce() {
  const char *Deferred = std::getenv("HIP_ENABLE_DEFERRED_LOADING");
  return Deferred && !std::strtol(Deferred, nullptr, 10);
}

/// Null if \p Key is not registered.
std::optional<Registered> findLoaded(NameMap Map, const void *Key,
                                     unsigned Ordinal) {
  Registry &All = global<Registry>();
  std::unique_lock Guard(All.Lock);
  auto Found = (All.*Map).find(Key);
  if (Found == (All.*Map).end())
    return std::nullopt;
  Registered Entry = Found->second;
  Guard.unlock();
  std::call_once(Entry.Owner->OnDevice[Ordinal].Tried, load, *Entry.Owner,
                 Ordinal);
  return Entry;
}

} // namespace

hipError_t hip::findKernel(const void *Handle, KernelRef &Found,
                           unsigned Ordinal) {
  std::optional<Registered> Entry =
      findLoaded(&Registry::Kernels, Handle, Ordinal);
  const LoadedBinary *Own = Entry ? &Entry->Owner->OnDevice[Ordinal] : nullptr;
  if (Own && Own->Status)
    return Own->Status;
  Found = Own ? Own->Code->findKernel(Entry->Name)
              : global<FunctionTable>().find(
                    static_cast<hipFunction_t>(const_cast<void *>(Handle)));
  // ROCm aborts here.
  if (Entry && !Found)
    stopRun({sim::FaultKind::BadCode,
             "the kernel '" + Entry->Name +
                 "' is registered, but the device code lacks it"});
  return Found ? hipSuccess : hipErrorInvalidDeviceFunction;
}

hipError_t hip::findVariable(const void *Shadow,
                             llvm::MutableArrayRef<uint8_t> &Bytes) {
  if (std::optional<Registered> Entry =
          findLoaded(&Registry::Variables, Shadow, currentOrdinal())) {
    const LoadedBinary &Own = Entry->Owner->OnDevice[currentOrdinal()];
    if (Own.Status)
      return Own.Status;
    const loader::Symbol *Found = Own.Code->findVariable(Entry->Name);
    if (!Found)
      return hipErrorInvalidSymbol;
    Bytes = {Found->Address, Found->Size};
    return hipSuccess;
  }
  Registry &All = global<Registry>();
  std::lock_guard Guard(All.Lock);
  auto Found = All.Managed.find(Shadow);
  if (Found == All.Managed.end())
    return hipErrorInvalidSymbol;
  Bytes = Found->second;
  return hipSuccess;
}

const GpuInfo *hip::targetOfProgram() {
  Registry &All = global<Registry>();
  std::lock_guard Guard(All.Lock);
  // Libraries register first, and often have code for more targets.
  for (const std::shared_ptr<FatBinary> &Binary : llvm::reverse(All.Binaries))
    if (auto Bundle = expectedToOptional(
            readOffloadBundle(loader::readableFrom(Binary->Bundle))))
      if (const GpuInfo *Found = preferredTarget(*Bundle))
        return Found;
  return nullptr;
}

#pragma GCC visibility push(default)
extern "C" {

BinaryHandle __hipRegisterFatBinary(const FatBinaryWrapper *Wrapper) {
  if (Wrapper->Magic != FatBinaryWrapper::HipMagic ||
      Wrapper->Version != FatBinaryWrapper::HipVersion)
    return nullptr;
  Registry &All = global<Registry>();
  std::lock_guard Guard(All.Lock);
  for (std::shared_ptr<FatBinary> &Known : All.Binaries)
    if (Known->Bundle == Wrapper->Bundle)
      return &Known;
  auto &Binary = All.Binaries.emplace_back(std::make_shared<FatBinary>());
  Binary->Bundle = Wrapper->Bundle;
  return &Binary;
}

void __hipUnregisterFatBinary(BinaryHandle Binary) {
  for (int Ordinal = 0; Ordinal < deviceCount(); ++Ordinal)
    waitForDevice(Ordinal);
  Registry &All = global<Registry>();
  std::lock_guard Guard(All.Lock);
  // Units that share a bundle share its handle, and each may come here.
  auto Known = llvm::find_if(All.Binaries,
                             [&](const auto &Each) { return &Each == Binary; });
  if (Known == All.Binaries.end())
    return;
  // A kernel goes even if another unit, which remains, has a copy.
  for (NameMap Map : {&Registry::Kernels, &Registry::Variables})
    std::erase_if(All.*Map, [&](const auto &Each) {
      return Each.second.Owner == *Binary;
    });
  All.Binaries.erase(Known);
}

void __hipRegisterFunction(BinaryHandle Binary, const void *Stub, char *,
                           const char *Name) {
  add(&Registry::Kernels, Binary, Stub, Name);
  KernelRef Loaded;
  if (Binary && loadsAtOnce() && findKernel(Stub, Loaded))
    stopRun({sim::FaultKind::BadCode, "cannot load the kernel '" +
                                          std::string(Name) +
                                          "' as it is registered"});
}

void __hipRegisterVar(BinaryHandle Binary, const void *Shadow, char *,
                      const char *Name) {
  add(&Registry::Variables, Binary, Shadow, Name);
}

void __hipRegisterManagedVar(BinaryHandle Binary, void **Pointer,
                             const void *Initial, const char *Name, size_t Size,
                             unsigned Alignment) {
  // An inline variable is registered by every unit that has it.
  if (!Binary ||
      (!*Pointer &&
       buffers().allocate(
           Pointer, Size, sim::MemoryKind::Managed, {.IsVariable = true},
           std::max<size_t>(Alignment, device::BufferAlignment))))
    return;
  std::memcpy(*Pointer, Initial, Size);
  Registry &All = global<Registry>();
  std::lock_guard Guard(All.Lock);
  for (const LoadedBinary &Each : (*Binary)->OnDevice)
    if (Each.Code)
      setManagedPointer(*Each.Code, Name, *Pointer);
  (*Binary)->ManagedPointers.emplace_back(Name, *Pointer);
  All.Managed[*Pointer] = All.Managed[static_cast<void *>(Pointer)] = {
      static_cast<uint8_t *>(*Pointer), Size};
}

void __hipRegisterTexture(BinaryHandle Binary, const void *Shadow, char *,
                          const char *Name) {
  add(&Registry::Variables, Binary, Shadow, Name);
}

void __hipRegisterSurface(BinaryHandle Binary, const void *Shadow, char *,
                          const char *Name) {
  add(&Registry::Variables, Binary, Shadow, Name);
}

} // extern "C"
#pragma GCC visibility pop

extern "C" {

/// It loads nothing, so it may be called while kernels are being registered.
const char *hipKernelNameRefByPtr(const void *Handle, hipStream_t) {
  Registry &All = global<Registry>();
  std::lock_guard Guard(All.Lock);
  auto Found = All.Kernels.find(Handle);
  return Found == All.Kernels.end() ? nullptr : Found->second.Name.c_str();
}

hipError_t hipGetSymbolAddress(void **Address, const void *Symbol) {
  llvm::MutableArrayRef<uint8_t> Bytes;
  hipError_t Code = findVariable(Symbol, Bytes);
  return Code ? result(Code) : answer(Address, Bytes.data());
}

hipError_t hipGetSymbolSize(size_t *Size, const void *Symbol) {
  llvm::MutableArrayRef<uint8_t> Bytes;
  hipError_t Code = findVariable(Symbol, Bytes);
  return Code ? result(Code) : answer(Size, Bytes.size());
}

} // extern "C"
