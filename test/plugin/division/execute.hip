// Every sequence gives the host's quotient and remainder at the edges of its
// range, and a divisor of zero that is never used does no harm.
//
// RUN: wavecc -O2 -nogpuinc -nogpulib -I %root/test/compare/Inputs %s -o %t \
// RUN:   --offload-arch=gfx942,gfx1100 -fverify-intermediate-code \
// RUN:   -Rpass=wavecc-division 2>&1 | FileCheck %s
// RUN: wavecc-run --arch=gfx942 %t
// RUN: wavecc-run --arch=gfx1100 %t
//
// CHECK-DAG: single-precision reciprocal [
// CHECK-DAG: double-precision reciprocal [
// CHECK-DAG: fixed-point reciprocal [
// CHECK-DAG: from outside the loop while its operands fit in 32 bits
// CHECK-DAG: fixed-point reciprocal from outside the loop [

#include "tiny-hip.h"

using U64 = unsigned long long;
using I64 = long long;

constexpr int Count = 96, Threads = 48, Forms = 5;

template <typename T> struct Table {
  T Divisors[Count], Dividends[Count];
  T Quotients[Forms][Count], Remainders[Forms][Count];
};

/// Gives a dividend a range that the compiler knows.
template <typename T, int Bits> constexpr T narrow(T X) {
  constexpr int Unused = sizeof(T) * 8 - Bits;
  return T(U64(X) << Unused) >> Unused;
}

template <typename T> constexpr bool isDefined(T X, T D) {
  return D != 0 &&
         (T(-1) > 0 || D != T(-1) || X != T(U64(1) << (sizeof(T) * 8 - 1)));
}

/// One block for each divisor, and a partial wave at the end of each block.
template <typename T, int Bits> __global__ void divide(Table<T> *Tables) {
  Table<T> &Own = Tables[block()];
  T Shared = Own.Divisors[0];
  auto Both = [&](int Form, int I, T X, T D) {
    if (isDefined(X, D)) {
      Own.Quotients[Form][I] = X / D;
      Own.Remainders[Form][I] = X % D;
    }
  };
  auto Dividend = [&](int I) { return narrow<T, Bits>(Own.Dividends[I]); };
  int Lane = thread();
  Both(0, Lane, Dividend(Lane), Shared);
  Both(1, Lane, Dividend(Lane), Own.Divisors[Lane]);
#pragma nounroll
  for (int I = Lane; I < Count; I += Threads)
    Both(2, I, Dividend(I), Shared);
#pragma nounroll
  for (int I = 0; I < Count; ++I)
    Both(3, I, Dividend(I), Shared);
#pragma nounroll
  for (int I = Lane; I < Count; I += Threads)
    if (T X = Dividend(I), D = Own.Divisors[Lane]; isDefined(X, D))
      Own.Remainders[4][I] = X % D;
}

static U64 nextRandom() {
  static U64 State = 1;
  State = State * 6364136223846793005 + 1442695040888963407;
  return State ^ State >> 32;
}

/// Powers of two with their neighbours, then numbers of every length.
template <typename T> static T divisorOf(int N) {
  constexpr int Width = sizeof(T) * 8;
  U64 Size = N < 6 * Width ? (U64(1) << N / 6) + N / 2 % 3 - 1
                           : nextRandom() >> (64 - Width) >> N / 2 % Width;
  return N % 2 ? -Size : Size;
}

/// Mostly multiples of D and their neighbours, where an error would first show.
template <typename T, int Bits> static T dividendOf(int I, T D) {
  U64 Half = U64(1) << (Bits - 1);
  U64 Edges[] = {0, 1, ~0ull, Half, Half - 1, Half + 1, 0xffffffff, 1ull << 32};
  T X = narrow<T, Bits>(I < 32 ? Edges[I / 4] : nextRandom() >> I % 3 * 16);
  return I % 4 && isDefined(X, D) ? U64(X) - X % D + I % 4 - 2 : X;
}

template <typename T, int Bits = sizeof(T) * 8> static int countErrors() {
  constexpr int Blocks = sizeof(T) * 8 * 10;
  static Table<T> Tables[Blocks];
  for (int N = 0; N < Blocks; ++N)
    for (int I = 0; I < Count; ++I) {
      Tables[N].Divisors[I] = divisorOf<T>((N + I * 7) % Blocks);
      Tables[N].Dividends[I] = dividendOf<T, Bits>(I, Tables[N].Divisors[0]);
    }
  auto *Device = allocate<Table<T>>(Blocks);
  hipMemcpy(Device, Tables, sizeof(Tables), DefaultDirection);
  divide<T, Bits><<<Blocks, Threads>>>(Device);
  hipMemcpy(Tables, Device, sizeof(Tables), DefaultDirection);

  int Errors = 0;
  for (Table<T> &Own : Tables)
    for (int Form = 0; Form < Forms; ++Form)
      for (int I = 0; I < (Form < 2 ? Threads : Count); ++I) {
        T X = narrow<T, Bits>(Own.Dividends[I]);
        T D = Own.Divisors[Form == 1 || Form == 4 ? I % Threads : 0];
        T Quotient = isDefined(X, D) && Form != 4 ? X / D : 0;
        T Remainder = isDefined(X, D) ? X % D : 0;
        if ((Own.Quotients[Form][I] != Quotient ||
             Own.Remainders[Form][I] != Remainder) &&
            ++Errors < 4)
          printf("%s, form %d: %llx by %llx\n", __PRETTY_FUNCTION__, Form,
                 U64(X), U64(D));
      }
  return Errors;
}

int main() {
  int Errors = countErrors<unsigned>() + countErrors<int>() +
               countErrors<unsigned, 31>() + countErrors<unsigned, 24>() +
               countErrors<unsigned, 19>() + countErrors<int, 20>() +
               countErrors<U64>() + countErrors<I64>() +
               countErrors<U64, 32>() + countErrors<I64, 32>() +
               countErrors<short>() + countErrors<unsigned char>();
  return Errors != 0;
}
