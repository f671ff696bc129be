// A wrong transform is caught, located, and blamed on the pass it belongs to.

// RUN: env WRONG_PASS=offsets WRONG_FROM=1001 WRONG_TO=1002 \
// RUN:   %with-status %compare %wrong-pass %s --json=%t.json --html=%t.html \
// RUN:   | FileCheck %s
// CHECK:      verdict: different
// CHECK:      launch: 2, of scale
// CHECK-NEXT: buffer: device allocation #2, 256 bytes, reached through argument 2
// CHECK-NEXT: element: 40 (byte 160) is the first of 24 to differ, among 64 of type int
// CHECK-NEXT: stock: 40040
// CHECK-NEXT: wavecc: 40080
// CHECK-NEXT: pass: offsets
// CHECK:      With -fno-wavecc-offsets the difference is gone.
// CHECK:      status 1

// RUN: FileCheck %s --check-prefix=JSON < %t.json
// JSON:      "verdict": "different"
// JSON:      "in": "buffer",
// JSON-NEXT: "launch": 2,
// JSON-NEXT: "kernel": "_Z5scalePKiPi",
// JSON:      "index": 40,
// JSON:      "pass": "offsets"
// RUN: FileCheck %s --check-prefix=HTML < %t.html
// HTML: <strong>different</strong>
// HTML: <dt>pass</dt><dd>offsets</dd>

// The advice works.
// RUN: env WRONG_PASS=offsets WRONG_FROM=1001 WRONG_TO=1002 \
// RUN:   %compare %wrong-pass %s -fno-wavecc-offsets | FileCheck %s --check-prefix=OFF
// OFF: verdict: same

// The last pass of the pipeline makes an access go astray.
// RUN: env WRONG_PASS=sink WRONG_FROM=63 WRONG_TO=100000 \
// RUN:   %with-status %compare %wrong-pass %s | FileCheck %s --check-prefix=FAULT
// FAULT:      verdict: different
// FAULT:      launch: 1, of fill
// FAULT-NEXT: stock: exit status 0
// FAULT:      pass: sink
// FAULT:      status 1

#include "tiny-hip.h"

__global__ void fill(int *Out) { Out[63 - thread()] = 63 - thread(); }

__global__ void scale(const int *In, int *Out) {
  Out[thread()] = thread() < 40 ? 0 : In[thread()] * 1001;
}

int main() {
  int *In = allocate<int>(64), *Out = allocate<int>(64);
  fill<<<1, 64>>>(In);
  scale<<<1, 64>>>(In, Out);
  return hipDeviceSynchronize();
}
