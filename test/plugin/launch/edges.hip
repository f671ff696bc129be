// Launches on both sides of a guard, in a buffer of more than 4 GiB.
// RUN: %build-program
// RUN: %variants --arch=gfx942 %t | FileCheck %s
// RUN: %variants --arch=gfx90a %t | FileCheck %s
// RUN: %variants --arch=gfx1100 %t | FileCheck %s

#include <hip/hip_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

constexpr int64_t GiB = int64_t(1) << 30;
constexpr int Threads = 64;

/// Has 12 GiB on either side.
static int *Middle;
static int Mark;

static void expectMark(int64_t Index) {
  int Found = 0;
  if (hipMemcpy(&Found, Middle + Index, sizeof Found, hipMemcpyDefault) ||
      Found != Mark) {
    std::printf("launch %d missed element %ld\n", Mark, Index);
    std::exit(1);
  }
}

__global__ void shifted(int *Out, unsigned First, int Mark) {
  Out[First + blockIdx.x * blockDim.x + threadIdx.x] = Mark;
}

// CHECK: shifted ran 3 original, 2 clone
static void lastOffsetThatFits() {
  for (int64_t First :
       {int64_t(0), GiB - Threads, GiB - Threads + 1, 2 * GiB}) {
    shifted<<<1, Threads>>>(Middle, First, ++Mark);
    expectMark(First);
    expectMark(First + Threads - 1);
  }
  // The index wraps to the start.
  shifted<<<1, Threads>>>(Middle - 2 * GiB, -1U, ++Mark);
  expectMark(2 * GiB - 1);
  expectMark(-2 * GiB);
}

__global__ void behind(int *Out, int Back, int Mark) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  Out[I - Back] = Mark;
}

// CHECK: behind ran {{[12]}} original, {{[34]}} clone
static void negativeIndices() {
  for (int64_t Back : {int64_t(0), int64_t(1), GiB / 2, GiB + 1, int64_t(-5)}) {
    behind<<<2, Threads>>>(Middle, Back, ++Mark);
    expectMark(-Back);
    expectMark(2 * Threads - 1 - Back);
  }
}

struct Layout {
  short Rows;
  int64_t Pitch;
};

__global__ void columns(int *Out, Layout Shape, int Mark) {
  for (int Row = threadIdx.y; Row < Shape.Rows; Row += blockDim.y)
    Out[Row * Shape.Pitch + threadIdx.x] = Mark;
}

// CHECK: columns ran 2 original, 2 clone
static void loopsAndMembers() {
  for (Layout Shape : {Layout{9, 100}, Layout{9, GiB / 16}, Layout{9, GiB / 4},
                       Layout{9, -GiB / 4}}) {
    columns<<<1, dim3(16, 4)>>>(Middle, Shape, ++Mark);
    for (int Row = 0; Row < Shape.Rows; ++Row)
      expectMark(Row * Shape.Pitch + 15);
  }
}

__global__ void scaled(int *Out, int Stride, int Mark) {
  Out[threadIdx.x * blockDim.x * Stride] = Mark;
}

// The frontend does not see these writes, and guesses 64 threads and a 3.
// CHECK: scaled ran 2 original, 1 clone
static void wrongGuesses() {

  for (int Round = 0; Round < 3; ++Round) {
    int Block = 64, Stride = 3;
    int &Hidden = Round == 1 ? Block : Stride;
    Hidden += Round;
    scaled<<<1, Block>>>(Middle, Stride, ++Mark);
    expectMark(int64_t(Block - 1) * Block * Stride);
  }
}

int main() {
  if (hipMalloc(&Middle, 24 * GiB))
    return 1;
  Middle += 3 * GiB;
  lastOffsetThatFits();
  negativeIndices();
  loopsAndMembers();
  wrongGuesses();
}
