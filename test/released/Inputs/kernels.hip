// Work for every pass that has been released.

#include <hip/hip_runtime.h>

#include <hip/hip_bfloat16.h>

struct Arrays {
  const float *__restrict__ In;
  float *__restrict__ Out;
};

__device__ float Table[32][32];

__global__ void idioms(unsigned *Words, unsigned Order) {
  Words[threadIdx.x] = __byte_perm(Words[threadIdx.x], 0, Order);
}

__global__ void restrictMembers(Arrays A) {
  A.Out[0] = A.In[0];
  A.Out[1] = A.In[1];
}

__global__ void aggregates(float *Out, const int *Which) {
  struct {
    float Value;
    int Count;
  } Pairs[3] = {{Out[0], Which[1]}, {Out[1], Which[2]}, {Out[2], Which[3]}};
  const auto &Chosen = Pairs[Which[threadIdx.x]];
  Out[threadIdx.x] = Chosen.Value * Chosen.Count;
}

__global__ void addressSpaces(int *Out) {
  __shared__ int Shared[64];
  volatile int *Flat = Shared;
  Flat[threadIdx.x] = Out[threadIdx.x];
  Out[threadIdx.x] = Flat[threadIdx.x ^ 1];
}

__global__ void guardedLoads(float *Out, const float *In, int Size) {
  float Sum = 0;
  for (int Step = 0; Step < 4; ++Step)
    if (int I = threadIdx.x + 64 * Step; I < Size)
      Sum += In[I];
  Out[threadIdx.x] = Sum;
}

__global__ void unroll(float *Out, const float *In, int Rows) {
  float Sum = 0;
  for (int Row = 0; Row < Rows; ++Row)
    Sum += In[Row * 1024 + threadIdx.x];
  Out[threadIdx.x] = Sum;
}

__global__ void atomics(int *Total, const int *In) {
  atomicAdd(Total, In[threadIdx.x]);
}

__global__ void shuffles(int *Data) {
  int Value = Data[threadIdx.x];
  Data[threadIdx.x] = Value + __shfl_xor(Value, 1);
}

__global__ void offsets(float *Out, const unsigned *Indices) {
  unsigned X = Indices[threadIdx.x], Y = Indices[threadIdx.x + 64];
  Out[threadIdx.x] = Table[X][Y] * Table[X][Y + 1] + Table[X + 1][Y];
}

__global__ void cluster(float *Data) {
  size_t Stride = size_t(blockDim.x) * gridDim.x;
  for (int K = 0; K < 3; ++K)
    Data[blockIdx.x * blockDim.x + threadIdx.x + K * Stride] += 1;
}

__global__ void division(unsigned *Data, unsigned Divisor) {
  Data[threadIdx.x] = threadIdx.x / Divisor;
}

__global__ void indices(float *Out, const float *In, const int *Indices) {
  Out[threadIdx.x] = In[Indices[threadIdx.x]];
}

__global__ void bytes(unsigned *Data) {
  using Bytes = unsigned char __attribute__((vector_size(4)));
  Bytes *Words = reinterpret_cast<Bytes *>(Data);
  Words[threadIdx.x] += 3;
}

__global__ void halves(hip_bfloat16 *Out, const float *In) {
  Out[threadIdx.x] = hip_bfloat16(In[threadIdx.x]);
}

__global__ void wideIntegers(unsigned long *Data) {
  Data[threadIdx.x] = __builtin_rotateleft64(Data[threadIdx.x], 5);
}

__global__ void floatDivision(float *Data) { Data[threadIdx.x] /= 255; }

__global__ void powers(float *Data) {
  Data[threadIdx.x] = powf(Data[threadIdx.x], 2);
}

__global__ void launch(float *Data) {
  Data[blockIdx.x * blockDim.x + threadIdx.x] = blockDim.x;
}

void start(float *Data) { launch<<<8, 256>>>(Data); }

__global__ void ldsLayout(float *Data) {
  __shared__ float Tile[32][32];
  Tile[threadIdx.y][threadIdx.x] = Data[threadIdx.x];
  __syncthreads();
  Data[threadIdx.x] = Tile[threadIdx.x][threadIdx.y];
}

void startTile(float *Data) { ldsLayout<<<1, dim3(32, 32)>>>(Data); }

__global__ void twice(float *Out, float *Other, const float *In) {
  unsigned I = blockIdx.x * blockDim.x + threadIdx.x;
  Out[I] = In[I] * 2;
  Other[I] = In[I] + 1;
}

void startTwice(float *Out, float *In) { twice<<<1, 256>>>(Out, Out, In); }

__global__ void tiles(int *Out) {
  Out[(blockIdx.y * gridDim.x + blockIdx.x) * 64 + threadIdx.x] = blockDim.y;
}

void startTiles(int *Out) { tiles<<<dim3(64, 64), dim3(16, 4)>>>(Out); }
