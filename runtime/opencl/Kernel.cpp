//===- Kernel.cpp - Create and describe kernels, and set their arguments --===//

#include "runtime/opencl/Kernel.h"
#include "runtime/opencl/Images.h"
#include "runtime/opencl/Memory.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace wavecc;
using namespace wavecc::opencl;

namespace {

bool takeSameArguments(const loader::Kernel &A, const loader::Kernel &B) {
  auto Shape = [](const loader::Kernel &Code) {
    std::vector<std::pair<std::string, uint32_t>> All;
    for (const KernelArgument &Each : Code.Arguments)
      if (!Each.isHidden())
        All.emplace_back(Each.Kind, Each.Size);
    return All;
  };
  return Shape(A) == Shape(B);
}

cl_int createKernel(const ProgramRef &Owner, llvm::StringRef Name,
                    KernelRef &New) {
  std::lock_guard Guard(Owner->Lock);
  Kernel::CodeByDevice Code;
  size_t Executables = 0;
  for (const DeviceBuild &Build : Owner->Builds) {
    if (!Build.Loaded)
      continue;
    ++Executables;
    if (loader::KernelRef Found = Build.Loaded->findKernel(Name))
      Code.emplace_back(Build.For, std::move(Found));
  }
  if (!Executables)
    return CL_INVALID_PROGRAM_EXECUTABLE;
  if (Code.empty())
    return CL_INVALID_KERNEL_NAME;
  const loader::Kernel &First = *Code.front().second;
  if (Code.size() < Executables || !llvm::all_of(Code, [&](const auto &Each) {
        return takeSameArguments(First, *Each.second);
      }))
    return CL_INVALID_KERNEL_DEFINITION;
  KernelDeclaration Declared = readKernelDeclaration(First.Parent->elf(), Name);
  // Only a binary that no compiler has made could have them among the others.
  if (llvm::any_of(llvm::ArrayRef(First.Arguments)
                       .take_front(Declared.Parameters.size()),
                   std::mem_fn(&KernelArgument::isHidden)))
    return CL_INVALID_KERNEL_DEFINITION;
  ++Owner->AttachedKernels;
  New = std::make_shared<Kernel>(Owner, std::move(Code), std::move(Declared));
  return CL_SUCCESS;
}

cl_int readBufferArgument(const Context &Owner, size_t Size, const void *Value,
                          ArgumentValue &Out) {
  if (Size != sizeof(cl_mem))
    return CL_INVALID_ARG_SIZE;
  cl_mem Handle = Value ? *static_cast<const cl_mem *>(Value) : nullptr;
  if (!Handle) {
    Out.assign<uint64_t>(0);
    return CL_SUCCESS;
  }
  MemoryRef Buffer = find<MemoryObject>(Handle);
  if (!Buffer || Buffer->Type != CL_MEM_OBJECT_BUFFER ||
      Buffer->Owner.get() != &Owner)
    return CL_INVALID_MEM_OBJECT;
  Out.assign(reinterpret_cast<uint64_t>(Buffer->Address));
  Out.Target = Buffer;
  return CL_SUCCESS;
}

cl_int readArgument(const Kernel &Self, cl_uint Index, size_t Size,
                    const void *Value, ArgumentValue &Out) {
  const KernelArgument &Parameter = Self.anyCode().Arguments[Index];
  const Context &Owner = *Self.Owner->Owner;
  if (Parameter.Kind == "global_buffer")
    return readBufferArgument(Owner, Size, Value, Out);
  if (Parameter.Kind == "image" || Parameter.Kind == "sampler")
    return readImageArgument(Owner, Parameter, Self.Declared.Parameters[Index],
                             Size, Value, Out);
  if (Parameter.Kind == "dynamic_shared_pointer") {
    if (Value)
      return CL_INVALID_ARG_VALUE;
    Out.assign<uint32_t>(std::min<size_t>(Size, UINT32_MAX));
    return Size ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
  }
  // That leaves OpenCL 2.0's pipes and queues, which cannot be created.
  if (Parameter.Kind != "by_value" || !Value)
    return CL_INVALID_ARG_VALUE;
  if (Size != Parameter.Size)
    return Owner.explain(
        CL_INVALID_ARG_SIZE,
        llvm::formatv("argument {0} of '{1}' has {2} bytes, not {3}", Index,
                      Self.anyCode().Name, Parameter.Size, Size));
  const auto *Bytes = static_cast<const uint8_t *>(Value);
  Out.Bytes.assign(Bytes, Bytes + Size);
  return CL_SUCCESS;
}

std::string attributesOf(const Kernel &Self) {
  std::vector<std::string> All;
  auto AddSize = [&](const char *Name, const std::array<uint32_t, 3> &Size) {
    if (Size[0])
      All.push_back(
          llvm::formatv("{0}({1},{2},{3})", Name, Size[0], Size[1], Size[2]));
  };
  AddSize("reqd_work_group_size", Self.anyCode().RequiredWorkgroupSize);
  AddSize("work_group_size_hint", Self.Declared.WorkgroupSizeHint);
  if (!Self.Declared.VectorTypeHint.empty())
    All.push_back("vec_type_hint(" + Self.Declared.VectorTypeHint + ")");
  return llvm::join(All, " ");
}

} // namespace

Kernel::Kernel(ProgramRef Owner, CodeByDevice Code, KernelDeclaration Declared)
    : Owner(std::move(Owner)), Code(std::move(Code)),
      Declared(std::move(Declared)),
      Arguments(this->Declared.Parameters.size()) {}

Kernel::~Kernel() {
  std::lock_guard Guard(Owner->Lock);
  --Owner->AttachedKernels;
}

loader::KernelRef Kernel::codeFor(const Device &Gpu) const {
  for (const auto &[For, Found] : Code)
    if (For == &Gpu)
      return Found;
  return nullptr;
}

void Kernel::packArguments(device::Launch &Work) const {
  Work.Arguments.assign(Work.Code->KernargBytes, 0);
  for (auto [Parameter, Value] : llvm::zip(Work.Code->Arguments, Arguments))
    if (Value)
      llvm::copy(llvm::ArrayRef(Value->Bytes).take_front(Parameter.Size),
                 Work.Arguments.begin() + Parameter.Offset);
}

cl_kernel clCreateKernel(cl_program Handle, const char *Name, cl_int *Status) {
  ProgramRef Owner = find<Program>(Handle);
  if (!Owner)
    return failure(Status, CL_INVALID_PROGRAM);
  if (!Name)
    return failure(Status, CL_INVALID_VALUE);
  KernelRef New;
  if (cl_int Code = createKernel(Owner, Name, New))
    return failure(Status, Code);
  return publish(New, Status);
}

cl_int clCreateKernelsInProgram(cl_program Handle, cl_uint Room, cl_kernel *Out,
                                cl_uint *Count) {
  ProgramRef Owner = find<Program>(Handle);
  if (!Owner)
    return CL_INVALID_PROGRAM;
  std::unique_lock Guard(Owner->Lock);
  const auto Names = Owner->kernelNames();
  Guard.unlock();
  if (!Names)
    return CL_INVALID_PROGRAM_EXECUTABLE;
  // One whose definition differs between devices is left out.
  std::vector<KernelRef> All;
  for (const std::string &Name : *Names)
    if (KernelRef New; createKernel(Owner, Name, New) == CL_SUCCESS)
      All.push_back(std::move(New));
  if (Out && Room < All.size())
    return CL_INVALID_VALUE;
  if (Out)
    llvm::transform(All, Out,
                    [](const KernelRef &New) { return publish(New); });
  if (Count)
    *Count = All.size();
  return CL_SUCCESS;
}

cl_int clRetainKernel(cl_kernel Handle) { return retain<Kernel>(Handle); }
cl_int clReleaseKernel(cl_kernel Handle) { return release<Kernel>(Handle); }

cl_int clSetKernelArg(cl_kernel Handle, cl_uint Index, size_t Size,
                      const void *Value) {
  KernelRef Self = find<Kernel>(Handle);
  if (!Self)
    return CL_INVALID_KERNEL;
  if (Index >= Self->Arguments.size())
    return CL_INVALID_ARG_INDEX;
  ArgumentValue Read;
  if (cl_int Code = readArgument(*Self, Index, Size, Value, Read))
    return Code;
  Self->Arguments[Index] = std::move(Read);
  return CL_SUCCESS;
}

cl_int clGetKernelInfo(cl_kernel Handle, cl_kernel_info Name, size_t Room,
                       void *Out, size_t *Size) {
  KernelRef Self = find<Kernel>(Handle);
  if (!Self)
    return CL_INVALID_KERNEL;
  const Answer Reply{Room, Out, Size};
  switch (Name) {
  case CL_KERNEL_FUNCTION_NAME:
    return Reply.text(Self->anyCode().Name);
  case CL_KERNEL_NUM_ARGS:
    return Reply.as<cl_uint>(Self->Arguments.size());
  case CL_KERNEL_REFERENCE_COUNT:
    return Reply.as<cl_uint>(Self->referenceCount());
  case CL_KERNEL_CONTEXT:
    return Reply.as<cl_context>(Self->Owner->Owner->handle());
  case CL_KERNEL_PROGRAM:
    return Reply.as<cl_program>(Self->Owner->handle());
  case CL_KERNEL_ATTRIBUTES:
    return Reply.text(attributesOf(*Self));
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetKernelArgInfo(cl_kernel Handle, cl_uint Index,
                          cl_kernel_arg_info Name, size_t Room, void *Out,
                          size_t *Size) {
  KernelRef Self = find<Kernel>(Handle);
  if (!Self)
    return CL_INVALID_KERNEL;
  if (Index >= Self->Arguments.size())
    return CL_INVALID_ARG_INDEX;
  const KernelArgument &Parameter = Self->anyCode().Arguments[Index];
  // Only -cl-kernel-arg-info keeps names.
  if (Parameter.Name.empty())
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  const ParameterDeclaration &Declared = Self->Declared.Parameters[Index];
  const bool IsImage = Parameter.Kind == "image";
  const Answer Reply{Room, Out, Size};
  switch (Name) {
  case CL_KERNEL_ARG_NAME:
    return Reply.text(Parameter.Name);
  case CL_KERNEL_ARG_TYPE_NAME:
    return Reply.text(Declared.TypeName);
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
    return Reply.as<cl_kernel_arg_address_qualifier>(
        llvm::StringSwitch<cl_uint>(IsImage ? "global" : Declared.AddressSpace)
            .Case("global", CL_KERNEL_ARG_ADDRESS_GLOBAL)
            .Case("local", CL_KERNEL_ARG_ADDRESS_LOCAL)
            .Case("constant", CL_KERNEL_ARG_ADDRESS_CONSTANT)
            .Default(CL_KERNEL_ARG_ADDRESS_PRIVATE));
  case CL_KERNEL_ARG_ACCESS_QUALIFIER:
    return Reply.as<cl_kernel_arg_access_qualifier>(
        llvm::StringSwitch<cl_uint>(Declared.Access)
            .Case("read_only", CL_KERNEL_ARG_ACCESS_READ_ONLY)
            .Case("write_only", CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
            .Case("read_write", CL_KERNEL_ARG_ACCESS_READ_WRITE)
            .Default(CL_KERNEL_ARG_ACCESS_NONE));
  case CL_KERNEL_ARG_TYPE_QUALIFIER:
    return Reply.as<cl_kernel_arg_type_qualifier>(
        (Declared.IsConst ? CL_KERNEL_ARG_TYPE_CONST : 0) |
        (Declared.IsRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
        (Declared.IsVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel Handle, cl_device_id DeviceHandle,
                                cl_kernel_work_group_info Name, size_t Room,
                                void *Out, size_t *Size) {
  KernelRef Self = find<Kernel>(Handle);
  if (!Self)
    return CL_INVALID_KERNEL;
  device::Launch Work;
  if (const Device *Gpu = find<Device>(DeviceHandle).get())
    Work.Code = Self->codeFor(*Gpu);
  else if (!DeviceHandle && Self->Code.size() == 1)
    Work.Code = Self->Code.front().second;
  if (!Work.Code)
    return CL_INVALID_DEVICE;
  const auto &Required = Work.Code->RequiredWorkgroupSize;
  const Answer Reply{Room, Out, Size};
  switch (Name) {
  case CL_KERNEL_WORK_GROUP_SIZE:
    return Reply.as<size_t>(Work.Code->MaxWorkgroupSize);
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
    return Reply.list<size_t>({Required[0], Required[1], Required[2]});
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return Reply.as<size_t>(Work.Code->WaveSize);
  case CL_KERNEL_LOCAL_MEM_SIZE:
    Self->packArguments(Work);
    return Reply.as<cl_ulong>(Work.ldsBytes());
  case CL_KERNEL_PRIVATE_MEM_SIZE:
    return Reply.as<cl_ulong>(Work.Code->ScratchBytes);
  default:
    return CL_INVALID_VALUE;
  }
}
