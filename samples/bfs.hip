// Breadth-first search of a directed graph, one launch for each level.

#include "sample.h"

constexpr int Unreached = -1;

__global__ void expand(const int *EdgeStart, const int *Target, int *Level,
                       int Vertices, int Current, int *Found) {
  const int Vertex = blockIdx.x * blockDim.x + threadIdx.x;
  if (Vertex >= Vertices || Level[Vertex] != Current)
    return;
  for (int Edge = EdgeStart[Vertex]; Edge < EdgeStart[Vertex + 1]; ++Edge)
    if (atomicCAS(&Level[Target[Edge]], Unreached, Current + 1) == Unreached)
      atomicAdd(Found, 1);
}

int main() {
  const int Vertices = 3000, BlockSize = 256;
  std::vector<int> EdgeStart = {0};
  for (int Vertex = 0; Vertex < Vertices; ++Vertex)
    EdgeStart.push_back(EdgeStart.back() + 1 + randomBelow(6));
  const std::vector<int> Target = randomInts(EdgeStart.back(), Vertices);
  std::vector<int> Level(Vertices, Unreached);
  Level[0] = 0;
  Buffer<int> DeviceStart(EdgeStart), DeviceTarget(Target), DeviceLevel(Level),
      Found(1);

  int Current = 0;
  do {
    HIP_CHECK(hipMemset(Found.get(), 0, sizeof(int)));
    expand<<<ceilDiv(Vertices, BlockSize), BlockSize>>>(
        DeviceStart.get(), DeviceTarget.get(), DeviceLevel.get(), Vertices,
        Current++, Found.get());
  } while (Found.read()[0] > 0);

  std::vector<int> Queue = {0};
  for (size_t Next = 0; Next < Queue.size(); ++Next) {
    const int Vertex = Queue[Next];
    for (int Edge = EdgeStart[Vertex]; Edge < EdgeStart[Vertex + 1]; ++Edge)
      if (Level[Target[Edge]] == Unreached) {
        Level[Target[Edge]] = Level[Vertex] + 1;
        Queue.push_back(Target[Edge]);
      }
  }
  return check("bfs", DeviceLevel.read(), Level);
}
