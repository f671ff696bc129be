// Every operation leaves the host's result in global memory and in LDS, from
// full waves, partial waves and waves with inactive lanes.
//
// RUN: wavecc -O2 -nogpuinc -nogpulib -I %root/test/compare/Inputs %s -o %t \
// RUN:   --offload-arch=gfx942,gfx1100 -fverify-intermediate-code \
// RUN:   -Rpass=wavecc-atomics 2>&1 | FileCheck %s
// RUN: wavecc-run --arch=gfx942 %t
// RUN: wavecc-run --arch=gfx1100 %t
//
// Seven operations, two spaces, four types and two targets.
// CHECK-COUNT-112: remark: atomic combines the lanes of a full wave

#include "tiny-hip.h"

constexpr int Operations = 7, Threads = 64 * 3 + 21;

/// Thread N is the only one to set, or to clear, its bit of an `and` or an `or`
/// in one round; the rounds move that window across all threads.
template <typename T>
__attribute__((host, device, always_inline)) void apply(T *To, unsigned N,
                                                        unsigned Round) {
  unsigned long long Noise = (N + Round * 977ull + 1) * 0x9e3779b97f4a7c15;
  T Value = Noise ^ Noise >> 29;
  T Bit = N / 32 == Round ? T(1) << N % 32 << (sizeof(T) * 8 - 32) : 0;
  __atomic_fetch_add(To, Value, __ATOMIC_RELAXED);
  __atomic_fetch_sub(To + 1, Value, __ATOMIC_RELAXED);
  __atomic_fetch_xor(To + 2, Value, __ATOMIC_RELAXED);
  __atomic_fetch_or(To + 3, Bit, __ATOMIC_RELAXED);
  __atomic_fetch_and(To + 4, ~Bit, __ATOMIC_RELAXED);
  __atomic_fetch_min(To + 5, Value, __ATOMIC_RELAXED);
  __atomic_fetch_max(To + 6, Value, __ATOMIC_RELAXED);
}

template <typename T> constexpr T initial(int Slot) {
  return Slot == 4 || Slot == 5 ? -1 : 0;
}

/// The threads from Gap on skip one in three, up to the next wave of 64.
constexpr bool takesPart(unsigned N, unsigned Gap) {
  return N - Gap >= 64 - Gap % 64 || N % 3 > 0;
}

template <typename T>
__global__ void update(T *Out, unsigned Round, unsigned Gap) {
  __shared__ T Shared[Operations];
  if (thread() < Operations)
    Shared[thread()] = initial<T>(thread());
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  if (takesPart(thread(), Gap)) {
    apply(Out, thread(), Round);
    apply(Shared, thread(), Round);
  }
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  if (thread() < Operations)
    Out[Operations + thread()] = Shared[thread()];
}

template <typename T> static int countErrors() {
  int Errors = 0;
  for (unsigned Round = 0; Round < 7; ++Round)
    for (unsigned Gap : (unsigned[]){63, 100, 1000}) {
      T Expected[Operations], *Out = allocate<T>(2 * Operations);
      for (int Slot = 0; Slot < Operations; ++Slot)
        put(Out + Slot, Expected[Slot] = initial<T>(Slot));
      update<<<1, Threads>>>(Out, Round, Gap);
      for (unsigned N = 0; N < Threads; ++N)
        if (takesPart(N, Gap))
          apply(Expected, N, Round);
      for (int Slot = 0; Slot < 2 * Operations; ++Slot)
        if (get(Out + Slot) != Expected[Slot % Operations] && ++Errors < 4)
          printf("%s: slot %d, round %u\n", __PRETTY_FUNCTION__, Slot, Round);
    }
  return Errors;
}

int main() {
  int Errors = countErrors<int>() + countErrors<unsigned>() +
               countErrors<long long>() + countErrors<unsigned long long>();
  return Errors != 0;
}
