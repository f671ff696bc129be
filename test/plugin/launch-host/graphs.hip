// With -fwavecc-graph-clones a node holds a clone, and the program cannot tell.
// RUN: %hipcc --offload-arch=gfx942 -fwavecc-graph-clones %s -o %t
// RUN: %variants %t | FileCheck %s
// RUN: %hipcc --offload-arch=gfx942 %s -o %t.default
// RUN: %variants %t.default | FileCheck %s --check-prefix=DEFAULT
// DEFAULT-COUNT-3: original, 0 clone

#include "Fill.h"

static int *Out;
static hipStream_t Stream;

__global__ void captured(int *Out) { fill(Out); }
__global__ void built(int *Out) { fill(Out); }
__global__ void recaptured(int *Out) { fill(Out); }

hipGraphExec_t instantiate(hipGraph_t Graph) {
  hipGraphExec_t Ready;
  OK(hipGraphInstantiate(&Ready, Graph, nullptr, nullptr, 0));
  return Ready;
}

template <typename Launcher> hipGraph_t capture(Launcher Launch) {
  hipGraph_t Graph;
  OK(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  Launch();
  OK(hipStreamEndCapture(Stream, &Graph));
  return Graph;
}

// The clone is for 64 threads, so a larger block is beyond its launch bound.
void readAndUpdate() {
  // CHECK: captured ran 1 original, 3 clone
  hipGraph_t Graph = capture([] { captured<<<4, 64, 0, Stream>>>(Out); });
  OK(hipGraphLaunch(instantiate(Graph), Stream));
  FILLED(64, 0);
  hipGraphNode_t Node;
  size_t Nodes = 1;
  OK(hipGraphGetNodes(Graph, &Node, &Nodes));
  for (int Threads : {128, 64, 2048}) {
    hipKernelNodeParams Work;
    OK(hipGraphKernelNodeGetParams(Node, &Work));
    UNSEEN(EXPECT(Work.func == captured));
    Work.gridDim = std::max(Count / Threads, 1);
    Work.blockDim = Threads;
    // A refused update leaves the node as it was.
    bool IsValid = Threads <= 1024;
    EQUAL(hipGraphKernelNodeSetParams(Node, &Work) == hipSuccess, IsValid);
    (void)hipGetLastError();
    OK(hipGraphLaunch(instantiate(Graph), Stream));
    FILLED(IsValid ? Threads : 64, 0);
  }
}

void buildAndUpdate() {
  // CHECK-NEXT: built ran 2 original, 2 clone
  hipGraph_t Graph;
  hipGraphNode_t Node;
  void *Arguments[] = {&Out};
  hipKernelNodeParams Work = {};
  Work.func = reinterpret_cast<void *>(built);
  Work.gridDim = dim3(4);
  Work.blockDim = dim3(64);
  Work.kernelParams = Arguments;
  OK(hipGraphCreate(&Graph, 0));
  OK(hipGraphAddKernelNode(&Node, Graph, nullptr, 0, &Work));
  hipGraphExec_t Ready = instantiate(Graph);
  OK(hipGraphLaunch(Ready, Stream));
  FILLED(64, 0);
  for (int Threads : {256, 64}) {
    Work.gridDim = Count / Threads;
    UNSEEN(Work.blockDim = Threads);
    OK(hipGraphExecKernelNodeSetParams(Ready, Node, &Work));
    OK(hipGraphLaunch(Ready, Stream));
    FILLED(Threads, 0);
  }

  hipGraphNodeParams Any = {};
  Any.type = hipGraphNodeTypeKernel;
  Any.kernel = Work;
  Any.kernel.gridDim = 2;
  UNSEEN(Any.kernel.blockDim = 128);
  OK(hipGraphNodeSetParams(Node, &Any));
  OK(hipGraphExecNodeSetParams(Ready, Node, &Any));
  OK(hipGraphLaunch(Ready, Stream));
  FILLED(128, 0);
}

// A whole graph brings its own choices.
void updateFromGraph() {
  // CHECK-NEXT: recaptured ran 1 original, 1 clone
  hipGraphExec_t Ready =
      instantiate(capture([] { recaptured<<<4, 64, 0, Stream>>>(Out); }));
  OK(hipGraphLaunch(Ready, Stream));
  FILLED(64, 0);
  hipGraph_t Smaller =
      capture([] { UNSEEN(recaptured<<<8, 32, 0, Stream>>>(Out)); });
  hipGraphNode_t Culprit;
  hipGraphExecUpdateResult Outcome;
  OK(hipGraphExecUpdate(Ready, Smaller, &Culprit, &Outcome));
  OK(hipGraphLaunch(Ready, Stream));
  FILLED(32, 0);
}

int main() {
  Out = deviceArray<int>(Count);
  OK(hipStreamCreate(&Stream));
  readAndUpdate();
  buildAndUpdate();
  updateFromGraph();
}
