// The MODE register: flushed denormals, which division turns off for a while,
// and rounding that changes in mid-kernel.
// RUN: %hip -O2 -fgpu-flush-denormals-to-zero && %run-each

#include "Inputs/harness.h"
#include <cfenv>

float flush(float X) {
  return std::fabs(X) < 0x1p-126f ? std::copysign(0.f, X) : X;
}

/// \p Mode is the hardware's: 1 upward, 2 downward, 3 toward zero.
__device__ double roundedSum(double A, double B, U32 Mode) {
  double Sum;
  asm volatile("s_setreg_b32 hwreg(HW_REG_MODE, 2, 2), %3\n s_nop 1\n"
               "v_add_f64 %0, %1, %2\n"
               "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 0"
               : "=v"(Sum)
               : "v"(A), "v"(B), "s"(Mode));
  return Sum;
}

__attribute__((noinline)) double hostSum(double A, double B, int Mode) {
  volatile double Left = A, Sum;
  std::fesetround(Mode);
  Sum = Left + B;
  std::fesetround(FE_TONEAREST);
  return Sum;
}

int main() {
  EQUAL(float, A + B, flush(flush(A) + flush(B)));
  EQUAL(float, A *B, flush(flush(A) * flush(B)));
  EQUAL(float, A < B, flush(A) < flush(B));
  EQUAL(float, A / B, flush(flush(A) / flush(B)));
  SAME(double, A *B);
  EQUAL(double, roundedSum(A, B, 1) * C, hostSum(A, B, FE_UPWARD) * C);
  EQUAL(double, roundedSum(A, B, 2), hostSum(A, B, FE_DOWNWARD));
  EQUAL(double, roundedSum(A, B, 3), hostSum(A, B, FE_TOWARDZERO));
  return finish();
}
