//===- Graph.cpp - The structure of graphs, and their launch --------------===//

#include "runtime/hip/Graph.h"
#include "runtime/hip/Stream.h"

#include <queue>

using namespace wavecc;
using namespace wavecc::hip;

Graph::~Graph() {
  for (Node *Each : Nodes)
    global<NodeTable>().remove(NodeTable::handleOf(Each));
  releaseUserObjects(*this);
}

Node *Graph::add(Operation Work, llvm::ArrayRef<Node *> Dependencies) {
  auto Added =
      std::make_shared<Node>(Node{this, std::move(Work), Dependencies});
  global<NodeTable>().add(Added);
  return Nodes.emplace_back(Added.get());
}

void Graph::remove(Node *Gone) {
  std::erase(Nodes, Gone);
  for (Node *Each : Nodes)
    std::erase(Each->Dependencies, Gone);
  for (auto &Entry : CopyOf)
    if (Entry.second == Gone)
      Entry.second = nullptr;
  global<NodeTable>().remove(NodeTable::handleOf(Gone));
}

std::shared_ptr<Graph> Graph::clone() const {
  auto Clone = std::make_shared<Graph>();
  Clone->UserObjects = UserObjects;
  retainUserObjects(*Clone);
  for (const Node *Each : Nodes) {
    Node *Added = Clone->add(deepCopy(Each->Work), Each->Dependencies);
    Added->Attribute = Each->Attribute;
    Added->DriverForm = Each->DriverForm;
    Clone->CopyOf[NodeTable::handleOf(Each)] = Added;
  }
  for (Node *Each : Clone->Nodes)
    for (Node *&Dependency : Each->Dependencies)
      Dependency = Clone->CopyOf[NodeTable::handleOf(Dependency)];
  return Clone;
}

static llvm::DenseMap<const Node *, size_t> positionsIn(const Graph &Whole) {
  llvm::DenseMap<const Node *, size_t> Positions;
  for (auto [Index, Each] : llvm::enumerate(Whole.Nodes))
    Positions[Each] = Index;
  return Positions;
}

std::vector<const Node *> Graph::executionOrder() const {
  auto Positions = positionsIn(*this);
  std::vector<llvm::SmallVector<size_t, 2>> Followers(Nodes.size());
  std::vector<size_t> Unmet(Nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> Ready;
  for (auto [Index, Each] : llvm::enumerate(Nodes)) {
    Unmet[Index] = Each->Dependencies.size();
    if (!Unmet[Index])
      Ready.push(Index);
    for (const Node *Dependency : Each->Dependencies)
      Followers[Positions[Dependency]].push_back(Index);
  }
  std::vector<const Node *> Order;
  while (!Ready.empty()) {
    size_t Next = Ready.top();
    Ready.pop();
    Order.push_back(Nodes[Next]);
    for (size_t Follower : Followers[Next])
      if (!--Unmet[Follower])
        Ready.push(Follower);
  }
  return Order;
}

bool Graph::findNodes(const hipGraphNode_t *Handles, size_t Count,
                      std::vector<Node *> &Found) const {
  if (Count && !Handles)
    return false;
  for (hipGraphNode_t Handle : llvm::ArrayRef(Handles, Count)) {
    Node *Each = global<NodeTable>().find(Handle).get();
    if (!Each || Each->Owner != this)
      return false;
    Found.push_back(Each);
  }
  return true;
}

hipGraphNodeType hip::typeOf(const Operation &Work) {
  // In the order of Operation's alternatives.
  constexpr hipGraphNodeType Types[] = {
      hipGraphNodeTypeEmpty,       hipGraphNodeTypeKernel,
      hipGraphNodeTypeMemcpy,      hipGraphNodeTypeMemset,
      hipGraphNodeTypeHost,        hipGraphNodeTypeHost,
      hipGraphNodeTypeHost,        hipGraphNodeTypeHost,
      hipGraphNodeTypeEventRecord, hipGraphNodeTypeWaitEvent,
      hipGraphNodeTypeMemAlloc,    hipGraphNodeTypeMemFree,
      hipGraphNodeTypeGraph,       BatchNodeType};
  static_assert(std::size(Types) == std::variant_size_v<Operation>);
  return Types[Work.index()];
}

Operation hip::deepCopy(const Operation &Work) {
  const auto *Child = std::get_if<ChildGraph>(&Work);
  return Child ? ChildGraph{Child->Body->clone()} : Work;
}

Node *hip::findInExecutable(hipGraphExec_t Executable,
                            hipGraphNode_t Original) {
  std::shared_ptr<Graph> Found = global<ExecutableTable>().find(Executable);
  return Found ? Found->CopyOf.lookup(Original) : nullptr;
}

namespace {

/// With no array, only the count is wanted.
hipError_t answerNodes(llvm::ArrayRef<Node *> Nodes, hipGraphNode_t *Out,
                       size_t *Count) {
  if (!Out || !Count)
    return answer(Count, Nodes.size());
  for (size_t Index = 0; Index < *Count; ++Index)
    Out[Index] =
        NodeTable::handleOf(Index < Nodes.size() ? Nodes[Index] : nullptr);
  return answer(Count, std::min(*Count, Nodes.size()));
}

template <typename Predicate>
hipError_t answerNodesIf(const Graph *Whole, Predicate Wanted,
                         hipGraphNode_t *Out, size_t *Count) {
  if (!Whole)
    return result(hipErrorInvalidValue);
  return answerNodes(
      llvm::to_vector(llvm::make_filter_range(Whole->Nodes, Wanted)), Out,
      Count);
}

hipError_t setEdges(hipGraph_t Handle, const hipGraphNode_t *From,
                    const hipGraphNode_t *To, size_t Count, bool Present) {
  std::shared_ptr<Graph> Whole = global<GraphTable>().find(Handle);
  std::vector<Node *> Sources, Targets;
  if (!Whole || !Whole->findNodes(From, Count, Sources) ||
      !Whole->findNodes(To, Count, Targets))
    return hipErrorInvalidValue;
  for (auto [Source, Target] : llvm::zip(Sources, Targets)) {
    if (Source == Target ||
        llvm::is_contained(Target->Dependencies, Source) == Present)
      return hipErrorInvalidValue;
    if (Present)
      Target->Dependencies.push_back(Source);
    else
      std::erase(Target->Dependencies, Source);
  }
  return hipSuccess;
}

/// Such a node has an address of its own, so ROCm lets it be neither copied nor
/// destroyed.
bool managesMemory(const Node *Each) {
  return std::holds_alternative<GraphAllocation>(Each->Work) ||
         std::holds_alternative<Release>(Each->Work);
}

/// ROCm takes at most one flag.
hipError_t instantiate(hipGraphExec_t *Out, hipGraph_t Handle,
                       unsigned long long Flags, unsigned long long Allowed) {
  std::shared_ptr<Graph> Source = global<GraphTable>().find(Handle);
  if (!Out || !Source || (Flags & ~Allowed) || std::popcount(Flags) > 1 ||
      Source->executionOrder().size() != Source->Nodes.size())
    return result(hipErrorInvalidValue);
  if (Source->WasInstantiated && llvm::any_of(Source->Nodes, managesMemory))
    return result(hipErrorNotSupported);
  Source->WasInstantiated = true;
  std::shared_ptr<Graph> Executable = Source->clone();
  Executable->Flags = Flags;
  return answer(Out, global<ExecutableTable>().add(Executable));
}

constexpr unsigned long long FlagsWithoutParameters =
    hipGraphInstantiateFlagAutoFreeOnLaunch |
    hipGraphInstantiateFlagUseNodePriority;

/// Nodes correspond by the order in which they were added.
hipGraphExecUpdateResult compareForUpdate(const Graph &Old, const Graph &New,
                                          hipGraphNode_t &Culprit) {
  Culprit = nullptr;
  if (Old.Nodes.size() != New.Nodes.size())
    return hipGraphExecUpdateErrorTopologyChanged;
  auto Positions = positionsIn(Old);
  for (auto [Before, After] : llvm::zip(Old.Nodes, New.Nodes)) {
    auto Corresponds = [&](const Node *Left, const Node *Right) {
      return New.Nodes[Positions[Left]] == Right;
    };
    Culprit = NodeTable::handleOf(After);
    if (typeOf(Before->Work) != typeOf(After->Work))
      return hipGraphExecUpdateErrorNodeTypeChanged;
    if (const auto *Work = std::get_if<Copy>(&Before->Work);
        Work && Work->kind != std::get<Copy>(After->Work).kind)
      return hipGraphExecUpdateErrorParametersChanged;
    if (!std::ranges::equal(Before->Dependencies, After->Dependencies,
                            Corresponds))
      return hipGraphExecUpdateErrorTopologyChanged;
    if (exceedsOldLaunchBound(Before->Work, After->Work))
      return hipGraphExecUpdateErrorNotSupported;
  }
  Culprit = nullptr;
  return hipGraphExecUpdateSuccess;
}

} // namespace

extern "C" {

hipError_t hipGraphCreate(hipGraph_t *Out, unsigned Flags) {
  if (!Out || Flags)
    return result(hipErrorInvalidValue);
  return answer(Out, global<GraphTable>().add(std::make_shared<Graph>()));
}

hipError_t hipGraphDestroy(hipGraph_t Handle) {
  if (!Handle)
    return result(hipErrorInvalidValue);
  return result(global<GraphTable>().remove(Handle) ? hipSuccess
                                                    : hipErrorIllegalState);
}

hipError_t hipGraphClone(hipGraph_t *Out, hipGraph_t Handle) {
  std::shared_ptr<Graph> Original = global<GraphTable>().find(Handle);
  if (!Out || !Original)
    return result(hipErrorInvalidValue);
  if (llvm::any_of(Original->Nodes, managesMemory))
    return result(hipErrorNotSupported);
  return answer(Out, global<GraphTable>().add(Original->clone()));
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t *Out, hipGraphNode_t Original,
                                   hipGraph_t Handle) {
  std::shared_ptr<Graph> Clone = global<GraphTable>().find(Handle);
  Node *Found = Clone ? Clone->CopyOf.lookup(Original) : nullptr;
  return Found ? answer(Out, NodeTable::handleOf(Found))
               : result(hipErrorInvalidValue);
}

hipError_t hipGraphAddDependencies(hipGraph_t Handle,
                                   const hipGraphNode_t *From,
                                   const hipGraphNode_t *To, size_t Count) {
  return result(setEdges(Handle, From, To, Count, /*Present=*/true));
}

hipError_t hipGraphRemoveDependencies(hipGraph_t Handle,
                                      const hipGraphNode_t *From,
                                      const hipGraphNode_t *To, size_t Count) {
  return result(setEdges(Handle, From, To, Count, /*Present=*/false));
}

hipError_t hipGraphGetNodes(hipGraph_t Handle, hipGraphNode_t *Out,
                            size_t *Count) {
  return answerNodesIf(
      global<GraphTable>().find(Handle).get(),
      [](const Node *) { return true; }, Out, Count);
}

hipError_t hipGraphGetRootNodes(hipGraph_t Handle, hipGraphNode_t *Out,
                                size_t *Count) {
  return answerNodesIf(
      global<GraphTable>().find(Handle).get(),
      [](const Node *Each) { return Each->Dependencies.empty(); }, Out, Count);
}

hipError_t hipGraphGetEdges(hipGraph_t Handle, hipGraphNode_t *From,
                            hipGraphNode_t *To, size_t *Count) {
  std::shared_ptr<Graph> Whole = global<GraphTable>().find(Handle);
  if (!Whole || !Count || !From != !To)
    return result(hipErrorInvalidValue);
  std::vector<Node *> Sources, Targets;
  for (Node *Each : Whole->Nodes) {
    llvm::append_range(Sources, Each->Dependencies);
    Targets.resize(Sources.size(), Each);
  }
  size_t Room = *Count;
  (void)answerNodes(Sources, From, &Room);
  return answerNodes(Targets, To, Count);
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t Handle,
                                       hipGraphNode_t *Out, size_t *Count) {
  std::shared_ptr<Node> Found = global<NodeTable>().find(Handle);
  return Found ? answerNodes(Found->Dependencies, Out, Count)
               : result(hipErrorInvalidValue);
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t Handle,
                                         hipGraphNode_t *Out, size_t *Count) {
  Node *Found = global<NodeTable>().find(Handle).get();
  return answerNodesIf(
      Found ? Found->Owner : nullptr,
      [&](const Node *Each) {
        return llvm::is_contained(Each->Dependencies, Found);
      },
      Out, Count);
}

hipError_t hipGraphNodeGetType(hipGraphNode_t Handle, hipGraphNodeType *Type) {
  std::shared_ptr<Node> Found = global<NodeTable>().find(Handle);
  return Found ? answer(Type, typeOf(Found->Work))
               : result(hipErrorInvalidValue);
}

hipError_t hipGraphDestroyNode(hipGraphNode_t Handle) {
  std::shared_ptr<Node> Found = global<NodeTable>().find(Handle);
  if (!Found)
    return result(hipErrorInvalidValue);
  if (managesMemory(Found.get()))
    return result(hipErrorNotSupported);
  if (isBeingCaptured(*Found->Owner))
    return result(hipErrorStreamCaptureUnsupported);
  Found->Owner->remove(Found.get());
  return result(hipSuccess);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *Out, hipGraph_t Handle,
                                        unsigned long long Flags) {
  return instantiate(Out, Handle, Flags, FlagsWithoutParameters);
}

hipError_t hipGraphInstantiate(hipGraphExec_t *Out, hipGraph_t Handle,
                               hipGraphNode_t *, char *, size_t) {
  return hipGraphInstantiateWithFlags(Out, Handle, 0);
}

hipError_t
hipGraphInstantiateWithParams(hipGraphExec_t *Out, hipGraph_t Handle,
                              hipGraphInstantiateParams *Parameters) {
  if (!Parameters)
    return result(hipErrorInvalidValue);
  hipError_t Code =
      instantiate(Out, Handle, Parameters->flags,
                  FlagsWithoutParameters | hipGraphInstantiateFlagUpload |
                      hipGraphInstantiateFlagDeviceLaunch);
  Parameters->errNode_out = nullptr;
  Parameters->result_out =
      Code ? hipGraphInstantiateError : hipGraphInstantiateSuccess;
  return Code;
}

hipError_t hipGraphExecGetFlags(hipGraphExec_t Handle,
                                unsigned long long *Flags) {
  std::shared_ptr<Graph> Found = global<ExecutableTable>().find(Handle);
  return Found ? answer(Flags, Found->Flags) : result(hipErrorInvalidValue);
}

hipError_t hipGraphExecDestroy(hipGraphExec_t Handle) {
  return result(global<ExecutableTable>().remove(Handle)
                    ? hipSuccess
                    : hipErrorInvalidValue);
}

hipError_t hipGraphLaunch(hipGraphExec_t Handle, hipStream_t Target) {
  std::shared_ptr<Graph> Found = global<ExecutableTable>().find(Handle);
  return result(Found ? enqueue(Target, ChildGraph{Found})
                      : hipErrorInvalidValue);
}

hipError_t hipGraphUpload(hipGraphExec_t Handle, hipStream_t Target) {
  if (!global<ExecutableTable>().find(Handle))
    return result(hipErrorInvalidValue);
  return result(findStream(Target) ? hipSuccess : hipErrorContextIsDestroyed);
}

hipError_t hipGraphExecUpdate(hipGraphExec_t Executable, hipGraph_t Handle,
                              hipGraphNode_t *Culprit,
                              hipGraphExecUpdateResult *Outcome) {
  std::shared_ptr<Graph> Old = global<ExecutableTable>().find(Executable);
  std::shared_ptr<Graph> New = global<GraphTable>().find(Handle);
  if (!Old || !New || !Culprit || !Outcome)
    return result(hipErrorInvalidValue);
  *Outcome = compareForUpdate(*Old, *New, *Culprit);
  if (*Outcome != hipGraphExecUpdateSuccess)
    return result(hipErrorGraphExecUpdateFailure);
  for (auto [Before, After] : llvm::zip(Old->Nodes, New->Nodes))
    Before->Work = deepCopy(After->Work);
  return result(hipSuccess);
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t Executable,
                                  hipGraphNode_t Handle, unsigned Enabled) {
  Node *Found = findInExecutable(Executable, Handle);
  if (!Found || typeOf(Found->Work) > hipGraphNodeTypeMemset)
    return result(hipErrorInvalidValue);
  Found->Enabled = Enabled;
  return result(hipSuccess);
}

hipError_t hipGraphNodeGetEnabled(hipGraphExec_t Executable,
                                  hipGraphNode_t Handle, unsigned *Enabled) {
  Node *Found = findInExecutable(Executable, Handle);
  return Found ? answer(Enabled, Found->Enabled) : result(hipErrorInvalidValue);
}

} // extern "C"
