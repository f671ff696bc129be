//===- Events.cpp - The entry points for queues and events ----------------===//

#include "runtime/opencl/Queue.h"

using namespace wavecc;
using namespace wavecc::opencl;

static cl_int enqueueNothing(cl_command_queue Handle, cl_command_type Type,
                             const EventParameters &Events) {
  QueueRef Queue = find<CommandQueue>(Handle);
  return Queue ? enqueue(Queue, Type, Events, nullptr)
               : CL_INVALID_COMMAND_QUEUE;
}

cl_command_queue clCreateCommandQueue(cl_context ContextHandle,
                                      cl_device_id DeviceHandle,
                                      cl_command_queue_properties Properties,
                                      cl_int *Status) {
  ContextRef Owner = find<Context>(ContextHandle);
  if (!Owner)
    return failure(Status, CL_INVALID_CONTEXT);
  const Device *RunsOn = Owner->findDevice(DeviceHandle);
  if (!RunsOn)
    return failure(Status, CL_INVALID_DEVICE);
  if (Properties & ~QueueProperties)
    return failure(Status, CL_INVALID_VALUE);
  return publish(std::make_shared<CommandQueue>(Owner, *RunsOn, Properties),
                 Status);
}

/// It is OpenCL 2.0's, but programs call it whatever a device's version.
cl_command_queue clCreateCommandQueueWithProperties(
    cl_context ContextHandle, cl_device_id DeviceHandle,
    const cl_queue_properties *List, cl_int *Status) {
  cl_command_queue_properties Properties = 0;
  for (; List && *List; List += 2) {
    if (List[0] != CL_QUEUE_PROPERTIES)
      return failure(Status, CL_INVALID_VALUE);
    Properties = List[1];
  }
  if (Properties & CL_QUEUE_ON_DEVICE)
    return failure(Status, CL_INVALID_QUEUE_PROPERTIES);
  return clCreateCommandQueue(ContextHandle, DeviceHandle, Properties, Status);
}

cl_int clRetainCommandQueue(cl_command_queue Handle) {
  return retain<CommandQueue>(Handle);
}

cl_int clReleaseCommandQueue(cl_command_queue Handle) {
  return release<CommandQueue>(Handle);
}

cl_int clGetCommandQueueInfo(cl_command_queue Handle,
                             cl_command_queue_info Name, size_t Room, void *Out,
                             size_t *Size) {
  QueueRef Self = find<CommandQueue>(Handle);
  if (!Self)
    return CL_INVALID_COMMAND_QUEUE;
  const Answer Reply{Room, Out, Size};
  switch (Name) {
  case CL_QUEUE_CONTEXT:
    return Reply.as<cl_context>(Self->Owner->handle());
  case CL_QUEUE_DEVICE:
    return Reply.as<cl_device_id>(Self->RunsOn.handle());
  case CL_QUEUE_REFERENCE_COUNT:
    return Reply.as<cl_uint>(Self->referenceCount());
  case CL_QUEUE_PROPERTIES:
    return Reply.as<cl_command_queue_properties>(Self->Properties);
  default:
    return CL_INVALID_VALUE;
  }
}

/// A command goes to the device as soon as it can.
cl_int clFlush(cl_command_queue Handle) {
  return find<CommandQueue>(Handle) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

cl_int clFinish(cl_command_queue Handle) {
  QueueRef Queue = find<CommandQueue>(Handle);
  if (!Queue)
    return CL_INVALID_COMMAND_QUEUE;
  Queue->finish();
  return CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue Queue, cl_uint Count,
                                   const cl_event *WaitList, cl_event *Out) {
  return enqueueNothing(Queue, CL_COMMAND_MARKER, {Count, WaitList, Out});
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue Queue, cl_uint Count,
                                    const cl_event *WaitList, cl_event *Out) {
  return enqueueNothing(Queue, CL_COMMAND_BARRIER, {Count, WaitList, Out});
}

cl_int clEnqueueMarker(cl_command_queue Queue, cl_event *Out) {
  if (!Out && find<CommandQueue>(Queue))
    return CL_INVALID_VALUE;
  return enqueueNothing(Queue, CL_COMMAND_MARKER, {.Out = Out});
}

cl_int clEnqueueBarrier(cl_command_queue Queue) {
  return enqueueNothing(Queue, CL_COMMAND_BARRIER, {});
}

cl_int clEnqueueWaitForEvents(cl_command_queue Queue, cl_uint Count,
                              const cl_event *WaitList) {
  if ((!Count || !WaitList) && find<CommandQueue>(Queue))
    return CL_INVALID_VALUE;
  cl_int Code = enqueueNothing(Queue, CL_COMMAND_BARRIER, {Count, WaitList});
  return Code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : Code;
}

cl_event clCreateUserEvent(cl_context Handle, cl_int *Status) {
  ContextRef Owner = find<Context>(Handle);
  if (!Owner)
    return failure(Status, CL_INVALID_CONTEXT);
  return publish(std::make_shared<Event>(Owner), Status);
}

cl_int clSetUserEventStatus(cl_event Handle, cl_int Outcome) {
  EventRef Self = find<Event>(Handle);
  if (!Self || Self->Queue)
    return CL_INVALID_EVENT;
  if (Outcome > CL_COMPLETE)
    return CL_INVALID_VALUE;
  return Self->resolve(Outcome) ? CL_SUCCESS : CL_INVALID_OPERATION;
}

cl_int clRetainEvent(cl_event Handle) { return retain<Event>(Handle); }
cl_int clReleaseEvent(cl_event Handle) { return release<Event>(Handle); }

cl_int clWaitForEvents(cl_uint Count, const cl_event *Handles) {
  if (!Count || !Handles)
    return CL_INVALID_VALUE;
  std::vector<EventRef> Events;
  if (cl_int Code =
          findEvents({Handles, Count}, nullptr, CL_INVALID_EVENT, Events))
    return Code;
  bool HasFailed = false;
  for (const EventRef &Each : Events)
    HasFailed |= Each->wait() < 0;
  return HasFailed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

cl_int clSetEventCallback(cl_event Handle, cl_int Trigger,
                          decltype(Event::Callback::Function) Function,
                          void *UserData) {
  EventRef Self = find<Event>(Handle);
  if (!Self)
    return CL_INVALID_EVENT;
  if (!Function || Trigger < CL_COMPLETE || Trigger > CL_SUBMITTED)
    return CL_INVALID_VALUE;
  Self->addCallback({Trigger, Function, UserData});
  return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event Handle, cl_event_info Name, size_t Room,
                      void *Out, size_t *Size) {
  EventRef Self = find<Event>(Handle);
  if (!Self)
    return CL_INVALID_EVENT;
  const Answer Reply{Room, Out, Size};
  switch (Name) {
  case CL_EVENT_COMMAND_QUEUE:
    return Reply.as<cl_command_queue>(Self->Queue ? Self->Queue->handle()
                                                  : nullptr);
  case CL_EVENT_CONTEXT:
    return Reply.as<cl_context>(Self->Owner->handle());
  case CL_EVENT_COMMAND_TYPE:
    return Reply.as<cl_command_type>(Self->Type);
  case CL_EVENT_COMMAND_EXECUTION_STATUS:
    return Reply.as<cl_int>(Self->status());
  case CL_EVENT_REFERENCE_COUNT:
    return Reply.as<cl_uint>(Self->referenceCount());
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetEventProfilingInfo(cl_event Handle, cl_profiling_info Name,
                               size_t Room, void *Out, size_t *Size) {
  EventRef Self = find<Event>(Handle);
  if (!Self)
    return CL_INVALID_EVENT;
  if (!Self->Queue || !(Self->Queue->Properties & CL_QUEUE_PROFILING_ENABLE) ||
      Self->status() != CL_COMPLETE)
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  const Answer Reply{Room, Out, Size};
  switch (Name) {
  case CL_PROFILING_COMMAND_QUEUED:
    return Reply.as<cl_ulong>(Self->timeOf(CL_QUEUED));
  case CL_PROFILING_COMMAND_SUBMIT:
    return Reply.as<cl_ulong>(Self->timeOf(CL_SUBMITTED));
  case CL_PROFILING_COMMAND_START:
    return Reply.as<cl_ulong>(Self->timeOf(CL_RUNNING));
  case CL_PROFILING_COMMAND_END:
    return Reply.as<cl_ulong>(Self->timeOf(CL_COMPLETE));
  default:
    return CL_INVALID_VALUE;
  }
}
