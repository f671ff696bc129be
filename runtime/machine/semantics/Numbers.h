//===- Numbers.h - Arithmetic that several operations share ---------------===//

#ifndef WAVECC_RUNTIME_MACHINE_SEMANTICS_NUMBERS_H
#define WAVECC_RUNTIME_MACHINE_SEMANTICS_NUMBERS_H

#include "runtime/machine/semantics/Lanes.h"
#include <cmath>
#include <limits>

namespace wavecc::sim {

template <typename T> WAVECC_INLINE T lesser(T A, T B) { return A < B ? A : B; }
template <typename T> WAVECC_INLINE T greater(T A, T B) {
  return A > B ? A : B;
}
template <typename T> WAVECC_INLINE T between(T X, T Low, T High) {
  return lesser(greater(X, Low), High);
}

/// The value of type T closest to \p X.
template <typename T, typename Wide> WAVECC_INLINE Wide saturate(Wide X) {
  return between<Wide>(X, std::numeric_limits<T>::min(),
                       std::numeric_limits<T>::max());
}

// Bit searches give -1 when there is no such bit.
template <typename T> WAVECC_INLINE U32 firstOneFromTop(T X) {
  return X ? std::countl_zero(X) : -1;
}
template <typename T> WAVECC_INLINE U32 firstOneFromBottom(T X) {
  return X ? std::countr_zero(X) : -1;
}
template <typename T> WAVECC_INLINE U32 firstNonSignBit(T X) {
  return firstOneFromTop(std::make_unsigned_t<T>(X < 0 ? ~X : X));
}

/// Extends the sign if T is signed. Both counts must be below T's width.
template <typename T> WAVECC_INLINE T bitField(T X, U32 Offset, U32 Width) {
  U32 Spare = -Width % (8 * sizeof(T));
  return Width ? T(std::make_unsigned_t<T>(X >> Offset) << Spare) >> Spare : 0;
}

template <typename T> struct FloatFormat {
  using Bits = std::conditional_t<sizeof(T) == 4, U32, U64>;
  static constexpr int FractionBits = std::numeric_limits<T>::digits - 1;
  static constexpr int Bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr Bits QuietBit = Bits(1) << (FractionBits - 1);
};

template <typename T> constexpr T Infinity = std::numeric_limits<T>::infinity();
template <typename T>
constexpr T SmallestNormal = std::numeric_limits<T>::min();

template <typename T> WAVECC_INLINE auto bitsOf(T X) {
  return std::bit_cast<typename FloatFormat<T>::Bits>(X);
}
template <typename T> WAVECC_INLINE bool isNan(T X) {
  return __builtin_isnan(X);
}
template <typename T> WAVECC_INLINE T magnitude(T X) {
  return __builtin_elementwise_abs(X);
}
template <typename T> WAVECC_INLINE T withSign(T X, T Sign) {
  return __builtin_elementwise_copysign(X, Sign);
}
template <typename T> WAVECC_INLINE T fusedMultiplyAdd(T A, T B, T C) {
  return __builtin_elementwise_fma(A, B, C);
}
template <typename T> WAVECC_INLINE T quiet(T X) {
  return std::bit_cast<T>(bitsOf(X) | FloatFormat<T>::QuietBit);
}

/// As stored: biased, and zero for a denormal.
template <typename T> WAVECC_INLINE I32 exponentField(T X) {
  return bitsOf(magnitude(X)) >> FloatFormat<T>::FractionBits;
}

/// \p Exponent must be that of a normal number.
template <typename T> WAVECC_INLINE constexpr T powerOfTwo(I32 Exponent) {
  using Format = FloatFormat<T>;
  return std::bit_cast<T>(typename Format::Bits(Exponent + Format::Bias)
                          << Format::FractionBits);
}

template <typename T>
WAVECC_INLINE T flushDenormal(T X, T Smallest = SmallestNormal<T>) {
  return magnitude(X) < Smallest ? withSign(T(0), X) : X;
}

/// IEEE 754-2008 minNum and maxNum, with -0 below +0.
template <bool IsMax, typename T> WAVECC_INLINE T extremum(T A, T B) {
  auto Signals = [](T X) {
    return isNan(X) & !(bitsOf(X) & FloatFormat<T>::QuietBit);
  };
  T Result = ((IsMax ? A > B : A < B) | isNan(B)) ? A : B;
  T Tie =
      std::bit_cast<T>(IsMax ? bitsOf(A) & bitsOf(B) : bitsOf(A) | bitsOf(B));
  Result = A == B ? Tie : Result;
  Result = Signals(B) ? quiet(B) : Result;
  return Signals(A) ? quiet(A) : Result;
}
template <typename T> WAVECC_INLINE T minNum(T A, T B) {
  return extremum<false>(A, B);
}
template <typename T> WAVECC_INLINE T maxNum(T A, T B) {
  return extremum<true>(A, B);
}

/// Truncates and saturates; NaN gives zero.
template <typename Integer, typename T> WAVECC_INLINE Integer toInteger(T X) {
  using Limits = std::numeric_limits<Integer>;
  constexpr T Beyond = powerOfTwo<T>(Limits::digits);
  auto Result = Integer(X < Beyond ? greater(X, T(Limits::min())) : T(0));
  return X >= Beyond ? Limits::max() : Result;
}

WAVECC_INLINE float fromHalf(U32 Bits) {
  return std::bit_cast<_Float16>(uint16_t(Bits));
}
WAVECC_INLINE U32 toHalf(float X) {
  return std::bit_cast<uint16_t>(_Float16(X));
}
WAVECC_INLINE float fromBfloat(U32 Bits) {
  return std::bit_cast<float>(Bits << 16);
}
WAVECC_INLINE U32 toBfloat(float X) {
  U32 Bits = bitsOf(X);
  return (isNan(X) ? bitsOf(quiet(X)) : Bits + 0x7fff + (Bits >> 16 & 1)) >> 16;
}

/// Rounds to odd, so that rounding the result to 16 bits is as good as rounding
/// \p X once.
WAVECC_INLINE float narrowForHalf(double X) {
  constexpr U64 Dropped = (U64(1) << 29) - 1;
  U64 Bits = bitsOf(X);
  return float(
      std::bit_cast<double>((Bits | ((Bits & Dropped) + Dropped)) & ~Dropped));
}

WAVECC_INLINE U32 packHalves(U32 Low, U32 High) {
  return (Low & 0xffff) | High << 16;
}

} // namespace wavecc::sim

#endif
