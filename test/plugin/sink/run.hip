// RUN: %build-program
// RUN: grep -q 'moved to the paths that use it' %t.remarks
// RUN: %run-program

#include <hip/hip_runtime.h>

#include "cases.h"

static BOTH __forceinline__ uint32_t costly(uint32_t X, uint32_t Y) {
  return (uint64_t(X) << 20 | 1) / (Y | 1) % (X | 3);
}

CASE(usesInSeveralBranches) {
  uint32_t E = costly(Own[0], Own[1]);
  if (Own[2] % 8 == 1)
    Own[3] = E;
  else if (Own[2] % 8 > 5)
    Own[4 + Own[5] % 4] += E;
}

CASE(inputIsOverwritten) {
  uint32_t E = costly(Own[0], Own[1]);
  Own[Own[2] % 3] = 5;
  if (Own[3] & 1)
    Own[4] = E;
  else if (Own[3] & 2)
    Own[5 + T % 2] = E + 1;
}

CASE(pastEarlyExits) {
  uint32_t E = costly(Own[0], Own[1]);
  if (Own[2] & 1)
    return;
  for (unsigned I = 0; I < Own[3] % 8; ++I)
    if (Own[I] == 127)
      return;
  Own[4] = E;
}

CASE(nestedLoopsWithBreaks) {
  uint32_t Sum = 0, Before = costly(Own[30], Own[31]);
  for (unsigned I = 0; I < Own[0] % 7; ++I) {
    uint32_t Outer = costly(Own[I + 1], Sum);
    unsigned J = 0;
    for (; J < Own[I] % 9; ++J) {
      uint32_t Inner = costly(Own[I + J], J);
      if (Own[J + 8] % 5 == 0)
        break;
      if (Own[J + 9] % 7 == 1) {
        Sum += Inner;
        break;
      }
      if (Own[J + 10] % 11 == 2) {
        Own[28] = Inner + Outer;
        return;
      }
      if (Own[J + 11] & 16)
        Sum ^= Inner;
    }
    if (J == 2)
      break;
    if (J > 3)
      Sum += Outer;
  }
  Own[29] = Sum & 4 ? Sum : Sum + Before;
}

// Each lane needs the value of the iteration in which it left.
CASE(outOfDivergentLoop) {
  uint32_t E = 0;
  unsigned I = 0;
  for (;; ++I) {
    E = costly(I, 7 * I + 1) + Own[I];
    if (Own[I] % 4 == 0 || I == 19)
      break;
  }
  if (Own[30] & 1)
    Own[31] = E;
}

CASE(conditionalWork) {
  uint32_t E = Own[0];
  if (E & 1)
    E = costly(E, Own[1]);
  switch (Own[2] % 6) {
  case 0:
    Own[3] = E;
    break;
  case 3:
    Own[4] ^= E;
    break;
  default:
    Own[5] = 1;
  }
}

int main() { return !allCasesPass(); }
