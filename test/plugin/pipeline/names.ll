; What each name runs in opt: its steps, once each and in order.

; RUN: grep '^; CHECK' %s | cut -d ' ' -f 3 > %t.names
; RUN: sh -c 'for NAME in $(cat $0); do echo $NAME $(%opt -passes=$NAME -print-pipeline-passes \
; RUN:   -disable-pipeline-verification %s | grep -o ";[A-Za-z]*>" | tr -d ";>"); done' %t.names \
; RUN:   | FileCheck %s --match-full-lines

; CHECK: wavecc-prepare markFunctions lowerSharedInitialisers
; CHECK: wavecc-idioms replaceIdioms decideAllCopies
; CHECK: wavecc-restrict findRestrictMembers scopeRestrictMembers
; CHECK: wavecc-launch cloneKernels limitIds foldBlockShape lowerShields unclampCounters finishClones shareWaveValues foldFullWaves
; CHECK: wavecc-aggregates forwardArguments splitChoices promoteAggregates
; CHECK: wavecc-address-spaces cloneHelpers resolveSpaces reportFlatAccesses
; CHECK: wavecc-no-overlap separateBuffers
; CHECK: wavecc-coarsen coarsenClones
; CHECK: wavecc-guarded-loads gatherGuardedLoads
; CHECK: wavecc-lds-layout layOutLds layOutRemainingLds
; CHECK: wavecc-block-order orderBlocks
; CHECK: wavecc-unroll unrollLoops
; CHECK: wavecc-atomics combineAtomics
; CHECK: wavecc-shuffles replaceShuffles
; CHECK: wavecc-offsets chainAddresses shareBases versionLoads pinVariables
; CHECK: wavecc-cluster clusterLoads
; CHECK: wavecc-division rewriteDivisions
; CHECK: wavecc-scalar-bases markGlobalIds useScalarBases
; CHECK: wavecc-sink changeNothing
; CHECK: wavecc-indices fuseIndices
; CHECK: wavecc-powers replaceSquares
; CHECK: wavecc-halves roundBfloats flattenHalfExtrema
; CHECK: wavecc-float-division divideFloats
; CHECK: wavecc-bytes packByteLanes indexPackedVectors formDotProducts
; CHECK: wavecc-wide-integers chainCarries splitRotations
; CHECK: wavecc-repair-required-sizes repairRequiredSizes
; CHECK: wavecc-repair-wave-sums repairWaveSums
; CHECK: wavecc-repair-shared-initialisers lowerSharedInitialisers
; CHECK: wavecc-repair-tag-tests repairTagTests
; CHECK: wavecc-repair-lds-scopes repairLdsScopes
; CHECK: wavecc-repair-insertions repairInsertions
; CHECK: wavecc-repair-else-values repairElseValues
; CHECK: wavecc-repair-scalar-operands pinScalarOperands
; CHECK: wavecc-repair-stale-loads repairStaleLoads

; A repair of machine code has no name there.
; RUN: not %opt -passes=wavecc-repair-traps %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: unknown pass name 'wavecc-repair-traps'
