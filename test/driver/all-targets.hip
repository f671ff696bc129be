// Every target that Clang and the device libraries share links a kernel that
// calls those libraries, with the wavefront size that the back end uses.
// REQUIRES: full
// RUN: wavecc --wavecc-info | sed -n '/^Supported/,$p' | grep -o 'gfx[-0-9a-z]*' \
// RUN:   | sed s/^/--offload-arch=/ > %t.targets
// RUN: wavecc %bare %s @%t.targets --genco -o %t.bundle
// RUN: clang-offload-bundler -list -type=o -input=%t.bundle | grep -c gfx > %t.built
// RUN: grep -c gfx %t.targets | diff - %t.built

#if __has_builtin(__builtin_amdgcn_ballot_w32)
static_assert(__AMDGCN_WAVEFRONT_SIZE == 32);
#else
static_assert(__AMDGCN_WAVEFRONT_SIZE == 64);
#endif

extern "C" __device__ float __ocml_sin_f32(float);
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __device__ unsigned __ockl_lane_u32();

__global__ void sine(float *Out) {
  Out[__ockl_lane_u32()] = __ocml_sin_f32(*Out);
}
