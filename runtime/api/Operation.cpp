//===- Operation.cpp - Turn an operation into a queue's task --------------===//

#include "runtime/api/Operation.h"
#include "runtime/api/Buffers.h"
#include "runtime/api/Device.h"
#include "runtime/api/Execute.h"
#include "runtime/api/Graph.h"
#include "runtime/api/Stream.h"

using namespace std::chrono_literals;

namespace wavecc::api {
namespace {

constexpr std::chrono::milliseconds Unlimited = 24h * 365;
/// A callback cannot say that it waits, so it is only given a moment.
constexpr std::chrono::milliseconds CallbackPatience = 100ms;
/// For a kernel that waits in a way that the machine does not recognise.
constexpr std::chrono::milliseconds KernelPatience = 3s;

template <typename T> uint64_t access(const ValueAccess &Work) {
  std::atomic_ref Cell(*static_cast<T *>(Work.Address));
  if (!Work.Condition)
    Cell = Work.Value;
  return Cell;
}

/// Writes the value, or tests it.
bool attempt(const ValueAccess &Work) {
  uint64_t Seen =
      Work.Bytes == 4 ? access<uint32_t>(Work) : access<uint64_t>(Work);
  if (!Work.Condition)
    return true;
  switch (*Work.Condition) {
  case hipStreamWaitValueGte:
    return (Seen & Work.Mask) >= Work.Value;
  case hipStreamWaitValueEq:
    return (Seen & Work.Mask) == Work.Value;
  case hipStreamWaitValueAnd:
    return Seen & Work.Mask & Work.Value;
  default:
    return ~(Seen | Work.Value) & Work.Mask;
  }
}

struct Starter {
  const std::shared_ptr<Queue> &Target;

  void operator()(std::monostate) const {}

  void operator()(const KernelLaunch &Work) const {
    Task Launch{[Work] { perform(Work); }};
    const Settings &Options = device().Options;
    bool Repeatable = Options.Threads == 1 || isRecordingBuffers();
    if (buffers().anyHostVisible() || anyStreamCreated())
      Launch.Patience = Repeatable ? Unlimited : KernelPatience;
    submit(Target, std::move(Launch));
  }

  void operator()(const Copy &Work) const {
    submit(Target, {[Work] { perform(Work); }});
  }
  void operator()(const Fill &Work) const {
    submit(Target, {[Work] { perform(Work); }});
  }

  void operator()(const HostCall &Work) const {
    submit(Target, {.Run = [Work] { Work.Call.fn(Work.Call.userData); },
                    .Patience = CallbackPatience});
  }

  void operator()(const StreamCallback &Work) const {
    submit(
        Target,
        {.Run = [Work] { Work.Function(Work.Stream, hipSuccess, Work.Data); },
         .Patience = CallbackPatience});
  }

  void operator()(const ValueAccess &Work) const {
    auto Run = [Work] {
      while (!attempt(Work))
        if (!keepWaiting(currentQueue()))
          stopRun(sim::FaultKind::Deadlock,
                  "deadlock: a stream waits for a value that nothing writes");
    };
    submit(Target, {.Run = Run, .Patience = Unlimited});
  }

  void operator()(const EventRecord &Work) const {
    auto Time = std::make_shared<Event::TimePoint>();
    Ticket Reached =
        submit(Target, {[Time] { *Time = Event::TimePoint::clock::now(); }});
    Work.Marker->setMark({Reached, Time});
  }

  void operator()(const EventWait &Work) const {
    submit(Target, {.After = {Work.Marker->mark().Reached}});
  }

  void operator()(const GraphAllocation &Work) const {
    submit(Target, {[Work] {
             buffers().update(Work.Parameters.dptr, [](Buffer &Reserved) {
               Reserved.SetAside = false;
             });
           }});
  }

  void operator()(const Release &Work) const {
    submit(Target, {[Work] { buffers().release(Work.Base); }});
  }

  void operator()(const ChildGraph &Work) const {
    for (const Node *Each : Work.Body->executionOrder())
      if (Each->Enabled)
        start(Target, Each->Work);
  }
};

} // namespace

void start(const std::shared_ptr<Queue> &Target, const Operation &Work) {
  std::visit(Starter{Target}, Work);
}

hipError_t reserve(GraphAllocation &Node) {
  void *&Base = Node.Parameters.dptr;
  if (hipError_t Code =
          buffers().allocate(&Base, {.Size = Node.Parameters.bytesize,
                                     .HeldByGraph = true,
                                     .SetAside = true}))
    return Code;
  Node.Reservation = std::shared_ptr<void>(Base, [](void *Base) {
    bool Unused = false;
    buffers().update(Base, [&](Buffer &Reserved) {
      Reserved.HeldByGraph = false;
      Unused = Reserved.SetAside;
    });
    if (Unused)
      buffers().release(Base);
  });
  return hipSuccess;
}

} // namespace wavecc::api
