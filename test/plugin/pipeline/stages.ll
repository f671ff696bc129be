; The order of the stages, in clang and in the device link.

; DEFINE: %{clang} = clang -target amdgcn-amd-amdhsa -nogpulib -mcpu=gfx942 -w \
; DEFINE:   -fpass-plugin=%passes %s -S -o /dev/null
; DEFINE: %{link} = ld.lld -shared --load-pass-plugin=%passes -plugin-opt=mcpu=gfx942 %t.bc -o %t.so
; RUN: llvm-as %s -o %t.bc

; In the optimiser, the stage of each step, without repeats.
; DEFINE: %{optimiser} = -mllvm -print-pipeline-passes | grep -o 'wavecc<[A-Za-z]*' \
; DEFINE:   | cut -d '<' -f 2 | uniq | paste -s -d ' ' | FileCheck %s --check-prefix
; RUN: %{clang} -O0 %{optimiser} OPT0
; RUN: %{clang} -O1 %{optimiser} OPT1
; RUN: %{clang} -O3 %{optimiser} OPT3
; RUN: %{link} -plugin-opt=O0 %{optimiser} LINK0
; RUN: %{link} -plugin-opt=O3 %{optimiser} LINK3

; OPT0: {{^}}StartOnHostToo Start AfterAnnotations AfterFirstCleanUp OptimiserEnd Finish{{$}}

; OPT1: {{^}}StartOnHostToo Start AfterAnnotations AfterFirstCleanUp BeforeInlining Peephole AfterInlining BeforeFloatToInt BeforeAttributor OptimiserEnd AfterUnrolling LateRewrites Finish{{$}}

; OPT3: {{^}}StartOnHostToo Start AfterAnnotations AfterFirstCleanUp BeforeInlining Peephole AfterInlining BeforeFloatToInt BeforeAttributor Cloning OptimiserEnd AfterUnrolling LateRewrites Finish{{$}}

; LINK0: {{^}}LinkStart OptimiserEnd Finish{{$}}

; LINK3: {{^}}AfterInlining LinkStart BeforeAttributor Peephole OptimiserEnd LinkEnd AfterUnrolling LateRewrites Finish{{$}}

; In the back end, each stage among the passes of LLVM's that give it its place.
; The implicit check allows no other stage.
; DEFINE: %{back-end} = -mllvm -debug-pass=Arguments 2>&1 | tr ' ' '\n' \
; DEFINE:   | FileCheck %s --match-full-lines --implicit-check-not=-wavecc- --check-prefixes
; RUN: %{clang} -O0 %{back-end} O0
; RUN: %{clang} -O1 %{back-end} O0,O1
; RUN: %{clang} -O3 %{back-end} O0,O1,O2
; RUN: %{link} -plugin-opt=O0 --lto-CGO0 %{back-end} O0
; RUN: %{link} -plugin-opt=O3 --lto-CGO3 %{back-end} O0,O1,O2

; O0:      -amdgpu-lower-module-lds
; O0:      -atomic-expand
; O0-NEXT: -wavecc-AfterLdsLayout
; O1:      -amdgpu-promote-alloca
; O1-NEXT: -wavecc-AfterAllocaPromotion
; O1-NEXT: -wavecc-BeforeOffsetSplitting
; O2:      -separate-const-offset-from-gep
; O2-NEXT: -wavecc-AfterOffsetSplitting
; O2:      -slsr
; O2-NEXT: -wavecc-AfterStrengthReduction
; O2:      -nary-reassociate
; O1:      -wavecc-BeforeDivisionExpansion
; O1:      -amdgpu-codegenprepare
; O1:      -loop-reduce
; O1:      -codegenprepare
; O1-NEXT: -wavecc-BeforeVectoriser
; O2:      -load-store-vectorizer
; O2-NEXT: -wavecc-AfterVectoriser
; O1:      -sink
; O1-NEXT: -wavecc-AfterSinking
; O1-NEXT: -wavecc-AfterAllPasses
; O0:      -amdgpu-unify-divergent-exit-nodes
; O0-NEXT: -wavecc-BeforeCycleHeaders
; O0:      -fix-irreducible
; O0:      -unify-loop-exits
; O0-NEXT: -wavecc-BeforeStructuriser
; O0:      -structurizecfg
; O0:      -amdgpu-annotate-uniform
; O0-NEXT: -wavecc-AfterScalarLoadMarks
; O0:      -stack-protector
; O0-NEXT: -wavecc-BeforeSelection
; O1-NEXT: -wavecc-BeforeCombining
; O0:      -amdgpu-isel
; O0-NEXT: -wavecc-BeforeScalarCopies
; O0:      -si-fix-sgpr-copies
; O0:      -si-i1-copies
; O0-NEXT: -wavecc-AfterSelection
; O0-NEXT: -finalize-isel
; O1:      -wavecc-BeforeMachineSinking
; O1:      -machine-sink
; O1-NEXT: -wavecc-AfterMachineSinking
; O1:      -wavecc-BeforeFolding
; O1-NEXT: -si-fold-operands
; O1-NEXT: -wavecc-AfterFolding
; O1-NEXT: -wavecc-BeforeDppCombining
; O1-NEXT: -gcn-dpp-combine
; O2:      -wavecc-BeforeSdwa
; O2-NEXT: -si-peephole-sdwa
; O2:      -wavecc-BeforeFolding
; O2-NEXT: -si-fold-operands
; O2-NEXT: -wavecc-AfterFolding
; O1:      -rename-independent-subregs
; O1-NEXT: -wavecc-AfterCoalescing
; O1:      -machine-scheduler
; O1-NEXT: -wavecc-AfterScheduling
; O1:      -wavecc-BeforePairing
; O1-NEXT: -gcn-create-vopd
; O0:      -si-memory-legalizer
; O0-NEXT: -wavecc-BeforeWaits
; O0:      -si-insert-waitcnts
; O0-NEXT: -wavecc-AfterWaits
; O1:      -wavecc-BeforeLatePeephole
; O1:      -si-pre-emit-peephole

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @kernel(ptr addrspace(1) %p) {
  store i32 0, ptr addrspace(1) %p
  ret void
}
