//===- sample.h - What the samples share: buffers, input and checks -------===//

#ifndef WAVECC_SAMPLES_SAMPLE_H
#define WAVECC_SAMPLES_SAMPLE_H

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define HIP_CHECK(Call)                                                        \
  do {                                                                         \
    hipError_t Status = (Call);                                                \
    if (Status != hipSuccess) {                                                \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__,                       \
              hipGetErrorString(Status));                                      \
      exit(2);                                                                 \
    }                                                                          \
  } while (0)

/// An array in device memory.
template <typename T> class Buffer {
public:
  explicit Buffer(size_t Count) : Count(Count) {
    HIP_CHECK(hipMalloc(&Data, Count * sizeof(T)));
    HIP_CHECK(hipMemset(Data, 0, Count * sizeof(T)));
  }
  explicit Buffer(const std::vector<T> &Host) : Buffer(Host.size()) {
    HIP_CHECK(
        hipMemcpy(Data, Host.data(), Count * sizeof(T), hipMemcpyHostToDevice));
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { HIP_CHECK(hipFree(Data)); }

  T *get() const { return Data; }

  std::vector<T> read() const {
    HIP_CHECK(hipGetLastError());
    std::vector<T> Host(Count);
    HIP_CHECK(
        hipMemcpy(Host.data(), Data, Count * sizeof(T), hipMemcpyDeviceToHost));
    return Host;
  }

private:
  T *Data = nullptr;
  size_t Count;
};

constexpr int ceilDiv(int A, int B) { return (A + B - 1) / B; }

/// The same sequence on every machine, unlike rand().
inline unsigned randomBelow(unsigned Limit) {
  static unsigned long long State = 1;
  State = State * 6364136223846793005ULL + 1442695040888963407ULL;
  return (State >> 33) % Limit;
}

/// Values from -1 to 1.
inline std::vector<float> randomFloats(size_t Count) {
  std::vector<float> Values(Count);
  for (float &Value : Values)
    Value = randomBelow(1 << 20) / float(1 << 19) - 1;
  return Values;
}

inline std::vector<int> randomInts(size_t Count, int Limit) {
  std::vector<int> Values(Count);
  for (int &Value : Values)
    Value = randomBelow(Limit);
  return Values;
}

/// Prints the outcome and returns an exit status. The tolerance is relative for
/// values above 1 and absolute for smaller ones.
template <typename T>
int check(const char *Name, const std::vector<T> &Got,
          const std::vector<T> &Expected, double Tolerance = 0) {
  if (Got.size() != Expected.size()) {
    printf("%s: FAIL: %zu values, expected %zu\n", Name, Got.size(),
           Expected.size());
    return 1;
  }
  for (size_t I = 0; I < Got.size(); ++I) {
    double A = Got[I], B = Expected[I];
    if (!(fabs(A - B) <= Tolerance * fmax(1.0, fabs(B)))) {
      printf("%s: FAIL: value %zu is %.9g, expected %.9g\n", Name, I, A, B);
      return 1;
    }
  }
  printf("%s: PASS\n", Name);
  return 0;
}

#endif // WAVECC_SAMPLES_SAMPLE_H
