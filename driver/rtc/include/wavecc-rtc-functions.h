/* The second half of hipRTC's built-in declarations. Under __HIPCC_RTC__, HIP's
   headers do not include each other, so their order matters. */
#pragma once
#pragma clang system_header

#if !__HIP_NO_STD_DEFS__
#if __HIPRTC_PTRDIFF_T_IS_LONG_LONG__ == 1
typedef long long ptrdiff_t;
#else
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif
typedef long clock_t;
namespace std {
using ::clock_t;
using ::ptrdiff_t;
} // namespace std
#endif

#define HIP_INCLUDE_HIP_MATH_FUNCTIONS_H

// clang-format off
#include <hip/amd_detail/device_library_decls.h>
#include <hip/amd_detail/hip_assert.h>
#include <hip/library_types.h>
#include <hip/driver_types.h>

#include <hip/surface_types.h>
#include <hip/amd_detail/amd_channel_descriptor.h>
#include <hip/texture_types.h>
#include <hip/amd_detail/ockl_image.h>
#include <hip/amd_detail/texture_fetch_functions.h>
#include <hip/amd_detail/texture_indirect_functions.h>
#include <hip/amd_detail/amd_surface_functions.h>

#include <hip/amd_detail/amd_hip_complex.h>
#include <hip/amd_detail/amd_hip_math_constants.h>
#include <hip/amd_detail/math_fwd.h>
#include <hip/amd_detail/amd_warp_functions.h>
#include <hip/amd_detail/amd_device_functions.h>
#include <hip/amd_detail/amd_warp_sync_functions.h>

#include <hip/amd_detail/hip_cooperative_groups_helper.h>
#include <hip/amd_detail/amd_hip_cooperative_groups.h>
#if __has_include(<hip/amd_detail/amd_hip_cooperative_groups_reduce.h>)
#include <hip/amd_detail/amd_hip_cooperative_groups_reduce.h>
#endif
#if __has_include(<hip/amd_detail/amd_hip_cooperative_groups_scan.h>)
#include <hip/amd_detail/amd_hip_cooperative_groups_scan.h>
#endif

#include <hip/amd_detail/amd_hip_unsafe_atomics.h>
#include <hip/amd_detail/amd_hip_atomic.h>

#include <hip/amd_detail/hip_fp16_math_fwd.h>
#include <hip/amd_detail/amd_hip_fp16.h>
#include <hip/amd_detail/amd_math_functions.h>

#if HIP_VERSION_MAJOR >= 7
#include <hip/amd_detail/amd_hip_bf16.h>
#if __has_include(<hip/amd_detail/amd_hip_mx_common.h>)
#include <hip/amd_detail/amd_hip_ocp_types.h>
#include <hip/amd_detail/amd_hip_mx_common.h>
#endif
#include <hip/amd_detail/amd_hip_fp8.h>
#endif
// clang-format on
