//===- Conversions.cpp - v_cvt and the packing of small values ------------===//

#include "runtime/machine/semantics/Numbers.h"
#include "runtime/machine/semantics/Operations.h"

namespace wavecc::sim {

static U32 toHalfTowardZero(float X) {
  U32 Nearest = toHalf(X);
  return Nearest - (magnitude(fromHalf(Nearest)) > magnitude(X));
}

/// Maps -1 (or 0) to 1 onto the range of T.
template <typename T> static U32 normalise(float X) {
  double Low = std::is_signed_v<T> ? -1 : 0;
  return toInteger<I32>(
      std::nearbyint((isNan(X) ? 0 : between<double>(X, Low, 1)) *
                     std::numeric_limits<T>::max()));
}
template <typename T> static U32 normalisePair(float A, float B) {
  return packHalves(normalise<T>(A), normalise<T>(B));
}

template <unsigned N> WAVECC_INLINE static float byteToFloat(U32 X) {
  return I32(X >> 8 * N & 0xff);
}

namespace {

/// gfx942's 8-bit floats have no infinity, and their one NaN is what would be
/// minus zero.
template <int FractionBits> struct SmallFloat {
  static constexpr int Bias = 1 << (6 - FractionBits);
  static constexpr U32 Nan = 0x80;

  static float decode(U32 Bits) {
    if ((Bits & 0xff) == Nan)
      return std::numeric_limits<float>::quiet_NaN();
    int Exponent = (Bits & 0x7f) >> FractionBits;
    U32 Significand =
        Bits % (1 << FractionBits) + (Exponent ? 1 << FractionBits : 0);
    float Size = std::ldexp(float(Significand),
                            greater(Exponent, 1) - Bias - FractionBits);
    return Bits & 0x80 ? -Size : Size;
  }

  /// \p Round turns a count of the smallest steps into a whole number.
  template <typename Rounding> static U32 encode(float X, Rounding Round) {
    if (!std::isfinite(X))
      return Nan;
    int Exponent = greater(exponentField(X) - 127, 1 - Bias);
    U32 Bits =
        ((Exponent + Bias - 1) << FractionBits) +
        U32(Round(std::ldexp(double(magnitude(X)), FractionBits - Exponent)));
    if (Bits > 0x7f)
      return Nan;
    return Bits && X < 0 ? Bits | 0x80 : Bits;
  }

  static Halves decodePair(U32 Bits) {
    return {bitsOf(decode(Bits)), bitsOf(decode(Bits >> 8))};
  }
  static U32 encodePair(float A, float B) {
    auto Nearest = [](double Steps) { return std::nearbyint(Steps); };
    return encode(A, Nearest) | encode(B, Nearest) << 8;
  }
  /// Adds random bits where the fraction is cut off.
  static U32 encodeStochastic(float X, U32 Random) {
    constexpr U32 Dropped = 1 << (23 - FractionBits);
    return encode(X, [&](double Steps) {
      return Steps + double(Random % Dropped) / Dropped;
    });
  }
};

} // namespace

static void addPacking(OperationTable &T) {
  T.add("u=ww PACK_B32_F16", simd<packHalves>());
  T.add("u=ff CVT_PKRTZ_F16_F32 CVT_PK_RTZ_F16_F32",
        perLane<[](float A, float B) {
          return packHalves(toHalfTowardZero(A), toHalfTowardZero(B));
        }>());
  T.add("u=ff CVT_PKNORM_I16_F32 CVT_PK_NORM_I16_F32 u=hh CVT_PKNORM_I16_F16",
        perLane<normalisePair<int16_t>>());
  T.add("u=ff CVT_PKNORM_U16_F32 CVT_PK_NORM_U16_F32 u=hh CVT_PKNORM_U16_F16",
        perLane<normalisePair<uint16_t>>());
  T.add("s=h CVT_NORM_I16_F16", perLane<normalise<int16_t>>());
  T.add("w=h CVT_NORM_U16_F16", perLane<normalise<uint16_t>>());
  T.add("u=uu CVT_PK_U16_U32", perLane<[](U32 A, U32 B) {
          return packHalves(saturate<uint16_t>(A), saturate<uint16_t>(B));
        }>());
  T.add("u=ii CVT_PK_I16_I32", perLane<[](I32 A, I32 B) {
          return packHalves(saturate<int16_t>(A), saturate<int16_t>(B));
        }>());
  T.add("u=ff CVT_PK_U16_F32", perLane<[](float A, float B) {
          return packHalves(toInteger<uint16_t>(A), toInteger<uint16_t>(B));
        }>());
  T.add("u=ff CVT_PK_I16_F32", perLane<[](float A, float B) {
          return packHalves(toInteger<int16_t>(A), toInteger<int16_t>(B));
        }>());
  T.add("u=fuu CVT_PK_U8_F32 CVT_PKACCUM_U8_F32",
        perLane<[](float X, U32 Byte, U32 Into) {
          U32 Shift = Byte % 4 * 8;
          return (Into & ~(0xffu << Shift)) |
                 U32(toInteger<uint8_t>(std::nearbyint(X))) << Shift;
        }>());
  T.add("w=u SAT_PK_U8_I16", perLane<[](I32 X) {
          return saturate<uint8_t>(I32(int16_t(X))) | saturate<uint8_t>(X >> 16)
                                                          << 8;
        }>());

  using Fp8 = SmallFloat<3>;
  using Bf8 = SmallFloat<2>;
  T.add("f=u CVT_F32_FP8", perLane<Fp8::decode>());
  T.add("f=u CVT_F32_BF8", perLane<Bf8::decode>());
  T.add("U=u CVT_PK_F32_FP8", perLane<Fp8::decodePair>());
  T.add("U=u CVT_PK_F32_BF8", perLane<Bf8::decodePair>());
  T.add("w=ff CVT_PK_FP8_F32", perLane<Fp8::encodePair>());
  T.add("w=ff CVT_PK_BF8_F32", perLane<Bf8::encodePair>());
  T.add("u=fu CVT_SR_FP8_F32", perLane<Fp8::encodeStochastic>());
  T.add("u=fu CVT_SR_BF8_F32", perLane<Bf8::encodeStochastic>());
}

void addConversions(OperationTable &T) {
  T.add("f=uu widen",
        simd<[](U32 X, U32 Shift) { return fromHalf(X >> Shift % 32); }>());
  T.add("u=f narrow", simd<toHalf>());
  // Widening and narrowing come with the types.
  T.add("f=h CVT_F32_F16 h=f CVT_F16_F32", T.find("MOV_B32")->Run);
  T.add("f=d CVT_F32_F64", simd<[](double X) { return float(X); }>());
  T.add("d=f CVT_F64_F32", simd<[](float X) { return double(X); }>());

  T.add("f=i CVT_F32_I32 h=s CVT_F16_I16 h=w CVT_F16_U16",
        simd<[](I32 X) { return float(X); }>());
  // Two exact parts, so that the sum rounds as the mode says.
  T.add("f=u CVT_F32_U32", simd<[](U32 X) {
          return float(I32(X >> 16)) * 65536 + float(I32(X & 0xffff));
        }>());
  T.add("d=i CVT_F64_I32", simd<[](I32 X) { return double(X); }>());
  T.add("d=u CVT_F64_U32", simd<[](U32 X) { return magnitude(double(X)); }>());
  T.add("f=u CVT_F32_UBYTE0", simd<byteToFloat<0>>());
  T.add("f=u CVT_F32_UBYTE1", simd<byteToFloat<1>>());
  T.add("f=u CVT_F32_UBYTE2", simd<byteToFloat<2>>());
  T.add("f=u CVT_F32_UBYTE3", simd<byteToFloat<3>>());
  T.add("f=u CVT_OFF_F32_I4",
        perLane<[](I32 X) { return float(bitField(X, 0, 4)) / 16; }>());

  T.add("i=f CVT_I32_F32", simd<toInteger<I32, float>>());
  T.add("u=f CVT_U32_F32", simd<toInteger<U32, float>>());
  T.add("i=d CVT_I32_F64", simd<toInteger<I32, double>>());
  T.add("u=d CVT_U32_F64", simd<toInteger<U32, double>>());
  T.add("s=h CVT_I16_F16",
        perLane<[](float X) { return I32(toInteger<int16_t>(X)); }>());
  T.add("w=h CVT_U16_F16",
        perLane<[](float X) { return U32(toInteger<uint16_t>(X)); }>());
  T.add("i=f CVT_FLR_I32_F32 CVT_FLOOR_I32_F32",
        simd<[](float X) { return toInteger<I32>(__builtin_floorf(X)); }>());
  T.add("i=f CVT_RPI_I32_F32 CVT_NEAREST_I32_F32",
        perLane<[](float X) { return toInteger<I32>(std::floor(X + 0.5)); }>());
  addPacking(T);
}

} // namespace wavecc::sim
