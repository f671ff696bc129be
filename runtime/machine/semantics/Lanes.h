//===- Lanes.h - Turn a function of one lane into a step ------------------===//
//
//   simd<[](float A, float B) { return A + B; }>()
//
// is the handler that adds two rows under the EXEC mask. Parameters and results
// are 32 or 64 bits wide. A bool result goes to a lane mask, and a last
// parameter of type Carry & reads and writes one.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_MACHINE_SEMANTICS_LANES_H
#define WAVECC_RUNTIME_MACHINE_SEMANTICS_LANES_H

#include "runtime/machine/semantics/Wave.h"
#include <bit>
#include <type_traits>
#include <utility>

/// For code that must take on the instruction set of the handler it is in.
#define WAVECC_INLINE [[gnu::always_inline]] inline

namespace wavecc::sim {

using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

struct Carry {
  bool In;
  bool Out;
};

/// A 64-bit value as it lies in two rows. Cheaper than U64 where the halves can
/// be computed apart.
struct Halves {
  U32 Low, High;
};

/// Vectors that may lie at any address.
template <typename T, unsigned Count> struct Unaligned {
  using Vector [[clang::ext_vector_type(Count), gnu::aligned(1)]] = T;
};

/// The lanes that one AVX2 register holds.
constexpr unsigned ChunkLanes = 8;
using Chunk = Unaligned<U32, ChunkLanes>::Vector;

/// Whether the processor has AVX2, and WAVECC_SIM_PORTABLE is not set.
bool useAvx2();

namespace detail {

template <auto Body> void runPortable(Wave &W, const Step *S) {
  [[clang::always_inline]] Body(W, *S);
  [[clang::musttail]] return S[1].Run(W, S + 1);
}

#ifdef __x86_64__
template <auto Body>
[[gnu::target("avx2,fma,f16c,bmi,bmi2,popcnt")]] void runAvx2(Wave &W,
                                                              const Step *S) {
  [[clang::always_inline]] Body(W, *S);
  [[clang::musttail]] return S[1].Run(W, S + 1);
}
#endif

} // namespace detail

/// The handler for a function of a Wave and a Step.
template <auto Body> Handler plain() { return detail::runPortable<Body>; }

/// The same, in the best build for this processor.
template <auto Body> Handler fastest() {
#ifdef __x86_64__
  if (useAvx2())
    return detail::runAvx2<Body>;
#endif
  return plain<Body>();
}

WAVECC_INLINE Chunk &chunkAt(void *Address) {
  return *static_cast<Chunk *>(Address);
}
WAVECC_INLINE const Chunk &chunkAt(const void *Address) {
  return *static_cast<const Chunk *>(Address);
}

WAVECC_INLINE void copyActive(U32 *To, const U32 *From, U64 Active) {
  constexpr Chunk LaneBits = {1, 2, 4, 8, 16, 32, 64, 128};
  do {
    Chunk Bits = U32(Active);
#pragma unroll
    for (unsigned Lane = 0; Lane < 32; Lane += ChunkLanes) {
      Chunk Off = Chunk((Bits & LaneBits << Lane) == 0);
      // Volatile keeps this from becoming a masked store, which AMD's
      // processors are slow at.
      *reinterpret_cast<volatile Chunk *>(To + Lane) =
          (chunkAt(From + Lane) & ~Off) | (chunkAt(To + Lane) & Off);
    }
    To += 32, From += 32;
  } while (Active >>= 32);
}

/// Bit N of the result is the sign of Values[N].
WAVECC_INLINE U32 packSigns(const I32 (&Values)[32]) {
  using Bits [[clang::ext_vector_type(32)]] = bool;
  Unaligned<I32, 32>::Vector All;
  std::memcpy(&All, Values, sizeof All);
  return __builtin_bit_cast(U32, __builtin_convertvector(All < 0, Bits));
}

/// The positions of the set bits, lowest first.
class SetBits {
public:
  explicit SetBits(U64 Bits) : Bits(Bits) {}
  SetBits begin() const { return *this; }
  SetBits end() const { return SetBits(0); }
  unsigned operator*() const { return std::countr_zero(Bits); }
  void operator++() { Bits &= Bits - 1; }
  bool operator==(const SetBits &) const = default;

private:
  U64 Bits;
};

namespace detail {

/// \p Stride is the distance between the halves of a 64-bit value.
template <typename T, unsigned Stride>
WAVECC_INLINE T loadValue(const U32 *At, Carry &Flag) {
  if constexpr (std::is_same_v<T, Carry &>)
    return Flag;
  else if constexpr (std::is_same_v<T, Halves>)
    return {At[0], At[Stride]};
  else if constexpr (sizeof(T) == 8)
    return std::bit_cast<T>(At[0] | U64(At[Stride]) << 32);
  else
    return std::bit_cast<T>(At[0]);
}

template <unsigned Stride, typename T>
WAVECC_INLINE void storeValue(U32 *At, T Value, Carry &Flag) {
  if constexpr (std::is_same_v<T, bool>) {
    Flag.Out = Value;
  } else if constexpr (std::is_same_v<T, Halves>) {
    At[0] = Value.Low;
    At[Stride] = Value.High;
  } else if constexpr (sizeof(T) == 8) {
    At[0] = std::bit_cast<U64>(Value);
    At[Stride] = std::bit_cast<U64>(Value) >> 32;
  } else {
    At[0] = std::bit_cast<U32>(Value);
  }
}

template <auto F, typename = decltype(+F)> struct LaneFunction;

template <auto F, typename R, typename... Parameters>
struct LaneFunction<F, R (*)(Parameters...)> {
  using Result = R;
  static constexpr bool IsTest = std::is_same_v<R, bool>;
  static constexpr bool HasCarry = (std::is_same_v<Parameters, Carry &> || ...);
  static constexpr unsigned ResultRows = IsTest ? 0 : sizeof(R) / 4;

  template <unsigned Stride, size_t... N>
  WAVECC_INLINE static R call(const U32 *const (&In)[4], size_t Lane,
                              Carry &Flag, std::index_sequence<N...>) {
    [[clang::always_inline]] return F(
        loadValue<Parameters, Stride>(In[N] + Lane, Flag)...);
  }

  template <unsigned Stride>
  WAVECC_INLINE static R apply(U32 *Out, const U32 *const (&In)[4], size_t Lane,
                               Carry &Flag) {
    R Value =
        call<Stride>(In, Lane, Flag, std::index_sequence_for<Parameters...>());
    storeValue<Stride>(Out + Lane, Value, Flag);
    return Value;
  }
};

/// Computes inactive lanes too, and then throws them away.
template <auto F> WAVECC_INLINE void runSimd(Wave &W, const Step &S) {
  using Function = LaneFunction<F>;
  const U32 *const In[4] = {W.at(S.A), W.at(S.B), W.at(S.C), W.Sgpr};
  bool Direct = Function::IsTest || W.allLanesOn();
  U32 *Out = Direct ? W.registerAt(S.Dst) : W.Staging[0];
  U64 MaskIn = Function::HasCarry ? W.readMask(S.MaskIn) : 0;
  auto RunHalf = [&](size_t First) __attribute__((always_inline)) {
    U32 BitsIn = MaskIn >> First;
    I32 FlagsOut[32];
    // A result may replace a source, but only in the same lane.
#pragma clang loop vectorize(assume_safety)
    for (U32 Lane = 0; Lane < 32; ++Lane) {
      Carry Flag = {(BitsIn & 1u << Lane) != 0, false};
      Function::template apply<MaxLanes>(Out, In, First + Lane, Flag);
      if constexpr (Function::IsTest || Function::HasCarry)
        FlagsOut[Lane] = -Flag.Out;
    }
    if constexpr (Function::IsTest || Function::HasCarry)
      return U64(packSigns(FlagsOut)) << First;
    return U64(0);
  };
  U64 MaskOut = RunHalf(0);
  if (W.Sgpr[sreg::Exec + 1] & W.UpperLanes) [[likely]]
    MaskOut |= RunHalf(32);
  if (!Direct) [[unlikely]]
    for (unsigned N = 0; N < Function::ResultRows; ++N)
      copyActive(W.registerAt(S.Dst) + N * MaxLanes, W.Staging[N], W.exec());
  // Imm inverts a test.
  if (Function::IsTest)
    W.writeMask(S.MaskOut, (MaskOut ^ S.Imm) & W.exec());
  else if (Function::HasCarry && S.MaskOut)
    W.writeMask(S.MaskOut, MaskOut & W.exec());
}

template <auto F> void runPerLane(Wave &W, const Step &S) {
  using Function = LaneFunction<F>;
  const U32 *const In[4] = {W.at(S.A), W.at(S.B), W.at(S.C), W.Sgpr};
  U32 *Out = W.registerAt(S.Dst);
  U64 MaskIn = Function::HasCarry ? W.readMask(S.MaskIn) : 0;
  U64 MaskOut = 0;
  for (unsigned Lane : SetBits(W.exec())) {
    Carry Flag = {(MaskIn >> Lane & 1) != 0, false};
    Function::template apply<MaxLanes>(Out, In, Lane, Flag);
    MaskOut |= U64(Flag.Out) << Lane;
  }
  if (S.MaskOut)
    W.writeMask(S.MaskOut, MaskOut);
}

template <auto F, bool TestsResult> void runScalar(Wave &W, const Step &S) {
  using Function = LaneFunction<F>;
  const U32 *const In[4] = {W.at(S.A), W.at(S.B), W.at(S.C), W.Sgpr};
  bool Scc = W.Sgpr[sreg::Scc];
  Carry Flag = {Scc, Scc};
  auto Value = Function::template apply<1>(W.registerAt(S.Dst), In, 0, Flag);
  if constexpr (TestsResult)
    W.Sgpr[sreg::Scc] = Value != 0;
  else if constexpr (Function::IsTest || Function::HasCarry)
    W.Sgpr[sreg::Scc] = Flag.Out;
}

} // namespace detail

/// For operations that the host can vectorise.
template <auto F> Handler simd() { return fastest<detail::runSimd<F>>(); }

/// For rare or branchy operations: quicker to compile, slower to run.
template <auto F> Handler perLane() { return plain<detail::runPerLane<F>>(); }

/// On scalar registers. A Carry, or a bool result, is SCC.
template <auto F> Handler scalar() {
  return plain<detail::runScalar<F, false>>();
}

/// Also sets SCC if the result is not zero.
template <auto F> Handler scalarTested() {
  return plain<detail::runScalar<F, true>>();
}

} // namespace wavecc::sim

#endif
