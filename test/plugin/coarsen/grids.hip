// Only a grid that still fills the GPU is shrunk, and no program can tell.
// RUN: wavecc -O3 --offload-arch=gfx1100 -I %root/test/runtime/hip/Inputs %s -o %t \
// RUN:   -fwavecc-graph-clones
// RUN: wavecc-run --stats=%t.stats --trace=%t.trace %t
// RUN: FileCheck %s < %t.stats
// CHECK:      "variant": "256x1x1",
// CHECK-NEXT: "launches": 2,
// CHECK:      "variant": "256x1x1_coarse8",
// CHECK-NEXT: "launches": 2,
// CHECK-NEXT: "waves": 4112,

// The trace has the program's grid.
// RUN: grep -c '"grid":\[2051,1,1\]' %t.trace | grep -x 3

// RUN: %asm --offload-arch=gfx1100 -I %root/test/runtime/hip/Inputs %s \
// RUN:   | FileCheck %s --check-prefix=CODE
// CODE-LABEL:   {{^}}bias.wavecc.256x1x1_coarse8
// CODE:         global_load_b128
// CODE-COUNT-4: v_pk_add_f16
// CODE:         global_store_b128

// RUN: %asm --offload-arch=gfx1100 -I %root/test/runtime/hip/Inputs %s -fgpu-rdc \
// RUN:   -emit-llvm | not grep _coarse

#include "Expect.h"

extern "C" __global__ void bias(_Float16 *Values, _Float16 By, int N) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < N)
    Values[I] += By;
}

int main() {
  constexpr int Blocks = 2051, N = Blocks * 256 - 3;
  _Float16 *Values = deviceArray<_Float16>(N);
  OK(hipMemset(Values, 0, N * sizeof *Values));
  const volatile int Small = 1000, Large = N;
  bias<<<4, 256>>>(Values, 1, Small);
  bias<<<Blocks, 256>>>(Values, 2, Large);
  // A shrunk grid would be small enough.
  bias<<<1 << 24, 256>>>(Values, 2, Large);
  EQUAL(hipGetLastError(), hipErrorInvalidConfiguration);

  hipStream_t Stream;
  hipGraph_t Graph;
  OK(hipStreamCreate(&Stream));
  OK(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  bias<<<Blocks, 256, 0, Stream>>>(Values, 4, Large);
  OK(hipStreamEndCapture(Stream, &Graph));
  hipGraphNode_t Node;
  size_t Nodes = 1;
  OK(hipGraphGetNodes(Graph, &Node, &Nodes));
  hipGraphExec_t Ready;
  OK(hipGraphInstantiate(&Ready, Graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(Ready, Stream));
  hipKernelNodeParams Work;
  OK(hipGraphKernelNodeGetParams(Node, &Work));
  EQUAL(Work.gridDim.x, Blocks);
  OK(hipGraphExecKernelNodeSetParams(Ready, Node, &Work));
  OK(hipGraphLaunch(Ready, Stream));
  OK(hipDeviceSynchronize());
  EXPECT(fetch(Values + 999) == 11 && fetch(Values + 1000) == 10 &&
         fetch(Values + N - 1) == 10);
}
