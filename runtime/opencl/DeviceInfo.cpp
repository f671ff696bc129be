//===- DeviceInfo.cpp - What a device says about itself -------------------===//
//
// Programs choose code and tuning by a device's name, vendor and limits, so
// those are what ROCm reports for the GPU.
//===----------------------------------------------------------------------===//

#include "runtime/opencl/Images.h"
#include "runtime/opencl/Queue.h"
#include "support/targets/Boards.h"

using namespace wavecc;
using namespace wavecc::opencl;

namespace {

constexpr cl_uint AmdVendorId = 0x1002;
/// What Clang compiles a kernel for, unless it has reqd_work_group_size.
constexpr size_t DefaultGroupLimit = 256;

constexpr cl_device_fp_config IeeeArithmetic =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
    CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

/// Most answers are one of three types. cl_bool and the enumerations are
/// cl_uint, and size_t and the sets of bits are as wide as cl_ulong.
static_assert(sizeof(size_t) == sizeof(cl_ulong));

std::optional<std::string> textOf(cl_device_info Name) {
  switch (Name) {
  case CL_DEVICE_NAME:
    return targetId();
  case CL_DEVICE_VENDOR:
    return "Advanced Micro Devices, Inc.";
  case CL_DRIVER_VERSION:
    return WAVECC_VERSION;
  case CL_DEVICE_PROFILE:
    return "FULL_PROFILE";
  case CL_DEVICE_VERSION:
    return "OpenCL 1.2 wavecc simulator";
  case CL_DEVICE_OPENCL_C_VERSION:
    return "OpenCL C 1.2 ";
  case CL_DEVICE_EXTENSIONS:
    return std::string(CommonExtensions) +
           (hasImages() ? " cl_khr_3d_image_writes" : "");
  case CL_DEVICE_BUILT_IN_KERNELS:
    return "";
  default:
    return std::nullopt;
  }
}

std::optional<cl_uint> wordOf(cl_device_info Name) {
  switch (Name) {
  case CL_DEVICE_VENDOR_ID:
    return AmdVendorId;
  case CL_DEVICE_MAX_COMPUTE_UNITS:
    return target().Product.Multiprocessors;
  case CL_DEVICE_MAX_CLOCK_FREQUENCY:
    return target().Product.ClockMHz;
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
    return 3;
  // As many as fill a register.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
    return 4;
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
    return 2;
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
    return 1;
  case CL_DEVICE_ADDRESS_BITS:
    return 64;
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
    return CHAR_BIT * device::BufferAlignment;
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
    return sizeof(cl_long16);
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
    return CL_READ_WRITE_CACHE;
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
    return defaultBoard(target()).Core.L1LineBytes;
  case CL_DEVICE_MAX_CONSTANT_ARGS:
    return 8;
  case CL_DEVICE_LOCAL_MEM_TYPE:
    return CL_LOCAL;
  case CL_DEVICE_ENDIAN_LITTLE:
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE:
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    return CL_TRUE;
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
  case CL_DEVICE_HOST_UNIFIED_MEMORY:
    return CL_FALSE;
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    return 0;
  case CL_DEVICE_REFERENCE_COUNT:
    return 1;
  default:
    return std::nullopt;
  }
}

std::optional<cl_ulong> longOf(cl_device_info Name) {
  switch (Name) {
  case CL_DEVICE_TYPE:
    return CL_DEVICE_TYPE_GPU;
  case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    return DefaultGroupLimit;
  case CL_DEVICE_MAX_PARAMETER_SIZE:
    return 1024;
  case CL_DEVICE_GLOBAL_MEM_SIZE:
    return device::DeviceMemoryBytes;
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
    return MaxAllocationBytes;
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
    return cl_ulong(defaultBoard(target()).Core.L1KiB) << 10;
  case CL_DEVICE_LOCAL_MEM_SIZE:
    return target().Limits.LdsBytesPerBlock;
  case CL_DEVICE_PRINTF_BUFFER_SIZE:
    return 4 << 20;
  case CL_DEVICE_SINGLE_FP_CONFIG:
    return IeeeArithmetic | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  case CL_DEVICE_DOUBLE_FP_CONFIG:
  case CL_DEVICE_HALF_FP_CONFIG:
    return IeeeArithmetic;
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
    return 1;
  case CL_DEVICE_EXECUTION_CAPABILITIES:
    return CL_EXEC_KERNEL;
  case CL_DEVICE_QUEUE_PROPERTIES:
    return QueueProperties;
  // A list of properties that is only its end, and no domain.
  case CL_DEVICE_PARTITION_PROPERTIES:
  case CL_DEVICE_PARTITION_TYPE:
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    return 0;
  default:
    return std::nullopt;
  }
}

} // namespace

cl_int clGetDeviceInfo(cl_device_id Handle, cl_device_info Name, size_t Room,
                       void *Out, size_t *Size) {
  if (!find<Device>(Handle))
    return CL_INVALID_DEVICE;
  const Answer Reply{Room, Out, Size};
  if (std::optional<std::string> Text = textOf(Name))
    return Reply.text(*Text);
  if (std::optional<cl_uint> Word = wordOf(Name))
    return Reply.as<cl_uint>(*Word);
  if (std::optional<cl_ulong> Long = longOf(Name))
    return Reply.as<cl_ulong>(*Long);
  switch (Name) {
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    return Reply.list<size_t>(
        {MaxThreadsPerBlock, MaxThreadsPerBlock, MaxThreadsPerBlock});
  case CL_DEVICE_PLATFORM:
    return Reply.as<cl_platform_id>(platformHandle());
  case CL_DEVICE_PARENT_DEVICE:
    return Reply.as<cl_device_id>(nullptr);
  default:
    return describeImageSupport(Name, Reply);
  }
}
