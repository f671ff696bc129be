//===- Dispatch.cpp - The table through which the loader calls ------------===//

#include "runtime/opencl/Images.h"

#include <tuple>

using namespace wavecc::opencl;

namespace {

/// The loader would call a missing function all the same.
template <typename Result, typename... Parameters>
void refuse(Result(CL_API_CALL *&Slot)(Parameters...)) {
  Slot = []([[maybe_unused]] Parameters... Arguments) -> Result {
    using All = std::tuple<Parameters...>;
    constexpr size_t Last = sizeof...(Parameters) - 1;
    if constexpr (std::is_same_v<Result, cl_int>)
      return CL_INVALID_OPERATION;
    else if constexpr (std::is_same_v<std::tuple_element_t<Last, All>,
                                      cl_int *>)
      return failure(std::get<Last>(All(Arguments...)), CL_INVALID_OPERATION);
    else
      return Result();
  };
}

template <typename... Slots> void refuseAll(Slots &...Each) {
  (refuse(Each), ...);
}

void refuseWhatIsOptional(cl_icd_dispatch &T) {
  refuseAll(T.clEnqueueNativeKernel, T.clSetCommandQueueProperty,
            T.clCreateSubDevicesEXT, T.clRetainDeviceEXT, T.clReleaseDeviceEXT);
  // Sharing with OpenGL and EGL.
  refuseAll(T.clCreateFromGLBuffer, T.clCreateFromGLTexture,
            T.clCreateFromGLTexture2D, T.clCreateFromGLTexture3D,
            T.clCreateFromGLRenderbuffer, T.clGetGLObjectInfo,
            T.clGetGLTextureInfo, T.clEnqueueAcquireGLObjects,
            T.clEnqueueReleaseGLObjects, T.clGetGLContextInfoKHR,
            T.clCreateEventFromGLsyncKHR, T.clCreateFromEGLImageKHR,
            T.clEnqueueAcquireEGLObjectsKHR, T.clEnqueueReleaseEGLObjectsKHR,
            T.clCreateEventFromEGLSyncKHR);
  // Later versions.
  refuseAll(T.clCreatePipe, T.clGetPipeInfo, T.clSVMAlloc, T.clSVMFree,
            T.clEnqueueSVMFree, T.clEnqueueSVMMemcpy, T.clEnqueueSVMMemFill,
            T.clEnqueueSVMMap, T.clEnqueueSVMUnmap, T.clEnqueueSVMMigrateMem,
            T.clCreateSamplerWithProperties, T.clSetKernelArgSVMPointer,
            T.clSetKernelExecInfo, T.clGetKernelSubGroupInfoKHR,
            T.clGetKernelSubGroupInfo, T.clCloneKernel, T.clCreateProgramWithIL,
            T.clGetDeviceAndHostTimer, T.clGetHostTimer,
            T.clSetDefaultDeviceCommandQueue, T.clSetProgramReleaseCallback,
            T.clSetProgramSpecializationConstant,
            T.clCreateBufferWithProperties, T.clCreateImageWithProperties,
            T.clSetContextDestructorCallback);
}

cl_icd_dispatch makeTable() {
  cl_icd_dispatch Table = {};
  refuseWhatIsOptional(Table);
  Table.clGetPlatformIDs = clIcdGetPlatformIDsKHR;
#define ADD(Function) Table.Function = Function
  ADD(clGetPlatformInfo);
  ADD(clGetDeviceIDs);
  ADD(clRetainDevice);
  ADD(clReleaseDevice);
  ADD(clCreateSubDevices);
  ADD(clUnloadCompiler);
  ADD(clUnloadPlatformCompiler);
  ADD(clCreateContext);
  ADD(clCreateContextFromType);
  ADD(clRetainContext);
  ADD(clReleaseContext);
  ADD(clGetContextInfo);
  ADD(clGetDeviceInfo);
  ADD(clCreateCommandQueue);
  ADD(clCreateCommandQueueWithProperties);
  ADD(clRetainCommandQueue);
  ADD(clReleaseCommandQueue);
  ADD(clGetCommandQueueInfo);
  ADD(clFlush);
  ADD(clFinish);
  ADD(clEnqueueMarkerWithWaitList);
  ADD(clEnqueueBarrierWithWaitList);
  ADD(clEnqueueMarker);
  ADD(clEnqueueBarrier);
  ADD(clEnqueueWaitForEvents);
  ADD(clCreateUserEvent);
  ADD(clSetUserEventStatus);
  ADD(clRetainEvent);
  ADD(clReleaseEvent);
  ADD(clWaitForEvents);
  ADD(clSetEventCallback);
  ADD(clGetEventInfo);
  ADD(clGetEventProfilingInfo);
  ADD(clCreateBuffer);
  ADD(clCreateSubBuffer);
  ADD(clRetainMemObject);
  ADD(clReleaseMemObject);
  ADD(clSetMemObjectDestructorCallback);
  ADD(clGetMemObjectInfo);
  ADD(clEnqueueMapBuffer);
  ADD(clEnqueueUnmapMemObject);
  ADD(clEnqueueMigrateMemObjects);
  ADD(clEnqueueReadBuffer);
  ADD(clEnqueueWriteBuffer);
  ADD(clEnqueueReadBufferRect);
  ADD(clEnqueueWriteBufferRect);
  ADD(clEnqueueCopyBuffer);
  ADD(clEnqueueCopyBufferRect);
  ADD(clEnqueueFillBuffer);
  ADD(clCreateProgramWithSource);
  ADD(clCreateProgramWithBinary);
  ADD(clCreateProgramWithBuiltInKernels);
  ADD(clRetainProgram);
  ADD(clReleaseProgram);
  ADD(clBuildProgram);
  ADD(clCompileProgram);
  ADD(clLinkProgram);
  ADD(clGetProgramInfo);
  ADD(clGetProgramBuildInfo);
  ADD(clCreateKernel);
  ADD(clCreateKernelsInProgram);
  ADD(clRetainKernel);
  ADD(clReleaseKernel);
  ADD(clSetKernelArg);
  ADD(clGetKernelInfo);
  ADD(clGetKernelArgInfo);
  ADD(clGetKernelWorkGroupInfo);
  ADD(clEnqueueNDRangeKernel);
  ADD(clEnqueueTask);
  ADD(clGetExtensionFunctionAddress);
  ADD(clGetExtensionFunctionAddressForPlatform);
#undef ADD
  addImageFunctions(Table);
  return Table;
}

} // namespace

const cl_icd_dispatch &wavecc::opencl::dispatchTable() {
  static const cl_icd_dispatch Table = makeTable();
  return Table;
}

void *clGetExtensionFunctionAddress(const char *Name) {
  return llvm::StringRef(Name) == "clIcdGetPlatformIDsKHR"
             ? reinterpret_cast<void *>(clIcdGetPlatformIDsKHR)
             : nullptr;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id Handle,
                                               const char *Name) {
  return Handle == platformHandle() ? clGetExtensionFunctionAddress(Name)
                                    : nullptr;
}
