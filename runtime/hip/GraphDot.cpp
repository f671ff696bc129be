//===- GraphDot.cpp - Describe a graph in Graphviz's language -------------===//

#include "runtime/hip/Buffers.h"
#include "runtime/hip/Graph.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

using namespace wavecc;
using namespace wavecc::hip;
using llvm::formatv;

namespace {

/// A, D or H, for an array, the device's memory or the host's.
char sideOf(hipArray_t Array, const void *Pointer) {
  if (Array)
    return 'A';
  std::optional<Buffer> Found = describePointer(Pointer);
  return Found && !Found->isHostVisible() ? 'D' : 'H';
}

/// Gives a node's label, with the details that the flags ask for.
struct Labeller {
  unsigned Flags;

  std::string detail(unsigned Flag, const llvm::Twine &Text) const {
    return Flags & (Flag | hipGraphDebugDotFlagsVerbose) ? ("\n" + Text).str()
                                                         : "";
  }

  std::string operator()(std::monostate) const { return "EMPTY"; }
  std::string operator()(const KernelLaunch &Work) const {
    auto Blocks = Work.Shape.blocks();
    return "KERNEL\n" + llvm::demangle(Work.Code->originalName()) +
           detail(hipGraphDebugDotFlagsKernelNodeParams,
                  formatv("<<<({0:$[, ]}), ({1:$[, ]}), {2}>>>",
                          llvm::iterator_range(Blocks),
                          llvm::iterator_range(Work.Shape.Block),
                          Work.DynamicLdsBytes)) +
           detail(hipGraphDebugDotFlagsKernelNodeAttributes,
                  Work.Cooperative ? "cooperative" : "not cooperative");
  }
  std::string operator()(const Copy &Work) const {
    return formatv("MEMCPY\n{0}to{1}", sideOf(Work.srcArray, Work.srcPtr.ptr),
                   sideOf(Work.dstArray, Work.dstPtr.ptr))
               .str() +
           detail(hipGraphDebugDotFlagsMemcpyNodeParams,
                  formatv("{0} x {1} x {2} from {3} to {4}", Work.extent.width,
                          Work.extent.height, Work.extent.depth,
                          Work.srcPtr.ptr, Work.dstPtr.ptr));
  }
  std::string operator()(const Fill &Work) const {
    return "MEMSET" +
           detail(hipGraphDebugDotFlagsMemsetNodeParams,
                  formatv("{0} x {1} of the {2}-byte value {3} at {4}",
                          Work.width, Work.height, Work.elementSize, Work.value,
                          Work.dst));
  }
  std::string operator()(const HostCall &Work) const {
    return "HOST" +
           detail(hipGraphDebugDotFlagsHostNodeParams,
                  formatv("{0}({1})", reinterpret_cast<void *>(Work.Call.fn),
                          Work.Call.userData));
  }
  std::string operator()(const StreamCallback &) const { return "HOST"; }
  std::string operator()(const device::WordValue &) const {
    return "WRITE_VALUE";
  }
  std::string operator()(const device::WordCondition &) const {
    return "WAIT_VALUE";
  }
  std::string operator()(const WordBatch &) const { return "BATCH_MEM_OP"; }
  std::string event(const void *Handle) const {
    return detail(hipGraphDebugDotFlagsEventNodeParams, formatv("{0}", Handle));
  }
  std::string operator()(const EventRecord &Work) const {
    return "EVENT_RECORD" + event(Work.Marker.get());
  }
  std::string operator()(const EventWait &Work) const {
    return "EVENT_WAIT" + event(Work.Marker.get());
  }
  std::string operator()(const GraphAllocation &Work) const {
    return "MEM_ALLOC" +
           detail(0, formatv("{0} bytes at {1}", Work.Parameters.bytesize,
                             Work.Parameters.dptr));
  }
  std::string operator()(const Release &Work) const {
    return "MEM_FREE" + detail(0, formatv("{0}", Work.Base));
  }
  std::string operator()(const ChildGraph &) const { return "GRAPH"; }
};

/// The nodes of the graph \p Name are called Name_0 and so on. So is the graph
/// that such a node holds.
void print(const Graph &Whole, const std::string &Name, const Labeller &Labels,
           llvm::raw_ostream &Out) {
  llvm::DenseMap<const Node *, std::string> Names;
  for (auto [Index, Each] : llvm::enumerate(Whole.Nodes))
    Names[Each] = formatv("{0}_{1}", Name, Index);
  Out << "subgraph cluster_" << Name << " {\n  label=\"" << Name << "\";\n";
  for (const Node *Each : Whole.Nodes) {
    Out << "  " << Names[Each] << " [label=\"";
    Out.write_escaped(
        Names[Each] + "\n" + std::visit(Labels, Each->Work) +
        Labels.detail(hipGraphDebugDotFlagsHandles,
                      formatv("node {0}", static_cast<const void *>(Each))));
    Out << "\"];\n";
    for (const Node *Dependency : Each->Dependencies)
      Out << "  " << Names[Dependency] << " -> " << Names[Each] << ";\n";
  }
  Out << "}\n";
  for (const Node *Each : Whole.Nodes)
    if (const auto *Child = std::get_if<ChildGraph>(&Each->Work))
      print(*Child->Body, Names[Each], Labels, Out);
}

} // namespace

extern "C" hipError_t hipGraphDebugDotPrint(hipGraph_t Handle, const char *Path,
                                            unsigned Flags) {
  std::shared_ptr<Graph> Whole = global<GraphTable>().find(Handle);
  if (!Whole || !Path)
    return result(hipErrorInvalidValue);
  std::error_code Failure;
  llvm::raw_fd_ostream Out(Path, Failure);
  if (Failure)
    return result(hipErrorOperatingSystem);
  Out << "digraph dot {\nnode [shape=box];\n";
  print(*Whole, "graph_0", {Flags}, Out);
  Out << "}\n";
  Out.flush();
  bool HasFailed = Out.has_error();
  Out.clear_error();
  return result(HasFailed ? hipErrorOperatingSystem : hipSuccess);
}
