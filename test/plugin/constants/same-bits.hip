// Constants that only wavecc sees leave every result as stock Clang has it.
// DEFINE: %{flags} = --offload-arch=gfx942
// DEFINE: %{arch} = gfx942
// DEFINE: %{build} = wavecc -O3 -ffp-contract=off %{flags} %s
// DEFINE: %{same} = %{build} -fno-wavecc -o %t.stock && \
// DEFINE:   %{build} -fverify-intermediate-code -o %t && \
// DEFINE:   wavecc-run --arch=%{arch} %t.stock > %t.want && \
// DEFINE:   wavecc-run --arch=%{arch} %t > %t.got && diff %t.want %t.got
// RUN: %{same}
// RUN: FileCheck %s < %t.got
// RUN: %variants %t | FileCheck %s --check-prefix=CLONES
// REDEFINE: %{flags} = --offload-arch=gfx1100 -fgpu-flush-denormals-to-zero
// REDEFINE: %{arch} = gfx1100
// RUN: %{same}
// RUN: FileCheck %s --check-prefix=FLUSHED < %t.got

#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>

constexpr unsigned Threads = 64;
/// A signalling NaN, a denormal, -0, infinity, a quiet NaN, and 1.7.
constexpr unsigned Inputs[] = {0x7f800001, 0x00011111, 0x80000000,
                               0x7f800000, 0x7fc00002, 0x3fd9999a};
static unsigned *Words;
__device__ float Elsewhere[Threads];

static void fill() {
  for (unsigned I = 0; I < 4 * Threads; ++I)
    Words[I] = Inputs[I % 6];
}

static void show(const char *Name) {
  if (hipDeviceSynchronize())
    std::exit(1);
  std::printf("%s:", Name);
  for (unsigned I = 0; I < 6; ++I)
    std::printf(" %x", Words[I]);
  std::printf("\n");
}

static __device__ unsigned bitsOf(float X) { return __float_as_uint(X); }
static __device__ unsigned bitsOf(__half X) { return __half_as_ushort(X); }
static __device__ unsigned bitsOf(unsigned X) { return X; }
static __device__ unsigned bitsOf(int X) { return X; }

// The result of a thread, from its float X and the launch's constant N.
#define CASE(Name, Constant, ...)                                              \
  extern "C" __global__ void Name(unsigned *All, int N) {                      \
    unsigned T = blockIdx.x * blockDim.x + threadIdx.x;                        \
    [[maybe_unused]] float X = __uint_as_float(All[T]);                        \
    All[T] = bitsOf([&] { __VA_ARGS__; }());                                   \
  }                                                                            \
  static void Name##Run() {                                                    \
    fill();                                                                    \
    Name<<<1, Threads>>>(Words, Constant);                                     \
    show(#Name);                                                               \
  }

// CHECK: negativeToUnsigned: 0 1 2 3 4 5
// CLONES: negativeToUnsigned ran 0 original, 1 clone
CASE(negativeToUnsigned, -8, return T + __float2uint_rn(N * 0.5F))
// CHECK: infiniteToUnsigned: ffffffff 0 1
CASE(infiniteToUnsigned, 0, return T + __float2uint_rz(1.F / N))
// CHECK: wideShift: 0 1 2
CASE(wideShift, 0, return T << (32 - N))
// CHECK: blockShift: 1 2 3
CASE(blockShift, 0, return T + (1U << blockDim.x))
CASE(leadingZeros, 1, return T + __builtin_clz(N - 1))
// CHECK: unusedQuotient: 0 1 2
CASE(unusedQuotient, 1, int Step = 100 / (N - 1); return T + T / 64 * Step)

// CHECK: timesOne: 7fc00001 11111 80000000
// FLUSHED: timesOne: 7fc00001 0 80000000
// CLONES: timesOne ran 0 original, 1 clone
CASE(timesOne, 1, return X * N)
CASE(timesMinusOne, -1, return X * N)
CASE(overOne, 1, return X / N)
CASE(minusZero, 0, return X - N)
CASE(plusZero, 0, return fabsf(X) + N)
CASE(zeroProduct, 0, return fmaf(N, -0.F, X))
CASE(scaledByOne, 0, return ldexpf(X, N))
CASE(zeroOverZero, 0, return float(N) / N)
CASE(halfTimesOne, 1, return __ushort_as_half(0x7c01 - T % 2 * 0x7c00) * __half(N))
CASE(firstFactor, 1, float P = 1; for (int K = 0; K < N; ++K) P *= X; return P)
CASE(firstMaximum, 1, float M = -INFINITY;
     for (int K = 0; K < N; ++K) M = fmaxf(M, X); return M)

CASE(sine, 13, return __sinf(N) + T)
CASE(sineOfBlock, 0, return __sinf(blockDim.x) + T)
CASE(sineInLoop, 3, float Sum = T, Angle = 1.7F;
     for (int K = 0; K < N; ++K, Angle *= 3) Sum += __sinf(Angle); return Sum)
CASE(sineOfLanes, 0, return __sinf(__popcll(__ballot(1))) + T)
CASE(sineOfTable, 0, struct { float Angle; unsigned Id; }
     Table[] = {{1.7F, T}, {3.3F, T + 1}, {9.1F, T}, {23.9F, All[128]}};
     return __sinf(Table[T & 3].Angle) + Table[T & 3].Id % 2)
CASE(factorOfTable, 0, struct { float Factor; unsigned Id; }
     Table[] = {{1, T}, {1, T + 1}, {1, T}, {1, All[128]}};
     return bitsOf(X * Table[T & 3].Factor) + Table[T & 3].Id % 2)
CASE(logOfTable, 1, struct { float Number; unsigned Id; }
     Table[] = {{2, T}, {6e-8F, T + 1}, {2, All[128]}};
     return bitsOf(log2f(Table[N % 3U].Number)) + Table[N % 3U].Id)
CASE(roundedTable, 0, struct { float Number; unsigned Id; }
     Table[] = {{-1, T}, {-0.F, T + 1}, {-7.5F, T}, {2.7F, All[128]}};
     return unsigned(__float2ull_rn(Table[T & 3].Number)) + Table[T & 3].Id)
CASE(timesMinusEight, -8, return float(X * double(N)))
// No constants, but values of which the constant tells much.
CASE(shiftById, 0, return 3U << (T + blockDim.x))
CASE(shiftByArgument, 1, return All[T] << (32 * N + (T & 31)))
// CHECK: thereAndBack: 0 40000000 7fffffff 7fffffff
CASE(thereAndBack, 30, return __float2int_rn(float((T & 3) << N)))
// CHECK: lateChoice: 0 7fffffff 0
CASE(lateChoice, 3, return __float2int_rz(float(T & 1) * N * 1e30F))
// The constant tells the sign, or that the number is not finite.
// CHECK: knownNegative: ffffffff 0 1 2 3 4
// CLONES: knownNegative ran 0 original, 1 clone
CASE(knownNegative, -3, return T + unsigned(__float2ull_rz(fminf(N, X))))
CASE(negativeArm, -3,
     return T + unsigned(__float2ull_rz(T & 1 ? 5.F : fminf(N, X))))
CASE(knownSignBit, 1,
     return T + unsigned(__float2ull_rz(__uint_as_float(All[T] | N << 31))))
// CHECK: knownInfinite: 7fffffff 80000000 80000002
CASE(knownInfinite, 0, return T + __float2int_rz(copysignf(1.F / N, X)))
// With a known factor, LLVM would multiply integers, which wrap.
// CHECK: lateWholeProduct: 0 1 3
// CLONES: lateWholeProduct ran 0 original, 1 clone
CASE(lateWholeProduct, -3, short Low = reinterpret_cast<short *>(All)[2 * T];
     return T + __float2uint_rz(float(Low) * N + 1))
// CHECK: overflowingHalf: 0 7f800000 7f800000
// CLONES: overflowingHalf ran 0 original, 1 clone
CASE(overflowingHalf, 23, return float(_Float16((T & 255) << N)))
CASE(overflowingProduct, 1 << 23, return float(_Float16(float(All[T] & 255) * N)))
CASE(trailingZeros, 8, return __builtin_ctz(All[T] & N))
// FLUSHED: maximumOfOne: 7fc00001 0 80000000
CASE(maximumOfOne, 0, return fmaxf(X, __uint_as_float(All[T + 66 * N])))
// FLUSHED: flushedMinimum: 3f800000 0
CASE(flushedMinimum, 1,
     return fminf(N, __uint_as_float((T ? 0x80000000 : All[5]) | 1)) + 0)
CASE(toBfloat, 0x1010001,
     return __builtin_bit_cast(unsigned short, __bf16(N)) + T)
CASE(sineThroughChoice, 1, auto *Floats = reinterpret_cast<float *>(All) + 64;
     (N ? Floats : Elsewhere)[T] = 13; return __sinf(Floats[T]))
CASE(sineOfLocalFill, 0, float Many[256]; memset(Many, 0x41, sizeof Many);
     return __sinf(Many[3]))
CASE(quotientOfFill, 0, auto *Floats = reinterpret_cast<float *>(All) + 64;
     if (T) return 0.F; memset(Floats, 0, 512); return Floats[0] / Floats[1])
// What stock Clang folds itself stays folded.
CASE(sineOfSmallFill, 0, float Few[8]; memset(Few, 0x41, sizeof Few);
     return __sinf(Few[3]))
// CLONES: sineInVectorLoop ran 1 original, 0 clone
CASE(sineInVectorLoop, 2, unsigned Sum = T;
     for (int K = 0; K < 48; ++K) Sum += bitsOf(__sinf(K * 3.3F + 13));
     return Sum + N * T)
CASE(sineOfLiteral, 2, return __sinf(13) + T * N)
CASE(knownToCompiler, 2, return T * N + __builtin_constant_p(N))

// The floats come from a buffer that nothing writes, so only the sign is new.
// CHECK: negativeData: ffffffff 0 1 2 3 2
extern "C" __global__ void negativeData(unsigned *All, const float *In, int N) {
  unsigned T = blockIdx.x * blockDim.x + threadIdx.x;
  All[T] = T + unsigned(__float2ull_rz(fminf(N, In[T])));
  if (float X = In[T + 66] * -2; X < N + 3)
    All[T] += 2 * unsigned(__float2ull_rz(X));
}
static void negativeDataRun() {
  fill();
  negativeData<<<1, Threads>>>(Words, reinterpret_cast<float *>(Words) + 66, -3);
  show("negativeData");
}

// Stock Clang multiplies integers here, so the clone must wrap too.
// CHECK: wholeProduct: fffffff1 fffffff2
// CLONES: wholeProduct ran 0 original, 1 clone
extern "C" __global__ void wholeProduct(unsigned *All, short N) {
  unsigned T = blockIdx.x * blockDim.x + threadIdx.x;
  All[T] = T + __float2uint_rz(N * -3.F);
}
static void wholeProductRun() {
  fill();
  wholeProduct<<<1, Threads>>>(Words, 5);
  show("wholeProduct");
}

int main() {
  if (hipMallocManaged(&Words, 4 * Threads * sizeof *Words))
    return 1;
  for (auto *Run :
       {negativeToUnsignedRun, infiniteToUnsignedRun, wideShiftRun,
        blockShiftRun, leadingZerosRun, unusedQuotientRun, timesOneRun,
        timesMinusOneRun, overOneRun, minusZeroRun, plusZeroRun,
        zeroProductRun, scaledByOneRun, zeroOverZeroRun, halfTimesOneRun, firstFactorRun,
        firstMaximumRun, sineRun, sineOfBlockRun, sineInLoopRun,
        sineOfLanesRun, sineOfTableRun, factorOfTableRun, logOfTableRun,
        roundedTableRun, timesMinusEightRun, shiftByIdRun, shiftByArgumentRun,
        thereAndBackRun, lateChoiceRun, knownNegativeRun, negativeArmRun,
        knownSignBitRun, knownInfiniteRun, lateWholeProductRun,
        overflowingHalfRun, overflowingProductRun, trailingZerosRun, maximumOfOneRun, flushedMinimumRun, toBfloatRun,
        sineThroughChoiceRun, sineOfLocalFillRun, quotientOfFillRun,
        sineOfSmallFillRun, sineInVectorLoopRun, sineOfLiteralRun,
        knownToCompilerRun, negativeDataRun, wholeProductRun})
    Run();
}
