// Every width and pattern of access, in each address space, directly and
// through flat pointers; atomics; calls, recursion and indexed registers.
// RUN: %hip -O3 && %run-each
// RUN: %run-each-simd
// RUN: %hip -O0 && %run-each

#include "Inputs/harness.h"

constexpr int Threads = 128;

template <typename T, int N> struct alignas(N == 3 ? 4 : sizeof(T) * N) Tuple {
  T Parts[N];
};

/// Consecutive, reversed, scattered, and in runs of sixteen and of eight; all
/// are permutations.
__host__ __device__ int place(int Thread, int Pattern) {
  if (Pattern > 2)
    return Thread ^ (Pattern == 3 ? 48 : 8);
  return Thread *
         (Pattern == 0   ? 1
          : Pattern == 1 ? Threads - 1
                         : 37) %
         Threads;
}

/// Groups of lanes read one element, from global memory and from LDS.
template <typename T> __global__ void spread(const T *In, T *Out, int Group) {
  __shared__ T Shared[Threads];
  int Thread = threadIdx.x;
  Shared[Thread] = In[Thread / Group * Group];
  __syncthreads();
  Out[Thread] = Shared[Thread / Group * Group + Group - 1];
}

template <typename T> __device__ __noinline__ void copy(T *To, const T *From) {
  *To = *From;
}

/// Passes each element through LDS, scratch and pointers that may be either.
template <typename T>
__global__ void relay(const T *In, T *Out, int Pattern, int Active) {
  __shared__ T Shared[Threads];
  T Private[4] = {};
  int Thread = threadIdx.x, Slot = place(Thread, Pattern);
  Shared[Slot] = In[Slot];
  __syncthreads();
  if (Thread % Active)
    return;
  Private[Slot % 2] = Shared[Thread];
  T *Spaces[] = {&Private[2], &Shared[Thread], &Out[Slot]};
  T *Stop = Spaces[Pattern ? Thread % 3 : Active % 3];
  copy(Stop, &Private[Slot % 2]);
  copy(&Private[3], Stop);
  Out[Slot] = Private[3];
}

template <typename T> void testRelay() {
  T *In = allocate<T>(Threads), *Out = allocate<T>(Threads), Zero = {};
  for (size_t N = 0; N < Threads * sizeof(T); ++N)
    reinterpret_cast<U8 *>(In)[N] = randomBits();
  for (int Group : {2, 8, 16, 64}) {
    spread<<<1, Threads>>>(In, Out, Group);
    synchronise();
    for (int N = 0; N < Threads; ++N)
      expect(!memcmp(&Out[N], &In[N / Group * Group], sizeof(T)), "spread", N);
  }
  for (int Pattern : {0, 1, 2, 3, 4})
    for (int Active : {1, 2, 3}) {
      memset(Out, 0, Threads * sizeof(T));
      relay<<<1, Threads>>>(In, Out, Pattern, Active);
      synchronise();
      for (int N = 0; N < Threads; ++N)
        expect(!memcmp(&Out[place(N, Pattern)], N % Active ? &Zero : &In[N],
                       sizeof(T)),
               __PRETTY_FUNCTION__, N);
    }
}

struct Cells {
  U32 Sum, Most, Bits, Wrapped, Swapped, Tickets;
  I32 Least;
  float Real;
  unsigned long long Wide;
  double Precise;
};

__device__ void update(Cells &C, U32 N, U32 *Tickets) {
  atomicAdd(&C.Sum, N);
  atomicMax(&C.Most, N * 7 % 100);
  atomicXor(&C.Bits, N * N);
  atomicInc(&C.Wrapped, 9);
  for (U32 Old = 0, Seen; (Seen = atomicCAS(&C.Swapped, Old, Old + 3)) != Old;)
    Old = Seen;
  Tickets[atomicAdd(&C.Tickets, 1)] += 1;
  atomicMin(&C.Least, 50 - I32(N));
  atomicAdd(&C.Real, 0.5f);
  atomicAdd(&C.Wide, 0xffffffffull);
  unsafeAtomicAdd(&C.Precise, 0.25);
}

__global__ void atomics(Cells *Out, U32 *Tickets, bool InLds) {
  __shared__ Cells Shared;
  U32 N = blockIdx.x * blockDim.x + threadIdx.x;
  if (!InLds)
    return update(*Out, N, Tickets);
  Shared = {};
  __syncthreads();
  update(Shared, N, Tickets);
  __syncthreads();
  *Out = Shared;
}

void testAtomics(U32 Blocks, bool InLds) {
  U32 Count = Blocks * Threads, Bits = 0;
  Cells *C = allocate<Cells>(1);
  U32 *Tickets = allocate<U32>(Count);
  atomics<<<Blocks, Threads>>>(C, Tickets, InLds);
  synchronise();
  for (U32 N = 0; N < Count; ++N) {
    Bits ^= N * N;
    expect(Tickets[N] == 1, "every ticket is drawn once", N);
  }
  expect(C->Sum == Count * (Count - 1) / 2 && C->Most == 99 &&
             C->Bits == Bits && C->Wrapped == Count % 10 &&
             C->Swapped == 3 * Count && C->Least == 51 - I32(Count) &&
             C->Real == Count / 2.0 && C->Wide == Count * 0xffffffffull &&
             C->Precise == Count / 4.0,
         "atomics", InLds);
}

__host__ __device__ __noinline__ U32 fibonacci(U32 N) {
  return N < 2 ? N : fibonacci(N - 1) + fibonacci(N - 2);
}
__host__ __device__ __noinline__ U32 square(U32 N) { return N * N; }

__host__ __device__ U32 callOne(U32 Which, U32 N) {
  U32 (*volatile Functions[])(U32) = {fibonacci, square};
  return Functions[Which % 2](N % 7);
}

/// Large enough that the compiler indexes registers rather than selecting.
__host__ __device__ U32 indexRegisters(U32 A, U32 B, U32 C) {
  using Vector [[clang::ext_vector_type(32)]] = U32;
  Vector V;
  for (int N = 0; N < 32; ++N)
    V[N] = A * N;
  V[B % 32] = C;
  return V[C % 32] + V[B / 32 % 32];
}

/// Bytes and halves in scratch, and a dword that straddles two.
__host__ __device__ U32 unaligned(U32 A, U32 B, U32 C) {
  I8 Bytes[200];
  for (int N = 0; N < 200; ++N)
    Bytes[N] = A * N >> 3;
  memcpy(&Bytes[B % 190], &C, sizeof C);
  I16 Half;
  memcpy(&Half, &Bytes[C % 190], sizeof Half);
  return Half + Bytes[(B + 2) % 190];
}

int main() {
  testRelay<U8>();
  testRelay<U16>();
  testRelay<U32>();
  testRelay<Tuple<U32, 2>>();
  testRelay<Tuple<U32, 3>>();
  testRelay<Tuple<U32, 4>>();
  testAtomics(1, true);
  testAtomics(16, false);
  SAME(U32, callOne(A, B));
  SAME(U32, indexRegisters(A, B, C));
  SAME(U32, unaligned(A, B, C));
  return finish();
}
