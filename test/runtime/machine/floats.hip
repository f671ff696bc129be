// IEEE operations agree with the host bit for bit, denormals included, and the
// device library's functions keep their accuracy.
// RUN: %hip -O3 -Xarch_host -fexcess-precision=16 && %run-each
// RUN: %run-each-simd

#define SAMPLES 65536
#include "Inputs/harness.h"

template <typename T> constexpr T saturate(T X) {
  return X > 0 ? (X < 1 ? X : T(1)) : T(0);
}

template <typename T> constexpr U32 comparisons(T A, T B) {
  return (A < B) | (A <= B) << 1 | (A == B) << 2 | !(A > B) << 3 |
         !(A >= B) << 4 | __builtin_islessgreater(A, B) << 5 |
         __builtin_isunordered(A, B) << 6 | __builtin_isfpclass(A, 0x155) << 7 |
         __builtin_isfpclass(A, 0x0cf) << 8 |
         __builtin_isfpclass(B, 0x23a) << 9;
}

template <typename Integer, typename T>
constexpr Integer convert(T X, T Limit) {
  return X < Limit && X > (std::is_signed_v<Integer> ? -Limit : T(-1))
             ? Integer(X)
             : 0;
}

template <typename T> void testType() {
  SAME(T, T(A + B));
  SAME(T, T(-A - __builtin_elementwise_abs(B)));
  SAME(T, T(A * B));
  SAME(T, T(A / B));
  SAME(T, __builtin_elementwise_sqrt(A));
  SAME(T, __builtin_elementwise_floor(A));
  SAME(T, __builtin_elementwise_ceil(A));
  SAME(T, __builtin_elementwise_trunc(A));
  SAME(T, __builtin_elementwise_roundeven(A));
  SAME(T, __builtin_elementwise_minimumnum(A, B));
  SAME(T, __builtin_elementwise_maximumnum(
              __builtin_elementwise_maximumnum(A, B), C));
  SAME(T, comparisons(A, B));
  SAME(T, convert<I32>(A, T(0x1p31)) ^ convert<U32>(B, T(0x1p32)) ^
              convert<I16>(C, T(0x1p15)));
  SAME(I32, T(A));
  SAME(U32, T(A));
  EQUAL(T,
        T(__builtin_elementwise_minnum(
              __builtin_elementwise_maxnum(T(A * B), T(0)), T(1)) +
          T(0)),
        saturate(T(A * B)));
}

template <typename T> void testWideType() {
  testType<T>();
  SAME(T, __builtin_elementwise_fma(A, B, -C));
  SAME(T, __builtin_elementwise_fma(A, B, -(A * B)));
  SAME(T, convert<I64>(A, T(0x1p63)) ^ convert<U64>(B, T(0x1p64)));
  SAME(I64, T(A));
  SAME(U64, T(A));
  SAME(T, F16(A));
  SAME(F16, T(A));
  SAME(T, std::ldexp(A, convert<I32>(B, T(4000))));
  SAME(T, [=] {
    int Exponent = 0;
    T Mantissa = std::frexp(A, &Exponent);
    return std::isfinite(A) ? Mantissa + 4 * Exponent : A;
  }());
  SAME(T, std::fmod(A, B));
  NEAR(T, 2, std::exp(A), T(expl(A)));
  NEAR(T, 2, std::exp2(A), T(exp2l(A)));
  NEAR(T, 3, std::log(A), T(logl(A)));
  NEAR(T, 2, std::sin(A), T(sinl(A)));
  NEAR(T, 2, std::cos(A), T(cosl(A)));
  NEAR(T, 2, std::pow(A, B), T(powl(A, B)));
  NEAR(T, 3, std::atan2(A, B), T(atan2l(A, B)));
  NEAR(T, 2, std::cbrt(A), T(cbrtl(A)));
}

template <typename T> __host__ __device__ auto packed(T A, T B, T C) {
  using V [[clang::ext_vector_type(2)]] = T;
  V X = {A, B}, Y = {C, A};
  V Z = (X.yx * -Y + V(T(2))) * V{T(1), T(0.5)} - X.xx;
  return T(Z.x / Z.y);
}

float flush(float X) {
  return std::fabs(X) < 0x1p-126f ? std::copysign(0.f, X) : X;
}
long double radians(float Turns) {
  return 2 * M_PIl * std::remainder(Turns, 1.f);
}

int main() {
  testType<F16>();
  testWideType<float>();
  testWideType<double>();
  SAME(double, float(A));
  SAME(float, double(A));
  SAME(float, packed(A, B, C));
  SAME(F16, packed(A, B, C));
  EQUAL(F16, __builtin_fmaf16(A, B, C), F16(double(A) * B + C));
  SAME(F16, __builtin_fmaf(A, -float(B), __builtin_fabsf(C)));
  SAME(F16, __builtin_fmaf(A, B, 2));
  NEAR(float, 1, rsqrtf(A), float(1 / sqrtl(A)));
  NEAR(double, 1, rsqrt(A), double(1 / sqrtl(A)));
  EQUAL(float, __builtin_amdgcn_rcpf(A), flush(1 / flush(A)));
  NEAR(float, 1, __builtin_amdgcn_logf(A), float(log2l(flush(A))));
  NEAR(float, 1, __builtin_amdgcn_sinf(A) + 4, float(sinl(radians(A))) + 4);
  NEAR(float, 1, __builtin_amdgcn_cosf(A) + 4, float(cosl(radians(A))) + 4);
  return finish();
}
