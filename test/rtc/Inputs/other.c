/* Stands for ROCm's libhiprtc. */
#include <stdio.h>

int hiprtcCreateProgram(void) {
  puts("the other hipRTC");
  return 1;
}
