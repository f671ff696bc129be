/* The first half of hipRTC's built-in declarations: types, indices and Clang's
   mathematics. ROCm preprocesses this half when it builds its library, so the
   program's macros do not reach it, and few of its own reach the program. */
#pragma once
#pragma clang system_header

#ifndef __HIPCC_RTC__
#define __HIPCC_RTC__ 1
#endif

#pragma push_macro("CHAR_BIT")
#pragma push_macro("INT_MAX")
/* Nor does -ffast-math reach it, to turn sinf into __sinf. */
#pragma push_macro("__CLANG_GPU_APPROX_TRANSCENDENTALS__")
#undef __CLANG_GPU_APPROX_TRANSCENDENTALS__

#include <hip/hip_version.h>

#include <__clang_hip_runtime_wrapper.h>

#define CHAR_BIT __CHAR_BIT__
#define INT_MAX __INT_MAX__

/* These stand for hip_runtime.h, which would refuse -mwavefrontsize64. */
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H
#include <hip/hip_common.h>

#include <hip/amd_detail/amd_hip_runtime.h>
#include <hip/hip_vector_types.h>

#include <hip/hip_bfloat16.h>

/* Names that a program may define for itself, or test. */
#undef CUDA_SUCCESS
#undef GENERIC_GRID_LAUNCH
#undef HIP_VERSION
#undef HIP_VERSION_H

#pragma pop_macro("__CLANG_GPU_APPROX_TRANSCENDENTALS__")
#pragma pop_macro("INT_MAX")
#pragma pop_macro("CHAR_BIT")
