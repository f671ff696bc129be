//===- Launch.cpp - Enqueue a kernel --------------------------------------===//

#include "runtime/opencl/Kernel.h"
#include "runtime/opencl/Queue.h"

#include "llvm/Support/FormatVariadic.h"

using namespace wavecc;
using namespace wavecc::opencl;
using llvm::formatv;

namespace {

/// As the program gives it.
struct Range {
  cl_uint Dimensions;
  const size_t *Offset, *Global, *Local;
};

cl_int readGrid(const Range &Given, loader::LaunchShape &Shape) {
  if (Given.Dimensions < 1 || Given.Dimensions > Shape.Grid.size())
    return CL_INVALID_WORK_DIMENSION;
  if (!Given.Global)
    return CL_INVALID_GLOBAL_WORK_SIZE;
  Shape.Dimensions = Given.Dimensions;
  for (unsigned Axis = 0; Axis < Given.Dimensions; ++Axis) {
    // A dispatch packet has 32 bits for each.
    if (!Given.Global[Axis] || Given.Global[Axis] > UINT32_MAX)
      return CL_INVALID_GLOBAL_WORK_SIZE;
    Shape.Grid[Axis] = Given.Global[Axis];
    Shape.Offset[Axis] = Given.Offset ? Given.Offset[Axis] : 0;
    if (Shape.Offset[Axis] > SIZE_MAX - Shape.Grid[Axis])
      return CL_INVALID_GLOBAL_OFFSET;
  }
  return CL_SUCCESS;
}

/// As ROCm does, so that the counts are those of a real run: each dimension in
/// turn gets its largest divisor that there is still room for.
void chooseGroup(uint32_t Room, loader::LaunchShape &Shape) {
  for (auto [Global, Local] : llvm::zip_equal(Shape.Grid, Shape.Block)) {
    for (Local = Room; Global % Local;)
      --Local;
    Room /= Local;
  }
}

cl_int readGroup(const Context &Owner, const Range &Given,
                 const loader::Kernel &Code, loader::LaunchShape &Shape) {
  const auto &Required = Code.RequiredWorkgroupSize;
  const uint32_t Limit = std::min(Code.MaxWorkgroupSize, MaxThreadsPerBlock);
  for (unsigned Axis = 0; Given.Local && Axis < Given.Dimensions; ++Axis) {
    if (Given.Local[Axis] > MaxThreadsPerBlock)
      return CL_INVALID_WORK_ITEM_SIZE;
    Shape.Block[Axis] = Given.Local[Axis];
  }
  if (!Given.Local && Required[0])
    Shape.Block = Required;
  else if (!Given.Local)
    chooseGroup(Limit, Shape);

  auto Refuse = [&](const llvm::Twine &Cause) {
    return Owner.explain(CL_INVALID_WORK_GROUP_SIZE,
                         formatv("a work-group of {0:$[x]} for '{1}' ",
                                 llvm::iterator_range(Shape.Block), Code.Name) +
                             Cause);
  };
  if (Required[0] && Shape.Block != Required)
    return Refuse("is not its reqd_work_group_size");
  if (!Shape.blockThreads() || Shape.blockThreads() > Limit)
    return Refuse(formatv("does not have 1 to {0} work-items", Limit));
  for (auto [Global, Local] : llvm::zip_equal(Shape.Grid, Shape.Block))
    if (Code.UniformWorkgroups && Global % Local)
      return Refuse("does not divide the global size");
  return CL_SUCCESS;
}

/// Collects what the arguments point to.
cl_int checkArguments(const Kernel &Self,
                      std::vector<std::shared_ptr<Object>> &Used) {
  for (auto [Index, Value] : llvm::enumerate(Self.Arguments))
    if (!Value || (Value->Target && !Used.emplace_back(Value->Target->lock())))
      return Self.Owner->Owner->explain(
          CL_INVALID_KERNEL_ARGS,
          formatv("argument {0} of '{1}' has {2}", Index, Self.anyCode().Name,
                  Value ? "been released" : "not been set"));
  return CL_SUCCESS;
}

cl_int launch(cl_command_type Type, cl_command_queue QueueHandle,
              cl_kernel Handle, const Range &Given,
              const EventParameters &Events) {
  QueueRef Queue = find<CommandQueue>(QueueHandle);
  if (!Queue)
    return CL_INVALID_COMMAND_QUEUE;
  KernelRef Self = find<Kernel>(Handle);
  if (!Self)
    return CL_INVALID_KERNEL;
  const Context &Owner = *Queue->Owner;
  if (Self->Owner->Owner.get() != &Owner)
    return CL_INVALID_CONTEXT;
  device::Launch Work = {Self->codeFor(Queue->RunsOn)};
  if (!Work.Code)
    return CL_INVALID_PROGRAM_EXECUTABLE;
  std::vector<std::shared_ptr<Object>> Used;
  if (cl_int Code = readGrid(Given, Work.Shape))
    return Code;
  if (cl_int Code = readGroup(Owner, Given, *Work.Code, Work.Shape))
    return Code;
  if (cl_int Code = checkArguments(*Self, Used))
    return Code;
  Self->packArguments(Work);
  if (unsigned Limit = target().Limits.LdsBytesPerBlock;
      Work.ldsBytes() > Limit)
    return Owner.explain(
        CL_OUT_OF_RESOURCES,
        formatv("'{0}' needs {1} bytes of local memory, and there are {2}",
                Work.Code->Name, Work.ldsBytes(), Limit));
  return enqueue(Queue, Type, Events,
                 [Work = std::move(Work), Used = std::move(Used)](
                     const device::Queue &Commands) { Commands.launch(Work); });
}

} // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue Queue, cl_kernel Handle,
                              cl_uint Dimensions, const size_t *Offset,
                              const size_t *Global, const size_t *Local,
                              cl_uint Count, const cl_event *WaitList,
                              cl_event *Out) {
  return launch(CL_COMMAND_NDRANGE_KERNEL, Queue, Handle,
                {Dimensions, Offset, Global, Local}, {Count, WaitList, Out});
}

cl_int clEnqueueTask(cl_command_queue Queue, cl_kernel Handle, cl_uint Count,
                     const cl_event *WaitList, cl_event *Out) {
  constexpr size_t One = 1;
  return launch(CL_COMMAND_TASK, Queue, Handle, {1, nullptr, &One, &One},
                {Count, WaitList, Out});
}
