// A sparse matrix in CSR form times a vector: once with a thread for each row,
// and once with a wavefront for each row.

#include "sample.h"

struct Csr {
  int Rows;
  const int *RowStart;
  const int *Column;
  const float *Value;
};

__global__ void spmvScalar(Csr A, const float *X, float *Y) {
  const int Row = blockIdx.x * blockDim.x + threadIdx.x;
  if (Row >= A.Rows)
    return;
  float Sum = 0;
  for (int I = A.RowStart[Row]; I < A.RowStart[Row + 1]; ++I)
    Sum += A.Value[I] * X[A.Column[I]];
  Y[Row] = Sum;
}

__global__ void spmvVector(Csr A, const float *X, float *Y) {
  const int Thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int Row = Thread / warpSize, Lane = Thread % warpSize;
  if (Row >= A.Rows)
    return;
  float Sum = 0;
  for (int I = A.RowStart[Row] + Lane; I < A.RowStart[Row + 1]; I += warpSize)
    Sum += A.Value[I] * X[A.Column[I]];
  for (int Stride = warpSize / 2; Stride > 0; Stride /= 2)
    Sum += __shfl_down(Sum, Stride);
  if (Lane == 0)
    Y[Row] = Sum;
}

int main() {
  const int Rows = 300, BlockSize = 128;
  std::vector<int> RowStart = {0};
  for (int Row = 0; Row < Rows; ++Row)
    RowStart.push_back(RowStart.back() + randomBelow(Row % 10 ? 12 : 150));
  const std::vector<int> Column = randomInts(RowStart.back(), Rows);
  const std::vector<float> Value = randomFloats(Column.size()),
                           X = randomFloats(Rows);
  Buffer<int> DeviceStart(RowStart), DeviceColumn(Column);
  Buffer<float> DeviceValue(Value), DeviceX(X), Scalar(Rows), Vector(Rows);
  const Csr A = {Rows, DeviceStart.get(), DeviceColumn.get(),
                 DeviceValue.get()};

  hipDeviceProp_t Device;
  HIP_CHECK(hipGetDeviceProperties(&Device, 0));
  spmvScalar<<<ceilDiv(Rows, BlockSize), BlockSize>>>(A, DeviceX.get(),
                                                      Scalar.get());
  spmvVector<<<ceilDiv(Rows * Device.warpSize, BlockSize), BlockSize>>>(
      A, DeviceX.get(), Vector.get());

  std::vector<float> Expected(Rows);
  for (int Row = 0; Row < Rows; ++Row)
    for (int I = RowStart[Row]; I < RowStart[Row + 1]; ++I)
      Expected[Row] += Value[I] * X[Column[I]];
  return check("spmv, a thread a row", Scalar.read(), Expected, 1e-4) |
         check("spmv, a wave a row", Vector.read(), Expected, 1e-4);
}
