// The shapes that the frontend finds, and why some kernels get no clone.
// DEFINE: %{asm} = %asm --offload-arch=gfx942 -std=c++20 -fno-wavecc-coarsen %s
// RUN: %{asm} -fno-caret-diagnostics \
// RUN:   -Rpass=wavecc-launch -Rpass-missed=wavecc-launch > %t.s 2> %t.remarks
// RUN: sed -n 's/.*amdhsa_kernel \(.*\)\.wavecc\.\(.*\)\..*/\1 \2/p' %t.s \
// RUN:   | llvm-cxxfilt --no-params | env LC_ALL=C sort \
// RUN:   | FileCheck %s --match-full-lines --implicit-check-not={{.}}
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks

// RUN: env WAVECC_CACHE_SIZE=0 %{asm} \
// RUN:   -fno-caret-diagnostics -Rpass=wavecc-launch -Rpass-missed=wavecc-launch \
// RUN:   | diff - %t.s

// RUN: %{asm} -O1 | not grep -F .wavecc.

#include <hip/hip_runtime.h>

#include <algorithm>

#define BODY                                                                   \
  { Out[blockIdx.x * blockDim.x + threadIdx.x + threadIdx.y] = 1; }
#define KERNEL(Name) __global__ void Name(int *Out) BODY

int *Out;
int unknown();

// CHECK: a::literal 256x1x1
namespace a {
KERNEL(literal)
void launch() { literal<<<unknown(), 256>>>(Out); }
} // namespace a

// CHECK: b::local 16x8x1
// CHECK: b::members 32x4x2
// CHECK: b::reassigned 8x8x1
namespace b {
KERNEL(local)
KERNEL(members)
KERNEL(reassigned)
void launch() {
  int Side = 16;
  dim3 Block(Side, Side / 2), Members, Later;
  Members.x = 2 * Block.x;
  Members.y = 4;
  Members.z = 2;
  Later = {8, 8};
  hipLaunchKernelGGL(local, 1, Block, 0, 0, Out);
  members<<<1, Members>>>(Out);
  reassigned<<<1, Later>>>(Out);
}
} // namespace b

// CHECK: c::choice 128x1x1
// CHECK: c::choice 64x1x1
// CHECK: c::escapes 512x1x1
// CHECK: c::escapes Nx1x1
// CHECK: c::least 256x1x1
// CHECK: c::least Nx1x1
// CHECK: c::partly Nx4x1
// CHECK: c::wholly any
namespace c {
KERNEL(choice)
KERNEL(escapes)
KERNEL(least)
KERNEL(partly)
KERNEL(wholly)
void parse(int *);
void launch(dim3 Block) {
  int Threads = 512;
  parse(&Threads);
  choice<<<1, unknown() ? 64 : 128>>>(Out);
  escapes<<<1, Threads>>>(Out);
  least<<<1, std::min(unknown(), 256)>>>(Out);
  partly<<<1, dim3(unknown(), 4)>>>(Out);
  wholly<<<1, Block>>>(Out);
}
} // namespace c

// CHECK: d::fromCaller 96x1x1
// CHECK: d::fromField 192x1x1
// CHECK: d::fromResult 320x1x1
// CHECK: d::inLambda 32x1x1
// CHECK: d::recursive 64x1x1
// CHECK: d::recursive Nx1x1
// CHECK: d::templated<128> 128x1x1
// CHECK: d::templated<64> 64x1x1
namespace d {
KERNEL(fromCaller)
KERNEL(fromField)
KERNEL(fromResult)
KERNEL(inLambda)
KERNEL(recursive)
template <int> KERNEL(templated);
template <int Threads> void launchWith() {
  templated<Threads><<<1, Threads>>>(Out);
}
void wrapper(int Threads) { fromCaller<<<1, Threads>>>(Out); }
void halve(int Threads) {
  recursive<<<1, Threads>>>(Out);
  if (Threads > 1)
    halve(Threads / 2);
}
int result() { return 320; }
struct Solver {
  int Threads;
  explicit Solver(int Count) : Threads(Count) {}
  void step() const { fromField<<<1, Threads>>>(Out); }
};
void launch() {
  wrapper(96);
  Solver(192).step();
  fromResult<<<1, result()>>>(Out);
  [](auto Threads) { inLambda<<<1, Threads>>>(Out); }(32);
  halve(64);
  launchWith<64>();
  launchWith<128>();
}
} // namespace d

// CHECK: e::fixed 64x1x1_args
// CHECK: e::global 64x1x1
// CHECK: e::localArray 64x1x1
// CHECK: e::varies 64x1x1
// CHECK: e::zeroDivisor 64x1x1_args
#define DIVIDER(Name)                                                          \
  __global__ void Name(int *Out, int By) {                                     \
    Out[blockIdx.x * blockDim.x + threadIdx.x] /= By;                          \
  }
namespace e {
DIVIDER(fixed)
DIVIDER(global)
DIVIDER(varies)
DIVIDER(zeroDivisor)
__global__ void localArray(int *Out, int Count) {
  int Copy[64];
  for (int I = 0; I < Count; ++I)
    Copy[I] = Out[I * blockDim.x + threadIdx.x];
  Out[threadIdx.x] = Copy[Out[0]];
}
int Option = 3;
void launch() {
  int By = 3;
  fixed<<<1, 64>>>(Out, By);
  global<<<1, 64>>>(Out, Option);
  localArray<<<1, 64>>>(Out, 40);
  varies<<<1, 64>>>(Out, 3);
  varies<<<1, 64>>>(Out, 5);
  zeroDivisor<<<1, 64>>>(Out, 0);
}
} // namespace e

// CHECK: f::elsewhere any
// CHECK: f::many 32x1x1
// CHECK: f::many 64x1x1
// CHECK: f::many Nx1x1
// CHECK: f::queried 64x1x1
// CHECK: f::tuned 128x1x1
namespace f {
// REMARK-DAG: :[[@LINE+1]]:{{.*}} blocks of 256x1x1 share a clone with others, because a kernel has at most 3
KERNEL(many)
KERNEL(elsewhere)
// REMARK-DAG: :[[@LINE+1]]:{{.*}} no clone, because nothing can launch it
[[maybe_unused]] static KERNEL(unused)
KERNEL(queried)
// REMARK-DAG: :[[@LINE+1]]:{{.*}} no clone for blocks of 512x1x1, which the kernel's attributes forbid
__global__ __launch_bounds__(256) void bounded(int *Out) BODY
// REMARK-DAG: :[[@LINE+1]]:{{.*}} no clone 64x1x1, because it would save too little
__global__ void trivial(int *Out) { *Out = 1; }
__global__ __launch_bounds__(128) void tuned(int *Out) BODY
// REMARK-DAG: :[[@LINE+1]]:{{.*}} its unrolled loops would make it too long
__global__ void explodes(int *Out) {
#pragma unroll
  for (unsigned I = 0; I < blockDim.x; ++I)
    Out[I] = Out[I] * Out[I + threadIdx.x] / Out[I + 1];
}
[[wavecc::off]] KERNEL(off)
void launch(hipFuncAttributes *Attributes) {
  many<<<1, 32>>>(Out);
  many<<<1, 64>>>(Out);
  many<<<1, 128>>>(Out);
  many<<<1, 256>>>(Out);
  (void)hipFuncGetAttributes(Attributes, reinterpret_cast<void *>(queried));
  queried<<<1, 64>>>(Out);
  bounded<<<1, 512>>>(Out);
  trivial<<<1, 64>>>(Out);
  tuned<<<1, unknown() ? 64 : unknown() ? 128 : 256>>>(Out);
  explodes<<<1, 1024>>>(Out);
  off<<<1, 64>>>(Out);
}
} // namespace f

// Each kernel gets the shape of its own route, and of no other.
// CHECK: g::byFunction 160x1x1
// CHECK: g::byGetter 96x1x1
// CHECK: g::byGraph 224x1x1
// CHECK: g::byPair 32x2x1
// CHECK: g::byParameter 352x1x1
// CHECK: g::escapes 64x1x1
// CHECK: g::escapes any
// CHECK: g::first 64x1x1
// CHECK: g::inTable 192x1x1
// CHECK: g::nested 288x1x1
// CHECK: g::second 16x16x1
// CHECK: g::withConstant 64x1x1_args
namespace g {
KERNEL(byFunction)
KERNEL(byGetter)
KERNEL(byGraph)
KERNEL(byPair)
KERNEL(byParameter)
KERNEL(escapes)
KERNEL(first)
KERNEL(inTable)
KERNEL(nested)
KERNEL(second)
DIVIDER(withConstant)
struct Shape {
  dim3 Grid, Block;
  Shape(const dim3 &Grid, const dim3 &Block) : Grid(Grid), Block(Block) {}
};
template <typename K, typename... Args>
void start(K Kernel, const Shape &Given, Args &&...Arguments) {
  Kernel<<<Given.Grid, Given.Block>>>(std::forward<Args>(Arguments)...);
}
template <auto Kernel> void startFixed() { Kernel<<<1, 352>>>(Out); }
void outer(void (*Kernel)(int *), int Threads) {
  start(Kernel, {1, dim3(Threads)}, Out);
}
std::pair<dim3, dim3> shapeFor(int Rows) { return {dim3(1), dim3(32, Rows)}; }
auto getter() { return byGetter; }
void keep(void (*)(int *));
void launch(hipGraph_t Graph) {
  const Shape Square = Shape(1, dim3(16, 16));
  start(first, {1, 64}, Out);
  start(second, Square, Out);
  start(withConstant, {1, 64}, Out, 7);
  start(byPair, {1, shapeFor(2).second}, Out);
  (void)shapeFor(4);
  outer(nested, 288);
  startFixed<byParameter>();
  getter()<<<1, 96>>>(Out);
  void (*const Table[])(int *) = {inTable, nullptr};
  Table[unknown()]<<<1, 192>>>(Out);
  void *Arguments[] = {&Out};
  (void)hipLaunchKernel((const void *)byFunction, 1, 160, Arguments, 0, 0);
  escapes<<<1, 64>>>(Out);
  keep(escapes);
  hipKernelNodeParams Work = {};
  Work.func = (void *)byGraph;
  Work.blockDim = dim3(224);
  hipGraphNode_t Node;
  (void)hipGraphAddKernelNode(&Node, Graph, nullptr, 0, &Work);
}
} // namespace g

// The bound says what the host works out at run time.
// CHECK: h::inRows<4> 64x4x1
// CHECK: h::oneRow 128x1x1
// CHECK: h::unrelated NxNx1
// With several targets, they get one general clone.
// RUN: %{asm} -emit-llvm -Xclang -mllvm -Xclang -wavecc-one-target=false \
// RUN:   | grep 'inRows.*wavecc.NxNx1'
// RUN: wavecc -### -c %s --offload-arch=gfx942,gfx1100 2>&1 | not grep one-target
namespace h {
template <int Waves> __global__ __launch_bounds__(Waves * 64) void inRows(int *Out) BODY
__global__ __launch_bounds__(64 * 2) void oneRow(int *Out) BODY
__global__ __launch_bounds__(16 * 16) void unrelated(int *Out) BODY
void launch() {
  inRows<4><<<1, dim3(unknown(), unknown() ? 2 : 4)>>>(Out);
  oneRow<<<1, unknown()>>>(Out);
  unrelated<<<1, dim3(unknown(), unknown())>>>(Out);
}
} // namespace h

// Neither a function's address nor a long chain of members derails the search.
// CHECK: i::chained Nx1x1
// CHECK: i::fromElsewhere Nx1x1
namespace i {
KERNEL(chained)
KERNEL(fromElsewhere)
struct Config {
  int Block;
  Config again() const;
};
Config defaults();
Config (*Provider)() = &defaults;
auto Method = &Config::again;
#define FOUR(X) ((X + X) + (X + X))
#define FROM(Earlier) {FOUR(FOUR(Earlier.Block))}
void launch() {
  fromElsewhere<<<1, defaults().Block>>>(Out);
  fromElsewhere<<<1, defaults().again().Block>>>(Out);
  Config A{unknown()}, B FROM(A), C FROM(B), D FROM(C), E FROM(D), F FROM(E), G FROM(F);
  chained<<<1, G.Block>>>(Out);
}
} // namespace i
