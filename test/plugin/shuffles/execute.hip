// Every kind of move gives what ds_bpermute is defined to give, with inactive
// lanes and in partial waves.
//
// DEFINE: %{build} = wavecc -O2 -nogpuinc -nogpulib -Rpass=wavecc-shuffles \
// DEFINE:   -I %root/test/compare/Inputs -fverify-intermediate-code %s -o %t
// RUN: %{build} --offload-arch=gfx942 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CDNA
// RUN: wavecc-run --arch=gfx942 %t 64
// RUN: %{build} --offload-arch=gfx1100 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,RDNA
// RUN: wavecc-run --arch=gfx1100 %t 32
//
// The wave64 of gfx11 permutes within each half.
// RUN: %if full %{ %{build} --offload-arch=gfx1100 -mwavefrontsize64 %}
// RUN: %if full %{ wavecc-run --arch=gfx1100 %t 32 %}
//
// CHECK-DAG: shuffle uses DPP
// CHECK-DAG: shuffle uses ds_swizzle
// CHECK-DAG: shuffle uses v_readlane
// CDNA-DAG: shuffle uses a simpler address
// CHECK-DAG: shuffle removed
// RDNA-DAG: shuffle uses v_permlane

#include "tiny-hip.h"

using Mask = unsigned long long;

enum Kind { Xor, Up, Down, Broadcast, Rotate, Kinds };
constexpr int Counts[] = {1, 2, 3, 4, 7, 8, 15, 16, 19, 32};
constexpr int Widths[] = {4, 16, 32, 64};
constexpr int Patterns = Kinds * 10 * 4;
/// After the fixed patterns comes a lane that is known only at run time.
constexpr int Rows = Patterns + 1;

constexpr int sourceOf(int Pattern, int Lane, int Lanes) {
  int Count = Counts[Pattern / Kinds % 10],
      Width = Widths[Pattern / Kinds / 10];
  Width = Width < Lanes ? Width : Lanes;
  int Start = Lane & -Width, Source = 0;
  switch (Pattern % Kinds) {
  case Xor:
    Source = Lane ^ Count;
    return Source < Start + Width ? Source : Lane;
  case Up:
    return Lane - Count >= Start ? Lane - Count : Lane;
  case Down:
    return Lane + Count < Start + Width ? Lane + Count : Lane;
  case Broadcast:
    return Start + (Count & (Width - 1));
  default:
    return Start + ((Lane + Count) & (Width - 1));
  }
}

constexpr unsigned dataOf(int Row, int Lane) { return (Lane + 1) * 1000 + Row; }

/// Only the step of a reduction may use DPP, so half the shuffles are one.
constexpr unsigned combine(int Row, unsigned Own, unsigned Moved) {
  return Row % 2 ? Own + Moved : Own - Moved;
}

template <int Pattern>
__attribute__((always_inline)) __device__ void shuffle(unsigned *Out, int Lane,
                                                       int Lanes) {
  for (int Row : (int[]){2 * Pattern, 2 * Pattern + 1}) {
    unsigned &Slot = Out[Row * 64 + Lane];
    Slot = combine(
        Row, Slot,
        __builtin_amdgcn_ds_bpermute(sourceOf(Pattern, Lane, Lanes) * 4, Slot));
  }
  if constexpr (Pattern + 1 < Patterns)
    shuffle<Pattern + 1>(Out, Lane, Lanes);
}

__global__ void shuffleAll(unsigned *Out, Mask Active, int Chosen, int *Size) {
  int Lanes = __builtin_amdgcn_wavefrontsize();
  int Lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  *Size = Lanes;
  if (!(unsigned(Lane < 32 ? Active : Active >> 32) >> Lane % 32 & 1))
    return;
  shuffle<0>(Out, Lane, Lanes);
  unsigned &Slot = Out[2 * Patterns * 64 + Lane];
  Slot -= __builtin_amdgcn_ds_bpermute(
      ((Chosen & (Lanes - 1)) + (Lane & -Lanes)) * 4, Slot);
}

static unsigned Data[2 * Rows - 1][64];

static int countErrors(int Threads, Mask Active, int Chosen, int Lanes,
                       int Reach) {
  for (int Row = 0; Row < 2 * Rows - 1; ++Row)
    for (int Lane = 0; Lane < 64; ++Lane)
      Data[Row][Lane] = dataOf(Row, Lane);
  unsigned *Out = allocate<unsigned>(sizeof(Data) / 4);
  hipMemcpy(Out, Data, sizeof(Data), DefaultDirection);
  shuffleAll<<<1, Threads>>>(Out, Active, Chosen, allocate<int>(1));
  hipMemcpy(Data, Out, sizeof(Data), DefaultDirection);

  auto IsActive = [&](int Lane) {
    return Lane < Threads && Active >> Lane & 1;
  };
  int Errors = 0;
  for (int Row = 0; Row < 2 * Rows - 1; ++Row)
    for (int Lane = 0; Lane < Lanes; ++Lane) {
      int Source = Row < 2 * Patterns ? sourceOf(Row / 2, Lane, Lanes) : Chosen;
      Source = (Lane & -Reach) + Source % Reach;
      unsigned Expected = dataOf(Row, Lane);
      if (IsActive(Lane))
        Expected =
            combine(Row, Expected, IsActive(Source) ? dataOf(Row, Source) : 0);
      if (Data[Row][Lane] != Expected && ++Errors < 4)
        printf("row %d, lane %d of %d, mask %llx: %u, not %u\n", Row, Lane,
               Threads, Active, Data[Row][Lane], Expected);
    }
  return Errors;
}

int main(int, char **Arguments) {
  int *Size = allocate<int>(1);
  shuffleAll<<<1, 1>>>(nullptr, 0, 0, Size);
  int Lanes = get(Size), Errors = 0, Chosen = 0;
  for (int Threads : (int[]){Lanes, Lanes - 3, 17, 1})
    for (Mask Active : (Mask[]){~0ull, 0x5555555555555555, 0xffff0000ffff0000,
                                0x9e3779b97f4a7c15, 0x61c8864680b583ea})
      Errors += countErrors(Threads, Active, (Chosen += 11) % Lanes, Lanes,
                            atoi(Arguments[1]));
  return Errors != 0;
}
