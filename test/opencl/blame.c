// A comparison finds the pass to blame in a kernel that is built at run time,
// even if only printf shows the difference.
// REQUIRES: full
// RUN: %host %s -o %t
// RUN: %with-status wavecc-compare %t | FileCheck %s
// CHECK: verdict: different
// CHECK: -fno-wavecc-division
// CHECK: status 1

#include "host.h"

int main(void) {
  start();
  // This stands in for a bug in that pass.
  const char *Flags = getenv("WAVECC_RTC_FLAGS");
  int IsRight =
      strstr(Flags, "-fno-wavecc ") || strstr(Flags, "-fno-wavecc-division");
  cl_program Program =
      build("kernel void k(global int *P) { printf(\"%d ms\\n\", N); }",
            IsRight ? "-DN=1" : "-DN=2");
  launch(Queue, kernelOf(Program, "k", NULL), 1);
  OK(clFinish(Queue));
}
