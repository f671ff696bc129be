//===- Operation.cpp - Turn an operation into a queue's commands ----------===//

#include "runtime/hip/Operation.h"
#include "runtime/hip/Buffers.h"
#include "runtime/hip/Graph.h"
#include "runtime/hip/Stream.h"

namespace wavecc::hip {
namespace {

/// Gives each node a branch of \p Target, so that only edges count as order.
void startInBranches(const device::Queue &Target, Graph &Whole) {
  // The launches of one graph follow each other, whatever their streams.
  Target.follow(Whole.LastLaunch ? llvm::ArrayRef(*Whole.LastLaunch)
                                 : llvm::ArrayRef<device::Queue>());
  std::vector<device::Queue> Branches;
  llvm::DenseMap<const Node *, size_t> Positions;
  for (const Node *Each : Whole.Nodes) {
    Positions[Each] = Branches.size();
    Branches.push_back(
        Target.branch("graph node " + std::to_string(Branches.size())));
  }
  for (const Node *Each : Whole.executionOrder()) {
    std::vector<device::Queue> Earlier = {Target};
    for (const Node *Dependency : Each->Dependencies)
      Earlier.push_back(Branches[Positions[Dependency]]);
    const device::Queue &Own = Branches[Positions[Each]];
    Own.follow(Earlier);
    if (Each->Enabled)
      start(Own, Each->Work);
  }
  Target.follow(Branches);
  Whole.LastLaunch = Target.branch("a graph");
  Whole.LastLaunch->follow(Target);
}

struct Starter {
  const device::Queue &Target;

  void operator()(std::monostate) const {}
  void operator()(const KernelLaunch &Work) const { Target.launch(Work); }
  void operator()(const Copy &Work) const {
    Target.copy(toDeviceCommand(Work));
  }
  void operator()(const Fill &Work) const {
    Target.fill(toDeviceCommand(Work));
  }
  void operator()(const device::WordValue &Work) const {
    Target.writeValue(Work);
  }
  void operator()(const device::WordCondition &Work) const {
    Target.waitForValue(Work);
  }

  void operator()(const WordBatch &Work) const {
    for (const auto &Step : Work.Steps)
      std::visit(*this, Step);
  }

  void operator()(const HostCall &Work) const {
    Target.callBack([Work] { Work.Call.fn(Work.Call.userData); });
  }
  void operator()(const StreamCallback &Work) const {
    Target.callBack(
        [Work] { Work.Function(Work.Stream, hipSuccess, Work.Data); });
  }

  void operator()(const EventRecord &Work) const {
    if (Work.Marker->Shared)
      Work.Marker->Shared->record(Target);
    Work.Marker->setLatest(Target.recordEvent());
  }
  void operator()(const EventWait &Work) const {
    Target.waitForEvent(Work.Marker->latest());
    if (const auto &Shared = Work.Marker->Shared;
        Shared && !Shared->isReached())
      Target.callBack(Shared->waiter());
  }

  void operator()(const GraphAllocation &Work) const {
    Target.call([Work] { buffers().revive(Work.Parameters.dptr); });
  }
  void operator()(const Release &Work) const {
    Target.release(Work.Base, [Work] { buffers().release(Work.Base); });
  }

  void operator()(const ChildGraph &Work) const {
    if (Target.isChecked())
      startInBranches(Target, *Work.Body);
    else
      for (const Node *Each : Work.Body->executionOrder())
        if (Each->Enabled)
          start(Target, Each->Work);
    // The graph's user objects must outlive its launch.
    if (!Work.Body->UserObjects.empty())
      Target.call([Kept = Work.Body] {});
  }
};

} // namespace

void start(const device::Queue &Target, const Operation &Work) {
  std::visit(Starter{Target}, Work);
}

hipError_t reserve(GraphAllocation &Node, sim::DeviceSet SharedWith) {
  void *&Base = Node.Parameters.dptr;
  if (hipError_t Code = buffers().allocate(
          &Base, Node.Parameters.bytesize, sim::MemoryKind::Device,
          {.Pool = graphPool(Node.Parameters.poolProps.location.id),
           .SharedWith = SharedWith,
           .HeldByGraph = true,
           .IsFreed = true}))
    return Code;
  Node.Reservation = std::shared_ptr<void>(Base, [](void *Base) {
    bool Unused = false;
    buffers().update(Base, [&](BufferAttributes &Reserved) {
      Reserved.HeldByGraph = false;
      Unused = Reserved.IsFreed;
    });
    if (Unused)
      buffers().release(Base);
  });
  return hipSuccess;
}

bool exceedsOldLaunchBound(const Operation &Old, const Operation &New) {
  const auto *Before = std::get_if<KernelLaunch>(&Old);
  const auto *After = std::get_if<KernelLaunch>(&New);
  return Before && After &&
         After->Shape.blockThreads() > Before->Code->MaxWorkgroupSize;
}

} // namespace wavecc::hip
