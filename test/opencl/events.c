// User events, callbacks, markers, barriers, profiling and several devices.
// RUN: %host %s -o %t
// RUN: wavecc-run --devices=2 %t && wavecc-run --devices=2 --check=all %t

#include "host.h"
#include <pthread.h>

static cl_program Program;

static cl_mem zero(void) {
  return bufferOf(CL_MEM_COPY_HOST_PTR, 4, &(int){0});
}

static cl_int statusOf(cl_event Event) {
  return INFO(cl_int, clGetEventInfo, Event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Appends a decimal digit to the buffer's number.
static cl_event append(cl_command_queue In, cl_mem Buffer, int Digit,
                       cl_event After) {
  cl_kernel Kernel = kernelOf(Program, "append", Buffer);
  OK(clSetKernelArg(Kernel, 1, sizeof(Digit), &Digit));
  cl_event Done;
  OK(clEnqueueTask(In, Kernel, !!After, After ? &After : NULL, &Done));
  // The command has its own copy of the arguments.
  OK(clSetKernelArg(Kernel, 1, sizeof(int), &(int){9}));
  OK(clReleaseKernel(Kernel));
  return Done;
}

static char Calls[16];
static void CL_CALLBACK noteCall(cl_event Event, cl_int Reached, void *User) {
  EQUAL(statusOf(Event) <= Reached, 1);
  strcat(Calls, Reached < 0 ? "!" : (const char *[]){"C", "R", "S"}[Reached]);
}

static void CL_CALLBACK openGate(cl_event Event, cl_int Reached, void *Gate) {
  OK(clSetUserEventStatus(Gate, CL_COMPLETE));
}

static void userEvents(void) {
  cl_command_queue Other = clCreateCommandQueue(Context, Devices[1], 0, NULL);
  cl_mem Number = zero();
  cl_event Gate = clCreateUserEvent(Context, NULL),
           Second = clCreateUserEvent(Context, NULL);
  cl_event One = append(Other, Number, 1, Gate);
  cl_event Two = append(Other, Number, 2, NULL);
  EQUAL(statusOf(Gate), CL_SUBMITTED);
  EQUAL(statusOf(Two), CL_QUEUED);
  EQUAL(intAt(Number, 0), 0);
  OK(clEnqueueBarrierWithWaitList(Queue, 1, &Second, NULL));
  append(Queue, Number, 3, Two);
  OK(clSetEventCallback(One, CL_COMPLETE, noteCall, NULL));
  OK(clSetEventCallback(One, CL_SUBMITTED, noteCall, NULL));
  OK(clSetEventCallback(One, CL_RUNNING, noteCall, NULL));
  OK(clSetEventCallback(Two, CL_COMPLETE, openGate, Second));
  EQUAL(strlen(Calls), 0);
  // What a held command uses outlives the program's references.
  OK(clReleaseEvent(One));
  OK(clReleaseCommandQueue(Other));

  EQUAL(clSetUserEventStatus(Gate, CL_RUNNING), CL_INVALID_VALUE);
  EQUAL(clSetUserEventStatus(Two, CL_COMPLETE), CL_INVALID_EVENT);
  OK(clSetUserEventStatus(Gate, CL_COMPLETE));
  EQUAL(clSetUserEventStatus(Gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EQUAL(intAt(Number, 0), 123);
  OK(clSetEventCallback(Two, CL_COMPLETE, noteCall, NULL));
  EQUAL(strcmp(Calls, "SRCC"), 0);
}

static void failures(void) {
  cl_mem Number = zero();
  cl_event Gate = clCreateUserEvent(Context, NULL);
  cl_event Direct = append(Queue, Number, 1, Gate);
  cl_event Indirect = append(Queue, Number, 2, Direct);
  append(Queue, Number, 3, NULL);
  Calls[0] = 0;
  OK(clSetEventCallback(Indirect, CL_COMPLETE, noteCall, NULL));
  OK(clSetUserEventStatus(Gate, -7));
  EQUAL(clWaitForEvents(1, &Indirect),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EQUAL(statusOf(Gate), -7);
  EQUAL(statusOf(Direct) < 0, 1);
  EQUAL(intAt(Number, 0), 3);
  EQUAL(strcmp(Calls, "!"), 0);
  EQUAL(clEnqueueReadBuffer(Queue, Number, CL_TRUE, 0, 4, &(int){0}, 1, &Gate,
                            NULL),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EQUAL(clEnqueueMarkerWithWaitList(Queue, 1, (cl_event *)&Number, NULL),
        CL_INVALID_EVENT_WAIT_LIST);
}

static void outOfOrder(void) {
  cl_command_queue Loose = clCreateCommandQueue(
      Context, Devices[0],
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE, NULL);
  cl_mem Number = zero();
  cl_event Gate = clCreateUserEvent(Context, NULL), Marker;
  cl_event Held = append(Loose, Number, 2, Gate);
  OK(clEnqueueMarker(Loose, &Marker));
  // Neither a held command nor a marker stops later ones. A barrier does.
  cl_event Free = append(Loose, Number, 1, NULL);
  OK(clWaitForEvents(1, &Free));
  OK(clEnqueueBarrier(Loose));
  cl_event Last = append(Loose, Number, 3, NULL);
  EQUAL(statusOf(Marker), CL_QUEUED);
  EQUAL(statusOf(Last), CL_QUEUED);
  EQUAL(clGetEventProfilingInfo(Held, CL_PROFILING_COMMAND_END, 0, NULL, NULL),
        CL_PROFILING_INFO_NOT_AVAILABLE);
  OK(clSetUserEventStatus(Gate, CL_COMPLETE));
  OK(clFinish(Loose));
  EQUAL(statusOf(Marker), CL_COMPLETE);
  EQUAL(intAt(Number, 0), 123);

  cl_ulong Before = 0;
  for (int Name = CL_PROFILING_COMMAND_QUEUED; Name <= CL_PROFILING_COMMAND_END;
       ++Name) {
    cl_ulong Time = INFO(cl_ulong, clGetEventProfilingInfo, Held, Name);
    EQUAL(Time > Before, 1);
    Before = Time;
  }
  EQUAL(INFO(cl_ulong, clGetEventProfilingInfo, Last,
             CL_PROFILING_COMMAND_START) >= Before,
        1);
}

static void longChain(void) {
  cl_event Gate = clCreateUserEvent(Context, NULL), Last;
  for (int I = 0; I < 30000; ++I)
    OK(clEnqueueMarkerWithWaitList(Queue, 1, &Gate, NULL));
  OK(clEnqueueMarker(Queue, &Last));
  OK(clSetUserEventStatus(Gate, CL_COMPLETE));
  OK(clWaitForEvents(1, &Last));
}

static void *countInThread(void *Counter) {
  cl_kernel Kernel = clCreateKernel(Program, "count", NULL);
  OK(clSetKernelArg(Kernel, 0, sizeof(cl_mem), &Counter));
  for (int I = 0; I < 50; ++I) {
    launch(Queue, Kernel, 1);
    EQUAL(intAt(Counter, 0) > I, 1);
  }
  return NULL;
}

static void threadsShareQueue(void) {
  cl_mem Counter = zero();
  pthread_t Threads[4];
  for (int I = 0; I < 4; ++I)
    pthread_create(&Threads[I], NULL, countInThread, Counter);
  for (int I = 0; I < 4; ++I)
    pthread_join(Threads[I], NULL);
  EQUAL(intAt(Counter, 0), 200);
}

int main(void) {
  start();
  EQUAL(DeviceCount, 2);
  Program = build("kernel void append(global int *P, int D) { *P = *P*10 + D; }"
                  "kernel void count(global int *P) { ++*P; }",
                  "");
  userEvents();
  failures();
  outOfOrder();
  longChain();
  threadsShareQueue();
}
