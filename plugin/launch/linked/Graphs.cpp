//===- Graphs.cpp - Clones in the kernel nodes of graphs ------------------===//
//
// With -fwavecc-graph-clones, wavecc_NAME stands in for HIP's function NAME. A
// program that reads a node sees the original launch, and each update chooses
// again. So a clone's handle never reaches the program, and no node holds a
// clone whose guard is false.
//===----------------------------------------------------------------------===//

#include "plugin/launch/linked/Choice.h"
#include "plugin/launch/linked/Hip.h"

#include <cstring>

namespace wavecc::linked {
namespace {

/// An update may pass the node's own array of arguments, which ROCm frees if it
/// is given another. So no argument can be added, as coarsening needs.
KernelNode withClone(KernelNode Work) {
  if (Work.Extra)
    return Work;
  Choice Found =
      choose(recordOf(Work.Handle), {Work.Grid, Work.Block, Work.Arguments},
             Work.DynamicLds, Coarsened | FewerWaves);
  if (Found.Chosen && Found.Owner->MayEnterGraphs)
    Work.Handle = Found.Chosen;
  return Work;
}

/// Whether the runtime will accept the launch, as far as its sizes go.
bool hasValidSizes(const KernelNode &Work) {
  FunctionAttributes Limits;
  if (!hipKernelNameRefByPtr(Work.Handle, nullptr) ||
      hipFuncGetAttributes(&Limits, Work.Handle))
    return false;
  auto IsValidSide = [&](uint32_t Blocks, uint32_t Threads) {
    return Blocks && Threads && Threads <= uint32_t(Limits.MaxThreads) &&
           Blocks <= UINT32_MAX / Threads;
  };
  auto [X, Y, Z] = Work.Block;
  return IsValidSide(Work.Grid.X, X) && IsValidSide(Work.Grid.Y, Y) &&
         IsValidSide(Work.Grid.Z, Z) &&
         X * Y * Z <= uint32_t(Limits.MaxThreads) &&
         Work.DynamicLds <= uint32_t(Limits.MaxDynamicLds);
}

/// ROCm holds the new block to the bound of the node's old kernel, which may be
/// a clone for smaller blocks. A first update of one thread replaces that.
template <typename Setter> int update(const KernelNode *Work, Setter Set) {
  if (!Work || !hasValidSizes(*Work))
    return Set(Work);
  KernelNode OneThread = *Work;
  OneThread.Grid = OneThread.Block = {1, 1, 1};
  if (int Failure = Set(&OneThread))
    return Failure;
  KernelNode Chosen = withClone(*Work);
  return Set(&Chosen);
}

/// The same for a node of any type.
template <typename Setter> int update(AnyNode *Work, Setter Set) {
  if (!Work || Work->Type != AnyNode::KernelType)
    return Set(Work);
  return update(&Work->Kernel, [&](const KernelNode *New) {
    AnyNode Whole = *Work;
    Whole.Kernel = *New;
    return Set(&Whole);
  });
}

} // namespace

extern "C" {

int wavecc_hipGraphAddKernelNode(void **Node, void *Graph,
                                 void *const *Dependencies, size_t Count,
                                 const KernelNode *Work) {
  KernelNode Chosen = Work ? withClone(*Work) : KernelNode();
  return hipGraphAddKernelNode(Node, Graph, Dependencies, Count,
                               Work ? &Chosen : nullptr);
}

int wavecc_hipGraphKernelNodeSetParams(void *Node, const KernelNode *Work) {
  return update(Work, [&](const KernelNode *New) {
    return hipGraphKernelNodeSetParams(Node, New);
  });
}

int wavecc_hipGraphExecKernelNodeSetParams(void *Executable, void *Node,
                                           const KernelNode *Work) {
  return update(Work, [&](const KernelNode *New) {
    return hipGraphExecKernelNodeSetParams(Executable, Node, New);
  });
}

int wavecc_hipGraphAddNode(void **Node, void *Graph, void *const *Dependencies,
                           size_t Count, AnyNode *Work) {
  if (!Work || Work->Type != AnyNode::KernelType)
    return hipGraphAddNode(Node, Graph, Dependencies, Count, Work);
  AnyNode Chosen = *Work;
  Chosen.Kernel = withClone(Work->Kernel);
  return hipGraphAddNode(Node, Graph, Dependencies, Count, &Chosen);
}

int wavecc_hipGraphNodeSetParams(void *Node, AnyNode *Work) {
  return update(Work,
                [&](AnyNode *New) { return hipGraphNodeSetParams(Node, New); });
}

int wavecc_hipGraphExecNodeSetParams(void *Executable, void *Node,
                                     AnyNode *Work) {
  return update(Work, [&](AnyNode *New) {
    return hipGraphExecNodeSetParams(Executable, Node, New);
  });
}

int wavecc_hipGraphKernelNodeGetParams(void *Node, KernelNode *Work) {
  if (int Failure = hipGraphKernelNodeGetParams(Node, Work))
    return Failure;
  // Another library may have made the node, so the table would not know it.
  const char *Name = hipKernelNameRefByPtr(Work->Handle, nullptr);
  if (!Name || !std::strstr(Name, ".wavecc."))
    return 0;
  const auto *Held = static_cast<const Clone *>(Work->Handle);
  Work->Handle = Held->Original;
  if (Held->Coarsening != 1)
    std::memcpy(&Work->Grid.X, Work->Arguments[Held->ArgumentCount],
                sizeof Work->Grid.X);
  return 0;
}

} // extern "C"
} // namespace wavecc::linked
