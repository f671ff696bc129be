// The things that real programs do, one for each first argument. The constants
// from 1001 up are there for the wrong transform to change.

#include "tiny-hip.h"

__global__ void twice(int *Value) { *Value *= 2; }

__global__ void biased(int *Value) { *Value = *Value * 2 + 1001; }

// Either constant shares the same terms out among the blocks.
__global__ void sum(float *Total) {
  const float Term = 1.0f / (1 + (block() + 1003) % 64);
  __scoped_atomic_fetch_add(Total, Term * Term, __ATOMIC_RELAXED,
                            __MEMORY_SCOPE_DEVICE);
}

// An odd constant lets the product fuse with the sum.
__global__ void multiplyAdd(float *Value) {
  int Choice = 1005;
  volatile float Product = *Value * *Value;
  *Value = Choice % 2 ? *Value * *Value - 1 : Product - 1;
}

__device__ __attribute__((noinline)) int useStack(bool Sets) {
  volatile int Slot;
  if (Sets)
    Slot = 1009;
  return Slot;
}

__global__ void leak(int *Value) {
  useStack(true);
  *Value = useStack(false);
}

__global__ void countUp(int *Count) {
  for (volatile int I = 0; I != 8; I = I + 1007 - 1005)
    ++*Count;
}

int main(int, char **Arguments) {
  auto Does = [&](const char *Habit) { return !strcmp(Arguments[1], Habit); };
  int *Int = allocate<int>(1);
  float *Float = allocate<float>(1);

  if (Does("timing")) {
    twice<<<1, 1>>>(Int);
    printf("%s\nelapsed: %d us\n", Arguments[0], getpid());
  } else if (Does("seed")) {
    put(Int, getpid());
    twice<<<1, 1>>>(Int);
  } else if (Does("seed-and-check")) {
    put(Int, getpid());
    biased<<<1, 1>>>(Int);
    puts(get(Int) == getpid() * 2 + 1001 ? "PASS" : "FAIL");
  } else if (Does("input")) {
    int Count = 0, Total = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    for (int Value; scanf("%d", &Value) == 1; ++Count)
      Total += Value % 7;
    put(Int, Total);
    twice<<<1, 1>>>(Int);
    printf("read %d numbers\n", Count);
    return 7;
  } else if (Does("atomics")) {
    sum<<<64, 1>>>(Float);
    printf("%.9g\n", get(Float));
  } else if (Does("fusing")) {
    put(Float, 1.0001f);
    multiplyAdd<<<1, 1>>>(Float);
  } else if (Does("leak") || Does("print-leak")) {
    leak<<<1, 1>>>(Int);
    printf("%d\n", Does("leak") ? 0 : get(Int));
  } else if (Does("loop")) {
    countUp<<<1, 1>>>(Int);
  } else if (Does("fault")) {
    twice<<<1, 1>>>(Int + 100000);
  } else if (Does("sleep")) {
    pause();
  } else {
    puts("usage: habits <HABIT>");
    return 1;
  }
  return hipDeviceSynchronize();
}
