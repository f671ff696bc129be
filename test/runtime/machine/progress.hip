// Waves and blocks that wait for one another all get to run, and those that
// have ended leave nothing behind.
// RUN: %hip -O2 && %run-each
// RUN: wavecc-run --threads=1 %t > %t.first
// RUN: wavecc-run --threads=1 %t | diff - %t.first
// RUN: wavecc-run --threads=5 %t
// RUN: wavecc-run --threads=1 --order=reverse %t | not diff - %t.first > %t.diff

#include "Inputs/harness.h"
#include <hip/hip_cooperative_groups.h>
#include <sys/resource.h>

/// Each block waits for the one that starts after it.
__global__ void waitForNextBlock(volatile int *Chain) {
  if (threadIdx.x)
    return;
  while (!Chain[blockIdx.x + 1]) {
  }
  Chain[blockIdx.x] = Chain[blockIdx.x + 1] + 1;
}

__global__ void waitForLastWave(int *Out) {
  __shared__ volatile int Flag;
  Flag = 0;
  __syncthreads();
  if (threadIdx.x / 64 == 3)
    Flag = 42;
  while (!Flag) {
  }
  Out[threadIdx.x] = Flag;
}

__global__ void countUnderLock(int *Lock, volatile int *Count, int *Order) {
  if (threadIdx.x % 64)
    return;
  while (atomicCAS(Lock, 0, 1)) {
  }
  __threadfence();
  *Order = *Order * 31 + blockIdx.x;
  *Count = *Count + 1;
  __threadfence();
  atomicExch(Lock, 0);
}

__global__ void rotate(int *Values, int Rounds) {
  cooperative_groups::grid_group Grid = cooperative_groups::this_grid();
  for (int Round = 0; Round < Rounds; ++Round) {
    int Next = Values[(Grid.thread_rank() + 100) % Grid.size()];
    Grid.sync();
    Values[Grid.thread_rank()] = Next;
    Grid.sync();
  }
}

/// A wave that has ended no longer counts at a barrier.
__global__ void leaveEarly(int *Out) {
  if (threadIdx.x >= 64)
    return;
  __syncthreads();
  Out[threadIdx.x] = 1;
}

long peakKilobytesAfter(int Launches, int Blocks, int *Out) {
  for (int N = 0; N < Launches; ++N) {
    leaveEarly<<<Blocks, 128>>>(Out);
    synchronise();
  }
  rusage Usage;
  getrusage(RUSAGE_SELF, &Usage);
  return Usage.ru_maxrss;
}

int main() {
  constexpr int Blocks = 40, Size = Blocks * 128;
  int *Values = allocate<int>(Size), *Cells = allocate<int>(3);
  long Peak = peakKilobytesAfter(10, 1000, Values);
  expect(peakKilobytesAfter(1, 200000, Values) < Peak + 2048, "a large grid");
  expect(peakKilobytesAfter(20000, 1, Values) < Peak + 2048, "many launches");
  memset(Values, 0, Size * sizeof(int));

  Values[Blocks] = 1;
  waitForNextBlock<<<Blocks, 128>>>(Values);
  synchronise();
  expect(Values[0] == Blocks + 1, "a chain of blocks");

  waitForLastWave<<<1, 256>>>(Values);
  leaveEarly<<<1, 256>>>(Values + 256);
  countUnderLock<<<Blocks, 256>>>(Cells, Cells + 1, Cells + 2);
  synchronise();
  expect(Values[0] == 42 && Values[256 + 63] == 1, "waves of one block");
  expect(Cells[1] == 4 * Blocks, "a lock");
  printf("order of arrival: %d\n", Cells[2]);

  for (int N = 0; N < Size; ++N)
    Values[N] = N;
  int Rounds = 3;
  void *Arguments[] = {static_cast<void *>(&Values), &Rounds};
  expect(hipLaunchCooperativeKernel(rotate, Blocks, 128, Arguments, 0,
                                    nullptr) == hipSuccess,
         "a cooperative launch");
  synchronise();
  for (int N = 0; N < Size; ++N)
    expect(Values[N] == (N + 300) % Size, "grid-wide barriers", N);
  return finish();
}
