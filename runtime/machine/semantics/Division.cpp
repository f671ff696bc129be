//===- Division.cpp - The three helpers of a correctly rounded division ---===//
//
// v_div_scale moves both operands into a range where Newton's iteration neither
// overflows nor meets denormals, and notes whether that changed the quotient.
// v_div_fmas does the last iteration and undoes the change, rounding once.
// v_div_fixup supplies the special cases. AMD's pseudocode for them has errors;
// the tests compare whole divisions with the host's.
//===----------------------------------------------------------------------===//

#include "runtime/machine/semantics/Numbers.h"
#include "runtime/machine/semantics/Operations.h"

namespace wavecc::sim {

template <typename T> constexpr I32 ScaleExponent = sizeof(T) == 4 ? 64 : 128;
template <typename T> constexpr T ScaleUp = powerOfTwo<T>(ScaleExponent<T>);
template <typename T> constexpr T ScaleDown = powerOfTwo<T>(-ScaleExponent<T>);

/// \p X is one of the other two.
template <typename T>
WAVECC_INLINE static T scaleOperand(T X, T Denominator, T Numerator,
                                    Carry &Changed) {
  constexpr T Huge = 1 / SmallestNormal<T>;
  constexpr I32 WideGap = sizeof(T) == 4 ? 96 : 768;
  constexpr I32 SmallExponent = sizeof(T) == 4 ? 23 : 53;
  T Below = magnitude(Denominator), Above = magnitude(Numerator);
  bool IsDenominator = X == Denominator;
  bool LargeQuotient = exponentField(Above) - exponentField(Below) >= WideGap;
  bool TinyDenominator = Below < SmallestNormal<T>;
  bool HugeDenominator = Below > Huge;
  bool TinyQuotient = !TinyDenominator & (Above * Huge < Below);

  // Each case overrides those before it.
  T Factor = exponentField(Above) <= SmallExponent ? ScaleUp<T> : 1;
  Factor = TinyQuotient ? (IsDenominator ? 1 : ScaleUp<T>) : Factor;
  Factor = HugeDenominator ? (TinyQuotient && !IsDenominator ? 1 : ScaleDown<T>)
                           : Factor;
  Factor = TinyDenominator ? ScaleUp<T> : Factor;
  Factor = LargeQuotient ? (IsDenominator ? ScaleUp<T> : 1) : Factor;
  bool HasZero = (Below == 0) | (Above == 0);
  Changed.Out = !HasZero & (LargeQuotient | TinyQuotient);
  return HasZero ? std::numeric_limits<T>::quiet_NaN() : X * Factor;
}

template <typename T> static T fmaAndUnscale(T A, T B, T C, Carry &Changed) {
  T Rounded = std::fma(A, B, C);
  if (!Changed.In)
    return Rounded;
  if (magnitude(C) >= 2)
    return Rounded * ScaleUp<T>;
  // A denormal result rounds again. That goes wrong only if the first rounding
  // landed halfway between two denormals, so break such a tie by its error.
  constexpr T HalfStep = std::numeric_limits<T>::denorm_min() * ScaleUp<T> / 2;
  T Result = Rounded * ScaleDown<T>;
  T Error = std::fma(A, B, C - Rounded);
  if (Error != 0 && magnitude(Rounded - Result * ScaleUp<T>) == HalfStep)
    return (Rounded + withSign(HalfStep, Error)) * ScaleDown<T>;
  return Result;
}

template <typename T>
WAVECC_INLINE static void runFmas(Wave &W, const Step &S) {
  if (W.readMask(S.MaskIn) & W.exec())
    detail::runPerLane<fmaAndUnscale<T>>(W, S);
  else
    detail::runSimd<fusedMultiplyAdd<T>>(W, S);
}

template <typename T>
WAVECC_INLINE static T fixUp(T Quotient, T Denominator, T Numerator) {
  constexpr I32 Underflow = sizeof(T) == 4 ? -150 : -1075;
  T Below = magnitude(Denominator), Above = magnitude(Numerator);
  bool Overflows = (Below == 0) | (Above == Infinity<T>);
  bool Vanishes = (Below == Infinity<T>) | (Above == 0);
  // An overflow in the iteration leaves a NaN behind.
  T Result = isNan(Quotient) ? Infinity<T> : Quotient;
  Result = Vanishes || (exponentField(Above) - exponentField(Below) < Underflow)
               ? 0
               : Result;
  Result = Overflows ? Infinity<T> : Result;
  Result = withSign(Result,
                    std::bit_cast<T>(bitsOf(Denominator) ^ bitsOf(Numerator)));
  Result =
      Overflows && Vanishes ? -std::numeric_limits<T>::quiet_NaN() : Result;
  Result = isNan(Denominator) ? quiet(Denominator) : Result;
  return isNan(Numerator) ? quiet(Numerator) : Result;
}

void addDivisionOperations(OperationTable &T) {
  T.add("f=fff> DIV_SCALE_F32", simd<scaleOperand<float>>());
  T.add("d=ddd> DIV_SCALE_F64", simd<scaleOperand<double>>());
  // Its sources keep their denormals in every mode.
  T.add("f=uuu< DIV_FMAS_F32", fastest<runFmas<float>>());
  T.add("d=UUU< DIV_FMAS_F64", fastest<runFmas<double>>());
  T.add("f=fff DIV_FIXUP_F32 h=hhh DIV_FIXUP_F16 DIV_FIXUP_LEGACY_F16",
        simd<fixUp<float>>());
  T.add("d=ddd DIV_FIXUP_F64", simd<fixUp<double>>());
}

} // namespace wavecc::sim
