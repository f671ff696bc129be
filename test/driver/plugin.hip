// How the plugins and their switches reach each tool.

// RUN: wavecc -### -c %s --offload-arch=gfx942 2>&1 | FileCheck %s --check-prefix=ON
// RUN: wavecc -### -c %s --offload-arch=gfx942 -fno-wavecc -fwavecc -fno-wavecc-sink -fwavecc-sink 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ON --implicit-check-not=wavecc-disable
// ON: "-triple" "amdgcn{{.*}}wavecc-frontend.so{{.*}}wavecc-passes.so
// ON: "-aux-triple" "amdgcn{{.*}}wavecc-frontend.so

// RUN: wavecc -### %s --offload-arch=gfx942 -fgpu-rdc -fno-wavecc 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STOCK --implicit-check-not=wavecc-passes --implicit-check-not=wavecc-frontend
// STOCK: "-O3"

// RUN: wavecc -### -c %s --offload-arch=gfx942 -fno-wavecc-sink -fno-wavecc-offsets 2>&1 | FileCheck %s --check-prefix=OFF
// OFF: "-mllvm" "-wavecc-disable=offsets,sink"

// A value is never taken for a switch.
// RUN: wavecc -### -c %s --offload-arch=gfx942 -o -fno-wavecc 2>&1 | FileCheck %s --check-prefix=ON

// RUN: not wavecc -fno-wavecc-snik %s 2>&1 | FileCheck %s --check-prefix=SLIP -DWORD=-fno-wavecc-sink
// RUN: not wavecc -fno-wavcc %s 2>&1 | FileCheck %s --check-prefix=SLIP -DWORD=-fno-wavecc
// RUN: not wavecc --wavecc-inof 2>&1 | FileCheck %s --check-prefix=SLIP -DWORD=--wavecc-info
// RUN: not wavecc -paralel-jobs=3 %s 2>&1 | FileCheck %s --check-prefix=SLIP -DWORD=-parallel-jobs=3
// RUN: not wavecc --ofload-arch=gfx942 -c %s 2>&1 | FileCheck %s --check-prefix=SLIP -DWORD=--offload-arch=gfx942
// SLIP: error: unknown argument '{{.*}}'; did you mean '[[WORD]]'?
// RUN: not wavecc -fno-wavecc-everything-else %s 2>&1 | FileCheck %s --check-prefix=LIST
// LIST: 'wavecc --help' lists

// RUN: wavecc --help | FileCheck %s --check-prefix=HELP
// HELP: -fno-wavecc-NAME
// HELP: address-spaces
// HELP: --wavecc-info
