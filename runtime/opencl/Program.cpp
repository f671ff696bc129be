//===- Program.cpp - Create, build and describe programs ------------------===//

#include "runtime/opencl/Program.h"

#include "llvm/ADT/StringExtras.h"

using namespace wavecc;
using namespace wavecc::opencl;
using llvm::ArrayRef;
using llvm::StringRef;

namespace {

using BuildCallback = void(CL_CALLBACK *)(cl_program, void *);

/// What the three functions that build have in common.
struct BuildCall {
  cl_uint DeviceCount;
  const cl_device_id *Devices;
  StringRef Options;
  BuildCallback OnEnd;
  void *UserData;
  cl_int Failed, BadOptions;

  bool isSound() const {
    return isSoundList(Devices, DeviceCount) && (OnEnd || !UserData);
  }
};

/// Marks the builds that \p Call is for as under way.
cl_int startBuilds(Program &Self, const BuildCall &Call,
                   std::vector<DeviceBuild *> &Started) {
  for (cl_device_id Handle : ArrayRef(Call.Devices, Call.DeviceCount))
    if (!Started.emplace_back(Self.findBuild(Handle)))
      return CL_INVALID_DEVICE;
  if (Started.empty())
    llvm::append_range(Started, llvm::make_pointer_range(Self.Builds));
  std::lock_guard Guard(Self.Lock);
  if (Self.AttachedKernels || llvm::any_of(Started, [](DeviceBuild *Each) {
        return Each->Status == CL_BUILD_IN_PROGRESS;
      }))
    return CL_INVALID_OPERATION;
  for (DeviceBuild *Each : Started) {
    Each->Status = CL_BUILD_IN_PROGRESS;
    Each->Options = Call.Options;
    Each->Loaded = nullptr;
  }
  return CL_SUCCESS;
}

cl_int endBuild(Program &Self, DeviceBuild &Build, const BuildCall &Call,
                BuildResult Result) {
  loader::ModuleRef Loaded;
  if (Result.Made.isExecutable())
    if (llvm::Error Cause = Build.For->gpu()
                                .loadModule(Result.Made.Parts.front())
                                .moveInto(Loaded)) {
      Result.Log +=
          "error: cannot load the code object: " + toString(std::move(Cause)) +
          "\n";
      Result.Made = {};
    }
  const bool Succeeded = !Result.Made.Parts.empty();
  std::lock_guard Guard(Self.Lock);
  Build.Status = Succeeded ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  Build.Log = std::move(Result.Log);
  Build.Loaded = std::move(Loaded);
  // A binary that the program gave is all there is to build from again.
  if (Succeeded || Self.MadeFrom != Program::Origin::Binary)
    Build.Code = std::move(Result.Made);
  if (Succeeded)
    return CL_SUCCESS;
  return Result.HasBadOptions ? Call.BadOptions : Call.Failed;
}

/// \p Make is called for each device. They are all alike, so the compiler's
/// cache has the answer for all but the first.
cl_int build(Program &Self, const BuildCall &Call,
             llvm::function_ref<BuildResult(const DeviceBuild &)> Make) {
  std::vector<DeviceBuild *> Started;
  if (cl_int Code = startBuilds(Self, Call, Started))
    return Code;
  cl_int Outcome = CL_SUCCESS;
  for (DeviceBuild *Each : Started)
    if (cl_int Code = endBuild(Self, *Each, Call, Make(*Each)))
      Outcome = Code;
  return Outcome;
}

cl_int notify(const Program &Self, const BuildCall &Call, cl_int Outcome) {
  if (Call.OnEnd && (Outcome == CL_SUCCESS || Outcome == Call.Failed))
    Call.OnEnd(Self.handle(), Call.UserData);
  return Outcome;
}

/// None of \p Handles stands for all of the context's.
cl_int findDevices(const Context &Owner, ArrayRef<cl_device_id> Handles,
                   std::vector<const Device *> &Found) {
  for (cl_device_id Handle : Handles)
    if (!Found.emplace_back(Owner.findDevice(Handle)))
      return CL_INVALID_DEVICE;
  if (Found.empty())
    Found = Owner.Devices;
  return CL_SUCCESS;
}

/// Of one device, either all inputs have modules or none has.
cl_int collectModules(ArrayRef<ProgramRef> Inputs, const Device &For,
                      std::vector<std::string> &Modules) {
  size_t Linkable = 0;
  for (const ProgramRef &Input : Inputs) {
    std::lock_guard Guard(Input->Lock);
    const DeviceBuild *Build = Input->findBuild(For.handle());
    if (Build && Build->Status == CL_BUILD_IN_PROGRESS)
      return CL_INVALID_OPERATION;
    if (Build && Build->Code.isLinkable()) {
      ++Linkable;
      llvm::append_range(Modules, Build->Code.Parts);
    }
  }
  return Linkable && Linkable < Inputs.size() ? CL_INVALID_OPERATION
                                              : CL_SUCCESS;
}

/// The program gives a place for each binary, or null to leave it out.
cl_int copyBinaries(const Program &Self, const Answer &Reply) {
  std::vector<uint8_t *> Places(Self.Builds.size());
  if (Reply.Out && Reply.Room >= Places.size() * sizeof(uint8_t *))
    std::copy_n(static_cast<uint8_t **>(Reply.Out), Places.size(),
                Places.begin());
  for (auto [Build, Place] : llvm::zip_equal(Self.Builds, Places))
    if (Place)
      llvm::copy(Build.Code.serialise(), Place);
  return Reply.list<uint8_t *>(Places);
}

} // namespace

Program::Program(ContextRef Owner, Origin MadeFrom,
                 ArrayRef<const Device *> Devices, std::string Source)
    : Owner(std::move(Owner)), MadeFrom(MadeFrom), Source(std::move(Source)) {
  for (const Device *Each : Devices)
    if (!findBuild(Each->handle()))
      Builds.push_back({Each});
}

DeviceBuild *Program::findBuild(cl_device_id Handle) {
  for (DeviceBuild &Each : Builds)
    if (Each.For->handle() == Handle)
      return &Each;
  return nullptr;
}

std::optional<std::vector<std::string>> Program::kernelNames() const {
  for (const DeviceBuild &Build : Builds) {
    if (!Build.Loaded)
      continue;
    std::vector<std::string> Names;
    for (const loader::Kernel &Each : Build.Loaded->kernels())
      if (Each.Kind == "normal")
        Names.push_back(Each.Name);
    return Names;
  }
  return std::nullopt;
}

cl_program clCreateProgramWithSource(cl_context Handle, cl_uint Count,
                                     const char **Strings,
                                     const size_t *Lengths, cl_int *Status) {
  ContextRef Owner = find<Context>(Handle);
  if (!Owner)
    return failure(Status, CL_INVALID_CONTEXT);
  if (!Count || !Strings ||
      llvm::is_contained(ArrayRef(Strings, Count), nullptr))
    return failure(Status, CL_INVALID_VALUE);
  std::string Source;
  // Programs often count a string's terminator in its length.
  for (auto [Index, Text] : llvm::enumerate(ArrayRef(Strings, Count)))
    Source += Lengths && Lengths[Index]
                  ? StringRef(Text, Lengths[Index]).rtrim('\0')
                  : Text;
  return publish(std::make_shared<Program>(Owner, Program::Origin::Source,
                                           Owner->Devices, std::move(Source)),
                 Status);
}

cl_program clCreateProgramWithBinary(cl_context Handle, cl_uint Count,
                                     const cl_device_id *DeviceHandles,
                                     const size_t *Lengths,
                                     const unsigned char **Binaries,
                                     cl_int *Statuses, cl_int *Status) {
  ContextRef Owner = find<Context>(Handle);
  if (!Owner)
    return failure(Status, CL_INVALID_CONTEXT);
  if (!Count || !DeviceHandles)
    return failure(Status, CL_INVALID_VALUE);
  std::vector<const Device *> Devices;
  if (cl_int Code = findDevices(*Owner, {DeviceHandles, Count}, Devices))
    return failure(Status, Code);
  if (!Lengths || !Binaries)
    return failure(Status, CL_INVALID_VALUE);

  auto New = std::make_shared<Program>(Owner, Program::Origin::Binary, Devices);
  auto Read = [&](size_t Index) {
    if (!Lengths[Index] || !Binaries[Index])
      return CL_INVALID_VALUE;
    llvm::Error Cause =
        Binary::parse(
            llvm::toStringRef(ArrayRef(Binaries[Index], Lengths[Index])))
            .moveInto(New->findBuild(DeviceHandles[Index])->Code);
    if (!Cause)
      return CL_SUCCESS;
    // No log can tell why, as there will be no program.
    const std::string Report = toString(std::move(Cause));
    llvm::errs() << "wavecc-run: clCreateProgramWithBinary: " << Report << '\n';
    return Owner->explain(CL_INVALID_BINARY, Report);
  };
  cl_int Outcome = CL_SUCCESS;
  for (size_t Index = 0; Index < Count; ++Index) {
    cl_int Code = Read(Index);
    setStatus(Statuses ? &Statuses[Index] : nullptr, Code);
    Outcome = Outcome ? Outcome : Code;
  }
  return Outcome ? failure(Status, Outcome) : publish(New, Status);
}

/// There are none, so every name is a wrong one.
cl_program clCreateProgramWithBuiltInKernels(cl_context Handle, cl_uint,
                                             const cl_device_id *, const char *,
                                             cl_int *Status) {
  return failure(Status,
                 find<Context>(Handle) ? CL_INVALID_VALUE : CL_INVALID_CONTEXT);
}

cl_int clRetainProgram(cl_program Handle) { return retain<Program>(Handle); }
cl_int clReleaseProgram(cl_program Handle) { return release<Program>(Handle); }

cl_int clBuildProgram(cl_program Handle, cl_uint Count,
                      const cl_device_id *Devices, const char *Options,
                      BuildCallback OnEnd, void *UserData) {
  ProgramRef Self = find<Program>(Handle);
  if (!Self)
    return CL_INVALID_PROGRAM;
  const BuildCall Call = {Count,
                          Devices,
                          Options,
                          OnEnd,
                          UserData,
                          CL_BUILD_PROGRAM_FAILURE,
                          CL_INVALID_BUILD_OPTIONS};
  if (!Call.isSound())
    return CL_INVALID_VALUE;
  if (Self->MadeFrom == Program::Origin::Link)
    return CL_INVALID_OPERATION;
  return notify(*Self, Call, build(*Self, Call, [&](const DeviceBuild &Each) {
    return Self->MadeFrom == Program::Origin::Source
               ? buildSource(Self->Source, Options)
               : buildBinary(Each.Code, Options);
  }));
}

cl_int clCompileProgram(cl_program Handle, cl_uint Count,
                        const cl_device_id *Devices, const char *Options,
                        cl_uint HeaderCount, const cl_program *HeaderHandles,
                        const char **HeaderNames, BuildCallback OnEnd,
                        void *UserData) {
  ProgramRef Self = find<Program>(Handle);
  if (!Self)
    return CL_INVALID_PROGRAM;
  const BuildCall Call = {Count,
                          Devices,
                          Options,
                          OnEnd,
                          UserData,
                          CL_COMPILE_PROGRAM_FAILURE,
                          CL_INVALID_COMPILER_OPTIONS};
  if (!Call.isSound() || !isSoundList(HeaderHandles, HeaderCount) ||
      !isSoundList(HeaderNames, HeaderCount))
    return CL_INVALID_VALUE;
  if (Self->MadeFrom != Program::Origin::Source)
    return CL_INVALID_OPERATION;

  std::vector<compile::File> Headers;
  for (auto [Index, Name] :
       llvm::enumerate(ArrayRef(HeaderNames, HeaderCount))) {
    ProgramRef Header = find<Program>(HeaderHandles[Index]);
    if (!Header)
      return CL_INVALID_PROGRAM;
    if (!Name)
      return CL_INVALID_VALUE;
    // The first of a name counts.
    if (!std::ranges::count(Headers, Name, &compile::File::Name))
      Headers.push_back({Name, Header->Source});
  }
  return notify(*Self, Call, build(*Self, Call, [&](const DeviceBuild &) {
    return compileSource(Self->Source, Options, Headers);
  }));
}

cl_program clLinkProgram(cl_context Handle, cl_uint Count,
                         const cl_device_id *DeviceHandles, const char *Options,
                         cl_uint InputCount, const cl_program *InputHandles,
                         BuildCallback OnEnd, void *UserData, cl_int *Status) {
  ContextRef Owner = find<Context>(Handle);
  if (!Owner)
    return failure(Status, CL_INVALID_CONTEXT);
  BuildCall Call = {Count,
                    DeviceHandles,
                    Options,
                    OnEnd,
                    UserData,
                    CL_LINK_PROGRAM_FAILURE,
                    CL_INVALID_LINKER_OPTIONS};
  if (!Call.isSound() || !InputCount || !InputHandles)
    return failure(Status, CL_INVALID_VALUE);
  std::vector<ProgramRef> Inputs;
  for (cl_program Input : ArrayRef(InputHandles, InputCount))
    if (!Inputs.emplace_back(find<Program>(Input)))
      return failure(Status, CL_INVALID_PROGRAM);
  std::vector<const Device *> Devices;
  if (cl_int Code = findDevices(*Owner, {DeviceHandles, Count}, Devices))
    return failure(Status, Code);

  auto New = std::make_shared<Program>(Owner, Program::Origin::Link, Devices);
  std::map<const Device *, std::vector<std::string>> Modules;
  std::vector<cl_device_id> Linked;
  for (const DeviceBuild &Each : New->Builds) {
    if (cl_int Code = collectModules(Inputs, *Each.For, Modules[Each.For]))
      return failure(Status, Code);
    if (!Modules[Each.For].empty())
      Linked.push_back(Each.For->handle());
  }
  if (Linked.empty())
    return failure(Status, CL_INVALID_OPERATION);
  Call.DeviceCount = Linked.size();
  Call.Devices = Linked.data();
  cl_int Outcome = build(*New, Call, [&](const DeviceBuild &Each) {
    return linkModules(std::move(Modules[Each.For]), Options);
  });
  if (Outcome == CL_INVALID_LINKER_OPTIONS)
    return failure(
        Status, Owner->explain(Outcome, New->findBuild(Linked.front())->Log));
  // The program needs it for the log, even if the link has failed.
  publish(New);
  setStatus(Status, notify(*New, Call, Outcome));
  return New->handle();
}

cl_int clGetProgramInfo(cl_program Handle, cl_program_info Name, size_t Room,
                        void *Out, size_t *Size) {
  ProgramRef Self = find<Program>(Handle);
  if (!Self)
    return CL_INVALID_PROGRAM;
  const Answer Reply{Room, Out, Size};
  std::lock_guard Guard(Self->Lock);
  auto OfEachBuild = [&](auto Get) {
    return llvm::to_vector(llvm::map_range(Self->Builds, Get));
  };
  switch (Name) {
  case CL_PROGRAM_REFERENCE_COUNT:
    return Reply.as<cl_uint>(Self->referenceCount());
  case CL_PROGRAM_CONTEXT:
    return Reply.as<cl_context>(Self->Owner->handle());
  case CL_PROGRAM_NUM_DEVICES:
    return Reply.as<cl_uint>(Self->Builds.size());
  case CL_PROGRAM_DEVICES:
    return Reply.list<cl_device_id>(OfEachBuild(
        [](const DeviceBuild &Each) { return Each.For->handle(); }));
  case CL_PROGRAM_SOURCE:
    return Reply.text(Self->Source);
  case CL_PROGRAM_BINARY_SIZES:
    return Reply.list<size_t>(OfEachBuild(
        [](const DeviceBuild &Each) { return Each.Code.serialise().size(); }));
  case CL_PROGRAM_BINARIES:
    return copyBinaries(*Self, Reply);
  case CL_PROGRAM_NUM_KERNELS:
  case CL_PROGRAM_KERNEL_NAMES:
    if (auto Names = Self->kernelNames())
      return Name == CL_PROGRAM_NUM_KERNELS
                 ? Reply.as<size_t>(Names->size())
                 : Reply.text(llvm::join(*Names, ";"));
    return CL_INVALID_PROGRAM_EXECUTABLE;
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetProgramBuildInfo(cl_program Handle, cl_device_id DeviceHandle,
                             cl_program_build_info Name, size_t Room, void *Out,
                             size_t *Size) {
  ProgramRef Self = find<Program>(Handle);
  if (!Self)
    return CL_INVALID_PROGRAM;
  const DeviceBuild *Build = Self->findBuild(DeviceHandle);
  if (!Build)
    return CL_INVALID_DEVICE;
  const Answer Reply{Room, Out, Size};
  std::lock_guard Guard(Self->Lock);
  switch (Name) {
  case CL_PROGRAM_BUILD_STATUS:
    return Reply.as<cl_build_status>(Build->Status);
  case CL_PROGRAM_BUILD_OPTIONS:
    return Reply.text(Build->Options);
  case CL_PROGRAM_BUILD_LOG:
    return Reply.text(Build->Log);
  case CL_PROGRAM_BINARY_TYPE:
    return Reply.as<cl_program_binary_type>(Build->Code.Type);
  default:
    return CL_INVALID_VALUE;
  }
}
