// RUN: %build-program
// RUN: grep -q 'a scalar base and a 32-bit offset' %t.remarks
// RUN: %run-program

#include <hip/hip_runtime.h>

#include "cases.h"

#ifdef __HIP_DEVICE_COMPILE__
#define ZERO blockIdx.x
#else
#define ZERO 0U
#endif

CASE(rowsInALoop) {
  uint32_t Sum = 0;
  const uint32_t *Row = Own + ZERO;
#pragma nounroll
  for (unsigned I = 0; I < Own[31] % 9; ++I, Row += ZERO + 3)
    Sum += *Row * I;
  Own[30] = Sum;
}

// After the loop each lane has the pointer of the iteration in which it left.
CASE(pointerAfterLoop) {
  uint32_t *At = Own;
#pragma nounroll
  while (*At % 3 != 0 && At < Own + 20)
    At += ZERO + 2;
  At[1] = 77;
}

CASE(negativeLanePart) {
  uint32_t *Middle = Own + 16 + ZERO;
  for (unsigned I = 0; I < 4; ++I)
    Middle[int8_t(Own[I]) / 16 - long(ZERO) * I] += I;
}

constexpr int64_t GiB = int64_t(1) << 30;

/// The lanes lie Stride bytes apart, which may add up to more than 4 GiB.
template <int64_t Stride>
__global__ __launch_bounds__(64) void spread(char *Bytes, int64_t Row,
                                             int Rows) {
  char *At = Bytes + Stride * int64_t(threadIdx.x);
#pragma nounroll
  for (int I = 0; I < Rows; ++I, At += Row)
    *At = char(threadIdx.x + I + 1);
}

template <int64_t Stride> static bool spreads(char *Start, int64_t Row) {
  spread<Stride><<<1, 64>>>(Start, Row, 3);
  bool Right = hipDeviceSynchronize() == hipSuccess;
  for (int Lane = 0; Lane < 64; ++Lane)
    for (int I = 0; I < 3; ++I)
      Right &= Start[Stride * Lane + Row * I] == Lane + I + 1;
  return Right;
}

int main() {
  char *Bytes = nullptr;
  return !(allCasesPass() && hipMallocManaged(&Bytes, 12 * GiB) == hipSuccess &&
           spreads<GiB / 16>(Bytes + 1, 3 * GiB + 1) &&
           spreads<-16>(Bytes + 11 * GiB + 8, -3 * GiB - 1) &&
           spreads<GiB / 8>(Bytes + 16, 1));
}
