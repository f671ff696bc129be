// A batch of radix-2 Stockham FFTs, each in one block's LDS, checked against
// the definition of the discrete Fourier transform.

#include "sample.h"

constexpr int Points = 256;
constexpr double Pi = 3.14159265358979323846;

struct Complex {
  float Re, Im;
};

__device__ Complex operator+(Complex A, Complex B) {
  return {A.Re + B.Re, A.Im + B.Im};
}
__device__ Complex operator-(Complex A, Complex B) {
  return {A.Re - B.Re, A.Im - B.Im};
}
__device__ Complex operator*(Complex A, Complex B) {
  return {A.Re * B.Re - A.Im * B.Im, A.Re * B.Im + A.Im * B.Re};
}

__global__ void fft(Complex *Signals) {
  __shared__ Complex Stage[2][Points];
  Complex *Signal = Signals + blockIdx.x * Points;
  Complex *From = Stage[0], *To = Stage[1];
  const unsigned Thread = threadIdx.x;
  From[Thread] = Signal[Thread];
  From[Thread + Points / 2] = Signal[Thread + Points / 2];
  __syncthreads();

  for (unsigned Span = 1; Span < Points; Span *= 2) {
    const unsigned K = Thread % Span;
    Complex Twiddle;
    sincosf(-float(Pi) * K / Span, &Twiddle.Im, &Twiddle.Re);
    const Complex A = From[Thread], B = From[Thread + Points / 2] * Twiddle;
    To[2 * Thread - K] = A + B;
    To[2 * Thread - K + Span] = A - B;
    __syncthreads();
    Complex *Done = To;
    To = From;
    From = Done;
  }

  Signal[Thread] = From[Thread];
  Signal[Thread + Points / 2] = From[Thread + Points / 2];
}

int main() {
  const int Batch = 6;
  const std::vector<float> Input = randomFloats(2 * Points * Batch);
  Buffer<float> Signals(Input);
  fft<<<Batch, Points / 2>>>(reinterpret_cast<Complex *>(Signals.get()));

  std::vector<float> Expected(Input.size());
  for (int K = 0; K < Points; ++K)
    for (int N = 0; N < Points; ++N) {
      const double Angle = -2 * Pi * K * N / Points;
      const double Cos = cos(Angle), Sin = sin(Angle);
      for (int Base = 0; Base < Batch * Points; Base += Points) {
        const float *In = &Input[2 * (Base + N)];
        Expected[2 * (Base + K)] += In[0] * Cos - In[1] * Sin;
        Expected[2 * (Base + K) + 1] += In[0] * Sin + In[1] * Cos;
      }
    }
  return check("fft", Signals.read(), Expected, 1e-4);
}
