//===- Images.h - Images and samplers, as the other files need them -------===//

#ifndef WAVECC_RUNTIME_OPENCL_IMAGES_H
#define WAVECC_RUNTIME_OPENCL_IMAGES_H

#include "runtime/opencl/Kernel.h"

namespace wavecc::opencl {

/// Whether the devices have images.
bool hasImages();

/// Answers clGetDeviceInfo about images and samplers. Any other \p Name is
/// CL_INVALID_VALUE.
cl_int describeImageSupport(cl_device_info Name, const Answer &Reply);

/// For clSetKernelArg, where \p Parameter is an image or a sampler.
cl_int readImageArgument(const Context &Owner, const KernelArgument &Parameter,
                         const ParameterDeclaration &Declared, size_t Size,
                         const void *Value, ArgumentValue &Out);

/// Fills in the table's functions for images and samplers.
void addImageFunctions(cl_icd_dispatch &Table);

} // namespace wavecc::opencl

#endif // WAVECC_RUNTIME_OPENCL_IMAGES_H
