#include "scale.h"

__global__ void answer(int *Out) { *Out = scale(7); }

int main() {
  int *Device = nullptr;
  int Host = 0;
  if (hipMalloc(&Device, sizeof Host) != hipSuccess)
    return 1;
  answer<<<1, 1>>>(Device);
  if (hipMemcpy(&Host, Device, sizeof Host, hipMemcpyDeviceToHost) !=
      hipSuccess)
    return 1;
  printf("answer %d\n", Host);
}
