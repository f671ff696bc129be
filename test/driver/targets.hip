// Where the targets come from, and the wavefront size that each one sees.
// RUN: rm -rf %t && mkdir %t && cd %t

// RUN: wavecc %bare %s -E --offload-arch=gfx1100,gfx90a:xnack+:sramecc-,gfx10-3-generic \
// RUN:   | grep '^int Size' | FileCheck %s --check-prefix=MIXED
// MIXED: {32, 32, 32}
// MIXED-NEXT: {32, 32, 32}
// MIXED-NEXT: {64, 64, 64}
// MIXED-NEXT: {64, 64, 64}
// RUN: wavecc %bare %s -E --offload-device-only --offload-arch=gfx1100 -mwavefrontsize64 | FileCheck %s --check-prefix=WAVE64
// RUN: wavecc %bare %s -E --offload-device-only --offload-arch=gfx1100 -Xarch_gfx1100 -mwavefrontsize64 | FileCheck %s --check-prefix=WAVE64
// RUN: wavecc %bare %s -E --offload-device-only --offload-arch=gfx1100 -mwavefrontsize64 -mno-wavefrontsize64 | FileCheck %s --check-prefix=WAVE32
// RUN: wavecc %bare %s -E --offload-device-only --offload-arch=gfx1100 --offload-new-driver | FileCheck %s --check-prefix=WAVE32
// RUN: wavecc %bare %s -E --offload-device-only --offload-arch=gfx1100 -fno-wavecc | FileCheck %s --check-prefix=WAVE32
// WAVE64: {64, 64, 64}
// WAVE32: {32, 32, 32}

// DEFINE: %{cpus} = 2>&1 | grep -o '"-target-cpu" "gfx[^"]*"' | cut -d'"' -f4 | xargs echo cpus:
// RUN: env HCC_AMDGPU_TARGET=gfx908,gfx1030 wavecc -### -c %s %{cpus} | grep -x 'cpus: gfx1030 gfx908'
// RUN: env HCC_AMDGPU_TARGET=gfx908 wavecc -### -c %s --amdgpu-target=gfx90a %{cpus} | grep -x 'cpus: gfx90a'
// RUN: wavecc -### -c %s --offload-arch=gfx908,gfx942 --no-offload-arch=gfx908 %{cpus} | grep -x 'cpus: gfx942'
// RUN: wavecc -### -c %s --wavecc-default-targets=gfx908 %{cpus} | grep -x 'cpus: gfx908'
// RUN: wavecc -### -c %s --wavecc-default-targets=gfx908 --offload-arch=gfx942 %{cpus} | grep -x 'cpus: gfx942'

// Lists written for ROCm 6 name two forerunners of gfx942.
// RUN: wavecc -### -c %s --offload-arch=gfx940 --offload-arch=gfx941:xnack-,gfx942 %{cpus} | grep -x 'cpus: gfx942'
// RUN: not wavecc -c %s --offload-arch=gfx940 2>&1 | grep 'no longer supports gfx940.*--offload-arch=gfx942'

// RUN: printf '#!/bin/sh\necho gfx1100; echo gfx1100; echo gfx90a\n' > gpus && chmod +x gpus
// RUN: wavecc -### -c %s --offload-arch-tool=./gpus %{cpus} | grep -x 'cpus: gfx1100 gfx90a'
// RUN: wavecc -### -c %s --offload-arch-tool=./gpus --offload-arch=native %{cpus} | grep -x 'cpus: gfx1100 gfx90a'

// The last value is what the back end will do.
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_ballot_w32)
#define ACTUAL 32
#else
#define ACTUAL 64
#endif
int Size[] = {__AMDGCN_WAVEFRONT_SIZE, __AMDGCN_WAVEFRONT_SIZE__, ACTUAL};
