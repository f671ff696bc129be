//===- GraphNodes.cpp - Add, read and change each kind of graph node ------===//

#include "runtime/hip/Buffers.h"
#include "runtime/hip/Graph.h"
#include "runtime/hip/Registry.h"
#include "runtime/hip/Stream.h"

#include "llvm/ADT/DenseSet.h"

using namespace wavecc;
using namespace wavecc::hip;

namespace {

/// An operation, or why the program's parameters describe none.
struct Described {
  hipError_t Code = hipErrorInvalidValue;
  Operation Work;
  std::optional<HIP_MEMCPY3D> DriverForm;
  /// ROCm checks some copies only when a node is changed into one.
  hipError_t CodeOfChange = hipSuccess;
};

Described describe(const hipKernelNodeParams *Parameters) {
  if (!Parameters || !Parameters->func)
    return {};
  KernelLaunch Launch{{.DynamicLdsBytes = Parameters->sharedMemBytes},
                      Parameters->func};
  hipError_t Code = bindKernel(Launch, currentDevice());
  if (!Code)
    Code = setShape(Launch, Parameters->gridDim, Parameters->blockDim);
  if (!Code)
    Code = bindArguments(Launch, Parameters->kernelParams, Parameters->extra);
  return {Code, std::move(Launch)};
}

Described describe(const Copy *Work) {
  if (!Work)
    return {};
  hipError_t Code = checkVolumes(*Work);
  return {Code ? Code : check(*Work), *Work};
}

Described describe(const HIP_MEMCPY3D *Given) {
  if (!Given)
    return {};
  Copy Work = fromDriverForm(*Given);
  return {check(Work) ? hipErrorInvalidValue : hipSuccess, Work, *Given};
}

Described describe(const Fill *Work) {
  return Work && Work->width && Work->height ? Described{check(*Work), *Work}
                                             : Described();
}

Described describe(const hipHostNodeParams *Call) {
  return Call && Call->fn ? Described{hipSuccess, HostCall{*Call}}
                          : Described();
}

Described describe(hipGraph_t Handle) {
  std::shared_ptr<Graph> Body = global<GraphTable>().find(Handle);
  return Body ? Described{hipSuccess, ChildGraph{Body->clone()}} : Described();
}

Described describe(hipMemAllocNodeParams *Parameters) {
  if (!Parameters)
    return {};
  Parameters->dptr = nullptr;
  if (!Parameters->bytesize || !isValid(Parameters->poolProps))
    return {};
  GraphAllocation Work{*Parameters};
  sim::DeviceSet SharedWith = 0;
  if (Parameters->accessDescs)
    for (const hipMemAccessDesc &Each :
         llvm::ArrayRef(Parameters->accessDescs, Parameters->accessDescCount))
      if (isDevice(Each.location) && Each.flags != hipMemAccessFlagsProtNone)
        SharedWith |= sim::only(Each.location.id);
  hipError_t Code = reserve(Work, SharedWith);
  Parameters->dptr = Work.Parameters.dptr;
  return {Code, Work};
}

Described describe(const BatchParameters *Parameters) {
  WordBatch Work;
  if (!Parameters)
    return {};
  hipError_t Code = describeBatch(*Parameters, Work);
  return {Code, std::move(Work)};
}

/// HIP 6 has a structure of its own for the driver's calls, and HIP 7 does not.
Described describeDriverFill(const void *Parameters) {
  struct OldForm {
    void *To;
    size_t Pitch;
    unsigned Value, ElementBytes;
    size_t Width, Height;
  };
  if (!Parameters || programHipMajor() >= 7)
    return describe(static_cast<const Fill *>(Parameters));
  const auto &Old = *static_cast<const OldForm *>(Parameters);
  Fill Work{Old.To,    Old.ElementBytes, Old.Height,
            Old.Pitch, Old.Value,        Old.Width};
  return describe(&Work);
}

Described describeRelease(void *Base) {
  std::optional<Buffer> Found = buffers().find(Base);
  return Found && Found->Base == Base ? Described{hipSuccess, Release{Base}}
                                      : Described();
}

template <typename Use> Described describeEvent(hipEvent_t Handle) {
  std::shared_ptr<Event> Marker = global<EventTable>().find(Handle);
  return Marker ? Described{hipSuccess, Use{Marker}} : Described();
}

Described describeLinear(void *To, const void *From, size_t Size,
                         hipMemcpyKind Kind) {
  Copy Work = linearCopy(To, From, Size, Kind);
  return Size ? describe(&Work) : Described();
}

Described describeWithSymbol(hipError_t Code, const Copy &Work,
                             const void *OtherSide, hipError_t WrongDirection) {
  if (Code || !Work.extent.width)
    return Code ? Described{Code} : Described();
  Described Result = describe(&Work);
  llvm::MutableArrayRef<uint8_t> Unused;
  if (findVariable(OtherSide, Unused) == hipSuccess)
    Result.CodeOfChange = hipErrorInvalidValue;
  else if (Work.kind == hipMemcpyDeviceToDevice &&
           !platform().Memory.find(OtherSide))
    Result.CodeOfChange = WrongDirection;
  return Result;
}

Described describeToSymbol(const void *Symbol, const void *From, size_t Size,
                           size_t Offset, hipMemcpyKind Kind) {
  Copy Work;
  hipError_t Code = copyToSymbol(Work, Symbol, From, Size, Offset, Kind);
  return describeWithSymbol(Code, Work, From, hipErrorInvalidValue);
}

Described describeFromSymbol(void *To, const void *Symbol, size_t Size,
                             size_t Offset, hipMemcpyKind Kind) {
  Copy Work;
  hipError_t Code = copyFromSymbol(Work, To, Symbol, Size, Offset, Kind);
  return describeWithSymbol(Code, Work, To, hipErrorInvalidMemcpyDirection);
}

Described describe(hipGraphNodeParams *Any) {
  switch (Any ? Any->type : hipGraphNodeTypeCount) {
  case hipGraphNodeTypeKernel:
    return describe(&Any->kernel);
  case hipGraphNodeTypeMemcpy:
    return describe(&Any->memcpy.copyParams);
  case hipGraphNodeTypeMemset:
    return describe(&Any->memset);
  case hipGraphNodeTypeHost:
    return describe(&Any->host);
  case hipGraphNodeTypeGraph:
    return describe(Any->graph.graph);
  case hipGraphNodeTypeEmpty:
    return {hipSuccess};
  case hipGraphNodeTypeWaitEvent:
    return describeEvent<EventWait>(Any->eventWait.event);
  case hipGraphNodeTypeEventRecord:
    return describeEvent<EventRecord>(Any->eventRecord.event);
  case hipGraphNodeTypeMemAlloc:
    return describe(&Any->alloc);
  case hipGraphNodeTypeMemFree:
    return describeRelease(Any->free.dptr);
  default:
    return {};
  }
}

Described describeChange(hipGraphNodeParams *Any) {
  if (Any && (Any->type == hipGraphNodeTypeMemAlloc ||
              Any->type == hipGraphNodeTypeMemFree))
    return {hipErrorNotSupported};
  return describe(Any);
}

hipError_t addNode(hipGraphNode_t *Out, hipGraph_t Handle,
                   const hipGraphNode_t *After, size_t Count, Described New) {
  std::shared_ptr<Graph> Whole = global<GraphTable>().find(Handle);
  std::vector<Node *> Dependencies;
  if (!Out || !Whole || !Whole->findNodes(After, Count, Dependencies) ||
      llvm::DenseSet<Node *>(llvm::from_range, Dependencies).size() != Count)
    return result(hipErrorInvalidValue);
  if (New.Code)
    return result(New.Code);
  Node *Added = Whole->add(std::move(New.Work), Dependencies);
  Added->DriverForm = New.DriverForm;
  return answer(Out, NodeTable::handleOf(Added));
}

hipError_t change(Node *Target, Described New) {
  if (!Target || New.Code)
    return result(Target ? New.Code : hipErrorInvalidValue);
  if (Target->Work.index() != New.Work.index())
    return result(hipErrorInvalidValue);
  if (New.CodeOfChange)
    return result(New.CodeOfChange);
  if (exceedsOldLaunchBound(Target->Work, New.Work))
    return result(hipErrorLaunchFailure);
  // As in ROCm, the pointers to its arguments that a node gave out stay valid.
  if (auto *Launch = std::get_if<KernelLaunch>(&New.Work)) {
    loader::ArgumentBlock &Kept =
        std::get<KernelLaunch>(Target->Work).Arguments;
    Kept = Launch->Arguments;
    Launch->Arguments = std::move(Kept);
    Launch->Cooperative = std::get<KernelLaunch>(Target->Work).Cooperative;
  }
  Target->Work = std::move(New.Work);
  Target->DriverForm = New.DriverForm;
  return result(hipSuccess);
}

/// An executable graph fixes the direction of a copy, the extent of a fill of
/// several rows, and the kinds of a child graph's nodes.
hipError_t checkSameForm(const Operation &Old, const Operation &New) {
  if (const auto *Work = std::get_if<Copy>(&New))
    return Work->kind == std::get<Copy>(Old).kind ? hipSuccess
                                                  : hipErrorInvalidValue;
  if (const auto *Work = std::get_if<Fill>(&New); Work && Work->height > 1) {
    auto ExtentOf = [](const Fill &F) {
      return std::pair(F.width * F.elementSize, F.height);
    };
    return ExtentOf(*Work) == ExtentOf(std::get<Fill>(Old))
               ? hipSuccess
               : hipErrorInvalidValue;
  }
  if (const auto *Work = std::get_if<ChildGraph>(&New)) {
    auto TypeOf = [](const Node *Each) { return typeOf(Each->Work); };
    if (!std::ranges::equal(Work->Body->executionOrder(),
                            std::get<ChildGraph>(Old).Body->executionOrder(),
                            {}, TypeOf, TypeOf))
      return hipErrorUnknown;
  }
  return hipSuccess;
}

hipError_t changeInExecutable(hipGraphExec_t Executable, hipGraphNode_t Handle,
                              Described New) {
  Node *Target = findInExecutable(Executable, Handle);
  if (Target && !New.Code && Target->Work.index() == New.Work.index())
    New.Code = checkSameForm(Target->Work, New.Work);
  return change(Target, std::move(New));
}

/// The last node that hipGraphAddMemFreeNode made for each address.
struct FreeNodes {
  std::mutex Lock;
  llvm::DenseMap<void *, std::weak_ptr<Node>> ByAddress;
};

Node *findNode(hipGraphNode_t Handle) {
  return global<NodeTable>().find(Handle).get();
}

/// Answers with what \p Part takes from the node, which must hold a \p Kind.
template <typename Kind, typename T, typename Projection = std::identity>
hipError_t read(hipGraphNode_t Handle, T *Out, Projection Part = {}) {
  Node *Found = findNode(Handle);
  Kind *Work = Found ? std::get_if<Kind>(&Found->Work) : nullptr;
  return Work ? answer(Out, std::invoke(Part, *Work))
              : result(hipErrorInvalidValue);
}

constexpr auto EventOf = [](const auto &Use) {
  return EventTable::handleOf(Use.Marker.get());
};

} // namespace

/// Defines the three entry points by which a node is added, changed, and
/// changed in an executable graph.
#define NODE_ENTRY_POINTS(Add, Set, SetInExecutable, Description, ...)         \
  hipError_t Add(hipGraphNode_t *Out, hipGraph_t Whole,                        \
                 const hipGraphNode_t *After, size_t Count, __VA_ARGS__) {     \
    return addNode(Out, Whole, After, Count, Description);                     \
  }                                                                            \
  hipError_t Set(hipGraphNode_t Handle, __VA_ARGS__) {                         \
    return change(findNode(Handle), Description);                              \
  }                                                                            \
  hipError_t SetInExecutable(hipGraphExec_t Executable, hipGraphNode_t Handle, \
                             __VA_ARGS__) {                                    \
    return changeInExecutable(Executable, Handle, Description);                \
  }

extern "C" {

NODE_ENTRY_POINTS(hipGraphAddKernelNode, hipGraphKernelNodeSetParams,
                  hipGraphExecKernelNodeSetParams, describe(Launch),
                  const hipKernelNodeParams *Launch)
NODE_ENTRY_POINTS(hipGraphAddMemsetNode, hipGraphMemsetNodeSetParams,
                  hipGraphExecMemsetNodeSetParams, describe(Work),
                  const Fill *Work)
NODE_ENTRY_POINTS(hipGraphAddHostNode, hipGraphHostNodeSetParams,
                  hipGraphExecHostNodeSetParams, describe(Call),
                  const hipHostNodeParams *Call)
NODE_ENTRY_POINTS(hipGraphAddMemcpyNodeToSymbol,
                  hipGraphMemcpyNodeSetParamsToSymbol,
                  hipGraphExecMemcpyNodeSetParamsToSymbol,
                  describeToSymbol(Symbol, From, Size, Offset, Kind),
                  const void *Symbol, const void *From, size_t Size,
                  size_t Offset, hipMemcpyKind Kind)
NODE_ENTRY_POINTS(hipGraphAddMemcpyNodeFromSymbol,
                  hipGraphMemcpyNodeSetParamsFromSymbol,
                  hipGraphExecMemcpyNodeSetParamsFromSymbol,
                  describeFromSymbol(To, Symbol, Size, Offset, Kind), void *To,
                  const void *Symbol, size_t Size, size_t Offset,
                  hipMemcpyKind Kind)
NODE_ENTRY_POINTS(hipGraphAddEventRecordNode, hipGraphEventRecordNodeSetEvent,
                  hipGraphExecEventRecordNodeSetEvent,
                  describeEvent<EventRecord>(Marker), hipEvent_t Marker)
NODE_ENTRY_POINTS(hipGraphAddEventWaitNode, hipGraphEventWaitNodeSetEvent,
                  hipGraphExecEventWaitNodeSetEvent,
                  describeEvent<EventWait>(Marker), hipEvent_t Marker)

hipError_t hipGraphAddNode(hipGraphNode_t *Out, hipGraph_t Whole,
                           const hipGraphNode_t *After, size_t Count,
                           hipGraphNodeParams *Any) {
  return addNode(Out, Whole, After, Count, describe(Any));
}

hipError_t hipGraphNodeSetParams(hipGraphNode_t Handle,
                                 hipGraphNodeParams *Any) {
  return change(findNode(Handle), describeChange(Any));
}

/// Unlike the calls for one kind of node, ROCm lets this change a node's form.
hipError_t hipGraphExecNodeSetParams(hipGraphExec_t Executable,
                                     hipGraphNode_t Handle,
                                     hipGraphNodeParams *Any) {
  return change(findInExecutable(Executable, Handle), describeChange(Any));
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *Out, hipGraph_t Whole,
                                   const hipGraphNode_t *After, size_t Count,
                                   void *To, const void *From, size_t Size,
                                   hipMemcpyKind Kind) {
  return addNode(Out, Whole, After, Count,
                 describeLinear(To, From, Size, Kind));
}

hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t Handle, void *To,
                                         const void *From, size_t Size,
                                         hipMemcpyKind Kind) {
  if (To == From)
    return result(hipErrorInvalidValue);
  return change(findNode(Handle), describeLinear(To, From, Size, Kind));
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t Executable,
                                             hipGraphNode_t Handle, void *To,
                                             const void *From, size_t Size,
                                             hipMemcpyKind Kind) {
  if (To == From)
    return result(hipErrorInvalidValue);
  return changeInExecutable(Executable, Handle,
                            describeLinear(To, From, Size, Kind));
}

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *Out, hipGraph_t Whole,
                                 const hipGraphNode_t *After, size_t Count,
                                 const Copy *Work) {
  return addNode(Out, Whole, After, Count, describe(Work));
}

hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t Handle,
                                       const Copy *Work) {
  return change(findNode(Handle), describe(Work));
}

hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t Executable,
                                           hipGraphNode_t Handle, Copy *Work) {
  return changeInExecutable(Executable, Handle, describe(Work));
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *Out, hipGraph_t Whole,
                                     const hipGraphNode_t *After, size_t Count,
                                     hipGraph_t Child) {
  return addNode(Out, Whole, After, Count, describe(Child));
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t Executable,
                                               hipGraphNode_t Handle,
                                               hipGraph_t Child) {
  return changeInExecutable(Executable, Handle, describe(Child));
}

hipError_t hipGraphAddEmptyNode(hipGraphNode_t *Out, hipGraph_t Whole,
                                const hipGraphNode_t *After, size_t Count) {
  return addNode(Out, Whole, After, Count, {hipSuccess});
}

hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *Out, hipGraph_t Whole,
                                   const hipGraphNode_t *After, size_t Count,
                                   hipMemAllocNodeParams *Parameters) {
  return addNode(Out, Whole, After, Count, describe(Parameters));
}

hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *Out, hipGraph_t Whole,
                                  const hipGraphNode_t *After, size_t Count,
                                  void *Base) {
  // Only what a graph allocated may be freed, and by one node.
  FreeNodes &Known = global<FreeNodes>();
  std::lock_guard Guard(Known.Lock);
  std::optional<Buffer> Found = buffers().find(Base);
  if (!Found || !Found->HeldByGraph || !Known.ByAddress.lookup(Base).expired())
    return result(hipErrorInvalidValue);
  hipError_t Code = addNode(Out, Whole, After, Count, describeRelease(Base));
  if (!Code)
    Known.ByAddress[Base] = global<NodeTable>().find(*Out);
  return Code;
}

hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t *Out, hipGraph_t Whole,
                                    const hipGraphNode_t *After, size_t Count,
                                    const HIP_MEMCPY3D *Work,
                                    hipCtx_t Context) {
  return Context ? addNode(Out, Whole, After, Count, describe(Work))
                 : result(hipErrorInvalidValue);
}

hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t Handle,
                                          const HIP_MEMCPY3D *Work) {
  return change(findNode(Handle), describe(Work));
}

hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t Executable,
                                              hipGraphNode_t Handle,
                                              const HIP_MEMCPY3D *Work,
                                              hipCtx_t) {
  return change(findInExecutable(Executable, Handle), describe(Work));
}

hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t Handle,
                                          HIP_MEMCPY3D *Out) {
  Node *Found = findNode(Handle);
  return Found && Found->DriverForm ? answer(Out, *Found->DriverForm)
                                    : result(hipErrorInvalidValue);
}

hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t *Out, hipGraph_t Whole,
                                     const hipGraphNode_t *After, size_t Count,
                                     hipDeviceptr_t Base) {
  return addNode(Out, Whole, After, Count, describeRelease(Base));
}

WAVECC_NEWER_ENTRY_POINT(hipDrvGraphAddMemsetNode, hipGraphNode_t *Out,
                         hipGraph_t Whole, const hipGraphNode_t *After,
                         size_t Count, const void *Work, hipCtx_t) {
  return addNode(Out, Whole, After, Count, describeDriverFill(Work));
}

WAVECC_NEWER_ENTRY_POINT(hipDrvGraphExecMemsetNodeSetParams,
                         hipGraphExec_t Executable, hipGraphNode_t Handle,
                         const void *Work, hipCtx_t) {
  return changeInExecutable(Executable, Handle, describeDriverFill(Work));
}

WAVECC_NEWER_ENTRY_POINT(hipGraphAddBatchMemOpNode, hipGraphNode_t *Out,
                         hipGraph_t Whole, const hipGraphNode_t *After,
                         size_t Count, const BatchParameters *Work) {
  return addNode(Out, Whole, After, Count, describe(Work));
}

WAVECC_NEWER_ENTRY_POINT(hipGraphBatchMemOpNodeSetParams, hipGraphNode_t Handle,
                         const BatchParameters *Work) {
  return change(findNode(Handle), describe(Work));
}

WAVECC_NEWER_ENTRY_POINT(hipGraphExecBatchMemOpNodeSetParams,
                         hipGraphExec_t Executable, hipGraphNode_t Handle,
                         const BatchParameters *Work) {
  return changeInExecutable(Executable, Handle, describe(Work));
}

WAVECC_NEWER_ENTRY_POINT(hipGraphBatchMemOpNodeGetParams, hipGraphNode_t Handle,
                         BatchParameters *Out) {
  return read<WordBatch>(Handle, Out, [](WordBatch &Work) {
    return BatchParameters{Work.Context, unsigned(Work.Entries.size()),
                           Work.Entries.data()};
  });
}

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t Handle,
                                       hipKernelNodeParams *Out) {
  return read<KernelLaunch>(Handle, Out, [&](KernelLaunch &Launch) {
    std::vector<void *> &Pointers = findNode(Handle)->ArgumentPointers;
    Pointers.clear();
    // An update may name a kernel that has hidden arguments where this has
    // none, and must not move the block.
    constexpr size_t RoomForHidden = 512;
    if (Launch.Arguments.capacity() == Launch.Arguments.size())
      Launch.Arguments.reserve(Launch.Arguments.size() + RoomForHidden);
    for (const KernelArgument &Argument : Launch.Code->Arguments)
      if (!Argument.isHidden())
        Pointers.push_back(Launch.Arguments.data() + Argument.Offset);
    return hipKernelNodeParams{
        .blockDim = std::make_from_tuple<dim3>(Launch.Shape.Block),
        .func = const_cast<void *>(Launch.Handle),
        .gridDim = std::make_from_tuple<dim3>(Launch.Shape.blocks()),
        .kernelParams = Pointers.data(),
        .sharedMemBytes = static_cast<unsigned>(Launch.DynamicLdsBytes)};
  });
}

hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t Handle, Copy *Out) {
  return read<Copy>(Handle, Out);
}
hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t Handle, Fill *Out) {
  return read<Fill>(Handle, Out);
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t Handle,
                                     hipHostNodeParams *Out) {
  return read<HostCall>(Handle, Out, &HostCall::Call);
}

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t Handle,
                                           hipEvent_t *Out) {
  return read<EventRecord>(Handle, Out, EventOf);
}

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t Handle,
                                         hipEvent_t *Out) {
  return read<EventWait>(Handle, Out, EventOf);
}

hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t Handle,
                                         hipMemAllocNodeParams *Out) {
  return read<GraphAllocation>(Handle, Out, &GraphAllocation::Parameters);
}

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t Handle, void *Out) {
  return read<Release>(Handle, static_cast<void **>(Out), &Release::Base);
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t Handle,
                                          hipGraph_t *Out) {
  return read<ChildGraph>(Handle, Out, [](const ChildGraph &Child) {
    return global<GraphTable>().add(Child.Body);
  });
}

} // extern "C"
