// Classifies points by a vote among their nearest neighbours. Each thread keeps
// its best candidates so far in a small sorted array.

#include "sample.h"

constexpr int Dimensions = 4, Neighbours = 5, Classes = 3;

struct Point {
  int Position[Dimensions];
  int Class;
};

struct Candidate {
  int Distance, Class;
};

__host__ __device__ int distance(const Point &A, const Point &B) {
  int Sum = 0;
  for (int D = 0; D < Dimensions; ++D)
    Sum += (A.Position[D] - B.Position[D]) * (A.Position[D] - B.Position[D]);
  return Sum;
}

__host__ __device__ int nearestClass(const Point &Query, const Point *Known,
                                     int KnownCount) {
  Candidate Best[Neighbours];
  for (Candidate &C : Best)
    C = {INT_MAX, 0};
  for (int I = 0; I < KnownCount; ++I) {
    const Candidate New = {distance(Query, Known[I]), Known[I].Class};
    if (New.Distance >= Best[Neighbours - 1].Distance)
      continue;
    int Slot = Neighbours - 1;
    for (; Slot > 0 && Best[Slot - 1].Distance > New.Distance; --Slot)
      Best[Slot] = Best[Slot - 1];
    Best[Slot] = New;
  }

  int Votes[Classes] = {}, Winner = 0;
  for (const Candidate &C : Best)
    ++Votes[C.Class];
  for (int Class = 1; Class < Classes; ++Class)
    if (Votes[Class] > Votes[Winner])
      Winner = Class;
  return Winner;
}

__global__ void classify(const Point *Queries, int QueryCount,
                         const Point *Known, int KnownCount, int *Class) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < QueryCount)
    Class[I] = nearestClass(Queries[I], Known, KnownCount);
}

static std::vector<Point> randomPoints(int Count) {
  std::vector<Point> Points(Count);
  for (Point &P : Points) {
    for (int &Coordinate : P.Position)
      Coordinate = randomBelow(1000);
    P.Class = randomBelow(Classes);
  }
  return Points;
}

int main() {
  const int QueryCount = 300, KnownCount = 120, BlockSize = 128;
  const std::vector<Point> Queries = randomPoints(QueryCount),
                           Known = randomPoints(KnownCount);
  Buffer<Point> DeviceQueries(Queries), DeviceKnown(Known);
  Buffer<int> Class(QueryCount);
  classify<<<ceilDiv(QueryCount, BlockSize), BlockSize>>>(
      DeviceQueries.get(), QueryCount, DeviceKnown.get(), KnownCount,
      Class.get());

  std::vector<int> Expected;
  Expected.reserve(Queries.size());
  for (const Point &Query : Queries)
    Expected.push_back(nearestClass(Query, Known.data(), KnownCount));
  return check("knn", Class.read(), Expected);
}
