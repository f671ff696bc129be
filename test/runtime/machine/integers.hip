// Integer arithmetic of every width agrees with the host, in the vector ALU and
// in the scalar one.
// RUN: %hip -O3 -fwrapv && %run-each
// RUN: %run-each-simd

#define SAMPLES 4096
#include "Inputs/harness.h"

template <typename T> constexpr int Width = 8 * sizeof(T);
template <typename T> constexpr T least(T A, T B) { return A < B ? A : B; }
template <typename T> constexpr T most(T A, T B) { return A > B ? A : B; }

/// Each term is scrambled, so that no two errors cancel.
template <typename... Terms> constexpr U64 mix(Terms... Values) {
  U64 Hash = 0;
  ((Hash = (Hash ^ Hash >> 31) * 0x9e3779b97f4a7c15 + U64(Values)), ...);
  return Hash;
}

template <typename T> constexpr U64 arithmetic(T A, T B, T C) {
  using U = std::make_unsigned_t<T>;
  T Divisor = B == 0 || B == T(-1) ? 3 : B;
  T Sum = 0, Difference = 0, Product = 0;
  return mix(T(A + B), T(A - B), T(A + B + C), T(A * B), T(A * B + C),
             T(A / Divisor), T(A % Divisor), T(A / 7), T(A * 8 + C),
             __builtin_add_overflow(A, C, &Sum),
             __builtin_sub_overflow(C, B, &Difference),
             __builtin_mul_overflow(B, C, &Product), Sum, Difference, Product,
             A < 0 ? U(-A) : U(A));
}

template <typename T> constexpr U64 logic(T A, T B, T C) {
  using U = std::make_unsigned_t<T>;
  int N = U(B) % Width<T>;
  return mix(T(A & B), T(A | B | C), T(A ^ B ^ C), T(~(A ^ C)), T(A & ~B),
             T((A & B) | (~A & C)), T(U(A) << N), T(A >> N), T(A >> 3 & 31),
             T(U(A) << N | U(A) >> (-N & (Width<T> - 1))), T(U(A) << 5 | C),
             __builtin_popcountg(U(A)), __builtin_clzg(U(A), -1),
             __builtin_ctzg(U(A), -1), __builtin_bitreverse32(A),
             __builtin_bswap32(A), I8(A >> 2), I16(B));
}

template <typename T> constexpr U64 order(T A, T B, T C) {
  return mix(A<B, A <= C, A == B, B != C, B> C, C >= A, least(A, B), most(B, C),
             least(least(A, C), T(B + 1)), most(most(A, C), T(B + 1)),
             least(most(A, T(5)), T(100)), most(least(A, B), C), A > 9 ? B : C);
}

/// Makes a value uniform, which sends its arithmetic to the scalar ALU.
template <typename T> __device__ T fromLane(T Value, int Lane) {
  return T(U32(__builtin_amdgcn_readlane(U32(Value), Lane)) |
           U64(__builtin_amdgcn_readlane(U64(Value) >> 32, Lane)) << 32);
}

template <typename T> __device__ U64 onScalarUnit(T A, T B, T C) {
  U64 Result = 0;
  for (U64 Lanes = __ballot(1); Lanes; Lanes &= Lanes - 1) {
    int Lane = __builtin_ctzll(Lanes);
    T X = fromLane(A, Lane), Y = fromLane(B, Lane), Z = fromLane(C, Lane);
    U64 Value = mix(arithmetic(X, Y, Z), logic(X, Y, Z), order(X, Y, Z));
    Result = __lane_id() == Lane ? Value : Result;
  }
  return Result;
}

/// Vector instructions with a scalar operand.
template <typename T> __device__ U64 withScalarOperand(T A, T B, T C) {
  U64 Result = 0;
  for (U64 Lanes = __ballot(1); Lanes; Lanes &= Lanes - 1) {
    int Lane = __builtin_ctzll(Lanes);
    T X = fromLane(A, Lane), Y = fromLane(B, Lane);
    U64 Value = mix(logic(X, B, C), arithmetic(A, Y, C), order(X, B, C));
    asm volatile("" : "+v"(Value));
    Result = __lane_id() == Lane ? Value : Result;
  }
  return Result;
}

template <typename T> void testType() {
  SAME(T, arithmetic(A, B, C));
  SAME(T, logic(A, B, C));
  SAME(T, order(A, B, C));
  SAME(T, T(__builtin_elementwise_add_sat(A, B) ^
            __builtin_elementwise_sub_sat(A, C)));
  EQUAL(T, withScalarOperand(A, B, C),
        mix(logic(A, B, C), arithmetic(A, B, C), order(A, B, C)));
  if constexpr (sizeof(T) >= 4)
    EQUAL(T, onScalarUnit(A, B, C),
          mix(arithmetic(A, B, C), logic(A, B, C), order(A, B, C)));
}

/// Packed instructions, SDWA and byte permutes.
template <typename Element> constexpr U64 packed(U32 A, U32 B, U32 C) {
  using V [[clang::ext_vector_type(4 / sizeof(Element))]] = Element;
  V X = __builtin_bit_cast(V, A), Y = __builtin_bit_cast(V, B),
    Z = __builtin_bit_cast(V, C);
  auto Bits = [](V Value) { return __builtin_bit_cast(U32, Value); };
  V Swapped = X;
  Swapped.xy = Y.yx;
  return mix(Bits(X + Y), Bits(X - Swapped), Bits(X * Y + Z), Bits(X * V(3)),
             Bits(X << (Y & V(7))), Bits(X >> (Z & V(7))), Bits(X < Y ? X : Y),
             Bits(X > Z ? X : Z), Bits(__builtin_elementwise_add_sat(X, Y)),
             Bits(__builtin_elementwise_sub_sat(X, Z)), X.y * Z.x + Y.y);
}

constexpr I32 signed24(I32 X) { return I32(U32(X) << 8) >> 8; }

int main() {
  testType<U8>();
  testType<I8>();
  testType<U16>();
  testType<I16>();
  testType<U32>();
  testType<I32>();
  testType<U64>();
  testType<I64>();
  SAME(U32, mix(packed<U16>(A, B, C), packed<I16>(A, B, C)));
  SAME(U32, mix(packed<U8>(A, B, C), packed<I8>(A, B, C)));
  SAME(I32, mix(I64(A) * B + C, U64(U32(A)) * U32(C) >> 32,
                I64(signed24(A)) * signed24(B), signed24(A) * signed24(C) + B,
                U64(A & 0xffffff) * (B & 0xffffff)));
  SAME(U64, U64((__uint128_t(A) * B + (__uint128_t(C) << 40)) >> 64));
  return finish();
}
