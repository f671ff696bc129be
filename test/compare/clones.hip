// A kernel and its clones make one row, which says what ran.

// RUN: %compare %s --json=%t.json --html=%t.html \
// RUN:   | FileCheck %s --implicit-check-not=.wavecc.
// RUN: %compare %s -fgpu-rdc | FileCheck %s
// CHECK-DAG: spread (4 launches: 3 of clone 64x1x1, 1 of the original)
// CHECK-DAG: always (1 launch of clone 64x1x1)
// CHECK-DAG: never (1 launch of the original)
// CHECK:     all kernels (6 launches)
// CHECK:     verdict: same

// The row has the code of the clone, and the launches of both.
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// JSON:      "findings"
// JSON:      "display_name": "spread",
// JSON:      "wavecc": {
// JSON-NEXT: "code": {
// JSON-NEXT: "instructions": [[#LENGTH:]],
// JSON:      "launches": 4,
// JSON-NEXT: "waves": 4,
// JSON-NEXT: "instructions": [[#SUM:]],
// JSON:      "variant": "64x1x1",
// JSON-NEXT: "code": {
// JSON-NEXT: "instructions": [[#LENGTH]],
// JSON:      "launches": 3,
// JSON-NEXT: "waves": 3,
// JSON-NEXT: "instructions": [[#OF_CLONE:]],
// JSON:      "variant": "",
// JSON:      "launches": 1,
// JSON-NEXT: "waves": 1,
// JSON-NEXT: "instructions": [[#SUM - OF_CLONE]],

// The page lists the code that ran, and no other.
// RUN: FileCheck %s --check-prefix=HTML < %t.html
// HTML:     >spread</a> <span class=faint>4 launches: 3 of clone 64x1x1, 1 of
// HTML:     <code>spread</code> <span class=faint>clone 64x1x1:
// HTML:     <code>spread</code> <span class=faint>the original:
// HTML:     <code>always</code> <span class=faint>clone 64x1x1:
// HTML-NOT: <code>always</code>
// HTML:     <code>never</code> <span class=faint>the original:
// HTML-NOT: <details

// RUN: %compare --static %s --html=%t.html | FileCheck %s --check-prefix=STATIC
// STATIC:      spread [[#STOCK:]] ->
// STATIC-NEXT: clone 64x1x1_coarse4 [[#STOCK]] ->
// STATIC-NEXT: clone 64x1x1 [[#STOCK]] ->
// STATIC-NEXT: always
// STATIC-COUNT-2: clone 64x1x1
// STATIC-NEXT: never
// STATIC-COUNT-2: clone 64x1x1
// STATIC-NEXT: all kernels [[#STOCK + STOCK + STOCK]] ->
// RUN: FileCheck %s --check-prefix=PAGE < %t.html
// PAGE: <tr><th>wavecc<td>{{.*}}<tr><th>clone 64x1x1<td>
// PAGE: <code>spread</code> <span class=faint>the original:
// PAGE: <code>spread</code> <span class=faint>clone 64x1x1:
// RUN: %compare --static %s -flto | FileCheck %s --check-prefix=STATIC
// RUN: echo 'int onlyOnHost;' > %t.hip
// RUN: %compare --static %t.hip | FileCheck %s --check-prefix=NONE
// NONE: gfx942: the sources have no kernels

// The first launch runs the original, so the second is the first to differ.
// RUN: env WRONG_PASS=launch WRONG_FROM=1001 WRONG_TO=1002 \
// RUN:   %with-status %compare %wrong-pass %s | FileCheck %s --check-prefix=WRONG
// WRONG: verdict: different
// WRONG: launch: 2, of spread
// WRONG: pass: launch
// WRONG: With -fno-wavecc-launch the difference is gone.
// WRONG: status 1

#include "tiny-hip.h"

// A clone's guard wants a stride that is not negative.
#define KERNEL(NAME)                                                           \
  static __global__ void NAME(int *Out, int Stride) {                          \
    Out[(long)thread() * Stride + __builtin_amdgcn_workitem_id_y()] +=         \
        thread() * 1001;                                                       \
  }
KERNEL(spread)
KERNEL(always)
KERNEL(never)

int main(int Count, char **) {
  int *Middle = allocate<int>(512) + 256;
  for (int Stride : (int[]){-1, 1, 2, 3})
    spread<<<1, 64>>>(Middle, Stride);
  always<<<1, 64>>>(Middle, Count);
  never<<<1, 64>>>(Middle, -Count);
  return hipDeviceSynchronize();
}
