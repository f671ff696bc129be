// Buffers, sub-buffers, rectangles, fills, mapping and host pointers.
// RUN: %host %s -o %t && wavecc-run %t && wavecc-run --check=all %t

#include "host.h"

static cl_program Program;

static void increment(cl_mem Buffer, size_t Items) {
  launch(Queue, kernelOf(Program, "increment", Buffer), Items);
}

static cl_mem counting(int Count) {
  int Values[Count];
  for (int I = 0; I < Count; ++I)
    Values[I] = I;
  return bufferOf(CL_MEM_COPY_HOST_PTR, sizeof(Values), Values);
}

static cl_mem partOf(cl_mem Whole, cl_mem_flags Flags, size_t From,
                     size_t Size) {
  return clCreateSubBuffer(Whole, Flags, CL_BUFFER_CREATE_TYPE_REGION,
                           &(cl_buffer_region){From, Size}, &Status);
}

static int Destroyed;
static void CL_CALLBACK noteDestroyed(cl_mem Buffer, void *Digit) {
  Destroyed = Destroyed * 10 + (int)(size_t)Digit;
}

static void subBuffers(void) {
  cl_mem Whole = counting(256), Part = partOf(Whole, 0, 256, 32);
  increment(Part, 8);
  EQUAL(intAt(Whole, 63), 63);
  EQUAL(intAt(Whole, 64), 65);
  EQUAL(intAt(Whole, 72), 72);
  EQUAL(INFO(size_t, clGetMemObjectInfo, Part, CL_MEM_OFFSET), 256);
  FAILS(partOf(Whole, 0, 4, 32), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  FAILS(partOf(Whole, 0, 768, 257), CL_INVALID_VALUE);
  FAILS(partOf(Whole, 0, 256, -256), CL_INVALID_VALUE);
  FAILS(partOf(Whole, 0, 0, 0), CL_INVALID_BUFFER_SIZE);
  FAILS(partOf(Part, 0, 0, 4), CL_INVALID_MEM_OBJECT);
  EQUAL(clEnqueueCopyBuffer(Queue, Whole, Part, 260, 0, 8, NO_EVENTS),
        CL_MEM_COPY_OVERLAP);

  // The part keeps the whole alive, and callbacks run newest first.
  OK(clSetMemObjectDestructorCallback(Whole, noteDestroyed, (void *)1));
  OK(clSetMemObjectDestructorCallback(Whole, noteDestroyed, (void *)2));
  OK(clReleaseMemObject(Whole));
  EQUAL(intAt(Part, 7), 72);
  EQUAL(Destroyed, 0);
  OK(clReleaseMemObject(Part));
  EQUAL(Destroyed, 21);
  EQUAL(clReleaseMemObject(Part), CL_INVALID_MEM_OBJECT);
  EQUAL(clRetainMemObject((cl_mem)Queue), CL_INVALID_MEM_OBJECT);

  cl_mem Guarded = bufferOf(CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, 4, NULL);
  FAILS(partOf(Guarded, CL_MEM_READ_WRITE, 0, 4), CL_INVALID_VALUE);
  FAILS(partOf(Guarded, CL_MEM_HOST_READ_ONLY, 0, 4), CL_INVALID_VALUE);
  int Word;
  EQUAL(clEnqueueReadBuffer(Queue, partOf(Guarded, 0, 0, 4), CL_TRUE, 0, 4,
                            &Word, NO_EVENTS),
        CL_INVALID_OPERATION);
}

static void rectangles(void) {
  // Four slices of four rows of four numbers.
  cl_mem Cube = counting(64);
  int Out[2][3][3] = {0};
  OK(clEnqueueReadBufferRect(Queue, Cube, CL_TRUE, SIZES(4, 1, 2),
                             SIZES(4, 1, 0), SIZES(8, 2, 2), 16, 64, 12, 36,
                             Out, NO_EVENTS));
  for (int Z = 0; Z < 2; ++Z)
    for (int Y = 0; Y < 3; ++Y)
      for (int X = 0; X < 3; ++X)
        EQUAL(Out[Z][Y][X], X && Y ? (Z + 2) * 16 + Y * 4 + X : 0);
  OK(clEnqueueWriteBufferRect(Queue, Cube, CL_TRUE, SIZES(0, 0, 0),
                              SIZES(0, 0, 0), SIZES(4, 2, 1), 16, 0, 0, 0,
                              (int[]){-1, -2}, NO_EVENTS));
  EQUAL(intAt(Cube, 4), -2);

  // Columns interleave without meeting, unless they are shifted by too little.
  OK(clEnqueueCopyBufferRect(Queue, Cube, Cube, SIZES(0, 0, 0), SIZES(8, 0, 0),
                             SIZES(8, 16, 1), 16, 0, 16, 0, NO_EVENTS));
  EQUAL(intAt(Cube, 63), 61);
  EQUAL(clEnqueueCopyBufferRect(Queue, Cube, Cube, SIZES(0, 0, 0),
                                SIZES(12, 0, 0), SIZES(8, 2, 1), 16, 0, 16, 0,
                                NO_EVENTS),
        CL_MEM_COPY_OVERLAP);
  EQUAL(clEnqueueReadBufferRect(Queue, Cube, CL_TRUE, SIZES(0, 0, 1UL << 58),
                                SIZES(0, 0, 0), SIZES(4, 1, 1), 16, 64, 0, 0,
                                Out, NO_EVENTS),
        CL_INVALID_VALUE);
}

static void fills(void) {
  // More than two tiles, and a part of one.
  enum { Count = 40000, Margin = 32 };
  static int Values[Count];
  int Pattern[32];
  for (int I = 0; I < 32; ++I)
    Pattern[I] = I + 1;
  cl_mem Buffer = bufferOf(0, sizeof(Values), NULL);
  for (int Period = 1; Period <= 32; Period *= 2) {
    OK(clEnqueueFillBuffer(Queue, Buffer, "\xff", 1, 0, sizeof(Values),
                           NO_EVENTS));
    OK(clEnqueueFillBuffer(Queue, Buffer, Pattern, 4 * Period, 4 * Margin,
                           4 * (Count - 2 * Margin), NO_EVENTS));
    OK(clEnqueueReadBuffer(Queue, Buffer, CL_TRUE, 0, sizeof(Values), Values,
                           NO_EVENTS));
    for (int I = 0; I < Count; ++I)
      EQUAL(Values[I], I < Margin || I >= Count - Margin ? -1 : I % Period + 1);
  }
}

static int *map(cl_mem Buffer, cl_map_flags Flags, size_t From, size_t Size) {
  return clEnqueueMapBuffer(Queue, Buffer, CL_TRUE, Flags, From, Size,
                            NO_EVENTS, &Status);
}

/// Returns where the second number was mapped.
static int *roundTrip(cl_mem Buffer) {
  int *Mapped = map(Buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, 8);
  Mapped[0] = 40, Mapped[1] = 50;
  EQUAL(INFO(cl_uint, clGetMemObjectInfo, Buffer, CL_MEM_MAP_COUNT), 1);
  OK(clEnqueueUnmapMemObject(Queue, Buffer, Mapped, NO_EVENTS));
  EQUAL(clEnqueueUnmapMemObject(Queue, Buffer, Mapped, NO_EVENTS),
        CL_INVALID_VALUE);
  increment(Buffer, 2);
  Mapped = map(Buffer, CL_MAP_READ, 4, 4);
  EQUAL(*Mapped, 51);
  OK(clEnqueueUnmapMemObject(Queue, Buffer, Mapped, NO_EVENTS));
  return Mapped;
}

static void mapping(void) {
  roundTrip(bufferOf(0, 8, NULL));
  roundTrip(bufferOf(CL_MEM_ALLOC_HOST_PTR, 8, NULL));
  static int Host[4] = {0, 0, 7, 8};
  EQUAL(roundTrip(bufferOf(CL_MEM_USE_HOST_PTR, 8, Host)), &Host[1]);
  // The first buffer has this memory already, and only a part of it.
  cl_mem Second = bufferOf(CL_MEM_USE_HOST_PTR, sizeof(Host), Host);
  EQUAL(intAt(Second, 3), 8);
  Host[1] = 0;
  EQUAL(roundTrip(Second), &Host[1]);
  cl_mem Third = bufferOf(0, sizeof(Host), NULL);
  OK(clEnqueueWriteBuffer(Queue, Third, CL_TRUE, 0, sizeof(Host), Host,
                          NO_EVENTS));
  EQUAL(intAt(Third, 2), 7);
  FAILS(map(Third, CL_MAP_READ, 8, 9), CL_INVALID_VALUE);
  FAILS(map(Third, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4),
        CL_INVALID_VALUE);
}

int main(void) {
  start();
  Program = build("kernel void increment(global int *P) {"
                  "  int Old = P[get_global_id(0)];"
                  "  if (Old >= 0) P[get_global_id(0)] = Old + 1;"
                  "}",
                  "");
  subBuffers();
  rectangles();
  fills();
  mapping();
}
