// -fno-gpu-sanitize takes the sanitizers from the device, and nothing else.
// DEFINE: %{cc} = wavecc -### %bare --offload-arch=gfx942:xnack+ -Werror \
// DEFINE:   -fsanitize=address,undefined -fno-gpu-sanitize -DKEPT
// RUN: %{cc} %s 2>&1 | FileCheck %s --check-prefix=COMPILE
// COMPILE:      "-cc1" "-triple" "amdgcn{{.*}}"-O3"{{.*}}"KEPT"
// COMPILE-NOT:  "-fsanitize=
// COMPILE:      "-cc1" {{.*}}"-aux-triple" "amdgcn{{.*}}"-fsanitize=address,
// COMPILE:      libclang_rt.asan

// RUN: wavecc %bare --offload-arch=gfx942:xnack+ -fgpu-rdc -c %s -o %t.o
// RUN: %{cc} %t.o 2>&1 | FileCheck %s --check-prefix=RDC
// RDC: "elf64_amdgpu"{{.*}}--load-pass-plugin
// RDC: libclang_rt.asan

int main() {}
