// RUN: %build-program
// RUN: %run-program
// RUN: not grep -E '"(scratch|lds)_bytes": ?[1-9]' %t.stats

#include <hip/hip_runtime.h>

#include "cases.h"

using Pun [[gnu::may_alias, gnu::aligned(1)]] = uint64_t;

CASE(straddlesNestedFields) {
  struct {
    char Tag;
    struct {
      uint32_t A, B;
    } V;
  } S;
  S.Tag = Own[0];
  *reinterpret_cast<Pun *>(&S.V) = Own[1] * 0x100000003U;
  uint64_t Word = *reinterpret_cast<Pun *>(&S);
  Own[2] = (Word & 0xff) + (Word >> 32) + S.V.B;
}

CASE(slidingWindow) {
  uint16_t A[7];
  for (unsigned I = 0; I < 7; ++I)
    A[I] = Own[I];
  for (unsigned I = 0; I < 3; ++I)
    *reinterpret_cast<Pun *>(A + I + 1) += *reinterpret_cast<Pun *>(A + I);
  __builtin_memcpy(Own, A, sizeof A);
}

CASE(bytesOfUnion) {
  union {
    uint32_t Whole[3];
    uint8_t Bytes[12];
  } U;
  U.Whole[0] = Own[0], U.Whole[1] = Own[1], U.Whole[2] = Own[2];
  U.Bytes[Own[3] % 12] = 0x5a;
  Own[4] = U.Whole[0] ^ U.Whole[1] ^ U.Whole[2] ^ U.Bytes[Own[5] % 12];
}

struct Padded {
  uint8_t Small;
  uint32_t Large;
  uint16_t Middle;
};

CASE(paddingIsCopied) {
  Padded P[3];
  __builtin_memcpy(P, Own, sizeof P);
  P[Own[10] % 3].Small = 1;
  __builtin_memcpy(Own + 12, &P[Own[11] % 3], sizeof(Padded));
}

CASE(sortedInsertion) {
  struct Hit {
    float Distance;
    uint32_t Id;
  } Best[4];
  for (Hit &H : Best)
    H = {1e9, 0};
  for (unsigned I = 0; I < 8 + Own[0] % 8; ++I) {
    Hit New{float(Own[I] % 1000), I};
    int J = 3;
    if (New.Distance >= Best[J].Distance)
      continue;
    for (; J > 0 && Best[J - 1].Distance > New.Distance; --J)
      Best[J] = Best[J - 1];
    Best[J] = New;
  }
  for (unsigned I = 0; I < 4; ++I)
    Own[20 + I] = Best[I].Id;
}

CASE(smallStack) {
  struct Frame {
    uint64_t Key;
    uint16_t Depth;
    bool Open;
  } Stack[6];
  unsigned Top = 0;
  for (unsigned I = 0; I < Own[0] % 24; ++I)
    if (Top < 6 && Own[I] & 4)
      Stack[Top++] = {Own[I] * 0x10001ULL, uint16_t(I), bool(Own[I] & 8)};
    else if (Top > 0) {
      const Frame &Last = Stack[--Top];
      Own[30] += Last.Open ? (Last.Key >> 9) + Last.Depth : 0;
    }
}

CASE(arrayInsideStruct) {
  struct {
    double Scale;
    uint32_t Counts[2][3];
  } S = {0.5, {}};
  for (unsigned I = 0; I < Own[0] % 16; ++I)
    ++S.Counts[Own[I] & 1][Own[I + 1] % 3];
  Own[20] = S.Counts[Own[21] & 1][2] * 8 * S.Scale;
}

CASE(swappedArrays) {
  uint32_t A[4], B[4] = {};
  __builtin_memcpy(A, Own, sizeof A);
  uint32_t *From = A, *To = B;
  for (unsigned Round = 0; Round < Own[5] % 5; ++Round) {
    for (unsigned I = 0; I < 4; ++I)
      To[I] = From[I] + 3 * From[(I + 1) & 3];
    uint32_t *Old = From;
    From = To;
    To = Old;
  }
  Own[6] = From[Own[7] & 3];
}

CASE(choiceOfThree) {
  uint32_t A[2] = {Own[0], Own[1]}, B[3] = {Own[2], Own[3], Own[4]}, C[4] = {};
  uint32_t *P = Own[5] & 1 ? A : Own[5] & 2 ? B : C;
  P[Own[6] & 1] += 9;
  Own[7] = A[0] + 2 * A[1] + 3 * B[0] + 4 * B[1] + 5 * B[2] + 6 * C[1];
}

CASE(choiceOfLongArrays) {
  uint32_t A[13], B[13];
  for (unsigned I = 0; I < 13; ++I)
    A[I] = Own[I] * 3, B[I] = Own[I] + I;
  Own[20] = (Own[21] & 1 ? A : B)[Own[22] % 13];
}

CASE(localOrGlobal) {
  const Padded Zero{};
  const auto *Far = reinterpret_cast<const Padded *>(Own) + Own[0] % 64;
  bool IsInside = Own[0] % 64 < 8;
  Padded Either;
  __builtin_memcpy(&Either, IsInside ? Far : &Zero, sizeof Either);
  Own[30] = Either.Large + Either.Middle;
}

CASE(pointerWalk) {
  Padded P[3] = {{1, Own[0], 2}, {3, Own[1], 4}, {5, Own[2], 6}};
  for (Padded *At = P + Own[3] % 3; At != P + 3; ++At)
    Own[4] += At->Small * At->Large + At->Middle;
}

struct Table {
  uint32_t *Out;
  struct Row {
    uint32_t Values[40];
  } Rows[3];
  BOTH __attribute__((noinline)) uint32_t at(unsigned I) const {
    return Rows[I % 3].Values[I % 40];
  }
};

OUT_OF_LINE uint32_t last(const Table::Row &R) { return R.Values[39]; }
OUT_OF_LINE uint32_t byValue(Table Copy, unsigned I) {
  return Copy.Rows[2].Values[I % 40];
}

__global__ void readsArgument(int, Table A, Table B) {
  unsigned T = threadIdx.x;
  const Table &Either = T & 1 ? A : B;
  A.Out[T] = byValue(A, T) + A.at(T) + last(B.Rows[T % 3]) +
             Either.Rows[1].Values[T % 40];
}

static bool readsArgumentInPlace() {
  Table A, B;
  for (Table *Each : {&A, &B})
    for (Table::Row &R : Each->Rows)
      for (uint32_t &Value : R.Values)
        Value = noise();
  if (hipMallocManaged(&A.Out, Threads * 4) != hipSuccess)
    return false;
  readsArgument<<<1, Threads>>>(0, A, B);
  bool Right = hipDeviceSynchronize() == hipSuccess;
  for (unsigned T = 0; T < Threads; ++T)
    Right &= A.Out[T] == byValue(A, T) + A.at(T) + last(B.Rows[T % 3]) +
                             (T & 1 ? A : B).Rows[1].Values[T % 40];
  return Right;
}

int main() { return !(allCasesPass() && readsArgumentInPlace()); }
