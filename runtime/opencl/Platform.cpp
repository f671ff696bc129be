//===- Platform.cpp - The platform, its devices, and contexts -------------===//

#include "runtime/opencl/Platform.h"
#include "support/OffloadBundle.h"

#include "llvm/ADT/SmallSet.h"

using namespace wavecc;
using namespace wavecc::opencl;

namespace {

struct Platform : ObjectOf<cl_platform_id, CL_INVALID_PLATFORM> {
  const GpuInfo *Target = nullptr;
  std::string TargetId;
  std::vector<const Device *> Devices;
};

const Platform &createPlatform() {
  SimulatorSettings Settings = SimulatorSettings::fromEnvironment();
  auto New = std::make_shared<Platform>();
  const GpuInfo *Named = findSimulatedGpu(processorOf(Settings.Arch));
  New->Target = Named ? Named : &defaultGpu();
  New->TargetId = Named ? Settings.Arch : defaultGpu().Name.str();
  for (unsigned Index = 0; Index < Settings.Devices; ++Index) {
    auto Each = std::make_shared<Device>(Index);
    publish(Each);
    New->Devices.push_back(Each.get());
  }
  publish(New);
  return *New;
}

const Platform &thePlatform() {
  static const Platform &Only = createPlatform();
  return Only;
}

std::array<device::Device *, MaxDevices> startDevices() {
  std::array<device::Device *, MaxDevices> All = {};
  for (const Device *Each : thePlatform().Devices) {
    All[Each->Index] = &process::platform().addDevice();
    All[Each->Index]->setTarget(target());
  }
  return All;
}

/// Null stands for the default platform.
bool isOwnPlatform(cl_platform_id Handle) {
  return !Handle || Handle == platformHandle();
}

cl_int findDevices(cl_device_type Type, llvm::ArrayRef<const Device *> &Found) {
  constexpr cl_device_type Known =
      CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
      CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  if (!(Type & Known))
    return CL_INVALID_DEVICE_TYPE;
  Found = thePlatform().Devices;
  if (Type & CL_DEVICE_TYPE_GPU)
    return CL_SUCCESS;
  Found = Found.take_front();
  return Type & CL_DEVICE_TYPE_DEFAULT ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int readProperties(const cl_context_properties *List,
                      std::vector<cl_context_properties> &Copy) {
  if (!List)
    return CL_SUCCESS;
  llvm::SmallSet<cl_context_properties, 2> Seen;
  for (; *List; List += 2) {
    cl_context_properties Name = List[0], Value = List[1];
    if ((Name != CL_CONTEXT_PLATFORM && Name != CL_CONTEXT_INTEROP_USER_SYNC) ||
        !Seen.insert(Name).second)
      return CL_INVALID_PROPERTY;
    if (Name == CL_CONTEXT_PLATFORM &&
        reinterpret_cast<cl_platform_id>(Value) != platformHandle())
      return CL_INVALID_PLATFORM;
    if (Name == CL_CONTEXT_INTEROP_USER_SYNC && Value != CL_TRUE &&
        Value != CL_FALSE)
      return CL_INVALID_PROPERTY;
    Copy.insert(Copy.end(), {Name, Value});
  }
  Copy.push_back(0);
  return CL_SUCCESS;
}

cl_context createContext(const cl_context_properties *Properties,
                         llvm::ArrayRef<const Device *> Devices,
                         Context::ErrorCallback OnError, void *UserData,
                         cl_int *Status) {
  auto New = std::make_shared<Context>();
  if (cl_int Code = readProperties(Properties, New->Properties))
    return failure(Status, Code);
  if (!OnError && UserData)
    return failure(Status, CL_INVALID_VALUE);
  New->Devices = Devices;
  New->OnError = OnError;
  New->UserData = UserData;
  return publish(New, Status);
}

} // namespace

cl_platform_id opencl::platformHandle() { return thePlatform().handle(); }
const GpuInfo &opencl::target() { return *thePlatform().Target; }
const std::string &opencl::targetId() { return thePlatform().TargetId; }

device::Device &Device::gpu() const {
  static const auto All = startDevices();
  return *All[Index];
}

const Device *Context::findDevice(cl_device_id Handle) const {
  const Device *Found = opencl::find<Device>(Handle).get();
  return llvm::is_contained(Devices, Found) ? Found : nullptr;
}

cl_int Context::explain(cl_int Code, const llvm::Twine &Cause) const {
  if (OnError)
    OnError(Cause.str().c_str(), nullptr, 0, UserData);
  return Code;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint Room, cl_platform_id *Out,
                              cl_uint *Count) {
  if (Out ? !Room : !Count)
    return CL_INVALID_VALUE;
  if (Out)
    *Out = platformHandle();
  if (Count)
    *Count = 1;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id Handle, cl_platform_info Name,
                         size_t Room, void *Out, size_t *Size) {
  if (!isOwnPlatform(Handle))
    return CL_INVALID_PLATFORM;
  const Answer Reply{Room, Out, Size};
  switch (Name) {
  case CL_PLATFORM_PROFILE:
    return Reply.text("FULL_PROFILE");
  case CL_PLATFORM_VERSION:
    return Reply.text("OpenCL 1.2 wavecc " WAVECC_VERSION);
  case CL_PLATFORM_NAME:
    return Reply.text("wavecc simulator");
  case CL_PLATFORM_VENDOR:
    return Reply.text("wavecc");
  case CL_PLATFORM_EXTENSIONS:
    return Reply.text(CommonExtensions);
  case CL_PLATFORM_ICD_SUFFIX_KHR:
    return Reply.text("WAVECC");
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetDeviceIDs(cl_platform_id Handle, cl_device_type Type, cl_uint Room,
                      cl_device_id *Out, cl_uint *Count) {
  if (!isOwnPlatform(Handle))
    return CL_INVALID_PLATFORM;
  if (Out ? !Room : !Count)
    return CL_INVALID_VALUE;
  llvm::ArrayRef<const Device *> Found;
  cl_int Code = findDevices(Type, Found);
  if (Count)
    *Count = Code ? 0 : Found.size();
  if (Out && !Code)
    llvm::transform(Found.take_front(Room), Out, std::mem_fn(&Device::handle));
  return Code;
}

// There are no sub-devices, and a root device has no count of references.

cl_int clRetainDevice(cl_device_id Handle) {
  return find<Device>(Handle) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

cl_int clReleaseDevice(cl_device_id Handle) { return clRetainDevice(Handle); }

cl_int clCreateSubDevices(cl_device_id Handle,
                          const cl_device_partition_property *, cl_uint,
                          cl_device_id *, cl_uint *) {
  return find<Device>(Handle) ? CL_INVALID_VALUE : CL_INVALID_DEVICE;
}

// The compiler runs as a process of its own, so there is nothing to unload.

cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id Handle) {
  return Handle == platformHandle() ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_context clCreateContext(const cl_context_properties *Properties,
                           cl_uint Count, const cl_device_id *Handles,
                           Context::ErrorCallback OnError, void *UserData,
                           cl_int *Status) {
  if (!Count || !Handles)
    return failure(Status, CL_INVALID_VALUE);
  std::vector<const Device *> Devices;
  for (cl_device_id Handle : llvm::ArrayRef(Handles, Count)) {
    const Device *Each = find<Device>(Handle).get();
    if (!Each)
      return failure(Status, CL_INVALID_DEVICE);
    if (!llvm::is_contained(Devices, Each))
      Devices.push_back(Each);
  }
  return createContext(Properties, Devices, OnError, UserData, Status);
}

cl_context clCreateContextFromType(const cl_context_properties *Properties,
                                   cl_device_type Type,
                                   Context::ErrorCallback OnError,
                                   void *UserData, cl_int *Status) {
  llvm::ArrayRef<const Device *> Devices;
  if (cl_int Code = findDevices(Type, Devices))
    return failure(Status, Code);
  return createContext(Properties, Devices, OnError, UserData, Status);
}

cl_int clRetainContext(cl_context Handle) { return retain<Context>(Handle); }
cl_int clReleaseContext(cl_context Handle) { return release<Context>(Handle); }

cl_int clGetContextInfo(cl_context Handle, cl_context_info Name, size_t Room,
                        void *Out, size_t *Size) {
  ContextRef Self = find<Context>(Handle);
  if (!Self)
    return CL_INVALID_CONTEXT;
  const Answer Reply{Room, Out, Size};
  switch (Name) {
  case CL_CONTEXT_REFERENCE_COUNT:
    return Reply.as<cl_uint>(Self->referenceCount());
  case CL_CONTEXT_NUM_DEVICES:
    return Reply.as<cl_uint>(Self->Devices.size());
  case CL_CONTEXT_DEVICES:
    return Reply.list<cl_device_id>(llvm::to_vector(
        llvm::map_range(Self->Devices, std::mem_fn(&Device::handle))));
  case CL_CONTEXT_PROPERTIES:
    return Reply.list<cl_context_properties>(Self->Properties);
  default:
    return CL_INVALID_VALUE;
  }
}
