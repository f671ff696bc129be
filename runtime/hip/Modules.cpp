//===- Modules.cpp - Load code objects, and the module API ----------------===//

#include "runtime/hip/Registry.h"
#include "runtime/hip/Runtime.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace wavecc;
using namespace wavecc::hip;

namespace {

using ModuleTable = HandleTable<loader::Module, hipModule_t>;

hipError_t refuseImage(llvm::Error Cause) {
  reportRefusal("no-code",
                "cannot load device code: " + toString(std::move(Cause)));
  return hipErrorInvalidImage;
}

hipError_t refuseTarget(const OffloadBundle &Bundle, const GpuInfo &Target) {
  std::string Present = llvm::join(
      llvm::map_range(Bundle,
                      [](const BundleEntry &Entry) { return Entry.TargetId; }),
      ", ");
  std::string Advice = "compile with --offload-arch=" + Target.Name.str();
  if (const GpuInfo *Other = preferredTarget(Bundle))
    Advice += ", or run with --arch=" + Other->Name.str();
  reportRefusal("no-code", "there is no device code for " + Target.Name.str() +
                               (Bundle.empty() ? "" : ", only for " + Present) +
                               "; " + Advice);
  return hipErrorNoBinaryForGpu;
}

/// A __managed__ variable NAME is a pointer, and NAME.managed its first value.
/// With no host side to allocate it, that serves as its storage.
const loader::Symbol *findManagedStorage(const loader::Module &Code,
                                         llvm::StringRef Name) {
  return Code.findVariable(Name.str() + ".managed");
}

hipError_t loadForProgram(hipModule_t *Out, llvm::StringRef Image) {
  ModuleRef Loaded;
  if (hipError_t Code = loadModule(Image, Loaded))
    return result(Code);
  for (const loader::Symbol &Pointer : Loaded->symbols())
    if (Pointer.IsVariable && Pointer.Size == sizeof(void *))
      if (const loader::Symbol *Storage =
              findManagedStorage(*Loaded, Pointer.Name))
        std::memcpy(Pointer.Address,
                    static_cast<const void *>(&Storage->Address), Pointer.Size);
  return answer(Out, global<ModuleTable>().add(Loaded));
}

/// Without the constructors and destructors, and the clones.
std::vector<KernelRef> launchableKernels(const loader::Module &Code) {
  std::vector<KernelRef> All;
  for (const loader::Kernel &Each : Code.kernels())
    if (Each.Kind != "init" && Each.Kind != "fini" &&
        variantOf(Each.Name).empty())
      All.push_back(Code.findKernel(Each.Name));
  return All;
}

KernelRef findFunction(hipFunction_t Handle) {
  return global<FunctionTable>().find(Handle);
}

} // namespace

hipError_t hip::loadModule(llvm::StringRef Image, ModuleRef &Loaded,
                           unsigned Ordinal) {
  auto Bundle = loader::readImage(Image);
  if (!Bundle)
    return refuseImage(Bundle.takeError());
  const GpuInfo &Target = runtime().target(*Bundle);
  // --arch may name features too.
  llvm::StringRef Requested = platform().Settings.Arch;
  const BundleEntry *Entry =
      selectEntry(*Bundle, Requested.empty() ? Target.Name : Requested);
  if (!Entry)
    return refuseTarget(*Bundle, Target);
  if (llvm::Error Cause =
          deviceAt(Ordinal).loadModule(Entry->Contents).moveInto(Loaded))
    return refuseImage(std::move(Cause));
  return hipSuccess;
}

device::Device &hip::deviceOf(const loader::Module &Code) {
  if (deviceCount() == 1)
    return deviceAt(0);
  return deviceAt(platform().Memory.find(Code.image().data())->Access.Owner);
}

extern "C" {

hipError_t hipModuleLoad(hipModule_t *Out, const char *Path) {
  if (!Out || !Path || !*Path)
    return result(hipErrorInvalidValue);
  auto File = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  return File ? loadForProgram(Out, (*File)->getBuffer())
              : result(hipErrorFileNotFound);
}

hipError_t hipModuleLoadData(hipModule_t *Out, const void *Image) {
  if (!Out || !Image)
    return result(hipErrorInvalidValue);
  return loadForProgram(Out, loader::readableFrom(Image));
}

hipError_t hipModuleLoadDataEx(hipModule_t *Out, const void *Image, unsigned,
                               hipJitOption *, void **) {
  return hipModuleLoadData(Out, Image);
}

hipError_t hipModuleUnload(hipModule_t Handle) {
  ModuleRef Gone = global<ModuleTable>().remove(Handle);
  if (!Gone)
    return result(Handle ? hipErrorNotFound : hipErrorInvalidResourceHandle);
  llvm::cantFail(deviceOf(*Gone).finalizeModule(*Gone));
  for (const loader::Kernel &Each : Gone->kernels())
    global<FunctionTable>().remove(FunctionTable::handleOf(&Each));
  return result(hipSuccess);
}

hipError_t hipModuleGetFunction(hipFunction_t *Out, hipModule_t Handle,
                                const char *Name) {
  if (!Out || !Name || !*Name)
    return result(hipErrorInvalidValue);
  if (!Handle)
    return result(hipErrorInvalidResourceHandle);
  ModuleRef Code = global<ModuleTable>().find(Handle);
  KernelRef Found = Code ? Code->findKernel(Name) : nullptr;
  return Found ? answer(Out, global<FunctionTable>().add(Found))
               : result(hipErrorNotFound);
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *Address, size_t *Size,
                              hipModule_t Handle, const char *Name) {
  if ((!Address && !Size) || !Name || !*Name)
    return result(hipErrorInvalidValue);
  ModuleRef Code = global<ModuleTable>().find(Handle);
  if (!Code)
    return result(Handle ? hipErrorNotFound : hipErrorInvalidResourceHandle);
  const loader::Symbol *Found = findManagedStorage(*Code, Name);
  if (!Found)
    Found = Code->findVariable(Name);
  if (Found && Address)
    *Address = Found->Address;
  if (Found && Size)
    *Size = Found->Size;
  return result(Found ? hipSuccess : hipErrorNotFound);
}

hipError_t hipGetFuncBySymbol(hipFunction_t *Out, const void *Stub) {
  KernelRef Found;
  hipError_t Code = findKernel(Stub, Found);
  return Code ? result(Code) : answer(Out, global<FunctionTable>().add(Found));
}

const char *hipKernelNameRef(hipFunction_t Function) {
  KernelRef Found;
  return findKernel(Function, Found) ? nullptr : Found->Name.c_str();
}

WAVECC_NEWER_ENTRY_POINT(hipModuleLoadFatBinary, hipModule_t *Out,
                         const void *Image) {
  return hipModuleLoadData(Out, Image);
}

WAVECC_NEWER_ENTRY_POINT(hipModuleGetFunctionCount, unsigned *Count,
                         hipModule_t Handle) {
  ModuleRef Code = global<ModuleTable>().find(Handle);
  return Code ? answer(Count, launchableKernels(*Code).size())
              : result(hipErrorInvalidResourceHandle);
}

// As in ROCm, a library is a module of the current device, and its kernels are
// functions. It takes no options for a compiler.

WAVECC_NEWER_ENTRY_POINT(hipLibraryLoadData, hipModule_t *Out,
                         const void *Image, void *, void **,
                         unsigned CompilerOptions, void *, void **, unsigned) {
  return CompilerOptions ? result(hipErrorInvalidValue)
                         : hipModuleLoadData(Out, Image);
}

WAVECC_NEWER_ENTRY_POINT(hipLibraryLoadFromFile, hipModule_t *Out,
                         const char *Path, void *, void **,
                         unsigned CompilerOptions, void *, void **, unsigned) {
  hipError_t Code =
      CompilerOptions ? hipErrorInvalidValue : hipModuleLoad(Out, Path);
  return result(Code == hipErrorFileNotFound ? hipErrorInvalidValue : Code);
}

WAVECC_NEWER_ENTRY_POINT(hipLibraryUnload, hipModule_t Handle) {
  return hipModuleUnload(Handle);
}

WAVECC_NEWER_ENTRY_POINT(hipLibraryGetKernel, hipFunction_t *Out,
                         hipModule_t Handle, const char *Name) {
  return Handle ? hipModuleGetFunction(Out, Handle, Name)
                : result(hipErrorInvalidValue);
}

WAVECC_NEWER_ENTRY_POINT(hipLibraryGetKernelCount, unsigned *Count,
                         hipModule_t Handle) {
  return Handle ? hipModuleGetFunctionCountEntry(Count, Handle)
                : result(hipErrorInvalidValue);
}

WAVECC_NEWER_ENTRY_POINT(hipLibraryEnumerateKernels, hipFunction_t *Out,
                         unsigned Room, hipModule_t Handle) {
  ModuleRef Code = global<ModuleTable>().find(Handle);
  if (!Out || !Code)
    return result(hipErrorInvalidValue);
  for (auto [Slot, Each] :
       llvm::zip(llvm::MutableArrayRef(Out, Room), launchableKernels(*Code)))
    Slot = global<FunctionTable>().add(Each);
  return result(hipSuccess);
}

WAVECC_NEWER_ENTRY_POINT(hipKernelGetLibrary, hipModule_t *Out,
                         hipFunction_t Handle) {
  KernelRef Found = findFunction(Handle);
  hipModule_t Owner = Found ? ModuleTable::handleOf(Found->Parent) : nullptr;
  if (global<ModuleTable>().find(Owner))
    return answer(Out, Owner);
  return result(Handle ? hipErrorInvalidHandle : hipErrorInvalidValue);
}

WAVECC_NEWER_ENTRY_POINT(hipKernelGetName, const char **Out,
                         hipFunction_t Handle) {
  if (KernelRef Found = findFunction(Handle))
    return answer(Out, Found->Name.c_str());
  return result(Handle ? hipErrorInvalidHandle : hipErrorInvalidValue);
}

WAVECC_NEWER_ENTRY_POINT(hipKernelGetFunction, hipFunction_t *Out,
                         hipFunction_t Handle) {
  return findFunction(Handle) ? answer(Out, Handle)
                              : result(hipErrorInvalidValue);
}

WAVECC_NEWER_ENTRY_POINT(hipKernelGetParamInfo, hipFunction_t Handle,
                         size_t Index, size_t *Offset, size_t *Size) {
  KernelRef Found = findFunction(Handle);
  if (!Found || Index >= Found->Arguments.size() ||
      Found->Arguments[Index].isHidden())
    return result(hipErrorInvalidValue);
  if (Size)
    *Size = Found->Arguments[Index].Size;
  return answer(Offset, Found->Arguments[Index].Offset);
}

} // extern "C"
