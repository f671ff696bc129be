//===- Graph.h - Operations and their dependencies ------------------------===//

#ifndef WAVECC_RUNTIME_HIP_GRAPH_H
#define WAVECC_RUNTIME_HIP_GRAPH_H

#include "runtime/hip/Operation.h"

#include "llvm/ADT/DenseMap.h"

namespace wavecc::hip {

struct UserObject;

/// ROCm keeps one attribute of a kernel node, the last that was set.
struct KernelAttribute {
  hipKernelNodeAttrID Id;
  hipKernelNodeAttrValue Value;
};

struct Node {
  Graph *Owner = nullptr;
  Operation Work;
  std::vector<Node *> Dependencies;
  bool Enabled = true;
  /// What hipGraphKernelNodeGetParams hands out.
  std::vector<void *> ArgumentPointers;
  std::optional<KernelAttribute> Attribute;
  /// Of a copy that the program gave in that form.
  std::optional<HIP_MEMCPY3D> DriverForm;
};

/// A graph, or an executable one, which is a private copy. As in HIP, a graph
/// is used by one thread at a time.
struct Graph {
  Graph() = default;
  Graph(const Graph &) = delete;
  ~Graph();

  Node *add(Operation Work, llvm::ArrayRef<Node *> Dependencies);
  void remove(Node *Gone);
  std::shared_ptr<Graph> clone() const;
  /// Oldest first, as far as dependencies allow. Leaves out what is in a cycle.
  std::vector<const Node *> executionOrder() const;
  /// Sets \p Found to this graph's nodes for the \p Count handles.
  bool findNodes(const hipGraphNode_t *Handles, size_t Count,
                 std::vector<Node *> &Found) const;

  /// Oldest first.
  std::vector<Node *> Nodes;
  /// In a clone, the copy of each node of the original.
  llvm::DenseMap<hipGraphNode_t, Node *> CopyOf;
  /// With how many references to each it holds.
  std::map<std::shared_ptr<UserObject>, unsigned> UserObjects;
  /// Of an executable graph.
  unsigned long long Flags = 0;
  bool WasInstantiated = false;
  /// For the check of streams: where its last launch ended.
  std::optional<device::Queue> LastLaunch;
};

using NodeTable = HandleTable<Node, hipGraphNode_t>;
using GraphTable = HandleTable<Graph, hipGraph_t>;
using ExecutableTable = HandleTable<Graph, hipGraphExec_t>;

/// hipGraphNodeTypeBatchMemOp, which HIP 6.3 lacks.
inline constexpr auto BatchNodeType = hipGraphNodeType(14);

/// These give \p Whole the references that its UserObjects list, and drop them.
void retainUserObjects(const Graph &Whole);
void releaseUserObjects(const Graph &Whole);

hipGraphNodeType typeOf(const Operation &Work);

/// \p Work, with a copy of its own of any child graph.
Operation deepCopy(const Operation &Work);

/// The copy of a node in an executable graph, or null.
Node *findInExecutable(hipGraphExec_t Executable, hipGraphNode_t Original);

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_GRAPH_H
